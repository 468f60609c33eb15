"""Where the step loop meets the shot's direction. A part that the shot does not ask for costs nothing."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.needs import direction_mistakes
from ...take.model import Incident
from ...world.model import World
from ..activities.postures import Postures
from ..agent_state import AgentState
from ..navigation.nav_query import NavQuery
from ..navigation.planning import Planner
from ..navigation.sites import Sites
from .densities import Gate
from .off_camera import OffCamera
from .shortfalls import Shortfalls
from .sightline_guard import SightlineGuard
from .timed_arrivals import TimedArrivals


class Director:
    def __init__(
        self,
        shot: Shot,
        world: World,
        state: AgentState,
        sites: Sites,
        nav: NavQuery,
        planner: Planner,
        postures: Postures,
    ) -> None:
        direction = shot.direction
        if mistakes := direction_mistakes(shot, has_camera=world.scenery.view is not None):
            raise InputError(*mistakes)
        self._shortfalls = shortfalls = Shortfalls(shot, state)
        self.timing = TimedArrivals(shot, world, state, sites, nav, planner, shortfalls)
        self.off_camera = OffCamera(shot, world, state, nav, shortfalls) if direction.out_of_view else None
        self._lines: list[SightlineGuard] = []
        if direction.keep_clear:
            self._lines.append(SightlineGuard(shot, world, state, sites, nav, postures, shortfalls))
        self._gates = [Gate(shot, world, state, sites, density) for density in direction.density]
        self._keepers: list[SightlineGuard | Gate] = [*self._lines, *self._gates]
        self.restricts_spots = direction.needs_camera  # whether a spot may be refused for good

    def suits(self, agents: Ints, points: Floats) -> Flags:
        """Whether each may be seen to start now at its point: (agents, 3) metres from the world's origin."""
        allowed = np.ones(len(agents), np.bool_)
        for lines in self._lines:
            allowed &= lines.are_clear(agents, points)
        if self.off_camera:
            allowed[allowed] = self.off_camera.hides(agents[allowed], points[allowed])
        return allowed

    def lets_in(self, agents: Ints, points: Floats, fed: bool) -> Flags:
        """Whether the densities let each appear now at (agents, 3) from the world's origin. `fed` is by a `rate`."""
        allowed = np.ones(len(agents), np.bool_)
        for gate in self._gates:
            allowed[allowed] = gate.lets_in(agents[allowed], points[allowed], fed)
        return allowed

    def steer(self) -> None:
        """Change the wanted velocities, before avoidance."""
        self.timing.steer()
        for keeper in self._keepers:
            keeper.steer()

    def restrain(self) -> None:
        """Limit the velocities, after avoidance."""
        self.timing.insist()
        for lines in self._lines:
            lines.restrain()

    def enforce(self) -> None:
        """Have the last word on the step. It comes after the walls, so it keeps to the floor itself."""
        for keeper in self._keepers:
            keeper.enforce()
        if self.off_camera:
            self.off_camera.record_step()

    def finish(self) -> list[Incident]:
        """Return the directions that could not be met, and that leave no mark on the paths."""
        self.timing.finish()
        if self.off_camera:
            self.off_camera.finish()
        return self._shortfalls.found()
