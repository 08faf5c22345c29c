"""Puts the study's title into finished files, so that a new title repeats no other work."""

import html
import zipfile
from pathlib import Path

from crashflow.wording.plain import printable

TITLE_MARK = "TitleOfTheStudy7f3a9c"
"""Stands for the title in the untitled files. No format escapes any of it."""


def entitle(untitled: Path, path: Path, title: str) -> None:
    """Copy an HTML page, a workbook or a Word file, with the title in the place of its mark."""
    mark, markup = TITLE_MARK.encode(), html.escape(printable(title)).encode()
    if untitled.suffix == ".html":
        path.write_bytes(untitled.read_bytes().replace(mark, markup))
        return
    with zipfile.ZipFile(untitled) as source, zipfile.ZipFile(path, "w") as copy:
        for part in source.infolist():
            copy.writestr(part, source.read(part).replace(mark, markup), compresslevel=1)
