"""Where a humanoid's locomotion comes from."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..character.skeleton import Poses
from .context import PoseContext
from .locomotion.gait import pose_gait
from .locomotion.shoulders import shoulder_yaws


class BaseMotion(NamedTuple):
    poses: Poses
    captured: Floats  # (frames,): 1 where a library's capture plays, which has a life of its own


def locomote(context: PoseContext) -> BaseMotion:
    """Return the agent standing, walking and running along its path."""
    asset, style, frames = context.asset, context.casting.style, len(context.times)
    gaits = asset.blend_space.gaits(context.casting.clips)
    shoulders = shoulder_yaws(context.take, context.agent, style.variation, context.times)
    poses = pose_gait(
        context.ground, asset.rig.body, gaits, style, context.trajectory, frames, context.fps, asset.extremes, shoulders
    )
    return BaseMotion(poses, np.zeros(frames))
