"""The tables of results/records, before their ids and other texts are spelt out.

Those take more memory than all the other columns. So a job spells them out for a slice of rows at
a time, as it writes.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from crashflow.records.merge.canonical import LEADING, spelt_out
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import Tables, complete

SLICE_ROWS = 2**19


@dataclass(frozen=True)
class Assembled:
    compact: Tables

    def _finished(self, name: str, rows: slice = slice(None)) -> pd.DataFrame:
        table = self.compact[name].iloc[rows]
        return spelt_out(table, self.compact["crashes"]["crsh_id"]) if name in LEADING else table

    def _slices(self, name: str) -> Iterator[pd.DataFrame]:
        for start in range(0, len(self.compact[name]) or 1, SLICE_ROWS):
            yield self._finished(name, slice(start, start + SLICE_ROWS))

    def in_slices(self) -> dict[str, Iterator[pd.DataFrame]]:
        """Return each table's rows for `write_in_parts`, the largest table first."""
        names = sorted(self.compact, key=lambda name: -self.compact[name].size)
        return {name: self._slices(name) for name in names}

    def whole(self, threads: int) -> Tables:
        """Return the tables as they are declared."""
        with ThreadPoolExecutor(threads) as pool:
            tables = pool.map(self._finished, self.compact)
            return complete(RECORDS, dict(zip(self.compact, tables, strict=True)))
