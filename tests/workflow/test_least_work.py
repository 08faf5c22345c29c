"""A small edit repeats little, and ends as a clean run would."""

import docx
import openpyxl
import pytest
from small_study import RECORDS, small_study
from support import jobs_in, snakemake, write_study

CONFIG = {"risk": False, "title": "Old title"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = small_study(tmp_path_factory.mktemp("town"), CONFIG)
    snakemake(folder)
    return folder


@pytest.mark.xdist_group("least_work")
def test_a_new_title_is_only_put_in_and_stays_text(study):
    title = '=1 <script>"Ill & Co’s" {x}</script>'
    said = snakemake(write_study(study, RECORDS | CONFIG | {"title": title + "\x07"}))
    assert set(jobs_in(said)) == {"title_explorer", "report", "study"}
    results = study / "results"
    for name in ("report", "explorer"):
        page = (results / f"{name}.html").read_text("utf-8")
        assert "<title>=1 &lt;script&gt;&quot;Ill &amp; Co’s&quot; {x}&lt;/script&gt;" in page
        assert "Old title" not in page and "TitleOfTheStudy" not in page
    cell = openpyxl.load_workbook(results / "tables.xlsx")["Contents"]["A1"]
    assert (cell.value.strip(), cell.data_type) == (title, "s")
    assert docx.Document(results / "brief.docx").paragraphs[0].text.strip() == title


@pytest.mark.xdist_group("least_work")
def test_only_the_figures_that_changed_are_drawn(study):
    def drawings():
        pictures = study.glob(".snakemake/crashflow/figures/*.png")
        return {(path.name, path.stat().st_mtime_ns) for path in pictures}

    def figures():
        return {path.name: path.read_bytes() for path in study.glob("results/figures/[!.]*")}

    drawn, before = drawings(), figures()
    snakemake(write_study(study, RECORDS | CONFIG | {"hotspots": {"min_points": 60}}))
    after = figures()
    changed = [name for name in after if name.endswith(".png") and after[name] != before.get(name)]
    assert "hotspots-map.png" in changed and "trends-chart.png" not in changed
    assert len(drawings() - drawn) == len(changed) < len(drawings()) == len(after) / 2
