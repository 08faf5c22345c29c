"""From a site's trajectories to its crossings, patterns and advice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crashflow.config.sites import ClusteringSettings, CrossingAnalysis
from crashflow.crossings import statistics
from crashflow.crossings.advice import ADVICE_TYPES, MEASURE_TYPES, advise
from crashflow.crossings.bands import outside_cells, pattern_band
from crashflow.crossings.clustering import STRAY, cluster_paths
from crashflow.crossings.crosswalk import Crosswalk
from crashflow.crossings.passages import DIRECTIONS, PATH_POINTS, find_crossings, midpoints
from crashflow.crossings.sentences import crossing_findings
from crashflow.crossings.storage import with_coordinates
from crashflow.result_tables import typed

CURVE_POINTS = 100


@dataclass(frozen=True)
class CrossingStudy:
    """The tables of docs/crossings.md that have these names."""

    crossings: pd.DataFrame
    paths: pd.DataFrame
    set_aside: pd.DataFrame
    clustering: pd.DataFrame
    k_distances: pd.DataFrame
    bands: pd.DataFrame
    outside: pd.DataFrame
    summary: pd.DataFrame
    tests: pd.DataFrame
    histograms: pd.DataFrame
    by_recording: pd.DataFrame
    agreement: pd.DataFrame
    advice: pd.DataFrame
    markings: pd.DataFrame
    measures: pd.DataFrame
    findings: pd.DataFrame


def study_crossings(
    site: str,
    trajectories: pd.DataFrame,
    road_users: pd.DataFrame,
    recordings: pd.DataFrame,
    crosswalks: Sequence[Crosswalk],
    settings: CrossingAnalysis,
    seed: int = 1,
) -> CrossingStudy:
    crossings, paths, reasons = find_crossings(
        trajectories, road_users, recordings, crosswalks, settings.crossings
    )
    crossings["cluster"], clustering, k_distances = _cluster(
        crossings, paths, crosswalks, settings.clustering, seed
    )

    site_paths, advised_shares = paths.copy(), np.empty(len(paths))
    bands, advice, outlines, measures = [], [], [], []
    for crosswalk in crosswalks:
        here = (crossings["crosswalk"] == crosswalk.name).to_numpy()
        site_paths[here] = crosswalk.to_site(paths[here])
        bands += _bands(crosswalk, crossings[here], paths[here])
        found = advise(crosswalk, crossings[here], paths[here], settings.advice, seed)
        advised_shares[here] = found.advised_shares
        advice.append(found.summary)
        measures += found.measures
        outlines += [{"crosswalk": crosswalk.name, "position": corner} for corner in found.outline]
    crossings["advised_share"] = advised_shares

    group_types = {"crosswalk": "str", "direction": "str"}
    tables = {
        "crossings": crossings,
        "paths": with_coordinates(
            pd.DataFrame(
                {
                    "crossing_id": crossings["crossing_id"].to_numpy().repeat(PATH_POINTS - 1),
                    "position": midpoints(site_paths).ravel(),
                }
            )
        ),
        "set_aside": _set_aside(road_users, reasons),
        "clustering": typed(
            {
                **group_types,
                "crossings": int,
                "clustered": bool,
                "clusters": int,
                "strays": int,
                "eps_m": float,
                "min_points": "Int64",
            },
            clustering,
        ),
        "k_distances": typed({**group_types, "share": float, "distance_m": float}, k_distances),
        "bands": with_coordinates(
            typed(
                {
                    **group_types,
                    "cluster": int,
                    "line": "str",
                    "progress": float,
                    "across_m": float,
                    "position": complex,
                },
                bands,
            )
        ),
        "outside": outside_cells(crosswalks, midpoints(site_paths)),
        "summary": statistics.summarise(crossings),
        "tests": statistics.compare_clusters(crossings),
        "histograms": statistics.histograms(crossings),
        "by_recording": statistics.by_recording(crossings, recordings),
        "agreement": statistics.agreement(crossings),
        "advice": typed(ADVICE_TYPES, advice),
        "markings": with_coordinates(typed({"crosswalk": "str", "position": complex}, outlines)),
        "measures": typed(MEASURE_TYPES, measures),
    }
    return CrossingStudy(**tables, findings=crossing_findings(site, tables, settings))


def _cluster(
    crossings: pd.DataFrame,
    paths: np.ndarray,
    crosswalks: Sequence[Crosswalk],
    settings: ClusteringSettings,
    seed: int,
) -> tuple[pd.Series, list[dict[str, Any]], list[dict[str, Any]]]:
    """Return each crossing's cluster, numbered within its crosswalk, and how each was found."""
    cluster = pd.Series(pd.NA, crossings.index, dtype="Int64")
    runs, curves = [], []
    for crosswalk in crosswalks:
        numbered = 0
        for direction in DIRECTIONS:
            keys = {"crosswalk": crosswalk.name, "direction": direction}
            here = (crossings[list(keys)] == list(keys.values())).all(axis=1).to_numpy()
            run = {**keys, "crossings": here.sum(), "clustered": False, "clusters": 0, "strays": 0}
            if here.sum() >= settings.min_crossings:
                found = cluster_paths(paths[here], settings, seed)
                stray, clusters = found.labels == STRAY, max(found.labels.max(), 0)
                cluster[here] = np.where(stray, STRAY, found.labels + numbered)
                numbered += clusters
                run |= {"clustered": True, "clusters": clusters, "strays": stray.sum()}
                run |= {"eps_m": found.eps_m, "min_points": found.min_points}
                shares = np.linspace(0, 1, CURVE_POINTS)
                curve = zip(shares, np.quantile(found.k_distances_m, shares), strict=True)
                curves += [{**keys, "share": share, "distance_m": value} for share, value in curve]
            runs.append(run)
    return cluster, runs, curves


def _bands(
    crosswalk: Crosswalk, crossings: pd.DataFrame, paths: np.ndarray
) -> list[dict[str, Any]]:
    return [
        {"crosswalk": crosswalk.name, "direction": direction, "cluster": cluster, **row}
        for (direction, cluster), rows in crossings.groupby(
            ["direction", "cluster"]
        ).indices.items()
        if pd.notna(cluster) and cluster != STRAY
        for row in pattern_band(crosswalk, paths[rows]).to_dict("records")
    ]


def _set_aside(road_users: pd.DataFrame, reasons: dict[int, str]) -> pd.DataFrame:
    reason = road_users["set_aside"].fillna(road_users["track_id"].map(reasons).astype("str"))
    columns = ["recording", "track_id", "source_ids", "kind", "start_s", "end_s"]
    return road_users[columns].assign(reason=reason)[reason.notna()].reset_index(drop=True)
