"""The path that a note asks of one agent, before it has been kept clear of other people."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...base.arrays import Flags, Floats
from ...shot.clock import STEP
from ...take.model import Paths

if TYPE_CHECKING:
    from .hazards import Hazards

_PROBE = 0.1  # metres
_TAPER = 0.3  # metres sideways for each metre walked, at which a move narrows before a wall
_RUN_DOWN = 20.0  # steps over which one stops where the simulated path runs out


class NotedPath(NamedTuple):
    """A row for each step, from the start of the pre-roll."""

    poses: Floats  # x, y, z and heading
    present: Flags
    clock: Floats  # the simulated step that this one stands for; it never runs backwards

    def at(self, steps: Floats) -> "NotedPath":
        """Beyond its ends, it stands still."""
        before = np.floor(steps).astype(int).clip(0, len(self.present) - 1)
        after = np.minimum(before + 1, len(self.present) - 1)
        weight = ((steps - before).clip(0, 1) * self.present[after])[:, None]
        poses = self.poses[before] + weight * (self.poses[after] - self.poses[before])
        return NotedPath(poses, self.present[before], np.interp(steps, np.arange(len(self.clock)), self.clock))

    @property
    def paths(self) -> Paths:
        """Return it as the paths of a take of one agent."""
        poses = self.poses.astype(np.float32)[:, None]
        return Paths(poses[..., :3], poses[..., 3], self.present[:, None])

    @property
    def velocities(self) -> Floats:
        strides = np.diff(self.poses[:, :2], axis=0) * (self.present[1:] & self.present[:-1])[:, None]
        return np.concatenate([strides, strides[-1:]]) / STEP


def noted_path_of(paths: Paths, agent: int) -> NotedPath:
    """Return an agent's path for notes to change: (steps, 4) poses in metres from the world's origin and radians."""
    positions, headings, present = paths.at((slice(None), agent))
    poses = np.column_stack([positions, headings]).astype(float)
    return NotedPath(poses, present, np.arange(len(present), dtype=float))


def smoothed(values: Floats, half: int) -> Floats:
    """Return a bell-shaped mean along the rows of a table, which keeps its two ends."""
    window, half = np.hanning(2 * min(half, len(values) - 1) + 3)[1:-1], min(half, len(values) - 1)
    padded = np.pad(values, ((half, half), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])


def rate_limited(values: Floats, along: Floats) -> Floats:
    """Lower values until no two differ by more than `along`, which rises, does between them."""
    forwards = np.minimum.accumulate(values - along) + along
    return np.minimum(forwards, np.minimum.accumulate((values + along)[::-1])[::-1] - along)


def with_points(path: NotedPath, points: Floats) -> NotedPath:
    """Move a path to these points, and turn its headings by as much as its direction of travel has."""
    moved = path._replace(poses=np.column_stack([points, path.poses[:, 3]]))
    was, now = (each.velocities @ (1, 1j) for each in (path, moved))
    walking = (np.minimum(abs(was), abs(now)) / 0.6).clip(0, 1)
    moved.poses[:, 3] += smoothed((0.8 * walking * np.angle(now * was.conj()).clip(-1, 1))[:, None], 9)[:, 0]
    return moved


def retimed(path: NotedPath, delay: float, pace: float) -> tuple[NotedPath, int | None]:
    """Delay a path by so many steps, and pace it. Also return the step on which it runs out, if it does."""
    steps, first = np.arange(len(path.present), dtype=float), int(path.present.argmax())
    clock, last = first + (steps - first - delay) * pace, steps[-1]
    if clock[-1] <= last or np.hypot(*path.velocities[-1]) < 0.1:
        return path.at(clock), None
    over = ((clock - last) / _RUN_DOWN + 0.5).clip(0, 1)
    eased = np.where(over < 1, clock - _RUN_DOWN * over**2 / 2, last)
    return path.at(eased), int((over > 0).argmax())


def moved(hazards: "Hazards", path: NotedPath, offset: Floats) -> tuple[NotedPath, Floats]:
    """Move a path as far as the walls let it, and also return the fraction of the offset on each step."""
    (world := hazards.world).require(path.poses[path.present, :3] + offset, 1)
    fractions, points = np.ones(len(path.present)), hazards.on_floor(path.poses[:, :3] + offset)
    jumps = np.abs(np.diff(points[:, 2])) > world.limits.step + 0.2
    if np.isnan(points[path.present]).any() or (jumps & path.present[1:] & path.present[:-1]).any():
        probes = np.linspace(0, 1, min(int(np.hypot(*offset[:2]) / _PROBE) + 2, 400))
        points, open_ = path.poses[:, :3].copy(), np.ones(len(fractions), np.bool_)
        for before, fraction in pairwise(probes):
            ahead = hazards.on_floor(points + (fraction - before) * offset * (1, 1, 0))
            open_ &= np.abs(ahead[:, 2] - points[:, 2]) <= world.limits.step + 0.05
            points[open_], fractions[~open_] = ahead[open_], np.minimum(fractions[~open_], before)
        fractions[~path.present] = 1
        walked = np.cumsum(np.hypot(*path.velocities.T)) * STEP * _TAPER / max(np.hypot(*offset[:2]), 1e-6)
        least = sliding_window_view(np.pad(rate_limited(fractions, walked), 8, "edge"), 17).min(axis=1)
        fractions = smoothed(least[:, None], 8)[:, 0].clip(0, 1)
        rises = (points[:, 2] - path.poses[:, 2]) * fractions
        points = path.poses[:, :3] + np.column_stack([np.outer(fractions, offset[:2]), rises])
    return with_points(path, np.where(np.isnan(points), path.poses[:, :3], points)), fractions
