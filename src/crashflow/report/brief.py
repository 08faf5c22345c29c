"""brief.docx: a few editable pages for a council paper, from the report's findings and figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt, RGBColor

from crashflow import __version__
from crashflow.report.blocks import Figure, Section, Table
from crashflow.report.formats import cell_text, column_formats
from crashflow.report.summary import Statement, Summary
from crashflow.wording.plain import printable

A4_MM, LETTER_MM = (210, 297), (215.9, 279.4)
LETTER_COUNTRIES = ("US", "CA", "MX")
MARGIN_MM, TALLEST_FIGURE_MM = 22, 95
MOST_ROWS, MOST_SENTENCES = 8, 4
INK = RGBColor(0x1D, 0x27, 0x33)
LIMITS = (
    "The figures are of crashes that the police recorded. Others are missing, and more so for "
    "people walking or cycling. Findings say what goes together in the records: they do not prove "
    "a cause, or give the risk of a trip. Measures are for an engineer to assess on site."
)


class _Brief:
    def __init__(self, sections: Sequence[Section], figures: Path, country: str) -> None:
        self.document, self._figures = docx.Document(), figures
        self._sections = {section.name: section for section in sections}
        self._exhibits = {
            block.name: block
            for section in sections
            for block in section.blocks
            if isinstance(block, Figure | Table)
        }
        self._said: set[str] = set()
        self._heading = ""
        page, paper_mm = (
            self.document.sections[0],
            LETTER_MM if country[:2] in LETTER_COUNTRIES else A4_MM,
        )
        page.page_width, page.page_height = map(Mm, paper_mm)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
        self._width = Mm(paper_mm[0] - 2 * MARGIN_MM)
        body = self.document.styles["Normal"].font
        body.name, body.size = "Arial", Pt(10.5)
        for name in ("Title", "Heading 1", "Caption"):
            self.document.styles[name].font.color.rgb = INK

    def heading(self, text: str) -> None:
        """Start a part. Its heading appears only if something follows."""
        self._heading = text

    def paragraph(self, text: str, style: str | None = None) -> Any:
        if self._heading:
            self.document.add_heading(self._heading)
            self._heading = ""
        return self.document.add_paragraph(printable(text), style)

    def statements(self, statements: Iterable[Statement], style: str | None = None) -> None:
        for one in statements:
            if one.sentence not in self._said:
                self._said.add(one.sentence)
                self.paragraph(
                    f"{one.cohort}: {one.sentence}" if one.cohort else one.sentence, style
                )

    def findings(self, section: str, evidence: str = "") -> None:
        """Add a section's first findings that have not been said, or those that cite `evidence`."""
        table = self._sections[section].findings if section in self._sections else None
        if table is not None:
            table = table[table["found"] & table["evidence"].str.startswith(evidence)]
            unsaid = [text for text in table["sentence"] if text not in self._said]
            self.statements(
                (Statement(text, "") for text in unsaid[:MOST_SENTENCES]), "List Bullet"
            )

    def _first(self, names: Sequence[str]) -> Any:
        return next((self._exhibits[name] for name in names if name in self._exhibits), None)

    def figure(self, *names: str, explained: bool = False) -> None:
        """Add the first of these figures that the report has. Its picture holds its title."""
        if figure := self._first(names):
            paragraph = self.paragraph("")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            picture = paragraph.add_run().add_picture(str(self._figures / f"{figure.name}.png"))
            scale = min(self._width / picture.width, Mm(TALLEST_FIGURE_MM) / picture.height)
            picture.width, picture.height = (
                round(picture.width * scale),
                round(picture.height * scale),
            )
            picture._inline.docPr.set("descr", printable(figure.title))
            if explained:
                self.paragraph(figure.caption, "Caption")

    def table(self, name: str, texts: Sequence[str], numbers: int) -> None:
        """Add the first rows of a report's table: the columns `texts`, and its first `numbers`."""
        source = self._exhibits.get(name)
        if not isinstance(source, Table) or source.frame.empty:
            return
        formats = column_formats(source)
        rows = source.frame.filter([*texts, *list(formats)[:numbers]]).head(MOST_ROWS)
        cut = (
            f": the first {len(rows)} of {len(source.frame):,}"
            if len(rows) < len(source.frame)
            else ""
        )
        self.paragraph(source.title + cut, "Caption").paragraph_format.keep_with_next = True
        table = self.document.add_table(len(rows) + 1, rows.shape[1], "Light List Accent 1")
        table.autofit = False
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        shares = [1 if header in formats else 2 for header in rows]
        for column, share, (header, values) in zip(
            table.columns, shares, rows.items(), strict=True
        ):
            column.width = round(self._width * share / sum(shares))
            cells = [header, *(cell_text(value, formats.get(header)) for value in values)]
            for row, (cell, text) in enumerate(zip(column.cells, cells, strict=True)):
                cell.width, paragraph = column.width, cell.paragraphs[0]
                font = paragraph.add_run(printable(text)).font
                font.size, font.bold = Pt(8.5), row == 0
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if header in formats else None
                paragraph.paragraph_format.keep_with_next = row < len(rows)
        self.paragraph("")


def write_brief(
    sections: Sequence[Section],
    summary: Summary,
    notice: str,
    figures: Path,
    path: Path,
    country: str,
) -> None:
    """Write the brief. `figures` holds the exported pictures, and `country` sets the paper."""
    brief = _Brief(sections, figures, country)
    properties = brief.document.core_properties
    properties.title, properties.author, properties.comments = (
        printable(summary.area)[:255],
        "",
        "",
    )
    brief.paragraph(summary.area, "Title")
    brief.paragraph(", ".join(filter(None, ["Road safety brief", summary.period])), "Subtitle")
    if summary.covers:
        brief.paragraph(summary.covers)
    if notice:
        brief.paragraph(notice, "Intense Quote")
    brief.heading("The toll")
    brief.statements([*summary.toll, *summary.trend])
    brief.figure("trends-chart", explained=True)
    brief.heading("What matters most")
    brief.statements(summary.findings, "List Bullet")
    brief.heading("Cautions about the records")
    brief.statements(summary.warnings, "List Bullet")
    brief.heading("Who is hurt, and where")
    brief.findings("districts")
    brief.figure("districts-emphasis-chart")
    brief.figure("districts-chart")
    brief.heading("The places that need it most" if summary.places else "Where crashes happened")
    brief.findings("screening", "screening-network")
    brief.findings("hotspots", "hotspots-table")
    brief.figure("screening-map", "hotspots-map")
    brief.table("diagnosis-places", ["Place"], numbers=4)
    brief.findings("diagnosis")
    brief.heading("What to build first")
    brief.statements(summary.funding)
    if summary.places and (listed := summary.places[0].evidence).startswith("programme"):
        # The ratio of benefit to cost comes next, and is not for quoting without its cautions.
        brief.table(listed, ["Place", "Measure", "Where"], numbers=3)
    brief.figure("programme-curve")
    brief.heading("Did earlier projects work?")
    brief.findings("evaluation")
    brief.heading("What the last year changed")
    brief.findings("changes")
    brief.heading("Other findings")
    brief.statements(summary.others[:MOST_SENTENCES], "List Bullet")
    brief.heading("How far to rely on this")
    brief.paragraph(LIMITS)
    brief.paragraph(
        f"The evidence and methods are in report.html. Made with crashflow {__version__}."
    )
    brief.document.save(str(path))
