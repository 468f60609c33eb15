"""Doors, which open by themselves or are worked by hand. A `face` is 1 or -1, for one side of the leaf or the other."""

import cmath
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import FORESIGHT, STEP
from ...shot.model import Shot
from ...shot.things import PEOPLE
from ...world.geometry.door_geometry import leaf_of
from ...world.model import World
from ..agent_state import AgentState
from ..avoidance.moving_obstacles import YAW, Z, distances_out
from ..events import EventQueue
from ..perception.bodies import BodyQuery
from ..perception.contacts import Contacts
from ..perception.objects import Objects, door_poses


@dataclass(eq=False)
class Doors:
    _shot: Shot
    _world: World
    _state: AgentState
    _bodies: BodyQuery
    _objects: Objects
    _events: EventQueue
    _contacts: Contacts

    def __post_init__(self) -> None:
        self._movers = self._world.movers
        self._doors, self._openness = self._objects.doors, self._objects.openness
        self._shut_poses = self._state.object_poses[0].copy()
        self._open_until = np.full(len(self._movers), -np.inf)
        self._by_hand = False  # whether anyone has come to work one
        self._in_hand: set[int] = set()

    def users(self) -> tuple[Ints, Ints]:
        """Return the lease of the door that each agent works. While it is held, the door moves only by `swing`."""
        self._by_hand = True
        return self._state.memory.lease("door")

    def swing(self, agent: int, rate: float) -> None:
        """Open the agent's door by this fraction on the next step, or shut it if that is negative."""
        self._state.memory.column("door rate", 0.0)[agent] = rate

    def faces(self, agent: int, mover: int) -> list[int]:
        """Return both faces of a door, 1 and -1, with the one on the agent's side first."""
        x, y, _, yaw = self._poses(mover, np.zeros(1))[0]
        outwards = leaf_of(self._movers[mover]).outwards * cmath.exp(1j * yaw)
        across = (complex(*self._state.position[agent, :2]) - complex(x, y)) / outwards
        return sorted((1, -1), key=lambda face: -face * across.imag)

    def knob(self, mover: int, face: int) -> Floats:
        """Return a face's knob on this step, (3,) from the world's origin. The door's openness is the next step's."""
        leaf = leaf_of(self._movers[mover])
        x, y, z, yaw = self._state.object_poses[self._state.step, mover, :4].tolist()
        knob = complex(x, y) + leaf.knobs[face] * cmath.exp(1j * yaw)
        return np.array([knob.real, knob.imag, z + leaf.height])

    def station(self, agent: int, mover: int, face: int, openness: float) -> tuple[Floats, float]:
        """Return the (3,) point from the world's origin and the radians at which to hold a door so far open, 0 to 1."""
        leaf, room = leaf_of(self._movers[mover]), self._state.traits.radius[agent]
        x, y, z, yaw = self._poses(mover, np.array([openness]))[0]
        spin = cmath.exp(1j * yaw)
        outwards, knob = leaf.outwards * spin, complex(x, y) + leaf.knobs[face] * spin
        normal, hinge = 1j * face * outwards, complex(x, y) + leaf.hinge * spin
        if face * self._doors[mover].swing > 0:
            eased = openness * openness * (3 - 2 * openness)
            aside = cmath.exp(1j * face * 0.38 * (1 - eased) / leaf.width)
            stand = hinge + outwards * (leaf.width + room + 0.05) * aside
            heading = cmath.phase(knob - stand) - face * 0.15
        else:
            stand = knob + normal * (room + 0.16) - outwards * min(0.3, leaf.width / 3)
            heading = cmath.phase(-normal) + face * 0.2
        return np.array([stand.real, stand.imag, z]), heading

    def update(self) -> None:
        """Decide where doors go on this step."""
        for mover, door in self._doors.items():
            if not (self._by_hand and self._follow_hand(mover)) and (door.opens_for or door.opens_on):
                self._work_door(mover)

    def _poses(self, mover: int, fractions: Floats) -> Floats:
        return door_poses(self._movers[mover], self._shut_poses[mover], fractions)

    def _work_door(self, mover: int) -> None:
        state, door = self._state, self._doors[mover]
        sensors = [number for number, thing in enumerate(self._shot.things) if thing.name == door.opens_for]
        called = door.opens_on in self._events.raised or any(len(self._contacts.touchers(sensor)) for sensor in sensors)
        if called or (self._openness[mover] > 0 and self._is_in_use(mover)):
            # A single call opens it all the way.
            wait = door.stay if called else 0.2
            until = state.time + wait + (1 - self._openness[mover]) * door.seconds
            self._open_until[mover] = max(self._open_until[mover], until)
        rate = (1 if state.time <= self._open_until[mover] else -1) * STEP / door.seconds
        if rate < 0 and self._openness[mover] == 0:
            return
        fractions = np.clip(self._openness[mover] + rate * np.arange(1, FORESIGHT + 2), 0, 1)
        self._move(mover, fractions)

    def _move(self, mover: int, fractions: Floats) -> None:
        self._openness[mover] = fractions[0]
        self._objects.move(mover)[: len(fractions), : YAW + 1] = self._poses(mover, fractions)

    def _follow_hand(self, mover: int) -> bool:
        """Whether someone is working the door."""
        workers = np.flatnonzero(self._state.memory.lease("door")[1] == mover)
        if len(workers):
            rate = self._state.memory.column("door rate", 0.0)[workers[0]]
            self._move(mover, np.clip(self._openness[mover] + rate * np.arange(1, FORESIGHT + 2), 0, 1))
            self._open_until[mover] = self._state.time + self._doors[mover].stay if self._openness[mover] else -np.inf
        elif mover in self._in_hand:  # it stays where it was let go
            self._move(mover, np.full(len(self._state.object_poses) - self._state.step - 1, self._openness[mover]))
        (self._in_hand.add if len(workers) else self._in_hand.discard)(mover)
        return bool(len(workers))

    def _is_in_use(self, mover: int) -> bool:
        """Whether someone stands where the door would shut."""
        people = self._state.position[self._bodies.members(PEOPLE)]
        people = people[np.abs(people[:, 2] - self._shut_poses[mover, Z]) < 1]
        shut = self._objects.obstacles()._replace(poses=self._shut_poses[None])
        return bool((distances_out(shut, np.full(len(people), mover), people)[:, 0] < 0.5).any())
