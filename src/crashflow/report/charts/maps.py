"""Maps as Vega-Lite charts. They pan and zoom offline, and fetch tiles only when asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import altair as alt
import numpy as np
import pandas as pd
import shapely

from crashflow.config.places import BasemapSettings
from crashflow.geo.earth import EQUATOR_RADIUS_M, middle_longitude, unwrapped
from crashflow.report.charts.theme import INK
from crashflow.wording.us_customary import FOOT_M, MILE_M

WIDTH_PX, HEIGHT_PX, TILE_PX = 720, 520, 256
TILE_COLUMNS, TILE_ROWS, DEEPEST_ZOOM = 6, 4, 19
WORLD_M = 2 * math.pi * EQUATOR_RADIUS_M
NARROWEST_M = 1000
DISC_PX, LABEL_ROOM_PX = 18, 26
MOST_VERTICES, MOST_NAMES = 30_000, 200
KEY_ROW_PX, KEY_LETTER_PX = 17, 6.4
FIX_THE_MAP = "openstreetmap.org/fixthemap"
BACKDROP = "#c3cad1"
HOW_TO_USE = "Drag to pan, hold Ctrl and scroll to zoom, and double-click to reset."


def _mercator_m(degrees: np.ndarray, near_longitude: float) -> np.ndarray:
    east = np.radians(unwrapped(degrees[:, 0], near_longitude))
    north = np.radians(degrees[:, 1].clip(-85, 85))
    return EQUATOR_RADIUS_M * np.column_stack([east, np.arcsinh(np.tan(north))])


def _gapped(xy: np.ndarray, part: np.ndarray) -> dict[str, list]:
    """Return many parts as one path with gaps, which a browser moves quickly."""
    gapped = np.insert(xy.round(), np.flatnonzero(np.diff(part)) + 1, np.nan, axis=0)
    x, y = ([None if math.isnan(v) else int(v) for v in axis] for axis in gapped.T.tolist())
    return {"x": x, "y": y}


def _key(colours: Mapping[str, str]) -> list[alt.Chart]:
    """Say what each colour is, in the top right corner."""
    if not colours:
        return []
    rows = [
        {"label": label, "colour": colour, "top": KEY_ROW_PX * row}
        for row, (label, colour) in enumerate(colours.items(), 1)
    ]
    left = f"width - {34 + KEY_LETTER_PX * max(map(len, colours))}"
    base, top = alt.Chart(alt.InlineData(values=rows)), alt.expr("datum.top")
    ground = alt.Chart(alt.InlineData(values=[{}])).mark_rect(
        x=alt.expr(left), x2=alt.expr("width - 4"), y=4, y2=KEY_ROW_PX * len(rows) + 12,
        color="white", opacity=0.85,
    )  # fmt: skip
    return [
        ground,
        base.mark_square(
            x=alt.expr(f"{left} + 12"), y=top, size=110, opacity=1, color=alt.expr("datum.colour")
        ),
        base.mark_text(
            x=alt.expr(f"{left} + 24"), y=top, align="left", fontSize=12,
            text=alt.expr("datum.label"),
        ),
    ]  # fmt: skip


@dataclass(frozen=True)
class Map:
    """A view in Web Mercator metres from its own centre, which keeps the numbers short."""

    centre: np.ndarray
    width_m: float
    basemap: BasemapSettings

    @classmethod
    def around(cls, places: pd.DataFrame, basemap: BasemapSettings) -> Self:
        """Frame the `longitude` and `latitude` of `places`, but for a few far outliers."""
        degrees = places[["longitude", "latitude"]].to_numpy(float)
        xy = _mercator_m(degrees, middle_longitude(degrees[:, 0]))
        low, high = np.quantile(xy, [0.05, 0.95], axis=0, method="nearest")
        reach = (high - low).max() + NARROWEST_M
        xy = xy[((xy >= low - reach) & (xy <= high + reach)).all(axis=1)]
        needed_m = 1.1 * (np.ptp(xy, axis=0) * (1, WIDTH_PX / HEIGHT_PX)).max()
        return cls((xy.min(axis=0) + xy.max(axis=0)) / 2, max(needed_m, NARROWEST_M), basemap)

    def _xy(self, degrees: np.ndarray) -> np.ndarray:
        return _mercator_m(degrees, 360 * self.centre[0] / WORLD_M) - self.centre

    def _placed(self, data: Any) -> alt.Chart:
        half_x, half_y = self.width_m / 2, self.width_m / 2 * HEIGHT_PX / WIDTH_PX
        return alt.Chart(data).encode(
            alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-half_x, half_x], nice=False)),
            alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-half_y, half_y], nice=False)),
        )

    def points(self, places: pd.DataFrame) -> alt.Chart:
        """Return a chart, without a mark, of rows with `longitude` and `latitude`."""
        x, y = self._xy(places[["longitude", "latitude"]].to_numpy(float)).round().T
        rows = places.drop(columns=["longitude", "latitude"]).assign(x=x, y=y)
        return self._placed(rows)

    def _paths(self, paths: list[dict], colour: str, width_px: float) -> alt.Chart:
        return (
            self._placed(alt.InlineData(values=paths))
            .transform_flatten(["x", "y"])
            .mark_line(
                color=colour,
                strokeWidth=width_px,
                strokeCap="round",
                strokeJoin="round",
                order=False,
                invalid="break-paths-filter-domains",
                aria=False,
            )
        )

    def dots(self, places: pd.DataFrame, colour: str = BACKDROP, size_px: float = 2) -> alt.Chart:
        """Draw many places as one mark, which keeps the page small."""
        xy = self._xy(places[["longitude", "latitude"]].to_numpy(float))
        return self._paths([_gapped(xy, np.arange(len(xy)))], colour, size_px)

    def _runs(self, shapes: Any, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Join lines of a kind that follow on. Return the longest runs, and each one's kind."""
        parts, shape = shapely.get_parts(shapes, return_index=True)
        degrees, line = shapely.get_coordinates(parts, return_index=True)
        if not len(line):
            return parts[:0], kinds[:0]
        xy, kind = self._xy(degrees), kinds[shape[line]]
        is_apart = (np.abs(np.diff(xy, axis=0)).max(axis=1) > 1) | (np.diff(kind) != 0)
        starts = np.append(True, (np.diff(line) != 0) & is_apart)
        runs = shapely.linestrings(xy, indices=starts.cumsum() - 1)
        runs = shapely.simplify(runs, self.width_m / WIDTH_PX / 12, preserve_topology=False)
        order = np.argsort(-shapely.length(runs), kind="stable")
        kept = order[(shapely.get_num_coordinates(runs[order]) + 1).cumsum() <= MOST_VERTICES]
        return runs[kept], kind[starts][kept]

    def lines(self, shapes: Any, colour: str = BACKDROP, width_px: float = 0.8) -> alt.Chart:
        """Draw lines given in degrees. Of a large network, only the longest runs are kept."""
        runs, _ = self._runs(shapes, np.zeros(len(shapes), int))
        path = _gapped(*shapely.get_coordinates(runs, return_index=True))
        return self._paths([path], colour, width_px)

    def streets(self, roads: Any, colour: str = BACKDROP, width_px: float = 0.8) -> alt.Chart:
        """Draw each row's `geometry`. The commonest of their `name`s show under the pointer."""
        names = roads["name"].fillna("").replace("", "Unnamed road")
        names = names.where(names.isin(names.value_counts().index[:MOST_NAMES]), "Other road")
        kinds, labels = pd.factorize(names)
        runs, kind = self._runs(roads.geometry, kinds)
        paths: list[dict[str, Any]] = [
            {"name": name, **_gapped(*shapely.get_coordinates(runs[kind == at], return_index=True))}
            for at, name in enumerate(labels)
        ]
        for path in paths:
            # The gap keeps streets apart where `specification.titled` draws them as one line.
            path["x"].append(None)
            path["y"].append(None)
        return self._paths(paths, colour, width_px).encode(detail="name:N", tooltip="name:N")

    def numbered(self, places: pd.DataFrame, field: str, tooltip: list) -> list[alt.Chart]:
        """Show `field` in discs. One that would hide an earlier disc steps aside on a stalk."""
        pixels = self._xy(places[["longitude", "latitude"]].to_numpy(float)) @ (1, -1j)
        pixels *= WIDTH_PX / self.width_m
        ring = np.exp(-1j * np.pi / 4 * np.array([2, 6, 1, 3, 5, 7, 0, 4]))
        steps, taken = 1.3 * DISC_PX * np.concatenate([[0], ring, 2 * ring]), [np.inf]
        for pixel in pixels:
            room = np.abs((pixel + steps)[:, None] - taken).min(axis=1)
            taken.append(pixel + steps[room.clip(max=DISC_PX).argmax()])
        shift = np.array(taken[1:]) - pixels
        stepped = places.assign(dx=shift.real.round(), dy=shift.imag.round())
        base = self.points(stepped.assign(place_number=places[field]))
        base = base.encode(tooltip=tooltip)
        dx, dy = alt.expr("datum.dx"), alt.expr("datum.dy")
        aside: dict[str, Any] = {"xOffset": dx, "yOffset": dy}
        return [
            base.mark_rule(color=INK, x2Offset=dx, y2Offset=dy).encode(x2="x:Q", y2="y:Q"),
            base.mark_circle(
                size=300, color=INK, opacity=1, stroke="white", strokeWidth=1, **aside
            ),
            base.mark_text(color="white", fontSize=10, fontWeight="bold", **aside).encode(
                text=f"{field}:Q"
            ),
        ]

    def labels(self, places: pd.DataFrame, field: str, skipped: int) -> alt.Chart:
        """Show `field` but for the first `skipped`, once the zoom parts it from earlier ones."""
        spots = self._xy(places[["longitude", "latitude"]].to_numpy(float)) @ (1, 1j)
        room = [
            np.abs(spots[:at] - spot).min(initial=WORLD_M).round() for at, spot in enumerate(spots)
        ]
        rows = places[[field, "longitude", "latitude"]].assign(room=room)[skipped:]
        has_room = f"datum.room * width / span(domain('x')) > {LABEL_ROOM_PX} ? datum.{field} : ''"
        return self.points(rows).mark_text(fontSize=10, dx=10, dy=-7, text=alt.expr(has_room))

    def heading(self, expression: str) -> alt.Chart:
        """Say in the corner what the reader has chosen, so that it is printed too."""
        return alt.Chart(alt.InlineData(values=[{}])).mark_text(
            x=12, y=16, align="left", fontWeight="bold", fontSize=13, text=alt.expr(expression)
        )

    def _tiles(self) -> alt.Chart:
        west, north = self.centre[0] + WORLD_M / 2, WORLD_M / 2 - self.centre[1]
        fitting = f"log({WORLD_M / TILE_PX} * width / span(domain('x'))) / LN2"
        first_column = f"floor((domain('x')[0] + {west}) / datum.side)"
        first_row = f"floor(({north} - domain('y')[1]) / datum.side)"
        with_zoom = "replace(tile_url, '{z}', datum.z)"
        return (
            self._placed(alt.sequence(0, TILE_COLUMNS * TILE_ROWS, as_="tile"))
            .transform_filter("street_map")
            .transform_calculate(
                z=f"clamp(round({fitting}), 0, {DEEPEST_ZOOM})",
                side=f"{WORLD_M} / pow(2, datum.z)",
                column=f"{first_column} + datum.tile % {TILE_COLUMNS}",
                row=f"{first_row} + floor(datum.tile / {TILE_COLUMNS})",
                x=f"datum.column * datum.side - {west}",
                y=f"{north} - datum.row * datum.side",
                x2="datum.x + datum.side",
                y2="datum.y - datum.side",
                wrapped="(datum.column + pow(2, datum.z)) % pow(2, datum.z)",
                url="replace(replace(" + with_zoom + ", '{x}', datum.wrapped), '{y}', datum.row)",
            )
            .transform_filter("datum.x < domain('x')[1] && datum.y > domain('y')[0]")
            .transform_filter("min(datum.wrapped, datum.row) >= 0 && datum.row < pow(2, datum.z)")
            .mark_image(aspect=False, clip=True, aria=False)
            .encode(x2="x2:Q", y2="y2:Q", url="url:N")
        )

    def _furniture(self) -> list[alt.Chart]:
        """Return the scale bar and the credits."""
        north = f"({self.centre[1]} + (domain('y')[0] + domain('y')[1]) / 2) / {EQUATOR_RADIUS_M}"
        one = alt.Chart(alt.InlineData(values=[{}])).transform_calculate(
            across=f"span(domain('x')) * sin(2 * atan(exp({north})))",
            bar="pow(10, floor(log(datum.across / 3) / LN10))",
        )
        left, bottom = 12, alt.expr("height - 32")
        bar_end = alt.expr(f"{left} + datum.bar / datum.across * width")
        length = (
            f"datum.bar < 1000 ? datum.bar + ' m, ' + format(datum.bar / {FOOT_M}, '.2~r') + ' ft'"
            f" : datum.bar / 1000 + ' km, ' + format(datum.bar / {MILE_M}, '.2~r') + ' mi'"
        )
        credits: dict[str, Any] = {"x": alt.expr("width - 6"), "align": "right", "fontSize": 10}
        link: dict[str, Any] = (
            {"href": f"https://www.{FIX_THE_MAP}"} if FIX_THE_MAP in self.basemap.credit else {}
        )
        return [
            one.mark_rule(color=INK, strokeWidth=2).encode(
                x=alt.value(left), x2=alt.value(bar_end), y=alt.value(bottom), y2=alt.value(bottom)
            ),
            one.mark_text(x=left, y=bottom, dy=-9, align="left", text=alt.expr(length)),
            one.mark_text(y=alt.expr("height - 8"), text=alt.expr("credit"), **credits),
            one.transform_filter("street_map").mark_text(
                y=alt.expr("height - (credit ? 20 : 8)"), text=alt.expr("tile_credit"),
                **credits, **link,
            ),
        ]  # fmt: skip

    def chart(
        self,
        *layers: alt.Chart,
        credit: str = "",
        controls: tuple = (),
        key: Mapping[str, str] = {},
    ) -> alt.LayerChart:
        """Put the layers on a map that can be moved and zoomed. `key` gives colours by label."""
        asked = alt.binding_checkbox(name="Street map (fetches tiles from the internet) ")
        moving = alt.selection_interval(name="view", bind="scales", zoom="wheel![event.ctrlKey]")
        return (
            alt.LayerChart(
                layer=[
                    self._tiles(),
                    layers[0].add_params(moving),
                    *layers[1:],
                    *self._furniture(),
                    *_key(key),
                ]
            )
            .add_params(
                *controls,
                alt.param("street_map", value=False, bind=asked),
                alt.param("tile_url", value=self.basemap.url),
                alt.param("tile_credit", value=self.basemap.credit),
                alt.param("credit", value=credit),
            )
            .properties(width=WIDTH_PX, height=HEIGHT_PX, view=alt.ViewBackground(stroke=BACKDROP))
            .properties(usermeta={"map": True, "fit": "both"})
        )
