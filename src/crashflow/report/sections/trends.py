"""Deaths and serious injuries: how many, and whether that is changing."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.report.charts.theme import INK, SKY, VERMILION
from crashflow.results.folder import Results
from crashflow.wording.casualties import outcome_words
from crashflow.wording.years import year_ranges

METHOD = (
    "Method. A trend is a steady yearly change over the latest whole years that were recorded "
    "alike, from three to ten. Its interval allows for crashes with several casualties, and for "
    "good and bad years. Counts are not risk per trip: they also move with the amount of travel."
)


def _counted(rows: pd.DataFrame) -> list[str]:
    return [words.capitalize() for words in map(outcome_words, rows["unit"], rows["severity"])]


def _chart(trends: pd.DataFrame) -> alt.FacetChart:
    rows = trends.assign(panel=trends["group"] + ": " + trends["outcome"].str.lower())
    rows = pick(rows, "panel year count partial rolling_mean adjusted")
    every_year = list(range(rows["year"].min(), rows["year"].max() + 1))
    base = alt.Chart(rows, width=330, height=160).encode(
        x=alt.X("year:O", title=None, axis=alt.Axis(labelAngle=-45)).scale(domain=every_year),
        tooltip=["year:O", "count:Q", alt.Tooltip("rolling_mean:Q", title="five-year mean")],
    )
    bars = base.mark_bar(color=SKY).encode(
        y=alt.Y("count:Q", title=None, axis=alt.Axis(tickMinStep=1)),
        opacity=alt.condition("datum.partial", alt.value(0.35), alt.value(1)),
    )
    line = base.mark_line(color=INK, point=alt.OverlayMarkDef(color=INK)).encode(y="rolling_mean:Q")
    adjusted = base.mark_tick(color=VERMILION, thickness=3, opacity=1).encode(y="adjusted:Q")
    panels = alt.Facet("panel:N", title=None, sort=list(rows["panel"].unique()))
    chart = (bars + line + adjusted).facet(panels, columns=2)
    return chart.resolve_scale(y="independent", x="independent")


class _Trends(SectionBuilder):
    headers = {
        "outcome": "Of", "rolling_mean": ("Five-year mean", ",.1f"), "partial": "Incomplete",
        "first_year": ("From", "d"), "last_year": ("To", "d"), "change": ("A year", "+.1%"),
        "low": ("95% from", "+.1%"), "high": ("95% to", "+.1%"),
        "mean": ("Average a year", ",.1f"), "last_count": ("In the last year", ",.0f"),
    }  # fmt: skip

    def by_year(self, trends: pd.DataFrame) -> None:
        trends = trends.assign(outcome=_counted(trends))
        remarks = {
            "A pale bar is an incomplete year.": trends["partial"],
            "The line is the mean of the five whole years up to each.":
                trends["rolling_mean"].notna(),
            "Orange marks are the source's counts adjusted for changes in how injuries are graded.":
                trends["adjusted"].notna(),
            "Years whose records seldom say who was hurt, or how badly, are left blank.":
                trends["count"].isna(),
        }  # fmt: skip
        caption = " ".join(remark for remark, rows in remarks.items() if rows.any())
        some = trends[trends.groupby(["group", "severity"])["count"].transform("sum") > 0]
        if some["year"].nunique() > 1:
            self.figure("chart", "Deaths and serious injuries by year", _chart(some), caption)
        if len(known := trends.dropna(subset="count")):
            totals = known.groupby(["group", "outcome"], sort=False, as_index=False).agg(
                years=("year", year_ranges), count=("count", "sum")
            )
            self.table("totals", "The toll", totals)
        table = pick(trends, "group outcome year count adjusted rolling_mean partial")
        table, headers = table.dropna(axis=1, how="all"), {"adjusted": ("Adjusted", ",.0f")}
        self.table("table", "The counts by year", table, headers=headers, folded=True)

    def slopes(self, slopes: pd.DataFrame) -> None:
        adjusted = "adjusted" if slopes["adjusted"].any() else ""
        columns = (
            f"group outcome {adjusted} first_year last_year mean last_count change low high q_value"
        )
        table = pick(
            slopes.assign(outcome=_counted(slopes), mean=slopes["count"] / slopes["years"]), columns
        )
        self.table("slopes", "The yearly change", table)
        self.text(METHOD)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the section on the toll and its trends, if the study has records."""
    if "trends/findings" not in results:
        return
    builder = _Trends(results, study, "trends")
    if len(trends := builder.read("trends")):
        builder.by_year(trends)
    if len(slopes := builder.read("slopes")):
        builder.slopes(slopes)
    yield builder.section("Deaths and serious injuries", "findings")
