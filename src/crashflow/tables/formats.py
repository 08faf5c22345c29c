"""The kinds of file that can be read, and about what reading one takes.

Rule files plan their jobs by this, so it looks at no more than a file's directory or last bytes.
"""

import os
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from crashflow.tables.unpacking import MOST_GROWTH_TIMES

COMPRESSED = (".gz", ".bz2", ".xz")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq", ".geoparquet")
GIS = (".gpkg", ".shp", ".geojson", ".fgb", ".dbf")
IN_ZIP = (".csv", ".tsv", ".txt", ".tab", ".dat", ".psv", *COMPRESSED, *WORKBOOKS, *PARQUET, *GIS)


class _Format(NamedTuple):
    growth_times: float = 1
    """How much larger it usually is unpacked, for a file that does not say."""
    mb_per_s: float = 350
    """Unpacked MB that one core ingests."""
    memory_times: float = 4
    """Memory for each unpacked byte. Text took 2 to 4, and up to 6 where all columns were read."""


_FORMATS = {
    ".gz": _Format(10, mb_per_s=150),
    ".bz2": _Format(15, mb_per_s=40),
    ".xz": _Format(20, mb_per_s=100),
    **dict.fromkeys(WORKBOOKS, _Format(8, mb_per_s=40)),
    **dict.fromkeys(PARQUET, _Format(10)),
    **dict.fromkeys(GIS, _Format(mb_per_s=50, memory_times=7)),
}


class Effort(NamedTuple):
    """What ingesting a file takes, roughly."""

    unpacked_mb: float
    seconds: float
    memory_mb: float


def suffix_of(name: str) -> str:
    """Return the end of a name that tells its format."""
    return PurePosixPath(name).suffix.lower()


def _effort(suffix: str, packed_bytes: int, stated_bytes: int = 0) -> Effort:
    kind = _FORMATS.get(suffix, _Format())
    size_mb = (stated_bytes or packed_bytes * kind.growth_times) / 1e6
    return Effort(size_mb, size_mb / kind.mb_per_s, size_mb * kind.memory_times)


def _members(path: Path) -> list[zipfile.ZipInfo]:
    # A damaged file is refused when it is read, with a message.
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.infolist()
    return []


def _gzip_bytes(path: Path, packed_bytes: int) -> int:
    """Return the size that a gzip file states, or 0 if that can only be of its last piece."""
    with path.open("rb") as file:
        file.seek(-min(packed_bytes, 4), os.SEEK_END)
        stated = int.from_bytes(file.read(), "little")
    # In a file that was cut short, these bytes are anything.
    return stated if packed_bytes <= stated <= packed_bytes * MOST_GROWTH_TIMES else 0


def effort_to_read(file: str | Path) -> Effort:
    """Return what ingesting this file takes. A zip's tables are read one after another."""
    path = Path(file)
    suffix, size = suffix_of(path.name), path.stat().st_size
    if suffix == ".zip":
        members = [(suffix_of(member.filename), member.file_size) for member in _members(path)]
        tables = [_effort(*member) for member in members if member[0] in IN_ZIP]
        sizes_mb, seconds, memories_mb = zip(Effort(0, 0, 0), *tables, strict=True)
        return Effort(sum(sizes_mb), sum(seconds), max(memories_mb) + sum(sizes_mb))
    if suffix in WORKBOOKS:
        return _effort(suffix, size, sum(member.file_size for member in _members(path)))
    if suffix == ".shp" and (cells := path.with_suffix(".dbf")).exists():
        size += cells.stat().st_size
    return _effort(suffix, size, _gzip_bytes(path, size) if suffix == ".gz" else 0)
