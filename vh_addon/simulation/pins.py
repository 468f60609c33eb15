"""Locked agents. Their behaviours still run, so they raise events, take seats and open doors as they did, and can be
let go in the middle of a shot.

One who does by itself what it did in the take is in step, and is an agent like any other: so a lock alone changes
nobody. From when it would do otherwise, its body is held to the take, and the rest go round it.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..crowd.avoidance.pinned_avoidance import HORIZON, Others, give_way
from ..crowd.state import ABSENT, Motion
from ..shot.clock import STEP
from ..take.model import Paths
from ..world.navmesh.nearest_floor import cells_near

if TYPE_CHECKING:
    from ..crowd.crowd import Crowd

_OFF_THE_FLOOR = 2.0  # metres; the set may have changed under them
_HURRY, _LEAST_HURRY = 1.25, 1.2  # times one's usual speed, and m/s, for getting out of the way
_ROOM = 0.1
_IN_STEP = 0.002  # metres, or radians
_NOTICE = 24  # steps for which a spot must be clear, for someone to appear on it
_SPIRAL = np.sqrt(np.arange(1, 400)) * 0.14 * np.exp(2.4j * np.arange(1, 400))


class Pinned(NamedTuple):
    """Paths are of these agents, from the start of the pre-roll."""

    agents: Ints
    until: Ints  # the step on which each is let go
    paths: Paths
    simulated: Paths  # before their notes
    reseeded: Flags  # they were simulated with another seed


def are_in_step(one: Paths, other: Paths) -> Flags:
    """For each step and agent."""
    near = (np.abs(one.positions - other.positions) <= _IN_STEP).all(axis=-1)
    near &= np.abs(one.headings - other.headings) <= _IN_STEP
    return np.asarray((one.present == other.present) & (near | ~one.present))


class Pins:
    def __init__(self, crowd: "Crowd", pinned: Pinned) -> None:
        self._crowd, (self._agents, self._until, self._paths, self._simulated, reseeded) = crowd, pinned
        radii = crowd.traits.radius[self._agents].astype(np.float64)
        unknown = np.zeros(self._paths.present.shape, np.bool_)
        self._others = Others(np.ascontiguousarray(self._paths.positions), unknown, radii)
        self._held, self._started, self._due = np.zeros((3, len(self._agents)), np.bool_)
        # Beside people from another seed, those who are in step were retaken round them, and give way as they did then.
        self._heeds_from = np.zeros(crowd.count, np.int64)
        self._heeds_from[self._agents] = 0 if reseeded.any() else self._until
        self._held_back: Ints = np.empty(0, np.int64)
        elsewhere = (np.abs(self._simulated.positions[0] - crowd.motion.position[self._agents]) > _IN_STEP).any(axis=1)
        elsewhere &= self._simulated.present[0] & crowd.arrivals.pending[self._agents]
        self._hold(np.flatnonzero(reseeded | elsewhere))
        self._clear_starts()

    def enter(self) -> Ints:
        """Before others are admitted. Returns those whose behaviours are to start."""
        crowd, pending = self._crowd, self._crowd.arrivals.pending
        freed = self._held & (self._until == crowd.step)
        pending[self._agents[freed]] = (self._due & ~self._started)[freed]
        rows = self._rows(crowd.step)
        if not len(rows):
            self._held_back = rows
            return rows
        there = rows[self._paths.present[crowd.step, rows]]
        appearing = there[~crowd.present[self._agents[there]]]
        self._place(crowd.motion, crowd.step, appearing)
        crowd.enter(self._agents[appearing])
        new = there[~self._started[there]]
        self._started[new] = True
        waiting = np.flatnonzero(pending & (self._heeds_from <= crowd.step)) if crowd.step else rows[:0]
        self._held_back = waiting[~self._are_clear(waiting, crowd.motion.position[waiting], _NOTICE)]
        pending[self._held_back] = False
        return self._agents[new]

    def hold_presence(self) -> None:
        """After the behaviours, which may have had them leave or come back."""
        crowd = self._crowd
        crowd.arrivals.pending[self._held_back] = True
        if len(rows := self._rows(crowd.step, held=False)):
            agents, then = self._agents[rows], self._simulated.at((crowd.step, rows))
            # A newcomer has yet to face its way.
            now = Paths(crowd.motion.position[agents], then.headings, crowd.present[agents])
            self._hold(strays := rows[~are_in_step(now, then)])
            self._place(crowd.motion, crowd.step, strays[self._paths.present[crowd.step, strays]])
        if len(rows := self._rows(crowd.step)):
            there = self._paths.present[crowd.step, rows]
            crowd.traits.presence[self._agents[rows[~there]]] = ABSENT
            crowd.enter(self._agents[rows[there]])
            crowd.refresh()

    def make_way(self) -> None:
        """Before avoidance. Change where those who are free want to go, if they would meet one who is held."""
        velocities = self._crowd.journeys.wanted
        crowd, motion, traits = self._crowd, self._crowd.motion, self._crowd.traits
        free = np.flatnonzero(crowd.present & crowd.active & (self._heeds_from <= crowd.step))
        if not len(free) or not len(rows := self._rows(crowd.step + 1)):
            return
        fastest = np.maximum(_HURRY * traits.speed[free], _LEAST_HURRY)
        columns = motion.position[free], motion.velocity[free], motion.heading[free], traits.radius[free], fastest
        walkers, chosen = np.column_stack(columns).astype(np.float64), velocities[free].astype(np.float64)
        cells = motion.cell[free].astype(np.int64)
        crowd.workers.split(give_way, len(free), crowd.world.floors, self._others, crowd.step, walkers, cells, chosen)
        velocities[free] = chosen
        velocities[self._agents[rows]] = self._velocities(crowd.step, rows)

    def hold_strays(self) -> None:
        """Once the step has been checked: those who are about to fall out of step."""
        crowd = self._crowd
        if len(rows := self._rows(crowd.step + 1, held=False)):
            agents, then = self._agents[rows], self._simulated.at((crowd.step + 1, rows))
            now = Paths(crowd.proposed.position[agents], crowd.proposed.heading[agents], then.present)
            self._hold(rows[~are_in_step(now, then) & crowd.present[agents]])

    def propose(self) -> None:
        """In place of whatever avoidance and the controllers made of their step."""
        crowd, rows = self._crowd, self._rows(self._crowd.step + 1)
        if len(rows):
            self._place(crowd.proposed, crowd.step + 1, rows[self._paths.present[crowd.step + 1, rows]])

    def _hold(self, rows: Ints) -> None:
        if not len(rows):
            return
        crowd, agents, present = self._crowd, self._agents[rows], self._paths.present
        admitted = crowd.arrivals.first_steps[agents]
        too_soon = (admitted == crowd.step) & ~present[crowd.step, rows]
        self._held[rows], self._started[rows] = True, (admitted >= 0) & ~too_soon
        self._due[rows] = crowd.arrivals.pending[agents] | too_soon
        crowd.arrivals.pending[agents], self._heeds_from[agents] = False, self._until[rows]
        known = present[:, rows] & (np.arange(len(present))[:, None] < self._until[rows])
        self._others.present[:, rows] = known & crowd.active[agents]

    def _rows(self, step: int, held: bool = True) -> Ints:
        return np.flatnonzero((self._until > step) & (self._held == held))

    def _velocities(self, step: int, rows: Ints) -> Floats:
        moves = np.diff(self._paths.positions[step : step + 2, rows, :2], axis=0)[0]
        return moves * self._paths.present[step : step + 2, rows].all(axis=0)[:, None] / STEP

    def _place(self, motion: Motion, step: int, rows: Ints) -> None:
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
        free = np.flatnonzero(crowd.arrivals.pending & at_once & (self._heeds_from == 0))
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
