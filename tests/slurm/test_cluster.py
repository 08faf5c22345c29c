import random
import subprocess

import pandas as pd
from small_study import RECORDS, crashes, small_study
from support import ROOT, assert_same_tables, crashflow, run, snakemake, write_study

from crashflow.config.base import read_yaml
from crashflow.demo.footage import METRES_PER_PIXEL, street, write_footage
from crashflow.demo.rendering import write_labelled


def submitted_jobs(study):
    """Return what SLURM knows of each job: its comment, which names the rule, and its requests."""
    listed = subprocess.run(
        ["scontrol", "--oneliner", "show", "job"], capture_output=True, text=True, check=True
    )
    jobs = [
        dict(part.split("=", 1) for part in line.split() if "=" in part)
        for line in listed.stdout.splitlines()
    ]
    return [job for job in jobs if job["WorkDir"] == str(study)]


def test_the_demo_gives_the_same_tables_on_slurm_and_on_one_core(cluster, tmp_path):
    for name in ("local", "cluster"):
        crashflow(tmp_path, "init", name, "--demo", "--rows", 3000)
        (tmp_path / name / "built.csv").write_text(
            "name,measure,built,longitude,latitude\nStation,Signals,2016,-84.606755,42.706499\n"
        )
        with (tmp_path / name / "config/config.yaml").open("a") as config:
            config.write("evaluation: {projects: built.csv}\n")
    run("snakemake", tmp_path / "local", "--cores", 1)
    run("snakemake", tmp_path / "cluster", "--profile", "profiles/slurm", "--retries", 0)
    assert_same_tables(tmp_path / "local", tmp_path / "cluster")
    assert (tmp_path / "cluster/results/report.html").exists()

    jobs = submitted_jobs(tmp_path / "cluster")
    assert {job["JobState"] for job in jobs} <= {"COMPLETED", "COMPLETING"}
    assert all(job["TimeLimit"] != "UNLIMITED" for job in jobs)
    (boruta,) = [job for job in jobs if "select_variables" in job["Comment"]]
    assert boruta["NumCPUs"] == "4"
    submitted = " ".join(job["Comment"] for job in jobs)
    for rule in (
        "count_trends",
        "compare_districts",
        "diagnose_places",
        "plan_programme",
        "evaluate_projects",
        "rerun_earlier_years",
        "write_explorer",
        "compose_report",
    ):
        assert f"rule_{rule}" in submitted
    assert not [job["Comment"] for job in jobs if "word_" in job["Comment"]]
    assert not any("ingest" in job["Comment"] for job in jobs)  # the merge reads small files
    assert "Nothing to be done" in snakemake(tmp_path / "cluster")


def test_the_detection_job_asks_for_a_gpu_in_its_partition(cluster, tmp_path):
    config = read_yaml(ROOT / "config/video-demo.yaml")
    # Three seconds of video are too few for labels to be made from them.
    write_labelled(tmp_path / "labels", [street(1)], METRES_PER_PIXEL, 10, seed=1)
    training = {"epochs": 1, "tile_px": 224}
    config["detector"] = {"weights": "yolo-site.yaml", "labels": "labels", "training": training}
    config["sites"]["station"]["recordings"] = [{"video": "morning.mp4", "trim": [0, 3]}]
    write_footage(write_study(tmp_path, config))
    run("snakemake", tmp_path, "tracks", "--profile", "profiles/slurm", "--retries", 0)

    jobs = submitted_jobs(tmp_path)
    (detection,) = [job for job in jobs if "detect_chunk" in job["Comment"]]
    assert (detection["Partition"], detection["TresPerJob"]) == ("gpu", "gres:gpu:1")
    assert any(job["Partition"] == "normal" and "TresPerJob" not in job for job in jobs)


def test_large_files_are_read_in_one_submission(cluster, tmp_path):
    study = small_study(tmp_path, {"crashes": RECORDS["crashes"] | {"files": "data/*.bz2"}})
    for year in (2019, 2020):
        # Notes that do not compress make each file large enough for a job of its own.
        notes = [random.Random(row).randbytes(20_000).hex() for row in range(300)]
        crashes(year).assign(notes=notes).to_csv(study / f"data/{year}.csv.bz2", index=False)
    run("snakemake", study, "records", "--profile", "profiles/slurm", "--retries", 0)
    assert len(list(study.glob("results/records/staged/*"))) == 2
    assert sum("ingest" in job["Comment"] for job in submitted_jobs(study)) == 1
    assert len(pd.read_parquet(study / "results/records/crashes.parquet")) == 600
