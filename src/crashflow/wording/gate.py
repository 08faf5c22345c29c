"""The one gate for claims: statements that chance, or the way of recording, could have made."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any, Literal

from crashflow.wording.findings import Finding, Subject
from crashflow.wording.ties import tied_groups
from crashflow.wording.vocabulary import POOLED, UNKNOWN

OF_A_COHORT = {
    "odds_ratios": 0.02,
    "rules": 0.01,
    "models": 0.005,
    "shares": 0.0025,
    "clouds": 0.0025,
    "types": 0.0025,
    "type_rules": 0.0025,
}
ERROR_BUDGET = OF_A_COHORT | {
    "trends": 0.015,
    "hotspots": 0.005,
    "risk": 0.0025,
    "districts": 0.0025,
    "screening": 0.005,
    "diagnosis": 0.005,
    "evaluation": 0.01,
    "changes": 0.005,
    "crossings": 0.005,
}
"""For each question, the chance of any claim where there is no effect. They add up to 10%."""

Refusal = Literal["fatal_only", "unknown", "obvious", "recording", "unfinished", "chance"]


@dataclass(frozen=True)
class Evidence:
    question: str
    """A key of `ERROR_BUDGET`."""
    p_value: float
    """With crashes as the unit, and adjusted for all that was tried in answer to the question."""
    items: Collection[str] = ()
    """What the claim relates, its outcome included, each as `variable` or `variable=level`."""
    years: Collection[int] = ()
    """The years that it compares or pools. Empty, if it compares only within each year."""


class _Claim(Finding):
    """A finding that has passed the gate."""


def refusal(evidence: Evidence, subject: Subject) -> Refusal | None:
    """Return why the evidence supports no claim, or None if it does."""
    items = [item.partition("=") for item in evidence.items]
    variables, years = {name for name, _, _ in items}, set(evidence.years)
    recording = subject.recording
    if recording.fatal_only and evidence.question in OF_A_COHORT and "severity" in variables:
        return "fatal_only"
    if any(level in (UNKNOWN, POOLED) for _, _, level in items):
        return "unknown"
    if len(variables) > 1 and len(tied_groups(evidence.items)) == 1:
        return "obvious"
    if years and any(
        name in variables and min(years) < year <= max(years) for name, year in recording.changes
    ):
        return "recording"
    if years & recording.unfinished_years:
        return "unfinished"
    if evidence.p_value <= ERROR_BUDGET[evidence.question] / subject.peers:
        return None
    return "chance"


def claim(finding: Finding, evidence: Evidence, subject: Subject) -> Finding | None:
    """Return the finding as a claim, or None if the evidence does not support one."""
    if refusal(evidence, subject):
        return None
    items = sorted(evidence.items)
    about = finding.about or " & ".join([evidence.question, *items])
    fields: dict[str, Any] = asdict(finding) | {"kind": "claim", "about": about, "items": items}
    return _Claim(**fields)
