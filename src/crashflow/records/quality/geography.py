"""Checks of the crashes' positions: missing, impossible, far off, or shifted in a whole year."""

import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from crashflow.geo.earth import earth_centred_m, metres_per_degree
from crashflow.records.quality.shifts import yearly_shifts

FAR_OFF_TIMES = 10
"""A crash is far off at this many times the distance of those before it from the middle."""
LEAST_FAR_OFF_M = 100_000
MIRRORED_TIMES = 4
LEAST_SWAPPED_M = 500_000
MOST_STRAYS_SHARE = 0.01
FEW_STRAYS = 5
LEAST_CORE = 20
ZONE_REACH_DEGREES = 30
_SAMPLE = 500


def _mirror_images(points: np.ndarray) -> list[np.ndarray]:
    """Return where the points would lie had they been swapped, or lost a minus sign."""
    return [points[..., ::-1], points * [-1, 1], points * [1, -1]]


def _offsets_m(points: np.ndarray, middle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return metres east and north of the middle."""
    east_scale, north_scale = metres_per_degree(middle[1])[0]
    east = (points[..., 0] - middle[0] + 180) % 360 - 180
    return east * east_scale, (points[..., 1] - middle[1]) * north_scale


def _core_size(count: int) -> int:
    return max(count // 4, min(-(-count // 2), LEAST_CORE))


def _reach_m(distances: np.ndarray) -> float:
    """Return how far the crashes reach from their middle: up to the first wide gap.

    The gap is sought from the middle outwards, so the number of strays has no say in it.
    """
    ordered = np.sort(distances)[_core_size(len(distances)) - 1 :]
    is_gap = ordered[1:] > np.maximum(LEAST_FAR_OFF_M, FAR_OFF_TIMES * ordered[:-1])
    before_gap = distances[distances <= ordered[is_gap.argmax()]] if is_gap.any() else distances
    usual_m = max(LEAST_FAR_OFF_M, FAR_OFF_TIMES * np.percentile(before_gap, 90))
    return float(before_gap[before_gap <= usual_m].max())


def _groups(points: np.ndarray) -> list[np.ndarray]:
    """Part a sample of points into those that lie together, the largest group first."""
    groups = []
    while len(points):
        in_space = earth_centred_m(*points.T)
        apart = np.linalg.norm(in_space[:, None] - in_space, axis=2)
        densest = np.sort(apart, axis=1)[:, _core_size(len(points)) - 1].argmin()
        is_near = apart[densest] <= _reach_m(apart[densest])
        groups.append(points[is_near])
        points = points[~is_near]
    return sorted(groups, key=len, reverse=True)


def _middle_of(group: np.ndarray) -> np.ndarray:
    longitude = group[0, 0] + np.median((group[:, 0] - group[0, 0] + 180) % 360 - 180)
    return np.array([(longitude + 180) % 360 - 180, np.median(group[:, 1])])


def _is_in_zone(middle: np.ndarray, timezone: str) -> bool:
    offset = ZoneInfo(timezone).utcoffset(dt.datetime(2020, 1, 1)) or dt.timedelta()
    meridian = offset / dt.timedelta(hours=1) * 15
    return abs((middle[0] - meridian + 180) % 360 - 180) <= ZONE_REACH_DEGREES


def _middle(points: np.ndarray, timezone: str | None) -> np.ndarray:
    """Return the middle of the largest group, or its mirror image if only that suits the zone."""
    largest, *others = map(_middle_of, _groups(points[:: len(points) // _SAMPLE + 1]))
    if timezone and not _is_in_zone(largest, timezone):
        images = np.array(_mirror_images(largest))
        for other in others:
            is_image = np.hypot(*_offsets_m(images, other)).min() < LEAST_FAR_OFF_M
            if is_image and _is_in_zone(other, timezone):
                return other
    return largest


def _strays(
    points: np.ndarray, distance: np.ndarray, middle: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Flag the points that are far off, and those of them whose mirror image is among the rest."""
    far = np.flatnonzero(distance > LEAST_FAR_OFF_M)
    if not far.size:
        return np.zeros(len(points), bool), np.zeros(len(points), bool)
    images_m = np.array([np.hypot(*_offsets_m(p, middle)) for p in _mirror_images(points[far])])
    # Cairo and Alexandria are each other's swapped positions.
    images_m[0, distance[far] < LEAST_SWAPPED_M] = np.inf
    image_m = np.full(len(points), np.inf)
    image_m[far] = images_m.min(axis=0)
    # Mirror images may outnumber the rest, so they have no say in how far the crashes reach.
    others = distance[image_m * MIRRORED_TIMES >= distance]
    others = others if others.size else distance
    reach_m = _reach_m(others)
    usual_m = max(np.percentile(others[others <= reach_m], 90), LEAST_FAR_OFF_M / MIRRORED_TIMES)
    mirrored = (image_m <= 2 * usual_m) & (distance > MIRRORED_TIMES * usual_m)
    return mirrored | (distance > max(LEAST_FAR_OFF_M, reach_m)), mirrored


def check_positions(crashes: pd.DataFrame, timezone: str | None = None) -> pd.DataFrame:
    """Return a row for each year. Mirrored positions and a few far-off ones leave `crashes`."""
    year = crashes["year"].to_numpy().astype(np.int16)
    nothing = np.zeros(len(crashes), bool)
    impossible = crashes["_impossible"].to_numpy(bool) if "_impossible" in crashes else nothing
    far_off, mirrored, dropped, located = nothing.copy(), nothing.copy(), nothing, nothing
    shifts = pd.DataFrame(columns=["shift_east_m", "shift_north_m"], dtype=float)
    if "longitude" in crashes and crashes["longitude"].notna().any():
        points = crashes[["longitude", "latitude"]].to_numpy(float)
        located = ~np.isnan(points).any(axis=1)
        points = points if located.all() else points[located]
        middle = _middle(points, timezone)
        east, north = _offsets_m(points, middle)
        far_off[located], mirrored[located] = _strays(points, np.hypot(east, north), middle)
        few = max(MOST_STRAYS_SHARE * located.sum(), min(FEW_STRAYS, located.sum() // 4))
        dropped = far_off if (far_off & ~mirrored).sum() <= few else mirrored
        east[dropped[located]] = np.nan
        shifts = yearly_shifts(year[located], east, north)
        for name in ("longitude", "latitude") if dropped.any() else ():
            crashes[name] = crashes[name].mask(dropped)
    years = np.flatnonzero(np.bincount(year))
    counts = {
        "crashes": ~nothing,
        "located": located & ~dropped,
        "impossible": impossible & ~located,
        "far_off": far_off,
        "far_off_dropped": dropped,
        "mirrored": mirrored,
    }
    table = {
        name: np.bincount(year[marked], minlength=years[-1] + 1) for name, marked in counts.items()
    }
    return pd.DataFrame(table).loc[years].join(shifts).rename_axis("year").reset_index()
