"""Where every object is on each step. Keyed ones are known in advance; `Doors` and `Handling` move the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.names import fold
from ...shot.clock import FORESIGHT, STEP
from ...shot.model import Shot
from ...shot.things import Thing
from ...world.geometry.movers import Mover
from ...world.geometry.scenery import ObjectTrack
from ...world.model import World
from ..agent_state import AgentState
from ..avoidance.contact_table import PUSHES, ContactTable
from ..avoidance.moving_obstacles import HALF_LENGTH, HEIGHT, THERE, YAW, MovingObstacles, distances_out

_PASSABLE = 0.75  # how far open a door must be
_NOTICE = 6.0  # metres from an object's path within which people heed it


def poses_of(tracks: Sequence[ObjectTrack], times: Floats, origin: Floats) -> Floats:
    """Sample tracks at seconds from the first frame, as (times, tracks, 8) poses in metres from `origin`.

    The columns are x, y, z, yaw in radians, half the length, half the width, height, and 1 while it is there.
    """
    poses = np.zeros((len(times), len(tracks), 8), np.float32)
    for number, track in enumerate(each.foreseen or each for each in tracks):
        columns = np.column_stack([track.centres - origin, track.yaws, track.sizes * (0.5, 0.5, 1)])
        for part, column in enumerate(columns.T):
            poses[:, number, part] = np.interp(times, track.times, column)
        latest = np.maximum(np.searchsorted(track.times, times + 1e-9) - 1, 0)
        poses[:, number, THERE] = track.present[latest]
    return poses


def track_of(mover: Mover, times: Floats, poses: Floats, origin: Floats) -> ObjectTrack:
    """Return a mover's track in Blender's axes, from (times, 8) poses from `origin` at seconds from the first frame."""
    poses = poses.astype(np.float64)
    centres, sizes = poses[:, :3] + origin, poses[:, HALF_LENGTH:THERE] * (2, 2, 1)
    yaws, present = poses[:, YAW], poses[:, THERE] > 0
    return replace(mover.track, times=times, centres=centres, yaws=yaws, sizes=sizes, present=present, foreseen=None)


def door_poses(mover: Mover, shut: Floats, fractions: Floats) -> Floats:
    """Return (n, 4) rows of x, y, z and yaw in radians for a door so far open, 0 to 1, from its (8,) pose when shut."""
    door = mover.thing.door
    assert door
    x, y, z, yaw = shut[: YAW + 1].astype(float)
    fractions = fractions * fractions * (3 - 2 * fractions)
    yaws = yaw + math.radians(door.swing) * fractions
    centres = complex(x, y) + complex(*mover.track.pivot) * (np.exp(1j * yaw) - np.exp(1j * yaws))
    poses = np.column_stack([centres.real, centres.imag, np.full(len(yaws), z), yaws])
    poses[:, :3] += np.outer(fractions, door.slide)
    return poses


def foreseen_poses(shot: Shot, world: World, steps: int) -> Floats:
    """Return `poses_of` the movers as keyed, from the start of the pre-roll to as far past `steps` as people look."""
    times = (np.arange(steps + FORESIGHT + 2) - shot.pre_roll_steps) * STEP
    return poses_of([mover.track for mover in world.movers], times, world.origin)


class Objects:
    """A mover's number is that of its body, less the count of agents."""

    def __init__(self, shot: Shot, world: World, state: AgentState, table: ContactTable) -> None:
        self._world = world
        self._state = state
        self.poses, self.active = state.object_poses, state.active_objects
        self.things = [mover.thing for mover in world.movers]
        self._named = {fold(thing.name): thing for thing in reversed(shot.things)}
        self.round = np.array([mover.track.round for mover in world.movers], np.bool_)
        self.solid = np.array([mover.track.solid for mover in world.movers], np.bool_)  # else part of the set
        self.doors = {number: thing.door for number, thing in enumerate(self.things) if thing.door}
        self.openness = np.zeros(len(self.things))  # of a door, from 0 to 1, as it will be on the next step
        self.pushable = (table.responses[:, len(shot.groups) :] == PUSHES).any(axis=0)
        self._resting = np.zeros(len(self.things), np.bool_)
        self._moved: set[int] = set()
        self._rests = np.array([(rest.mover, rest.start, rest.end) for rest in world.rests]).reshape(-1, 3)

    def obstacles(self) -> MovingObstacles:
        """Return the objects from this step on, as kernels read them."""
        step = self._state.step
        return MovingObstacles(self.poses[step : step + FORESIGHT + 1], self.round, self.active, self._resting)

    def named(self, name: str) -> Thing | None:
        """Return the object that the shot gives this name, if any."""
        return self._named.get(name)

    def box(self, mover: int) -> tuple[Floats, float, Floats]:
        """Return the (3,) middle of its underside from the world's origin, its yaw in radians, and its (3,) metres."""
        pose = self.poses[self._state.step, mover].astype(float)
        return pose[:3], pose[YAW], pose[HALF_LENGTH:THERE] * (2, 2, 1)

    def is_worked(self, mover: int) -> bool:
        """Whether the simulation may still change its future."""
        return mover in self.doors or bool(self.pushable[mover])

    def sides(self, movers: Ints | int, points: Floats) -> Floats:
        """Return (n, 3) rows of metres outside each mover now, and the unit way out, for points as in `position`."""
        return distances_out(self.obstacles(), np.full(len(points), movers), points)

    def radii(self) -> Floats:
        """Return the radius of a circle round each, in metres."""
        halves = self.poses[self._state.step, :, HALF_LENGTH:HEIGHT]
        return np.where(self.round, halves.max(axis=1, initial=0), np.hypot(*halves.T))

    def heights(self, movers: Ints) -> Floats:
        """Return their heights in metres."""
        return self.poses[self._state.step, movers, HEIGHT]

    def swept(self) -> Floats:
        """Return (movers, 4) bounds from the world's origin, left, near, right, far: beyond, none soon matters."""
        poses = self.poses[self._state.step : self._state.step + FORESIGHT + 1 : 4]
        reach = poses[..., HALF_LENGTH:HEIGHT].sum(axis=-1, keepdims=True) + _NOTICE
        return np.concatenate([(poses[..., :2] - reach).min(axis=0), (poses[..., :2] + reach).max(axis=0)], axis=1)

    def standing(self) -> tuple[frozenset[int], frozenset[int]]:
        """Return the rests that close routes now, and those of shut doors that will open for whoever comes."""
        movers, time = self._rests[:, 0].astype(int), self._state.time + 1e-6
        holding = (self._rests[:, 1] <= time) & (time < self._rests[:, 2])
        shut, automatic = set[int](), set[int]()
        for rest in np.flatnonzero(holding).tolist():
            mover = int(movers[rest])
            door = self.doors.get(mover)
            if self.openness[mover] < _PASSABLE if door else mover not in self._moved:
                (automatic if door and door.opens_for else shut).add(rest)
        self._resting[:] = False
        self._resting[movers[[*shut, *automatic]]] = True
        return frozenset(shut), frozenset(automatic)

    def move(self, mover: int) -> Floats:
        """Return a mover's (steps, 8) poses from the next step on, as `poses_of` lays them out, to write to."""
        self._moved.add(mover)
        return self.poses[self._state.step + 1 :, mover]

    def moved(self, steps: int) -> dict[int, ObjectTrack]:
        """Return the tracks of the movers that the simulation has moved, by number."""
        times, world = (np.arange(steps) - self._state.pre_roll_steps) * STEP, self._world
        return {
            mover: track_of(world.movers[mover], times, self.poses[:steps, mover], world.origin)
            for mover in sorted(self._moved)
        }
