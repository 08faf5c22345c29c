"""Finds the time of day that a source writes where it knows none."""

import numpy as np

from crashflow.tables.clock import MINUTES_A_DAY

STAND_IN_MINUTES = (0, 1, MINUTES_A_DAY - 1)
FEW_CRASHES = 4


def stand_in_times(hour: np.ndarray, minute: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Flag the times around midnight that are far too common to be real.

    People round times, so 00:00 is compared with 22:00, 23:00, 01:00 and 02:00.
    """
    clock = np.nan_to_num(hour * 60 + np.nan_to_num(minute), nan=MINUTES_A_DAY).astype(np.int16)
    counts = np.bincount(clock, minlength=MINUTES_A_DAY)
    stands_in = np.zeros(len(clock), bool)
    for time in STAND_IN_MINUTES:
        most = 2 * counts[(time + np.array([-120, -60, 60, 120])) % MINUTES_A_DAY].mean()
        if counts[time] > most + 4 * np.sqrt(most) + FEW_CRASHES:
            # In a file of people, one bus crash has many rows.
            days = dates[clock == time]
            if np.isnat(days).all() or len(np.unique(days)) > FEW_CRASHES:
                stands_in |= clock == time
    return stands_in
