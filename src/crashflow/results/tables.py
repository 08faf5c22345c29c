"""The one writer and reader of result tables. Each has its declared columns, rows or no rows."""

import json
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from crashflow.results.schema import FURTHER, Columns, TableSet

Tables = dict[str, pd.DataFrame]
_OBJECTS = {"list": pa.list_(pa.string()), "bytes": pa.binary(), "geometry": pa.binary()}
_NO_LEVELS = pa.dictionary(pa.int8(), pa.string())
_MOSTLY_DISTINCT = ("crsh_id", "person_id", "geometry")


def conformed(columns: Columns, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame in the declared order and types. It must have just the declared columns."""
    declared = [name for name in columns if name != FURTHER]
    further = [name for name in frame if name not in declared]
    if len(declared) + len(further) != frame.shape[1] or (further and FURTHER not in columns):
        raise ValueError(f"A table has the columns {list(frame)}, but {list(columns)} are declared")
    order = [name for one in columns for name in (further if one == FURTHER else [one])]
    frame = frame[order].reset_index(drop=True)
    for name in declared:
        kind = "object" if columns[name] in _OBJECTS else columns[name]
        if frame[name].dtype not in (kind, "geometry"):
            values = frame[name].astype("str") if kind == "category" else frame[name]
            frame[name] = values.astype(kind)
    return frame


def typed(columns: Columns, rows: Any = ()) -> pd.DataFrame:
    """Build a table from a frame, dicts or tuples. A column that they lack is left missing."""
    rows = rows if isinstance(rows, pd.DataFrame) else list(rows)
    return conformed(columns, pd.DataFrame(rows, columns=[c for c in columns if c != FURTHER]))


def complete(schemas: TableSet, tables: Mapping[str, pd.DataFrame]) -> Tables:
    """Return every table of the set as it is declared. Those that are not given are empty."""
    empty = {name: typed(schemas[name]) for name in schemas.paths() if name not in tables}
    return {name: conformed(schemas[name], table) for name, table in tables.items()} | empty


def _as_arrow(columns: Columns, frame: pd.DataFrame) -> pa.Table:
    frame, metadata = conformed(columns, frame), {}
    if "geometry" in columns and hasattr(frame, "crs"):
        about = {"encoding": "WKB", "geometry_types": [], "crs": frame.crs.to_json_dict()}
        geo = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": about}}
        frame, metadata = frame.to_wkb(), {b"geo": json.dumps(geo).encode()}
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    # With no values to go by, Arrow cannot tell what these hold.
    for name, kind in columns.items():
        stored = _NO_LEVELS if kind == "category" and frame.empty else _OBJECTS.get(kind)
        if stored is not None:
            place = table.column_names.index(name)
            table = table.set_column(place, name, table[name].cast(stored))
    return table.replace_schema_metadata(table.schema.metadata | metadata)


def write_table(columns: Columns, parts: Iterable[pd.DataFrame], path: str | Path) -> None:
    """Write one table from its parts, of which only one at a time is in memory."""
    tables = (_as_arrow(columns, part) for part in parts)
    first = next(tables)
    # Trying a dictionary on distinct values, and statistics on anything, only costs time.
    repeating = [
        f.name
        for f in first.schema
        if not (pa.types.is_floating(f.type) or f.name in _MOSTLY_DISTINCT)
    ]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(
        path, first.schema, use_dictionary=repeating, write_statistics=False
    ) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table)


def write_tables(
    schemas: TableSet,
    tables: Mapping[str, pd.DataFrame],
    paths: Mapping[str, str],
    threads: int = 1,
) -> None:
    """Write each table to the path of its name, or into the folder of its name's first part."""
    largest_first = sorted(tables, key=lambda name: -tables[name].size)
    write_in_parts(schemas, {name: [tables[name]] for name in largest_first}, paths, threads)


def write_in_parts(
    schemas: TableSet,
    parts: Mapping[str, Iterable[pd.DataFrame]],
    paths: Mapping[str, str],
    threads: int = 1,
) -> None:
    """As `write_tables`, for tables that are too large to be held whole in their written form."""
    paths = dict(paths.items())

    def write(name: str) -> None:
        folder, _, rest = name.partition("/")
        path = paths.get(name) or f"{paths[folder]}/{rest}.parquet"
        write_table(schemas[name], parts[name], path)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(write, parts))


def read_result(path: str | Path, wanted: Collection[str] | None = None) -> pd.DataFrame:
    """Read a result table, or those of the `wanted` columns that it has. Geometry stays as WKB."""
    present = wanted and [name for name in wanted if name in pq.read_schema(path).names]
    return pd.read_parquet(path, columns=present)


def read_layer(path: str | Path, wanted: Collection[str] | None = None) -> Any:
    """Read a result table that has a geometry, as a GeoDataFrame."""
    import geopandas

    return geopandas.read_parquet(path, columns=wanted)


def read_with_geometry(paths: Iterable[str | Path]) -> Tables:
    """Read tables by their files' names. Those with a geometry come as GeoDataFrames."""
    return {Path(path).stem: read_table_or_layer(path) for path in paths}


def read_table_or_layer(path: str | Path) -> Any:
    """Read a result table, as a GeoDataFrame if it has a geometry."""
    return (read_layer if b"geo" in pq.read_schema(path).metadata else read_result)(path)


def read_results(paths: Mapping[str, str]) -> Tables:
    """Read the tables among `paths` by name. Those in a folder are named as in `write_tables`."""
    tables = {}
    for name, path in paths.items():
        if Path(path).suffix == ".parquet":
            tables[name] = read_result(path)
        for file in sorted(Path(path).glob("**/*.parquet")):
            inner = file.relative_to(path).with_suffix("").as_posix()
            tables[f"{name}/{inner}"] = read_result(file)
    return tables
