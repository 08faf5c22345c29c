"""Builds a section: names its exhibits, and gives its tables their headers, words and formats."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Block, Figure, Heading, Note, Section, Table, Text, Tiles
from crashflow.results.folder import Results
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.findings import without_remedies
from crashflow.wording.labels import Labels, readable
from crashflow.wording.years import year_ranges

Headers = Mapping[str, str | tuple[str, str]]
"""A column's header, or its header and format. Any other column is headed by its name."""
HEADERS: Headers = {
    "year": ("Year", "d"),
    "p_value": ("p", "p"),
    "q_value": ("q", "p"),
    "low": "From",
    "high": "To",
    "pedestrian": "With a pedestrian",
    "longitude": ("Longitude", ".5f"),
    "latitude": ("Latitude", ".5f"),
}


class SectionBuilder:
    """Collects blocks in the order of the calls. `folder` holds the tables that it reads."""

    headers: Headers = {}
    words: Mapping[str, Any] = {}
    """For a column, the mapping or function that words its values."""
    cohort_name = ""

    def __init__(self, results: Results, study: Study, folder: str, anchor: str = "") -> None:
        self.results, self.study, self.folder = results, study, folder
        self.anchor = anchor or folder
        self.blocks: list[Block] = []
        has_records = "records/labels" in results
        self.labels = Labels.from_frame(results["records/labels"]) if has_records else Labels()

    def read(self, table: str) -> Any:
        """Return a result table of the section's folder."""
        return self.results[f"{self.folder}/{table}"]

    def partial_years_remark(self) -> str:
        """Return a sentence for the caption of counts by year, if some year is incomplete."""
        coverage = self.results["records/coverage"]
        years = coverage.loc[(coverage["table"] == "crashes") & coverage["partial"], "year"]
        return f"The records cover only part of {year_ranges(years)}." if len(years) else ""

    def road_users_remark(self) -> str:
        """Return a sentence for counts of pedestrians and cyclists, if their recording changed."""
        years = self.results["records/recording_changes"].query("variable == 'mode'")["year"]
        if years.empty:
            return ""
        return (
            f" The recording of road users changed in {year_ranges(years)}, so the counts with a "
            "pedestrian or a cyclist may be too low."
        )

    def heading(self, text: str, exhibit: str = "") -> None:
        """Add a heading. With an `exhibit`, findings can link to it."""
        self.blocks.append(Heading(text, exhibit and f"{self.anchor}-{exhibit}"))

    def text(self, text: str) -> None:
        """Add a paragraph."""
        self.blocks.append(Text(text))

    def note(self, text: str) -> None:
        """Add a caution."""
        self.blocks.append(Note(text))

    def tiles(self, values: Mapping[str, str], exhibit: str = "") -> None:
        """Add a row of key numbers. With an `exhibit`, findings can link to it."""
        self.blocks.append(Tiles(values, exhibit and f"{self.anchor}-{exhibit}"))

    def figure(
        self, exhibit: str, title: str, chart: alt.TopLevelMixin, caption: str = "", **options: Any
    ) -> None:
        """Add a chart."""
        self.blocks.append(Figure(f"{self.anchor}-{exhibit}", title, chart, caption, **options))

    def table(
        self, exhibit: str, title: str, frame: pd.DataFrame, caption: str = "", **options: Any
    ) -> None:
        """Add a table. The option `headers` outranks the section's; `totals` names columns."""
        severe = (self.labels.severe.crashes.capitalize(), ",.0f")
        known = {**HEADERS, "severe": severe, **self.headers, **options.pop("headers", {})}
        frame = self._worded(frame)
        specs = [known.get(column, readable(column)) for column in frame]
        headed = frame.set_axis([one if isinstance(one, str) else one[0] for one in specs], axis=1)
        formats = dict(one for one in specs if not isinstance(one, str))
        totals = list(headed.columns[frame.columns.isin(options.pop("totals", "").split())])
        name = f"{self.anchor}-{exhibit}"
        self.blocks.append(Table(name, title, headed, caption, formats, totals=totals, **options))

    def _worded(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = pd.DataFrame(frame).copy()
        for column in frame.columns.intersection(["level", "reference"]):
            frame[column] = [
                self.labels.level(variable, level) if pd.notna(level) else ""
                for variable, level in zip(frame["variable"], frame[column], strict=True)
            ]
        words = {"variable": self.labels.variable, "item": self.labels.item, **self.words}
        for column in frame.columns.intersection(list(words)):
            frame[column] = frame[column].map(words[column])
        return frame

    def section(self, title: str, *findings: str, name: str = "") -> Section:
        """Return the section, which opens with the sentences of these tables."""
        tables = [without_remedies(self.read(table)) for table in findings]
        found = pd.concat(tables, ignore_index=True) if tables else None
        return Section(name or self.anchor, title, self.blocks, found, self.cohort_name)


class CohortBuilder(SectionBuilder):
    """Builds the section of one cohort's analysis, whose tables may lie in a folder `part`."""

    def __init__(self, results: Results, study: Study, name: str, *part: str) -> None:
        super().__init__(
            results, study, "/".join(["cohorts", name, *part]), cohort_anchor(name, *part)
        )
        self.cohort, self.noun = study.cohorts[name], study.cohorts[name].noun
        self.labels = Labels.from_frame(results[f"cohorts/{name}/labels"])
        self.cohort_name = name


def pick(frame: pd.DataFrame, columns: str) -> pd.DataFrame:
    """Return the columns that are named, with spaces between."""
    return frame[columns.split()]
