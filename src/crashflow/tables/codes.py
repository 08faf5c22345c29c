"""Compares a file's codes with a layout's, without regard to case, padding or leading zeros."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from crashflow.tables.text import fold, matching, text_bytes

MOST_NUMBERED_PARTS = 50
_NUMBER = re.compile(r"([-+]?)0*(\d+)(?:[.,](?:0*|(\d+)))?")
_PADDED_FRACTION = re.compile(r"(-?\d+\.\d*[1-9])0+")
_EXPONENT = re.compile(r"[-+]?\d(\.\d+)?e[-+]0?\d")
_RANGE = re.compile(r"(-?\d+)\.\.(-?\d+)")


@lru_cache(maxsize=2**14)
def plain_code(text: str) -> str:
    """Return one spelling for ` 07`, `7.0` and `7`, and for `Fatal` and `FATAL`.

    `1.1` and `1.10` stay apart, since they may be the first and the tenth part of section 1.
    """
    code = fold(text).replace("−", "-").replace("–", "-").removesuffix(".")
    if _EXPONENT.fullmatch(code):
        code = f"{float(code):f}".rstrip("0")
    if not (number := _NUMBER.fullmatch(code)):
        return code
    return number[1].strip("+") + number[2] + (f".{number[3]}" if number[3] else "")


def _as_number(code: str) -> str:
    padded = _PADDED_FRACTION.fullmatch(code)
    return padded[1] if padded else code


def are_numbered_parts(texts: Collection[str | None]) -> bool:
    """Return whether a column's few distinct texts hold both of a pair such as `1.1` and `1.10`."""
    if len(texts) > MOST_NUMBERED_PARTS:
        return False
    codes = {plain_code(text) for text in texts if text}
    return len(set(map(_as_number, codes))) < len(codes)


def _test(pattern: str) -> Callable[[str], object] | None:
    if span := _RANGE.fullmatch(pattern):
        low, high = map(int, span.groups())
        return lambda code: code.removeprefix("-").isdecimal() and low <= int(code) <= high
    if "*" in pattern:
        return re.compile(".*".join(map(re.escape, pattern.split("*")))).fullmatch
    return None


class CodeList:
    """Meanings by code. An exact code comes first, then ranges and patterns in their order."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._exact = {plain_code(code): meaning for code, meaning in meanings.items()}
        self._by_number = {_as_number(code): meaning for code, meaning in self._exact.items()}
        tests = ((_test(code), meaning) for code, meaning in self._exact.items())
        self._patterns = [(test, meaning) for test, meaning in tests if test]

    @classmethod
    def of(cls, codes: Iterable[str]) -> "CodeList":
        """Return a lookup that only tells whether a code is among these."""
        return cls(dict.fromkeys(codes, ""))

    def get(self, text: str) -> str | None:
        """Return a code's meaning. An exact code outranks a range or a pattern."""
        code = plain_code(text)
        if code in self._exact:
            return self._exact[code]
        if (number := _as_number(code)) in self._by_number:
            return self._by_number[number]
        return next((meaning for test, meaning in self._patterns if code and test(code)), None)

    def __contains__(self, text: str) -> bool:
        return self.get(text) is not None


def plain_keys(keys: pa.Array) -> pa.Array:
    """Undo what a spreadsheet does to keys that are whole numbers: `2,597,074` and `7.0`."""
    if text_bytes(keys).min(initial=255) > max(b", ."):
        return keys
    for mark in ", .":
        grouped = rf"^([1-9]\d{{0,2}}([{mark}]\d{{3}})*)?$"
        if matching(keys[:100], grouped).all() and matching(keys, grouped).all():
            return pc.replace_substring(keys, mark, "")
    return pc.replace_substring_regex(keys, r"^(\d+)[.,]0+$", r"\1")
