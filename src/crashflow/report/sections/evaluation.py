"""The evaluation: each measure's effects, the checks on them, and what became of each project."""

from collections.abc import Iterator

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import Headers, SectionBuilder, pick
from crashflow.report.charts.evaluation import LARGEST_SHOWN, effects_chart, years_chart
from crashflow.results.folder import Results
from crashflow.wording.effects import LEAST_EXPECTED, LEFT_OUT, crash_words

MOST_CHARTED = 3
CHANGE = "change change_low change_high"
METHODS = {
    "empirical_bayes": "Empirical Bayes",
    "comparison_group": "Before-after, with the town's trend",
    "naive": "Plain before-after",
}
STATUSES = {"evaluated": "Evaluated"} | {name: why.capitalize() for name, why in LEFT_OUT.items()}
HEADERS: Headers = {
    "sites": "Places",
    "before": "Crashes before",
    "observed": "Crashes after",
    "expected": ("Expected after", ",.1f"),
    "cmf": ("Factor", ".2f"),
    "low": ("95% from", ".2f"),
    "high": ("95% to", ".2f"),
    "error": ("Standard error", ".3f"),
    "change": ("Change", "+z.0%"),
    "change_low": ("Change, 95% from", "+z.0%"),
    "change_high": ("Change, 95% to", "+z.0%"),
    "placebo_change": ("Placebos' change", "+z.0%"),
    "naive": ("Plain before-after factor", ".2f"),
    "placebo_cmf": ("Placebos' mean", ".2f"),
    "placebo_low": ("95% of placebos from", ".2f"),
    "placebo_high": ("95% of placebos to", ".2f"),
    "placebo_covered": ("Placebos whose interval holds 1", ".0%"),
    "years_before": ("Years before", ".1f"),
    "years_after": ("Years after", ".1f"),
    "sites_needed": ("Places needed", ",.0f"),
    "years_needed": ("Or years needed after", ",.0f"),
    "row": ("Row of the file", "d"),
    "road": "Matched to",
}


class _Evaluation(SectionBuilder):
    headers = HEADERS

    def __init__(self, results: Results, study: Study) -> None:
        super().__init__(results, study, "evaluation")
        self.words = {"method": METHODS, "status": STATUSES}

    def effects(self, effects: pd.DataFrame) -> None:
        is_all = effects["crashes"] == "all"
        groups = [crash_words(group, self.labels).capitalize() for group in effects["crashes"]]
        effects = effects.assign(crashes=pd.Series(groups).mask(is_all, "All crashes"))
        changes = {
            "cmf": "change",
            "low": "change_low",
            "high": "change_high",
            "placebo_cmf": "placebo_change",
        }
        effects = effects.join(effects[list(changes)].rename(columns=changes) - 1)
        naive = effects.loc[effects["method"] == "naive", ["measure", "crashes", "cmf"]]
        is_shown = is_all | (effects["expected"] >= LEAST_EXPECTED)
        ours = effects[is_shown & (effects["method"] == "empirical_bayes")]
        ours = ours.merge(naive.rename(columns={"cmf": "naive"}))
        self.table(
            "effects",
            "The effect of each measure",
            pick(ours, f"measure crashes sites before observed expected {CHANGE} cmf naive"),
            "Expected is what the places would have had with nothing built, going by their own "
            "records and by untreated places in the same months. A factor of 0.80 means 20% fewer "
            "crashes than that. The plain figure compares crashes a year before and after, which "
            "flatters places that were picked for bad years. Of many rows, a few will stray from 1 "
            "by chance.",
        )
        largest = ours.drop_duplicates("measure").nlargest(MOST_CHARTED, "expected")["measure"]
        years = self.read("years")
        for number, measure in enumerate(largest, 1):
            chart = effects_chart(ours[ours["measure"] == measure])
            caption = f"Anything beyond {LARGEST_SHOWN:g} is drawn at the edge."
            self.figure(
                f"chart-{number}", f"{measure}: the effect by kind of crash", chart, caption
            )
            chart = years_chart(years[years["measure"] == measure])
            caption = "The two are scaled to agree over the years before the first project."
            self.figure(
                f"years-{number}", f"{measure}: crashes by year", chart, caption, folded=True
            )
        placebos = "placebo_change placebo_low placebo_high placebo_covered"
        self.table(
            "placebos",
            "Each method on all crashes, and on places where nothing was built",
            pick(effects[is_all], f"measure method change cmf low high {placebos}"),
            f"Each of {self.read('summary')['placebo_draws'].iloc[0]} placebos is a set of "
            "untreated places with as many crashes before as the treated ones, given the same "
            "dates. A sound method finds a factor near 1 there, and an interval that holds 1 about "
            "95% of the time.",
        )
        self.table(
            "needs",
            "What it would take to show a fall of 20%",
            pick(ours, "measure crashes sites sites_needed years_after years_needed"),
            "With that many such places, or that many years after the work, four studies in five "
            "would show it. Where no years are given, more years alone would not do.",
            folded=True,
        )
        self.table("methods", "Every effect by every method", effects, page_rows=0)
        places = self.read("places").drop(columns="place")
        caption = "One place has too few crashes to say whether its own project worked."
        self.table("places", "The evaluated places", places, caption, folded=True)

    def projects(self) -> None:
        rows = pick(self.read("projects"), "row name measure built status road")
        counts = {"Projects": len(rows)} | rows["status"].map(STATUSES).value_counts().to_dict()
        caption = " ".join(f"{status}: {count:,}." for status, count in counts.items())
        caption += f" A road is nearby within {self.read('summary')['snap_m'].item():g} m."
        title = "What became of each project"
        self.table("projects", title, rows, caption, folded=True, page_rows=1000)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the evaluation, if the study lists built projects."""
    if "evaluation/findings" not in results:
        return
    builder = _Evaluation(results, study)
    if len(effects := builder.read("effects")):
        builder.effects(effects)
    builder.projects()
    yield builder.section("Whether built projects worked", "findings")
