"""Opens a file as the sheets that it holds."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from crashflow.runtime.errors import InputError
from crashflow.tables.delimited import DelimitedSheet
from crashflow.tables.formats import GIS, IN_ZIP, PARQUET, WORKBOOKS, suffix_of
from crashflow.tables.sheet import Sheet
from crashflow.tables.typed import gis_layers, parquet_sheet, worksheets
from crashflow.tables.unpacking import check_growth, check_size

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

Opener = Callable[[], IO[bytes]]
EncodingOf = Callable[[str], str | None]


def _streamed(name: str, opener: Opener, encoding_of: EncodingOf) -> list[Sheet]:
    suffix = suffix_of(name)
    if suffix in WORKBOOKS or suffix in PARQUET:
        with opener() as file:
            content = io.BytesIO(file.read())
        return worksheets(name, content) if suffix in WORKBOOKS else [parquet_sheet(name, content)]
    return [DelimitedSheet(name, opener, _DECOMPRESSORS.get(suffix), encoding_of(name))]


def _zipped(path: Path, encoding_of: EncodingOf) -> list[Sheet]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
    except zipfile.BadZipFile:
        raise InputError(f"{path} is damaged or not a zip file. Copy it again.") from None

    def open_member(member: str) -> IO[bytes]:
        with zipfile.ZipFile(path) as archive:
            return archive.open(member)

    sheets = []
    for member in sorted(members):
        suffix, name = suffix_of(member), f"{path.as_posix()}/{member}"
        is_hidden = PurePosixPath(member).name.startswith((".", "~$"))
        is_shapefile_part = suffix == ".dbf" and f"{member[:-4]}.shp".lower() in map(
            str.lower, members
        )
        if is_hidden or is_shapefile_part or suffix not in IN_ZIP:
            continue
        if members[member].flag_bits & 1:
            raise InputError(f"{path} needs a password. Unpack it, and name the files inside.")
        check_growth(name, members[member].compress_size, members[member].file_size)
        if suffix in GIS:
            sheets += gis_layers(name, f"/vsizip/{{{path.resolve().as_posix()}}}/{member}")
        else:
            sheets += _streamed(name, partial(open_member, member), encoding_of)
    return sheets


def open_sheets(path: str | Path, encoding_of: EncodingOf = lambda name: None) -> list[Sheet]:
    """Return the file's sheets that are not empty. `encoding_of` takes a sheet's name."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path; it starts at {Path.cwd()}.")
    name, suffix = path.as_posix(), path.suffix.lower()
    check_size(name, path.stat().st_size)
    if suffix == ".zip":
        sheets = _zipped(path, encoding_of)
    elif suffix in GIS:
        sheets = gis_layers(name, str(path.resolve()))
    elif suffix in PARQUET:
        sheets = [parquet_sheet(name, path)]
    else:
        sheets = _streamed(name, lambda: path.open("rb"), encoding_of)
    if not (filled := [sheet for sheet in sheets if any(map(any, sheet.head))]):
        raise InputError(f"{name} holds no table: it is empty. Export or copy it again.")
    return filled
