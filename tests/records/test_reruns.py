"""What reruns, and what survives an interruption, through the real workflow."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from records_support import LAYOUT, RECORDS_ONLY, crash_file, person_file, write
from support import assert_same_tables, copy_of_product, jobs_in, snakemake, write_study

pytestmark = pytest.mark.xdist_group("reruns")
CONFIG = {"crashes": {"layout": "layout.yaml", "files": "data/*.csv"}, **RECORDS_ONLY}
COMMAND = [Path(sys.executable).parent / "snakemake", "records", "--cores", "2"]


def year_files(year, first_id, count=40):
    ids = range(first_id, first_id + count)
    return {
        f"data/c{year}.csv": crash_file(year, count, first_id),
        f"data/p{year}.csv": person_file(ids),
    }


def new_study(folder, files):
    write(folder, {"layout.yaml": LAYOUT, **files})
    return write_study(folder, CONFIG)


def jobs(folder, *arguments):
    """Run the `records` target, and count the jobs of each rule."""
    counts = jobs_in(snakemake(folder, "records", *arguments))
    return {name: counts[name] for name in ("ingest_file", "merge_records") if counts[name]}


def fill_a_batch_with(library, text):
    """Make the copy of the product treat so small a file as it does 700 MB."""
    with (library / "records/ingest/batches.py").open("a") as module:
        module.write(f"BATCH_SECONDS = {len(text) / 1e6 / 351}\n")


def crashes_by_year(folder):
    crashes = pd.read_parquet(folder / "results/records/crashes.parquet")
    return crashes.groupby("year").size().to_dict()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = new_study(
        tmp_path_factory.mktemp("clean"), year_files(2020, 1) | year_files(2021, 101)
    )
    assert jobs(folder) == {"merge_records": 1}
    return folder


@pytest.mark.long
def test_reruns_follow_the_content_of_each_file(tmp_path, clean):
    study = new_study(tmp_path, year_files(2020, 1))
    jobs(study)
    write(study, year_files(2021, 101))
    assert jobs(study) == {"merge_records": 1}
    assert_same_tables(study, clean)

    (study / "data/c2020.csv").touch()
    assert not jobs(study)

    # As unzipping a download leaves it: the same size, and an older time.
    write(study, {"data/c2020.csv": crash_file(2020, 40).replace("2020", "2019")})
    os.utime(study / "data/c2020.csv", (1e9, 1e9))
    assert jobs(study) == {"merge_records": 1}
    assert crashes_by_year(study) == {2019: 40, 2021: 40}

    for name in year_files(2021, 101):
        (study / name).unlink()
    assert jobs(study) == {"merge_records": 1}
    assert crashes_by_year(study) == {2019: 40}


def test_a_change_reruns_only_what_uses_it(tmp_path, monkeypatch):
    library = copy_of_product(tmp_path / "product", monkeypatch)
    fill_a_batch_with(library, text := crash_file(2020, 40))
    study = new_study(tmp_path / "study", {"data/c.csv": text})
    jobs(study)

    def after(path, change):
        original = path.read_text()
        path.write_text(change(original))
        planned = jobs(study, "--dry-run")
        path.write_text(original)
        return set(planned)

    config = study / "config/config.yaml"
    everything, merge = {"ingest_file", "merge_records"}, {"merge_records"}
    assert after(config, lambda text: text[:-1] + ', "title": "New", "seed": 2}') == set()
    assert after(config, lambda text: text[:-1] + ', "years": {"min": 2020}}') == merge
    assert after(study / "layout.yaml", lambda text: text.replace("999", "99")) == everything
    assert after(study / "layout.yaml", lambda text: text + "labels: {sex: {male: Men}}") == merge
    assert after(library / "tables/dates.py", lambda text: text + "# new") == everything
    assert after(library / "records/merge/drivers.py", lambda text: text + "# new") == merge


def test_after_kill_9_a_plain_rerun_completes_but_two_live_runs_do_not_collide(tmp_path, clean):
    study = new_study(tmp_path, year_files(2020, 1) | year_files(2021, 101))
    first = subprocess.Popen(COMMAND, cwd=study, start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        while not (study / "results/logs/merge_records.log").exists():
            assert first.poll() is None
            time.sleep(0.005)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "cannot be locked" in snakemake(study, "records", succeeds=False)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    # As if the kill had come while every table was half written.
    for path in clean.glob("results/records/**/*.parquet"):
        write(study, {path.relative_to(clean): path.read_bytes()[:100]})
    assert jobs(study) == {"merge_records": 1}
    assert_same_tables(study, clean)


def test_a_full_disk_leaves_nothing_that_passes_for_finished(tmp_path):
    study = new_study(tmp_path, {"data/c {1} é.csv": crash_file(2020, 20_000)})

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = subprocess.run(
        COMMAND, cwd=study, preexec_fn=little_room, capture_output=True, text=True
    )
    assert full.returncode
    assert "the disk is full" in full.stderr
    assert not list(study.glob("results/records/**/*.*"))
    jobs(study)
    assert crashes_by_year(study) == {2020: 20_000}


def test_a_new_year_rereads_only_the_files_that_fill_no_batch(tmp_path, monkeypatch, clean):
    library = copy_of_product(tmp_path / "product", monkeypatch)
    fill_a_batch_with(library, "".join(year_files(2020, 1).values()))
    study = new_study(tmp_path / "study", year_files(2020, 1))
    assert jobs(study) == {"ingest_file": 1, "merge_records": 1}
    crashes, persons = ({name: text} for name, text in year_files(2021, 101).items())
    write(study, crashes | {"data/p2021.csv": person_file([101])})
    assert jobs(study) == {"merge_records": 1}
    write(study, persons)
    assert jobs(study) == {"ingest_file": 1, "merge_records": 1}
    assert_same_tables(study, clean)

    for name in year_files(2021, 101):
        (study / name).unlink()
    assert jobs(study) == {"merge_records": 1}
    assert len(list(study.glob("results/records/staged/*/*_csv-*"))) == 2
    assert crashes_by_year(study) == {2020: 40}
