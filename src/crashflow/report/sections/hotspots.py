"""Hotspots: where crashes gather."""

import textwrap
from collections.abc import Iterator
from typing import Any

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import pick
from crashflow.report.charts.maps import BACKDROP, HOW_TO_USE, Map
from crashflow.report.charts.theme import BLUE, GREY, VERMILION
from crashflow.report.lasting import doubtful_hotspots
from crashflow.report.place_builder import PLACE_HEADERS, PlaceBuilder, no_conditions_remark
from crashflow.results.folder import Results
from crashflow.wording.periods import training_crashes
from crashflow.wording.quantities import area_words, percent, span_words

MOST_MAPPED, MOST_LISTED, MOST_NUMBERED, MOST_TRENDS = 1000, 30, 10, 6
METHODS = {
    "auto": "DBSCAN on the densest spots",
    "dbscan": "Plain DBSCAN",
    "hdbscan": "HDBSCAN, among the crashes that DBSCAN clusters,",
}
PANEL_TITLE_LETTERS = 30
COLUMNS = "hotspot_id name crashes severe severe_smoothed extent_m trend unusual countermeasures"


def _map(hotspots: Any, backdrop: pd.DataFrame, severe: str, study: Study) -> alt.LayerChart:
    shown = hotspots.head(MOST_MAPPED)
    view = Map.around(shown, study.basemap)
    titles = {
        "hotspot_id": "Rank",
        "name": "Place",
        "crashes": "Crashes",
        "severe": severe.capitalize(),
    }
    places = pd.DataFrame(shown[[*titles, "place_id", "longitude", "latitude"]])
    places["place_number"] = places["hotspot_id"]
    tooltip = [alt.Tooltip(name, type="nominal", title=title) for name, title in titles.items()]
    circles = (
        view.points(places[::-1])
        .mark_circle(color=VERMILION, opacity=0.5)
        .encode(
            size=alt.Size("crashes:Q", title="Crashes", scale=alt.Scale(range=[0, 260])).legend(
                tickCount=4
            ),
            tooltip=tooltip,
        )
    )
    top = view.numbered(places.head(MOST_NUMBERED), "hotspot_id", tooltip)
    outlines = view.lines(shown.geometry.head(MOST_MAPPED // 2).boundary, VERMILION)
    key = {"Hotspots": VERMILION, "Sample of crashes": BACKDROP}
    return view.chart(view.dots(backdrop), outlines, circles, *top, key=key)


def _years_chart(hotspots: pd.DataFrame, years: pd.DataFrame) -> alt.FacetChart:
    top = hotspots.head(MOST_TRENDS)
    place = top["hotspot_id"].astype("str") + ". " + top["name"]
    place = place.map(lambda name: textwrap.fill(name, PANEL_TITLE_LETTERS))
    rows = years.merge(pd.DataFrame({"hotspot_id": top["hotspot_id"], "place": place}))
    return (
        alt.Chart(rows, width=210, height=100)
        .mark_bar()
        .encode(
            alt.X("year:O", title=None).axis(labelOverlap=True, labelAngle=0, labelSeparation=6),
            alt.Y("crashes:Q", title="Crashes").axis(tickMinStep=1, tickCount=4),
        )
        .facet(
            alt.Facet("place:N", title=None, sort=list(place)).header(
                labelExpr="split(datum.label, '\\n')"
            ),
            columns=3,
        )
    )


def _backtest_chart(backtest: pd.DataFrame) -> alt.LayerChart:
    rows = backtest[["method", "caught"]].assign(text=[percent(n, 1) for n in backtest["caught"]])
    bars = alt.Chart(rows, width=520).encode(
        alt.X("caught:Q", title="Share of the other crashes inside").axis(
            format=".1~%", tickCount=6
        ),
        alt.Y("method:N", title=None, sort=None),
    )
    ours = alt.when(alt.datum.method == "Hotspots").then(alt.value(BLUE)).otherwise(alt.value(GREY))
    values = bars.mark_text(align="left", dx=4).encode(text="text:N")
    return bars.mark_bar().encode(color=ours) + values


class _Hotspots(PlaceBuilder):
    headers = {
        **PLACE_HEADERS,
        "severe_smoothed": ("Smoothed", ",.1f"),
        "extent_m": ("Across (m)", ",.0f"),
        "cyclist": "With a cyclist",
        "p_value": ("p in the back-test", "p"),
        "lone_stack": "Position to check",
        "held_before": ("Share of the crashes that chose it", ".1%"),
        "caught": ("Share of the others", ".1%"),
    }

    def ranking(self, hotspots: Any, summary: pd.Series) -> None:
        period, inside = summary["period"], hotspots["crashes"].sum()
        self.tiles(
            {
                "Hotspots": f"{len(hotspots):,}",
                "Crashes in them": f"{inside:,}",
                f"Of {summary['crashes']:,} located": percent(inside / summary["crashes"], 1),
                self.labels.severe.crashes.capitalize(): f"{hotspots['severe'].sum():,}",
                "Area": area_words(hotspots["area_m2"].sum()),
                "Widest": span_words(hotspots["extent_m"].max()),
            },
            "size",
        )
        cut = f" The worst {MOST_MAPPED:,} are shown." if len(hotspots) > MOST_MAPPED else ""
        caption = f"The worst are numbered, and grey dots are a sample of all crashes.{cut}"
        chart = _map(hotspots, self.read("backdrop"), self.labels.severe.crashes, self.study)
        self.figure("map", f"Hotspots, {period}", chart, f"{caption} {HOW_TO_USE}")
        # A measure for a place that may be chance is no advice.
        is_lasting = ~hotspots["place_id"].isin(doubtful_hotspots(self.results))
        hotspots = hotspots.assign(
            countermeasures=[
                names if lasts else []
                for names, lasts in zip(hotspots["countermeasures"], is_lasting, strict=True)
            ]
        )
        is_listed = (hotspots.index < MOST_LISTED) | (is_lasting & ~is_lasting.all())
        worst, rank = pick(hotspots[is_listed], COLUMNS), {"hotspot_id": "Rank"}
        caption = (
            f"The rank follows the smoothed count of {self.labels.severe.crashes} crashes, so that "
            "one unlucky crash does not decide it. Any trend is that of the hotspot's share of all "
            "crashes."
        ) + no_conditions_remark(worst)
        self.table("table", "The worst hotspots", worst, caption, headers=rank, map="hotspots-map")
        full = pick(
            hotspots, f"{COLUMNS} fatal pedestrian cyclist lone_stack p_value longitude latitude"
        )
        self.table("all", "All hotspots", full, headers=rank, page_rows=0)
        self.conditions_table("hotspot_id")

    def over_time(self, hotspots: Any, summary: pd.Series) -> None:
        if (years := self.read("years"))["year"].nunique() > 1:
            chart = _years_chart(hotspots, years)
            self.figure(
                "years",
                "The worst hotspots by year",
                chart,
                self.partial_years_remark(),
                folded=True,
            )
        if len(backtest := self.read("backtest")):
            self.figure(
                "backtest-chart",
                f"The other crashes caught by {backtest['area_km2'][0]:,.2f} km², chosen on "
                f"{training_crashes(summary)}",
                _backtest_chart(backtest),
                "Each grid takes its cells with the most of those crashes, up to the "
                "hotspots' area. Hotspots are taken to last if they keep half their share, and "
                "clearly over twice as many other crashes fall near them as near an ordinary "
                "crash.",
            )
            rows = pick(backtest, "method held_before caught crashes")
            headers = {"crashes": "Other crashes"}
            self.table("backtest", "The back-test in numbers", rows, headers=headers, folded=True)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the hotspots' section, if they were sought."""
    if "hotspots/hotspots" not in results:
        return
    builder = _Hotspots(results, study, "hotspots")
    hotspots, summary = builder.read("hotspots"), builder.read("summary").iloc[0]
    if len(hotspots):
        builder.ranking(hotspots, summary)
        builder.over_time(hotspots, summary)
    builder.set_aside_table(summary["crashes"])
    cohort = f" of the cohort {study.hotspots.cohort}" if study.hotspots.cohort else ""
    if summary["crashes"]:
        builder.text(
            f"Method. {METHODS[summary['method']]} with {summary['min_points']} crashes within "
            f"{summary['eps_m']:g} m, on {summary['crashes']:,} located crashes{cohort}. A "
            "condition is over-represented when Fisher's test against all other crashes holds at "
            "a false discovery rate of 5%. Hotspots count crashes, not risk per trip: busy places "
            "come first."
        )
    yield builder.section("Hotspots", "findings")
