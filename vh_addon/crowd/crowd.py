"""The crowd as entries see it, built in or not. docs/extending.md lists what is promised, and a test holds to that."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.names import fold
from .activities.speaking import EMOTIONS, Speaking
from .agent_arrays import BRAKES, PATIENCE, SWERVING

if TYPE_CHECKING:  # they need numba, and `vh check` reads this module
    from ..shot.model import Shot
    from ..shot.places import Place
    from ..world.model import World
    from .activities.cadence import Cadence
    from .activities.clip_playback import ClipPlayback
    from .activities.cruising import Cruising
    from .activities.doors import Doors
    from .activities.gestures import Gestures
    from .activities.handling import Handling
    from .activities.postures import Postures
    from .activities.seats import Seats
    from .agent_state import AgentState
    from .control import StepControl
    from .direction.timed_arrivals import TimedArrivals
    from .events import EventQueue, Variables
    from .navigation.goal_seeking import GoalSeeking
    from .navigation.label_patches import LabelPatches
    from .navigation.nav_query import NavQuery
    from .navigation.reach_spots import Reach
    from .navigation.sites import Sites
    from .perception.bodies import BodyQuery
    from .perception.contacts import Contacts
    from .perception.forecast import Forecast
    from .perception.objects import Objects
    from .perception.perception import Perception
    from .spawn.emitter import Emitter
    from .verdicts import Verdicts


class Strategy(NamedTuple):
    """One of a group's strategies, with its arguments. Both functions take agents and a goal."""

    score: Callable[[Ints, Place], Floats]
    review: Callable[[Ints, Place], None]


@dataclass(eq=False, repr=False, kw_only=True)
class Crowd:
    """The facade over the agents' state and the systems. Only entries and the behaviour runtime see it."""

    PATIENCE, SWERVING, EMOTIONS = PATIENCE, SWERVING, EMOTIONS

    # Of these it hands on a few members each.
    shot: InitVar[Shot]
    world: InitVar[World]
    state: InitVar[AgentState]
    bodies: InitVar[BodyQuery]
    variables: InitVar[Variables]
    verdicts: InitVar[Verdicts]
    control: InitVar[StepControl]
    emitter: InitVar[Emitter]

    routes: GoalSeeking
    timing: TimedArrivals
    cruising: Cruising
    floor: NavQuery
    places: Sites
    labels: LabelPatches
    senses: Perception
    contacts: Contacts
    forecast: Forecast
    events: EventQueue
    objects: Objects
    doors: Doors
    hands: Handling
    reach: Reach
    gestures: Gestures
    postures: Postures
    seats: Seats
    cadence: Cadence
    clips: ClipPlayback
    speech: Speaking
    strategies: Mapping[int, Sequence[Strategy]]  # by group

    def __post_init__(
        self, shot: Shot, world: World, state: AgentState, bodies: BodyQuery, variables: Variables, verdicts: Verdicts,
        control: StepControl, emitter: Emitter,
    ) -> None:  # fmt: skip
        self._state = state
        self._scenery = world.scenery
        self.origin = world.origin
        self.frame_rate = shot.frame_rate
        self.count, self.groups, self.leaders = state.count, state.groups, state.leaders
        self.radius, self.variation = state.traits.radius, state.traits.variation
        self.braking = state.limits[:, BRAKES]
        self.orders, self.speed = state.orders, state.speed
        self.column, self.lease = state.memory.shared_column, state.memory.lease
        self.get, self.set = variables.get, variables.set
        self.is_one_of, self.members, self.inside = bodies.is_one_of, bodies.members, bodies.inside
        self.neighbours, self.count_near = bodies.neighbours, bodies.count_near
        self.locate, self.distance = self.senses.locate, self.senses.distance
        self.towards = self.floor.towards
        self.leave, self.appear = emitter.leave, emitter.appear
        self.fail, self.veto, self.stop = verdicts.fail, verdicts.veto, verdicts.stop
        self.has_failed, self.was_vetoed = verdicts.has_failed, verdicts.was_vetoed
        self.proposed_velocity, self.propose = control.proposed_velocity, control.propose
        self.adjust, self.shared = control.adjust, control.shared

    @property
    def step(self) -> int:
        """Steps from the start of the pre-roll."""
        return self._state.step

    @property
    def time(self) -> float:
        """Seconds from the first frame: below 0 in the pre-roll."""
        return self._state.time

    @property
    def frame(self) -> float:
        """The frame, with its fraction."""
        return self._state.frame

    @property
    def position(self) -> Floats:
        """(bodies, 3) metres from `origin`, as committed."""
        return self._state.bodies.position

    @property
    def velocity(self) -> Floats:
        """(bodies, 2) m/s."""
        return self._state.bodies.velocity

    @property
    def heading(self) -> Floats:
        """Each body's, in radians anticlockwise from +X."""
        return self._state.bodies.heading

    @property
    def turning(self) -> Floats:
        """Each agent's rate of turn, in rad/s."""
        return self._state.motion.turning

    @property
    def present(self) -> Flags:
        """Whether each agent is in the shot."""
        return self._state.present

    @property
    def busy(self) -> Flags:
        """Whether each agent has yet to appear, or to end its behaviour."""
        return self._state.running | self._state.pending

    def just_appeared(self, agents: Ints) -> Flags:
        """Whether each first came into the shot on this step."""
        return self._state.first_steps[agents] == self._state.step

    def just_started(self, agents: Ints) -> Flags:
        """Whether each began an operation on this step."""
        return self._state.operation_began[agents] == self._state.step

    def speed_factor(self, agents: Ints) -> Floats:
        """Return what controllers multiply each one's ordered speed by."""
        return self._state.adjustments[agents, 0]

    def proposed_position(self, agents: Ints) -> Floats:
        """Return where the proposed step would take them: (agents, 3) metres from `origin`."""
        return self._state.proposed.position[agents]

    def send(self, agents: Ints, event: str) -> None:
        """Give them an event on the next step."""
        self.events.send(fold(event), agents)

    def marker(self, name: str) -> float:
        """Return the frame of a timeline marker, which is infinite if there is none."""
        markers = self._scenery.markers
        frames = {fold(known): frame for known, frame in markers.items()} | dict(markers)
        return frames.get(name, frames.get(fold(name), np.inf))

    def animated(self, owner: str, path: str) -> float:
        """Return the value now of a property of the scene, which a `property` condition of the shot must name."""
        times, values = self._scenery.properties[owner, path]
        return values[min(max(int(np.searchsorted(times, self.time + 1e-6)) - 1, 0), len(values) - 1)]
