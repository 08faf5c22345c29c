"""The data-quality findings, in sentences. Each warning ends with what to do about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from crashflow.records.merge.ledger import remedy_for
from crashflow.records.quality.shifted_rows import SHIFTED
from crashflow.results.schemas.records import STAND_IN
from crashflow.results.tables import Tables
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.labels import Labels
from crashflow.wording.quantities import bounded_percent, counted, percent
from crashflow.wording.vocabulary import SEVERE, UNKNOWN
from crashflow.wording.years import year_ranges

MOST_HEADLINES, MOST_JUMPS_TOLD, MOST_FILES_NAMED = 3, 4, 3
LEAST_ROWS_IN_A_YEAR = 11
COUNT_JUMP_TIMES = 2
LEAST_SUN_AGREEMENT = 0.9
LEAST_HEADLINE_SHARE = 0.01
LEAST_MATCHED_SHARE = 0.9
_COMPASS = (
    "north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"
)  # fmt: skip


def _warning(what: str, remedy: str, anchor: str, count: int | None = None, **more: Any) -> Finding:
    return Finding(what, anchor, count, kind="warning", remedy=f"What to do: {remedy}", **more)


def _file_names(files: Iterable[str]) -> str:
    """Name files as briefly as tells them apart."""
    paths = list(dict.fromkeys(files))
    names = [path.rpartition("/")[2] for path in paths]
    if len(set(names)) < len(names):
        names = ["/".join(path.split("/")[-2:]) for path in paths]
    if len(names) > MOST_FILES_NAMED:
        return f"{names[0]} and {len(names) - 1:,} more files"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


@dataclass(frozen=True)
class _Origin:
    """Where the user can mend things."""

    accounts: pd.DataFrame
    layout_name: str

    @property
    def layout(self) -> str:
        if self.layout_name.lower().endswith((".yaml", ".yml")):
            return self.layout_name
        return f"a layout with `extends: {self.layout_name}`" if self.layout_name else "the layout"

    def files(self, years: Iterable[int] | None = None, table: str = "crashes") -> str:
        """Name the files that gave a table's rows of these years."""
        rows = self.accounts[self.accounts["tables"].str.contains(table)]
        rows = rows if years is None else rows[rows["year"].isin(list(years))]
        return _file_names(rows["file"]) or "the crash files"


def _rows(files: pd.DataFrame, reasons: pd.DataFrame, title: str) -> Iterator[Finding]:
    read, kept = (int(files[name].sum()) for name in ("read", "kept"))
    source = f"read from {counted(files['file'].nunique(), 'file')}"
    source += f" ({title})" if title else ""
    if kept == read:
        rows = f"All {read:,} rows {source} were" if read > 1 else f"The one row {source} was"
        yield Finding(f"{rows} kept.", "records-files", read)
        return
    commonest = reasons.groupby("reason")["rows"].sum()
    yield Finding(
        f"Of {read:,} rows {source}, {kept:,} {'was' if kept == 1 else 'were'} kept and "
        f"{read - kept:,} set aside. The commonest reason ({commonest.max():,}): "
        f"'{commonest.idxmax()}'.",
        "records-rejects",
        read - kept,
    )
    if len(faults := reasons[reasons["is_fault"]]):
        worst, count = faults.loc[faults["rows"].idxmax()], int(faults["rows"].sum())
        yield _warning(
            f"{counted(count, 'row')} could not be used. Row {worst['first_row']:,} of "
            f"{_file_names([worst['file']])} is the first with the commonest fault: "
            f"'{worst['reason']}'.",
            f"see the sheet 'Rejected rows' of crashes.xlsx. {remedy_for(worst['reason'])}",
            "records-rejects",
            count,
        )


def _duplicates(duplicates: pd.DataFrame, crashes: int, origin: _Origin) -> Iterator[Finding]:
    if count := len(duplicates):
        fatal = int((duplicates["severity"] == "K").sum())
        among = f", {fatal:,} of them fatal," if count > 1 else ", a fatal one,"
        yield _warning(
            f"{count:,} of the {crashes:,} crashes{among if fatal else ''} "
            f"{'has' if count == 1 else 'have'} the minute and position of another: likely "
            f"duplicates, which are still counted. Without them there are {crashes - count:,}.",
            "check the sheet 'Likely duplicates' of crashes.xlsx, and delete true repeats from "
            f"{origin.files(duplicates['date'].dt.year)} or, if a whole file repeats another, list "
            "it under `crashes.exclude`.",
            "records-duplicates",
            count,
            headline=bool(fatal) or count >= LEAST_HEADLINE_SHARE * crashes,
            severe=int(duplicates["severity"].isin(SEVERE).sum()),
        )


def _coverage(coverage: pd.DataFrame, origin: _Origin) -> Iterator[Finding]:
    crashes = coverage[coverage["table"] == "crashes"].set_index("year")
    if not crashes["present"].all():
        yield _warning(
            f"There are no crashes for {year_ranges(crashes.index[~crashes['present']])}.",
            "add the missing files under `crashes.files` in config/config.yaml, or narrow `years`.",
            "records-years",
        )
    if len(partial := crashes[crashes["partial"]]):
        which = f"in {partial.index[-1]}, " if len(partial) > 1 else ""
        yield _warning(
            f"The records cover only part of {year_ranges(partial.index)} ({which}"
            f"{partial['note'].iloc[-1]}). Totals for part of a year are not comparable.",
            f"replace {origin.files(partial.index)} with a complete export, or keep to whole "
            "years with `years` in config/config.yaml.",
            "records-years",
            int(partial["rows"].sum()),
            headline=True,
        )
    whole = crashes[crashes["present"] & ~crashes["partial"]]["rows"]
    for year, before, after in zip(whole.index[1:], whole, whole.iloc[1:], strict=False):
        if max(before, after) >= max(COUNT_JUMP_TIMES * min(before, after), 100):
            yield _warning(
                f"The number of crashes jumps from {before:,} to {after:,} in {year}, which "
                "usually means that what is recorded has changed.",
                f"check that {origin.files([year])} covers the same area and kinds of crash as "
                "the years before. If not, keep to one side with `years` in config/config.yaml.",
                "records-years",
                after,
            )
    for table, rows in coverage[coverage["table"] != "crashes"].groupby("table"):
        rows = rows.set_index("year")[crashes["present"]]
        if rows["present"].any() and not rows["present"].all():
            yield _warning(
                f"There are no {table} for {year_ranges(rows.index[~rows['present']])}. Those "
                f"years are left out of whatever needs {table}.",
                "if the source has them, add their files under `crashes.files` in "
                "config/config.yaml.",
                "records-years",
            )
        if (thin := rows["partial"] & ~crashes["partial"][rows.index]).any():
            yield _warning(
                f"Many crashes of {year_ranges(rows.index[thin])} have no {table}: in the first, "
                f"{rows['note'][thin].iloc[0]}. Part of that table may be missing.",
                f"export {origin.files(rows.index[thin], table)} again, or add the rest under "
                "`crashes.files` in config/config.yaml.",
                "records-years",
                headline=True,
            )


def _severities(levels: pd.DataFrame, labels: Labels) -> Iterator[Finding]:
    severities = levels.query("table == 'crashes' and variable == 'severity' and rows > 0")
    if set(severities["level"]) == {"K"}:
        yield _warning(
            "Every crash in these records was fatal. A survivor is in them only because somebody "
            "else died, so severity shares and models here do not say what makes a crash deadly.",
            "to learn that, put records of injury crashes too under `crashes.files` in "
            "config/config.yaml.",
            "records",
            int(severities["rows"].sum()),
            headline=True,
        )
    elif not labels.records_serious:
        yield Finding(
            "The source does not tell serious injuries from other injuries, so the severe "
            "crashes in this report are the fatal ones.",
            "records",
        )


def _stand_ins(times: pd.DataFrame, crashes: int, origin: _Origin) -> Iterator[Finding]:
    if count := int(times["rows"].sum()):
        yield _warning(
            f"{count:,} rows give midnight as their time, far more than the hours around it, so "
            "it stands for an unknown time. Those times, and what follows from them, are unknown.",
            f"ask for the true times in the column '{times['column'].iloc[0]}' of "
            f"{_file_names(times['file'])}, or list the stand-in under its `missing` in "
            f"{origin.layout}.",
            "records-stand-ins",
            count,
            headline=count >= 10 * LEAST_HEADLINE_SHARE * crashes,
        )


def _values(values: pd.DataFrame, origin: _Origin) -> Iterator[Finding]:
    if values.empty:
        return
    causes = values[values["problem"] != SHIFTED]
    totals = (causes if len(causes) else values).groupby(["column", "value"])["rows"].sum()
    (column, value), count = totals.idxmax(), int(values["rows"].sum())
    same = values[(values["column"] == column) & (values["value"] == value)]
    quoted = f"a text {value}" if value.startswith("(withheld") else f"'{value}'"
    yield _warning(
        f"{counted(count, 'value')} became unknown as undefined, unreadable or out of range"
        + (f". The commonest is {quoted}" if count > 1 else f": {quoted}")
        + f" in the column '{column}' ({counted(totals.max(), 'row')}).",
        f"correct it in {_file_names(same['file'])}, or list it under the `codes` or `missing` of "
        f"`{same['variable'].iloc[0]}` in {origin.layout}.",
        "records-values",
        count,
    )


def _positions(positions: pd.DataFrame, origin: _Origin) -> Iterator[Finding]:
    total = positions.drop(columns="year").sum().astype(int)
    unlocated = total["crashes"] - total["located"]
    if not total["located"]:
        yield _warning(
            "No crash has a usable position.",
            f"if there are coordinates in {origin.files()}, map `longitude` and `latitude`, or "
            f"`x`, `y` and `crs`, in {origin.layout}.",
            "records",
            found=False,
        )
        return
    if mirrored := total["mirrored"]:
        yield _warning(
            f"{counted(mirrored, 'position')} seemed to have longitude and latitude swapped, or a "
            f"minus sign lost, and {'was' if mirrored == 1 else 'were'} left out of maps.",
            f"correct {origin.files(positions['year'][positions['mirrored'] > 0])} or, for a whole "
            f"file, give its own `longitude` and `latitude` under `files` in {origin.layout}. If "
            "the map shows the wrong place, set `timezone` in config/config.yaml.",
            "records-positions",
            mirrored,
            headline=bool(mirrored >= LEAST_HEADLINE_SHARE * total["crashes"]),
        )
    if unlocated > mirrored:
        causes = {
            "impossible": total["impossible"],
            "swapped or mirrored": mirrored,
            "far from all others": total["far_off_dropped"] - mirrored,
        }
        why = ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
        lack, they = ("lacks", "It is") if unlocated == 1 else ("lack", "They are")
        years = positions["year"][positions["located"] < positions["crashes"]]
        yield _warning(
            f"{unlocated:,} of the {total['crashes']:,} crashes {lack} a usable position"
            f"{f' ({why})' if why else ''}. {they} left out of maps and kept elsewhere.",
            "filter crashes.xlsx for an empty `longitude`, and fill in the positions in "
            f"{origin.files(years)}.",
            "records-positions",
            unlocated,
        )
    if kept := total["far_off"] - total["far_off_dropped"]:
        years = positions["year"][positions["far_off"] > positions["far_off_dropped"]]
        yield _warning(
            f"{kept:,} crashes lie far from the rest. Too many to be strays, they were kept.",
            f"look at the layer 'crashes' of layers.gpkg. Correct them in {origin.files(years)}, "
            "or set `area` in config/config.yaml to leave them out.",
            "records-positions",
            kept,
        )


def _shifts(positions: pd.DataFrame, origin: _Origin) -> Iterator[Finding]:
    distance = np.hypot(positions["shift_east_m"], positions["shift_north_m"])
    if (distance > 0).any():
        shifted, worst = positions[distance > 0], positions.loc[distance.idxmax()]
        bearing = np.degrees(np.arctan2(worst["shift_east_m"], worst["shift_north_m"]))
        yield _warning(
            f"The positions of {year_ranges(shifted['year'])} lie about "
            f"{round(distance.max(), -1):,.0f} m {_COMPASS[round(bearing / 45) % 8]} of those of "
            "other years. Their coordinate system probably differs, so no map can be trusted.",
            f"give the right `crs` for {origin.files(shifted['year'])} under `files` in "
            f"{origin.layout}.",
            "records-positions",
            int(shifted["located"].sum()),
            headline=True,
        )


def _jumps(jumps: pd.DataFrame, labels: Labels, origin: _Origin) -> Iterator[Finding]:
    change = (jumps["share_after"] - jumps["share_before"]).abs()
    ranked = jumps.assign(rank=change + (jumps["variable"] == "severity"))
    ranked = ranked.sort_values("rank", ascending=False).drop_duplicates("variable")
    for jump in ranked.head(MOST_JUMPS_TOLD).itertuples():
        yield _warning(
            f"The coding of '{labels.variable(jump.variable)}' may have changed in "
            f"{jump.to_year}: '{labels.level(jump.variable, jump.level)}' went from "
            f"{percent(jump.share_before)} of the {jump.table} in {jump.from_year} to "
            f"{percent(jump.share_after)}.",
            f"compare the code book of {origin.files([jump.to_year], jump.table)} with the `codes` "
            f"in {origin.layout}. If recording did change, state it under `recording_changes`.",
            "records-jumps",
            headline=jump.variable == "severity",
        )


def _unrecorded_years(levels: pd.DataFrame) -> pd.DataFrame:
    """Return `variable` and `year` where a variable known in other years is wholly unknown."""
    known = levels["rows"].where(levels["level"] != UNKNOWN, 0)
    totals = known.groupby([levels["variable"], levels["year"]]).sum()
    is_ever_known = totals.groupby("variable").transform("sum") > 0
    sizes = levels.groupby(["variable", "year"])["rows"].sum()
    return totals.index[(totals == 0) & is_ever_known & (sizes >= LEAST_ROWS_IN_A_YEAR)].to_frame(
        index=False
    )


def _unrecorded(levels: pd.DataFrame, labels: Labels, origin: _Origin) -> Iterator[Finding]:
    years = _unrecorded_years(levels).groupby("variable")["year"].agg(tuple)
    for span in dict.fromkeys(years):
        variables = [variable for variable, its in years.items() if its == span]
        names = ", ".join(f"'{labels.variable(variable)}'" for variable in variables)
        table = levels.loc[levels["variable"] == variables[0], "table"].iloc[0]
        yield _warning(
            f"Not recorded in {year_ranges(span)}: {names}.",
            f"if a column has another name in {origin.files(span, table)}, add that name to its "
            f"`from` in {origin.layout}.",
            "records-unknown",
        )


def _context(context: pd.DataFrame, origin: _Origin) -> Iterator[Finding]:
    for join, matched, crashes in context.itertuples(index=False):
        share = bounded_percent(matched / max(crashes, 1), 1)
        share = f"{matched:,} of {counted(crashes, 'crash')} ({share})"
        about = "records-context", matched
        if join == "lighting from the sun":
            sentence = f"The source has no lighting, so the sun's position gives it for {share}."
            yield Finding(sentence, *about)
        elif join.startswith("severity"):
            yield _warning(
                f"In {share} someone was hurt worse than the crash's own record says. "
                "The worse severity is used.",
                f"if these are many, check the `severity` codes in {origin.layout} against "
                f"{origin.files()}.",
                *about,
            )
        elif join in ("weather", "traffic"):
            sentence = f"{join.capitalize()} readings were matched to {share}."
            remedy = (
                f"to match more, add readings under `{join}.files` in config/config.yaml, or raise "
                f"`{join}.max_distance_m`."
            )
            is_enough = matched >= LEAST_MATCHED_SHARE * crashes
            yield Finding(sentence, *about) if is_enough else _warning(sentence, remedy, *about)
        elif matched < LEAST_SUN_AGREEMENT * crashes:
            yield _warning(
                f"The recorded lighting agrees with the sun's position for only {share}.",
                "check `timezone` in config/config.yaml, and the date's `format` and the "
                f"`lighting` codes in {origin.layout} against {origin.files()}.",
                *about,
                headline=True,
            )


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Say what was read, what to be wary of, and what to do about it."""
    levels, positions, values = (tables[f"quality/{n}"] for n in ("levels", "positions", "values"))
    origin = _Origin(tables["quality/files"], subject.settings.get("layout", ""))
    crashes, stands_in = int(positions["crashes"].sum()), values["problem"] == STAND_IN
    headlines = 0
    for finding in chain(
        _rows(tables["quality/files"], tables["quality/reasons"], subject.settings["title"]),
        _duplicates(tables["quality/duplicates"], crashes, origin),
        _coverage(tables["coverage"], origin),
        _severities(levels, subject.labels),
        _positions(positions, origin),
        _shifts(positions, origin),
        _jumps(tables["quality/jumps"], subject.labels, origin),
        _stand_ins(values[stands_in], crashes, origin),
        _unrecorded(levels, subject.labels, origin),
        # A bad date costs its row, which is told above.
        _values(values[~stands_in & (values["variable"] != "date")], origin),
        _context(tables["quality/context"], origin),
    ):
        headlines += finding.headline
        yield replace(finding, headline=finding.headline and headlines <= MOST_HEADLINES)
