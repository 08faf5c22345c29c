"""Finds rows by their keys, in a fraction of the time and memory that a merge takes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK_ROWS = 2**15


def find(keys: np.ndarray | pd.Series, wanted: np.ndarray | pd.Series) -> np.ndarray:
    """Return the place of each wanted value among the distinct `keys`, or -1."""
    if not len(keys) or not len(wanted):
        return np.full(len(wanted), -1)
    if keys.dtype != np.int64:
        return pc.index_in(pa.array(wanted), pa.array(keys)).fill_null(-1).to_numpy()
    keys, wanted = np.asarray(keys), np.asarray(wanted)
    if wanted.dtype != np.int64 or not is_rising(keys):
        return pd.Index(keys).get_indexer(wanted)
    places = np.empty(len(wanted), np.int32)
    for start in range(0, len(wanted), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        places[block] = _search(keys, wanted[block])
    return places


def _search(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Rows mostly come in the keys' order, so a block of them need search only a few keys."""
    first, last = np.searchsorted(keys, [wanted.min(), wanted.max()])
    places = np.minimum(np.searchsorted(keys[first:last], wanted) + first, len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def stable_order(places: np.ndarray) -> np.ndarray:
    """Return a stable argsort of 32-bit integers. Numpy sorts values far sooner than indices."""
    pairs = places.astype(np.int64) << 32
    pairs |= np.arange(len(places), dtype=np.int32)
    pairs.sort()
    return pairs.astype(np.int32)


def is_rising(values: np.ndarray) -> bool:
    """Return whether each value is above the one before."""
    return bool((values[1:] > values[:-1]).all())
