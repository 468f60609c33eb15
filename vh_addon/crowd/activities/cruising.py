"""A course with no goal: a heading and a speed that `turn`, `accelerate` and `go_on_performing` change.

Entries only state rates, and the course moves on once in a step, however often they are called in it.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ..agent_state import AgentState

_LAG = 0.29  # seconds by which a body trails the direction that it is given
_MOST_AHEAD = 1.0  # radians by which the course may differ from a body that is held back
_SETTLING = 0.5  # seconds after a course ends within which the next goes on from its heading


class Cruising:
    def __init__(self, state: AgentState) -> None:
        self._state = state
        self._is_used = False

    def _column(self, name: str, fill: float = 0.0) -> Floats:
        return self._state.memory.column(f"course {name}", fill)

    def keep(self, agents: Ints) -> Floats:
        """Hold their courses on this step, and return their m/s. Those who had none take it from their motion."""
        state, kept, speed = self._state, self._column("step", -np.inf), self._column("speed")
        self._is_used = True
        new, first = agents[kept[agents] < state.step - 1], agents[kept[agents] < state.step]
        moving = np.hypot(*state.velocity[new].T)
        speed[new] = np.where(moving > 0.1, moving, 0)
        fresh = new[(state.step - kept[new]) * STEP > _SETTLING]
        self._column("heading")[fresh] = state.heading[fresh]
        for rate in ("turning", "acceleration"):
            now, last = self._column(rate), self._column(f"last {rate}")
            last[first], now[first] = now[first], 0
            last[new] = 0
        kept[agents] = state.step
        return speed[agents]

    def headings(self, agents: Ints) -> Floats:
        """Return the headings of their courses, in radians."""
        return self._column("heading")[agents]

    def go_on(self, agents: Ints, *rates: str) -> None:
        """Keep "turning" or "acceleration" from the last step, where this step has given none."""
        for rate in rates:
            now = self._column(rate)
            now[agents] = np.where(now[agents] != 0, now[agents], self._column(f"last {rate}")[agents])

    def turn(self, agents: Ints, rates: Floats) -> None:
        """Turn their courses on this step at these rad/s, anticlockwise."""
        self._column("turning")[agents] = rates

    def accelerate(self, agents: Ints, rates: Floats, limits: Floats) -> None:
        """Change their speeds on this step at these m/s², no further than `limits` in m/s."""
        self._column("acceleration")[agents], self._column("limit")[agents] = rates, limits

    def set_speed(self, agents: Ints, speeds: Floats) -> None:
        """Set the m/s of their courses."""
        self._column("speed")[agents] = speeds

    def steer(self) -> None:
        """Move the courses on, after the behaviours. One who has a route or other steering follows that."""
        if not self._is_used:
            return
        state, orders = self._state, self._state.orders
        heading, speed = self._column("heading"), self._column("speed")
        since = (state.step - self._column("step", -np.inf)) * STEP
        idle = (orders.goal < 0) & (orders.fastest == 0) & np.isnan(orders.facing)
        settling = (since > 0) & (since <= _SETTLING) & idle  # or the body would swing on past the turn's end
        orders.facing[settling] = heading[settling]
        agents = np.flatnonzero(since == 0)
        turning, rate, limit = (self._column(name)[agents] for name in ("turning", "acceleration", "limit"))
        lacking = limit - speed[agents]
        most = abs(rate) * STEP
        speed[agents] += np.where(rate > 0, np.clip(lacking, 0, most), np.clip(lacking, -most, 0))
        body = state.heading[agents]
        heading[agents] = np.clip(heading[agents] + turning * STEP, body - _MOST_AHEAD, body + _MOST_AHEAD)
        free = (orders.goal[agents] < 0) & (orders.fastest[agents] == 0)
        paced = agents[~free & (rate != 0)]
        orders.speed[paced] = np.maximum(speed[paced], 0.1)
        heading[agents[~free]] = body[~free]
        agents, aims = agents[free], heading[agents[free]] + _LAG * turning[free]
        orders.facing[agents] = np.where(np.isnan(orders.facing[agents]), aims, orders.facing[agents])
        orders.steer(agents, speed[agents, None] * np.column_stack([np.cos(aims), np.sin(aims)]))
