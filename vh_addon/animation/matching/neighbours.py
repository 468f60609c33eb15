"""How far a body may stray towards those round it: half of the gap, as they may take the other half."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, read_only
from ...jit.kernel import in_place, inline
from ...shot.clock import STEP
from ...take.model import Take

SAME_LEVEL = 1.0  # metres
_EVERY = 4  # steps between looks
_RANGE = 0.5  # metres of leeway, beyond which nobody matters
_LEAST = 0.025  # metres


@inline
def hem_in(leeway: Floats, row: int, to_x: float, to_y: float, yaw: float, gap: float) -> None:
    """Lessen a row of leeway to the left, right, back and front, so that it reaches only `gap` in a direction."""
    cos, sin, far = math.cos(yaw), math.sin(yaw), math.sqrt(to_x * to_x + to_y * to_y) + 1e-9
    left, back = (to_x * cos + to_y * sin) / far, (to_y * cos - to_x * sin) / far
    for side, part in ((int(left < 0), abs(left)), (2 + int(back < 0), abs(back))):
        leeway[row, side] = min(leeway[row, side], gap / (part * (abs(left) + abs(back)) + 1e-9))


@in_place
def _keep_off_people(
    agent: int, yaws: Floats, positions: Floats, present: Flags, radii: Floats, leeway: Floats
) -> None:
    for look in range(len(leeway)):
        step = look * _EVERY
        x, y, z = positions[step, agent, 0], positions[step, agent, 1], positions[step, agent, 2]
        for other in range(len(radii) if present[step, agent] else 0):
            to_x, to_y, touching = (
                positions[step, other, 0] - x,
                positions[step, other, 1] - y,
                radii[agent] + radii[other],
            )
            is_near = max(abs(to_x), abs(to_y)) < touching + 2 * _RANGE and present[step, other] and other != agent
            if is_near and abs(positions[step, other, 2] - z) < SAME_LEVEL:
                gap = max(math.sqrt(to_x * to_x + to_y * to_y) - touching, 0.0)
                hem_in(leeway, look, to_x, to_y, yaws[look], gap / 2 + _LEAST)


def measure_leeway(take: Take, agent: int) -> bytes:
    """Return an agent's leeway among the take's other people, to store."""
    yaws = take.headings[::_EVERY, agent].astype(np.float64) + np.pi / 2
    radii = np.array([group.radius for group in take.shot.groups], np.float64)[take.groups]
    leeway = np.full((len(yaws), 4), _RANGE)
    positions, present = read_only(take.positions, np.float32), read_only(take.present, np.bool_)
    _keep_off_people(agent, yaws, positions, present, radii, leeway)
    return np.floor(255 * (1 - leeway / _RANGE)).astype(np.uint8).tobytes().rstrip(b"\0")


def leeway_at(stored: bytes, times: Floats) -> Floats:
    """Return the (times, 4) metres to the left, right, back and front, at these seconds into the shot."""
    looks = len(stored) // 4 + 2
    taken = np.frombuffer(stored.ljust(4 * looks, b"\0"), np.uint8).reshape(looks, 4) / 255
    leeway = np.where(taken > 0, _RANGE * (1 - taken), np.inf)
    return leeway[np.clip(np.rint(times / (_EVERY * STEP)), 0, looks - 1).astype(int)]
