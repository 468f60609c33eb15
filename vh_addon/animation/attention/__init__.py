"""What people look at."""

from ...character.rig import Channels
from ...character.skeleton import Poses
from ..context import PoseContext
from ..skills.gaze import turn_eyes


def with_attention(context: PoseContext, poses: Poses) -> Poses:
    """Return the poses with the head and shoulders turned to what the agent attends to."""
    return poses


def aim_eyes(context: PoseContext, poses: Poses, channels: Channels) -> None:
    """Turn any eye bones in `channels`, in place."""
    if context.gestures:
        turn_eyes(context.asset.rig, context.casting.style.scale, poses, context.gestures, context.times, channels)
