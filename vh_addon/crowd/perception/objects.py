"""Where every object is on each step. Keyed ones are known in advance; doors and loads are moved here."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ...world.geometry.door_geometry import DoorLeaf, leaf_of
from ...world.geometry.movers import Mover
from ...world.geometry.scenery import ObjectTrack
from ..avoidance.contact_table import PUSHES
from ..avoidance.moving_obstacles import (
    FORESIGHT,
    HALF_LENGTH,
    HALF_WIDTH,
    HEIGHT,
    THERE,
    YAW,
    MovingObstacles,
    X,
    Y,
    Z,
    distances_out,
)

if TYPE_CHECKING:
    from ..crowd import Crowd

_PASSABLE = 0.75  # how far open a door must be
_FASTEST_PUSH = 0.8  # m/s
_NOTICE = 6.0  # metres from an object's path within which people heed it


def poses_of(tracks: Sequence[ObjectTrack], times: Floats, origin: Floats) -> Floats:
    """(times, tracks, 8), with the columns of `traffic.py`."""
    poses = np.zeros((len(times), len(tracks), 8), np.float32)
    for number, track in enumerate(each.foreseen or each for each in tracks):
        columns = np.column_stack([track.centres - origin, track.yaws, track.sizes * (0.5, 0.5, 1)])
        for part, column in enumerate(columns.T):
            poses[:, number, part] = np.interp(times, track.times, column)
        latest = np.maximum(np.searchsorted(track.times, times + 1e-9) - 1, 0)
        poses[:, number, THERE] = track.present[latest]
    return poses


def track_of(mover: Mover, times: Floats, poses: Floats, origin: Floats) -> ObjectTrack:
    """The other way round, for one."""
    poses = poses.astype(np.float64)
    centres, sizes = poses[:, :3] + origin, poses[:, HALF_LENGTH:THERE] * (2, 2, 1)
    turns, present = poses[:, YAW], poses[:, THERE] > 0
    return replace(mover.track, times=times, centres=centres, yaws=turns, sizes=sizes, present=present, foreseen=None)


def door_poses(mover: Mover, shut: Floats, shares: Floats) -> Floats:
    """Rows of (x, y, z, turn), for a door that is so far open."""
    door, shut = mover.thing.door, shut.astype(float)
    assert door
    shares = shares * shares * (3 - 2 * shares)
    turns = shut[YAW] + math.radians(door.swing) * shares
    centres = complex(shut[X], shut[Y]) + complex(*mover.track.pivot) * (np.exp(1j * shut[YAW]) - np.exp(1j * turns))
    poses = np.column_stack([centres.real, centres.imag, np.full(len(turns), shut[Z]), turns])
    poses[:, :3] += np.outer(shares, door.slide)
    return poses


class Objects:
    def __init__(self, crowd: "Crowd", steps: int) -> None:
        self._crowd, world = crowd, crowd.world
        self._movers, self._times = world.movers, (np.arange(steps + FORESIGHT + 2) - crowd.pre_roll_steps) * STEP
        self.poses = poses_of([mover.track for mover in world.movers], self._times, world.origin)
        self.round = np.array([mover.track.round for mover in world.movers], np.bool_)
        self.active = np.array([mover.thing.active for mover in world.movers], np.bool_)
        self._resting = np.zeros(len(world.movers), np.bool_)
        self.doors = {number: mover.thing.door for number, mover in enumerate(world.movers) if mover.thing.door}
        self._shut_poses = self.poses[0].copy()
        self.openness, self._open_until = np.zeros(len(world.movers)), np.full(len(world.movers), -np.inf)
        self._pushable = (crowd.table.responses[:, len(crowd.shot.groups) :] == PUSHES).any(axis=0)
        self._moved: set[int] = set()
        self._by_hand, self._in_hand = bool(crowd.shot.targets_of("open", "close")), set[int]()
        self._rests = np.array([(rest.mover, rest.start, rest.end) for rest in world.rests]).reshape(-1, 3)

    def traffic(self, step: int) -> MovingObstacles:
        return MovingObstacles(self.poses[step : step + FORESIGHT + 1], self.round, self.active, self._resting)

    def is_worked(self, mover: int) -> bool:
        """Whether the simulation may still change its future."""
        return mover in self.doors or bool(self._pushable[mover])

    def sides(self, movers: Ints, points: Floats) -> Floats:
        """For each point and its mover, now: rows of (distance outside, direction out)."""
        return distances_out(self.traffic(self._crowd.step), movers, points)

    def radii(self, step: int) -> Floats:
        halves = self.poses[step, :, HALF_LENGTH : HALF_WIDTH + 1]
        return np.where(self.round, halves.max(axis=1, initial=0), np.hypot(*halves.T))

    def heights(self, movers: Ints) -> Floats:
        return self.poses[self._crowd.step, movers, HEIGHT]

    def swept(self, step: int) -> Floats:
        poses = self.poses[step : step + FORESIGHT + 1 : 4]
        reach = (poses[..., HALF_LENGTH] + poses[..., HALF_WIDTH])[..., None] + _NOTICE
        return np.concatenate([(poses[..., :2] - reach).min(axis=0), (poses[..., :2] + reach).max(axis=0)], axis=1)

    def standing(self) -> tuple[frozenset[int], frozenset[int]]:
        """The rests that close routes now, and those of shut doors that will open for whoever comes."""
        movers, time = self._rests[:, 0].astype(int), self._crowd.time + 1e-6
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

    def update(self) -> None:
        """Decide where doors and loads go on this step."""
        for mover, door in self.doors.items():
            if not (self._by_hand and self._follow_hand(mover)) and (door.opens_for or door.opens_on):
                self._work_door(mover)
        for mover in np.flatnonzero(self._pushable).tolist():
            self._push(mover)

    def _touchers(self, mover: int) -> Ints:
        agents, others = self._crowd.contacts.pairs.T
        return agents[others == self._crowd.count + mover]

    def _work_door(self, mover: int) -> None:
        crowd, door = self._crowd, self.doors[mover]
        sensors = [number for number, thing in enumerate(crowd.shot.things) if thing.name == door.opens_for]
        called = door.opens_on in crowd.post.raised or any(len(self._touchers(sensor)) for sensor in sensors)
        if called or (self.openness[mover] > 0 and self._is_in_use(mover)):
            # A single call opens it all the way.
            wait = door.stay if called else 0.2
            until = crowd.time + wait + (1 - self.openness[mover]) * door.seconds
            self._open_until[mover] = max(self._open_until[mover], until)
        rate = (1 if crowd.time <= self._open_until[mover] else -1) * STEP / door.seconds
        if rate < 0 and self.openness[mover] == 0:
            return
        shares = np.clip(self.openness[mover] + rate * np.arange(1, FORESIGHT + 2), 0, 1)
        self._swing(mover, shares)

    def _swing(self, mover: int, shares: Floats) -> None:
        self.openness[mover] = shares[0]
        self.move(mover)[: len(shares), : YAW + 1] = self.door_poses(mover, shares)

    def _follow_hand(self, mover: int) -> bool:
        """Whether someone is working the door."""
        workers = np.flatnonzero(self._crowd.lease("door")[1] == mover)
        if len(workers):
            rate = self._crowd.memory.column("door rate", 0.0)[workers[0]]
            self._swing(mover, np.clip(self.openness[mover] + rate * np.arange(1, FORESIGHT + 2), 0, 1))
            self._open_until[mover] = self._crowd.time + self.doors[mover].stay if self.openness[mover] else -np.inf
        elif mover in self._in_hand:  # it stays where it was let go
            self._swing(mover, np.full(len(self.poses) - self._crowd.step - 1, self.openness[mover]))
        (self._in_hand.add if len(workers) else self._in_hand.discard)(mover)
        return bool(len(workers))

    def door_poses(self, mover: int, shares: Floats) -> Floats:
        return door_poses(self._movers[mover], self._shut_poses[mover], shares)

    def leaf(self, mover: int) -> DoorLeaf:
        return leaf_of(self._movers[mover])

    def move(self, mover: int) -> Floats:
        """Its poses from the next step on, to write to."""
        self._moved.add(mover)
        return self.poses[self._crowd.step + 1 :, mover]

    def _is_in_use(self, mover: int) -> bool:
        """Whether someone stands where the door would shut."""
        crowd = self._crowd
        people = crowd.position[crowd.members("people")]
        people = people[np.abs(people[:, 2] - self._shut_poses[mover, Z]) < 1]
        shut = self.traffic(0)._replace(poses=self._shut_poses[None])
        return bool((distances_out(shut, np.full(len(people), mover), people)[:, 0] < 0.5).any())

    def _push(self, mover: int) -> None:
        crowd, now = self._crowd, self.poses[self._crowd.step, mover]
        pushers = self._touchers(mover)
        pushers = pushers[crowd.table.responses[crowd.groups[pushers], len(crowd.shot.groups) + mover] == PUSHES]
        inwards = -distances_out(self.traffic(crowd.step), np.full(len(pushers), mover), crowd.position[pushers])[:, 1:]
        efforts = np.maximum((crowd.journeys.wanted[pushers] * inwards).sum(axis=1), 0)
        push = efforts @ inwards
        if not push.any():
            return
        push *= min(1, _FASTEST_PUSH / np.hypot(*push)) * STEP
        # Its corners stay on the floor, less the room that the floor keeps for a body.
        inset = np.maximum(now[HALF_LENGTH : HALF_WIDTH + 1] - crowd.traits.radius[pushers[0]], 0)
        corners = (np.array([0, 1, 1, -1, -1]) * inset[0] + np.array([0, 1j, -1j, 1j, -1j]) * inset[1]) * np.exp(
            1j * now[YAW]
        )
        offsets = np.column_stack([corners.real, corners.imag]) + push
        reached = crowd.ways.clip(np.repeat(pushers[0], 5), np.tile(now[:3].astype(float), (5, 1)), offsets)
        if np.abs(reached[:, :2] - now[:2] - offsets).max() < 0.01:
            self.poses[crowd.step + 1 :, mover, :3] = reached[0]
            self._moved.add(mover)

    def moved(self, steps: int) -> dict[int, ObjectTrack]:
        times, origin = self._times[:steps], self._crowd.world.origin
        return {
            mover: track_of(self._movers[mover], times, self.poses[:steps, mover], origin)
            for mover in sorted(self._moved)
        }
