"""The floors that people use, parted into storeys that do not hide each other, as pictures and outlines."""

import base64
import math
import struct
import zlib

import numpy as np

from ...base.arrays import Floats, Ints
from ...take.model import Take
from ...world.navmesh.floors import cells_within, centres
from ...world.navmesh.nearest_floor import cells_near

_MOST_STOREYS = 12
_MOST_PIXELS = 1000  # along a side
_MOST_WALLS = 20_000
_UNDER_FLOOR = 0.5  # metres below a floor at which its storey starts
_SHADES = np.linspace((40, 46, 58, 255), (74, 84, 102, 255), 24)  # from the lowest floor to the highest


class Storeys:
    def __init__(self, take: Take, visited: Floats) -> None:
        """`visited` is (n, 3): some of the points where people were. The plan covers those, with a margin."""
        self._world = world = take.world
        margin = max(6.0, 0.1 * float(np.ptp(visited[:, :2], axis=0).max()))
        low, high = visited[:, :2].min(axis=0) - margin, visited[:, :2].max(axis=0) + margin
        cells = self._used(take, cells_within(world.floors, low, high), visited)
        self._points = centres(world.floors, cells) if len(cells) else visited
        ends = np.vstack([self._points.min(axis=0), self._points.max(axis=0), visited])[:, :2]
        self.low, self.high = ends.min(axis=0) - world.floors.cell / 2, ends.max(axis=0) + world.floors.cell / 2
        self.cuts = _cuts(world.floors.stacks[cells], world.floors.heights[cells])
        self._cells = cells

    def _used(self, take: Take, cells: Ints, visited: Floats) -> Ints:
        """Roofs, table tops and the insides of boxes are floor too, but nobody is on them."""
        floors, radius = self._world.floors, min(group.radius for group in take.shot.groups)
        regions = self._world.regions(radius)
        islands = np.append(regions.islands, -1)[regions.of_cell]
        stood = cells_near(floors, self._world.walls, visited.astype(np.float64), 1.0)
        used = np.append(np.isin(islands, np.setdiff1d(islands[stood[stood >= 0]], [-1])), False)
        for _ in range(math.ceil(1.5 * radius / floors.cell) + 1):  # out to the walls
            edge = cells[~used[cells]]
            used[edge] = used[floors.links[edge]].any(axis=1)
        return cells[used[cells]]

    def of(self, heights: Floats) -> Ints:
        return np.searchsorted(self.cuts, heights)

    def drawings(self) -> list[dict[str, object]]:
        """From the lowest up. Lengths are from the plan's low corner."""
        cell, heights = self._world.floors.cell, self._points[:, 2]
        pixel = cell * math.ceil((self.high - self.low).max() / cell / _MOST_PIXELS)
        columns, rows = ((self._points[:, :2] - self.low) / pixel).astype(int).T
        shades = 1 + np.rint((heights - heights.min()) / max(np.ptp(heights), 2) * (len(_SHADES) - 1)).astype(int)
        walls, storeys, drawn = self._walls(), self.of(heights), []
        for storey in range(len(self.cuts) + 1):
            own, image = storeys == storey, np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
            image[rows[own], columns[own]] = shades[own]
            ends = walls[self.of(walls[..., 2].mean(axis=1)) == storey, :, :2] - self.low
            height = round(float(np.median(heights[own]) + self._world.origin[2]), 1)
            floor = picture(image, np.vstack([np.zeros(4), _SHADES]), pixel)
            drawn.append({"height": height, "floor": floor, "walls": np.rint(100 * ends).astype(int).ravel().tolist()})
        return drawn

    def _walls(self) -> Floats:
        """(n, 2, 3): the longest of those that bound the floors in use."""
        walls = self._world.walls.ends.reshape(-1, 2, 3).astype(np.float64)
        is_within = (walls[..., :2].max(axis=1) > self.low - 0.2) & (walls[..., :2].min(axis=1) < self.high + 0.2)
        walls = walls[is_within.all(axis=1)]
        walls = walls[np.argsort(-np.linalg.norm(walls[:, 1] - walls[:, 0], axis=1), kind="stable")[:_MOST_WALLS]]
        # A long wall may leave the plan, so it is judged by its nearest point to the middle of that.
        along = walls[:, 1] - walls[:, 0]
        lengths = np.hypot(along[:, 0], along[:, 1])[:, None] + 1e-9
        to_middle = (self.low + self.high) / 2 - walls[:, 0, :2]
        fractions = (to_middle * along[:, :2]).sum(axis=1, keepdims=True) / lengths**2
        points, across = walls[:, 0] + fractions.clip(0.1, 0.9) * along, along[:, [1, 0, 2]] * (1, -1, 0) / lengths
        floors = self._world.floors
        sides = [cells_near(floors, self._world.walls, points + way * floors.cell * across, 0.5) for way in (-2, 2)]
        return walls[np.isin(sides, self._cells).any(axis=0)]


def _cuts(stacks: Ints, heights: Floats) -> Floats:
    """The fewest heights that part every floor from the one right above it. A stack's cells come lowest first."""
    over = np.flatnonzero(stacks[1:] == stacks[:-1])
    lower, upper, cuts = heights[over], heights[over + 1], list[float]()
    while len(upper) and len(cuts) < _MOST_STOREYS - 1:
        first = upper.argmin()
        cuts.append(max(upper[first] - _UNDER_FLOOR, (upper[first] + lower[first]) / 2))
        lower, upper = lower[lower >= cuts[-1]], upper[lower >= cuts[-1]]
    return np.array(cuts)


def picture(image: Ints, palette: Floats, pixel: float) -> dict[str, object]:
    """A PNG of indices into RGBA bytes, with its first row at the top, and its size in metres."""
    colours, (rows, columns) = np.rint(palette).astype(np.uint8), image.shape
    chunks = {
        b"IHDR": struct.pack(">2I5B", columns, rows, 8, 3, 0, 0, 0),
        b"PLTE": colours[:, :3].tobytes(),
        b"tRNS": colours[:, 3].tobytes(),
        b"IDAT": zlib.compress(np.pad(image.astype(np.uint8), ((0, 0), (1, 0))).tobytes()),
        b"IEND": b"",
    }
    data = b"\x89PNG\r\n\x1a\n" + b"".join(
        len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4) for name, body in chunks.items()
    )
    return {"url": f"data:image/png;base64,{base64.b64encode(data).decode()}", "size": [columns * pixel, rows * pixel]}
