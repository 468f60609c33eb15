"""Where to stand so that a point is within reach."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats
from ..avoidance.contact_table import PASS
from ..avoidance.moving_obstacles import HEIGHT, THERE, YAW, Z, distances_out
from ..perception.spatial_queries import EYES, nearest_seen

if TYPE_CHECKING:
    from ..crowd import Crowd

_STATURE = 1.6  # metres, where the shot gives no height: about the shortest mannequin
# By a point's height, how far ahead it may be. Both are shares of the stature.
_HEIGHTS, _FURTHEST = (-0.02, 0.2, 0.45, 0.8, 1.0, 1.14), (0.34, 0.42, 0.5, 0.5, 0.36, 0.22)
_EASIEST = 0.27
_RING = np.outer([0.75, 1, 1.2, 1.4, 1.6, 1.8], np.exp(2j * np.pi * np.arange(24) / 24)).ravel()
_MOST_SEARCHES = 30
_UP = np.array([0.0, 0, 1])


def stature(crowd: "Crowd", agent: int) -> float:
    """The least that the agent may be, as the bake draws its height later."""
    group = crowd.shot.groups[crowd.groups[agent]]
    return min((group.height or character.height or (_STATURE,))[0] for character, _ in group.cast)


def in_reach(crowd: "Crowd", agent: int, stands: Floats, point: Floats, slack: float = 0.0) -> Flags:
    offs, tall = point - stands, stature(crowd, agent)
    furthest = np.interp((offs[..., 2] + 0.03) / tall, _HEIGHTS, _FURTHEST, left=-9, right=-9) * tall
    return np.asarray(np.hypot(offs[..., 0], offs[..., 1]) <= furthest + slack)


def find_stand(crowd: "Crowd", agent: int, point: Floats, mover: int = -1, period: float = 0.0) -> Floats | None:
    """The handiest spot that it can walk to with nothing between it and the point. With a `period`, it prefers to face
    the mover's long side, or that turned by so many radians."""
    here, tall = crowd.position[agent], stature(crowd, agent)
    easiest, agents = _EASIEST * tall, np.full(len(_RING), agent)
    # A table's top is a floor too, so the agent's own level is tried first.
    for level in (here[2], point[2] - 0.9, point[2]):
        ring = np.column_stack([point[0] + easiest * _RING.real, point[1] + easiest * _RING.imag, level + 0 * agents])
        stands = crowd.ways.clip(agents, ring, np.zeros((len(ring), 2)))
        stands = stands[in_reach(crowd, agent, stands, point)]
        offs = (point - stands)[:, :2] @ (1, 1j)
        costs = np.linalg.norm(stands - here, axis=1) + 8 * np.abs(np.abs(offs) - easiest)
        if period:
            sizes, turn = (
                crowd.objects.poses[crowd.step, mover, YAW + 1 : YAW + 3],
                crowd.heading[crowd.count + mover],
            )
            askew = np.angle(offs) - turn - (np.pi / 2 if sizes[0] > sizes[1] else 0)
            costs += 1.2 * np.abs((askew + period / 2) % period - period / 2)
        usable = _has_room(crowd, agent, stands) & _sees(crowd, stands, point, mover) & (np.abs(offs) > 0.6 * easiest)
        for stand in stands[usable][np.argsort(costs[usable], kind="stable")[:_MOST_SEARCHES]]:
            if np.isfinite(crowd.ways.metres_to(agents[:1], stand)[0]):
                return np.asarray(stand)
    return None


def _has_room(crowd: "Crowd", agent: int, stands: Floats) -> Flags:
    poses, room = crowd.objects.poses[crowd.step], np.ones(len(stands), np.bool_)
    solid = (crowd.table.responses[crowd.groups[agent], len(crowd.shot.groups) :] != PASS) & (poses[:, THERE] > 0)
    for mover in np.flatnonzero(solid).tolist():
        apart = distances_out(crowd.objects.traffic(crowd.step), np.full(len(stands), mover), stands)[:, 0]
        level = (poses[mover, Z] < stands[:, 2] + 1.8) & (poses[mover, Z] + poses[mover, HEIGHT] > stands[:, 2])
        room &= ~level | (apart > crowd.traits.radius[agent] + 0.02)
    return room


def _sees(crowd: "Crowd", stands: Floats, point: Floats, mover: int) -> Flags:
    """From about the shoulders, past the set and any door."""
    count, seen = len(stands), np.empty(len(stands), np.int64)
    bodies = np.vstack([stands + (1.3 - EYES) * _UP, point + 0.03 * _UP, crowd.position[crowd.count :]])
    doors = [number for number, each in enumerate(crowd.world.movers) if each.thing.door and number != mover]
    nearest_seen(
        0, count, crowd.world.ground, crowd.objects.traffic(crowd.step), np.array(doors, np.int64), bodies,
        np.tile((0.0, 0.06), (len(bodies), 1)), np.arange(count), np.tile((0.0, 9, 9, 9), (count, 1)),
        np.array([count]), seen,
    )  # fmt: skip
    return seen >= 0
