"""The pattern study of each cohort: Boruta, rules and MCA."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import CohortBuilder, pick
from crashflow.report.charts.mca import cloud_map, factor_map, scree_chart
from crashflow.report.charts.rules import frequency_chart, importance_chart, rule_graph
from crashflow.results.folder import Results
from crashflow.wording.anchors import cohort_anchor, user_name
from crashflow.wording.labels import readable
from crashflow.wording.quantities import counted, percent

CLOUDS_SHOWN = 3
FACTOR_MAP = (
    "Colour is the larger of a category's contributions to the two axes. The largest are named."
)
CLOUD_MAP = (
    "A cloud is a group of categories that lie in one direction and occur together. Clouds are "
    "found on up to five axes, and drawn on the two that show them best."
)
CLOUD_MEMBERS = (
    "A cloud is a group of categories that occur together. Squared loading is the share of a "
    "category's variance that the axes hold. Correlation is with the cloud's direction; its p "
    "describes and does not test. Adjusted p tests the cloud by crash and within each year, beyond "
    "natural ties, and allows for the search."
)
TOP_RULES = "rule_id conditions count matching support confidence lift lift_low lift_high q_value"


def _why_no_finding(rule: Any) -> str:
    if rule.finding:
        return ""
    if not rule.productive:
        return "Not clearly more than a simpler rule, or rests on unknown values"
    if pd.isna(rule.adjusted_p):
        return "A natural tie, or too far down the list to be checked"
    return "Could be chance, once the year, other variables and the search are allowed for"


class _Patterns(CohortBuilder):
    headers = {
        "rule_id": "Rule", "support": ("Support", ".1%"), "confidence": ("Confidence", ".1%"),
        "lift": ("Lift", ".2f"), "lift_low": ("Lift from", ".2f"), "lift_high": ("Lift to", ".2f"),
        "improvement_p": ("Improvement p", "p"), "median_z": ("Median z", ".1f"),
        "adjusted_p": ("Adjusted p", "p"), "obvious": "Natural tie",
        "percent": ("Inertia (%)", ".1f"), "cumulative_percent": ("Cumulative (%)", ".1f"),
        "benzecri_percent": ("Benzécri (%)", ".1f"), "r2": "R²", "active": "Shapes the axes",
        "squared_loading": ("Squared loading", ".2f"), "correlation": ("Correlation", ".2f"),
        "together": "With all of them", "expected": ("By chance and natural ties", ",.1f"),
    }  # fmt: skip

    def selection(self, selection: pd.DataFrame) -> None:
        if (importance := self.read("selection_importance")).empty:
            reason = "had too little data" if self.cohort.patterns.select else "is turned off"
            self.note(f"The selection of variables {reason}, so all of them are kept.")
            return
        self.heading("Which variables matter")
        self.figure(
            "importance",
            "Importance of each variable, beside shuffled copies",
            importance_chart(importance, selection, self.labels),
            f"Boruta, {importance['round'].max()} rounds. Importance is how much worse a forest "
            "predicts rows that it has not seen once the variable is shuffled. A variable is "
            "confirmed if it keeps beating the best shuffled copy. Only rejected ones are left "
            "out.",
        )
        tested = selection.loc[selection["rounds"] > 0, "decision"]
        caption = (
            "Hits are rounds in which the variable beat every shuffled copy. "
            f"Tested: {len(tested):,}. Kept: {(tested != 'rejected').sum():,}."
        )
        self.table("selection", "Boruta's decisions", selection, caption, folded=True)

    def scenario(self, scenario: Any, rules: pd.DataFrame) -> None:
        outcome = self.labels.item(f"{scenario.target}={scenario.level}")
        exhibit, top = f"rules-{scenario.scenario}", rules[rules["top"] | rules["finding"]]
        self.heading(f"Scenario {scenario.scenario}. {outcome}", exhibit)
        self.text(
            f"{scenario.rows:,} {self.noun} ({percent(scenario.share, 1)}). A rule needs at least "
            f"{scenario.least_rows:,} of them (support {percent(scenario.support, 1)}) and a "
            f"confidence of {percent(scenario.confidence, 1)}"
            f"{', set from the data' if scenario.automatic else ''}. "
            f"Rules that qualify: {len(rules):,}; not redundant: {(~rules['redundant']).sum():,}; "
            f"findings: {rules['finding'].sum():,}."
        )
        if top.empty:
            return
        title, shown = f"The top rules for “{outcome}”", pick(top, f"{TOP_RULES} finding")
        if (top["years_tested"] > 1).any():
            held, tested = top["years_held"].astype("str"), top["years_tested"].astype("str")
            shown["years_held"] = held + " of " + tested
        if not top["finding"].all():
            shown["why_not"] = [_why_no_finding(rule) for rule in top.itertuples()]
        caption = "Lines join each rule to its conditions. A circle's area is the rule's count."
        self.figure(f"{exhibit}-graph", title, rule_graph(top, self.labels), caption)
        caption = "Rules that beat their simpler rivals come first, then others, each by lift."
        self.table(f"{exhibit}-top", title, shown, caption)

    def rules(self, scenarios: pd.DataFrame) -> None:
        rules, settings, noun = self.read("rules"), self.cohort.patterns, self.noun
        rules.insert(1, "conditions", rules["antecedent"].map(self.labels.items))
        self.heading("How to read the rules")
        self.text(
            f"A rule names up to {counted(settings.max_items, 'condition')}. Its confidence is the "
            f"share of the {noun} that meet it (Matching) that also fall in the scenario (Count). "
            f"Its lift is that share over the scenario's share of all {noun}, and is at least "
            f"{settings.min_lift:g}. q is Fisher's p, corrected for every rule that was searched. "
            "To be a finding, each of a rule's conditions must clearly add to the others, among "
            "known values, with crashes as the unit. It must keep half of what it adds once the "
            "year and the other variables are allowed for, and go beyond natural ties, such as "
            "that of summer and daylight. If nothing were related, the chance of any finding "
            f"would be at most {percent(settings.alpha)}."
        )
        self.note(
            "Rules describe the crashes that happened. They do not say how risky a trip is, or "
            "what caused a crash. Countermeasures are candidates for an engineer to assess."
        )
        chart = frequency_chart(self.read("item_frequencies"), self.labels, noun)
        self.figure("items", "The commonest conditions", chart, folded=True)
        for scenario in scenarios.itertuples():
            self.scenario(scenario, rules[rules["scenario"] == scenario.scenario])
        if len(measures := self.read("patterns/countermeasures")):
            lists = measures.groupby("rule_id", sort=False)["countermeasure"].agg("; ".join)
            rows = rules[["rule_id", "conditions"]].merge(lists.rename("to_consider").reset_index())
            self.table("remedies", "Candidate countermeasures for each finding", rows, folded=True)
        if (years := self.read("rule_years"))["year"].nunique() > 1:
            caption = "A rule holds in a year if its lift there is above 1."
            self.table("rule-years", "The top rules, year by year", years, caption, page_rows=0)
        rules["consequent"] = rules["consequent"].map(self.labels.item)
        everything = rules.drop(
            columns=["antecedent", "scenario", "top", "searched", "adjusted_for"]
        )
        self.table("all-rules", "Every rule", everything, page_rows=0)

    def subset(self, subset: Any) -> None:
        exhibit, labels = f"mca-{user_name(subset.name)}", self.labels
        from_scenario = self.cohort.patterns.mca is None and len(subset.items)
        title = labels.item(subset.items[0]) if from_scenario else readable(subset.name)
        self.heading(f"Map of categories. {title}", exhibit)
        if subset.skipped:
            return
        eigenvalues, categories, variables, clouds = (
            self.read(f"mca/{subset.name}/{table}")
            for table in ("eigenvalues", "categories", "variables", "clouds")
        )
        clouds = clouds[clouds["cloud"] <= CLOUDS_SHOWN]
        categories = categories.dropna(axis=1, how="all")
        group = f"{subset.rows:,} {self.noun} {subset.definition}".strip()
        origin = f", the rows of rule {subset.rule_id}" if subset.rule_id else ""
        rare = (
            f" Unknown levels, and those under {subset.rare_share:.0%} of the rows, do not shape "
            "the axes and are not drawn."
        )
        self.text(
            f"A multiple correspondence analysis of {group}{origin}, on "
            f"{counted(categories['variable'].nunique(), 'other variable')}. Categories that lie "
            "in the same direction from the centre tend to occur together, and such a group is "
            f"called a cloud.{'' if subset.all_levels else rare}"
        )
        if "coordinate_2" in categories:
            chart = factor_map(categories, eigenvalues, labels)
            self.figure(f"{exhibit}-map", "Factor map", chart, FACTOR_MAP)
            if len(clouds):
                chart = cloud_map(categories, clouds, eigenvalues, labels)
                self.figure(f"{exhibit}-cloud-map", "The top clouds", chart, CLOUD_MAP)
        if len(members := clouds.drop(columns=["together", "expected", "severe"])):
            items = (clouds["variable"] + "=" + clouds["level"]).groupby(clouds["cloud"])
            counts = clouds.assign(conditions=items.transform(labels.items)).drop_duplicates(
                "cloud"
            )
            counts = pick(counts, "cloud conditions together expected adjusted_p")
            self.table(f"{exhibit}-counts", "How often each cloud's conditions meet", counts)
            self.table(
                f"{exhibit}-clouds",
                "Members of the top clouds",
                members,
                CLOUD_MEMBERS,
                folded=True,
            )
        scree, total = scree_chart(eigenvalues), eigenvalues["eigenvalue"].sum()
        self.figure(f"{exhibit}-scree", "Inertia of each dimension", scree, folded=True)
        caption = f"Eigenvalues are raw, and add up to a total inertia of {total:.3f}."
        self.table(f"{exhibit}-eigenvalues", "Eigenvalues", eigenvalues, caption, folded=True)
        by_axis = variables.sort_values(["dimension", "r2"], ascending=[True, False])
        title = "How closely each variable follows each dimension"
        self.table(f"{exhibit}-variables", title, by_axis, folded=True)
        title = "Coordinates and contributions"
        self.table(f"{exhibit}-categories", title, categories, page_rows=0)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield a section for each cohort whose patterns were sought."""
    for name in study.cohorts_with("patterns"):
        builder = _Patterns(results, study, name)
        if len(selection := builder.read("selection")):
            builder.selection(selection)
        if len(scenarios := builder.read("scenarios")):
            builder.rules(scenarios)
        for subset in builder.read("mca/subsets").itertuples():
            builder.subset(subset)
        anchor = cohort_anchor(name, "patterns")
        yield builder.section(f"{readable(name)}: patterns", "patterns/findings", name=anchor)
