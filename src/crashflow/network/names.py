"""Names for junctions and corridors, from the streets that meet there."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from crashflow.network.segments import Network
from crashflow.network.streets import street_key
from crashflow.wording.vocabulary import UNKNOWN

LANDMARK_STEPS = np.array([0, -1, -2, 1, 2, -3, 3, -4, 4, -5, 5, -6, 6])
"""Pieces inward from a corridor's end to try for a cross street: first those that enclose it."""
NEAR_M = 1000
SIDES = np.array(["east", "north", "west", "south"])
ASSET_CODE = re.compile(r"[A-Z]\d+ .*[A-Z]\d+")
"""Such as `HWY417 IC123 RAMP62`, by which no reader finds a place."""
LOST_LETTER = "\ufffd"


def with_lost_letters(names: pd.Series, recorded: pd.Series) -> pd.Series:
    """Mend names whose accents a file has lost, where the `recorded` streets spell them one way."""
    damaged = names[names.str.contains(LOST_LETTER, na=False)].unique()
    if not len(damaged):
        return names
    spellings = " ".join(recorded.dropna().unique()).lower()

    def mended(word: re.Match) -> str:
        pattern = word[0].lower().replace(LOST_LETTER, r"\w")
        fits = set(re.findall(rf"\b{pattern}\b", spellings))
        if len(fits) != 1:
            return word[0]
        fit = fits.pop()
        fit = fit.upper() if word[0].isupper() else fit.capitalize()
        return "".join(
            new if old == LOST_LETTER else old for old, new in zip(word[0], fit, strict=False)
        )

    lost = rf"\w*{LOST_LETTER}[\w{LOST_LETTER}]*"
    return names.replace({name: re.sub(lost, mended, name) for name in damaged})


def told_apart(names: pd.Series, x: pd.Series, y: pd.Series) -> pd.Series:
    """Add its side, such as `(north)`, or else a number, to each name that several places have."""
    twice = names.duplicated(keep=False) & names.notna()
    alike = names[twice]
    east, north = (v[twice] - v[twice].groupby(alike).transform("mean") for v in (x, y))
    side = np.rint(np.arctan2(north, east) / (np.pi / 2)).astype(int) % 4
    sided = alike + " (" + pd.Series(SIDES[side], alike.index, "str") + ")"
    number = (east + north).groupby(alike).rank(method="first").astype(int).astype("str")
    still_twice = sided.duplicated(keep=False).groupby(alike).transform("any")
    return names.mask(twice, sided.mask(still_twice, alike + " (no. " + number + ")"))


class Namer:
    def __init__(self, network: Network, piece_crashes: np.ndarray) -> None:
        """`piece_crashes` decides which street of a junction is named first."""
        self._network, self._weight = network, piece_crashes
        self._site, self._route, self._segment = (
            network.pieces[name].to_numpy() for name in ("site", "route", "segment")
        )
        self._by_site = np.argsort(self._site, kind="stable")
        self._site_starts = np.append(0, np.bincount(self._site).cumsum())
        self._name, self._class = (
            network.segments[name].to_numpy(object, na_value="") for name in ("name", "road_class")
        )

    def pieces_of(self, sites: np.ndarray) -> np.ndarray:
        """Return the pieces of road that make up these sites."""
        starts = self._site_starts
        return np.concatenate([self._by_site[starts[site] : starts[site + 1]] for site in sites])

    def _busiest_first(self, values: np.ndarray, pieces: np.ndarray) -> list[str]:
        weights: dict[str, float] = {}
        for value, weight in zip(values[self._segment[pieces]], self._weight[pieces], strict=True):
            weights[value] = weights.get(value, 0) + weight
        return sorted(filter(None, weights), key=lambda value: (-weights[value], value))

    def road_class(self, pieces: np.ndarray) -> str:
        """Return the class of the busiest of these pieces."""
        return self._busiest_first(self._class, pieces)[0]

    def _unnamed(self, pieces: np.ndarray) -> str:
        kind = self.road_class(pieces)
        return "unnamed road" if kind == UNKNOWN else f"unnamed road ({kind})"

    def _streets(self, pieces: np.ndarray) -> list[str]:
        """Return the names on these pieces, busiest first, and one for each street."""
        names = self._busiest_first(self._name, pieces)
        return list(pd.Series(names, map(street_key, names)).groupby(level=0, sort=False).first())

    @cached_property
    def _arms(self) -> pd.DataFrame:
        """Each site's named streets, busiest first: `site`, `street`, `name` and `place`."""
        segments = self._network.segments
        arms = segments[["street", "name"]].iloc[self._segment]
        arms = arms.assign(
            site=self._site, weight=self._weight * ~segments["is_slip"].to_numpy()[self._segment]
        )
        arms = arms.dropna().groupby(["site", "street"], as_index=False)
        arms = arms.agg(name=("name", "first"), weight=("weight", "sum"))
        arms = arms.sort_values(["site", "weight"], ascending=[True, False], kind="stable")
        return arms.assign(place=arms.groupby("site").cumcount())

    def street_lists(self) -> pd.Series:
        """Return each site's names and road numbers, parted by `;`."""
        both = self._network.segments[["name", "number"]].iloc[self._segment].set_axis(self._site)
        names = pd.concat([both["name"], both["number"]]).dropna().rename("name").reset_index()
        names = names.drop_duplicates()
        lists = (names["name"] + ";").groupby(names["index"]).sum().str[:-1]
        return lists.reindex(self._network.sites.index)

    def _between(self, first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
        """Return `, between A and B` for each site: the next cross streets on its route."""
        street = self._network.segments["street"].to_numpy()[self._segment]
        one, other = first.reindex(self._site), second.reindex(self._site)
        crossing = one["name"].mask(one["street"] == street, other["name"].array)
        crossing = crossing.mask(crossing.str.contains(ASSET_CODE.pattern, na=False))
        at_junction = self._network.sites["is_junction"].to_numpy()[self._site]
        along = crossing.where(at_junction).reset_index(drop=True).groupby(self._route)
        behind, ahead = along.ffill(), along.bfill()
        words = (", between " + behind + " and " + ahead).where(behind != ahead)
        words = words.fillna(", near " + behind.fillna(ahead)).fillna("")
        return words.groupby(self._site).first()

    @cached_property
    def site_names(self) -> pd.Series:
        """Every site's name, or none if its roads have none. No two junctions share one."""
        sites = self._network.sites
        first, second = (
            self._arms[self._arms["place"] == place].set_index("site").reindex(sites.index)
            for place in (0, 1)
        )
        junctions = (first["name"] + " at " + second["name"]).fillna("Junction on " + first["name"])
        pair = np.sort([first["street"].fillna(-1), second["street"].fillna(-1)], axis=0)
        # Two meetings of the same streets get one name first, whichever is busier at each.
        junctions = junctions.where(sites["is_junction"]).groupby(list(pair)).transform("first")
        junctions = told_apart(junctions.where(sites["is_junction"]), sites["x"], sites["y"])
        links = first["name"].str.replace(r"^(\d+)$", r"Route \1", regex=True) + self._between(
            first, second
        )
        return junctions.where(sites["is_junction"], links)

    def junction(self, site: int) -> str:
        """Name a junction by its streets, else by a street near it."""
        pieces = self.pieces_of(np.array([site]))
        streets = self._streets(pieces)
        nameless = pieces[self._name[self._segment[pieces]] == ""]
        if not streets:
            return f"Junction on an {self._unnamed(pieces)}{self._near(site)}"
        if len(streets) == 1 and len(nameless):
            return f"{streets[0]} at an {self._unnamed(nameless)}"
        return self.site_names[site]

    def _landmark(self, end: int, inward: int, own: list[str]) -> str:
        """Return the cross street nearest to a corridor's end, on its route."""
        pieces = (end + inward * LANDMARK_STEPS).clip(0, len(self._site) - 1)
        for site in pd.unique(self._site[pieces[self._route[pieces] == self._route[end]]]):
            for street in self._busiest_first(self._name, self.pieces_of(np.array([site]))):
                if street_key(street) not in map(street_key, own) and not ASSET_CODE.search(street):
                    return street
        return ""

    def corridor(self, pieces: np.ndarray) -> str:
        """Name a corridor by its street, and the streets at or near its ends."""
        own = self._busiest_first(self._name, pieces)
        street = own[0] if own else "U" + self._unnamed(pieces)[1:]
        title = f"Route {street}" if street.isdigit() else street
        ends = [self._landmark(pieces[0], 1, own), self._landmark(pieces[-1], -1, own)]
        named = list(dict.fromkeys(filter(None, ends)))
        if len(named) == 2:
            return f"{title}, from {named[0]} to {named[1]}"
        if named:
            return f"{title}, near {named[0]}"
        return title + self._near(self._site[pieces[len(pieces) // 2]], street)

    def _near(self, site: int, own: str = "") -> str:
        """Return `, near` and the closest other named street, for a place that meets none."""
        xy = self._network.sites[["x", "y"]].to_numpy()
        close = np.flatnonzero((np.abs(xy - xy[site]) < NEAR_M).all(axis=1))
        close = close[np.linalg.norm(xy[close] - xy[site], axis=1).argsort(kind="stable")]
        streets = self._name[self._segment[self.pieces_of(close)]]
        known = (one for one in streets if one not in ("", own) and not ASSET_CODE.search(one))
        return next((f", near {street}" for street in known), "")
