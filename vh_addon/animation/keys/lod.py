"""Leaving out what the camera is too far away to see."""

from functools import lru_cache

import numpy as np

from ...base.arrays import Ints
from ...character.rig import Channels
from ...character.skeleton import HEAD, WRIST
from ...maths.rotations import normalise
from ...take.model import Take
from ..cast.assets import Humanoid, height_of
from ..cast.casting import AgentCasting
from ..performance import Performance
from .keying import levers_of

_SMALL = 0.12  # of the body's height: a bone that moves more than this, such as a sword's or a plait's, is no detail


def shows_detail(take: Take, agent: int, casting: AgentCasting) -> bool:
    """Whether an agent is ever large enough in the picture for fingers and a face. With no camera, everyone is."""
    view, shot = take.world.scenery.view, take.shot
    if view is None or not shot.output.detail:
        return True
    present = take.presence(agent)
    times = np.flatnonzero(present) / shot.frame_rate
    feet = take.positions[take.frame_steps[present].astype(int), agent] + take.world.origin
    height = height_of(casting.variant.asset) * casting.style.scale
    return bool((view.sizes(times, feet, height) >= shot.output.detail).any())


def without_detail(casting: AgentCasting, performance: Performance) -> Performance:
    """Return the performance with fingers, eyes and jaw held in their mean pose."""
    asset = casting.variant.asset
    if not isinstance(asset, Humanoid):
        return performance
    bones, (rotations, translations) = _small_bones(asset), (part.copy() for part in performance.channels)
    rotations[:, bones] = normalise(rotations[:, bones].mean(axis=0))
    translations[:, bones] = translations[:, bones].mean(axis=0)
    return performance._replace(channels=Channels(rotations, translations))


def with_detail_of(casting: AgentCasting, performance: Performance, other: Performance) -> Performance:
    """Return the performance with the fingers, eyes and jaw of the other."""
    if not isinstance(asset := casting.variant.asset, Humanoid):
        return performance
    bones, channels = _small_bones(asset), Channels(*(part.copy() for part in performance.channels))
    for part, given in zip(channels, other.channels):
        part[:, bones] = given[:, bones]
    return performance._replace(channels=channels)


@lru_cache(maxsize=64)
def _small_bones(humanoid: Humanoid) -> Ints:
    bones, joints = humanoid.bones, humanoid.rig.joints
    carried = np.isin(joints, [HEAD, *WRIST]) & (bones.parents >= 0) & (joints[bones.parents] == joints)
    small = carried & (levers_of(bones, humanoid.reaches) < _SMALL * height_of(humanoid))
    small[[bone for hand in humanoid.hands for bone in hand.bones]] = True
    return np.flatnonzero(small)
