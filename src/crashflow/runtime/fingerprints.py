"""Content hashes of inputs and code. Jobs leave them in their receipts."""

import hashlib
import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from crashflow.paths import PACKAGE_DIR, WORKFLOW_DIR
from crashflow.runtime.versions import package_versions

HASH_CACHE_DIR = Path(".snakemake/crashflow/hashes")
_IMPORT = re.compile(r"^\s*from (crashflow[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_source_sha256 = cache(_sha256)


def file_hash(path: str | Path) -> str:
    """Return the file's SHA-256, reading it only if it was written since the last call."""
    status = Path(path).stat()
    # Unzipping can restore a file's size and mtime, but nothing restores its ctime.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} "
    entry = HASH_CACHE_DIR / digest(Path(path).resolve())
    known = entry.read_text() if entry.exists() else ""
    if known.startswith(stamp) and len(known) == len(stamp) + 64:
        return known.removeprefix(stamp)
    found = _sha256(Path(path))
    with suppress(OSError):  # a study may be opened where it cannot be written
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_text(stamp + found)
    return found


def digest(value: object) -> str:
    """Return a short hash of anything that JSON can hold, or that has a text."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:24]


@cache
def _module_files() -> dict[str, Path]:
    def name(path: Path) -> str:
        parts = path.relative_to(PACKAGE_DIR).with_suffix("").parts
        return ".".join(["crashflow", *parts]).removesuffix(".__init__")

    return {name(path): path for path in PACKAGE_DIR.rglob("*.py")}


@cache
def _imported_files(source: Path) -> frozenset[Path]:
    found = set()
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        found |= {module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))}
    return frozenset(_module_files()[name] for name in found & _module_files().keys())


def reached_sources(*sources: Path) -> set[Path]:
    """Return these files, and all that they import `from crashflow...`."""
    reached, waiting = set(sources), list(sources)
    while waiting:
        for path in _imported_files(waiting.pop()) - reached:
            reached.add(path)
            waiting.append(path)
    return reached


def source_hash(*sources: Path) -> str:
    """Return one hash of the `reached_sources`."""
    return digest(sorted(map(_source_sha256, reached_sources(*sources))))


def code_hash(script: str, *other_files: Path) -> str:
    """Hash `scripts/<script>.py`, `other_files`, the code they use, and the packages' versions."""
    sources = source_hash(WORKFLOW_DIR / "scripts" / f"{script}.py", *other_files)
    return digest([sources, package_versions(extras=False)])
