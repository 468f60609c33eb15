"""Steering clear. Everyone avoids walls, objects and people at close range anyway; these swerve earlier and wider."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...shot import operations
from ...shot.things import OBJECTS, PEOPLE
from ..parameters import Number, Target
from ..registry import steering
from .movement import angles_of, dots, left_of, lengths, pointing, unit_vectors

_WATCHED = 8
_OPPOSITE = -0.5  # the cosine beyond which a repulsion is against one's way
_AHEAD = Number("How far ahead to look", unit="s", least=0.1, most=20, default=3)
_BERTH = Number("The room to leave between bodies", unit="m", least=0, default=0.5)


def _swerve(crowd: Crowd, agents: Ints, among: str, ahead: Floats, berth: Floats) -> Floats:
    """Away from where the first to come too close will be at its closest. NaN if none will."""
    others = crowd.neighbours(agents, among, 5.0 * ahead + berth + 3.0, _WATCHED)
    velocity, rows = crowd.velocity[agents], np.arange(len(agents))
    off = (crowd.position[others] - crowd.position[agents, None])[..., :2]
    closing = crowd.velocity[others] - velocity[:, None]
    when = -dots(off, closing) / (dots(closing, closing) + 1e-9)
    miss = off + closing * when[..., None]
    radii = np.concatenate([crowd.radius, crowd.objects.radii()])
    wanted = radii[others] + (radii[agents] + berth)[:, None]
    threat = (others >= 0) & (when > 0) & (when < ahead[:, None]) & (lengths(miss) < wanted)
    first = np.where(threat, when, np.inf).argmin(axis=1)
    forward = pointing(crowd.heading[agents])
    away = -unit_vectors(miss[rows, first] + 0.05 * left_of(forward))  # dead ahead, both keep right
    way = unit_vectors(forward * (lengths(velocity) > 0.2)[:, None] + 0.7 * away) * crowd.speed(agents)[:, None]
    return np.where(threat.any(axis=1)[:, None], way, np.nan)


@steering(ahead=_AHEAD, berth=_BERTH)
def avoid_obstacles(crowd: Crowd, agents: Ints, ahead: Floats, berth: Floats) -> Floats:
    """Turn aside from a wall or an object that lies ahead. No opinion while the way is clear."""
    velocities, velocity = _swerve(crowd, agents, OBJECTS, ahead, berth), crowd.velocity[agents]
    angles, room = angles_of(velocity), ahead * lengths(velocity)
    clear = crowd.floor.clear(agents, angles, room)
    wider = clear + np.sign(clear - angles) * np.arctan2(berth, room + 1e-6)
    blocked = (clear != angles) & (lengths(velocity) > 0.2)
    velocities[blocked] = (pointing(wider) * crowd.speed(agents)[:, None])[blocked]
    return velocities


@steering(among=Target("Whom to mind; everyone, if left out", or_place=False, default=None), ahead=_AHEAD, berth=_BERTH)
def avoid_collisions(crowd: Crowd, agents: Ints, among: operations.Who | None, ahead: Floats, berth: Floats) -> Floats:
    """Unaligned collision avoidance: swerve from the first near miss that is foreseen. No opinion without one."""
    return _swerve(crowd, agents, among.name if among else PEOPLE, ahead, berth)


@steering(target=Target("What repels"), within=Number("How far its repulsion reaches", unit="m", least=0.1, default=3))
def sidestep(crowd: Crowd, agents: Ints, target: operations.Target, within: Floats) -> Floats:
    """Be repelled by the target, and step aside when the repulsion is against one's way. List it after that way."""
    seen, pull = crowd.locate(agents, target), crowd.orders.pull[agents]
    away = unit_vectors((crowd.position[agents] - seen.position)[:, :2])
    way = np.where(pull.any(axis=1)[:, None], unit_vectors(pull), pointing(crowd.heading[agents]))
    strength = 2 * (1 - np.minimum(crowd.distance(agents, seen), 1e6) / within)
    aside = left_of(away) * np.where(dots(left_of(away), way) >= 0, 1, -1)[:, None]
    against = np.clip(dots(away, way) / _OPPOSITE, 0, 1)
    velocities = (away + aside * against[:, None]) * (strength * crowd.speed(agents))[:, None]
    return np.where(strength[:, None] > 0, velocities / np.maximum(strength * np.hypot(1, against), 1)[:, None], np.nan)
