"""Arm IK, on the canonical skeleton."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.animation.hands.arm_ik import WristTarget, reach
from vh_addon.animation.hands.grips import hand_rotation
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.skeleton import ANKLE, JOINTS, PELVIS, SIDES, WRIST, Poses, joint_positions
from vh_addon.maths.filters import smoothstep
from vh_addon.maths.rotations import IDENTITY

FRAMES = 41


def reached(side, point):
    body = mannequin_rig(BUILDS[0])[1].body
    standing = Poses(np.tile(body.joints[PELVIS], (FRAMES, 1)), np.tile(IDENTITY, (FRAMES, len(JOINTS), 1)))
    turn, weight = np.tile(hand_rotation(side, 0.3, 1), (FRAMES, 1)), smoothstep(np.linspace(0, 1, FRAMES))
    return body, joint_positions(
        body.joints, reach(body, standing, [WristTarget(side, np.tile(point, (FRAMES, 1)), turn, weight)], 30)
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 1), st.floats(-0.05, 0.35), st.floats(0.22, 0.45), st.floats(0.12, 1.65))
def test_the_wrist_arrives_smoothly_over_planted_feet(side, out, ahead, height):
    point = np.array([SIDES[side] * out, -ahead, height])
    body, joints = reached(side, point)
    assert np.linalg.norm(joints[-1, WRIST[side]] - point) < 0.002
    assert np.abs(joints[0] - body.joints).max() < 1e-6
    assert np.abs(joints[:, ANKLE] - body.joints[ANKLE]).max() < 0.002
    assert np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max() * 30**2 < 40


def test_what_is_too_far_is_reached_towards():
    body, joints = reached(1, np.array([0.0, -3, 1.2]))
    assert joints[-1, WRIST[1], 1] < -0.7
    assert np.abs(joints[:, ANKLE] - body.joints[ANKLE]).max() < 0.002
