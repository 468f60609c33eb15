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
    if not context.asset.captures:
        return BaseMotion(modelled(context, context.trajectory, shoulders, context.fps), np.zeros(len(context.times)))
    matched = match(context, database_of(context.asset.captures), partial(modelled, context), shoulders)
    return BaseMotion(matched.poses, matched.captured, matched.share)


def modelled(context: PoseContext, trajectory: Floats, shoulders: Floats, fps: float) -> Poses:
    """Return the built-in model, with any clips for roles, on a root trajectory: a pose for each of the `shoulders`."""
    asset, style = context.asset, context.casting.style
    gaits = asset.blend_space.gaits(context.casting.clips)
    return pose_gait(
        context.ground, asset.rig.body, gaits, style, trajectory, len(shoulders), fps, asset.extremes, shoulders
    )
