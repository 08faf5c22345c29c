"""The report's first screen as plain data: the toll, its trend, what matters, and what to fund."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from crashflow.report.blocks import Section
from crashflow.report.lasting import doubtful_hotspots
from crashflow.results.schemas.trends import EVERYONE
from crashflow.wording.labels import Labels, readable
from crashflow.wording.phrases import listed
from crashflow.wording.us_customary import in_us_words
from crashflow.wording.years import year_ranges

MOST_FINDINGS = MOST_PLACES = 3
MOST_DISTRICTS = 6
TOLL_LABELS = {
    ("people", "K"): "People killed",
    ("people", "A"): "People seriously injured",
    ("crashes", "K"): "Fatal crashes",
    ("crashes", "A"): "Serious-injury crashes",
}
PLACE_SECTIONS = ("programme", "screening", "hotspots")
"""Those that can say where to spend, the most telling first."""
ABOUT_ALL_ROADS = ("screening-network", "screening-kinds")

Tables = Mapping[str, Any]
Row = dict[str, Any]


@dataclass(frozen=True)
class Statement:
    sentence: str
    evidence: str
    """The anchor in the report that backs it."""
    cohort: str = ""
    """Whom it is about, where the study has several cohorts."""


@dataclass(frozen=True)
class Place:
    name: str
    crashes: int
    severe: int
    """The crashes that `Summary.severe_words` names."""
    measure: str
    """What to build or consider first. It may be empty."""
    evidence: str


@dataclass(frozen=True)
class Summary:
    """Any part may be empty: a study of video alone has no toll."""

    area: str
    period: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)
    """The killed and the seriously injured, by their labels."""
    toll: Sequence[Statement] = ()
    trend: Sequence[Statement] = ()
    findings: Sequence[Statement] = ()
    """Those that concern the most deaths and serious injuries."""
    funding: Sequence[Statement] = ()
    places: Sequence[Place] = ()
    severe_words: str = ""
    covers: str = ""
    """The districts and the source, which say where the records are from whatever the title."""
    warnings: Sequence[Statement] = ()
    others: Sequence[Statement] = ()
    """The headlines that found no room above."""


def _counts(results: Tables) -> tuple[str, dict[str, int]]:
    """Return the period and its toll. A count that covers fewer years says so."""
    if "trends/trends" not in results:
        return "", {}
    years = results["trends/trends"]
    period = year_ranges(years["year"].unique()) if len(years) else ""
    known = years[years["group"] == EVERYONE].dropna(subset="count")
    counts = {}
    for kind, rows in known.groupby(["unit", "severity"], sort=False):
        covered = year_ranges(rows["year"])
        label = TOLL_LABELS[kind] + ("" if covered == period else f", {covered}")
        counts[label] = int(rows["count"].sum())
    return period, counts


def _covers(sections: Sequence[Section], results: Tables) -> str:
    names = results["districts/districts"]["name"] if "districts/districts" in results else []
    where = listed(sorted(names)) if len(names) else ""
    if len(names) > MOST_DISTRICTS:
        where = f"{len(names):,} districts, among them {listed(names[:MOST_PLACES])}"
    source = "".join(section.source for section in sections)
    return " · ".join(filter(None, [where, source and f"Records: {source}"]))


def _programme_places(results: Tables) -> pd.DataFrame:
    """Return the places where the budget prevents most or, with no budget, the first in order."""
    options, evidence = results["programme/chosen"], "programme-chosen"
    if len(options):
        harm = options["harm_prevented_a_year"]
        options = options.assign(at_place=harm.groupby(options["place_id"]).transform("sum"))
        options = options.sort_values(["at_place", "harm_prevented_a_year"], ascending=False)
    else:
        options, evidence = results["programme/options"], "programme-options"
        options = options[(options["harm_prevented_a_year"] > 0) & (options["rebuilt"] == "")]
    records = results["diagnosis/places"][["place_id", "name", "crashes", "severe"]]
    firsts = options.drop_duplicates("place_id")[["place_id", "measure"]]
    return firsts.merge(records).assign(evidence=evidence)


def _ranked_places(places: pd.DataFrame, evidence: str) -> pd.DataFrame:
    measures = [next(iter(names), "") for names in places["countermeasures"]]
    return places.assign(measure=measures, evidence=evidence)


def _first_places(results: Tables) -> tuple[str, list[Place]]:
    """Return the section that says where to spend, and its first places."""
    source, rows = "programme", pd.DataFrame()
    if "programme/findings" in results:
        rows = _programme_places(results)
        rows = rows[~rows["place_id"].isin(doubtful_hotspots(results))]
    if rows.empty and "screening/findings" in results:
        source = "screening"
        rows = _ranked_places(results["screening/priorities"], "screening-priorities")
    if rows.empty:
        source = "hotspots"
        if "hotspots/findings" in results:
            rows = _ranked_places(results["hotspots/hotspots"], "hotspots-table")
            rows = rows[~rows["place_id"].isin(doubtful_hotspots(results))]
    return source, [
        Place(row["name"], round(row["crashes"]), round(row["severe"]), row["measure"],
              row["evidence"])
        for row in rows.head(MOST_PLACES).to_dict("records")
    ]  # fmt: skip


def _is_repeat(finding: Row, earlier: Row) -> bool:
    """Whether two claims are about one thing, as a rule and an odds ratio often are."""
    ours, theirs = (
        {item for item in one["items"] if item.partition("=")[0] != "severity"}
        for one in (finding, earlier)
    )
    variables = {item.partition("=")[0] for item in ours | theirs}
    return finding["cohort"] == earlier["cohort"] and len(variables) == 1 and bool(ours & theirs)


def _headlines(sections: Sequence[Section]) -> Iterable[Row]:
    """Yield the headlines, and all that qualifies the trend."""
    names_cohort = len({section.cohort for section in sections} - {""}) > 1
    for section in sections:
        if section.findings is None:
            continue
        for row in section.findings.fillna({"severe": -1}).to_dict("records"):
            qualifies = section.name == "trends" and (row["kind"] == "warning" or not row["found"])
            if row["headline"] or qualifies:
                cohort = readable(section.cohort) if names_cohort else ""
                yield row | {"section": section.name, "cohort": cohort}


def _part(row: Row, place_source: str, has_toll: bool) -> str:
    """Name the field of the summary that a headline belongs in."""
    section, evidence = row["section"], row["evidence"]
    if section in PLACE_SECTIONS and not evidence.startswith(ABOUT_ALL_ROADS):
        if row["kind"] == "warning" and (section == place_source or section == "screening"):
            return "warnings"
        return "funding" if section == place_source else "others"
    if row["kind"] == "warning":
        return "warnings"
    if section == "trends":
        return "toll" if evidence == "trends-totals" else "trend"
    if section == "records":
        return "toll"
    if section.endswith("-cohort") and row["kind"] == "fact":
        return "others" if has_toll else "toll"
    return "findings"


def summary(sections: Sequence[Section], results: Tables, area: str) -> Summary:
    """Return what a director needs, from the sections' findings and the result tables."""
    period, counts = _counts(results)
    source, places = _first_places(results)
    if any(section.is_us for section in sections):
        places = [
            replace(one, name=in_us_words(one.name), measure=in_us_words(one.measure))
            for one in places
        ]
    parts: dict[str, list[Row]] = {
        name: [] for name in ("toll", "trend", "findings", "funding", "warnings", "others")
    }
    for row in _headlines(sections):
        parts[_part(row, source, bool(counts))].append(row)
    ranked: list[Row] = []
    for row in sorted(parts["findings"], key=lambda row: -row["severe"]):
        if not any(_is_repeat(row, earlier) for earlier in ranked):
            ranked.append(row)
    parts["findings"] = ranked[:MOST_FINDINGS]
    parts["others"] = ranked[MOST_FINDINGS:] + parts["others"]
    statements: dict[str, Any] = {
        name: [Statement(row["sentence"], row["evidence"], row["cohort"]) for row in rows]
        for name, rows in parts.items()
    }
    has_labels = "records/labels" in results
    labels = Labels.from_frame(results["records/labels"]) if has_labels else Labels()
    words = "Fatal or serious" if labels.records_serious else "Fatal"
    return Summary(
        area,
        period,
        counts,
        places=places,
        severe_words=words,
        covers=_covers(sections, results),
        **statements,
    )
