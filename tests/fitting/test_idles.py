"""The fit of waiting, on made captures whose figures are known."""

import numpy as np
import pytest

from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.clips.retarget import Capture
from vh_addon.animation.model.parameters import parameters
from vh_addon.character.skeleton import ELBOW, HIP, JOINTS, KNEE, PELVIS, WRIST
from vh_addon.fitting.idles import fit_idles
from vh_addon.maths.filters import smoothstep
from vh_addon.maths.rotations import IDENTITY, from_euler

RATE = 30


def switching(times, period, seconds):
    """From -1 to 1 and back, once in each period."""
    return (2 * smoothstep(times % period / seconds) - 1) * np.where(times // period % 2, -1, 1)


def waiting(seconds=120, speed=0):
    body, times = mannequin("average").rig.body, np.arange(seconds * RATE) / RATE
    weight, rotations = switching(times, 10, 1.5), np.tile(IDENTITY, (len(times), len(JOINTS), 1))
    rotations[:, PELVIS] = from_euler(roll=-0.07 * weight)
    rotations[:, [*HIP, *KNEE]] = from_euler(roll=0.05 * weight)[:, None]
    for side, period, bend in ((0, 15, 0.8), (1, 20, 0.15)):
        rotations[:, [ELBOW[side], WRIST[side]]] = from_euler(-bend * (1 + switching(times + 3, period, 1)))[:, None]
    hips = np.column_stack([0.05 * body.leg_length * weight, -speed * times, 0 * times + body.hip_height])
    return Capture("made", RATE, body, hips, rotations)


def test_the_fit_finds_how_weight_shifts_and_how_often_hands_move():
    fitted = fit_idles([waiting(), waiting(speed=1.2)])
    assert fitted["weight"][[0, 3]] == pytest.approx((0.05, -0.07), rel=0.15)
    assert fitted["intervals"][[0, 3]] == pytest.approx((10, 15), rel=0.15)
    assert {name: each.shape for name, each in fitted.items()} == {
        name: each.shape for name, each in parameters("idles").items()
    }
    assert all(np.isfinite(each).all() for each in fitted.values())


def test_too_little_waiting_gives_no_fit():
    assert fit_idles([]) is fit_idles([waiting(20)]) is fit_idles([waiting(speed=1.2)]) is None
