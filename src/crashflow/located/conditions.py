"""What sets a place's crashes apart: conditions that are over-represented, and a trend."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from crashflow.results.schema import columns
from crashflow.results.tables import typed
from crashflow.stats.significance import FALSE_DISCOVERY_RATE, fisher_greater, q_values
from crashflow.tables.lookup import find
from crashflow.wording.labels import Labels
from crashflow.wording.vocabulary import UNKNOWN, VARIABLES

CRASH_CONDITIONS = (
    "mode", "crash_type", "lighting", "weather", "surface", "alcohol_drugs", "speeding", "weekend",
    "season",
)  # fmt: skip
PERSON_CONDITIONS = ("age_band", "driver_age_band", "driver_action")
ROAD_ATTRIBUTES = ("road_class", "location_type", "speed_band", "roadway_type", "lanes_band")
LEAST_CRASHES = 3
LEAST_RATIO = 1.25
MOST_LISTED = 3
NOTHING_TO_ACT_ON = {
    "mode=vehicle", "weather=clear", "weather=other", "surface=dry", "surface=other",
    "alcohol_drugs=no", "driver_action=none", "driver_age_band=25_to_64", "age_band=31_to_64",
    "speeding=no", "crash_type=other", "crash_type=pedestrian", "crash_type=cyclist",
}  # fmt: skip
"""Conditions that call for no measure, or that `mode` already gives."""
COLUMNS = columns("place: int, item: str, count known: int, usual_share q_value: float")


def with_worst_hurt(crashes: pd.DataFrame, persons: pd.DataFrame) -> pd.DataFrame:
    """Add the conditions of each crash's worst hurt person."""
    wanted = [name for name in PERSON_CONDITIONS if name in persons and name not in crashes]
    severity = pd.Categorical(persons["severity"], list(VARIABLES["severity"].levels)).codes
    # Among people hurt alike, their own levels decide, and never the order of the rows.
    ties = [pd.factorize(persons[name], sort=True)[0] for name in wanted]
    order, crash = np.lexsort([*ties, severity]), find(crashes["crsh_id"], persons["crsh_id"])
    order = order[~pd.Series(crash[order]).duplicated().to_numpy() & (crash[order] >= 0)]
    worst = persons[wanted].iloc[order].set_axis(crash[order])
    return crashes.reset_index(drop=True).join(worst)


def _counts(values: pd.Series, place: np.ndarray, places: int) -> pd.DataFrame:
    """Count known levels by place. The last row holds the crashes that are at no place."""
    codes, levels = pd.factorize(values.mask(values == UNKNOWN), sort=True)
    row = np.where(place < 0, places, place)[codes >= 0]
    cells = np.bincount(row * len(levels) + codes[codes >= 0], minlength=(places + 1) * len(levels))
    return pd.DataFrame(cells.reshape(places + 1, len(levels)), columns=list(levels))


def over_represented(crashes: pd.DataFrame, place: np.ndarray, places: int) -> pd.DataFrame:
    """Test each condition at each place against all the other crashes, strongest first.

    `place` numbers each crash's place from 0, with -1 for none. Fisher's one-sided p is
    corrected over every place and condition.
    """
    tests = [typed(COLUMNS)]
    for variable in filter(crashes.__contains__, (*CRASH_CONDITIONS, *PERSON_CONDITIONS)):
        counts = _counts(crashes[variable], place, places)
        known, everywhere = counts.sum(axis=1).to_numpy(), counts.to_numpy().sum()
        for level, column in counts.items():
            item, count, total = f"{variable}={level}", column.to_numpy(), column.sum()
            at = np.flatnonzero((known[:-1] >= LEAST_CRASHES) & (known[:-1] < everywhere))
            if item in NOTHING_TO_ACT_ON or not len(at):
                continue
            p_value = fisher_greater(count[at], known[at], total, everywhere)
            usual = (total - count[at]) / (everywhere - known[at])
            values = (at, item, count[at], known[at], usual, p_value)
            tests.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    table = pd.concat(tests, ignore_index=True)
    table["q_value"] = q_values(table["q_value"].to_numpy())
    found = (
        (table["q_value"] <= FALSE_DISCOVERY_RATE)
        & (table["count"] >= LEAST_CRASHES)
        & (table["count"] >= LEAST_RATIO * table["known"] * table["usual_share"])
    )
    return table[found].sort_values(["place", "q_value"], kind="stable", ignore_index=True)


def in_words(conditions: pd.DataFrame, labels: Labels, places: int) -> pd.Series:
    """Word each place's strongest conditions, as in `Surface: Wet (9 of 20; elsewhere 15%)`."""
    top = conditions.groupby("place").head(MOST_LISTED)
    words = [
        f"{labels.item(item)} ({count:,} of {known:,}; elsewhere {usual:.0%})"
        for _, item, count, known, usual, _ in top.itertuples(index=False)
    ]
    joined = pd.Series(words, top["place"], dtype="str").groupby(level=0).agg(". ".join)
    return joined.reindex(range(places), fill_value="").astype("str")


def commonest(values: pd.Series, place: np.ndarray, least_share: float = 0) -> pd.Series:
    """Return the commonest known value at each place that has one this common."""
    values = values[place >= 0].astype("str").str.strip()
    shares = (
        values.mask(values.isin(["", UNKNOWN]))
        .groupby(place[place >= 0])
        .value_counts(normalize=True, sort=False)
    )
    shares = shares[shares >= least_share].sort_index().sort_values(ascending=False, kind="stable")
    best = shares.index.to_frame(index=False, name=["place", "value"]).drop_duplicates("place")
    return best.set_index("place")["value"]


def trends(year: pd.Series, place: np.ndarray, places: int) -> np.ndarray:
    """Say whether each place's share of all crashes is `rising`, `falling` or `steady`."""
    if year.nunique() < 3 or not places:
        return np.full(places, UNKNOWN)
    late = ((year - year.mean()) / year.std(ddof=0)).to_numpy(float)
    crashes = np.bincount(place + 1, minlength=places + 1)[1:]
    z = np.bincount(place + 1, late, places + 1)[1:] / np.sqrt(crashes.clip(1))
    changing = q_values(2 * ndtr(-np.abs(z))) <= FALSE_DISCOVERY_RATE
    return np.select([~changing, z > 0], ["steady", "rising"], "falling")
