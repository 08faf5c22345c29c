"""The sentences with which the programme reports."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from crashflow.results.tables import Tables
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.programme import about, are_rebuilt, harm_words, money, part_of
from crashflow.wording.quantities import counted


def _lower(name: str) -> str:
    return name[0].lower() + name[1:] if not name[1:2].isupper() else name


def _prevents(row: Any, noun: str) -> str:
    crashes = f"about {about(row.prevented_a_year)} crashes"
    if noun == "crashes" or row.harm_prevented_a_year > row.prevented_a_year:
        return f"about {about(row.harm_prevented_a_year)} {noun} a year"
    if noun.endswith("crashes"):
        return f"{crashes} a year, {about(row.harm_prevented_a_year)} of them with injury or death"
    return f"{crashes} and {about(row.harm_prevented_a_year)} {noun} a year"


def _interval(row: Any, noun: str) -> str:
    low, high = about(row.harm_prevented_low), about(row.harm_prevented_high)
    return f"95% interval {low} to {high} {noun} a year"


def _first_place(options: pd.DataFrame, summary: Any, noun: str, headline: bool) -> Finding:
    """Name the option that leads at the first place that has one with a factor."""
    first = next(options.itertuples())
    part = part_of(first.name, first.acts_on)
    spot = f" ({part})" if part else ""
    worth = ""
    if pd.notna(first.break_even_cost):
        worth = f" It pays if it costs under {money(first.break_even_cost, summary.currency)}."
    assumes = f" That assumes: {_lower(first.check)}." if first.check else ""
    return Finding(
        f"The measure to look at first for {first.name}: {_lower(first.measure)}{spot}. "
        f"It would prevent {_prevents(first, noun)}.{worth}{assumes}",
        "programme-options",
        first.recorded_crashes,
        _interval(first, noun),
        headline=headline,
        severe=first.harm_prevented_a_year * first.service_life_years * (summary.harm == "people"),
    )


def _programme(chosen: pd.DataFrame, summary: Any, noun: str) -> Finding:
    total, largest = chosen.sum(numeric_only=True), next(chosen.itertuples())
    ratio = total["benefit"] / (total["cost"] + total["upkeep"])
    returns = f" Its benefit is {about(ratio)} times its cost." if pd.notna(ratio) else ""
    prices = ""
    if chosen["is_table_cost"].any():
        returns, prices = "", " at typical prices, before site visits and local estimates"
    over_life = (chosen["harm_prevented_a_year"] * chosen["service_life_years"]).sum()
    return Finding(
        f"Within the budget of {money(summary.budget, summary.currency)}, the best set is "
        f"{counted(len(chosen), 'measure')} at {counted(chosen['place_id'].nunique(), 'place')}, "
        f"for {money(total['cost'], summary.currency)}{prices}. It would prevent "
        f"{_prevents(total, noun)}.{returns} The one that prevents most: "
        f"{_lower(largest.measure)} ({largest.acts_on}).",
        "programme-chosen",
        len(chosen),
        _interval(summary, noun),
        headline=True,
        severe=over_life * (summary.harm == "people"),
    )


def _no_programme(options: pd.DataFrame, summary: Any) -> Finding:
    why = "no option that would do good costs that little."
    if options["cost"].isna().all():
        why = "no option has a cost. Give your own in `programme.options`."
    budget = money(summary.budget, summary.currency)
    return Finding(f"The budget of {budget} is not spent: {why}", "programme", found=False)


def _cautions(tables: Tables, summary: Any, subject: Subject) -> Iterator[str]:
    options, measures = tables["options"], tables["countermeasures"]
    if not summary.values_crashes:
        yield (
            "There are no crash prices for this country, so benefits are given in crashes and not "
            "in money. To get money, set `programme.crash_costs`, or `country` if it is missing."
        )
    elif len(summary.unpriced):
        levels = [subject.labels.level("severity", level).lower() for level in summary.unpriced]
        yield f"The crash costs have no price for: {', '.join(levels)}. Those count as nothing."
    foreign = measures[
        measures["cost"].notna() & ~measures["currency"].isin(["", summary.currency])
    ]
    if len(foreign := foreign[foreign["name"].isin(options["measure"])]):
        yield (
            f"Costs in {' and '.join(sorted(set(foreign['currency'])))} are not used, since the "
            f"study is in {summary.currency}. Convert them in the table of countermeasures."
        )
    if not summary.is_exact:
        yield (
            "There are too many ways to combine the options to try them all, so a slightly better "
            "set may exist."
        )


def _counted_cautions(options: pd.DataFrame, summary: Any) -> Iterator[str]:
    if options["is_table_cost"].any():
        yield (
            f"Of the {len(options):,} options, {options['cost'].count():,} have a cost, and only "
            f"those can be chosen. {options['is_table_cost'].sum():,} of the costs are typical, "
            "from the table of countermeasures, and a real scheme can cost many times more. Put "
            "your own estimates in `programme.options` before relying on a ratio."
        )
    if pd.notna(summary.budget) and (count := are_rebuilt(options).sum()):
        yield (
            f"Left out of the budget: {counted(count, 'option')} at sites that were rebuilt during "
            "the records, whose crashes are partly from before the work."
        )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Give the best set for the budget, the first place's first measure, and what limits both."""
    options, chosen = tables["options"], tables["chosen"]
    summary = next(tables["summary"].itertuples())
    noun = harm_words(summary.harm, subject.labels, subject.recording.fatal_only)
    advice = ""
    if not summary.has_roads and options["place_id"].nunique() < summary.places / 2:
        advice = " A road file in `screening.roads` would tell more about what is there."
    if options.empty:
        sentence = f"No measure in the table is known to suit a diagnosed place.{advice}"
        yield Finding(sentence, "programme", found=False)
        return
    if len(chosen):
        yield _programme(chosen, summary, noun)
    elif pd.notna(summary.budget):
        yield _no_programme(options, summary)
    if len(helpful := options[(options["harm_prevented_a_year"] > 0) & (options["rebuilt"] == "")]):
        yield _first_place(helpful, summary, noun, headline=chosen.empty)
    yield Finding(
        f"There {'is' if len(options) == 1 else 'are'} {counted(len(options), 'option')}, at "
        f"{options['place_id'].nunique():,} of {counted(summary.places, 'diagnosed place')}."
        + advice,
        "programme-counts",
        len(options),
    )
    for sentence in _cautions(tables, summary, subject):
        yield Finding(sentence, "programme", kind="warning")
    for sentence in _counted_cautions(options, summary):
        yield Finding(sentence, "programme-counts", kind="warning")
