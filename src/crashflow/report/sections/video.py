"""The detector's training, and what each site's videos gave."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.report.charts.theme import BLUE, FULL_WIDTH_PX, GREY, ORANGE
from crashflow.results.folder import Results
from crashflow.wording.anchors import video_anchor

LOSSES = {"box": "Position of boxes", "cls": "Class", "dfl": "Edges of boxes", "l1": "Box size"}
FLIGHTS = "recording minutes_used frames off_site damaged pedestrians cyclists vehicles"
LABELLING = "recording pictures boxes pedestrians cyclists vehicles labelled_share tracked_share"


def _timeline(steps: pd.DataFrame) -> alt.FacetChart:
    unit, seconds = ("Minute", 60) if steps["end_s"].max() > 300 else ("Second", 1)
    steps = steps.assign(start=steps["start_s"] / seconds, end=steps["end_s"] / seconds)
    base = alt.Chart(width=FULL_WIDTH_PX, height=90).encode(
        alt.X("start:Q", title=f"{unit} of the video"), alt.X2("end:Q")
    )
    left_out = base.mark_rect(color=GREY).encode(
        alt.Opacity("left_out_share:Q", scale=alt.Scale(domain=[0, 1], range=[0, 0.6]), legend=None)
    )
    people = base.mark_rect().encode(alt.Y("pedestrians:Q", title="People"), y2=alt.datum(0))
    return alt.layer(left_out, people, data=steps).facet(
        row=alt.Row("recording:N", title=None, sort=None, header=alt.Header(labelOrient="top"))
    )


def _losses_chart(losses: pd.DataFrame, epochs: int) -> alt.Chart:
    curves = losses.assign(
        loss=losses["loss"].replace(LOSSES), split=losses["split"].str.capitalize()
    )
    return (
        alt.Chart(curves, width=FULL_WIDTH_PX // 3 - 30, height=170)
        .mark_line(point=epochs < 5)
        .encode(
            alt.X("epoch:Q", title="Epoch", axis=alt.Axis(tickMinStep=1)),
            alt.Y("value:Q", title="Loss"),
            alt.Color("split:N", title=None, scale=alt.Scale(range=[BLUE, ORANGE])),
            alt.Column("loss:N", title=None),
        )
        .resolve_scale(y="independent")
    )


class _Video(SectionBuilder):
    headers = {
        "kind": "Class", "boxes": "Labelled boxes", "precision": ("Precision", ".1%"),
        "recall": ("Recall", ".1%"), "map50": "mAP50", "map50_95": "mAP50-95",
        "minutes_used": ("Minutes used", ",.1f"), "frames": "Frames examined",
        "off_site": "Off the site", "bridged_share": ("Bridged", ".1%"),
        "labelled_share": ("Movement labelled", ".0%"),
        "tracked_share": ("Movement tracked", ".0%"),
        "lean_share": ("Lean removed", ".1%"), "device": "Detected on",
        "missing_s": ("Missing at the end (s)", ",.0f"),
    }  # fmt: skip
    words = {"kind": str.capitalize}

    def detector(self) -> Section:
        metrics, settings = self.read("metrics"), self.study.detector.training
        dataset = self.read("dataset")
        training, validation = dataset.itertuples()
        taught_by, scored_on = dataset.get("machine_made", (0, 0))
        if scored_on:
            self.note(
                "These scores show agreement with machine-made labels, not accuracy. Those labels "
                "are of road users who were alone and easy to see, so the scores flatter. For a "
                "true score, label 20 or more frames yourself and add their folder to "
                "`labels`."
            )
        self.table(
            "scores",
            "The detector on pictures that it was not trained on",
            pick(metrics, "kind boxes precision recall map50 map50_95"),
            "Precision is the share of detections that are right, and recall the share of labelled "
            f"road users found, from a score of {metrics['min_score'].iloc[0]:g} up and with half "
            "of the two boxes' area shared. mAP averages precision over all scores.",
        )
        caption = (
            "If the validation loss still falls at the end, more epochs will help. If it rises, "
            "more labels will."
        )
        chart = _losses_chart(self.read("losses"), settings.epochs)
        self.figure("losses", "Loss during training", chart, caption)
        sources = f"They were shown at {training.shrink:.0%} of their size."
        if taught_by:
            sources = (
                f"Of those pictures, {taught_by:,} had machine-made labels, from road users that "
                "moved against the empty site; their cut-outs were also pasted together as groups."
            )
        self.text(
            f"Method. {self.study.detector.weights} was trained for {settings.epochs} epochs on "
            f"{training.tiles:,} tiles of {settings.tile_px} pixels, cut from "
            f"{training.pictures:,} pictures with {training.boxes:,} boxes. {sources} "
            f"The last epoch's weights were scored on "
            f"{validation.pictures:,} whole pictures, held out as {training.held_out}. Pictures "
            f"left out for having no file of labels: {training.unlabelled_pictures:,}."
        )
        return self.section("The detector")

    def site(self, name: str) -> Section:
        detector, tracker = self.study.detector, self.study.tracker
        if self.study.sites[name].awaits_calibration:
            self.note(
                "This site has no crosswalk yet, so its crossings are not studied. Run `crashflow "
                "calibrate`, and add the lines that it gives to the config."
            )
        if not detector.labels:
            self.note(
                f"The detector ({detector.weights}) was not scored in this study, so the share "
                "of people that it misses is unknown. Stock weights miss most people seen from "
                "straight above: check the preview before relying on the counts."
            )
        flights = self.read("flights")
        cut_short = "missing_s" if flights["missing_s"].any() else ""
        self.table(
            "flights",
            "Frames and tracks",
            pick(flights, f"{FLIGHTS} {cut_short} bridged_share lean_share device"),
            "Road users are counted as tracks, so somebody who leaves and returns counts twice. "
            "Bridged is the share of pedestrians' positions at which the detector missed them. "
            "From above, people lean outwards; lean removed is the share by which that would have "
            "stretched distances and speeds.",
            totals=FLIGHTS.removeprefix("recording"),
        )
        if detector.labels_itself:
            self.table(
                "labelling",
                "Machine-made labels",
                pick(self.read("labelling"), LABELLING),
                "The kinds count the clean tracks that gave labels; one road user may give "
                "several. Movement labelled is the share of what moved that was clear enough to "
                "label. Movement tracked is the share, groups included, that lies in a box of the "
                "final tracks. It shows misses, but not false alarms or two people taken for one. "
                "results/labels has the pictures.",
                totals="pictures boxes pedestrians cyclists vehicles",
            )
        caption = "Grey marks the frames that were left out."
        self.figure("timeline", "Pedestrians in view", _timeline(self.read("timeline")), caption)
        self.text(
            f"Method. About {detector.fps:g} frames a second were each laid on the site's "
            "reference picture, and searched by a YOLO detector. A tracker joined the detections "
            f"into tracks, which were linked across gaps of up to {tracker.max_gap_s:g} s. A track "
            f"needs a detection with a score of {tracker.start_score:g}, and "
            f"{tracker.min_seen_s:g} s in view."
        )
        return self.section(f"Video: {name.replace('_', ' ')}", "video_findings")


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the detector's section, if it was trained, and one for each filmed site."""
    if "detector/metrics" in results:
        yield _Video(results, study, "detector").detector()
    for name in study.sites:
        if f"sites/{name}/flights" in results:
            yield _Video(results, study, f"sites/{name}", video_anchor(name)).site(name)
