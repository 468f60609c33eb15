"""When each agent comes into the shot."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.plurals import counted
from ...base.rng import draw
from ...shot.clock import STEP
from ...shot.operations import Who
from ...shot.places import Disc, Marks, Place
from ...shot.things import PEOPLE
from ...take.model import Incident
from ...take.records import ARRIVED, IDLE
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.point_sampling import clear_of
from ..avoidance.moving_obstacles import distances_out
from ..perception.spatial_queries import nearest_bodies

if TYPE_CHECKING:
    from ..crowd import Crowd

_ROOM = 0.15
_RETRY, _TRIES, _MOST_MOVED = 5, 16, 4  # steps, spots that are tried at once, and parties moved on a step
_PATIENCE = 1.0  # seconds for which one waits for somebody who stands on one's spot
_NEVER = 5.0  # seconds; one who has waited less when the shot ends was only next in turn
_NOBODY = np.empty((0, 4))


class Emitter:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, shot = crowd, crowd.shot
        times = []
        for group in shot.groups:
            numbers = np.arange(group.count)
            beats = numbers + 0.8 * draw(shot.seed, group.seed_name, "appearing", numbers) * (numbers > 0)
            times.append((group.start or shot.earliest) + (beats / group.rate if group.rate else 0 * beats))
        self._times = np.concatenate(times)[crowd.leaders]
        self._emitted = np.array([bool(group.rate or group.start) for group in shot.groups])[crowd.groups]
        self.pending, self._refused = np.ones(crowd.count, np.bool_), np.zeros(crowd.count, np.bool_)
        self.first_steps, self._was_crowded = np.full(crowd.count, -1), np.zeros(crowd.count, np.bool_)
        self._was_held = np.zeros(len(shot.groups), np.bool_)  # by a density, which makes the group a reserve

    def admit(self) -> Ints:
        """Those whose time has come, and whose spot is clear. A party waits until all its spots are."""
        crowd = self._crowd
        due = np.flatnonzero(self.pending & (self._times <= crowd.time + 1e-9))
        there = due[~self._emitted[due]]
        crowd.enter(there)
        emitted = due[self._emitted[due]]
        if len(emitted) and crowd.director.minds_spots:
            emitted = self._directed(emitted)
        if len(emitted):
            blocked = ~has_room(crowd, emitted, crowd.position[emitted])
            crowded, emitted = emitted[blocked], self._whole_parties(emitted, ~blocked)
            self._was_crowded[crowd.leaders[crowded]] = True
            if crowd.director.minds_spots and crowd.step % (4 * _RETRY) == 0:  # the few good spots may be stood on
                for leader in np.unique(crowd.leaders[crowded])[:_MOST_MOVED].tolist():
                    self._move(np.flatnonzero(crowd.leaders == leader))
            elif len(crowded) and crowd.step % (2 * _RETRY) == 0:
                self._move_off_standers(crowded[self._times[crowded] + _PATIENCE <= crowd.time])
            let_in = crowd.director.lets_in(emitted, crowd.position[emitted], fed=True)
            self._was_held[crowd.groups[emitted[~let_in]]] = True
            emitted = self._whole_parties(emitted, let_in)
            crowd.enter(emitted)
        due = np.union1d(there, emitted)
        self.pending[due], self.first_steps[due] = False, crowd.step
        return due

    def _move_off_standers(self, agents: Ints) -> None:
        """A walker will soon have passed, but one who stands may never go."""
        crowd, radius = self._crowd, self._crowd.traits.radius
        near = crowd.neighbours(agents, Who(PEOPLE), radius[agents] + radius.max() + _ROOM, 1)[:, 0]
        agents, near = agents[(near >= 0) & (near < crowd.count)], near[(near >= 0) & (near < crowd.count)]
        leaders = np.unique(crowd.leaders[agents[np.isin(crowd.planner.states()[near], (IDLE, ARRIVED))]])
        for leader in leaders[:_MOST_MOVED].tolist():
            place, people = crowd.shot.groups[crowd.groups[leader]].spawn, np.flatnonzero(crowd.present & crowd.active)
            if not (isinstance(place, Disc) and place.radius < radius[leader]):  # that is one exact spot
                taken = np.column_stack([crowd.position[people], radius[people] + _ROOM])
                self._move(np.flatnonzero(crowd.leaders == leader), taken)

    def incidents(self) -> list[Incident]:
        """For each group, the first of those who are long overdue when the shot ends."""
        crowd, shot = self._crowd, self._crowd.shot
        last = crowd.pre_roll_steps + shot.seconds / STEP
        kept_out = self._was_crowded[crowd.leaders] & (self.pending | (self.first_steps > last)) & ~self._refused
        kept_out &= ~self._was_held[crowd.groups]
        overdue, found = np.flatnonzero(kept_out & (self._times + _NEVER <= shot.seconds)), []
        for number, first in zip(*np.unique(crowd.groups[overdue], return_index=True)):
            group, agent = shot.groups[number], int(overdue[first])
            count = np.count_nonzero(kept_out & (crowd.groups == number) & (self._times <= shot.seconds))
            step = round(self._times[agent] / STEP)
            frame = shot.frame_range.start + max(round(self._times[agent] * shot.frame_rate), 0)
            message = (
                f"{counted(count, 'agent')} of group '{group.name}', due from frame {frame}, cannot appear before the "
                f"shot ends: there is no room in spawn place '{group.spawn.name}'. Enlarge it, or have those who are "
                f"in it leave{', or lower the `rate`' if group.rate else ''}."
            )
            found.append(Incident("absent", agent, crowd.pre_roll_steps + step, message))
        return found

    def _whole_parties(self, agents: Ints, allowed: Flags) -> Ints:
        leaders = self._crowd.leaders
        return agents[~np.isin(leaders[agents], leaders[agents[~allowed]])]

    def _directed(self, agents: Ints) -> Ints:
        """Those whose spots the director allows. The others try another spot of their place, now and then."""
        crowd, director = self._crowd, self._crowd.director
        agents = agents[~self._refused[agents] | ((crowd.step + crowd.leaders[agents]) % _RETRY == 0)]
        allowed = self._whole_parties(agents, director.suits(agents, crowd.position[agents]))
        refused = np.setdiff1d(agents, allowed)
        self._refused[allowed], self._refused[refused] = False, True
        if director.offstage:
            director.offstage.refused[refused] = np.fmin(director.offstage.refused[refused], crowd.time)
        for leader in np.unique(crowd.leaders[refused])[:_MOST_MOVED].tolist():
            self._move(refused[crowd.leaders[refused] == leader])
        return allowed

    def _move(self, party: Ints, taken: Floats = _NOBODY) -> None:
        crowd, world, place = (
            self._crowd,
            self._crowd.world,
            self._crowd.shot.groups[self._crowd.groups[party[0]]].spawn,
        )
        if isinstance(place, Marks):  # each has its own
            return
        floor, first = crowd.sites.floor(place), np.full(_TRIES, party[0])
        luck = draw(crowd.shot.seed, place.seed_name, f"another spot {crowd.step}", first * _TRIES + np.arange(_TRIES))
        cells = floor[(luck * len(floor)).astype(int)]
        points = centres(world.floors, cells)
        usable = crowd.sites.holds(place, cells, points) & crowd.ways.may_open(first, points)
        usable &= crowd.ways.may_stand(party[0], cells) & crowd.director.suits(first, points)
        usable &= clear_of(points, float(crowd.traits.radius[party[0]]), taken)
        if usable.any():
            offsets = crowd.position[party, :2] - crowd.position[party[0], :2]
            points = crowd.ways.clip(party, np.tile(points[usable.argmax()], (len(party), 1)), offsets)
            apart = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(party))
            if apart.min() >= 2 * crowd.traits.radius[party[0]]:
                crowd.motion.position[party] = points
                crowd.motion.cell[party] = cells_near(world.floors, world.walls, points, 1.0)
                self._refused[party] = False
                crowd.refresh()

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
        clear[clear] = crowd.director.suits(agents[clear], points[clear])
        clear[clear] = crowd.director.lets_in(agents[clear], points[clear], fed=False)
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
