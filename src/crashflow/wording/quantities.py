"""Counts and shares as a sentence gives them."""

import math

SMALLEST_SHARE_SHOWN = 0.0001


def counted(count: float, noun: str) -> str:
    """Word a count with its noun, as in `1 crash` or `2 crashes`."""
    plural = "es" if noun.endswith("sh") else "s"
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else plural}"


def counted_rows(count: int, plural: str) -> str:
    """Word a count of a cohort's rows, whose noun is given in the plural."""
    singular = {"crashes": "crash", "people": "person"}.get(plural, plural.removesuffix("s"))
    return f"{count:,} {singular if count == 1 else plural}"


def percent(share: float, decimals: int = 0) -> str:
    """Word a share, with more decimals where it lies within 10% of none, or 1% of all."""
    if 0 < share < 0.1:
        decimals = max(decimals, -math.floor(math.log10(share)) - 1)
    elif 0.99 < share < 1:
        decimals = max(decimals, -math.floor(math.log10(1 - share)) - 2)
    return f"{share:.{decimals}%}"


def bounded_percent(share: float, decimals: int) -> str:
    """Word a share as `percent` does, but give only a bound for one that is all but none or all."""
    if 0 < share < SMALLEST_SHARE_SHOWN:
        return f"< {SMALLEST_SHARE_SHOWN:.2%}"
    if 1 - SMALLEST_SHARE_SHOWN < share < 1:
        return f"> {1 - SMALLEST_SHARE_SHOWN:.2%}"
    return percent(share, decimals)


def area_words(area_m2: float) -> str:
    """Word an area, in km² unless it is small."""
    return f"{area_m2 / 1e6:,.2f} km²" if area_m2 >= 10_000 else f"{area_m2:,.0f} m²"


def span_words(length_m: float) -> str:
    """Word a distance, in km unless it is short."""
    return f"{length_m / 1000:,.1f} km" if length_m >= 1000 else f"{length_m:,.0f} m"
