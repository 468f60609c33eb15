"""Lines, marks and surfaces, set down on the floor."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...jit.kernel import in_place, kernel
from ...shot.places import Line, Marks, Surface
from ..geometry.soup import points_of
from ..model import World
from ..navmesh.face_values import cells_in_tiles, sample_faces, sort_faces
from ..navmesh.floors import Floors, centres, grid_position, stack_range, sweep
from ..navmesh.nearest_floor import SAME_LEVEL, cell_near, cells_near, roomy_cell_near
from ..navmesh.outline import fraction_along
from ..navmesh.walls import CLEARANCE_UNIT, Walls

_SPACING = 0.25
_LINE_REACH = 1.0  # how far beyond a line's edge its floor is looked for
_MARK_REACH = 1.0
_SURFACE_REACH = 0.9  # above and below; less than half a storey
_SAME_FLOOR = 0.5
_LONGEST_LINE = 100_000.0


class FloorPath(NamedTuple):
    points: Floats  # (n, 3); a loop's last repeats its first
    cells: Ints  # the walkable cell nearest to each
    lengths: Floats  # metres from the first point, as seen from above
    loop: bool
    width: float


class FloorMarks(NamedTuple):
    points: Floats  # (n, 3)
    cells: Ints
    facings: Floats  # radians, or NaN

    def at(self, chosen: Ints | Flags) -> "FloorMarks":
        """Return some of the marks."""
        return FloorMarks(self.points[chosen], self.cells[chosen], self.facings[chosen])


def line_of(world: World, place: Line) -> FloorPath:
    """Set a line down on the floor, in metres from the world's origin."""
    drawn = points_of(place, world.scenery) - world.origin
    loop = place.loop or bool(place.object and world.scenery.curves[place.name].loop)
    if loop:
        drawn = np.concatenate([drawn, drawn[:1]])
    along = distances_along(drawn)
    if not 1e-6 < along[-1] <= _LONGEST_LINE:
        raise InputError(
            f"{place.origin}: line '{place.name}' is {along[-1]:,.0f} m long, seen from above. Give it points that lie "
            f"apart, and keep it under {_LONGEST_LINE:,.0f} m."
        )
    stations = np.linspace(0, along[-1], math.ceil(along[-1] / _SPACING) + 1 + loop)
    points = np.column_stack([np.interp(stations, along, axis) for axis in drawn.T])
    cells = _follow_floor(world.floors, world.walls, points, place.width / 2 + _LINE_REACH)
    found = np.flatnonzero(cells >= 0)
    if not len(found):
        raise InputError(f"{place.origin}: line '{place.name}' does not pass over any floor. Move it onto the set.")
    cells = cells[found[np.round(np.interp(np.arange(len(cells)), found, np.arange(len(found)))).astype(int)]]
    if loop:
        cells[-1] = cells[0]
    points[:, 2] = world.floors.heights[cells]
    return FloorPath(points, cells, distances_along(points), loop, float(place.width))


def distances_along(points: Floats) -> Floats:
    """Return the metres from the first of (n, 2 or 3) points to each, along the line through them, seen from above."""
    return np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))


@kernel
def _follow_floor(floors: Floors, walls: Walls, points: Floats, reach: float) -> Ints:
    """A cell for each point, or -1. The line keeps to the floor that it is on, unless it is drawn on one above."""
    cells, before = np.empty(len(points), np.int64), -1
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        cell = cell_near(floors, walls, x, y, z, reach)
        if before >= 0 and cell >= 0:
            column, row = grid_position(floors, before)
            walked = sweep(floors, before, (column + 0.5) * floors.cell, (row + 0.5) * floors.cell, x, y)
            height = floors.heights[cell]
            drawn_above = abs(height - z) <= _SAME_FLOOR and height > floors.heights[walked] + SAME_LEVEL
            if walked >= 0 and walls.clearance[walked] > 0 and not drawn_above:
                cell = walked
        cells[point] = before = cell
    return cells


def spots_along(world: World, path: FloorPath, spacing: float) -> FloorMarks:
    """Make marks, from the world's origin, about every `spacing` metres where a path is over floor, facing along it."""
    stations = np.linspace(0, path.lengths[-1], math.ceil(path.lengths[-1] / spacing) + 1)
    points = np.column_stack([np.interp(stations, path.lengths, axis) for axis in path.points.T])
    cells = cells_near(world.floors, world.walls, points, 0.0)
    points[:, 2] = world.floors.heights[cells]
    legs = np.searchsorted(path.lengths[1:-1], stations, "right")
    x, y, _ = np.diff(path.points, axis=0)[legs].T
    return FloorMarks(points, cells, np.arctan2(y, x)).at(cells >= 0)


@kernel
def headings_near(path: FloorPath, points: Floats) -> Floats:
    """Return the path's heading, in radians, where it is nearest to each of (n, 3) points from the world's origin."""
    headings, line = np.empty(len(points)), path.points
    for point in range(len(points)):
        best, least, leg = 0, math.inf, 0
        while leg < len(line) - 1:
            apart = math.hypot(line[leg, 0] - points[point, 0], line[leg, 1] - points[point, 1])
            if apart + abs(line[leg, 2] - points[point, 2]) < least:
                best, least = leg, apart + abs(line[leg, 2] - points[point, 2])
            leg += 1 + int(max(apart - least, 0.0) / _SPACING)  # those in between cannot be nearer
        headings[point] = math.atan2(line[best + 1, 1] - line[best, 1], line[best + 1, 0] - line[best, 0])
    return headings


def marks_of(world: World, place: Marks, radius: float) -> FloorMarks:
    """Set each mark down on the nearest floor that a body of this radius fits on, in metres from the world's origin."""
    floors, points = world.floors, points_of(place, world.scenery) - world.origin
    cells = _settle(floors, world.walls, points, round(radius / CLEARANCE_UNIT))
    if (cells < 0).any():
        first, others = int(cells.argmin()), np.count_nonzero(cells < 0) - 1
        x, y, z = points[first] + world.origin
        raise InputError(
            f"{place.origin}: mark {first + 1} of place '{place.name}', at ({x:.2f}, {y:.2f}, {z:.2f}), has no floor "
            f"within {_MARK_REACH:g} m that a person fits on{f', nor have {others} more' if others else ''}. Move it "
            "onto open floor."
        )
    middles = centres(floors, cells)
    moved = np.abs(middles - points)[:, :2].max(axis=1) > floors.cell / 2
    points[moved], points[:, 2] = middles[moved], middles[:, 2]
    if isinstance(place.facing, tuple):
        x, y, _ = (place.facing - world.origin - points).T
        return FloorMarks(points, cells, np.arctan2(y, x))
    facing = math.nan if place.facing is None else math.radians(place.facing)
    return FloorMarks(points, cells, np.full(len(cells), facing))


@kernel
def _settle(floors: Floors, walls: Walls, points: Floats, clearance: int) -> Ints:
    cells = np.empty(len(points), np.int64)
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        cell = cell_near(floors, walls, x, y, z, _MARK_REACH)
        if cell >= 0 and walls.clearance[cell] < clearance:
            level = z if abs(floors.heights[cell] - z) <= SAME_LEVEL else floors.heights[cell]
            cell = roomy_cell_near(floors, walls, x, y, level, _MARK_REACH, clearance, _MARK_REACH)
        cells[point] = cell
    return cells


def cells_along(world: World, starts: Floats, ends: Floats, cells: Ints, reach: float) -> Ints:
    """Return walkable cells, sorted, within `reach` metres of segments from the world's origin, on `cells`' levels."""
    held = np.zeros(len(world.floors.heights), np.bool_)
    _hold_cells(world.floors, world.walls, starts, ends, cells, float(reach), held)
    return np.flatnonzero(held)


@in_place
def _hold_cells(
    floors: Floors, walls: Walls, starts: Floats, ends: Floats, cells: Ints, reach: float, held: Flags
) -> None:
    size = floors.cell
    for segment in range(len(starts)):
        ax, ay, bx, by = starts[segment, 0], starts[segment, 1], ends[segment, 0], ends[segment, 1]
        own = cells[segment]
        own_column, own_row = grid_position(floors, own)
        near, far = math.floor((min(ay, by) - reach) / size), math.floor((max(ay, by) + reach) / size)
        left, right = math.floor((min(ax, bx) - reach) / size), math.floor((max(ax, bx) + reach) / size)
        for row in range(near, far + 1):
            for column in range(left, right + 1):
                x, y = (column + 0.5) * size, (row + 0.5) * size
                fraction = fraction_along(x, y, ax, ay, bx, by)
                if (ax + fraction * (bx - ax) - x) ** 2 + (ay + fraction * (by - ay) - y) ** 2 > reach * reach:
                    continue
                first, last = stack_range(floors, column, row)
                for cell in range(first, last):
                    if not held[cell] and walls.clearance[cell] > 0:
                        held[cell] = abs(floors.heights[cell] - floors.heights[own]) <= _SAME_FLOOR or cell == sweep(
                            floors, own, (own_column + 0.5) * size, (own_row + 0.5) * size, x, y
                        )


def surface_of(world: World, place: Surface) -> tuple[Ints, Floats]:
    """Return the walkable cells at a surface's faces, sorted, and their weights, which are above 0."""
    points = points_of(place, world.scenery) - world.origin
    faces = sort_faces(world.floors, points.reshape(-1, 3, 3))
    cells = cells_in_tiles(world.floors, faces)
    cells = cells[world.walls.clearance[cells] > 0]
    values = np.ascontiguousarray(world.scenery.patches[place.name].weights, np.float64)
    weights = sample_faces(faces, values, centres(world.floors, cells), _SURFACE_REACH)
    return cells[weights > 1e-6], weights[weights > 1e-6]
