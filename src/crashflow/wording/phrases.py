"""Items as parts of a sentence: `season=summer` reads "in summer"."""

import re
from collections.abc import Iterable, Sequence

from crashflow.wording.labels import Labels
from crashflow.wording.vocabulary import UNKNOWN, VARIABLES

# In the order of a sentence. The key "" is the pattern for a variable's other levels.
PHRASES = {
    "age_band": {"": "aged {}"},
    "sex": {"": "of {} sex"},
    "role": {
        "driver": "driving",
        "passenger": "travelling as passengers",
        "pedestrian": "on foot",
        "cyclist": "on a bicycle",
    },
    "vehicle_type": {},
    "mode": {"": "involving a {}", "vehicle": "involving only vehicles"},
    "crash_type": {
        "angle": "with an impact at an angle",
        "turning": "with a turning impact",
        "rear_end": "with a rear-end impact",
        "head_on": "with a head-on impact",
        "sideswipe": "with a sideswipe",
        "run_off_road": "with a vehicle running off the road",
        "parked": "involving a parked vehicle",
        "animal": "involving an animal",
        # A crash of another type may involve one too, so these must not read as all that do.
        "pedestrian": "of the type “pedestrian”",
        "cyclist": "of the type “cyclist”",
    },
    "lighting": {
        "daylight": "in daylight",
        "twilight": "in twilight",
        "dawn": "at dawn",
        "dusk": "at dusk",
        "dark_lighted": "in the dark with street lights on",
        "dark_unlighted": "in the dark without street lights",
        "dark_unknown": "in the dark with lighting unknown",
    },
    "season": {"": "in {}"},
    "weekend": {"weekday": "from Monday to Thursday", "weekend": "from Friday to Sunday"},
    "weather": {"": "in {} weather", "rain": "in rain", "severe": "in snow, fog or wind"},
    "location_type": {"intersection": "at an intersection", "midblock": "between intersections"},
    "traffic_control": {
        "signal": "at signals",
        "stop": "at a stop sign",
        "yield": "at a yield sign",
        "roundabout": "at a roundabout",
        "none": "with no traffic control",
    },
    "road_class": {"": "on a {}", "other": "on another class of road"},
    "roadway_type": {
        "": "on a {} road",
        "undivided": "on an undivided road",
        "other": "on another kind of roadway",
    },
    "lanes_band": {"": "on a road with {} lanes", "1": "on a single lane"},
    "surface": {"": "on a {} surface", "other": "on another kind of surface"},
    "speed_band": {"": "with a speed limit of {}"},
    "speed_limit": {"": "with a speed limit of {}"},
    "driver_age_band": {"": "with a driver aged {}"},
    "driver_action": {
        "none": "with no hazardous action by the driver",
        "failed_to_yield": "with a driver who failed to yield",
        "improper": "with an improper action by the driver",
    },
    "alcohol_drugs": {"yes": "with alcohol or drugs involved", "no": "with no alcohol or drugs"},
    "speeding": {"yes": "with speeding recorded", "no": "with no speeding recorded"},
    "hit_and_run": {"yes": "with a driver who left the scene", "no": "with no hit and run"},
    "severity": {"": "with {}"},
}
# A source's own words for these levels fit the same pattern as the vocabulary's.
_ANY_WORDS_FIT = ("age_band", "driver_age_band", "speed_band", "speed_limit")
# An occupant has their own vehicle, and someone walking or cycling the one that struck them.
_IN_A_VEHICLE = {
    "people": "using or struck by",
    "pedestrians": "struck by",
    "cyclists": "struck by",
}
_VEHICLES = {
    "car": "a car",
    "van": "a van",
    "pickup": "a pickup",
    "truck": "a heavy truck",
    "bus": "a bus",
    "motorcycle": "a motorcycle or moped",
    "e_scooter": "an e-scooter",
}
PARTS_OF_A_MODE = frozenset({"crash_type=pedestrian", "crash_type=cyclist"})
"""Crashes of other types involve them too, so these counts would mislead as a headline."""
_OF_THE_CRASH = ("mode", "crash_type")
_IN_OWN_WORDS = {
    "road_class": "on a road of class “{level}”",
    "district": "in the district “{level}”",
}
_SEVERE_ITEMS = ("severity=K|A", "severity=A|K")


def phrase(item: str, labels: Labels, noun: str = "") -> str:
    """Word a `variable=level` item. Words that are the source's or the user's own are quoted."""
    variable, level = item.split("=", 1)
    if item in _SEVERE_ITEMS:
        return f"with a {labels.severe.crashes} outcome"
    if item == "severity=K":
        return "with a fatal outcome"
    if variable == "vehicle_type" and level in _VEHICLES and noun in _IN_A_VEHICLE:
        return f"{_IN_A_VEHICLE[noun]} {_VEHICLES[level]}"
    patterns, words = PHRASES.get(variable, {}), labels.level(variable, level)
    pattern = patterns.get(level, patterns.get(""))
    built_in = VARIABLES[variable].levels.get(level) if variable in VARIABLES else None
    fits = words == built_in or (variable in _ANY_WORDS_FIT and (variable, level) in labels.own)
    if level == UNKNOWN:
        return f"with “{labels.item(item)}”"
    if variable == "shift" and (hours := re.fullmatch(r"(\w+) (\(.+\))", words)):
        return f"{'at' if level == 'night' else 'in the'} {hours[1].lower()} {hours[2]}"
    of_people = variable in _OF_THE_CRASH and noun not in ("", "crashes", "cases")
    in_a_crash = "in a crash " if of_people else ""
    if pattern and fits and (variable, "") not in labels.own:
        return in_a_crash + pattern.format(words.lower())
    if variable == "crash_type" and (variable, "") not in labels.own:
        return f"{in_a_crash}of the type “{words.lower()}”"
    return _IN_OWN_WORDS.get(variable, "with “{item}”").format(item=labels.item(item), level=words)


def listed(words: Iterable[str]) -> str:
    """Join words as in `a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def phrases(items: Iterable[str], labels: Labels, noun: str = "") -> str:
    """Word several items as one list."""
    order = {variable: place for place, variable in enumerate(PHRASES)}
    ordered = sorted(items, key=lambda item: (order.get(item.split("=")[0], len(order)), item))
    return listed(phrase(item, labels, noun) for item in ordered)


def severe_words(labels: Labels, noun: str) -> str:
    """Word death and serious injury so that it follows "were", for rows called `noun`."""
    return labels.severe.crashes if noun in ("crashes", "cases") else labels.severe.people


def predicate(item: str, labels: Labels, noun: str) -> str:
    """Word an item so that it follows a plural: "were in daylight", "had serious injury"."""
    if item in _SEVERE_ITEMS:
        return f"were {severe_words(labels, noun)}"
    if item == "severity=K":
        return "were fatal" if noun in ("crashes", "cases") else "were killed"
    words = phrase(item, labels, noun)
    return f"had {words.removeprefix('with ')}" if words.startswith("with ") else f"were {words}"


def variable_names(variables: Iterable[str], labels: Labels) -> str:
    """List variables in the middle of a sentence, each label once."""
    names = map(labels.variable, variables)
    # A name that starts with two capitals, such as "BAC", keeps them.
    return listed(dict.fromkeys(n if n[:2].isupper() else n[:1].lower() + n[1:] for n in names))


def allowing_for(variables: Sequence[str], labels: Labels) -> str:
    """Say what a comparison was adjusted for."""
    if not len(variables):
        return "is not adjusted for any other variable"
    return f"stands after allowing for {variable_names(variables, labels)}"
