"""After any edits, a rerun leaves what a clean run would, and nothing else."""

import random
import shutil

import pandas as pd
import pyogrio
import pytest
from small_study import RECORDS, ROWS_ONLY, crashes, small_study
from support import (
    assert_as_a_clean_run,
    copy_of_product,
    jobs_in,
    shared,
    snakemake,
    write_study,
)

from crashflow import api
from crashflow.config.base import read_yaml


def known_case(name, folder):
    shutil.copytree(shared(f"cases/{name}"), folder, copy_function=shutil.copyfile)
    return folder, read_yaml(folder / "config/config.yaml")


def test_a_file_or_a_setting_takes_effect_without_snakemakes_folder(tmp_path):
    study, config = known_case("lost_metadata", tmp_path / "study")

    def years_after_a_run():
        snakemake(study, "records")
        shutil.rmtree(study / ".snakemake")
        return pd.read_parquet(study / "results/records/crashes.parquet")["year"]

    assert len(years_after_a_run()) == 300
    shutil.copy2(study / "older.csv", study / "data/crashes.csv")
    years = years_after_a_run()
    assert len(years) == 200
    write_study(study, config | {"years": {"min": 2021}})
    assert 0 < len(years_after_a_run()) == (years >= 2021).sum() < 200


@pytest.mark.long
def test_analyses_that_are_turned_off_leave_nothing(tmp_path):
    study, config = known_case("stale_layers", tmp_path / "study")
    config["cohorts"]["all"] = ROWS_ONLY
    snakemake(write_study(study, config))
    assert (study / "results/layers.gpkg").exists()
    (study / "results/my notes.txt").write_text("The user's own.")
    snakemake(write_study(study, config | {"hotspots": False, "screening": False}))
    assert list(pyogrio.list_layers(study / "results/layers.gpkg")[:, 0]) == ["crashes"]
    (study / "results/my notes.txt").unlink()  # fails if it was swept away too
    assert_as_a_clean_run(study, tmp_path / "clean")


@pytest.mark.long
def test_cohorts_may_have_the_names_of_sections_and_files_may_have_braces(tmp_path):
    study, config = known_case("cohort_name_clash", tmp_path / "study")
    shutil.copy(study / "data/crashes.csv", study / "t {x}.csv")
    prepared = ROWS_ONLY | {"table": "t {x}.csv", "variables": ["severity", "lighting"]}
    config["cohorts"] |= {"hotspots": ROWS_ONLY, "trends": ROWS_ONLY, "prepared": prepared}
    snakemake(write_study(study, config | {"hotspots": True, "risk": False}))
    page = (study / "results/report.html").read_text()
    for name in config["cohorts"]:
        assert f"{name.capitalize()}: overview" in page
    assert len(pd.read_parquet(study / "results/cohorts/prepared/rows.parquet")) == 300


class Editor:
    """Changes a study as its user might."""

    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.config = {"risk": False, "cohorts": {"town": ROWS_ONLY}}
        self.study = small_study(folder, self.config, years=(2018, 2019, 2020))

    def a_file(self):
        return self.random.choice(sorted(self.study.glob("data/*.csv")))

    def add_a_file(self):
        crashes(2021).to_csv(self.study / "data/2021.csv", index=False)

    def replace_a_file_with_an_older_one(self):
        path = self.a_file()
        crashes(int(path.stem), seed=1).to_csv(path, index=False)
        shutil.copystat(self.study / "layout.yaml", path)

    def remove_a_file(self):
        self.a_file().unlink()

    def change_a_setting(self):
        where = {"where": {"weather": "rain"}}
        choices = [{"years": {"min": 2019}}, {"cohorts": {"wet": ROWS_ONLY | where}}]
        self.config |= self.random.choice(choices)

    def turn_an_analysis_off(self):
        self.config["hotspots"] = False

    def delete_snakemakes_folder(self):
        shutil.rmtree(self.study / ".snakemake", ignore_errors=True)

    def copy_the_study(self):
        copy = self.study.with_name("copy")
        self.study = shutil.copytree(
            self.study, copy, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".*")
        )

    def run(self, *targets):
        snakemake(write_study(self.study, RECORDS | self.config), *targets)


EDITS = [name for name in vars(Editor) if name not in ("a_file", "run") and name[0] != "_"]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.long
def test_random_edits_end_as_a_clean_run(tmp_path, seed):
    editor = Editor(tmp_path / "study", seed)
    editor.run()
    for edit in editor.random.sample(EDITS, len(EDITS)):
        getattr(editor, edit)()
        if editor.random.random() < 0.4:
            editor.run(*editor.random.choice([[], ["records"], ["cohorts"]]))
    editor.run()
    assert_as_a_clean_run(editor.study, tmp_path / "clean")


def test_results_that_a_partial_run_outdated_are_not_served(tmp_path):
    study = small_study(tmp_path, {"risk": False})
    snakemake(study)
    assert "hotspots/hotspots" in api.open_results(study)
    crashes(2021).to_csv(study / "data/2021.csv", index=False)
    assert "the report is out of date" in snakemake(study, "records")
    results = api.open_results(study)
    assert len(results["records/crashes"]) == 900
    assert "hotspots/hotspots" not in results and "hotspots/findings" not in results


@pytest.mark.xdist_group("demo")
def test_a_copy_reruns_nothing_and_a_new_sentence_only_the_wording(
    demo_study, tmp_path, monkeypatch
):
    library = copy_of_product(tmp_path / "product", monkeypatch)
    hidden = shutil.ignore_patterns(".*")
    study = shutil.copytree(demo_study, tmp_path / "s", copy_function=shutil.copy, ignore=hidden)
    assert "Nothing to be done" in snakemake(study, "--dry-run")

    worded = [*library.glob("*/findings.py"), *library.glob("report/sections/*.py")]
    for path in (*worded, library / "wording/quantities.py", library / "wording/crossings.py"):
        path.write_text(path.read_text() + '"A new sentence."\n')
    planned = set(jobs_in(snakemake(study, "--dry-run")))
    wording = {name for name in planned if name.startswith("word_")}
    assert len(wording) >= 10
    assert planned - wording == {"compose_report", "report", "study"}
