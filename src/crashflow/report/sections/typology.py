"""The crash types of each cohort, and their rule sets."""

from collections.abc import Iterator

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import CohortBuilder, pick
from crashflow.report.charts import typology as charts
from crashflow.results.folder import Results
from crashflow.wording.labels import readable
from crashflow.wording.models import outcome_phrase
from crashflow.wording.quantities import counted, percent

RULES_SHOWN = 2
SHARES = "share overall_share error test_error test_base_rate majority_error balanced_accuracy"
RULES = """cluster rule description prediction count error all_count all_error test_count hits
    hit_share test_base_rate p_value holds adjusted_p"""
COUNT_BY = {
    "elbow": "The fewest types that capture 95% of the most are kept, and the silhouette picks "
    "the method. The choice is ringed.",
    "silhouette": "The highest silhouette wins, and is ringed.",
}


class _Typology(CohortBuilder):
    headers = {
        "cluster": "Group", "traits": "Marked by", "description": "Conditions",
        "all_count": "Count, all rows", "all_error": ("Error, all rows", ".1%"),
        "hits": "Of them in the class", "hit_share": ("Their share", ".1%"),
        "low": ("From", ".1%"), "high": ("To", ".1%"),
        "pruning_confidence": ("Pruning confidence", "g"), "adjusted_p": ("Adjusted p", "p"),
        **{name: (readable(name), ".1%") for name in SHARES.split()},
    }  # fmt: skip
    words = {"cluster": charts.group_name}

    def types(self, clusters: pd.DataFrame) -> None:
        profiles, candidates, points = map(self.read, ("profiles", "candidates", "projection"))
        settings, chosen = self.cohort.typology, candidates.query("chosen").iloc[0]
        caption = f"Counts are {self.noun}. Brackets give the share of the type that has the level."
        headers = {}
        if len(classes := self.read("classes")):
            headers["severe_share"] = (f"“{classes['label'][0]}”", ".1%")
            caption += " From and To bound the share in the most severe class."
            caption += f" In all the types together it is {percent(classes['share'][0], 1)}."
        marks = profiles[profiles["trait"]]
        words = (marks["variable"] + "=" + marks["level"]).map(self.labels.item)
        traits = (words + " (" + marks["share"].map(percent) + ")").groupby(marks["cluster"])
        clusters["traits"] = clusters["cluster"].map(traits.agg("; ".join))
        clusters = clusters.drop(columns=["p_value", "severe"]).dropna(axis=1, how="all")
        self.table(
            "types",
            f"The {len(clusters)} types",
            clusters,
            caption,
            headers=headers,
            totals="count",
        )
        self.figure(
            "profiles",
            "What sets each type apart",
            charts.profile_chart(profiles, self.labels),
            "The share of each type that has the level. Blue is above the cohort’s share and "
            "orange below it.",
        )
        caption = (
            f"{len(points):,} of the {self.noun}. Types that overlap here may differ on further "
            "axes."
        )
        chart = charts.projection_chart(points)
        self.figure("map", "The types on their two main axes", chart, caption)
        defining = profiles.loc[profiles["defining"], "variable"].nunique()
        choice = "The config sets their number." if settings.types else COUNT_BY[settings.count_by]
        if not settings.types and chosen["types"] == settings.max_types:
            choice += f" {settings.max_types} is the most types tried, so more might fit better."
        self.figure(
            "choice",
            f"Why {chosen['types']} types ({charts.METHOD_LABELS[chosen['method']]})",
            charts.choice_chart(candidates),
            f"The types are formed from {counted(defining, 'variable')}, never from severity. "
            "The information is what the types tell about those variables, beyond what any one of "
            f"them tells by itself. {choice}",
        )
        self.table("levels", "Every level in every type", profiles, page_rows=0)

    def rules(self, rule_sets: pd.DataFrame) -> None:
        classes, rules, settings = self.read("classes"), self.read("rules"), self.cohort.typology
        class_labels = classes.set_index("outcome")["label"]
        self.words = self.words | {"prediction": class_labels, "default": class_labels}
        severe = rules[rules["prediction"] == classes["outcome"][0]]
        surest = severe.sort_values("p_value", kind="stable").groupby("cluster").head(RULES_SHOWN)
        surest = surest.sort_values(["holds", "test_count"], ascending=False, kind="stable")
        self.heading("Rules for severity, in each type", "severity-rules")
        self.text(
            f"For all the {self.noun} and for each type, a random forest picks up to "
            f"{counted(settings.rule_variables, 'variable')}, and C5.0 learns rules (pruning "
            f"confidence {settings.pruning_confidence:g}). Neither sees the test rows, "
            f"which come from {classes['tested_on'][0]}. Where C5.0 finds no rule for the most "
            "severe class, it prunes less, and failing that weights the classes equally. Such a "
            "rule marks a raised share, and its error may be above 50%."
        )
        self.table(
            "rules",
            f"Each group’s surest rules for {outcome_phrase(classes['label'][0])}",
            pick(surest, "cluster description count error all_error test_count test_error holds"),
            "Count is the matching rows among those that C5.0 learnt from, and error the share of "
            "them in another class. A rule holds if its class is clearly more common among the "
            "group’s matching test rows than among its other test rows (Fisher’s test, at a false "
            "discovery rate of 5%). That alone is no finding: another variable may be at work.",
        )
        hits = (rules["test_count"] * (1 - rules["test_error"])).round()
        self.table(
            "all-rules",
            "Every rule",
            pick(rules.assign(hits=hits.astype("Int64"), hit_share=1 - rules["test_error"]), RULES),
            folded=True,
            page_rows=1000,
        )
        title = "How well each rule set predicts the test rows"
        caption = "Majority error is that of always naming the most common class."
        self.table("rule-sets", title, rule_sets, caption, folded=True)
        if len(importance := self.read("importance")):
            self.figure(
                "importance",
                "Which variables predict severity in each type",
                charts.importance_grid(importance, self.labels),
                "The rise in a random forest’s held-out log loss when the variable is shuffled.",
                folded=True,
            )


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield a section for each cohort whose types were sought."""
    for name in study.cohorts_with("typology"):
        builder = _Typology(results, study, name, "typology")
        if len(clusters := builder.read("clusters")):
            builder.types(clusters)
        if len(rule_sets := builder.read("rule_sets")):
            builder.rules(rule_sets)
        yield builder.section(f"{readable(name)}: crash types", "findings")
