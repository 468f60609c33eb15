"""When each agent comes into the shot."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.plurals import counted
from ...base.rng import draw
from ...shot.clock import STEP
from ...shot.model import Shot
from ...shot.places import Disc, Marks, Place
from ...shot.things import PEOPLE
from ...take.model import Incident
from ...take.records import ARRIVED, IDLE
from ...world.model import World
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.point_sampling import clear_of
from ..agent_arrays import ABSENT
from ..agent_state import AgentState
from ..avoidance.contact_table import ContactTable
from ..avoidance.moving_obstacles import distances_out
from ..direction.director import Director
from ..memo import Memo
from ..navigation.nav_query import NavQuery
from ..navigation.planning import Planner
from ..navigation.sites import Sites
from ..perception.bodies import BodyQuery
from ..perception.objects import Objects
from ..perception.spatial_queries import nearest_bodies

_ROOM = 0.15
_RETRY, _TRIES, _MOST_MOVED = 5, 16, 4  # steps, spots that are tried at once, and parties moved on a step
_PATIENCE = 1.0  # seconds for which one waits for somebody who stands on one's spot
_NEVER = 5.0  # seconds; one who has waited less when the shot ends was only next in turn
_NOBODY = np.empty((0, 4))


@dataclass(eq=False)
class Emitter:
    _shot: Shot
    _world: World
    _state: AgentState
    _table: ContactTable
    _sites: Sites
    _bodies: BodyQuery
    _objects: Objects
    _nav: NavQuery
    _planner: Planner
    _director: Director

    def __post_init__(self) -> None:
        times = []
        for group in self._shot.groups:
            numbers = np.arange(group.count)
            beats = numbers + 0.8 * draw(self._shot.seed, group.seed_name, "appearing", numbers) * (numbers > 0)
            times.append((group.start or self._shot.earliest) + (beats / group.rate if group.rate else 0 * beats))
        self._times = np.concatenate(times)[self._state.leaders]
        self._emitted = self._state.by_group(lambda group: bool(group.rate or group.start))
        self._refused, self._was_crowded = np.zeros((2, self._state.count), np.bool_)
        self._was_held = np.zeros(len(self._shot.groups), np.bool_)  # by a density, which makes the group a reserve

    def admit(self) -> Ints:
        """Bring on and return those whose time has come, and whose spot is clear. A party waits for all its spots."""
        state = self._state
        due = np.flatnonzero(state.pending & (self._times <= state.time + 1e-9))
        there = due[~self._emitted[due]]
        state.enter(there)
        emitted = due[self._emitted[due]]
        if len(emitted) and self._director.restricts_spots:
            emitted = self._directed(emitted)
        if len(emitted):
            blocked = ~self._has_room(emitted, state.position[emitted])
            crowded, emitted = emitted[blocked], self._whole_parties(emitted, ~blocked)
            self._was_crowded[state.leaders[crowded]] = True
            if self._director.restricts_spots and state.step % (4 * _RETRY) == 0:  # the few good spots may be stood on
                for leader in np.unique(state.leaders[crowded])[:_MOST_MOVED].tolist():
                    self._move(np.flatnonzero(state.leaders == leader))
            elif len(crowded) and state.step % (2 * _RETRY) == 0:
                self._move_off_standers(crowded[self._times[crowded] + _PATIENCE <= state.time])
            let_in = self._director.lets_in(emitted, state.position[emitted], fed=True)
            self._was_held[state.groups[emitted[~let_in]]] = True
            emitted = self._whole_parties(emitted, let_in)
            state.enter(emitted)
        due = np.union1d(there, emitted)
        state.pending[due], state.first_steps[due] = False, state.step
        return due

    def _move_off_standers(self, agents: Ints) -> None:
        """A walker will soon have passed, but one who stands may never go."""
        state, radius = self._state, self._state.traits.radius
        near = self._bodies.neighbours(agents, PEOPLE, radius[agents] + radius.max() + _ROOM, 1)[:, 0]
        agents, near = agents[(near >= 0) & (near < state.count)], near[(near >= 0) & (near < state.count)]
        leaders = np.unique(state.leaders[agents[np.isin(self._planner.states()[near], (IDLE, ARRIVED))]])
        for leader in leaders[:_MOST_MOVED].tolist():
            place, people = self._shot.groups[state.groups[leader]].spawn, np.flatnonzero(state.present & state.active)
            if not (isinstance(place, Disc) and place.radius < radius[leader]):  # that is one exact spot
                taken = np.column_stack([state.position[people], radius[people] + _ROOM])
                self._move(np.flatnonzero(state.leaders == leader), taken)

    def incidents(self) -> list[Incident]:
        """Return, for each group, the first of those who are long overdue when the shot ends."""
        state, shot = self._state, self._shot
        last = state.pre_roll_steps + shot.seconds / STEP
        kept_out = self._was_crowded[state.leaders] & (state.pending | (state.first_steps > last)) & ~self._refused
        kept_out &= ~self._was_held[state.groups]
        overdue, found = np.flatnonzero(kept_out & (self._times + _NEVER <= shot.seconds)), []
        for number, first in zip(*np.unique(state.groups[overdue], return_index=True)):
            group, agent = shot.groups[number], int(overdue[first])
            count = np.count_nonzero(kept_out & (state.groups == number) & (self._times <= shot.seconds))
            step = round(self._times[agent] / STEP)
            frame = shot.frame_range.start + max(round(self._times[agent] * shot.frame_rate), 0)
            message = (
                f"{counted(count, 'agent')} of group '{group.name}', due from frame {frame}, cannot appear before the "
                f"shot ends: there is no room in spawn place '{group.spawn.name}'. Enlarge it, or have those who are "
                f"in it leave{', or lower the `rate`' if group.rate else ''}."
            )
            found.append(Incident("absent", agent, state.pre_roll_steps + step, message))
        return found

    def _whole_parties(self, agents: Ints, allowed: Flags) -> Ints:
        leaders = self._state.leaders
        return agents[~np.isin(leaders[agents], leaders[agents[~allowed]])]

    def _directed(self, agents: Ints) -> Ints:
        """Those whose spots the director allows. The others try another spot of their place, now and then."""
        state, director = self._state, self._director
        agents = agents[~self._refused[agents] | ((state.step + state.leaders[agents]) % _RETRY == 0)]
        allowed = self._whole_parties(agents, director.suits(agents, state.position[agents]))
        refused = np.setdiff1d(agents, allowed)
        self._refused[allowed], self._refused[refused] = False, True
        if director.off_camera:
            director.off_camera.refused[refused] = np.fmin(director.off_camera.refused[refused], state.time)
        for leader in np.unique(state.leaders[refused])[:_MOST_MOVED].tolist():
            self._move(refused[state.leaders[refused] == leader])
        return allowed

    def _move(self, party: Ints, taken: Floats = _NOBODY) -> None:
        state, world = self._state, self._world
        place = self._shot.groups[state.groups[party[0]]].spawn
        if isinstance(place, Marks):  # each has its own
            return
        floor, first = self._sites.floor(place), np.full(_TRIES, party[0])
        tries = first * _TRIES + np.arange(_TRIES)
        variation = draw(self._shot.seed, place.seed_name, f"another spot {state.step}", tries)
        cells = floor[(variation * len(floor)).astype(int)]
        points = centres(world.floors, cells)
        usable = self._sites.holds(place, cells, points) & self._nav.may_open(first, points)
        usable &= self._nav.may_stand(party[0], cells) & self._director.suits(first, points)
        usable &= clear_of(points, float(state.traits.radius[party[0]]), taken)
        if usable.any():
            offsets = state.position[party, :2] - state.position[party[0], :2]
            points = self._nav.clip(party, np.tile(points[usable.argmax()], (len(party), 1)), offsets)
            apart = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(party))
            if apart.min() >= 2 * state.traits.radius[party[0]]:
                state.motion.position[party] = points
                state.motion.cell[party] = cells_near(world.floors, world.walls, points, 1.0)
                self._refused[party] = False
                state.refresh()

    def leave(self, agents: Ints, memo: Memo) -> Flags:
        """Vanish, or with `out_of_view` first walk on until the camera does not see it. Returns who is gone."""
        state, gone = self._state, np.ones(len(agents), np.bool_)
        if off_camera := self._director.off_camera:
            gone = off_camera.hides(agents, state.position[agents]) | ~state.present[agents]
            off_camera.walk_off(agents[~gone], memo)
        state.traits.presence[agents[gone]] = ABSENT
        state.refresh()
        return gone

    def appear(self, agents: Ints, place: Place | None, variation: Floats) -> None:
        """Bring back those who have left, where that is clear. `variation`, in [0, 1), picks a spot of the place."""
        state, motion = self._state, self._state.motion
        cells, points = motion.cell[agents], state.position[agents]
        if place:
            floor = self._sites.floor(place)
            usable = floor[~self._nav.lasting_closures(agents, floor)]
            floor = usable if len(usable) else floor
            cells = floor[(variation * len(floor)).astype(int)]
            points = centres(self._world.floors, cells)
        clear = self._has_room(agents, points) & (self._sites.holds(place, cells, points) if place else True)
        clear &= state.was_absent[agents]  # it is gone for a step at least, so that it is not seen to jump
        clear[clear] = self._director.suits(agents[clear], points[clear])
        clear[clear] = self._director.lets_in(agents[clear], points[clear], fed=False)
        motion.cell[agents[clear]], motion.position[agents[clear]] = cells[clear], points[clear]
        state.enter(agents[clear])

    def _has_room(self, agents: Ints, points: Floats) -> Flags:
        """Whether each can appear at its point, clear of people, of objects and of those before it in the list."""
        state = self._state
        position, radius = state.position.copy(), state.traits.radius
        position[agents] = points
        ranges = radius[agents] + radius.max() + _ROOM
        people = np.setdiff1d(self._bodies.members(PEOPLE), agents)
        room = nearest_bodies(position, agents, people[np.argsort(position[people, 0])], ranges, 1)[:, 0] < 0
        free = agents[room]
        rivals = nearest_bodies(position, free, free[np.argsort(position[free, 0])], ranges[room], 4)
        room[room] = ~((rivals >= 0) & (state.leaders[rivals] < state.leaders[free, None])).any(axis=1)
        obstacles = self._objects.obstacles()
        for mover in np.flatnonzero(self._table.avoids[state.groups[agents], len(self._shot.groups) :].any(axis=0)):
            for ahead in (0, 10, 20):  # nor just in front of a car
                soon = obstacles._replace(poses=obstacles.poses[ahead:])
                clear = distances_out(soon, np.full(len(agents), mover), points)[:, 0] > radius[agents] + _ROOM
                room &= clear | (np.abs(points[:, 2] - soon.poses[0, mover, 2]) > 1.8) | (soon.poses[0, mover, -1] == 0)
        return room | ~state.active[agents]
