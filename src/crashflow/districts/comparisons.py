"""Each district against the others: its rate for each resident, and its trend."""

import numpy as np
import pandas as pd

from crashflow.casualties.counts import Series
from crashflow.results.schemas.districts import PER_RESIDENTS
from crashflow.stats.intervals import weighted_count_interval
from crashflow.stats.significance import binomial_at_least
from crashflow.stats.trend import yearly_trend


def rates(
    severe: pd.Series, district: np.ndarray, residents: np.ndarray, years: float
) -> pd.DataFrame:
    """Return each district's yearly rate. `severe` holds what each crash adds to it.

    The p is of its having more severe crashes than its share of the residents, allowing for the
    number of districts. A district with no residents has no rate, and is no part of the rest.
    """
    count, squares, crashes = (
        np.bincount(district, weights, len(residents))
        for weights in (severe, severe**2, severe > 0)
    )
    lived_in = residents > 0
    exposure = np.where(lived_in, residents * years / PER_RESIDENTS, np.nan)
    usual_weight = squares.sum() / count.sum() if count.any() else 1
    low, high = weighted_count_interval(count, squares, usual_weight)
    table = pd.DataFrame({"rate": count, "rate_low": low, "rate_high": high}).div(exposure, axis=0)
    if lived_in.sum() < 2:
        return table
    all_exposure = exposure[lived_in].sum()
    p_values = binomial_at_least(crashes, crashes[lived_in].sum(), exposure / all_exposure)
    return table.assign(
        rate_elsewhere=(count[lived_in].sum() - count) / (all_exposure - exposure),
        rate_p_value=(p_values * lived_in.sum()).clip(max=1),
    )


def changes(series: Series, year: pd.Series, district: np.ndarray, districts: int) -> pd.DataFrame:
    """Return each district's trend, and the p of its differing from that of the rest.

    The p allows for the number of districts. `series.values` are those of the crashes given.
    """
    years, at = np.array(series.years), pd.Index(series.years).get_indexer(year)
    values, cell = series.values.to_numpy()[at >= 0], (district * len(years) + at)[at >= 0]
    counts = np.bincount(cell, values, districts * len(years)).reshape(districts, len(years))
    squares = np.bincount(district[at >= 0], values**2, districts)
    totals, rows = counts.sum(axis=0), {}
    for row, (own, own_squares) in enumerate(zip(counts, squares, strict=True)):
        if not (trend := yearly_trend(years, own, own_squares)):
            continue
        rows[row] = {"change": trend.change, "change_low": trend.low, "change_high": trend.high}
        rest = totals - own
        elsewhere = yearly_trend(years, rest, squares.sum() - own_squares)
        relative = yearly_trend(years, own, own_squares, rest) if rest.min() > 0.5 else None
        if elsewhere and relative:
            rows[row] |= {"change_elsewhere": elsewhere.change, "change_p_value": relative.p_value}
    table = pd.DataFrame.from_dict(rows, "index", float).reindex(range(districts))
    if "change_p_value" in table:
        table["change_p_value"] = (table["change_p_value"] * table["change_p_value"].count()).clip(
            upper=1
        )
    return table
