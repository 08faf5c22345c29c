"""The hotspot analysis: where crashes gather, ranked by severity, and whether that lasts."""

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from crashflow.config.places import HotspotSettings
from crashflow.countermeasures import MODES
from crashflow.findings import findings_table
from crashflow.intervals import Z_95
from crashflow.labels import Labels
from crashflow.places.advice import suggestions
from crashflow.places.backtest import inside_top, later_years
from crashflow.places.bayes import share_concentration, shrunk_shares
from crashflow.places.clustering import NOISE
from crashflow.places.hotspot_findings import hotspot_findings
from crashflow.places.outlines import MARGIN_M, Outlines, find_outlines
from crashflow.places.positions import Located, metres_per_degree, points_m
from crashflow.places.unusual import commonest, in_words, over_represented, trends
from crashflow.places.wording import position_name
from crashflow.result_tables import typed
from crashflow.vocabulary import SEVERE

GRID_CELLS_M = (25, 50, 100, 250)
BACKTEST_COLUMNS = {"method": "str", "area_km2": "float64", "crashes": "int64"} | dict.fromkeys(
    ["held_before", "caught", "lead", "lead_low", "lead_high"], "float64"
)
LEAST_LATER_CRASHES = 30
BACKDROP_POSITIONS = 12_000
LONE_CRASHES, LONE_EXTENT_M, LONE_REACH_M, LONE_RATIO = 20, 2 * MARGIN_M + 2, 100, 1.05


def _street_names(crashes: pd.DataFrame, place: np.ndarray, places: int) -> pd.Series:
    """Name each place after the streets that its crashes name most."""
    if "street" not in crashes:
        return pd.Series(np.nan, range(places), dtype="str")
    names = commonest(crashes["street"], place).reindex(range(places)).astype("str")
    if not places:
        return names
    # Either column may hold either street of a junction.
    columns = crashes.filter(["street", "cross_street"])[place >= 0]
    both = pd.concat([columns[name].astype("str").str.strip() for name in columns])
    at = np.tile(place[place >= 0], columns.shape[1])
    others = both.mask(both.to_numpy() == names.to_numpy()[at])
    crossing = commonest(others, at).reindex(range(places)).astype("str")
    joined = [
        max(one, other, key=len) if one in other or other in one else f"{one} at {other}"
        for one, other in zip(names.fillna(""), crossing.fillna(""), strict=True)
    ]
    return pd.Series(joined, dtype="str").replace("", np.nan)


def _ranked(crashes: pd.DataFrame, outlines: Outlines) -> tuple[gpd.GeoDataFrame, np.ndarray]:
    """Return the hotspots, worst first, and each crash's row among them or `NOISE`."""
    label = outlines.clusters.labels
    flags = {
        "crashes": True,
        "fatal": crashes["severity"] == "K",
        "severe": crashes["severity"].isin(SEVERE),
        **{mode: crashes["mode"] == mode for mode in MODES},
    }
    counts = pd.DataFrame(flags)[label != NOISE].groupby(label[label != NOISE]).sum().astype(int)
    table = outlines.shapes.join(counts)
    severe, totals = counts["severe"].to_numpy(), counts["crashes"].to_numpy()
    usual = np.full(len(table), flags["severe"].mean())
    weight = share_concentration(severe, totals, usual)
    table["severe_smoothed"] = totals * shrunk_shares(severe, totals, usual, weight)
    table = table.sort_values(
        ["severe_smoothed", "fatal", "crashes", "longitude", "latitude"], ascending=False
    )
    return table.reset_index(drop=True), np.append(np.argsort(table.index), NOISE)[label]


def _described(crashes: pd.DataFrame, outlines: Outlines) -> tuple[gpd.GeoDataFrame, np.ndarray]:
    """Return the hotspots with their ids and names, and each crash's row among them."""
    table, place = _ranked(crashes, outlines)
    table.insert(0, "hotspot_id", np.arange(len(table)) + 1)
    unnamed = pd.Series(map(position_name, table["longitude"], table["latitude"]), dtype="str")
    table.insert(1, "name", _street_names(crashes, place, len(table)).fillna(unnamed))
    return table, place


def _lone_stacks(table: pd.DataFrame, crashes: pd.DataFrame) -> np.ndarray:
    """Flag many crashes on one point with none around it: a placeholder, or a remote junction."""
    lone = ((table["crashes"] >= LONE_CRASHES) & (table["extent_m"] <= LONE_EXTENT_M)).to_numpy(
        copy=True
    )
    if lone.any():
        tree = KDTree(points_m(crashes), balanced_tree=False)
        around = tree.query_ball_point(points_m(table[lone]), LONE_REACH_M, return_length=True)
        lone[lone] = around <= LONE_RATIO * table["crashes"][lone]
    return lone


def grid_catch(
    earlier: pd.DataFrame, later: pd.DataFrame, cell_m: float, area_m2: float
) -> np.ndarray:
    """Return how much of each later crash lies in the grid's top cells of this total area."""
    degrees = pd.concat([earlier, later])[["longitude", "latitude"]].to_numpy()
    degrees = degrees - (np.median(degrees[:, 0]), 0)
    north_m = metres_per_degree(np.median(degrees[:, 1:], axis=0))[0, 1]
    row = degrees[:, 1] * north_m // cell_m
    column = degrees[:, 0] * metres_per_degree(row * cell_m / north_m)[:, 0] // cell_m
    cell = pd.factorize(column + 1j * row)[0]
    counts = np.bincount(cell[: len(earlier)])
    inside = inside_top(counts, np.full(len(counts), cell_m**2), np.array([area_m2]))[0]
    return np.append(inside, 0)[cell[len(earlier) :].clip(max=len(counts))]


def back_test(
    earlier: pd.DataFrame, later: pd.DataFrame, settings: HotspotSettings
) -> pd.DataFrame:
    """Compare the later crashes in earlier hotspots with those in grid cells of equal area."""
    found = find_outlines(earlier, settings) if len(later) >= LEAST_LATER_CRASHES else None
    rows = []
    if found and len(found.shapes):
        area_m2, ours = found.shapes["area_m2"].sum(), found.containing(later) != NOISE
        # One grid has cells as large as the average hotspot, and so as many places to visit.
        cells_m = sorted({round((area_m2 / len(found.shapes)) ** 0.5), *GRID_CELLS_M})
        grids = {f"{m} m grid": grid_catch(earlier, later, m, area_m2) for m in cells_m}
        for method, caught in {"Hotspots": ours, **grids}.items():
            lead = ours - caught.astype(float)
            margin = Z_95 * lead.std() / np.sqrt(len(later))
            low, high = lead.mean() - margin, lead.mean() + margin
            held = (found.clusters.labels != NOISE).mean() if caught is ours else np.nan
            rows.append(
                (method, area_m2 / 1e6, len(later), held, caught.mean(), lead.mean(), low, high)
            )
    return typed(BACKTEST_COLUMNS, rows)


def analyse_hotspots(
    located: Located, settings: HotspotSettings, labels: Labels, measures: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Return the tables of results/hotspots, by name."""
    crashes = located.crashes
    outlines = find_outlines(crashes, settings)
    table, place = _described(crashes, outlines)
    members = crashes.assign(hotspot_id=place + 1)[place != NOISE]
    unusual = over_represented(crashes, place, len(table))
    table = table.assign(
        lone_stack=_lone_stacks(table, crashes),
        trend=pd.array(trends(crashes["year"], place, len(table)), "str"),
        unusual=in_words(unusual, labels, len(table)),
        countermeasures=suggestions(measures, crashes, place, unusual, table[list(MODES)]),
    )
    tested = later_years(located.spans.index)
    is_later = crashes["year"].isin(tested)
    backtest = back_test(crashes[~is_later], crashes[is_later], settings)
    summary = {
        "method": settings.chosen_method(),
        "eps_m": outlines.clusters.eps_m,
        "min_points": outlines.clusters.min_points,
        "period": located.period(),
        "years": located.years,
        "crashes": len(crashes),
        "test_from": int(tested.min()) if len(tested) else 0,
    }
    positions = crashes[["longitude", "latitude"]].drop_duplicates(ignore_index=True)
    return {
        "hotspots": table,
        "members": members[["crsh_id", "hotspot_id"]].reset_index(drop=True),
        "years": members.groupby(["hotspot_id", "year"]).size().reset_index(name="crashes"),
        "unusual": unusual.assign(place=unusual["place"] + 1).rename(
            columns={"place": "hotspot_id"}
        ),
        "backtest": backtest,
        "backdrop": positions.iloc[:: len(positions) // BACKDROP_POSITIONS + 1],
        "set_aside": located.set_aside,
        "summary": pd.DataFrame([summary]),
        "findings": findings_table(hotspot_findings(table, summary, backtest, located)),
    }
