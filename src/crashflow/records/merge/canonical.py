"""Gives the merged tables their published form: names, order and types."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from crashflow.config.fields import BUILT_IN, fixed_levels
from crashflow.config.layouts import Layout, Value
from crashflow.records.ingest.decode import as_measure
from crashflow.records.merge import open_variables
from crashflow.records.merge.columns import IDS, codes_of, from_codes, is_whole
from crashflow.records.merge.combine import Merged
from crashflow.results.schema import FURTHER
from crashflow.results.schemas.records import RECORDS
from crashflow.tables.text import fold
from crashflow.wording.vocabulary import UNKNOWN, VARIABLES

MOST_LEVELS_OF_A_FEATURE = 1_000
LEADING = {
    table: [name for name in RECORDS[table] if name != FURTHER]
    for table in ("crashes", "units", "persons")
}
_WHOLE = {"hour": "Int8", "minute": "Int8", "killed": "Int16", "seriously_injured": "Int16"}
_BOOLEANS = ("true", "false")
WORKING = ("month", "striking_unit", "action", "local_timezone")


def _natural_order(text: str) -> list[tuple[int, str]]:
    pieces = re.findall(r"[0-9]+|[^0-9]+", text)
    return [(0, piece.zfill(20)) if piece.isdigit() else (1, fold(piece)) for piece in pieces]


def _respelt(column: pd.Series, order: list[str]) -> pd.Categorical:
    """Merge levels that differ only in case or spacing into the commonest spelling."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spelling = {UNKNOWN: UNKNOWN}
    for level in counts.index[counts > 0]:
        spelling.setdefault(fold(level), fold(level) if fold(level) in _BOOLEANS else level)
    found = sorted(set(spelling.values()) - {UNKNOWN}, key=_natural_order)
    levels = list(dict.fromkeys([*(level for level in order if level in found), *found, UNKNOWN]))
    numbers = {level: number for number, level in enumerate(levels)}
    merged = [numbers[spelling.get(fold(old), UNKNOWN)] for old in column.cat.categories]
    codes = np.array([*merged, numbers[UNKNOWN]], np.int32)[column.array.codes]
    return pd.Categorical.from_codes(codes, levels, validate=False)


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype == "str":
        return column
    if is_whole(column):
        numbers = column.to_numpy()
        texts = pa.array(numbers, mask=numbers < 0 if (numbers < 0).any() else None)
    else:
        texts = pa.array(column)
    return pd.Series(pd.array(texts.cast(pa.large_string()), "str"), copy=False)


def _typed_by_content(column: pd.Series, name: str) -> pd.Series | pd.Categorical:
    texts = pa.array(list(column.cat.categories), pa.string())
    if (numbers := as_measure(texts, f"The column '{name}'")) is not None:
        return pd.Series(np.append(numbers, np.nan)[column.array.codes])
    return _as_text(column) if len(texts) > MOST_LEVELS_OF_A_FEATURE else _respelt(column, [])


def _published(column: pd.Series, name: str, value: Value | None) -> pd.Series | pd.Categorical:
    kind = value.kind(name) if value else None
    if name in IDS:
        return column
    if kind == "text":
        # Each text is still held once, but in a type that the checks do not take for a category.
        return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(column)), copy=False)
    if name == "year" or name in _WHOLE:
        return column.round().astype(_WHOLE.get(name, "int16"))
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    is_standard = open_variables.is_standard(column.to_frame(name), name)
    if levels := VARIABLES[name].levels if is_standard else fixed_levels(name):
        # Unsigned, the -1 of a missing value is above all codes, and so becomes the last level.
        codes = np.minimum(column.array.codes.view(np.uint8), len(levels) - 1).view(np.int8)
        return pd.Categorical.from_codes(codes, list(levels), validate=False)
    if value is None:
        return column
    return _typed_by_content(column, name) if kind == "auto" else _respelt(column, value.outcomes())


def _numbered_within_crash(rows: pd.DataFrame) -> np.ndarray:
    crash = rows["_crash"].to_numpy()
    return (np.arange(len(rows)) - np.searchsorted(crash, crash) + 1).astype(np.int32)


def _publish(rows: pd.DataFrame, table: str, declared: Mapping[str, Value]) -> pd.DataFrame:
    leading = LEADING[table]
    for name in set(leading) - set(rows):
        if name == leading[1 + (table == "persons")] and name in IDS:
            rows[name] = _numbered_within_crash(rows)
        elif fixed_levels(name):
            rows[name] = from_codes(name, codes_of(rows, name))
        else:
            rows[name] = np.full(len(rows), np.int8(-1) if name in IDS else np.float32(np.nan))
    others = [n for n in rows if n not in (*leading, *WORKING) and not n.startswith("_")]
    # Files may list their columns in any order; results do not.
    names = [*leading, *sorted(others, key=lambda name: (name not in BUILT_IN, name))]
    columns = {name: _published(rows.pop(name), name, declared.get(name)) for name in names}
    return pd.DataFrame(columns, copy=False)


def is_text(kind: object) -> bool:
    """Return whether a column of this type from `publish` holds free text."""
    return kind == "str" or isinstance(kind, pd.ArrowDtype)


def spelt_out(rows: pd.DataFrame, crash_ids: pd.Series) -> pd.DataFrame:
    """Return some rows of a table from `publish`, in their final types."""
    columns = dict(rows.reset_index(drop=True).items())
    if is_whole(rows["crsh_id"]):
        columns["crsh_id"] = pd.Series(crash_ids.array.take(rows["crsh_id"].to_numpy()), copy=False)
    for name, column in columns.items():
        if name in IDS or is_text(column.dtype):
            columns[name] = _as_text(column)
        elif column.dtype == np.float32:
            columns[name] = column.astype(float)
    return pd.DataFrame(columns, copy=False)


def publish(merged: Merged, layout: Layout) -> dict[str, pd.DataFrame]:
    """Return `crashes`, `units` and `persons`. This uses up the tables of `merged`.

    They still need `spelt_out`. Until then a unit's or person's `crsh_id` is its crash's place.
    """
    declared = layout.declared()
    limits = open_variables.speed_limits(merged.crashes)
    if limits is not None and "speed_limit" not in (*declared, *merged.crashes):
        merged.crashes["speed_limit"] = limits
    merged.crashes["crsh_id"] = _as_text(merged.crashes["crsh_id"])
    tables = {"crashes": _publish(merged.crashes, "crashes", declared)}
    for name, rows in (("units", merged.units), ("persons", merged.persons)):
        rows["crsh_id"] = rows["_crash"]
        tables[name] = _publish(rows, name, declared)
    return tables
