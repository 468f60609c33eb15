"""Steering by one's neighbours."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot.operations import Who
from ..parameters import Number, Target
from ..registry import steering
from .movement import capped, dots, keep_station, left_of, lengths, no_steering, pointing, round_walls, unit_vectors
from .steering import bearing

_MATES = 7  # starlings heed about this many
_AMONG = Target("Whom to mind; one's own group, if left out", or_place=False, default=None)
_RANGE = Number("How far off a neighbour counts", unit="m", least=0.1, default=6)


class _Mates:
    """Each measure is a vector of length up to about 1, and zero for one who is alone."""

    def __init__(self, crowd: Crowd, agents: Ints, among: Who | None, within: Floats, most: int = _MATES) -> None:
        self._heading = crowd.heading
        self._others = crowd.neighbours(agents, among.name if among else None, within, most)
        self._there = self._others >= 0
        self._off = (crowd.position[self._others] - crowd.position[agents, None])[..., :2]
        self.alone = ~self._there[:, 0]

    def _mean(self, vectors: Floats) -> Floats:
        return (vectors * self._there[..., None]).sum(axis=1) / np.maximum(self._there.sum(axis=1), 1)[:, None]

    def separation(self, room: Floats) -> Floats:
        pressure = np.clip(room[:, None] / (lengths(self._off) + 1e-6) - 1, 0, 2) * self._there
        return capped(-(unit_vectors(self._off) * pressure[..., None]).sum(axis=1), np.ones(len(room)))

    def cohesion(self) -> Floats:
        middle = self._mean(self._off)
        return unit_vectors(middle) * np.clip((lengths(middle) - 0.6) / 2, 0, 1)[:, None]

    def alignment(self) -> Floats:
        return self._mean(pointing(self._heading[self._others]))


def _as_opinion(crowd: Crowd, agents: Ints, urges: Floats) -> Floats:
    velocities = round_walls(crowd, agents, urges * crowd.speed(agents)[:, None], 0.5)
    velocities[lengths(urges) < 0.05] = np.nan
    return velocities


@steering(room=Number("The distance to keep", unit="m", least=0.1, default=1.5), among=_AMONG)
def separate(crowd: Crowd, agents: Ints, room: Floats, among: Who | None) -> Floats:
    """Move away from those who are too close."""
    return _as_opinion(crowd, agents, _Mates(crowd, agents, among, room).separation(room))


@steering(within=_RANGE, among=_AMONG)
def cohere(crowd: Crowd, agents: Ints, within: Floats, among: Who | None) -> Floats:
    """Move towards the middle of one's neighbours."""
    return _as_opinion(crowd, agents, _Mates(crowd, agents, among, within, 3 * _MATES).cohesion())


@steering(within=_RANGE, among=_AMONG)
def align(crowd: Crowd, agents: Ints, within: Floats, among: Who | None) -> Floats:
    """Go the way that one's neighbours face."""
    mates = _Mates(crowd, agents, among, within)
    way = unit_vectors(mates.alignment() + pointing(crowd.heading[agents]) / _MATES)
    return _as_opinion(crowd, agents, way * ~mates.alone[:, None])


@steering(
    within=_RANGE,
    among=_AMONG,
    room=Number("The distance to keep", unit="m", least=0.1, default=1.2),
    separation=Number("The weight of keeping apart", least=0, default=1),
    cohesion=Number("The weight of keeping together", least=0, default=1),
    alignment=Number("The weight of going the same way", least=0, default=1),
)
def flock(
    crowd: Crowd, agents: Ints, within: Floats, among: Who | None, room: Floats, separation: Floats, cohesion: Floats,
    alignment: Floats,
) -> Floats:  # fmt: skip
    """Keep going with one's neighbours: separation, cohesion and alignment at once."""
    mates, forward = _Mates(crowd, agents, among, within, 3 * _MATES), pointing(crowd.heading[agents])
    urges = 0.5 * forward + 1.5 * alignment[:, None] * mates.alignment()
    spacing: Floats = 0.8 * separation[:, None] * mates.separation(room) + 0.6 * cohesion[:, None] * mates.cohesion()
    pace = np.clip(0.9 + 0.4 * dots(spacing, forward), 0.6, 1.1)  # those in front ease off, and stragglers hurry
    return round_walls(crowd, agents, unit_vectors(np.add(urges, spacing)) * (pace * crowd.speed(agents))[:, None], 2.0)


@steering(
    leader=Target("Whom to follow; of a group, the nearest", or_place=False),
    behind=Number("The distance to keep behind", unit="m", least=0.3, default=1.5),
    room=Number("The distance that followers keep from each other", unit="m", least=0.1, default=1),
)
def follow(crowd: Crowd, agents: Ints, leader: Who, behind: Floats, room: Floats, memo: Memo) -> Floats:
    """Follow a leader without crowding, and get out of its way when it turns back."""
    seen, velocities = crowd.locate(agents, leader), no_steering(agents)
    rows = np.flatnonzero(seen.known)
    if not len(rows):
        return velocities
    agents, position, carried = agents[rows], seen.position[rows], seen.velocity[rows]
    forward, speed = bearing(carried, seen.heading[rows], agents, memo), crowd.speed(agents)
    bulk = np.append(0, crowd.objects.radii() * ~crowd.objects.round)  # a car is followed behind its tail
    back = behind[rows] + bulk[np.maximum(seen.body[rows] - crowd.count + 1, 0)]
    points = crowd.floor.clip(agents, position, -forward * back[:, None])
    wanted, distances = keep_station(crowd, agents, points, carried, memo)
    # Not everyone fits on the point, so those who have a follower close in front of them are near enough.
    ahead = crowd.neighbours(agents, None, 1.2 * room[rows], 4)
    straight = lengths(crowd.position[agents] - points)
    nearer = (ahead >= 0) & (lengths(crowd.position[ahead] - points[:, None]) < straight[:, None])
    content = nearer.any(axis=1) & (distances < straight + 0.3)
    content &= distances < 0.3 + 0.7 * room[rows] * np.sqrt(len(agents))  # or a file would never close up
    wanted[content] = carried[content] + 0.15 * (wanted - carried)[content] * (lengths(carried[content]) > 0.3)[:, None]
    apart = _Mates(crowd, agents, None, room[rows]).separation(room[rows])
    wanted += 0.8 * speed[:, None] * apart * (lengths(apart) > 0.15)[:, None]
    off = (crowd.position[agents] - position)[:, :2]
    along, across = dots(off, unit_vectors(carried)), dots(off, left_of(unit_vectors(carried)))
    in_the_way = (lengths(carried) > 0.3) & (along > 0) & (along < 1 + 2 * lengths(carried)) & (np.abs(across) < 0.9)
    wanted[in_the_way] = (left_of(unit_vectors(carried)) * (np.where(across > 0, 1, -1) * speed)[:, None])[in_the_way]
    velocities[rows] = capped(wanted, 1.35 * speed)
    velocities[rows[np.isinf(distances)]] = np.nan
    return velocities
