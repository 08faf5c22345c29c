"""The check of sentences against their evidence, on pages where the answer is known."""

import pandas as pd
import pytest
from evidence import unseen_numbers

from crashflow.report.blocks import Heading, Section, Table, Tiles
from crashflow.report.page import render_page
from crashflow.report.summary import Summary
from crashflow.wording.findings import Finding, findings_table

ROWS = pd.DataFrame({"Place": list("ABC"), "Crashes": [1200, 34, 77], "Share": [0.516, 0.2, 0.1]})
BLOCKS = [
    Heading("Places", "places"),
    Table(
        "list", "List", ROWS, formats={"Share": ".1%"}, page_rows=2, totals=["Crashes"], folded=True
    ),
    Tiles({"Killed": "9"}, "toll"),
]


@pytest.mark.parametrize(
    ("sentence", "evidence", "lacking"),
    [
        ("In 2021, 1,200 of 1,311 (52%), or about 1,300.", "list", []),
        ("It had 1,201, or 51%.", "list", ["1,201", "51%"]),
        ("It had 34% and 20, or 51.63%.", "list", ["34%", "20", "51.63%"]),
        ("A row beyond the page has 77, and 9 died.", "list", ["77", "9"]),
        ("9 died in 1,200 crashes.", "places", ["1,200"]),
    ],
)
def test_only_what_the_link_shows_counts(tmp_path, sentence, evidence, lacking):
    section = Section("all", "All", BLOCKS, findings_table([Finding(sentence, evidence)]))
    (path := tmp_path / "report.html").write_text(
        render_page([section], {}, Summary(""), "", ""), "utf-8"
    )
    assert [number for *_, numbers in unseen_numbers(path) for number in numbers] == lacking
