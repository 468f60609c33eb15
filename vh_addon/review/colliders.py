"""All that a body can be in or on: the set's triangles, the parts of it that move, and the objects' boxes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints, for_kernel
from ..crowd.avoidance.contact_table import PASS, make_table
from ..crowd.avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE, YAW
from ..crowd.perception.objects import poses_of
from ..shot.clock import STEP
from ..take.holds import holds_of
from ..take.model import Take
from ..world.geometry.ground import TILE, Ground, find_tiles, sort_into_tiles
from ..world.geometry.scenery import Drift
from .findings import last_step
from .probes import cross_lines
from .scene_faults import NOTHING

UP = np.array([0.0, 0.0, 1.0])
_NONE_IGNORED = np.empty(0, np.bool_)
_MOST_TILES_ACROSS = 256
_FURNITURE, _LEAF = 1.5, 0.25  # metres: the height of the highest chair or table, and the depth of the thickest door
_ROUND_ABOUT = 0.09 * np.array([(0, 0, 0), (1, 0.6, 0), (-1, -0.6, 0), (-0.6, 1, 0), (0.6, -1, 0)])  # to span a crack


class Hits(NamedTuple):
    """What each of some lines passes through first."""

    fractions: Floats  # how far along; infinite for none
    objects: Ints  # into `names`, or NOTHING

    def or_sooner(self, fractions: Floats, number: int) -> "Hits":
        return Hits(np.minimum(self.fractions, fractions), np.where(fractions < self.fractions, number, self.objects))


def first_hits(ground: Ground, ignored: Flags, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
    fractions, triangles = np.empty(len(starts)), np.empty(len(starts), np.int64)
    cross_lines(ground, ignored, for_kernel(starts), for_kernel(ends), fractions, triangles)
    return fractions, triangles


class MovingPart:
    """A part of the set that moves. Lines are taken into its own space, where its triangles hold still."""

    def __init__(self, drift: Drift, origin: Floats, steps: Ints) -> None:
        self._corners = drift.corners
        rows = np.interp(steps * STEP, drift.times, np.arange(len(drift.times))).round(6)
        matrices = np.broadcast_to(drift.matrices, (len(drift.times), 4, 4))
        before, after = matrices[np.floor(rows).astype(int)], matrices[np.ceil(rows).astype(int)]
        self.matrices = before + (rows % 1)[:, None, None] * (after - before)
        self.matrices[:, :3, 3] -= origin
        self._inverses = np.linalg.pinv(self.matrices)
        # A plane may be scaled to nothing across itself, but not along.
        self.shown = np.broadcast_to(drift.shown, len(drift.times))[rows.astype(int)]
        self.shown = self.shown & (np.linalg.matrix_rank(self.matrices[:, :3, :3]) == 3)
        self._low, self._high = drift.corners.min(axis=(0, 1)), drift.corners.max(axis=(0, 1))
        middles = self.matrices[:, :3] @ np.append((self._low + self._high) / 2, 1)
        halves = np.abs(self.matrices[:, :3, :3]) @ (self._high - self._low) / 2
        self.lows, self.highs = middles - halves, middles + halves  # of a box round it, on each step

    @cached_property
    def _ground(self) -> Ground:
        corners, size = for_kernel(self._corners - self._low), (self._high - self._low)[:2]
        cell = float(size.max() or 1) / min(len(corners) ** 0.5, _MOST_TILES_ACROSS) / TILE
        return sort_into_tiles(corners, cell, find_tiles(corners, np.ones(len(corners), np.bool_), cell, size))

    def own(self, points: Floats, steps: Ints) -> Floats:
        return _through(self._inverses[steps], points)

    def carried(self, points: Floats, steps: Ints, to_steps: Ints) -> Floats:
        """Where points would be if they were fixed to it."""
        return _through(self.matrices[to_steps], self.own(points, steps))

    def crossed(self, starts: Floats, ends: Floats, steps: Ints, end_steps: Ints | None = None) -> Floats:
        """How far along each line it is met. With `end_steps`, a line is the way that a point goes meanwhile."""
        end_steps = steps if end_steps is None else end_steps
        lines = self.own(starts, steps) - self._low, self.own(ends, end_steps) - self._low
        fractions = first_hits(self._ground, _NONE_IGNORED, *lines)[0]
        return np.where(self.shown[steps] & self.shown[end_steps], fractions, np.inf)


def _through(matrices: Floats, points: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3])


class Colliders:
    """Coordinates are from the world's origin, and time is in steps."""

    def __init__(self, take: Take) -> None:
        self._take, world, steps = take, take.world, np.arange(last_step(take) + 2)
        drifts = [drift for drift in world.scenery.drifts if len(drift.corners)]
        self.names = (*world.names, *(each.name for each in drifts), *(each.thing.name for each in world.movers))
        self.first_moving, self.first_box = len(world.names), len(world.names) + len(drifts)
        parts = [MovingPart(each, world.origin, steps) for each in drifts]
        self.moving_parts = dict(enumerate(parts, self.first_moving))
        drifting = {each.name for each in drifts}
        self.drifting = np.array([name in drifting for name in world.names])[world.owners] if drifts else _NONE_IGNORED

        tracks = [take.moved.get(number, mover.track) for number, mover in enumerate(world.movers)]
        self.boxes = poses_of(tracks, steps * STEP, world.origin)
        self.round = np.array([track.round for track in tracks], np.bool_)
        self.blocking = make_table(take.shot, world.movers).responses[:, len(take.shot.groups) :] != PASS  # by group
        self.seen = np.array([each.track.solid and each.thing.show for each in world.movers], np.bool_)
        self._outlines = np.array([bool(each.thing.object) for each in world.movers], np.bool_)  # of unknown shapes
        # By step, those that may be a chair or a table, with room for a sitter within their bounds.
        is_still = (np.diff(self.boxes, axis=0, append=self.boxes[-1:]) == 0).all(axis=2)
        doors = np.array([each.thing.door is not None for each in world.movers], np.bool_)
        is_deep = 2 * self.boxes[..., HALF_LENGTH : HALF_WIDTH + 1].min(axis=2) > _LEAF
        self._furniture = self._outlines & ~doors & is_deep & (is_still | (self.boxes[..., HEIGHT] < _FURNITURE))
        for gestures in take.gestures.values() if tracks else ():
            for hold in holds_of(gestures):  # what is in a hand is in nobody's way
                held = (steps * STEP >= hold.taking.start) & (steps * STEP <= (hold.leaving or hold).end)
                self.boxes[held, hold.mover, THERE] = 0

    @property
    def hold_still(self) -> bool:
        return len(self.names) == self.first_moving

    def in_still_set(self, starts: Floats, ends: Floats) -> Hits:
        fractions, triangles = first_hits(self._take.world.ground, self.drifting, starts, ends)
        return Hits(fractions, np.where(triangles >= 0, self._take.world.owners[triangles], NOTHING))

    def in_set(self, starts: Floats, ends: Floats, steps: Ints) -> Hits:
        met = self.in_still_set(starts, ends)
        for number, part in self.moving_parts.items():
            met = met.or_sooner(part.crossed(starts, ends, steps), number)
        return met

    def in_the_way(self, starts: Floats, ends: Floats, steps: Ints, agents: Ints, seated: bool) -> Hits:
        """Of all that these agents may not pass through. One who is `seated` may be within the box round a chair."""
        met, groups = self.in_set(starts, ends, steps), self._take.groups[agents]
        for box in np.flatnonzero(self.blocking.any(axis=0)).tolist():
            blocks = self.blocking[groups, box] & ~(self._furniture[steps, box] & seated)
            fractions = np.where(blocks, self._in_box(box, starts, ends, steps), np.inf)
            met = met.or_sooner(fractions, self.first_box + box)
        return met

    def in_sight(self, starts: Floats, ends: Floats, steps: Ints) -> Hits:
        """Of all that renders."""
        met = self.in_set(starts, ends, steps)
        for box in np.flatnonzero(self.seen).tolist():
            met = met.or_sooner(self._in_box(box, starts, ends, steps), self.first_box + box)
        return met

    def bear(self, points: Floats, reaches: Floats, steps: Ints) -> Flags:
        """Whether anything that renders is within reach above or below each point."""
        borne = np.zeros(len(points), np.bool_)
        for aside in _ROUND_ABOUT:
            if len(rows := np.flatnonzero(~borne)):
                middles, reach = points[rows] + aside, np.outer(reaches[rows], UP)
                borne[rows] = np.isfinite(self.in_sight(middles + reach, middles - reach, steps[rows]).fractions)
        return borne

    def may_hold(self, points: Floats, steps: Ints) -> Flags:
        """Whether each point is within the bounds of something whose real shape is not known, and may be a seat."""
        held = np.zeros(len(points), np.bool_)
        for box in np.flatnonzero(self.seen & self._outlines).tolist():
            held |= np.isfinite(self._in_box(box, points, points, steps))
        if (dressing := self._take.world.scenery.dressing) is not None and len(points):
            low, high = (dressing - self._take.world.origin).swapaxes(0, 1)
            order = np.argsort(points[:, 0])
            firsts, lasts = (np.searchsorted(points[order, 0], edge[:, 0]) for edge in (low, high))
            for box in np.flatnonzero(lasts > firsts).tolist():
                rows = order[firsts[box] : lasts[box]]
                held[rows] |= ((points[rows] >= low[box]) & (points[rows] <= high[box])).all(axis=1)
        return held

    def _in_box(self, box: int, starts: Floats, ends: Floats, steps: Ints) -> Floats:
        """A post counts as the square of its own area."""
        poses, fractions = self.boxes[:, box].astype(np.float64), np.full(len(starts), np.inf)
        reach = (poses[:, HALF_LENGTH] + poses[:, HALF_WIDTH])[steps] + np.abs(ends[:, 0] - starts[:, 0])
        near = np.flatnonzero((np.abs(starts[:, 0] - poses[steps, 0]) <= reach) & (poses[steps, THERE] > 0))
        poses, lines = poses[steps[near]], np.array([starts[near], ends[near]]) - poses[steps[near], :3]
        level = (lines[..., 0] + 1j * lines[..., 1]) * np.exp(-1j * poses[:, YAW])
        start, end = np.stack([level.real, level.imag, lines[..., 2] - poses[:, HEIGHT] / 2], axis=-1)
        halves = poses[:, HALF_LENGTH : HEIGHT + 1] * (*[np.pi**0.5 / 2 if self.round[box] else 1] * 2, 0.5)
        faces = (np.array([-halves, halves]) - start) / np.where(end == start, 1e-12, end - start)
        enters, leaves = faces.min(axis=0).max(axis=1, initial=0), faces.max(axis=0).min(axis=1, initial=1)
        fractions[near] = np.where(enters <= leaves, enters, np.inf)
        return fractions
