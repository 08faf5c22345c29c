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
ALWAYS_READ_BYTES = 16 * 2**20
SAMPLED_BLOCKS, BLOCK_BYTES = 128, 4096
_IMPORT = re.compile(r"^\s*from (crashflow[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_source_sha256 = cache(_sha256)


def _sample(path: Path, size: int) -> str:
    sample = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        for start in range(0, size, size // SAMPLED_BLOCKS):
            file.seek(start)
            sample.update(file.read(BLOCK_BYTES))
    return sample.hexdigest()


@cache
def _stamped_hash(path: Path, size: int, times: tuple[int, int]) -> str:
    if size <= ALWAYS_READ_BYTES:
        return _sha256(path)
    stamp = f"{size} {times} {_sample(path, size)} "
    entry = HASH_CACHE_DIR / digest(path)
    known = entry.read_text("ascii") if entry.exists() else ""
    if known.startswith(stamp) and len(known) == len(stamp) + 64:
        return known.removeprefix(stamp)
    found = _sha256(path)
    with suppress(OSError):  # a study may be opened where it cannot be written
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_text(stamp + found, "ascii")
    return found


def file_hash(path: str | Path) -> str:
    """Return the file's SHA-256. A large file is read whole only if it shows signs of change.

    Unzipping can restore a file's size and mtime, and on Windows its ctime stays too. So each
    process reads a small file anew, and a sample from all over a large one.
    """
    status = Path(path).stat()
    times = status.st_mtime_ns, status.st_ctime_ns
    return _stamped_hash(Path(path).resolve(), status.st_size, times)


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


def library_hash(*sources: Path) -> str:
    """Hash these files, the code that they use, and the packages' versions."""
    return digest([source_hash(*sources), package_versions(extras=False)])


def code_hash(script: str, *other_files: Path) -> str:
    """Return the `library_hash` of `scripts/<script>.py` and the `other_files`."""
    return library_hash(WORKFLOW_DIR / "scripts" / f"{script}.py", *other_files)
