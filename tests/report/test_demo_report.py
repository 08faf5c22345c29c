import json
import re

import lxml.html
import openpyxl
import pandas as pd
import pytest
from browser import opened
from evidence import PARSER, unseen_numbers
from readers import NO_FAULTS, faults_in_chromium, faults_in_firefox
from support import snakemake

pytestmark = pytest.mark.xdist_group("demo")

A4_TEXT_WIDTH_PX = round((210 - 2 * 16) / 25.4 * 96)


def test_the_page_draws_sorts_and_filters_offline(demo_study):
    with opened(demo_study / "results/report.html") as page:
        assert "generated data" in page.inner_text("header")
        drawn = page.eval_on_selector_all(
            ".chart:has(svg, canvas)", "all => all.map(one => one.dataset.chart)"
        )
        assert len(drawn) == page.locator(".chart").count()
        assert {f"{name}.{kind}" for name in drawn for kind in ("svg", "png")} == {
            path.name for path in (demo_study / "results/figures").glob("[!.]*")
        }

        table = page.locator("#pedestrians-descriptives")
        table.get_by_role("button", name="All pedestrians (n)").click()
        counts = [
            int(text.replace(",", ""))
            for text in table.locator("td:nth-child(3)").all_inner_texts()
        ]
        assert counts == sorted(counts, reverse=True)
        table.get_by_role("searchbox").fill("season")
        assert table.locator("tbody tr:visible").count() == 4


def test_every_number_in_a_sentence_is_shown_at_its_evidence(demo_study):
    assert unseen_numbers(demo_study / "results/report.html") == []


def test_it_has_no_fault_at_any_width_in_chromium(demo_study):
    assert faults_in_chromium(demo_study / "results/report.html") == NO_FAULTS


def test_it_has_no_fault_at_any_width_in_firefox(demo_study, tmp_path):
    assert faults_in_firefox(demo_study / "results/report.html", tmp_path) == NO_FAULTS


def test_a_study_in_the_us_has_no_british_term_or_metric_length(demo_study):
    page = lxml.html.fromstring((demo_study / "results/report.html").read_bytes(), parser=PARSER)
    quoting = "ancestor::*[@id='methods' or @id='programme-sources'] or ancestor::code"
    words = page.xpath(f"//main//text()[not({quoting})]")
    charts = json.loads(page.get_element_by_id("chart-specifications").text)
    labels = re.findall(r'"([A-Z0-9][^"]*)"', json.dumps(charts))
    british = re.compile(
        r"(?i)\b(junction|kerb|manoeuvre|metre|footway)s?\b|[\d(] ?(m|km|m/s)\b(?!/h)"
    )
    assert [text for text in [*words, *labels] if british.search(text)] == []
    assert {"Feet", "At intersections"} <= set(labels)


def test_places_are_listed_with_their_victims_and_methods_explain_themselves(demo_study):
    page = lxml.html.fromstring((demo_study / "results/report.html").read_bytes(), parser=PARSER)

    def text(name):
        return page.get_element_by_id(name).text_content()

    for header in ("People killed", "With a pedestrian", "With a cyclist"):
        assert header in text("screening-priorities")
    assert all("Avenue" in text(name) for name in ("screening-streets", "risk-places"))
    assert "is called a cloud" in text("pedestrians-patterns")
    rules = page.xpath("//*[contains(@id, '-rules-') and contains(@id, '-top')]//tbody/tr")
    cells = [[cell.text_content() for cell in row] for row in rules]
    reasons = [row[-1] for row in cells if "No" in row]
    assert reasons and all(len(reason) > 20 for reason in reasons)


def test_the_page_prints_without_cutting_anything_off(demo_study):
    with opened(demo_study / "results/report.html") as page:
        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_TEXT_WIDTH_PX, "height": 1000})
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH_PX
        assert page.locator("nav").is_hidden()
        assert page.locator("#screening-map svg").is_visible()


def test_the_workbook_holds_every_rule_as_numbers(demo_study):
    path = demo_study / "results/tables.xlsx"
    contents = openpyxl.load_workbook(path, read_only=True)["Contents"]
    (sheet,) = [
        row[0] for row in contents.values if row[1:] == ("Pedestrians: patterns", "Every rule")
    ]
    shown = pd.read_excel(path, sheet, header=3, engine="openpyxl")
    rules = pd.read_parquet(demo_study / "results/cohorts/pedestrians/rules.parquet")
    assert list(shown["Rule"]) == list(rules["rule_id"])
    assert list(shown["Lift"]) == pytest.approx(list(rules["lift"]))


def test_snakemake_finds_nothing_to_lint_or_to_redo(demo_study):
    assert "good condition" in snakemake(demo_study, "--lint")
    assert "Nothing to be done" in snakemake(demo_study)
