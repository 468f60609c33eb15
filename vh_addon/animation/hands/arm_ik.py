"""Putting a wrist on a target: two-bone IK for the arm, with the spine and the knees giving what it lacks.

The body is at its real size. Targets are in the same space as the poses, with a row for each frame.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, CHEST, COLLAR, PELVIS, SHOULDER, SIDES, TRUNK, Body, Poses, joint_positions
from ...maths.filters import running_max, smoothstep
from ...maths.rotations import Y, Z, compose, from_axis_angle, from_euler, inverse, nlerp, normalise, rotate, yaw_of
from ...maths.two_bone_ik import ELBOW_BEND, solve_two_bone
from ..limbs import ARM_JOINTS, BACK, LEFT, LEG_JOINTS, UP, arm_length, knee_hinge, reach_leg

_EASY = 0.92  # of the arm's length; for more than this, the trunk helps
_SOFT = 0.93
_FOLD, _STRETCH = 0.15, 0.998  # of a limb's length
_EFFORTS = np.linspace(0, 1, 13)
_LEAN, _TWIST, _SQUAT = np.radians(80), np.radians(22), 0.62  # at the most; the squat is in leg lengths
# Each trunk joint's weight. The head stays nearer upright, and hanging arms keep hanging.
_LEAN_WEIGHTS = np.array([0.55, 0.75, 0.92, 1, 0.85, 0.7, *(1, 0.1, -0.1, -0.1) * 2])
_TWIST_WEIGHTS = np.array([0.1, 0.35, 0.7, 1, 0.6, 0.2, *(1,) * 8])
_FOREARM_TWIST = 0.6  # its fraction of the hand's, so that neither elbow nor wrist is wrung


class WristTarget(NamedTuple):
    side: int
    wrist: Floats  # (frames, 3)
    rotation: Floats  # (frames, 4), of the hand
    weight: Floats  # (frames,): how far the hand has come from where the poses have it


def reach(body: Body, poses: Poses, goals: Sequence[WristTarget], fps: float) -> Poses:
    """Put wrists on their targets, with the feet where the poses have them. One that is too far is pointed at."""
    before = joint_positions(body.joints, poses)
    helped = _with_trunk(body, poses, before, goals, fps)
    for goal in goals:
        helped = move_arm(body, helped, goal)
    return helped


def move_arm(body: Body, poses: Poses, goal: WristTarget) -> Poses:
    side, weight, rotations = goal.side, goal.weight, poses.rotations.copy()
    chest, joints = rotations[:, CHEST], ARM_JOINTS[side]
    shoulder, _, wrist = joint_positions(body.joints, poses)[:, joints].swapaxes(0, 1)
    length = arm_length(body, side)

    # The shoulder itself goes a little towards what is far or high.
    _, back, up = (rotate(inverse(chest), goal.wrist - shoulder) / length).T
    shrug = compose(
        from_axis_angle(Z, -SIDES[side] * 0.2 * weight * smoothstep(-2 * back - 0.9)),
        from_axis_angle(Y, -SIDES[side] * 0.3 * weight * smoothstep(up)),
    )
    rotations[:, COLLAR[side]] = compose(chest, shrug, inverse(chest), rotations[:, COLLAR[side]])
    shoulder = joint_positions(body.joints, Poses(poses.pelvis, rotations))[:, SHOULDER[side]]

    # A hand comes from above, which clears the edge of a table.
    rise = np.minimum(0.45 * np.linalg.norm(goal.wrist - wrist, axis=1), 0.4 * length) * 4 * weight**2 * (1 - weight)
    line = wrist + weight[:, None] * (goal.wrist - wrist) + np.outer(rise, UP) - shoulder
    hand = nlerp(rotations[:, joints[-1]], goal.rotation, smoothstep(1.25 * weight))
    # The elbow hangs, and goes out as the palm turns down.
    pronation = np.clip(rotate(hand, SIDES[side] * LEFT)[:, 2], 0, 1)
    pole = rotate(chest, np.outer(0.3 + 0.35 * pronation, SIDES[side] * LEFT) + 0.6 * BACK) - 0.8 * UP
    hinge = normalise(np.cross(line, pole))
    hinge = normalise(rotate(rotations[:, SHOULDER[side]], LEFT) * (1 - weight[:, None]) + hinge * weight[:, None])
    # Near full stretch a millimetre moves the elbow by centimetres, so the last of the reach is given slowly.
    far = np.linalg.norm(line, axis=1, keepdims=True) / length
    softened = _SOFT + (1 - _SOFT) * np.tanh(np.maximum(far - _SOFT, 0) / (1 - _SOFT))
    line = line * np.minimum(far, softened) / (far + 1e-9)
    lengths = -np.diff(body.joints[joints, 2])
    upper, lower = solve_two_bone(lengths, line, hinge, ELBOW_BEND, _FOLD, _STRETCH).swapaxes(0, 1)
    wrung = compose(inverse(lower), hand)
    wrung *= np.where(wrung[:, :1] < 0, -1, 1)
    lower = compose(lower, from_axis_angle(Z, _FOREARM_TWIST * 2 * np.arctan2(wrung[:, 3], wrung[:, 0])))
    arm = np.stack([upper, lower, hand], axis=1)
    rotations[:, joints] = nlerp(rotations[:, joints], arm, smoothstep(4 * weight)[:, None])
    return Poses(poses.pelvis, rotations)


def _bent(body: Body, poses: Poses, effort: Floats, lowness: Floats, twist: Floats) -> Poses:
    """The trunk alone."""
    facing, rotations = from_axis_angle(Z, yaw_of(poses.rotations[:, PELVIS]))[:, None], poses.rotations.copy()
    lean = _LEAN * effort
    bend = from_euler(pitch=np.outer(lean, _LEAN_WEIGHTS))
    wring = from_axis_angle(Z, np.outer(twist * _TWIST * np.minimum(4 * effort, 1), _TWIST_WEIGHTS))
    rotations[:, :TRUNK] = compose(facing, bend, wring, inverse(facing), rotations[:, :TRUNK])
    # The hips go back as the chest goes forward, which keeps the weight over the feet.
    back = np.sin(lean) * (0.1 + 0.14 * lowness)
    down = 0.03 * np.sin(lean) + _SQUAT * lowness * effort**1.3
    shift = body.leg_length * rotate(facing[:, 0], np.column_stack([0 * back, back, -down]))
    return Poses(poses.pelvis + shift, rotations)


def _with_trunk(body: Body, poses: Poses, before: Floats, goals: Sequence[WristTarget], fps: float) -> Poses:
    count, floor = len(poses.pelvis), before[:, ANKLE, 2].min(axis=1) - body.joints[ANKLE, 2].mean()
    weights = np.array([goal.weight for goal in goals])
    fractions = weights / (weights.sum(axis=0) + 1e-12)
    heights = (fractions * np.array([goal.wrist[:, 2] for goal in goals])).sum(axis=0) - floor
    lowness = smoothstep((0.95 - heights / body.hip_height) / 0.7)
    twist = -SIDES[[goal.side for goal in goals]] @ fractions

    def tiled(values: Floats) -> Floats:
        return np.concatenate([values] * len(_EFFORTS))

    ladder = _bent(body, Poses(*map(tiled, poses)), np.repeat(_EFFORTS, count), tiled(lowness), tiled(twist))
    joints, effort = joint_positions(body.joints, ladder).reshape(len(_EFFORTS), count, -1, 3), np.zeros(count)
    for goal in goals:
        lacking = np.linalg.norm(joints[:, :, SHOULDER[goal.side]] - goal.wrist, axis=2)
        lacking = np.minimum.accumulate(lacking - _EASY * arm_length(body, goal.side))
        # Each effort counts as far as it is needed, and only while it brings the shoulder nearer.
        gains = -np.diff(lacking, axis=0)
        needed = (np.clip(lacking[:-1] / (gains + 1e-9), 0, 1) * smoothstep(gains / 0.004)).mean(axis=0)
        effort = np.maximum(effort, running_max(needed, 0.15 * fps) * goal.weight)
    if not effort.any():
        return poses
    bent = _bent(body, poses, effort, lowness, twist)
    after = joint_positions(body.joints, bent)
    for side, leg in enumerate(LEG_JOINTS):
        apart = from_axis_angle(Z, SIDES[side] * 0.3 * effort * lowness)
        hinge = rotate(apart, knee_hinge(poses.rotations, side))
        solved = reach_leg(body, side, before[:, ANKLE[side]] - after[:, leg[0]], hinge, _FOLD, _STRETCH)
        bent.rotations[:, leg] = nlerp(poses.rotations[:, leg], solved, smoothstep(effort / 0.005)[:, None])
    return bent
