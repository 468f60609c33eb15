"""Five laboratory experiments as shots. Each gives only its walls, its counts and its inflow."""

from typing import NamedTuple

import numpy as np

from tests.support.plays import Play
from tests.support.sets import floor, wall


class Experiment(NamedTuple):
    recording: str
    unit: float  # of the recording, in metres
    fps: int
    walls: list[list[tuple[float, float]]]
    shot: str
    seconds: int
    line: list[tuple[float, float]]  # across which flow is counted
    area: tuple[float, float, float, float]  # left, near, right, far: where density and speed are measured

    def play(self, seed=0, seconds=None):
        parts = floor(-12, -12, 12, 12), *(wall(*points) for points in self.walls)
        return Play(self.shot, seconds or self.seconds, *parts, seed=seed, threads=1)


def _box(left, near, right, far):
    return f"{{box: [[{left}, {near}, 0], [{right}, {far}, 1]]}}"


def _shot(*streams):
    """Each stream is (count, people a second or None, where they appear, where they leave)."""
    places, groups = [], []
    for n, (count, rate, start, end) in enumerate(streams):
        places += [f"start {n}: {_box(*start)}", f"end {n}: {_box(*end)}"]
        groups += [f"{{name: stream {n}, count: {count}, rate: {rate or ''}, spawn: start {n}, exit: end {n}}}"]
    return f"places: {{{', '.join(places)}}}\ngroups: [{', '.join(groups)}]"


def _mirrored(points, middle=0.0):
    return [points, [(2 * middle - x, y) for x, y in points]]


def _sides(width):
    return [[(-12, y), (12, y)] for y in (0, width)]


def _narrow(recording, count, rate, seconds):
    walls = _mirrored([(-1, -12), (-1, -4), (0, -4), (0, 4), (-1, 4), (-1, 12)], 0.9)
    shot = _shot((count, rate, (-0.3, 7, 2.1, 11), (-0.3, -8, 2.1, -6.5)))
    return Experiment(recording, 0.01, 16, walls, shot, seconds, [(0, 0), (1.8, 0)], (0, -2, 1.8, 0))


_BARRIER = [(-2.8, 12), (-2.8, 0), (-0.4, 0), (-0.25, -0.15), (-0.25, -1.1), (-0.7, -1.1), (-0.7, -0.3), (-12, -0.3)]

EXPERIMENTS = {
    "bottleneck": Experiment(
        "040_c_56_h-.txt", 1, 25, _mirrored(_BARRIER), _shot((75, None, (-2.6, 0.1, 2.6, 6), (-1, -4, 1, -2))), 90,
        [(-0.4, 0), (0.4, 0)], (-0.4, 0.5, 0.4, 1.3),
    ),
    "wide corridor": Experiment(
        "traj_UNI_CORR_500_01.txt", 1, 25, _sides(5), _shot((148, 2.12, (5, 0.3, 9, 4.7), (-8, 0.3, -6, 4.7))), 85,
        [(0, 0), (0, 5)], (-2, 0, 2, 5),
    ),
    "corridor": _narrow("uo-100-180-180.txt", 121, 2.45, 70),
    "full corridor": _narrow("uo-180-180-180.txt", 220, 2.89, 100),
    "counter-flow": Experiment(
        "bi_corr_400_b_03.txt", 0.01, 25, _sides(4),
        _shot((249, 2.09, (5, 0, 8, 4), (-8, 0, -6, 4)), (231, 1.94, (-9, 0, -6, 4), (5, 0, 7, 4))), 140,
        [(0, 0), (0, 4)], (-2, 0, 2, 4),
    ),
}  # fmt: skip


def lane_order(frames, points, ways, strip=0.25):
    """Near 1 if those in line with each other all go the same way along x, and near 0 if the ways are evenly mixed.

    Each row is one person on one frame, with a way of 1 or -1. In line means within `strip` metres in y.
    """
    orders = []
    for frame in np.unique(frames):
        y, way = points[frames == frame, 1], ways[frames == frame]
        in_line = (np.abs(y[:, None] - y) < strip) & ~np.eye(len(y), dtype=bool)
        some = in_line.any(axis=1)
        orders += [(way * (in_line @ way))[some] / in_line.sum(axis=1)[some]]
    return np.concatenate(orders).mean()


def shuffled(frames, ways, seed=0):
    """The ways dealt out again among the people of each frame. `frames` must be sorted."""
    return ways[np.lexsort((np.random.default_rng(seed).random(len(ways)), frames))]
