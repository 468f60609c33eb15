"""Appearing and vanishing only where the camera does not see it: outside the picture, or behind something."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...world.model import World, opaque_ground
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ..agent_state import AgentState
from ..memo import Memo
from ..navigation.nav_query import NavQuery
from ..perception.spatial_queries import are_hidden
from .shortfalls import UNMET, Shortfalls
from .sightlines import body_heights, to_complex, to_xy

_LARGER = 1.2  # a body is judged as larger than it is, as it moves between a step and a frame
_ACROSS, _UP = (part.ravel() for part in np.meshgrid((0, -0.14, 0.14, -0.28, 0.28), (1.03, 0.75, 0.45, 0.1)))
_ROUND = 1.2 * 1.017 ** np.arange(256) * np.exp(2.4j * np.arange(256))  # a spiral out to 90 m, nearest first
_MEASURED = 3  # hiding places whose routes are compared
_SECOND_THOUGHTS = 1.5  # seconds
_TURNING_BACK = 1.5  # metres that it is worth not to


class CameraVisibility:
    """What the camera sees of bodies, past the set and the objects that are sure to fill their outlines."""

    def __init__(self, shot: Shot, world: World, groups: Ints, poses: Floats) -> None:
        """`groups` holds each agent's, and `poses` the movers' on each step from the start of the pre-roll."""
        self._shot, self._world, self._poses, self._heights = shot, world, poses, body_heights(shot)[groups]
        self._shown = np.array([group.show for group in shot.groups])[groups]
        things = [mover.thing for mover in world.movers[: len(shot.things)]]
        self._screens = np.flatnonzero([each.show and not (each.object or each.round or each.ball) for each in things])

    def misses(self, step: int, agents: Ints, points: Floats, larger: float) -> Flags:
        """Whether no frame would show each appear or vanish at its point: (agents, 3) from the world's origin.

        `step` counts from the start of the pre-roll. Bodies are judged as `larger` times their height.
        """
        shot, hidden = self._shot, np.ones(len(agents), np.bool_)
        now, spare = (step - shot.pre_roll_steps) * STEP, STEP + 1 / shot.frame_rate
        for time in (now - spare, now, now + spare) if 1e-6 < now <= shot.seconds + 1e-6 else ():
            rows = np.flatnonzero(hidden & self._shown[agents])
            hidden[rows] = ~self._sees(step, time, points[rows], larger * self._heights[agents[rows]])
        return hidden

    def _sees(self, step: int, time: float, points: Floats, heights: Floats) -> Flags:
        view, origin = self._world.scenery.view, self._world.origin
        assert view
        seen = view.sizes(time, points + origin, heights) > 0
        if seen.any():
            feet, heights = points[seen, None], heights[seen, None]
            eyes = view.eyes_for(view.rows(time), feet + origin) - origin
            left = 1j * np.exp(1j * np.angle(to_complex(eyes - feet)))
            spots = feet + np.dstack([to_xy(left * heights * _ACROSS), heights / _LARGER * _UP])
            eyes = view.eyes_for(view.rows(time), spots + origin) - origin
            seen[seen] = ~are_hidden(opaque_ground(self._world), self._poses[step:], self._screens, spots, eyes - spots)
        return seen


class OffCamera:
    def __init__(self, shot: Shot, world: World, state: AgentState, nav: NavQuery, shortfalls: Shortfalls) -> None:
        self._shot = shot
        self._world = world
        self._state = state
        self._nav = nav
        self._shortfalls = shortfalls
        self._present = state.present
        self._visibility = CameraVisibility(shot, world, state.groups, state.object_poses)
        self._stranded: dict[int, float] = {}  # since when each has had nowhere to leave by
        self.refused = np.full(state.count, np.nan)  # since when each has had nowhere to appear

    def hides(self, agents: Ints, points: Floats, larger: float = _LARGER) -> Flags:
        """Whether each could appear or vanish unseen now at its point: (agents, 3) metres from the world's origin."""
        return self._visibility.misses(self._state.step, agents, points, larger)

    def walk_off(self, agents: Ints, memo: Memo) -> None:
        """Steer those who would leave, but are seen, to the nearest place where they are not."""
        state, aim = self._state, [memo[f"hide {axis}"] for axis in "xyz"]
        for agent in agents[~(memo["thought"][agents] > state.time - _SECOND_THOUGHTS)].tolist():
            point, one = np.array([[axis[agent] for axis in aim]]), np.array([agent])
            if np.isnan(point).any() or not self.hides(one, point, 1.25 * _LARGER)[0]:
                for axis, value in zip(aim, self._hiding_place(agent)):
                    axis[agent] = value
            memo["thought"][agent] = state.time
            if np.isnan(aim[0][agent]):
                self._stranded.setdefault(agent, state.time)
            else:
                self._stranded.pop(agent, None)
        if len(going := agents[~np.isnan(aim[0][agents])]):
            directions = self._nav.towards(going, np.column_stack([axis[going] for axis in aim]), memo)[0]
            state.orders.steer(going, directions * state.speed(going)[:, None])

    def _hiding_place(self, agent: int) -> Floats:
        state, world, here = self._state, self._world, self._state.position[agent]
        regions = self._nav.accesses[self._nav.of_agent[agent]].now
        cells = cells_near(world.floors, world.walls, here + np.insert(to_xy(_ROUND), 2, 0, axis=1), 0.5)
        cells = cells[(cells >= 0) & (regions.of_cell[cells] >= 0)]
        points = centres(world.floors, cells[np.isfinite(regions.costs[regions.of_cell[cells]])])
        each = np.full(len(points), agent)
        points = points[self._nav.may_open(each, points) & self.hides(each, points, 1.5 * _LARGER)]
        off = to_complex(points - here)
        turning = _TURNING_BACK * (1 - np.cos(np.angle(off) - state.heading[agent]))
        nearest = np.argsort(np.abs(off) + turning)[: 3 * _MEASURED : 3]
        metres = [self._nav.metres_to(each[:1], points[row])[0] + turning[row] for row in nearest]
        return points[nearest[np.argmin(metres)]] if np.isfinite(metres).any() else np.full(3, np.nan)

    def record_step(self) -> None:
        state, present = self._state, self._state.present
        for agent in np.flatnonzero(present != self._present).tolist():
            self._stranded.pop(agent, None)
        self.refused[present] = np.nan
        self._present = present
        if state.time <= self._shot.seconds:
            self._left_over = self.refused.copy(), dict(self._stranded)

    def finish(self) -> None:
        state, notes, (refused, stranded) = self._state, self._shortfalls, self._left_over
        for agent, since in stranded.items():
            sentence = (
                f"{notes.who(agent)} cannot leave from frame {notes.frame(since)}, as all the floor that it can reach "
                "is in view, and so it stays. Extend the floor out of the picture, or behind a wall."
            )
            notes.add(("stays", agent), UNMET, agent, since, sentence)
        kept_out = refused < self._shot.seconds - _SECOND_THOUGHTS
        for number in np.unique(state.groups[kept_out]).tolist():
            agents, group = np.flatnonzero(kept_out & (state.groups == number)), self._shot.groups[number]
            first = int(agents[refused[agents].argmin()])
            sentence = (
                f"{len(agents)} of the {group.count} in '{group.name}' cannot appear from frame "
                f"{notes.frame(refused[first])}, as their place is in view, and so they stay away. "
                "Extend it out of the picture or behind a wall, or have them there from the start."
            )
            notes.add(("stay away", number), UNMET, first, refused[first], sentence)
