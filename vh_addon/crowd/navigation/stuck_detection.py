"""Who gets nowhere: those who steer for a point out of reach, press on without moving, or fail over and over."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP

if TYPE_CHECKING:
    from ..crowd import Crowd

_EVERY = 20  # steps between looks at the crowd
_SPOT = 0.4  # metres within which one has not moved
_PATCH, _MILLING = 2.0, round(22 / STEP)  # metres, and the steps in which the slowest walk goes further
_PRESSING = 0.15  # m/s
_HELD, _STALLED = round(2 / STEP), round(10 / STEP)


class Stall(NamedTuple):
    since: int  # the step
    ahead: Floats  # a point that it was making for


class StuckDetector:
    """Steps count from the start of the pre-roll."""

    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, count = crowd, crowd.count
        self._is_needed, self._any_lost = bool(crowd.world.rests) or any(group.do for group in crowd.shot.groups), False
        self.began = np.zeros(count, np.int32)  # its latest operation
        self.still_since = np.zeros(count, np.int32)
        self._spots = np.full((count, 2), np.inf, np.float32)
        self.around_since, self._patches = self.still_since.copy(), self._spots.copy()
        self._pressing_since, self._excused = np.zeros(count, np.int32), np.zeros(count, np.bool_)
        self.stalls: dict[int, Stall] = {}  # by agent, its first
        # The steps between which it last found no way, or -1, and where to.
        self.lost_since, self.lost_until = np.full((2, count), -1, np.int32)
        self.lost_aims = np.zeros((count, 3))
        self.strayed = np.full(count, -1, np.int32)  # the last step on which it moved about for want of a way
        self._failed = np.full((2, count), -1, np.int32)  # the last two steps on which the set made an order fail

    def note_failure(self, agents: Ints) -> None:
        agents = agents[self._failed[1, agents] < self._crowd.step]
        self._failed[0, agents] = self._failed[1, agents]
        self._failed[1, agents] = self._crowd.step

    def keep_failing(self) -> Flags:
        """Who has failed more than once where it stands, and has not left off trying."""
        (before, last), step = self._failed, self._crowd.step
        return np.asarray((before >= self.still_since) & (step - last <= 2 * (last - before) + _HELD))

    def are_milling(self) -> Flags:
        """Who has long kept to one patch of ground, as two do who follow each other."""
        return self._crowd.step - self.around_since >= _MILLING

    def note_ways(self, agents: Ints, aims: Floats, distances: Floats) -> None:
        lost = np.isinf(distances)
        self._any_lost = self._any_lost or bool(lost.any())
        if self._any_lost:
            step, since = self._crowd.step, self.lost_since[agents]
            self.lost_since[agents] = np.where(lost, np.where(since < 0, step, since), -1)
            self.lost_until[agents[lost]], self.lost_aims[agents[lost]] = step, aims[lost]

    def excuse(self, agents: Ints) -> None:
        """They may press on for ever, as one does who keeps at a target or waits in a line."""
        if self._crowd.step % _EVERY == _EVERY - 1:
            self._excused[agents] = True

    def look(self) -> None:
        """Between steps, while the last one's orders stand."""
        crowd, step = self._crowd, self._crowd.step
        if step % _EVERY or not self._is_needed:
            return
        here, orders = crowd.motion.position[:, :2], crowd.orders
        moved: Flags = ~crowd.present | ~(np.abs(here - self._spots).max(axis=1) < _SPOT)
        self._spots[moved], self.still_since[moved] = here[moved], step
        left = moved & ~(crowd.present & (np.hypot(*(here - self._patches).T) < _PATCH))
        self._patches[left], self.around_since[left] = here[left], step
        # Those who follow a route are judged from their paths, by the report.
        pressing = (np.hypot(*orders.pull.T) > _PRESSING) & (orders.goal < 0) & ~self._excused & ~moved
        # While some who were held up get going, the others of their group are only waiting their turn.
        freed = moved & (step - self._pressing_since > _HELD)
        pressing &= np.bincount(crowd.groups[freed], minlength=len(crowd.shot.groups))[crowd.groups] == 0
        self._pressing_since[~pressing], self._excused[:] = step, False
        for agent in np.flatnonzero(step - self._pressing_since == _STALLED).tolist():
            way = orders.pull[agent] / np.hypot(*orders.pull[agent])
            self.stalls.setdefault(agent, Stall(step - _STALLED, crowd.position[agent] + np.append(way, 0)))
