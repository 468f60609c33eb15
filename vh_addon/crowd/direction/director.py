"""Where the step loop meets the shot's direction. A part that the shot does not ask for costs nothing."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.needs import direction_mistakes
from .densities import Gate
from .off_camera import OffCamera
from .shortfalls import Shortfalls
from .sightline_guard import SightlineGuard
from .timed_arrivals import TimedArrivals

if TYPE_CHECKING:
    from ..crowd import Crowd


class Director:
    def __init__(self, crowd: "Crowd") -> None:
        direction = crowd.shot.direction
        if mistakes := direction_mistakes(crowd.shot, has_camera=crowd.world.scenery.view is not None):
            raise InputError(*mistakes)
        self._shortfalls = shortfalls = Shortfalls(crowd)
        self.timing = TimedArrivals(crowd, shortfalls)
        self.offstage = OffCamera(crowd, shortfalls) if direction.out_of_view else None
        self._lines = [SightlineGuard(crowd, shortfalls)] if direction.keep_clear else []
        self._gates = [Gate(crowd, density) for density in direction.density]
        self._keepers: list[SightlineGuard | Gate] = [*self._lines, *self._gates]
        self.minds_spots = direction.needs_camera  # whether a spot may be refused for good

    def suits(self, agents: Ints, points: Floats) -> Flags:
        """Whether each may be seen to start at its point now."""
        allowed = np.ones(len(agents), np.bool_)
        for lines in self._lines:
            allowed &= lines.are_clear(agents, points)
        if self.offstage:
            allowed[allowed] = self.offstage.hides(agents[allowed], points[allowed])
        return allowed

    def lets_in(self, agents: Ints, points: Floats, fed: bool) -> Flags:
        """Which of those who could appear now do, for the densities. Those who are `fed` come from a `rate`."""
        allowed = np.ones(len(agents), np.bool_)
        for gate in self._gates:
            allowed[allowed] = gate.lets_in(agents[allowed], points[allowed], fed)
        return allowed

    def steer(self) -> None:
        """Before avoidance."""
        self.timing.steer()
        for keeper in self._keepers:
            keeper.steer()

    def restrain(self) -> None:
        """After avoidance."""
        self.timing.insist()
        for lines in self._lines:
            lines.restrain()

    def enforce(self) -> None:
        """After the walls, so it keeps to the floor itself."""
        for keeper in self._keepers:
            keeper.enforce()
        if self.offstage:
            self.offstage.note()

    def finish(self) -> list[tuple[str, int, int, str]]:
        """What could not be met and leaves no mark on the paths, as the fields of incidents."""
        self.timing.finish()
        if self.offstage:
            self.offstage.finish()
        return self._shortfalls.found()
