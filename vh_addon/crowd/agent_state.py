"""The agents' arrays and the clock, which every system of the step loop reads."""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.rng import draw, keys_of, lerp_span
from ..shot.clock import STEP
from ..shot.model import Group, Shot
from .agent_arrays import ABSENT, GHOST, PATIENCE, SOLID, Motion, Traits, new_journeys
from .avoidance.moving_obstacles import THERE, YAW
from .avoidance.orca import new_neighbourhoods
from .body_limits import body_limits
from .memory import Memory
from .orders import Orders
from .spawn.gaits import usual_speeds
from .spawn.parties import parties

UNADJUSTED = 1.0, 0.0, PATIENCE  # a factor on one's speed, metres of personal space, and seconds of patience
_FEW, _LONE_MARGIN, _CROWD_MARGIN = 5, 0.55, 2.2


class Bodies(NamedTuple):
    """The agents and then the movers, as committed."""

    position: Floats
    velocity: Floats
    heading: Floats
    sensed: Flags
    by_name: dict[str, Ints]  # those that `BodyQuery.members` has found


class AgentState:
    """Each array has a row for each agent. `step` counts from the start of the pre-roll."""

    def __init__(self, shot: Shot, motion: Motion, object_poses: Floats, active_objects: Flags) -> None:
        self._shot = shot
        self.object_poses, self.active_objects = object_poses, active_objects
        self.step, self.pre_roll_steps = 0, shot.pre_roll_steps
        counts = [group.count for group in shot.groups]
        self.count, self.groups = sum(counts), np.repeat(np.arange(len(counts)), counts)
        self.numbers = self._each(lambda group: np.arange(group.count))
        self.leaders = np.arange(self.count) - self.numbers + self._each(lambda group: parties(group, shot.seed))
        self.active = self.by_group(lambda group: group.active)
        self.motion, self.proposed = motion, deepcopy(motion)
        self.traits = Traits(
            speed=usual_speeds(shot, motion.position, self.leaders),
            radius=self.by_group(lambda group: float(group.radius)),
            margin=self.by_group(lambda group: _CROWD_MARGIN if group.count > _FEW else _LONE_MARGIN),
            lane=self.drawn("lane", lambda group: (0.12 if group.count > _FEW else 0.6, 1))[self.leaders],
            goal=np.full(self.count, -1),
            beat=self.numbers,
            variation=self.drawn("luck", lambda _: (0, 1))[self.leaders],
            space=np.zeros(self.count),
            patience=np.full(self.count, PATIENCE),
            group=self.groups,
            presence=np.full(self.count, ABSENT, np.uint8),
        )
        self.limits = body_limits(shot, motion.position)  # (agents, 3), by SPEEDS_UP, BRAKES and TURNS
        self.carried = np.zeros(self.count, np.bool_)  # by a clip, on this step
        self.journeys = new_journeys(self.count)
        self.near = new_neighbourhoods(self.count)
        self.orders = Orders(self.traits.speed)
        self.adjustments = np.tile(UNADJUSTED, (self.count, 1))  # as controllers last set them
        # What controllers took off the last step. The legs still drive it, or a halved step would keep halving.
        self.withheld = np.zeros((self.count, 2), np.float32)
        self.was_absent = ~self.present  # as this step began
        self.pending = np.ones(self.count, np.bool_)  # it has yet to appear
        self.first_steps = np.full(self.count, -1)  # on which it did
        self.operation_began = np.zeros(self.count, np.int32)  # the step on which its latest did
        keys = self._each(lambda group: keys_of(shot.seed, group.seed_name, np.arange(group.count)))
        self.memory = Memory(keys[self.leaders])
        self.running = self.memory.column("running", False, np.bool_)  # its behaviour has begun, and not ended
        kept = {"goal": self.traits.goal, "presence": self.traits.presence, "speed": self.orders.usual_speed}
        for name, column in (self.journeys._asdict() | kept).items():
            self.memory.adopt(name, column)

    def _each(self, values: Callable[[Group], Any]) -> Any:
        return np.concatenate([values(group) for group in self._shot.groups])

    def by_group(self, value: Callable[[Group], Any]) -> Any:
        """Return an array that holds, for each agent, the value of its group."""
        return np.array([value(group) for group in self._shot.groups])[self.groups]

    def drawn(self, purpose: str, span: Callable[[Group], tuple[float, float]]) -> Floats:
        """Draw a seeded number for each agent, from its group's span."""
        draws = partial(draw, self._shot.seed)
        return self._each(lambda each: lerp_span(span(each), draws(each.seed_name, purpose, np.arange(each.count))))

    @property
    def time(self) -> float:
        """Seconds from the first frame: below 0 in the pre-roll."""
        return (self.step - self.pre_roll_steps) * STEP

    @property
    def frame(self) -> float:
        return self._shot.frame_range.start + self.time * self._shot.frame_rate

    @cached_property
    def bodies(self) -> Bodies:
        now, then = self.object_poses[self.step : self.step + 2]
        motion = self.motion
        return Bodies(
            np.concatenate([motion.position, now[:, :3]], dtype=np.float64),
            np.concatenate([motion.velocity, (then[:, :2] - now[:, :2]) / STEP], dtype=np.float64),
            np.concatenate([motion.heading, now[:, YAW]], dtype=np.float64),
            np.concatenate([self.traits.presence == SOLID, self.active_objects & (now[:, THERE] > 0)]),
            {},
        )

    @property
    def position(self) -> Floats:
        return self.bodies.position

    @property
    def velocity(self) -> Floats:
        return self.bodies.velocity

    @property
    def heading(self) -> Floats:
        return self.bodies.heading

    @property
    def present(self) -> Flags:
        return self.traits.presence != ABSENT

    def refresh(self) -> None:
        """Forget `bodies`. Call it when the committed state has changed."""
        self.__dict__.pop("bodies", None)

    def enter(self, agents: Ints) -> None:
        """Make them present."""
        if len(agents):
            self.traits.presence[agents] = np.where(self.active[agents], SOLID, GHOST)
            self.refresh()

    def speed(self, agents: Ints) -> Floats:
        """Return the m/s that each should go at now: its order, as controllers adjust it."""
        return self.orders.speed[agents] * self.adjustments[agents, 0]

    def hold(self, agents: Ints) -> None:
        """Propose that they stay where they are."""
        for proposed, committed in zip(self.proposed, self.motion):
            proposed[agents] = committed[agents]
        self.proposed.velocity[agents] = self.proposed.turning[agents] = self.withheld[agents] = 0
