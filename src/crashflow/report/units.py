"""Turns a section into the units and terms of the United States, where the study uses them."""

import re
from dataclasses import replace

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Block, Figure, Section, Table, Tiles
from crashflow.report.charts.specification import with_us_words
from crashflow.results.folder import Results
from crashflow.wording.us_customary import HEADED_UNIT, UNITS, in_us_words, us_decimals

QUOTING_SECTIONS = ("records", "methods")
"""Their cells quote the user's files and settings."""
QUOTING_COLUMNS = ("Source", "Recording", "Crosswalk", "District", "Crash", "Road class", "Term")


def are_us_units(results: Results, units: str | None, country: str | None = None) -> bool:
    """Whether `units` asks for them or, if it is silent, the country is the United States."""
    if units:
        return units == "us"
    of_records = (
        results["records/source"]["country"].dropna() if "records/source" in results else []
    )
    return any(one.upper().startswith("US") for one in [country or "", *of_records])


def uses_us_units(results: Results, study: Study) -> bool:
    """Whether the study's report is in US units and terms."""
    return are_us_units(results, study.units, study.country)


def _cells(values: pd.Series) -> pd.Series:
    texts = {text: in_us_words(text) for text in values.unique() if isinstance(text, str)}
    changed = {text: words for text, words in texts.items() if words != text}
    return values.astype(object).replace(changed) if changed else values


def _table(table: Table, quotes: bool) -> Table:
    frame, formats = table.frame.copy(), dict(table.formats)
    headers = {name: in_us_words(name) for name in table.frame}
    for name in headers:
        if (metric := HEADED_UNIT.search(name)) and name in formats:
            unit, factor = UNITS[metric[1]]
            decimals = int(re.sub(r"\D", "", formats[name]) or 0)
            # A sentence is converted from its rounded figure, and its evidence must agree.
            frame[name] = (frame[name].round(decimals) if decimals else frame[name]) * factor
            formats[name] = f",.{us_decimals(metric[1], decimals)}f"
            headers[name] = headers[name].replace(metric[0], f"({unit})")
        elif not (
            quotes
            or name.partition(" of ")[0] in QUOTING_COLUMNS
            or pd.api.types.is_numeric_dtype(frame[name])
        ):
            frame[name] = _cells(frame[name])
    return replace(
        table,
        frame=frame.rename(columns=headers),
        formats={headers[name]: spec for name, spec in formats.items() if name in headers},
        totals=[headers[name] for name in table.totals],
    )


def _block(block: Block, quotes: bool) -> Block:
    if isinstance(block, Tiles):
        values = {in_us_words(label): in_us_words(v) for label, v in block.values.items()}
        return replace(block, values=values)
    if isinstance(block, Figure | Table):
        block = replace(block, title=in_us_words(block.title), caption=in_us_words(block.caption))
        if isinstance(block, Table):
            return _table(block, quotes)
        return replace(block, chart=with_us_words(block.chart))
    return replace(block, text=in_us_words(block.text))


def in_us_units(section: Section) -> Section:
    """Convert the section's words and lengths. A chart of lengths is drawn in feet already."""
    findings = section.findings
    if findings is not None:
        worded = {name: findings[name].map(in_us_words) for name in ("sentence", "interval")}
        measures = [list(map(in_us_words, names)) for names in findings["countermeasures"]]
        findings = findings.assign(
            **worded, countermeasures=pd.Series(measures, findings.index, object)
        )
    blocks = [_block(block, section.name in QUOTING_SECTIONS) for block in section.blocks]
    title = in_us_words(section.title)
    return replace(section, title=title, blocks=blocks, findings=findings, is_us=True)
