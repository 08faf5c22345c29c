"""Finds each person's crash, in a fraction of the time and memory that a merge on text takes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def crash_rows(persons: pd.DataFrame, crashes: pd.DataFrame) -> np.ndarray:
    """Return the place in `crashes` of each person's crash, or -1 if it is not there."""
    rows = pc.index_in(pa.array(persons["crsh_id"]), pa.array(crashes["crsh_id"]))
    return rows.fill_null(-1).to_numpy()
