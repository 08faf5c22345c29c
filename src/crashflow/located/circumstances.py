"""The circumstances of a crash that an engineer can act on, as `variable=level` items."""

import numpy as np
import pandas as pd

from crashflow.tables.lookup import find
from crashflow.wording.vocabulary import UNKNOWN

UNIT_COLUMNS = ("crsh_id", "unit_id", "vehicle_type", "direction", "manoeuvre")
_LEVELS = {
    "mode": "pedestrian cyclist",
    "crash_type": "angle turning rear_end head_on sideswipe run_off_road parked animal",
    "lighting": "dark dark_unlighted",
    "surface": "wet slippery",
    "speeding": "yes",
    "alcohol_drugs": "yes",
    "driver_action": "failed_to_yield",
    "driver_age_band": "under_25 over_64",
    "age_band": "up_to_18 over_64",
}
_OF_ANY_UNIT = {"manoeuvre": "left right u_turn", "vehicle_type": "motorcycle truck"}
ITEMS = tuple(
    f"{variable}={level}"
    for variable, levels in (_LEVELS | _OF_ANY_UNIT).items()
    for level in levels.split()
)
"""`lighting=dark` is any darkness. A manoeuvre or a vehicle's type is that of any unit."""


def _is_level(values: pd.Series, level: str) -> np.ndarray:
    """Return 1 or 0 for each value, and NaN where it is unknown."""
    codes, names = pd.factorize(values)
    names = names.astype("str")
    matches = names.str.startswith("dark") if level == "dark" else names == level
    unknown = (names == UNKNOWN) | ((names == "dark_unknown") & (level == "dark_unlighted"))
    return np.append(np.where(unknown, np.nan, matches), np.nan).astype("float32")[codes]


def circumstances(crashes: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each of `ITEMS` that the records have: 1, 0, or NaN for unknown."""
    found = {}
    for variable in filter(crashes.__contains__, _LEVELS):
        for level in _LEVELS[variable].split():
            found[f"{variable}={level}"] = _is_level(crashes[variable], level)
    crash = find(crashes["crsh_id"], units["crsh_id"])
    for variable in filter(units.__contains__, _OF_ANY_UNIT):
        for level in _OF_ANY_UNIT[variable].split():
            of_crash = np.full(len(crashes) + 1, np.nan, "float32")
            np.fmax.at(of_crash, crash, _is_level(units[variable], level))
            found[f"{variable}={level}"] = of_crash[:-1]
    met = {item: values for item, values in found.items() if (values > 0).any()}
    return pd.DataFrame(met, crashes.index, copy=False)
