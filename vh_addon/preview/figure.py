"""One light figure, 1 tall and facing +X, posed for every length of stride and every phase of it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from .meshes import shading

LONGEST_STRIDE = 1.3  # two steps, in body heights
STRIDES, PHASES = 24, 48

_HIP, _ANKLE, _LEG_BONE = 0.52, 0.03, 0.246
_SHOULDER, _ARM_BONE = 0.29, 0.17  # above the hips, and each of two
# Rings: the height above the hips, half the depth and half the width.
_TRUNK = ((-0.04, 0.045, 0.085), (0.1, 0.042, 0.07), (0.29, 0.052, 0.105), (0.33, 0.02, 0.025))
_HEAD = ((0.34, 0.028, 0.025), (0.42, 0.052, 0.043), (0.48, 0.03, 0.027))
_ROUND = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])  # a ring's corners: ahead, left

Ring = tuple[Floats, float, float]  # its centre in each pose, and its half depth and half width


class PreviewFigure(NamedTuple):
    poses: Floats  # (STRIDES, PHASES, points, 3)
    shades: Floats  # (points, 4)
    triangles: Ints


@cache
def walker() -> PreviewFigure:
    """Over half a cycle each foot is down, and goes back by half a stride: as far as the body goes forward."""
    stride, phase = np.meshgrid(np.linspace(0, LONGEST_STRIDE, STRIDES), np.arange(PHASES) / PHASES, indexing="ij")
    # The hips sink as the legs part, or the feet could not reach the floor.
    sink = (2 * _LEG_BONE) - np.sqrt((2 * _LEG_BONE) ** 2 - (_foot(stride, phase)[0] * 0.92) ** 2)
    hips, lean = _point(0 * stride, 0, _HIP - sink), 0.12 * stride**2

    def spine(height: float, left: float = 0) -> Floats:
        return hips + _point(lean * height, left, height)

    tubes = [[(spine(height), depth, width) for height, depth, width in part] for part in (_TRUNK, _HEAD)]
    for side, offset in ((1, 0.0), (-1, 0.5)):
        tubes.append(_leg(hips, side, stride, (phase + offset) % 1))
        tubes.append(_arm(spine(_SHOULDER, side * 0.122), stride, phase + offset))
    return _figure(tubes)


@cache
def pawn() -> PreviewFigure:
    """For crowds so large that limbs would be slow to draw, and too small to see."""
    centres = [_point(np.zeros((STRIDES, PHASES)), 0, height) for height in (0, 1)]
    return _figure([[(centres[0], 0.07, 0.11), (centres[1], 0.04, 0.06)]])


def _point(ahead: Floats, left: float, up: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(ahead, left, up), axis=-1)


def _foot(stride: Floats, phase: Floats) -> tuple[Floats, Floats]:
    """How far ahead of the hips it is, and how high. It lands at phase 0."""
    swung = np.clip(2 * phase - 1, 0, 1)
    ahead = np.where(phase < 0.5, 1 - 4 * phase, -np.cos(np.pi * swung)) * stride / 4
    return ahead, _ANKLE + 0.07 * stride * (1 + stride) * np.sin(np.pi * swung) * (1 - 0.5 * swung)


def _leg(hips: Floats, side: int, stride: Floats, phase: Floats) -> list[Ring]:
    ahead, height = _foot(stride, phase)
    hip, ankle = hips + np.array([0, side * 0.048, 0]), _point(ahead, side * 0.048, height)
    down = ankle - hip
    reach = np.linalg.norm(down, axis=-1, keepdims=True)
    bend = np.sqrt(np.maximum(_LEG_BONE**2 - reach**2 / 4, 0))
    knee = hip + down / 2 + _point(-down[..., 2], 0, down[..., 0]) / reach * bend
    sole = ankle + np.array([0.025, 0, -_ANKLE])
    return [(sole, 0.06, 0.025), (ankle, 0.022, 0.02), (knee, 0.03, 0.028), (hip, 0.043, 0.038)]


def _arm(shoulder: Floats, stride: Floats, phase: Floats) -> list[Ring]:
    """It is furthest back as the foot on its side lands."""
    swing = -0.55 * stride * np.cos(2 * np.pi * phase)
    bent = swing + 0.15 + 0.6 * stride**2
    elbow = shoulder + _ARM_BONE * _point(np.sin(swing), 0, -np.cos(swing))
    hand = elbow + _ARM_BONE * 1.1 * _point(np.sin(bent), 0, -np.cos(bent))
    return [(hand, 0.018, 0.014), (elbow, 0.023, 0.019), (shoulder, 0.028, 0.022)]


def _figure(tubes: list[list[Ring]]) -> PreviewFigure:
    """Each tube is a chain of four-cornered rings from the bottom up, closed on top."""
    points, normals, quads = list[Floats](), list[tuple[float, float, float]](), list[list[int]]()
    for rings in tubes:
        for number, (centre, depth, width) in enumerate(rings):
            first = len(points)
            points += [centre + np.array([ahead * depth, left * width, 0]) for ahead, left in _ROUND]
            normals += [(ahead, left, 2 * number / (len(rings) - 1) - 0.7) for ahead, left in _ROUND]
            for one, other in ((0, 1), (1, 2), (2, 3), (3, 0)) if number else ():
                quads.append([first - 4 + one, first - 4 + other, first + other, first + one])
        quads.append([*range(len(points) - 4, len(points))])
    triangles = np.array(quads, np.int32)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return PreviewFigure(np.stack(points, axis=2).astype(np.float32), shading(np.array(normals)), triangles)
