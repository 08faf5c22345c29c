"""Maps of a site, drawn in metres or feet on its aerial picture."""

import base64
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from crashflow.report.charts.theme import CATEGORY_COLOURS, FULL_WIDTH_PX, GREY, INK, SKY, VERMILION

TALLEST_PX = 560
MOST_PATHS = 150
POINT_STRIDE = 3
PATTERN_COLOURS = [colour for colour in CATEGORY_COLOURS if colour not in (GREY, INK)]
UNCLUSTERED_COLOUR = "#ff3d7f"
ADVISED_COLOUR = "#3fd0ff"
HEAT_COLOURS = ["rgba(255, 232, 115, 0.25)", "rgba(245, 133, 24, 0.8)", "rgba(176, 0, 32, 0.9)"]
OUTSIDE = "Crossings outside the marking"
MEASURE_COLOURS = {"Guardrail": "#1f6fff", "Sign": "#cc4fd1"}


def _chart(table: pd.DataFrame, *fields: str) -> alt.Chart:
    """Return a chart of a table's positions, joined in the order of its rows."""
    data = table[["x_m", "y_m", *fields]].round(2).assign(order=np.arange(len(table)))
    return alt.Chart(data).encode(x="x_m:Q", y="y_m:Q")


def _legend(field: str, colours: dict[str, str]) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    legend = alt.Legend(title=None, symbolOpacity=1, symbolStrokeWidth=3)
    return alt.Color(f"{field}:N", scale=scale, legend=legend)


def _seconds(values: pd.Series, absent: str) -> pd.Series:
    return values.map(lambda value: absent if pd.isna(value) else f"{value:.2f} s")


def _moment(time_s: float) -> str:
    """Word a time as the tables give it, and as a video player does."""
    minutes, seconds = divmod(int(time_s), 60)
    # Tracks may be stamped with the time since 1970, which no player shows.
    return f"{time_s:,.1f} s" + (f" ({minutes}:{seconds:02d})" if 0 < minutes < 24 * 60 else "")


class SiteMap:
    def __init__(self, view: Any, corners: pd.DataFrame, unit: str) -> None:
        """All its tables give lengths in `unit`, such as `Feet`, whatever their columns' names."""
        self.view, self.corners, self.unit = view, corners, unit
        self.pictured = isinstance(view.jpeg, bytes)
        self.paint = "white" if self.pictured else INK

    def patterns(self, paths: pd.DataFrame, bands: pd.DataFrame) -> alt.TopLevelMixin:
        """Draw paths and bands, both with a `pattern` column of legend entries."""
        named = bands["pattern"].unique()
        colours = {name: PATTERN_COLOURS[n % len(PATTERN_COLOURS)] for n, name in enumerate(named)}
        for name in sorted(set(paths["pattern"]) - set(named)):
            stray_colour = "#e4e7ea" if self.pictured else GREY
            colours[name] = stray_colour if name == "Strays" else UNCLUSTERED_COLOUR
        ids = paths["crossing_id"].unique()
        shown = paths[paths["crossing_id"].isin(ids[:: -(-len(ids) // MOST_PATHS)])]
        shown = shown[shown.groupby("crossing_id").cumcount() % POINT_STRIDE == 0]
        colour = _legend("pattern", colours)
        layers = [
            _chart(shown, "crossing_id", "pattern")
            .mark_line(
                strokeWidth=1 if len(ids) > 50 else 1.8, opacity=0.55 if len(ids) > 50 else 0.9
            )
            .encode(colour, detail="crossing_id:N", order="order:Q", tooltip="pattern:N")
        ]
        for centre, width, dash in ((False, 2, [5, 3]), (True, 3.5, [])):
            lines = _chart(bands[(bands["line"] == "centre") == centre], "pattern", "line")
            lines = lines.encode(
                detail=["pattern:N", "line:N"], order="order:Q", tooltip="pattern:N"
            )
            layers.append(lines.mark_line(color="white", strokeWidth=width + 2, strokeDash=dash))
            layers.append(lines.mark_line(strokeWidth=width, strokeDash=dash).encode(colour))
        return self._draw(layers)

    def advice(
        self, outside: pd.DataFrame, markings: pd.DataFrame, measures: pd.DataFrame
    ) -> alt.TopLevelMixin:
        """Draw the heat map, the advised markings and `measures`, whose `label` is their kind."""
        half_m = outside["cell_m"] / 2
        cells = outside.assign(x_m=outside["x_m"] - half_m, y_m=outside["y_m"] - half_m)
        cells = cells.assign(x2=outside["x_m"] + half_m, y2=outside["y_m"] + half_m)
        heat = alt.Fill(
            "crossings:Q",
            scale=alt.Scale(range=HEAT_COLOURS, zero=True, interpolate="rgb"),
            legend=alt.Legend(
                title=["Crossings outside", "the marking"], tickMinStep=1, format="d"
            ),
        )
        colours = {"Advised marking": ADVISED_COLOUR} if len(markings) else {}
        colours |= {
            k: colour for k, colour in MEASURE_COLOURS.items() if k in set(measures["label"])
        }
        colour = _legend("label", colours)
        spans = _chart(measures, "end_x_m", "end_y_m", "label")
        layers = [
            _chart(cells, "x2", "y2", "crossings")
            .mark_rect()
            .encode(
                heat,
                x2="x2",
                y2="y2",
                tooltip=[alt.Tooltip("crossings:Q", title=OUTSIDE, format=",d")],
            ),
            _chart(markings.assign(label="Advised marking"), "crosswalk", "label")
            .mark_line(interpolate="linear-closed", strokeWidth=3)
            .encode(colour, detail="crosswalk:N", order="order:Q"),
            spans.mark_rule(strokeWidth=5).encode(colour, x2="end_x_m", y2="end_y_m"),
            spans.transform_filter(alt.datum.label == "Sign")
            .mark_point(shape="triangle", size=160, strokeWidth=4, opacity=1)
            .encode(colour),
        ]
        return self._draw(layers if colours else layers[:1])

    def conflicts(self, conflicts: pd.DataFrame, within_s: float) -> alt.TopLevelMixin:
        """Draw encounters, whose `label` is `Close` or `Other`."""
        absent = f"none within {within_s:g} s"
        told = {
            "Recording": conflicts["recording"],
            "Time": conflicts["time_s"].map(_moment),
            "Post-encroachment time": _seconds(conflicts["pet_s"], absent),
            "Time to collision": _seconds(conflicts["ttc_s"], absent),
        }
        dots = (
            _chart(conflicts.assign(**told)[::-1], "label", *told)
            .mark_circle(size=60, opacity=0.9, stroke="white", strokeWidth=0.7)
            .encode(
                alt.Color("label:N", title="Encounter").scale(
                    domain=["Close", "Other"], range=[VERMILION, SKY]
                ),
                tooltip=[f"{title}:N" for title in told],
            )
        )
        return self._draw([dots])

    def _draw(self, layers: Sequence[alt.Chart]) -> alt.TopLevelMixin:
        view = self.view
        x_m, y_m = [view.x_min_m, view.x_max_m], [view.y_min_m, view.y_max_m]
        per_metre = min(FULL_WIDTH_PX / np.ptp(x_m), TALLEST_PX / np.ptp(y_m))
        zoom = alt.selection_interval(bind="scales", zoom="wheel![event.ctrlKey]")
        present = (
            _chart(self.corners, "crosswalk")
            .mark_line(interpolate="linear-closed", color=self.paint, strokeWidth=1.5)
            .encode(
                alt.X("x_m:Q", title=self.unit)
                .scale(domain=x_m, nice=False, zero=False)
                .axis(grid=not self.pictured),
                alt.Y("y_m:Q", title=None)
                .scale(domain=y_m, nice=False, zero=False, reverse=bool(view.y_down))
                .axis(grid=not self.pictured),
                detail="crosswalk:N",
                order="order:Q",
            )
            .add_params(zoom)
        )
        names = _chart(self._names(per_metre), "text").encode(text="text:N")
        font: dict[str, Any] = {"fontSize": 12, "fontWeight": "bold"}
        return alt.layer(
            *self._picture(),
            present,
            *layers,
            names.mark_text(stroke="white", strokeWidth=3.5, strokeJoin="round", **font),
            names.mark_text(color=INK, **font),
            width=round(per_metre * np.ptp(x_m)),
            height=round(per_metre * np.ptp(y_m)),
        )

    def _picture(self) -> list[alt.Chart]:
        if not self.pictured:
            return []
        view = self.view
        url = f"data:image/jpeg;base64,{base64.b64encode(view.jpeg).decode()}"
        box = {"x_m": view.x_min_m, "y_m": view.y_min_m, "x2": view.x_max_m, "y2": view.y_max_m}
        image = alt.Chart(pd.DataFrame([box])).mark_image(url=url, aspect=False, aria=False)
        return [image.encode(x="x_m:Q", y="y_m:Q", x2="x2", y2="y2")]

    def _names(self, per_metre: float) -> pd.DataFrame:
        """Return the labels of each crosswalk's kerbs and sides, and of several, their names."""
        several = self.corners["crosswalk"].nunique() > 1
        rows = []
        for name, corners in self.corners.groupby("crosswalk"):
            points = corners[["x_m", "y_m"]].to_numpy()
            centre = points.mean(axis=0)
            edges = (points + np.roll(points, -1, axis=0)) / 2
            for text, edge in zip(("side 1", "B", "side 2", "A"), edges, strict=True):
                if not several:
                    # All four stand on the pavement, where they hide no path.
                    spot = edge + (edges[3] - centre) * ("side" in text)
                    outward = (edges[1] if text == "B" else edges[3]) - centre
                    place = spot + outward / np.linalg.norm(outward) * 26 / per_metre
                    rows.append((text.capitalize() if "side" in text else f"Kerb {text}", *place))
                elif "side" in text:
                    rows.append((text[-1], *(edge + (edges[3] - centre) * 0.25)))
                else:
                    rows.append((text, *(centre + (edge - centre) * 0.55)))
            rows += [(name, *centre)] if several else []
        return pd.DataFrame(rows, columns=["text", "x_m", "y_m"])
