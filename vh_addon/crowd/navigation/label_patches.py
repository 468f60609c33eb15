"""Locations: the connected patches of ground that share a label."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.model import Shot
from ...world.model import World
from ...world.navmesh.floors import centres, flood
from ...world.routing.search import EVERYWHERE, FlowField, search
from ..agent_state import AgentState
from .nav_kernels import footholds
from .nav_query import NavQuery
from .set_bounds import check_routes

_INSET, _CLOSE = 0.3, 4.0  # metres
_MOST_FIELDS = 64


def _ends(field: FlowField, regions: Ints) -> Ints:
    """Where the field leads from each region, or -1."""
    while ((onward := np.where(regions >= 0, field.towards[regions], -1)) != regions).any():
        regions = onward
    return regions


class LabelPatches:
    def __init__(self, shot: Shot, world: World, state: AgentState, nav: NavQuery) -> None:
        self._world = world
        self._state = state
        self._nav = nav
        self._names = [each.name for each in shot.ground]
        self._patches: dict[str, tuple[Ints, Ints]] = {}
        self._fields: dict[object, tuple[FlowField, Ints, Ints] | None] = {}

    def _of(self, label: str) -> tuple[Ints, Ints]:
        """The label's cells, sorted, and the patch of each."""
        if label not in self._patches:
            world = self._world
            cells = np.flatnonzero(world.labels == self._names.index(label))
            self._patches[label] = cells, flood(world.floors, cells, cells, math.inf)[0]
        return self._patches[label]

    def is_on(self, agents: Ints, label: str) -> Flags:
        """Whether each stands on ground with this label."""
        return self._world.labels[self._state.motion.cell[agents]] == self._names.index(label)

    def under(self, agents: Ints, label: str) -> Ints:
        """Return the number of the label's patch that each stands on, or -1."""
        (cells, patches), own = self._of(label), self._state.motion.cell[agents]
        if not len(cells):
            return np.full(len(agents), -1)
        index = np.minimum(np.searchsorted(cells, own), len(cells) - 1)
        return np.where(cells[index] == own, patches[index], -1)

    def nearest(self, agents: Ints, label: str, barring: Ints) -> Floats:
        """Find the label's cheapest points, (agents, 3) from the world's origin, off the patches `barring`, or NaN."""
        state = self._state
        points, kinds = np.full((len(agents), 3), np.nan), self._nav.of_agent[agents]
        for kind, barred in sorted(set(zip(kinds.tolist(), barring.tolist()))):
            rows, access = np.flatnonzero((kinds == kind) & (barring == barred)), self._nav.accesses[kind]
            world, regions = access.world, access.now
            if (found := self._field(label, kind, barred)) is None:
                continue
            field, seeds, cells = found
            some = agents[rows]
            starts, at = footholds(world.floors, world.walls, regions, state.motion.cell[some], state.position[some])
            check_routes(world, regions, field, starts, seeds)
            ends = _ends(field, starts)
            high, low = regions.bounds[seeds, :2], regions.bounds[seeds, 2:]
            middles, inset = (high + low) / 2, np.minimum((high - low) / 2, _INSET)
            patches = self._of(label)[1][np.searchsorted(self._of(label)[0], cells)]
            for end in np.searchsorted(seeds, np.unique(ends[ends >= 0])).tolist():
                # The field knows only the middles of regions, so one close by may be nearer still.
                close = np.flatnonzero((patches == patches[end]) & (np.hypot(*(middles - middles[end]).T) < _CLOSE))
                bound = ends == seeds[end]
                tried = np.clip(at[bound, None], (low + inset)[close], (high - inset)[close])
                best = np.linalg.norm(tried - at[bound, None], axis=2).argmin(axis=1)
                heights = centres(world.floors, cells[close[best]])[:, 2]
                points[rows[bound]] = np.column_stack([tried[np.arange(len(best)), best], heights])
        return points

    def _field(self, label: str, kind: int, barred: int) -> tuple[FlowField, Ints, Ints] | None:
        """The ways to the label, the regions where they end, and a cell of each."""
        access = self._nav.accesses[kind]
        key, regions = (label, kind, access.shut, barred), access.now
        if key not in self._fields:
            if len(self._fields) >= _MOST_FIELDS:
                del self._fields[next(iter(self._fields))]
            cells, patches = self._of(label)
            cells = cells[(patches != barred) & (regions.of_cell[cells] >= 0)]
            seeds, first = np.unique(regions.of_cell[cells], return_index=True)
            middles = (regions.bounds[seeds, :2] + regions.bounds[seeds, 2:]).astype(np.float64) / 2
            field = search(regions, self._world.floors.cell, seeds, middles, EVERYWHERE) if len(seeds) else None
            self._fields[key] = None if field is None else (field, seeds, cells[first])
        return self._fields[key]
