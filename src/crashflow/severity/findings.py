"""The severity study in plain sentences."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from crashflow.config.severity import MODEL_LABELS
from crashflow.findings import Finding
from crashflow.labels import Labels
from crashflow.learning.encoding import POOLED
from crashflow.learning.outcome import outcome_phrase
from crashflow.learning.splitting import TEST
from crashflow.phrases import phrase
from crashflow.severity.plan import Prepared
from crashflow.vocabulary import UNKNOWN

SUSPICIOUS_AUC = 0.97
ALPHA = 0.05
FEWEST_FINDING_ROWS = 10
MOST_ODDS_FINDINGS, MOST_ODDS_HEADLINES, MOST_FACTORS = 6, 2, 5


def anchor(cohort: str, exhibit: str = "") -> str:
    """Return the report's name for one of the cohort's severity exhibits, or for its section."""
    return f"{cohort}-severity-{exhibit}".removesuffix("-")


def model_phrase(model: str) -> str:
    """Name a model in the middle of a sentence."""
    label = MODEL_LABELS[model]
    return label if model in ("adaboost", "xgboost", "lightgbm") else label.lower()


def _against_logistic(model: str, gain: pd.Series) -> str:
    if model == "logistic":
        return "No other model was clearly better when the choice was made."
    interval = f"{gain['value']:+.3f}, 95% interval {gain['low']:+.3f} to {gain['high']:+.3f}"
    verdict = "beats" if gain["low"] > 0 else "does not clearly beat"
    return f"It {verdict} plain logistic regression (AUC {interval})."


def _model_findings(
    prepared: Prepared, metrics: pd.DataFrame, cohort: str, noun: str
) -> Iterator[Finding]:
    chosen = metrics[metrics["chosen"] & (metrics["split"] == TEST)].set_index("metric")
    area, plan, rows = chosen.loc["roc_auc"], prepared.plan, len(prepared.places(TEST))
    model, evidence = model_phrase(area["model"]), anchor(cohort, "comparison")
    task = (
        f"foresees {outcome_phrase(plan.classes[0].label)}"
        if len(plan.classes) == 2
        else f"tells the {len(plan.classes)} classes of severity apart"
    )
    score = f"an AUC of {area['value']:.3f} on {rows:,} unseen {noun} from {plan.tested_on}"
    interval = (
        f"95% interval {area['low']:.3f} to {area['high']:.3f}; 0.5 is chance and 1 is perfect"
    )
    if area["low"] > 0.5:
        verdict = _against_logistic(area["model"], chosen.loc["roc_auc_gain"])
        sentence = f"The chosen model, {model}, {task} with {score}. {verdict}"
        yield Finding(sentence, evidence, rows, interval, headline=True)
    else:
        sentence = (
            f"The chosen model, {model}, is not clearly better than chance: it has {score}. "
            "What it has learnt may be nothing but noise."
        )
        yield Finding(sentence, anchor(cohort, "models"), rows, interval, found=False)
    if area["value"] > SUSPICIOUS_AUC:
        sentence = (
            "Real severities are seldom this predictable. Check that none of the most important "
            "variables follows from the outcome, and `exclude` any that does."
        )
        yield Finding(sentence, anchor(cohort, "importance"), found=False)


def _factor_findings(importance: pd.DataFrame, labels: Labels, cohort: str) -> Iterator[Finding]:
    useful = importance[(importance["measure"] == "permutation") & (importance["low"] > 0)]
    if len(useful):
        names = map(labels.variable, useful.nlargest(MOST_FACTORS, "value")["variable"])
        yield Finding(
            "On rows that it did not learn from, the model is clearly worse without "
            f"{', '.join(f'“{name}”' for name in names)}.",
            anchor(cohort, "explanations"),
            interval="Each was shuffled in turn; the largest loss comes first",
        )


def _odds_sentence(term: Any, class_labels: dict[str, str], labels: Labels, noun: str) -> str:
    outcome = outcome_phrase(class_labels[term.outcome])
    if len(class_labels) > 2:
        outcome += f", rather than {outcome_phrase(class_labels[term.against])},"
    if pd.isna(term.level):
        label = labels.variable(term.variable)
        step = (
            f"each further {term.per:,g} {unit[2]} of {unit[1].lower()}"
            if (unit := re.fullmatch(r"(.+) \((.+)\)", label))
            else f"each rise of {term.per:,g} in “{label}”"
        )
        return (
            f"Other things equal, {step} multiplies the odds of {outcome} by {term.odds_ratio:.2f}."
        )
    level, reference = (
        phrase(f"{term.variable}={n}", labels) for n in (term.level, term.reference)
    )
    return (
        f"Other things equal, the odds of {outcome} were {term.odds_ratio:.2f} times as high for "
        f"{noun} {level} as for those {reference}."
    )


def _odds_findings(
    prepared: Prepared, odds: pd.DataFrame, labels: Labels, cohort: str, noun: str
) -> Iterator[Finding]:
    evidence = anchor(cohort, "odds")
    sure = odds[
        (odds["p_adjusted"] < ALPHA)
        & ~odds["level"].isin([UNKNOWN, POOLED])
        & (odds["reference"] != UNKNOWN)
        # A term that adjustment reverses needs the table beside it to be understood.
        & ~((odds["odds_ratio"] - 1) * (odds["crude_odds_ratio"] - 1) < 0)
        & (odds["cases"] >= FEWEST_FINDING_ROWS)
        & (odds["rows"] - odds["cases"] >= FEWEST_FINDING_ROWS)
    ]
    if sure.empty:
        sentence = "No odds ratio stands out from chance, given how many were estimated."
        yield Finding(sentence, evidence, found=False)
    surest = sure.loc[sure["z"].abs().sort_values(ascending=False, kind="stable").index]
    class_labels = {one.name: one.label for one in prepared.plan.classes}
    terms = surest.drop_duplicates(["outcome", "variable"]).head(MOST_ODDS_FINDINGS)
    for place, term in enumerate(terms.itertuples()):
        yield Finding(
            _odds_sentence(term, class_labels, labels, noun),
            evidence,
            int(term.rows),
            f"95% interval {term.low:.2f} to {term.high:.2f}; {term.cases:,} of {term.rows:,} "
            f"{noun} had that outcome",
            headline=place < MOST_ODDS_HEADLINES,
        )


def severity_findings(
    prepared: Prepared,
    metrics: pd.DataFrame,
    importance: pd.DataFrame,
    odds: pd.DataFrame,
    labels: Labels,
    cohort: str,
    noun: str,
) -> Iterator[Finding]:
    if prepared.plan.obstacle:
        sentence = f"There are no severity models. {prepared.plan.obstacle}"
        yield Finding(sentence, anchor(cohort), found=False)
        return
    yield from _odds_findings(prepared, odds, labels, cohort, noun)
    verdicts = list(_model_findings(prepared, metrics, cohort, noun))
    yield from verdicts
    if verdicts[0].found:
        yield from _factor_findings(importance, labels, cohort)
    yield from (
        Finding(note, anchor(cohort, "method"), found=False) for note in prepared.plan.notes
    )
