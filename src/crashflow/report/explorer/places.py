"""The explorer's listed places: priorities, hotspots and named places, with their diagnoses."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crashflow.report.explorer import packing
from crashflow.results.folder import Results
from crashflow.wording.labels import Labels, readable
from crashflow.wording.vocabulary import UNKNOWN

MOST_MOVEMENTS = 6
_PLACE = ["place_id", "name", "longitude", "latitude", "geometry"]


def _lists(results: Results) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield each list of places, with the `crsh_id` and `place_id` of their crashes."""
    for source, table, key in (
        ("priority", "screening/priorities", "rank"),
        ("hotspot", "hotspots/hotspots", "hotspot_id"),
    ):
        if table in results:
            places = results.columns(table, [*_PLACE, key])
            members = results[f"{table.partition('/')[0]}/members"].merge(places[[key, "place_id"]])
            yield places.rename(columns={key: "rank"}).assign(source=source), members
    if "diagnosis/places" in results:
        places = results.columns("diagnosis/places", [*_PLACE, "source"])
        places = places[places["source"] == "named"]
        members = results.columns("diagnosis/crashes", ["crsh_id", "place_id"])
        yield places, members[members["place_id"].isin(places["place_id"])]


def pack_places(results: Results, crash_ids: pd.Index, local: packing.Words) -> packing.Packed:
    """Pack the places with the very crashes that the report counts at each."""
    lists = list(_lists(results))
    if not lists:
        lists = [(pd.DataFrame(columns=_PLACE), pd.DataFrame(columns=["crsh_id", "place_id"]))]
    places = pd.concat([pd.DataFrame(places) for places, _ in lists]).drop_duplicates("place_id")
    members = pd.concat(
        [members[["crsh_id", "place_id"]] for _, members in lists]
    ).drop_duplicates()
    place = pd.Index(places["place_id"]).get_indexer(members["place_id"])
    crash = crash_ids.get_indexer(members["crsh_id"])
    order = np.lexsort((crash, place))
    return {
        "rows": packing.rows(
            places.drop(columns="geometry").assign(name=places["name"].map(local))
        ),
        "shapes": packing.shapes(places["geometry"]),
        "firstCrash": packing.starts(place[order], len(places)),
        "crashes": packing.integers(crash[order], as_steps=True),
    }


def _unit_words(movements: pd.DataFrame, unit: str, labels: Labels) -> list[str]:
    """Word the first or second unit of each collision, as in `Vehicle, east, turning left`."""
    parts = movements[[f"{unit}_user", f"{unit}_direction", f"{unit}_manoeuvre"]]
    words = []
    for user, direction, manoeuvre in parts.astype("str").fillna("").replace(UNKNOWN, "").values:
        heading = direction and f"heading {labels.level('direction', direction).lower()}"
        doing = manoeuvre and labels.level("manoeuvre", manoeuvre).lower()
        words.append(", ".join(filter(None, [readable(user), heading, doing])))
    return words


def pack_diagnosis(results: Results, labels: Labels, local: packing.Words) -> packing.Packed:
    """Pack the diagnosed places, what is over-represented there, and their commonest collisions."""
    problems, movements = results["diagnosis/problems"], results["diagnosis/movements"]
    movements = movements[movements["first_direction"].fillna(UNKNOWN) != UNKNOWN]
    units = {unit: _unit_words(movements, unit, labels) for unit in ("first", "second")}
    keys = ["place_id", *units]
    collisions = (
        movements.assign(**units).groupby(keys, as_index=False)[["crashes", "severe"]].sum()
    )
    collisions = collisions.sort_values("crashes", ascending=False, kind="stable")
    return {
        "places": packing.texts(results.columns("diagnosis/places", ["place_id"])["place_id"]),
        "problems": packing.rows(
            problems.assign(item=problems["item"].map(labels.item).map(local))
        ),
        "collisions": packing.rows(collisions.groupby("place_id").head(MOST_MOVEMENTS)),
    }
