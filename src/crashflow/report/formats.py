"""Numbers as the page and the workbook show them."""

import re
from typing import Any

import pandas as pd

from crashflow.report.blocks import Table
from crashflow.wording.quantities import bounded_percent

SMALLEST_P_SHOWN = 0.001


def column_formats(table: Table) -> dict[str, str]:
    """Return the format spec of each numeric column."""
    return {
        name: table.formats.get(name, ",d" if pd.api.types.is_integer_dtype(dtype) else ",.3f")
        for name, dtype in table.frame.dtypes.items()
        if pd.api.types.is_numeric_dtype(dtype) and not pd.api.types.is_bool_dtype(dtype)
    }


def cell_text(value: Any, spec: str | None) -> str:
    """Return a value as the page shows it."""
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "Yes" if value else "No"
    if spec is None:
        return str(value)
    if spec == "p":
        return f"< {SMALLEST_P_SHOWN}" if value < SMALLEST_P_SHOWN else f"{value:.3f}"
    if share := re.fullmatch(r"\.(\d)%", spec):
        return bounded_percent(value, int(share[1]))
    return format(value, spec.replace("d", ".0f"))


def excel_format(spec: str) -> str:
    """Return Excel's number format for a format spec."""
    if spec == "p":
        return "[<0.001]0.0E+00;0.000"
    match = re.search(r"\.(\d+)[f%]", spec)
    if not match and "d" not in spec:
        return "General"
    decimals = "." + "0" * int(match[1]) if match and int(match[1]) else ""
    return ("#,##0" if "," in spec else "0") + decimals + ("%" if "%" in spec else "")
