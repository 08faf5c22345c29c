"""Clusters of points given in metres: DBSCAN as published, DBSCAN suited to the data, HDBSCAN."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import pdtrik

from crashflow.stats.groups import linked_groups, nearby_groups

NOISE = -1
PUBLISHED_EPS_M, PUBLISHED_MIN_POINTS = 150.0, 10
EPS_LADDER_M = (25.0, 35.0, 50.0, 75.0, 100.0, 150.0)
LEAST_POINTS = 5
LEAST_CORE_SHARE = 0.1
"""The radius grows until this share of the crashes have enough others around them."""
CORE_SHARE = 0.3
"""The share of crashes, those in the densest spots, that form the cores."""
DISTRICT_RADII, FALSE_CORES = 10, 0.05
SURE_RATIO = 3
CELLS_PER_EPS = 4
INCLUSIVE = 1 + 1e-12
CHUNK = 2000
HDBSCAN_DISTRICT_M, HDBSCAN_BATCH = 3000, 5000


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray
    """Each point's cluster, numbered from 0, or `NOISE`."""
    eps_m: float
    min_points: int


def _tree(points: np.ndarray) -> KDTree:
    return KDTree(points, balanced_tree=False)


def _cells(points: np.ndarray, side_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's cell of a grid, and one point of each cell. Order plays no part."""
    cell = np.zeros(len(points), np.int64)
    for axis in points.T:
        step = np.floor(axis / side_m).astype(np.int64)
        step -= step.min()
        if float(cell.max() + 1) * float(step.max() + 1) >= 2**63:
            cell, step = (pd.factorize(numbers, sort=True)[0] for numbers in (cell, step))
        cell = cell * (step.max() + 1) + step
    cell = pd.factorize(cell, sort=True)[0]
    member = np.empty(cell.max() + 1, int)
    member[cell] = np.arange(len(cell))
    return cell, member


def _connect(cores: np.ndarray, eps_m: float) -> np.ndarray:
    """Number the groups of cores that steps of at most `eps_m` join.

    All pairs would not fit in memory, so one core from each small cell is linked first.
    The links that this misses lie where two groups come close, and are looked for there.
    """
    side_m = eps_m / CELLS_PER_EPS
    cell, member = _cells(cores, side_m)
    group = nearby_groups(cores[member], eps_m)
    reach_m = eps_m + 2 * side_m * np.sqrt(cores.shape[1])
    near = _tree(cores[member]).query_pairs(reach_m, output_type="ndarray")
    doubtful = np.zeros(len(member), bool)
    doubtful[near[group[near[:, 0]] != group[near[:, 1]]]] = True
    points, their_group = cores[doubtful[cell]], group[cell[doubtful[cell]]]
    tree, links = _tree(points), [np.empty((0, 2), int)]
    for first in range(0, len(points), CHUNK):
        chunk = tree.indices[first : first + CHUNK]
        pairs = _tree(points[chunk]).sparse_distance_matrix(tree, eps_m, output_type="ndarray")
        pair_groups = np.column_stack([their_group[chunk[pairs["i"]]], their_group[pairs["j"]]])
        links.append(pair_groups[pair_groups[:, 0] != pair_groups[:, 1]])
    return linked_groups(group.max() + 1, np.concatenate(links))[group[cell]]


def _grow(points: np.ndarray, is_core: np.ndarray, eps_m: float) -> np.ndarray:
    """Join the cores. A border point goes to its nearest core, whatever the order of the rows."""
    labels = np.full(len(points), NOISE)
    if is_core.any():
        labels[is_core] = groups = _connect(points[is_core], eps_m)
        nearest = _tree(points[is_core]).query(
            points[~is_core], distance_upper_bound=eps_m * INCLUSIVE
        )[1]
        labels[~is_core] = np.append(groups, NOISE)[nearest]
    return labels


def dbscan(points: np.ndarray, eps_m: float, min_points: int) -> Clusters:
    """Plain DBSCAN. A point counts itself, and a distance of exactly `eps_m` is near."""
    place, member = _cells(points, 1e-6)
    places = points[member]
    distance = _tree(points).query(places, [min_points], distance_upper_bound=eps_m * INCLUSIVE)[0]
    return Clusters(_grow(places, np.isfinite(distance[:, 0]), eps_m)[place], eps_m, min_points)


def _thinned(points: np.ndarray, side_m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each point's cell, and each cell's mean position and number of points."""
    cell, _ = _cells(points, side_m)
    weights = np.bincount(cell)
    return cell, np.column_stack([np.bincount(cell, x) / weights for x in points.T]), weights


def suited_dbscan(points: np.ndarray, eps_m: float | None, min_points: int | None) -> Clusters:
    """DBSCAN of earth-centred points: the smallest radius that works, on the densest spots."""
    for radius_m in (eps_m,) if eps_m else EPS_LADDER_M:
        cell, spots, weights = _thinned(points, radius_m / CELLS_PER_EPS)
        one, other = _tree(spots).query_pairs(radius_m, output_type="ndarray").T
        around = weights + np.bincount(one, weights[other], len(spots))
        around += np.bincount(other, weights[one], len(spots))
        least = min_points or max(LEAST_POINTS, _beyond_chance(points, radius_m))
        if np.mean(around[cell] >= least) >= LEAST_CORE_SHARE:
            break
    # A few huge stacks must not hide the other places, nor may one far beyond chance be missed.
    dense = np.quantile(around[cell], 1 - CORE_SHARE)
    dense = min(dense, _tenth_busiest(points, radius_m), SURE_RATIO * least)
    min_points = min_points or max(least, int(dense))
    return Clusters(_grow(spots, around >= min_points, radius_m)[cell], radius_m, min_points)


def _beyond_chance(points: np.ndarray, radius_m: float) -> int:
    """Return a count that hardly a point would reach if all lay at random in their districts."""
    # The ground runs aslant through the cubes of the grid, so each holds less than a square of it.
    slant = np.abs(points[0]).sum() / np.linalg.norm(points[0])
    districts = len(_cells(points, DISTRICT_RADII * radius_m)[1]) / slant
    neighbours = len(points) / districts * np.pi / DISTRICT_RADII**2
    return int(np.ceil(pdtrik(1 - FALSE_CORES / len(points), neighbours))) + 2


def _tenth_busiest(points: np.ndarray, radius_m: float) -> float:
    return np.sort(np.bincount(_cells(points, 2 * radius_m)[0]))[-10:][0]


def _leaves(points: np.ndarray, min_points: int) -> np.ndarray:
    from hdbscan import HDBSCAN

    # It takes no weights, and more copies of a spot than `min_points` add nothing.
    cell, spots, weights = _thinned(points, EPS_LADDER_M[0] / CELLS_PER_EPS)
    copies = weights.clip(max=min_points)
    if copies.sum() < 2 * min_points:
        return np.full(len(points), NOISE)
    leaves = HDBSCAN(
        min_cluster_size=min_points,
        min_samples=min_points - 1,
        cluster_selection_method="leaf",
        cluster_selection_epsilon=EPS_LADDER_M[0],
        core_dist_n_jobs=1,
    ).fit_predict(_along_axes(spots).repeat(copies, axis=0))
    return leaves[copies.cumsum() - 1][cell]


def hdbscan(points: np.ndarray, eps_m: float, min_points: int) -> Clusters:
    """HDBSCAN's leaves, among the points that DBSCAN at `eps_m` does not call noise.

    Its time grows faster than its input, so it is given a batch of districts at a time.
    """
    district = cut_to_size(
        points, dbscan(points, eps_m, min_points).labels, HDBSCAN_DISTRICT_M, min_points
    )
    dense = np.flatnonzero(district != NOISE)
    batch = (np.bincount(district[dense]).cumsum() // HDBSCAN_BATCH)[district[dense]]
    leaf = np.full(len(points), NOISE)
    for members in pd.Series(dense).groupby(batch).indices.values():
        found = _leaves(points[dense[members]], min_points)
        leaf[dense[members]] = np.where(found == NOISE, NOISE, leaf.max() + 1 + found)
    # A district with nothing to set it against has no leaves, and stays whole.
    whole = dense[np.bincount(district[dense], leaf[dense] != NOISE)[district[dense]] == 0]
    leaf[whole] = leaf.max() + 1 + district[whole]
    return Clusters(renumbered(leaf), eps_m, min_points)


def _along_axes(points: np.ndarray) -> np.ndarray:
    """Turn the points so that their longest direction is the last coordinate."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1]


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 0 with no gaps. Noise stays noise."""
    in_use = np.bincount(labels + 1, minlength=1)[1:] > 0
    return np.append(in_use.cumsum() - 1, NOISE)[labels]


def cut_to_size(points: np.ndarray, labels: np.ndarray, widest_m: float, least: int) -> np.ndarray:
    """Cut each cluster that no circle `widest_m` across holds, where it is thinnest.

    A part with fewer than `least` points becomes noise.
    """
    labels = labels.copy()
    clustered = pd.DataFrame(points).groupby(labels)
    diagonal_m = np.linalg.norm(clustered.max() - clustered.min(), axis=1)
    waiting = [
        clustered.indices[label]
        for label in clustered.size().index[diagonal_m > widest_m]
        if label != NOISE
    ]
    next_label = labels.max(initial=NOISE) + 1
    while waiting:
        members = waiting.pop()
        flat = _along_axes(points[members])
        if np.linalg.norm(np.ptp(flat, axis=0)) <= widest_m:
            labels[members] = next_label if len(members) >= least else NOISE
            next_label += 1
            continue
        along = flat[:, np.ptp(flat, axis=0).argmax()]
        counts, edges = np.histogram(along, 16)
        middle_first = np.array([8, 7, 9, 6, 10, 5, 11, 4])
        thinnest = middle_first[counts[middle_first].argmin()]
        before = along < edges[thinnest : thinnest + 2].mean()
        waiting += [members[before], members[~before]]
    return renumbered(labels)
