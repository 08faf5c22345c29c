"""CSV and its relatives."""

import codecs
import csv
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from crashflow.runtime.errors import InputError
from crashflow.tables.encoding import decoded, in_utf8
from crashflow.tables.sheet import HEAD_ROWS, Cells, Sheet, Skipped
from crashflow.tables.text import TextColumn, is_garbled, tidy
from crashflow.tables.unpacking import unpacked

SEPARATORS = "\t;|,"
HEAD_BYTES, _TAIL_BYTES = 2**17, 2**14
QUICK_BLOCK_BYTES, MOST_ROW_BYTES = 2**20, 2**22
"""Arrow is quickest on blocks that fit the processor's cache, but a row must fit in a block."""
_LAST_LINE_OF_TOTALS = re.compile(rb"(?i)[\r\n]\W{0,99}(grand |sub)?(total|sum)[^\r\n]*\W*\Z")
_REPEATING = pa.dictionary(pa.int32(), pa.string())


def _split(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, HEAD_ROWS))


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return how many rows have the commonest number of fields above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _separator(text: str) -> str:
    if stated := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        return stated[1]
    return max(
        SEPARATORS, key=lambda mark: _usual_width(_split(text, mark) if mark in text else [])
    )


class DelimitedSheet(Sheet):
    def __init__(
        self,
        name: str,
        opener: Callable[[], IO[bytes]],
        decompress: Callable[[IO[bytes]], IO[bytes]] | None,
        encoding: str | None,
    ) -> None:
        self.name, self._opener, self._encoding = name, opener, encoding
        self._decompress = decompress
        start = self._bytes(HEAD_BYTES)
        if len(start) == HEAD_BYTES:
            end = max(start.rfind(b"\n"), start.rfind(b"\r"))
            start = start[: end - start.startswith(codecs.BOM_UTF16_BE)]
        text = decoded(start, name, encoding)
        if text.count("\0") * 3 > len(text):
            raise InputError(f"{name} is not text, or is UTF-16 without a mark. Save it as UTF-8.")
        self._separator = _separator(text)
        self._is_padded = f'{self._separator} "' in text
        self.plain_decimal = "" if self._separator == ";" else "."
        super().__init__(name, [list(map(tidy, row)) for row in _split(text, self._separator)])

    def _bytes(self, most: int = -1) -> bytes:
        try:
            with self._opener() as file:
                if self._decompress is None:
                    return file.read(most)
                if most > 0:
                    return self._decompress(file).read(most)
                return unpacked(self.name, file, self._decompress)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Cannot read {self.name}: {error}. If it is damaged or cut short, copy it again."
            ) from None

    def _content(self) -> tuple[bytes, bool]:
        """Return the file in UTF-8, and whether it had one byte for each letter."""
        data, is_single_byte = in_utf8(self._bytes(), self.name, self._encoding)
        if self._is_padded:
            # Arrow takes a quote for a quote only directly after the separator.
            field_start = rb'("(?:[^"]|"")*")|(?<=%b) +' % re.escape(self._separator.encode())
            data = re.sub(field_start, rb"\1", data)
        # Or every column would be read, to see whether these last rows are wholly blank.
        blank_end = rb"\n[%b\r\n]+\Z" % re.escape(self._separator.encode())
        if found := re.compile(blank_end).search(data, max(len(data) - _TAIL_BYTES, 0)):
            data = data[: found.start() + 1]
        return data if data.endswith((b"\n", b"\r")) else data + b"\n", is_single_byte

    def _field_count(self, first: int, width: int) -> int:
        """Allow for a separator at the end of the header alone, or of the records alone."""
        records = list(map(list, self.head[first:]))
        count, usual = _usual_width(records)
        longer = [row for row in records if len(row) == usual] if usual > width else []
        spare = [row[min(usual, width) :] for row in longer or self.head[first - 1 : first]]
        return usual if count and first and not any(map(any, spare)) else width

    def _parse(
        self, data: bytes, fields: int, types: dict[str, pa.DataType], is_quoted: bool
    ) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
        """Return the columns named in `types`, and the rows with another number of fields."""
        names = [str(position) for position in range(fields)]
        uneven: list[arrow_csv.InvalidRow] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            uneven.append(row)
            return "skip"

        for block_bytes in (QUICK_BLOCK_BYTES, MOST_ROW_BYTES):
            uneven.clear()
            with suppress(pa.ArrowInvalid):
                table = arrow_csv.read_csv(
                    pa.BufferReader(pa.py_buffer(data)),
                    # With threads, Arrow cannot number the rows that it sets aside.
                    arrow_csv.ReadOptions(
                        use_threads=False, column_names=names, block_size=block_bytes
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self._separator,
                        newlines_in_values=is_quoted,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    arrow_csv.ConvertOptions(
                        check_utf8=False,
                        column_types=types,
                        include_columns=list(types),
                        include_missing_columns=True,
                    ),
                )
                return table, uneven
        self._check_quotes(data, fields)
        raise InputError(
            f"{self.name} has a row of over {MOST_ROW_BYTES // 2**20} MB. Shorten or remove it."
        )

    def _cells(
        self, first: int, width: int, positions: Collection[int], distinct: Collection[int]
    ) -> Cells:
        data, is_single_byte = self._content()
        fields = self._field_count(first, width)
        types = {str(p): pa.string() if p in distinct else _REPEATING for p in positions}
        is_quoted = data.find(b'"') >= 0
        table, uneven = self._parse(data, fields, types, is_quoted)
        count = table.num_rows + len(uneven)
        if is_quoted and np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) > count:
            self._check_quotes(data, fields)
        rows = np.arange(1, count + 1, dtype=np.int32)
        rows = np.delete(rows, [row.number - 1 for row in uneven]) if uneven else rows
        above = int(np.searchsorted(rows, first, side="right"))
        columns = {
            position: TextColumn.from_arrow(
                table[str(position)] if position < fields else pa.nulls(table.num_rows),
                encode=position not in distinct,
            ).without_first(above)
            for position in positions
        }
        skipped = [
            Skipped(row.number, f"does not have {fields} fields but {row.actual_columns}", True)
            for row in uneven
            if row.number > first and tidy(row.text).strip(f'{self._separator} "`\x1a')
        ]
        may_end_in_totals = bool(_LAST_LINE_OF_TOTALS.search(data[-_TAIL_BYTES:]))
        cells = Cells(columns, rows[above:], skipped, may_end_in_totals=may_end_in_totals)
        if is_single_byte and not self._encoding:
            self._check_letters(cells)
        return cells

    def _check_letters(self, cells: Cells) -> None:
        """Refuse words that no language spells so, as `£ódŸ` for `Łódź`."""
        for position, column in cells.columns.items():
            if (garbled := is_garbled(column.values)).any():
                raise InputError(
                    f"{self.name}, row {cells.rows[column.spread(garbled).argmax()]:,}, column "
                    f"{position + 1}, has garbled letters. Save the file as UTF-8 or, for crash "
                    "records, name its `encoding` in the layout, such as windows-1250."
                )

    def _check_quotes(self, data: bytes, fields: int) -> None:
        """Refuse a quoted field that has swallowed whole records."""
        mark = self._separator.encode()
        quoted = rb'(?:^|(?<=%b))"((?:[^"]++|"")*+)' % re.escape(mark)
        for match in re.finditer(quoted, data, re.MULTILINE):
            if any(line.count(mark) >= max(fields - 1, 2) for line in match[1].split(b"\n")[1:]):
                number = data.count(b"\n", 0, match.start()) + 1
                raise InputError(
                    f'{self.name}, line {number:,}, opens a quotation mark (") that is not closed, '
                    "so the records after it cannot be told apart. Close or remove it."
                )
