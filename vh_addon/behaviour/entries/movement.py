"""Ways of moving that several entries share."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot.limits import LIMITS
from ...shot.places import Line
from ..parameters import Number

_THERE = 0.08  # metres; nobody takes a step for less
_BRAKING = 0.8  # m/s²
_CATCHING_UP = 1.35


def frame_to_arrive(what: str) -> Number:
    least, most = LIMITS["frame"]
    return Number(f"The frame on which {what}, waiting or hurrying as need be", least=least, most=most, default=None)


def lengths(vectors: Floats) -> Floats:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def unit_vectors(vectors: Floats) -> Floats:
    return vectors / (lengths(vectors)[..., None] + 1e-9)


def left_of(vectors: Floats) -> Floats:
    return np.stack([-vectors[..., 1], vectors[..., 0]], axis=-1)


def dots(ones: Floats, others: Floats) -> Floats:
    return np.add(ones[..., 0] * others[..., 0], ones[..., 1] * others[..., 1])


def offset(forward: Floats, ahead: Floats, left: Floats) -> Floats:
    """So many metres along unit directions, and to their left."""
    return np.add(forward * ahead[:, None], left_of(forward) * left[:, None])


def pointing(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def angles_of(vectors: Floats) -> Floats:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def capped(vectors: Floats, most: Floats) -> Floats:
    return vectors * np.minimum(most / (lengths(vectors) + 1e-9), 1)[:, None]


def no_steering(agents: Ints) -> Floats:
    """No opinion, for anyone."""
    return np.full((len(agents), 2), np.nan)


def stopping_speed(distances: Floats) -> Floats:
    """The speed from which one stops gently in so many metres. It is 0 for one who is there."""
    return np.where(distances < _THERE, 0, np.minimum(np.sqrt(2 * _BRAKING * distances), 0.1 + 1.5 * distances))


def round_walls(crowd: Crowd, agents: Ints, velocities: Floats, seconds: float = 1.2) -> Floats:
    """The velocities, turned so that none meets a wall within so long."""
    speeds = lengths(velocities)
    return speeds[:, None] * pointing(crowd.floor.clear(agents, angles_of(velocities), 0.3 + seconds * speeds))


def approach(crowd: Crowd, agents: Ints, points: Floats, memo: Memo) -> tuple[Floats, Floats]:
    """Velocities that come to rest on the points, and the metres left."""
    directions, distances = crowd.towards(agents, points, memo, exactly=True)
    return directions * np.minimum(crowd.speed(agents), stopping_speed(np.minimum(distances, 1e6)))[:, None], distances


def keep_station(crowd: Crowd, agents: Ints, points: Floats, carried: Floats, memo: Memo) -> tuple[Floats, Floats]:
    """As `approach`, for points that move at the `carried` velocities. One may hurry to catch up."""
    directions, distances = crowd.towards(agents, points, memo)
    apart = np.minimum(distances, 1e6)
    closing = np.where(lengths(carried) > 0.1, np.minimum(apart, stopping_speed(apart + _THERE)), stopping_speed(apart))
    straight = apart < lengths(points - crowd.position[agents]) + 0.3
    velocities = carried * (straight * np.clip(2 - apart / 2, 0, 1))[:, None] + directions * closing[:, None]
    return capped(velocities, _CATCHING_UP * crowd.speed(agents)), distances


def beside_line(crowd: Crowd, agents: Ints, line: Line, metres: Floats, left: Floats) -> tuple[Floats, Floats]:
    """Points so far along a line and to its left, as walls allow, and its direction there. It runs straight on."""
    course, (points, ahead) = crowd.places.course(line), crowd.places.along(line, metres)
    beyond = 0 * metres if course.loop else metres - np.clip(metres, 0, course.lengths[-1])
    return crowd.floor.clip(agents, points, offset(ahead, beyond, left)), ahead
