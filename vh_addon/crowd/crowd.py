"""The crowd, as entries of the vocabulary see it. What docs/extending.md lists is public; the rest is private."""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.names import fold
from ..base.rng import between, draw, draw_keyed, keys_of
from ..jit.workers import Workers
from ..shot.clock import STEP
from ..shot.model import Group, Shot
from ..shot.operations import Target, Who
from ..shot.places import Place
from ..world.build import World
from .activities.clip_playback import ClipPlayback
from .activities.cruising import Cruising
from .activities.gestures import Gestures
from .activities.handling import Handling
from .activities.postures import Postures
from .activities.speaking import Speaking
from .avoidance.contact_table import make_table, parties_named
from .avoidance.moving_obstacles import THERE, YAW, distances_out
from .avoidance.orca import new_neighbourhoods
from .direction.director import Director
from .events import EventQueue
from .memory import Memory
from .navigation.facing_marks import has_facing, turn_on_marks
from .navigation.label_patches import LabelPatches
from .navigation.nav_query import NavQuery
from .navigation.planning import Planner
from .navigation.sites import Sites
from .navigation.stuck_detection import StuckDetector
from .orders import Orders
from .perception.contacts import Contacts
from .perception.forecast import Forecast
from .perception.objects import Objects
from .perception.perception import Perception, Sighting
from .perception.spatial_queries import count_within, nearest_bodies
from .spawn.emitter import Emitter
from .spawn.late_starts import refuse_an_empty_replay
from .spawn.parties import parties
from .spawn.spawning import find_starts
from .state import ABSENT, GHOST, PATIENCE, SOLID, Traits, at_rest, new_journeys
from .statuses import FAILED, every
from .tracer import Tracer
from .verdicts import Verdicts

if TYPE_CHECKING:
    from .memory import Memo

_FEW, _LONE_MARGIN, _CROWD_MARGIN = 5, 0.55, 2.2


class Bodies(NamedTuple):
    """The agents and then the movers, as committed."""

    position: Floats
    velocity: Floats
    heading: Floats
    sensed: Flags


_FOR_GOOD = ("no route", "blocked", "no seat")  # failures that trying again from the same spot does not cure


class Crowd:
    def __init__(self, shot: Shot, world: World, steps: int, threads: int | None) -> None:
        refuse_an_empty_replay(shot)
        self.shot, self.world, self.workers, self.step = shot, world, Workers(threads), 0
        self.origin, self.pre_roll_steps = world.origin, shot.pre_roll_steps
        counts = [group.count for group in shot.groups]
        self.count, self.groups = sum(counts), np.repeat(np.arange(len(counts)), counts)
        self.numbers = np.concatenate([np.arange(count) for count in counts])
        self.leaders = np.arange(self.count) - self.numbers + self._each(lambda group: parties(group, shot.seed))
        self.party_of = np.concatenate([self.groups, len(counts) + np.arange(len(world.movers))])
        self.active = np.array([group.active for group in shot.groups])[self.groups]
        starts = find_starts(shot, world)
        self.motion, self.given_headings = at_rest(starts[0], starts[1]), starts[2]
        self.proposed = deepcopy(self.motion)
        self.traits = self._traits(counts)
        self.journeys, self.near = new_journeys(self.count), new_neighbourhoods(self.count)
        self._keys = self._each(lambda group: keys_of(shot.seed, group.seed_name, np.arange(group.count)))[self.leaders]

        self._named: dict[str, Flags] = {}
        self.memory, self.orders = Memory(self.count), Orders(self.count)
        self.holdups = StuckDetector(self)
        self.tracer = Tracer(self.memory)
        self.usual_speed = self.traits.speed.copy()
        self.manner = np.tile((1.0, 0.0, PATIENCE), (self.count, 1))  # as controllers last set it; see `adjust`
        # What controllers took off the last step. The legs still drive it, or a halved step would keep halving.
        self.withheld = np.zeros((self.count, 2), np.float32)
        self.next_manner = self.manner.copy()
        kept = self.journeys._asdict() | {"goal": self.traits.goal, "presence": self.traits.presence}
        for name, column in (kept | {"speed": self.usual_speed}).items():
            self.memory.adopt(name, column)
        self.verdicts, self.post = Verdicts(self.count, self.memory), EventQueue(self.memory, self.groups)
        self.table, self.sites = make_table(shot, world.movers), Sites(shot, world)
        self.handling = Handling(self)
        self.objects, self.ways = Objects(self, steps), NavQuery(self)
        self.planner = Planner(self)
        self.contacts, self.senses = Contacts(self), Perception(self)
        self.arrivals, self.was_absent = Emitter(self), ~self.present
        self.strategies: dict[int, list[Any]] = {}  # by group
        self._members: dict[str, Ints] = {}
        self._notes: dict[str, Floats] = {}
        self._leases: dict[str, tuple[Ints, Ints]] = {}
        self.playing, self.cruising = ClipPlayback(self), Cruising(self)
        self.gestures, self.postures = Gestures(self), Postures(self, steps)
        self.locations, self.forecast = LabelPatches(self), Forecast(self)
        self._bound_for_marks = [  # with a goal and no behaviour, which would turn them
            (group.goal, np.flatnonzero(self.groups == number))
            for number, group in enumerate(shot.groups)
            if group.goal and group.count and not group.do and has_facing(group.goal)
        ]
        self._set_up_data()
        self.speaking = Speaking(self)
        self.director = Director(self)

    def _each(self, values: Callable[[Group], Any]) -> Any:
        return np.concatenate([values(group) for group in self.shot.groups])

    def drawn(self, purpose: str, span: Callable[[Group], tuple[float, float]]) -> Floats:
        seed = self.shot.seed
        return self._each(
            lambda group: between(span(group), draw(seed, group.seed_name, purpose, np.arange(group.count)))
        )

    def _traits(self, counts: list[int]) -> Traits:
        return Traits(
            speed=self.drawn("speed", lambda group: group.speed)[self.leaders],
            radius=np.repeat([float(group.radius) for group in self.shot.groups], counts),
            margin=np.repeat(np.where(np.array(counts) > _FEW, _CROWD_MARGIN, _LONE_MARGIN), counts),
            lane=self.drawn("lane", lambda group: (0.12 if group.count > _FEW else 0.6, 1))[self.leaders],
            goal=np.full(self.count, -1),
            beat=self.numbers,
            variation=self.drawn("luck", lambda _: (0, 1))[self.leaders],
            space=np.zeros(self.count),
            patience=np.full(self.count, PATIENCE),
            group=self.groups,
            presence=np.full(self.count, ABSENT, np.uint8),
        )

    def _set_up_data(self) -> None:
        seed = self.shot.seed
        for number, group in enumerate(self.shot.groups):
            for name, span in group.data:
                values = between(span, draw(seed, group.seed_name, f"data {name}", np.arange(group.count)))
                self._variable(name)[self.groups == number] = values
            for name, span in group.group_data:
                shared = self.post.shared.setdefault(name, np.full(len(self.shot.groups), np.nan))
                shared[number] = between(span, draw(seed, group.seed_name, f"data {name}", np.zeros(1, int)))[0]

    # Time, and the committed state.

    @property
    def time(self) -> float:
        """Seconds from the first frame: below 0 in the pre-roll, from whose start `step` counts."""
        return (self.step - self.pre_roll_steps) * STEP

    @property
    def frame(self) -> float:
        return self.shot.frame_range.start + self.time * self.shot.frame_rate

    @cached_property
    def bodies(self) -> Bodies:
        now, then = self.objects.poses[self.step : self.step + 2]
        motion = self.motion
        return Bodies(
            np.concatenate([motion.position, now[:, :3]], dtype=np.float64),
            np.concatenate([motion.velocity, (then[:, :2] - now[:, :2]) / STEP], dtype=np.float64),
            np.concatenate([motion.heading, now[:, YAW]], dtype=np.float64),
            np.concatenate([self.traits.presence == SOLID, self.objects.active & (now[:, THERE] > 0)]),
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
        """Call when the committed state has changed."""
        self.__dict__.pop("bodies", None)
        self._members.clear()

    def enter(self, agents: Ints) -> None:
        if len(agents):
            self.traits.presence[agents] = np.where(self.active[agents], SOLID, GHOST)
            self.refresh()

    def speed(self, agents: Ints) -> Floats:
        return self.orders.speed[agents] * self.manner[agents, 0]

    # Others.

    def is_one_of(self, name: str) -> Flags:
        """For each body."""
        if name not in self._named:
            self._named[name] = parties_named(self.shot, self.world.movers, name)[self.party_of]
        return self._named[name]

    def members(self, name: str) -> Ints:
        """The bodies of a group, object or kind that can be sensed now, sorted by x."""
        if name not in self._members:
            members = np.flatnonzero(self.is_one_of(name) & self.bodies.sensed)
            self._members[name] = members[np.argsort(self.position[members, 0], kind="stable")]
        return self._members[name]

    def neighbours(self, agents: Ints, among: Who | None, within: Floats, most: int) -> Ints:
        """(agents, most): the nearest bodies, and then -1. With no `among`, each agent's own group."""
        if among:
            return nearest_bodies(self.position, agents, self.members(among.name), within, most)
        found = np.empty((len(agents), most), np.int64)
        for group in np.unique(self.groups[agents]).tolist():
            rows = self.groups[agents] == group
            found[rows] = self.neighbours(agents[rows], Who(self.shot.groups[group].name), within[rows], most)
        return found

    def count_near(self, agents: Ints, among: Who, within: Floats) -> Ints:
        return count_within(self.position, agents, self.members(among.name), within)

    def locate(self, agents: Ints, target: Target, sensed: bool = False) -> Sighting:
        """A place's middle, or the nearest of a group, object or kind: in truth, or as each has perceived it."""
        count = len(agents)
        if not isinstance(target, Who):
            position = np.tile(self.sites.centre(target), (count, 1))
            return Sighting(
                np.ones(count, np.bool_), position, np.zeros((count, 2)), np.zeros(count), np.full(count, -1)
            )
        if sensed:
            return self.senses.recall(target.name, agents)
        body = self.neighbours(agents, target, np.full(count, 1e9), 1)[:, 0]
        return Sighting(body >= 0, self.position[body], self.velocity[body], self.heading[body], body)

    def distance(self, agents: Ints, sighting: Sighting) -> Floats:
        """To an agent's or a place's middle, or to an object's side. Infinite where nothing is known."""
        off = sighting.position - self.position.take(agents, axis=0)
        apart, rows = np.sqrt(np.einsum("ij,ij->i", off, off)), np.flatnonzero(sighting.body >= self.count)
        if len(rows):
            points = self.position[sighting.body[rows]] - off[rows]
            sides = distances_out(self.objects.traffic(self.step), sighting.body[rows] - self.count, points)[:, 0]
            apart[rows] = np.hypot(np.maximum(sides, 0), np.maximum(np.abs(off[rows, 2]) - 2, 0))
        return np.where(sighting.known, apart, np.inf)

    # The floor.

    def inside(self, agents: Ints, place: Place) -> Flags:
        return self.sites.holds(place, self.motion.cell[agents], self.position[agents])

    def towards(self, agents: Ints, points: Floats, memo: "Memo", exactly: bool = False) -> tuple[Floats, Floats]:
        points = np.broadcast_to(points, (len(agents), 3))
        directions, distances = self.ways.towards(agents, points, memo, exactly)
        self.holdups.note_ways(agents, points, distances)
        return directions, distances

    # What an agent keeps and tells.

    def _variable(self, name: str) -> Floats:
        return self.memory.column(f"${name}", 0.0)

    def variable_names(self) -> list[str]:
        return sorted({*self.post.shared, *(name[1:] for name in self.memory.names() if name.startswith("$"))})

    def get(self, name: str, agents: Ints) -> Floats:
        own = self._variable(name)[agents]
        if name not in self.post.shared:
            return own
        shared = self.post.shared[name][self.groups[agents]]
        return np.where(np.isnan(shared), own, shared)

    def set(self, name: str, agents: Ints, values: Floats | float, adding: bool = False) -> None:
        values = np.broadcast_to(values, agents.shape)
        if name in self.post.shared:
            sharing = ~np.isnan(self.post.shared[name][self.groups[agents]])
            self.post.share(name, agents[sharing], values[sharing], adding)
            agents, values = agents[~sharing], values[~sharing]
        self._variable(name)[agents] = values + (self._variable(name)[agents] if adding else 0)

    def draw(self, agents: Ints, purpose: str) -> Floats:
        """The next number in [0, 1) of each agent's own series. A party's members have the same series."""
        counts = self.memory.column(f"draws {purpose}", 0, np.uint32)
        counts[agents] = drawn = counts[agents] + 1
        return draw_keyed(self._keys[agents], purpose.split("|", 1)[-1], drawn)

    def send(self, agents: Ints, event: str) -> None:
        self.post.send(fold(event), agents)

    def fail(self, agents: Ints, reason: str, aims: Place | Floats | str | None = None) -> Ints:
        """`aims` is the place, or (agents, 3) points, that they found no way to, or else the cause in words."""
        self.verdicts.failures[agents] = self.verdicts.number(reason)
        if len(agents) and reason in _FOR_GOOD:
            self.holdups.note_failure(agents)
        if aims is not None:
            for row, agent in enumerate(agents.tolist()):
                self.verdicts.aims[agent] = reason, aims[row] if isinstance(aims, np.ndarray) else aims
        return every(agents, FAILED)

    def lease(self, name: str) -> tuple[Ints, Ints]:
        """What each agent held on the last step, and the array to hold something in on this. -1 is nothing."""
        if name not in self._leases:
            self._leases[name] = np.full(self.count, -1), self.memory.column(f"lease {name}", -1, np.int64)
        return self._leases[name]

    def begin(self) -> None:
        """Leases, notes and shouts last one step."""
        self.holdups.look()
        for place, agents in self._bound_for_marks:
            turn_on_marks(self, agents, place)
        self.was_absent = ~self.present
        for held, holding in self._leases.values():
            held[:], holding[:] = holding, -1
        self._notes.clear()
        self.senses.loudness[:] = 0

    # For controllers.

    def proposed_velocity(self, agents: Ints) -> Floats:
        return (self.proposed.position[agents, :2] - self.motion.position[agents, :2]).astype(np.float64) / STEP

    def propose(self, agents: Ints, velocities: Floats) -> None:
        velocities = np.nan_to_num(np.broadcast_to(velocities, (len(agents), 2)), posinf=0, neginf=0).clip(-50, 50)
        self.withheld[agents] += self.proposed_velocity(agents) - velocities
        self.proposed.velocity[agents] = velocities
        self.proposed.position[agents, :2] = self.motion.position[agents, :2] + STEP * velocities

    def adjust(
        self, agents: Ints, speed: Floats | float = 1, space: Floats | float = 0, patience: Floats | float = 1
    ) -> None:
        """For the next step: multiply their speed and patience, and add metres to their personal space."""
        self.next_manner[agents, 0] *= speed
        self.next_manner[agents, 1] += space
        self.next_manner[agents, 2] *= patience

    def shared(self, name: str) -> Floats:
        """A number for each agent, 0 at the start of a step, that a controller leaves for those after it."""
        if name not in self._notes:
            self._notes[name] = np.zeros(self.count)
        return self._notes[name]

    def veto(self, agents: Ints, reason: str) -> None:
        self.verdicts.vetoes[agents] = self.verdicts.number(reason)
        self.hold(agents)

    def stop(self, agents: Ints, reason: str) -> None:
        self.verdicts.stops[agents] = self.verdicts.number(reason)
        self.hold(agents)

    def hold(self, agents: Ints) -> None:
        for proposed, committed in zip(self.proposed, self.motion):
            proposed[agents] = committed[agents]
        self.proposed.velocity[agents] = self.proposed.turning[agents] = self.withheld[agents] = 0
