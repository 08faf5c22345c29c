"""The sentences with which the risk forecast reports."""

import pandas as pd

from crashflow.results.notes import notes_in
from crashflow.results.tables import Tables
from crashflow.stats.significance import p_above_zero
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.periods import day_words
from crashflow.wording.places import riskiest_hours
from crashflow.wording.quantities import counted
from crashflow.wording.set_aside import set_aside_findings

TOLERABLE_MISS, CHANCE_MISS_ERRORS = 0.1, 3
"""A total that is off by more than this share, and this many standard errors, gets a warning."""
OBSTACLES = {
    "untimed": "no crash has a position, a date and an hour",
    "no_hotspots": "there are no hotspots",
    "training": "it takes {least_crashes} timed crashes over {least_days} days to train on, and "
    "there are {crashes:,} over {days:,}",
    "test": "it takes {least} later crashes at the earlier hotspots to test one, and there are "
    "{crashes}",
}


def _beats(finding: Finding, savings: pd.DataFrame, subject: Subject) -> Finding | None:
    """Return the finding as a claim if the forecast clearly beat each of these baselines."""
    p_value = max(map(p_above_zero, savings["lead"], savings["low"]))
    return claim(finding, Evidence("risk", p_value), subject)


def _saved(saving: pd.Series) -> str:
    return (
        f"Log loss saved {saving['lead']:z.2%}, 95% interval {saving['low']:z.2%} to "
        f"{saving['high']:z.2%}"
    )


def _totals(summary: pd.Series) -> Finding:
    expected, observed = summary["expected"], int(summary["observed"])
    error = abs(expected - observed)
    missed = error > max(TOLERABLE_MISS * observed, CHANCE_MISS_ERRORS * expected**0.5)
    caution = (
        f" That is {error / observed:.0%} too {'many' if expected > observed else 'few'}, so rely "
        "on its order of places and hours rather than on its numbers."
    )
    return Finding(
        f"Tested on {day_words(summary['test_from'])} to {day_words(summary['test_to'])}, which it "
        f"had not seen, the forecast expected {counted(expected, 'crash')} at "
        f"{counted(summary['hotspots'], 'hotspot')}, and {observed:,} happened."
        + (caution if missed else ""),
        "risk-test",
        observed,
        kind="warning" if missed else "fact",
    )


def _skill(tables: Tables, savings: pd.DataFrame, subject: Subject) -> Finding:
    """Beating a weekly pattern that is itself noise is no skill, so a flat rate must lose too."""
    summary = tables["summary"].iloc[0]
    metrics = tables["metrics"].set_index(["model", "split", "metric"])["value"]

    def saying(verdict: str) -> Finding:
        return Finding(
            f"It ranked an hour with a crash above one without "
            f"{metrics[summary['model'], 'test', 'roc_auc']:.0%} of the time, and {verdict} each "
            "hotspot's own rate times the usual weekly pattern.",
            "risk-metrics",
            int(summary["observed"]),
            _saved(savings.loc["profile"]),
        )

    return _beats(saying("did better than"), savings, subject) or saying(
        "showed no clear skill beyond"
    )


def _riskiest_hour(tables: Tables, savings: pd.DataFrame, subject: Subject) -> Finding:
    """Name an hour only if telling hours apart paid off in the test."""
    peak = riskiest_hours(tables["forecast"], tables["hotspots"]).iloc[0]
    riskiest = Finding(
        f"The riskiest hour forecast is {peak['hour']:02d}:00 on {peak['date']:%A} "
        f"{day_words(peak['date'])}, with {peak['times']:.1f} times the crashes of an average "
        f"hour. The highest chance of a crash then is 1 in {peak['one_in']:,.0f}, at "
        f"{peak['name']}.",
        "risk-peaks",
        interval=_saved(savings.loc["flat"]),
    )
    return _beats(riskiest, savings.loc[["flat"]], subject) or Finding(
        "The test could not show that some hours are riskier than others, so the forecast's "
        "differences between hours could be chance.",
        "risk-map",
        found=False,
    )


def findings(tables: Tables, subject: Subject) -> list[Finding]:
    """Say how the forecast fared in its test, and name its riskiest hour. It needs `hotspots`."""
    [note] = notes_in(tables["notes"])
    if note.name in OBSTACLES:
        reason = OBSTACLES[note.name].format(**note.facts)
        return [Finding(f"There is no risk forecast: {reason}.", "risk", found=False)]
    savings = tables["comparisons"].query("metric == 'log_loss'").set_index("baseline")
    return [
        _totals(tables["summary"].iloc[0]),
        _skill(tables, savings, subject),
        _riskiest_hour(tables, savings, subject),
        *set_aside_findings(
            **note.facts, evidence="risk-set-aside", may_lead=False, of="the forecast"
        ),
    ]
