"""Result tables that have their columns and types even when they have no rows."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

Columns = Mapping[str, Any]
"""Each column's type."""


def typed(columns: Columns, rows: Any = ()) -> pd.DataFrame:
    """Return `rows` (a frame, dicts or tuples) with just these columns."""
    rows = rows if isinstance(rows, pd.DataFrame) else list(rows)
    return pd.DataFrame(rows, columns=list(columns)).astype(columns).reset_index(drop=True)


def write_tables(tables: Mapping[str, pd.DataFrame], paths: Mapping[str, str]) -> None:
    """Write each table for which `paths` has a path of the same name."""
    for name in tables.keys() & set(paths.keys()):
        # Trying a dictionary on millions of distinct floats only costs time.
        repetitive = [column for column, dtype in tables[name].dtypes.items() if dtype.kind != "f"]
        tables[name].to_parquet(paths[name], use_dictionary=repetitive, index=False)
