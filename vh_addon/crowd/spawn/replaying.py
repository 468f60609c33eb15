"""Agents that follow a trajectory file. Others see and avoid them, but nothing moves them."""

import numpy as np

from ...base.arrays import Ints
from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.model import Group, Shot
from ...take.records import STEERING
from ...world.geometry.replay_paths import follow
from ...world.model import World
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.projection import FloorMarks
from ..agent_arrays import ABSENT, Motion
from ..agent_state import AgentState

_OFF_THE_FLOOR = 2.0  # metres; a tracked head may lean over a wall, but not by more
_SHUFFLING = 0.1  # m/s


def first_spots(world: World, group: Group) -> FloorMarks:
    assert group.replay
    points = np.array([trail.points[0] for trail in group.replay.trails]) - world.origin
    cells = cells_near(world.floors, world.walls, points, _OFF_THE_FLOOR)
    if (cells < 0).any():
        trail = group.replay.trails[int(cells.argmin())]
        raise InputError(
            f"{group.replay.origin}: id {trail.name} of {group.replay.file.name} starts at ({trail.points[0, 0]:.1f}, "
            f"{trail.points[0, 1]:.1f}), where the set has no floor. Correct the replay's `offset`, `turn` or `unit`."
        )
    points[:, 2] = centres(world.floors, cells)[:, 2]
    return FloorMarks(points, cells, np.zeros(len(cells)))


class Replays:
    def __init__(self, shot: Shot, world: World, state: AgentState, steps: int) -> None:
        self._world = world
        self._state = state
        self.agents = np.flatnonzero(state.by_group(lambda group: bool(group.replay)))
        self._poses = np.empty((steps + 1, len(self.agents), 4), np.float32)  # x, y, z, heading
        self._present = np.empty((steps + 1, len(self.agents)), np.bool_)
        self._has_floor = np.empty(len(self.agents), np.bool_)
        for row, agent in enumerate(self.agents.tolist()):
            group = shot.groups[state.groups[agent]]
            assert group.replay
            trail = group.replay.trails[state.numbers[agent]]
            times = (np.arange(steps + 1) - state.pre_roll_steps) * STEP - group.start
            points, headings, self._present[:, row] = follow(
                group.replay, trail, times, shot.frame_range.start, shot.frame_rate
            )
            self._poses[:, row] = np.column_stack([points - world.origin, headings])
            self._has_floor[row] = trail.headings is not None
        state.pending[self.agents] = False

    def enter(self) -> None:
        """Bring on and take off those whose time it is."""
        if not len(self.agents):
            return
        state = self._state
        there = self._present[state.step]
        self._place(state.motion, state.step, np.flatnonzero(there & ~state.present[self.agents]))
        state.traits.presence[self.agents[~there]] = ABSENT
        state.enter(self.agents[there])
        state.refresh()

    def show_intent(self) -> None:
        """Have them want the velocity that they have, for others to avoid."""
        if len(self.agents):
            self._state.journeys.wanted[self.agents] = self._state.motion.velocity[self.agents]

    def propose(self) -> None:
        """Put them on their trails, in place of whatever avoidance and the controllers made of their step."""
        if len(self.agents):
            self._place(self._state.proposed, self._state.step + 1, np.flatnonzero(self._present[self._state.step]))

    def mark_moving(self, states: Ints) -> None:
        """Set the states of those who move to STEERING."""
        if len(self.agents):
            states[self.agents[np.hypot(*self._state.motion.velocity[self.agents].T) > _SHUFFLING]] = STEERING

    def _place(self, motion: Motion, step: int, rows: Ints) -> None:
        world, agents, poses = self._world, self.agents[rows], self._poses[step, rows]
        points = poses[:, :3].astype(np.float64)
        points[:, 2] = np.where(self._has_floor[rows], points[:, 2], self._state.motion.position[agents, 2])
        cells = cells_near(world.floors, world.walls, points, _OFF_THE_FLOOR)
        motion.cell[agents] = cells = np.where(cells >= 0, cells, self._state.motion.cell[agents])
        motion.position[agents] = np.column_stack([points[:, :2], world.floors.heights[cells]])
        motion.heading[agents] = poses[:, 3]
        before = self._state.step
        motion.velocity[agents] = (self._poses[before + 1, rows, :2] - self._poses[before, rows, :2]) / STEP
