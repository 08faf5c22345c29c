"""Naive Bayes. Its log odds are a sum over the variables, so it is stored as a linear model."""

from dataclasses import dataclass

import numpy as np

from crashflow.learning.encoding import Category, Encoding
from crashflow.severity.learners.base import Fitted, Learner, Parameters, Sample, Stages
from crashflow.severity.predictors import Network

SMOOTHINGS = (1.0, 5.0, 25.0)


def _log_shares(codes: np.ndarray, levels: int, sample: Sample, alpha: float) -> np.ndarray:
    """Return the log of each level's share (first axis) of each class."""
    cells = codes.astype(int) * sample.class_count + sample.classes
    counts = np.bincount(cells, sample.weights, levels * sample.class_count).reshape(levels, -1)
    return np.log((counts + alpha) / (counts + alpha).sum(axis=0))


def _normal(values: np.ndarray, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's slope and offset, for normal distributions of equal variance."""
    means = np.bincount(sample.classes, values) / np.bincount(sample.classes)
    variance = (values - means[sample.classes]).var() + 1e-9
    return means / variance, -(means**2) / (2 * variance)


@dataclass
class NaiveBayes(Learner):
    """Levels, bands and gaps are counted. A number without bands is taken as normal."""

    encoding: Encoding
    # Related variables count twice, so its probabilities are too sure until calibrated.
    gives_probabilities = False

    def candidates(self, rows: int, exhaustive: bool) -> list[Parameters]:
        return [{"alpha": SMOOTHINGS}]

    def stages(self, sample: Sample, held: np.ndarray, candidate: Parameters, seed: int) -> Stages:
        for alpha in candidate["alpha"]:
            yield {"alpha": alpha}, self.fit(sample, {"alpha": alpha}, seed).predictor.scores(held)

    def fit(self, sample: Sample, parameters: Parameters, seed: int) -> Fitted:
        alpha, weights = parameters["alpha"], np.zeros((sample.design.shape[1], sample.class_count))
        biases = np.log(np.bincount(sample.classes, sample.weights))
        for feature, block in zip(self.encoding.features, self.encoding.blocks, strict=True):
            columns, own = sample.design[:, block], weights[block]
            if isinstance(feature, Category):
                own[:] = _log_shares(columns.argmax(axis=1), feature.width, sample, alpha)
                continue
            steps = slice(1, 1 + len(feature.edges))
            if not feature.edges:
                own[0], offsets = _normal(columns[:, 0], sample)
                biases += offsets
            for flags in (steps, slice(steps.stop, feature.width)):
                if count := flags.stop - flags.start:
                    shares = _log_shares(columns[:, flags].sum(axis=1), count + 1, sample, alpha)
                    own[flags] = np.diff(shares, axis=0)
                    biases += shares[0]
        return Fitted(Network.from_layers([weights], [biases]))
