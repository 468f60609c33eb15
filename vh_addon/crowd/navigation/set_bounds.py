"""Noticing that a shot needs more of a large set, or of flat ground, than has been read.

Whatever notices raises `Outgrown`, and the work starts again on a wider window. So the window never shows in a result.
"""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...take.model import Take
from ...world.geometry.soup import Soup, flat_ground, join, square
from ...world.model import World
from ...world.navmesh.regions import Regions
from ...world.routing.search import EVERYWHERE, FlowField, search
from ..agent_state import AgentState
from .nav_kernels import straight_costs

_NOTICED = 12.0  # metres; one who flees looks 10 m ahead
_LOOKS = 4  # steps between looks at where everyone is
_LEAST_GROWTH = 60.0
_INSET = 1.5  # metres inside the window, where any body has room
_SLACK = 3.0  # metres by which a field's distances may be off
_GROUND_MARGIN, _LEAST_GROUND = 20.0, 5.0


def keep_floor_ahead(shot: Shot, world: World, state: AgentState) -> None:
    """Before anyone can notice the window's edge, ask for the floor that they are all making for."""
    points = state.motion.position
    if state.step % _LOOKS or not world.is_open_ended or world.covers(points, _NOTICED):
        return
    offsets = state.motion.velocity * max(shot.seconds + 2 - state.time, 0)
    lengths = np.hypot(*offsets.T)
    furthest = max(_LEAST_GROWTH, 2 * float(np.ptp(points[:, :2], axis=0).max()), float(np.abs(points[:, :2]).max()))
    ahead = points[:, :2] + offsets * np.minimum(furthest / (lengths + 1e-9), 1)[:, None]
    world.require(np.concatenate([points[:, :2], ahead]), _NOTICED, more=4 + min(float(lengths.max()), 20))


def _visited(take: Take) -> Floats:
    """The corners of a rectangle round where everyone is, second by second."""
    ends = [np.empty((0, 2))]
    for step in [*range(0, len(take.present), round(1 / STEP)), -1]:
        if len(points := take.positions[step, take.present[step], :2]):
            ends.append(np.array([(end(points[:, 0]), end(points[:, 1])) for end in (np.min, np.max)]))
    return np.concatenate(ends)


def require_floor(take: Take) -> Take:
    """Return the take, once the floor under it has been read. The locked and the noted were not simulated."""
    if take.world.is_open_ended:
        take.world.require(_visited(take), _NOTICED / 2, more=_NOTICED)
    return take


def ground_under(take: Take) -> Soup:
    """Return what to show of flat ground: the square round the places, or more if anyone nears its edge."""
    usual, points = flat_ground(take.shot.places), _visited(take) + take.world.origin[:2]
    low, high = usual.corners[0, 0, :2], usual.corners[0, 2, :2]
    least, most = points.min(axis=0, initial=math.inf), points.max(axis=0, initial=-math.inf)
    low = np.where(least - _LEAST_GROUND < low, np.floor(least - _GROUND_MARGIN), low)
    high = np.where(most + _LEAST_GROUND > high, np.ceil(most + _GROUND_MARGIN), high)
    return join([(usual.names[0], square(np.array([low, high])))])


def check_routes(world: World, regions: Regions, field: FlowField | None, starts: Ints, goals: Ints) -> None:
    """Ask for more floor, unless no way out of the window and back can beat the field's from `starts` to `goals`.

    Both are regions. With no field, there is no way at all.
    """
    if not world.is_open_ended:
        return
    starts, goals = np.unique(starts[starts >= 0]), goals[goals >= 0]
    goals = goals[np.isfinite(regions.costs[goals])]
    if not (len(starts) and len(goals)):
        return
    # The view is kept with its exits, so that no other can come to have its id.
    sides, out = world.remembered(("exits", id(regions.beyond)), lambda: (_exits(world, regions), regions))[0]
    costs = np.full(len(starts), math.inf) if field is None else field.distances[starts]
    middles, (high, low) = _middles(regions, starts), np.split(regions.bounds[goals], 2, axis=1)
    ends, may_beat = np.array([low.min(axis=0), high.max(axis=0)]), np.zeros((2, 2), np.bool_)
    for end, axis in sides:
        mirrored = middles.copy()
        mirrored[:, axis] = 2 * world.window[end, axis] - middles[:, axis]
        by_that_side = regions.cheapest * np.hypot(*(mirrored - mirrored.clip(*ends)).T)
        may_beat[end, axis] = (costs > np.maximum(by_that_side, out[starts] + out[goals].min()) + _SLACK).any()
    if may_beat.any():
        read = np.array([regions.bounds[:, 2:].min(axis=0), regions.bounds[:, :2].max(axis=0)])
        growth = np.maximum(np.ptp(read, axis=0) / 2, _LEAST_GROWTH) * [[-1], [1]]
        world.require(np.where(may_beat, world.window + growth, read.mean(axis=0)), 0)


def _middles(regions: Regions, chosen: Ints) -> Floats:
    return np.asarray((regions.bounds[chosen, :2] + regions.bounds[chosen, 2:]) / 2)


def _exits(world: World, regions: Regions) -> tuple[list[tuple[int, int]], Floats]:
    """Return the (end, axis) of the window's sides by which leaving may be of use, and each region's cost to one.

    A side that can be walked straight along is no exit: to go out there and come back gains nothing.
    """
    sides, on_edge = [], np.zeros(len(regions.bounds), np.bool_)
    for end, axis in np.argwhere(np.isfinite(world.window)).tolist():
        line = world.window[end, axis] + (-_INSET if end else _INSET)
        crossed = (regions.bounds[:, 2 + axis] <= line) & (line < regions.bounds[:, axis])
        if crossed.any() and not _is_open_along(regions, crossed, line, axis, world.window[:, 1 - axis]):
            sides.append((end, axis))
            on_edge |= crossed
    seeds = np.flatnonzero(on_edge).astype(np.int32)
    return sides, search(regions, world.floors.cell, seeds, _middles(regions, seeds), EVERYWHERE).distances


def _is_open_along(regions: Regions, crossed: Flags, line: float, axis: int, limits: Floats) -> bool:
    """Whether the regions on a line make one plain floor, from corner to corner or to where the whole set ends."""
    each = np.flatnonzero(crossed).astype(np.int32)
    lows, highs = regions.bounds[each, 3 - axis], regions.bounds[each, 1 - axis]
    first, last = lows.min() + 0.01, highs.max() - 0.01
    falls_short = (np.abs([first, last] - limits) > _INSET)[np.isfinite(limits)].any()
    if (highs - lows).sum() > last - first + 0.05 or falls_short:
        return False
    ends = np.insert([[first], [last]], axis, line, axis=1)
    return bool(straight_costs(regions, each[[lows.argmin()]], ends[:1], ends[1:])[0] <= last - first + 0.01)
