"""The severity models and their classes, in words."""

import re
from collections.abc import Sequence

from crashflow.wording.labels import Labels
from crashflow.wording.phrases import listed

MODEL_LABELS = {
    "base_rate": "Base rate",
    "logistic": "Penalised logistic regression",
    "naive_bayes": "Naive Bayes",
    "random_forest": "Random forest",
    "extra_trees": "Extra trees",
    "adaboost": "AdaBoost",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "svm": "Support vector machine",
    "perceptron": "One-layer perceptron",
    "deep_network": "Deep network",
}
_AS_OUTCOMES = {
    "fatal or serious": "death or serious injury",
    "fatal": "death",
    "slight": "slight injury",
}
_AS_NOUNS = {"year": "the year", "mode": "the road users involved", "role": "kind of road user"}


def _lower_first(label: str) -> str:
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def model_phrase(model: str) -> str:
    """Name a model in the middle of a sentence."""
    label = MODEL_LABELS[model]
    return label if model in ("adaboost", "xgboost", "lightgbm") else _lower_first(label)


def adjustment_phrase(variables: Sequence[str], labels: Labels, most: int | None = None) -> str:
    """List what an estimate allows for. Beyond the `most`, the variables are not named."""
    names = [
        _AS_NOUNS.get(name) or _lower_first(re.sub(r" \(.*\)$", "", labels.variable(name)))
        for name in variables
    ]
    if most and len(names) > most + 1:
        names[most:] = ["other variables"]
    return listed(names)


def outcome_phrase(label: str) -> str:
    """Word a class so that it follows "the odds of"."""
    words = label.lower()
    words = _AS_OUTCOMES.get(words, words)
    if words.endswith(("injury", "death")) or words == "killed":
        return words.replace("killed", "death")
    if words.endswith("ed"):
        return f"being {words}"
    if re.fullmatch(r"(?:(?:fatal|serious|severe|slight|minor|less|or) ?)+", words):
        return f"a {words} outcome"
    return f"the outcome “{label}”"
