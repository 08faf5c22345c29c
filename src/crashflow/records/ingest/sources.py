"""Which files a study reads, and which of two files has the last word on a crash."""

import hashlib
import re
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from crashflow.config.records import CrashSettings
from crashflow.runtime.errors import InputError
from crashflow.runtime.input_files import find_files, matching_files

_PROVISIONAL = re.compile(r"provisional|prelim|provisoire|unvalidated", re.IGNORECASE)


class Standing(IntEnum):
    PROVISIONAL = 0
    FINAL = 1
    REVISED = 2


class Source(NamedTuple):
    path: str
    standing: Standing = Standing.FINAL

    @property
    def folder_name(self) -> str:
        """A name that is safe in a path, and the same whatever other files there are."""
        stem = re.sub(r"[^A-Za-z0-9]+", "_", Path(self.path).name)[:60]
        return f"{stem}-{hashlib.sha256(self.path.encode(errors='replace')).hexdigest()[:8]}"


def find_sources(settings: CrashSettings) -> list[Source]:
    """Return the crash files, so ordered that a later one overrules an earlier one."""
    revised = find_files(settings.revised, "crashes.revised")
    apart = {path.resolve() for pattern in settings.exclude for path in matching_files(pattern)}
    sources = [Source(p, Standing.REVISED) for p in revised if Path(p).resolve() not in apart]
    apart |= {Path(path).resolve() for path in revised}
    paths = [
        p for p in find_files(settings.files, "crashes.files") if Path(p).resolve() not in apart
    ]
    for path in paths:
        is_provisional = _PROVISIONAL.search("/".join(Path(path).parts[-2:]))
        sources.append(Source(path, Standing.PROVISIONAL if is_provisional else Standing.FINAL))
    if not sources:
        raise InputError("In the config, crashes.exclude leaves no file to read. Narrow it.")
    return sorted(sources, key=lambda source: source.standing)


def year_in_path(path: str) -> int | None:
    """Return the year in the file's name or, failing that, in the nearest folder's."""
    for part in reversed(Path(path).parts):
        if years := set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", part)):
            return int(years.pop()) if len(years) == 1 else None
    return None
