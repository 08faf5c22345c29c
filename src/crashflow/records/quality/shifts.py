"""Finds years whose positions are all shifted, as by a change of coordinate system.

Crashes recur at the same junctions, so the right move lays one year on another.
"""

from itertools import groupby, pairwise

import numpy as np
import pandas as pd

CELL_M, CELLS = 10, 256
LEAST_SHIFT_M = 25
LEAST_CRASHES = 100
MOST_CRASHES = 60_000
MOVES_TRIED = 20
LEAST_Z = 4


def _places(points: np.ndarray) -> np.ndarray:
    east, north = np.floor(points / (2 * CELL_M)).astype(np.int64)
    return pd.unique((east << 32) + north)


class _Year:
    def __init__(self, points: np.ndarray) -> None:
        """`points` has two rows: metres east and north."""
        self.points = points[:, :: points.shape[1] // MOST_CRASHES + 1]
        self.quartiles = np.percentile(self.points, (25, 50, 75), axis=1)
        # Folded onto one small tile, any area takes the same memory.
        column, row = np.floor(self.points / CELL_M).astype(np.int64) % CELLS
        counts = np.bincount(column * CELLS + row, minlength=CELLS**2).reshape(CELLS, CELLS)
        self.spectrum = np.fft.rfft2(np.sqrt(counts))

    def shift_from(self, other: "_Year") -> np.ndarray:
        moves = self.quartiles - other.quartiles
        spread = max(np.hypot(*np.ptp(year.quartiles, axis=0)) for year in (self, other))
        if np.hypot(*moves.T).min() > spread / 2:
            return moves[1]
        overlap = np.fft.irfft2(self.spectrum * other.spectrum.conj(), (CELLS, CELLS))
        best = np.argsort(-overlap, axis=None)[:MOVES_TRIED]
        moves = ((np.array(np.divmod(best, CELLS)).T + CELLS // 2) % CELLS - CELLS // 2) * CELL_M
        if np.hypot(*moves[0]) < LEAST_SHIFT_M:
            return np.zeros(2)
        # The tile only proposes: on the real map, a move must clearly beat staying put.
        places = _places(other.points)
        unmoved, *met = (
            np.isin(_places(self.points - move[:, None]), places, assume_unique=True).sum()
            for move in (np.zeros(2), *moves)
        )
        move, gain = moves[np.argmax(met)], max(met) - unmoved
        is_clear = gain > LEAST_Z * np.sqrt(max(met) + unmoved) and np.hypot(*move) >= LEAST_SHIFT_M
        return move * float(is_clear)


def yearly_shifts(year: np.ndarray, east_m: np.ndarray, north_m: np.ndarray) -> pd.DataFrame:
    """Return how far each year lies from the longest, and then latest, run of years that agree."""
    years = {
        one: _Year(np.array([east_m[rows], north_m[rows]]))
        for one in np.flatnonzero(np.bincount(year))
        if (rows := (year == one) & ~np.isnan(east_m)).sum() >= LEAST_CRASHES
    }
    breaks = np.cumsum([0, *(b.shift_from(a).any() for a, b in pairwise(years.values()))])
    run_of = dict(zip(years, breaks, strict=False))
    usual = max(reversed([list(run) for _, run in groupby(years, run_of.get)]), key=len, default=[])
    shifts = [
        years[one].shift_from(years[np.clip(one, usual[0], usual[-1])]) + 0.0 for one in years
    ]
    return pd.DataFrame(shifts, list(years), ["shift_east_m", "shift_north_m"], float)
