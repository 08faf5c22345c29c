"""Exact tests, and control of the false discovery rate.

scipy.stats has them all, but importing it takes longer than most jobs' work.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc, gammaln, ndtr, pdtrc

from crashflow.stats.intervals import Z_95

FALSE_DISCOVERY_RATE = 0.05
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

    scipy's hypergeom.sf gives the same, but takes longer than all the rest of a search for rules.
    """
    cells = np.array([hits, rows - hits, all_hits - hits, all_rows - rows - all_hits + hits], float)
    a, b, c, d = cells
    above = a * d > b * c
    below = ~above & (a > 0) & (d > 0)
    p_values = np.ones(len(a))
    p_values[above] = _upper_tail(*cells[:, above])
    p_values[below] = 1 - _upper_tail(b[below] + 1, a[below] - 1, d[below] - 1, c[below] + 1)
    return p_values


def poisson_at_least(count: ArrayLike, mean: ArrayLike) -> np.ndarray:
    """Return the chance of `count` events or more, where `mean` are expected."""
    return np.where(np.greater(count, 0), pdtrc(np.subtract(count, 1), mean), 1)


def binomial_at_least(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> np.ndarray:
    """Return the chance of `hits` or more in `trials`."""
    return bdtrc(np.subtract(hits, 1), np.asarray(trials, int), chance)


def q_values(p_values: np.ndarray, tests: float | None = None) -> np.ndarray:
    """Benjamini and Hochberg's adjustment. Of `tests` in all, those not given count as p = 1."""
    p_values = np.asarray(p_values, float).clip(0, 1)
    if np.isnan(p_values).any():
        raise ValueError("A p-value is missing")
    largest_first = np.argsort(-p_values)
    scaled = p_values[largest_first] * (tests or len(p_values)) / np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[largest_first] = np.minimum.accumulate(scaled)
    return adjusted.clip(max=1)


def p_above_zero(estimate: float, low: float) -> float:
    """Return the one-sided p of an estimate, from the lower end of its 95% interval."""
    return float(ndtr(-Z_95 * estimate / (estimate - low))) if estimate > low else 1.0
