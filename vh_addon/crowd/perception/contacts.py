"""Who touches what, and the events and callbacks that follow when a touch begins."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import kernel
from ...jit.workers import Workers
from ...shot.model import Shot
from ...shot.things import Contact
from ..agent_arrays import SOLID, Traits
from ..agent_state import AgentState
from ..avoidance.constraints import TOUCH, keep_apart
from ..avoidance.contact_table import ContactTable, rules_of
from ..avoidance.moving_obstacles import touching_objects
from ..avoidance.orca import Neighbourhoods
from ..events import EventQueue
from .bodies import BodyQuery
from .objects import Objects


@kernel
def _touching_people(traits: Traits, near: Neighbourhoods, position: Floats) -> Ints:
    pairs, found = np.empty((near.agents.size, 2), np.int64), 0
    for agent in range(len(position)):
        for neighbour in range(near.counts[agent] if traits.presence[agent] == SOLID else 0):
            other = near.agents[agent, neighbour]
            apart = (position[agent, 0] - position[other, 0]) ** 2 + (position[agent, 1] - position[other, 1]) ** 2
            if apart < (traits.radius[agent] + traits.radius[other] + TOUCH) ** 2 and traits.presence[other] == SOLID:
                pairs[found, 0], pairs[found, 1], found = agent, other, found + 1
    return pairs[:found].copy()


@dataclass(eq=False)
class Contacts:
    _shot: Shot
    _state: AgentState
    _table: ContactTable
    _bodies: BodyQuery
    _objects: Objects
    _events: EventQueue
    _workers: Workers

    def __post_init__(self) -> None:
        self._rules = [
            (rule, self._bodies.is_one_of(rule.first), self._bodies.is_one_of(rule.second))
            for rule in rules_of(self._shot)
            if rule.event or rule.call
        ]
        self._pairs: Ints | None = None
        self._before: Ints = np.empty(0, np.int64)

    @property
    def pairs(self) -> Ints:
        """Rows of (agent, body) that touch in the committed state. Two people have a row each."""
        if self._pairs is None:
            state = self._state
            objects = touching_objects(self._objects.obstacles(), state.traits, state.motion.position)
            objects = objects + np.array([0, state.count])
            self._pairs = np.concatenate([_touching_people(state.traits, state.near, state.motion.position), objects])
        return self._pairs

    def touches(self, agents: Ints, name: str) -> Flags:
        """Whether each is in contact with a body of this name."""
        touchers, others = self.pairs.T
        return np.isin(agents, touchers[self._bodies.is_one_of(name)[others]])

    def touchers(self, mover: int) -> Ints:
        """Return the agents that touch an object."""
        agents, others = self.pairs.T
        return agents[others == self._state.count + mover]

    def part(self, agents: Ints, touching: Floats) -> None:
        """Change the proposed positions of those who would overlap, and set everyone's `touching` to 1 if it does."""
        state = self._state
        if not len(agents := agents[state.near.close.take(agents) > 0]):
            return
        common, after = (agents, self._table, state.traits, state.near, state.motion.position), state.proposed.position
        for _ in range(2):
            self._workers.split(keep_apart, len(agents), *common, after.copy(), after, touching, least=4000)

    def update(self) -> Iterator[tuple[Contact, Ints, Ints]]:
        """Send the events of new touches, and yield each rule whose callback is due, with its agents and bodies."""
        self._pairs = None
        if not self._rules:
            return
        keys = self.pairs @ [self._state.count + len(self._state.active_objects), 1]
        agents, others = self.pairs[~np.isin(keys, self._before)].T
        self._before = keys
        for rule, first, second in self._rules if len(agents) else ():
            forward, backward = first[agents] & second[others], second[agents] & first[others]
            if rule.event and (forward | backward).any():
                self._events.send(rule.event, agents[forward | backward])
            called = forward | (backward & (others >= self._state.count))
            if rule.call and called.any():
                yield rule, agents[called], others[called]
