"""Words that the programme's findings and its section share."""

from typing import Any

from crashflow.wording.labels import Labels

_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def harm_words(harm: str, labels: Labels, recorded_fatal_only: bool = False) -> str:
    """Word what a programme counts as harm, in the plural."""
    people = "deaths" if recorded_fatal_only else labels.severe.outcomes
    return {"people": people, "injury_crashes": "fatal or injury crashes"}.get(harm, "crashes")


def money(amount: float, currency: str) -> str:
    """Word a sum to three figures, as in `$1.25 million` or `CAD 48,000`."""
    rounded, unit = float(f"{abs(amount):.3g}"), _SYMBOLS.get(currency, f"{currency} ".lstrip())
    size, word = next(
        ((size, word) for size, word in ((1e9, " billion"), (1e6, " million")) if rounded >= size),
        (1, ""),
    )
    return f"{'-' * bool(amount < 0)}{unit}{rounded / size:,g}{word}"


def about(number: Any) -> str:
    """Word an estimate to two figures."""
    return f"{float(f'{number:.2g}'):,.10g}"


def part_of(place: str, acts_on: str) -> str:
    """Word where in a place an option acts, without the place's name. The whole is no words."""
    return "" if acts_on == place else acts_on.removeprefix(f"{place}, ")


def are_rebuilt(options: Any) -> Any:
    """Flag the options that the budget passes over, as their sites have been rebuilt."""
    return options["rebuilt"].ne("") & options["reason"].ne("own")
