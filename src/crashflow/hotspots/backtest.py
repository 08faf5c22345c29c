"""Whether hotspots last: the later crashes in them, beside those at other places."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import ndtr

from crashflow.config.places import HotspotSettings
from crashflow.geo.clusters import NOISE
from crashflow.geo.earth import metres_per_degree, middle_longitude, points_m, unwrapped
from crashflow.located.outlines import Outlines, find_outlines
from crashflow.results.schemas.hotspots import HOTSPOTS, LASTING_SHARE
from crashflow.results.tables import typed
from crashflow.stats.intervals import Z_95
from crashflow.stats.ranking import HELD_OUT_SHARE, inside_top, later_years
from crashflow.stats.significance import poisson_at_least

GRID_CELLS_M = (25, 50, 100, 250)
LEAST_LATER_CRASHES, MOST_LATER_CRASHES = 30, 20_000
LEAST_YEARS_TO_SPLIT = 3
JUNCTION_RADIUS_M = 30
LEAST_ORDINARY_CRASHES = 0.1
"""Stands in for the later crashes near an ordinary one, where there are too few to tell."""
ROAD_DENSITY_RATIO, MOST_ROAD_DENSITY_RATIO = 2, 4
"""A crossroads holds twice the road of a street, and one of divided roads four times as much.
So many times the crashes are no sign of risk: for hotspots on average, and for any one."""


class Split(NamedTuple):
    """Which crashes are held out: those from a `year`, from a `date`, or with neither at random."""

    is_later: pd.Series
    year: int = 0
    date: pd.Timestamp | None = None


def split_records(crashes: pd.DataFrame, years: pd.Index) -> Split:
    """Hold out the last two fifths: of the years or, in a short record, of the crashes by date."""
    dates = pd.to_datetime(crashes["date"])
    if len(years) < LEAST_YEARS_TO_SPLIT and dates.notna().mean() > 0.5:
        cut = dates.quantile(1 - HELD_OUT_SHARE, interpolation="higher")
        if cut > dates.min():
            return Split(dates >= cut, cut.year, cut)
    if len(tested := later_years(years)):
        return Split(crashes["year"].isin(tested), int(tested.min()))
    drawn = np.random.default_rng(0).random(len(crashes))
    return Split(pd.Series(drawn < HELD_OUT_SHARE, crashes.index))


def _within(centres: np.ndarray, points: np.ndarray, radius_m: float) -> np.ndarray:
    """Count the points around each centre."""
    tree = KDTree(points, balanced_tree=False)
    return tree.query_ball_point(centres, radius_m, return_length=True)


def _near_each(later_points: np.ndarray, points: np.ndarray, radius_m: float) -> np.ndarray:
    """Return the share of `points` that lie near each later crash, or each of a sample of them."""
    sample = later_points[:: len(later_points) // MOST_LATER_CRASHES + 1]
    return _within(sample, points, radius_m) / max(len(points), 1)


def _together(points: np.ndarray, later_points: np.ndarray, found: Outlines) -> dict[str, float]:
    """Compare the later crashes near the hotspots' crashes with those near any other crash.

    Those others mark where the roads are, so no road file is needed.
    """
    inside = found.clusters.labels != NOISE
    ours, ordinary = (
        _near_each(later_points, group, found.clusters.eps_m)
        for group in (points[inside], points[~inside])
    )
    lead = ours - ROAD_DENSITY_RATIO * ordinary
    return {
        "held_before": inside.mean(),
        "times_ordinary": ours.sum() / ordinary.sum() if ordinary.any() else np.nan,
        # The variance of a sum over crashes that come by chance is the sum of its squared terms.
        "p_value": ndtr(-lead.sum() / np.linalg.norm(lead)) if lead.any() else 1,
    }


def _one_by_one(points: np.ndarray, later_points: np.ndarray, found: Outlines) -> np.ndarray:
    """Return the p of the later crashes around each hotspot's middle, allowing for their number.

    A hotspot that has lost half its share of the crashes has a p of 1.
    """
    middles, others = points_m(found.shapes), points[found.clusters.labels == NOISE]
    p_values = []
    for radius_m in {min(JUNCTION_RADIUS_M, found.clusters.eps_m), found.clusters.eps_m}:
        before, after = (_within(middles, rows, radius_m) for rows in (points, later_points))
        ordinary = _near_each(later_points, others, radius_m).mean() * len(later_points)
        usual = MOST_ROAD_DENSITY_RATIO * max(ordinary, LEAST_ORDINARY_CRASHES)
        lasted = after / len(later_points) >= LASTING_SHARE * before / len(points)
        p_values.append(np.where(lasted, poisson_at_least(after, usual), 1))
    return (np.min(p_values, axis=0) * np.size(p_values)).clip(max=1)


def grid_catch(
    earlier: pd.DataFrame, later: pd.DataFrame, cell_m: float, area_m2: float
) -> np.ndarray:
    """Return how much of each later crash lies in the grid's top cells of this total area."""
    degrees = pd.concat([earlier, later])[["longitude", "latitude"]].to_numpy()
    degrees = unwrapped(degrees - (middle_longitude(degrees[:, 0]), 0), 0)
    north_m = metres_per_degree(np.median(degrees[:, 1:], axis=0))[0, 1]
    row = degrees[:, 1] * north_m // cell_m
    column = degrees[:, 0] * metres_per_degree(row * cell_m / north_m)[:, 0] // cell_m
    cell = pd.factorize(column + 1j * row)[0]
    counts = np.bincount(cell[: len(earlier)])
    inside = inside_top(counts, np.full(len(counts), cell_m**2), np.array([area_m2]))[0]
    return np.append(inside, 0)[cell[len(earlier) :].clip(max=len(counts))]


def _against_grids(earlier: pd.DataFrame, later: pd.DataFrame, found: Outlines) -> list[dict]:
    """Compare the later crashes in the hotspots with those in grid cells of equal area."""
    area_m2, ours = found.shapes["area_m2"].sum(), found.containing(later) != NOISE
    # One grid has cells as large as the average hotspot, and so as many places to visit.
    cells_m = sorted({round((area_m2 / len(found.shapes)) ** 0.5), *GRID_CELLS_M})
    grids = {f"{m} m grid": grid_catch(earlier, later, m, area_m2) for m in cells_m}
    rows = []
    for method, caught in {"Hotspots": ours, **grids}.items():
        lead = ours - caught.astype(float)
        margin = Z_95 * lead.std() / np.sqrt(len(later))
        rows.append(
            {
                "method": method,
                "area_km2": area_m2 / 1e6,
                "crashes": len(later),
                "caught": caught.mean(),
                "lead": lead.mean(),
                "lead_low": lead.mean() - margin,
                "lead_high": lead.mean() + margin,
            }
        )
    return rows


def back_test(
    crashes: pd.DataFrame, is_later: pd.Series, settings: HotspotSettings, final: Outlines
) -> tuple[pd.DataFrame, np.ndarray]:
    """Find hotspots without the later crashes, and test them on those.

    Return the table `backtest`, and for each `final` hotspot the least p of an earlier one in it.
    """
    earlier, later, p_values = crashes[~is_later], crashes[is_later], np.ones(len(final.shapes))
    found = find_outlines(earlier, settings) if len(later) >= LEAST_LATER_CRASHES else None
    if not found or found.shapes.empty:
        return typed(HOTSPOTS["backtest"]), p_values
    points = points_m(earlier), points_m(later)
    hotspot = final.containing(found.shapes)
    np.minimum.at(
        p_values, hotspot[hotspot != NOISE], _one_by_one(*points, found)[hotspot != NOISE]
    )
    ours, *grids = _against_grids(earlier, later, found)
    return typed(HOTSPOTS["backtest"], [ours | _together(*points, found), *grids]), p_values
