"""Reads one file into canonical columns. A column that the layout does not name is never read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crashflow.config.fields import BUILT_IN, POSITION_FIELDS, TIME_FIELDS
from crashflow.config.layouts import Layout
from crashflow.records.ingest.crash_times import read_crash_times, read_year
from crashflow.records.ingest.decode import Decoder, OddValue, categories, whole_numbers
from crashflow.records.ingest.parts import Part, narrowed
from crashflow.records.ingest.positions import read_positions
from crashflow.records.ingest.recognise import Match, recognise
from crashflow.records.ingest.sources import Source, year_in_path
from crashflow.records.ingest.totals import raise_totals, total_positions
from crashflow.records.quality.shifted_rows import withhold_shifted
from crashflow.runtime.errors import InputError
from crashflow.tables.codes import plain_keys
from crashflow.tables.numbers import is_blank
from crashflow.tables.sheet import Cells, Skipped
from crashflow.tables.text import matching, text_bytes

Faults = dict[str, np.ndarray]
_NUMBER = r"^\d[\d.,]*([eE]\+\d+)?$"
_SELDOM_REPEATING = ("person_id", *POSITION_FIELDS)


def _key_text(decoder: Decoder) -> tuple[pa.Array, np.ndarray]:
    """Return the key's columns joined, and which rows lack one of them."""
    texts, lacking = [], np.zeros(len(decoder.cells.rows), bool)
    for value in decoder.match.table.key or ():
        text = decoder.cells.columns[decoder.match.position(value) or 0].to_arrow()
        content = text_bytes(text)
        if content.min(initial=ord("0")) < ord("0") or content.max(initial=0) > ord("9"):
            is_number = value.type == "number"
            lacking |= ~matching(text, _NUMBER) if is_number else is_blank(text)
            text = plain_keys(text)
        lacking |= pc.binary_length(text).to_numpy() == 0
        if value.missing:
            lacking |= pc.is_in(text, pa.array(value.missing)).to_numpy(False)
        texts.append(text)
    return texts[0] if len(texts) == 1 else pc.binary_join_element_wise(*texts, "|"), lacking


def _key_year(decoder: Decoder, columns: Mapping[str, Any]) -> np.ndarray:
    if "year" in columns:
        return columns["year"]
    if "year" in decoder.values:
        return read_year(decoder)
    sheet = decoder.match.sheet.name
    if (year := year_in_path(sheet)) is None:
        raise InputError(
            f"{sheet} has no column for the year, which is part of the key in this layout. "
            "Put the year in the name of the file or of its folder."
        )
    return np.full(len(decoder.cells.rows), year)


def _keys(decoder: Decoder, columns: Mapping[str, Any]) -> tuple[pa.Array, Faults]:
    if not decoder.match.table.key:
        return pa.array(np.arange(len(decoder.cells.rows))), {}
    keys, lacking = _key_text(decoder)
    if decoder.layout.year_in_key:
        years = pa.array(np.nan_to_num(_key_year(decoder, columns)).astype(np.int16))
        keys = pc.binary_join_element_wise(years.cast(pa.string()), keys, "-")
    keys = pc.if_else(lacking, "0", keys) if lacking.any() else keys
    numbers = whole_numbers(keys)
    return keys if numbers is None else numbers, {"has no key": lacking}


def _columns(decoder: Decoder) -> dict[str, Any]:
    readers = {
        "category": decoder.category,
        "text": decoder.category,
        "auto": decoder.untyped,
        "number": decoder.number,
        "id": decoder.identifier,
    }
    columns: dict[str, Any] = {}
    for name, value in decoder.values.items():
        if name not in TIME_FIELDS and name not in POSITION_FIELDS:
            columns[name] = readers[value.kind(name)](name)
            if name in BUILT_IN and value.kind(name) == "number":
                columns[name] = columns[name].astype(np.float32)
    return columns


def _positions(decoder: Decoder) -> dict[str, np.ndarray]:
    """Where a table has both degrees and a grid, the grid places the rows that lack degrees."""
    found = read_positions(decoder)
    if {"longitude", "x", "y"} <= decoder.values.keys() and found:
        lacking = np.isnan(found["longitude"])
        if lacking.any():
            on_grid = decoder.only({name: decoder.values[name] for name in ("x", "y")})
            on_grid.cells = decoder.cells.select(lacking)
            placed = read_positions(on_grid)
            for name in ("longitude", "latitude"):
                found[name][lacking] = placed[name]
            found["_impossible"] &= np.isnan(found["longitude"])
    return found


def _present_parties(decoder: Decoder) -> np.ndarray:
    """A party is in a row if any of its own cells is filled."""
    match, present = decoder.match, np.zeros(len(decoder.cells.rows), bool)
    for value in decoder.values.values():
        if any("{n}" in header for header in value.headers()):
            for position in match.positions(value, decoder.party):
                present |= ~decoder.cells.columns[position or 0].equals("")
    return present


def _party_rows(decoder: Decoder, shared: Mapping[str, Any]) -> pa.Table:
    columns = _columns(decoder)
    columns.setdefault("unit_id", pa.repeat(decoder.party, len(decoder.cells.rows)))
    return pa.table({**shared, **columns}).filter(_present_parties(decoder))


def _read_table(
    match: Match, cells: Cells, layout: Layout, timezone: str | None
) -> tuple[Part, Faults, list[np.ndarray]]:
    cells, is_raised = raise_totals(match, cells)
    decoders = [Decoder(match, cells, layout, party) for party in match.table.party_names()]
    first = decoders[0]
    columns: dict[str, Any] = {"_row": cells.rows}
    faults: Faults = {}
    if match.name == "crashes":
        times, faults = read_crash_times(first, timezone)
        columns |= times | ({"_understated": is_raised} if is_raised.any() else {})
    if match.name in ("crashes", "locations"):
        columns |= _positions(first)
    columns["crsh_id"], key_faults = _keys(first, columns)
    if match.table.parties:
        tables = [_party_rows(decoder, columns) for decoder in decoders]
        data = pa.concat_tables(tables, promote_options="default").sort_by("_row")
    else:
        data = pa.table(columns | _columns(first))
    odd: Counter[tuple[str, str, str, str]] = Counter()
    for value in (value for decoder in decoders for value in decoder.odd):
        odd[value[:4]] += value.rows
    part = Part(
        sheet=match.sheet.name,
        table=match.name,
        is_counted=False,
        rows_read=len(cells.rows) + len(cells.skipped),
        skipped=cells.skipped,
        odd_values=[OddValue(*value, rows) for value, rows in odd.items()],
        absent=[name for name in match.table.values() if name not in first.values],
        data=data,
    )
    return part, key_faults | faults, [rows for one in decoders for rows in one.suspects]


def _read_cells(matches: list[Match]) -> Cells:
    positions: set[int] = set()
    distinct: set[int | None] = set()
    for match in matches:
        keys = {match.position(value) or 0 for value in match.table.key or ()}
        values = match.table.values()
        positions |= keys | match.found | total_positions(match)
        positions |= {at for at in map(match.column, match.table.leave_out) if at is not None}
        distinct |= keys | {match.position(values[n]) for n in _SELDOM_REPEATING if n in values}
    first = matches[0]
    return first.sheet.read(first.first_row, first.headers, positions or {0}, positions & distinct)


def _without_left_out(cells: Cells, match: Match, layout: Layout) -> Cells:
    if not match.table.leave_out:
        return cells
    unwanted = Decoder(match, cells, layout).meets(match.table.leave_out)
    reason = f"the layout leaves it out by its {' and '.join(match.table.leave_out)}"
    skipped = [Skipped(row, reason, False) for row in cells.rows[unwanted].tolist()]
    return replace(cells.select(~unwanted), skipped=sorted(cells.skipped + skipped))


def _ingest_sheet(matches: list[Match], layout: Layout, timezone: str | None) -> list[Part]:
    cells = _read_cells(matches)
    for match in matches:
        cells = _without_left_out(cells, match, layout)
    parts, suspects = [], []
    faults: Faults = {}
    for match in matches:
        part, of_table, odd_rows = _read_table(match, cells, layout, timezone)
        suspects += odd_rows
        parts.append(part)
        faults |= {reason: rows for reason, rows in of_table.items() if rows.any()}
    # A row that fails one of its tables is used in none.
    index = np.select(list(faults.values()), list(np.arange(len(faults)) + 1)) if faults else None
    long_tables = [m.name for m in matches if not m.table.parties and m.name != "locations"]
    counted = long_tables[-1] if long_tables else matches[0].name
    finished = []
    for part in parts:
        data = part.data
        if index is not None:
            of_row = index[np.searchsorted(cells.rows, data["_row"].to_numpy())]
            data = data.append_column("_fault", categories([None, *faults], of_row))
        data = data.unify_dictionaries().combine_chunks()
        part = replace(part, data=data, is_counted=part.table == counted)
        part = withhold_shifted(part, suspects, layout)
        finished.append(replace(part, data=narrowed(part.data)))
    return finished


def ingest_file(path: str | Path, layout: Layout, timezone: str | None = None) -> list[Part]:
    """Return each of the layout's tables that the file holds. Faulty rows are marked, not lost."""
    timezone = timezone or layout.timezone
    sheets = recognise(path, layout)
    return [part for matches in sheets for part in _ingest_sheet(matches, layout, timezone)]


def ingest_sources(
    sources: Sequence[Source], layout: Layout, timezone: str | None, threads: int
) -> dict[Source, list[Part]]:
    """Ingest several files at once."""
    with ThreadPoolExecutor(threads) as pool:
        parts = pool.map(lambda source: ingest_file(source.path, layout, timezone), sources)
        return dict(zip(sources, parts, strict=True))
