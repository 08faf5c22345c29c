"""The part of the screening's section on kinds of junction and road."""

from typing import Any

import pandas as pd

from crashflow.report.builder import Headers, SectionBuilder, pick
from crashflow.wording.places import group_words
from crashflow.wording.vocabulary import UNKNOWN

MOST_PLACES = 500
HEADERS: Headers = {
    "description": "Kind of place",
    "kind": "Among",
    "size_share": ("Share of junctions, or of road", ".1%"),
    "crash_share": ("Share of their crashes", ".1%"),
    "ratio": ("Times its share", ".1f"),
    "without_crash": "Sites with none yet",
    "among": "Sites",
    "out_of": ("Out of", ",.0f"),
    "sites": "Count of sites",
    "observed": ("Crashes of any severity", ",.0f"),
    "foreseen": ("Expected", ",.2f"),
}
CONTROLS = {"signal": "junction with signals", "roundabout": "roundabout"}
AMONG = {"all": "All", "without_crash": "With none in the earlier years"}


def _class_words(road_class: str) -> str:
    return f"class {road_class}" if road_class.isdigit() else road_class


def _described(kind: Any) -> str:
    if kind.kind == "junction":
        classes = (
            ""
            if kind.road_class == UNKNOWN
            else f": {_class_words(kind.road_class)} with {_class_words(str(kind.minor_class))}"
        )
        arms = "Four-arm or larger" if kind.four_arms else "Three-arm"
        return f"{arms} {CONTROLS.get(kind.control, 'junction')}{classes}"
    traits = [_class_words(kind.road_class)] * (kind.road_class != UNKNOWN)
    traits += [f"limit {kind.speed_limit}"] * pd.notna(kind.speed_limit)
    return f"{'Divided road' if kind.divided else 'Road'}: {', '.join(traits)}".removesuffix(": ")


def add_systemic_risk(builder: SectionBuilder, summary: pd.Series) -> None:
    """Add the kinds that stand out, their back-test, and their places that had no such crash."""
    group, kinds = summary["ranked_by"], builder.read("kinds").query("focus")
    noun = group_words(group, builder.labels)
    headers = {**HEADERS, "crashes": (noun.capitalize(), ",.0f")}
    builder.heading("Systemic risk")
    if kinds.empty:
        builder.note(f"No kind of junction or road clearly holds twice its share of the {noun}.")
    else:
        kinds = kinds.assign(description=list(map(_described, kinds.itertuples())))
        builder.table(
            "kinds",
            f"Kinds of place that hold at least twice their share of the {noun}",
            pick(kinds, "description sites size_share crashes crash_share ratio without_crash"),
            "Junctions are compared by their number, and the roads between by their length. Busier "
            "kinds have more for their traffic alone; a low-cost measure there still meets more.",
            headers=headers,
        )
        expected = "expected" if group == "all" else f"expected_{group}"
        wanted = ["name", "kind_id", "observed", "ranked", expected, "longitude", "latitude"]
        sites = builder.results.columns("screening/sites", wanted).query("ranked == 0")
        sites = sites.merge(kinds[["kind_id", "description"]]).nlargest(MOST_PLACES, expected)
        builder.table(
            "kinds-places",
            f"Places of those kinds with no {noun} yet",
            pick(
                sites.assign(foreseen=sites[expected]),
                "name description observed foreseen longitude latitude",
            ),
            f"Those that can expect most {noun} in such a period come first.",
            headers=headers,
            page_rows=20,
            folded=True,
        )
    if len(tested := builder.read("kinds_backtest")):
        tested = tested.assign(
            among=tested["among"].map(AMONG),
            kind=tested["kind"].str.title() + "s",
            out_of=tested["crashes"] / tested["crash_share"],
        )
        builder.table(
            "kinds-backtest",
            f"The kinds that stood out before {summary['test_from']}, in the later years",
            pick(tested, "kind among sites size_share crashes out_of crash_share"),
            headers=headers,
            folded=True,
        )
