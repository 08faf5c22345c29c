"""The severity study of each cohort: odds ratios, explanations, and the models compared."""

from collections.abc import Iterator

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.charts import severity as severity_charts
from crashflow.report.charts.explanations import (
    beeswarm,
    dependence_charts,
    importance_chart,
    interaction_charts,
    level_chart,
)
from crashflow.report.sections.regressions import Regressions
from crashflow.results.folder import Results
from crashflow.results.schemas.severity import SPLITS, TEST
from crashflow.wording.labels import readable
from crashflow.wording.models import MODEL_LABELS, model_phrase, outcome_phrase
from crashflow.wording.quantities import counted

MAIN_METRICS = ["roc_auc", "pr_auc", "accuracy", "precision", "recall", "specificity", "f1", "ece"]
IMBALANCE = {
    "threshold": "The classes were not resampled or weighted.",
    "weights": "The classes of the training rows were weighted to equal size.",
    "smote": "SMOTE evened out the classes of the training rows, inside each fold.",
}
DECISIONS = {
    "balanced": "A row is predicted to be in the class that is most likely relative to its base "
    "rate. That finds more of the severe cases, at the cost of accuracy.",
    "most_likely": "A row is predicted to be in its most likely class.",
}


class _Severity(Regressions):
    headers = {
        **Regressions.headers,
        "roc_auc": "AUC", "pr_auc": "Average precision", "ece": "Calibration error",
        "chi_squared": ("Chi-squared", ",.1f"), "cramers_v": "Cramér’s V", "crsh_id": "Crash",
        "probability": ("Probability", ".1%"), "shap": "Mean SHAP value",
    }  # fmt: skip

    def models(self, classes: pd.DataFrame) -> None:
        self.classes, self.metrics = classes, self.read("metrics")
        self.severest, self.tested_on = classes.loc[0, ["label", "tested_on"]]
        self.class_labels = classes.set_index("outcome")["label"].to_dict()
        self.chosen = self.metrics.loc[self.metrics["chosen"], "model"].iloc[0]
        self.explained = self.read("models").query("explained")["model"].item()
        self.words = dict.fromkeys(("outcome", "against", "prediction"), self.class_labels)
        self.words["model"] = MODEL_LABELS
        test = self.metrics[self.metrics["split"] == TEST].set_index(["model", "metric"])["value"]
        values = {
            "Chosen model": MODEL_LABELS[self.chosen],
            "Its AUC on the test rows": f"{test[self.chosen, 'roc_auc']:.3f}",
            "Penalised logistic regression’s": f"{test['logistic', 'roc_auc']:.3f}",
            "Calibration error": f"{test[self.chosen, 'ece']:.3f}",
        }
        if self.chosen == "logistic":
            del values["Penalised logistic regression’s"]
        self.tiles(values)
        self.odds(self.class_labels)
        for part in (self.logits, self.importance, self.explanations, self.comparison, self.method):
            part()

    def importance(self) -> None:
        importance = self.read("importance")
        shap, shuffled, impurity = (
            importance[importance["measure"] == name]
            for name in ("shap", "permutation", "impurity")
        )
        shap = shap.groupby("variable", as_index=False)[["value", "low", "high"]].mean()
        measures = {"Mean size of SHAP value": shap, "Rise in log loss\nwhen shuffled": shuffled}
        if trees := list(impurity["model"].unique()):
            model = self.explained if self.explained in trees else trees[0]
            title = f"Share of impurity decrease\n({MODEL_LABELS[model]})"
            measures[title] = impurity[impurity["model"] == model]
        self.heading(f"What one model has learnt: {model_phrase(self.explained)}", "explanations")
        self.text(
            "These charts are all of that model, which is a different fit from the odds ratios. It "
            "was tuned to predict, saw only the training rows, and is drawn towards no effect "
            "where the evidence is thin. So its curves are usually flatter than the odds ratios "
            "imply, and they have not been tested against chance. Quote the odds ratios."
        )
        caption = (
            "Shuffling is measured on the validation rows, with 95% intervals. Impurity flatters "
            "numbers and variables with many levels. Related variables share their credit. "
            "SHAP and shuffling count what a value is, and not whether it is known."
        )
        chart = importance_chart(measures, self.labels)
        self.figure("importance", "Importance of each variable", chart, caption)

    def explanations(self) -> None:
        importance, labels = self.read("importance"), self.labels
        tables = {name: self.read(name) for name in ("shap", "dependence", "ice", "interactions")}
        levels = self.read("shap_levels")
        explained = self.classes[self.classes["outcome"].isin(tables["shap"]["outcome"])]
        for number, one in enumerate(explained.itertuples(), 1):
            shap, dependence, ice, pairs = (t[t["outcome"] == one.outcome] for t in tables.values())
            sizes = importance[importance["outcome"] == one.outcome]
            order = list(sizes.sort_values("value", ascending=False)["variable"])
            later, words = number > 1, outcome_phrase(one.label)
            self.figure(
                f"beeswarm-{number}",
                f"What pushes single cases towards {words}",
                beeswarm(shap, order, labels),
                "Each dot is a training row. One on the right was pushed towards the class. "
                "Blue is any other level, or a low number, and grey is unknown.",
                folded=later,
            )
            self.figure(
                f"shap-levels-{number}",
                f"How far each level pushes towards {words}",
                level_chart(levels[levels["outcome"] == one.outcome], order, labels),
                "The mean SHAP value of the rows with the level, against the average row whose "
                "value is known. The line spans nine rows in ten. Numbers are cut into quarters.",
                folded=later,
            )
            self.figure(
                f"dependence-{number}",
                f"The probability of {words}, as one variable changes",
                dependence_charts(dependence, ice, "probability", "Probability", labels),
                "The dark line is the average (partial dependence). Each pale line is one row, "
                "with its other variables held as they were (ICE).",
                folded=later,
            )
            self.figure(
                f"centred-ice-{number}",
                f"The same curves for {words}, each starting from zero (centred ICE)",
                dependence_charts(dependence, ice, "centred", "Change", labels),
                "Where lines fan out, the variable matters more for some rows than for others.",
                folded=True,
            )
            if pairs["probability"].notna().any():
                title = f"The probability of {words}, as two variables change"
                chart = interaction_charts(pairs, labels)
                caption = "A cell is blank where hardly any training row has both levels."
                self.figure(f"pairs-{number}", title, chart, caption, folded=later)
        self.table("importances", "Every importance", importance, page_rows=0)
        self.table("shap-levels-table", "SHAP values by level", levels, page_rows=0)
        self.table("dependence-table", "Partial dependence", tables["dependence"], page_rows=0)

    def curves(self) -> None:
        curves = self.read("curves")
        if len(self.classes) == 2:
            curves = curves[curves["model"] != "base_rate"]
            curves["name"] = curves["model"].map(MODEL_LABELS)
            leading = [MODEL_LABELS[model] for model in dict.fromkeys([self.chosen, "logistic"])]
            caption = f"For the class “{self.severest}”. The other models are grey."
        else:
            curves = curves[curves["model"] == self.chosen]
            curves["name"] = [self.class_labels.get(n) or readable(n) for n in curves["outcome"]]
            leading, caption = list(curves["name"].unique()), "Each class against the others."
        chart = severity_charts.curve_charts(curves, leading)
        self.figure("curves", "Ranking and calibration on the test rows", chart, caption)

    def comparison(self) -> None:
        test, counts = self.metrics[self.metrics["split"] == TEST], self.read("confusion")
        self.heading("Does any model beat logistic regression?", "comparison")
        self.figure(
            "models",
            f"Each model on the test rows, from {self.tested_on}",
            severity_charts.auc_chart(test),
            "AUC is the chance that a case in a class is ranked above a case outside it. The "
            "95% intervals come from resampling crashes; those on the right are paired.",
        )
        wide = test.pivot(index="model", columns="metric", values="value")[MAIN_METRICS]
        wide = wide.sort_values("roc_auc", ascending=False).reset_index()
        scope = "All but accuracy are means over the classes."
        if len(self.classes) == 2:
            scope = f"Precision, recall and F1 are for the class “{self.severest}”."
        counts = counts[(counts["model"] == self.chosen) & (counts["split"] == TEST)]
        caption = (
            f"Test rows: {counts['count'].sum():,}. {scope} Their intervals are in tables.xlsx."
        )
        self.table("scores", "Measures on the test rows", wide, caption)
        self.curves()
        chart = severity_charts.confusion_chart(counts, self.class_labels)
        title = "What the chosen model predicts for the test rows"
        self.figure("confusion", title, chart, DECISIONS[self.cohort.severity.decision])
        self.table("metrics", "Every measure, on every split", self.metrics, page_rows=0)
        by_class = self.read("class_metrics")
        self.table("class-metrics", "Measures of each class", by_class, page_rows=0)

    def method(self) -> None:
        settings, split, tests = self.cohort.severity, self.read("split"), self.read("chi_squared")
        self.heading("Method", "method")
        self.text(
            f"The models use {counted(tests['selected'].sum(), 'variable')}, and none that is "
            "marked as following from the outcome, such as the number killed. The test rows "
            f"come from {self.tested_on}, and no crash has rows "
            "on both sides. Selection, tuning and calibration saw only training rows. "
            f"{IMBALANCE[settings.imbalance]} The model with the least log loss on the "
            "validation rows was chosen, unless logistic regression was within one standard "
            "error of it. The test rows played no part in that choice."
        )
        counts = pd.crosstab(split["outcome"], split["split"])
        counts = counts.loc[list(self.class_labels), list(SPLITS)].reset_index()
        levels = [
            ", ".join(self.labels.level(settings.outcome, level) for level in one)
            for one in self.classes["levels"]
        ]
        counts.insert(1, "levels", levels)
        self.table("classes", "The classes, and their rows in each split", counts)
        caption = (
            "Each dot is a setting, in the order tried, scored on held-out folds of the training "
            "rows. Lower is better, and the red one was kept."
        )
        trials, title = self.read("trials"), "Tuning: the log loss of every setting"
        self.figure(
            "tuning-plot", title, severity_charts.tuning_chart(trials), caption, folded=True
        )
        self.table("trials", "Every setting tried", trials, page_rows=0)
        self.table("tuning", "The settings that tuning chose", self.read("models"), folded=True)
        title = "Each variable against severity, alone"
        caption = "Pearson’s test on the training rows, strongest first, with numbers in fifths."
        self.table("chi-squared", title, tests, caption, folded=True)
        if len(pairs := self.read("associations")):
            caption = (
                "Pearson’s r for two numbers, Cramér’s V for two categories, and the correlation "
                "ratio for one of each."
            )
            chart = severity_charts.association_chart(pairs, self.labels)
            title = "How the variables go together"
            self.figure("associations", title, chart, caption, folded=True)
        if settings.score:
            title = f"The chosen model’s scores for {settings.score}"
            self.table("new-records", title, self.read("scores"), folded=True)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield a section for each cohort whose severity was modelled."""
    for name in study.cohorts_with("severity"):
        builder = _Severity(results, study, name, "severity")
        if len(classes := builder.read("classes")):
            builder.models(classes)
        yield builder.section(f"{readable(name)}: severity", "findings")
