"""The sentences with which the evaluation reports."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from crashflow.evaluation.counts import MODES, TYPES
from crashflow.evaluation.effects import SOUGHT_CMF
from crashflow.results.tables import Tables
from crashflow.wording.effects import LEAST_EXPECTED, LEFT_OUT, crash_words
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.phrases import listed
from crashflow.wording.quantities import counted
from crashflow.wording.topics import about
from crashflow.wording.years import year_ranges

MOST_HEADLINES, MOST_TYPES, MOST_NAMED = 2, 2, 5
MOST_USEFUL_YEARS = 10
FAULTS = {
    "off_network": "lie more than {snap_m:g} m from every road",
    "no_position": "have no position",
    "no_date": "have no date of building",
}
REMEDIES = {"off_network": "Check the position, or raise `evaluation.snap_m`."}


def _change(cmf: float) -> str:
    if round(cmf, 2) == 1:
        return "no change"
    return f"{abs(cmf - 1):.0%} {'fewer' if cmf < 1 else 'more'}"


def _effect(row: Any, tests: float, subject: Subject) -> Finding:
    """`tests` is the inverse of this effect's share in the allowance for error."""
    noun = crash_words(row.crashes, subject.labels)
    counts = (
        f"{row.measure}, at {counted(row.sites, 'place')}: {row.observed:,} "
        f"{noun.removesuffix('es') if row.observed == 1 else noun} afterwards, against about "
        f"{row.expected:,.{int(row.expected < 10)}f} expected had nothing been built."
    )
    verdict = (
        f"That is {_change(row.cmf)}, but could be chance: the true effect may be anything from "
        f"{_change(row.low)} to {_change(row.high)}."
    )
    if row.high < 1 or row.low > 1:
        verdict = (
            f"That is {_change(row.cmf)}, but with so many figures tried it could still be chance."
        )
    unsure = Finding(
        f"{counts} {verdict}",
        "evaluation-effects",
        row.observed,
        f"Crash modification factor {row.cmf:.2f}, 95% interval {row.low:.2f} to {row.high:.2f}",
    )
    sure = replace(
        unsure,
        sentence=f"{counts} That is {_change(row.cmf)}, allowing for the town's trend and for bad "
        "years that would have passed anyway.",
        about=about("evaluation", row.measure, row.crashes),
    )
    return claim(sure, Evidence("evaluation", row.p_value * tests), subject) or unsure


def _checks(by_method: pd.DataFrame, draws: int) -> Iterator[Finding]:
    """Set the naive figure and the placebos beside the effect on all crashes."""
    ours, naive = by_method.loc["empirical_bayes"], by_method.loc["naive"]
    if pd.notna(naive["cmf"]) and pd.notna(naive["placebo_cmf"]):
        yield Finding(
            f"{ours['measure']}: a plain comparison of crashes a year before and after shows "
            f"{_change(naive['cmf'])}. At like places where nothing was built it "
            f"shows {_change(naive['placebo_cmf'])}, where this study's method shows "
            f"{_change(ours['placebo_cmf'])}.",
            "evaluation-placebos",
            int(ours["observed"]),
            f"The mean of {draws} sets of untreated places",
        )


def _too_few(row: Any, subject: Subject) -> Finding:
    years = "More years at these places alone would not do."
    if row.years_needed <= MOST_USEFUL_YEARS:
        years = (
            f"So would {counted(row.years_needed, 'year')} of records after the work, where there "
            f"are {row.years_after:.1f}."
        )
    return Finding(
        f"{row.measure}: there are too few {crash_words(row.crashes, subject.labels)} to be sure "
        f"of seeing a fall of {1 - SOUGHT_CMF:.0%}. About {row.sites_needed:,.0f} such places "
        f"would do, where there {'is' if row.sites == 1 else 'are'} {row.sites:,}. {years}",
        "evaluation-needs",
        found=False,
    )


def _of_measure(
    effects: pd.DataFrame, measures: int, draws: int, subject: Subject
) -> Iterator[Finding]:
    """Word all crashes, the worst, the commonest types, and any other that clearly changed."""
    ours = effects[effects["method"] == "empirical_bayes"]
    ours = ours[(ours["expected"] >= LEAST_EXPECTED) | (ours["crashes"] == "all")]
    types = ours[ours["crashes"].isin(TYPES)].nlargest(MOST_TYPES, "expected")["crashes"]
    worst = ours["crashes"][ours["crashes"].isin(["severe", "injury"])].head(1)
    severe = ours.loc[ours["crashes"] == "severe", "expected"].sum()
    for row in ours.itertuples():
        # All crashes get half of the measure's allowance for error, and the groups share the rest.
        tests = 2 * measures * (1 if row.crashes == "all" else len(ours) - 1)
        finding = _effect(row, tests, subject)
        if row.crashes == "all":
            yield replace(finding, headline=True, severe=severe)
        elif row.crashes in {*types, *worst} or (
            finding.kind == "claim" and row.crashes != "vehicle"
        ):
            yield finding
    yield from _checks(effects[effects["crashes"] == "all"].set_index("method"), draws)
    everything = next(ours.itertuples())
    if everything.low < 1 < everything.high and everything.sites_needed > everything.sites:
        yield _too_few(everything, subject)


def _left_out(projects: pd.DataFrame, summary: pd.Series) -> Iterator[Finding]:
    for status, fault in FAULTS.items():
        if len(rows := projects[projects["status"] == status]):
            names = [f"{row.name} (row {row.row})" for row in rows.head(MOST_NAMED).itertuples()]
            names += [f"{len(rows) - MOST_NAMED:,} more"] * (len(rows) > MOST_NAMED)
            if len(rows) == 1:
                fault = fault.replace("lie ", "lies ").replace("have ", "has ")
            yield Finding(
                f"The evaluation leaves out {listed(names)}, which {fault.format(**summary)}.",
                "evaluation-projects",
                len(rows),
                headline=True,
                kind="warning",
                remedy=REMEDIES.get(status, ""),
            )
    counts = projects["status"].value_counts()
    reasons = [f"{counts[name]:,} had {why}" for name, why in LEFT_OUT.items() if name in counts]
    if reasons:
        done = counts.get("evaluated", 0)
        yield Finding(
            f"{f'{done:,}' if done else 'None'} of the {counted(len(projects), 'project')} could "
            f"be evaluated on the records of {summary['period']}: {listed(reasons)}.",
            "evaluation-projects",
            done,
            found=bool(done),
        )


def _recorded_anew(tables: Tables, subject: Subject) -> Iterator[Finding]:
    groups = tables["effects"]["crashes"]
    uses = {"severity": ("severe", "injury"), "mode": MODES, "crash_type": TYPES}
    changed = [
        f"“{subject.labels.variable(name)}” ({year_ranges(years)})"
        for name, levels in uses.items()
        if (years := [year for variable, year in subject.recording.changes if variable == name])
        and groups.isin(levels).any()
    ]
    if changed:
        yield Finding(
            f"The way of recording changed for {listed(changed)}. The untreated places allow for "
            "that only as far as it was the same everywhere.",
            "evaluation-effects",
            kind="warning",
        )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Give each measure's effect, the largest first, and say which projects are left out."""
    effects, summary = tables["effects"], tables["summary"].iloc[0]
    sizes = effects.query("crashes == 'all' and method == 'empirical_bayes'")
    measures = sizes["measure"].iloc[np.argsort(-sizes["expected"].to_numpy(), kind="stable")]
    for at, measure in enumerate(measures):
        own = effects[effects["measure"] == measure]
        for finding in _of_measure(own, len(measures), summary["placebo_draws"], subject):
            yield replace(finding, headline=finding.headline and at < MOST_HEADLINES)
    yield from _left_out(tables["projects"], summary)
    yield from _recorded_anew(tables, subject)
