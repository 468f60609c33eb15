"""Opening and closing a door by its knob."""

from __future__ import annotations

import cmath
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ...take.holds import ARM_PARTS, CLOSING, TURN_KNOB
from ..parameters import Target, Word
from ..registry import action
from .approaches import OUT_OF_REACH, free_hands, give_up, one_by_one, seconds_out, step_up
from .movement import capped, lengths

if TYPE_CHECKING:
    from ...crowd.crowd import Crowd
    from ...crowd.memory import Memo

_DOOR = Target("The door; of a kind, the nearest", or_place=False)
_HAND = Word("Which hand", choices=("either", "right", "left"), default="either")
_FORWARDS, _BACKWARDS = 0.55, 0.4  # m/s, the mean pace of walking with a door
_LAG = 0.22  # metres behind its place at which one stops moving the door
_PATIENCE = 4.0


class _Station(NamedTuple):
    stand: Floats
    facing: float


def _knob(crowd: Crowd, mover: int, face: int) -> Floats:
    """Where it is on this step. The door's openness is already that of the next."""
    leaf, (x, y, z, turn) = crowd.objects.leaf(mover), crowd.objects.poses[crowd.step, mover, :4].tolist()
    knob = complex(x, y) + leaf.knobs[face] * cmath.exp(1j * turn)
    return np.array([knob.real, knob.imag, z + leaf.height])


def _station(crowd: Crowd, agent: int, mover: int, face: int, openness: float) -> _Station:
    """Where to be with the door so far open. On the side that it swings to, one keeps outside its sweep."""
    leaf, door = crowd.objects.leaf(mover), crowd.world.movers[mover].thing.door
    assert door
    x, y, z, turn = crowd.objects.door_poses(mover, np.array([openness]))[0]
    spin, room = cmath.exp(1j * turn), crowd.traits.radius[agent]
    outwards, knob = leaf.outwards * spin, complex(x, y) + leaf.knobs[face] * spin
    normal, hinge = 1j * face * outwards, complex(x, y) + leaf.hinge * spin
    if face * door.swing > 0:
        share = openness * openness * (3 - 2 * openness)
        stand = hinge + outwards * (leaf.width + room + 0.05) * cmath.exp(1j * face * 0.38 * (1 - share) / leaf.width)
        facing = cmath.phase(knob - stand) - face * 0.15
    else:
        stand = knob + normal * (room + 0.16) - outwards * min(0.3, leaf.width / 3)
        facing = cmath.phase(-normal) + face * 0.2
    return _Station(np.array([stand.real, stand.imag, z]), facing)


def _begin(crowd: Crowd, agent: int, target: Who, hand: str, memo: Memo) -> str | None:
    doors = [
        mover
        for mover in (crowd.members(target.name) - crowd.count).tolist()
        if mover >= 0 and crowd.world.movers[mover].thing.door
    ]
    if not doors:
        return "not a door"
    mover = min(doors, key=lambda door: np.linalg.norm(crowd.position[crowd.count + door] - crowd.position[agent]))
    x, y, _, turn = crowd.objects.door_poses(mover, np.zeros(1))[0]
    across = (complex(*crowd.position[agent, :2]) - complex(x, y)) / (
        crowd.objects.leaf(mover).outwards * cmath.exp(1j * turn)
    )
    # Walls decide which face it can come to; with none, it takes the nearer.
    faces = sorted((1, -1), key=lambda face: -face * across.imag)
    shut = [_station(crowd, agent, mover, face, 0).stand for face in faces]
    metres = [crowd.ways.metres_to(np.array([agent]), stand)[0] for stand in shut]
    face, door = faces[int(metres[1] < metres[0] - 0.5)], crowd.world.movers[mover].thing.door
    assert door
    if not (sides := free_hands(crowd, agent, hand, first=int((face < 0) == (face * door.swing <= 0)))):
        return "hands full"
    memo["mover"][agent], memo["face"][agent], memo["side"][agent] = mover, face, sides[0]
    return None


def _work(crowd: Crowd, agent: int, target: Who, hand: str, goal: int, memo: Memo) -> int:
    from ...crowd.navigation.reach_spots import in_reach  # it needs numba

    if np.isnan(memo["mover"][agent]) and (reason := _begin(crowd, agent, target, hand, memo)):
        return give_up(crowd, agent, reason)
    mover, face, side = (int(memo[name][agent]) for name in ("mover", "face", "side"))
    openness, (worked, working) = float(crowd.objects.openness[mover]), crowd.lease("door")
    if worked[agent] != mover:
        if openness == goal:
            return DONE
        if mover in worked or mover in working:  # someone else is at it
            return RUNNING
    working[agent], now = mover, _station(crowd, agent, mover, face, openness)
    knob = _knob(crowd, mover, face)
    if np.isnan(memo["out"][agent]):
        if not in_reach(crowd, agent, now.stand, knob, slack=0.1):
            return give_up(crowd, agent, OUT_OF_REACH)
        if (status := step_up(crowd, agent, now.stand, now.facing, memo)) != DONE:
            return status
        memo["out"][agent], memo["moved at"][agent] = seconds_out(knob[2] - now.stand[2]), crowd.time
        way = np.array([_station(crowd, agent, mover, face, share).stand for share in np.linspace(0, 1, 9)])
        pushes = (face * crowd.objects.doors[mover].swing < 0) and goal == 1
        seconds = lengths(np.diff(way, axis=0)).sum() / (_FORWARDS if pushes else _BACKWARDS)
        memo["rate"][agent] = math.copysign(STEP / max(seconds, crowd.objects.doors[mover].seconds), goal - 0.5)
    out, ended = memo["out"][agent], memo["ended"]
    lasts = np.nan_to_num(ended[agent], nan=np.inf) + CLOSING
    (since,) = crowd.gestures.perform(
        np.array([agent]), TURN_KNOB, (ARM_PARTS[side],), memo, lasts=lasts, target=knob, out=out
    )
    off, rate = (now.stand - crowd.position[agent])[:2], 0.0
    if since >= out + CLOSING and np.isnan(ended[agent]):
        if openness == goal:
            ended[agent] = since + 0.1
        elif lengths(off) < _LAG:
            rate, memo["moved at"][agent] = memo["rate"][agent], crowd.time
        elif crowd.time - memo["moved at"][agent] > _PATIENCE:
            return give_up(crowd, agent, OUT_OF_REACH)
    crowd.memory.column("door rate", 0.0)[agent] = rate
    onward = _station(crowd, agent, mover, face, float(np.clip(openness + rate, 0, 1)))
    velocity = (onward.stand - now.stand)[:2] / STEP + 3 * off * (rate != 0 or lengths(off) > _LAG / 2)
    ahead = _station(crowd, agent, mover, face, float(np.clip(openness + 5 * rate, 0, 1)))
    crowd.handling.lead(agent, capped(velocity[None], np.ones(1))[0], ahead.facing)
    return DONE if since >= lasts + 0.5 * out else RUNNING


@action(target=_DOOR, hand=_HAND)
def open_(crowd: Crowd, agents: Ints, target: Who, hand: str, memo: Memo) -> Ints:
    """Walk up to a door, take its knob, and push or pull it open. Fails with `out of reach` or `hands full`."""
    return one_by_one(agents, lambda agent: _work(crowd, agent, target, hand, 1, memo))


@action(target=_DOOR, hand=_HAND)
def close(crowd: Crowd, agents: Ints, target: Who, hand: str, memo: Memo) -> Ints:
    """Shut a door by its knob, from the side that one is on. Fails with `out of reach` or `hands full`."""
    return one_by_one(agents, lambda agent: _work(crowd, agent, target, hand, 0, memo))
