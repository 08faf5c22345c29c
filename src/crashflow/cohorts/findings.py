"""A cohort's size and severity in sentences."""

import math
from collections.abc import Iterator

import pandas as pd

from crashflow.cohorts.adjustment import Adjustment
from crashflow.cohorts.levels import categorical_view
from crashflow.cohorts.order import content_order
from crashflow.cohorts.same_crash import crash_numbers
from crashflow.results.tables import Tables
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.phrases import allowing_for, phrase, severe_words, variable_names
from crashflow.wording.quantities import counted, counted_rows, percent
from crashflow.wording.vocabulary import SEVERE, UNKNOWN, VARIABLES, study_variables

LEAST_ROWS_TO_COMPARE = 30
FEW_VARIABLES = 5
OF_PERSONS = ("age_band", "sex")


def _size(rows: pd.DataFrame, subject: Subject) -> str:
    size = counted_rows(len(rows), subject.noun)
    if subject.noun != "crashes" and "crsh_id" in rows:
        crash = "fatal crash" if subject.recording.fatal_only else "crash"
        size += f" in {counted(crash_numbers(rows).max() + 1, crash)}"
    return f"The study covers {size}."


def _toll(rows: pd.DataFrame, known: pd.DataFrame, subject: Subject) -> Finding:
    sentence, anchor = _size(rows, subject), cohort_anchor(subject.name, "size")
    if known.empty:
        return Finding(sentence, anchor, len(rows), headline=True)
    severe = int(known["severity"].isin(SEVERE).sum())
    among = "them" if len(known) == len(rows) else f"the {len(known):,} with a known severity"
    if len(known) > 1:
        sentence += (
            f" Of {among}, {severe:,} ({percent(severe / len(known), 1)}) "
            f"{'was' if severe == 1 else 'were'} {severe_words(subject.labels, subject.noun)}."
        )
    return Finding(sentence, anchor, severe, headline=True, severe=severe)


def _contrast(
    known: pd.DataFrame, variables: pd.DataFrame, target: str, subject: Subject
) -> Finding | None:
    """Compare the target's levels with the largest and the smallest severe share."""
    known, labels = known.iloc[content_order(known)], subject.labels
    severe, levels = known["severity"].isin(SEVERE), categorical_view(known[[target]])[target]
    by_level = severe.groupby(levels).agg(["sum", "size", "mean"])
    by_level = by_level[(by_level["size"] >= LEAST_ROWS_TO_COMPARE) & (by_level.index != UNKNOWN)]
    if len(by_level) < 2:
        return None
    ends = by_level.sort_values("mean", kind="stable").iloc[[-1, 0]]
    confounders = variables.loc[~variables["follows_outcome"], "variable"]
    made_from = variables.set_index("variable")["made_from"].to_dict()
    in_worst, in_either = (levels == ends.index[0]).to_numpy(), levels.isin(ends.index).to_numpy()
    adjustment = Adjustment(known, list(confounders), made_from)
    gap = adjustment.gap(severe.to_numpy(), in_worst, in_either, target)
    worst, best = (
        f"{percent(share, 1)} {phrase(f'{target}={level}', labels)} ({count:,} of {size:,})"
        for level, count, size, share in ends.itertuples()
    )
    finding = Finding(
        f"The share of {subject.noun} that were {severe_words(labels, subject.noun)} was {worst}, "
        f"against {best}.",
        cohort_anchor(subject.name, "severe-shares"),
        ends["sum"].iloc[0],
        f"The gap {allowing_for(gap.adjusted_for, labels)}",
        headline=True,
        severe=ends["sum"].iloc[0],
    )
    items = ["severity", made_from[target]]
    p_value = gap.claim_p * math.perm(len(by_level), 2)
    return claim(finding, Evidence("shares", p_value, items), subject)


def _few_variables(names: list[str], subject: Subject) -> Finding:
    has = f"only {counted(len(names), 'variable')}" if names else "none of the usual variables"
    sentence = f"Severity aside, the study has {has}"
    if names:
        sentence += f" ({variable_names(names, subject.labels)})"
    sentence += ", so it can say little about the circumstances."
    # A table's own columns may hold the same things under other names.
    if set(names) <= set(VARIABLES):
        absent = {*names, "severity", *(OF_PERSONS if subject.noun == "crashes" else ())}
        usual = study_variables([*VARIABLES, *([] if "speed_band" in names else ["speed_limit"])])
        lacking = [name for name in usual if name not in absent]
        sentence += f" It lacks {variable_names(lacking, subject.labels)}."
    return Finding(sentence, cohort_anchor(subject.name, "size"), headline=True, kind="warning")


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Give the cohort's severe share, and in a study of lighting where it differs most."""
    rows, variables = tables["rows"], tables["variables"]
    target = next(iter(tables["descriptives"]["target"]), "")
    is_kabco = "severity" in rows and rows["severity"].isin(VARIABLES["severity"].levels).all()
    known = rows[rows["severity"] != UNKNOWN] if is_kabco else rows.iloc[:0]
    yield _toll(rows, known, subject)
    sources = variables.set_index("variable")["made_from"]
    if len(known) and sources.get(target) == "lighting":
        yield from filter(None, [_contrast(known, variables, target, subject)])
    if len(names := [one for one in variables["variable"] if one != "severity"]) <= FEW_VARIABLES:
        yield _few_variables(names, subject)
