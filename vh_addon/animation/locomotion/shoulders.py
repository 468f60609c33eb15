"""Shoulders that turn to slip through a gap, between walls or people."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...base.arrays import Flags, Floats, Ints, read_only
from ...base.hashing import content_hash
from ...jit.kernel import in_place, inner
from ...maths.filters import running_max, smooth, smoothstep
from ...retakes.splicing import without_notes
from ...shot.clock import STEP
from ...take.model import Squeeze, Take
from ..matching.neighbours import measure_leeway
from .elbow_room import measure_room

_EVERY = 4  # steps between looks
_AHEAD = 0.25  # metres: one turns before the gap, not in it
_ROOMY, _TIGHT = 1.65, 1.1  # the gap, in widths of the body, at which the turn starts and is whole
_FURTHEST = 0.8  # radians
_RANGE = 1.0  # metres; nothing further off narrows a gap
_SAME_LEVEL = 1.0


def shoulder_yaws(take: Take, agent: int, variation: float, times: Floats) -> Floats:
    """Return the shoulders' radians from the heading, at `times` seconds into the shot. `variation` picks the side."""
    looks, squeeze = len(take.positions[::_EVERY]), take.squeezes.get(agent)
    stored = squeeze.tightness if squeeze else _tightness(take, agent)
    if not stored:
        return np.zeros(len(times))
    tightness = np.frombuffer(stored.ljust(looks, b"\0"), np.uint8, looks) / 255
    tightness = smooth(running_max(tightness, 0.3 / (_EVERY * STEP)), 0.3 / (_EVERY * STEP))
    return np.copysign(_FURTHEST, variation - 0.5) * np.interp(times / (_EVERY * STEP), np.arange(looks), tightness)


def with_squeezes(take: Take, agents: Iterable[int]) -> Take:
    """Return the take with the gaps on these agents' new paths measured. Notes on one change no other's."""
    paths = {agent: _path_hash(take, agent) for agent in agents}
    matches = any(character.motion for character in take.shot.characters)
    whole = {agent: each for agent, each in take.squeezes.items() if each.room is not None}
    known = {agent: each.path for agent, each in whole.items() if each.leeway is not None or not matches}
    due = [agent for agent, path in paths.items() if known.get(agent) != path]
    noted, plain = (_in_order(take), _in_order(without_notes(take))) if due else (take, take)
    among = {agent: noted if agent in take.noted else plain for agent in due}
    fresh = {}
    for each, one in among.items():
        leeway = measure_leeway(one, each) if matches else None
        fresh[each] = Squeeze(paths[each], _tightness(one, each), measure_room(one, each), leeway)
    return replace(take, squeezes={**take.squeezes, **fresh})


def _in_order(take: Take) -> Take:
    """With contiguous arrays. A spliced take's may not be, and would then be copied for each agent."""
    return replace(take, positions=np.ascontiguousarray(take.positions), present=np.ascontiguousarray(take.present))


def _path_hash(take: Take, agent: int) -> str:
    present = take.present[::_EVERY, agent]
    return content_hash(present, take.positions[::_EVERY, agent][present])


def _tightness(take: Take, agent: int) -> bytes:
    own = take.positions[::_EVERY, agent].astype(np.float64)
    speed = np.hypot(*np.diff(own[:, :2], axis=0, append=own[-1:, :2]).T) / (_EVERY * STEP)
    looks = np.flatnonzero(take.present[::_EVERY, agent] & (speed > 0.1))
    if not len(looks):
        return b""
    radii = np.array([group.radius for group in take.shot.groups], np.float64)[take.groups]
    headings = take.headings[_EVERY * looks, agent].astype(np.float64)
    eyes = np.column_stack([own[looks], np.cos(headings), np.sin(headings)])
    eyes[:, :2] += _AHEAD * eyes[:, 3:]
    room = np.full((len(looks), 2), _RANGE)
    positions, present = read_only(take.positions, np.float32), read_only(take.present, np.bool_)
    _among_people(eyes, _EVERY * looks, agent, positions, present, radii, room)
    bounds = np.append(eyes[:, :2].min(axis=0) - _RANGE, eyes[:, :2].max(axis=0) + _RANGE)
    _among_walls(eyes, bounds, take.world.walls.ends, room)

    tightness, gap = np.zeros(len(own)), room.sum(axis=1) / (2 * radii[agent])
    tightness[looks] = smoothstep((_ROOMY - gap) / (_ROOMY - _TIGHT)) * smoothstep((speed[looks] - 0.1) / 0.3)
    return np.rint(255 * tightness).astype(np.uint8).tobytes().rstrip(b"\0")


@inner
def _narrow(eyes: Floats, look: int, x: float, y: float, z: float, bulk: float, room: Floats) -> None:
    """Lessen the room to the right or left, if this is abreast. An eye is x, y, z, and the way that it faces."""
    x, y, cos, sin = x - eyes[look, 0], y - eyes[look, 1], eyes[look, 3], eyes[look, 4]
    ahead, left = x * cos + y * sin, y * cos - x * sin
    if abs(ahead) < bulk + 0.15 and abs(left) > bulk and abs(z - eyes[look, 2]) < _SAME_LEVEL:
        room[look, int(left > 0)] = min(room[look, int(left > 0)], abs(left) - bulk)


@in_place
def _among_people(
    eyes: Floats, steps: Ints, agent: int, positions: Floats, present: Flags, radii: Floats, room: Floats
) -> None:
    for look in range(len(eyes)):
        step, x, y = steps[look], eyes[look, 0], eyes[look, 1]
        for other in range(len(radii)):
            at_x, at_y = positions[step, other, 0], positions[step, other, 1]
            if max(abs(at_x - x), abs(at_y - y)) < _RANGE + radii[other] and present[step, other] and other != agent:
                _narrow(eyes, look, at_x, at_y, positions[step, other, 2], radii[other], room)


@in_place
def _among_walls(eyes: Floats, bounds: Floats, ends: Floats, room: Floats) -> None:
    left, near, right, far = bounds[0], bounds[1], bounds[2], bounds[3]
    for wall in range(len(ends)):
        x, y, z = ends[wall, 0], ends[wall, 1], ends[wall, 2]
        to_x, to_y, to_z = ends[wall, 3], ends[wall, 4], ends[wall, 5]
        if max(x, to_x) < left or min(x, to_x) > right or max(y, to_y) < near or min(y, to_y) > far:
            continue
        run_x, run_y = to_x - x, to_y - y
        for look in range(len(eyes)):
            fraction = (eyes[look, 0] - x) * run_x + (eyes[look, 1] - y) * run_y
            fraction = min(max(fraction / (run_x * run_x + run_y * run_y + 1e-12), 0.0), 1.0)
            _narrow(eyes, look, x + fraction * run_x, y + fraction * run_y, z + fraction * (to_z - z), 0.0, room)
