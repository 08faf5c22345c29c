"""Accuracy and speed of hotspots, the risk forecast and screening.

python benchmarks/places.py albany | hotspots | risk | screening-speed | hotspot-speed [SCALE]
"""

import json
import sys
import tempfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from measure import SHARED, run_measured, timed
from sklearn.cluster import DBSCAN

from crashflow.config.places import (
    HotspotSettings,
    PlaceholderSettings,
    PlaceKeys,
    ScreeningSettings,
)
from crashflow.countermeasures.measures import read_countermeasures
from crashflow.geo.clusters import dbscan
from crashflow.geo.earth import points_m
from crashflow.hotspots.analysis import study_hotspots
from crashflow.hotspots.backtest import grid_catch
from crashflow.located.crashes import locate
from crashflow.located.inputs import read_crashes
from crashflow.located.outlines import find_outlines
from crashflow.network.roads import read_roads
from crashflow.paths import SNAKEFILE
from crashflow.screening import backtest
from crashflow.screening.analysis import study_network
from crashflow.stats.bootstrap import percentile_interval, resampled_sums
from crashflow.wording.labels import Labels

ALBANY, BARCELONA = SHARED / "data/crash/albany", SHARED / "data/crash/barcelona"
BARCELONA_RECORDS = {
    "crashes": {"layout": "examples/barcelona", "files": f"{BARCELONA}/accidents/*"}
}
SAFER_STREETS = {
    "pedestrian": (0.418, 0.612, 0.851),
    "cyclist": (0.452, 0.594, 0.857),
    "vehicle": (0.452, 0.681, 0.881),
    "severe": (0.319, 0.522, 0.841),
}
"""The Safer Streets Priority Finder's shares, from ../shared/data/crash/README.md."""
LAYOUT = """tables:
  crashes:
    key: id
    crs: EPSG:32616
    columns:
      year: year
      x: x
      y: y
      severity: {from: severity, codes: {K: K, A: A, B: B, C: C, O: O}}
      mode: {from: mode, codes: {pedestrian: pedestrian, cyclist: cyclist, vehicle: vehicle}}
"""
MEASURES = read_countermeasures(PlaceKeys().countermeasures_path())


def workflow(folder, config, target):
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/config.yaml").write_text(json.dumps(config, default=str))
    command = [Path(sys.executable).parent / "snakemake", "-s", SNAKEFILE, target, "--cores", 2]
    run = run_measured(command, folder)
    print(f"snakemake {target}: {run.seconds:.1f} s, {run.peak_gb:.2f} GB")
    return folder / "results"


def located_crashes(results):
    return locate(
        read_crashes({"crashes": results / "records/crashes.parquet"}), PlaceholderSettings()
    )


def albany_counts(segments, period):
    """Snap a period's crashes as the README of the data says, without the product's code."""
    crashes = gpd.read_file(ALBANY / f"suburban_crash_{period}.zip").to_crs(segments.crs)
    near = gpd.sjoin_nearest(crashes, segments[["geometry"]], max_distance=15.24)
    share = 1 / near.groupby("id")["id"].transform("size")
    groups = {
        "all": True,
        "pedestrian": near["mode"] == "ped",
        "cyclist": near["mode"] == "bike",
        "vehicle": near["mode"] == "veh",
        "severe": near["severity"].isin(["K", "A"]),
    }
    return {
        g: np.bincount(near["index_right"], share * is_in, len(segments))
        for g, is_in in groups.items()
    }


def albany(folder):
    config = {
        "crashes": {"layout": "examples/albany", "files": f"{ALBANY}/*crash*.zip"},
        "years": {"min": 2019},
        "screening": {
            "roads": ALBANY / "roads.gpkg",
            "exclude": {"functional_class": "Omit From Analysis"},
        },
    }
    results = workflow(folder, config, "screening")
    segments = gpd.read_parquet(results / "screening/all.parquet").to_crs(32610)
    # A trip through degrees must not part segments that meet.
    segments.geometry = segments.set_precision(1e-4, mode="pointwise")
    fitting, scoring = albany_counts(segments, "2019-2023"), albany_counts(segments, "2014-2018")
    length_m, road_class = segments["length_m"].to_numpy(), pd.factorize(segments["road_class"])[0]
    budgets, parts = np.array(backtest.TOP_SHARES) * length_m.sum(), []
    for group, rival in SAFER_STREETS.items():
        later = scoring[group]
        expected = pd.read_parquet(results / f"screening/{group}.parquet")["expected"].to_numpy()
        by_class = (
            (np.bincount(road_class, fitting[group]) + 0.5) / np.bincount(road_class, length_m)
        )[road_class]
        ours, count = (
            backtest.inside_top(c / length_m, length_m, budgets) * later
            for c in (expected, fitting["all"])
        )
        parts.append(np.column_stack([ours.mean(axis=0), count.mean(axis=0), later]))
        print(
            f"{group:10} n={later.sum():.0f} ours {(ours.sum(axis=1) / later.sum()).round(3)}",
            f"count {(count.sum(axis=1) / later.sum()).round(3)} Safer Streets {rival}",
            f"deviance {backtest.poisson_deviance(later, expected):.0f}",
            f"against {backtest.poisson_deviance(later, by_class * length_m):.0f} by class",
        )
    values = np.hstack(parts)[scoring["all"] > 0]

    def means(sums):
        return [(sums[..., column::3] / sums[..., 2::3]).mean(axis=-1) for column in (0, 1)]

    ours, count = means(values.sum(axis=0))
    low, high = percentile_interval(np.subtract(*means(resampled_sums(values, 1))))
    print(f"{len(segments)} segments; mean of twelve {ours:.3f}, count {count:.3f}")
    print(f"lead {ours - count:.3f}, paired 95% interval {low:.3f} to {high:.3f}")


def hotspots(folder):
    results = workflow(folder, BARCELONA_RECORDS, "hotspots")
    found = pd.read_parquet(results / "hotspots/hotspots.parquet")
    print(f"{len(found)} hotspots, the widest {found['extent_m'].max():.0f} m")
    crashes = located_crashes(results).crashes
    earlier, later = crashes[crashes["year"] <= 2018], crashes[crashes["year"] > 2018]
    ours = find_outlines(earlier, HotspotSettings())
    area_m2 = ours.shapes["area_m2"].sum()
    print(f"found to 2018, {area_m2 / 1e6:.2f} km²; share of {len(later):,} later crashes:")
    print(f"  default {(ours.containing(later) >= 0).mean():.3f}")
    paper = find_outlines(earlier, HotspotSettings(eps_m=150, min_points=10))
    sizes = paper.shapes["area_m2"].to_numpy()
    density = np.bincount(paper.clusters.labels + 1)[1:] / sizes
    inside = np.append(backtest.inside_top(density, sizes, np.array([area_m2]))[0], 0)
    print(f"  150 m and 10 crashes, densest first {inside[paper.containing(later)].mean():.3f}")
    for cell_m in (20, 25, round((area_m2 / len(ours.shapes)) ** 0.5), 50, 100, 250):
        print(f"  {cell_m} m grid {grid_catch(earlier, later, cell_m, area_m2).mean():.3f}")
    points = points_m(crashes)
    print(f"DBSCAN at 150 m and 10: {timed(lambda: dbscan(points, 150, 10), 3)[0]:.2f} s;", end=" ")
    print(
        f"scikit-learn alone {timed(lambda: DBSCAN(150, min_samples=10).fit(points), 3)[0]:.2f} s"
    )


def risk(folder):
    weather = {
        "files": f"{BARCELONA}/weather_daily_2010_2021.csv.gz",
        "time": "date",
        "columns": {
            "temperature_c": "temperature_2m_mean",
            "precipitation_mm": "precipitation_sum",
        },
    }
    config = BARCELONA_RECORDS | {"years": {"max": 2019}, "weather": weather}
    workflow(folder, config, "hotspots")
    workflow(folder, config, "risk")
    print("the same, and then the paper's procedure:")
    results = workflow(folder, config | {"risk": {"paper_baseline": True}}, "risk")
    print(pd.read_parquet(results / "risk/metrics.parquet").query("split == 'test'").to_string())
    print(pd.read_parquet(results / "risk/comparisons.parquet").to_string())
    print(pd.read_parquet(results / "risk/summary.parquet").iloc[0].to_string())


def generated_region(folder, road_km, crashes):
    """Write a grid of bent 250 m blocks, and crashes drawn to its towns and main roads."""
    rng = np.random.default_rng(1)
    side = round((road_km * 1000 / 250 / 2) ** 0.5) + 1
    northward, street, step = (axis.ravel() for axis in np.indices((2, side, side - 1)))
    along = (step[:, None] + np.linspace(0, 1, 5)) * 250
    across = street[:, None] * 250 + rng.normal(0, 4, along.shape) * [0, 1, 1, 1, 0]
    xy = np.where(northward[:, None, None], np.dstack([across, along]), np.dstack([along, across]))
    lines = shapely.linestrings(xy + np.array([400_000, 4_500_000]))
    rank = (street % 4 == 0).astype(int) + (street % 12 == 0) + (street % 48 == 0)
    town = np.exp(1.5 * np.sin(xy[:, 2] / 5000).sum(axis=1))
    aadt = 400 * 3.0**rank * town * rng.lognormal(0, 0.3, len(lines))
    roads = {
        "name": pd.Series(np.where(northward, "Avenue ", "Street ")) + street.astype(str),
        "road_class": np.array(["local", "collector", "arterial", "highway"])[rank],
        "aadt": np.where(rank > 0, aadt, np.nan),
    }
    gpd.GeoDataFrame(roads, geometry=lines, crs=32616).to_file(folder / "roads.gpkg")
    weight = aadt * rng.gamma(2, 0.5, len(lines))
    on = lines[rng.choice(len(lines), crashes, p=weight / weight.sum())]
    at = shapely.line_interpolate_point(
        on, rng.uniform(-0.4, 1.4, crashes).clip(0, 1), normalized=True
    )
    table = pd.DataFrame(
        shapely.get_coordinates(at) + rng.normal(0, 5, (crashes, 2)), columns=["x", "y"]
    )
    table.round(1).assign(
        year=rng.integers(2019, 2024, crashes),
        severity=rng.choice(list("KABCO"), crashes, p=[0.005, 0.03, 0.1, 0.165, 0.7]),
        mode=rng.choice(["pedestrian", "cyclist", "vehicle"], crashes, p=[0.03, 0.02, 0.95]),
    ).to_csv(folder / "crashes.csv", index_label="id")
    (folder / "layout.yaml").write_text(LAYOUT)
    print(f"generated: {shapely.length(lines).sum() / 1000:,.0f} km of road, {crashes:,} crashes")
    return {"crashes": {"layout": "layout.yaml", "files": "crashes.csv"}}


def screening_speed(folder, scale=1.0):
    config = generated_region(folder, 70_000 * scale, round(200_000 * scale))
    results = workflow(folder, config | {"screening": {"roads": "roads.gpkg"}}, "screening")
    settings, located = (
        ScreeningSettings(roads=str(folder / "roads.gpkg")),
        located_crashes(results),
    )
    seconds, _ = timed(
        lambda: study_network(located, read_roads(settings), settings, Labels(), MEASURES)
    )
    print(f"library: {seconds:.1f} s")


def hotspot_speed(folder, scale=1.0):
    config = generated_region(folder, 10_000 * scale, round(1_000_000 * scale))
    located = located_crashes(workflow(folder, config, "hotspots"))
    for settings in ({}, {"eps_m": 150, "min_points": 10}, {"method": "hdbscan"}):
        seconds, tables = timed(
            lambda s=settings: study_hotspots(located, HotspotSettings(**s), Labels(), MEASURES)
        )
        print(f"library, {settings}: {seconds:.1f} s, {len(tables['hotspots']):,} hotspots")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        globals()[sys.argv[1].replace("-", "_")](Path(scratch), *map(float, sys.argv[2:]))
