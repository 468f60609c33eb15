"""Life while standing and sitting."""

from ...character.skeleton import Poses
from ..context import PoseContext
from ..sources import BaseMotion


def with_idles(context: PoseContext, motion: BaseMotion) -> Poses:
    """Return the poses with what the agent does while it waits."""
    return motion.poses
