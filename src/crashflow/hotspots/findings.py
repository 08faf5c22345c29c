"""The sentences with which the hotspot analysis reports."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from crashflow.results.schemas.hotspots import LASTING_SHARE
from crashflow.results.tables import Tables
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.periods import training_crashes
from crashflow.wording.quantities import area_words, counted, percent, span_words
from crashflow.wording.set_aside import set_aside_findings

MOST_QUERIED, MOST_NAMED = 30, 3
CHAINED_M = 1000
TESTS = 2
"""The hotspots are tested together, and one by one."""


def _none(summary: pd.Series) -> Finding:
    why = "no crash has a usable position"
    if 0 < summary["crashes"] < summary["min_points"]:
        why = f"the records hold only {counted(summary['crashes'], 'located crash')}"
    elif summary["crashes"]:
        why = (
            f"no {summary['min_points']} of the {counted(summary['crashes'], 'located crash')} "
            f"lie within {summary['eps_m']:g} m of one of them"
        )
    return Finding(f"There are no hotspots: {why}.", "hotspots", found=False)


def _record(hotspot: pd.Series, period: str) -> str:
    """Word a hotspot's name and its crashes."""
    crashes, fatal, severe = map(int, hotspot[["crashes", "fatal", "severe"]])
    if fatal == crashes:
        return f"{hotspot['name']}, with {counted(crashes, 'fatal crash')} in {period}"
    harm = f", {severe:,} of them fatal{' or serious' * (severe > fatal)}" if severe else ""
    return f"{hotspot['name']}, with {counted(crashes, 'crash')} in {period}{harm}"


def _lasting(opening: str, hotspot: pd.Series, period: str) -> Finding:
    return Finding(
        f"{opening} {_record(hotspot, period)}.",
        "hotspots-table",
        int(hotspot["crashes"]),
        headline=True,
        countermeasures=list(hotspot["countermeasures"]),
        severe=int(hotspot["severe"]),
        place_ids=[hotspot["place_id"]],
    )


def _faded(backtest: pd.DataFrame) -> bool:
    return backtest["caught"][0] < LASTING_SHARE * backtest["held_before"][0]


def _doubt(backtest: pd.DataFrame) -> str:
    """Say why the hotspots are not to be relied on."""
    if backtest.empty:
        return "could be chance: the records hold too few crashes at any one place to test them"
    found = "those found in one part of the records did not"
    if _faded(backtest):
        return f"are largely chance: {found} last into the rest"
    return f"could be chance: {found} clearly stand out in the rest"


def _verdict(tables: Tables, subject: Subject) -> list[Finding]:
    """Put a hotspot forward only if it, or the hotspots as a whole, held up in the back-test."""
    table, period, backtest = tables["hotspots"], tables["summary"]["period"][0], tables["backtest"]
    opening = "Crashes keep returning to the same places. The first-ranked hotspot is"
    p_value = 1 if backtest.empty or _faded(backtest) else backtest["p_value"][0]
    first = replace(_lasting(opening, table.iloc[0], period), place_ids=list(table["place_id"]))
    if claimed := claim(first, Evidence("hotspots", TESTS * p_value), subject):
        return [claimed]
    lasting = [
        claimed
        for _, hotspot in table[table["p_value"] < 1].iterrows()
        if (
            claimed := claim(
                _lasting("Crashes keep returning to", hotspot, period),
                Evidence("hotspots", TESTS * hotspot["p_value"]),
                subject,
            )
        )
    ]
    named = [replace(one, headline=not at) for at, one in enumerate(lasting[:MOST_NAMED])]
    if len(lasting) == len(table):
        return named
    which = "Taken together, the hotspots" if lasting else "The hotspots"
    caution = Finding(
        f"{which} {_doubt(backtest)}. More years of records would tell which to spend on.",
        "hotspots-backtest" if len(backtest) else "hotspots-table",
        headline=not lasting,
        kind="warning",
    )
    ranked = (
        f"The first-ranked hotspot, which could be chance, is {_record(table.iloc[0], period)}."
    )
    if lasting:
        return [*named, caution]
    return [caution, Finding(ranked, "hotspots-table", first.count)]


def _held(table: pd.DataFrame, summary: pd.Series) -> Finding:
    inside, area = int(table["crashes"].sum()), area_words(table["area_m2"].sum())
    return Finding(
        f"{inside:,} of the {summary['crashes']:,} located crashes "
        f"({percent(inside / summary['crashes'], 1)}) lie in {counted(len(table), 'hotspot')} "
        f"covering {area}.",
        "hotspots-size",
        inside,
        severe=int(table["severe"].sum()),
    )


def _back_test(backtest: pd.DataFrame, summary: pd.Series) -> Finding:
    ours, grid = backtest.iloc[0], backtest.loc[backtest["caught"][1:].idxmax()]
    before, later, gridded = (
        percent(share, 1) for share in (ours["held_before"], ours["caught"], grid["caught"])
    )
    return Finding(
        f"Hotspots found among {training_crashes(summary)} held {before} of those, and {later} of "
        f"the other {ours['crashes']:,}. The top cells of the {grid['method']}, of the same area, "
        f"held {gridded} of the others.",
        "hotspots-backtest",
        int(ours["crashes"]),
        f"95% interval of the hotspots' lead over the grid {100 * grid['lead_low']:+z.1f} to "
        f"{100 * grid['lead_high']:+z.1f} points",
    )


def _chained(widest_m: float) -> Finding:
    return Finding(
        f"These settings chain streets together: the widest hotspot is {span_words(widest_m)} "
        "across.",
        remedy="Leave out `eps_m` to get places that can be visited.",
        evidence="hotspots-size",
        headline=True,
        kind="warning",
    )


def _lone(lone: pd.DataFrame) -> Finding:
    return Finding(
        f"Check the position of hotspot{'s' * (len(lone) > 1)} "
        f"{', '.join(map(str, lone['hotspot_id']))}, where all the crashes share one coordinate "
        "with hardly another near it.",
        "hotspots-table",
        int(lone["crashes"].sum()),
        headline=bool(lone["hotspot_id"].min() == 1),
        kind="warning",
        remedy="If such a point stands for an unknown position, list it in `placeholders`.",
    )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Name the first hotspot, and say how much the hotspots hold and whether they lasted."""
    table, summary, backtest = tables["hotspots"], tables["summary"].iloc[0], tables["backtest"]
    yield from (
        [_none(summary)] if table.empty else [*_verdict(tables, subject), _held(table, summary)]
    )
    if len(table) and len(backtest):
        yield _back_test(backtest, summary)
    if summary["method"] == "dbscan" and (table["extent_m"] > CHAINED_M).any():
        yield _chained(table["extent_m"].max())
    if len(lone := table.head(MOST_QUERIED).query("lone_stack")):
        yield _lone(lone)
    reasons = tables["set_aside"]["reason"].value_counts().to_dict()
    yield from set_aside_findings(reasons, summary["crashes"], "hotspots-set-aside")
