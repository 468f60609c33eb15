"""Cheering, in each person's own way. The ways are authored; how high and wide the arms go is fitted."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import CHEER
from ...character.skeleton import SIDES, Poses
from ...maths.rotations import normalise
from ...take.records import Gesture
from .arm import Arm, depth_in
from .clapping import clap_hands
from .context import Draw, SkillContext, at_the_time_of, pose_of
from .manner import fitted
from .raising import Raising


class CheerStyle(NamedTuple):
    """Heights are of the wrists, in arm lengths above the shoulders."""

    share: float  # of people
    tops: tuple[float, float]  # of the favoured hand and the other, as multiples of a recorded one
    strokes: tuple[float, float]  # down from there, likewise
    bounce: float  # leg lengths
    lag: float = 0  # rounds by which the other arm follows
    shake: float = 0  # arm lengths from side to side
    fists: bool = True


BOTH_ARMS = CheerStyle(0.25, (1, 1), (1, 1), 0.03)
FIST_PUMP = CheerStyle(0.24, (1.05, -0.45), (1.15, 0.25), 0.025)
HELD_UP = CheerStyle(0.18, (1, 1), (0.15, 0.15), 0.008, lag=0.45, shake=0.3, fists=False)
OVERHEAD_CLAP = CheerStyle(0.14, (1, 1), (0, 0), 0.015, fists=False)
BOUNCE = CheerStyle(0.11, (0.35, 0.3), (0.6, 0.6), 0.075)
BY_TURNS = CheerStyle(0.08, (0.95, 0.95), (0.9, 0.9), 0.015, lag=0.5)
WAYS = BOTH_ARMS, FIST_PUMP, HELD_UP, OVERHEAD_CLAP, BOUNCE, BY_TURNS

_REACH = 0.96  # of an arm; an elbow that went straight would snap
_CHANGEABLE = 0.25  # how often one cheers in a second way of one's own
_BRISKEST = 1.15  # arm lengths of stroke for each second that one takes


def way_of(personal: Draw, gesture: Gesture) -> CheerStyle:
    which = "second" if gesture.start > 0 and at_the_time_of(gesture, personal)("cheer") < _CHANGEABLE else "first"
    return WAYS[int(np.searchsorted(np.cumsum([way.share for way in WAYS[:-1]]), personal(f"{which} way to cheer")))]


def _thrown(beats: Floats) -> Floats:
    """From 1 down to 0 and back in each round: the arm goes up faster than it comes down."""
    turn = 2 * np.pi * beats
    return np.asarray((1 + np.cos(turn - 0.25 * (1 - np.cos(turn)))) / 2)


def _pump(raising: Raising, arm: Arm, way: CheerStyle) -> Floats:
    """Returns how far up the hand is in its stroke, from 0 to 1."""
    manner, cycle = raising.manner, raising.context.gesture.numbers["cycle"]
    other = int(arm.side != manner.favoured)
    beats = manner.beats(raising.late + other * manner.between("lag", 0, 0.05))
    out, ahead, top, uneven = manner.within("both_up")[:4]
    out, ahead = 0.7 * out, 0.1 + 0.35 * ahead
    top = min(0.55 * top + 0.47, np.sqrt(max(_REACH**2 - out**2 - ahead**2, 0.2))) * (1 - 0.3 * manner.frailty)
    stroke = min(way.strokes[other] * (0.3 + 0.5 * manner.within("pump_stroke")[0]), _BRISKEST * cycle)
    up = _thrown(beats + other * way.lag)
    down = stroke * manner.sizes(beats) * (1 - up)
    height = way.tops[other] * top - 0.5 * other * uneven - down
    low = np.clip(0.4 - height, 0, 1)  # a low fist is held before the body
    out = (out - 0.3 * down) * (1 - low) + way.shake * (up - 0.5) + 0.08 * manner.wander(f"out {other}", beats / 3)
    ahead = ahead + 0.3 * down + 0.2 * low + 0.08 * manner.wander(f"ahead {other}", beats / 3)
    wrist = arm.at(out, ahead, height + 0.08)
    fingers = normalise(arm.way(0.3 * out - 0.15 + 1.5 * way.shake * (up - 0.5), 0.15 + 0.9 * low, 1 - 0.7 * low))
    palm = arm.way(-manner.between("palms", 0.3, 1.6) - 2 * low if way.fists else -0.3, 1 - 1.5 * low)
    elbow = arm.way(manner.between("elbows", 0.35, 1) - 0.2 * low, 0.3 - 0.7 * low, -0.8)
    arm.hold_up(wrist, elbow, fingers, palm)
    return up


@pose_of(CHEER)
def cheer(context: SkillContext) -> Poses:
    raising, way = Raising(context), way_of(context.personal, context.gesture)
    manner, sign, arm = raising.manner, SIDES[raising.manner.favoured], raising.arms[0]
    beats, overhead = manner.beats(raising.late), np.array([0, manner.between("ahead", 0.3, 0.42), 0.74])
    if way is OVERHEAD_CLAP and depth_in(context.girth, arm.at(0, *overhead[1:]) * (0, 1, 1)) > 0:
        way = HELD_UP  # a cartoon cannot reach round its head
    if way is OVERHEAD_CLAP:
        opening, elbow = manner.between("opening", 0.4, 0.75), np.array([1, 0.1, -0.3])
        up, aslant = clap_hands(raising, beats, overhead, 1.25, 0.15, opening, elbow), np.zeros(len(beats))
    else:
        ups = [_pump(raising, each, way) for each in raising.arms]
        up, aslant = ups[manner.favoured], ups[0] - ups[1]
    # The trunk arches as the arms go up, and leans away from the higher one.
    arch, chin = 0.5 * fitted("both_up")[:, 4:].mean(axis=0) * manner.between("arch", 0.3, 1.6)
    aslant = 3 * aslant + sign * (way.tops[0] - way.tops[1]) * (2 + 3 * up)
    effort = 3 + 60 * way.bounce
    raising.lean(arch * way.tops[0] + effort * (0.6 - up), -aslant, -aslant)
    raising.tilt_head(chin * way.tops[0] + 0.6 * effort * (0.5 - up), 0.5 * aslant, aslant)
    raising.sway(0.7)
    # The knees lead the arms a little. They cannot bounce deep and fast at once.
    depth = way.bounce * manner.between("bounce", 0.4, 1.3) * min(context.gesture.numbers["cycle"] / 0.6, 1) ** 2
    depth *= 1 - 0.8 * manner.frailty
    dip = depth * np.sin(np.pi * manner.beats(raising.late - 0.05)) ** 2
    raising.give_at_the_knees(0.008 + 0.2 * depth + dip, 0.025 * manner.wander("hips", context.since / 1.3))
    raising.finish([0, 1])
    return raising.editor.poses
