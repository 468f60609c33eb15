"""Where a carried thing is on each frame. It is read off the finished performance, so it follows the hand exactly."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.rig import Bones
from ...maths.filters import smoothstep
from ...maths.rotations import IDENTITY, Z, compose, from_axis_angle, inverse, nlerp, rotate
from ...take.holds import CLOSING, holds_of, sides_of
from ...take.model import Take
from ...take.records import Gesture
from ..cast.assets import Humanoid
from ..cast.casting import AgentCasting
from ..performance import Performance, pose_in_pre_roll
from .grips import PropShape


class Carry(NamedTuple):
    mover: int
    rows: slice  # of the shot's frames
    centres: Floats  # the middle of its underside, in metres in Blender's axes
    rotations: Floats
    shown: Flags  # it goes with one who leaves with it


def carries(
    take: Take,
    agent: int,
    role: AgentCasting,
    performance: Performance,
    metres_per_unit: float,
    shapes: Mapping[int, PropShape],
) -> Iterator[Carry]:
    actor, times = role.variant.asset, np.arange(len(performance.locations)) / take.shot.frame_rate
    if not isinstance(actor, Humanoid) or not actor.hands:
        return
    for hold in holds_of(take.gestures.get(agent, ())):
        # It outlasts the hold a little, as the simulation sets the thing down a step later.
        rows = slice(*np.searchsorted(times, (hold.start - 1e-6, hold.end + CLOSING)))
        if rows.start >= rows.stop:
            continue
        hand = partial(_hand_path, actor.bones, actor.hands[sides_of(hold.taking)[-1]].bone, role, metres_per_unit)
        heads, turns = taken_at, taken_turns = hand(performance, rows)
        if hold.start < 0:
            earlier = pose_in_pre_roll(take, agent, role, hold.start, metres_per_unit, shapes)
            taken_at, taken_turns = hand(earlier, slice(1))
        at, spin = _rest(take, hold.taking)
        moved = compose(turns, inverse(taken_turns[0]))
        centres, spins = heads + rotate(moved, at - taken_at[0]), compose(moved, spin)
        if hold.leaving and hold.end <= times[-1]:
            # An arm that is too short leaves a gap, which the thing crosses in the last moment.
            (at, spin), last = _rest(take, hold.leaving), int(np.searchsorted(times[rows], hold.end - 1e-6))
            last = min(last, len(centres) - 1)
            share = smoothstep((times[rows] - hold.end) / CLOSING + 1)
            centres += share[:, None] * (at - centres[last])
            spins = compose(nlerp(IDENTITY, compose(spin, inverse(spins[last])), share), spins)
            centres[last:], spins[last:] = at, spin
        yield Carry(hold.mover, rows, centres, spins, take.presence(agent)[rows] | bool(hold.leaving))


def _rest(take: Take, gesture: Gesture) -> tuple[Floats, Floats]:
    assert gesture.target is not None
    return gesture.target[-1] + take.world.origin, from_axis_angle(Z, gesture.numbers["turn"])


def _hand_path(
    bones: Bones, hand: int, role: AgentCasting, metres_per_unit: float, performance: Performance, rows: slice
) -> tuple[Floats, Floats]:
    """In metres in Blender's axes."""
    heads, turns = _bone_path(bones, performance, hand, rows)
    facing = from_axis_angle(Z, performance.eulers[rows, 2].astype(float))
    heads = performance.locations[rows].astype(float) * metres_per_unit + rotate(facing, heads * role.style.scale)
    return heads, compose(facing, turns)


def _bone_path(bones: Bones, performance: Performance, last: int, rows: slice) -> tuple[Floats, Floats]:
    """A bone's head and turn in character space, as Blender finds them from the keys."""
    head, change, before = np.zeros(3), IDENTITY, np.zeros(3)
    for bone in reversed(bones.lineage(last)):
        turns, moves = (part[rows, bone] for part in performance.channels)
        head = head + rotate(change, bones.heads[bone] - before + rotate(bones.rotations[bone], moves))
        change, before = (
            compose(change, bones.rotations[bone], turns, inverse(bones.rotations[bone])),
            bones.heads[bone],
        )
    return head, change
