"""Closing a hand on a mesh, by the multi-sensor method of Huang et al.

All of a digit's joints bend together. A sensor that touches stops the joints behind it, and the rest go on.
Everything is in the hand's own space, as in `fingers`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.fingers import Digit, Hand
from ...character.skeleton import SIDES
from ...maths.mesh_distance import MeshDistance
from ...maths.rotations import IDENTITY, X, Y, Z, compose, from_axis_angle, inverse, normalise, shortest_arc

Gaps = Callable[[Floats], Floats]
Bend = Callable[[Floats], Floats]  # from (tries, links) angles to rotations

_TOUCH = 0.0007  # metres
_MOST = np.radians([85.0, 100, 75])
_THUMB_MOST = np.radians([75.0, 55, 70])
# The joints' speeds. The first is how a hand closes by itself; the others bring a tip down where that leaves it off.
_SPEEDS = np.array([(1, 1, 0.7), (0.55, 1, 0.8), (0.15, 1, 0.9), (1, 0.4, 0.3), (1, 0.05, 0.05)])
_THUMB_SPEEDS = np.array([(0.6, 0.7, 0.8), (1, 0.25, 0.3), (0.1, 0.8, 1)])
_OPPOSITIONS = np.radians(np.arange(0, 101, 12.5))  # from the palm's plane
_THUMB_OUT = np.radians(68)
# Towards the fingertips and off the palm, in hand lengths. Long fingers must hold a low thing at their tips.
_OFFSETS = ((0, 0), (-0.08, 0), (0, 0.1), (0.08, 0.1), (0.06, 0.2), (-0.05, 0.2), (0.08, 0.28), (-0.15, 0))
_DOWN = np.array([0.0, 0, -1])


class Grasp(NamedTuple):
    centre: Floats  # where the mesh's origin lies
    rotations: Floats  # (hand.bones, 4)
    miss: float  # the tips' typical distance from the surface


def curled(hand: Hand, fingers: float, thumb: float) -> Floats:
    """Return (hand.bones, 4) rotations, from flat at 0 to a fist at 1."""
    parts = [_finger_bend(hand, digit)(fingers * _MOST[None, : len(digit.bones)])[0] for digit in hand.fingers]
    if hand.thumb:
        angles = thumb * _THUMB_MOST[None, : len(hand.thumb.bones)]
        parts.append(_thumb_bend(hand, hand.thumb, np.array([thumb]))(angles)[0])
    return np.concatenate([np.empty((0, 4)), *parts])


def grasp(hand: Hand, triangles: Floats, support: Floats | None = None) -> Grasp:
    """Place the mesh's origin before the palm, and close. `support` is the plane that the mesh stands on, as its
    upward normal and its height along that; fingers stay above it."""
    near = np.linalg.norm(np.clip(0, triangles.min(axis=1), triangles.max(axis=1))[:, 1:], axis=1) < 1.3 * hand.length
    surface = MeshDistance(triangles[near] if near.any() else triangles)
    # Fingers need the far side within their length, to wrap round it.
    back = np.clip(-triangles[..., 2].min() - 0.17 * hand.length, 0.05 * hand.length, 0.25 * hand.length)
    clear = float((triangles @ -hand.normal).max()) + 0.3 * hand.length
    tried: list[Grasp] = []
    for along, off in _OFFSETS if hand.fingers else _OFFSETS[:1]:
        start = hand.palm + clear * hand.normal - _DOWN * (back - along * hand.length)
        centre = _seated(hand, surface, start, clear) + off * hand.length * hand.normal
        tried.append(_closed(hand, surface, centre, support))
        if tried[-1].miss < 1.5 * _TOUCH:
            break
    return min(tried, key=lambda each: each.miss)


def _seated(hand: Hand, surface: MeshDistance, centre: Floats, most: float) -> Floats:
    """Slide the mesh towards the open hand until it touches."""
    pad = 0.07 * hand.length
    pads = [hand.palm * (1, 1, up) + (0, across * pad, 0) for up in (0.35, 0.55, 0.75, 0.95) for across in (-2, 0, 2)]
    points, radii = [np.array(pads) - pad * hand.normal], [np.full(len(pads), pad)]
    flat = np.split(curled(hand, 0.0, 0.0), np.cumsum([len(digit.bones) for digit in hand.digits]))
    for digit, rotations in zip(hand.digits, flat):
        points.append(digit.sensors(rotations))
        radii.append(digit.radii)
    for _ in range(30):
        gap = min(float((surface.distances(np.concatenate(points) - centre) - np.concatenate(radii)).min()), most)
        if gap < _TOUCH:
            break
        centre, most = centre - gap * hand.normal, most - gap
    return centre


def _closed(hand: Hand, surface: MeshDistance, centre: Floats, support: Floats | None) -> Grasp:
    def gaps(points: Floats) -> Floats:
        apart = surface.distances(points - centre)
        return apart if support is None else np.minimum(apart, (points - centre) @ support[:3] - support[3])

    tries = [_close(digit, _finger_bend(hand, digit), _SPEEDS, _MOST, gaps) for digit in hand.fingers]
    if thumb := hand.thumb:
        swings = _free_oppositions(hand, thumb, gaps)[::-1]
        bend = _thumb_bend(hand, thumb, np.repeat(swings, len(_THUMB_SPEEDS)))
        tries.append(_close(thumb, bend, np.tile(_THUMB_SPEEDS, (len(swings), 1)), _THUMB_MOST, gaps))
    chosen, misses = [np.empty((0, 4))], []
    for digit, rotations in zip(hand.digits, tries):
        tips = digit.sensors(rotations)[:, digit.tip]
        off = np.abs(surface.distances(tips - centre) - digit.radii[digit.tip]).min(axis=1)
        best = int(np.maximum(off, 1.5 * _TOUCH).argmin())  # the first that touches
        chosen.append(rotations[best])
        misses.append(off[best])
    return Grasp(centre, np.concatenate(chosen), float(np.sqrt(np.mean(np.square(misses or [0])))))


def _close(digit: Digit, bend: Bend, speeds: Floats, most: Floats, gaps: Gaps) -> Floats:
    """(tries, links, 4). Each step is too short for any sensor to pass the surface."""
    links = len(digit.bones)
    speeds, angles = speeds[:, :links].copy(), np.zeros((len(speeds), links))
    lengths = np.linalg.norm(np.diff(digit.points, axis=0), axis=1)
    levers = np.triu(np.cumsum(lengths) - (np.cumsum(lengths) - lengths)[:, None])  # joint → end of link
    for _ in range(40):
        going = speeds.any(axis=1)
        room = np.zeros(angles.shape)
        each = gaps(digit.sensors(bend(angles)[going])) - digit.radii
        room[going] = np.minimum.reduceat(each, 2 * np.arange(links), axis=1)
        stopped = np.logical_or.accumulate((room < _TOUCH)[:, ::-1], axis=1)[:, ::-1]
        speeds[stopped | (angles >= most[:links])] = 0
        if not speeds.any():
            break
        swept = speeds @ levers
        step = np.where(swept > 0, (room + _TOUCH) / (swept + 1e-12), np.inf).min(axis=1, keepdims=True)
        angles = np.minimum(angles + speeds * np.minimum(step, 10), most[:links])
    return bend(angles)


def _finger_bend(hand: Hand, digit: Digit) -> Bend:
    steps, sign = np.diff(digit.points, axis=0), SIDES[hand.side]
    at_ease = np.diff(np.arctan2(steps @ hand.normal, -steps[:, 2]), prepend=0)
    return lambda angles: from_axis_angle(Y, sign * (angles - at_ease))


def _thumb_bend(hand: Hand, thumb: Digit, oppositions: Floats) -> Bend:
    """It stands straight out, swung round the hand's length by an opposition, and closes towards the fingers."""
    out = np.array([0, -np.sin(_THUMB_OUT), -np.cos(_THUMB_OUT)])
    ways = normalise(np.diff(thumb.points, axis=0))
    straight = shortest_arc(ways, out)
    swing = from_axis_angle(Z, -SIDES[hand.side] * oppositions)

    def bend(angles: Floats) -> Floats:
        totals = compose(swing[:, None], from_axis_angle(X, np.cumsum(angles, axis=1)), straight)
        before = np.concatenate([np.broadcast_to(IDENTITY, (len(angles), 1, 4)), totals[:, :-1]], axis=1)
        return compose(inverse(before), totals)

    return bend


def _free_oppositions(hand: Hand, thumb: Digit, gaps: Gaps) -> Floats:
    """Those that the thumb can swing to without meeting the mesh."""
    fine = np.linspace(0, _OPPOSITIONS[-1], 41)
    sensors = thumb.sensors(_thumb_bend(hand, thumb, fine)(np.zeros((len(fine), len(thumb.bones)))))
    free = np.logical_and.accumulate((gaps(sensors) > thumb.radii - _TOUCH).all(axis=1))
    widest = fine[max(free.sum() - 1, 0)]
    return np.append(_OPPOSITIONS[widest > _OPPOSITIONS], widest)
