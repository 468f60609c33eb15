"""Who gets nowhere: those who steer for a point out of reach, press on without moving, or fail over and over."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...world.model import World
from ..agent_state import AgentState

_EVERY = 20  # steps between looks at the crowd
_SPOT = 0.4  # metres within which one has not moved
_PATCH, _MILLING = 2.0, round(22 / STEP)  # metres, and the steps in which the slowest walk goes further
_PRESSING = 0.15  # m/s
_HELD, _STALLED = round(2 / STEP), round(10 / STEP)


class StuckDetector:
    """Steps count from the start of the pre-roll."""

    def __init__(self, shot: Shot, world: World, state: AgentState) -> None:
        self._shot = shot
        self._state = state
        count = state.count
        self._is_needed, self._any_lost = bool(world.rests) or any(group.do for group in shot.groups), False
        self.still_since = np.zeros(count, np.int32)
        self._spots = np.full((count, 2), np.inf, np.float32)
        self.around_since, self._patches = self.still_since.copy(), self._spots.copy()
        self._pressing_since, self._excused = np.zeros(count, np.int32), np.zeros(count, np.bool_)
        self.stalls: dict[int, tuple[int, Floats]] = {}  # by agent, its first: the step, and a point ahead
        # The steps between which it last found no way, or -1, and where to.
        self.lost_since, self.lost_until = np.full((2, count), -1, np.int32)
        self.lost_aims = np.zeros((count, 3))
        self.strayed = np.full(count, -1, np.int32)  # the last step on which it moved about for want of a way
        self._failed = np.full((2, count), -1, np.int32)  # the last two steps on which the set made an order fail

    def record_failure(self, agents: Ints) -> None:
        """Record that the set made an order of theirs fail."""
        agents = agents[self._failed[1, agents] < self._state.step]
        self._failed[0, agents] = self._failed[1, agents]
        self._failed[1, agents] = self._state.step

    def keep_failing(self) -> Flags:
        """Whether each has failed more than once where it stands, and has not left off trying."""
        (before, last), step = self._failed, self._state.step
        return np.asarray((before >= self.still_since) & (step - last <= 2 * (last - before) + _HELD))

    def are_milling(self) -> Flags:
        """Whether each has long kept to one patch of ground, as two do who follow each other."""
        return self._state.step - self.around_since >= _MILLING

    def record_ways(self, agents: Ints, aims: Floats, distances: Floats) -> None:
        """Record who found no way to its aim, as an infinite distance says."""
        lost = np.isinf(distances)
        self._any_lost = self._any_lost or bool(lost.any())
        if self._any_lost:
            step, since = self._state.step, self.lost_since[agents]
            self.lost_since[agents] = np.where(lost, np.where(since < 0, step, since), -1)
            self.lost_until[agents[lost]], self.lost_aims[agents[lost]] = step, aims[lost]

    def record_straying(self, agents: Ints) -> None:
        """Record that they move about on this step only for want of a way, so that the report tells of them."""
        self.strayed[agents] = self._state.step

    def excuse(self, agents: Ints) -> None:
        """Let them press on unreported, as one may who keeps at a target or waits in a line."""
        if self._state.step % _EVERY == _EVERY - 1:
            self._excused[agents] = True

    def look(self) -> None:
        """Note who has moved and who presses on in vain. Call it between steps, while the orders stand."""
        state, step = self._state, self._state.step
        if step % _EVERY or not self._is_needed:
            return
        here, orders = state.motion.position[:, :2], state.orders
        moved: Flags = ~state.present | ~(np.abs(here - self._spots).max(axis=1) < _SPOT)
        self._spots[moved], self.still_since[moved] = here[moved], step
        left = moved & ~(state.present & (np.hypot(*(here - self._patches).T) < _PATCH))
        self._patches[left], self.around_since[left] = here[left], step
        # Those who follow a route are judged from their paths, by the report.
        pressing = (np.hypot(*orders.pull.T) > _PRESSING) & (orders.goal < 0) & ~self._excused & ~moved
        # While some who were held up get going, the others of their group are only waiting their turn.
        freed = moved & (step - self._pressing_since > _HELD)
        pressing &= np.bincount(state.groups[freed], minlength=len(self._shot.groups))[state.groups] == 0
        self._pressing_since[~pressing], self._excused[:] = step, False
        for agent in np.flatnonzero(step - self._pressing_since == _STALLED).tolist():
            way = orders.pull[agent] / np.hypot(*orders.pull[agent])
            self.stalls.setdefault(agent, (step - _STALLED, state.position[agent] + np.append(way, 0)))
