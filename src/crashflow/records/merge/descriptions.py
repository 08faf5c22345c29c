"""What later steps are told about the records' columns: their roles and their labels."""

from collections.abc import Collection, Mapping
from itertools import chain

import pandas as pd

from crashflow.config.fields import VEHICLE_TYPES
from crashflow.config.layouts import Layout
from crashflow.context import calendar
from crashflow.records.merge.canonical import LEADING, WORKING, is_text
from crashflow.records.merge.columns import IDS
from crashflow.records.merge.open_variables import is_standard
from crashflow.wording.labels import NO_SERIOUS_LEVEL, Labels
from crashflow.wording.vocabulary import BANDINGS

_OUTCOMES = ("severity", "killed", "seriously_injured", "serious_adjusted")
_NOT_FEATURES = (
    *IDS, "year", "date", "minute", "longitude", "latitude", "severity_method"
)  # fmt: skip
_DERIVED = (
    ("date", "weekend season"),
    ("month", "season"),
    ("day", "weekend"),
    ("speed_limit_kmh", "speed_limit_mph"),
    ("speed_limit_mph", "speed_limit"),
    ("birth_year", "driver_age"),
    ("age", "driver_age"),
    ("action", "driver_action"),
    ("severity", "killed seriously_injured"),
    *((banding.source, name) for name, banding in BANDINGS.items()),
)
_NUMBER_LABELS = {
    "hour": "Hour of day",
    "age": "Age (years)",
    "driver_age": "Driver's age (years)",
    "lanes": "Number of lanes",
    "speed_limit_mph": "Speed limit (mph)",
    "speed_limit_kmh": "Speed limit (km/h)",
    "temperature_c": "Temperature (°C)",
    "precipitation_mm": "Precipitation (mm)",
    "flow_vph": "Traffic flow (vehicles an hour)",
    "traffic_speed_kmh": "Traffic speed (km/h)",
    "headway_s": "Headway (s)",
}
_KMH_LABELS = {
    ("speed_band", "under_45"): "Up to 70 km/h",
    ("speed_band", "45_to_65"): "75 to 105 km/h",
    ("speed_band", "over_65"): "110 km/h or more",
}


def possible_columns(layout: Layout) -> list[str]:
    """Return the columns that the layout can yield, before any context."""
    names = {*chain(*LEADING.values()), *layout.declared(), "crash_severity"}
    for source, derived in _DERIVED:
        if source in layout.declared() or source in names - {"date", "age", "severity"}:
            names.update(derived.split())
    return sorted(names - {*WORKING, "time", "day", "x", "y", "birth_year"})


def column_roles(tables: Mapping[str, pd.DataFrame], layout: Layout) -> pd.DataFrame:
    """Say of each column whether it follows from the outcome, and whether a model may use it."""
    values = [pair for table in layout.tables.values() for pair in table.every_value()]
    marked = {*_OUTCOMES, *(name for name, value in values if value.follows_outcome)}
    is_metric = layout.speed_unit() == "km/h"
    unfit = {*_NOT_FEATURES, "speed_limit_mph"} if is_metric else set(_NOT_FEATURES)
    if layout.casualties_only and (tables["crashes"]["severity"] == "O").any():
        # Someone walking or cycling is then on record only if hurt.
        marked |= {"mode"} - layout.declared().keys()
    if "mode" in marked and is_standard(tables["crashes"], "crash_type"):
        marked.add("crash_type")
    if is_standard(tables["units"], "direction"):
        unfit.add("direction")
    rows = [
        (table, name, name in marked, name not in marked | unfit and not is_text(kind))
        for table, frame in tables.items()
        for name, kind in frame.dtypes.items()
    ]
    return pd.DataFrame(rows, columns=["table", "column", "follows_outcome", "feature"])


def source_labels(layout: Layout, crashes: pd.DataFrame, severities: Collection[str]) -> Labels:
    """Return the layout's own words for its variables and levels."""
    declared = layout.declared()
    own = {("vehicle_type", level): label for level, label in VEHICLE_TYPES.items()}
    own |= {(name, ""): label for name, label in _NUMBER_LABELS.items()}
    own |= {key: label for key, label in calendar.LABELS.items() if key[0] not in declared}
    own |= _KMH_LABELS if "speed_limit_kmh" in declared else {}
    if "speed_limit" in crashes.select_dtypes("category"):
        limits = filter(str.isdigit, crashes["speed_limit"].cat.categories)
        if {"speed_limit_mph", "speed_limit_kmh"} & declared.keys():
            own |= {("speed_limit", limit): f"{limit} {layout.speed_unit()}" for limit in limits}
    if not {"A", "C"} & set(severities):
        own |= {(name, "B"): "Injured" for name in ("severity", "crash_severity")}
    own |= {(name, ""): value.label for name, value in declared.items() if value.label}
    labels = {"crash_severity": layout.labels.get("severity", {}), **layout.labels}
    own |= {(name, level): text for name, texts in labels.items() for level, text in texts.items()}
    return Labels(own if "A" in severities or not severities else own | NO_SERIOUS_LEVEL)
