"""Which road a crash was on. Where several are near, what its record says of the road decides."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from crashflow.network.lines import MM_PER_M
from crashflow.network.segments import Network
from crashflow.network.streets import paired_likeness
from crashflow.wording.vocabulary import UNKNOWN

WRONG_NAME_M, WRONG_CLASS_M = 40, 20
"""A road counts as this much farther off if the record names another, or another class."""
DOUBT_M = 3
"""A crash fits two roads if the second counts as less than this much farther off."""
TIE_M = 1e-6
NAMED_JUNCTION_M = 100
"""A crash recorded at the junction of two streets belongs to it from this far."""
NEAREST_JUNCTIONS = 4
LINK_WITHIN_M = 100
CRASHES_AT_ONCE = 200_000
"""Each takes a kilobyte while its roads are compared."""
CLUES = ["street", "cross_street", "road_class", "location_type"]


def _clues(crashes: pd.DataFrame) -> pd.DataFrame:
    clues = crashes.reindex(columns=[*CLUES, "road_number", "cross_road_number"]).astype("str")
    clues["street"] = clues["street"].fillna(clues["road_number"])
    clues["cross_street"] = clues["cross_street"].fillna(clues["cross_road_number"])
    return clues[CLUES].reset_index(drop=True)


def _all_names(segments: pd.DataFrame) -> pd.Series:
    return (segments["name"] + ";" + segments["number"]).fillna(segments["name"])


def _handicaps_m(said: pd.DataFrame, roads: pd.DataFrame) -> np.ndarray:
    """Return how badly each road fits what the record beside it says."""
    names = _all_names(roads)
    # At a junction, which street a record names first is often only the alphabet's choice.
    crossing = said["cross_street"].mask(said["location_type"] == "midblock")
    fit = np.maximum(paired_likeness(said["street"], names), paired_likeness(crossing, names))
    has_class = (said["road_class"].fillna(UNKNOWN) != UNKNOWN).to_numpy()
    on_motorway = (said["road_class"] == "motorway").to_numpy()
    other_class = has_class & (on_motorway != roads["is_motorway"].to_numpy())
    other_class &= ~roads["is_slip"].to_numpy()
    return WRONG_NAME_M * (1 - fit) + WRONG_CLASS_M * other_class


def _least(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return pd.Series(values).groupby(group).transform("min").to_numpy()


def _on_segments(
    network: Network, xy: np.ndarray, clues: pd.DataFrame, within_m: float
) -> pd.DataFrame:
    segments = network.segments
    points, lines = shapely.points(xy), segments.geometry.to_numpy()
    # Boxes, since a search by distance would measure each pair twice.
    reach = shapely.linestrings(np.stack([xy - within_m, xy + within_m], axis=1))
    crash, segment = shapely.STRtree(lines).query(reach)
    distance_m = shapely.distance(points[crash], lines[segment])
    crash, segment, distance_m = (a[distance_m <= within_m] for a in (crash, segment, distance_m))
    roads = segments[["name", "number", "is_motorway", "is_slip"]].iloc[segment]
    cost_m = distance_m + _handicaps_m(clues.iloc[crash], roads)
    behind_m = cost_m - _least(cost_m, crash)
    close = (behind_m < DOUBT_M) | (distance_m <= _least(distance_m, crash) + TIE_M)
    crash, segment, distance_m, behind_m = (
        a[close] for a in (crash, segment, distance_m, behind_m)
    )
    along_m = shapely.line_locate_point(lines[segment], points[crash])
    # A point at a segment's very end must not slip into the next one on the axis.
    along_m = np.minimum(along_m, segments["length_m"].to_numpy()[segment] - 0.5 / MM_PER_M)
    at = segments["start"].to_numpy()[segment] + along_m * MM_PER_M
    piece = np.searchsorted(network.pieces["start"].to_numpy(), at, side="right") - 1
    site, street = network.pieces["site"].to_numpy()[piece], segments["street"].to_numpy()[segment]
    fitting = pd.DataFrame({"site": site, "street": street}, crash)[behind_m < DOUBT_M]
    is_doubtful = (fitting.groupby(level=0).min() != fitting.groupby(level=0).max()).all(axis=1)
    rows = pd.DataFrame({"crash": crash, "piece": piece, "distance_m": distance_m})
    rows["is_doubtful"] = is_doubtful[crash].to_numpy()
    # The record chooses the site. Within it, the position chooses the arm.
    visit = crash * len(network.sites) + site
    is_chosen = _least(behind_m, visit) <= TIE_M
    return rows[is_chosen & (distance_m <= _least(distance_m, visit) + TIE_M)].reset_index(
        drop=True
    )


def _names_both(network: Network, said: pd.DataFrame, site: np.ndarray) -> np.ndarray:
    """Tell whether each site has both of the streets in the record beside it."""
    arms = pd.DataFrame(
        {
            "site": network.pieces["site"],
            "name": _all_names(network.segments).array[network.pieces["segment"]],
        }
    )
    arms = arms[arms["site"].isin(site)].dropna().drop_duplicates()
    names = (arms["name"] + ";").groupby(arms["site"]).sum().reindex(site)
    return np.minimum(*(paired_likeness(said[name], names) for name in CLUES[:2])) > 0


def _nearest_piece(network: Network, xy: np.ndarray, site: np.ndarray) -> np.ndarray:
    pieces = network.pieces.assign(piece=network.pieces.index)
    options = pd.DataFrame({"row": np.arange(len(site)), "site": site}).merge(pieces)
    middle = ((options["start"] + options["end"]) // 2).to_numpy()
    offsets = network.axis.points(middle, network.axis.line_at(middle)) - xy[options["row"]]
    nearest = pd.Series(np.linalg.norm(offsets, axis=1)).groupby(options["row"]).idxmin()
    return options["piece"].to_numpy()[nearest]


def _to_named_junctions(
    network: Network, xy: np.ndarray, clues: pd.DataFrame, site: pd.Series
) -> pd.Series:
    """Return the piece for each crash that lies outside the junction that its record names."""
    junctions = network.sites.query("is_junction")
    said = clues.loc[site.index].query("location_type == 'intersection'").dropna(subset=CLUES[:2])
    here = site[said.index].to_numpy()
    said = said[(here >= len(junctions)) | ~_names_both(network, said, here)]
    _, near = KDTree(junctions[["x", "y"]].to_numpy()).query(
        xy[said.index], NEAREST_JUNCTIONS, distance_upper_bound=NAMED_JUNCTION_M
    )
    row, place = np.nonzero(near < len(junctions))
    options = pd.Series(near[row, place], said.index[row])
    options = options[_names_both(network, said.iloc[row], options.to_numpy())]
    chosen = options[~options.index.duplicated()]
    return pd.Series(_nearest_piece(network, xy[chosen.index], chosen.to_numpy()), chosen.index)


def _off_junctions(network: Network, clues: pd.DataFrame, piece: pd.Series) -> pd.Series:
    """Return the nearest link for each crash that lies at a junction but was recorded between two.

    Files that split their lines under bridges have junctions where there are none.
    """
    pieces = network.pieces
    on_link = ~network.sites["is_junction"].to_numpy()[pieces["site"]]
    piece = piece[~on_link[piece] & (clues["location_type"][piece.index] == "midblock")]
    piece = piece[~_names_both(network, clues.loc[piece.index], pieces["site"].to_numpy()[piece])]
    links, route = np.flatnonzero(on_link), pieces["route"].to_numpy()
    if not len(links):
        return piece[:0]
    start, end, own = pieces["start"].to_numpy(), pieces["end"].to_numpy(), piece.to_numpy()
    around = links[(links.searchsorted(own) - np.array([[1], [0]])).clip(0, len(links) - 1)]
    middle = (start[own] + end[own]) / 2
    gap_m = np.maximum(start[around] - middle, middle - end[around]) / MM_PER_M
    segment = pieces["segment"].to_numpy()
    gap_m[segment[around] == segment[own]] = 0
    gap_m[route[around] != route[own]] = np.inf
    nearest = np.take_along_axis(around, gap_m.argmin(axis=0)[None], axis=0)[0]
    return pd.Series(nearest, piece.index)[gap_m.min(axis=0) <= LINK_WITHIN_M]


def match_crashes(
    network: Network, xy: np.ndarray, crashes: pd.DataFrame, within_m: float
) -> pd.DataFrame:
    """Give each crash to the segment that fits it best; those that fit equally well share it.

    The rows are `crash` (a row of `xy` and `crashes`), `piece`, `share`, `distance_m` and
    `is_doubtful`. `lying_on` is the piece at its position, which differs from `piece` if its record
    moves it into or out of a junction. A crash with no road within reach has no row.
    """
    parts = []
    for first in range(0, max(len(xy), 1), CRASHES_AT_ONCE):
        part = slice(first, first + CRASHES_AT_ONCE)
        rows = _match(network, xy[part], crashes.iloc[part], within_m)
        parts.append(rows.assign(crash=rows["crash"] + first))
    return pd.concat(parts, ignore_index=True)


def _match(
    network: Network, xy: np.ndarray, crashes: pd.DataFrame, within_m: float
) -> pd.DataFrame:
    clues = _clues(crashes)
    if not network.segments["is_motorway"].any():
        clues["road_class"] = UNKNOWN
    rows = _on_segments(network, xy, clues, within_m)
    piece = rows.groupby("crash")["piece"].min()
    site = pd.Series(network.pieces["site"].to_numpy()[piece], piece.index)
    moved = pd.concat(
        [_to_named_junctions(network, xy, clues, site), _off_junctions(network, clues, piece)]
    )
    rows["lying_on"] = rows["piece"]
    is_moved = rows["crash"].isin(moved.index)
    rows.loc[is_moved, "piece"] = moved[rows["crash"][is_moved]].to_numpy(int)
    return rows.assign(share=1 / np.bincount(rows["crash"])[rows["crash"]])
