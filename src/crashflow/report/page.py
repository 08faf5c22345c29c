"""report.html: one file that needs no network."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from crashflow import __version__
from crashflow.report.blocks import Heading, Section, Table, exhibit_numbers
from crashflow.report.formats import cell_text, column_formats
from crashflow.report.summary import Summary
from crashflow.wording.quantities import counted

TEMPLATES_DIR = Path(__file__).parent / "templates"


def _cells(table: Table) -> list[list[tuple[str, Any]]]:
    """Return each shown cell's text and, in a numeric column, the value that it sorts by."""
    formats = column_formats(table)
    specs = [formats.get(name) for name in table.frame.columns]
    return [
        [
            (cell_text(value, spec), value if spec and not pd.isna(value) else None)
            for value, spec in zip(row, specs, strict=True)
        ]
        for row in table.frame.head(table.page_rows).itertuples(index=False)
    ]


def _totals(table: Table) -> list[str]:
    """Return the cells of a last row that sums all the rows, shown or not."""
    formats = column_formats(table)
    cells = [
        cell_text(values.sum(), formats[name]) if name in table.totals else ""
        for name, values in table.frame.items()
    ]
    return [cells[0] or "In all", *cells[1:]]


def _with_code(text: str) -> Markup:
    """Set the names of settings and commands, which messages put in backticks, as code."""
    return Markup(re.sub(r"`([a-z][a-z0-9_.:/ ]*)`", r"<code>\1</code>", str(escape(text))))


def _findings(section: Section) -> list[dict[str, Any]]:
    return [] if section.findings is None else section.findings.to_dict("records")


def render_page(
    sections: Sequence[Section],
    charts: Mapping[str, dict[str, Any]],
    summary: Summary,
    notice: str,
    chart_library: str,
) -> str:
    """Return the whole page, with its charts and their library inside."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES_DIR),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # A layer's order of encodings matters to Vega-Lite, so keys stay as they are.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "cells": _cells,
        "totals": _totals,
        "formats": column_formats,
        "findings": _findings,
        "counted": counted,
        "with_code": _with_code,
    }
    environment.tests["heading"] = lambda block: isinstance(block, Heading)
    return environment.get_template("report.html").render(
        notice=notice,
        sections=sections,
        summary=summary,
        numbers=exhibit_numbers(sections),
        charts=charts,
        chart_library=chart_library,
        version=__version__,
    )
