"""The collision diagram: each kind of collision as arrows, on the approach that it came from.

Positions are complex numbers in pixels, with north as 1j.
"""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from crashflow.report.charts.theme import GREY, INK, VERMILION

POINTS = ["east", "north_east", "north", "north_west", "west", "south_west", "south", "south_east"]
HEADINGS = {name: np.exp(1j * np.pi * eighth / 4) for eighth, name in enumerate(POINTS)}
SIDES = POINTS[::2]
HALF_ROAD_PX, EDGE_PX, ARROW_PX, GAP_PX = 104, 350, 24, 4
SLOTS = [52 + 52j, *(along + across for along in (146, 228, 310) for across in (52j, -52j))]
"""Where the collisions of the east arm go, the worst in the junction itself."""
TURNS = {"left": 1j, "right": -1j, "u_turn": -1}
KEYS = [
    f"{unit}_{part}" for unit in ("first", "second") for part in ("user", "direction", "manoeuvre")
]


def collision_groups(movements: pd.DataFrame) -> pd.DataFrame:
    """Return the kinds of collision that fit in the diagram, each with its `side` and `slot`."""
    rows = movements[movements["first_direction"].isin(POINTS)].fillna("")
    for column in ("first_manoeuvre", "second_manoeuvre"):
        rows[column] = rows[column].where(rows[column].isin(list(TURNS)), "")
    # Units that went the same way and did not hit from behind were side by side.
    alongside = (rows["first_direction"] == rows["second_direction"]) & (
        rows["first_manoeuvre"] == rows["second_manoeuvre"]
    )
    is_rear_end = (rows["crash_type"] == "rear_end") & (
        rows["first_direction"] == rows["second_direction"]
    )
    opposed = (rows["crash_type"] == "sideswipe") & (rows["first_manoeuvre"] == "")
    rows["crash_type"] = np.select(
        [is_rear_end, alongside | opposed], ["rear_end", "sideswipe"], ""
    )
    groups = rows.groupby([*KEYS, "crash_type"], as_index=False)[
        ["crashes", "injury", "severe"]
    ].sum()
    harm = groups["crashes"] + 2 * groups["injury"] + 10 * groups["severe"]
    groups = groups.iloc[np.argsort(-harm, kind="stable")]
    coming_from = pd.Index(POINTS).get_indexer(groups["first_direction"]) + len(POINTS) // 2
    groups["side"] = [SIDES[eighth % len(POINTS) // 2] for eighth in coming_from]
    groups["slot"] = groups.groupby("side").cumcount()
    return groups[groups["slot"] < len(SLOTS)]


def _path(direction: str, manoeuvre: str) -> np.ndarray:
    """Return a unit's path, which ends at 0."""
    heading, t = HEADINGS[direction], np.linspace(0, 1, 9)
    if manoeuvre not in TURNS:
        return heading * ARROW_PX * (t[[0, -1]] - 1)
    if manoeuvre == "u_turn":
        return heading * np.append(-20 - 16j, -8j + 8j * np.exp(1j * np.pi * (t - 1)) + 6)
    sideways = TURNS[manoeuvre] * 16
    start, corner = -20 - sideways, -sideways
    return heading * ((1 - t) ** 2 * start + 2 * t * (1 - t) * corner)


def _last_way(path: np.ndarray) -> complex:
    return (path[-1] - path[-2]) / abs(path[-1] - path[-2])


def _paths(group: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each unit's road user and path, around 0."""
    first = _path(group.first_direction, group.first_manoeuvre)
    if group.second_direction not in HEADINGS:
        yield group.first_user, first
        return
    second = _path(group.second_direction, group.second_manoeuvre)
    if group.crash_type == "rear_end":
        # Whoever turns is the one in front.
        first, second = (
            (first - first[0], second) if group.first_manoeuvre else (first, second - second[0])
        )
    elif group.crash_type == "sideswipe":
        heading = HEADINGS[group.first_direction]
        first = first + heading * (ARROW_PX / 2 + 5j)
        second = second + HEADINGS[group.second_direction] * ARROW_PX / 2 - heading * 5j
    else:
        first, second = (path - GAP_PX * _last_way(path) for path in (first, second))
    yield group.first_user, first
    yield group.second_user, second


def _strokes(groups: pd.DataFrame, colours: np.ndarray, middles: np.ndarray) -> pd.DataFrame:
    strokes = []
    for group, colour, middle in zip(groups.itertuples(), colours, middles, strict=True):
        for user, path in _paths(group):
            head = path[-1] + _last_way(path) * np.array([-7 + 4j, 0, -7 - 4j])
            strokes += [(middle + path, colour, user != "vehicle"), (middle + head, colour, False)]
    rows = [
        (round(point.real, 1), round(point.imag, 1), stroke, step, colour, dashed)
        for stroke, (points, colour, dashed) in enumerate(strokes)
        for step, point in enumerate(points)
    ]
    return pd.DataFrame(rows, columns=["x", "y", "stroke", "step", "colour", "dashed"])


def _kerbs(sides: set[str]) -> pd.DataFrame:
    rows = []
    for side in SIDES:
        corners = HALF_ROAD_PX * np.array([1 + 1j, 1 - 1j])
        ends = EDGE_PX + 1j * corners.imag
        for start, end in zip(corners, ends, strict=True) if side in sides else [corners]:
            start, end = start * HEADINGS[side], end * HEADINGS[side]
            rows.append((start.real, start.imag, end.real, end.imag))
    return pd.DataFrame(rows, columns=["x", "y", "x2", "y2"]).round()


def _count_words(group: Any, severe_words: str) -> list[str]:
    other = {"pedestrian": " · ped.", "cyclist": " · cyclist", "": " · one unit"}
    users = other.get(group.second_user if group.first_user == "vehicle" else group.first_user, "")
    harm = [f"{group.injury} inj."] * bool(group.injury) + [
        f"{group.severe} {severe_words}"
    ] * bool(group.severe)
    return [f"{group.crashes}{users}", ", ".join(harm)]


def collision_diagram(
    groups: pd.DataFrame, streets: dict[str, str], severe_words: str
) -> alt.LayerChart:
    """Draw `collision_groups`, with the `streets` on each side that has one. North is up."""
    scale = alt.Scale(domain=[-EDGE_PX - 22, EDGE_PX + 22], nice=False)

    def layer(rows: pd.DataFrame) -> alt.Chart:
        return alt.Chart(rows).encode(
            alt.X("x:Q", axis=None, scale=scale), alt.Y("y:Q", axis=None, scale=scale)
        )

    def words(at: np.ndarray, texts: Any) -> alt.Chart:
        rows = pd.DataFrame({"x": at.real.round(), "y": at.imag.round(), "text": texts})
        return layer(rows).encode(text="text:N")

    middles = np.array(
        [
            HEADINGS[side] * SLOTS[slot] + 12j
            for side, slot in zip(groups["side"], groups["slot"], strict=True)
        ]
    )
    lowest = [min(path.imag.min() for _, path in _paths(group)) for group in groups.itertuples()]
    feet = middles + 1j * np.minimum(lowest, -4)
    colours = np.select([groups["severe"] > 0, groups["injury"] > 0], [VERMILION, INK], GREY)
    counts, harms = zip(
        *(_count_words(group, severe_words) for group in groups.itertuples()), strict=True
    )
    arrows = layer(_strokes(groups, colours, middles)).mark_line(strokeWidth=2, strokeJoin="round")
    sides = [side for side in SIDES if side in {*streets, *groups["side"]}]
    headings = np.array([HEADINGS[side] for side in sides])
    names = [": ".join(filter(None, [f"From the {side}", streets.get(side)])) for side in sides]
    # The names of the arms to the east and west lie above them, and end at the edge.
    is_level = np.abs(headings.real) > 0.5
    places = np.where(
        is_level,
        headings * (EDGE_PX + HALF_ROAD_PX) / 2 + (HALF_ROAD_PX + 12) * 1j,
        headings * (EDGE_PX + 14),
    )
    return alt.LayerChart(
        layer=[
            layer(_kerbs(set(sides)))
            .mark_rule(color=GREY, strokeWidth=2)
            .encode(x2="x2:Q", y2="y2:Q"),
            arrows.encode(
                alt.Color("colour:N", scale=None),
                alt.StrokeDash("dashed:N", legend=None).scale(
                    domain=[False, True], range=[[1, 0], [3, 3]]
                ),
                detail="stroke:N",
                order="step:Q",
            ),
            words(feet - 11j, counts).mark_text(fontSize=12, fontWeight="bold"),
            words(feet - 23j, harms).mark_text(fontSize=11),
            words(places, names).mark_text(fontSize=12, fontWeight="bold", limit=260),
            words(np.array([(EDGE_PX - 20) * (1 + 1j)]), ["↑ North"]).mark_text(fontSize=14),
        ],
        width=2 * (EDGE_PX + 10),
        height=2 * (EDGE_PX + 10),
    )
