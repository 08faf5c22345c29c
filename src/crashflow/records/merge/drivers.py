"""Attaches a driver and a vehicle to each person."""

import numpy as np
import pandas as pd

from crashflow.records.ingest.parts import narrowest_integer
from crashflow.records.merge.columns import (
    add_band,
    codes_of,
    fill,
    first_of_each,
    from_codes,
    is_level,
    is_whole,
    known_levels,
    take,
)
from crashflow.tables.lookup import find, is_rising

_OF_DRIVER = {"driver_age": "age", "driver_action": "action"}
_SPARSE = 8
"""With fewer slots than this for each row, a table of all slots is quicker than a search."""


def _unit_numbers(*columns: pd.Series) -> tuple[list[np.ndarray], int]:
    """Number the unit ids of several columns alike, in their natural order; -1 is unknown."""
    if all(map(is_whole, columns)):
        highest = max((int(column.to_numpy().max(initial=0)) for column in columns), default=0)
        if highest < 2**31:
            return [column.to_numpy() for column in columns], highest + 1
    texts = [c.astype("str").where(c >= 0) if is_whole(c) else c for c in columns]
    ids = sorted(sorted(pd.concat(texts).dropna().unique().tolist()), key=len)
    return [find(pd.Series(ids, dtype="str"), column) for column in texts], len(ids) + 1


def _lookup(slots: np.ndarray, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the first of `rows` in each wanted slot, or -1."""
    if (count := int(max(slots.max(initial=0), wanted.max(initial=0))) + 2) < _SPARSE * len(slots):
        first = first_of_each(slots, rows, count)
        first[-1] = -1  # where the slot -1, of an unknown unit, lands
        return first[wanted]
    rows = rows[slots[rows] >= 0]
    keys = slots[rows]
    if not is_rising(keys):
        keys, first = np.unique(keys, return_index=True)
        rows = rows[first]
    return np.append(rows, -1).astype(np.int32)[find(keys, wanted)]


def _lowest(slots: np.ndarray, crash: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    """Return the eligible row with the lowest slot in each crash, or -1."""
    rows = np.flatnonzero(eligible)
    return first_of_each(crash, rows[np.argsort(slots[rows], kind="stable")], count)


def _slots(persons: pd.DataFrame, units: pd.DataFrame, crash_count: int) -> list[np.ndarray]:
    """Return one number for each (crash, unit): the persons' own, their strikers', the units'."""
    owners = ((persons, "unit_id"), (persons, "striking_unit"), (units, "unit_id"))
    given = [(frame, name) for frame, name in owners if name in frame]
    numbers, size = _unit_numbers(*(frame[name] for frame, name in given))
    slots, kind = [], narrowest_integer((crash_count + 1) * size)
    for frame, name in owners:
        if name not in frame:
            slots.append(np.broadcast_to(kind.type(-1), len(frame)))
            continue
        number, slot = numbers.pop(0), frame["_crash"].to_numpy().astype(kind)
        slot *= size
        slot += number
        slot[number < 0] = -1
        slots.append(slot)
    return slots


def _recognise_cyclists(persons: pd.DataFrame, units: pd.DataFrame, own_unit: np.ndarray) -> None:
    """Many sources call a cyclist the driver of a bicycle."""
    is_bicycle = np.append(is_level(units, "vehicle_type", "bicycle"), False)[own_unit]
    says_bicycle = is_level(persons, "vehicle_type", "bicycle")
    rides = (is_bicycle | says_bicycle) & is_level(persons, "role", "driver", "passenger")
    cyclist = known_levels("role").index("cyclist")
    persons["role"] = from_codes("role", np.where(rides, cyclist, codes_of(persons, "role")))
    if "vehicle_type" in persons:
        is_own = says_bicycle & is_level(persons, "role", "cyclist")
        persons["vehicle_type"] = persons["vehicle_type"].mask(is_own)


def attach_drivers(
    persons: pd.DataFrame, units: pd.DataFrame, crash_count: int, casualties_only: bool
) -> dict[str, int]:
    """Add the driver's and the unit's columns to `persons`, and count how they were chosen.

    An occupant gets their own vehicle. Someone walking or cycling gets the vehicle that the source
    names as striking them; failing that, the lowest-numbered motor vehicle with a driver on
    record; failing that, the lowest-numbered motor vehicle.
    """
    own, striker, unit_slots = _slots(persons, units, crash_count)
    every_unit = np.arange(len(units), dtype=np.int32)
    unit = _lookup(unit_slots, every_unit, own)
    _recognise_cyclists(persons, units, unit)
    is_driver = is_level(persons, "role", "driver")
    drivers = np.flatnonzero(is_driver).astype(np.int32)
    driver = np.full(len(persons), -1, np.int32)
    driver[drivers] = drivers
    riding = np.flatnonzero(is_level(persons, "role", "passenger"))
    driver[riding] = _lookup(own, drivers, own[riding])

    exposed = np.flatnonzero(is_level(persons, "role", "pedestrian", "cyclist"))
    crash, crash_of_unit = persons["_crash"].to_numpy(), units["_crash"].to_numpy()
    is_vehicle = ~is_level(units, "vehicle_type", "pedestrian")
    if not (casualties_only or {"driver_age", "driver_age_band"} & set(units)):
        is_vehicle &= codes_of(units, "vehicle_type") >= 0
    is_motor = is_vehicle & ~is_level(units, "vehicle_type", "bicycle")
    # Several sources file a pedestrian under the vehicle that struck them.
    slot = np.where(is_level(persons, "role", "pedestrian")[exposed], own[exposed], -1)
    slot = np.where(striker[exposed] >= 0, striker[exposed], slot)
    named_driver = _lookup(own, drivers, slot)
    named_unit = _lookup(unit_slots, every_unit[is_vehicle], slot)
    is_named = (named_driver >= 0) | (named_unit >= 0)
    has_exposed = np.zeros(crash_count, bool)
    has_exposed[crash[exposed]] = True
    may_strike = is_driver & has_exposed[crash] & (not casualties_only)
    first_driver = _lowest(own, crash, may_strike, crash_count)[crash[exposed]]
    is_motor &= has_exposed[crash_of_unit]
    first_unit = _lowest(unit_slots, crash_of_unit, is_motor, crash_count)[crash[exposed]]
    if casualties_only:
        first_driver = _lookup(own, drivers, np.append(unit_slots, -1)[first_unit])
    driver[exposed] = np.where(is_named, named_driver, first_driver)
    unit[exposed] = np.where(
        driver[exposed] >= 0, unit[driver[exposed]], np.where(is_named, named_unit, first_unit)
    )

    for name, source in _OF_DRIVER.items():
        if source in persons and len(drivers):
            fill(persons, name, take(persons[source], driver))
    for name in units:
        if not (name.startswith("_") or name == "unit_id"):
            fill(persons, name, take(units[name], unit))
    add_band(persons, "driver_age_band")
    is_linked = (driver[exposed] >= 0) | (unit[exposed] >= 0)
    return {
        "named by the source": int(is_named.sum()),
        "chosen by rule": int((is_linked & ~is_named).sum()),
        "none on record": int((~is_linked).sum()),
    }
