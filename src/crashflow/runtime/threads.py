"""How many threads a computation gains from."""

import os

ROWS_PER_THREAD = 4000


def useful_threads(threads: int, rows: int) -> int:
    """On few rows, fitting is mostly Python, and more threads only fight over its lock."""
    return min(threads, os.cpu_count() or 1, 1 + rows // ROWS_PER_THREAD)
