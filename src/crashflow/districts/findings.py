"""The emphasis areas and the districts, in sentences."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from crashflow.results.schemas.districts import PER_RESIDENTS
from crashflow.results.tables import Tables
from crashflow.wording.casualties import change_interval, change_words, outcome_words
from crashflow.wording.emphasis import AREAS
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.quantities import percent
from crashflow.wording.set_aside import NOTABLE_SHARE
from crashflow.wording.topics import about

TESTS = 2
"""Districts are compared by their rates and by their trends."""
MOST_NAMED = 3
LEAST_TO_DIVIDE = 10
"""Shares of fewer deaths and serious injuries say nothing."""
HARMED = {"K": "people killed", "KA": "people killed or seriously injured"}


def _listed(parts: list[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def _emphasis(areas: pd.DataFrame, outcome: str) -> Iterator[Finding]:
    """Yield a sentence for each topic, or several if its areas cover different years."""
    areas = areas[(areas["out_of"] >= LEAST_TO_DIVIDE) & areas["share"].between(0, 1, "neither")]
    topics = areas["area"].map(lambda area: AREAS[area].topic)
    groups = areas.groupby([topics, "period", "unit", "out_of"], sort=False)
    for number, ((topic, period, unit, out_of), rows) in enumerate(groups):
        is_of_victims = topic != "crash" and not rows["area"].str.startswith("with_").any()
        what = HARMED[outcome] if is_of_victims else outcome_words(unit, outcome)
        shares = [
            f"{'at least ' if row.unknown > NOTABLE_SHARE * out_of else ''}{percent(row.share)} "
            + AREAS[row.area].phrase
            for row in rows.sort_values("share", ascending=False, kind="stable").itertuples()
        ]
        yield Finding(
            f"Of the {out_of:,} {what} in {period}, {_listed(shares)}.",
            "districts-emphasis",
            int(out_of),
            headline=number == 0 and topic == "user",
            severe=rows["severe"].sum() if topic == "user" else rows["severe"].max(),
        )


def _most(districts: pd.DataFrame, summary: pd.Series, what: str) -> Finding:
    most, total = districts["severe"].max(), districts["severe"].sum()
    names = districts["name"][districts["severe"] == most].tolist()
    who = _listed(names) if len(names) <= MOST_NAMED else f"{len(names)} of them"
    return Finding(
        f"Of the {len(districts):,} districts, {who} had the most {what} in {summary['period']}: "
        f"{most:,}{' each' if len(names) > 1 else ''} of {total:,} ({percent(most / total)}).",
        "districts-table",
        int(most),
        severe=most,
    )


def _rate(district: pd.Series, what: str, subject: Subject) -> Finding | None:
    finding = Finding(
        f"{district['name']} has more {what} for its population than the rest: "
        f"{district['rate']:,.1f} a year per {PER_RESIDENTS:,} residents, against "
        f"{district['rate_elsewhere']:,.1f}. Visitors and through traffic count too.",
        "districts-table",
        int(district["severe"]),
        f"95% interval {district['rate_low']:,.1f} to {district['rate_high']:,.1f}",
        severe=district["severe"] * (1 - district["rate_elsewhere"] / district["rate"]),
        about=about("districts", "rate", district["name"]),
    )
    return claim(finding, Evidence("districts", TESTS * district["rate_p_value"]), subject)


def _rates(districts: pd.DataFrame, what: str, subject: Subject) -> list[Finding]:
    if districts["rate_p_value"].isna().all():
        reason = "Counts do not allow for a district's size. For rates, set `districts.population`."
        return [Finding(reason, "districts-table", found=False)]
    higher = districts.query("rate > rate_elsewhere").sort_values("rate_low", ascending=False)
    said = list(filter(None, (_rate(row, what, subject) for _, row in higher.iterrows())))
    reason = f"No district has clearly more {what} for its population than the rest."
    named = [replace(one, headline=not at) for at, one in enumerate(said[:MOST_NAMED])]
    return named or [Finding(reason, "districts-chart", found=False)]


def _change(district: pd.Series, summary: pd.Series, what: str, subject: Subject) -> Finding | None:
    years = (summary["trend_from"], summary["trend_to"])
    adjusted = ", adjusted for changes in how injuries are graded," if summary["adjusted"] else ""
    change, elsewhere = district["change"], district["change_elsewhere"]
    finding = Finding(
        f"{district['name']} has fared {'worse' if change > elsewhere else 'better'} than the "
        f"other districts between {years[0]} and {years[1]}. Its {what}{adjusted} "
        f"{change_words(change)}, while theirs {change_words(elsewhere)}.",
        "districts-table",
        int(district["severe"]),
        change_interval(district["change_low"], district["change_high"]),
        headline=True,
        severe=district["severe"],
        about=about("districts", "change", district["name"]),
    )
    items = [] if summary["adjusted"] or summary["outcome"] == "K" else ["severity"]
    p_value = TESTS * district["change_p_value"]
    return claim(finding, Evidence("districts", p_value, ["district", *items], years), subject)


def _changes(
    districts: pd.DataFrame, summary: pd.Series, what: str, subject: Subject
) -> Iterator[Finding]:
    """Name one district at most, since its own change makes all the others differ from the rest."""
    if districts["change_p_value"].notna().any():
        oddest = districts.loc[districts["change_p_value"].idxmin()]
        span = f"between {summary['trend_from']} and {summary['trend_to']}"
        reason = f"No district's trend {span} clearly differs from that of the rest."
        yield _change(oddest, summary, what, subject) or Finding(
            reason, "districts-table", found=False
        )


def _left_out(summary: pd.Series, what: str) -> Iterator[Finding]:
    reasons = {
        "outside all of them": summary["outside"],
        "with no usable place": summary["unplaced"],
    }
    if left_out := sum(reasons.values()):
        is_notable = left_out > NOTABLE_SHARE * summary["severe"]
        why = _listed([f"{count:,} {reason}" for reason, count in reasons.items() if count])
        yield Finding(
            f"The districts' figures leave out {left_out:,} of the {summary['severe']:,} {what} "
            f"({why}).",
            "districts-table",
            int(left_out),
            found=is_notable,
            kind="warning" if is_notable else "fact",
        )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Say who is hurt and in what crashes, and which districts stand out."""
    if tables["summary"].empty:
        return
    summary, districts = tables["summary"].iloc[0], tables["districts"]
    what = outcome_words(summary["unit"], summary["outcome"])
    yield from _emphasis(tables["emphasis"], summary["outcome"])
    if len(districts) > 1 and districts["severe"].any():
        yield _most(districts, summary, what)
        yield from _rates(districts, what, subject)
        yield from _changes(districts, summary, what, subject)
        yield from _left_out(summary, what)
