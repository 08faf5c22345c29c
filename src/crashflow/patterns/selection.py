"""Boruta: which variables say more about the target than shuffled copies of themselves do."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from crashflow.cohorts.levels import categorical_view
from crashflow.cohorts.same_crash import first_of_each_crash
from crashflow.patterns.inputs import PatternRows
from crashflow.results.tables import Tables
from crashflow.runtime.threads import useful_threads

ROUNDS = 15
ALPHA = 0.01
LEAST_ROWS = 60
MOST_ROWS_PER_LEVEL = 20_000
MOST_TRAINING_ROWS = 4_000
MOST_HELD_OUT_ROWS = 3_000
SHADOWS: dict[str, Callable[[np.ndarray], float]] = {
    "worst": np.min,
    "average": np.mean,
    "best": np.max,
}


class Selection(NamedTuple):
    decisions: pd.DataFrame
    importance: pd.DataFrame
    """Every round's importance, the shadows' included."""


def _columns_asked(tree: Any) -> np.ndarray:
    """Flag, for each node (row), the columns that the splits above it ask about."""
    splits = np.flatnonzero(tree.feature >= 0)
    children = np.stack([tree.children_left[splits], tree.children_right[splits]])
    above = np.zeros(tree.node_count, int)
    above[children] = splits
    asked = np.zeros((tree.node_count, tree.n_features), bool)
    asked[children, tree.feature[splits]] = True
    # Each step looks twice as far up as the last.
    for _ in range(int(tree.max_depth).bit_length()):
        asked |= asked.take(above, axis=0)
        above = above[above]
    return asked


def _loss_by_shuffling(codes: np.ndarray, target: np.ndarray, seed: int) -> np.ndarray:
    """Grow one tree, and return the rise in its held-out Brier loss as each column is shuffled."""
    rng = np.random.default_rng(seed)
    trained = min(len(codes) // 2, MOST_TRAINING_ROWS)
    drawn = rng.choice(len(codes), min(len(codes), trained + MOST_HELD_OUT_ROWS), replace=False)
    training, held_out = drawn[:trained], drawn[trained:]
    tree = DecisionTreeClassifier(max_features="sqrt", min_samples_leaf=2, random_state=seed)
    with config_context(skip_parameter_validation=True):
        tree.fit(codes[training], target[training], check_input=False)
    shares = np.zeros((tree.tree_.node_count, target.max() + 1))
    shares[:, tree.classes_] = tree.tree_.value[:, 0]
    loss = (shares**2).sum(axis=1, keepdims=True) - 2 * shares

    rows, truth = codes[held_out], target[held_out]
    leaves = tree.tree_.apply(rows)
    shuffled = np.roll(rows, 1, axis=0)  # the rows are in random order
    # Only a value that changes, in a column that the row's path asks about, can move the row.
    row, column = np.nonzero(_columns_asked(tree.tree_)[leaves] & (shuffled != rows))
    changed = rows.take(row, axis=0)
    changed[np.arange(len(row)), column] = shuffled[row, column]
    rises = loss[tree.tree_.apply(changed), truth[row]] - loss[leaves, truth][row]
    return np.bincount(column, rises, codes.shape[1]) / len(rows)


@dataclass
class _HeldOutForest:
    """The estimator that BorutaPy drives: one z-score for each column.

    Impurity importance favours a column with many levels. Loss on held-out rows does not.
    """

    pool: ThreadPoolExecutor
    n_estimators: int = 0
    random_state: Any = None
    history: list[np.ndarray] = field(default_factory=list)

    def set_params(self, **params: Any) -> None:
        vars(self).update(params)

    def fit(self, codes: np.ndarray, target: np.ndarray) -> None:
        # Levels have no order, so each round numbers them afresh.
        renumbered = [self.random_state.permutation(c.max() + 1)[c] for c in codes.T]
        grow = partial(_loss_by_shuffling, np.column_stack(renumbered).astype(np.float32), target)
        seeds = self.random_state.randint(2**31 - 1, size=self.n_estimators)
        rises = np.array(list(self.pool.map(grow, seeds)))
        error = rises.std(axis=0, ddof=1) / np.sqrt(len(rises))
        self.feature_importances_ = rises.mean(axis=0) / error.clip(1e-12)
        self.history.append(self.feature_importances_)


def _independent_rows(
    rows: pd.DataFrame, target: str, crash_ids: pd.Series | None, seed: int
) -> pd.DataFrame:
    """Keep one row of each crash, or a tree would learn a crash and be tested on its other rows."""
    order = np.random.default_rng(seed).permutation(len(rows))
    if crash_ids is not None:
        order = order[first_of_each_crash(crash_ids.iloc[order])]
    return rows.iloc[order].groupby(target).head(MOST_ROWS_PER_LEVEL)


def _run_boruta(
    rows: pd.DataFrame, target: pd.Series, seed: int, threads: int
) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """Return which variables are confirmed, and each round's z of the variables and shadows."""
    with ThreadPoolExecutor(useful_threads(threads, len(rows))) as pool:
        forest = _HeldOutForest(pool)
        boruta = BorutaPy(
            forest,
            # Trees that are grown on few rows are cheap and noisy, so there are more of them.
            n_estimators=int(np.clip(1_100_000 / len(rows), 40, 150)),
            alpha=ALPHA,
            two_step=False,
            max_iter=ROUNDS + 1,
            random_state=seed,
        )
        codes = np.column_stack([values.cat.codes for _, values in rows.items()])
        boruta.fit(codes.astype(np.int16), pd.factorize(target)[0])
    real = pd.DataFrame(boruta.importance_history_[1:], columns=rows.columns)
    shadows = [z[in_play:] for z, in_play in zip(forest.history, real.count(axis=1), strict=True)]
    summaries = {name: list(map(summary, shadows)) for name, summary in SHADOWS.items()}
    # `support_` would also hold the tentative variables whenever none is rejected.
    return boruta.ranking_ == 1, real, pd.DataFrame(summaries)


def _tables(decision: pd.Series, real: pd.DataFrame, shadows: pd.DataFrame) -> Selection:
    decisions = pd.DataFrame(
        {
            "decision": decision,
            "median_z": real.median(),
            "hits": real.gt(shadows["best"], axis=0).sum(),
            "rounds": real.count(),
        }
    )
    importance = pd.concat(
        z.stack().rename_axis(["round", "variable"]).reset_index(name="z").assign(shadow=shadow)
        for z, shadow in ((real, False), (shadows, True))
    ).dropna(ignore_index=True)
    importance["round"] += 1
    return Selection(
        decisions.sort_values("median_z", ascending=False).reset_index(names="variable"),
        importance.astype({"variable": "str"}),
    )


def keep_all(variables: list[str]) -> Selection:
    """Return the tables of a selection that was not run: every variable stays tentative."""
    real = pd.DataFrame(columns=variables, dtype=float)
    shadows = pd.DataFrame(columns=list(SHADOWS), dtype=float)
    return _tables(pd.Series("tentative", real.columns), real, shadows)


def select_variables(
    rows: pd.DataFrame,
    target: str,
    seed: int = 1,
    threads: int = 1,
    crash_ids: pd.Series | None = None,
) -> Selection:
    """Decide on every column but the target. With too few rows, all stay tentative.

    Boruta's binomial test confirms. Of the rest, a variable is rejected if its mean importance
    is nearer the average shadow's than the best shadow's.
    """
    rows = _independent_rows(categorical_view(rows), target, crash_ids, seed)
    outcome = rows.pop(target)
    if len(rows) < LEAST_ROWS or outcome.nunique() < 2 or rows.empty:
        return keep_all(list(rows))
    confirmed, real, shadows = _run_boruta(rows, outcome, seed, threads)
    midway = (shadows["average"].mean() + shadows["best"].mean()) / 2
    decision = pd.Series("tentative", rows.columns)
    decision[real.mean() <= max(midway, 0)] = "rejected"
    decision[confirmed] = "confirmed"
    return _tables(decision, real, shadows)


def selection_tables(cohort: PatternRows, select: bool, seed: int, threads: int) -> Tables:
    """Run Boruta on a cohort, unless it is turned off or has no target."""
    if select and cohort.target:
        found = select_variables(cohort.table, cohort.target, seed, threads, cohort.crash_ids)
    else:
        found = keep_all(cohort.predictors)
    return {"selection": found.decisions, "selection_importance": found.importance}
