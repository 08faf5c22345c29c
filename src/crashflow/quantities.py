"""Counts, shares and years as a sentence gives them."""

import math
from collections.abc import Iterable
from itertools import groupby


def counted(count: float, noun: str) -> str:
    plural = "es" if noun.endswith("sh") else "s"
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else plural}"


def percent(share: float, decimals: int = 0) -> str:
    """Word a share, with more decimals where it would otherwise keep fewer than two digits."""
    needed = -math.floor(math.log10(share)) - 1 if share > 0 else 0
    return f"{share:.{max(decimals, needed)}%}"


def year_ranges(years: Iterable[int]) -> str:
    """Word years as in `2010 to 2014 and 2019`."""
    runs = [
        [y for _, y in run] for _, run in groupby(enumerate(sorted(years)), lambda p: p[1] - p[0])
    ]
    *others, last = [f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
    return f"{', '.join(others)} and {last}" if others else last
