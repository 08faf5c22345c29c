"""The pattern study in sentences, with candidate countermeasures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from crashflow.results.tables import Tables
from crashflow.wording.anchors import cohort_anchor, user_name
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import Evidence, claim
from crashflow.wording.phrases import (
    PARTS_OF_A_MODE,
    allowing_for,
    phrase,
    phrases,
    predicate,
    variable_names,
)
from crashflow.wording.quantities import counted, counted_rows, percent

RULES_PER_SCENARIO, RULES_FOR_SEVERITY = 3, 5
CLOUDS_PER_SUBSET = 3
HEADLINES = 3


def _number(value: Any) -> float | None:
    return None if pd.isna(value) else float(value)


def _selection_findings(selection: pd.DataFrame, subject: Subject) -> Iterator[Finding]:
    tested = selection[selection["rounds"] > 0]
    if tested.empty:
        return
    rejected = sorted(tested.loc[tested["decision"] == "rejected", "variable"])
    sentence = "Boruta kept every variable for the rules and the maps"
    if rejected:
        sentence = (
            f"Boruta kept {len(tested) - len(rejected)} of {counted(len(tested), 'variable')} for "
            f"the rules and the maps, and left out {variable_names(rejected, subject.labels)}"
        )
    yield Finding(f"{sentence}.", cohort_anchor(subject.name, "selection"))


def _rule_claim(rule: Any, base_share: float, subject: Subject) -> Finding | None:
    labels, noun = subject.labels, subject.noun
    basis = [
        f"Rule {rule.rule_id}",
        f"{rule.lift:.2f} times as often, 95% interval {rule.lift_low:.2f} to {rule.lift_high:.2f}",
    ]
    if not pd.isna(rule.years_tested) and rule.years_tested > 1:
        basis.append(f"holds in {rule.years_held} of {rule.years_tested} years")
    basis += [allowing_for(rule.adjusted_for, labels), "describes crashes, not risk per trip"]
    is_part = not PARTS_OF_A_MODE.isdisjoint(rule.antecedent)
    caution = " Crashes of other types may involve such road users too." * is_part
    finding = Finding(
        f"Of the {rule.matching:,} {noun} {phrases(rule.antecedent, labels, noun)}, {rule.count:,} "
        f"({percent(rule.confidence)}) {predicate(rule.consequent, labels, noun)}, against "
        f"{percent(base_share)} of all the {noun} in the study.{caution}",
        cohort_anchor(subject.name, "rules", rule.scenario),
        rule.count,
        " · ".join(basis),
        countermeasures=rule.remedies if isinstance(rule.remedies, list) else [],
        severe=_number(rule.severe),
    )
    evidence = Evidence("rules", rule.adjusted_p, [*rule.antecedent, rule.consequent])
    return claim(finding, evidence, subject)


def _by_severe(found: list[Finding]) -> list[Finding]:
    return sorted(found, key=lambda finding: -(finding.severe or 0))


def _scenario_claims(rules: pd.DataFrame, scenario: Any, subject: Subject) -> list[Finding]:
    """Word the weightiest findings, passing over those that mostly repeat an earlier one."""
    excess = rules["count"] * (1 - 1 / rules["lift"])
    # Severity is about lives, so a broad group goes first. Elsewhere a sharp pattern tells more.
    weight, most = rules["count"] * np.log(rules["lift"]) - excess, RULES_PER_SCENARIO
    if scenario.target == "severity":
        weight, most = excess, RULES_FOR_SEVERITY
    rules = rules.loc[weight.sort_values(ascending=False, kind="stable").index]
    found: list[Finding] = []
    named: list[set[str]] = []
    for rule in rules.itertuples():
        items = set(rule.antecedent)
        is_new = all(2 * len(items & earlier) <= len(items) for earlier in named)
        if is_new and (finding := _rule_claim(rule, scenario.share, subject)):
            found.append(finding)
            named.append(items)
    return found[:most]


def _no_rule(scenario: Any, any_rules: bool, subject: Subject) -> Finding:
    outcome = phrase(f"{scenario.target}={scenario.level}", subject.labels, subject.noun)
    reason = (
        "no rule stands out once chance, natural ties and the other variables are allowed for"
        if any_rules
        else "no rule meets the thresholds"
    )
    if scenario.target == "severity" and subject.recording.fatal_only:
        reason = "no rule can be trusted, since the records hold only fatal crashes"
    return Finding(
        f"For the {counted_rows(scenario.rows, subject.noun)} {outcome}, {reason}.",
        cohort_anchor(subject.name, "rules", scenario.scenario),
        scenario.rows,
        found=False,
    )


def _rule_findings(rules: pd.DataFrame, scenarios: pd.DataFrame, subject: Subject) -> list[Finding]:
    if scenarios.empty:
        reason = (
            "No rules were searched, as they need a target that varies and one more variable. "
            "Set `patterns.target`, or list more `variables`."
        )
        return [Finding(reason, cohort_anchor(subject.name, "patterns"), found=False)]
    found: list[Finding] = []
    leading: list[Finding] = []
    for scenario in scenarios.itertuples():
        own = rules[rules["scenario"] == scenario.scenario]
        claims = _scenario_claims(own[own["finding"]], scenario, subject)
        found += _by_severe(claims) or [_no_rule(scenario, len(own) > 0, subject)]
        claims = [one for one in claims if PARTS_OF_A_MODE.isdisjoint(one.items)]
        leading += claims if len(scenarios) == 1 else claims[:1]
    leading = _by_severe(leading)[:HEADLINES]
    return [replace(finding, headline=finding in leading) for finding in found]


def _cloud_findings(
    subset: Any, clouds: pd.DataFrame, measures: pd.DataFrame, maps: int, subject: Subject
) -> list[Finding]:
    """`subset` is a row of subsets.parquet, and `maps` the number of subsets that were searched."""
    anchor = cohort_anchor(subject.name, "mca", user_name(subset.name))
    group = f"the {counted_rows(subset.rows, subject.noun)} {subset.definition}".strip()
    found = []
    for number, members in clouds[clouds["cloud"] <= CLOUDS_PER_SUBSET].groupby("cloud"):
        items, cloud = list(members["variable"] + "=" + members["level"]), members.iloc[0]
        expected = f"about {cloud['expected']:,.0f}" if cloud["expected"] >= 1 else "fewer than one"
        conditions = phrases(items, subject.labels, subject.noun)
        finding = Finding(
            f"Among {group}, there were {cloud['together']:,} {conditions}. Chance and natural "
            f"ties alone would give {expected}.",
            anchor,
            cloud["together"],
            f"Cloud {number}, a group of conditions that occur together · tested within each year",
            countermeasures=list(measures.loc[measures["cloud"] == number, "countermeasure"]),
            severe=_number(cloud["severe"]),
        )
        if made := claim(finding, Evidence("clouds", cloud["adjusted_p"] * maps, items), subject):
            found.append(made)
    sentence = f"Among {group}, no group of conditions stands out, beyond chance and natural ties."
    if subset.skipped:
        sentence = f"There is no map of categories for {group}: {subset.skipped}."
    return _by_severe(found) or [Finding(sentence, anchor, subset.rows, found=False)]


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Word the top rules of each scenario, the top clouds of each subset, and the selection."""
    remedies = tables["patterns/countermeasures"].groupby("rule_id")["countermeasure"].agg(list)
    rules = tables["rules"].assign(remedies=tables["rules"]["rule_id"].map(remedies))
    yield from _rule_findings(rules, tables["scenarios"], subject)
    subsets, measures = tables["mca/subsets"], tables["patterns/cloud_countermeasures"]
    maps = (subsets["skipped"] == "").sum()
    for subset in subsets.itertuples():
        clouds, own = tables[f"mca/{subset.name}/clouds"], measures["subset"] == subset.name
        yield from _cloud_findings(subset, clouds, measures[own], maps, subject)
    yield from _selection_findings(tables["selection"], subject)
