"""A cohort's severity study. The workflow runs its two halves as separate jobs."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from crashflow.config.severity import ExplanationSettings, ModelSettings, SeveritySettings
from crashflow.learning.cases import CohortData
from crashflow.results.schemas.severity import SEVERITY
from crashflow.results.tables import Tables, complete
from crashflow.runtime.threads import useful_threads
from crashflow.severity.comparison import choose, compare
from crashflow.severity.explanations import explain
from crashflow.severity.fitting import Fit, fit_model
from crashflow.severity.learners import learner_named
from crashflow.severity.logits import logit_tables
from crashflow.severity.model import SeverityModel
from crashflow.severity.odds import odds_tables
from crashflow.severity.plan import Prepared, prepare


@dataclass(frozen=True)
class SeverityStudy:
    prepared: Prepared
    model: SeverityModel | None
    """The chosen one. With too little data there is none, and `prepared` has a note on why."""
    tables: Tables
    """Named as the workflow's result files are."""


def fit_models(
    cohort: CohortData, settings: ModelSettings, seed: int, threads: int = 1
) -> tuple[Prepared, dict[str, Fit]]:
    """Settle the classes, the split and the variables, and fit each model in a thread."""
    prepared = prepare(cohort, settings, seed)
    names = settings.fitted_models() if prepared.plan.classes else []
    # This loads each model's libraries, so that the limit below reaches them.
    for name in names:
        learner_named(name, prepared.plan.encoding)
    threads = useful_threads(threads, len(cohort.rows))
    # Sums that are shared among threads round differently, and tables must not follow the cores.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        fits = pool.map(lambda name: fit_model(name, prepared, settings, seed), names)
        return prepared, dict(zip(names, fits, strict=True))


def explain_models(
    prepared: Prepared, fits: Mapping[str, Fit], settings: ExplanationSettings, seed: int
) -> SeverityStudy:
    """Choose a model, measure them all, explain one, and fit the regressions."""
    if not fits:
        return SeverityStudy(prepared, None, complete(SEVERITY, {}))
    model = fits[choose(prepared, fits)].model
    impurities = {name: fit.impurity for name, fit in fits.items()}
    explained = settings.explain or model.description.name
    tables = compare(prepared, fits, explained, seed)
    tables |= explain(fits[explained].model, prepared, impurities, settings.curves, seed)
    tables |= odds_tables(prepared, settings.references)
    tables |= logit_tables(prepared, settings.references, seed)
    return SeverityStudy(prepared, model, complete(SEVERITY, tables))


def study_severity(
    cohort: CohortData, settings: SeveritySettings, seed: int = 1, threads: int = 1
) -> SeverityStudy:
    """Fit, compare and explain the models."""
    return explain_models(*fit_models(cohort, settings, seed, threads), settings, seed)
