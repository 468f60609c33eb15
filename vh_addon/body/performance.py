"""From a Take to what Blender keys for one agent."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..crowd.take import Take
from .cast import Role
from .gait import make_track, perform
from .rig import Channels, drive
from .rotations import Z, about, compose, rotate
from .skeleton import Poses


class Performance(NamedTuple):
    locations: Floats  # (frames, 3), of the armature, in scene units
    yaws: Floats
    channels: Channels


def pose_agent(take: Take, agent: int, role: Role, metres_per_unit: float = 1.0) -> Performance:
    shot, rig = take.shot, role.actor.rig
    track = make_track(take.positions[:, agent], take.headings[:, agent])
    frames = len(shot.frame_range)
    poses = perform(take.world.ground, rig.body, role.actor.gaits, role.manner, track, frames, shot.frame_rate)
    positions, headings = take.path(agent)
    # Blender rounds keys to float32, half a millimetre at 5 km. Bones are posed from the rounded values, to cancel it.
    locations, yaws = (positions / metres_per_unit).astype(np.float32), (headings + np.pi / 2).astype(np.float32)
    undo = about(Z, -yaws.astype(np.float64))
    pelvis = rotate(undo, poses.pelvis + take.world.origin - locations.astype(np.float64) * metres_per_unit)
    return Performance(
        locations, yaws, drive(rig, Poses(pelvis / role.manner.scale, compose(undo[:, None], poses.turns)))
    )
