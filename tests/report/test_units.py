from types import SimpleNamespace

import altair as alt
import pandas as pd
import pytest

from crashflow.report.blocks import Figure, Section, Table
from crashflow.report.charts.specification import specification
from crashflow.report.units import in_us_units, uses_us_units
from crashflow.wording.findings import Finding, findings_table
from crashflow.wording.us_customary import in_us_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "It is 85.4 km, within 30 m of a junction.",
            "It is 53.1 mi, within 98 ft of an intersection.",
        ),
        (
            "Junctions cover 2.59 km². A junction's arms",
            "Intersections cover 1.00 sq mi. An intersection's arms",
        ),
        ("Centre Street at Junction Road, by the Town Centre", None),
        ("Set `programme.options` for 'city centre' in results/programme or centre.csv.", None),
        ("At 50 km/h, in 5 minutes, for $2 m", None),
        ("Centre at Grey; Junction, from Centre to Grey", None),
        ("Junction on Mill Road, 4.5 to 6 m wide", "Intersection on Mill Road, 14.8 to 20 ft wide"),
        ("At 1.20 m/s from kerb A. Kerb B", "At 3.94 ft/s from curb A. Curb B"),
    ],
)
def test_words_and_lengths_change_but_names_settings_and_speeds_do_not(text, expected):
    assert in_us_words(text) == (expected or text)


def test_a_sentence_and_its_table_change_together():
    rows = pd.DataFrame(
        {"Recording": ["junction 5 km"], "Measure": ["Footway"], "Length (m)": [305.0]}
    )
    table = Table("list", "Junctions", rows, formats={"Length (m)": ",.0f"})
    findings = findings_table([Finding("It is 305 m long.", "list")])
    section = in_us_units(Section("screening", "Screening", [table], findings))
    assert list(section.findings["sentence"]) == ["It is 1,001 ft long."]
    assert section.blocks[0].formats == {"Length (ft)": ",.0f"}
    assert section.blocks[0].frame.to_dict("records") == [
        {
            "Recording": "junction 5 km",
            "Measure": "Sidewalk",
            "Length (ft)": pytest.approx(1000.66, abs=0.01),
        }
    ]


@pytest.mark.parametrize(
    ("units", "country", "is_us"),
    [(None, "US-AZ", True), (None, "GB", False), ("metric", "US", False), ("us", "CA", True)],
)
def test_units_follow_the_country_unless_they_are_set(units, country, is_us):
    results = {"records/source": pd.DataFrame({"country": [country]})}
    assert uses_us_units(results, SimpleNamespace(units=units, country=None)) == is_us


def test_a_charts_labels_change_and_its_fields_do_not():
    rows = pd.DataFrame({"colour": ["At junctions", "Centre"]})
    chart = alt.Chart(rows).mark_bar().encode(alt.Y("colour:N", title="Manoeuvre"))
    section = in_us_units(Section("districts", "Districts", [Figure("chart", "Chart", chart)]))
    drawn = specification(section.blocks[0].chart)
    assert [*drawn["datasets"].values()] == [[{"colour": "At intersections"}, {"colour": "Centre"}]]
    assert drawn["encoding"]["y"] == {"field": "colour", "title": "Maneuver", "type": "nominal"}
