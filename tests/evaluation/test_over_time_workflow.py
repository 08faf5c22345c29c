"""The evaluation and the changes, from a config to the report."""

import pandas as pd
import pytest
from evidence import unseen_numbers
from small_study import small_study
from support import copy_of_product, jobs_in, shared, snakemake, write_study


def test_an_evaluation_without_roads_says_what_to_add(tmp_path):
    study = small_study(tmp_path, {"evaluation": {"projects": "projects.csv"}})
    assert "Add `screening: {roads: FILE}`" in snakemake(study, "--dry-run", succeeds=False)


@pytest.mark.long
def test_ottawas_cameras_reach_the_report(tmp_path):
    ottawa = shared("data/planning/ottawa")
    config = {
        "crashes": {"layout": "examples/ottawa", "files": ottawa / "collisions_*.csv.gz"},
        "screening": {"roads": ottawa / "roads.gpkg"},
        "evaluation": {
            "projects": ottawa / "red_light_cameras.csv.gz",
            "columns": {"built": "CAMERA_INSTALL_YEAR"},
        },
        **dict.fromkeys(["hotspots", "diagnosis", "districts"], False),
    }
    snakemake(write_study(tmp_path, config))
    effects = pd.read_parquet(tmp_path / "results/evaluation/effects.parquet")
    effects = effects.set_index(["method", "crashes"])
    ours, naive = effects.loc["empirical_bayes"], effects.loc["naive"]
    assert ours.loc["all", "sites"] == 21
    # The city's crashes fell by 30% in 2020, which is nearly all of the time after.
    assert (ours["expected"] / naive["expected"])[["all", "angle", "rear_end"]].lt(0.75).all()
    assert ours.loc["all", "placebo_cmf"] == pytest.approx(1, abs=0.05)
    page = (tmp_path / "results/report.html").read_text()
    for words in ("angle crashes afterwards", "rear-end crashes afterwards", "crashes from before"):
        assert words in page
    assert unseen_numbers(tmp_path / "results/report.html") == []


@pytest.mark.long
def test_changes_match_a_study_without_the_year_and_words_rerun_no_analysis(tmp_path, monkeypatch):
    library = copy_of_product(tmp_path / "product", monkeypatch)
    cohort = {"rows": "crashes", "typology": False, "severity": {"models": ["logistic"]}}
    config = {"cohorts": {"all": cohort}}
    study = small_study(tmp_path / "now", config, (2018, 2019, 2020))
    earlier = small_study(tmp_path / "then", config, (2018, 2019))
    snakemake(study, "changes")
    odds = "cohorts/all/severity/odds_ratios.parquet"
    snakemake(earlier, f"results/{odds}")
    pd.testing.assert_frame_equal(
        pd.read_parquet(study / "results/changes/earlier" / odds),
        pd.read_parquet(earlier / "results" / odds),
    )
    claims = pd.read_parquet(study / "results/changes/claims.parquet")
    on_lighting = claims[claims["about"].str.contains("lighting")]
    assert on_lighting["status"].tolist() == ["stayed", "stayed"]
    assert on_lighting["p_value"].gt(0.05).all()

    with (library / "trends/findings.py").open("a") as words:
        words.write("# An edit.\n")
    assert set(jobs_in(snakemake(study, "changes", "--dry-run"))) == {"word_changes", "changes"}
