"""Locked agents. Their behaviours still run, so they raise events, take seats and open doors as they did, and can be
let go in the middle of a shot.

One who does by itself what it did in the take is in step, and is an agent like any other: so a lock alone changes
nobody. From when it would do otherwise, its body is held to the take, and the rest go round it.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..crowd.agent_arrays import ABSENT, Motion
from ..crowd.agent_state import AgentState
from ..crowd.avoidance.pinned_avoidance import HORIZON, Others, give_way
from ..jit.workers import Workers
from ..shot.clock import STEP
from ..take.model import Paths
from ..world.model import World
from ..world.navmesh.nearest_floor import cells_near

_OFF_THE_FLOOR = 2.0  # metres; the set may have changed under them
_HURRY, _LEAST_HURRY = 1.25, 1.2  # times one's usual speed, and m/s, for getting out of the way
_ROOM = 0.1
_IN_STEP = 0.002  # metres, or radians
_NOTICE = 24  # steps for which a spot must be clear, for someone to appear on it
_SPIRAL = np.sqrt(np.arange(1, 400)) * 0.14 * np.exp(2.4j * np.arange(1, 400))


class Pinned(NamedTuple):
    """The locked agents, and their paths from the start of the pre-roll."""

    agents: Ints
    until: Ints  # the step on which each is let go
    paths: Paths
    simulated: Paths  # before their notes
    reseeded: Flags  # they were simulated with another seed


def are_in_step(one: Paths, other: Paths) -> Flags:
    """Whether two sets of paths agree to 2 mm and 0.002 radians, for each step and agent."""
    near = (np.abs(one.positions - other.positions) <= _IN_STEP).all(axis=-1)
    near &= np.abs(one.headings - other.headings) <= _IN_STEP
    return np.asarray((one.present == other.present) & (near | ~one.present))


class Pins:
    def __init__(self, world: World, state: AgentState, workers: Workers, pinned: Pinned) -> None:
        self._world = world
        self._state = state
        self._workers = workers
        self._agents, self._until, self._paths, self._simulated, reseeded = pinned
        radii = state.traits.radius[self._agents].astype(np.float64)
        unknown = np.zeros(self._paths.present.shape, np.bool_)
        self._others = Others(np.ascontiguousarray(self._paths.positions), unknown, radii)
        self._held, self._started, self._due = np.zeros((3, len(self._agents)), np.bool_)
        # Beside people from another seed, those who are in step were retaken round them, and give way as they did then.
        self._heeds_from = np.zeros(state.count, np.int64)
        self._heeds_from[self._agents] = 0 if reseeded.any() else self._until
        self._held_back: Ints = np.empty(0, np.int64)
        elsewhere = (np.abs(self._simulated.positions[0] - state.motion.position[self._agents]) > _IN_STEP).any(axis=1)
        elsewhere &= self._simulated.present[0] & state.pending[self._agents]
        self._hold(np.flatnonzero(reseeded | elsewhere))
        self._clear_starts()

    def enter(self) -> Ints:
        """Bring on those who are held, before others are admitted. Returns those whose behaviours are to start."""
        state, pending = self._state, self._state.pending
        freed = self._held & (self._until == state.step)
        pending[self._agents[freed]] = (self._due & ~self._started)[freed]
        rows = self._rows(state.step)
        if not len(rows):
            self._held_back = rows
            return rows
        there = rows[self._paths.present[state.step, rows]]
        appearing = there[~state.present[self._agents[there]]]
        self._place(state.motion, state.step, appearing)
        state.enter(self._agents[appearing])
        new = there[~self._started[there]]
        self._started[new] = True
        waiting = np.flatnonzero(pending & (self._heeds_from <= state.step)) if state.step else rows[:0]
        self._held_back = waiting[~self._are_clear(waiting, state.motion.position[waiting], _NOTICE)]
        pending[self._held_back] = False
        return self._agents[new]

    def hold_presence(self) -> None:
        """Undo any leaving or coming back that the behaviours of those who are held have done."""
        state = self._state
        state.pending[self._held_back] = True
        if len(rows := self._rows(state.step, held=False)):
            agents, then = self._agents[rows], self._simulated.at((state.step, rows))
            # A newcomer has yet to face its way.
            now = Paths(state.motion.position[agents], then.headings, state.present[agents])
            self._hold(strays := rows[~are_in_step(now, then)])
            self._place(state.motion, state.step, strays[self._paths.present[state.step, strays]])
        if len(rows := self._rows(state.step)):
            there = self._paths.present[state.step, rows]
            state.traits.presence[self._agents[rows[~there]]] = ABSENT
            state.enter(self._agents[rows[there]])
            state.refresh()

    def make_way(self) -> None:
        """Change where the free want to go, before avoidance, if they would meet one who is held."""
        state = self._state
        motion, traits, velocities = state.motion, state.traits, state.journeys.wanted
        free = np.flatnonzero(state.present & state.active & (self._heeds_from <= state.step))
        if not len(free) or not len(rows := self._rows(state.step + 1)):
            return
        fastest = np.maximum(_HURRY * traits.speed[free], _LEAST_HURRY)
        columns = motion.position[free], motion.velocity[free], motion.heading[free], traits.radius[free], fastest
        walkers, chosen = np.column_stack(columns).astype(np.float64), velocities[free].astype(np.float64)
        cells = motion.cell[free].astype(np.int64)
        self._workers.split(give_way, len(free), self._world.floors, self._others, state.step, walkers, cells, chosen)
        velocities[free] = chosen
        velocities[self._agents[rows]] = self._velocities(state.step, rows)

    def hold_strays(self) -> None:
        """Hold those who are about to fall out of step, once the step has been checked."""
        state = self._state
        if len(rows := self._rows(state.step + 1, held=False)):
            agents, then = self._agents[rows], self._simulated.at((state.step + 1, rows))
            now = Paths(state.proposed.position[agents], state.proposed.heading[agents], then.present)
            self._hold(rows[~are_in_step(now, then) & state.present[agents]])

    def propose(self) -> None:
        """Put the held on their paths, in place of whatever avoidance and the controllers made of their step."""
        state, rows = self._state, self._rows(self._state.step + 1)
        if len(rows):
            self._place(state.proposed, state.step + 1, rows[self._paths.present[state.step + 1, rows]])

    def _hold(self, rows: Ints) -> None:
        if not len(rows):
            return
        state, agents, present = self._state, self._agents[rows], self._paths.present
        admitted = state.first_steps[agents]
        too_soon = (admitted == state.step) & ~present[state.step, rows]
        self._held[rows], self._started[rows] = True, (admitted >= 0) & ~too_soon
        self._due[rows] = state.pending[agents] | too_soon
        state.pending[agents], self._heeds_from[agents] = False, self._until[rows]
        known = present[:, rows] & (np.arange(len(present))[:, None] < self._until[rows])
        self._others.present[:, rows] = known & state.active[agents]

    def _rows(self, step: int, held: bool = True) -> Ints:
        return np.flatnonzero((self._until > step) & (self._held == held))

    def _velocities(self, step: int, rows: Ints) -> Floats:
        offsets = np.diff(self._paths.positions[step : step + 2, rows, :2], axis=0)[0]
        return offsets * self._paths.present[step : step + 2, rows].all(axis=0)[:, None] / STEP

    def _place(self, motion: Motion, step: int, rows: Ints) -> None:
        world, (positions, headings, _) = self._world, self._paths
        agents = self._agents[rows]
        off = (motion.position[agents] != positions[step, rows]).any(axis=1)
        motion.heading[agents] = headings[step, rows]
        if len(rows := rows[off]):
            agents = agents[off]
            cells = cells_near(world.floors, world.walls, positions[step, rows].astype(np.float64), _OFF_THE_FLOOR)
            motion.cell[agents] = np.where(cells >= 0, cells, self._state.motion.cell[agents])
            motion.position[agents] = positions[step, rows]
            motion.velocity[agents] = self._velocities(max(step - 1, 0), rows)
            motion.turning[agents] = 0

    def _are_clear(self, agents: Ints, points: Floats, steps: int) -> Flags:
        """Whether no locked agent comes by those points within so many steps."""
        others, clear = self._others, np.ones(len(points), np.bool_)
        now = self._state.step
        for step in range(now, min(now + steps, len(others.present)), 4) if len(points) else ():
            there = others.present[step]
            for rows in np.array_split(np.arange(len(points)), len(points) * len(there) // 2**21 + 1):
                off = (points[rows, None] - others.positions[step, there]) * np.array((1, 1, 0.3), np.float32)
                room = self._state.traits.radius[agents[rows], None] + others.radii[there] + _ROOM
                clear[rows] &= (np.einsum("abk,abk->ab", off, off) >= room**2).all(axis=1)
        return clear | ~self._state.active[agents]

    def _clear_starts(self) -> None:
        """Move aside those who would start on a locked agent's spot."""
        state, world, motion = self._state, self._world, self._state.motion
        at_once = state.by_group(lambda group: not (group.rate or group.start))
        free = np.flatnonzero(state.pending & at_once & (self._heeds_from == 0))
        for agent in free[~self._are_clear(free, motion.position[free], HORIZON // 8)].tolist():
            points = motion.position[agent] + np.column_stack([_SPIRAL.real, _SPIRAL.imag, 0 * _SPIRAL.real])
            cells = cells_near(world.floors, world.walls, points, 0.0)
            points[:, 2], radius = world.floors.heights[cells], float(state.traits.radius[agent])
            regions = world.regions(radius)
            usable = (cells >= 0) & world.fits(radius, cells)
            usable &= regions.islands[regions.of_cell[cells]] == regions.islands[regions.of_cell[motion.cell[agent]]]
            beside = free[(free != agent) & (np.abs(motion.position[free] - motion.position[agent]) < 4).all(axis=1)]
            gaps = np.linalg.norm(points[:, None] - motion.position[beside], axis=2) - state.traits.radius[beside]
            usable &= (gaps >= radius).all(axis=1) & self._are_clear(np.full(len(points), agent), points, HORIZON // 8)
            if usable.any():
                motion.position[agent], motion.cell[agent] = points[usable.argmax()], cells[usable.argmax()]
