"""The toll and its trends, in sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from crashflow.results.notes import notes_in
from crashflow.results.schemas.trends import EVERYONE
from crashflow.results.tables import Tables
from crashflow.wording.casualties import change_interval, change_words, outcome_words
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.quantities import counted
from crashflow.wording.topics import about
from crashflow.wording.years import year_ranges

HARM = {"K": "killed", "A": "seriously injured"}
CRASHES = {"K": "fatal crash", "A": "serious-injury crash"}
WALKERS = {"people": "of people walking or cycling", "crashes": "with a pedestrian or cyclist"}
MOST_HEADLINES = 2
WIDEST_TELLING_INTERVAL = 0.2
"""A yearly change that is known less closely than this says nothing about steadiness."""
CAUTIONS = {
    "coming_in": "The last months of {year} hold far fewer crashes than those of other years, as "
    "when reports are still coming in or travel drops. No trend includes that year.",
    "severity_break": "The grading of injuries appears to change in {years}, so no trend "
    "compares the recorded serious injuries before and after.",
    "crashes_break": "The number of crashes on record doubles or halves in {years}, which usually "
    "means a change in what is recorded. No trend spans that.",
}


def _clause(level: str, count: int, unit: str, is_first: bool) -> str:
    """Word one count, as in `40 people were killed` or `2 fatal crashes`."""
    if unit == "crashes":
        return counted(count, CRASHES[level]) if count else f"no {CRASHES[level]}"
    if count < 2:
        return f"{'1 person' if count else 'nobody'} was {HARM[level]}"
    return f"{count:,} {'people were ' if is_first else 'were '}{HARM[level]}"


def _toll(counts: pd.DataFrame, notes: dict[str, dict]) -> Finding:
    unit, levels = counts["unit"].iloc[0], counts.groupby("severity", sort=False)
    totals, periods = levels["count"].sum(), levels["year"].agg(year_ranges)
    clauses = [
        _clause(level, count, unit, is_first=level == "K" or not totals["K"])
        for level, count in totals.items()
    ]
    if periods.nunique() == 1:
        sentence = f"{' and '.join(clauses)} in {periods['K']}"
    else:
        sentence = ", and ".join(map("{} in {}".format, clauses, periods))
    if unit == "crashes":
        sentence = f"the records hold {sentence}"
    if len(partial := counts.loc[counts["partial"], "year"].unique()):
        verb = "may be" if "coming_in" in notes else "are"
        sentence += f" (the records of {year_ranges(partial)} {verb} incomplete)"
    if "fatal_only" in notes:
        sentence += ". Every crash on record is fatal, so there is no count of serious injuries"
    elif "A" not in totals:
        sentence += ". Serious injuries are not recorded apart from slight ones"
    total = int(totals.sum())
    return Finding(
        f"{sentence[0].upper()}{sentence[1:]}.", "trends-totals", total, headline=True, severe=total
    )


def _trend(slope: Any, subject: Subject) -> Finding:
    what = outcome_words(slope.unit, slope.severity).capitalize()
    what += "" if slope.group == EVERYONE else f" {WALKERS[slope.unit]}"
    what += ", adjusted for changes in how injuries are graded," if slope.adjusted else ""
    span = f"between {slope.first_year} and {slope.last_year}"
    mean = slope.count / slope.years
    verdict = f"{what} show no clear rise or fall {span}"
    if slope.low > 0 or slope.high < 0:
        verdict = (
            f"{what} show a {'rise' if slope.change > 0 else 'fall'} {span} that could be chance"
        )
    elif slope.high - slope.low > WIDEST_TELLING_INTERVAL:
        verdict = f"The records are too few to show whether {what.lower()} rose or fell {span}"
    steady = Finding(
        f"{verdict}. The average was {mean:,.{1 if mean < 10 else 0}f} a year.",
        "trends-slopes",
        round(slope.count),
        change_interval(slope.low, slope.high),
        severe=slope.count,
    )
    changing = (
        f"{what} {change_words(slope.change)} {span}. The count for {slope.last_year} is "
        f"{slope.last_count:,.0f}."
    )
    # A new grading of injuries leaves deaths, and adjusted counts, as they were.
    items = [] if slope.adjusted or slope.severity == "K" else ["severity"]
    evidence = Evidence("trends", slope.q_value, items, (slope.first_year, slope.last_year))
    topic = about("trends", slope.group, slope.severity)
    return claim(replace(steady, sentence=changing, about=topic), evidence, subject) or steady


def _trends(slopes: pd.DataFrame, subject: Subject) -> Iterator[Finding]:
    """The first series always reaches the summary; the others only if they change."""
    headlines = 0
    for slope in slopes.itertuples():
        finding = _trend(slope, subject)
        is_news = finding.kind == "claim" and slope.last_year == slopes["last_year"].max()
        leads = (slope.Index == 0 or is_news) and headlines < MOST_HEADLINES
        headlines += leads
        yield replace(finding, headline=leads)
    if slopes.empty:
        yield Finding(
            "The records cannot show whether that is changing: a trend takes three whole years "
            "that were recorded alike, and ten fatal or serious crashes.",
            "trends",
            found=False,
        )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Say how many were killed and seriously injured, and whether that is changing."""
    counts = tables["trends"].dropna(subset="count")
    if counts.empty:
        reason = "The records do not say how badly anyone was hurt."
        yield Finding(reason, "trends", found=False)
        return
    notes = dict(notes_in(tables["notes"]))
    yield _toll(counts[counts["group"] == EVERYONE], notes)
    yield from _trends(tables["slopes"], subject)
    for name in filter(notes.__contains__, CAUTIONS):
        facts = {key: year_ranges(v) if key == "years" else v for key, v in notes[name].items()}
        yield Finding(CAUTIONS[name].format(**facts), "trends", kind="warning")
