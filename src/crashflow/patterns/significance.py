"""How sure a rule is: Fisher's test, the size of the search, and an interval for lift."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import gammaln

from crashflow.intervals import Z_95

TERMS_PER_STEP = 64


def _log_choose(total: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)


def _upper_tail(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Sum the hypergeometric terms from the table [[a, b], [c, d]] up. They must be falling."""
    first = _log_choose(a + b, a) + _log_choose(c + d, c) - _log_choose(a + b + c + d, a + c)
    total, term = np.ones(len(a)), np.ones(len(a))
    steps = np.arange(TERMS_PER_STEP)[:, None]
    while (live := np.flatnonzero(term > 1e-17 * total)).size:
        ratios = (b[live] - steps).clip(0) * (c[live] - steps).clip(0)
        terms = term[live] * np.cumprod(
            ratios / ((a[live] + steps + 1) * (d[live] + steps + 1)), axis=0
        )
        total[live] += terms.sum(axis=0)
        term[live] = terms[-1]
        steps = steps + TERMS_PER_STEP
    return np.exp(first + np.log(total))


def fisher_greater(
    hits: np.ndarray, rows: np.ndarray, all_hits: np.ndarray | int, all_rows: np.ndarray | int
) -> np.ndarray:
    """Return the chance that `rows` drawn from `all_rows` hold at least `hits` of `all_hits`.

    scipy's hypergeom.sf gives the same, but takes longer than all the rest of the mining.
    """
    cells = np.array([hits, rows - hits, all_hits - hits, all_rows - rows - all_hits + hits], float)
    a, b, c, d = cells
    above = a * d > b * c
    below = ~above & (a > 0) & (d > 0)
    p_values = np.ones(len(a))
    p_values[above] = _upper_tail(*cells[:, above])
    p_values[below] = 1 - _upper_tail(b[below] + 1, a[below] - 1, d[below] - 1, c[below] + 1)
    return p_values


def candidates_by_size(level_counts: Iterable[int], max_items: int) -> np.ndarray:
    """Return how many sets of 0, 1, ... conditions on different variables there are."""
    candidates = np.array([1.0] + [0.0] * max_items)
    for levels in level_counts:
        candidates[1:] += levels * candidates[:-1]
    return candidates


def q_values(p_values: np.ndarray, candidates: float) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, with p = 1 for the candidates that made no rule."""
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * candidates / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return adjusted


def lift_margin(hits: np.ndarray, rows: np.ndarray, all_hits: int, all_rows: int) -> np.ndarray:
    """Return the factor either side of a lift that makes its 95% interval.

    It is the delta method on log lift, with half a row added to each cell of the table.
    """
    a, n, h, total = hits + 0.5, rows + 1.0, all_hits + 1.0, all_rows + 2.0
    variance = 1 / a - 1 / n - 1 / h - 1 / total + 2 * a / (n * h)
    return np.exp(Z_95 * np.sqrt(variance))


def first_of_each_crash(crash_ids: pd.Series) -> np.ndarray:
    """Flag one row of each crash, since its people are alike. A row without an id stands alone."""
    return ~(crash_ids.duplicated() & crash_ids.notna()).to_numpy()
