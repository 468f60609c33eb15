"""A course with no goal: a heading and a speed that `turn`, `accelerate` and `go_on_performing` change.

Entries only state rates, and the course moves on once in a step, however often they are called in it.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP

if TYPE_CHECKING:
    from ..crowd import Crowd

_LAG = 0.29  # seconds by which a body trails the direction that it is given
_MOST_AHEAD = 1.0  # radians by which the course may differ from a body that is held back
_SETTLING = 0.5  # seconds after a course ends within which the next goes on from its heading


class Cruising:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd = crowd
        self._is_used = False

    def _column(self, name: str, fill: float = 0.0) -> Floats:
        return self._crowd.memory.column(f"course {name}", fill)

    def keep(self, agents: Ints) -> Floats:
        """Hold the course on this step; those who had none take it from their motion. Returns their speeds."""
        crowd, kept, speed = self._crowd, self._column("step", -np.inf), self._column("speed")
        self._is_used = True
        new, first = agents[kept[agents] < crowd.step - 1], agents[kept[agents] < crowd.step]
        moving = np.hypot(*crowd.velocity[new].T)
        speed[new] = np.where(moving > 0.1, moving, 0)
        fresh = new[(crowd.step - kept[new]) * STEP > _SETTLING]
        self._column("heading")[fresh] = crowd.heading[fresh]
        for rate in ("turning", "acceleration"):
            now, last = self._column(rate), self._column(f"last {rate}")
            last[first], now[first] = now[first], 0
            last[new] = 0
        kept[agents] = crowd.step
        return speed[agents]

    def headings(self, agents: Ints) -> Floats:
        return self._column("heading")[agents]

    def go_on(self, agents: Ints, *rates: str) -> None:
        """Keep these rates from the last step, where this step has given none."""
        for rate in rates:
            now = self._column(rate)
            now[agents] = np.where(now[agents] != 0, now[agents], self._column(f"last {rate}")[agents])

    def turn(self, agents: Ints, rates: Floats) -> None:
        self._column("turning")[agents] = rates

    def accelerate(self, agents: Ints, rates: Floats, limits: Floats) -> None:
        self._column("acceleration")[agents], self._column("limit")[agents] = rates, limits

    def set_speed(self, agents: Ints, speeds: Floats) -> None:
        self._column("speed")[agents] = speeds

    def steer(self) -> None:
        """After the behaviours. One who has a route or other steering follows that instead."""
        if not self._is_used:
            return
        crowd, orders = self._crowd, self._crowd.orders
        heading, speed = self._column("heading"), self._column("speed")
        since = (crowd.step - self._column("step", -np.inf)) * STEP
        idle = (orders.goal < 0) & (orders.fastest == 0) & np.isnan(orders.facing)
        settling = (since > 0) & (since <= _SETTLING) & idle  # or the body would swing on past the turn's end
        orders.facing[settling] = heading[settling]
        agents = np.flatnonzero(since == 0)
        turning, gain, limit = (self._column(name)[agents] for name in ("turning", "acceleration", "limit"))
        before = speed[agents]
        change = np.where(
            gain > 0, np.clip(limit - before, 0, abs(gain) * STEP), np.clip(limit - before, -abs(gain) * STEP, 0)
        )
        speed[agents] = before + change
        body = crowd.heading[agents]
        heading[agents] = np.clip(heading[agents] + turning * STEP, body - _MOST_AHEAD, body + _MOST_AHEAD)
        free = (orders.goal[agents] < 0) & (orders.fastest[agents] == 0)
        paced = agents[~free & (gain != 0)]
        orders.speed[paced] = np.maximum(speed[paced], 0.1)
        heading[agents[~free]] = body[~free]
        agents, aims = agents[free], heading[agents[free]] + _LAG * turning[free]
        orders.facing[agents] = np.where(np.isnan(orders.facing[agents]), aims, orders.facing[agents])
        orders.steer(agents, speed[agents, None] * np.column_stack([np.cos(aims), np.sin(aims)]))
