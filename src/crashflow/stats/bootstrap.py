"""The bootstrap: resamples of whole units, such as crashes or days, and their 95% interval."""

from typing import Literal

import numpy as np
import pandas as pd

RESAMPLES = 1000
MOST_UNITS = 5000


def resampled_counts(units: int, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Return how often each resample (a row) draws each unit (a column)."""
    counts = np.empty((resamples, units), int)
    for row in counts:
        row[:] = np.bincount(rng.integers(units, size=units), minlength=units)
    return counts


def resampled_sums(values: np.ndarray, seed: int) -> np.ndarray:
    """Return the column sums under each resample of the rows."""
    rng = np.random.default_rng(seed)
    # Many rows are first pooled at random, which leaves the sums' variance as it is.
    if len(values) > MOST_UNITS:
        values = pd.DataFrame(values).groupby(rng.integers(0, MOST_UNITS, len(values))).sum()
    return resampled_counts(len(values), RESAMPLES, rng) @ np.asarray(values, float)


def percentile_interval(
    draws: np.ndarray, method: Literal["linear", "nearest"] = "linear"
) -> tuple[float, float]:
    """Return the middle 95% of the draws. `nearest` keeps to values that were drawn."""
    if np.isnan(draws).all():
        return np.nan, np.nan
    low, high = np.nanquantile(draws, [0.025, 0.975], method=method)
    return float(low), float(high)
