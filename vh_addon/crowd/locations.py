"""Locations: the connected patches of ground that share a label."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints
from ..world.floors import centres, flood
from ..world.routes import goal_region
from ..world.search import EVERYWHERE, Field, search
from .wayfinding import footholds

if TYPE_CHECKING:
    from .crowd import Crowd

_INSET = 0.3  # metres
_MOST_FIELDS = 64


class Locations:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd = crowd
        self._patches: dict[str, tuple[Ints, Ints]] = {}
        self._fields: dict[object, tuple[Field, Ints, Ints] | None] = {}

    def _of(self, label: str) -> tuple[Ints, Ints]:
        """The label's cells, sorted, and the patch of each."""
        if label not in self._patches:
            world = self._crowd.world
            cells = np.flatnonzero(world.labels == [each.name for each in self._crowd.shot.ground].index(label))
            self._patches[label] = cells, flood(world.floors, cells, cells, math.inf)[0]
        return self._patches[label]

    def under(self, agents: Ints, label: str) -> Ints:
        """The patch of this label that each stands on, or -1."""
        (cells, patches), own = self._of(label), self._crowd.motion.cell[agents]
        if not len(cells):
            return np.full(len(agents), -1)
        index = np.minimum(np.searchsorted(cells, own), len(cells) - 1)
        return np.where(cells[index] == own, patches[index], -1)

    def nearest(self, agents: Ints, label: str, barring: Ints) -> Floats:
        """(agents, 3): the point of the label with the cheapest way to it, on another patch than `barring`, or NaN."""
        crowd, world = self._crowd, self._crowd.world
        points, kinds = np.full((len(agents), 3), np.nan), crowd.ways.of_agent[agents]
        for kind, barred in sorted(set(zip(kinds.tolist(), barring.tolist()))):
            rows, regions = np.flatnonzero((kinds == kind) & (barring == barred)), crowd.ways.accesses[kind].now
            if (found := self._field(label, kind, barred)) is None:
                continue
            field, seeds, cells = found
            some = agents[rows]
            starts, at = footholds(world.floors, world.walls, regions, crowd.motion.cell[some], crowd.position[some])
            ends = np.array([goal_region(field, start) for start in starts.tolist()])
            rows, at, ends = rows[ends >= 0], at[ends >= 0], ends[ends >= 0]
            high, low = regions.bounds[ends, :2], regions.bounds[ends, 2:]
            inset = np.minimum((high - low) / 2, _INSET)
            points[rows, :2] = np.clip(at, low + inset, high - inset)
            points[rows, 2] = centres(world.floors, cells[np.searchsorted(seeds, ends)])[:, 2]
        return points

    def _field(self, label: str, kind: int, barred: int) -> tuple[Field, Ints, Ints] | None:
        """The ways to the label, the regions where they end, and a cell of each."""
        access = self._crowd.ways.accesses[kind]
        key, regions = (label, kind, access.shut, barred), access.now
        if key not in self._fields:
            if len(self._fields) >= _MOST_FIELDS:
                del self._fields[next(iter(self._fields))]
            cells, patches = self._of(label)
            cells = cells[(patches != barred) & (regions.of_cell[cells] >= 0)]
            seeds, first = np.unique(regions.of_cell[cells], return_index=True)
            middles = (regions.bounds[seeds, :2] + regions.bounds[seeds, 2:]).astype(np.float64) / 2
            size = self._crowd.world.floors.cell
            self._fields[key] = (
                (search(regions, size, seeds, middles, EVERYWHERE), seeds, cells[first]) if len(seeds) else None
            )
        return self._fields[key]
