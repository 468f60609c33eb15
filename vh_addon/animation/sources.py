"""Where a humanoid's locomotion comes from: its library of captures if it has one, and else the built-in model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..character.skeleton import Poses
from .context import PoseContext
from .locomotion.gait import pose_gait
from .locomotion.shoulders import shoulder_yaws
from .matching.database import database_of
from .matching.matcher import match


class BaseMotion(NamedTuple):
    poses: Poses
    captured: Floats  # (frames,): 1 where a library's capture plays, which has a life of its own
    from_library: float | None = None  # the captures' share of the frames that no skill or clip takes


def locomote(context: PoseContext) -> BaseMotion:
    """Return the agent standing, walking and running along its path."""
    shoulders = shoulder_yaws(context.take, context.agent, context.casting.style.variation, context.times)
    model = partial(modelled, context, shoulders)
    if not context.asset.captures:
        return BaseMotion(model(len(context.times), context.fps), np.zeros(len(context.times)))
    matched = match(context, database_of(context.asset.captures), model, shoulders)
    return BaseMotion(matched.poses, matched.captured, matched.share)


def modelled(context: PoseContext, shoulders: Floats, frames: int, fps: float) -> Poses:
    """Return the poses of the built-in model, with any clips for roles, from the stay's first frame."""
    asset, style = context.asset, context.casting.style
    gaits = asset.blend_space.gaits(context.casting.clips)
    shoulders = np.interp(np.arange(frames) * (context.fps / fps), np.arange(len(shoulders)), shoulders)
    return pose_gait(
        context.ground, asset.rig.body, gaits, style, context.trajectory, frames, fps, asset.extremes, shoulders
    )
