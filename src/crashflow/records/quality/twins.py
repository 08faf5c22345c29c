"""Finds crashes that seem to be on record twice, under different keys."""

import numpy as np
import pandas as pd

from crashflow.context.times import local_times
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import typed

POSITION_DECIMALS = 5
"""Of a degree: about a metre."""


def likely_duplicates(crashes: pd.DataFrame) -> pd.DataFrame:
    """Return the crashes that share the minute and the position of an earlier row's.

    They are reported and not removed, since a pile-up can be recorded as several crashes.
    """
    events = {
        "time": local_times(crashes),
        **{name: crashes[name].round(POSITION_DECIMALS) for name in ("longitude", "latitude")},
    }
    frame = pd.DataFrame(events, copy=False)
    is_known = (frame.notna().all(axis=1) & crashes["minute"].notna()).to_numpy()
    marks = pd.util.hash_pandas_object(frame, index=False).to_numpy()[is_known]
    del events, frame
    ordered = np.sort(marks)
    is_shared = pd.Series(marks).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()
    rows = crashes[["crsh_id", "date", "severity"]].take(np.flatnonzero(is_known)[is_shared])
    rows["same_as"] = rows["crsh_id"].groupby(marks[is_shared]).transform("first")
    return typed(RECORDS["quality/duplicates"], rows[rows["crsh_id"] != rows["same_as"]])
