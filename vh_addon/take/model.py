"""The Take, whose fields are each declared here and nowhere else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Flags, Floats, Ints
from ..base.errors import require
from ..shot.clock import STEP
from ..shot.limits import LIMITS, Span
from ..shot.model import Character, Shot
from ..shot.notes import Member
from ..world.geometry.ground import drop_to_surface
from ..world.geometry.scenery import ObjectTrack
from ..world.model import World
from .attention import Attention, Noise, check_attention
from .fields import Array, ByAgent, ByRecord, BySpan, ByStep, Custom, Declaration, Spans, Whole, declarations
from .records import OVER_THE_GAIT, STATE_NAMES, TRAVELLING, Expression, Gesture, Play, Utterance
from .trace import Trace

Kind = TypeVar("Kind", bound=Declaration)

_USUAL_HEIGHT = 1.75


def steps_at(shot: Shot, frames: Floats | Ints) -> Floats:
    """Convert frames to steps from the first frame, with fractions. One on a step never rounds to the one before."""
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
    room: bytes | None = None  # for its elbows while it waits; None in takes of the first release
    leeway: bytes | None = None  # for its captures to stray among others; None if the shot has no library


class Drawing(NamedTuple):
    """What a note's lines were drawn for, kept so that they can follow when it moves."""

    lines: str  # a hash of their points
    path: Floats  # the agent's simulated path then, evenly spaced, in Blender's axes


class Paths(NamedTuple):
    """Where agents are, in arrays (steps, agents) as in a Take."""

    positions: Floats
    headings: Floats
    present: Flags

    def at(self, index: Any) -> "Paths":
        """Index all three arrays alike."""
        return Paths(self.positions[index], self.headings[index], self.present[index])


def check_bounds(values: Floats, name: str) -> None:
    """Refuse what is no number, or is far larger than a set's coordinates can be."""
    require(not values.size or max(-float(values.min()), float(values.max())) < 4 * LIMITS["coordinate"][1], name)


def _check_numbers(numbers: Ints, _: str) -> None:
    require((numbers >= 0).all(), "the agents")


def _check_states(states: Ints, _: str) -> None:
    require((states < len(STATE_NAMES)).all(), "the agents")


def _check_play(play: Play, _: str) -> None:
    require(OVER_THE_GAIT <= play.use <= TRAVELLING and 0.01 < play.pace < 100, "a clip")


def _check_casting(casting: CastingRecord, _: str) -> None:
    is_body = casting.build >= 0 and 1e-6 < casting.scale < 1e6
    require(is_body and 0.5 < casting.tempo < 2 and abs(casting.stoop) < 1 and 0 <= casting.variation < 1, "a casting")


@dataclass(frozen=True)
class Take:
    """The record of a simulation. Steps are a STEP apart, and run past the last frame so that poses can look ahead.

    A new field needs a declaration and a default, and goes last: take files and bake hashes follow this order.
    """

    shot: Annotated[Shot, Whole(posed=True)]
    world: Annotated[World, Whole(posed=True)]
    groups: Annotated[Ints, ByAgent(np.int64, posed=False, required=True)]  # indices into `shot.groups`
    numbers: Annotated[Ints, ByAgent(np.int64, posed=False, required=True, check=_check_numbers)]  # within the group
    # In metres from the world's origin; z is the cell's height. While an agent is absent, they mean nothing.
    positions: Annotated[Floats, ByStep(np.float32, (3,), posed=True, required=True, check=check_bounds)]
    headings: Annotated[Floats, ByStep(np.float32, posed=True, required=True, check=check_bounds)]  # in radians
    states: Annotated[Ints, ByStep(np.uint8, posed=False, required=True, check=_check_states)]  # of STATE_NAMES
    present: Annotated[Flags, ByStep(np.bool_, posed=True, required=True)]
    # By index into `world.movers`: the doors and loads that the simulation moved.
    moved: Annotated[Mapping[int, ObjectTrack], Whole(posed=False)]
    # The step on which each first entered a goal, or infinity.
    arrival_steps: Annotated[Floats, ByAgent(np.float64, posed=False, required=True)]
    incidents: Annotated[tuple[Incident, ...], Custom(posed=False)]
    trace: Annotated[Trace, Custom(posed=False)]
    gestures: Annotated[Spans[Gesture], BySpan(posed=True, required=True)] = field(default_factory=dict)
    plays: Annotated[Spans[Play], BySpan(posed=True, required=True, check=_check_play)] = field(default_factory=dict)
    # If the simulation had to choose them. Like `castings`, they reach the bake's hash as the agent's casting.
    characters: Annotated[Sequence[Character], Custom(posed=False)] = ()
    # From -1 to 1, if any group has the `mood` controller.
    moods: Annotated[Floats | None, ByStep(np.float16, posed=True, check=check_bounds)] = None
    utterances: Annotated[Spans[Utterance], BySpan(posed=True, required=True)] = field(default_factory=dict)
    expressions: Annotated[Spans[Expression], BySpan(posed=True, required=True)] = field(default_factory=dict)
    # The steps before the first frame; what began in them has times below 0.
    pre_roll: Annotated[Paths | None, Custom(posed=True)] = None
    # Before any note; a bake fills in the rest.
    castings: Annotated[
        Mapping[int, CastingRecord], ByRecord(posed=False, required=True, check=_check_casting, lasting=True)
    ] = field(default_factory=dict)
    # A bake fills them in for those who get a rig.
    squeezes: Annotated[Mapping[int, Squeeze], ByRecord(posed=True, lasting=True)] = field(default_factory=dict)
    # If locked agents came from a shot with another seed.
    seeds: Annotated[Ints | None, ByAgent(np.int64, posed=True, fill=lambda shot: shot.seed)] = None
    # A hash of the notes that are in these arrays.
    noted: Annotated[Mapping[int, str], ByRecord(posed=False, required=True)] = field(default_factory=dict)
    unnoted: Annotated["Take | None", Custom(posed=False)] = None  # those agents alone, as they were simulated
    drawings: Annotated[Mapping[Member, Drawing], Whole(posed=False)] = field(default_factory=dict)
    # Of the set and the files that it was made from.
    input_hashes: Annotated[Mapping[str, str], Whole(posed=False)] = field(default_factory=dict)
    noises: Annotated[Spans[Noise], BySpan(posed=False)] = field(default_factory=dict)
    # As with `squeezes`, a bake fills them in.
    attentions: Annotated[Mapping[int, Attention], ByRecord(posed=True, check=check_attention, lasting=True)] = field(
        default_factory=dict
    )
    # Of each agent's character, or -1, if the simulation had to choose them to know how far a clip travels.
    builds: Annotated[Ints | None, ByAgent(np.int64, posed=False, fill=lambda shot: -1)] = None

    def values(self, kind: type[Declaration]) -> dict[str, Any]:
        """Return the fields of this kind by name, less those that are None."""
        return {name: value for name in declared(kind) if (value := getattr(self, name)) is not None}

    def filled(self, name: str) -> NDArray[Any]:
        """Return an array field or, while it is None, a read-only array of what that stands for."""
        if (values := getattr(self, name)) is not None:
            return values
        array = declared(Array)[name]
        shape = self.present.shape if isinstance(array, ByStep) else self.groups.shape
        return np.broadcast_to(np.array(array.fill(self.shot), array.dtype), shape + array.shape)

    def member(self, agent: int) -> Member:
        """Return an agent's group name and its number there."""
        return Member(self.shot.groups[self.groups[agent]].name, int(self.numbers[agent]))

    def seed_of(self, agent: int) -> int:
        """Return the seed that an agent's draws come from."""
        return self.shot.seed if self.seeds is None else int(self.seeds[agent])

    @property
    def shows(self) -> Flags:
        """Whether each agent renders while it is present."""
        return np.array([group.show for group in self.shot.groups])[self.groups]

    @property
    def usual_heights(self) -> Floats:
        """Guess each agent's height in metres, before it has been cast."""
        return np.array([np.mean(group.height or _USUAL_HEIGHT) for group in self.shot.groups])[self.groups]

    @property
    def frame_steps(self) -> Floats:
        return steps_at(self.shot, np.array(self.shot.frame_range))

    def presence(self, agent: int) -> Flags:
        """Whether an agent is there on each frame."""
        return self.present[self._steps(np.array(self.shot.frame_range))[0], agent]

    def at(self, frame: int) -> Moment:
        """Return everyone's position in metres in Blender's axes, heading in degrees, m/s and state on one frame."""
        step, weight = self._steps(np.array(frame))
        position, heading = self._between(step, weight, np.arange(len(self.groups)))
        speed = np.hypot(*(self.positions[step + 1] - self.positions[step])[:, :2].T) / STEP
        return Moment(position, (np.degrees(heading) + 180) % 360 - 180, speed, self.states[step], self.present[step])

    def step_of(self, frame: int) -> int:
        """Return the last step at or before a frame. Steps count from the first frame, without the pre-roll."""
        return int(self._steps(np.array(frame))[0])

    def state_names(self, frame: int) -> list[str]:
        """Name each agent's state or situation, as `outer/inner`, or else what its body is doing."""
        step, names = self.step_of(frame), self.trace.names
        states = self.trace.states_at(step, np.arange(len(self.groups)))
        return [names[state] or STATE_NAMES[plain] for state, plain in zip(states.tolist(), self.states[step].tolist())]

    def path(self, agent: int) -> tuple[Floats, Floats]:
        """Return an agent's positions (frames, 3), in metres in Blender's axes, and unwrapped headings in radians."""
        return self._between(*self._steps(np.array(self.shot.frame_range)), np.array(agent))

    def _steps(self, frames: Ints) -> tuple[Ints, Floats]:
        steps = steps_at(self.shot, frames)
        return steps.astype(int), steps - np.floor(steps)

    def _between(self, step: Ints, weight: Floats, agents: Ints) -> tuple[Floats, Floats]:
        here, heading = self.positions[step, agents].astype(np.float64), self.headings[step, agents].astype(np.float64)
        position = here + np.expand_dims(weight, -1) * (self.positions[step + 1, agents] - here)
        drop_to_surface(self.world.ground, self.world.limits.step + 2 * self.world.floors.cell, position)
        return position + self.world.origin, heading + weight * (self.headings[step + 1, agents] - heading)

    @property
    def arrived(self) -> Ints:
        """The agents that have entered a goal by the last frame."""
        return np.flatnonzero(self.arrival_steps <= self.step_of(self.shot.frame_range[-1]))


_FIELDS = declarations(Take)


def declared(kind: type[Kind]) -> dict[str, Kind]:
    """Return the declarations of the Take's fields of this kind, by name and in order."""
    return {name: each for name, each in _FIELDS.items() if isinstance(each, kind)}
