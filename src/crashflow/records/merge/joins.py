"""Gives each location, unit and person to its crash, once."""

import numpy as np
import pandas as pd

from crashflow.config.base import Range
from crashflow.config.fields import TableName
from crashflow.config.layouts import Layout
from crashflow.records.ingest.sources import year_in_path
from crashflow.records.merge import ledger as why
from crashflow.records.merge.columns import fingerprints, is_whole
from crashflow.records.merge.coverage import within
from crashflow.records.merge.duplicates import Register
from crashflow.tables.lookup import is_rising, stable_order


def join_to_crashes(
    rows: pd.DataFrame, crashes: pd.DataFrame, register: Register, years: Range
) -> pd.DataFrame:
    """Return the rows whose crash is kept, with its place in `crashes` as `_crash`.

    They come with `_key`, their key's place in the register, or -1.
    """
    key = rows.pop("_key").to_numpy()
    place = np.full(len(register.keys) + 1, -1, np.int32)
    place[crashes["_key"]] = np.arange(len(crashes))
    register.years[crashes["_key"]] = crashes["year"]
    rows["_crash"], rows["_year"] = place[key], register.years[key]
    if (gone := rows["_crash"].to_numpy() < 0).any():
        fate = np.append(register.fate, -1)[key]
        named = [year_in_path(part.sheet) for part in register.ledger.parts]
        is_unwanted = np.array([bool(year and not within(year, years)) for year in named])
        fate[(fate == -1) & is_unwanted[rows["_part"]]] = -2
        others = ((-1, why.ORPHAN), (-2, why.OUTSIDE_YEARS))
        for number, reason in (*enumerate(register.reasons), *others):
            register.ledger.record(rows, gone & (fate == number), reason)
        rows = rows[~gone]
    return rows


def _from_last_file(
    rows: pd.DataFrame, crashes: pd.DataFrame, register: Register, has_ids: bool
) -> pd.DataFrame:
    crash, part = rows["_crash"].to_numpy(), rows["_part"].to_numpy()
    last = np.zeros(len(crashes), part.dtype)
    last[crash] = part
    overruled = part != last[crash]
    if not (overruled.any() or register.came_twice.any()):
        return rows
    came_twice = register.came_twice[crashes["_key"]][crash]
    standing = register.standings[part]
    best = np.minimum(register.standings[crashes["_part"]][crash], standing.max(initial=0))
    outranked = standing < register.standings[last[crash]]
    superseded = outranked | (came_twice & (overruled | (standing < best)))
    in_two_files = overruled & ~superseded & (not has_ids)
    register.ledger.record(rows, in_two_files, why.IN_TWO_FILES)
    register.ledger.record(rows, superseded, why.SUPERSEDED)
    return rows[~(superseded | in_two_files)]


def _identities(rows: pd.DataFrame, ids: list[str]) -> np.ndarray:
    """Return one number for each crash and ids. Rows that lack the last id all differ."""
    identity, lacking = rows["_crash"].to_numpy().astype(np.int64), np.empty(0, int)
    for name in ids:
        codes = rows[name].to_numpy() if is_whole(rows[name]) else None
        lacking = np.flatnonzero(rows[name].isna() if codes is None else codes < 0)
        if codes is None or int(codes.max()) >= 2**62 // (int(identity.max()) + 2):
            codes = pd.factorize(rows[name])[0]
        identity *= int(codes.max()) + 2
        identity += codes
    identity[lacking] = -(2**62) - lacking
    return identity


def _fullest_last(rows: pd.DataFrame) -> pd.DataFrame:
    """Put last the row of each crash that says most, or the first of several: its main road."""
    known = rows[[name for name in rows if not name.startswith("_")]].notna().sum(axis=1)
    return rows.take(np.lexsort((-rows["_row"], known, rows["_part"], rows["_crash"])))


def one_row_each(
    rows: pd.DataFrame, table: TableName, crashes: pd.DataFrame, register: Register, layout: Layout
) -> pd.DataFrame:
    """Keep each location, unit or person once, and sort them by crash."""
    if rows.empty:
        return rows.reset_index(drop=True)
    ids = {"locations": [], "units": ["unit_id"], "persons": ["unit_id", "person_id"]}[table]
    has_ids = not ids or ids[-1] in rows
    rows = _from_last_file(rows, crashes, register, has_ids)
    has_ids &= not rows.empty
    if table == "locations" and layout.tables[table].repeats:
        rows = _fullest_last(rows)
    if not rows["_crash"].is_monotonic_increasing:
        rows = rows.take(stable_order(rows["_crash"].to_numpy()))
    identity = _identities(rows, [name for name in ids if name in rows]) if has_ids else np.empty(0)
    if not (is_rising(identity) or is_rising(np.sort(identity, stable=True))):
        shared = pd.Series(identity).duplicated(keep=False).to_numpy()
        twins = rows[shared][["_part"]].assign(values=fingerprints(rows[shared]))
        last = twins.groupby(identity[shared]).transform("last")
        earlier, conflict = np.zeros((2, len(rows)), bool)
        earlier[shared] = pd.Series(identity[shared]).duplicated(keep="last")
        conflict[shared] = (twins["values"] != last["values"]) & (twins["_part"] == last["_part"])
        conflict &= earlier & (not layout.tables[table].repeats)
        register.ledger.record(rows, conflict, why.CONFLICT)
        register.ledger.record(rows, earlier & ~conflict, why.REPEATED)
        rows = rows[~earlier]
    return rows.reset_index(drop=True)
