"""The pieces that a section of the report is made of. All their text is plain, never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import altair as alt
import pandas as pd


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Note:
    """A caution, or the reason why something is missing."""

    text: str


@dataclass(frozen=True)
class Heading:
    text: str
    name: str = ""


@dataclass(frozen=True)
class Tiles:
    """A row of key numbers, by what each counts."""

    values: Mapping[str, str]
    name: str = ""


@dataclass(frozen=True)
class Figure:
    """A chart, shown in the page and exported as `figures/<name>.svg` and `.png`."""

    name: str
    """Unique in the report; also the anchor that findings link to."""
    title: str
    chart: alt.TopLevelMixin
    caption: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Table:
    """A table with readable headers. The page shows its first rows, the workbook all of them."""

    name: str
    title: str
    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specs by column, such as `.1%`, `,.2f`, `d` (years) or `p` (p-values)."""
    page_rows: int = 200
    """Rows shown in the page. With 0, the table is in the workbook only."""
    folded: bool = False
    map: str = ""
    """The figure that a click on a row moves. The first column holds the places' numbers on it."""
    totals: Sequence[str] = ()
    """The columns whose sums the page shows in a last row."""


Block = Text | Note | Heading | Tiles | Figure | Table


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]
    findings: pd.DataFrame | None = None
    """Rows of a `findings.parquet`. They open the section, and the headlines open the report."""
    cohort: str = ""
    """The cohort that it is about, if any."""
    is_us: bool = False
    """Whether its words and lengths are those of the United States."""
    source: str = ""
    """The title of the records that it is about, if it is the section on them."""


def exhibit_numbers(sections: Sequence[Section]) -> dict[str, str]:
    """Return `Figure 1` or `Table 9` by each exhibit's name, the same in every file."""
    blocks = [block for section in sections for block in section.blocks]
    figures = [block.name for block in blocks if isinstance(block, Figure)]
    tables = [block.name for block in blocks if isinstance(block, Table)]
    return {
        name: f"{kind} {number}"
        for kind, names in (("Figure", figures), ("Table", tables))
        for number, name in enumerate(names, 1)
    }
