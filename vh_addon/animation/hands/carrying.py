"""Where a carried thing is on each frame. It is read off the finished performance, so it follows the hand exactly."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.rig import Bones
from ...maths.filters import smoothstep
from ...maths.forward_kinematics import local_to_model
from ...maths.rotations import IDENTITY, Z, compose, from_axis_angle, inverse, nlerp, rotate
from ...take.holds import CLOSING, holds_of, sides_of
from ...take.model import Take
from ...take.records import Gesture
from ..cast.assets import Humanoid
from ..cast.casting import AgentCasting
from ..performance import Performance, pose_in_pre_roll
from .grips import PropShapes


class Carry(NamedTuple):
    """The path of a prop while one agent holds it."""

    mover: int
    rows: slice  # of the shot's frames
    centres: Floats  # the middle of its underside, in metres in Blender's axes
    rotations: Floats
    shown: Flags  # it goes with one who leaves with it


def carries(
    take: Take, agent: int, casting: AgentCasting, performance: Performance, metres_per_unit: float, shapes: PropShapes
) -> Iterator[Carry]:
    """Yield the path of each prop that the agent picks up, in metres from Blender's origin."""
    asset, times = casting.variant.asset, np.arange(len(performance.locations)) / take.shot.frame_rate
    if not isinstance(asset, Humanoid) or not asset.hands:
        return
    for hold in holds_of(take.gestures.get(agent, ())):
        # It outlasts the hold a little, as the simulation sets the thing down a step later.
        rows = slice(*np.searchsorted(times, (hold.start - 1e-6, hold.end + CLOSING)))
        if rows.start >= rows.stop:
            continue
        hand = partial(_hand_path, asset.bones, asset.hands[sides_of(hold.taking)[-1]].bone, casting, metres_per_unit)
        heads, rotations = taken_at, taken_rotations = hand(performance, rows)
        if hold.start < 0:
            earlier = pose_in_pre_roll(take, agent, casting, hold.start, metres_per_unit, shapes)
            taken_at, taken_rotations = hand(earlier, slice(1))
        at, resting = _rest(take, hold.taking)
        moved = compose(rotations, inverse(taken_rotations[0]))
        centres, prop_rotations = heads + rotate(moved, at - taken_at[0]), compose(moved, resting)
        if hold.leaving and hold.end <= times[-1]:
            # An arm that is too short leaves a gap, which the thing crosses in the last moment.
            (at, resting), last = _rest(take, hold.leaving), int(np.searchsorted(times[rows], hold.end - 1e-6))
            last = min(last, len(centres) - 1)
            weight = smoothstep((times[rows] - hold.end) / CLOSING + 1)
            centres += weight[:, None] * (at - centres[last])
            lacking = compose(resting, inverse(prop_rotations[last]))
            prop_rotations = compose(nlerp(IDENTITY, lacking, weight), prop_rotations)
            centres[last:], prop_rotations[last:] = at, resting
        yield Carry(hold.mover, rows, centres, prop_rotations, take.presence(agent)[rows] | bool(hold.leaving))


def _rest(take: Take, gesture: Gesture) -> tuple[Floats, Floats]:
    assert gesture.target is not None
    return gesture.target[-1] + take.world.origin, from_axis_angle(Z, gesture.numbers["turn"])


def _hand_path(
    bones: Bones, hand: int, casting: AgentCasting, metres_per_unit: float, performance: Performance, rows: slice
) -> tuple[Floats, Floats]:
    """The bone's head, in metres, and its rotation from rest, in Blender's axes, as Blender plays the keys."""
    arm = bones.lineage(hand)[::-1]
    rotations, translations = (part[rows, arm] for part in performance.channels)
    # Each bone is three links: into its own axes, its key, and out of them again.
    rest = np.broadcast_to(bones.rotations[arm], rotations.shape)
    links = np.stack([rest, rotations, inverse(rest)], axis=2).reshape(len(rest), -1, 4)
    offsets = np.zeros((*links.shape[:2], 3))
    offsets[:, ::3] = np.diff(bones.heads[arm], axis=0, prepend=0) + rotate(rest, translations)
    rotations, heads = local_to_model(np.arange(3 * len(arm)) - 1, links, offsets)
    facing = from_axis_angle(Z, performance.eulers[rows, 2].astype(float))
    origins = performance.locations[rows].astype(float) * metres_per_unit
    return origins + rotate(facing, heads[:, -1] * casting.style.scale), compose(facing, rotations[:, -1])
