"""What each foot does in a stride: how it is rotated, where it would stand, and when it is on the ground."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, BALL, HIP, KNEE, Body, Poses, joint_positions
from ...maths.filters import smooth
from ...maths.rotations import Z, compose, from_axis_angle, from_euler, inverse, normalise, rotate

_TOE_BEND, _PUSH_OFF = np.radians([30, 45])
_LEAST_DUTY, _MOST_DUTY = 0.16, 0.72


@dataclass(frozen=True, eq=False)
class FootTrace:
    pitch: Floats
    toe_pitch: Floats
    yaw: Floats
    roll: Floats
    knee_yaw: Floats
    ankle: Floats  # (samples, 3)
    base: Floats  # (samples, 3): the footprint that the foot would leave if it touched the ground now


def trace_foot(body: Body, poses: Poses, side: int, own: bool) -> FootTrace:
    """Return what one foot does in poses. Unless they are the body's `own`, the foot is first laid flat."""
    joints, sole = joint_positions(body.joints, poses), body.soles[side]
    ankle, rotation = joints[:, ANKLE[side]], poses.rotations[:, ANKLE[side]]
    if not own:
        rotation = compose(rotation, flattening(ankle[:, 2], rotation))
    # Yaw and roll come from the sideways axis, which stays put however far the foot pitches.
    left = rotate(rotation, np.array([1.0, 0, 0]))
    yaw, roll = np.arctan2(left[:, 1], np.maximum(left[:, 0], 0.3)), -np.arcsin(np.clip(left[:, 2], -1, 1))
    level = inverse(from_euler(roll=roll, yaw=yaw))
    pitch = _pitch(compose(level, rotation))
    toes = _pitch(compose(level, poses.rotations[:, BALL[side]])) if own else pitch - _TOE_BEND
    toe_pitch = sole.toe_pitch(pitch, toes)
    base = _base(body, side, ankle, yaw, pitch, toe_pitch)

    thigh, shin = normalise(joints[:, KNEE[side]] - joints[:, HIP[side]]), normalise(ankle - joints[:, KNEE[side]])
    hinge = normalise(np.cross(thigh, shin) + 0.25 * rotate(poses.rotations[:, KNEE[side]], np.array([1.0, 0, 0])))
    line = normalise(thigh + shin)
    hinge -= line * (hinge[:, 2] / np.minimum(line[:, 2], -0.5))[:, None]
    knee_yaw = np.clip(np.arctan2(hinge[:, 1], np.maximum(hinge[:, 0], 0.3)), -0.9, 0.9)
    return FootTrace(pitch, toe_pitch, yaw, roll, knee_yaw, ankle, base)


def as_played(foot: FootTrace, made_for: Body, body: Body, side: int, yaw: Floats | float) -> FootTrace:
    """The same path of the ankle, on the body's own sole and over a footprint that faces `yaw`."""
    # Longer feet than the clip's roll less, to lift the ankle as far.
    pitches = np.array([0, _PUSH_OFF])
    theirs, ours = (
        np.ptp(sole.ankle_at(pitches, sole.toe_pitch(pitches, pitches - _TOE_BEND))[:, 2])
        for sole in (made_for.soles[side], body.soles[side])
    )
    scale = min(theirs / max(ours, 1e-6), 1.15 * made_for.foot_length / body.foot_length, 1)
    pitch = scale * foot.pitch
    toe_pitch = body.soles[side].toe_pitch(pitch, scale * foot.toe_pitch)
    return replace(foot, pitch=pitch, toe_pitch=toe_pitch, base=_base(body, side, foot.ankle, yaw, pitch, toe_pitch))


def _base(body: Body, side: int, ankle: Floats, yaw: Floats | float, pitch: Floats, toe_pitch: Floats) -> Floats:
    sole = body.soles[side]
    base = ankle - rotate(from_axis_angle(Z, yaw), sole.ankle_at(pitch, toe_pitch))
    base[:, 2] += sole.ankle - body.joints[ANKLE[side], 2]
    return base


def _pitch(rotations: Floats) -> Floats:
    ahead = rotate(rotations, np.array([0.0, -1, 0]))
    return (np.arctan2(-ahead[:, 2], -ahead[:, 1]) + np.pi / 2) % (2 * np.pi) - np.pi / 2


def flattening(heights: Floats, rotations: Floats) -> Floats:
    """Return what lays a foot flat. A skeleton has no sole to show that, so it is when the foot is low and stillest."""
    stirring = smooth(np.linalg.norm(np.gradient(rotations, axis=0), axis=1), len(rotations) / 30)
    low = np.flatnonzero(heights <= np.percentile(heights, 35))
    still = low[np.argsort(stirring[low])[: max(len(low) // 3, 1)]]
    flat = normalise(rotations[still].mean(axis=0))
    ahead = rotate(flat, np.array([0.0, -1, 0]))
    return compose(inverse(flat), from_axis_angle(Z, np.arctan2(ahead[0], -ahead[1])))


def velocities(base: Floats, seconds: float) -> Floats:
    """Return the velocities round a closed loop, without its repeated last sample."""
    return (np.roll(base[:-1], -1, axis=0) - np.roll(base[:-1], 1, axis=0)) * (len(base) - 1) / (2 * seconds)


def ground_velocity(bases: list[Floats], seconds: float) -> Floats:
    """Return the ground's (2,) m/s under a loop on the spot, by the feet while they are lowest.

    `bases` holds each foot's (samples, 3) positions in character space, over a loop of that many `seconds`.
    """
    moving = []
    for base in bases:
        velocity, heights = velocities(base, seconds), base[:-1, 2]
        backward = np.flatnonzero(velocity[:, 1] > 0)
        if len(backward):
            moving.append(velocity[backward[heights[backward] <= np.percentile(heights[backward], 60)], :2])
    return np.median(np.concatenate(moving), axis=0) if moving else np.zeros(2)


def find_contact(base: Floats, seconds: float, speed: float, slack: float) -> tuple[float, float]:
    """When in the loop the foot lands, 0 to 1, and for what fraction it stays: while low and moving with the ground."""
    backward, heights = velocities(base, seconds)[:, 1], base[:-1, 2]
    following = backward > 0.45 * speed
    floor = np.percentile(heights[following], 15) if following.any() else heights.min()
    down = following & (heights < floor + slack + 0.06 * np.ptp(heights))
    # The stretch with the most samples down and the fewest up, which forgives a flicker.
    count = len(down)
    totals = np.concatenate([[0], np.cumsum(np.where(np.tile(down, 2), 1.0, -1.01))])
    starts, lengths = np.arange(count)[:, None], np.arange(round(_LEAST_DUTY * count), round(_MOST_DUTY * count))
    start, length = np.unravel_index((totals[starts + lengths] - totals[starts]).argmax(), (count, len(lengths)))
    return int(start) / count, int(lengths[length] - 1) / count
