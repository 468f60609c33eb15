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


def shows_detail(take: Take, agent: int, role: AgentCasting) -> bool:
    """Whether it is ever large enough in the picture for fingers and a face. With no camera, everyone is."""
    view, shot = take.world.scenery.view, take.shot
    if view is None or not shot.output.detail:
        return True
    present = take.presence(agent)
    times = np.flatnonzero(present) / shot.frame_rate
    feet = take.positions[take.frame_steps[present].astype(int), agent] + take.world.origin
    return bool((view.sizes(times, feet, height_of(role.variant.asset) * role.style.scale) >= shot.output.detail).any())


def without_detail(role: AgentCasting, performance: Performance) -> Performance:
    """Fingers, eyes and jaw hold their mean pose."""
    actor = role.variant.asset
    if not isinstance(actor, Humanoid):
        return performance
    bones, (turns, moves) = _small_bones(actor), (part.copy() for part in performance.channels)
    turns[:, bones], moves[:, bones] = normalise(turns[:, bones].mean(axis=0)), moves[:, bones].mean(axis=0)
    return performance._replace(channels=Channels(turns, moves))


@lru_cache(maxsize=64)
def _small_bones(person: Humanoid) -> Ints:
    bones, joints = person.bones, person.rig.joints
    carried = np.isin(joints, [HEAD, *WRIST]) & (bones.parents >= 0) & (joints[bones.parents] == joints)
    small = carried & (levers_of(bones, person.reaches) < _SMALL * height_of(person))
    small[[bone for hand in person.hands for bone in hand.bones]] = True
    return np.flatnonzero(small)
