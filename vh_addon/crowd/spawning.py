"""Where each group's people stand on the first frame."""

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..shot.model import Group, Shot
from ..shot.places import Disc
from ..world.areas import Area, depths, find_area, on_low_prop
from ..world.build import World
from ..world.floors import centres
from ..world.spread import pick_apart, scatter
from .goals import goal_area

_SPACINGS = (2.4, 1.7, 1.25, 0.95, 0.75, 0.6)
_ELBOW_ROOM = 0.02


def spawn(shot: Shot, world: World) -> tuple[Floats, Ints]:
    """Everyone's position and cell, group after group. Raises one error for all groups that cannot be placed."""
    placed: dict[int, tuple[Floats, Ints]] = {}
    taken = np.empty((0, 4))
    mistakes: list[str] = []
    # Those with one exact spot have no choice, so they go first.
    for number, group in sorted(enumerate(shot.groups), key=lambda pair: not _is_exact(pair[1], world)):
        if not group.count:
            continue
        try:
            placed[number] = points, _ = _spawn_group(group, shot.seed, world, taken)
            taken = np.concatenate([taken, np.insert(points, 3, group.radius, axis=1)])
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
    positions, cells = zip(*(placed[number] for number in sorted(placed)))
    return np.concatenate(positions), np.concatenate(cells)


def _is_exact(group: Group, world: World) -> bool:
    return isinstance(group.spawn, Disc) and group.spawn.radius < world.floors.cell


def _spawn_group(group: Group, seed: int, world: World, taken: Floats) -> tuple[Floats, Ints]:
    area = find_area(world, group.spawn, group.radius)
    cells = _usable_cells(group, area, world)
    if _is_exact(group, world):
        cells = cells[[np.linalg.norm(centres(world.floors, cells)[:, :2] - area.shape[:2], axis=1).argmin()]]
        points = np.array([[*area.shape[:2], world.floors.heights[cells[0]]]])
    else:
        raised = on_low_prop(world, area, cells)
        cells, points = scatter(
            world, cells if raised.all() else cells[~raised], group.radius, group.count, seed, group.name
        )
        inside = depths(area.shape, points) >= 0
        cells, points = cells[inside], points[inside]
    closest = 2 * group.radius + _ELBOW_ROOM
    spacings = np.array([*(spacing for spacing in _SPACINGS if spacing > closest), closest])
    picked = pick_apart(points, spacings, group.count, taken, group.radius)
    if len(picked) < group.count:  # rows hold more than a random scatter does
        order = np.lexsort(centres(world.floors, cells).T)
        rows = order[pick_apart(points[order], spacings[-1:], group.count, taken, group.radius)]
        picked = max(picked, rows, key=len)
    if len(picked) < group.count:
        raise InputError(
            f"{group.origin}: spawn place '{group.spawn.name}' is too small: it has room for {len(picked)} of the "
            f"{group.count} in group '{group.name}'. Enlarge the place, or lower the count."
        )
    return points[picked], cells[picked]


def _usable_cells(group: Group, area: Area, world: World) -> Ints:
    """The area's cells on one connected floor that leads to the goal, which leaves out props' insides and tops."""
    regions = world.regions(group.radius)
    cells = area.cells[regions.of_cell[area.cells] >= 0]
    if group.goal:
        ends = regions.of_cell[goal_area(world, group.goal, group.radius).cells]
        cells = cells[np.isin(regions.islands[regions.of_cell[cells]], regions.islands[ends[ends >= 0]])]
        if not len(cells):
            limits = world.limits
            cropped = ", or a place on the way, as this set is only read near its places" if world.cropped else ""
            raise InputError(
                f"{group.origin}: group '{group.name}' cannot reach its goal: no route leads from "
                f"'{group.spawn.name}' to '{group.goal.name}'. Move a place, or add a door, ramp or stairs{cropped}. "
                f"A way must be {2 * group.radius + world.floors.cell:.2f} m wide, with steps up to {limits.step:g} m, "
                f"slopes up to {limits.slope:g}° and {limits.headroom:g} m of head room; `floors` sets these limits."
            )
    islands = regions.islands[regions.of_cell[cells]]
    sizes = np.bincount(regions.islands, np.prod(regions.bounds[:, :2] - regions.bounds[:, 2:], axis=1))
    # Most of the place, but open ground outweighs the inside of a large prop.
    return cells[islands == (np.bincount(islands, minlength=len(sizes)) * np.sqrt(sizes)).argmax()]
