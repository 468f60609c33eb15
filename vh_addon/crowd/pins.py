"""Locked agents. Their behaviours still run, so they raise events, take seats and open doors as they did, and can be
let go in the middle of a shot. But their bodies follow an earlier take, and the rest go round them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..world.locating import cells_near
from .giving_way import HORIZON, Others, give_way
from .state import ABSENT, STEP, Motion
from .take import Paths

if TYPE_CHECKING:
    from .crowd import Crowd

_OFF_THE_FLOOR = 2.0  # metres; the set may have changed under them
_HURRY, _LEAST_HURRY = 1.25, 1.2  # times one's usual speed, and m/s, for getting out of the way
_ROOM = 0.1
_NOTICE = 24  # steps for which a spot must be clear, for someone to appear on it
_SPIRAL = np.sqrt(np.arange(1, 400)) * 0.14 * np.exp(2.4j * np.arange(1, 400))


class Pinned(NamedTuple):
    agents: Ints
    until: Ints  # the step on which each is let go
    paths: Paths  # of these agents, from the start of the pre-roll


class Pins:
    def __init__(self, crowd: "Crowd", pinned: Pinned) -> None:
        self._crowd, (self._agents, self._until, self._paths) = crowd, pinned
        known = self._paths.present & (np.arange(len(self._paths.present))[:, None] < self._until)
        radii = crowd.traits.radius[self._agents].astype(np.float64)
        self._others = Others(np.ascontiguousarray(self._paths.positions), known & crowd.active[self._agents], radii)
        self._started = np.zeros(len(self._agents), np.bool_)
        self._release = np.zeros(crowd.count, np.int64)
        self._release[self._agents] = self._until
        self._due = crowd.arrivals.pending[self._agents].copy()
        self._held_back: Ints = np.empty(0, np.int64)
        crowd.arrivals.pending[self._agents] = False
        self._clear_starts()

    def enter(self) -> Ints:
        """Before others are admitted. Returns those who appear for the first time."""
        crowd, pending = self._crowd, self._crowd.arrivals.pending
        freed = self._until == crowd.step
        pending[self._agents[freed]] = (self._due & ~self._started)[freed]
        rows = self._rows(crowd.step)
        if not len(rows):
            self._held_back = rows
            return rows
        appearing = rows[self._paths.present[crowd.step, rows] & ~crowd.present[self._agents[rows]]]
        self._place(crowd.motion, crowd.step, appearing)
        crowd.enter(self._agents[appearing])
        new = appearing[~self._started[appearing]]
        self._started[new] = True
        waiting = np.flatnonzero(pending) if crowd.step else rows[:0]
        self._held_back = waiting[~self._are_clear(waiting, crowd.motion.position[waiting], _NOTICE)]
        pending[self._held_back] = False
        return self._agents[new]

    def hold_presence(self) -> None:
        """After the behaviours, which may have had them leave or come back."""
        crowd = self._crowd
        crowd.arrivals.pending[self._held_back] = True
        if len(rows := self._rows(crowd.step)):
            there = self._paths.present[crowd.step, rows]
            crowd.traits.presence[self._agents[rows[~there]]] = ABSENT
            crowd.enter(self._agents[rows[there]])
            crowd.refresh()

    def make_way(self) -> None:
        """Before avoidance. Change where those who are free want to go, if they would meet one who is not."""
        velocities = self._crowd.journeys.wanted
        crowd, motion, traits = self._crowd, self._crowd.motion, self._crowd.traits
        free = np.flatnonzero(crowd.present & crowd.active & (self._release <= crowd.step))
        if not len(free) or not len(rows := self._rows(crowd.step + 1)):
            return
        fastest = np.maximum(_HURRY * traits.speed[free], _LEAST_HURRY)
        columns = motion.position[free], motion.velocity[free], motion.heading[free], traits.radius[free], fastest
        walkers, chosen = np.column_stack(columns).astype(np.float64), velocities[free].astype(np.float64)
        cells = motion.cell[free].astype(np.int64)
        crowd.workers.split(give_way, len(free), crowd.world.floors, self._others, crowd.step, walkers, cells, chosen)
        velocities[free] = chosen
        velocities[self._agents[rows]] = self._velocities(crowd.step, rows)

    def propose(self) -> None:
        """In place of whatever avoidance and the controllers made of their step."""
        crowd, rows = self._crowd, self._rows(self._crowd.step + 1)
        if len(rows):
            self._place(crowd.proposed, crowd.step + 1, rows[self._paths.present[crowd.step + 1, rows]])

    def _rows(self, step: int) -> Ints:
        return np.flatnonzero(self._until > step)

    def _velocities(self, step: int, rows: Ints) -> Floats:
        moves = np.diff(self._paths.positions[step : step + 2, rows, :2], axis=0)[0]
        return moves * self._paths.present[step : step + 2, rows].all(axis=0)[:, None] / STEP

    def _place(self, motion: Motion, step: int, rows: Ints) -> None:
        """One who is there already is left alone, so an unchanged shot goes on exactly as it did."""
        world, (positions, headings, _) = self._crowd.world, self._paths
        agents = self._agents[rows]
        off = (motion.position[agents] != positions[step, rows]).any(axis=1)
        motion.heading[agents] = headings[step, rows]
        if len(rows := rows[off]):
            agents = agents[off]
            cells = cells_near(world.floors, world.walls, positions[step, rows].astype(np.float64), _OFF_THE_FLOOR)
            motion.cell[agents] = np.where(cells >= 0, cells, self._crowd.motion.cell[agents])
            motion.position[agents], motion.velocity[agents] = (
                positions[step, rows],
                self._velocities(max(step - 1, 0), rows),
            )
            motion.turning[agents] = 0

    def _are_clear(self, agents: Ints, points: Floats, steps: int) -> Flags:
        """Whether no locked agent comes by those points within so many steps."""
        others, clear = self._others, np.ones(len(points), np.bool_)
        for step in (
            range(self._crowd.step, min(self._crowd.step + steps, len(others.present)), 4) if len(points) else ()
        ):
            there = others.present[step]
            for rows in np.array_split(np.arange(len(points)), len(points) * len(there) // 2**21 + 1):
                off = (points[rows, None] - others.positions[step, there]) * np.array((1, 1, 0.3), np.float32)
                room = self._crowd.traits.radius[agents[rows], None] + others.radii[there] + _ROOM
                clear[rows] &= (np.einsum("abk,abk->ab", off, off) >= room**2).all(axis=1)
        return clear | ~self._crowd.active[agents]

    def _clear_starts(self) -> None:
        """Move aside those who would start on a locked agent's spot."""
        crowd, world, motion = self._crowd, self._crowd.world, self._crowd.motion
        at_once = np.array([not (group.rate or group.start) for group in crowd.shot.groups])[crowd.groups]
        free = np.flatnonzero(crowd.arrivals.pending & at_once)
        for agent in free[~self._are_clear(free, motion.position[free], HORIZON // 8)].tolist():
            points = motion.position[agent] + np.column_stack([_SPIRAL.real, _SPIRAL.imag, 0 * _SPIRAL.real])
            cells = cells_near(world.floors, world.walls, points, 0.0)
            points[:, 2], radius = world.floors.heights[cells], float(crowd.traits.radius[agent])
            regions = world.regions(radius)
            usable = (cells >= 0) & world.fits(radius, cells)
            usable &= regions.islands[regions.of_cell[cells]] == regions.islands[regions.of_cell[motion.cell[agent]]]
            beside = free[(free != agent) & (np.abs(motion.position[free] - motion.position[agent]) < 4).all(axis=1)]
            gaps = np.linalg.norm(points[:, None] - motion.position[beside], axis=2) - crowd.traits.radius[beside]
            usable &= (gaps >= radius).all(axis=1) & self._are_clear(np.full(len(points), agent), points, HORIZON // 8)
            if usable.any():
                motion.position[agent], motion.cell[agent] = points[usable.argmax()], cells[usable.argmax()]
