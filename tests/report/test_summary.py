import pandas as pd

from crashflow.report.blocks import Section
from crashflow.report.summary import Place, summary
from crashflow.wording.findings import Finding, findings_table, without_remedies


def section(name, *findings, cohort=""):
    return Section(name, name, [], without_remedies(findings_table(findings)), cohort)


def headline(sentence, evidence="anchor", **fields):
    return Finding(sentence, evidence, headline=True, **fields)


def said(statements):
    return [one.sentence for one in statements]


def test_headlines_are_grouped_ranked_and_free_of_settings():
    toll = section(
        "trends", headline("40 died.", "trends-totals"), headline("Rising.", "trends-slopes")
    )
    warning = headline("Years lack.", kind="warning", remedy="Set `years`.")
    factors = [headline(f"Factor {severe}.", severe=severe) for severe in (3, 9, 1, None, 7)]
    factors[1] = headline("Factor 9.", severe=9, items=["role=pedestrian", "severity=K|A"])
    factors.append(headline("Again.", severe=8, items=["role=pedestrian", "severity"]))
    people = section("people-patterns", *factors, Finding("Minor.", "", severe=99), cohort="people")
    shown = summary([toll, section("records", warning), people], {}, "Leeds")
    assert (said(shown.toll), said(shown.trend)) == (["40 died."], ["Rising."])
    assert said(shown.findings) == ["Factor 9.", "Factor 7.", "Factor 3."]
    assert said(shown.others) == ["Factor 1.", "Factor None."]
    assert said(shown.warnings) == ["Years lack."]


def test_the_toll_counts_everyone_once_and_names_a_shorter_period():
    years = pd.DataFrame(
        {
            "group": ["All road users"] * 4 + ["Walking or cycling"],
            "unit": "people",
            "severity": list("KKAAK"),
            "year": [2020, 2021, 2020, 2021, 2021],
            "count": pd.array([15, 25, None, 1278, 9]),
        }
    )
    shown = summary([], {"trends/trends": years}, "Leeds")
    assert shown.period == "2020 to 2021"
    assert shown.counts == {"People killed": 40, "People seriously injured, 2021": 1278}


def places(*names):
    return pd.DataFrame({"place_id": names, "name": names, "crashes": 20, "severe": 2}).assign(
        countermeasures=[["Lighting"]] * len(names)
    )


def hotspots(kind):
    return {
        "hotspots/hotspots": places("Market", "Bridge"),
        "hotspots/findings": pd.DataFrame({"place_ids": [["Bridge"]], "kind": kind}),
    }


PROGRAMME = {
    "programme/findings": None,
    "diagnosis/places": places("Mill", "Ford"),
    "programme/chosen": pd.DataFrame(
        {
            "place_id": ["Mill", "Ford", "Ford"],
            "measure": ["Signals", "Signs", "Refuge"],
            "harm_prevented_a_year": [0.5, 0.2, 0.4],
        }
    ),
}
SCREENING = {"screening/findings": None, "screening/priorities": places("Mill", "Ford")}


def test_the_places_come_from_the_programme_else_screening_else_proven_hotspots():
    def first(results):
        return summary([], results, "Leeds").places

    assert first(hotspots("claim") | SCREENING | PROGRAMME) == [
        Place("Ford", 20, 2, "Refuge", "programme-chosen"),
        Place("Mill", 20, 2, "Signals", "programme-chosen"),
    ]
    assert [place.name for place in first(hotspots("claim") | SCREENING)] == ["Mill", "Ford"]
    assert first(hotspots("claim")) == [Place("Bridge", 20, 2, "Lighting", "hotspots-table")]
    at_hotspots = PROGRAMME | {
        "diagnosis/places": places("Market", "Bridge"),
        "programme/chosen": PROGRAMME["programme/chosen"].replace(
            {"Mill": "Bridge", "Ford": "Market"}
        ),
    }
    assert [place.name for place in first(hotspots("claim") | at_hotspots)] == ["Bridge"]
    assert first(hotspots("fact")) == first(hotspots("fact") | at_hotspots) == []


def test_the_first_screen_says_where_the_records_are_from():
    records = Section("records", "Data quality", [], source="STATS19")
    districts = {"districts/districts": pd.DataFrame({"name": ["Leeds", "Bradford"]})}
    assert summary([records], districts, "").covers == "Bradford and Leeds · Records: STATS19"
