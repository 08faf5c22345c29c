"""Real towns' roads, against what their police wrote of each crash's place."""

import numpy as np
import pandas as pd
import pytest
from support import shared
from walkthrough import follow_walkthrough

from crashflow import api
from crashflow.config.places import ScreeningSettings
from crashflow.network.roads import read_roads
from crashflow.network.segments import build_network

pytestmark = pytest.mark.xdist_group("real roads")


@pytest.mark.parametrize(("name", "roundabouts"), [("krems", 6), ("leeds_east_centre", 1)])
def test_each_mapped_roundabout_is_one_junction(name, roundabouts):
    roads = read_roads(ScreeningSettings(roads=str(shared(f"data/planning/osm/{name}.osm.gz"))))
    network = build_network(roads.lines, 160, 25, marks_meetings=True)
    on_ring = network.segments["is_roundabout"].to_numpy()[network.pieces["segment"]]
    sites = network.sites.iloc[network.pieces["site"][on_ring].unique()]
    assert (len(sites), sites["is_roundabout"].all()) == (roundabouts, True)


@pytest.fixture(scope="module")
def tempe(tmp_path_factory):
    study = follow_walkthrough(tmp_path_factory.mktemp("walkthrough"))
    rows = pd.read_csv(
        study / "data/crashes.csv.gz", dtype={"Incidentid": str}, index_col="Incidentid"
    )
    return api.open_results(study), rows[rows["Year"] <= 2017]


@pytest.mark.long
def test_the_walkthrough_runs_as_written_and_ends_in_a_funded_programme(tempe):
    results, _ = tempe
    assert 900_000 < results["programme/chosen"]["cost"].sum() <= 1_000_000
    assert results["changes/summary"]["year"].item() == 2017
    for name in ("brief.docx", "explorer.html", "tables.xlsx"):
        assert (results.folder / name).is_file()


@pytest.mark.long
def test_tempes_busiest_junctions_hold_the_crashes_that_the_police_put_there(tempe):
    results, rows = tempe
    near = rows[rows["Distance"].abs() <= 50].dropna(subset=["StreetName", "CrossStreet"])
    pair = pd.Series(
        map(" at ".join, np.sort(near[["StreetName", "CrossStreet"]].astype(object))), near.index
    )
    pair = pair[pair.isin(pair.value_counts().index[:30])]
    site = results["screening/crash_sites"].set_index("crsh_id")["site"].reindex(pair.index)
    usual = site.groupby(pair).agg(lambda sites: sites.mode()[0])
    assert (site == pair.map(usual)).mean() >= 0.95
    sites = results["screening/sites"]
    assert usual.is_unique
    assert (sites["kind"][usual] == "junction").all()
    assert results["screening/junctions"]["name"].dropna().is_unique
    assert results["screening/priorities"]["name"].is_unique
    assert "OpenStreetMap contributors" in (results.folder / "report.html").read_text("utf-8")


@pytest.mark.long
def test_tempes_diagrams_agree_with_the_rows(tempe):
    results, rows = tempe
    places = results["diagnosis/places"].query("asked")
    listed, movements = results["diagnosis/crashes"], results["diagnosis/movements"]
    assert len(places) == 3
    for place_id in places["place_id"]:
        own = rows.loc[listed["crsh_id"][listed["place_id"] == place_id]]
        moves = movements[movements["place_id"] == place_id]
        assert moves["crashes"].sum() == len(own) > 100
        for turning, oncoming in [
            ("North", "South"),
            ("South", "North"),
            ("East", "West"),
            ("West", "East"),
        ]:
            in_rows = sum(
                (
                    (own[f"Unitaction_{one}"] == "Making Left Turn")
                    & (own[f"Traveldirection_{one}"] == turning)
                    & (own[f"Unitaction_{other}"] == "Going Straight Ahead")
                    & (own[f"Traveldirection_{other}"] == oncoming)
                    & own[["Unittype_One", "Unittype_Two"]].eq("Driver").all(axis=1)
                ).sum()
                for one, other in [("One", "Two"), ("Two", "One")]
            )
            drawn = moves.query(
                f"first_manoeuvre == 'left' and first_direction == '{turning.lower()}' and "
                f"second_manoeuvre == 'straight' and second_direction == '{oncoming.lower()}' and "
                "second_user == 'vehicle'"
            )
            assert drawn["crashes"].sum() == in_rows


def test_albanys_first_priority_names_the_pedestrians():
    folder = shared("data/crash/albany")
    records = api.records(f"{folder}/*crash*.zip", "examples/albany")
    exclude = {"functional_class": "Omit From Analysis"}
    screened = api.screening(records, f"{folder}/roads.gpkg", exclude=exclude)
    first = api.diagnosis(records, screened, hotspots=0)["findings"]["sentence"][0]
    assert (
        "Both of its deaths and 4 of its 9 fatal or serious crashes involved a pedestrian" in first
    )
