"""Who touches what, and the events and callbacks that follow when a touch begins."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import kernel
from ...shot.things import Contact
from ..avoidance.constraints import TOUCH, keep_apart
from ..avoidance.contact_table import rules_of
from ..avoidance.moving_obstacles import touching_objects
from ..avoidance.orca import Neighbourhoods
from ..state import SOLID, Traits

if TYPE_CHECKING:
    from ..crowd import Crowd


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


class Contacts:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd = crowd
        self._rules = [
            (rule, crowd.is_one_of(rule.first), crowd.is_one_of(rule.second))
            for rule in rules_of(crowd.shot)
            if rule.event or rule.call
        ]
        self._pairs: Ints | None = None
        self._before: Ints = np.empty(0, np.int64)

    @property
    def pairs(self) -> Ints:
        """Rows of (agent, body) that touch in the committed state. Two people have a row each."""
        if self._pairs is None:
            crowd = self._crowd
            objects = touching_objects(crowd.objects.traffic(crowd.step), crowd.traits, crowd.motion.position)
            objects = objects + np.array([0, crowd.count])
            self._pairs = np.concatenate([_touching_people(crowd.traits, crowd.near, crowd.motion.position), objects])
        return self._pairs

    def part(self, agents: Ints, touching: Floats) -> None:
        """Change the proposed positions of those who would overlap, and mark all who touch."""
        crowd = self._crowd
        if not len(agents := agents[crowd.near.close.take(agents) > 0]):
            return
        common, after = (agents, crowd.table, crowd.traits, crowd.near, crowd.motion.position), crowd.proposed.position
        for _ in range(2):
            crowd.workers.split(keep_apart, len(agents), *common, after.copy(), after, touching, least=4000)

    def update(self) -> Iterator[tuple[Contact, Ints, Ints]]:
        """Send the events of new touches, and yield each rule whose callback is due, with its agents and bodies."""
        self._pairs = None
        if not self._rules:
            return
        crowd = self._crowd
        keys = self.pairs @ [len(crowd.party_of), 1]
        agents, others = self.pairs[~np.isin(keys, self._before)].T
        self._before = keys
        for rule, first, second in self._rules if len(agents) else ():
            forward, backward = first[agents] & second[others], second[agents] & first[others]
            if rule.event and (forward | backward).any():
                crowd.post.send(rule.event, agents[forward | backward])
            called = forward | (backward & (others >= crowd.count))
            if rule.call and called.any():
                yield rule, agents[called], others[called]
