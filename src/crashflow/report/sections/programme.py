"""The programme: the best set for the budget, each place's options, and the figures' sources."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import Headers, pick
from crashflow.report.charts.programme import spending_chart
from crashflow.report.lasting import doubtful_hotspots
from crashflow.report.place_builder import PlaceBuilder
from crashflow.results.folder import Results
from crashflow.wording.findings import Finding, findings_table
from crashflow.wording.programme import about, are_rebuilt, harm_words, money, part_of

MOST_PLACES, MOST_AT_A_PLACE = 10, 3
REASONS = {"problem": "Over-represented", "harm": "Much of the harm", "own": "Your own option"}
MONEY = ",.0f"
HEADERS: Headers = {
    "name": "Place",
    "acts_on": "Where",
    "answers": "Why",
    "check": "Assumes (confirm on site)",
    "rebuilt": "Rebuilt during the records",
    "recorded_crashes": "Target crashes recorded",
    "target_crashes": ("Target crashes a year", ",.2f"),
    "cmf": ("CMF", ".2f"),
    "second_cmf": ("Second CMF", ".2f"),
    "added_a_year": ("Other crashes added a year", ",.2f"),
    "prevented_a_year": ("Crashes prevented a year, less any added", ",.3f"),
    "prevented_low": ("Crashes, 95% from", ",.2f"),
    "prevented_high": ("Crashes, 95% to", ",.2f"),
    "harm_prevented_low": ("95% from", ",.3f"),
    "harm_prevented_high": ("95% to", ",.3f"),
    "service_life_years": ("Life (years)", "d"),
    "benefit": ("Benefit", MONEY),
    "cost": ("Cost", MONEY),
    "upkeep": ("Upkeep over its life", MONEY),
    "benefit_cost_ratio": ("Benefit ÷ cost", ",.1f"),
    "ratio_low": ("Ratio, 95% from", ",.1f"),
    "ratio_high": ("Ratio, 95% to", ",.1f"),
    "break_even_cost": ("Break-even cost", MONEY),
    "break_even_low": ("Break-even, 95% from", MONEY),
    "break_even_high": ("Break-even, 95% to", MONEY),
    "length_m": ("Length (m)", ",.0f"),
    "cmf_severities": "Severities",
    "cmf_source": "Source of the CMF",
    "life_source": "Source of the life",
    "cost_source": "Source of the cost",
    **dict.fromkeys(("cost_year", "price_year"), ("Price year", "d")),
    "severity": "Worst injury",
}
SHOWN = "name measure acts_on answers check prevented_a_year harm_prevented_a_year"
FURTHER = """harm_prevented_low harm_prevented_high prevented_low prevented_high recorded_crashes
    target_crashes cmf added_a_year service_life_years benefit cost upkeep benefit_cost_ratio
    ratio_low ratio_high break_even_cost break_even_low break_even_high chosen rebuilt
    length_m longitude latitude place_id site_id"""


def leading_options(options: pd.DataFrame) -> pd.DataFrame:
    """Return each place's first few measures, each at its best site."""
    return (
        options.drop_duplicates(["place_id", "measure"]).groupby("place_id").head(MOST_AT_A_PLACE)
    )


def with_programme_advice(places: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Give the places that the programme appraised its measures, so that the report agrees."""
    if "programme/options" not in results:
        return places
    leading = leading_options(results["programme/options"]).groupby("place_id")["measure"].agg(list)
    diagnosed = set(results.columns("diagnosis/places", ["place_id"])["place_id"])
    rows = zip(places["place_id"], places["countermeasures"], strict=True)
    advice = [leading.get(key, []) if key in diagnosed else names for key, names in rows]
    return places.assign(countermeasures=pd.Series(advice, places.index, object))


class _Programme(PlaceBuilder):
    def __init__(self, results: Results, study: Study) -> None:
        super().__init__(results, study, "programme")
        self.summary: Any = next(self.read("summary").itertuples())
        fatal_only = results["records/source"]["fatal_only"].any()
        self.noun = harm_words(self.summary.harm, self.labels, fatal_only)
        harm = (f"{self.noun.capitalize()} prevented a year", ",.3f")
        if self.noun == "crashes":
            harm = ("Crashes of any severity prevented a year", ",.3f")
        self.headers = {**HEADERS, "harm_prevented_a_year": harm}
        year = f" of {self.summary.price_year:.0f}" if pd.notna(self.summary.price_year) else ""
        self.money_words = (
            self.summary.currency + year if self.summary.currency else "your currency"
        )

    def _why(self, option: Any) -> str:
        if option.reason in ("general", "own"):
            return REASONS.get(option.reason, "Suits such a place")
        variable, _, level = option.answers[0].partition("=")
        words = (
            self.labels.level(variable, level) if level != "yes" else self.labels.variable(variable)
        )
        return f"{REASONS[option.reason]}: {words.lower()}"

    def _titled(self, title: str, rows: pd.DataFrame) -> str:
        has_money = rows[["cost", "benefit"]].notna().any(axis=None)
        return f"{title} ({self.money_words})" if has_money else title

    def counts(self, options: pd.DataFrame) -> None:
        counts = {
            "Diagnosed places": self.summary.places,
            "With an option": options["place_id"].nunique(),
            "Options": len(options),
            "With a cost": options["cost"].count(),
            "At typical prices": options["is_table_cost"].sum(),
            "At rebuilt sites": are_rebuilt(options).sum(),
        }
        self.tiles({label: f"{count:,}" for label, count in counts.items() if count}, "counts")

    def chosen(self, chosen: pd.DataFrame) -> None:
        total = chosen.sum(numeric_only=True)
        ratio = total["benefit"] / (total["cost"] + total["upkeep"])
        is_priced = total["benefit"] and not total["is_table_cost"]
        returns = f" Benefit ÷ cost, with upkeep: {about(ratio)}." if is_priced else ""
        columns = "name measure acts_on check cost prevented_a_year harm_prevented_a_year"
        aim = {"net_benefit": "benefit less cost", "harm": f"{self.noun} prevented"}
        self.table(
            "chosen",
            self._titled("The best set for the budget", chosen),
            pick(chosen, f"{columns} benefit_cost_ratio"),
            f"Budget: {money(self.summary.budget, self.summary.currency)}. Measures: "
            f"{len(chosen):,}. Places: {chosen['place_id'].nunique():,}.{returns} "
            f"No other set of the options with a cost gives more {aim[self.summary.aim]} over "
            "their lives. These rows add up: at one site, a measure is credited only with crashes "
            "that the longer-lived ones leave. Measures without a cost may do more: see below.",
            page_rows=25,
            totals="cost prevented_a_year harm_prevented_a_year",
        )

    def curve(self, curve: pd.DataFrame, chosen: pd.DataFrame) -> None:
        self.figure(
            "curve",
            f"{self.noun.capitalize()} prevented against money spent",
            spending_chart(curve, chosen, self.noun, self.money_words),
            "Each point is the best set for that sum, among the options that have a cost. The "
            "curve ends where no further option is worth adding.",
        )

    def options(self, options: pd.DataFrame) -> None:
        options = options.assign(answers=list(map(self._why, options.itertuples())))
        parts = map(part_of, options["name"], options["acts_on"])
        options["acts_on"] = [part[:1].upper() + part[1:] or "All of it" for part in parts]
        places = self.results.columns("diagnosis/places", ["place_id", "asked"])
        shown = places["place_id"][places["asked"] | (places.index < MOST_PLACES)]
        leading = leading_options(options[options["place_id"].isin(shown)])
        leading = leading if len(leading) else leading_options(options)
        self.table(
            "options",
            self._titled("The first measures to look at, place by place", leading),
            pick(leading, f"{SHOWN} break_even_cost cost benefit_cost_ratio rebuilt"),
            "Each row stands alone, so rows do not add up. The records cannot show all that is at "
            "a place: a row holds only if the site visit confirms its condition. Every option, "
            "with its intervals, is in tables.xlsx.",
        )
        title = self._titled("Every option", options)
        self.table("all", title, pick(options, f"{SHOWN} {FURTHER}"), page_rows=0)

    def sources(self, options: pd.DataFrame) -> None:
        measures = self.read("countermeasures").rename(columns={"name": "measure"})
        used = measures[measures["measure"].isin(options["measure"]) & measures["cmf"].notna()]
        used = used.assign(
            acts_on=[
                " or ".join(map(self.labels.item, row.target)) or "Any crash"
                for row in used.itertuples()
            ],
            cost_per=used["cost_per"].where(used["cost"].notna()),
        )
        columns = """measure cmf acts_on cmf_crashes cmf_severities second_cmf cmf_source
            service_life_years life_source cost cost_per currency cost_year cost_source"""
        headers = {"acts_on": "Target", "cmf_crashes": "Road user"}
        title = "Sources of the measures' figures"
        self.table("sources", title, pick(used, columns), headers=headers, folded=True)
        if len(costs := self.read("crash_costs")):
            costs["severity"] = [self.labels.level("severity", one) for one in costs["severity"]]
            self.table("costs", "The cost of a crash", costs, folded=True)

    def method(self) -> None:
        summary = self.summary
        basis = "the screening's empirical Bayes estimates"
        if not summary.has_roads:
            basis = "their own counts, scaled down for the luck that made them stand out"
        money_words = (
            f" Benefits are discounted at {summary.discount_rate:.1%} a year over each measure's "
            f"life, and costs brought to the price year at {summary.inflation_rate:.1%} a year. "
            "Delay to traffic is not priced."
        )
        self.text(
            f"Method. The crashes that sites can expect come from {basis}. A measure's crash "
            "modification factor (CMF) acts only on its target crashes, at the sites that it would "
            f"treat.{money_words * summary.values_crashes} Intervals allow for the luck in the "
            "records and for error in the factors, not in the costs."
        )


def _with_doubt(section: Section, options: pd.DataFrame, results: Results) -> Section:
    """Put no measure forward where its place is a hotspot that could be chance."""
    doubtful = doubtful_hotspots(results)
    is_doubtful = options["place_id"].isin(doubtful)
    if "screening/findings" in results or section.findings is None or not is_doubtful.any():
        return section
    findings = section.findings
    if is_doubtful.iloc[0]:
        findings = findings[findings["evidence"] != "programme-options"]
    which = "These options are" if is_doubtful.all() else "Some of these options are"
    doubt = Finding(
        f"{which} for hotspots that could be chance, so they are no case for spending. More years "
        "of records, or a road file, would tell where to spend.",
        "hotspots",
        headline=bool(results["programme/chosen"]["place_id"].isin(doubtful).any()),
        kind="warning",
    )
    return replace(section, findings=pd.concat([findings_table([doubt]), findings]))


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the programme's section, if places were diagnosed."""
    if "programme/findings" not in results:
        return
    builder = _Programme(results, study)
    options, chosen, curve = map(builder.read, ("options", "chosen", "curve"))
    if len(chosen):
        builder.chosen(chosen)
    if len(curve) > 1:
        builder.curve(curve, chosen)
    if len(options):
        builder.counts(options)
        builder.options(options)
        builder.sources(options)
        builder.method()
    section = builder.section("What to build", "findings")
    yield _with_doubt(section, options, results)
