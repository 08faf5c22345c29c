"""Network screening: the list to fund, the high-injury network, and the evidence for both."""

from collections.abc import Iterator
from typing import Any

import geopandas as gpd
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import Headers, pick
from crashflow.report.charts.maps import HOW_TO_USE
from crashflow.report.charts.screening import (
    RANKINGS,
    backtest_chart,
    excess_chart,
    network_map,
    priority_map,
    residuals_chart,
)
from crashflow.report.place_builder import PLACE_HEADERS, PlaceBuilder, no_conditions_remark
from crashflow.report.sections.programme import with_programme_advice
from crashflow.report.sections.systemic import add_systemic_risk
from crashflow.results.folder import Results
from crashflow.wording.places import group_words

MOST_CHARTED = 20
SHOWN_LENGTH_SHARES = (0.05, 0.1, 0.25)
DETAILS = "length_m worst_junction expected_ksi excess_ksi trend"
FURTHER_DETAILS = "kind road_class excess_low excess_high expected_pedestrian expected_cyclist"
HEADERS: Headers = {
    **PLACE_HEADERS,
    "crashes": ("Crashes", ",.0f"),
    "injury": ("Fatal or injury", ",.0f"),
    "killed": ("People killed", ",.0f"),
    "with_pedestrian": "With a pedestrian",
    "with_cyclist": "With a cyclist",
    **dict.fromkeys(("expected", "expected_severe", "expected_injury"), ("Expected", ",.1f")),
    **dict.fromkeys(("excess", "excess_severe", "excess_injury"), ("Excess", ",.1f")),
    "coefficient": ("Coefficient", ".3f"),
    "error": ("Standard error", ".3f"),
    "overdispersion": ("Overdispersion", ".3f"),
    "top_ten_chance": ("Top-ten chance", ".0%"),
    "length_m": ("Length (m)", ",.0f"),
    "expected_ksi": ("People killed or seriously injured, expected", ",.1f"),
    "excess_ksi": ("Of them excess", ",.1f"),
    "excess_low": ("Excess, 95% from", ",.1f"),
    "excess_high": ("Excess, 95% to", ",.1f"),
    "expected_pedestrian": ("Expected with a pedestrian", ",.1f"),
    "expected_cyclist": ("Expected with a cyclist", ",.1f"),
    "group": "Crashes",
    "later": ("Later", ",.0f"),
    **{f"top_{share}": (f"Top {share:.0%}", ".0%") for share in SHOWN_LENGTH_SHARES},
    "gain": ("This ranking's lead", ".1%"),
    "gain_low": ("95% from", ".1%"),
    "gain_high": ("95% to", ".1%"),
}


class _Screening(PlaceBuilder):
    headers = HEADERS

    def __init__(self, results: Results, study: Study) -> None:
        super().__init__(results, study, "screening")
        self.words = {**PlaceBuilder.words, "group": self.group_title, "ranking": RANKINGS}
        of_file = self.read("summary")["credit"].iloc[0]
        stated = study.screening.credit
        self.credit = stated if "OpenStreetMap" in stated else f"{stated} {of_file}".strip()

    def group_title(self, group: str) -> str:
        return group_words(group, self.labels).capitalize()

    def road_users(self, priorities: pd.DataFrame) -> pd.DataFrame:
        """Return each priority's crashes with a pedestrian and with a cyclist, where diagnosed."""
        if "diagnosis/places" not in self.results:
            return priorities[[]]
        places = self.results.columns("diagnosis/places", ["place_id", "pedestrian", "cyclist"])
        counts = places.set_index("place_id").add_prefix("with_").reindex(priorities["place_id"])
        return counts.set_axis(priorities.index).astype("Int64")

    def priorities(self, priorities: Any, roads: gpd.GeoDataFrame, summary: pd.Series) -> None:
        group, aside = summary["ranked_by"], self.read("set_aside").dropna(subset="longitude")
        noun = group_words(group, self.labels)
        counts = "expected excess" if group == "all" else f"{group} expected_{group} excess_{group}"
        users = self.road_users(priorities)
        priorities = priorities.join(users)
        recorded = " ".join(["rebuilt crashes killed", *users])
        columns = f"rank name {recorded} {counts} top_ten_chance unusual countermeasures"
        self.heading("The list to fund")
        purple = " Purple dots are crashes that are left out." if len(aside) else ""
        caption = f"Numbers are ranks. No two places share a metre of road.{purple} {HOW_TO_USE}"
        chart = priority_map(priorities, roads, aside, self.study, self.credit)
        self.figure("map", "The priorities", chart, caption)
        rebuilt = (priorities["rebuilt"] != "").sum()
        work = f" Places with work done since the records began: {rebuilt:,}." if rebuilt else ""
        self.table(
            "priorities",
            f"Junctions and corridors by excess {noun}, {summary['period']}",
            pick(priorities, columns),
            f"Expected is the {noun} that the place would have in such a period, chance aside. "
            "Excess is how many more that is than similar roads have. The measures are candidates "
            f"for a site visit, not designs.{no_conditions_remark(priorities)}{work}"
            + self.road_users_remark(),
            map="screening-map",
        )
        caption = "Where intervals overlap, the order between places is not sure."
        bars = excess_chart(priorities.head(MOST_CHARTED), group, noun)
        self.figure("excess", f"Excess {noun}, with 95% intervals", bars, caption)
        details = pick(priorities, f"rank name {DETAILS}")
        self.table("details", "More about each priority", details, folded=True)
        full = pick(priorities, f"{columns} {DETAILS} {FURTHER_DETAILS} longitude latitude")
        self.table("full", "The priorities in full", full, page_rows=0)
        self.conditions_table("rank")

    def network(self, roads: gpd.GeoDataFrame, ranked_by: str) -> None:
        groups = dict.fromkeys([ranked_by, "pedestrian", "cyclist", "all"])
        networks = {
            self.group_title(group): self.results.columns(f"screening/{group}", ["high_injury"])
            for group in groups
        }
        share = self.study.screening.high_injury_share
        self.heading("The high-injury network")
        self.network_size(ranked_by)
        self.figure(
            "network",
            f"The roads that hold {share:.0%} of the expected crashes",
            network_map(roads, networks, self.study, self.credit),
            f"Choose the kind of crash under the map. {HOW_TO_USE} A very large network shows its "
            "longest runs only; every segment is in layers.gpkg.",
        )
        self.network_streets(ranked_by)

    def network_size(self, group: str) -> None:
        sums = ["length_m", "expected", "observed"]
        segments = self.results.columns(f"screening/{group}", [*sums, "high_injury"])
        part, whole = segments.loc[segments["high_injury"], sums].sum(), segments[sums].sum()
        share, noun = part / whole, group_words(group, self.labels)
        values = {
            "Length": f"{part['length_m'] / 1000:,.1f} km",
            "Of the roads": f"{share['length_m']:.1%}",
            f"Of the expected {noun}": f"{share['expected']:.0%}",
            f"Of the {whole['observed']:,.0f} recorded": f"{part['observed']:,.0f}",
        }
        self.tiles(values, "network-size")

    def network_streets(self, group: str) -> None:
        columns = ["name", "length_m", "observed", "expected", "high_injury"]
        segments = self.results.columns(f"screening/{group}", columns).query("high_injury")
        names = segments["name"].fillna("").replace("", "Unnamed roads").rename("street")
        streets = segments.groupby(names)[columns[1:4]].sum().reset_index()
        self.table(
            "streets",
            f"The streets of the high-injury network, by {group_words(group, self.labels)}",
            streets.sort_values("expected", ascending=False),
            "Only each street's part in the network is counted. A junction's crashes are shared "
            "among its arms.",
            headers={"observed": ("Recorded", ",.1f")},
            page_rows=MOST_CHARTED,
        )

    def backtest(self, backtest: pd.DataFrame, test_from: str) -> None:
        self.heading("Does the ranking hold up?")
        self.figure(
            "backtest",
            f"Later crashes on the roads ranked highest before {test_from}",
            backtest_chart(self._worded(backtest)),
            "The higher the curve, the better the ranking foresaw crashes that it had not seen.",
        )
        firsts = backtest.drop_duplicates(["group", "ranking"], ignore_index=True)
        rows = pick(firsts.rename(columns={"crashes": "later"}), "group later ranking")
        for share in SHOWN_LENGTH_SHARES:
            rows[f"top_{share}"] = backtest["caught"][backtest["length_share"] == share].to_numpy()
        rows = rows.join(pick(firsts[firsts["ranking"] != "model"], "gain gain_low gain_high"))
        caption = (
            "The lead is the mean over the three cut-offs, with a paired bootstrap over segments."
        )
        self.table("backtest-shares", "The back-test in numbers", rows, caption, folded=True)

    def functions(self) -> None:
        self.heading("The safety performance functions")
        self.table(
            "functions",
            "Negative binomial models of the crashes at typical sites",
            self.read("functions"),
            "The log of crashes per km of road and year is the sum of these terms. A class is "
            "compared with the commonest one, and each log is taken about its mean. Coefficients "
            "have a weak normal prior, of variance 2.",
            folded=True,
        )
        if len(residuals := self.read("residuals")):
            self.figure(
                "residuals",
                "Cumulative residuals",
                residuals_chart(residuals),
                "A function that fits stays within the grey 95% limits. Where the line climbs, it "
                "predicts too few crashes, and each site's own record has to make up for that.",
                folded=True,
            )

    def method(self, summary: pd.Series) -> None:
        settings = self.study.screening
        columns = {"road class": summary["road_class_column"], "volume": summary["volume_column"]}
        known = [f"{words} ({column})" for words, column in columns.items() if column]
        self.text(
            f"Method. Crashes go to the nearest road within {settings.snap_m:g} m that agrees with "
            f"their record; {summary['doubtful']:,} of them fit a second road as well. Whole "
            "junctions, with "
            f"{settings.junction_m:g} m of each arm, and the links between them each get a "
            f"negative binomial model by {', '.join([*known, 'size'])} and the crashes along the "
            "street and nearby. Empirical Bayes weighs that against the site's own record. Rarer "
            "kinds of crash are estimated as shares of all. Corridors come from windows of up to "
            f"{settings.window_m:g} m. Intervals and chances allow for the luck in each site's "
            "record and for differences between streets, not for errors in the positions."
        )

    def screened(self, summary: pd.Series) -> None:
        self.tiles(
            {
                "Road screened": f"{summary['road_km']:,.0f} km",
                "Junctions": f"{summary['junctions']:,}",
                "Crashes on them": f"{summary['crashes']:,}",
                "Years": f"{summary['years']:.3g}",
            }
        )
        if not (summary["volume_column"] or summary["counted_junctions"]):
            self.note(
                "The roads have no traffic volumes, so part of a place's excess may be traffic."
            )
        roads = self.results.columns("screening/all", ["name", "geometry"])
        if len(priorities := self.read("priorities")):
            self.priorities(with_programme_advice(priorities, self.results), roads, summary)
        self.network(roads, summary["ranked_by"])
        if len(backtest := self.read("backtest")):
            self.backtest(backtest, summary["test_from"])
        add_systemic_risk(self, summary)
        self.functions()
        self.method(summary)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the screening's section, if the study has roads."""
    if "screening/findings" not in results:
        return
    builder = _Screening(results, study)
    if (summary := builder.read("summary").iloc[0])["crashes"]:
        builder.screened(summary)
    builder.set_aside_table(summary["crashes"])
    if len(left_out := builder.read("roads_left_out").query("count > 0")):
        builder.table("roads", "Roads that are left out", left_out, folded=True)
    yield builder.section("Network screening", "findings")
