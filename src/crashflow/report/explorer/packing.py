"""Columns and shapes in the compact form that page/unpack.js reads."""

import base64
import json
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import shapely

Packed = dict[str, Any]
Words = Callable[[str], str]
"""Puts a text into the terms of the study's country."""
PER_DEGREE = 1_000_000
SIMPLIFIED_DEGREES = 5e-6
"""About half a metre."""


def _packed(kind: str, content: bytes) -> Packed:
    return {"packed": kind, "bytes": base64.b64encode(zlib.compress(content, 3)).decode()}


def integers(values: Any, as_steps: bool = False) -> Packed:
    """Pack whole numbers in the narrowest type. `as_steps` suits those near their neighbours."""
    numbers = np.asarray(values, np.int64)
    if as_steps:
        return _packed("steps", np.diff(numbers, prepend=0).astype("<i4").tobytes())
    if numbers.min(initial=0) >= 0 and numbers.max(initial=0) < 2**8:
        return _packed("uint8", numbers.astype("u1").tobytes())
    return _packed("int32", numbers.astype("<i4").tobytes())


def degrees(values: Any, as_steps: bool = False) -> Packed:
    """Pack longitudes or latitudes, to a millionth of a degree."""
    return integers(np.rint(np.asarray(values, float) * PER_DEGREE), as_steps)


def texts(values: Iterable[str]) -> Packed:
    """Pack texts. A missing one is empty."""
    listed = pd.Series(values, dtype="str").fillna("").tolist()
    return _packed("json", json.dumps(listed, separators=(",", ":")).encode())


def rows(table: pd.DataFrame) -> Packed:
    """Pack a small table as a list of objects. A missing value is null."""
    return _packed("json", table.to_json(orient="records", double_precision=6).encode())


def starts(owners: np.ndarray, count: int) -> Packed:
    """Pack where each owner's items start in a list that is sorted by owner, and the list's end."""
    return integers(np.searchsorted(owners, np.arange(count + 1)), as_steps=True)


def shapes(geometries: Any) -> Packed:
    """Pack geometries in degrees as paths. An area is the paths of its rings."""
    whole = shapely.simplify(np.asarray(geometries, object), SIMPLIFIED_DEGREES)
    is_area = shapely.get_dimensions(whole) == 2
    whole[is_area] = shapely.boundary(whole[is_area])
    paths, shape_of = shapely.get_parts(whole, return_index=True)
    points, path_of = shapely.get_coordinates(paths, return_index=True)
    return {
        "isArea": integers(is_area),
        "firstPath": starts(shape_of, len(whole)),
        "firstPoint": starts(path_of, len(paths)),
        "longitude": degrees(points[:, 0], as_steps=True),
        "latitude": degrees(points[:, 1], as_steps=True),
    }
