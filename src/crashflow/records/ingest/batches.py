"""Shares a study's crash files out among jobs, and says what those need."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from crashflow.records.ingest.sources import Source, Standing, year_in_path
from crashflow.tables.formats import effort_to_read

BATCH_SECONDS = 2.0
"""Of one core's reading. Less, and starting jobs would cost more than a new year rereads."""
READING_THREADS = 2
_STAGED_SHARE = 0.6
"""Of a file's unpacked size, what ingest keeps: 0.1 for FARS, 0.4 for STATS19, 1 for BAAC."""
_MERGING_TIMES = 3.5
"""Memory for each staged byte: 2.1 with whole numbers for keys, and 3.4 with text in no order."""


class Batches(NamedTuple):
    staged: dict[str, list[Source]]
    """The files of each ingest job, by its name."""
    newest: list[Source]
    """The rest, which do not fill a job. The merge reads them itself."""


def _arrival(source: Source) -> tuple[bool, int]:
    return source.standing == Standing.REVISED, year_in_path(source.path) or 0


def share_out(sources: Sequence[Source]) -> Batches:
    """Fill jobs from the oldest file on, so that a new year leaves the full ones as they are."""
    full: list[list[Source]] = []
    batch: list[Source] = []
    batch_seconds = 0.0
    for source in sorted(sources, key=_arrival):
        seconds = effort_to_read(source.path).seconds
        if seconds >= BATCH_SECONDS:
            full.append([source])
            continue
        batch.append(source)
        if (batch_seconds := batch_seconds + seconds) >= BATCH_SECONDS:
            full.append(batch)
            batch, batch_seconds = [], 0.0
    return Batches({files[0].folder_name: files for files in full}, batch)


def reading_memory_mb(paths: Iterable[str]) -> float:
    """Return the memory for reading these files, of which the largest may be open together."""
    return sum(sorted(effort_to_read(path).memory_mb for path in paths)[-READING_THREADS:])


def merging_memory_mb(staged_mb: float, newest: Collection[str], context: Iterable[str]) -> float:
    """Return the memory for a merge that also reads the `newest` files and the `context`."""
    newest_mb = _STAGED_SHARE * sum(effort_to_read(path).unpacked_mb for path in newest)
    merging_mb = _MERGING_TIMES * (staged_mb + newest_mb) + reading_memory_mb(context)
    return max(merging_mb, newest_mb + reading_memory_mb(newest))
