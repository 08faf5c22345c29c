"""The canonical tables, their quality, and the trends in them."""

from crashflow.results.schema import TableSet
from crashflow.results.schemas.findings import LABELS

STAND_IN = "a stand-in for unknown"
"""The problem of a value, such as midnight, that a source writes where it knows none."""
RECORDS = TableSet("records", {
    "crashes": """crsh_id: str, year: int16, date: datetime64[ms], hour minute: Int8, severity
        mode lighting: category, longitude latitude: float, ...""",
    "units": "crsh_id unit_id: str, ...",
    "persons": """crsh_id unit_id person_id: str, role severity: category, age: float, age_band
        sex: category, ...""",
    "rejects": "file: category, row: int, reason table: category, year: Int16, is_fault: bool",
    "source": "country speed_unit: str, severities: list, fatal_only: bool",
    "recording_changes": "variable: str, year: int, stated: bool",
    "labels": LABELS,
    "columns": "table column: str, follows_outcome feature: bool",
    "coverage": "table: str, year: int, present partial: bool, rows: int, note: str",
    "quality/files": "file tables: str, year: Int16, read kept faulty left_out: int, lacks: str",
    "quality/ignored": "file: str",
    "quality/reasons": "file reason: str, is_fault: bool, rows first_row: int",
    "quality/values": "file variable column value problem: str, rows: int",
    "quality/levels": "table variable level: str, year rows: int",
    "quality/jumps": """table variable level: str, from_year to_year: int, share_before
        share_after: float""",
    "quality/positions": """year crashes located impossible far_off far_off_dropped mirrored: int,
        shift_east_m shift_north_m: float""",
    "quality/duplicates": "crsh_id same_as: str, date: datetime64[ms], severity: str",
    "quality/context": "join: str, matched crashes: int",
    "quality/drivers": "link: str, persons: int",
})  # fmt: skip
