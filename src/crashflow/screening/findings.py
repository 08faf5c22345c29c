"""The sentences with which network screening reports."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from crashflow.results.tables import Tables
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.labels import Labels
from crashflow.wording.places import group_words
from crashflow.wording.quantities import counted, percent
from crashflow.wording.set_aside import set_aside_findings

SHOWN_LENGTH_SHARE = 0.1
LEAST_CRASHES = 10


def _first_place(first: pd.Series, group: str, period: str, subject: Subject) -> Finding:
    suffix, noun = "" if group == "all" else f"_{group}", group_words(group, subject.labels)
    harm = "with injury or death" if group == "injury" else noun.removesuffix(" crashes")
    some = f", {first[group]:,.0f} of them {harm}" if suffix else ""
    record = f"{first['name']}, with {counted(first['crashes'], 'crash')} in {period}{some}"
    chance = "over 99%" if first["top_ten_chance"] > 0.99 else f"{first['top_ten_chance']:.0%}"
    sure = Finding(
        f"The first-ranked place is {record}. Allowing for chance, it can expect "
        f"{first['expected' + suffix]:,.1f} {noun} in such a period, "
        f"{first['excess' + suffix]:,.1f} more than similar roads.",
        "screening-priorities",
        round(first["crashes"]),
        f"95% interval of the excess {first['excess_low']:z,.1f} to {first['excess_high']:,.1f}; "
        f"{chance} chance of belonging in the top ten",
        headline=True,
        severe=first["severe"],
    )
    p_value = first["p_value"] if first["excess_low"] > 0 else 1
    return claim(sure, Evidence("screening", p_value), subject) or replace(
        sure,
        sentence=f"First on the list is {record}. Chance alone could put a place this far ahead of "
        "similar roads.",
    )


def _rebuilt(rebuilt: pd.DataFrame) -> Iterator[Finding]:
    if rebuilt.empty:
        return
    first = rebuilt.iloc[0]
    which = f"{first['name']}, at rank {first['rank']} ({first['rebuilt']})"
    sentence = f"One priority has had work done since the records began: {which}. Its rank counts"
    if len(rebuilt) > 1:
        sentence = (
            f"{len(rebuilt):,} priorities have had work done since the records began. The first is "
            f"{which}. Their ranks count"
        )
    yield Finding(
        f"{sentence} crashes from before the work, so check that the problem remains.",
        "screening-priorities",
        len(rebuilt),
        headline=True,
        kind="warning",
    )


def _systemic(tables: Tables, noun: str, test_from: int) -> Iterator[Finding]:
    """Say what the kinds of place that stood out in the earlier years held in the later ones."""
    tested = tables["kinds_backtest"].query("among == 'without_crash' and crashes > 0")
    for row in tested.itertuples():
        places = "junctions" if row.kind == "junction" else "road between junctions"
        yield Finding(
            f"Of the {places} with no {noun} before {test_from}, {percent(row.size_share)} "
            f"{'were' if row.kind == 'junction' else 'was'} of the kinds that stood out then. That "
            f"part had {row.crashes:,.0f} of the {row.crashes / row.crash_share:,.0f} later ones.",
            "screening-kinds-backtest",
            round(row.crashes),
        )


def _network(segments: pd.DataFrame, noun: str) -> Finding:
    totals = segments[["length_m", "expected", "observed"]]
    part = totals[segments["high_injury"]].sum()
    share = part / totals.sum()
    return Finding(
        f"The high-injury network is {part['length_m'] / 1000:,.1f} km, or {share['length_m']:.1%} "
        f"of the roads. It holds {share['expected']:.0%} of the expected {noun}, and "
        f"{part['observed']:,.0f} of the {totals['observed'].sum():,.0f} recorded.",
        "screening-network-size",
        round(part["observed"]),
        headline=True,
    )


def _back_test(backtest: pd.DataFrame, group: str, test_from: int, labels: Labels) -> Finding:
    if backtest.empty:
        return Finding(
            "The ranking is not back-tested: that takes two years of records, with at least ten "
            "crashes in each part.",
            "screening",
            found=False,
        )
    group = group if (backtest["group"] == group).any() else "all"
    rows = backtest[(backtest["group"] == group) & (backtest["length_share"] == SHOWN_LENGTH_SHARE)]
    model, count = (rows[rows["ranking"] == name].iloc[0] for name in ("model", "count"))
    return Finding(
        f"Ranked on the years before {test_from}, the top tenth of the roads held "
        f"{model['caught']:.0%} of the {model['crashes']:,.0f} later "
        f"{group_words(group, labels)}. Ranked by a plain count of crashes, it held "
        f"{count['caught']:.0%}.",
        "screening-backtest-shares",
        round(model["crashes"]),
        f"Mean lead over the top 5, 10 and 25%: {100 * count['gain']:+.1f} points, 95% interval "
        f"{100 * count['gain_low']:+.1f} to {100 * count['gain_high']:+.1f}",
    )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Name the first-ranked place, size the high-injury network, and give the back-test."""
    summary, priorities = tables["summary"].iloc[0], tables["priorities"]
    group = summary["ranked_by"]
    if not summary["crashes"]:
        yield Finding("No crash could be placed on a road.", "screening", found=False)
    elif summary["crashes"] < LEAST_CRASHES:
        sentence = (
            f"The roads have {counted(summary['crashes'], 'crash')}, too few to rank them by."
        )
        yield Finding(sentence, "screening", found=False)
    else:
        if priorities.empty:
            yield Finding("No place has more crashes than similar roads.", "screening", found=False)
        else:
            yield _first_place(priorities.iloc[0], group, summary["period"], subject)
            yield from _rebuilt(priorities[priorities["rebuilt"] != ""])
        noun = group_words(group, subject.labels)
        yield _network(tables[group], noun)
        yield _back_test(tables["backtest"], group, summary["test_from"], subject.labels)
        yield from _systemic(tables, noun, summary["test_from"])
    reasons = tables["set_aside"]["reason"].value_counts().to_dict()
    yield from set_aside_findings(reasons, summary["crashes"], "screening-set-aside")
