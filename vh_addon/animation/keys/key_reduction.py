"""Choosing the frames on which each curve needs a key, by how far the posed body strays without one.

A node is the armature's object, which comes first, or a bone. It has seven numbers: a rotation, and then a
translation. The object's rotation is Euler angles, and a spare.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inline, inner, kernel
from ...maths.forward_kinematics import frame_to_model
from ...maths.rotation_kernels import distance, normalised, product, put_rotation, put_vector, rotation_at, vector_at

ROTATION, TRANSLATION, NUMBERS = 0, 4, 7
_OWN_SLACK, _SHARED_SLACK = 0.25, 0.06  # of the tolerance, for one curve at first; more saves few keys, and costs time
_LONGEST_SHARED = 48  # frames between the keys that curves share
_BLAMED = 0.5  # a curve gets a key if it does this fraction of the harm that the worst one does


class Nodes(NamedTuple):
    """Lengths are in character space."""

    parents: Ints
    rest_rotations: Floats  # (1, nodes, 4): at rest, in the parent's axes
    rest_offsets: Floats  # (1, nodes, 3)
    reaches: Floats  # how far its own skin lies from it
    allowed: Floats  # how far that may stray
    unit: float  # the length of a unit of the object's location


class Curves(NamedTuple):
    """The curves that change."""

    values: Floats  # (curves, frames), as float32
    slots: Ints  # which of the nodes' numbers each drives, in rising order
    levers: Floats  # how far a change of 1 can move the skin
    shared: Flags  # these have their keys on the same frames, so that their errors cancel
    kept: Flags  # (curves, frames): the keys
    drawn: Floats  # (curves, frames): as Blender finds them from the keys


class _Work(NamedTuple):
    numbers: Floats  # (nodes × 7,)
    rotations: Floats  # (frames + 1, nodes, 4): the true poses, and one on trial
    heads: Floats
    strays: Floats  # (frames + 1,): the worst node's error over what it is allowed; negative until measured
    worst: Ints  # that node
    above: Flags  # scratch, for each node


@inner
def _furthest(values: Floats, curve: int, start: int, stop: int, slack: float) -> int:
    """The last frame, up to `stop`, to which a straight line from `start` keeps near the curve."""
    least, most = -math.inf, math.inf
    for frame in range(start + 1, stop + 1):
        rise, each = values[curve, frame] - values[curve, start], 1 / (frame - start)
        if not least <= rise * each <= most:
            return max(frame - 1, start + 1)
        least, most = max(least, (rise - slack) * each), min(most, (rise + slack) * each)
    return stop


@inline
def _draw(curves: Curves, curve: int, start: int, end: int) -> None:
    first, last = curves.values[curve, start], curves.values[curve, end]
    curves.kept[curve, end], curves.drawn[curve, end], slope = True, last, (last - first) / (end - start)
    for frame in range(start + 1, end):
        curves.drawn[curve, frame] = first + slope * (frame - start)


@inner
def _pose(nodes: Nodes, slots: Ints, values: Floats, frame: int, work: _Work, row: int) -> None:
    numbers = work.numbers
    for curve in range(len(slots)):
        numbers[slots[curve]] = values[curve, frame]
    rotation = math.cos(numbers[2] / 2), 0.0, 0.0, math.sin(numbers[2] / 2)
    if numbers[0] or numbers[1]:
        rotation = product(rotation, (math.cos(numbers[1] / 2), 0.0, math.sin(numbers[1] / 2), 0.0))
        rotation = product(rotation, (math.cos(numbers[0] / 2), math.sin(numbers[0] / 2), 0.0, 0.0))
    put_rotation(work.rotations, row, 0, rotation)
    put_vector(work.heads, row, 0, (numbers[4] * nodes.unit, numbers[5] * nodes.unit, numbers[6] * nodes.unit))
    for node in range(1, len(nodes.parents)):
        at = NUMBERS * node
        own = normalised((numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]))
        put_rotation(work.rotations, row, node, own)
        put_vector(work.heads, row, node, (numbers[at + 4], numbers[at + 5], numbers[at + 6]))
    frame_to_model(nodes.parents, (nodes.rest_rotations, nodes.rest_offsets), work.rotations, work.heads, row)


@inner
def _measure(nodes: Nodes, curves: Curves, frame: int, work: _Work) -> None:
    trial = len(work.rotations) - 1
    _pose(nodes, curves.slots, curves.drawn, frame, work, trial)
    work.strays[frame] = 0
    for node in range(1, len(nodes.parents)):
        w, x, y, z = rotation_at(work.rotations, frame, node)
        _, x, y, z = product(rotation_at(work.rotations, trial, node), (w, -x, -y, -z))
        stray = distance(vector_at(work.heads, frame, node), vector_at(work.heads, trial, node))
        stray = (stray + 2 * math.sqrt(x * x + y * y + z * z) * nodes.reaches[node]) / nodes.allowed[node]
        if stray > work.strays[frame]:
            work.strays[frame], work.worst[frame] = stray, node


@inline
def _harm(curves: Curves, curve: int, frame: int, work: _Work) -> float:
    error = abs(curves.drawn[curve, frame] - curves.values[curve, frame])
    return error * curves.levers[curve] if work.above[curves.slots[curve] // NUMBERS] else 0.0


@inner
def _mend(nodes: Nodes, curves: Curves, frame: int, work: _Work) -> None:
    """Key the curves that are most to blame for the worst node."""
    for node in range(len(work.above)):
        work.above[node] = False
    node, most, sharing = work.worst[frame], 0.0, False
    while node >= 0:
        work.above[node], node = True, nodes.parents[node]
    for curve in range(len(curves.slots)):
        most = max(most, _harm(curves, curve, frame, work))
    for curve in range(len(curves.slots)):
        sharing |= curves.shared[curve] and _harm(curves, curve, frame, work) > _BLAMED * most
    work.strays[frame] = 0
    for curve in range(len(curves.slots)):
        if sharing if curves.shared[curve] else _harm(curves, curve, frame, work) > _BLAMED * most:
            start, end = frame - 1, frame + 1
            while not curves.kept[curve, start]:
                start -= 1
            while not curves.kept[curve, end]:
                end += 1
            _draw(curves, curve, start, frame)
            _draw(curves, curve, frame, end)
            for changed in range(start + 1, end):
                work.strays[changed] = -1


@kernel
def _thin(nodes: Nodes, curves: Curves, slacks: Floats, work: _Work) -> None:
    count, last = len(curves.slots), curves.values.shape[1] - 1
    for curve in range(count):
        _draw(curves, curve, 0, 0)
        start = last if curves.shared[curve] else 0
        while start < last:
            end = _furthest(curves.values, curve, start, last, slacks[curve])
            _draw(curves, curve, start, end)
            start = end
    start = 0
    while start < last:
        end = min(start + _LONGEST_SHARED, last)
        for curve in range(count):
            if curves.shared[curve] and end > start + 1:
                end = _furthest(curves.values, curve, start, end, slacks[curve])
        for curve in range(count):
            if curves.shared[curve]:
                _draw(curves, curve, start, end)
        start = end

    for frame in range(last + 1):
        _pose(nodes, curves.slots, curves.values, frame, work, frame)
    mending = True
    while mending:
        for frame in range(last + 1):
            if work.strays[frame] < 0:
                _measure(nodes, curves, frame, work)
        mending = False
        for frame in range(1, last):
            if work.strays[frame] > 1 and work.strays[frame] >= work.strays[frame + 1]:
                _mend(nodes, curves, frame, work)
                mending = True


def choose_keys(nodes: Nodes, numbers: Floats, slots: Ints, levers: Floats, shared: Flags, tolerance: float) -> Flags:
    """(slots, frames): the keys that keep every node as near as it is allowed, on every frame.

    `numbers` is (nodes × 7, frames), as float32. The rest is as in `Curves`. Each curve is first thinned by itself.
    Then the body is posed, and keys are put back where it strays most, until it strays too far nowhere.
    """
    values, rows, count = numbers[slots], numbers.shape[1] + 1, len(nodes.parents)
    curves = Curves(values, slots, levers, shared, np.zeros(values.shape, bool), np.empty_like(values))
    poses = np.empty((rows, count, 4)), np.empty((rows, count, 3))
    unmeasured = np.full(rows, -1.0), np.zeros(rows, np.int64)
    work = _Work(numbers[:, 0].astype(float), *poses, *unmeasured, np.zeros(count, bool))
    _thin(nodes, curves, np.where(shared, _SHARED_SLACK, _OWN_SLACK) * tolerance / levers, work)
    return curves.kept


@kernel
def gather_keys(numbers: Floats, kept: Flags, curves: Ints, rests: bool, ends: Ints, points: Floats) -> None:
    """List the curves' kept (frame, value) pairs. Unless `rests`, leave out those in the middle of a rest."""
    count = 0
    for curve in range(len(curves)):
        row, first = curves[curve], count
        for frame in range(numbers.shape[1]):
            if kept[row, frame] or not frame:
                value = numbers[row, frame]
                if not rests and count > first + 1 and value == points[count - 1, 1] == points[count - 2, 1]:
                    count -= 1
                points[count, 0], points[count, 1] = frame, value
                count += 1
        ends[curve] = count
