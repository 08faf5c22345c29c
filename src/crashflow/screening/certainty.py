"""How sure a project's excess is."""

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlog1py

from crashflow.network.lines import MM_PER_M
from crashflow.network.segments import Network
from crashflow.screening.corridors import Project
from crashflow.screening.estimates import Estimate
from crashflow.stats.empirical_bayes import gamma_shape
from crashflow.stats.significance import poisson_at_least

DRAWS = 2000
SHAPES = np.array([0.25, 0.5, 1, 2, 4, 8, 16, 32])
"""Places vary about `typical` as a mixture of gammas. The narrowest allows for its own error."""
MIXTURE_STEPS = 30


def _site_by_site(
    projects: list[Project], everything: Estimate, group: Estimate, rng: np.random.Generator
) -> np.ndarray:
    totals = np.empty((DRAWS, len(projects)))
    for column, project in enumerate(projects):
        sites = project.sites[everything.expected[project.sites] > 0]
        shape, size = everything.evidence[sites], (DRAWS, len(sites))
        share = group.expected[sites] / everything.expected[sites]
        draws = rng.gamma(shape, everything.expected[sites] / shape, size)
        if group is not everything:
            share, weight = share.clip(1e-9, 1 - 1e-9), group.evidence[sites]
            draws *= rng.beta(weight * share, weight * (1 - share), size)
        totals[:, column] = draws.sum(axis=1)
    return totals


def _likelihoods(observed: np.ndarray, means: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Return the negative binomial likelihoods along the last axis, up to a factor."""
    counts, chance = np.rint(observed), shapes / (shapes + means + 1e-9)
    logs = gammaln(counts + shapes) - gammaln(shapes) - gammaln(counts + 1)
    logs = logs + shapes * np.log(chance) + xlog1py(counts, -chance)
    return np.exp(logs - logs.max(axis=-1, keepdims=True))


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def _shape_shares(observed: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Fit the mixture of `SHAPES` to counts."""
    likelihoods = _likelihoods(observed[:, None], means[:, None], SHAPES)
    weights = np.ones(len(SHAPES))
    for _ in range(MIXTURE_STEPS):
        weights = _shares(likelihoods * weights).sum(axis=0) + 0.1
    return _shares(weights)


def _as_wholes(
    projects: list[Project],
    network: Network,
    group: Estimate,
    window_m: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Shrink a junction as one towards its kind, and a corridor towards the rest of its street."""
    firsts = network.pieces.drop_duplicates("site").sort_values("site")
    route = firsts["route"].to_numpy()
    step = (firsts["start"] - network.axis.route_limits(route)[0]) // (window_m * MM_PER_M)
    sites = pd.DataFrame({"observed": group.observed, "typical": group.typical})
    windows, streets = sites.groupby([route, step.to_numpy()]).sum(), sites.groupby(route).sum()
    on_streets, usual_on_streets = streets.to_numpy().T
    street_shape = min(gamma_shape(on_streets, usual_on_streets + 1e-9), SHAPES[-1])
    rest = street_shape + streets.reindex(windows.index, level=0) - windows
    means = windows["typical"] * rest["observed"] / rest["typical"]
    of_windows = _shape_shares(windows["observed"].to_numpy(), means.to_numpy())
    of_junctions = _shape_shares(*sites[network.sites["is_junction"]].to_numpy().T)
    totals = np.empty((DRAWS, len(projects)))
    for column, project in enumerate(projects):
        observed, mean = group.observed[project.sites].sum(), group.typical[project.sites].sum()
        if len(project.pieces):
            beside = route == network.pieces["route"].iloc[project.pieces[0]]
            beside[project.sites] = False
            hits, usual = (street_shape + v[beside].sum() for v in (group.observed, group.typical))
            mean = mean * rng.gamma(hits, 1 / usual, DRAWS)
        shape = rng.choice(SHAPES, DRAWS, p=of_windows if len(project.pieces) else of_junctions)
        posterior = rng.gamma(shape + observed, mean / (shape + mean))
        likelihoods = _likelihoods(observed, mean, shape)
        totals[:, column] = rng.choice(posterior, DRAWS, p=_shares(likelihoods))
    return totals


def draw_totals(
    projects: list[Project],
    network: Network,
    everything: Estimate,
    group: Estimate,
    window_m: float,
    seed: int,
) -> np.ndarray:
    """Draw each project's (column's) true crashes of the group, in two ways.

    The first takes its sites as independent, which misses what a whole street shares. The second
    takes the project as one.
    """
    rng = np.random.default_rng(seed)
    by_site = _site_by_site(projects, everything, group, rng)
    return np.stack([by_site, _as_wholes(projects, network, group, window_m, rng)])


def chance_of_excess(
    projects: list[Project], network: Network, groups: list[Estimate]
) -> np.ndarray:
    """Return the chance that any stretch of typical roads would look as bad, in any of the groups.

    It is Bonferroni's bound over the runs of sites that the search could have picked.
    """
    chances = [
        poisson_at_least(round(one.observed[at].sum()), one.typical[at].sum())
        for at in (project.sites for project in projects)
        for one in groups
    ]
    longest = max((len(project.sites) for project in projects), default=1)
    tries = len(groups) * len(network.sites) * longest
    return (np.reshape(chances, (-1, len(groups))).min(axis=1) * tries).clip(max=1)
