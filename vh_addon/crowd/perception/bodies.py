"""Finding bodies by name and by place. A name is that of a group, an object or a kind."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.model import Shot
from ...shot.places import Place
from ...world.model import World
from ..agent_state import AgentState
from ..avoidance.contact_table import colliders_named
from ..navigation.sites import Sites
from .spatial_queries import count_within, nearest_bodies


class BodyQuery:
    def __init__(self, shot: Shot, world: World, state: AgentState, sites: Sites) -> None:
        self._shot = shot
        self._world = world
        self._state = state
        self._sites = sites
        self._colliders = np.concatenate([state.groups, len(shot.groups) + np.arange(len(world.movers))])
        self._named: dict[str, Flags] = {}

    def is_one_of(self, name: str) -> Flags:
        """Whether each body, there or not, goes by this name."""
        if name not in self._named:
            self._named[name] = colliders_named(self._shot, self._world.movers, name)[self._colliders]
        return self._named[name]

    def members(self, name: str) -> Ints:
        """Return the bodies of this name that can be sensed now, sorted by x."""
        bodies = self._state.bodies
        if name not in bodies.by_name:
            members = np.flatnonzero(self.is_one_of(name) & bodies.sensed)
            bodies.by_name[name] = members[np.argsort(bodies.position[members, 0], kind="stable")]
        return bodies.by_name[name]

    def neighbours(self, agents: Ints, among: str | None, within: Floats, most: int) -> Ints:
        """Find the (agents, most) nearest bodies `within` each one's metres, then -1. With no name, of its group."""
        if among is not None:
            return nearest_bodies(self._state.position, agents, self.members(among), within, most)
        found, groups = np.empty((len(agents), most), np.int64), self._state.groups[agents]
        for group in np.unique(groups).tolist():
            rows = groups == group
            found[rows] = self.neighbours(agents[rows], self._shot.groups[group].name, within[rows], most)
        return found

    def count_near(self, agents: Ints, among: str, within: Floats) -> Ints:
        """Count the other bodies of this name `within` metres of each."""
        return count_within(self._state.position, agents, self.members(among), within)

    def inside(self, agents: Ints, place: Place) -> Flags:
        """Whether each stands in the place."""
        return self._sites.holds(place, self._state.motion.cell[agents], self._state.position[agents])
