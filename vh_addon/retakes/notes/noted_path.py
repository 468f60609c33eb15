"""The path that a note asks of one agent, before it has been kept clear of other people."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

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
        share = ((steps - before).clip(0, 1) * self.present[after])[:, None]
        poses = self.poses[before] + share * (self.poses[after] - self.poses[before])
        return NotedPath(poses, self.present[before], np.interp(steps, np.arange(len(self.clock)), self.clock))

    @property
    def paths(self) -> Paths:
        """Return it as the paths of a take of one agent."""
        poses = self.poses.astype(np.float32)[:, None]
        return Paths(poses[..., :3], poses[..., 3], self.present[:, None])

    @property
    def velocities(self) -> Floats:
        moves = np.diff(self.poses[:, :2], axis=0) * (self.present[1:] & self.present[:-1])[:, None]
        return np.concatenate([moves, moves[-1:]]) / STEP


def course_of(paths: Paths, agent: int) -> NotedPath:
    positions, headings, present = paths.at((slice(None), agent))
    return NotedPath(
        np.column_stack([positions, headings]).astype(float), present, np.arange(len(present), dtype=float)
    )


def smoothed(values: Floats, half: int) -> Floats:
    """A bell-shaped mean along the rows of a table, which keeps its two ends."""
    window, half = np.hanning(2 * min(half, len(values) - 1) + 3)[1:-1], min(half, len(values) - 1)
    padded = np.pad(values, ((half, half), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])


def with_points(course: NotedPath, points: Floats) -> NotedPath:
    """Turned by as much as its direction of travel has."""
    moved = course._replace(poses=np.column_stack([points, course.poses[:, 3]]))
    was, now = (each.velocities @ (1, 1j) for each in (course, moved))
    walking = (np.minimum(abs(was), abs(now)) / 0.6).clip(0, 1)
    moved.poses[:, 3] += smoothed((0.8 * walking * np.angle(now * was.conj()).clip(-1, 1))[:, None], 9)[:, 0]
    return moved


def retimed(course: NotedPath, delay: float, pace: float) -> tuple[NotedPath, int | None]:
    """`delay` is in steps. Also the step on which it has had to stop, for want of more path."""
    steps, first = np.arange(len(course.present), dtype=float), int(course.present.argmax())
    clock, last = first + (steps - first - delay) * pace, steps[-1]
    if clock[-1] <= last or np.hypot(*course.velocities[-1]) < 0.1:
        return course.at(clock), None
    over = ((clock - last) / _RUN_DOWN + 0.5).clip(0, 1)
    eased = np.where(over < 1, clock - _RUN_DOWN * over**2 / 2, last)
    return course.at(eased), int((over > 0).argmax())


def moved(hazards: "Hazards", course: NotedPath, offset: Floats) -> tuple[NotedPath, Floats]:
    """Also the share of the offset on each step: where the whole path does not fit, it goes as far as the walls let."""
    (world := hazards.world).require(course.poses[course.present, :3] + offset, 1)
    shares, points = np.ones(len(course.present)), hazards.on_floor(course.poses[:, :3] + offset)
    jumps = np.abs(np.diff(points[:, 2])) > world.limits.step + 0.2
    if np.isnan(points[course.present]).any() or (jumps & course.present[1:] & course.present[:-1]).any():
        probes = np.linspace(0, 1, min(int(np.hypot(*offset[:2]) / _PROBE) + 2, 400))
        points, open_ = course.poses[:, :3].copy(), np.ones(len(shares), np.bool_)
        for before, share in pairwise(probes):
            ahead = hazards.on_floor(points + (share - before) * offset * (1, 1, 0))
            open_ &= np.abs(ahead[:, 2] - points[:, 2]) <= world.limits.step + 0.05
            points[open_], shares[~open_] = ahead[open_], np.minimum(shares[~open_], before)
        shares[~course.present] = 1
        walked = np.cumsum(np.hypot(*course.velocities.T)) * STEP * _TAPER / max(np.hypot(*offset[:2]), 1e-6)
        shares = np.minimum(
            np.minimum.accumulate(shares - walked) + walked,
            np.minimum.accumulate((shares + walked)[::-1])[::-1] - walked,
        )
        least = np.lib.stride_tricks.sliding_window_view(np.pad(shares, 8, "edge"), 17).min(axis=1)
        shares = smoothed(least[:, None], 8)[:, 0].clip(0, 1)
        rises = (points[:, 2] - course.poses[:, 2]) * shares
        points = course.poses[:, :3] + np.column_stack([np.outer(shares, offset[:2]), rises])
    return with_points(course, np.where(np.isnan(points), course.poses[:, :3], points)), shares
