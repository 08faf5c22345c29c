"""Charts of the severity models' quality, and of the odds ratios."""

import altair as alt
import pandas as pd

from crashflow.config.severity import BASE_RATE
from crashflow.report.charts.theme import BLUE, CATEGORY_COLOURS, GREY, INK, ORANGE, VERMILION
from crashflow.wording.labels import Labels
from crashflow.wording.models import MODEL_LABELS

ODDS_TICKS = [0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, 1000]
CURVE_AXES = {
    "roc": ("ROC", "False alarm rate", "Recall"),
    "precision_recall": ("Precision and recall", "Recall", "Precision"),
    "calibration": ("Calibration", "Predicted probability", "Observed share"),
}


def _interval_chart(
    frame: pd.DataFrame, x: alt.X, y: alt.Y, colour: alt.Color, origin: float, width: int
) -> alt.LayerChart:
    base = alt.Chart(frame, width=width, height=alt.Step(21)).encode(
        y=y,
        color=colour,
        tooltip=[
            "name:N",
            *(alt.Tooltip(f"{f}:Q", format=".3f") for f in ("value", "low", "high")),
        ],
    )
    return (
        alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(origin))
        + base.mark_rule(strokeWidth=2).encode(x=x.copy().field("low"), x2="high:Q")
        + base.mark_circle(size=70, opacity=1).encode(x=x)
    )


def odds_chart(odds: pd.DataFrame) -> alt.LayerChart:
    """`odds` has the `name` of each term, its `value`, `low`, `high` and whether it is `sure`."""
    kinds = {"Higher odds": VERMILION, "Lower odds": BLUE, "Could be chance": GREY}
    raises, lowers, unsure = kinds
    odds = odds.assign(
        kind=(odds["value"] > 1).map({True: raises, False: lowers}).where(odds["sure"], unsure)
    )
    least, most = min(odds["low"].min(), 0.5) / 1.05, max(odds["high"].max(), 2) * 1.05
    x = alt.X(
        field="value",
        type="quantitative",
        title="Adjusted odds ratio",
        scale=alt.Scale(type="log", domain=[least, most], nice=False),
        axis=alt.Axis(values=[t for t in ODDS_TICKS if least <= t <= most], format="~g"),
    )
    y = alt.Y(
        "name:N", sort=list(odds["name"]), title=None, axis=alt.Axis(labelLimit=440, grid=True)
    )
    scale = alt.Scale(domain=list(kinds), range=list(kinds.values()))
    colour = alt.Color("kind:N", title=None, scale=scale, legend=alt.Legend(orient="top"))
    return _interval_chart(odds[["name", "value", "low", "high", "kind"]], x, y, colour, 1, 380)


def auc_chart(test: pd.DataFrame) -> alt.TopLevelMixin:
    """Draw each model's AUC, and its lead over logistic regression."""
    test = test.assign(
        name=test["model"].map(MODEL_LABELS),
        kind=test["chosen"].map({True: "Chosen on the validation rows", False: "Others"}),
    )
    test = test[test["model"] != BASE_RATE]
    areas = test[test["metric"] == "roc_auc"].sort_values("value", ascending=False)
    scale = alt.Scale(domain=["Chosen on the validation rows", "Others"], range=[VERMILION, BLUE])
    colour = alt.Color("kind:N", title=None, scale=scale, legend=alt.Legend(orient="top"))

    def panel(rows: pd.DataFrame, title: str, origin: float, named: bool) -> alt.LayerChart:
        x = alt.X(field="value", type="quantitative", title=title, scale=alt.Scale(zero=False))
        axis = alt.Axis(labels=named, ticks=named, grid=True)
        y = alt.Y("name:N", sort=list(areas["name"]), title=None, axis=axis)
        frame = rows[["name", "value", "low", "high", "kind"]]
        return _interval_chart(frame, x.axis(tickCount=5), y, colour, origin, 290)

    gains = test[test["metric"] == "roc_auc_gain"]
    return panel(areas, "AUC (0.5 is chance)", 0.5, True) | panel(
        gains, "AUC less that of logistic regression", 0, False
    )


def curve_charts(curves: pd.DataFrame, leading: list[str]) -> alt.HConcatChart:
    """Draw a line for each `name`; those not in `leading` are grey."""
    colours = [VERMILION, BLUE, *(c for c in CATEGORY_COLOURS if c not in (VERMILION, BLUE))]
    scale = alt.Scale(domain=leading, range=colours)
    panels = []
    for curve, (title, x_title, y_title) in CURVE_AXES.items():
        points = curves.loc[curves["curve"] == curve, ["name", "x", "y"]].round(4)
        top = min(points[["x", "y"]].max(axis=None) * 1.05, 1) if curve == "calibration" else 1
        limits, axis = alt.Scale(domain=[0, top]), alt.Axis(format="%", tickCount=4)
        base = alt.Chart(points, width=195, height=195, title=title).encode(
            x=alt.X("x:Q", title=x_title, scale=limits, axis=axis),
            y=alt.Y("y:Q", title=y_title, scale=limits, axis=axis),
            tooltip=["name:N", "x:Q", "y:Q"],
        )
        is_leading = alt.FieldOneOfPredicate("name", leading)
        legend = alt.Legend(orient="top", columns=3)
        layers = [
            base.transform_filter(~is_leading)
            .mark_line(color=GREY, strokeWidth=0.7)
            .encode(detail="name:N"),
            base.transform_filter(is_leading)
            .mark_line(strokeWidth=1.8, point=curve == "calibration")
            .encode(color=alt.Color("name:N", title=None, scale=scale, legend=legend)),
        ]
        if curve != "precision_recall":
            diagonal = alt.Chart(pd.DataFrame({"x": [0, top], "y": [0, top]}))
            line = diagonal.mark_line(color=INK, strokeDash=[3, 3], strokeWidth=0.7)
            layers.insert(0, line.encode(x="x:Q", y="y:Q"))
        panels.append(alt.layer(*layers))
    return alt.hconcat(*panels)


def tuning_chart(trials: pd.DataFrame) -> alt.FacetChart:
    """Draw each model's settings by their log loss, on one scale."""
    # A few early or wild settings would squeeze the rest into a line.
    top = max(trials["log_loss"].quantile(0.98), trials.loc[trials["best"], "log_loss"].max())
    shown = trials[trials["log_loss"] <= top].sort_values("best", kind="stable")
    points = shown.assign(model=shown["model"].map(MODEL_LABELS)).round(5)
    order = list(trials["model"].map(MODEL_LABELS).unique())
    return (
        alt.Chart(points, width=170, height=110)
        .mark_circle(opacity=0.8)
        .encode(
            x=alt.X("trial:O", title="Setting").axis(
                labelAngle=0, labelOverlap=True, labelSeparation=16, ticks=False
            ),
            y=alt.Y("log_loss:Q", title="Log loss", scale=alt.Scale(zero=False)).axis(tickCount=4),
            color=alt.condition("datum.best", alt.value(VERMILION), alt.value(BLUE)),
            size=alt.condition("datum.best", alt.value(80), alt.value(14)),
            tooltip=["parameters:N", "log_loss:Q"],
        )
        .facet(alt.Facet("model:N", title=None, sort=order), columns=3)
        .resolve_scale(x="independent")
    )


def confusion_chart(counts: pd.DataFrame, class_labels: dict[str, str]) -> alt.LayerChart:
    """Draw the observed classes against the predicted ones."""
    share = counts["count"] / counts.groupby("outcome")["count"].transform("sum")
    cells = pd.DataFrame(
        {
            "observed": counts["outcome"].map(class_labels),
            "predicted": counts["predicted"].map(class_labels),
            "share": share,
            "text": [f"{n:,} ({s:.0%})" for n, s in zip(counts["count"], share, strict=True)],
        }
    )
    axis = alt.Axis(labelAngle=0, orient="top")
    step_px = max(150, 7 * cells["predicted"].str.len().max())
    base = alt.Chart(cells, width=alt.Step(int(step_px)), height=alt.Step(44)).encode(
        x=alt.X("predicted:N", sort=None, title="Predicted", axis=axis),
        y=alt.Y("observed:N", sort=None, title="Observed"),
    )
    shade = alt.Color("share:Q", legend=None, scale=alt.Scale(domain=[0, 1]))
    ink = alt.condition("datum.share > 0.55", alt.value("white"), alt.value(INK))
    return base.mark_rect(stroke="white").encode(color=shade) + base.mark_text(fontSize=13).encode(
        text="text:N", color=ink
    )


def association_chart(pairs: pd.DataFrame, labels: Labels) -> alt.Chart:
    """Draw how closely each pair of variables goes together."""
    cells = pairs.assign(
        first=pairs["first"].map(labels.variable), second=pairs["second"].map(labels.variable)
    ).round(2)
    order = list(dict.fromkeys([*cells["first"], *cells["second"]]))
    step = alt.Step(min(26, max(560 // len(order), 11)))
    scale = alt.Scale(domain=[-1, 0, 1], range=[ORANGE, "#f7f9fa", BLUE], interpolate="rgb")
    return (
        alt.Chart(cells, width=step, height=step)
        .mark_rect(stroke="white")
        .encode(
            x=alt.X("first:N", sort=order, title=None, axis=alt.Axis(labelAngle=-50)),
            y=alt.Y("second:N", sort=order, title=None),
            color=alt.Color("value:Q", title="Association", scale=scale),
            tooltip=["first:N", "second:N", "measure:N", "value:Q"],
        )
    )
