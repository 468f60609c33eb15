"""Clapping. The palms meet once in the middle of each round."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import CLAP
from ...character.skeleton import SIDES, Poses
from ...maths.rotations import normalise, rotate
from .arm import depth_in
from .context import SkillContext, pose_of
from .manner import fitted, fitted_curve
from .pose_editor import vectors
from .raising import Raising

_PALM, _THICK = 0.42, 0.085  # hand lengths from the wrist to the middle of the palm, and from there to its skin
_TOUCHING = 0.1  # the fraction of the fitted opening that is spent palm to palm, so that frames catch them there
_BRISKEST = 1.3  # arm lengths of opening for each second that one clap takes
_REACH = 0.93  # of an arm


def _palm(context: SkillContext, side: int) -> Floats:
    """From the wrist to the middle of the palm's skin, in the neutral pose."""
    length, thick = context.girth.hand, _THICK * context.girth.hand
    if context.asset.hands:
        thick = np.clip(-SIDES[side] * context.scale * context.asset.hands[side].palm[0], 0.5 * thick, 4 * thick)
    return np.array([-SIDES[side] * thick, 0, -_PALM * length])


def clap_hands(
    raising: Raising, beats: Floats, wrists: Floats, pitch: float, tilt: float, opening: float, elbow: Floats
) -> Floats:
    """Pose both arms, and return how far apart the hands are, from 0 to 1.

    `wrists` is their middle from between the shoulders, as (left, ahead, up), and `elbow` is (out, ahead, up) from a
    shoulder. They and `opening` are in arm lengths. The fingers `pitch` up, and the favoured hand `tilt`s on top of
    the other, by radians.
    """
    context, manner, length = raising.context, raising.manner, raising.arms[0].length
    apart = np.maximum(fitted_curve("clap_curve", (beats + 0.5) % 1) - _TOUCHING, 0) / (1 - _TOUCHING)
    opening = length * min(opening, _BRISKEST * context.gesture.numbers["cycle"])
    gaps = opening * manner.sizes(beats) * apart
    forwards, above = vectors(np.cos(pitch), 0, np.sin(pitch)), vectors(-np.sin(pitch), 0, np.cos(pitch))
    leftwards = np.cos(tilt) * vectors(0, 1) + np.sin(tilt) * SIDES[manner.favoured] * above

    drifts = np.column_stack([manner.wander(f"place {axis}", context.since / 1.7) for axis in range(3)])
    left, ahead, up = (wrists + (0.04, 0.03, 0.06) * drifts).T * length
    shoulders = (raising.arms[0].shoulder + raising.arms[1].shoulder) / 2
    middle = shoulders + vectors(ahead, left, up)
    middle[:, 1] -= np.maximum(depth_in(context.girth, middle) + 0.16 * length, 0)
    # On a body that is wide for its arms, they meet as far out as they can.
    wide = abs(raising.arms[0].shoulder[0]) + np.abs(left) - 0.15 * length
    most = np.sqrt(np.maximum((_REACH * length) ** 2 - wide**2 - up**2, (0.2 * length) ** 2))
    middle[:, 1] = np.maximum(middle[:, 1], shoulders[1] - most)
    middle += _PALM * context.girth.hand * forwards

    leading = 0.5 + 0.35 * np.sin(tilt)
    for arm in raising.arms:
        share, away = leading if arm.side == manner.favoured else 1 - leading, arm.sign * leftwards
        # Each hand goes on as its forearm does, as far as that lies in the plane in which they meet.
        fingers = forwards + arm.way(-0.55)
        fingers = normalise(fingers - away * (fingers @ away))
        hinged = share * apart[:, None] * (0.3 + opening / length)
        hand = arm.hand(fingers + hinged * away, hinged * fingers - away)
        wrist = middle + np.outer(share * gaps, away) - rotate(hand, _palm(context, arm.side))
        on_top = 0.3 * np.sin(tilt) * (arm.side == manner.favoured)
        arm.place(wrist, arm.way(*(elbow + np.array([on_top, 0, 0]))), hand)
    return np.asarray(apart)


@pose_of(CLAP)
def clap(context: SkillContext) -> Poses:
    raising = Raising(context)
    manner, beats = raising.manner, raising.manner.beats(raising.late)
    aside, ahead, up = manner.within("clap_place")
    tilt, pitch = np.radians(manner.within("clap_tilt"))
    vigour = manner.share("vigour") * (1 - 0.5 * manner.frailty)
    left = -SIDES[manner.favoured] * aside * manner.between("side", -0.5, 1)
    wrists = np.array([left, ahead, up + 0.55 * vigour - 0.28 - 0.15 * context.body.stubbiness])
    elbow = np.array([manner.between("elbows", 0.35, 0.8), -0.35, -0.7])
    opening = 0.1 + float(np.interp(vigour, (0, 1), fitted("clap_opening")))  # wrists never come as near as palms
    apart = clap_hands(
        raising, beats, wrists, (pitch + 0.4 * vigour - 0.2) * (1 - 0.7 * context.body.stubbiness), tilt, opening, elbow
    )
    raising.lean(manner.between("stoop", -3, 5) - 1.2 * vigour * apart, 0, manner.between("twist", -6, 6))
    raising.tilt_head(manner.between("chin", -6, 4) - 1.5 * vigour * apart, manner.between("tilt", -7, 7))
    raising.sway(0.5 + 0.5 * vigour)
    raising.finish([0, 1])
    return raising.editor.poses
