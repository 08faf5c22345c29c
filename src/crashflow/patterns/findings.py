"""The pattern study in sentences, with candidate countermeasures."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from crashflow.cohorts.levels import usual_level
from crashflow.countermeasures import candidates
from crashflow.findings import Finding
from crashflow.labels import Labels
from crashflow.phrases import phrase, phrases, predicate
from crashflow.quantities import percent

RULES_PER_SCENARIO = 3
CLOUDS_PER_SUBSET = 3
HEADLINE_SCENARIOS = 3
REMEDIES_PER_RULE = 3


@dataclass(frozen=True)
class Wording:
    cohort: str
    noun: str
    labels: Labels
    measures: pd.DataFrame
    """The table of countermeasures."""
    road_user: str | None

    def remedies(self, items: Iterable[str], setting: Iterable[str] = ()) -> list[str]:
        return candidates(self.measures, _usual(items), self.road_user, setting=_usual(setting))

    def rule_remedies(self, rule: Any) -> list[str]:
        """Lead with what best suits the scenario itself, then what suits the whole rule."""
        every = partial(candidates, self.measures, mode=self.road_user, most=len(self.measures))
        whole = every(_usual([*rule.antecedent, rule.consequent]))
        leading = [name for name in every(_usual([rule.consequent])) if name in whole][:1]
        return list(dict.fromkeys(leading + whole))[:REMEDIES_PER_RULE]


def _usual(items: Iterable[str]) -> list[str]:
    pairs = (item.split("=", 1) for item in items)
    return [f"{variable}={usual_level(variable, level)}" for variable, level in pairs]


def selection_findings(selection: pd.DataFrame, target: str, wording: Wording) -> list[Finding]:
    tested = selection[selection["rounds"] > 0]
    if tested.empty:
        return []
    names = tested["variable"].map(wording.labels.variable).str.lower()
    confirmed, rejected = (names[tested["decision"] == one] for one in ("confirmed", "rejected"))
    subject = wording.labels.variable(target).lower()
    sentence = f"Variables clearly related to {subject}: {len(confirmed)} of {len(tested)}"
    if len(confirmed):
        sentence += f", led by {', '.join(confirmed[:3])}"
    if len(rejected):
        sentence += f". No better than chance, and left out: {', '.join(rejected)}"
    return [Finding(f"{sentence}.", f"{wording.cohort}-importance", found=len(confirmed) > 0)]


def _rule_finding(rule: Any, base_share: float, wording: Wording, headline: bool) -> Finding:
    labels = wording.labels
    basis = [
        f"Rule {rule.rule_id}",
        f"95% interval {rule.lift_low:.2f} to {rule.lift_high:.2f} times",
    ]
    if not pd.isna(rule.years_tested) and rule.years_tested > 1:
        basis.append(f"holds in {rule.years_held} of {rule.years_tested} years")
    return Finding(
        f"Of the {rule.matching:,} {wording.noun} {phrases(rule.antecedent, labels)}, "
        f"{rule.count:,} ({percent(rule.confidence)}) {predicate(rule.consequent, labels)}. "
        "That is "
        f"{rule.lift:.2f} times the {percent(base_share)} among all {wording.noun} in the study.",
        f"{wording.cohort}-rules-{rule.scenario}",
        rule.count,
        " · ".join([*basis, "describes crashes, not risk per trip"]),
        headline=headline,
        countermeasures=wording.rule_remedies(rule),
    )


def _distinct(rules: pd.DataFrame) -> list[Any]:
    """Return the first few rules, passing over those that mostly repeat an earlier one."""
    chosen: list[Any] = []
    for rule in rules.itertuples():
        shared = (len(set(rule.antecedent) & set(other.antecedent)) for other in chosen)
        if 2 * max(shared, default=0) <= len(rule.antecedent):
            chosen.append(rule)
    return chosen[:RULES_PER_SCENARIO]


def rule_findings(rules: pd.DataFrame, scenarios: pd.DataFrame, wording: Wording) -> list[Finding]:
    if scenarios.empty:
        reason = (
            "No rules were searched, as they need a target that varies and one more variable. "
            "Set `patterns.target`, or list more `variables`."
        )
        return [Finding(reason, f"{wording.cohort}-patterns", found=False, headline=True)]
    firm = rules[rules["finding"] & rules["top"]]
    leading = firm.drop_duplicates("scenario").nlargest(HEADLINE_SCENARIOS, "lift_low")["rule_id"]
    findings = []
    for scenario in scenarios.itertuples():
        chosen = _distinct(firm[firm["scenario"] == scenario.scenario])
        findings += [
            _rule_finding(rule, scenario.share, wording, rule.rule_id in set(leading))
            for rule in chosen
        ]
        if not chosen:
            outcome = phrase(f"{scenario.target}={scenario.level}", wording.labels)
            any_rules = (rules["scenario"] == scenario.scenario).any()
            reason = "stands out from chance" if any_rules else "meets the thresholds"
            findings.append(
                Finding(
                    f"For the {scenario.rows:,} {wording.noun} {outcome}, no rule {reason}.",
                    f"{wording.cohort}-rules-{scenario.scenario}",
                    scenario.rows,
                    found=False,
                    headline=firm.empty and scenario.rows >= scenarios["rows"].nlargest(2).min(),
                )
            )
    return findings


def cloud_findings(subset: Any, clouds: pd.DataFrame, wording: Wording) -> list[Finding]:
    """`subset` is a row of subsets.parquet."""
    evidence = f"{wording.cohort}-mca-{subset.name}"
    group = f"the {subset.rows:,} {wording.noun} {subset.definition}".strip()
    clouds = clouds[(clouds["cloud"] <= CLOUDS_PER_SUBSET) & ~clouds["obvious"]]
    if clouds.empty:
        sentence = (
            f"There is no map of {group}: {subset.skipped}."
            if subset.skipped
            else (
                f"Among {group}, no categories of note occur together more than chance would "
                "have it."
            )
        )
        return [Finding(sentence, evidence, subset.rows, found=False)]
    findings = []
    for number, members in clouds.groupby("cloud"):
        items = list(members["variable"] + "=" + members["level"])
        together, expected = members["together"].iloc[0], members["expected"].iloc[0]
        by_chance = f"about {expected:,.0f}" if expected >= 1 else "fewer than one"
        findings.append(
            Finding(
                f"Among {group}, there were {together:,} {phrases(items, wording.labels)}. If "
                f"these were unrelated, there would be {by_chance}.",
                evidence,
                together,
                f"Cloud {number} · a description, not a test",
                countermeasures=wording.remedies(items, setting=subset.items),
            )
        )
    return findings


def rule_countermeasures(rules: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    """Return rule_id and countermeasure, for each of the top rules that is a finding."""
    pairs = [
        (rule.rule_id, name)
        for rule in rules[rules["finding"] & rules["top"]].itertuples()
        for name in wording.rule_remedies(rule)
    ]
    return pd.DataFrame(pairs, columns=["rule_id", "countermeasure"], dtype="str")
