"""The fingers' part in skills, on a character that has them: open hands, fists, and a finger that points."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import CHEER, CLAP, POINT, WAVE
from ...character.fingers import Hand
from ...character.rig import Channels
from ...maths.filters import smoothstep
from ...maths.rotations import continuous, nlerp
from ...take.holds import sides_of
from ...take.records import Gesture
from ..context import PoseContext
from ..hands.grasp import curled
from .cheering import way_of

_SHAPING, _LINGERING = 0.4, 0.3  # seconds in which fingers take a shape or leave it, and for which it outlasts a skill
_BARE = 1.6  # hand lengths; what reaches further from the wrist is held, and is not to be dropped


def _shape(context: PoseContext, gesture: Gesture, hand: Hand) -> Floats:
    loose = 0.03 + 0.1 * context.variation("fingers")
    fist, flat = curled(hand, 0.92, 0.8), curled(hand, loose, 0.25 if gesture.skill == CLAP.name else loose)
    if gesture.skill == POINT.name:
        index = np.argmin([digit.points[0, 1] for digit in hand.fingers])  # the nearest to the thumb
        return np.where(np.isin(hand.bones, hand.fingers[index].bones)[:, None], flat, fist)
    return fist if gesture.skill == CHEER.name and way_of(context.variation, gesture).fists else flat


def _free_hands(context: PoseContext, gesture: Gesture) -> Iterator[Hand]:
    extremes = context.asset.extremes
    for hand in (context.asset.hands[side] for side in sides_of(gesture)):
        reach = np.linalg.norm(extremes.hands[hand.side], axis=1).max() if extremes else 0
        if hand.fingers and reach < _BARE * context.asset.rig.girth.hand:
            yield hand


def shape_fingers(context: PoseContext, channels: Channels) -> None:
    """Write the fingers' rotations into `channels`, in place, for as long as a skill has their hand."""
    for gesture in context.gestures if context.asset.hands else ():
        if gesture.skill in (WAVE.name, CLAP.name, CHEER.name, POINT.name):
            over = gesture.end + _LINGERING + _SHAPING
            weight = smoothstep(np.minimum(context.times - gesture.start, over - context.times) / _SHAPING)
            for hand in _free_hands(context, gesture):
                shape = hand.channels(_shape(context, gesture, hand))
                own = nlerp(channels.rotations[:, hand.bones], shape, weight[:, None])
                channels.rotations[:, hand.bones] = continuous(own)
