"""The job that puts any analysis's tables into sentences.

It takes less time than starting Python, so it runs in a thread of the workflow's own process.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from crashflow.results.recording import Recording
from crashflow.results.schema import columns
from crashflow.results.schemas.findings import FINDINGS
from crashflow.results.tables import read_results, write_table
from crashflow.wording.findings import Subject, findings_table
from crashflow.wording.labels import Labels


def write_findings(
    analysis: str, about: Mapping[str, Any], inputs: Mapping[str, str], outputs: Mapping[str, str]
) -> None:
    """Write each output with the function of its name in the analysis's `findings.py`."""
    tables = read_results(inputs)
    labels = Labels.from_frame(tables["labels"]) if "labels" in tables else Labels()
    subject = Subject(labels=labels, recording=Recording.of(tables), **about)
    module = import_module(f"crashflow.{analysis}.findings")
    for name, path in outputs.items():
        findings = getattr(module, name)(tables, subject)
        write_table(columns(FINDINGS), [findings_table(findings)], path)
