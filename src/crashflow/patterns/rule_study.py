"""A cohort's rules, with what is reported beside them: thresholds, items and each year's lift."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from crashflow.cohorts.levels import categorical_view
from crashflow.config.patterns import RuleSettings
from crashflow.patterns.inputs import PatternRows
from crashflow.patterns.items import Items
from crashflow.patterns.rules import RULE_COLUMNS, SCENARIO_COLUMNS, mine_rules, plan_scenarios
from crashflow.result_tables import typed

LEAST_MATCHING_IN_A_YEAR = 5
YEAR_COLUMNS = {
    "rule_id": "str",
    "year": "int64",
    "count": "int64",
    "matching": "int64",
    "lift": "float64",
}


class RuleStudy(NamedTuple):
    rules: pd.DataFrame
    scenarios: pd.DataFrame
    frequencies: pd.DataFrame
    rule_years: pd.DataFrame


def rules_by_year(rows: pd.DataFrame, years: pd.Series, rules: pd.DataFrame) -> pd.DataFrame:
    """Return each rule's lift in each year that has enough matching rows."""

    def has(item: str) -> np.ndarray:
        variable, level = item.split("=", 1)
        return (rows[variable] == level).to_numpy()

    tables = [typed(YEAR_COLUMNS)]
    for rule in rules.itertuples():
        matching, hit = (
            np.all([has(item) for item in rule.antecedent], axis=0),
            has(rule.consequent),
        )
        flags = pd.DataFrame(
            {"count": matching & hit, "matching": matching, "hits": hit, "rows": True}
        )
        sums = flags.groupby(years.to_numpy(float, na_value=np.nan)).sum()
        sums = sums[(sums["matching"] >= LEAST_MATCHING_IN_A_YEAR) & (sums["hits"] > 0)]
        lift = sums["count"] / sums["matching"] / (sums["hits"] / sums["rows"])
        tables.append(sums.assign(rule_id=rule.rule_id, lift=lift).reset_index(names="year"))
    return typed(YEAR_COLUMNS, pd.concat(tables))


def item_frequencies(rows: pd.DataFrame) -> pd.DataFrame:
    items = Items.of(rows)
    return items.table.assign(count=items.indicator.sum(axis=1), share=items.indicator.mean(axis=1))


def study_rules(cohort: PatternRows, settings: RuleSettings, rejected: frozenset[str]) -> RuleStudy:
    rows = categorical_view(cohort.table)
    frequencies = item_frequencies(rows.drop(columns=list(rejected)))
    rules, scenarios = typed(RULE_COLUMNS), typed(SCENARIO_COLUMNS)
    if cohort.target and cohort.predictors:
        settings = settings.model_copy(update={"target": cohort.target})
        scenarios = plan_scenarios(rows[cohort.target], settings)
        rules = mine_rules(rows, settings, rejected, cohort.crash_ids)
    years = cohort.cohort_rows.get("year")
    by_year = rules_by_year(rows, years, rules.iloc[:0] if years is None else rules[rules["top"]])
    held = (by_year["lift"] > 1).groupby(by_year["rule_id"])
    rules = rules.assign(
        years_held=rules["rule_id"].map(held.sum()).astype("Int64"),
        years_tested=rules["rule_id"].map(held.size()).astype("Int64"),
    )
    return RuleStudy(rules, scenarios.assign(target=cohort.target or ""), frequencies, by_year)
