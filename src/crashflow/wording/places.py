"""Words that the analyses of places and their sections share."""

import pandas as pd

from crashflow.wording.labels import Labels

_GROUPS = {
    "all": "crashes",
    "injury": "fatal or injury crashes",
    "pedestrian": "pedestrian crashes",
    "cyclist": "cyclist crashes",
    "vehicle": "vehicle-only crashes",
}
_PROBLEMS = {
    "mode=pedestrian": "involved a pedestrian",
    "mode=cyclist": "involved a cyclist",
    "lighting=dark": "happened in the dark",
    "lighting=dark_unlighted": "happened in the dark without street lights",
    "surface=wet": "happened on a wet road",
    "surface=slippery": "happened on snow, ice or another slippery surface",
    "speeding=yes": "involved speeding",
    "alcohol_drugs=yes": "involved alcohol or drugs",
    "driver_action=failed_to_yield": "involved a driver who failed to yield",
    "driver_age_band=under_25": "involved a driver under 25",
    "driver_age_band=over_64": "involved a driver aged 65 or older",
    "age_band=up_to_18": "hurt most someone aged 18 or younger",
    "age_band=over_64": "hurt most someone aged 65 or older",
    "manoeuvre=left": "involved a left turn",
    "manoeuvre=right": "involved a right turn",
    "manoeuvre=u_turn": "involved a U-turn",
    "vehicle_type=motorcycle": "involved a motorcycle or moped",
    "vehicle_type=truck": "involved a heavy truck",
}
MOST_SHOWN = 5


def group_words(group: str, labels: Labels) -> str:
    """Word a group of crashes, such as `severe`, by what the source records."""
    return f"{labels.severe.crashes} crashes" if group == "severe" else _GROUPS[group]


def problem_words(item: str, labels: Labels) -> str:
    """Word a diagnosed circumstance so that it follows `crashes`."""
    variable, _, level = item.partition("=")
    if variable == "crash_type":
        return f"were of the type “{labels.level(variable, level).lower()}”"
    return _PROBLEMS[item]


def shown_places(places: pd.DataFrame) -> pd.DataFrame:
    """Return the diagnosed places that the report shows one by one, each with its `anchor`."""
    places = places.assign(anchor=[f"diagnosis-{row + 1}" for row in range(len(places))])
    return places[places["asked"] | (places.index < MOST_SHOWN)]


def riskiest_hours(forecast: pd.DataFrame, hotspots: pd.DataFrame) -> pd.DataFrame:
    """Return the forecast's first hours: `times` the usual, and the hotspot most at risk then."""
    hours = forecast.assign(usual=forecast["expected"] / forecast["times_usual"])
    hours = hours.groupby(["date", "hour"])
    sums = hours[["expected", "usual"]].sum().nlargest(MOST_SHOWN, "expected")
    peaks = forecast.loc[hours["expected"].idxmax()[sums.index]]
    times = (sums["expected"] / sums["usual"]).to_numpy()
    peaks = peaks.assign(times=times, one_in=1 / peaks["probability"])
    return peaks.merge(hotspots[["hotspot_id", "name"]])


def real_moves(places: pd.DataFrame) -> int:
    """Count the places that entered a list with a clear rise, or left it with a clear fall."""
    rose = places["crashes_since"] > places["expected_since"]
    agrees = places["status"] == rose.map({True: "entered", False: "left"})
    return int((places["beyond_chance"] & agrees).sum())
