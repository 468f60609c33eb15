"""Keeping clear of people whose whole paths are known, and who will not step aside.

Reciprocal avoidance guesses that others walk straight and do half of the swerve. Here each velocity is tried against
where they will really be, so one steps out of the way early, also of those who have yet to turn or to appear.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inner, kernel
from ...shot.clock import STEP
from ...world.navmesh.floors import Floors, sweep

HORIZON, _EVERY = 48, 3  # steps
_MOST_NEAR = 48

_ROOM = 0.1  # metres wanted between bodies
_SAME_LEVEL = 1.2
_FADE = 0.88  # of a conflict's weight, from one sample to the next
_CONFLICT, _STEADINESS = 14.0, 0.25  # costs, against the square of the change from the wanted velocity
_LAG, _TURNING_LAG = 0.2, 0.3  # seconds that a body takes to change its velocity, and more for each quarter turn
_WALL_SECONDS = 0.6
_DIRECTIONS, _SPEEDS, _REFINEMENTS = 12, 3, 16


class Others(NamedTuple):
    """The agents whose paths are known."""

    positions: Floats  # (steps, others, 3)
    present: Flags  # only while they are solid and their paths are known
    radii: Floats


class _Walker(NamedTuple):
    x: float
    y: float
    z: float
    vx: float
    vy: float
    heading: float
    radius: float
    fastest: float
    cell: int


@inner
def _cost(others: Others, near: Ints, count: int, step: int, one: _Walker, to_x: float, to_y: float) -> float:
    speed = math.hypot(to_x, to_y)
    lag = _LAG + _TURNING_LAG * (speed - to_x * math.cos(one.heading) - to_y * math.sin(one.heading)) / (speed + 0.3)
    cost, weight, left, decay = 0.0, 1.0, 1.0, math.exp(-_EVERY * STEP / lag)
    for ahead in range(_EVERY, min(HORIZON + 1, len(others.positions) - step), _EVERY):
        left *= decay
        x = one.x + to_x * ahead * STEP + (one.vx - to_x) * lag * (1 - left)
        y = one.y + to_y * ahead * STEP + (one.vy - to_y) * lag * (1 - left)
        for index in range(count):
            other = near[index]
            off_x, off_y = x - others.positions[step + ahead, other, 0], y - others.positions[step + ahead, other, 1]
            apart, room = off_x * off_x + off_y * off_y, one.radius + others.radii[other] + _ROOM
            if apart < room * room and others.present[step + ahead, other]:
                cost += weight * (1 - math.sqrt(apart) / room) ** 2
        weight *= _FADE
    return _CONFLICT * cost


@inner
def _clear_velocity(
    floors: Floors, others: Others, near: Ints, step: int, one: _Walker, want_x: float, want_y: float
) -> tuple[float, float]:
    """The wanted one if that meets nobody, and else the best of a fan. `near` is room for _MOST_NEAR indices."""
    count, last = 0, len(others.positions) - 1
    for other in range(len(others.radii)):
        for ahead in range(0, HORIZON + 1, HORIZON // 4):
            then, reach = min(step + ahead, last), 1.6 + 0.5 * one.fastest * ahead * STEP
            off_x = one.x + 0.5 * want_x * ahead * STEP - others.positions[then, other, 0]
            off_y = one.y + 0.5 * want_y * ahead * STEP - others.positions[then, other, 1]
            if off_x * off_x + off_y * off_y < reach * reach and others.present[then, other]:
                if count < len(near) and abs(one.z - others.positions[then, other, 2]) < _SAME_LEVEL + 0.2 * reach:
                    near[count], count = other, count + 1
                break
    best_x, best_y, least = want_x, want_y, _cost(others, near, count, step, one, want_x, want_y)
    if least == 0:
        return best_x, best_y
    least += _STEADINESS * ((want_x - one.vx) ** 2 + (want_y - one.vy) ** 2)
    fan = _DIRECTIONS * _SPEEDS
    for trial in range(-1, fan + _REFINEMENTS):
        if trial < 0:
            to_x = to_y = 0.0
        elif trial < fan:
            angle, speed = one.heading + trial * math.tau / _DIRECTIONS, (trial // _DIRECTIONS + 1) / _SPEEDS
            to_x, to_y = one.fastest * speed * math.cos(angle), one.fastest * speed * math.sin(angle)
        else:
            angle, nudge = 2.4 * trial, 0.25 * 0.88 ** (trial - fan)
            to_x, to_y = best_x + nudge * math.cos(angle), best_y + nudge * math.sin(angle)
        speed = math.hypot(to_x, to_y)
        cost = (to_x - want_x) ** 2 + (to_y - want_y) ** 2 + _STEADINESS * ((to_x - one.vx) ** 2 + (to_y - one.vy) ** 2)
        if cost >= least or speed > one.fastest * 1.001:
            continue
        cost += _cost(others, near, count, step, one, to_x, to_y)
        ahead_by = _WALL_SECONDS + one.radius / (speed + 0.05)
        if (
            cost < least
            and sweep(floors, one.cell, one.x, one.y, one.x + to_x * ahead_by, one.y + to_y * ahead_by) >= 0
        ):
            best_x, best_y, least = to_x, to_y, cost
    return best_x, best_y


@kernel
def give_way(
    first: int, last: int, floors: Floors, others: Others, step: int, walkers: Floats, cells: Ints, velocities: Floats
) -> None:
    """Change rows `first` to `last` of (n, 2) `velocities`, in m/s, to meet none of the others.

    `walkers` is (n, 8): x, y and z from the world's origin, velocity, heading in radians, radius and top speed.
    """
    near = np.empty(_MOST_NEAR, np.int64)
    for row in range(first, last):
        own = walkers[row]
        one = _Walker(own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7], cells[row])
        velocities[row, 0], velocities[row, 1] = _clear_velocity(
            floors, others, near, step, one, velocities[row, 0], velocities[row, 1]
        )
