"""Moves a taut route off its corners, by a different amount for each walker, so that a crowd fans out."""

import math

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner
from ..navmesh.floors import Floors, sweep
from ..navmesh.regions import Regions, cell_in, sight
from ..navmesh.walls import CLEARANCE_UNIT, WALL_RANGE, Walls
from .costs import cost_of, line_cost

_STEP = 0.05
_IN_THE_OPEN = round(WALL_RANGE / CLEARANCE_UNIT)
_ROOMY = round(0.5 / CLEARANCE_UNIT)
_JAGGED = 2  # cells; how far a slanted edge strays
_LEAST_FRACTION = 0.12
_OFF_THE_EDGE = 0.8  # of the way across to dearer ground


@inner
def _is_at_edge(floors: Floors, regions: Regions, region: int, x: float, y: float) -> bool:
    """Whether ground of another cost is within a few cells of a point."""
    cell, pitch = cell_in(floors, regions, region, x, y), 1.5 * floors.cell
    for probe in range(49 if cell >= 0 else 0):
        beside = sweep(floors, cell, x, y, x + (probe % 7 - 3) * pitch, y + (probe // 7 - 3) * pitch)
        other = regions.of_cell[beside] if beside >= 0 else -1
        if other >= 0 and regions.costs[other] != regions.costs[region]:
            return True
    return False


@inner
def _free_paces(
    floors: Floors, walls: Walls, regions: Regions, region: int, x: float, y: float, step_x: float, step_y: float,
    most: int, at_edge: bool,
) -> float:  # fmt: skip
    """How many steps out from a corner there is room for."""
    room, paces, cost = 0, 0, regions.costs[region]
    for pace in range(most + 1):
        to_x, to_y = x + step_x * pace, y + step_y * pace
        reached = sight(regions, region, x, y, to_x, to_y)
        cell = cell_in(floors, regions, reached, to_x, to_y) if reached >= 0 else -1
        if cell < 0 or (regions.costs[reached] > cost and pace * _STEP > _JAGGED * floors.cell):
            return paces * (1.0 if regions.plain else _OFF_THE_EDGE)
        clearance = walls.clearance[cell]
        # A corner in the open is only a trace of the regions' shapes, with nothing to keep clear of.
        if pace == 0 and clearance == _IN_THE_OPEN and not at_edge:
            break
        if clearance < (min(room, _ROOMY) if at_edge else room):
            break
        room, paces, cost = clearance, pace, regions.costs[reached]
    return float(paces)


@inner
def _is_clear(regions: Regions, taut: Floats, taut_owners: Ints, points: Floats, owners: Ints, leg: int) -> bool:
    """Whether an offset leg can be walked, over ground no dearer than the taut one's."""
    x, y, to_x, to_y = points[leg, 0], points[leg, 1], points[leg + 1, 0], points[leg + 1, 1]
    reached, cost = line_cost(regions, owners[leg], x, y, to_x, to_y)
    if regions.plain or reached != owners[leg + 1]:
        return reached == owners[leg + 1]
    ax, ay, bx, by = taut[leg, 0], taut[leg, 1], taut[leg + 1, 0], taut[leg + 1, 1]
    before = line_cost(regions, taut_owners[leg], ax, ay, bx, by)[1]
    rate, length = before / (math.hypot(bx - ax, by - ay) + 1e-9), math.hypot(to_x - x, to_y - y)
    moved = math.hypot(x - ax, y - ay) + math.hypot(to_x - bx, to_y - by)
    ends = max(cost_of(regions, owners[leg]), cost_of(regions, owners[leg + 1]))
    return cost <= min(1.02 * max(rate, regions.cheapest) * length, 1.1 * before + moved * ends) + 1e-3


@inner
def offset_corners(
    floors: Floors, walls: Walls, regions: Regions, taut: Floats, taut_owners: Ints, margin: float, fraction: float,
    points: Floats, owners: Ints,
) -> None:  # fmt: skip
    """Move `points`, a copy of `taut`, out by a `fraction` of the room there, up to `margin`, while legs stay clear."""
    last, first_turn = len(points) - 1, 0.0
    for corner in range(1, last):
        x, y, region = taut[corner, 0], taut[corner, 1], taut_owners[corner]
        out_x = out_y = 0.0
        for other in (corner - 1, corner + 1):
            length = math.hypot(x - taut[other, 0], y - taut[other, 1]) + 1e-9
            out_x, out_y = out_x + (x - taut[other, 0]) / length, out_y + (y - taut[other, 1]) / length
        scale = _STEP / (math.hypot(out_x, out_y) + 1e-9)
        to_ends = min(math.hypot(x - taut[0, 0], y - taut[0, 1]), math.hypot(x - taut[last, 0], y - taut[last, 1]))
        most = int(min(margin, 0.3 * to_ends) / _STEP)
        at_edge = not regions.plain and _is_at_edge(floors, regions, region, x, y)
        paces = _free_paces(floors, walls, regions, region, x, y, out_x * scale, out_y * scale, most, at_edge)
        turn = out_x * (y - taut[corner - 1, 1]) - out_y * (x - taut[corner - 1, 0]) if at_edge else 0.0
        first_turn = first_turn or turn
        # Who swings wide of one side of a crosswalk keeps close to the other, or all would meet in its middle.
        own = min(1 + _LEAST_FRACTION - fraction, 1.0) if turn * first_turn < 0 else fraction
        to_x, to_y = x + out_x * scale * paces * own, y + out_y * scale * paces * own
        points[corner, 0], points[corner, 1], owners[corner] = to_x, to_y, sight(regions, region, x, y, to_x, to_y)
    for attempt in range(6):
        clear = True
        for leg in range(last):
            if _is_clear(regions, taut, taut_owners, points, owners, leg):
                continue
            clear = False
            for corner in range(max(leg, 1), min(leg + 2, last)):
                x, y, keep = taut[corner, 0], taut[corner, 1], 0.5 if attempt < 3 else 0.0
                to_x, to_y = x + keep * (points[corner, 0] - x), y + keep * (points[corner, 1] - y)
                points[corner, 0], points[corner, 1] = to_x, to_y
                owners[corner] = sight(regions, taut_owners[corner], x, y, to_x, to_y)
        if clear:
            break
