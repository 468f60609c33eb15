"""Why no route leads somewhere: the least that would have to change, with its name, where it is and the remedy."""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import GroundLabel
from ..model import World
from ..navmesh.floors import centres
from ..navmesh.nearest_floor import cells_near
from ..navmesh.regions import Regions
from ..places.projection import distances_along
from .blocker_causes import WALL, BlockerCauses, of_object, or_leave_out
from .probing import ISLAND, X, Y, cast_probes

LabelCosts = Sequence[tuple[GroundLabel, float]]
_MOST_TOLD, _MOST_ISLANDS = 3, 2000
_THIN = 0.12  # metres; a body of this radius finds passages that are too narrow, however they wind
_DETOUR = 0.01  # the trouble of a metre
_DEAR = 1000.0


def what_blocks(
    world: World, radius: float, start: int, goals: Ints, ground: LabelCosts = (), shut: frozenset[int] = frozenset()
) -> str:
    """Say in sentences what keeps a body of `radius` metres from the cell `start` to the cells `goals`, or return "".

    `ground` holds each label with its cost, and `shut` the rests that are in the way.
    """
    regions, causes = world.regions(radius), BlockerCauses(world, radius)
    goals = goals[regions.of_cell[goals] >= 0]
    if regions.of_cell[start] < 0 or not len(goals):
        return ""
    joined = goals[regions.islands[regions.of_cell[goals]] == regions.islands[regions.of_cell[start]]]
    if len(joined):
        return _closed_way(world, radius, start, joined, ground, shut)
    trouble, probes = _least_trouble(world, causes, regions, start, goals)
    if trouble >= WALL - 1 and (narrowest := _narrowest(world, radius, start, goals)) is not None:
        return causes.narrow_words(narrowest)
    if not probes:
        return _out_of_reach(world, causes, start, middle_cell(world, goals))
    # One object may be met twice, on the way into it and out again.
    told = {words.split(" at (")[0]: words for probe in probes[::-1] for words in causes.words(probe)[::-1]}
    return " ".join(list(told.values())[::-1][:_MOST_TOLD])


def what_is_ahead(world: World, radius: float, start: Floats, end: Floats) -> str:
    """Say in sentences what a straight walk between two (3,) points from the world's origin meets, or return ""."""
    causes, limits, (x, y) = BlockerCauses(world, radius), world.limits, (end - start)[:2]
    yaw, length, start = math.atan2(y, x), math.hypot(x, y), np.array(start, np.float64)
    ahead = np.array([math.cos(yaw), math.sin(yaw), 0])
    found = causes.solids_towards(start, yaw, length)
    if found[1] >= 0:
        return causes.solid_words(found[1:], start + found[0] * ahead)[0]
    points = start + ahead * np.arange(0, length, world.floors.cell)[:, None]
    cells = cells_near(world.floors, world.walls, points, 0.0)
    off = (cells < 0) | (np.abs(np.diff(world.floors.heights[cells], prepend=start[2])) > limits.step + 0.01)
    if not off.any():
        return ""
    floor = f"The floor{of_object(causes.floor_name(start))}"
    return f"{floor} ends at {causes.place(points[off.argmax()])}. Extend it, or send them another way."


def middle_cell(world: World, cells: Ints) -> int:
    """Return the one of some cells that is nearest to their mean."""
    points = centres(world.floors, cells)
    return int(cells[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()])


def _walked(world: World, radius: float, start: int, goal: int, regions: Regions) -> Ints:
    """The cells along the route between two."""
    ends = zip(regions.of_cell[[start, goal]].tolist(), centres(world.floors, np.array([start, goal])))
    corners, cells = world.route(radius, next(ends), next(ends), 0, regions).points, [start]
    along = distances_along(corners)
    stations = np.arange(0, along[-1], world.floors.cell / 2)
    for x, y in zip(*(np.interp(stations, along, axis) for axis in corners.T)):
        point = np.array([[x, y, world.floors.heights[cells[-1]]]])
        cells.append(int(cells_near(world.floors, world.walls, point, 1.0)[0]))
    return np.array(cells)


def _least_trouble(
    world: World, causes: BlockerCauses, regions: Regions, start: int, goals: Ints
) -> tuple[float, list[Floats]]:
    """Dijkstra's search over islands. Returns the probes that lead from the start's to a goal's, if any do."""
    limits, islands = world.limits, regions.islands
    order = np.argsort(islands, kind="stable")
    ranked, wanted = islands[order], set(np.unique(islands[regions.of_cell[goals]]).tolist())
    here, there = centres(world.floors, np.array([start, middle_cell(world, goals)]))[:, :2]
    waiting: list[tuple[float, int, int, list[Floats]]] = [(0.0, int(islands[regions.of_cell[start]]), -1, [])]
    done: set[int] = set()
    while waiting and len(done) < _MOST_ISLANDS:
        trouble, island, _, way = heapq.heappop(waiting)
        if island in wanted:
            return trouble, way
        if island in done:
            continue
        done.add(island)
        own = order[np.searchsorted(ranked, island) : np.searchsorted(ranked, island, "right")]
        rules = float(limits.step), float(limits.headroom), math.tan(math.radians(limits.slope))
        probes = cast_probes(world.ground, world.owners, world.floors, world.walls, regions, own, *rules)
        if not len(probes):
            continue
        points = probes[:, X : Y + 1]
        detours = np.hypot(*(points - here).T) + np.hypot(*(points - there).T) - math.dist(here, there)
        troubles = trouble + causes.troubles(probes, way[-1] if way else None) + _DETOUR * detours / (1 + 9 * len(way))
        best = np.argsort(troubles, kind="stable")
        for row in best[np.unique(probes[best, ISLAND], return_index=True)[1]].tolist():
            heapq.heappush(waiting, (float(troubles[row]), int(probes[row, ISLAND]), island, [*way, probes[row]]))
    return math.inf, []


def _narrowest(world: World, radius: float, start: int, goals: Ints) -> Floats | None:
    """The tightest point on the way that a thin body would take, if it has one."""
    thin = world.regions(min(_THIN, radius))
    goals = goals[thin.islands[thin.of_cell[goals]] == thin.islands[thin.of_cell[start]]]
    if not len(goals):
        return None
    # The route brushes every corner, so the place is the middle of the stretch where no room is found nearby either.
    roomy = _walked(world, min(_THIN, radius), start, middle_cell(world, goals), thin)
    for _ in range(math.ceil(radius / world.floors.cell) + 1):
        around = np.column_stack([roomy, world.floors.links[roomy]])
        roomy = around[np.arange(len(roomy)), np.where(around >= 0, world.walls.clearance[around], 0).argmax(axis=1)]
    tight = roomy[world.walls.clearance[roomy] == world.walls.clearance[roomy].min()]
    return np.asarray(centres(world.floors, tight[len(tight) // 2][None])[0])


def _out_of_reach(world: World, causes: BlockerCauses, start: int, goal: int) -> str:
    ends = centres(world.floors, np.array([start, goal]))
    name, rise = causes.floor_name(ends[1]), ends[1, 2] - ends[0, 2]
    if abs(rise) > world.limits.step:
        way = "higher" if rise > 0 else "lower"
        cause = f"lies {abs(rise):.1f} m {way}, and nothing leads to it. Add stairs or a ramp"
    else:
        cause = "is not joined to theirs. Add floor between them"
    return f"The floor{of_object(name)} at {causes.place(ends[1])} {cause}, or move a place{or_leave_out(name)}"


def _closed_way(world: World, radius: float, start: int, goals: Ints, ground: LabelCosts, shut: frozenset[int]) -> str:
    """Name the first closed region on the way that crosses the least of them, unless some way is open."""
    now = world.passable(radius, tuple(cost for _, cost in ground), shut)
    if (now.islands[now.of_cell[goals]] == now.islands[now.of_cell[start]]).any():
        return ""
    causes = BlockerCauses(world, radius)
    closed = np.isinf(now.costs)
    priced = world.regions(radius)._replace(costs=np.where(closed, _DEAR, 1.0), plain=False)
    cells = _walked(world, radius, start, middle_cell(world, goals), priced)
    cells = cells[now.of_cell[cells] >= 0]
    entering = closed[now.of_cell[cells]] & ~np.minimum.accumulate(closed[now.of_cell[cells]])
    if not entering.any():
        return ""
    region, point = now.of_cell[cells[entering][0]], centres(world.floors, cells[entering])[0]
    for rest in sorted(shut):
        if region in world.covered(radius, rest):
            thing = world.movers[world.rests[rest].mover].thing
            cause = "is shut. Give it `opens_for` or `opens_on`, or have someone `open` it"
            cause = cause if thing.door else "blocks the way. Move it"
            return f"'{thing.name}' at {causes.place(point)} {cause}{or_leave_out(thing.object)}"
    name = causes.floor_name(point)
    return (
        f"Every way enters ground that is forbidden to it ('{ground[now.labels[region]][0].name}'), "
        f"{f'on {name!r} ' if name else ''}at {causes.place(point)}. Move a place, add a crossing with a later "
        "label, or give that ground a cost."
    )
