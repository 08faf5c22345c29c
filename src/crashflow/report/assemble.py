"""Puts the branches' sections together, and writes all that people read."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from crashflow.config.study import Study
from crashflow.report.blocks import Figure, Section
from crashflow.report.brief import write_brief
from crashflow.report.charts.export import Exporter
from crashflow.report.charts.library import VEGA_LITE_VERSION
from crashflow.report.charts.specification import specification, titled
from crashflow.report.page import render_page
from crashflow.report.sections import (
    changes,
    cohorts,
    crossings,
    diagnosis,
    districts,
    evaluation,
    hotspots,
    methods,
    patterns,
    programme,
    records,
    risk,
    screening,
    severity,
    trends,
    typology,
    video,
)
from crashflow.report.summary import summary
from crashflow.report.units import in_us_units, uses_us_units
from crashflow.report.workbook import write_workbook
from crashflow.results.folder import Results

GENERATED_NOTICE = (
    "This report is made from generated data. It describes no real crash, person or place."
)
BRANCHES = (
    trends, districts, records, cohorts, patterns, severity, typology, hotspots, risk, screening,
    diagnosis, programme,
    evaluation, changes, video, crossings, methods,
)  # fmt: skip


def _check_links(sections: list[Section]) -> None:
    names = Counter(
        name
        for section in sections
        for part in (section, *section.blocks)
        if (name := getattr(part, "name", ""))
    )
    cited = {n for s in sections if s.findings is not None for n in s.findings["evidence"]}
    if faults := [name for name, uses in names.items() if uses > 1] + sorted(cited - set(names)):
        raise ValueError(f"Names in the report are repeated, or cited and missing: {faults}")


def report_sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield every section, in the study's units and terms."""
    is_us = uses_us_units(results, study)
    for branch in BRANCHES:
        for section in branch.sections(results, study):
            yield in_us_units(section) if is_us else section


def write_report(
    results: Results,
    study: Study,
    page: Path,
    workbook: Path,
    brief: Path,
    figures: Path,
    figure_cache: Path,
    chart_library: str,
    threads: int = 1,
) -> None:
    """Write the page, the workbook, the brief and the folder of figures."""
    notice = GENERATED_NOTICE if study.demo else ""
    sections, charts = [], {}
    with Exporter(figures, figure_cache, VEGA_LITE_VERSION, threads) as exporter:
        for section in report_sections(results, study):
            sections.append(section)
            for figure in (block for block in section.blocks if isinstance(block, Figure)):
                charts[figure.name] = specification(figure.chart)
                exporter.add(figure.name, titled(charts[figure.name], figure.title, notice))
        _check_links(sections)
        front = summary(sections, results, study.title)
        text = render_page(sections, charts, front, notice, chart_library)
        page.write_text(text, encoding="utf-8")
        write_workbook(sections, study.title, notice, workbook)
    country = results["records/source"]["country"].iloc[0] if study.crashes else study.country
    write_brief(sections, front, notice, figures, brief, country or "")
