"""Automatic doors open for a noted agent when it comes, and not only when it was simulated to."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...base.arrays import Flags, Floats
from ...crowd.avoidance.moving_obstacles import YAW
from ...crowd.perception.objects import door_poses, poses_of, track_of
from ...shot.clock import STEP
from ...shot.things import Door
from ...take.model import Take
from ...world.geometry.scenery import ObjectTrack
from ..splicing import automatic_doors, subset, whole_paths
from .hazards import Hazards, tracks_on_steps
from .noted_path import NotedPath, noted_path_of

_TOUCH, _IN_THE_DOORWAY = 0.06, 0.3  # metres beyond the room that one keeps
_MAT = -0.1  # a sensor may be flat, or sunk in the floor


def with_doors_opened(take: Take, agents: Iterable[int]) -> Take:
    for agent in agents if automatic_doors(take) else ():
        path = noted_path_of(whole_paths(subset(take, np.array([agent]))), 0)
        take = replace(take, moved=opened_for(take, agent, path))
    return take


def opened_for(take: Take, agent: int, path: NotedPath) -> Mapping[int, ObjectTrack]:
    """Return the take's `moved` with the doors opened for this path, and none less open than it was."""
    moved, world, early = dict(take.moved), take.world, take.shot.pre_roll_steps
    times = (np.arange(early + len(take.positions)) - early) * STEP
    for number, sensors in automatic_doors(take).items() if take.shot.groups[take.groups[agent]].active else ():
        mover, calls = world.movers[number], Hazards(take, agent, sensors, _MAT).met(path, _TOUCH) >= 0
        if not (mover.thing.door and calls.any()):
            continue
        doorway = Hazards(replace(take, moved={}), agent, np.arange(len(sensors)) == number)
        shut = poses_of([mover.track], times[:1], world.origin)[0, 0]
        openness = _openness(mover.thing.door, calls, doorway.met(path, _IN_THE_DOORWAY) >= 0)
        poses, wanted = tracks_on_steps(take, len(times))[:, number], door_poses(mover, shut, openness)
        was, now = (np.abs(each[:, : YAW + 1] - shut[: YAW + 1]).sum(axis=1) for each in (poses, wanted))
        if (wider := now > was + 1e-3).any():
            poses[wider, : YAW + 1] = wanted[wider]
            moved[number] = track_of(mover, times, poses, world.origin)
    return moved


def _openness(door: Door, calls: Flags, in_the_way: Flags) -> Floats:
    """A call opens it all the way, and it shuts on nobody."""
    openness, until, rate = np.zeros(len(calls)), -1.0, STEP / door.seconds
    for step in range(int(calls.argmax()), len(calls) - 1):
        if calls[step] or (openness[step] and in_the_way[step]):
            until = max(until, step + (door.stay if calls[step] else 0.2) / STEP + (1 - openness[step]) / rate)
        openness[step + 1] = min(max(openness[step] + (rate if step <= until else -rate), 0), 1)
    return openness
