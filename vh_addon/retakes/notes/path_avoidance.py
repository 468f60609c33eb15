"""Walking a noted path among people and objects whose own paths stay as they are.

Their whole future is known, so this is a search and not a simulation: over time, and over a grid of offsets from the
path, for the least straying that meets nobody. So the agent hangs back or steps aside early, and is never stuck.
"""

from collections.abc import Iterable

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.avoidance.pinned_avoidance import Others
from ...crowd.perception.spatial_queries import nearest_bodies
from ...shot.clock import STEP
from ...take.holds import HAND_SKILLS
from ...take.model import Paths, Take
from ...take.records import BODY, LEGS, OVER_THE_GAIT, POSTURE, Gesture, Play
from ...world.navmesh.nearest_floor import cells_near
from ..splicing import whole_paths, with_paths
from .hazards import Hazards
from .noted_path import NotedPath, noted_path_of, smoothed, with_points

_KNOT = 4  # steps between the times at which the offset is chosen
_SPACING, _RINGS, _STRIDE = 0.11, 20, 2  # metres; the grid's reach, and the most that one knot may change, in cells
_ROOM, _BERTH, _SAME_LEVEL = 0.1, 0.2, 1.2  # metres
_CONFLICT, _STRAYING, _HURRYING, _BARRED = 400.0, 0.25, 30.0, 1e6  # costs, against a change of velocity squared
_BACKING, _SIDLING = 0.3, 0.6  # m/s
_SMOOTHING = 7  # steps
_SETTLING, _RISING = 0.6, 2.0  # seconds
_BRUSHING = 0.85  # of two radii

_SIDE = np.arange(-_RINGS, _RINGS + 1)
_CELLS = np.stack(np.meshgrid(_SIDE, _SIDE, indexing="ij"), axis=-1)
_OFFSETS = (_CELLS @ (1, 1j) * _SPACING).astype(np.complex64)
_MOVES = np.array([(x, y) for x in range(-_STRIDE, _STRIDE + 1) for y in range(-_STRIDE, _STRIDE + 1)])


def others_of(take: Take, paths: Paths) -> Others:
    groups = take.shot.groups
    solid = paths.present & np.array([group.active for group in groups])[take.groups]
    return Others(paths.positions, solid, np.array([group.radius for group in groups], float)[take.groups])


def comes_too_near(one: Take, others: Others, among: list[int]) -> bool:
    """Whether the take's one agent comes too near to any of those."""
    own = others_of(one, whole_paths(one))
    apart = np.linalg.norm((others.positions[:, among] - own.positions) * (1, 1, 0.3), axis=2)
    is_near = apart < _BRUSHING * (own.radii + others.radii[among])
    return bool((own.present & others.present[:, among] & is_near).any())


def is_stationary(gesture: Gesture) -> bool:
    """Whether an agent must stay on the spot for a gesture."""
    return gesture.skill in HAND_SKILLS or not {BODY, LEGS, POSTURE}.isdisjoint(gesture.parts)


def stationary_at(times: Floats, gestures: Iterable[Gesture], plays: Iterable[Play]) -> Flags:
    """Flag the times at which an agent can neither wait nor step aside, as a skill or a clip has its legs."""
    stationary = np.zeros(len(times), np.bool_)
    for play in plays:
        stationary |= (play.use != OVER_THE_GAIT) & (times > play.start) & (times < play.end)
    for gesture in filter(is_stationary, gestures):
        end = gesture.end + _SETTLING + _RISING * (POSTURE in gesture.parts)
        stationary |= (times > gesture.start - _SETTLING) & (times < end)
    return stationary


def clear_of_locked(take: Take, until: Ints, changed: Flags) -> Take:
    """Return the take with those who have `changed` stepped round any locked agent that they brush.

    `until` holds, for every agent, the step from the first frame on which it was let go, or 0 if it was not locked.
    """
    paths, early = whole_paths(take), take.shot.pre_roll_steps
    others, releases = others_of(take, paths), np.where(until > 0, until + early, 0)
    brushing = np.zeros(len(until), np.bool_)
    for step in range(0, releases.max(), 2):
        free = np.flatnonzero(others.present[step] & changed & (releases <= step))
        locked = np.flatnonzero(others.present[step] & (releases > step))
        if len(free) and len(locked):
            points = paths.positions[step].astype(float)
            within = _BRUSHING * (others.radii[free] + others.radii[locked].min())
            brushing[free] |= nearest_bodies(points, free, locked[np.argsort(points[locked, 0])], within, 1)[:, 0] >= 0
    steps, groups = np.arange(len(paths.present)), take.shot.groups
    for agent in np.flatnonzero(brushing & ~np.array([bool(group.replay) for group in groups])[take.groups]).tolist():
        stationary = stationary_at((steps - early) * STEP, take.gestures.get(agent, ()), take.plays.get(agent, ()))
        stationary[: releases[agent] and releases[agent] + _SMOOTHING + _KNOT] = True
        others.present[:, agent] = False
        poses = dodge(Hazards(take, agent), noted_path_of(paths, agent), others, stationary).poses
        paths.positions[releases[agent] :, agent] = poses[releases[agent] :, :3]
        paths.headings[releases[agent] :, agent] = poses[releases[agent] :, 3]
        others.present[:, agent] = paths.present[:, agent]
    return with_paths(take, paths)


def dodge(hazards: Hazards, path: NotedPath, others: Others, stationary: Flags) -> NotedPath:
    """Step aside for others and objects, but not on `stationary` steps. With nothing in its way, nothing changes."""
    world, steps = hazards.world, np.arange(len(path.present))
    knots = np.append(steps[:-1:_KNOT], steps[-1])
    costs = np.array([_crowding(path, hazards.radius, others, knot) for knot in knots])
    if not costs[:, _RINGS, _RINGS].any() and (hazards.met(path) < 0).all():
        return path
    costs += [_intruding(hazards, path, knot) for knot in knots.tolist()] if world.movers else 0
    # Between knots too, or it could hop a thin wall.
    halves = np.append(0, (knots[1:] + knots[:-1]) // 2)
    blocked, there = np.zeros(costs.shape, np.bool_), path.present[halves]
    blocked[there] = ~_in_sight(hazards, path.poses[halves[there], :3])
    costs += _BARRED * (blocked | np.concatenate([blocked[1:], blocked[-1:]]))
    costs[stationary[knots]] += _BARRED * (_OFFSETS != 0)
    costs += _STRAYING * abs(_OFFSETS) ** 2
    chosen = _cheapest(costs, _move_costs(path, knots)) * _SPACING
    offsets = smoothed(np.column_stack([np.interp(steps, knots, axis) for axis in chosen.T]), _SMOOTHING)
    points = path.poses[:, :3] + np.pad(offsets, ((0, 0), (0, 1)))
    cells = cells_near(world.floors, world.walls, points, 0.3)
    points[:, 2] = np.where((cells >= 0) & offsets.any(axis=1), world.floors.heights[cells], points[:, 2])
    return with_points(path, points)


def _crowding(path: NotedPath, radius: float, others: Others, knot: int) -> Floats:
    """For each offset, how far into others it would be about then."""
    steps = np.arange(max(knot - 1, 0), min(knot + 2, len(path.present)), 2)
    apart = others.positions[steps] - path.poses[steps, None, :3].astype(np.float32)
    reach = _RINGS * _SPACING + 1
    near = others.present[steps] & path.present[steps, None] & (abs(apart) < (reach, reach, _SAME_LEVEL)).all(axis=2)
    rooms = (radius + _ROOM + others.radii[near.nonzero()[1]]).astype(np.float32)
    gaps = abs(_OFFSETS[..., None] - (apart[near, 0] + 1j * apart[near, 1]))
    return _CONFLICT * (np.maximum(1 - gaps / rooms, 0) ** 3).sum(axis=-1)


def _intruding(hazards: Hazards, path: NotedPath, knot: int) -> Floats:
    """For each offset, how far into objects it would be about then. Smoothing will cut its corners."""
    costs = np.zeros(_OFFSETS.size)
    for step in range(max(knot - 2, 0), min(knot + 3, len(path.present)), 2):
        points = path.poses[step, :3] + np.pad(_CELLS.reshape(-1, 2) * _SPACING, ((0, 0), (0, 1)))
        depths = hazards.depths(step, points)[0] if path.present[step] else costs - np.inf
        costs += _CONFLICT * (depths.clip(0) + _ROOM * (depths / _BERTH + 1).clip(0, 1) ** 2 / 4) / hazards.radius
    return costs.reshape(_OFFSETS.shape)


def _in_sight(hazards: Hazards, points: Floats) -> Flags:
    """Whether one could walk straight from each point to each offset, found ring by ring."""
    heights = np.full((len(points), *_OFFSETS.shape), np.nan)
    heights[:, _RINGS, _RINGS], rings = points[:, 2], abs(_CELLS).max(axis=-1)
    for ring in range(1, _RINGS + 1):
        cells = _CELLS[rings == ring]
        inner = heights[:, *(np.round(cells * (ring - 1) / ring).astype(int) + _RINGS).T]
        tried = np.dstack([points[:, None, :2] + cells * _SPACING, inner])[open_ := ~np.isnan(inner)]
        found = hazards.on_floor(tried)[:, 2]
        inner[open_] = np.where(abs(found - tried[:, 2]) <= hazards.world.limits.step + 0.05, found, np.nan)
        heights[:, *(cells + _RINGS).T] = inner
    return ~np.isnan(heights)


def _move_costs(path: NotedPath, knots: Ints) -> Floats:
    """(knots - 1, moves). A body goes forwards more easily than sideways or back."""
    seconds, changes = np.diff(knots)[:, None] * STEP, _MOVES @ (1, 1j) * _SPACING
    own = (path.velocities[knots[:-1]] @ (1, 1j) * np.exp(-1j * path.poses[knots[:-1], 3]))[:, None]
    new = own + changes / seconds * np.exp(-1j * path.poses[knots[:-1], 3, None])
    excess = np.maximum(abs(new) - np.maximum(1.25 * abs(own), _SIDLING), 0)
    excess += np.maximum(-new.real - _BACKING, 0) + np.maximum(abs(new.imag) - _SIDLING - 0.3 * new.real, 0)
    costs = (abs(changes / seconds) ** 2 + _HURRYING * excess**2) * (changes != 0)
    return np.where((path.present[knots[:-1]] | path.present[knots[1:]])[:, None], costs, 1e-3 * abs(changes))


def _cheapest(costs: Floats, move_costs: Floats) -> Floats:
    """The cell at each knot, by dynamic programming."""
    size = len(_SIDE)
    totals = np.pad(costs.astype(np.float32), [(0, 0)] + [(_STRIDE, _STRIDE)] * 2, constant_values=np.inf)
    inside = slice(_STRIDE, _STRIDE + size)
    for knot in range(len(costs) - 2, -1, -1):
        onward = np.lib.stride_tricks.sliding_window_view(totals[knot + 1], (size, size)).reshape(-1, size, size)
        totals[knot, inside, inside] += (onward + move_costs[knot, :, None, None].astype(np.float32)).min(axis=0)
    cells = [np.array(np.unravel_index(totals[0].argmin(), totals[0].shape))]
    for knot, moves in enumerate(move_costs, 1):
        cells.append(cells[-1] + _MOVES[(totals[knot, *(cells[-1] + _MOVES).T] + moves).argmin()])
    return np.array(cells) - _RINGS - _STRIDE
