"""What each agent sees, hears and remembers of each target that its behaviour asks about."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...world.model import opaque_ground
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT
from .spatial_queries import CHEST, nearest_bodies, nearest_seen

if TYPE_CHECKING:
    from ..crowd import Crowd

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
    """Of one target. Sensing reads the committed world and proposes nothing, so a veto leaves it be."""

    def __init__(self, count: int) -> None:
        self.seen, self.heard = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
        self.when, self.body = np.full(count, -np.inf), np.full(count, -1)
        self.motion = np.zeros((count, 6))  # position, velocity, heading


class Perception:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, movers = crowd, crowd.world.movers
        rows = [
            (s.sight, math.radians(s.view) / 2, math.radians(s.vertical) / 2, s.hearing, s.memory)
            for s in (group.senses for group in crowd.shot.groups)
        ]
        self._senses = np.array(rows, float)[crowd.groups]
        self._screens = np.flatnonzero(
            [m.track.solid and m.thing.active and m.thing.show and not m.thing.trigger for m in movers]
        )
        self._in_set = np.array([not mover.track.solid for mover in movers], np.bool_)
        self._watchers: dict[str, Flags] = {}
        self._impressions: dict[str, Impressions] = {}
        self.loudness = crowd.memory.column("loudness", 0.0)  # metres that a shout carries, beyond hearing

    def watch(self, target: str, agents: Ints) -> Impressions:
        """From now on these agents notice the target, whatever they are doing."""
        if target not in self._watchers:
            self._watchers[target] = np.zeros(self._crowd.count, np.bool_)
            self._impressions[target] = Impressions(self._crowd.count)
        new = agents[~self._watchers[target][agents]]
        if len(new):
            self._watchers[target][new] = True
            self._sense(target, new)
        return self._impressions[target]

    def update(self) -> None:
        crowd = self._crowd
        if self._watchers:
            due = crowd.present & ((crowd.traits.beat + crowd.step) % _GLANCE == 0)
            for target, watchers in self._watchers.items():
                if len(agents := np.flatnonzero(watchers & due)):
                    self._sense(target, agents)

    def _sense(self, target: str, agents: Ints) -> None:
        crowd, kept = self._crowd, self._impressions[target]
        bodies, members, senses = crowd.bodies, crowd.members(target), self._senses[agents]
        seen, heard = self._look(agents, members, senses[:, :3]), np.full(len(agents), -1)
        moving = members[np.hypot(*bodies.velocity[members].T) > _AUDIBLE]
        loudness = np.pad(self.loudness, (0, len(self._in_set)))[members]
        for carries, noisy in [(0.0, moving), *((far, members[loudness == far]) for far in _levels(loudness))]:
            ranges = np.where(senses[:, 3] > 0, senses[:, 3] + carries, 0)
            heard = np.where(heard >= 0, heard, nearest_bodies(bodies.position, agents, noisy, ranges, 1)[:, 0])
        kept.seen[agents], kept.heard[agents] = seen >= 0, heard >= 0
        body = np.where(seen >= 0, seen, heard)
        agents, body = agents[body >= 0], body[body >= 0]
        kept.when[agents], kept.body[agents] = crowd.time, body
        kept.motion[agents] = np.column_stack([bodies.position[body], bodies.velocity[body], bodies.heading[body]])

    def in_line_of_sight(self, agents: Ints, members: Ints) -> Flags:
        """Whether each could see one of these bodies, at any distance and with eyes all round."""
        return self._look(agents, members, np.tile((1e4, math.pi, math.pi), (len(agents), 1))) >= 0

    def _look(self, agents: Ints, members: Ints, sight: Floats) -> Ints:
        crowd = self._crowd
        traffic = crowd.objects.traffic(crowd.step)
        poses, looks = traffic.poses[0], np.tile((CHEST, 0.0), (len(crowd.party_of), 1))
        looks[crowd.count :, 0] = 0.75 * poses[:, HEIGHT] + 0.05
        looks[crowd.count :, 1] = np.hypot(poses[:, HALF_LENGTH], poses[:, HALF_WIDTH]) * self._in_set * 1.05
        eyes, seen = np.column_stack([crowd.heading[agents], sight]), np.empty(len(agents), np.int64)
        scene = opaque_ground(crowd.world), traffic, self._screens, crowd.bodies.position, looks
        crowd.workers.split(nearest_seen, len(agents), *scene, agents, eyes, members, seen, least=200)
        return seen

    def recall(self, target: str, agents: Ints) -> Sighting:
        kept = self.watch(target, agents)
        age, motion = self._crowd.time - kept.when[agents], kept.motion[agents]
        known = kept.seen[agents] | kept.heard[agents] | (age <= self._senses[agents, 4])
        motion[:, :2] += motion[:, 3:5] * np.minimum(age, _LONGEST_GUESS)[:, None]
        motion[age > _LONGEST_GUESS + _GLANCE * STEP, 3:5] = 0
        return Sighting(known, motion[:, :3], motion[:, 3:5], motion[:, 5], kept.body[agents])


def _levels(loudness: Floats) -> list[float]:
    return np.unique(loudness[loudness > 0]).tolist()
