"""When each agent comes into the shot."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..draws import draw
from ..shot.places import Place
from ..world.floors import centres
from .looking import nearest_bodies
from .traffic import distances_out

if TYPE_CHECKING:
    from .crowd import Crowd

_ROOM = 0.15


class Arrivals:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, shot = crowd, crowd.shot
        times = []
        for group in shot.groups:
            numbers = np.arange(group.count)
            beats = numbers + 0.8 * draw(shot.seed, group.name, "appearing", numbers) * (numbers > 0)
            times.append(group.start + (beats / group.rate if group.rate else 0 * beats))
        self._times = np.concatenate(times)[crowd.leaders]
        self._emitted = np.array([bool(group.rate or group.start) for group in shot.groups])[crowd.groups]
        self.pending = np.ones(crowd.count, np.bool_)

    def admit(self) -> Ints:
        """Those whose time has come, and whose spot is clear. A party waits until all its spots are."""
        crowd = self._crowd
        due = np.flatnonzero(self.pending & (self._times <= crowd.time + 1e-9))
        there = due[~self._emitted[due]]
        crowd.enter(there)
        emitted = due[self._emitted[due]]
        if len(emitted):
            blocked = ~has_room(crowd, emitted, crowd.position[emitted])
            emitted = emitted[~np.isin(crowd.leaders[emitted], crowd.leaders[emitted[blocked]])]
            crowd.enter(emitted)
        due = np.union1d(there, emitted)
        self.pending[due] = False
        return due

    def bring_back(self, agents: Ints, place: Place | None, luck: Floats) -> None:
        """Those who have left appear again, each at a random spot of the place if that is clear."""
        crowd, motion = self._crowd, self._crowd.motion
        cells, points = motion.cell[agents], crowd.position[agents]
        if place:
            floor = crowd.sites.floor(place)
            usable = floor[~crowd.ways.lasting_closures(agents, floor)]
            floor = usable if len(usable) else floor
            cells = floor[(luck * len(floor)).astype(int)]
            points = centres(crowd.world.floors, cells)
        clear = has_room(crowd, agents, points) & (crowd.sites.holds(place, cells, points) if place else True)
        clear &= crowd.was_absent[agents]  # it is gone for a step at least, so that it is not seen to jump
        motion.cell[agents[clear]], motion.position[agents[clear]] = cells[clear], points[clear]
        crowd.enter(agents[clear])


def has_room(crowd: "Crowd", agents: Ints, points: Floats) -> Flags:
    """Whether each can appear at its point, clear of people, of objects and of those before it in the list."""
    position, radius = crowd.bodies.position.copy(), crowd.traits.radius
    position[agents] = points
    ranges = radius[agents] + radius.max() + _ROOM
    people = np.setdiff1d(crowd.members("people"), agents)
    room = nearest_bodies(position, agents, people[np.argsort(position[people, 0])], ranges, 1)[:, 0] < 0
    free = agents[room]
    rivals = nearest_bodies(position, free, free[np.argsort(position[free, 0])], ranges[room], 4)
    room[room] = ~((rivals >= 0) & (crowd.leaders[rivals] < crowd.leaders[free, None])).any(axis=1)
    traffic = crowd.objects.traffic(crowd.step)
    for mover in np.flatnonzero(crowd.table.avoids[crowd.groups[agents], len(crowd.shot.groups) :].any(axis=0)):
        for ahead in (0, 10, 20):  # nor just in front of a car
            soon = traffic._replace(poses=traffic.poses[ahead:])
            clear = distances_out(soon, np.full(len(agents), mover), points)[:, 0] > radius[agents] + _ROOM
            room &= clear | (np.abs(points[:, 2] - soon.poses[0, mover, 2]) > 1.8) | (soon.poses[0, mover, -1] == 0)
    return room | ~crowd.active[agents]
