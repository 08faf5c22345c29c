"""Columns of text, held as distinct values so that each is decoded once."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_FIRST_VISIBLE, _LAST_VISIBLE = ord("!"), ord("~")
_PADDING = " \t\r\n\0\ufeff"
_MAY_BE_DECOMPOSED = r"[^\x00-\x{2ff}]"
_GARBLED = r"[£¥¯¼¾][a-zà-ÿ]{2}|\pL[£¥¯¾³¹]\pL|[a-zà-ÿ]Ÿ|ø[áí]|[À-ÖØ-öø-ÿ]{5}"


def tidy(text: str) -> str:
    """Return `text` without padding, with plain spaces and composed accents."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip(_PADDING)


@lru_cache(maxsize=2**14)
def fold(text: str) -> str:
    """Return the form in which two spellings of a name or a code are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").casefold().split())


def flags(values: pa.Array) -> np.ndarray:
    """Turn Arrow's booleans into numpy's."""
    return values.to_numpy(zero_copy_only=False)


def matching(values: pa.Array, pattern: str) -> np.ndarray:
    """Flag the texts in which the regular expression is found."""
    return flags(pc.match_substring_regex(values, pattern))


def text_bytes(values: pa.Array) -> np.ndarray:
    """Return the bytes of all the values, to rule out a kind of character in one quick pass."""
    _, offsets, content = values.buffers()
    if not (len(values) and content):
        return np.empty(0, np.uint8)
    # A slice shares its buffer with the texts that were cut off, such as the header.
    kind = np.int64 if values.type == pa.large_string() else np.int32
    starts = np.frombuffer(offsets, kind, values.offset + len(values) + 1)
    return np.frombuffer(content, np.uint8)[starts[values.offset] : starts[-1]]


def is_garbled(values: pa.Array) -> np.ndarray:
    """Flag the texts with a word that only a wrong code page gives."""
    if text_bytes(values).max(initial=0) <= _LAST_VISIBLE:
        return np.zeros(len(values), bool)
    return matching(values, _GARBLED)


def _tidied(values: pa.Array) -> pa.Array:
    content = text_bytes(values)
    if not content.size or (content.min() >= _FIRST_VISIBLE and content.max() <= _LAST_VISIBLE):
        return values
    if content.max() <= _LAST_VISIBLE:
        return pc.ascii_trim(values, " \t\r\n\0")
    if matching(values, _MAY_BE_DECOMPOSED).any():
        return pa.array([tidy(value) for value in values.to_pylist()], pa.string())
    return pc.utf8_trim(pc.replace_substring(values, "\xa0", " "), _PADDING)


@dataclass(frozen=True)
class TextColumn:
    """Row `i` holds `values[index[i]]`, or `values[i]` without an index. Never null."""

    values: pa.Array
    index: np.ndarray | None = None

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray, encode: bool = True) -> Self:
        """Take plain or dictionary-encoded strings. `encode` suits values that repeat."""
        array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        if not pa.types.is_dictionary(array.type):
            array = array.cast(pa.string())
            array = array.fill_null("") if array.null_count else array
            if not encode:
                return cls(_tidied(array))
            array = array.dictionary_encode()
        return cls(_tidied(array.dictionary), array.indices.to_numpy())

    def __len__(self) -> int:
        return len(self.values if self.index is None else self.index)

    @cached_property
    def texts(self) -> list[str]:
        """The stored texts: each distinct one, if the column has an index."""
        return self.values.to_pylist()

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each of `values`."""
        if self.index is None:
            return np.ones(len(self.values), np.int64)
        return np.bincount(self.index, minlength=len(self.values))

    def spread(self, by_value: np.ndarray) -> np.ndarray:
        """Turn one result for each of `values` into one for each row."""
        return by_value if self.index is None else by_value.take(self.index)

    def encoded(self) -> "TextColumn":
        """Return the column with each distinct text stored once."""
        return self if self.index is not None else TextColumn.from_arrow(self.values)

    def to_arrow(self) -> pa.Array:
        """Return one text for each row."""
        return self.values if self.index is None else self.values.take(self.index)

    def at(self, row: int) -> str:
        """Return one row's text."""
        return self.values[row if self.index is None else self.index[row]].as_py()

    def equals(self, text: str) -> np.ndarray:
        """Flag the rows that hold this text."""
        return self.spread(flags(pc.equal(self.values, text)))

    def select(self, rows: np.ndarray) -> "TextColumn":
        """Keep the rows of a mask, and only the values that those rows hold."""
        if self.index is None:
            return TextColumn(self.values.filter(rows))
        index = self.index[rows]
        used = np.bincount(index, minlength=len(self.values)) > 0
        return TextColumn(self.values.filter(used), (used.cumsum(dtype=np.int32) - 1)[index])

    def without_first(self, count: int) -> "TextColumn":
        """Return the column without its first rows."""
        if self.index is None:
            return TextColumn(self.values[count:])
        # Values are numbered as they first appear, so those of a header come first.
        index = self.index[count:]
        lowest = int(index.min()) if index.size else len(self.values)
        if lowest > self.index[:count].max(initial=-1):
            return TextColumn(self.values[lowest:], index - lowest)
        return self.select(np.arange(len(self)) >= count)
