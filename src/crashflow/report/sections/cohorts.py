"""Who is in each cohort."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import CohortBuilder
from crashflow.report.charts.theme import (
    BLUE,
    CATEGORY_COLOURS,
    FULL_WIDTH_PX,
    INK,
    SEVERITY_COLOURS,
)
from crashflow.results.folder import Results
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.labels import Labels, readable
from crashflow.wording.phrases import severe_words
from crashflow.wording.quantities import percent
from crashflow.wording.vocabulary import SEVERE, UNKNOWN, VARIABLES


def _funnel_chart(funnel: pd.DataFrame) -> alt.LayerChart:
    base = alt.Chart(funnel, width=FULL_WIDTH_PX, height=alt.Step(46)).encode(
        y=alt.Y("step:N", sort=None, axis=None)
    )
    bars = base.mark_bar(color=BLUE, height=16, yOffset=9).encode(
        x=alt.X("rows:Q", axis=None), tooltip=["step:N", alt.Tooltip("rows:Q", format=",")]
    )
    steps = base.mark_text(align="left", dy=-8, fontSize=12, limit=760).encode(
        x=alt.value(0), text="step:N"
    )
    counts = base.mark_text(align="left", dx=6, dy=9, fontSize=12, fontWeight="bold").encode(
        x="rows:Q", text=alt.Text("rows:Q", format=",")
    )
    return bars + steps + counts


def _severity_colour(levels: list[str], labels: Labels) -> alt.Color:
    kabco = [level for level in SEVERITY_COLOURS if level in levels]
    is_kabco = len(kabco) == len(levels)
    scale = alt.Scale(
        domain=[labels.level("severity", level) for level in (kabco if is_kabco else levels)],
        range=[SEVERITY_COLOURS[level] for level in kabco] if is_kabco else CATEGORY_COLOURS,
    )
    return alt.Color("outcome:N", title=None, scale=scale, legend=alt.Legend(orient="top"))


def _with_outcome(counts: pd.DataFrame, column: str, labels: Labels) -> pd.DataFrame:
    place = {
        level: number
        for number, level in enumerate([*SEVERITY_COLOURS, *counts[column].unique()][::-1])
    }
    return counts.assign(
        outcome=[labels.level("severity", level) for level in counts[column]],
        order=-counts[column].map(place),
    )


def _severity_by_target(
    counts: pd.DataFrame, target: str, labels: Labels, noun: str
) -> alt.LayerChart:
    shares = _with_outcome(counts, "level", labels)
    totals = shares.groupby("target_level")["count"].transform("sum")
    shares["group"] = [
        f"{labels.level(target, level)} ({total:,})"
        for level, total in zip(shares["target_level"], totals, strict=True)
    ]
    shares["text"] = shares["share"].map(percent)
    shares["dark"] = shares["level"].isin(SEVERE)
    base = alt.Chart(shares, width=560, height=alt.Step(34)).encode(
        y=alt.Y("group:N", sort=None, title=None),
        x=alt.X(
            "share:Q",
            title=f"Share of {noun}",
            axis=alt.Axis(format="%"),
            scale=alt.Scale(domain=[0, 1]),
        ).stack("zero"),
        order="order:Q",
        tooltip=["outcome:N", "count:Q", alt.Tooltip("share:Q", format=".1%")],
    )
    bars = base.mark_bar().encode(color=_severity_colour(list(shares["level"].unique()), labels))
    text = base.mark_text(align="right", dx=-3).encode(
        text=alt.condition("datum.share >= 0.05", "text:N", alt.value("")),
        color=alt.condition("datum.dark", alt.value("white"), alt.value(INK)),
    )
    return bars + text


def _years_chart(years: pd.DataFrame, labels: Labels, noun: str) -> alt.Chart:
    return (
        alt.Chart(_with_outcome(years, "severity", labels), width=FULL_WIDTH_PX, height=220)
        .mark_bar()
        .encode(
            x=alt.X("year:O", title=None, axis=alt.Axis(labelAngle=0, labelOverlap=True)),
            y=alt.Y("count:Q", title=readable(noun)),
            color=_severity_colour(list(years["severity"].unique()), labels),
            order="order:Q",
            tooltip=["year:O", "outcome:N", "count:Q"],
        )
    )


def _severe_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """Return the `known`, `severe` and `share` of each `target_level`, if severity is KABCO."""
    counts = counts[(counts["variable"] == "severity") & (counts["level"] != UNKNOWN)]
    if not counts["level"].isin(VARIABLES["severity"].levels).all():
        counts = counts[:0]
    counts = counts.assign(
        known=counts["count"], severe=counts["count"] * counts["level"].isin(SEVERE)
    )
    sums = counts.groupby("target_level", sort=False, as_index=False)[["known", "severe"]].sum()
    return sums.assign(share=sums["severe"] / sums["known"]).dropna()


class _Cohort(CohortBuilder):
    def descriptives(self, counts: pd.DataFrame, target: str) -> None:
        counts = counts.set_index(["variable", "level"])
        table = counts.loc[counts["target_level"] == "", []]
        headers: dict[str, str | tuple[str, str]] = {}
        for level, own in counts.groupby("target_level", sort=False):
            header = self.labels.level(target, level) if level else f"All {self.noun}"
            table[f"{level} n"], table[f"{level} %"] = own["count"].astype("Int64"), own["share"]
            headers |= {f"{level} n": f"{header} (n)", f"{level} %": (f"{header} (%)", ".1%")}
        title = "Each variable" + (f", by {self.labels.variable(target).lower()}" if target else "")
        caption = f"Counts are {self.noun}. A variable's shares add up down each column."
        self.table("descriptives", title, table.reset_index(), caption, headers=headers)

    def size(self, counts: pd.DataFrame) -> None:
        rows = self.results.columns(f"{self.folder}/rows", ["crsh_id", "year"])
        size = self.read("funnel")["rows"].iloc[-1]
        values = {readable(self.noun): f"{size:,}"}
        if self.noun != "crashes" and "crsh_id" in rows:
            crashes = ~rows.filter(["crsh_id", "year"]).duplicated() | rows["crsh_id"].isna()
            values["Crashes"] = f"{crashes.sum():,}"
        if len(shares := _severe_shares(counts[counts["target_level"] == ""])):
            known, severe, share = (shares[name].item() for name in ("known", "severe", "share"))
            values |= {"With a known severity": f"{known:,}"} if known < size else {}
            words = severe_words(self.labels, self.noun)
            values |= {words.capitalize(): f"{severe:,}", f"Share {words}": percent(share, 1)}
        if (self.read("findings")["kind"] == "warning").any():
            others = self.read("variables")["variable"] != "severity"
            values["Variables besides severity"] = f"{others.sum():,}"
        self.tiles(values, "size")

    def severe_shares(self, by_target: pd.DataFrame, target: str) -> None:
        if len(shares := _severe_shares(by_target)):
            shares["target_level"] = [self.labels.level(target, n) for n in shares["target_level"]]
            words = severe_words(self.labels, self.noun)
            headers = {
                "target_level": self.labels.variable(target), "known": "With a known severity",
                "severe": words.capitalize(), "share": ("Share", ".1%"),
            }  # fmt: skip
            self.table("severe-shares", f"The share {words}", shares, headers=headers)

    def overview(self) -> None:
        funnel, counts, years = map(self.read, ("funnel", "descriptives", "years"))
        target, labels, noun = next(iter(counts["target"]), ""), self.labels, self.noun
        self.size(counts)
        if len(funnel) > 1:
            self.figure("funnel", "The rows left after each condition", _funnel_chart(funnel))
            self.table("steps", "The rows left after each condition", funnel, page_rows=0)
        by_target = counts[(counts["variable"] == "severity") & (counts["target_level"] != "")]
        if len(by_target):
            title = f"Severity by {labels.variable(target).lower()}"
            chart = _severity_by_target(by_target, target, labels, noun)
            self.figure("severity-shares", title, chart, f"The number of {noun} is in brackets.")
            self.severe_shares(by_target, target)
        if years["year"].nunique() > 1:
            caption = "" if self.cohort.table else self.partial_years_remark()
            bars = _years_chart(years, labels, noun)
            self.figure("years", f"{readable(noun)} by year", bars, caption)
        self.descriptives(counts, target)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield an overview of each cohort."""
    for name in study.cohorts:
        builder = _Cohort(results, study, name)
        builder.overview()
        anchor = cohort_anchor(name, "cohort")
        yield builder.section(f"{readable(name)}: overview", "findings", name=anchor)
