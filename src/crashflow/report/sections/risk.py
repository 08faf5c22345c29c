"""The risk forecast: which hotspots are active when."""

import re
from collections.abc import Iterator
from typing import Any

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import pick
from crashflow.report.charts.maps import HOW_TO_USE, Map
from crashflow.report.charts.theme import BLUE, GREY, INK
from crashflow.report.place_builder import PLACE_HEADERS, PlaceBuilder
from crashflow.results.folder import Results
from crashflow.results.notes import notes_in
from crashflow.wording.labels import Labels
from crashflow.wording.places import riskiest_hours
from crashflow.wording.quantities import counted

MOST_DAYS, MOST_VALUES, MOST_LISTED = 31, 80_000, 1000
PER = 1_000_000
DAY_FORMAT = "%a %d %b %Y"
SAMPLE_METRICS = ("accuracy", "precision", "recall", "specificity")
MODELS = {
    "logistic": "Logistic regression",
    "tree": "Decision tree",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
    "profile": "Baseline: own rate × weekly pattern",
    "paper": "Baseline: forest without the places' rates",
}


def _map(forecast: pd.DataFrame, results: Results, study: Study) -> tuple[alt.LayerChart, int]:
    """Return the map, and how many hotspots it shows."""
    chances = forecast.pivot(index="hotspot_id", columns=["date", "hour"], values="probability")
    chances = chances.loc[chances.sum(axis=1).nlargest(MOST_VALUES // chances.shape[1]).index[::-1]]
    columns = ["hotspot_id", "name", "longitude", "latitude"]
    places = results.columns("hotspots/hotspots", columns).set_index("hotspot_id")
    places = places.loc[chances.index].reset_index()
    places["place_number"] = places["hotspot_id"]
    places["chances"] = (chances * PER).round().astype(int).to_numpy().tolist()
    days = chances.columns.unique("date").strftime(DAY_FORMAT)
    day, hour = divmod(int(chances.max().argmax()), 24)
    choose_day = alt.binding_select(options=list(range(len(days))), labels=list(days), name="Day ")
    choose_hour = alt.binding_range(min=0, max=23, step=1, name="Hour ")
    domain, title = [0, float(chances.max(axis=None))], "Chance of a crash"
    view = Map.around(places, study.basemap)
    circles = (
        view.points(places)
        .transform_calculate(chance=f"datum.chances[day * 24 + hour] / {PER}")
        .mark_circle(opacity=0.9, stroke=INK, strokeWidth=0.4)
        .encode(
            alt.Size("chance:Q", title=title)
            .scale(domain=domain, range=[6, 420])
            .legend(format=".2~%", tickCount=4),
            alt.Fill("chance:Q", title=title)
            .scale(domain=domain, scheme="yelloworangered")
            .legend(type="symbol", format=".2~%", tickCount=4),
            tooltip=[
                alt.Tooltip("hotspot_id:N", title="Hotspot"),
                alt.Tooltip("name:N", title="Place"),
                alt.Tooltip("chance:Q", title=title, format=".2~p"),
            ],
        )
    )
    when = view.heading("day_names[day] + ', ' + hour + ':00 to ' + (hour + 1) + ':00'")
    controls = (
        alt.param("day", value=day, bind=choose_day),
        alt.param("hour", value=hour, bind=choose_hour),
        alt.param("day_names", value=list(days)),
    )
    backdrop = view.dots(results["hotspots/backdrop"])
    return view.chart(backdrop, circles, when, controls=controls), len(places)


def _hours_chart(forecast: pd.DataFrame) -> alt.Chart:
    hours = forecast.groupby(["date", "hour"], as_index=False)["expected"].sum()
    hours["date"] = hours["date"].dt.strftime(DAY_FORMAT)
    return (
        alt.Chart(hours, width=540, height=alt.Step(22))
        .mark_rect(stroke="white")
        .encode(
            alt.X("hour:O", title="Hour").axis(labelAngle=0),
            alt.Y("date:O", title=None, sort=None),
            alt.Color("expected:Q", title="Crashes")
            .scale(scheme="yelloworangered", zero=True)
            .legend(gradientLength=120),
            tooltip=["date:O", "hour:O", alt.Tooltip("expected:Q", format=".2f")],
        )
    )


def _weeks_chart(days: pd.DataFrame) -> alt.Chart:
    whole_weeks = days.head(len(days) // 7 * 7)
    weeks = whole_weeks.groupby(whole_weeks.index // 7).agg(
        date=("date", "first"), Forecast=("expected", "sum"), Happened=("observed", "sum")
    )
    return (
        alt.Chart(weeks.melt("date", var_name="series"), height=220)
        .mark_line()
        .encode(
            alt.X("date:T", title=None).axis(format="%d %b %Y", tickCount=6),
            alt.Y("value:Q", title="Crashes a week"),
            alt.Color("series:N", title=None).scale(range=[BLUE, GREY]),
        )
    )


def _calibration_chart(calibration: pd.DataFrame) -> alt.LayerChart:
    rates = calibration[["expected", "observed"]].div(calibration["hotspot_hours"], axis=0) * 1000
    base = alt.Chart(rates, width=320, height=320).encode(
        alt.X("expected:Q", title="Forecast, per 1,000 hotspot-hours")
    )
    even = base.mark_line(color=GREY, strokeDash=[4, 4]).encode(
        alt.Y("expected:Q", title="Happened")
    )
    return even + base.mark_circle(size=70, opacity=1).encode(alt.Y("observed:Q", title="Happened"))


def _importance_chart(importances: pd.DataFrame, labels: Labels) -> alt.Chart:
    worded = importances.assign(feature=importances["feature"].map(labels.variable))
    return (
        alt.Chart(worded, width=480)
        .mark_bar()
        .encode(
            alt.X("importance:Q", title="Rise in log loss when shuffled"),
            alt.Y("feature:N", title=None, sort=None),
        )
    )


class _Risk(PlaceBuilder):
    headers = {
        **PLACE_HEADERS,
        "probability": ("Chance of a crash", ".3%"),
        "times_usual": ("Times its usual", ".1f"),
        "times": ("Times an average hour", ".1f"),
        "one_in": ("Its chance of a crash: 1 in", ",.0f"),
        "roc_auc": ("AUC", ".1%"),
        "log_loss": ("Log loss", ".6f"),
        "expected_over_observed": ("Forecast ÷ happened", ".2f"),
        **{name: (name.title(), ".2f") for name in SAMPLE_METRICS},
    }

    def forecast(self, weather: str) -> None:
        forecast = self.read("forecast")
        shown = forecast[forecast["date"].isin(forecast["date"].unique()[:MOST_DAYS])]
        chart, mapped = _map(shown, self.results, self.study)
        title = f"The chance of a crash in one hour, at the {mapped:,} busiest hotspots"
        weather = re.sub(r"\w+_\w+", lambda name: self.labels.variable(name[0]), weather)
        weather = f"Weather: {weather}." if weather else "No weather forecast was given."
        caption = f"Choose the day and hour under the map. {weather} {HOW_TO_USE}"
        self.figure("map", title, chart, caption)
        self.figure("hours", "Crashes expected at all hotspots together", _hours_chart(shown))
        names = self.results.columns("hotspots/hotspots", ["hotspot_id", "name"])
        if (self.read("findings")["evidence"] == "risk-peaks").any():
            peaks = pick(riskiest_hours(forecast, names), "date hour times name one_in")
            peaks["date"] = peaks["date"].dt.strftime(DAY_FORMAT)
            self.table("peaks", "The riskiest hours", peaks, headers={"name": "Place most at risk"})
        totals = forecast.groupby("hotspot_id", as_index=False)["expected"].sum()
        busiest = names.merge(totals).sort_values("expected", ascending=False)
        title = f"The hotspots by crashes expected in {counted(forecast['date'].nunique(), 'day')}"
        self.table("places", title, busiest, page_rows=20, map="risk-map")
        riskiest = forecast.nlargest(MOST_LISTED, "expected").merge(names)
        riskiest["date"] = riskiest["date"].dt.strftime("%Y-%m-%d")
        riskiest = pick(riskiest, "hotspot_id name date hour probability times_usual")
        self.table("riskiest", "The riskiest hotspot-hours forecast", riskiest, page_rows=0)

    def metrics(self, split: str, chosen: str) -> pd.DataFrame:
        own = self.read("metrics").query("split == @split")
        wide = own.pivot(index="model", columns="metric", values="value")
        wide = wide.loc[[model for model in MODELS if model in wide.index]]
        return wide.assign(model=[MODELS[m] + " (chosen)" * (m == chosen) for m in wide.index])

    def test(self, summary: Any) -> None:
        chosen, miss = summary.model, abs(summary.expected / summary.observed - 1)
        values = {
            "Hotspots in the test": f"{summary.hotspots:,}",
            "Crashes expected": f"{summary.expected:,.0f}",
            "Crashes that happened": f"{summary.observed:,}",
            "Off by": f"{miss:.0%}",
        }
        self.tiles(values, "test")
        title = "The test: forecast and actual crashes at the hotspots"
        self.figure("days", title, _weeks_chart(self.read("days")))
        self.table(
            "metrics",
            "The models on every hotspot-hour of the test",
            pick(self.metrics("test", chosen), "model roc_auc log_loss expected_over_observed"),
            "AUC is how often an hour with a crash is ranked above one without. A lower log loss "
            "is better. The model was chosen before the test.",
        )
        self.table(
            "sampled",
            "The models on a sample of three quiet hours for each crash",
            self.metrics("test_sample", chosen)[["model", "roc_auc", *SAMPLE_METRICS]],
            "An hour counts as called when its odds in the sample are even or better. Few hours "
            "are that much above a place's usual, so recall is low for any sound model.",
            folded=True,
        )
        title = "Forecast against outcome, from the quietest hours to the riskiest"
        chart = _calibration_chart(self.read("calibration"))
        caption = "Points on the dashed line are forecast rightly."
        self.figure("calibration", title, chart, caption, folded=True)
        self.figure(
            "importance",
            "What tells a crash's hour from other hours at the same place",
            _importance_chart(self.read("importances"), self.labels),
            "Measured on validation days. Features that carry the same information hide each "
            "other.",
            folded=True,
        )


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the forecast's section, if one was asked for."""
    if "risk/findings" not in results:
        return
    builder = _Risk(results, study, "risk")
    for summary in builder.read("summary").itertuples():
        builder.forecast(summary.weather)
        builder.test(summary)
        [note] = notes_in(builder.read("notes"))
        if reasons := note.facts["reasons"]:
            counts = pd.DataFrame(reasons.items(), columns=["reason", "crashes"])
            builder.left_out(counts, note.facts["kept"])
        builder.text(
            f"Method. {MODELS[summary.model]} learned to tell the hours of "
            f"{summary.training_crashes:,} crashes from three other hours each. Its factor "
            "multiplies each hotspot's own rate, which counts crashes within "
            f"{summary.reach_m:g} m of the hotspot's. Hotspots are picked partly for bad luck, "
            f"so by the fate of earlier ones they are taken to keep {summary.kept_share:.0%} "
            "of their share of crashes. The test found its hotspots on the training days and "
            "used the weather that happened; the forecast is refitted on all records."
        )
    yield builder.section("Risk forecast", "findings")
