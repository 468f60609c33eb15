"""A hero's keys are the animator's, so its path in the crowd follows them, and not the other way round."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..crowd.state import IDLE, STEP, WALKING
from ..crowd.take import Incident, Paths, Take
from ..shot.notes import Member
from ..world.locating import cells_near
from .arriving import arrival_step
from .courses import course_of
from .dodging import roots
from .splicing import ids_of, splice, subset, whole_paths, with_paths

_STRAYED, _THINNED = 0.25, 0.03  # metres: worth simulating again for, and what keys may be off their path anyway
_MOVING = 0.2  # m/s


class HeroRig(NamedTuple):
    points: Floats  # where it is on each of the shot's frames, in metres
    keyed: tuple[float, float]  # the first and the last frame of its animation
    notes: str | None  # a hash of those that it was handed over with, if that is known


def unheeded_notes(take: Take, rigs: Mapping[Member, HeroRig], prints: Mapping[int, str]) -> Iterator[str]:
    for member, rig in rigs.items():
        if (agent := take.shot.id_of(member)) is not None and rig.notes not in (None, prints.get(agent, "")):
            yield (
                f"The hero {member} keeps its keys, so a note cannot move, retime or redraw it. Edit its keys and put "
                "its notes back as they were, or delete the rig to have it baked anew."
            )


def following_rigs(take: Take, rigs: Mapping[Member, HeroRig]) -> Take | None:
    """None if every hero is where its rig is."""
    given = take
    for member, rig in rigs.items():
        if (agent := take.shot.id_of(member)) is not None and (one := _following(subset(take, np.array([agent])), rig)):
            unnoted = take.unnoted and subset(take.unnoted, np.flatnonzero(ids_of(take.unnoted) != agent))
            take = splice(take, one, np.array([agent]))
            take = replace(take, unnoted=unnoted if unnoted and len(unnoted.groups) else None)
    return None if take is given else take


def _following(one: Take, rig: HeroRig) -> Take | None:
    world, early, course = one.world, one.shot.pre_roll_steps, course_of(whole_paths(one), 0)
    apart = np.hypot(*(rig.points - one.path(0)[0])[:, :2].T) * one.presence(0)
    if apart.max() <= _STRAYED:
        return None
    steps = np.arange(len(course.present)) - early
    points = np.column_stack([np.interp(steps, one.frame_steps, axis) for axis in (rig.points - world.origin).T])
    cells = cells_near(world.floors, world.walls, points, 0.3)
    points[:, 2] = np.where(cells >= 0, world.floors.heights[cells], points[:, 2])
    off = np.hypot(*(points - course.poses[:, :3])[:, :2].T) > _THINNED
    course.poses[off, :3] = points[off]
    travel = course.velocities @ (1, 1j)
    moving = abs(travel) > _MOVING
    ways = np.where(off & moving, np.angle(travel), course.poses[:, 3])
    course.poses[:, 3] = np.unwrap(ways[np.maximum.accumulate((moving | ~off) * np.arange(len(off)))])
    first, poses = float(steps[off.argmax()]), course.poses.astype(np.float32)[:, None]
    return replace(
        with_paths(one, Paths(poses[..., :3], poses[..., 3], course.present[:, None])),
        states=np.where(off[early:], np.where(moving[early:], WALKING, IDLE), one.states[:, 0]).astype(np.uint8)[
            :, None
        ],
        arrival_steps=np.array([arrival_step(one, course, one.arrival_steps[0])]),
        gestures={0: [each for each in one.gestures.get(0, ()) if not roots(each) or each.end <= first * STEP]},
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
