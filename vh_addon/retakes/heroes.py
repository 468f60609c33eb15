"""A hero's keys are the animator's, so its path in the crowd follows them, and not the other way round."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.arrays import Floats
from ..shot.clock import STEP
from ..shot.notes import Member
from ..take.model import Incident, Take
from ..take.records import IDLE, WALKING
from ..world.navmesh.nearest_floor import cells_near
from .notes.arrival_times import arrival_step
from .notes.noted_path import noted_path_of
from .notes.path_avoidance import is_stationary
from .splicing import ids_of, splice, subset, whole_paths, with_paths

_STRAYED, _THINNED = 0.25, 0.03  # metres: worth simulating again for, and what keys may be off their path anyway
_MOVING = 0.2  # m/s
_OFF_THE_FLOOR, _LEVEL, _STEADY = 0.05, 0.01, 1.0  # metres, metres and seconds: it is no jump, and no stair


class HeroRig(NamedTuple):
    points: Floats  # where it is on each of the shot's frames, in metres
    keyed: tuple[float, float]  # the first and the last frame of its animation
    notes: str | None  # a hash of those that it was handed over with, if that is known
    rate: float | None = None  # the frame rate that its keys are timed for, if that is not the shot's


def hero_warnings(take: Take, rigs: Mapping[Member, HeroRig], hashes: Mapping[int, str]) -> Iterator[str]:
    """Say what has changed for heroes that their keys cannot follow. `hashes` are of today's notes."""
    for member, rig in rigs.items():
        if (agent := take.shot.id_of(member)) is None:
            continue
        start, remedy = f"The hero {member} keeps its keys", "or delete the rig to have it baked anew."
        if rig.notes not in (None, hashes.get(agent, "")):
            yield f"{start}, so no note can move, retime or redraw it. Take that back and edit its keys, {remedy}"
        if rig.rate:
            rate = take.shot.frame_rate
            yield (
                f"{start}, which are timed for {rig.rate:g} fps, so at {rate:g} fps it moves at {rate / rig.rate:.0%} "
                f"of its speed. Scale its keys in time by {rate / rig.rate:.4g}, {remedy}"
            )
        rises = np.where(take.presence(agent), rig.points[:, 2] - take.path(agent)[0][:, 2], 0)
        spans = sliding_window_view(rises, min(round(_STEADY * take.shot.frame_rate) + 1, len(rises)))
        if (is_off := (np.abs(spans[:, 0]) > _OFF_THE_FLOOR) & (np.ptp(spans, axis=1) < _LEVEL)).any():
            rise, frame = spans[is_off.argmax(), 0], take.shot.frame_range[int(is_off.argmax())]
            where = f"{100 * abs(rise):.0f} cm {'above' if rise > 0 else 'below'} the floor from frame {frame}"
            yield f"{start}, and is {where}. Move its keys, {remedy}"


def following_rigs(take: Take, rigs: Mapping[Member, HeroRig]) -> Take | None:
    """Move each hero's path to its rig's, or return None if every hero is where its rig is."""
    given = take
    for member, rig in rigs.items():
        if (agent := take.shot.id_of(member)) is not None and (one := _following(subset(take, np.array([agent])), rig)):
            unnoted = take.unnoted and subset(take.unnoted, np.flatnonzero(ids_of(take.unnoted) != agent))
            take = splice(take, one, np.array([agent]))
            take = replace(take, unnoted=unnoted if unnoted and len(unnoted.groups) else None)
    return None if take is given else take


def _following(one: Take, rig: HeroRig) -> Take | None:
    world, early, path = one.world, one.shot.pre_roll_steps, noted_path_of(whole_paths(one), 0)
    apart = np.hypot(*(rig.points - one.path(0)[0])[:, :2].T) * one.presence(0)
    if apart.max() <= _STRAYED:
        return None
    steps = np.arange(len(path.present)) - early
    points = np.column_stack([np.interp(steps, one.frame_steps, axis) for axis in (rig.points - world.origin).T])
    cells = cells_near(world.floors, world.walls, points, 0.3)
    points[:, 2] = np.where(cells >= 0, world.floors.heights[cells], points[:, 2])
    off = np.hypot(*(points - path.poses[:, :3])[:, :2].T) > _THINNED
    path.poses[off, :3] = points[off]
    travel = path.velocities @ (1, 1j)
    moving = abs(travel) > _MOVING
    ways = np.where(off & moving, np.angle(travel), path.poses[:, 3])
    path.poses[:, 3] = np.unwrap(ways[np.maximum.accumulate((moving | ~off) * np.arange(len(off)))])
    first = float(steps[off.argmax()])
    states = np.where(off[early:], np.where(moving[early:], WALKING, IDLE), one.states[:, 0])
    return replace(
        with_paths(one, path.paths),
        states=states.astype(np.uint8)[:, None],
        arrival_steps=np.array([arrival_step(one, path, one.arrival_steps[0])]),
        gestures={0: [each for each in one.gestures.get(0, ()) if not is_stationary(each) or each.end <= first * STEP]},
        incidents=tuple(_lack_of_keys(one, rig, one.shot.frame_range[int((apart > _STRAYED).argmax())])),
        noted={},
    )


def _lack_of_keys(one: Take, rig: HeroRig, frame: int) -> Iterator[Incident]:
    first, last = rig.keyed
    if frame > last or first > one.shot.frame_range[0]:
        sentence = (
            f"The hero {one.member(0)} keeps its keys, which run from frame {first:g} to {last:g}, and stands still "
            "outside them. Key the rest of the shot, or delete the rig to have it baked anew."
        )
        yield Incident("note", 0, one.step_of(frame), sentence)
