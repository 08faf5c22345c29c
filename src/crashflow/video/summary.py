"""What was examined and found in a site's flights, for the report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashflow.config.kinds import KINDS
from crashflow.findings import Finding, findings_table

TIMELINE_STEPS = 150
BRIDGED_SHARE_OF_CONCERN = 0.2


@dataclass(frozen=True)
class Tracked:
    frames: pd.DataFrame
    tracks: pd.DataFrame
    missing_s: float


def summarise(site: str, flights: Mapping[str, Tracked]) -> dict[str, pd.DataFrame]:
    table = pd.DataFrame([{"recording": name, **_counts(one)} for name, one in flights.items()])
    timelines = [_timeline(one).assign(recording=name) for name, one in flights.items()]
    return {
        "flights": table,
        "timeline": pd.concat(timelines, ignore_index=True),
        "video_findings": findings_table(_findings(table, f"video-{site}-flights")),
    }


def _counts(flight: Tracked) -> dict[str, object]:
    frames, tracks = flight.frames, flight.tracks
    statuses = frames["status"].value_counts()
    lasts_s = frames["time_s"].diff().bfill()
    kinds = tracks.drop_duplicates("track_id")["kind"].value_counts()
    return {
        "minutes_used": lasts_s[frames["status"] == "used"].sum() / 60,
        "frames": len(frames),
        "off_site": statuses["off_site"],
        "damaged": statuses["damaged"],
        "missing_s": flight.missing_s,
        **{f"{kind}s": kinds.get(kind, 0) for kind in KINDS},
        "bridged_share": tracks.loc[tracks["kind"] == "pedestrian", "interpolated"].mean(),
        "lean_share": frames["lean"].median(),
        "device": " and ".join(sorted(frames["device"].str.upper().unique())),
    }


def _timeline(flight: Tracked) -> pd.DataFrame:
    frames, people = flight.frames, flight.tracks.query("kind == 'pedestrian'")
    used = frames["status"] == "used"
    counts = people["frame"].value_counts().reindex(frames["frame"], fill_value=0).to_numpy()
    steps = frames.assign(
        pedestrians=np.where(used, counts, np.nan),
        left_out=~used,
        end_s=frames["time_s"].shift(-1).fillna(frames["time_s"]),
    ).groupby(np.arange(len(frames)) * TIMELINE_STEPS // len(frames))
    return steps.agg(
        start_s=("time_s", "min"),
        end_s=("end_s", "max"),
        pedestrians=("pedestrians", "mean"),
        left_out_share=("left_out", "mean"),
    )


def _findings(flights: pd.DataFrame, evidence: str) -> Iterator[Finding]:
    total = flights.sum(numeric_only=True)
    people, minutes = int(total["pedestrians"]), total["minutes_used"]
    if people:
        yield Finding(
            f"In {minutes:,.1f} minutes of video, the tracks numbered {people:,} for pedestrians, "
            f"{total['cyclists']:,.0f} for cyclists and {total['vehicles']:,.0f} for vehicles.",
            evidence,
            people,
        )
    else:
        yield Finding(
            f"No pedestrian was found in {minutes:,.1f} minutes of video. If the preview shows "
            "people, the detector needs training on frames of this site.",
            evidence,
            0,
            found=False,
        )
    for one in flights.itertuples():
        for count, cause in (
            (one.off_site, "did not show the site"),
            (one.damaged, "were damaged"),
        ):
            if count:
                sentence = f"In {one.recording}, {count:,} of {one.frames:,} frames {cause}"
                yield Finding(f"{sentence}, and were left out.", evidence, count)
        if one.missing_s:
            yield Finding(
                f"The file of {one.recording} is cut short: its last {one.missing_s:,.0f} seconds "
                "are missing, and the rest was used.",
                evidence,
            )
        if one.bridged_share > BRIDGED_SHARE_OF_CONCERN:
            yield Finding(
                f"In {one.recording}, the detector lost the pedestrians it was following in "
                f"{one.bridged_share:.0%} of frames, so it may miss others altogether. Train it on "
                "more frames of this site before relying on the counts.",
                evidence,
            )
