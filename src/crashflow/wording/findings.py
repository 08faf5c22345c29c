"""Findings: the plain sentences with which each analysis reports to the reader."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import pandas as pd

from crashflow.results.recording import Recording
from crashflow.results.schema import columns
from crashflow.results.schemas.findings import FINDINGS
from crashflow.results.tables import typed
from crashflow.wording.labels import Labels


@dataclass(frozen=True)
class Finding:
    sentence: str
    evidence: str
    """The name of the report's figure, table or heading that backs the sentence."""
    count: int | None = None
    interval: str = ""
    """The uncertainty in words, such as `95% interval 1.2 to 1.5`."""
    found: bool = True
    """False when the sentence says why there is no finding."""
    headline: bool = False
    """Whether the report opens with it. An analysis marks its best few."""
    countermeasures: list[str] = field(default_factory=list)
    kind: Literal["fact", "claim", "warning"] = "fact"
    """A count, a statement that chance could have made, or a caution about the data."""
    severe: float | None = None
    """The deaths and serious injuries that it concerns, by which findings are ranked."""
    about: str = ""
    """What a claim is about, whatever its words and figures. `changes` matches claims by it."""
    remedy: str = ""
    """For the analyst: what to do about it. The first screen and the brief leave it out."""
    items: list[str] = field(default_factory=list)
    """What a claim relates, each as `variable` or `variable=level`."""
    place_ids: list[str] = field(default_factory=list)
    """The places that a claim holds for."""

    def __post_init__(self) -> None:
        if self.kind == "claim" and type(self) is Finding:
            raise ValueError("Only crashflow.wording.gate.claim makes a claim")


@dataclass(frozen=True)
class Subject:
    """What some tables are about. Each analysis has a `findings.findings(tables, subject)`."""

    name: str = "study"
    """The cohort's or the site's."""
    noun: str = "cases"
    """What its rows are, in the plural."""
    labels: Labels = field(default_factory=Labels)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those that the sentences quote."""
    recording: Recording = field(default_factory=Recording)
    peers: int = 1
    """How many cohorts, or sites, the study has. They share the error budget."""


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """Return the rows of a `findings.parquet`, in which a sentence ends with its remedy."""
    rows = (asdict(one) | {"sentence": f"{one.sentence} {one.remedy}".strip()} for one in findings)
    return typed(columns(FINDINGS), rows)


def without_remedies(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a `findings.parquet`, with each remedy in its own column alone."""
    pairs = zip(table["sentence"], table["remedy"], strict=True)
    return table.assign(sentence=[whole.removesuffix(remedy).strip() for whole, remedy in pairs])
