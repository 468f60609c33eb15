"""From a Take to what Blender keys for one agent."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..crowd.take import Take
from .actors import Person
from .cast import Role
from .clips.repertoire import Entry
from .creature import Loop, lie_of_the_land, play
from .gait import make_track, perform
from .rig import Channels, drive
from .rotations import Z, about, compose, continuous, rotate
from .skeleton import JOINTS, Poses


class Performance(NamedTuple):
    locations: Floats  # (frames, 3), of the armature, in scene units
    eulers: Floats  # (frames, 3)
    channels: Channels


def pose_agent(take: Take, agent: int, role: Role, metres_per_unit: float = 1.0) -> Performance:
    actor, manner, world = role.player.actor, role.manner, take.world
    frames, fps = len(take.shot.frame_range), take.shot.frame_rate
    track = make_track(take.positions[:, agent], take.headings[:, agent])
    positions, headings = take.path(agent)
    eulers = np.outer(headings + np.pi / 2, (0, 0, 1)).astype(np.float32)
    if not isinstance(actor, Person):
        size = actor.size * manner.scale
        heights, eulers[:, :2] = lie_of_the_land(world.ground, size, positions - world.origin, eulers[:, 2], fps)
        positions[:, 2] = heights + world.origin[2]
        loops = [clip for clip in role.clips if isinstance(clip, Loop)]
        return Performance(positions / metres_per_unit, eulers, play(actor, loops, manner, track, frames, fps))

    gaits = actor.repertoire.gaits(tuple(clip for clip in role.clips if isinstance(clip, Entry)))
    poses = perform(world.ground, actor.rig.body, gaits, manner, track, frames, fps, actor.tips)
    # Blender rounds keys to float32, half a millimetre at 5 km. Bones are posed from the rounded values, to cancel it.
    locations, undo = (positions / metres_per_unit).astype(np.float32), about(Z, -eulers[:, 2].astype(np.float64))
    pelvis = rotate(undo, poses.pelvis + world.origin - locations.astype(np.float64) * metres_per_unit)
    channels = drive(actor.rig, Poses(pelvis / manner.scale, compose(undo[:, None], poses.turns[:, : len(JOINTS)])))
    channels.turns[:, actor.extras] = continuous(poses.turns[:, len(JOINTS) :])
    return Performance(locations, eulers, channels)
