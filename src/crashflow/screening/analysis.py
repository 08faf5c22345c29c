"""Network screening, from roads and located crashes to the tables of results/screening."""

from dataclasses import replace
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from crashflow.config.evaluation import EvaluationSettings
from crashflow.config.places import ScreeningSettings
from crashflow.located.conditions import commonest
from crashflow.located.crashes import Located
from crashflow.network.matching import match_crashes
from crashflow.network.names import Namer, with_lost_letters
from crashflow.network.roads import Roads
from crashflow.network.segments import Network, build_network
from crashflow.network.sites import describe_sites
from crashflow.results.schema import columns
from crashflow.results.schemas.screening import SCREENING
from crashflow.results.tables import Tables, complete, typed
from crashflow.runtime.errors import InputError
from crashflow.screening.backtest import score_rankings
from crashflow.screening.corridors import Project, pick_projects
from crashflow.screening.counts import GROUPS, Counts, group_to_rank
from crashflow.screening.estimates import SiteModel
from crashflow.screening.functions import coefficient_table, cumulative_residuals
from crashflow.screening.priorities import Screened, list_priorities, name_places
from crashflow.screening.rebuilt import with_projects
from crashflow.screening.systemic import systemic_risk
from crashflow.stats.ranking import later_years
from crashflow.wording.labels import Labels

SEGMENT_COLUMNS = ["feature", "name", "road_class", "volume", "length_m", "geometry"]
NO_ROAD = "No road nearby"
ON_EXCLUDED_ROAD = "On an excluded road"
ON_ROAD_M = 15.24
"""A crash this near a screened road is on it, even if an excluded driveway is nearer."""
RECORDS_MARGIN_M = 2000
LEAST_CRASHES_TO_OUTLINE = 200
LEAST_TEST_CRASHES = 10
RIVALS = 100
"""Projects beyond the list that could yet belong in the top ten."""


def within_records(roads: Roads, xy: np.ndarray, area: shapely.Geometry | None) -> Roads:
    """Leave out roads for which there are no records, or they would pass for safe ones."""
    lines = roads.lines.geometry.to_numpy()
    keep = np.ones(len(lines), bool)
    if area is not None:
        outline = gpd.GeoSeries([area], crs=4326).to_crs(roads.lines.crs).iloc[0]
        shapely.prepare(outline)
        keep = shapely.intersects(outline, lines)
    elif len(xy) >= LEAST_CRASHES_TO_OUTLINE:
        middle_part = xy[(np.abs(xy - np.median(xy, axis=0)) < 3e6).all(axis=1)]
        outline = shapely.linestrings(middle_part).convex_hull.buffer(RECORDS_MARGIN_M)
        shapely.prepare(outline)
        near = shapely.intersects(outline, lines)
        if 0 < shapely.length(lines[near]).sum() < shapely.length(lines).sum() / 2:
            keep = near
    if not keep.any():
        raise InputError("No road of `screening.roads` lies in the study's `area`. Check both.")
    left_out = roads.left_out | {"Lines outside the area of the records": int((~keep).sum())}
    return replace(roads, lines=roads.lines[keep].reset_index(drop=True), left_out=left_out)


def _in_road_metres(crashes: pd.DataFrame, roads: Roads) -> np.ndarray:
    transformer = Transformer.from_crs(4326, roads.lines.crs, always_xy=True)
    xy = transformer.transform(crashes["longitude"].to_numpy(), crashes["latitude"].to_numpy())
    # The far side of the globe has no place on the roads' map.
    return np.nan_to_num(np.column_stack(xy), nan=1e8, posinf=1e8, neginf=1e8)


def _snapped(
    located: Located, xy: np.ndarray, network: Network, roads: Roads, snap_m: float
) -> tuple[Located, pd.DataFrame]:
    shares = match_crashes(network, xy, located.crashes, snap_m)
    distance_m = np.full(len(xy), np.inf)
    distance_m[shares["crash"]] = shares["distance_m"]
    reasons = pd.Series(NO_ROAD, range(len(xy)), dtype="str").where(np.isinf(distance_m))
    doubtful = np.flatnonzero(distance_m > ON_ROAD_M)
    nearer, _ = shapely.STRtree(roads.excluded).query(
        shapely.points(xy[doubtful]), "dwithin", distance_m[doubtful].clip(max=snap_m) - 0.01
    )
    reasons[doubtful[nearer]] = ON_EXCLUDED_ROAD
    kept = reasons.isna().to_numpy()
    shares = shares[kept[shares["crash"]]]
    return located.without(reasons), shares.assign(crash=(kept.cumsum() - 1)[shares["crash"]])


def _back_test(counts: Counts, years: pd.Index, window_m: float, seed: int) -> pd.DataFrame:
    network, later = counts.network, later_years(years)
    earlier, segments = years.difference(later), network.segments
    tables = [typed(SCREENING["backtest"])]
    if not len(later):
        return tables[0]
    model, estimates = counts.fit(earlier, window_m)
    length_m, road_class = segments["length_m"].to_numpy(), pd.factorize(segments["road_class"])[0]
    for group, estimate in estimates.items():
        own, seen = (
            network.per_segment(counts.by_piece(part, GROUPS[group], "lying_on"))
            for part in (earlier, later)
        )
        if min(own.sum(), seen.sum()) < LEAST_TEST_CRASHES:
            continue
        class_rate = (np.bincount(road_class, own) + 0.5) / np.bincount(road_class, length_m)
        rankings = {
            "model": network.per_segment(model.by_piece(estimate.expected)),
            "count": network.per_segment(counts.by_piece(earlier, {}, "lying_on")),
            "road_class": class_rate[road_class] * length_m,
        }
        tables.append(score_rankings(rankings, seen, length_m, seed).assign(group=group))
    return pd.concat(tables, ignore_index=True)


def _segment_tables(
    counts: Counts,
    model: SiteModel,
    screened: Screened,
    years: pd.Index,
    settings: ScreeningSettings,
) -> Tables:
    network = counts.network
    segments = network.segments[SEGMENT_COLUMNS].to_crs(4326)
    segments.insert(0, "segment_id", np.arange(len(segments)) + 1)
    km_years = segments["length_m"] / 1000 * (screened.years or 1)
    tables = {}
    for group, estimate in screened.estimates.items():
        observed, expected = (
            counts.by_piece(years, GROUPS[group], "lying_on"),
            model.by_piece(estimate.expected),
        )
        by_piece = {
            "observed": observed,
            "typical": model.by_piece(estimate.typical),
            "expected": expected,
            "window_observed": network.smoothed(observed, settings.window_m),
            "window_expected": network.smoothed(expected, settings.window_m),
        }
        table = segments.assign(**{name: network.per_segment(v) for name, v in by_piece.items()})
        # The network follows whole windows, so that it is made of corridors and not of spots.
        order = (table["window_expected"] / km_years).sort_values(ascending=False, kind="stable")
        ahead = table["expected"][order.index].cumsum() - table["expected"]
        tables[group] = table.assign(
            score=table["expected"] / km_years,
            high_injury=ahead < settings.high_injury_share * expected.sum(),
        )
    return tables


def _site_table(screened: Screened, model: SiteModel, namer: Namer) -> gpd.GeoDataFrame:
    estimates = screened.estimates
    figures = {
        f"{figure}{suffix}": getattr(estimates[group], figure)
        for group, suffix in (("all", ""), ("severe", "_severe"))
        for figure in ("observed", "typical", "expected")
    }
    figures |= {f"expected_{g}": estimates[g].expected for g in ("injury", "pedestrian", "cyclist")}
    figures["ranked"] = estimates[screened.ranked_by].observed
    sites = screened.sites.to_crs(4326)
    return sites.assign(
        site=sites.index, name=namer.site_names, streets=namer.street_lists(), **figures
    )


def _junction_table(sites: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    junctions = sites.assign(junction_id=sites["site"] + 1)[sites["kind"] == "junction"]
    points = gpd.points_from_xy(junctions["longitude"], junctions["latitude"], crs=4326)
    return junctions.set_geometry(points)[list(SCREENING["junctions"])]


def _named_by_crashes(network: Network, crashes: pd.DataFrame, piece: np.ndarray) -> Network:
    """Give a route without a name the street that the crashes between its junctions name most."""
    if "street" not in crashes:
        return network
    at_junction = network.sites["is_junction"].to_numpy()[network.pieces["site"].to_numpy()[piece]]
    route = np.where(at_junction, -1, network.pieces["route"].to_numpy()[piece])
    segment_route = network.pieces.groupby("segment")["route"].first()
    names = network.segments["name"].fillna(
        segment_route.map(commonest(crashes["street"], route, 0.5))
    )
    names = with_lost_letters(names.astype("str"), crashes["street"])
    return replace(network, segments=network.segments.assign(name=names))


class _Fitted(NamedTuple):
    located: Located
    roads: Roads
    counts: Counts
    model: SiteModel
    screened: Screened
    projects: list[Project]
    namer: Namer


def _fit(
    located: Located, roads: Roads, settings: ScreeningSettings, area: shapely.Geometry | None
) -> _Fitted:
    """Match the crashes to the roads, estimate each site's, and pick the projects in order."""
    xy = _in_road_metres(located.crashes, roads)
    roads = within_records(roads, xy, area)
    from_osm = roads.controls is not None
    network = build_network(roads.lines, settings.segment_m, settings.junction_m, from_osm)
    located, shares = _snapped(located, xy, network, roads, settings.snap_m)
    if len(xy) >= LEAST_TEST_CRASHES and located.crashes.empty:
        raise InputError(
            f"None of the {len(xy):,} located crashes lies within {settings.snap_m:g} m of a road "
            f"in {settings.roads}. Check that it covers the same area, and its coordinate system "
            "(`screening.crs`)."
        )
    years = located.spans.index
    crash_piece = shares.groupby("crash")["piece"].min().to_numpy()
    network = _named_by_crashes(network, located.crashes, crash_piece)
    counts = Counts(network, describe_sites(network, roads), located.crashes, shares)
    if roads.counts is not None and counts.sites["junction_volume"].isna().all():
        raise InputError(
            "No count of `screening.junction_volumes` lies at a junction. Check that its longitude "
            "and latitude are not swapped, and that it covers the same area as the roads."
        )
    model, estimates = counts.fit(years, settings.window_m)
    crash_site = network.pieces["site"].to_numpy()[crash_piece]
    screened = Screened(
        network,
        counts.sites.join(model.classes),
        located.crashes,
        crash_site,
        estimates,
        located.years,
        group_to_rank(located.crashes),
        settings.window_m,
    )

    ranked = estimates[screened.ranked_by]
    projects = pick_projects(
        network, ranked.expected - ranked.typical, settings.window_m, settings.priorities + RIVALS
    )
    # A place can owe its excess to its neighbours alone, which is no case for funding it.
    projects = [project for project in projects if model.all.observed[project.sites].sum() >= 1]
    namer = Namer(network, model.by_piece(model.all.expected))
    return _Fitted(located, roads, counts, model, screened, projects, namer)


def rank_network(
    located: Located, roads: Roads, settings: ScreeningSettings, area: shapely.Geometry | None
) -> tuple[gpd.GeoDataFrame, pd.DataFrame]:
    """Return just the priorities, and the `place_id` and `rank` of their sites."""
    fitted = _fit(located, roads, settings, area)
    projects, site_ids = fitted.projects[: settings.priorities], fitted.counts.sites["place_id"]
    places = name_places(fitted.screened, projects, fitted.namer)
    sites = [(site_ids[site], rank) for rank, one in enumerate(projects, 1) for site in one.sites]
    return places.assign(rank=places.index + 1), typed(columns("place_id: str, rank: int"), sites)


def study_network(
    located: Located,
    roads: Roads,
    settings: ScreeningSettings,
    labels: Labels,
    measures: pd.DataFrame,
    area: shapely.Geometry | None = None,
    seed: int = 1,
    built: EvaluationSettings | None = None,
) -> Tables:
    """Return the tables of results/screening, by name. `area` is in degrees."""
    located, roads, counts, model, screened, projects, namer = _fit(located, roads, settings, area)
    network, years = counts.network, located.spans.index
    tested = later_years(years)
    matches = counts.shares.groupby("crash").agg(
        distance_m=("distance_m", "min"), doubtful=("is_doubtful", "any")
    )
    listed = list_priorities(screened, projects, settings.priorities, namer, labels, measures, seed)
    sites = _site_table(screened, model, namer).join(listed.pop("sites"))
    kind_id, kinds = systemic_risk(sites, counts, years, screened.ranked_by)
    summary = {
        "period": located.period(),
        "years": located.years,
        "crashes": len(located.crashes),
        "road_km": network.segments["length_m"].sum() / 1000,
        "junctions": int(network.sites["is_junction"].sum()),
        "ranked_by": screened.ranked_by,
        "credit": roads.credit,
        "counted_junctions": counts.sites["junction_volume"].count(),
        "doubtful": matches["doubtful"].sum(),
        "test_from": int(tested.min()) if len(tested) else 0,
        **{
            f"{ours}_column": roads.columns.get(ours, "")
            for ours in ("road_class", "name", "volume")
        },
    }
    tables = {
        **_segment_tables(counts, model, screened, years, settings),
        **listed,
        **kinds,
        **with_projects(sites.assign(kind_id=kind_id), listed["priorities"], located.spans, built),
        "crash_sites": matches.assign(crsh_id=located.crashes["crsh_id"], site=screened.crash_site),
        "junctions": _junction_table(sites),
        "functions": coefficient_table(model, sites, located.years),
        "residuals": cumulative_residuals(sites),
        "backtest": _back_test(counts, years, settings.window_m, seed),
        "set_aside": located.set_aside,
        "roads_left_out": pd.DataFrame(roads.left_out.items(), columns=["reason", "count"]),
        "summary": pd.DataFrame([summary]),
    }
    return complete(SCREENING, tables)
