"""What there is to sit on: the height of a seat behind someone, and the places along an object."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints
from ..shot.operations import Who
from ..shot.places import Marks
from ..world.courses import Spots
from ..world.floors import centres
from ..world.ground import drop_to_surface
from ..world.locating import cells_near
from ..world.soup import points_of
from .traffic import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE, TURN, Z, distances_out

if TYPE_CHECKING:
    from .crowd import Crowd

_LOWEST, _HIGHEST = 0.15, 0.85  # metres above the feet
_HIPS = (0.34, 0.3, 0.38, 0.42, 0.26)  # metres behind the feet, the likeliest first; a slatted seat has gaps
_WIDTH, _BACK = 0.6, 0.15  # metres of seat for each, and by which a backrest rises above it
_SAMPLES = np.linspace(-0.99, 0.99, 45)


def seat_heights(crowd: "Crowd", agents: Ints) -> Floats:
    """Of the set or the object just behind each, to the centimetre. NaN where there is nothing."""
    heights, feet = np.full(len(agents), np.nan), crowd.position[agents]
    drop_to_surface(crowd.world.ground, _LOWEST, feet)
    backwards = -np.column_stack([np.cos(crowd.heading[agents]), np.sin(crowd.heading[agents]), np.zeros(len(agents))])
    for behind in _HIPS:
        if len(rows := np.flatnonzero(np.isnan(heights))):
            heights[rows] = _tops(crowd, feet[rows] + behind * backwards[rows], _HIGHEST)
    return heights.round(2)


def _tops(crowd: "Crowd", points: Floats, highest: float) -> Floats:
    """How far above each point the highest surface is, from `_LOWEST` to `highest`, or NaN."""
    middle, reach = (highest + _LOWEST) / 2, (highest - _LOWEST) / 2
    probes = np.add(points, (0, 0, middle))
    start = probes[:, 2].copy()
    drop_to_surface(crowd.world.ground, reach, probes)
    tops, poses = np.where(probes[:, 2] == start, np.nan, probes[:, 2] - points[:, 2]), crowd.objects.poses[crowd.step]
    for mover, each in enumerate(crowd.world.movers):
        rise = poses[mover, Z] + poses[mover, HEIGHT] - points[:, 2]
        if each.track.solid and not each.thing.trigger and poses[mover, THERE]:
            rows = np.flatnonzero((rise >= _LOWEST) & (rise <= highest))
            outside = distances_out(crowd.objects.traffic(crowd.step), np.full(len(rows), mover), points[rows])[:, 0]
            tops[rows[outside < 0]] = np.fmax(tops, rise)[rows[outside < 0]]
    return tops


def seats_at(crowd: "Crowd", marks: Marks, agent: int) -> Spots:
    """A mark that was moved to where a body has room goes back towards its seat, as far as one can stand."""
    spots = crowd.sites.marks(marks)
    back = (points_of(marks, crowd.world.scenery) - crowd.origin - spots.points)[:, :2]
    points, rows = spots.points.copy(), np.flatnonzero(back.any(axis=1))
    if len(rows):
        points[rows] = crowd.ways.clip(np.full(len(rows), agent), points[rows], back[rows])
    return spots._replace(points=points)


def seats_on(crowd: "Crowd", target: Who, agent: int) -> Spots:
    """Where to stand to sit on these objects, as they are now. Of two good sides, it is the one nearer `agent`."""
    movers = crowd.members(target.name) - crowd.count
    none = Spots(np.empty((0, 3)), np.empty(0, np.int64), np.empty(0))
    found = [_seats_along(crowd, mover, agent) or none for mover in movers[movers >= 0].tolist()]
    return Spots(*map(np.concatenate, zip(none, *found)))


def _seats_along(crowd: "Crowd", mover: int, agent: int) -> Spots | None:
    world, pose = crowd.world, crowd.objects.poses[crowd.step, mover].astype(float)
    half, spin = complex(*pose[[HALF_LENGTH, HALF_WIDTH]]), np.exp(1j * pose[TURN])
    room, best, most = crowd.traits.radius[agent] + 0.04, None, (0, 0.0)
    for side in _fronts(crowd, pose, half, spin):
        depth, length = (half.real, 2 * half.imag) if side.real else (half.imag, 2 * half.real)
        count = 1 if crowd.objects.round[mover] else max(int(length / _WIDTH + 0.05), 1)
        along = (np.arange(count) - (count - 1) / 2) * _WIDTH
        points = _points(pose, side * spin * (depth + room + 1j * along))
        cells = cells_near(world.floors, world.walls, points, 0.3)
        floor = centres(world.floors, np.maximum(cells, 0))
        points[:, 2] = floor[:, 2]
        good = (cells >= 0) & (np.abs(floor - points).max(axis=1) <= world.floors.cell)
        good &= crowd.ways.may_open(np.full(count, agent), points)
        hips = [points - behind * np.array([(side * spin).real, (side * spin).imag, 0]) for behind in _HIPS]
        good &= np.isfinite([_tops(crowd, each, _HIGHEST) for each in hips]).any(axis=0)
        score = int(good.sum()), -float(np.linalg.norm(points.mean(axis=0) - crowd.position[agent]))
        if good.any() and score > most:
            best, most = Spots(points[good], cells[good], np.full(score[0], np.angle(side * spin))), score
    return best


def _fronts(crowd: "Crowd", pose: Floats, half: complex, spin: complex) -> list[complex]:
    """The sides that one may sit on, in its own axes: that away from a backrest, or else the long ones."""
    shares = (_SAMPLES[:, None] + 1j * _SAMPLES).ravel()
    points = _points(pose, (shares.real * half.real + 1j * shares.imag * half.imag) * spin)
    tops = _tops(crowd, points, max(pose[HEIGHT], _LOWEST) + 0.02)
    if np.isfinite(tops).any() and len(high := shares[tops > np.nanmedian(tops) + _BACK]):
        back = high.mean()  # two armrests cancel
        if max(abs(back.real), abs(back.imag)) > 0.3:
            return [complex(-np.sign(back.real)) if abs(back.real) > abs(back.imag) else -1j * np.sign(back.imag)]
    return [
        *([1j, -1j] if 1.3 * half.real > half.imag else []),
        *([1 + 0j, -1 + 0j] if 1.3 * half.imag > half.real else []),
    ]


def _points(pose: Floats, offsets: Floats) -> Floats:
    """Level with its underside."""
    return np.add(pose[:3], np.column_stack([offsets.real, offsets.imag, np.zeros(len(offsets))]))
