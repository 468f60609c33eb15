"""Slowing in a throng, and behind whoever is further on, so that a crowd queues and not presses.

Of two who make for one gap, exactly one is further on. The other hangs back, so they cannot wedge each other.
"""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.intrinsics import prefetch, scratch
from ...jit.kernel import in_place, inline, single
from ...jit.simd import LANES, SPREAD, spread_rows
from ...jit.workers import Workers
from ...take.records import WALKING
from ..agent_arrays import AHEAD, Journeys, Motion, Traits
from ..navigation.path_following import SHUFFLE, way_of
from .neighbours import MOST_NEIGHBOURS
from .orca import Neighbourhoods, new_lines

# Fitted to the experiments in docs/realism.md.
_HEADWAY, _KEEPING_UP = (
    0.23,
    0.6,
)  # seconds to close the gap to the one in front, on top of this fraction of their speed
_IN_LINE = 0.85  # of the distance at which two touch; further to the side, one is not behind the other
_INCHING = 0.1  # m/s; nobody wants to go slower, or a queue could lock
_STANDING_BACK = 6.0  # m/s for each metre by which one is too close
_ONE_STREAM = 0.5  # the cosine between two ways
_THRONG_RANGE = 4.0  # times the distance at which two touch. Those ahead count from 0 there, up to 1 at no distance.
_FEW, _THRONG_DRAG, _THRONG_PACE = 0.5, 0.15, 0.65  # each past a few takes a fraction of one's speed, down to a least

# All that is read of a neighbour, in half a line of the processor's cache.
_X, _Y, _VX, _VY, _WAY_X, _WAY_Y, _RADIUS, _GOAL = range(8)
_NOT_WALKING = -2  # in place of a goal
_PUSH_X, _PUSH_Y, _ALLOWED, _THRONG, _CROSSING = range(5)  # what `_judge` makes of one


class Headway:
    def __init__(self, count: int, workers: Workers) -> None:
        self._split, self._seen = workers.split, new_lines(count, SPREAD)

    def keep(self, traits: Traits, near: Neighbourhoods, motion: Motion, journeys: Journeys) -> None:
        """Slow `journeys.wanted` in place, so that each keeps its distance from whoever walks ahead of it."""
        self._split(_show, len(self._seen), traits.radius, traits.goal, motion, journeys, self._seen)
        self._split(_keep_headway, len(self._seen), self._seen, traits.goal, near, journeys.wanted)


@in_place
def _show(first: int, last: int, radius: Floats, goals: Ints, motion: Motion, journeys: Journeys, seen: Floats) -> None:
    for agent in range(max(first, 0), last):
        seen[agent, _X], seen[agent, _Y] = motion.position[agent, 0], motion.position[agent, 1]
        seen[agent, _VX], seen[agent, _VY] = motion.velocity[agent, 0], motion.velocity[agent, 1]
        seen[agent, _WAY_X], seen[agent, _WAY_Y] = way_of(motion, journeys, agent)
        seen[agent, _RADIUS] = radius[agent]
        seen[agent, _GOAL] = goals[agent] if journeys.state[agent] == WALKING else _NOT_WALKING


@inline
def _judge(lanes: Floats, seen: Floats, agent: int, goal: int, ahead_x: float, ahead_y: float) -> None:
    """`lanes` has a row of LANES for each column of `seen`. Replace them, all lanes at once, by what each asks."""
    own_x, own_y, at_x, at_y = seen[agent, _WAY_X], seen[agent, _WAY_Y], seen[agent, _X], seen[agent, _Y]
    radius, to_x, to_y, zero = seen[agent, _RADIUS], single(ahead_x), single(ahead_y), single(0)
    for lane in range(LANES):
        x, y = lanes[_X * LANES + lane] - at_x, lanes[_Y * LANES + lane] - at_y
        way_x, way_y, its_goal = lanes[_WAY_X * LANES + lane], lanes[_WAY_Y * LANES + lane], lanes[_GOAL * LANES + lane]
        apart, touching = np.sqrt(x * x + y * y) + single(1e-9), radius + lanes[_RADIUS * LANES + lane]
        nearness = single(1) - apart / (single(_THRONG_RANGE) * touching)
        counts = (nearness >= zero) & (its_goal != single(_NOT_WALKING))
        along, across, width = x * to_x + y * to_y, y * to_x - x * to_y, single(_IN_LINE) * touching
        crossing = (its_goal != single(goal)) & (way_x * own_x + way_y * own_y < single(_ONE_STREAM))
        further_on = counts & (x * (way_x + own_x) + y * (way_y + own_y) > zero)
        push = single(_STANDING_BACK) * max(single(1.02) * touching / apart - single(1), zero) * single(further_on)
        leading = max(lanes[_VX * LANES + lane] * to_x + lanes[_VY * LANES + lane] * to_y, zero)
        gap = max(along - np.sqrt(max(width * width - across * across, zero)), zero)
        allowed = gap * single(1 / _HEADWAY) + single(_KEEPING_UP) * leading
        in_line = further_on & (abs(across) < min(single(3) * along, width))
        lanes[_PUSH_X * LANES + lane], lanes[_PUSH_Y * LANES + lane] = push * x, push * y
        lanes[_ALLOWED * LANES + lane] = allowed + single(1e3) * single(not in_line)
        lanes[_THRONG * LANES + lane] = nearness * single(counts & (along > zero))
        lanes[_CROSSING * LANES + lane] = single(counts & crossing)


@in_place
def _keep_headway(first: int, last: int, seen: Floats, goals: Ints, near: Neighbourhoods, wanted: Floats) -> None:
    lanes = scratch((SPREAD * LANES,), np.float32)
    for agent in range(max(first, 0), last):
        for lane in range(MOST_NEIGHBOURS):
            prefetch(seen, near.agents[min(agent + AHEAD // 2, last - 1), lane])
        speed = allowed = math.sqrt(wanted[agent, 0] * wanted[agent, 0] + wanted[agent, 1] * wanted[agent, 1])
        if speed <= (SHUFFLE if seen[agent, _GOAL] == _NOT_WALKING else 0):
            continue
        ahead_x, ahead_y = wanted[agent, 0] / speed, wanted[agent, 1] / speed
        spread_rows(seen, near.agents[agent], MOST_NEIGHBOURS, lanes)
        _judge(lanes, seen, agent, goals[agent], ahead_x, ahead_y)
        throng = push_x = push_y = crossing = single(0)
        for lane in range(near.counts[agent]):
            push_x, push_y = push_x + lanes[_PUSH_X * LANES + lane], push_y + lanes[_PUSH_Y * LANES + lane]
            throng, crossing = throng + lanes[_THRONG * LANES + lane], crossing + lanes[_CROSSING * LANES + lane]
            allowed = min(allowed, lanes[_ALLOWED * LANES + lane])
        if crossing:  # queueing would lock the streams together
            allowed, push_x, push_y = speed, single(0), single(0)
        allowed = min(max(allowed, _INCHING), speed * min(max(1 - _THRONG_DRAG * (throng - _FEW), _THRONG_PACE), 1))
        wanted[agent, 0], wanted[agent, 1] = ahead_x * allowed - push_x, ahead_y * allowed - push_y
