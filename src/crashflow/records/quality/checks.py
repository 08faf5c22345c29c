"""Tables that show how far the records can be trusted."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from crashflow.records.ingest.parts import Part
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import typed
from crashflow.wording.vocabulary import UNKNOWN

LEAST_JUMP = 0.10
"""A level's share must move by this much between years, or treble, to count as a jump."""
LEAST_JUMP_Z = 5
LEAST_TREBLED_SHARE = 0.02
MOST_LEVELS_COMPARED = 200
_NOT_CODED = ("season", "weekend", "day_of_week", "holiday", "severity_method")
_NATURAL = ("weather", "surface")
"""A snowy winter trebles a level of these, so only one that appears or vanishes counts."""


def file_accounts(parts: Sequence[Part], kept: pd.DataFrame, rejects: pd.DataFrame) -> pd.DataFrame:
    """Return, by file and year, the rows read, kept and set aside, and what the file lacks."""
    only_year = kept.drop_duplicates("file", keep=False).set_index("file")["year"]
    set_aside = rejects.groupby(["file", "year"], dropna=False, as_index=False)["is_fault"]
    set_aside = set_aside.agg(rows="size", faulty="sum").astype({"file": "str"})
    set_aside["year"] = set_aside["year"].fillna(set_aside["file"].map(only_year).astype("Int16"))
    counts = pd.concat([kept, set_aside]).groupby(["file", "year"], dropna=False).sum().astype(int)
    about = pd.DataFrame(
        [(p.sheet, p.table, p.absent) for p in parts], columns=["file", "tables", "lacks"]
    )
    about = about.groupby("file").agg(
        {"tables": ", ".join, "lacks": lambda lists: ", ".join(chain(*lists))}
    )
    accounts = (
        about.reset_index().merge(counts.reset_index(), how="left").fillna(dict.fromkeys(counts, 0))
    )
    read, left_out = accounts["kept"] + accounts["rows"], accounts["rows"] - accounts["faulty"]
    return typed(RECORDS["quality/files"], accounts.assign(read=read, left_out=left_out))


def odd_values(parts: Sequence[Part]) -> pd.DataFrame:
    """Return the undefined codes, and the unreadable and impossible values, with their counts."""
    rows = [(part.sheet, *value) for part in parts for value in part.odd_values]
    table = typed(RECORDS["quality/values"], rows)
    return table.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def level_counts(
    tables: Mapping[str, pd.DataFrame], years: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """Return `table`, `variable`, `level`, `year` and `rows` for the categorical columns."""
    rows = []
    for table, frame in tables.items():
        if frame.empty:
            continue
        first = int(years[table].min())
        year = years[table] - first
        order = np.argsort(year, kind="stable") if (np.diff(year) < 0).any() else slice(None)
        ends = np.bincount(year).cumsum()
        for name, column in frame.select_dtypes("category").items():
            levels = list(column.cat.categories)
            if len(levels) <= MOST_LEVELS_COMPARED:
                for offset, codes in enumerate(np.split(column.array.codes[order], ends[:-1])):
                    # For a few levels this is several times as quick as bincount.
                    rows += [
                        (table, name, level, first + offset, np.count_nonzero(codes == code))
                        for code, level in enumerate(levels if codes.size else ())
                    ]
    return typed(RECORDS["quality/levels"], rows)


def _jumps(counts: pd.DataFrame, is_natural: bool) -> list[tuple[str, int, int, float, float]]:
    """Compare each year with the one before and, for a change phased in, the one before that."""
    totals = counts.sum(axis=1).to_numpy()[:, None]
    shares, jumps = counts.to_numpy() / totals, []
    last_jump = 0
    for later in range(1, len(counts)):
        for earlier in range(later - 1, max(later - 3, last_jump - 1), -1):
            if counts.index[later] - counts.index[earlier] > 2:
                break
            before, after = shares[earlier], shares[later]
            pooled = np.average(shares[[earlier, later]], 0, totals[[earlier, later], 0])
            error = np.sqrt(pooled * (1 - pooled) * (1 / totals[[earlier, later]]).sum())
            change, larger = np.abs(after - before), np.maximum(before, after)
            trebled = (larger >= LEAST_TREBLED_SHARE) & (change >= larger * 2 / 3)
            trebled &= (change == larger) | (not is_natural)
            jumped = ((change >= LEAST_JUMP) | trebled) & (change > LEAST_JUMP_Z * error)
            if jumped.any():
                at = int((change * jumped).argmax())
                years = counts.index[earlier], counts.index[later]
                jumps.append((counts.columns[at], *years, before[at], after[at]))
                last_jump = later
                break
    return jumps


def distribution_jumps(levels: pd.DataFrame, coverage: pd.DataFrame) -> pd.DataFrame:
    """Return the years between which a variable's distribution jumps, with the level most moved."""
    whole = coverage[coverage["present"] & ~coverage["partial"]][["table", "year"]]
    coded = levels.merge(whole)[lambda table: ~table["variable"].isin(_NOT_CODED)]
    rows = []
    for (table, variable), group in coded.groupby(["table", "variable"], sort=False):
        counts = group.pivot(index="year", columns="level", values="rows")
        recorded = counts[counts.sum(axis=1) > counts[UNKNOWN]]
        rows += [(table, variable, *jump) for jump in _jumps(recorded, variable in _NATURAL)]
    jumps = typed(RECORDS["quality/jumps"], rows)
    # One change of coding shows in every table that has the variable.
    return jumps.drop_duplicates(["variable", "to_year"], ignore_index=True)


def reject_reasons(rejects: pd.DataFrame) -> pd.DataFrame:
    """Return how many rows each file lost for each reason, and the first of them."""
    rows = rejects.groupby(["file", "reason", "is_fault"], as_index=False)["row"]
    return rows.agg(rows="size", first_row="min")
