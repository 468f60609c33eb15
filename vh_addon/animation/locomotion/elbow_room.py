"""How much room one who stands has for elbows and feet, among people and walls."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints, read_only
from ...jit.kernel import in_place
from ...shot.clock import STEP
from ...take.model import Take

EVERY = 10  # steps between looks
RANGE = 1.0  # metres; nothing further off cramps
_STANDING = 0.3  # m/s
_SAME_LEVEL = 1.0


def measure_room(take: Take, agent: int) -> bytes:
    """Return, for each look, how far the nearest body or wall comes within RANGE of the agent's middle, in 255ths.

    It is 0 while the agent walks, and stops at the last that is not 0.
    """
    own = take.positions[::EVERY, agent].astype(np.float64)
    travel = own[1:, :2] - own[:-1, :2]
    stands = (np.hypot(travel[:, 0], travel[:, 1]) < _STANDING * EVERY * STEP) & take.present[::EVERY, agent][:-1]
    if not len(looks := stands.nonzero()[0]):
        return b""
    radii = np.array([group.radius for group in take.shot.groups], np.float64)[take.groups]
    positions, present = read_only(take.positions, np.float32), read_only(take.present, np.bool_)
    room = np.full(len(own), RANGE)
    _nearest(own, looks, agent, positions, present, radii, take.world.walls.ends, room)
    return np.rint(255 * (1 - np.maximum(room, 0) / RANGE)).astype(np.uint8).tobytes().rstrip(b"\0")


@in_place
def _nearest(
    own: Floats, looks: Ints, agent: int, positions: Floats, present: Flags, radii: Floats, walls: Floats, room: Floats
) -> None:
    last, to_wall = -1, RANGE
    for look in looks:
        x, y, z, step = own[look, 0], own[look, 1], own[look, 2], look * EVERY
        if last < 0 or abs(x - own[last, 0]) + abs(y - own[last, 1]) > 0.02:
            last, to_wall = look, RANGE
            for wall in range(len(walls)):
                dx, dy = x - walls[wall, 0], y - walls[wall, 1]
                run_x, run_y = walls[wall, 3] - walls[wall, 0], walls[wall, 4] - walls[wall, 1]
                along = min(max((dx * run_x + dy * run_y) / (run_x * run_x + run_y * run_y + 1e-12), 0.0), 1.0)
                if abs(walls[wall, 2] + along * (walls[wall, 5] - walls[wall, 2]) - z) < _SAME_LEVEL:
                    to_wall = min(to_wall, math.sqrt((dx - along * run_x) ** 2 + (dy - along * run_y) ** 2))
        room[look] = to_wall
        for other in range(len(radii)):
            dx, dy = positions[step, other, 0] - x, positions[step, other, 1] - y
            is_near = max(abs(dx), abs(dy)) < RANGE + radii[other] and abs(positions[step, other, 2] - z) < _SAME_LEVEL
            if is_near and present[step, other] and other != agent:
                room[look] = min(room[look], math.sqrt(dx * dx + dy * dy) - radii[other])
