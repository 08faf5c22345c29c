"""The typology in plain sentences."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from crashflow.learning.findings import OBSTACLES, note_sentence
from crashflow.results.notes import notes_in
from crashflow.results.tables import Tables
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.models import outcome_phrase
from crashflow.wording.phrases import allowing_for, phrases, predicate
from crashflow.wording.quantities import percent
from crashflow.wording.ties import are_tied

LEAST_BITS_BEYOND_TIES = 0.1
LEAST_PART_BEYOND_TIES = 0.25
DISTINCT_SILHOUETTE = 0.25
MOSTLY = 0.75
FEWEST_TEST_ROWS = 30
MOST_RULE_FINDINGS, MOST_SHORT_CONDITIONS = 3, 3
NO_TYPES = {
    "too_small": "Crash types need at least {least} rows, and two or more variables besides the "
    "outcome. Rows in the cohort: {rows:,}. Usable variables: {variables}.",
    "too_alike": "The {rows:,} rows are too few or too alike to form {types} types of at least "
    "{least} crashes.",
    "little_variation": "The known values of the variables vary too little to form types.",
}


def _types(tables: Tables, subject: Subject) -> Iterator[Finding]:
    clusters, chosen = tables["clusters"], tables["candidates"].query("chosen").iloc[0]
    rows = int(clusters["count"].sum())
    anchor = cohort_anchor(subject.name, "typology", "types")
    basis = f"Silhouette {chosen['silhouette']:.2f}, where 0 is no separation and 1 is complete"
    shared = chosen["shared_information"]
    least = max(LEAST_BITS_BEYOND_TIES, LEAST_PART_BEYOND_TIES * shared)
    p_value = chosen["p_value"] if shared - chosen["information_by_ties"] >= least else 1
    verdict = "They reflect conditions that go together, but shade into each other."
    if chosen["silhouette"] >= DISTINCT_SILHOUETTE:
        verdict = "They are clearly distinct."
    sentence = f"The {rows:,} {subject.noun} fall into {len(clusters)} types. {verdict}"
    # The worst type takes the other half of the budget.
    real = claim(Finding(sentence, anchor, rows, basis), Evidence("types", 2 * p_value), subject)
    sentence = (
        f"The {rows:,} {subject.noun} were sorted into {len(clusters)} types, but these show "
        "little beyond chance and natural ties, such as that of rain and wet roads. Take them as "
        "a grouping of convenience."
    )
    yield real or Finding(sentence, anchor, rows, basis, found=False)
    if len(tables["classes"]):
        yield from filter(None, [_worst_type(tables, subject)])


def _worst_type(tables: Tables, subject: Subject) -> Finding | None:
    clusters, profiles, severe = tables["clusters"], tables["profiles"], tables["classes"].iloc[0]
    worst, noun = clusters.loc[clusters["severe_share"].idxmax()], subject.noun
    marks = profiles[(profiles["cluster"] == worst["cluster"]) & profiles["trait"]]
    usual: list[str] = []
    for mark in marks[marks["share"] >= MOSTLY].itertuples():
        if not any(are_tied(mark.variable, item, by_definition=True) for item in usual):
            usual.append(f"{mark.variable}={mark.level}")
    kind = f", mostly {phrases(usual, subject.labels, noun)}" if usual else ""
    finding = Finding(
        f"Type {worst['cluster']} ({worst['count']:,} {noun}{kind}) is the most severe: "
        f"{percent(worst['severe_share'], 1)} {_suffered(severe, subject)}, against "
        f"{percent(severe['share'], 1)} of all the {noun}.",
        cohort_anchor(subject.name, "typology", "types"),
        int(worst["count"]),
        f"95% interval {percent(worst['low'], 1)} to {percent(worst['high'], 1)} · tested within "
        "each year",
        severe=worst["severe"] if _is_severe(severe) else None,
    )
    p_value = 2 * len(clusters) * worst["p_value"]
    return claim(finding, Evidence("types", p_value, ["severity", *usual]), subject)


def _is_severe(worst_class: pd.Series) -> bool:
    return worst_class["outcome"] in ("severe", "killed")


def _suffered(worst_class: pd.Series, subject: Subject) -> str:
    """Word the most severe class so that it follows a plural."""
    if not _is_severe(worst_class):
        return f"had the outcome “{worst_class['label']}”"
    levels = "K|A" if worst_class["outcome"] == "severe" else "K"
    return predicate(f"severity={levels}", subject.labels, subject.noun)


def _items(condition: str) -> list[str]:
    """Turn `a=x|y` into an item for each level, and `a>1` into its variable."""
    variable, operator, levels = re.split("(<=|>|=)", condition, maxsplit=1)
    return [f"{variable}={level}" for level in levels.split("|")] if operator == "=" else [variable]


def _rule_claim(rule: Any, severe: pd.Series, tried: int, subject: Subject) -> Finding | None:
    noun, hits = subject.noun, round(rule.test_count * (1 - rule.test_error))
    scope = noun if rule.cluster == "all" else f"{noun} of type {rule.cluster}"
    finding = Finding(
        f"Rule: {rule.description}. Of the {rule.test_count:,} {scope} that meet it and were kept "
        f"back for testing, {hits:,} ({percent(hits / rule.test_count)}) "
        f"{_suffered(severe, subject)}, against {percent(rule.test_base_rate)} of all the {scope} "
        "kept back.",
        cohort_anchor(subject.name, "typology", "all-rules"),
        int(rule.test_count),
        f"Tested on {severe['tested_on']} · {allowing_for(rule.adjusted_for, subject.labels)}",
        severe=hits if _is_severe(severe) else None,
    )
    items = ["severity", *(item for condition in rule.conditions for item in _items(condition))]
    return claim(finding, Evidence("type_rules", rule.adjusted_p * tried, items), subject)


def _rules(tables: Tables, subject: Subject) -> Iterator[Finding]:
    severe = tables["classes"].iloc[0]
    rules = tables["rules"][tables["rules"]["prediction"] == severe["outcome"]]
    held = rules[rules["test_count"] >= FEWEST_TEST_ROWS]
    # A reader can hold a short rule in mind.
    held = held.assign(is_long=held["conditions"].map(len) > MOST_SHORT_CONDITIONS)
    found: dict[str, Finding] = {}
    said = set()
    for rule in held.sort_values(["is_long", "adjusted_p"], kind="stable").itertuples():
        is_new = rule.cluster not in found and rule.description not in said
        if is_new and (finding := _rule_claim(rule, severe, len(rules), subject)):
            found[rule.cluster] = finding
            said.add(rule.description)
    yield from sorted(found.values(), key=lambda one: -(one.severe or 0))[:MOST_RULE_FINDINGS]
    if not found:
        sentence = (
            f"No rule for {outcome_phrase(severe['label'])} held up on {FEWEST_TEST_ROWS} or more "
            f"unseen {subject.noun}, once the other variables were allowed for."
        )
        if subject.recording.fatal_only:
            sentence = "No rule for severity can be trusted: the records hold only fatal crashes."
        anchor = cohort_anchor(subject.name, "typology", "severity-rules")
        yield Finding(sentence, anchor, found=False)


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Say how distinct the types are, which is the most severe, and which rules held up."""
    if len(tables["clusters"]):
        yield from _types(tables, subject)
    if len(tables["rule_sets"]):
        yield from _rules(tables, subject)
    for note in notes_in(tables["notes"]):
        opening = "There are no rule sets. " if note.name in OBSTACLES else ""
        sentence = opening + note_sentence(note, subject.labels, NO_TYPES)
        yield Finding(sentence, cohort_anchor(subject.name, "typology"), found=False)
