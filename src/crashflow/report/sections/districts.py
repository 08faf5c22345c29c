"""Who is killed and seriously injured, and in which districts."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import pandas as pd
import shapely

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.report.charts.maps import HOW_TO_USE, Map
from crashflow.report.charts.theme import BLUE, GREY, INK
from crashflow.results.folder import Results
from crashflow.results.schemas.districts import PER_RESIDENTS
from crashflow.wording.casualties import outcome_words
from crashflow.wording.emphasis import AREAS
from crashflow.wording.quantities import percent

MOST_CHARTED, MOST_LABELLED, MOST_LISTED = 30, 12, 1000
RATE = f"A year per {PER_RESIDENTS:,} residents"
COLUMNS = """name crashes fatal serious severe share residents rate rate_low rate_high
    rate_elsewhere change change_low change_high change_elsewhere"""
METHOD = (
    "Method. A casualty counts where the crash happened, not where they lived, so a centre with "
    "few residents and much traffic has a high rate. Intervals allow for crashes with several "
    "casualties. A district is said to stand out only after allowing for the number of districts."
)


def _emphasis_chart(areas: pd.DataFrame) -> alt.LayerChart:
    rows = pick(areas, "area share").assign(text=areas["share"].map(percent))
    bars = alt.Chart(rows, width=520).encode(
        alt.X("share:Q", title=None).axis(format=".0%", tickCount=5),
        alt.Y("area:N", title=None, sort=None),
    )
    values = bars.mark_text(align="left", dx=4).encode(text="text:N")
    return bars.mark_bar() + values


def _rates_chart(districts: pd.DataFrame) -> alt.LayerChart:
    rows = pick(districts.nlargest(MOST_CHARTED, "rate"), "name rate rate_low rate_high")
    base = alt.Chart(rows, width=480).encode(alt.Y("name:N", title=None, sort=None))
    spans = base.mark_rule(color=GREY, strokeWidth=2).encode(
        alt.X("rate_low:Q", title=RATE), x2="rate_high:Q"
    )
    return spans + base.mark_circle(color=BLUE, size=70, opacity=1).encode(x="rate:Q")


def _counts_chart(districts: pd.DataFrame, what: str) -> alt.Chart:
    return (
        alt.Chart(pick(districts.head(MOST_CHARTED), "name severe"), width=480)
        .mark_bar()
        .encode(
            alt.X("severe:Q", title=what).axis(tickMinStep=1),
            alt.Y("name:N", title=None, sort=None),
        )
    )


def _map(outlines: Any, districts: pd.DataFrame, what: str, study: Study) -> alt.LayerChart:
    borders = shapely.boundary(outlines.geometry.to_numpy())
    corners = shapely.bounds(borders).reshape(-1, 2)
    view = Map.around(pd.DataFrame(corners, columns=["longitude", "latitude"]), study.basemap)
    places = pick(districts, "name severe rate").merge(
        pd.DataFrame(pick(outlines, "name longitude latitude"))
    )
    circles = (
        view.points(places)
        .mark_circle(opacity=0.85, stroke=INK, strokeWidth=0.4)
        .encode(
            alt.Size("severe:Q", title=what).scale(range=[0, 700]).legend(tickCount=4),
            tooltip=[alt.Tooltip("name:N", title="District"), alt.Tooltip("severe:Q", title=what)],
        )
    )
    if places["rate"].notna().any():
        circles = circles.encode(
            alt.Fill("rate:Q", title=RATE).scale(scheme="yelloworangered", zero=True)
        )
    names = (
        view.points(places.head(MOST_LABELLED)).mark_text(dy=-20, fontSize=11).encode(text="name:N")
    )
    return view.chart(view.lines(borders, GREY, 1), circles, names)


class _Districts(SectionBuilder):
    headers = {
        "name": "District", "area": "Emphasis area", "unit": "Counted", "period": "Years",
        "share": ("Share", ".0%"), "unknown": "Not known for", "residents": ("Residents", ",.0f"),
        "rate": (f"Per {PER_RESIDENTS:,} a year", ",.1f"), "rate_low": ("Rate from", ",.1f"),
        "rate_high": ("Rate to", ",.1f"), "change": ("Change a year", "+.1%"),
        "change_low": ("Change from", "+.1%"), "change_high": ("Change to", "+.1%"),
        "rate_elsewhere": ("Rate elsewhere", ",.1f"),
        "change_elsewhere": ("Change elsewhere", "+.1%"),
    }  # fmt: skip

    def counts(
        self,
        exhibit: str,
        title: str,
        rows: pd.DataFrame,
        outcome: str,
        caption: str,
        totals: str = "",
    ) -> None:
        """Add a table without its empty columns. With no serious level, deaths are all there is."""
        rows = rows if "A" in outcome else rows.drop(columns=["serious", "severe"])
        self.table(
            exhibit,
            title,
            rows.dropna(axis=1, how="all"),
            caption,
            page_rows=MOST_LISTED,
            totals=totals,
        )

    def emphasis(self, areas: pd.DataFrame, summary: pd.Series, what: str) -> None:
        areas = areas.assign(area=[AREAS[area].label for area in areas["area"]])
        self.figure(
            "emphasis-chart", f"{what}: the share in each emphasis area", _emphasis_chart(areas)
        )
        caption = (
            "Areas overlap, so their shares do not add up. A share is of everyone in the years "
            "that record the area: where it is often not known, the true share is higher."
        )
        table = pick(areas, "area unit period fatal serious severe out_of share unknown")
        self.counts("emphasis", "Emphasis areas", table, summary["outcome"], caption)

    def districts(self, districts: pd.DataFrame, summary: pd.Series, what: str) -> None:
        title = f"{what} by district, {summary['period']}"
        cut = f" The first {MOST_CHARTED} are shown." if len(districts) > MOST_CHARTED else ""
        if districts["rate"].notna().any():
            self.figure("chart", title, _rates_chart(districts), f"Lines are 95% intervals.{cut}")
        else:
            self.figure("chart", title, _counts_chart(districts, what), cut.strip())
        if len(outlines := self.read("outlines")):
            self.figure(
                "map", "The districts", _map(outlines, districts, what, self.study), HOW_TO_USE
            )
        caption = f"The columns on severity count {summary['unit']}."
        if aside := summary["outside"] + summary["unplaced"]:
            caption += (
                f" Of all {summary['severe']:,}, {aside:,} are left out: {summary['outside']:,} "
                f"outside the districts, and {summary['unplaced']:,} with no usable place."
            )
        if districts[["rate", "change"]].notna().any(axis=None):
            caption += " Limits are those of 95% intervals."
        if districts["change"].notna().any():
            caption += f" The change is from {summary['trend_from']} to {summary['trend_to']}."
        rows = pick(
            districts.assign(share=districts["severe"] / districts["severe"].sum()), COLUMNS
        )
        title, totals = f"The {len(districts):,} districts", "crashes fatal serious severe"
        self.counts("table", title, rows, summary["outcome"], caption, totals)
        years = self.read("years")
        self.table(
            "years", f"{what} by district and year", years, headers={"severe": what}, page_rows=0
        )
        self.text(METHOD)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the emphasis areas and the districts, as far as the records know them."""
    if "districts/summary" not in results or results["districts/summary"].empty:
        return
    builder = _Districts(results, study, "districts")
    summary, areas, districts = (
        builder.read("summary").iloc[0],
        *map(builder.read, ("emphasis", "districts")),
    )
    what = outcome_words(summary["unit"], summary["outcome"]).capitalize()
    if len(areas):
        builder.emphasis(areas, summary, what)
    if len(districts) > 1:
        builder.districts(districts, summary, what)
    if builder.blocks:
        title = "Emphasis areas" + (" and districts" if len(districts) > 1 else "")
        yield builder.section(title, "findings")
