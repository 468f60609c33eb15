"""How far each walker still has to go, measured over the floor as it will be walked."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import double, kernel
from ...world.navmesh.floors import Floors, find_sorted, sweep
from ...world.navmesh.walls import Walls
from ...world.places.areas import depth_in
from ..agent_arrays import MOST_WAYPOINTS, Journeys, Motion
from .path_following import pace_on

_STRIDE, _FINEST = 0.25, 0.01


@kernel
def survey_routes(
    agents: Ints, speeds: Floats, floors: Floors, walls: Walls, shapes: Floats, cells: Ints, motion: Motion,
    journeys: Journeys,
) -> Floats:  # fmt: skip
    """Return (agents, 2): the metres until each enters the area of `shapes[0]` and its `cells`, and those after that.

    The first are of level floor: a metre of stairs counts for as many as take as long.
    """
    found = np.zeros((len(agents), 2))
    for row in range(len(agents)):
        agent, stride = agents[row], _STRIDE
        x, y, cell = double(motion.position[agent, 0]), double(motion.position[agent, 1]), int(motion.cell[agent])
        for waypoint in range(journeys.current[agent], min(journeys.length[agent], MOST_WAYPOINTS)):
            ahead_x, ahead_y = journeys.waypoints[agent, waypoint, 0] - x, journeys.waypoints[agent, waypoint, 1] - y
            left = math.hypot(ahead_x, ahead_y) + 1e-9
            ahead_x, ahead_y = ahead_x / left, ahead_y / left
            while left > 0 and stride > _FINEST:
                move = min(stride, left)
                to_x, to_y = x + move * ahead_x, y + move * ahead_y
                # A route may cut a corner that the floor has not. Its shape alone then tells where the area is.
                reached = sweep(floors, cell, x, y, to_x, to_y) if cell >= 0 else -1
                if depth_in(shapes, 0, to_x, to_y) >= 0 and (
                    reached < 0 or find_sorted(cells, 0, len(cells), reached) >= 0
                ):
                    stride /= 2
                    continue
                pace = pace_on(floors, walls, cell, x, y, ahead_x, ahead_y, speeds[row]) if cell >= 0 else 1
                found[row, 0] += move / pace
                x, y, cell, left = to_x, to_y, reached, left - move
            found[row, 1] += left
            x, y = x + left * ahead_x, y + left * ahead_y
    return found
