"""Keeping people out of the sightlines: they plan round them, are not jostled towards them, and never step in."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...take.records import WALKING
from ...world.model import World
from ...world.navmesh.nearest_floor import cells_near
from ..activities.postures import Postures
from ..agent_state import AgentState
from ..navigation.nav_query import NavQuery
from ..navigation.sites import Sites
from .shortfalls import UNMET, Shortfalls
from .sightline_detours import BERTH, MOMENTS, choose, plain_paths
from .sightlines import Sightlines, to_complex, to_xy

_BEATS = 8  # steps between looks ahead
_AT_ONCE = 64  # agents whose plans are tried together
_NEXT, _SOON = np.arange(2), np.arange(0, 41, 4)  # steps ahead
_SKIN = 0.08  # metres, for the frames between two steps
_EASING, _FASTEST_RETREAT = 0.5, 3.0  # seconds and m/s
_FASTEST_SHOVE = 2.0  # m/s
_HELD_UP = 10.0  # seconds of waiting that are reported
_ASIDE = (np.linspace(0.3, 6, 200) * np.exp(2.4j * np.arange(200))).astype(complex)  # a spiral, nearest first


@dataclass(eq=False)
class SightlineGuard:
    _shot: Shot
    _world: World
    _state: AgentState
    _sites: Sites
    _nav: NavQuery
    _postures: Postures
    _shortfalls: Shortfalls

    def __post_init__(self) -> None:
        self._sight = Sightlines(self._shot, self._world, self._state.groups)
        self._points, self._speeds = np.full(self._state.count, np.nan, complex), np.zeros(self._state.count)
        self._waited, self._near = np.zeros(self._state.count), np.empty(0, np.int64)
        self._heeds = np.any([np.zeros(self._state.count, np.bool_), *self._sight.heeding], axis=0)
        self._step_aside()

    def are_clear(self, agents: Ints, points: Floats) -> Flags:
        """Whether no line comes near these points for a while."""
        paths = np.repeat(to_complex(points)[:, None], len(_SOON), axis=1)
        gaps = self._sight.gaps(self._sight.ahead(self._state, _SOON), agents, paths, points[:, 2:], swept=True)
        return np.asarray(gaps.min(axis=1) > BERTH)

    def _step_aside(self) -> None:
        """Whoever would start in a line starts on the nearest free floor instead, in its own place if it can."""
        state, motion, world = self._state, self._state.motion, self._world
        there = np.flatnonzero(state.by_group(lambda group: not (group.rate or group.start or group.replay)))
        for agent in there[~self.are_clear(there, state.position[there])].tolist():
            each = np.full(len(_ASIDE), agent)
            points = self._nav.clip(each, state.position[each], to_xy(_ASIDE))
            others = there[(np.abs(motion.position[there] - motion.position[agent]) < (8, 8, 2)).all(axis=1)]
            others = others[others != agent]
            apart = np.abs(to_complex(points)[:, None] - to_complex(motion.position[others]))
            room = apart - state.traits.radius[others]
            points = points[self.are_clear(each, points) & (room > state.traits.radius[agent] + 0.05).all(axis=1)]
            if len(points):
                point = points[[self._sites.covers(self._shot.groups[state.groups[agent]].spawn, points).argmax()]]
                motion.position[agent] = point[0]
                motion.cell[agent] = cells_near(world.floors, world.walls, point, 1.0)[0]
        state.refresh()

    def steer(self) -> None:
        state, journeys = self._state, self._state.journeys
        there = state.present & self._heeds
        self._points[~there] = np.nan
        if state.step % _BEATS == 0:
            self._look_ahead(np.flatnonzero(there))
        agents = np.flatnonzero(~np.isnan(self._points))
        off = self._points[agents] - to_complex(state.position[agents])
        speeds = np.minimum(self._speeds[agents], 2.5 * np.abs(off)) * (np.abs(off) > 0.12)
        waiting = (speeds < 0.3) & journeys.wanted[agents].any(axis=1)
        journeys.wanted[agents] = to_xy(off / (np.abs(off) + 1e-9) * speeds)
        state.traits.speed[agents] = np.maximum(state.traits.speed[agents], speeds)
        walking = journeys.state[agents] == WALKING
        journeys.stalled[agents[walking]], journeys.nearest[agents[walking]] = 0, np.inf
        journeys.waiting[agents[waiting & walking]] = True
        self._waited[agents[waiting]] += STEP
        self._waited[np.isnan(self._points)] = 0
        for agent in agents[waiting & (np.abs(self._waited[agents] - _HELD_UP) < STEP / 2)].tolist():
            self._report_wait(agent)

    def _look_ahead(self, agents: Ints) -> None:
        state, sight, lines = self._state, self._sight, self._sight.ahead(self._state, MOMENTS)
        here, floors = to_complex(state.position[agents])[:, None], state.position[agents, 2:]
        reach = np.hypot(*state.journeys.wanted[agents].T)[:, None] * MOMENTS[::6] * STEP + 5
        coarse = [line._replace(**{name: getattr(line, name)[::6] for name in line._fields[:4]}) for line in lines]
        turning_on = any(line.holds.any() and not line.holds[::6].any() for line in lines)
        agents = agents[(sight.gaps(coarse, agents, here, floors) < reach).any(axis=1) | turning_on]
        gaps = sight.gaps(lines, agents, plain_paths(state, agents), state.position[agents, 2:], swept=True)
        blocked = agents[np.broadcast_to(gaps, (len(agents), len(MOMENTS))).min(axis=1) < 0.7 * BERTH]
        before = self._points.copy()
        self._points[:] = np.nan
        for first in range(0, len(blocked), _AT_ONCE):
            some = blocked[first : first + _AT_ONCE]
            plans = choose(state, self._nav, sight, lines, some, before[some], self._waited[some])
            self._points[some], self._speeds[some] = plans

    def restrain(self) -> None:
        """Nobody nears a line faster than it can stop, however it is crowded."""
        state, sight = self._state, self._sight
        agents, velocity = np.flatnonzero(state.present & self._heeds), state.proposed.velocity
        here, floors = to_complex(state.position[agents])[:, None], state.position[agents, 2:]
        near, wanted = np.zeros(len(agents), np.bool_), state.journeys.wanted
        for line, heeding in zip(sight.ahead(state, 4 * _NEXT), sight.heeding):
            gaps, outs = line.gaps(here, floors, sight.heights[agents, None])
            gaps = gaps - state.traits.radius[agents, None] - 1.5 * _SKIN
            rows = np.flatnonzero(heeding[agents] & (gaps.min(axis=1) < 2.5))
            some, (now, soon), out = agents[rows], np.minimum(gaps[rows], 2.5).T, outs[rows, 0]
            coming = (now - soon) / (4 * STEP)
            least = np.minimum(coming - now / _EASING, _FASTEST_RETREAT)
            lacking = np.maximum(least - (to_complex(velocity[some]) * out.conj()).real, 0) * (now < 2.5)
            velocity[some] += to_xy(lacking * out)
            # One whom the line drives before it turns that way, as nobody steps fast sideways or back.
            short = np.maximum(least - (to_complex(wanted[some]) * out.conj()).real, 0) * (least > 0)
            wanted[some] += to_xy(short * out)
            state.traits.speed[some], near[rows] = np.maximum(state.traits.speed[some], least), True
        self._near = agents[near]

    def enforce(self) -> None:
        state, sight, agents = self._state, self._sight, self._near
        if not len(agents):
            return
        now = state.position[agents]
        for line, heeding in zip(sight.ahead(state, _NEXT), sight.heeding):
            heights, radius = sight.heights[agents, None], state.traits.radius[agents, None]
            outs = line.gaps(to_complex(now)[:, None], now[:, 2:], heights)[1]
            then = state.proposed.position[agents].astype(np.float64)
            depths = _SKIN + (radius - line.gaps(to_complex(then)[:, None], then[:, 2:], heights)[0])[:, 1]
            if len(rows := np.flatnonzero(heeding[agents] & (depths > 0) & ~self._postures.are_pinned(agents))):
                self._shove(agents[rows], then[rows], outs[rows, 1] * np.minimum(depths[rows], _FASTEST_SHOVE * STEP))

    def _shove(self, agents: Ints, points: Floats, offsets: Floats) -> None:
        """As far as walls allow."""
        state, world = self._state, self._world
        reached = self._nav.clip(agents, points, to_xy(offsets))
        cells = cells_near(world.floors, world.walls, reached, 0.0)
        moved = (cells >= 0) & (np.abs(to_complex(reached - points)) < 2 * _FASTEST_SHOVE * STEP)
        state.proposed.position[agents[moved]], state.proposed.cell[agents[moved]] = reached[moved], cells[moved]

    def _report_wait(self, agent: int) -> None:
        notes, time = self._shortfalls, self._state.time
        if 0 <= time <= self._shot.seconds:
            sentence = (
                f"{notes.who(agent)} waits from frame {notes.frame(max(time - _HELD_UP, 0))} for a way past "
                "a line that is kept clear. Leave room behind the camera or the hero, raise the camera, "
                "or give the line `frames`."
            )
            notes.add(("held by a line", agent), UNMET, agent, time - _HELD_UP, sentence)
