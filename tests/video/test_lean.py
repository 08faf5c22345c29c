import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashflow.video.lean import on_the_ground
from crashflow.video.tables import MATRIX

STEPS, PEOPLE, BELOW = 60, 12, np.array([500, 300])
WALK = np.linspace(-250, 400, STEPS)


def filmed(height_m, lowest_m, top_m, noise_px=0.0):
    """Return frames, tracks and true positions. Boxes span `lowest_m` to `top_m` of a person."""
    rng = np.random.default_rng(1)
    height_m = np.broadcast_to(height_m, STEPS)
    zoom = height_m / np.median(height_m)
    matrices = [[z, 0, BELOW[0] - 320 * z, 0, z, BELOW[1] - 240 * z, 0, 0, 1] for z in zoom]
    frames = pd.DataFrame(matrices, columns=MATRIX).assign(
        frame=3 * np.arange(STEPS), width=640, height=480
    )
    feet = np.vstack([np.c_[WALK, np.full(STEPS, y)] for y in np.linspace(-90, 140, PEOPLE)])
    above_m = np.tile(height_m, PEOPLE)[:, None]
    ends = [BELOW + feet * above_m / (above_m - part_m) for part_m in (lowest_m, top_m)]
    half_px = rng.uniform(7, 11, PEOPLE).repeat(STEPS)[:, None]
    boxes = np.c_[np.minimum(*ends) - half_px, np.maximum(*ends) + half_px]
    boxes += rng.normal(0, noise_px, boxes.shape)
    tracks = pd.DataFrame(boxes, columns=["left", "top", "right", "bottom"]).assign(
        track_id=np.arange(PEOPLE).repeat(STEPS),
        frame=np.tile(frames["frame"], PEOPLE),
        kind="pedestrian",
        interpolated=False,
        x=boxes[:, ::2].mean(axis=1),
        y=boxes[:, 1::2].mean(axis=1),
    )
    return frames, tracks, BELOW + feet


@given(st.floats(12, 120), st.floats(1.3, 1.9))
def test_whole_bodies_are_put_on_their_feet(height_m, top_m):
    frames, tracks, feet = filmed(height_m, 0, top_m)
    assert np.abs(tracks[["x", "y"]] - feet).max(axis=None) > 2
    assert on_the_ground(tracks, frames)[0][["x", "y"]].to_numpy() == pytest.approx(feet, abs=0.01)


def test_from_30_m_the_middle_of_a_box_is_2_7_percent_too_far_out():
    # A head at 1.6 m shows 30 / 28.4 as far out, and the middle half of that: 1 - 1 / 1.0282.
    frames, tracks, _ = filmed(30, 0, 1.6, noise_px=1)
    assert on_the_ground(tracks, frames)[1] == pytest.approx(0.0274, abs=0.001)


def test_a_climbing_camera_is_followed():
    frames, tracks, feet = filmed(np.linspace(20, 40, STEPS), 0, 1.6)
    assert on_the_ground(tracks, frames)[0][["x", "y"]].to_numpy() == pytest.approx(feet, abs=0.5)


@pytest.mark.parametrize("lowest_m", [0, 1.6])
def test_the_cameras_height_corrects_bodies_and_heads_alike(lowest_m):
    frames, tracks, feet = filmed(30, lowest_m, 1.6)
    found = on_the_ground(tracks, frames, camera_height_m=30)[0]
    assert found[["x", "y"]].to_numpy() == pytest.approx(feet, abs=0.01)


def test_boxes_that_show_no_lean_stay_where_they_are():
    frames, flat, _ = filmed(30, 0, 0, noise_px=1)
    few = filmed(30, 0, 1.6)[1].query("track_id < 2")
    for tracks in (flat, few, flat[:0]):
        found, lean = on_the_ground(tracks, frames)
        assert not lean.any()
        pd.testing.assert_frame_equal(found, tracks)
