"""Column operations for the merge. Until the end, an unknown level is a missing value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from crashflow.config.fields import fixed_levels
from crashflow.records.ingest.parts import Part, narrowest_integer
from crashflow.wording.vocabulary import BANDINGS, UNKNOWN

IDS = ("crsh_id", "unit_id", "person_id", "striking_unit")


def known_levels(name: str) -> list[str]:
    """Return a built-in variable's levels, without `unknown`."""
    return [level for level in fixed_levels(name) or () if level != UNKNOWN]


def from_codes(name: str, codes: np.ndarray) -> pd.Categorical:
    """Return a built-in variable from the numbers of its levels; -1 is unknown."""
    return pd.Categorical.from_codes(codes.astype(np.int8), known_levels(name), validate=False)


def codes_of(frame: pd.DataFrame, name: str) -> np.ndarray:
    """Return a categorical column's codes, or -1 throughout if the frame lacks it."""
    return frame[name].array.codes if name in frame else np.full(len(frame), -1, np.int8)


def is_level(frame: pd.DataFrame, name: str, *levels: str) -> np.ndarray:
    """Flag the rows whose built-in variable has one of these levels."""
    codes, known = codes_of(frame, name), known_levels(name)
    flags = np.zeros(len(codes), bool)
    for level in levels:
        flags |= codes == (-1 if level == UNKNOWN else known.index(level))
    return flags


def is_whole(column: pd.Series | np.ndarray) -> bool:
    """Return whether ids are held as integers, with -1 for none, and not as text."""
    return column.dtype.kind == "i"


def stack(parts: Sequence[Part], table: str, text_ids: set[str]) -> pd.DataFrame:
    """Take one table's rows out of all parts. Ids are integers unless named in `text_ids`."""
    tables = {}
    for number, part in enumerate(parts):
        if part.table == table:
            data = part.give_up_data()
            for name in text_ids.intersection(data.column_names):
                at = data.column_names.index(name)
                data = data.set_column(at, name, data[name].cast(pa.string()))
            tables[number] = data
    if not tables:
        return pd.DataFrame({name: np.empty(0, np.int64) for name in ("crsh_id", "_part", "_row")})
    frame = {"_part": np.repeat(np.array(list(tables), np.int16), list(map(len, tables.values())))}
    whole = pa.concat_tables(tables.values(), promote_options="permissive")
    del tables, data
    for name in whole.column_names:
        column, whole = whole[name], whole.drop_columns(name)
        if pa.types.is_dictionary(column.type):
            frame[name] = _categorical(column, known_levels(name))
        elif pa.types.is_string(column.type):
            frame[name] = pd.array(column.cast(pa.large_string()).combine_chunks(), "str")
        else:
            filler = False if pa.types.is_boolean(column.type) else -1 if name in IDS else None
            filled = column if filler is None or not column.null_count else column.fill_null(filler)
            # Memory that numpy frees is used again by the merge; Arrow's would lie idle.
            chunks = filled.chunks or [filled]
            frame[name] = np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in chunks])
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(frame, copy=False)


def _categorical(column: pa.ChunkedArray, levels: list[str]) -> pd.Categorical:
    found = [chunk.dictionary.to_pylist() for chunk in column.chunks]
    levels = levels or sorted({level for of_chunk in found for level in of_chunk})
    numbers = {level: number for number, level in enumerate(levels)}
    kind = narrowest_integer(len(levels) + 1)
    codes = [
        np.array([*map(numbers.__getitem__, of_chunk), -1], kind).take(
            chunk.indices.fill_null(-1).to_numpy()
        )
        for chunk, of_chunk in zip(column.chunks, found, strict=True)
    ]
    joined = np.concatenate([np.empty(0, kind), *codes])
    return pd.Categorical.from_codes(joined, pd.Index(levels, dtype="str"), validate=False)


def take(column: pd.Series, rows: np.ndarray) -> pd.Series:
    """Return the values at `rows`, missing where a row is -1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = np.append(column.array.codes, np.int8(-1))[rows]
        return pd.Series(pd.Categorical.from_codes(codes, dtype=column.dtype, validate=False))
    if column.dtype == bool:
        return pd.Series(np.append(column.to_numpy(), False)[rows], copy=False)
    if column.dtype.kind == "f":
        return pd.Series(np.append(column.to_numpy(), np.float32("nan"))[rows], copy=False)
    return pd.Series(column.array.take(rows, allow_fill=True), copy=False)


def fill(frame: pd.DataFrame, name: str, values: pd.Series | pd.Categorical | np.ndarray) -> None:
    """Give the frame these values where it has none of its own."""
    others = pd.Series(values, index=frame.index, copy=False)
    if name not in frame:
        frame[name] = others
    elif frame[name].hasnans:
        own = frame[name]
        if isinstance(own.dtype, pd.CategoricalDtype) and own.dtype != others.dtype:
            levels = own.cat.categories.union(others.cat.categories)
            own, others = own.cat.set_categories(levels), others.cat.set_categories(levels)
        frame[name] = own.where(own.notna(), others)


def add_band(frame: pd.DataFrame, name: str) -> None:
    """Cut a number into its built-in bands. Where it is unknown, the source's own band stays."""
    source, edges = BANDINGS[name]
    if source in frame:
        numbers = frame[source].to_numpy()
        codes = sum((numbers >= edge).view(np.int8) for edge in edges)
        frame[name] = from_codes(name, np.where(np.isnan(numbers), codes_of(frame, name), codes))


def first_of_each(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Return for each of `count` groups the first of `rows` that is in it, or -1."""
    first = np.full(count, -1, np.int32)
    first[groups[rows][::-1]] = rows[::-1]
    return first


def least_code(rows: pd.DataFrame, codes: np.ndarray, count: int) -> np.ndarray:
    """Return each crash's first level in the vocabulary's order, which is its worst, or -1."""
    least = np.full(count, 255, np.uint8)
    np.minimum.at(least, rows["_crash"].to_numpy(), codes.astype(np.int8).view(np.uint8))
    return least.view(np.int8)


def fingerprints(rows: pd.DataFrame) -> np.ndarray:
    """Return a number for each row that equal rows share, wherever they were read."""
    columns = [name for name in rows if not name.startswith("_") and name != "crsh_id"]
    if not columns:
        return np.zeros(len(rows), np.uint64)
    return pd.util.hash_pandas_object(rows[columns], index=False).to_numpy()
