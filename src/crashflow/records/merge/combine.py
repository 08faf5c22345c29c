"""Joins the ingested files into one table each of crashes, units and persons."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from crashflow.config.fields import TABLES
from crashflow.config.layouts import Layout
from crashflow.config.records import RecordKeys
from crashflow.geo.area import inside_area
from crashflow.records.ingest.parts import Part
from crashflow.records.ingest.sources import Source, year_in_path
from crashflow.records.merge import coverage, derive, duplicates
from crashflow.records.merge import ledger as why
from crashflow.records.merge.columns import IDS, stack
from crashflow.records.merge.duplicates import Register
from crashflow.records.merge.joins import join_to_crashes, one_row_each
from crashflow.records.merge.ledger import Ledger
from crashflow.runtime.errors import InputError
from crashflow.tables.lookup import find

MOST_ROWS = 100_000_000


@dataclass(frozen=True)
class Merged:
    """Units and persons know their crash by its place, `_crash`. Unknown levels are missing."""

    crashes: pd.DataFrame
    units: pd.DataFrame
    persons: pd.DataFrame
    coverage: pd.DataFrame
    ledger: Ledger
    kept: pd.DataFrame
    driver_links: Mapping[str, int]


def _number_keyless(pairs: list[tuple[Source, Part]]) -> list[tuple[Source, Part]]:
    """Without a key, ingest numbers each sheet's rows. Make those numbers distinct."""
    sheets = {part.sheet: at for at, (_, part) in enumerate(pairs) if part.table == "crashes"}
    numbered = []
    for source, part in pairs:
        if part.sheet not in sheets:
            raise InputError(f"{part.sheet} cannot be joined: give the layout's tables a `key`.")
        data = part.give_up_data()
        keys = data["crsh_id"].to_numpy() + (sheets[part.sheet] << 32)
        data = data.drop_columns("crsh_id").append_column("crsh_id", [keys])
        numbered.append((source, replace(part, data=data)))
    return numbered


def _in_order(files: Mapping[Source, Sequence[Part]], layout: Layout) -> list[tuple[Source, Part]]:
    """Return the parts so that the later overrules. A table's own file beats a flat file."""
    pairs = [(source, part) for source, parts in files.items() for part in parts]
    if (total := sum(len(part.data) for _, part in pairs)) > MOST_ROWS:
        raise InputError(
            f"The files hold {total:,} rows, past the limit of {MOST_ROWS:,}. Study fewer files."
        )
    if not any(part.table == "crashes" for _, part in pairs):
        years = {year for _, part in pairs if (year := year_in_path(part.sheet))}
        raise coverage.missing_table("crashes", sorted(years))
    pairs = pairs if layout.tables["crashes"].key else _number_keyless(pairs)
    return sorted(pairs, key=lambda pair: (pair[0].standing, pair[1].is_counted))


def _text_ids(parts: Sequence[Part]) -> set[str]:
    """Return the ids that some file does not give as plain integers."""
    fields = (field for part in parts for field in part.data.schema)
    return {f.name for f in fields if f.name in IDS and not pa.types.is_integer(f.type)}


def _crashes(
    register: Register, rows: pd.DataFrame, layout: Layout, keys: RecordKeys
) -> pd.DataFrame:
    rows = register.ledger.set_aside_faulty(rows)
    rows = register.drop(rows, coverage.is_stray(rows), why.STRAY_YEAR)
    rows = duplicates.replace_revised_years(rows, register)
    rows = duplicates.one_row_a_crash(rows, register, layout)
    outside = ~coverage.within(rows["year"].to_numpy(), keys.years)
    if len(rows) and outside.all():
        raise InputError(
            f"The files hold crashes of {rows['year'].min():.0f} to {rows['year'].max():.0f}, "
            "none of them within the config's `years`. Change those."
        )
    rows = register.drop(rows, outside, why.OUTSIDE_YEARS).reset_index(drop=True)
    if not layout.tables["crashes"].key:
        duplicates.refuse_keyless_overlap(rows, register.ledger)
    return rows


def _keep_area(
    crashes: pd.DataFrame, tables: dict[str, pd.DataFrame], ledger: Ledger, area: str
) -> pd.DataFrame:
    inside = inside_area(crashes, area)
    unlocated = crashes["longitude"].isna().to_numpy()
    places = (inside.cumsum() - 1).astype(np.int32)
    for reason, unwanted in ((why.UNLOCATED, unlocated), (why.OUTSIDE_AREA, ~inside & ~unlocated)):
        ledger.record(crashes, unwanted, reason)
        for rows in tables.values():
            ledger.record(rows, unwanted[rows["_crash"]], reason)
    for name, rows in tables.items():
        rows = rows[inside[rows["_crash"]]].reset_index(drop=True)
        tables[name] = rows.assign(_crash=places[rows["_crash"]])
    return crashes[inside].reset_index(drop=True)


def _crash_ids(crashes: pd.DataFrame, register: Register, layout: Layout) -> pd.Series:
    if layout.tables["crashes"].key:
        return register.keys.take(crashes["_key"]).reset_index(drop=True)
    number = crashes.groupby("year").cumcount() + 1
    return crashes["year"].astype(int).astype("str") + "-" + number.astype("str")


def merge_files(
    files: Mapping[Source, Sequence[Part]], layout: Layout, keys: RecordKeys, threads: int = 1
) -> Merged:
    """Join the parts of `files`, which come in the order of `find_sources`. This empties them."""
    assert keys.crashes is not None
    pairs = _in_order(files, layout)
    parts = [part for _, part in pairs]
    ledger, text_ids = Ledger(parts), _text_ids(parts)
    rows = stack(parts, "crashes", text_ids)
    if all(part.table == "crashes" for part in parts):
        duplicates.number_damaged_keys(rows)
    register = duplicates.register_keys(rows, ledger, [source.standing for source, _ in pairs])
    years_read = set(rows["year"].dropna().unique().astype(int))
    tables: dict[str, pd.DataFrame] = {}
    with ThreadPoolExecutor(threads) as pool:
        found = {}
        for name in TABLES[1:]:
            tables[name] = stack(parts, name, text_ids)
            found[name] = pool.submit(find, register.keys, tables[name].pop("crsh_id"))
        crashes = _crashes(register, rows, layout, keys)
        ledger.check(keys.crashes.max_bad_share)
        for name in TABLES[1:]:
            rows = ledger.set_aside_faulty(tables.pop(name).assign(_key=found.pop(name).result()))
            rows = join_to_crashes(rows, crashes, register, keys.years)
            tables[name] = one_row_each(rows, name, crashes, register, layout)
    del rows
    coverage.require_crashes_for(ledger.wholly(why.ORPHAN), years_read, keys.years)
    ledger.check(keys.crashes.max_bad_share)
    if crashes.empty:
        sheets = ", ".join(part.sheet for part in parts if part.table == "crashes")
        raise InputError(f"There are no crashes in {sheets}. Check the export.")
    crashes["crsh_id"] = _crash_ids(crashes, register, layout)
    covered = coverage.coverage_table(crashes, tables, layout)
    coverage.require_tables(covered, crashes, layout)
    derive.add_locations(crashes, tables["locations"])
    if keys.area:
        crashes = _keep_area(crashes, tables, ledger, keys.area)
        coverage.recount(covered, crashes, tables)

    kept = ledger.count_kept([crashes, *tables.values()])
    units, persons = tables["units"], tables["persons"]
    del tables
    for rows in (crashes, units, persons):
        del rows["_part"], rows["_row"]
    links = derive.complete(crashes, units, persons, covered, layout)
    return Merged(crashes, units, persons, covered, ledger, kept, links)
