"""4K video to tracks, beside ultralytics' track() with the same weights."""

import os
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pandas as pd
import torch  # before crashflow, so that the peer keeps the default way of waiting for threads
from measure import run_measured, timed
from support import write_study
from video_parts import scenes
from video_parts.rendered import weights
from video_parts.steadiness import errors_px

from crashflow.config.flights import flights_of
from crashflow.config.study import Study
from crashflow.demo.rendering import camera, film
from crashflow.pictures import mapped, size_of, write_jpeg
from crashflow.video import yolo
from crashflow.video.decoding import write_video
from crashflow.video.detection import detect_frames
from crashflow.video.flight import track_flight
from crashflow.video.plan import plan_flight, read_reference
from crashflow.video.tables import MATRIX

FPS, FRAMES, FIRST_FRAME = 30, 180, 200
CORES = os.cpu_count()
SAME_SCALE_PX = 1536
"""The size at which the peer sees people as large as crashflow does."""
FOUND_WITHIN_M = 0.25
PEER_PROGRAM = f"""
import sys, torch
from crashflow.video.yolo import YOLO  # ultralytics' own, kept off the network
for _ in YOLO("weights.pt").track(
    sys.argv[1], stream=True, imgsz={SAME_SCALE_PX}, tracker="bytetrack.yaml", verbose=False
):
    torch.set_num_threads({CORES})
"""


def repeated(source, target, times):
    with av.open(target, "w") as copy:
        for turn in range(times):
            with av.open(source) as clip:
                video = clip.streams.video[0]
                stream = copy.streams.video[0] if turn else copy.add_stream_from_template(video)
                shift = round(turn * FRAMES / FPS / video.time_base)
                for packet in filter(lambda packet: packet.size, clip.demux(video)):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    copy.mux(packet)


def prepare(folder):
    ground, corners, users = scenes.scene_4k()
    users = users.assign(frame=users["frame"] - FIRST_FRAME)
    study = folder / "speed"
    if not (study / "long.mp4").exists():
        study.mkdir(exist_ok=True)
        write_jpeg(study / "reference.jpg", scenes.reference_4k(ground, users[:0]))
        frames = film(ground, scenes.SCALE_4K, users, np.arange(FRAMES) / FPS, scenes.SIZE_4K)
        write_video(study / "short.mp4", frames, b="100M", g="30", bf="0")  # as drones record
        repeated(study / "short.mp4", study / "long.mp4", 10)
    return study, size_of(ground), corners, users


def recall(found, users, corners):
    """Of the people on the crosswalk in every third frame. `found` is in the ground's pixels."""
    low, high = corners.min(axis=0) * scenes.SCALE_4K, corners.max(axis=0) * scenes.SCALE_4K
    people = users[(users["kind"] == "pedestrian") & users["frame"].isin(range(0, FRAMES, 3))]
    people = people[people["x"].between(low[0], high[0]) & people["y"].between(low[1], high[1])]
    misses_m = [
        np.linalg.norm(found[one.frame] * scenes.SCALE_4K - [one.x, one.y], axis=1).min(initial=9)
        for one in people.itertuples()
    ]
    return f"recall {np.mean(np.array(misses_m) < FOUND_WITHIN_M):.1%} of {len(people):,}"


def peer(study, ground_size, size_px):
    model, found = yolo.load_model(study / "weights.pt"), {}
    results = model.track(
        study / "short.mp4", stream=True, imgsz=size_px, tracker="bytetrack.yaml", verbose=False
    )
    for frame, result in enumerate(results):
        torch.set_num_threads(CORES)
        centres = result.boxes.xywh[result.boxes.cls == 0, :2].cpu().numpy()
        found[frame] = mapped(
            np.linalg.inv(camera(frame / FPS, ground_size, scenes.SIZE_4K)), centres
        )
    return found


def ours(study, config):
    settings = Study.model_validate(config)
    site = settings.sites["site"]
    flight = flights_of(site, settings.detector)["short"]
    detector = yolo.Detector(study / "weights.pt", settings.detector, CORES)
    found = detect_frames(flight, read_reference(flight), plan_flight(flight), detector)
    return track_flight(flight.video, *found, list(site.crosswalks.values()), settings.tracker)


def run(folder):
    study, ground_size, corners, users = prepare(folder)
    shutil.copy(weights(folder), study / "weights.pt")

    def config(video):
        site = {
            "reference": str(study / "reference.jpg"),
            "metres_per_pixel": scenes.SCALE_4K,
            "crosswalks": {"main": (corners - scenes.BORDER_4K).tolist()},
            "recordings": [str(study / f"{video}.mp4")],
        }
        return {"detector": {"weights": "weights.pt"}, "sites": {"site": site}}

    megabits = (study / "short.mp4").stat().st_size * 8e-6 * FPS / FRAMES
    print(f"{FRAMES} frames at {megabits:.0f} Mbit/s, on {CORES} cores")
    yolo.load_model(study / "weights.pt").predict(np.zeros((64, 64, 3), np.uint8), verbose=False)
    seconds, (frames, tracks) = timed(lambda: ours(study, config("short")))
    seen = tracks.query("kind == 'pedestrian' and not interpolated")
    found = {
        n: seen.loc[seen["frame"] == n, ["x", "y"]] + scenes.BORDER_4K for n in frames["frame"]
    }
    found = {frame: rows.to_numpy() for frame, rows in found.items()}
    print(
        f"crashflow: {FRAMES / seconds:.1f} frames/s, {recall(found, users, corners)}", flush=True
    )
    errors = [
        errors_px(matrix.reshape(3, 3), scenes.SIZE_4K, camera(time_s, ground_size, scenes.SIZE_4K))
        for matrix, time_s in zip(frames[MATRIX].to_numpy(), frames["time_s"], strict=True)
    ]
    print(f"  steadied to {np.sqrt((np.vstack(errors) ** 2).mean() * 2):.2f} px RMS")
    for size_px in (SAME_SCALE_PX, 640):
        seconds, found = timed(lambda: peer(study, ground_size, size_px))  # noqa: B023
        rate = f"{FRAMES / seconds:.1f} frames/s"
        print(f"track() at {size_px} px: {rate}, {recall(found, users, corners)}", flush=True)

    for video in ("short", "long"):
        shutil.rmtree(write_study(study, config(video)) / "results", ignore_errors=True)
        command = [Path(sys.executable).parent / "snakemake", "tracks", "--cores", CORES]
        own = run_measured(command, study)
        count = 3 * pd.read_parquet(study / "results/sites/site/flights.parquet")["frames"][0]
        theirs = run_measured([sys.executable, "-c", PEER_PROGRAM, f"{video}.mp4"], study)
        for name, measured in (("snakemake tracks", own), ("track() in a program", theirs)):
            print(
                f"{name}, {count} frames: {measured.seconds:.1f} s, "
                f"{count / measured.seconds:.1f} frames/s, {measured.peak_gb:.2f} GB",
                flush=True,
            )
