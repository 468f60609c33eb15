"""The step loop: plan, propose, check, commit, record."""

import math
from collections.abc import Callable
from copy import deepcopy

import numpy as np

from ..arrays import Floats
from ..draws import between, draw
from ..progress import Progress, Steps
from ..shot.model import Group, Shot
from ..workers import Workers
from ..world.build import World
from .avoidance import avoid, new_neighbourhoods
from .controllers import keep_apart, keep_out_of_walls, limit_body
from .following import follow_routes, keep_headway
from .goals import make_goal
from .planning import Planner
from .spawning import spawn
from .state import STEP, Traits, at_rest, new_journeys
from .take import Take

_LOOK_AHEAD = 2.0  # seconds simulated past the last frame
_FEW, _LONE_MARGIN, _CROWD_MARGIN = 5, 0.5, 2.2
_AGENT_STEPS_PER_SLICE = 20_000
_STAGE = "Simulating"


def simulate(shot: Shot, world: World, threads: int | None = None) -> Steps[Take]:
    yield Progress(_STAGE, 0)
    crowd = Crowd(shot, world, threads)
    steps, count = math.ceil((shot.seconds + _LOOK_AHEAD) / STEP), len(crowd.groups)
    positions, headings = np.empty((steps, count, 3), np.float32), np.empty((steps, count), np.float32)
    states = np.empty((steps, count), np.uint8)
    at_once = min(max(_AGENT_STEPS_PER_SLICE // count, 1), 100)
    for first in range(0, steps, at_once):
        yield Progress(_STAGE, first / steps)
        with crowd.workers:
            for step in range(first, min(first + at_once, steps)):
                positions[step], headings[step] = crowd.motion.position, crowd.motion.heading
                states[step] = crowd.journeys.state
                crowd.advance(step)
    yield Progress(_STAGE, 1)
    return Take(
        shot, world, crowd.groups, crowd.numbers, positions, headings, states, np.ones(states.shape, np.bool_), {}
    )


class Crowd:
    def __init__(self, shot: Shot, world: World, threads: int | None) -> None:
        self.shot, self.world, self.workers = shot, world, Workers(threads)
        counts = [group.count for group in shot.groups]
        self.groups = np.repeat(np.arange(len(counts)), counts)
        self.numbers = np.concatenate([np.arange(count) for count in counts])
        self.motion = at_rest(*spawn(shot, world))
        self.proposed = deepcopy(self.motion)

        places = list(dict.fromkeys(group.goal for group in shot.groups if group.goal and group.count))
        goals = []
        for place in places:
            bound = [group for group in shot.groups if group.goal == place and group.count]
            radii, count = [group.radius for group in bound], sum(group.count for group in bound)
            goals.append(make_goal(world, place, radii, count, shot.seed))
        self.traits = Traits(
            speed=self._drawn("speed", lambda group: group.speed),
            radius=np.repeat([float(group.radius) for group in shot.groups], counts),
            margin=np.repeat(np.where(np.array(counts) > _FEW, _CROWD_MARGIN, _LONE_MARGIN), counts),
            lane=self._drawn("lane", lambda group: (0.12 if group.count > _FEW else 0.6, 1)),
            goal=np.repeat([places.index(group.goal) if group.goal in places else -1 for group in shot.groups], counts),
            beat=self.numbers,
            luck=self._drawn("luck", lambda _: (0, 1)),
        )
        self.journeys = new_journeys(self.traits.goal >= 0)
        self._by_radius = [
            (world.regions(radius), np.flatnonzero(self.traits.radius == radius))
            for radius in np.unique(self.traits.radius).tolist()
        ]
        self._near = new_neighbourhoods(len(self.groups))
        self._planner = Planner(world, goals, self.traits, self.journeys)
        self._face_the_way()

    def _drawn(self, purpose: str, span: Callable[[Group], tuple[float, float]]) -> Floats:
        seed = self.shot.seed
        return np.concatenate(
            [
                between(span(group), draw(seed, group.name, purpose, np.arange(group.count)))
                for group in self.shot.groups
            ]
        )

    def _face_the_way(self) -> None:
        self.motion.heading[:] = self._drawn("heading", lambda _: (-math.pi, math.pi))
        self._planner.update(self.motion)
        going = self.journeys.length > 0
        ahead = self.journeys.waypoints[going, 0] - self.motion.position[going, :2]
        self.motion.heading[going] = np.arctan2(ahead[:, 1], ahead[:, 0])

    def advance(self, step: int) -> None:
        floors, walls, split, count = self.world.floors, self.world.walls, self.workers.split, len(self.groups)
        traits, motion, proposed, journeys = self.traits, self.motion, self.proposed, self.journeys
        for regions, agents in self._by_radius:
            split(
                follow_routes, len(agents), agents, step, floors, walls, regions, traits, motion, journeys, least=2000
            )
        split(keep_headway, count, traits, self._near, motion, journeys, least=2000)
        avoid(self.workers, floors, walls, traits, motion, journeys, self._near, proposed.velocity)

        split(limit_body, count, traits, journeys.wanted, motion, proposed, least=2000)
        for _ in range(2):
            split(keep_apart, count, traits.radius, self._near, proposed.position.copy(), proposed.position, least=4000)
        split(keep_out_of_walls, count, floors, walls, traits.radius, motion, proposed, least=2000)

        self.motion, self.proposed = proposed, motion
        self._planner.update(self.motion)
