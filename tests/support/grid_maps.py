"""Moving AI grid maps as sets with 1 m cells."""

import numpy as np

from vh_addon.base.progress import finish
from vh_addon.shot.model import Shot
from vh_addon.world.build import build_world
from vh_addon.world.geometry.soup import join
from vh_addon.world.navmesh.floors import cells_within, centres

RADIUS = 0.22
MARGIN = 0.3


def grid_soup(free):
    """A floor, and a 3 m wall without thickness between each free cell and a blocked one."""
    rows, columns = free.shape
    padded = np.pad(free, 1)
    quads = [[(0, 0, 0), (columns, 0, 0), (columns, rows, 0), (0, rows, 0)]]
    for y, x in np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1]):
        quads.append([(x, y, 0), (x, y + 1, 0), (x, y + 1, 3), (x, y, 3)])
    for y, x in np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1]):
        quads.append([(x, y, 0), (x + 1, y, 0), (x + 1, y, 3), (x, y, 3)])
    return join([("map", np.array(quads, float)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3))])


def grid_world(free):
    return finish(build_world(grid_soup(free), Shot(())))


def read_map(path):
    return np.array([[mark in ".G" for mark in row] for row in path.read_text().splitlines()[4:] if row])


def read_scenarios(path):
    """Rows of start x, y, goal x, y, optimal length."""
    lines = path.with_suffix(".map.scen").read_text().splitlines()[1:]
    return np.array([line.split()[4:9] for line in lines if line.strip()], float)


def locate(world, x, y):
    """The (region, point) of a map cell's centre."""
    point = np.array([x + 0.5, y + 0.5]) - world.origin[:2]
    cells = cells_within(world.floors, point, point)
    nearest = cells[np.linalg.norm(centres(world.floors, cells)[:, :2] - point, axis=1).argmin()]
    return world.regions(RADIUS).of_cell[nearest], point


def length(route):
    return np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum()
