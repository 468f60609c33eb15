"""Where to stand so that a point is within reach."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats
from ...shot.model import Shot
from ...world.model import World
from ..agent_state import AgentState
from ..avoidance.contact_table import PASS, ContactTable
from ..avoidance.moving_obstacles import HEIGHT, THERE, Z
from ..perception.objects import Objects
from ..perception.spatial_queries import EYES, nearest_seen
from .nav_query import NavQuery

_STATURE = 1.6  # metres, where the shot gives no height: about the shortest mannequin
# By a point's height, how far ahead it may be. Both are fractions of the stature.
_HEIGHTS, _FURTHEST = (-0.02, 0.2, 0.45, 0.8, 1.0, 1.14), (0.34, 0.42, 0.5, 0.5, 0.36, 0.22)
_EASIEST = 0.27
_RING = np.outer([0.75, 1, 1.2, 1.4, 1.6, 1.8], np.exp(2j * np.pi * np.arange(24) / 24)).ravel()
_MOST_SEARCHES = 30
_UP = np.array([0.0, 0, 1])


@dataclass(eq=False)
class Reach:
    _shot: Shot
    _world: World
    _state: AgentState
    _table: ContactTable
    _objects: Objects
    _nav: NavQuery

    def stature(self, agent: int) -> float:
        """Return the least height in metres that the agent may have, as the bake draws that later."""
        group = self._shot.groups[self._state.groups[agent]]
        return min((group.height or character.height or (_STATURE,))[0] for character, _ in group.cast)

    def in_reach(self, agent: int, stands: Floats, point: Floats, slack: float = 0.0) -> Flags:
        """Whether the agent could touch a (3,) point from each of (…, 3) stands, with `slack` metres more of reach."""
        offs, tall = point - stands, self.stature(agent)
        furthest = np.interp((offs[..., 2] + 0.03) / tall, _HEIGHTS, _FURTHEST, left=-9, right=-9) * tall
        return np.asarray(np.hypot(offs[..., 0], offs[..., 1]) <= furthest + slack)

    def find_stand(self, agent: int, point: Floats, mover: int = -1, period: float = 0.0) -> Floats | None:
        """Find the handiest spot that the agent can walk to with a clear way to the point, or None.

        Both are (3,) metres from the world's origin. With a `period`, it prefers to face the mover's long side, or that
        turned by so many radians.
        """
        here, tall = self._state.position[agent], self.stature(agent)
        easiest, agents = _EASIEST * tall, np.full(len(_RING), agent)
        around = easiest * _RING
        # A table's top is a floor too, so the agent's own level is tried first.
        for level in (here[2], point[2] - 0.9, point[2]):
            ring = np.column_stack([point[0] + around.real, point[1] + around.imag, level + 0 * agents])
            stands = self._nav.clip(agents, ring, np.zeros((len(ring), 2)))
            stands = stands[self.in_reach(agent, stands, point)]
            offs = (point - stands)[:, :2] @ (1, 1j)
            costs = np.linalg.norm(stands - here, axis=1) + 8 * np.abs(np.abs(offs) - easiest)
            if period:
                _, yaw, sizes = self._objects.box(mover)
                askew = np.angle(offs) - yaw - (np.pi / 2 if sizes[0] > sizes[1] else 0)
                costs += 1.2 * np.abs((askew + period / 2) % period - period / 2)
            usable = self._has_room(agent, stands) & self._sees(stands, point, mover) & (np.abs(offs) > 0.6 * easiest)
            for stand in stands[usable][np.argsort(costs[usable], kind="stable")[:_MOST_SEARCHES]]:
                if np.isfinite(self._nav.metres_to(agents[:1], stand)[0]):
                    return np.asarray(stand)
        return None

    def _has_room(self, agent: int, stands: Floats) -> Flags:
        poses, room = self._objects.poses[self._state.step], np.ones(len(stands), np.bool_)
        solid = self._table.responses[self._state.groups[agent], len(self._shot.groups) :] != PASS
        for mover in np.flatnonzero(solid & (poses[:, THERE] > 0)).tolist():
            apart = self._objects.sides(mover, stands)[:, 0]
            level = (poses[mover, Z] < stands[:, 2] + 1.8) & (poses[mover, Z] + poses[mover, HEIGHT] > stands[:, 2])
            room &= ~level | (apart > self._state.traits.radius[agent] + 0.02)
        return room

    def _sees(self, stands: Floats, point: Floats, mover: int) -> Flags:
        """Whether each stand has the point in sight from about the shoulders, past the set and any door."""
        count, seen = len(stands), np.empty(len(stands), np.int64)
        bodies = np.vstack([stands + (1.3 - EYES) * _UP, point + 0.03 * _UP, self._state.position[self._state.count :]])
        doors = [number for number in self._objects.doors if number != mover]
        nearest_seen(
            0, count, self._world.ground, self._objects.obstacles(), np.array(doors, np.int64), bodies,
            np.tile((0.0, 0.06), (len(bodies), 1)), np.arange(count), np.tile((0.0, 9, 9, 9), (count, 1)),
            np.array([count]), seen,
        )  # fmt: skip
        return seen >= 0
