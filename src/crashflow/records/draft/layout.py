"""Drafts a layout from the columns and values of files, for their owner to confirm."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashflow.records.draft.places import nearest_zone
from crashflow.records.draft.profiles import profile_files
from crashflow.records.draft.sheets import guess_sheet
from crashflow.records.draft.tables import Plan, plan_tables
from crashflow.records.draft.times import has_clock
from crashflow.records.draft.trial import is_recognised, try_draft
from crashflow.records.draft.writing import comment, file_names, flow, table_lines
from crashflow.runtime.errors import InputError

_OPENING = """\
# A draft, made from the files' columns and values. Check it against your code book, and above all
# the lines that are marked with a question mark. Then delete `draft: true`.
# A column that is not named here is never read. docs/layouts.md explains every setting."""
_WITH_OFFSET = r"\d:\d\d.*(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$|^\d{9,13}$"


class Draft(NamedTuple):
    text: str
    rows: str
    """What a first cohort's rows should be: `crashes` or `persons`."""
    unread: list[str]
    summary: str
    doubts: int


def _source_lines(plan: Plan) -> Iterator[str]:
    sheets = plan.tables["crashes"].sheets.values()
    every = [guesses for table in plan.tables.values() for guesses in table.sheets.values()]
    zone, country = next(filter(None, map(nearest_zone, every)), ("", ""))
    if zone:
        yield "# The nearest large city gave these two. Correct them, and remove the `#`."
    dates = [guesses["date"].columns[0] for guesses in sheets if "date" in guesses]
    is_utc = any(date.share_matching(_WITH_OFFSET) and has_clock(date) for date in dates)
    if is_utc:
        yield f"timezone: {zone or 'UTC'}   # ? the times are in UTC: give the local clock's zone"
    else:
        yield f"# timezone: {zone or 'America/Chicago'}   # of the crash times, for sun and weather"
    yield f"# country: {country or 'US'}   # for public holidays, units, terms and prices"
    yield from (f"{key}: {flow(value)}" for key, value in plan.settings.items())
    yield from (comment(f"? {doubt}", 0) for doubt in plan.doubts)


def _cohort_rows(plan: Plan) -> str:
    """Persons suit a cohort if every year has them with their own severity."""
    persons, crashes = plan.tables.get("persons"), plan.tables["crashes"]
    if persons is None or "parties" in persons.settings or "severity" not in persons.names():
        return "crashes"
    rows = [sum(sheet.rows for sheet in table.sheets) for table in (persons, crashes)]
    return "persons" if rows[0] >= rows[1] else "crashes"


def draft_layout(files: Sequence[str]) -> Draft:
    """Draft a layout from the files' headers and values, and try it on them."""
    profiles = [profile for profile in profile_files(files) if profile.rows]
    if not profiles:
        raise InputError("The files hold headers but no rows. Export them again.")
    plan = plan_tables([guess_sheet(profile) for profile in profiles])
    intended: dict[str, set[tuple[str, str]]] = {}
    for name, table in plan.tables.items():
        for sheet in table.sheets:
            intended.setdefault(sheet.file, set()).add((sheet.name, name))
    read = {name for held in intended.values() for name, _ in held}
    if unread := [profile for profile in profiles if profile.name not in read]:
        plan.doubts.append(f"Left out, as neither crashes nor rows of them: {file_names(unread)}")

    def body(by_name: bool) -> str:
        return "\n".join([*_source_lines(plan), *table_lines(plan, profiles, by_name), ""])

    text = body(by_name=False)
    text = text if len(profiles) == 1 or is_recognised(text, intended) else body(by_name=True)
    trial = try_draft(text, [file for file in files if file in intended])
    remarks = [*filter(None, [trial.summary]), *(f"? {doubt}" for doubt in trial.doubts)]
    text = "\n".join([_OPENING, *(comment(remark, 0) for remark in remarks), "draft: true", text])
    left_out = [file for file in files if file not in intended]
    return Draft(text, _cohort_rows(plan), left_out, trial.summary, text.count("# ? "))
