"""Whether objects will pass through a place, from where they are known to go."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ...shot.places import Place
from ...world.model import World
from ...world.navmesh.floors import centres
from ..agent_state import AgentState
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE, YAW, Z
from ..navigation.sites import Sites
from .bodies import BodyQuery
from .objects import Objects

WIDEST_MARGIN = 5.0  # metres; gaps beyond this are rough
_GRAIN = 0.25  # metres between the points that stand for a place
_HEADROOM, _UNDERFOOT = 1.8, 0.3
_PAIRS_AT_ONCE = 1_000_000
_GUESS_EVERY = 0.25  # seconds


class Forecast:
    def __init__(self, world: World, state: AgentState, sites: Sites, bodies: BodyQuery, objects: Objects) -> None:
        self._world = world
        self._state = state
        self._sites = sites
        self._bodies = bodies
        self._objects = objects
        self._points: dict[str, Floats] = {}
        self._gaps: dict[tuple[str, int], Floats] = {}

    def least_gaps(self, place: Place, name: str, seconds: float) -> Floats:
        """Return, for each step from now, the metres to which the named objects have come to the place by then."""
        state, objects = self._state, self._objects
        window = slice(state.step, state.step + round(seconds / STEP) + 1)
        gaps = np.full(len(objects.poses[window]), np.inf)
        for mover in np.flatnonzero(self._bodies.is_one_of(name)[state.count :] & objects.active).tolist():
            if objects.is_worked(mover):
                gaps = np.minimum(gaps, self._measure(place, mover, window))
                continue
            if (place.name, mover) not in self._gaps:
                self._gaps[place.name, mover] = self._measure(place, mover, slice(None))
            gaps = np.minimum(gaps, self._gaps[place.name, mover][window])
        return np.minimum.accumulate(gaps)

    def _measure(self, place: Place, mover: int, window: slice) -> Floats:
        objects, points = self._objects, self._points_of(place)
        poses = objects.poses[window, mover].astype(np.float64)
        low, high = points.min(axis=0)[:2], points.max(axis=0)[:2]
        gaps = np.hypot(*(poses[:, :2] - np.clip(poses[:, :2], low, high)).T)
        gaps = np.where(poses[:, THERE] > 0, gaps - np.hypot(poses[:, HALF_LENGTH], poses[:, HALF_WIDTH]), np.inf)
        near = np.flatnonzero(gaps <= WIDEST_MARGIN)
        for steps in np.array_split(near, len(near) * len(points) // _PAIRS_AT_ONCE + 1):
            pose = poses[steps].T[..., None]
            off = (points[:, 0] - pose[0] + 1j * (points[:, 1] - pose[1])) * np.exp(-1j * pose[YAW])
            if objects.round[mover]:
                apart = np.abs(off) - np.maximum(pose[HALF_LENGTH], pose[HALF_WIDTH])
            else:
                along, across = abs(off.real) - pose[HALF_LENGTH], abs(off.imag) - pose[HALF_WIDTH]
                apart = np.hypot(np.maximum(along, 0), np.maximum(across, 0))
            level = (pose[Z] < points[:, 2] + _HEADROOM) & (pose[Z] + pose[HEIGHT] > points[:, 2] - _UNDERFOOT)
            gaps[steps] = np.where(level, apart, np.inf).min(axis=1) - _GRAIN / 2
        return gaps

    def _points_of(self, place: Place) -> Floats:
        if place.name not in self._points:
            points = centres(self._world.floors, self._sites.area(place).cells)
            self._points[place.name] = points[np.unique(np.round(points / _GRAIN), axis=0, return_index=True)[1]]
        return self._points[place.name]

    def first_entries(self, place: Place, name: str, seconds: float) -> tuple[Ints, Floats]:
        """Return the named people who would be in the place within `seconds`, soonest first, and each one's seconds."""
        people = self._bodies.members(name)
        people, times = people[people < self._state.count], np.arange(0, seconds + 1e-6, _GUESS_EVERY)
        if not len(people):
            return people, np.empty(0)
        ahead = np.tile(self._state.position[people], (len(times), 1, 1))
        ahead[..., :2] += times[:, None, None] * self._state.velocity[people]
        inside = self._sites.covers(place, ahead.reshape(-1, 3)).reshape(len(times), -1)
        when = np.where(inside.any(axis=0), times[inside.argmax(axis=0)], np.inf)
        order = np.argsort(when, kind="stable")[: np.count_nonzero(np.isfinite(when))]
        return people[order], when[order]
