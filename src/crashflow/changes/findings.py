"""The sentences that say what the last whole year changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from crashflow.results.schemas.changes import LEAST_WHOLE_YEARS
from crashflow.results.tables import Tables
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.places import group_words, real_moves
from crashflow.wording.quantities import counted
from crashflow.wording.topics import about

MOST_NAMED = 5


def _real_change(place: Any, summary: pd.Series, subject: Subject) -> Finding | None:
    is_rise = place.crashes_since > place.expected_since
    move = {
        "entered": f"has entered the list at rank {place.rank}",
        "left": f"has left the list from rank {place.rank_before}",
        "stayed": f"stays on the list, at rank {place.rank}",
    }[place.status]
    finding = Finding(
        f"{place.name} {move}. Its {group_words(place.tested, subject.labels)} "
        f"{'rose' if is_rise else 'fell'} by more than chance: {place.crashes_since:,} in "
        f"{summary['since']}, where its earlier years and the trend elsewhere would give about "
        f"{place.expected_since:,.{int(place.expected_since < 10)}f}.",
        "changes-places",
        place.crashes_since,
        about=about("changes", place.place_id),
    )
    return claim(finding, Evidence("changes", place.p_value), subject)


def _moves(places: pd.DataFrame, summary: pd.Series) -> Finding:
    counts = places["status"].value_counts().reindex(["entered", "stayed", "left"], fill_value=0)
    size = counts["entered"] + counts["stayed"]
    what = "places to fund" if summary["listed"] == "priorities" else "first hotspots"
    real, moves = real_moves(places), counts["entered"] + counts["left"]
    opening = f"With the records of {summary['since']},"
    if not moves:
        return Finding(f"{opening} the {what} are the same as before.", "changes-places", size)
    verdict = "Chance alone could explain " + ("each of those moves." if moves > 1 else "that.")
    if real:
        verdict = f"Of those moves, {real:,} {'is' if real == 1 else 'are'} more than chance."
    return Finding(
        f"{opening} {counts['entered']:,} of the {size:,} {what} "
        f"{'is' if counts['entered'] == 1 else 'are'} new to the list, and {counts['left']:,} "
        f"left it. {verdict}",
        "changes-places",
        moves,
    )


def _places(places: pd.DataFrame, summary: pd.Series, subject: Subject) -> Iterator[Finding]:
    yield _moves(places, summary)
    first = places[places["rank"] == 1].iloc[:1].itertuples()
    for place in (one for one in first if pd.isna(one.rank_before) or one.rank_before > 1):
        was = "not on the list" if place.status == "entered" else f"at rank {place.rank_before}"
        yield Finding(f"{place.name} is now first, and was {was}.", "changes-places")
    real = places[places["beyond_chance"]].sort_values("p_value", kind="stable").head(MOST_NAMED)
    said = filter(None, (_real_change(place, summary, subject) for place in real.itertuples()))
    for at, finding in enumerate(said):
        yield replace(finding, headline=not at)


def _claims(claims: pd.DataFrame, summary: pd.Series, subject: Subject) -> Iterator[Finding]:
    moved = claims[claims["status"] != "stayed"]
    came, went = ((claims["status"] == status).sum() for status in ("came", "went"))
    moves = (
        f"{counted(came, 'finding')} came, {went:,} went"
        if len(moved)
        else "no finding came or went,"
    )
    sentence = (
        f"With the records of {summary['since']}, {moves} and {len(claims) - len(moved):,} stayed."
    )
    if len(moved) and not moved["beyond_chance"].any():
        sentence += (
            " None of the figures behind those moves is shown to have changed by more than chance: "
            "one more year tips findings that were near the line."
        )
    yield Finding(sentence, "changes-claims", len(moved))
    openings = {
        "came": "This finding is new",
        "went": "This finding has gone",
        "stayed": "This finding stays",
    }
    real = claims[claims["beyond_chance"]].sort_values("p_value", kind="stable").head(MOST_NAMED)
    for row in real.itertuples():
        finding = Finding(
            f"{openings[row.status]}, and its figure has changed by more than chance: "
            f"“{row.sentence}”",
            "changes-claims",
            about=about("changes", row.cohort, row.about),
        )
        yield from filter(None, [claim(finding, Evidence("changes", row.p_value), subject)])


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Count the moves among places and claims, and name those that are more than chance."""
    summary = tables["summary"].iloc[0]
    if summary["whole_years"] < LEAST_WHOLE_YEARS:
        yield Finding(
            "It takes three whole years of records to say what the last one changed, and these "
            f"have {summary['whole_years'] or 'none'}.",
            "changes",
            found=False,
        )
        return
    if len(tables["places"]):
        yield from _places(tables["places"], summary, subject)
    if len(tables["claims"]):
        yield from _claims(tables["claims"], summary, subject)
    elif tables["places"].empty:
        reason = f"There are no places or findings to compare, with {summary['since']} or without."
        yield Finding(reason, "changes", found=False)
