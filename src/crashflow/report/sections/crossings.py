"""How people cross at each site."""

from collections.abc import Iterator

import altair as alt
import numpy as np
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import Headers, SectionBuilder, pick
from crashflow.report.charts.site_maps import MOST_PATHS, SiteMap
from crashflow.report.charts.theme import INK
from crashflow.report.units import uses_us_units
from crashflow.results.folder import Results
from crashflow.wording.anchors import site_anchor
from crashflow.wording.crossings import DIRECTION_WORDS, measure_sentence
from crashflow.wording.us_customary import FOOT_M

REASONS = {
    "recording_cut": "The recording starts or ends during the crossing",
    "starts_on_road": "First seen on the road",
    "ends_on_road": "Lost on the road",
    "turned_away": "Steps on to the road, but does not reach the other kerb",
    "not_on_road": "Stays off the road at the crosswalks",
    "too_far": "Crosses too far from any crosswalk",
    "too_fast": "Crosses too fast to be on foot",
    "too_brief": "Seen for less than half a second",
    "copy": "A copy of another track",
}
MEASURES = {
    "speed_mps": "Speed (m/s)",
    "offset_m": "Offset (m)",
    "side_m": "Place across the marking (m)",
    "walking_speed_mps": "Walking speed (m/s)",
}
ACTIONS = {"keep": "Keep", "repaint": "Repaint", "too_few": "Too few crossings"}
STATISTICS = {"min": "Least", "median": "Median", "max": "Greatest", "std": "SD of"}
SPREAD = {
    f"{statistic}_{measure}": (f"{word} {MEASURES[measure].lower()}", ".2f")
    for measure in ("speed_mps", "offset_m")
    for statistic, word in STATISTICS.items()
}
HEADERS: Headers = {
    "present_width_m": ("Width now (m)", ".1f"),
    "coverage_before": ("Covered now", ".1%"),
    "wholly_inside_before": ("Wholly inside now", ".0%"),
    "action": "Advice",
    "width_m": ("Narrowest width (m)", ".1f"),
    "shift_m": ("Shift (m)", ".2f"),
    "flare_a_m": ("Flare at kerb A (m)", ".1f"),
    "flare_b_m": ("Flare at kerb B (m)", ".1f"),
    "length_m": ("Length (m)", ".1f"),
    "slow_s": ("Time at that pace (s)", ".1f"),
    "adventurous_share": ("Share adventurous", ".0%"),
    "turn_deg": ("Turn (°)", ".1f"),
    "coverage_after": ("Covered by the advised", ".1%"),
    "wholly_inside_after": ("Wholly inside the advised", ".0%"),
    "coverage_held_out": ("Covered, cross-validated", ".1%"),
    "text": "Measure",
    "minutes": ("Minutes", ",.1f"),
    "median_walking_speed_mps": ("Median walking speed (m/s)", ".2f"),
    "median_side_m": ("Median place, towards side 2 (m)", ".1f"),
    "recordings": "Recordings compared",
    "medians_apart": ("Range of medians", ".2f"),
    "clusters": "Patterns",
    "eps_m": ("Eps (m)", ".2f"),
    "min_points": "MinPts",
    "way": "Direction",
    "mean_speed_mps": ("Mean speed (m/s)", ".2f"),
    "slow_speed_mps": ("Slowest 15%, up to (m/s)", ".2f"),
    "mean_offset_m": ("Mean offset (m)", ".1f"),
    **SPREAD,
    "track_id": ("Track", "d"),
    "source_ids": "Ids in the file",
    "start_s": ("From (s)", ".1f"),
    "end_s": ("To (s)", ".1f"),
    "speed_mps": ("Speed (m/s)", ".2f"),
    "offset_m": ("Offset (m)", ".2f"),
    "time_s": ("At (s)", ".1f"),
    "pet_s": ("Post-encroachment time (s)", ".2f"),
    "first": "Passed first",
    "ttc_s": ("Time to collision (s)", ".2f"),
    "vehicle_speed_mps": ("Vehicle speed (m/s)", ".1f"),
    "pedestrian_severe": "With a pedestrian, fatal or serious",
    "count": "Tracks",
}
MOST_ENCOUNTERS_MAPPED = 1_000


def _pattern_names(cluster: pd.Series, absent: str) -> list[str]:
    return [absent if pd.isna(c) else "Strays" if c < 0 else str(c) for c in cluster]


class _Site(SectionBuilder):
    headers = HEADERS
    words = {
        "direction": DIRECTION_WORDS, "reason": REASONS, "action": ACTIONS,
        "source_ids": ", ".join,
    }  # fmt: skip

    def __init__(self, results: Results, study: Study, name: str) -> None:
        super().__init__(results, study, f"sites/{name}", site_anchor(name))
        self.settings = study.sites[name]
        self.crossings, corners = self.read("crossings"), self.read("crosswalks")
        self.whole = self.read("summary").query("level == 'crosswalk'")
        self.several = corners["crosswalk"].nunique() > 1
        is_us = uses_us_units(results, study)
        self.unit = "ft" if is_us else "m"
        self.per_metre = 1 / FOOT_M if is_us else 1.0
        self.measures = {
            name: words.replace("(m", f"({self.unit}") for name, words in MEASURES.items()
        }
        self.words = {**self.words, "measure": self.measures}
        view = next(self.scaled(self.read("view")).itertuples())
        self.map = SiteMap(view, self.scaled(corners), "Feet" if is_us else "Metres")
        self.tiles(
            {
                "Recordings": f"{len(self.read('recordings')):,}",
                "Minutes tracked": f"{self.read('recordings')['minutes'].sum():,.1f}",
                "Crossings, kerb to kerb": f"{len(self.crossings):,}",
                "Tracks set aside": f"{len(self.read('set_aside')):,}",
            }
        )

    def scaled(self, frame: pd.DataFrame, *others: str) -> pd.DataFrame:
        """Return the lengths, and the columns `others`, in the unit that charts are drawn in."""
        lengths = [name for name in frame if name.endswith("_m") or name in others]
        return frame.assign(**{name: frame[name] * self.per_metre for name in lengths})

    def _worded(self, frame: pd.DataFrame) -> pd.DataFrame:
        needless = [] if self.several else ["crosswalk"]
        return super()._worded(frame.drop(columns=needless, errors="ignore"))

    def advice(self) -> None:
        advice, markings, measures = map(self.read, ("advice", "markings", "measures"))
        repainted = advice.loc[advice["action"] == "repaint", "crosswalk"]
        chart = self.map.advice(
            self.scaled(self.read("outside")),
            self.scaled(markings[markings["crosswalk"].isin(repainted)]),
            self.scaled(
                measures.assign(label=measures["measure"].str.capitalize()).query("kerb != ''")
            ),
        )
        self.heading("The marking", "advice")
        self.figure(
            "advice-map",
            "Walking outside the marking" + (", and what is advised" if len(repainted) else ""),
            chart,
            f"The thin {'white' if self.map.pictured else 'dark'} outline is the present marking, "
            "with its kerbs A and B and its sides 1 and 2. Squares are 0.5 m wide. Drag to "
            "move the map, and hold Ctrl and scroll to zoom.",
        )
        minutes = self.read("by_recording").groupby("crosswalk")["minutes"].sum()
        advice["minutes"] = advice["crosswalk"].map(minutes)
        shown = "crosswalk crossings minutes present_width_m coverage_before"
        shown += " wholly_inside_before action"
        if advice["width_m"].notna().any():
            shown += " width_m shift_m turn_deg coverage_after wholly_inside_after"
            shown += " coverage_held_out"
        rare = ("flare_a_m", "flare_b_m", "patterns_left_out")
        shown += "".join(f" {name}" for name in rare if advice[name].any())
        self.table(
            "marking",
            "Coverage of the present and the advised marking",
            pick(advice, shown),
            "Covered: the share of a crossing's path that lies on the marking, averaged over all "
            "crossings, strays included. A positive shift is towards side 2, and a positive turn "
            "moves the end at kerb B that way. No marking wider than "
            f"{self.settings.advice.max_width_m:g} m is advised.",
        )
        if len(measures):
            measures["text"] = [measure_sentence(row) for row in measures.itertuples()]
            self.table("measures", "Further measures", pick(measures, "crosswalk text"))
        if len(repainted):
            self.note(
                "The advice follows where people walk. It knows nothing of lanes, sight lines, "
                "drains or dropped kerbs, so check it against the site and your design standard."
            )

    def recordings(self) -> None:
        table = self.read("by_recording")
        shown = "crosswalk recording minutes crossings median_walking_speed_mps median_side_m"
        after = "coverage_after" if table["coverage_after"].notna().any() else ""
        table = pick(table, f"{shown} coverage_before {after}")
        self.heading("The recordings", "recordings")
        self.table("by-recording", "What each recording shows", table)
        shown = "crosswalk measure recordings medians_apart test statistic p_value"
        if len(tests := pick(self.read("agreement"), shown)):
            tests["medians_apart"] *= self.per_metre
            caption = (
                "Recordings with at least 5 crossings are compared. People who set out "
                "together count once. The recordings disagree if their medians span "
                "more than 0.5 m or 0.15 m/s, and p is small enough to allow for every test made."
            )
            self.table("agreement", "Whether the recordings agree", tests, caption)

    def with_pattern(self, table: pd.DataFrame) -> pd.DataFrame:
        names = pd.Series(_pattern_names(table["cluster"], "Not clustered"), table.index, "str")
        prefix = table["crosswalk"].astype("str") + ": pattern " if self.several else "Pattern "
        return table.assign(pattern=names.mask(names.str.isdigit(), prefix + names))

    def patterns(self) -> None:
        bands = self.with_pattern(self.read("bands"))
        crossings = pick(self.with_pattern(self.crossings), "crossing_id direction pattern")
        paths = self.read("paths").merge(crossings, on="crossing_id")
        self.heading("Patterns", "patterns")
        for direction, own in paths.groupby("direction"):
            count, drawn = own["crossing_id"].nunique(), bands[bands["direction"] == direction]
            thin = "Thin lines are crossings" + (", a sample of them" if count > MOST_PATHS else "")
            thick = (
                "A thick line is a pattern's centre, and 95% of its paths lie between its dashes"
            )
            self.figure(
                f"paths-{direction}",
                f"Crossings from kerb {DIRECTION_WORDS[direction]} ({count:,})",
                self.map.patterns(self.scaled(own), self.scaled(drawn)),
                f"{thin}. {thick if len(drawn) else 'There is no pattern to draw'}.",
                folded=count < self.settings.clustering.min_crossings < len(self.crossings) / 2,
            )

    def clustering(self) -> None:
        runs = self.read("clustering")
        shown = "crosswalk direction crossings clustered clusters strays eps_m min_points"
        self.table("clustering", "The patterns in each direction", pick(runs, shown))
        styles = self.whole.assign(
            adventurous_share=self.whole["adventurous"] / self.whole["crossings"]
        )
        self.table(
            "adventurous",
            f"Crossings more than {self.settings.crossings.ordinary_m:g} m from the centre line",
            pick(styles, "crosswalk crossings adventurous adventurous_share"),
        )
        if (curves := self.read("k_distances").merge(runs)).empty:
            return
        direction = curves["direction"].map(DIRECTION_WORDS)
        curves["group"] = curves["crosswalk"] + ", " + direction if self.several else direction
        base = alt.Chart(self.scaled(pick(curves, "group share distance_m eps_m")).round(3))
        title = f"k-distance ({self.unit})"
        curve = base.mark_line().encode(
            alt.X("share:Q", title="Share of crossings").axis(format="%"),
            alt.Y("distance_m:Q", title=title),
        )
        eps = base.mark_rule(strokeDash=[4, 3], color=INK).encode(
            alt.Y("max(eps_m):Q", title=title)
        )
        panel = alt.layer(curve, eps, width=290, height=160)
        chart = panel.facet(alt.Facet("group:N", title=None), columns=2)
        caption = "The radius within which a crossing has MinPts crossings. The dashed line is Eps."
        self.figure("k-distances", "k-distance curves", chart, caption, folded=True)

    def statistics(self) -> None:
        summary, limits = self.read("summary"), self.settings.crossings
        summary["strays_last"] = summary["cluster"].replace(-1, 10**6)
        summary = summary.sort_values(
            ["crosswalk", "direction", "strays_last"], na_position="first"
        )
        summary["pattern"] = _pattern_names(summary["cluster"], "All")
        summary["way"] = summary["direction"].map(DIRECTION_WORDS).fillna("Both")
        groups = ["crosswalk", "way", "pattern", "crossings"]
        self.heading("Speeds and offsets", "speeds")
        if (self.read("set_aside")["reason"] == "recording_cut").sum() > len(self.crossings) / 4:
            self.note(
                "The recordings are so short that their ends cut off many crossings. Slow ones "
                "are cut off most often, so these speeds are likely to be too high."
            )
        means = ["mean_speed_mps", "slow_speed_mps", "mean_offset_m"]
        self.table(
            "summary",
            "Speed, offset and style",
            summary[[*groups, *means, *self.crossings["style"].cat.categories, "coverage_before"]],
            "Speed includes stops on the road; that of the slowest, for signal timing, does not. "
            "Offset is a crossing's mean distance from the centre line: conservative up to "
            f"{limits.conservative_m:g} m, ordinary up to {limits.ordinary_m:g} m, adventurous "
            "beyond.",
        )
        paces = self.whole.merge(pick(self.read("advice"), "crosswalk length_m"))
        paces["slow_s"] = paces["length_m"] / paces["slow_speed_mps"]
        rows = pick(paces, "crosswalk length_m slow_speed_mps slow_s")
        self.table("pace", "The time that slow walkers need", rows)
        self.figure("histograms", "Speeds and offsets of single crossings", self.histograms())
        spread = summary[[*groups, *SPREAD]]
        self.table("spread", "Spread of speeds and offsets", spread, folded=True)
        if len(tests := self.read("tests")):
            tests["pattern"] = _pattern_names(tests["cluster"], "Between patterns")
            self.table(
                "tests",
                "Tests of normality, and between patterns",
                pick(tests, "crosswalk direction measure pattern test statistic p_value"),
                "The test of offsets only describes, since position formed the patterns. People "
                "who walk together are not independent, so p-values come out too small.",
                folded=True,
            )
        shown = "recording track_id crosswalk direction start_s speed_mps offset_m style"
        every = pick(self.crossings, shown)
        every["pattern"] = _pattern_names(self.crossings["cluster"], "")
        headers = {"start_s": ("Starts at (s)", ".1f")}
        self.table("crossings", "Every crossing", every, headers=headers, page_rows=0)

    def histograms(self) -> alt.TopLevelMixin:
        table = self.scaled(self.read("histograms"), "low", "high")
        table["row"] = table["crosswalk"] if self.several else ""
        table["way"] = table["direction"].map(DIRECTION_WORDS)
        panels = [
            alt.Chart(pick(own, "row way low high crossings").round(2), width=280, height=130)
            .mark_bar(binSpacing=0.5)
            .encode(
                alt.X("low:Q", bin="binned", title=self.measures[measure]).axis(tickCount=7),
                alt.X2("high"),
                alt.Y("crossings:Q", title="Crossings", stack=True).axis(tickMinStep=1),
                alt.Color("way:N", title="Direction").scale(domain=list(DIRECTION_WORDS.values())),
                alt.Row("row:N", title=None),
            )
            for measure, own in table.groupby("measure", sort=False)
        ]
        return alt.hconcat(*panels)

    def conflicts(self) -> None:
        conflicts, close_s = self.read("conflicts"), self.settings.conflicts.close_s
        self.heading("Conflicts with vehicles", "conflicts")
        counts = {
            f"Encounters within {self.settings.conflicts.within_s:g} s": len(conflicts),
            f"Close: within {close_s:g} s": conflicts["close"].sum(),
            "Tracks overlap": conflicts["overlap"].sum(),
        }
        if self.read("conflict_findings")["found"].any():
            self.tiles({label: f"{count:,}" for label, count in counts.items()})
        if conflicts.empty:
            return
        conflicts["label"] = np.where(conflicts["close"], "Close", "Other")
        caption = "A dot marks the pedestrian: point at it for its recording and time. "
        caption += f"Close: either time is at most {close_s:g} s."
        if len(conflicts) > MOST_ENCOUNTERS_MAPPED:
            caption += f" The closest {MOST_ENCOUNTERS_MAPPED:,} are shown."
        chart = self.map.conflicts(
            self.scaled(conflicts.head(MOST_ENCOUNTERS_MAPPED)), self.settings.conflicts.within_s
        )
        self.figure("conflict-map", "Where pedestrians and vehicles meet", chart, caption)
        self.table(
            "encounters",
            "Encounters, closest first",
            pick(conflicts, "recording time_s crosswalk pet_s first ttc_s vehicle_speed_mps"),
            "Post-encroachment time runs from one leaving a spot to the other reaching it. Time to "
            "collision is the least time left, had both kept their speed and course. Judge both "
            "together with the vehicle's speed.",
            page_rows=15,
        )

    def method(self) -> None:
        site, aside = self.settings, self.read("set_aside")
        self.heading("Tracks and method")
        self.table("set-aside", "Tracks set aside", aside["reason"].value_counts().reset_index())
        every = pick(aside, "recording track_id source_ids start_s end_s reason")
        self.table("set-aside-list", "Every track set aside", every, page_rows=0)
        zones = sorted({site.crossings.kerb_zone(m) for m in self.read("advice")["length_m"]})
        short = " to ".join(f"{zone:.0%}" for zone in zones)
        self.text(
            "Tracks are cut where they jump between people, spliced where one piece continues "
            "another, and smoothed. A crossing runs from kerb to kerb, on or off the marking, "
            f"within {site.crossings.reach_m:g} m of its centre line; it may start or end "
            f"{short} of the way short of a kerb. Each direction with at "
            f"least {site.clustering.min_crossings} crossings is clustered by "
            f"{site.clustering.method.upper()} on the mean distance between paths. The advised "
            f"marking is the narrowest, from {site.advice.min_width_m:g} m in steps of "
            f"{site.advice.width_step_m:g} m, that covers {site.advice.coverage:.0%} of each "
            "pattern. Its coverage is cross-validated in five folds, with the patterns held fixed, "
            "and assumes that people keep their paths."
        )


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield a section for each site that has a crosswalk."""
    for name, settings in study.active_sites().items():
        site, findings = _Site(results, study, name), ["findings", "conflict_findings"]
        if len(site.crossings):
            for part in site.advice, site.recordings, site.patterns, site.clustering:
                part()
            site.statistics()
        site.conflicts()
        if f"sites/{name}/history" in results and settings.location:
            findings.append("history_findings")
            title = f"Crashes recorded within {settings.location.radius_m:g} m"
            site.table(
                "history",
                title,
                site.read("history"),
                folded=True,
                totals="crashes severe pedestrian pedestrian_severe",
            )
        site.method()
        title, anchor = f"How people cross: {name.replace('_', ' ')}", site_anchor(name, "section")
        yield site.section(title, *findings, name=anchor)
