"""What each agent sees, hears and remembers of each target that its behaviour asks about."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.workers import Workers
from ...shot.clock import STEP
from ...shot.model import Shot
from ...shot.operations import Target, Who
from ...world.model import World, opaque_ground
from ..agent_state import AgentState
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT
from ..navigation.sites import Sites
from .bodies import BodyQuery
from .objects import Objects
from .spatial_queries import CHEST, nearest_bodies, nearest_seen

_GLANCE = 4  # steps between looks
_AUDIBLE = 0.3  # m/s; what moves faster makes a sound
_LONGEST_GUESS = 1.0  # seconds for which someone lost from sight is thought to keep going


class Sighting(NamedTuple):
    """Where a target is, or is thought to be, for each agent. Other values mean nothing where `known` is false."""

    known: Flags
    position: Floats
    velocity: Floats
    heading: Floats
    body: Ints  # an agent's id, the count of agents plus a mover's number, or -1 for a place


class Impressions:
    """What agents know of one target. Sensing reads only the committed world, so a veto leaves it be."""

    def __init__(self, count: int) -> None:
        self.watching, self.seen, self.heard = np.zeros((3, count), np.bool_)
        self.when, self.body = np.full(count, -np.inf), np.full(count, -1)
        self.motion = np.zeros((count, 6))  # position, velocity, heading


@dataclass(eq=False)
class Perception:
    _shot: Shot
    _world: World
    _state: AgentState
    _sites: Sites
    _bodies: BodyQuery
    _objects: Objects
    _workers: Workers

    def __post_init__(self) -> None:
        movers = self._world.movers
        rows = [
            (s.sight, math.radians(s.view) / 2, math.radians(s.vertical) / 2, s.hearing, s.memory)
            for s in (group.senses for group in self._shot.groups)
        ]
        self._senses = np.array(rows, float)[self._state.groups]
        screens = [m.track.solid and m.thing.active and m.thing.show and not m.thing.trigger for m in movers]
        self._screens = np.flatnonzero(screens)
        self._in_set = np.array([not mover.track.solid for mover in movers], np.bool_)
        self._impressions: dict[str, Impressions] = {}
        self._loudness = self._state.memory.column("loudness", 0.0)  # metres that a shout carries, beyond hearing

    def watch(self, target: str, agents: Ints) -> Impressions:
        """Have them notice the target from now on, whatever they are doing, and return what they know of it."""
        if target not in self._impressions:
            self._impressions[target] = Impressions(self._state.count)
        kept = self._impressions[target]
        if len(new := agents[~kept.watching[agents]]):
            kept.watching[new] = True
            self._sense(target, new)
        return kept

    def sees(self, agents: Ints, name: str) -> Flags:
        """Whether each saw a body of this name at its last glance."""
        return self.watch(name, agents).seen[agents]

    def hears(self, agents: Ints, name: str) -> Flags:
        """Whether each heard a body of this name when it last listened."""
        return self.watch(name, agents).heard[agents]

    def shout(self, agents: Ints, metres: Floats) -> None:
        """Make them heard on the next step, so far beyond a listener's hearing."""
        self._loudness[agents] = np.ceil(metres)

    def begin(self) -> None:
        """End the last step's shouts."""
        self._loudness[:] = 0

    def update(self) -> None:
        """Have those whose turn it is look and listen."""
        if self._impressions:
            due = self._state.present & ((self._state.traits.beat + self._state.step) % _GLANCE == 0)
            for target, kept in self._impressions.items():
                if len(agents := np.flatnonzero(kept.watching & due)):
                    self._sense(target, agents)

    def _sense(self, target: str, agents: Ints) -> None:
        state, kept = self._state, self._impressions[target]
        bodies, members, senses = state.bodies, self._bodies.members(target), self._senses[agents]
        seen, heard = self._look(agents, members, senses[:, :3]), np.full(len(agents), -1)
        moving = members[np.hypot(*bodies.velocity[members].T) > _AUDIBLE]
        loudness = np.pad(self._loudness, (0, len(self._in_set)))[members]
        levels = np.unique(loudness[loudness > 0]).tolist()
        for carries, noisy in [(0.0, moving), *((far, members[loudness == far]) for far in levels)]:
            ranges = np.where(senses[:, 3] > 0, senses[:, 3] + carries, 0)
            heard = np.where(heard >= 0, heard, nearest_bodies(bodies.position, agents, noisy, ranges, 1)[:, 0])
        kept.seen[agents], kept.heard[agents] = seen >= 0, heard >= 0
        body = np.where(seen >= 0, seen, heard)
        agents, body = agents[body >= 0], body[body >= 0]
        kept.when[agents], kept.body[agents] = state.time, body
        kept.motion[agents] = np.column_stack([bodies.position[body], bodies.velocity[body], bodies.heading[body]])

    def in_line_of_sight(self, agents: Ints, members: Ints) -> Flags:
        """Whether each could see one of these bodies, at any distance and with eyes all round."""
        return self._look(agents, members, np.tile((1e4, math.pi, math.pi), (len(agents), 1))) >= 0

    def _look(self, agents: Ints, members: Ints, sight: Floats) -> Ints:
        state = self._state
        obstacles = self._objects.obstacles()
        poses, looks = obstacles.poses[0], np.tile((CHEST, 0.0), (len(state.position), 1))
        looks[state.count :, 0] = 0.75 * poses[:, HEIGHT] + 0.05
        looks[state.count :, 1] = np.hypot(poses[:, HALF_LENGTH], poses[:, HALF_WIDTH]) * self._in_set * 1.05
        eyes, seen = np.column_stack([state.heading[agents], sight]), np.empty(len(agents), np.int64)
        scene = opaque_ground(self._world), obstacles, self._screens, state.bodies.position, looks
        self._workers.split(nearest_seen, len(agents), *scene, agents, eyes, members, seen, least=200)
        return seen

    def _recall(self, target: str, agents: Ints) -> Sighting:
        kept = self.watch(target, agents)
        age, motion = self._state.time - kept.when[agents], kept.motion[agents]
        known = kept.seen[agents] | kept.heard[agents] | (age <= self._senses[agents, 4])
        motion[:, :2] += motion[:, 3:5] * np.minimum(age, _LONGEST_GUESS)[:, None]
        motion[age > _LONGEST_GUESS + _GLANCE * STEP, 3:5] = 0
        return Sighting(known, motion[:, :3], motion[:, 3:5], motion[:, 5], kept.body[agents])

    def locate(self, agents: Ints, target: Target, sensed: bool = False) -> Sighting:
        """Find a place's middle, or the nearest of a name, from the world's origin: in truth, or as `sensed`."""
        state, count = self._state, len(agents)
        if not isinstance(target, Who):
            middle = np.tile(self._sites.centre(target), (count, 1))
            return Sighting(np.ones(count, np.bool_), middle, np.zeros((count, 2)), np.zeros(count), np.full(count, -1))
        if sensed:
            return self._recall(target.name, agents)
        body = self._bodies.neighbours(agents, target.name, np.full(count, 1e9), 1)[:, 0]
        return Sighting(body >= 0, state.position[body], state.velocity[body], state.heading[body], body)

    def distance(self, agents: Ints, sighting: Sighting) -> Floats:
        """Return the metres to an agent's or a place's middle, or to an object's side. Infinite if it is unknown."""
        state = self._state
        off = sighting.position - state.position.take(agents, axis=0)
        apart, rows = np.sqrt(np.einsum("ij,ij->i", off, off)), np.flatnonzero(sighting.body >= state.count)
        if len(rows):
            points = state.position[sighting.body[rows]] - off[rows]
            sides = self._objects.sides(sighting.body[rows] - state.count, points)[:, 0]
            apart[rows] = np.hypot(np.maximum(sides, 0), np.maximum(np.abs(off[rows, 2]) - 2, 0))
        return np.where(sighting.known, apart, np.inf)
