"""`crashflow init` and `crashflow check`."""

import contextlib
import json
from pathlib import Path

import pytest
from records_support import LAYOUT, crash_file, person_file, rows, write
from support import shared, snakemake, write_study
from typer.testing import CliRunner

from crashflow.cli import app
from crashflow.config.study import load_study
from crashflow.records.build import build_records

AGENCY = "Report No,Crash Date,Driver Name,Injury Severity,Light,Lat,Long,Manner\n" + "".join(
    f"{n},{n % 12 + 1}/{n % 28 + 1}/2020,Name{n % 3},{severity},{n % 2},42.{n},-83.{n},Angle\n"
    for n, severity in enumerate(["Fatal", "Non-incapacitating", "No injury", "Grazed"] * 10)
)


def command(*arguments, succeeds=True):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert (done.exit_code == 0) == succeeds, done.output
    return done.output


def study_in(folder):
    with contextlib.chdir(folder):
        return load_study()


@pytest.mark.parametrize(
    ("files", "layout", "cohort"),
    [
        ("fars/national/*", "fars", "crashes"),
        ("fars/puerto_rico/2015", "fars", "pedestrians"),
        ("baac/2020_subset/*", "baac", "crashes"),
        ("stats19/york_2005_2014_damaged_keys/*", "stats19", "pedestrians"),
        ("stats19/leeds_2009_2018/*", "config/layout.yaml", "people"),
        ("nyc/crashes*", "config/layout.yaml", "crashes"),
    ],
)
def test_init_recognises_a_built_in_layout_or_drafts_one(tmp_path, files, layout, cohort):
    command("init", tmp_path, "--crashes", shared("data/crash") / files)
    study = study_in(tmp_path)
    assert (study.crashes.layout, list(study.cohorts)) == (layout, [cohort])


def test_a_draft_lists_columns_and_values_and_runs_once_confirmed(tmp_path):
    write(tmp_path, {"data [new]/agency.csv": AGENCY})
    printed = command("init", tmp_path, "--crashes", tmp_path / "data [new]/agency.csv")
    assert "state its `timezone` and `country`" in printed
    path = tmp_path / "config/layout.yaml"
    draft = path.read_text()
    assert "Grazed: unknown   # ? 10 rows" in draft
    assert "Angle: angle   # 40 rows" in draft
    assert "Driver Name" in draft
    assert "Name1" not in draft
    assert "still a draft" in command("check", tmp_path, succeeds=False)
    path.write_text(draft.replace("\ndraft: true\n", "\n"))
    with contextlib.chdir(tmp_path):
        crashes = build_records(load_study())["crashes"]
    assert rows(crashes[:3], "crsh_id", "severity", "latitude") == [
        ["0", "K", 42],
        ["1", "B", 42.1],
        ["2", "O", 42.2],
    ]


def test_init_with_a_layout_writes_a_glob_and_never_overwrites(tmp_path):
    files = {"in/c[1].csv": crash_file(2020, 3), "in/p.csv": person_file([1]), "own.yaml": LAYOUT}
    write(tmp_path, files)
    arguments = [
        "init",
        tmp_path,
        "--crashes",
        *tmp_path.glob("in/*"),
        "--layout",
        tmp_path / "own.yaml",
    ]
    command(*arguments)
    study = study_in(tmp_path)
    assert (study.crashes.files, study.crashes.layout) == (["in/*.csv"], "own.yaml")
    assert list(study.cohorts) == ["people"]
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    assert (
        "crashes" in json.loads((tmp_path / "config/config.schema.json").read_text())["properties"]
    )
    assert "already exists" in command(*arguments, succeeds=False)


def test_init_demo(tmp_path):
    command("init", tmp_path / "demo", "--demo", "--rows", 500)
    assert study_in(tmp_path / "demo").demo.pedestrians == 500
    assert "--rows" in command("init", tmp_path / "few", "--demo", "--rows", 5, succeeds=False)
    assert "--crashes FILE" in command("init", tmp_path / "none", succeeds=False)
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"crashes": {"layout": "layout.yaml", "files": "c.cvs"}}, "No file matches 'c.cvs'"),
        ({"crashes": {"layout": "layout.yaml", "files": "p2020.csv"}}, "crashes table for 2020"),
        ({"crashes": {"layout": "layout.yaml", "files": "*.csv"}}, "notes.csv holds none"),
        ({"timezone": "Europe/Londn"}, "Did you mean 'Europe/London'"),
        ({"country": "Atlantis"}, "no list of holidays"),
        ({"weather": {"files": "notes.csv"}}, "no column 'time'"),
        ({"cohorts": {"a": {"where": {"lighting": "dayligt"}}}}, "Did you mean 'daylight'"),
        ({"cohorts": {"a": {"variables": ["surface"]}}}, "there is no column 'surface'"),
        ({"cohorts": {"a": {"table": "notes.csv", "variables": ["nots"]}}}, "Did you mean 'notes'"),
    ],
)
def test_check_names_what_would_stop_the_run(tmp_path, changes, message):
    files = {"c.csv": crash_file(2020, 3), "p2020.csv": person_file([1]), "notes.csv": "notes,by\n"}
    write(tmp_path, {"layout.yaml": LAYOUT, **files})
    write_study(tmp_path, {"crashes": {"layout": "layout.yaml", "files": "c.csv"}} | changes)
    assert message in command("check", tmp_path, succeeds=False)
    assert not Path(tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",Better lighting at the intersection,90000", "Did you mean 'Better lighting at the junc"),
        (",Better lighting at the junction,plenty", "the column cost of options.csv"),
    ],
)
def test_check_reads_the_options_before_a_run_is_spent_on_them(tmp_path, row, message):
    options = f"place,measure,cost\n{row}\n"
    write(tmp_path, {"layout.yaml": LAYOUT, "options.csv": options})
    write(tmp_path, {"c.csv": crash_file(2020, 3), "p2020.csv": person_file([1])})
    crashes = {"layout": "layout.yaml", "files": ["c.csv", "p2020.csv"]}
    write_study(tmp_path, {"crashes": crashes, "programme": {"options": "options.csv"}})
    assert message in command("check", tmp_path, succeeds=False)


def test_check_gives_the_workflows_refusal_without_snakemakes_own_lines(tmp_path):
    write(tmp_path, {"layout.yaml": LAYOUT, "c.csv": crash_file(2020, 3)})
    write(tmp_path, {"p2020.csv": person_file([1])})
    crashes = {"layout": "layout.yaml", "files": ["c.csv", "p2020.csv"]}
    write_study(tmp_path, {"crashes": crashes, "programme": {"crash_costs": "none.csv"}})
    printed = command("check", tmp_path, succeeds=False)
    assert "crashflow: programme.crash_costs names none.csv" in printed
    assert "profile" not in printed.replace(str(tmp_path), "")


def test_the_workflow_gives_the_same_messages_without_a_traceback(tmp_path):
    write(tmp_path, {"layout.yaml": LAYOUT, "c.csv": "id,day\n1,2020-01-01\n"})
    for file, message in [
        ("none.csv", "No file matches 'none.csv'"),
        ("c.csv", "c.csv holds none"),
    ]:
        write_study(tmp_path, {"crashes": {"layout": "layout.yaml", "files": file}})
        assert message in snakemake(tmp_path, "records", succeeds=False)
