"""brief.docx, as LibreOffice opens it."""

import re

import docx
import pandas as pd
import pytest
from readers import brief_pages

from crashflow.report.brief import write_brief
from crashflow.report.summary import Statement, Summary


@pytest.mark.xdist_group("demo")
def test_the_demos_brief_has_four_to_six_pages_of_the_reports_findings(demo_study, tmp_path):
    results = demo_study / "results"
    assert 4 <= brief_pages(results, tmp_path) <= 6
    brief = docx.Document(results / "brief.docx")
    text = "\n".join(paragraph.text for paragraph in brief.paragraphs)
    assert "generated data" in text
    for analysis in ("trends", "diagnosis", "programme"):
        assert pd.read_parquet(results / analysis / "findings.parquet")["sentence"][0] in text
    assert not re.search("`|AUC", text)
    first = pd.read_parquet(results / "diagnosis/places.parquet").iloc[0]
    assert [cell.text for cell in brief.tables[0].rows[1].cells][:2] == [
        first["name"],
        f"{first['crashes']:,}",
    ]
    assert len(brief.inline_shapes) >= 4


def test_a_users_text_stays_text_and_empty_parts_have_no_heading(tmp_path):
    summary = Summary("<b>Town</b> & \x0bco", toll=[Statement("Nobody was killed.", "trends")])
    write_brief([], summary, "", tmp_path, tmp_path / "brief.docx", "GB")
    brief = docx.Document(tmp_path / "brief.docx")
    assert brief.paragraphs[0].text == "<b>Town</b> &  co"
    headings = [one.text for one in brief.paragraphs if one.style.name == "Heading 1"]
    assert headings == ["The toll", "How far to rely on this"]
    assert round(brief.sections[0].page_width.mm) == 210
