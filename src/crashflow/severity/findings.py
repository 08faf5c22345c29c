"""The severity study in plain sentences."""

from collections.abc import Iterator

from crashflow.learning.findings import note_sentence
from crashflow.results.notes import notes_in
from crashflow.results.schemas.severity import TEST
from crashflow.results.tables import Tables
from crashflow.severity.odds_findings import odds_findings
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.models import model_phrase

SUSPICIOUS_AUC = 0.97


def _anchor(subject: Subject, *exhibit: str) -> str:
    return cohort_anchor(subject.name, "severity", *exhibit)


def _model_findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Give the chosen model's score as measured. The odds ratios say what goes with severity."""
    metrics, classes, counts = tables["metrics"], tables["classes"], tables["confusion"]
    chosen = metrics[metrics["chosen"] & (metrics["split"] == TEST)].set_index("metric")
    area, gain = chosen.loc["roc_auc"], chosen.loc["roc_auc_gain"]
    rows = counts.loc[(counts["model"] == area["model"]) & (counts["split"] == TEST), "count"].sum()
    sentence = (
        f"On {rows:,} unseen {subject.noun} from {classes['tested_on'][0]}, the chosen model, "
        f"{model_phrase(area['model'])}, had an AUC of {area['value']:.3f}."
    )
    interval = (
        f"95% interval {area['low']:.3f} to {area['high']:.3f}; 0.5 is chance and 1 is perfect"
    )
    if area["low"] <= 0.5:
        sentence += " That is not clearly better than chance, so what it learnt may be noise."
    elif area["model"] != "logistic":
        sentence += f" That of {model_phrase('logistic')} was {area['value'] - gain['value']:.3f}."
    yield Finding(sentence, _anchor(subject, "scores"), rows, interval, found=area["low"] > 0.5)
    if area["value"] > SUSPICIOUS_AUC:
        sentence = (
            "Real severities are seldom this predictable. Check that none of the most important "
            "variables follows from the outcome, and `exclude` any that does."
        )
        yield Finding(sentence, _anchor(subject, "importance"), found=False, kind="warning")


def findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Word the odds ratios, how well the chosen model does, and what was decided on the way."""
    notes = [note_sentence(note, subject.labels) for note in notes_in(tables["notes"])]
    if tables["classes"].empty:
        sentence = " ".join(["There are no severity models.", *notes])
        yield Finding(sentence, _anchor(subject), found=False)
        return
    yield from odds_findings(tables, subject)
    yield from _model_findings(tables, subject)
    yield from (Finding(note, _anchor(subject, "method"), found=False) for note in notes)
