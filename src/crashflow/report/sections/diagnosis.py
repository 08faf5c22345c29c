"""The diagnosis: every place's toll and problems, then the first and the named ones in detail."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.report.charts.collisions import collision_diagram, collision_groups
from crashflow.results.folder import Results
from crashflow.wording.labels import Labels
from crashflow.wording.places import group_words, shown_places
from crashflow.wording.vocabulary import UNKNOWN, VARIABLES

MOST_PROBLEMS_LISTED = 3
TOLL = "crashes injury severe killed pedestrian cyclist"


def _profile(rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """Return one place's counts, less the variables of which nothing is known."""
    parts = []
    for variable in ("year", "severity", "mode", "crash_type"):
        part = rows[rows["variable"] == variable]
        if variable == "severity":
            order = pd.Index(list(VARIABLES["severity"].levels))
            part = part.iloc[order.get_indexer(part["level"]).argsort()]
        elif variable != "year":
            part = part.sort_values("crashes", ascending=False)
        parts.append(part if (part["level"] != UNKNOWN).any() else part[:0])
    return pd.concat(parts)


class _Diagnosis(SectionBuilder):
    def __init__(self, results: Results, study: Study) -> None:
        super().__init__(results, study, "diagnosis")
        self.words = {"among": lambda group: group_words(group, self.labels).capitalize()}
        self.headers = {
            "name": "Place",
            "listed": "Listed as",
            "injury": "Fatal or injury",
            "severe": self.labels.severe.crashes.capitalize(),
            "killed": "People killed",
            "cyclist": "With a cyclist",
            "problems": "More than at similar places",
            "item": "Circumstance",
            "count": "Crashes with it",
            "known": "Of",
            "expected": ("At similar places", ",.1f"),
            "variable": "By",
            "crsh_id": "Crash",
            "hour": ("Hour", "d"),
        }
        self.places, self.problems = self.read("places"), self.read("problems")

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.places[["place_id", "name"]].merge(table)

    def overview(self, period: str) -> None:
        places, first = self.places, self.problems.groupby("place_id").head(MOST_PROBLEMS_LISTED)
        words = [
            f"{self.labels.item(row.item)} ({row.count:,} of {row.known:,}"
            f"{' severe' * (row.among == 'severe')}; usual {row.expected:,.1f})"
            for row in first.itertuples()
        ]
        problems = pd.Series(words, first["place_id"], "str").groupby(level=0).agg(". ".join)
        rows = places.assign(
            listed=places["source"].str.title() + (" " + places["rank"].astype("str")).fillna(""),
            problems=places["place_id"].map(problems).fillna(""),
        )
        self.table(
            "places",
            f"The diagnosed places, {period}",
            pick(rows, f"listed name {TOLL} problems"),
            "Similar places are junctions, or roads between them, of the same class and control. "
            "About one listed problem in twenty may be chance. The workbook lists the crashes."
            + self.road_users_remark(),
        )
        tests = pick(self.named(self.problems), "name item among count known expected q_value")
        self.table("problems", "Every over-represented circumstance", tests, page_rows=0)
        crashes = self.named(self.read("crashes")).drop(columns="place_id")
        crashes["date"] = crashes["date"].dt.strftime("%Y-%m-%d")
        for name in ("severity", "mode", "crash_type", "lighting", "surface"):
            crashes[name] = crashes[name].map(
                {one: self.labels.level(name, one) for one in crashes[name].unique()}
            )
        self.table("crashes", "The crashes at each diagnosed place", crashes, page_rows=0)

    def place(self, place: Any) -> None:
        exhibit = place.anchor.removeprefix("diagnosis-")

        def own(table: str) -> pd.DataFrame:
            rows = self.read(table)
            return rows[rows["place_id"] == place.place_id]

        self.heading(place.name, exhibit)
        self.tiles(
            {
                "Crashes": f"{place.crashes:,}",
                "Fatal or injury": f"{place.injury:,}",
                self.labels.severe.crashes.capitalize(): f"{place.severe:,}",
                "People killed": f"{place.killed:,}",
            }
        )
        if place.severe_pedestrian or place.severe_cyclist:
            counts = [
                [f"A {mode}", *(getattr(place, part + mode) for part in ("", "severe_", "killed_"))]
                for mode in ("pedestrian", "cyclist")
            ]
            rows = pd.DataFrame(counts, columns=["involving", "crashes", "severe", "killed"])
            self.table(
                f"{exhibit}-users",
                f"{place.name}: people walking or cycling",
                rows,
                self.road_users_remark(),
            )
        if len(problems := own("problems")):
            rows = pick(problems, "item among count known expected q_value")
            self.table(f"{exhibit}-problems", f"{place.name}: more than at similar places", rows)
        if place.crashes:
            rows = pick(
                _profile(own("profiles"), self.labels), "variable level crashes injury severe"
            )
            self.table(
                f"{exhibit}-profile",
                f"{place.name}: its crashes",
                rows,
                self.partial_years_remark(),
                folded=True,
            )
        if len(groups := collision_groups(own("movements"))):
            streets = own("arms").set_index("side")["street"].fillna("").to_dict()
            severe = "severe" if self.labels.records_serious else "fatal"
            self.figure(
                f"{exhibit}-diagram",
                f"{place.name}: collision diagram",
                collision_diagram(groups, streets, severe),
                f"It shows {groups['crashes'].sum():,} of the {place.crashes:,} crashes: the most "
                "harmful kinds on each approach. Arrows are the first two units, straight where no "
                "turn is recorded, and dashed for people on foot or by bicycle. Orange kinds "
                f"include a {self.labels.severe.crashes} crash, and grey ones no injury. It is not "
                "to scale. Where only one unit is on record, it may have hit a pedestrian (ped.). "
                "Under each count are those with an injury (inj.).",
            )


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the diagnosis, if any place has one."""
    if "diagnosis/findings" not in results:
        return
    builder = _Diagnosis(results, study)
    if len(builder.places):
        builder.overview(builder.read("summary")["period"].iloc[0])
        for place in shown_places(builder.places).itertuples():
            builder.place(place)
    yield builder.section("Diagnosis of places", "findings")
