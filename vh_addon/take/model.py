"""The record of a simulation: who was where, when."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.clock import STEP
from ..shot.model import Character, Shot, Span
from ..shot.notes import Member
from ..world.build import World
from ..world.geometry.ground import drop_to_surface
from ..world.geometry.scenery import ObjectTrack
from .records import STATE_NAMES, Expression, Gesture, Play, Utterance
from .trace import Trace

_USUAL_HEIGHT = 1.75


def steps_at(shot: Shot, frames: Floats | Ints) -> Floats:
    """With fractions. A frame that falls on a step is never rounded to the one before."""
    return np.asarray((frames - shot.frame_range.start) / shot.frame_rate / STEP + 1e-9)


class Moment(NamedTuple):
    position: Floats  # (agents, 3), in Blender's axes, on the real floor
    heading: Floats  # degrees anticlockwise from +X, -180 to 180
    speed: Floats
    state: Ints
    present: Flags


class Incident(NamedTuple):
    kind: str  # "failed" or "hit"; of a direction, "late", "early" or "unmet"
    agent: int
    step: int
    detail: str  # the reason, or the object; of a direction, the whole message


class CastingRecord(NamedTuple):
    """Who played an agent, kept so that a locked one looks and walks the same whoever is beside it."""

    character: str
    build: int
    clips: tuple[str, ...]  # their keys
    heights: Span  # that `scale` was drawn from
    scale: float
    tempo: float
    stoop: float
    variation: float


class Squeeze(NamedTuple):
    """How tight an agent's way was, kept so that a locked one turns its shoulders the same whoever is beside it."""

    path: str  # a hash of the path that this holds for
    tightness: bytes  # from 0 to 255, for every fourth step; it stops at the last that is not 0


class Drawing(NamedTuple):
    """What a note's lines were drawn for, kept so that they can follow when it moves."""

    lines: str  # a hash of their points
    path: Floats  # the agent's simulated path then, evenly spaced, in Blender's axes


class Paths(NamedTuple):
    """(steps, agents), as in a Take."""

    positions: Floats
    headings: Floats
    present: Flags

    def at(self, index: Any) -> "Paths":
        return Paths(self.positions[index], self.headings[index], self.present[index])


@dataclass(frozen=True)
class Take:
    """Arrays are (steps, agents), a STEP apart. They run a little past the last frame, so poses can look ahead."""

    shot: Shot
    world: World
    groups: Ints  # agent → index into `shot.groups`
    numbers: Ints  # agent → its number within the group
    positions: Floats  # (steps, agents, 3), from the world's origin; z is the cell's height
    headings: Floats
    states: Ints
    present: Flags  # while absent, an agent's position means nothing
    moved: Mapping[int, ObjectTrack]  # by index into `world.movers`: the doors and loads that the simulation moved
    arrival_steps: Floats  # agent → the step on which it first entered a goal, or infinity
    incidents: tuple[Incident, ...]
    trace: Trace
    plays: Mapping[int, Sequence[Play]] = field(default_factory=dict)  # by agent, in order
    characters: Sequence[Character] = ()  # by agent, if the simulation had to choose them
    gestures: Mapping[int, Sequence[Gesture]] = field(default_factory=dict)  # by agent, in order of starting
    moods: Floats | None = None  # from -1 to 1, if any group has the `mood` controller
    utterances: Mapping[int, Sequence[Utterance]] = field(default_factory=dict)  # by agent, in order
    expressions: Mapping[int, Sequence[Expression]] = field(default_factory=dict)
    pre_roll: Paths | None = None  # the steps before the first frame; what began in them has times below 0
    castings: Mapping[int, CastingRecord] = field(default_factory=dict)  # before any note; a bake fills in the rest
    squeezes: Mapping[int, Squeeze] = field(default_factory=dict)  # a bake fills them in for those who get a rig
    seeds: Ints | None = None  # by agent, if locked ones came from a shot with another seed
    noted: Mapping[int, str] = field(default_factory=dict)  # by agent: a hash of the notes that are in these arrays
    unnoted: "Take | None" = None  # those agents alone, as they were simulated
    drawings: Mapping[Member, Drawing] = field(default_factory=dict)
    input_hashes: Mapping[str, str] = field(
        default_factory=dict
    )  # hashes of the set and the files that it was made from

    def member(self, agent: int) -> Member:
        return Member(self.shot.groups[self.groups[agent]].name, int(self.numbers[agent]))

    def seed_of(self, agent: int) -> int:
        return self.shot.seed if self.seeds is None else int(self.seeds[agent])

    @property
    def all_seeds(self) -> Ints:
        return np.full(len(self.groups), self.shot.seed) if self.seeds is None else self.seeds

    @property
    def shows(self) -> Flags:
        """Whether each agent renders while it is present."""
        return np.array([group.show for group in self.shot.groups])[self.groups]

    @property
    def usual_heights(self) -> Floats:
        """A guess for each agent, before it has been cast."""
        return np.array([np.mean(group.height or _USUAL_HEIGHT) for group in self.shot.groups])[self.groups]

    @property
    def frame_steps(self) -> Floats:
        return steps_at(self.shot, np.array(self.shot.frame_range))

    def presence(self, agent: int) -> Flags:
        """Whether an agent is there on each frame."""
        return self.present[self._steps(np.array(self.shot.frame_range))[0], agent]

    def at(self, frame: int) -> Moment:
        """Everyone on one frame."""
        step, share = self._steps(np.array(frame))
        position, heading = self._between(step, share, np.arange(len(self.groups)))
        speed = np.hypot(*(self.positions[step + 1] - self.positions[step])[:, :2].T) / STEP
        return Moment(position, (np.degrees(heading) + 180) % 360 - 180, speed, self.states[step], self.present[step])

    def step_of(self, frame: int) -> int:
        return int(self._steps(np.array(frame))[0])

    def state_names(self, frame: int) -> list[str]:
        """Each agent's state or situation, as `outer/inner`, or else what its body is doing."""
        step, names = self.step_of(frame), self.trace.names
        states = self.trace.states_at(step, np.arange(len(self.groups)))
        return [names[state] or STATE_NAMES[plain] for state, plain in zip(states.tolist(), self.states[step].tolist())]

    def path(self, agent: int) -> tuple[Floats, Floats]:
        """One agent's position on every frame, and its heading in radians, not wrapped."""
        return self._between(*self._steps(np.array(self.shot.frame_range)), np.array(agent))

    def _steps(self, frames: Ints) -> tuple[Ints, Floats]:
        steps = steps_at(self.shot, frames)
        return steps.astype(int), steps - np.floor(steps)

    def _between(self, step: Ints, share: Floats, agents: Ints) -> tuple[Floats, Floats]:
        here, heading = self.positions[step, agents].astype(np.float64), self.headings[step, agents].astype(np.float64)
        position = here + np.expand_dims(share, -1) * (self.positions[step + 1, agents] - here)
        drop_to_surface(self.world.ground, self.world.limits.step + 2 * self.world.floors.cell, position)
        return position + self.world.origin, heading + share * (self.headings[step + 1, agents] - heading)

    @property
    def arrived(self) -> Ints:
        """The agents that have entered a goal by the last frame."""
        return np.flatnonzero(self.arrival_steps <= self._steps(np.array(self.shot.frame_range[-1]))[0])
