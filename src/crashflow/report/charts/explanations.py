"""Charts of what a severity model has learnt."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from crashflow.report.charts.theme import BLUE, GREY, INK, SKY, VERMILION
from crashflow.wording.labels import Labels
from crashflow.wording.vocabulary import POOLED, UNKNOWN

MOST_IMPORTANCE_ROWS, MOST_SWARMS, SWARM_ROWS = 20, 10, 250
SWARM_HEIGHT_PX, SWARM_BINS = 38, 70
PANEL_WIDTH_PX = 230
MOST_LEVELS_DRAWN, FEWEST_LEVEL_ROWS = 25, 3


def importance_chart(measures: dict[str, pd.DataFrame], labels: Labels) -> alt.HConcatChart:
    """Draw a panel for each titled measure, with the variables in the order of the first."""
    first = next(iter(measures.values())).nlargest(MOST_IMPORTANCE_ROWS, "value")["variable"]
    order = list(first.map(labels.variable))
    panels: list[alt.Chart | alt.LayerChart] = []
    for title, rows in measures.items():
        rows = rows[rows["variable"].isin(first)]
        frame = rows[["value", "low", "high"]].assign(name=rows["variable"].map(labels.variable))
        axis = alt.Axis(labels=not panels, ticks=not panels)
        base = alt.Chart(frame, width=570 // len(measures), height=alt.Step(20)).encode(
            y=alt.Y("name:N", sort=order, title=None, axis=axis),
            tooltip=["name:N", alt.Tooltip("value:Q", format=".4f")],
        )
        x = alt.X("value:Q", title=title.split("\n"), axis=alt.Axis(tickCount=4))
        whiskers = base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q")
        bars = base.mark_bar(color=SKY).encode(x=x)
        panels.append(bars + whiskers if frame["low"].notna().any() else bars)
    return alt.hconcat(*panels)


def _swarm(rows: pd.DataFrame, labels: Labels, bin_width: float) -> pd.DataFrame:
    variable = rows["variable"].iloc[0]
    if rows["level"].isna().all():
        name, shade = f"{labels.variable(variable)} (red: high)", rows["number"].rank(pct=True)
        value = rows["number"].map("{:,.4g}".format)
    else:
        means = rows.groupby("level")["shap"].mean()
        worst = means.mask(means.index.isin([UNKNOWN, POOLED]), -np.inf).idxmax()
        name = f"{labels.variable(variable)} (red: {labels.level(variable, worst)})"
        shade = (rows["level"] == worst).astype(float).mask(rows["level"] == UNKNOWN)
        value = rows["level"].map(lambda level: labels.level(variable, level))
    place = rows.groupby(rows["shap"] // bin_width).cumcount()
    offset = (place + 1) // 2 * np.where(place % 2, 1, -1)
    offset = offset * min(2.5, 0.4 * SWARM_HEIGHT_PX / max(offset.abs().max(), 1))
    points = {"shap": rows["shap"], "offset": offset, "shade": shade.fillna(0.5), "value": value}
    return pd.DataFrame(points).round(3).assign(name=name)


def beeswarm(shap: pd.DataFrame, ranked: list[str], labels: Labels) -> alt.LayerChart:
    """Draw single rows' SHAP values, for the first of the `ranked` variables."""
    shap = shap[shap["row"].isin(shap["row"].unique()[:SWARM_ROWS])]
    bin_width = (shap["shap"].max() - shap["shap"].min()) / SWARM_BINS or 1
    points = pd.concat(
        _swarm(shap[shap["variable"] == name], labels, bin_width) for name in ranked[:MOST_SWARMS]
    )
    scale = alt.Scale(domain=[0, 0.5, 1], range=[BLUE, "#c4c9cf", VERMILION], interpolate="rgb")
    dots = (
        alt.Chart(points, width=460, height=alt.Step(SWARM_HEIGHT_PX))
        .mark_circle(size=14, opacity=0.8, yOffset=alt.expr("datum.offset"))
        .encode(
            x=alt.X("shap:Q", title="SHAP value: the change in the log odds").axis(tickCount=8),
            y=alt.Y("name:N", sort=list(points["name"].unique()), title=None),
            color=alt.Color("shade:Q", scale=scale, legend=None),
            tooltip=["value:N", "shap:Q"],
        )
    )
    return alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(0)) + dots


def level_chart(levels: pd.DataFrame, ranked: list[str], labels: Labels) -> alt.LayerChart:
    """Draw the levels with the largest mean SHAP values, by their `ranked` variables."""
    levels = levels[levels["rows"] >= FEWEST_LEVEL_ROWS]
    levels = levels.loc[levels["shap"].abs().nlargest(MOST_LEVELS_DRAWN).index]
    levels = levels.assign(place=levels["variable"].map(ranked.index))
    levels = levels.sort_values(["place", "shap"], ascending=[True, False])
    names = (levels["variable"] + "=" + levels["level"]).map(labels.item)
    base = alt.Chart(
        levels[["rows", "shap", "low", "high"]].round(3).assign(name=names),
        width=400,
        height=alt.Step(20),
    ).encode(
        y=alt.Y("name:N", sort=list(names), title=None, axis=alt.Axis(grid=True)),
        color=alt.condition("datum.shap > 0", alt.value(VERMILION), alt.value(BLUE)),
        tooltip=["name:N", "shap:Q", "rows:Q"],
    )
    x = alt.X("shap:Q", title="SHAP value: the change in the log odds").axis(tickCount=8)
    return (
        alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(0))
        + base.mark_rule(strokeWidth=2).encode(x="low:Q", x2="high:Q")
        + base.mark_circle(size=60, opacity=1).encode(x=x)
    )


def _positions(rows: pd.DataFrame, labels: Labels, prefix: str = "") -> pd.Series:
    """Return each grid point as a level's label, or as its number."""
    variable, levels = rows[f"{prefix}variable"].iloc[0], rows[f"{prefix}level"]
    if levels.isna().all():
        return rows[f"{prefix}number"]
    return levels.map(lambda level: labels.level(variable, level))


def dependence_charts(
    dependence: pd.DataFrame, ice: pd.DataFrame, column: str, title: str, labels: Labels
) -> alt.ConcatChart:
    """Draw each variable's average curve over its single rows' curves, all on one scale."""
    both = pd.concat([ice, dependence.assign(row=-1)])
    scale = alt.Scale(domain=[min(both[column].min(), 0), both[column].max()], nice=True)
    measure: dict[str, Any] = {
        "title": title,
        "scale": scale,
        "axis": alt.Axis(format="%", tickCount=4),
    }
    panels: dict[tuple[bool, int], alt.LayerChart] = {}
    for variable in dependence["variable"].unique():
        rows = both[both["variable"] == variable]
        frame = rows[["row"]].assign(at=_positions(rows, labels), value=rows[column].round(4))
        base = alt.Chart(frame, width=PANEL_WIDTH_PX, height=130, title=labels.variable(variable))
        is_number = rows["level"].isna().all()
        if is_number:
            x = alt.X("at:Q", title=None, scale=alt.Scale(zero=False, nice=False))
            base = base.encode(x=x.axis(tickCount=4), y=alt.Y("value:Q", **measure))
        else:
            y = alt.Y("at:N", sort=None, title=None, axis=alt.Axis(labelLimit=180))
            base = base.encode(x=alt.X("value:Q", **measure), y=y)
        single = base.transform_filter("datum.row >= 0").mark_line(color=SKY, strokeWidth=0.6)
        point = alt.OverlayMarkDef(color=INK, size=12 if is_number else 45)
        average = base.transform_filter("datum.row < 0").mark_line(color=INK, point=point)
        tooltip = ["at:N", alt.Tooltip("value:Q", format=".1%")]
        panels[is_number, len(panels)] = single.encode(detail="row:N") + average.encode(
            tooltip=tooltip
        )
    return alt.concat(*(panels[key] for key in sorted(panels)), columns=2)


def interaction_charts(interactions: pd.DataFrame, labels: Labels) -> alt.ConcatChart:
    """Draw a grid of probabilities for each pair of variables."""
    top = interactions["probability"].max()
    digits = ".0%" if top > 0.1 else ".1%"
    ink = alt.condition(alt.datum.value > 0.55 * top, alt.value("white"), alt.value(INK))
    panels = []
    for (first, second), rows in interactions.groupby(["variable", "second_variable"], sort=False):
        y, x = (
            _positions(rows, labels, prefix).map(
                lambda at: at if isinstance(at, str) else f"{at:,.4g}"
            )
            for prefix in ("", "second_")
        )
        cells = pd.DataFrame({"y": y, "x": x, "value": rows["probability"].round(4)})
        y_order, x_order, cells = list(y.unique()), list(x.unique()), cells.dropna()
        title = f"{labels.variable(first)}, by {labels.variable(second).lower()}"
        base = alt.Chart(cells, width=PANEL_WIDTH_PX, height=alt.Step(24), title=title).encode(
            x=alt.X("x:N", sort=x_order, title=None, axis=alt.Axis(labelAngle=-35, labelLimit=180)),
            y=alt.Y("y:N", sort=y_order, title=None, axis=alt.Axis(labelLimit=180)),
        )
        shade = alt.Color(
            "value:Q",
            legend=None,
            scale=alt.Scale(domain=[0, top], range=["#f4f6f8", "#00507d"], interpolate="rgb"),
        )
        text = base.mark_text(fontSize=11).encode(
            text=alt.Text("value:Q", format=digits), color=ink
        )
        panels.append(base.mark_rect(stroke="white").encode(color=shade) + text)
    return alt.concat(*panels, columns=2)
