"""Which years each table covers, and whether it covers them whole."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crashflow.config.base import Range
from crashflow.config.layouts import Layout
from crashflow.records.ingest.parts import Part
from crashflow.records.ingest.sources import year_in_path
from crashflow.records.merge.ledger import FEW_ROWS
from crashflow.runtime.errors import InputError
from crashflow.tables.dates import LAST_YEAR

SHORTEST_GAP_DAYS = 14
CHANCE_OF_FALSE_GAP = 1e-4
THIN_SHARE = 0.1
STRAY_SHARE = 0.005
MOST_YEARS_APART = 15


def within(years: np.ndarray | int, limits: Range) -> np.ndarray:
    """Flag the years inside the limits, which are inclusive."""
    low = -np.inf if limits.min is None else limits.min
    high = np.inf if limits.max is None else limits.max
    return np.asarray((years >= low) & (years <= high))


def is_stray(crashes: pd.DataFrame) -> np.ndarray:
    """Mark a handful of crashes that lie many years from all others, such as in 1900 or 2099."""
    years = crashes["year"].to_numpy().astype(np.int16)
    is_solid = np.bincount(years, minlength=LAST_YEAR + 1) > max(STRAY_SHARE * len(years), 2)
    is_near = np.convolve(is_solid, np.ones(2 * MOST_YEARS_APART + 1), "same") > 0
    if is_solid.any() and (stray := (~is_near)[years]).any():
        # A file that is all of one early year is no slip.
        return stray & (years != crashes.groupby("_part")["year"].transform("median").to_numpy())
    return np.zeros(len(years), bool)


def recount(
    coverage: pd.DataFrame, crashes: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
) -> None:
    """Count the rows again. A year that is covered stays so, even if none of its rows is left."""
    years = {name: rows["_year"] for name, rows in tables.items()}
    years["crashes"] = crashes["year"].astype(int)
    counts = {name: np.bincount(of, minlength=LAST_YEAR + 1) for name, of in years.items()}
    coverage["rows"] = [
        counts[t][y] for t, y in zip(coverage["table"], coverage["year"], strict=True)
    ]


def _gap(year: int, per_day: np.ndarray) -> str:
    """Name the longest stretch without crashes, if it is too long to be chance."""
    start, length, count = np.datetime64(f"{year}-01-01"), len(per_day), int(per_day.sum())
    marks = np.concatenate(([-1], np.flatnonzero(per_day), [length]))
    longest = int(np.diff(marks).argmax())
    empty_days = marks[longest + 1] - marks[longest] - 1
    # Sources that give only the month put every crash on its first day.
    shortest = SHORTEST_GAP_DAYS if len(marks) > 14 else 32
    chance = count * (1 - empty_days / length) ** count
    if empty_days >= shortest and chance < CHANCE_OF_FALSE_GAP:
        first, last = (pd.Timestamp(start + marks[longest + i] + 1 - 2 * i) for i in (0, 1))
        return f"no crashes from {first.day} {first:%B} to {last.day} {last:%B}"
    months = (start + np.arange(length)).astype("datetime64[M]").astype(int) % 12
    per_month = np.bincount(months, per_day)
    if per_month.mean() >= 50 and per_month.min() < THIN_SHARE * per_month.mean():
        return f"almost no crashes in {pd.Timestamp(year, int(per_month.argmin()) + 1, 1):%B}"
    return ""


def _partial_years(crashes: pd.DataFrame, counts: pd.Series) -> dict[int, str]:
    year = crashes["year"].to_numpy()
    days = crashes["date"].to_numpy().astype("datetime64[D]")
    if np.isnat(days).all():
        months = ((year - 1970) * 12 + crashes["month"].to_numpy() - 1).astype("timedelta64[M]")
        days = (np.datetime64("1970-01") + months).astype("datetime64[D]")
    starts = np.array([str(one) for one in (counts.index[0], counts.index[-1] + 1)], days.dtype)
    calendar = np.arange(*starts).astype("datetime64[Y]").astype(int) + 1970
    per_day = np.bincount((days[~np.isnat(days)] - starts[0]).view(np.int64), None, len(calendar))
    reasons, usual = {}, np.median(np.repeat(counts.to_numpy(np.int32), counts))
    for one, count in counts.items():
        dated = per_day[calendar == one]
        reasons[one] = _gap(one, dated) if dated.sum() * 2 > count else ""
        if not reasons[one] and count < THIN_SHARE * usual:
            reasons[one] = "far fewer crashes than in the other years"
    return reasons


def coverage_table(
    crashes: pd.DataFrame, tables: Mapping[str, pd.DataFrame], layout: Layout
) -> pd.DataFrame:
    """Return `table`, `year`, `present`, `partial`, `rows` and `note`, for every year spanned."""
    year = crashes["year"].to_numpy().astype(np.int16)
    counts = pd.Series(np.bincount(year)).loc[year.min() :]
    notes = _partial_years(crashes, counts[counts > 0])
    rows = [
        ("crashes", y, n > 0, bool(notes.get(y)), n, notes.get(y, "")) for y, n in counts.items()
    ]
    for name, table in tables.items():
        if name == "locations" and name not in layout.tables:
            continue
        per_crash = np.bincount(table["_crash"], minlength=len(crashes))
        found = np.bincount(year, per_crash)[counts.index].astype(int)
        share = np.bincount(year, per_crash > 0)[counts.index] / np.maximum(counts, 1)
        usual = share[counts > FEW_ROWS].max() if layout.casualties_only else 1
        for y, n in zip(counts.index, found, strict=True):
            is_thin = n > 0 and share[y] < 0.75 * usual
            note = f"only {share[y]:.0%} of the crashes have rows" if is_thin else notes.get(y, "")
            rows.append((name, y, n > 0, n > 0 and bool(note), n, note if n else ""))
    columns = ["table", "year", "present", "partial", "rows", "note"]
    return pd.DataFrame(rows, columns=columns).astype({"present": bool, "partial": bool})


def missing_table(table: str, years: Sequence[int]) -> InputError:
    """Return the error for a table that the layout needs and no file holds."""
    when = f" for {', '.join(map(str, years))}" if years else ""
    leave = ", or leave the year out with `years`" if years else ""
    option = "" if table == "crashes" else " A layout can mark a table `optional: true`."
    return InputError(
        f"No file holds the {table} table{when}. Add its file to `crashes.files`{leave}.{option}"
    )


def require_crashes_for(parts: Sequence[Part], years_read: set[int], limits: Range) -> None:
    """Stop if a file is named for a year of which no crashes were read."""
    for part in parts:
        year = year_in_path(part.sheet)
        if year and year not in years_read and within(year, limits):
            raise missing_table("crashes", [year])


def require_tables(coverage: pd.DataFrame, crashes: pd.DataFrame, layout: Layout) -> None:
    """Refuse years that have crashes but lack a table that the layout needs."""
    counts = coverage[coverage["table"] == "crashes"].set_index("year")["rows"]
    for name, table in layout.tables.items():
        lacking = coverage[(coverage["table"] == name) & ~coverage["present"]]["year"]
        years = [year for year in lacking if counts[year] and within(year, table.years)]
        if years and not table.optional:
            # A mistyped date makes a year of its own, which no file was meant to cover.
            meant = set(crashes.groupby("_part")["year"].median())
            if years := [year for year in years if counts[year] > FEW_ROWS or year in meant]:
                raise missing_table(name, years)
