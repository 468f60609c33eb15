"""The fits give back what made-up takes were made with."""

import numpy as np
import pytest

from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.clips.retarget import Capture
from vh_addon.character.joint_limits import rotation_of
from vh_addon.character.skeleton import CHEST, ELBOW, HEAD, JOINTS, to_world
from vh_addon.fitting.looks import fit_looks
from vh_addon.fitting.talk import fit_talk
from vh_addon.maths.rotations import IDENTITY

RATE = 60
TIMES = np.arange(90 * RATE) / RATE


def standing(name, *moves):
    """Each move is a joint, and its degrees of bend and of twist."""
    local = np.tile(IDENTITY, (len(TIMES), len(JOINTS), 1))
    for joint, bend, twist in moves:
        local[:, joint] = rotation_of(joint, np.stack(np.broadcast_arrays(bend, 0 * TIMES, twist), axis=-1))
    return Capture(name, RATE, mannequin("average").rig.body, np.tile((0, 0, 0.9), (len(TIMES), 1)), to_world(local))


def test_head_turns():
    aims = np.random.default_rng(0).uniform(15, 50, 31) * (-1) ** np.arange(31)
    number, done = (TIMES // 3).astype(int), np.minimum(TIMES % 3 / 0.8, 1)
    yaw = aims[number] + np.diff(aims)[number] * done**3 * (10 - 15 * done + 6 * done**2)
    model = fit_looks([standing("any", (CHEST, 0, 0.2 * yaw), (HEAD, 0, 0.8 * yaw))])
    assert model["turn_seconds"] @ (1, 1) == pytest.approx(0.8, abs=0.1)
    assert np.median(model["dwells"]) == pytest.approx(2.2, abs=0.15)
    assert model["chest_share"][0] == pytest.approx(0.2, abs=0.02)


def test_gestures_and_nods():
    speaker = standing("Talking 2", (ELBOW[1], (TIMES % 6 < 4) * (90 + 8 * np.sin(2 * np.pi * TIMES / 0.6)), 0))
    model = fit_talk([speaker, standing("listens", (HEAD, 3 * np.sin(2 * np.pi * TIMES / 0.5), 0))])
    medians = [np.median(model[name]) for name in ("phrase_seconds", "stroke_seconds", "nod_seconds")]
    assert medians == pytest.approx([4, 0.6, 0.5], rel=0.06)
    assert model["hand"][:3] == pytest.approx([0.46, 0, -0.54], abs=0.04)


def test_too_little_is_no_fit():
    assert [fit(takes) for fit in (fit_looks, fit_talk) for takes in ([], [standing("talk")])] == [None] * 4
