"""Upright bodies along their finished paths: in the set or a part of it that moves, in an object, or on air."""

import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..crowd.avoidance.moving_obstacles import KNEE
from ..shot.clock import STEP
from ..take.model import Take
from .body_sizes import feet_of, floor_reach
from .colliders import UP, Colliders, MovingPart, first_hits
from .findings import last_step, step_batches
from .probes import CLEAR, enter_boxes, sweep_bodies
from .scene_faults import NOTHING, Cause, SceneFaults, faults_of, runs_of

HAIR = 0.04  # metres of a head that may graze a ceiling; a walker is lower than it stands by as much
_CORE = 0.45  # of the radius: the rest is arms and elbow room, which may brush a wall
_MANY_AGENT_STEPS = 2_000_000  # beyond which a body is swept over three steps at once
_WIDEST_BLOCK = 3.0  # metres; a closed shape that is wider each way may be a room
_TALLEST_BLOCK = 200.0
_SOLE = 0.05  # metres that a floor may stray from under a foot, any way
_CREEP = 0.02  # m/s
_MOST_AGENT_STEPS = 400_000  # beyond which moving floors are looked at on fewer steps
_LONGEST_GAP = 10  # steps


def _cores(take: Take) -> Floats:
    return _CORE * np.array([group.radius for group in take.shot.groups])[take.groups]


def in_the_set(take: Take, colliders: Colliders, judged: Flags, heights: Floats) -> Iterator[SceneFaults]:
    world, cores, every = take.world, _cores(take), 3 if take.present.size > _MANY_AGENT_STEPS else 1
    slope = math.tan(math.radians(min(world.limits.slope, 80)))
    step = max(world.limits.step, slope * (float(cores.max()) + world.floors.cell)) + 0.03
    tops = np.full(len(world.ground.starts), np.nan, np.float32)
    for steps in step_batches(take, every):
        rows = np.append(steps, min(steps[-1] + every, last_step(take)))
        points, present = np.ascontiguousarray(take.positions[rows], np.float32), take.present[rows] & judged
        met, afloat = np.empty((len(steps), len(judged)), np.int32), np.empty((len(steps), len(judged)), np.bool_)
        bodies = points, present, heights - HAIR, cores
        sweep_bodies(world.ground, colliders.drifting, tops, *bodies, step, floor_reach(take), met, afloat)
        agents, firsts, lasts, codes = runs_of(met, steps)
        causes = np.where(codes % 2, Cause.HEAD, Cause.BODY)
        yield faults_of(causes, agents, firsts, lasts, world.owners[codes // 2], heights[agents])
        yield faults_of(Cause.AIR, *runs_of(afloat.view(np.int8) - 1, steps)[:3], NOTHING)


def in_objects(take: Take, colliders: Colliders, judged: Flags, heights: Floats) -> Iterator[SceneFaults]:
    if not len(boxes := np.flatnonzero(colliders.blocking.any(axis=0))):
        return
    kinds = colliders.round[boxes], np.ascontiguousarray(colliders.blocking[:, boxes]), take.groups.astype(np.int64)
    sizes = np.minimum(KNEE, heights / 2), heights - HAIR, _cores(take)
    for steps in step_batches(take):
        points = np.ascontiguousarray(take.positions[steps], np.float32)
        met = np.empty((len(steps), len(judged)), np.int32)
        poses = np.ascontiguousarray(colliders.boxes[steps][:, boxes])
        enter_boxes(poses, *kinds, points, take.present[steps] & judged, *sizes, met)
        agents, firsts, lasts, codes = runs_of(met, steps)
        yield faults_of(Cause.BODY, agents, firsts, lasts, colliders.first_box + boxes[codes])


def walled_in(take: Take, colliders: Colliders, judged: Flags, heights: Floats) -> Iterator[SceneFaults]:
    """One who starts deep in a pillar or a crate touches none of its faces."""
    world, present = take.world, take.present[: last_step(take) + 1]
    starts = np.zeros(len(judged), int)
    starts[~present[0]] = present[:, ~present[0]].argmax(axis=0)
    agents = np.flatnonzero(judged & present[starts, np.arange(len(judged))])
    middles = take.positions[starts[agents], agents] + np.outer(heights[agents] / 2, UP)
    roofs = colliders.in_still_set(middles, middles + _TALLEST_BLOCK * UP).objects
    agents, middles, roofs = (each[roofs != NOTHING] for each in (agents, middles, roofs))
    ways = _WIDEST_BLOCK * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
    east, west, north, south = (colliders.in_still_set(middles, middles + way).objects == roofs for way in ways)
    for roof in np.unique(roofs[(east & west) | (north & south)]).tolist():
        corners = world.ground.corners[slice(*np.searchsorted(world.owners, np.array([roof, roof + 1], np.int32)))]
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        if (high - low)[:2].min() > _WIDEST_BLOCK or low[2] >= middles[roofs == roof, 2].max():
            continue
        for agent, middle in zip(agents[roofs == roof].tolist(), middles[roofs == roof]):
            if _encloses(corners - middle) and _stands_on_another(take, roof, middle - heights[agent] / 2 * UP):
                path = take.positions[starts[agent] : len(present), agent, :2]
                within = ((path > low[:2]) & (path < high[:2])).all(axis=1) & present[starts[agent] :, agent]
                first, steps = starts[[agent]], np.append(within, False).argmin()
                yield faults_of(Cause.BODY, np.array([agent]), first, first + steps - 1, roof)


def _encloses(corners: Floats) -> bool:
    """Whether triangles fill the whole view from the origin, by their winding number. A hollow wall cancels out."""
    a, b, c = (corners / np.linalg.norm(corners, axis=2, keepdims=True)).swapaxes(0, 1)
    angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return bool(angles.sum() / math.tau > 0.999)


def _stands_on_another(take: Take, owner: int, feet: Floats) -> bool:
    """A corridor may be one closed shape, but then it is its own floor."""
    world, reach = take.world, floor_reach(take) * UP
    _, met = first_hits(world.ground, world.owners == owner, (feet + reach)[None], (feet - reach)[None])
    return bool(met[0] != CLEAR)


def on_moving_floors(take: Take, colliders: Colliders, judged: Flags, heights: Floats) -> Iterator[SceneFaults]:
    """Try bodies against the parts of the set that move, which people know only as they are on the first frame."""
    every, last = min(1 + take.present.size // _MOST_AGENT_STEPS, _LONGEST_GAP), last_step(take)
    for some in step_batches(take, every) if colliders.moving_parts else ():
        points, present = take.positions[some], take.present[some] & judged
        for number, part in colliders.moving_parts.items():
            # It matters where it is, and where it was when the floors were found.
            times = np.r_[0, some[0] : min(some[-1] + every, last) + 1]
            low = part.lows[times].min(axis=0) - np.array([1, 1, heights.max()])
            high = part.highs[times].max(axis=0) + np.array([1, 1, floor_reach(take)])
            rows, agents = np.nonzero(present & (points[..., 0] > low[0]) & (points[..., 0] < high[0]))
            near = ((points[rows, agents] > low) & (points[rows, agents] < high)).all(axis=1)
            if not near.any():
                continue
            steps, agents = some[rows[near]], agents[near]
            later = np.minimum(steps + every, last)
            later = np.where(take.present[later, agents], later, steps)
            feet = feet_of(take, steps, agents)
            adrift = _is_adrift(take, colliders, part, feet, steps)
            struck = _is_struck(take, part, feet, feet_of(take, later, agents), heights[agents], steps, later)
            found = adrift | struck
            causes = np.where(adrift, Cause.ADRIFT, Cause.BODY)[found]
            yield faults_of(causes, agents[found], steps[found], steps[found], number)


def _is_adrift(take: Take, colliders: Colliders, part: MovingPart, feet: Floats, steps: Ints) -> Flags:
    above, below, step = feet + _SOLE * UP, feet - _SOLE * UP, max(take.world.limits.step, 2 * _SOLE)
    then, now = (part.crossed(above, below, when) for when in (0 * steps, steps))
    has_left = np.isfinite(then) & np.isinf(colliders.in_set(above, below, steps).fractions)
    has_risen = np.isfinite(part.crossed(feet + step * UP, above, steps))
    speeds = np.hypot(*(part.carried(feet, steps, steps + 1) - feet)[:, :2].T) / STEP
    has_moved = np.hypot(*(part.carried(feet, steps, 0 * steps) - feet)[:, :2].T) > _SOLE
    is_under = np.isfinite(now) & (now <= colliders.in_still_set(above, below).fractions + 1e-3)
    return np.asarray(has_left | has_risen | (is_under & has_moved & (speeds > _CREEP)))


def _is_struck(
    take: Take, part: MovingPart, feet: Floats, next_feet: Floats, heights: Floats, steps: Ints, later: Ints
) -> Flags:
    """Whether it passes through the body's middle line, or sweeps across that before the next look."""
    low, high = np.minimum(take.world.limits.step + HAIR, heights / 2), heights - HAIR
    fractions = [part.crossed(feet + np.outer(low, UP), feet + np.outer(high, UP), steps)]
    for level in (low, (low + high) / 2, high):
        fractions.append(part.crossed(feet + np.outer(level, UP), next_feet + np.outer(level, UP), steps, later))
    return np.asarray(np.isfinite(fractions).any(axis=0))
