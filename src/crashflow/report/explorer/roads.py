"""The explorer's street map, and the junctions and stretches of road that a reader can open."""

import numpy as np
import pandas as pd

from crashflow.report.explorer import packing
from crashflow.results.folder import Results

MAJOR_SHARE = 0.35
"""The busiest classes of road are drawn wider, up to this share of the network's length."""
_FIGURES = ["typical", "expected", "typical_severe", "expected_severe"]


def pack_roads(results: Results) -> packing.Packed:
    """Pack the roads, the busiest class first, which is the order in which they are named."""
    columns = ["name", "road_class", "length_m", "typical", "geometry"]
    roads = results.columns("screening/all", columns).fillna({"road_class": ""})
    # A road file names its classes as it likes, so their crashes tell which are the main roads.
    classes = roads.groupby("road_class")[["typical", "length_m"]].sum()
    classes = classes.iloc[np.argsort(-classes["typical"] / classes["length_m"])]
    is_major = classes["length_m"].cumsum() <= MAJOR_SHARE * classes["length_m"].sum()
    roads = roads.iloc[np.argsort(classes.index.get_indexer(roads["road_class"]), kind="stable")]
    return {
        "name": packing.texts(roads["name"]),
        "isMajor": packing.integers(roads["road_class"].map(is_major)),
        "shapes": packing.shapes(roads["geometry"]),
    }


def pack_sites(results: Results, crash_ids: pd.Index, local: packing.Words) -> packing.Packed:
    """Pack the screened sites, and the site of each crash: -1 where it has none."""
    columns = ["site", "place_id", "kind", "name", "streets", "longitude", "latitude", "geometry"]
    sites = results.columns("screening/sites", [*columns, *_FIGURES])
    matches = results.columns("screening/crash_sites", ["crsh_id", "site"])
    site_of = np.full(len(crash_ids), -1)
    site_of[crash_ids.get_indexer(matches["crsh_id"])] = pd.Index(sites["site"]).get_indexer(
        matches["site"]
    )
    return {
        "id": packing.texts(sites["place_id"]),
        "name": packing.texts(sites["name"].map(local, na_action="ignore")),
        "streets": packing.texts(sites["streets"]),
        "isJunction": packing.integers(sites["kind"] == "junction"),
        "longitude": packing.degrees(sites["longitude"], as_steps=True),
        "latitude": packing.degrees(sites["latitude"], as_steps=True),
        "hundredths": {
            name: packing.integers((100 * sites[name]).round().fillna(-1)) for name in _FIGURES
        },
        "shapes": packing.shapes(sites["geometry"]),
        "ofCrash": packing.integers(site_of),
    }
