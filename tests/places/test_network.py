import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from crashflow.config.places import ScreeningSettings
from crashflow.network import matching
from crashflow.network.attributes import road_attributes
from crashflow.network.matching import match_crashes
from crashflow.network.names import Namer, with_lost_letters
from crashflow.network.roads import read_roads
from crashflow.network.segments import build_network
from crashflow.runtime.errors import InputError


def network_of(lines, names=None, segment_m=100, **columns):
    shapes = [shapely.LineString(line) for line in lines]
    given = pd.DataFrame({"name": names, "road_class": "a"} | columns, range(len(lines)))
    roads = gpd.GeoDataFrame(road_attributes(given), geometry=shapes)
    return build_network(roads, segment_m, junction_m=25)


def snap(network, xy, within_m, **said):
    xy = np.array(xy, float)
    return match_crashes(network, xy, pd.DataFrame(said, range(len(xy))), within_m)


def junctions(network):
    found = network.sites.query("is_junction")[["x", "y", "arms", "length_m"]]
    return sorted(map(tuple, found.round().to_numpy().tolist()))


WEST, EAST, SOUTH, NORTH, MIDDLE = (-200, 0), (200, 0), (0, -200), (0, 200), (0, 0)


@pytest.mark.parametrize(
    "lines",
    [
        [[end, MIDDLE] for end in (WEST, EAST, SOUTH, NORTH)],
        [[WEST, MIDDLE, EAST], [SOUTH, MIDDLE, NORTH]],
        [[WEST, EAST], [SOUTH, NORTH]],
        [[WEST, MIDDLE], [(0.2, 0), EAST], [SOUTH, (0, -0.2)], [(0, 0.2), NORTH]],
    ],
    ids=["split", "shared vertex", "only crossing", "ends that miss"],
)
def test_a_crossroads_is_found_however_it_is_drawn(lines):
    assert junctions(network_of(lines)) == [(0, 0, 4, 100)]


def test_a_side_road_makes_a_junction_but_a_bridge_or_a_join_does_not():
    lines = [
        [WEST, MIDDLE, EAST],
        [MIDDLE, NORTH],
        [(100, -0.5), (100, -200)],
        [(-100, -50), (-100, 50)],
        [EAST, (400, 0)],
    ]
    assert junctions(network_of(lines)) == [(0, 0, 3, 75), (100, 0, 3, 75)]


def test_a_window_follows_its_street_through_a_junction():
    lines = [[end, MIDDLE] for end in (WEST, EAST, SOUTH, NORTH)]
    network = network_of(lines, ["High", "High", "Mill", "Mill"])
    snapped = snap(network, np.array([(-50.0, 3.0)]), 30)
    counts = np.bincount(snapped["piece"], minlength=len(network.pieces))
    spread = network.per_segment(network.smoothed(counts, 800))
    assert spread == pytest.approx(np.where(network.segments["name"] == "High", 0.25, 0))


def test_equally_near_segments_share_a_crash():
    network = network_of([[end, MIDDLE] for end in (WEST, EAST, SOUTH, NORTH)])
    snapped = snap(network, np.array([MIDDLE, (150, 29), (150, 31)], float), 30)
    assert snapped.groupby("crash")["share"].agg(list).to_dict() == {0: [0.25] * 4, 1: [1]}
    assert network.pieces["segment"][snapped["piece"]].is_unique


@given(st.integers(0, 9999), st.integers(1, 25), st.floats(20, 400), st.floats(100, 2000))
def test_length_and_crashes_are_conserved(seed, count, segment_m, window_m):
    rng = np.random.default_rng(seed)
    # Random walks on a lattice: they meet, overlap, double back and close rings.
    steps = np.array([(0, 40), (40, 0), (0, -40), (-40, 0), (40, 40)])
    lines = [
        rng.integers(0, 8, 2) * 40 + rng.choice(steps, rng.integers(2, 9)).cumsum(0)
        for _ in range(count)
    ]
    network = network_of(lines, list(rng.choice(["A", "B"], count)), segment_m)
    roads, xy = (
        shapely.multilinestrings([shapely.LineString(x) for x in lines]),
        rng.uniform(0, 300, (60, 2)),
    )

    assert network.segments.length.sum() == pytest.approx(roads.length, abs=0.1)
    assert network.sites["length_m"].sum() == pytest.approx(roads.length, abs=0.1)
    assert network.segments["length_m"].max() <= segment_m + 0.001
    snapped = snap(network, xy, 30)
    near = (shapely.distance(roads, shapely.points(xy)) <= 30).sum()
    counts = np.bincount(snapped["piece"], snapped["share"], len(network.pieces))
    for totals in (
        network.per_site(counts),
        network.per_segment(counts),
        network.smoothed(counts, window_m),
    ):
        assert totals.sum() == pytest.approx(near)
    on = network.segments.geometry.to_numpy()[network.pieces["segment"][snapped["piece"]]]
    assert shapely.distance(on, shapely.points(xy[snapped["crash"]])) == pytest.approx(
        snapped["distance_m"], abs=1e-5
    )


@pytest.mark.parametrize(
    ("crs", "name"), [(4326, "a.geojson"), (3857, "a.gpkg"), (3435, "a.shp"), (32615, "a.parquet")]
)
def test_roads_in_any_coordinate_system_have_their_true_length(town, crs, name):
    roads = read_roads(ScreeningSettings(roads=town.saved(town.grid(4).to_crs(crs), name)))
    assert roads.lines.length.to_numpy() == pytest.approx([200] * 24, abs=0.05)
    assert roads.columns == {"road_class": "road_class", "name": "name"}


def test_awkward_features_are_read_or_counted(town):
    a, b, c, d = town.roads([[(0, n * 50), (100, n * 50)] for n in range(4)]).geometry
    shapes = [
        shapely.MultiLineString([a, b]),
        shapely.GeometryCollection([shapely.MultiLineString([c]), c.centroid]),
        shapely.force_3d(a.reverse(), 9),
        d,
        None,
        shapely.LineString(),
        shapely.LineString([a.coords[0]] * 2),
    ]
    columns = {"KIND": [1, 1, 1, 7, None, 1, 1], "AADT": ["12,500.0", "n/a", "", "9", "0", "", ""]}
    path = town.saved(gpd.GeoDataFrame(columns, geometry=shapes, crs=town.crs))
    roads = read_roads(ScreeningSettings(roads=path, road_class="kind", exclude={"Kind": 7}))
    assert list(roads.lines["feature"]) == [1, 1, 2]
    assert roads.lines["volume"].fillna(0).tolist() == [12_500, 12_500, 0]
    assert list(roads.left_out.values()) == [3, 1, 1]


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_faults_in_the_road_file_are_named(town, tmp_path):
    def refusal(path, **settings):
        with pytest.raises(InputError) as caught:
            read_roads(ScreeningSettings(roads=str(path), **settings))
        return str(caught.value)

    grid = town.grid(3)
    path = town.saved(grid)
    assert "Did you mean 'road_class'" in refusal(path, road_class="road_clas")
    assert "Did you mean 'side'" in refusal(path, exclude={"road_class": "sid"})
    assert "no road left" in refusal(path, exclude={"road_class": ["MAIN", "side"]})
    assert "do not fit its coordinate system" in refusal(path, crs="EPSG:4326")
    assert "holds no lines" in refusal(town.saved(grid.set_geometry(grid.centroid)))
    bare = town.saved(grid.set_crs(None, allow_override=True), "bare.shp")
    assert "does not state its coordinate system" in refusal(bare)
    assert len(read_roads(ScreeningSettings(roads=bare, crs="EPSG:32616")).lines) == 12
    grid.to_file(path, layer="paths")
    assert "several layers of lines: roads, paths" in refusal(path)
    (tmp_path / "notes.gpkg").write_text("not a map")
    assert "Cannot read" in refusal(tmp_path / "notes.gpkg")


def test_lost_accents_are_mended_only_where_the_records_spell_the_word_one_way():
    names = pd.Series(["Montr\ufffdal", "de l'\ufffdglise", "B\ufffdgin", "Pag\ufffd", None])
    recorded = pd.Series(["MONTREAL RD", "DE L'ÉGLISE ST", "BEGIN ST", "BOGIN AVE", None])
    mended = with_lost_letters(names, recorded)
    assert list(mended[:4]) == ["Montreal", "de l'Église", *names[2:4]]


def test_a_corridor_is_not_named_by_a_ramps_code():
    lines = [[(0, 0), (300, 0)], [(0, -200), (0, 0), (0, 200)], [(300, -200), (300, 0), (300, 200)]]
    network = network_of(lines, ["417", "Parkdale", "HWY417 IC123 RAMP62"])
    own = np.flatnonzero(network.segments["name"].to_numpy()[network.pieces["segment"]] == "417")
    assert Namer(network, np.ones(len(network.pieces))).corridor(own) == "Route 417, near Parkdale"


def test_crashes_are_matched_alike_in_one_part_or_many(monkeypatch):
    network = network_of([[WEST, MIDDLE, EAST], [SOUTH, MIDDLE, NORTH]], ["High St", "Mill Rd"])
    rng = np.random.default_rng(1)
    xy = rng.normal(0, 60, (200, 2))
    said = {
        "street": rng.choice(["High St", "Mill Rd"], 200),
        "cross_street": rng.choice(["High St", "Mill Rd"], 200),
        "location_type": rng.choice(["intersection", "midblock"], 200),
    }
    whole = snap(network, xy, 30, **said)
    assert set(whole["crash"]) == set(np.flatnonzero(np.abs(xy).min(axis=1) <= 30))
    monkeypatch.setattr(matching, "CRASHES_AT_ONCE", 7)
    pd.testing.assert_frame_equal(snap(network, xy, 30, **said), whole)
