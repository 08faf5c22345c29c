"""The published counts of real files, each run through Snakemake to its report."""

import pandas as pd
import pytest
from evidence import unseen_numbers
from readers import (
    NO_FAULTS,
    assert_workbooks_open,
    brief_pages,
    faults_in_chromium,
    faults_in_firefox,
)
from records_support import RECORDS_ONLY, records_of, sentences
from support import crashflow, shared, snakemake, write_study

from crashflow.config.layouts import layout_path
from crashflow.config.records import RecordKeys
from crashflow.records.build import build_records
from crashflow.runtime.errors import InputError


def data(pattern):
    return str(shared("data/crash") / pattern)


def read_results(folder):
    assert "Data quality" in (folder / "results/report.html").read_text(encoding="utf-8")
    paths = (folder / "results/records").glob("**/*.parquet")
    return {path.stem: pd.read_parquet(path) for path in paths}


def run(folder, layout, *patterns, **keys):
    crashes = {"layout": layout, "files": list(map(data, patterns))}
    snakemake(write_study(folder, {"crashes": crashes, **RECORDS_ONLY, **keys}))
    return read_results(folder)


def build(layout, *patterns, **keys):
    crashes = {"layout": layout, "files": list(map(data, patterns))}
    return build_records(RecordKeys.model_validate({"crashes": crashes, **keys}))


def by_year(frame):
    return frame.groupby("year").size().tolist()


def with_crash(records, role=None):
    persons = records["persons"].merge(records["crashes"], on="crsh_id", suffixes=("", "_crash"))
    return persons[persons["role"] == role] if role else persons


def table(frame, index, levels, columns):
    return pd.crosstab(frame[index], frame["severity"]).loc[levels, list(columns)].values.tolist()


def assert_west_yorkshire_reads_well(results, folder):
    report = results / "report.html"
    first_screen = report.read_text("utf-8").partition('class="evidence-start"')[0]
    for words in ("<dd>40</dd>", "<dd>1,278</dd>", "Leeds and Wakefield", "largely chance"):
        assert words in first_screen
    assert "measure to look at" not in report.read_text("utf-8")
    assert unseen_numbers(report) == []
    assert faults_in_chromium(report) == faults_in_firefox(report, folder) == NO_FAULTS
    assert brief_pages(results, folder) >= 3
    assert_workbooks_open(results, folder)


@pytest.mark.long
def test_west_yorkshire_from_init_with_no_edit(tmp_path):
    files = sorted(shared("data/crash/stats19/west_yorkshire_2024").iterdir())
    assert "Layout: stats19" in crashflow(tmp_path, "init", "study", "--crashes", *files)
    study = tmp_path / "study"
    assert "in order" in crashflow(study, "check")
    snakemake(study)
    assert_west_yorkshire_reads_well(study / "results", tmp_path)
    records = read_results(study)
    sizes = [len(records[name]) for name in ("crashes", "units", "persons", "rejects")]
    assert sizes == [4060, 7355, 5240, 0]
    assert records["crashes"]["severity"].value_counts()[list("KAB")].tolist() == [35, 1164, 2861]
    assert records["crashes"]["mode"].eq("pedestrian").sum() == 955
    assert records["values"].empty
    cohort = pd.read_parquet(study / "results/cohorts/pedestrians/rows.parquet")
    lighting = ["daylight", "dark_lighted", "dark_unlighted", "dark_unknown"]
    assert table(cohort, "lighting", lighting, "KAB") == [
        [7, 203, 484], [0, 96, 150], [0, 6, 14], [1, 4, 20]
    ]  # fmt: skip

    # The striking vehicle's driver, by a plain join of the native tables.
    casualties, vehicles = (pd.read_csv(file) for file in files[1:])
    struck = casualties.query("casualty_class == 3").merge(vehicles)
    ours = records["persons"].query("role == 'pedestrian'")
    assert sorted(zip(ours["crsh_id"], ours["driver_age"].fillna(-1), strict=True)) == sorted(
        zip(struck["collision_index"].astype(str), struck["age_of_driver"], strict=True)
    )


def test_york_is_refused_when_joined_and_usable_alone():
    with pytest.raises(InputError, match=r"key is damaged.*cannot be joined"):
        build("stats19", "stats19/york_2005_2014_damaged_keys/*")
    crashes = build("stats19", "stats19/york_2005_2014_damaged_keys/acc*")["crashes"]
    assert crashes["severity"].value_counts()[list("KAB")].tolist() == [52, 650, 4076]
    assert crashes["crsh_id"].is_unique
    assert crashes.loc[0, ["hour", "minute"]].tolist() == [9, 45]


@pytest.mark.long
def test_fars_national(tmp_path):
    records = run(tmp_path, "fars", "fars/national/*")
    crashes = records["crashes"]
    assert by_year(crashes) == [30202, 30056, 32166, 35766]
    assert crashes["crsh_id"].is_unique
    assert crashes.groupby("year")["killed"].sum().tolist() == [32893, 32744, 35092, 38824]
    assert by_year(crashes[crashes["latitude"].isna()]) == [355, 160, 207, 268]
    assert by_year(crashes[crashes["hour"].isna()]) == [221, 222, 249, 313]
    assert records["values"].empty
    assert records["findings"].query("headline")["sentence"].str.contains("was fatal").any()


@pytest.mark.long
def test_fars_puerto_rico(tmp_path):
    records = run(tmp_path, "fars", "fars/puerto_rico/**/*.csv.gz")
    crashes, persons = records["crashes"], with_crash(records)
    assert by_year(crashes) == [330, 343, 352, 314, 287, 296]
    assert by_year(records["units"].merge(crashes[["crsh_id", "year"]])) == [
        448,
        486,
        456,
        430,
        385,
        395,
    ]
    assert by_year(persons) == [733, 805, 751, 715, 637, 669]
    assert by_year(persons.query("severity == 'K'")) == [340, 361, 366, 344, 304, 309]
    assert by_year(persons.query("role == 'pedestrian'")) == [109, 131, 113, 90, 105, 114]
    walking = crashes.query("mode == 'pedestrian'")
    assert by_year(walking) == [100, 110, 111, 82, 96, 101]
    assert by_year(walking.query("lighting == 'dark_unlighted'")) == [45, 51, 53, 44, 44, 44]
    assert crashes["longitude"].isna().all()
    assert persons["age"].max() < 120
    assert records["ignored"]["file"].str.endswith("pbtype.csv.gz").tolist() == [True]


@pytest.mark.long
def test_baac(tmp_path):
    records = run(tmp_path, "baac", "baac/*/*.csv.gz")
    crashes, persons = records["crashes"], records["persons"]
    assert by_year(crashes) == [58397, 42970, 56518]
    assert by_year(records["units"].merge(crashes[["crsh_id", "year"]])) == [98925, 72949, 97315]
    assert persons["severity"].value_counts()[["unknown", *"OKAB"]].tolist() == [
        60, 55108, 3219, 19085, 51681
    ]  # fmt: skip
    assert persons["age"].isna().sum() == 3067
    lighting = ["daylight", "twilight", "dark_unlighted", "dark_lighted"]
    assert table(with_crash(records, "pedestrian"), "lighting", lighting, "OKAB") == [
        [192, 243, 1847, 4679], [22, 31, 200, 428], [15, 112, 161, 146], [35, 73, 383, 907]
    ]  # fmt: skip
    old = crashes.query("year == 2013")
    assert old["lighting"].value_counts()[lighting].tolist() == [40098, 3564, 5032, 9703]
    assert old.iloc[0][["longitude", "latitude", "hour"]].tolist() == pytest.approx(
        [2.90046, 50.51199, 17]
    )
    assert old["killed"].isna().all()
    assert "There are no persons for 2013 and 2020" in sentences(records)
    bands = crashes.groupby("speed_limit_kmh")["speed_band"].first()[[70, 80, 90, 110]]
    assert bands.tolist() == ["under_45", "45_to_65", "45_to_65", "over_65"]


@pytest.mark.long
def test_leeds(tmp_path):
    records = run(tmp_path, "examples/leeds", "stats19/leeds_2009_2018/*")
    persons = with_crash(records)
    assert by_year(persons) == [3057, 2765, 2686, 2748, 2433, 2533, 2664, 2549, 2203, 1995]
    assert by_year(records["crashes"]) == [
        2186,
        1955,
        1934,
        1932,
        1789,
        1936,
        1979,
        1926,
        1711,
        1548,
    ]
    assert by_year(persons.query("role == 'pedestrian'")) == [
        409,
        392,
        349,
        387,
        336,
        406,
        385,
        387,
        321,
        315,
    ]
    assert by_year(persons.query("severity == 'K'")) == [22, 19, 26, 15, 15, 23, 16, 9, 15, 26]
    crashes = records["crashes"].set_index("crsh_id")
    assert crashes.loc["3309", ["hour", "minute"]].tolist() == [0, 55]
    assert crashes.loc[["3AP0313", "51B0230"], "date"].astype(str).tolist() == [
        "2017-03-17",
        "2018-01-11",
    ]
    assert crashes["latitude"].between(53.6, 54).all()


@pytest.mark.long
def test_barcelona(tmp_path):
    weather = {
        "files": data("barcelona/weather_daily*"),
        "columns": {"precipitation_mm": "precipitation_sum"},
    }
    records = run(
        tmp_path,
        "examples/barcelona",
        "barcelona/accidents/*",
        "barcelona/persons/*",
        weather=weather,
    )
    crashes, rejects = records["crashes"], records["rejects"]
    # One of the 10,009 keys of 2015 is a stray line.
    assert by_year(crashes) == [
        9056, 8831, 9253, 9457, 9680, 10008, 10140, 10335, 9926, 10027, 6261, 7653, 7989
    ]  # fmt: skip
    assert rejects["is_fault"].value_counts().to_dict() == {False: 37, True: 1}
    assert crashes.groupby("year")["killed"].sum().tolist() == [
        39,
        31,
        30,
        22,
        31,
        27,
        28,
        12,
        21,
        22,
        14,
        12,
        24,
    ]
    assert by_year(crashes.query("victims == 0"))[:5] == [785, 885, 834, 845, 902]
    assert by_year(crashes[crashes["longitude"].isna()])[:5] == [20, 22, 18, 19, 20]
    assert by_year(with_crash(records)) == [11780, 12072, 12148, 11854, 8854, 9065]
    assert by_year(with_crash(records, "pedestrian")) == [1249, 1267, 1238, 1163, 875, 982]
    assert crashes.query("year == 2018 and precipitation_mm >= 1")["date"].nunique() == 112
    assert (records["positions"][["shift_east_m", "shift_north_m"]] == 0).all(axis=None)

    portal = pd.read_csv(data("barcelona/portal_2018/2018_accidents_gu_bcn.csv.gz"))
    portal["crsh_id"] = portal["Numero_expedient"].str.strip()
    both = portal.merge(crashes)
    assert (both["Latitud"] - both["latitude"]).abs().median() * 111_000 < 3


def test_barcelona_in_the_wrong_datum_is_seen_to_be_shifted(tmp_path):
    layout = layout_path("examples/barcelona").read_text("utf-8").replace("25831", "23031")
    files = {
        path.name: path.read_bytes()
        for path in shared("data/crash/barcelona/accidents").glob("201[2-6]*")
    }
    records = records_of(tmp_path, files, layout)
    assert "The positions of 2012 to 2013 lie about" in sentences(records)
    shifts = records["quality/positions"].eval("(shift_east_m**2 + shift_north_m**2) ** 0.5")
    assert shifts.tolist() == pytest.approx([225, 225, 0, 0, 0], abs=15)


@pytest.mark.long
def test_albany(tmp_path):
    records = run(tmp_path, "examples/albany", "albany/suburban_crash*")
    crashes = records["crashes"]
    assert by_year(crashes) == [544, 637, 706, 630, 598, 596, 454, 574, 581, 552]
    modes = ["pedestrian", "cyclist", "vehicle"]
    assert table(crashes.query("year > 2018"), "mode", modes, "KABCO") == [
        [6, 9, 32, 10, 0], [0, 6, 30, 10, 0], [8, 78, 640, 709, 1219]
    ]  # fmt: skip
    assert records["jumps"][["variable", "to_year"]].values.tolist() == [["severity", 2021]]
    area = data("albany/suburban_boundary.zip")
    outside = build("examples/albany", "albany/suburban_crash*", area=area)["rejects"]
    assert outside.groupby("file").size().tolist() == [45, 48]


@pytest.mark.long
def test_wayne_county(tmp_path):
    records = run(tmp_path, "examples/mtcf", "michigan/*.csv.gz")
    crashes = records["crashes"]
    assert by_year(crashes) == [755, 797, 707, 788, 765, 801, 651, 723, 822]
    lighting = ["daylight", "dark_lighted", "dark_unlighted", "dawn", "dusk"]
    assert table(crashes, "lighting", lighting, "KABCO") == [
        [102, 495, 925, 1513, 595], [256, 368, 539, 649, 254], [136, 163, 174, 205, 70],
        [8, 20, 30, 43, 30], [10, 24, 51, 59, 33],
    ]  # fmt: skip
    assert crashes["hour"].isna().sum() == 6
    assert crashes["hour"].nunique() == 24
    assert "Not recorded in 2010 to 2015: 'Weather'" in sentences(records)


@pytest.mark.long
def test_new_york_with_hourly_weather_in_utc(tmp_path):
    weather = {"files": data("nyc/weather*"), "timezone": "UTC", "hour": "floor"}
    crashes = run(tmp_path, "examples/new_york", "nyc/crashes*", weather=weather)["crashes"]
    assert len(crashes) == 10015
    # 0:00 stands for an unknown time in 188 rows, six of them on wet nights. 1:00 has 32.
    assert crashes["hour"].isna().sum() == 188
    assert crashes["temperature_2m"].notna().sum() == 9997 - 188
    assert (crashes["precipitation"] > 0).sum() == 1311 - 6
    assert crashes["latitude"].isna().sum() == 828 + 45
    assert (crashes["severity"] == "O").sum() == 6514
    with pytest.raises(InputError, match="daylight saving skips"):
        build(
            "examples/new_york", "nyc/crashes*", weather=weather | {"timezone": "America/New_York"}
        )
