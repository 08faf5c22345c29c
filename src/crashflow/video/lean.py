"""From above, people lean away from the point below the camera. This finds where they stand.

A box runs from the feet to the head, so it grows with the distance from that point, and its
middle lies half of that growth beyond the feet. The boxes thus measure their own error.
"""

import numpy as np
import pandas as pd

from crashflow.video.tables import MATRIX

HEAD_M = 1.6
FEWEST_TRACKS = 5
LEAST_STANDARD_ERRORS = 2
MOST_GROWTH = 0.3
"""That of people seen from 6 m up. More than this is not lean."""


def _viewpoints(frames: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the point below the camera in each frame, and its height as a share of the usual."""
    matrices = frames[MATRIX].to_numpy().reshape(-1, 3, 3)
    middles = np.c_[frames[["width", "height"]].to_numpy() / 2, np.ones(len(frames))]
    below = np.einsum("fij,fj->fi", matrices, middles)
    scale = np.sqrt(np.abs(np.linalg.det(matrices) / below[:, 2] ** 3))
    return below[:, :2] / below[:, 2:], scale / np.median(scale)


def _growth(people: pd.DataFrame, outwards: np.ndarray) -> float:
    """Return how much a person's box grows for each step outwards, or 0 if that is not clear."""
    track = people["track_id"].to_numpy()
    if len(np.unique(track)) < FEWEST_TRACKS:
        return 0.0
    sizes = people[["right", "bottom"]].to_numpy() - people[["left", "top"]].to_numpy()
    # Each person is compared with themself only, since builds differ.
    distance, size = (
        (table := pd.DataFrame(values)) - table.groupby(track).transform("mean")
        for values in (np.abs(outwards), sizes)
    )
    joint, spread = (
        (distance * other).sum(axis=1).groupby(track).sum() for other in (size, distance)
    )
    if not spread.any():
        return 0.0
    growth = joint.sum() / spread.sum()
    error = np.linalg.norm(joint - growth * spread) / spread.sum()
    return float(growth) if LEAST_STANDARD_ERRORS * error < growth < MOST_GROWTH else 0.0


def on_the_ground(
    tracks: pd.DataFrame, frames: pd.DataFrame, camera_height_m: float | None = None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return `tracks` with `x` and `y` at the feet, and the share by which each frame's moved in.

    Boxes round heads alone do not grow, so only `camera_height_m` can correct them.
    """
    below, height = _viewpoints(frames)
    step = frames["frame"].searchsorted(tracks["frame"])
    outwards = tracks[["x", "y"]].to_numpy() - below[step]
    seen = ((tracks["kind"] == "pedestrian") & ~tracks["interpolated"]).to_numpy()
    half_growth = _growth(tracks[seen], (outwards / height[step, None])[seen]) / height / 2
    lean = half_growth
    if camera_height_m:
        lean = 1 - (1 + half_growth) * (1 - HEAD_M / (camera_height_m * height))
    x, y = (below[step] + outwards * (1 - lean[step, None])).T
    return tracks.assign(x=x, y=y), lean
