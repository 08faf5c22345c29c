"""Writes a plan as a layout's YAML, with each doubt marked `?`."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crashflow.config.fields import POSITION_FIELDS, RESERVED, TIME_FIELDS
from crashflow.records.draft.guess import Guess
from crashflow.records.draft.listing import described, listed_codes
from crashflow.records.draft.places import middle
from crashflow.records.draft.profiles import Column, Profile
from crashflow.records.draft.synonyms import levels_of
from crashflow.records.draft.tables import Plan, Table
from crashflow.records.ingest.recognise import is_named
from crashflow.tables.columns import bare_name
from crashflow.wording.plain import printable
from crashflow.wording.quantities import counted
from crashflow.wording.vocabulary import UNKNOWN

MOST_FILES_NAMED = 6


@dataclass
class Entry:
    """One way of reading a column, and the sheets that are read so."""

    settings: dict[str, Any]
    sheets: list[Profile] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    doubts: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    """The headers of the first sheet's columns."""

    def takes(self, sheet: Profile, guess: Guess, taken: Mapping[Profile, Guess]) -> bool:
        """Whether the guess's header can join the list, of which a file uses its first."""
        headers = [*self.headers, guess.header]
        pairs = [(other, taken[other]) for other in self.sheets] + [(sheet, guess)]
        return (guess.settings | {"missing": []}) == (self.settings | {"missing": []}) and all(
            next(filter(None, map(one.find, headers)), None) is found.columns[0]
            for one, found in pairs
            if found.header and "{n}" not in found.header
        )

    def add(self, sheet: Profile, guess: Guess) -> None:
        """Take in one more sheet."""
        self.sheets.append(sheet)
        if guess.header and bare_name(guess.header) not in map(bare_name, self.headers):
            self.headers.append(guess.header)
        self.needs = self.needs or [column.header for column in guess.columns]
        self.labels += guess.labels
        if missing := [*self.settings.get("missing", ()), *guess.settings.get("missing", ())]:
            self.settings = self.settings | {"missing": list(dict.fromkeys(missing))}
        self.doubts += [doubt for doubt in guess.doubts if doubt not in self.doubts]

    def finds(self, sheet: Profile) -> bool:
        """Whether the sheet has what this reads."""
        if "position" in self.settings:
            return True
        return (
            any(map(sheet.find, self.headers)) if self.headers else all(map(sheet.find, self.needs))
        )


def flow(value: Any) -> str:
    """Write a value on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z]\w*", value, re.ASCII)
    if is_plain and value.lower() not in (
        "true",
        "false",
        "null",
        "yes",
        "no",
        "on",
        "off",
        "y",
        "n",
    ):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def comment(text: str, indent: int) -> str:
    """Write a remark, wrapped."""
    start, text = " " * indent + "# ", printable(text)
    return textwrap.fill(
        " ".join(text.split()), 100, initial_indent=start, subsequent_indent=start + "  "
    )


def file_names(sheets: Sequence[Profile]) -> str:
    """Name some sheets in a remark."""
    names = list(dict.fromkeys(sheet.file.rsplit("/", 1)[-1] for sheet in sheets))
    more = f" and {len(names) - MOST_FILES_NAMED} more" * (len(names) > MOST_FILES_NAMED)
    return ", ".join(names[:MOST_FILES_NAMED]) + more


def _name_patterns(
    sheets: Sequence[Profile], everyone: Sequence[Profile], any_year: bool
) -> list[str]:
    """Return the shortest ends of the sheets' paths that pick out no other sheet."""
    others = [other.name for other in everyone if other not in sheets]
    patterns = []
    for sheet in sheets:
        parts = re.sub(r"[\[\]*]", "?", sheet.name).split("/")
        ends = ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
        tried = [re.sub(r"\d+", "*", end) for end in ends[:2] if any_year] + ends
        patterns.append(
            next((p for p in tried if not any(is_named(o, [p]) for o in others)), ends[-1])
        )
    return list(dict.fromkeys(patterns))


def _entries(name: str, table: Table) -> list[Entry]:
    """Return the ways in which the sheets give a column, the commonest first."""
    guesses = {sheet: found[name] for sheet, found in table.sheets.items() if name in found}
    entries: list[Entry] = []
    for sheet, guess in guesses.items():
        if not (entry := next((e for e in entries if e.takes(sheet, guess, guesses)), None)):
            entries.append(entry := Entry(guess.settings))
        entry.add(sheet, guess)
    return sorted(entries, key=lambda entry: ("position" in entry.settings, -len(entry.sheets)))


def _entry_lines(name: str, entry: Entry, indent: int, is_optional: bool = False) -> Iterator[str]:
    pad = " " * indent
    source: dict[str, Any] = {}
    if entry.headers:
        source["from"] = entry.headers if len(entry.headers) > 1 else entry.headers[0]
    settings: dict[str, Any] = source | entry.settings | ({"optional": True} if is_optional else {})
    doubts = f"   # ? {'; '.join(entry.doubts)}" if entry.doubts else ""
    if not (entry.labels or "cases" in settings):
        yield f"{pad}{name}: {flow(settings)}{doubts}"
        return
    yield f"{pad}{name}:{doubts}"
    for key, value in settings.items():
        if key == "cases":
            yield from [f"{pad}  cases:", *(f"{pad}    - {flow(case)}" for case in value)]
        else:
            yield f"{pad}  {key}: {flow(value)}"
    if entry.labels:
        yield f"{pad}  # one of: {', '.join(levels_of(name))}"
        codes, left_out = listed_codes(name, entry.labels)
        yield f"{pad}  codes:{'' if codes else ' {}'}"
        for code in codes:
            doubt = "? " * (code.level is None or code.is_doubtful)
            level = code.level or settings.get("otherwise", UNKNOWN)
            rows = counted(code.rows, "row")
            yield f"{pad}    {flow(code.text)}: {flow(level)}   # {doubt}{rows}"
        if left_out:
            yield comment(
                f"? rare values in {counted(left_out, 'row')} are not shown, and not coded",
                indent + 4,
            )


def _selector(entry: Entry, table: Table, everyone: Sequence[Profile]) -> dict[str, list[str]]:
    """Pick out an entry's sheets by their columns if that is enough, so that next year's follow."""

    def has_all(sheet: Profile) -> bool:
        return all(entry.needs) and all(map(sheet.find, entry.needs))

    if entry.needs and [sheet for sheet in table.sheets if has_all(sheet)] == entry.sheets:
        return {"has": entry.needs}
    return {"name": _name_patterns(entry.sheets, everyone, any_year=False)}


def _grid_lines(table: Table) -> Iterator[str]:
    yield comment("? To use these positions, state their coordinate system and remove the `#`.", 6)
    for name in ("x", "y"):
        headers = [header for entry in _entries(name, table) for header in entry.headers]
        yield f"      # {name}: {flow({'from': headers, 'optional': True})}"
    yield "      # crs: EPSG:0000"
    sizes = {
        middle(g["x"].columns[0]) > middle(g["y"].columns[0])
        for g in table.sheets.values()
        if "x" in g
    }
    if len(sizes) > 1:
        yield comment(
            "? x and y seem to be swapped in some of the files. Set those under `files`.", 6
        )


def _column_lines(table: Table, everyone: Sequence[Profile]) -> Iterator[str]:
    overrides: dict[str, list[str]] = {}
    names = dict.fromkeys(name for guesses in table.sheets.values() for name in guesses)
    order = [*TIME_FIELDS, *POSITION_FIELDS, "severity"]
    yield "    columns:"
    for name in sorted(
        names.keys() - {"x", "y"}, key=lambda n: (order.index(n) if n in order else len(order), n)
    ):
        usual, *others = _entries(name, table)
        lacking = [sheet for sheet, guesses in table.sheets.items() if name not in guesses]
        if lacking and not (name in TIME_FIELDS and name != "time"):
            usual.doubts.append(f"not found in {file_names(lacking)}")
        yield from _entry_lines(name, usual, 6, is_optional=bool(lacking))
        for entry in others:
            lines = overrides.setdefault(flow(_selector(entry, table, everyone))[1:-1], [])
            lines += _entry_lines(name, entry, 10)
        if misread := [sheet for sheet in lacking if usual.finds(sheet)]:
            selector = _selector(Entry({}, misread), table, everyone)
            overrides.setdefault(flow(selector)[1:-1], []).append(f"          {name}: null")
    if "x" in names:
        yield from _grid_lines(table)
    files = [
        f"      - {selector}\n        columns:\n" + "\n".join(lines)
        for selector, lines in overrides.items()
    ]
    for headers in dict.fromkeys(tuple(s.headers) for s in table.sheets if not s.has_header):
        sheets = [s for s in table.sheets if not s.has_header and tuple(s.headers) == headers]
        files.append(
            f"      - name: {flow(_name_patterns(sheets, everyone, any_year=True))}\n"
            f"        header: {flow(list(headers))}   # ? no header row was found: check these"
        )
    yield from ["    files:   # what differs in some of the files", *files] if files else []


def _unread_lines(table: Table, plan: Plan) -> Iterator[str]:
    used = {
        column
        for other in plan.tables.values()
        for column in (
            *other.keys.values(),
            *(c for g in other.sheets.values() for one in g.values() for c in one.columns),
        )
    }
    unread: dict[str, list[Column]] = {}
    for column in (column for sheet in table.sheets for column in sheet.columns):
        if column not in used and (column.header or column.filled):
            unread.setdefault(bare_name(column.name), []).append(column)
    if unread:
        yield from ["    # The other columns. To study one as it is, list it here:", "    keep: []"]
    for columns in unread.values():
        rename = " (map it under another name)" * (columns[0].name in RESERVED)
        yield comment(f"{columns[0].name}{rename}: {described(columns)}", 4)


def _key_lines(table: Table) -> Iterator[str]:
    if not table.keys:
        yield "    # key: [a column]"
        return

    # A file uses the first of these that it has, so one that another file has besides goes last.
    def others_with(header: str) -> int:
        return sum(s.find(header) not in (None, key) for s, key in table.keys.items())

    headers = {bare_name(key.header): key.header for key in table.keys.values()}
    yield f"    key: {flow({'from': sorted(headers.values(), key=others_with)})}"


def _lacks(name: str, plan: Plan) -> Iterator[str]:
    given = set().union(*(table.names() for table in plan.tables.values()))
    sheets = plan.tables[name].sheets
    if not {"date", "year"} & plan.tables[name].names():
        yield "date: a date or a year is required, and none was found"
    if "severity" not in given:
        yield "severity: no column of severities, or of the killed and injured, was found"
    if not ({"longitude", "x"} & given or any(sheet.has_geometry for sheet in sheets)):
        yield "longitude, latitude: no usable position was found, so there will be no maps"


def table_lines(plan: Plan, everyone: Sequence[Profile], by_name: bool) -> Iterator[str]:
    """Yield the layout's `tables`. With `by_name`, each says which files hold it."""
    yield "tables:"
    listed: set[Profile] = set()
    for name, table in plan.tables.items():
        sheets = list(table.sheets)
        yield f"  {name}:"
        yield comment(
            f"{counted(sum(sheet.rows for sheet in sheets), 'row')} in {file_names(sheets)}", 4
        )
        if by_name:
            yield f"    name: {flow(_name_patterns(sheets, everyone, any_year=True))}"
        yield from _key_lines(table)
        doubts = [*table.doubts, *(_lacks(name, plan) if name == "crashes" else ())]
        yield from (comment(f"? {doubt}", 4) for doubt in doubts)
        yield from (f"    {key}: {flow(value)}" for key, value in table.settings.items())
        yield from _column_lines(table, everyone)
        if not listed.issuperset(sheets):
            yield from _unread_lines(table, plan)
        listed.update(sheets)
