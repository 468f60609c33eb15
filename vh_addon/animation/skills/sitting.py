"""Sitting down and getting up, by curves that are fitted to recordings. The feet stay where the gait put them."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.stances import SIT_DOWN, SITTING
from ...character.skeleton import ANKLE, CHEST, ELBOW, HEAD, HIP, KNEE, NECK, SHOULDER, SIDES, Body, Poses
from ...maths.filters import monotone_curve, smoothstep
from ...maths.rotations import X, compose, from_axes_angles, inverse, normalise, rotate
from ..limbs import BACK, FOOT_JOINTS, UP
from .arm import Arm, depth_in
from .context import LayerOrder, SkillContext, pose_of
from .manner import Manner, fitted, fitted_curve
from .pose_editor import PoseEditor, vectors
from .stances import about_body_axis, between_feet, progress, toes_down

PHASES = np.linspace(-0.75, 1.75, 41)  # of the fitted curves. The hips move from 0 to 1.

_SEAT = 0.055  # of the height: from the hip joints to what one sits on
_EDGE, _ON_IT = 0.26, 0.04  # metres from the feet back to a seat's edge, and the least from there to the hip joints
_LOWEST_SEAT = 0.15  # metres
_SETTING_OFF, _STRAIGHTENING = 0.3, 0.7  # seconds after one is up, by which the legs are straight, and the back
_LEADING = 0.1  # phases; with the feet left ahead of the seat, the trunk must lean sooner than in the recordings
_SPILL = 0.11  # phases past 0 and 1 in which a smoothed curve still moves


class _Move(NamedTuple):
    hips: Floats  # (frames, 2): the fractions of the way back and down
    trunk: Floats  # (frames, 3): degrees forwards of the pelvis, the spine and the head, past those at rest
    hands: Floats  # thighs' lengths towards the knees, past where they rest
    phase: Floats


def seated_hips(body: Body, seat: float) -> tuple[float, float, float]:
    """Return how far a sitter's hip joints are behind the feet, their height, and the flesh under them.

    All are metres, as is the height of the `seat`, which is that of the knees if NaN.
    """
    back, height, flesh = _hips_over_planted_feet(body, seat)
    if not _must_hop(body, seat):
        return back, height, flesh
    return _EDGE + min(0.55 * (body.hip_height - body.joints[KNEE, 2].mean()), 0.13), seat + flesh, flesh


def _must_hop(body: Body, seat: float) -> bool:
    """Whether the legs are too short to put the hips on the seat with the feet where they stand."""
    back, height, flesh = _hips_over_planted_feet(body, seat)
    return seat >= _LOWEST_SEAT and (back < _EDGE + _ON_IT or height < seat + flesh)


def _hips_over_planted_feet(body: Body, seat: float) -> tuple[float, float, float]:
    knee, ankle = body.joints[KNEE, 2].mean(), body.joints[ANKLE, 2].mean()
    flesh = _SEAT * min(body.height, 2.1 * body.leg_length)
    height = min(1.06 * knee if np.isnan(seat) else seat + flesh, 0.88 * body.hip_height)
    back = (body.hip_height - knee) * (0.88 + 0.7 * max(1 - height / knee, 0))
    return min(back, np.sqrt((0.96 * body.leg_length) ** 2 - (height - ankle) ** 2)), height, flesh


def _hop_onto_seat(
    context: SkillContext, editor: PoseEditor, way: Floats, done: Floats, back: float, height: float
) -> None:
    """Dip, spring up and back, and let the shins hang. `way` leads from the standing hips to the seated ones."""
    body, leg = context.body, context.body.leg_length
    knee, ankle = body.joints[KNEE, 2].mean(), body.joints[ANKLE, 2].mean()
    thigh, shin = body.hip_height - knee, knee - ankle
    dip = monotone_curve({0: 0, 0.25: 1, 0.45: 0, 1: 0}, done)
    arc = monotone_curve({0: 0, 0.35: 0, 0.62: 1, 0.9: 0, 1: 0}, done)
    up, over = smoothstep((done - 0.28) / 0.42), smoothstep((done - 0.4) / 0.5)
    editor.pelvis += way * np.column_stack([over, over, up]) + np.outer(0.08 * leg * (arc - dip), UP)
    hanging = max(height - 0.15 * thigh - shin - ankle, 0)
    # The feet leave with the hips, so the legs are never asked for more than their length.
    risen = editor.joints[:, HIP, 2].mean(axis=1) - context.joints[:, HIP, 2].mean(axis=1)
    lift = np.maximum(hanging * smoothstep((done - 0.3) / 0.55) + 0.12 * leg * arc, risen + 0.03 * leg * arc)
    translations = rotate(context.facing, vectors((min(1.05 * thigh, back) - back) * over, 0, lift))
    editor.plant([translations] * 2, [toes_down(context, lift, 0.25)] * 2)


def _move(name: str, manner: Manner, since: Floats, start: float, end: float, upright: float) -> _Move:
    """The hips move from `start` to `end` seconds, and the trunk is at rest again by `upright`."""
    phase = (since - start) / (end - start) * (1 + 2 * _SPILL) - _SPILL
    at = (phase - PHASES[0]) / (PHASES[-1] - PHASES[0])
    early = at + _LEADING / (PHASES[-1] - PHASES[0])
    ways = fitted_curve(f"{name}_trunk_ways", early) @ [1.1 * manner.signed(f"way {number}") for number in range(2)]
    trunk = (fitted_curve(f"{name}_trunk", early) + ways) * (1, 1, 0.6) * manner.between("lean", 0.9, 1.35)
    within = smoothstep(since / (start + 0.3)) * smoothstep((upright - since) / 0.6)
    hands = within * fitted_curve(f"{name}_hands", at)
    return _Move(fitted_curve(f"{name}_hips", at), within[:, None] * trunk, hands, phase)


def _moves(context: SkillContext, low: float) -> tuple[_Move, _Move]:
    """Down, and up again. The quick take a little less time than the simulation gives them, and the slow more."""
    down, up, gesture = Manner(context), Manner(context, "stand_up"), context.gesture
    haste = Manner(context, "seat").share("haste") * (1 - 0.8 * max(down.frailty, 0.8 * low))
    start = down.between("start", 0.02, 0.16)
    end = start + float(np.interp(haste, (0, 1), fitted("sit_seconds")[::-1] * (1, 1.15)))
    upright = end + down.between("settling", 0.6, 1.1)
    # One who is seated from the start must not be seen to settle, and instances have no poses for it.
    if "already" in gesture.numbers or gesture.start < 0 or not context.fps:
        end, upright = min(end, SITTING[0]), SITTING[0]
    sitting = _move("sit", down, context.since, start, end, upright)
    start = up.between("start", 0.14, 0.34)
    end = start + 1.15 * float(np.interp(haste, (0, 1), fitted("rise_seconds")[::-1]))
    end = min(end, SITTING[1] + _SETTING_OFF)
    over = np.maximum(context.since - context.lasts, 0)
    return sitting, _move("rise", up, over, start, end, min(end + 0.5, SITTING[1] + _STRAIGHTENING))


def _part_knees(editor: PoseEditor, radians: Floats) -> None:
    joints, rotations = editor.joints, editor.poses.rotations
    for side, sign in enumerate(SIDES):
        line = normalise(joints[:, HIP[side]] - joints[:, ANKLE[side]])
        editor.aim(HIP[side], compose(from_axes_angles(line, sign * radians), rotations[:, HIP[side]]))
        editor.aim(ANKLE[side], rotations[:, FOOT_JOINTS[side, 0]])


def _lap(context: SkillContext, along: Floats) -> Floats:
    """From the thigh's bone to the skin on top of it, at fractions of the way to the knee."""
    girth, (hip, knee) = context.girth, context.body.joints[[HIP[0], KNEE[0]]]
    tops = depth_in(girth, hip * (0, 1, 1) + np.outer(along.clip(0.25, 0.95), knee - hip) - 0.02 * BACK) + 0.02
    return np.asarray(tops.clip(0.8 * girth.thigh, 1.5 * girth.thigh))


def _place_hands(
    context: SkillContext, editor: PoseEditor, down: _Move, up: _Move, low: float, hopped: Floats | None
) -> None:
    """They end on the thighs. On the way, some people lean on them."""
    manner, joints, rotations, girth = Manner(context), editor.joints, editor.poses.rotations, context.girth
    to_chest = inverse(rotations[:, CHEST])
    leans = np.clip(2.2 * manner.share("support") - 0.3, max(low, manner.frailty), 1)
    joints = context.body.joints[CHEST] + rotate(to_chest[:, None], joints - joints[:, [CHEST]])
    thigh = context.body.hip_height - context.body.joints[KNEE, 2].mean()
    for side in range(2):
        hip, to_thigh = joints[:, HIP[side]], compose(to_chest, rotations[:, HIP[side]])
        arm = Arm(editor, side, (hip, joints[:, KNEE[side]]))
        along = manner.between("hands", 0.4, 0.62) + 0.06 * manner.signed(f"hand {side}")
        along = along + 0.006 * (down.trunk[:, 0] + up.trunk[:, 0]) + leans * up.hands
        along = 0.8 - 0.05 * np.logaddexp(0, (0.8 - along) / 0.05)  # short of the knee
        # Knees that are drawn up are held, and the hands hang over them.
        drawn = smoothstep((joints[:, KNEE[side], 2] - hip[:, 2]) / thigh / 0.8 - 0.15) * low
        along += drawn * (1.05 - along)
        under, ahead = _lap(context, along), _lap(context, along + girth.hand / thigh)
        # In a thigh's own space, its top is ahead and the knee is down.
        wrist = hip + rotate(to_thigh, arm.way(0.2 * girth.thigh, under + 0.7 * girth.forearm, -thigh * along))
        fingers = arm.way(manner.between("fingers", -0.35, 0.05), (ahead - under) / girth.hand + 0.04 - 0.9 * drawn, -1)
        elbow = arm.way(manner.between("elbows", 0.45, 0.9) + 0.02 * leans * up.trunk[:, 0], drawn - 1, -0.1 - drawn)
        arm.place(wrist, elbow, compose(to_thigh, arm.hand(fingers, arm.way(-0.2, -1))))
        late = 0.08 * (side != manner.favoured) + 0.35 * (1 - leans)
        resting = smoothstep((down.phase + _SPILL - late) / (0.75 + 0.3 * (1 - leans) - 0.2 * low))
        resting *= smoothstep((0.7 + 0.6 * leans - up.phase) / (0.85 - 0.2 * low))
        arm.take_over(resting if hopped is None else hopped, 0.8)


@pose_of(SIT_DOWN, order=LayerOrder.STANCE, tail=_STRAIGHTENING)
def sit(context: SkillContext) -> Poses:
    editor, body, manner, seat = PoseEditor(context), context.body, Manner(context), context.gesture.numbers["seat"]
    (back, height, _), hops = seated_hips(body, seat), _must_hop(body, seat)
    low = float(np.clip(1.5 * (0.9 - height / body.joints[KNEE, 2].mean()), 0, 1))
    down, up = _moves(context, low)
    hips, done = down.hips * up.hips, progress(context, SITTING)
    sat = smoothstep(done) if hops else hips[:, 1]
    # One squats to a low seat, and has little room to lean into. One who hops needs no lean to keep in balance.
    hips[:, 0] = hips[:, 0].clip(0) ** (1 + 0.9 * low)
    room = 0.55 if hops else 1 + low * (np.array([0, 0.6, 0]) - np.outer(sat**2, (0.65, 0, 0.5)))
    leaving = smoothstep(1.0 - (context.since - context.lasts) / 0.6)[:, None]
    tip, curl, nod = (room * (leaving * down.trunk + up.trunk)).T
    slouch = manner.between("slouch", 2, 12)
    editor.tip(about_body_axis(context, X, np.radians(tip - (slouch + 6 * low) * sat)))
    # Nobody goes straight down: one shoulder leads.
    askew = manner.signed("askew") * (tip + curl) / 45
    editor.curve_spine(curl + (1.3 * slouch + 14 * low + manner.between("stoop", 0, 5)) * sat, 4 * askew, 9 * askew)
    for joint in (NECK, HEAD):
        editor.add(joint, (nod - 0.12 * (tip + curl) - (0.4 * slouch + 8 * low) * sat) / 2, 0, 5 * askew)

    way = between_feet(context) + rotate(context.facing, vectors(-back, 0, height)) - editor.joints[:, HIP].mean(axis=1)
    if hops:
        _hop_onto_seat(context, editor, way, done, back, height)
    else:
        editor.pelvis += way * hips[:, [0, 0, 1]]
        editor.pelvis[:, 2] -= editor.overstretch()
        editor.plant()
    _part_knees(editor, sat * np.radians(manner.between("knees", -3, 14) + 6 * low))
    # Arms that are free hang on as the trunk tips, and those who do not lean on them swing them for balance.
    free = np.interp(manner.share("support"), (0.2, 0.5), (1 - max(low, manner.frailty), 0))
    feels = free * leaving[:, 0] * (manner.share("feeling") < 0.6)  # for the seat behind
    for side in range(2):
        swing = (tip + curl) * (0.75 + 0.5 * free - (1.3 if side == manner.favoured else 0.9) * feels)
        editor.add(SHOULDER[side], swing, (0.1 + 0.2 * feels) * (tip + curl))
        editor.add(ELBOW[side], (0.4 + 0.2 * free) * (tip + curl))
    editor.before = editor.local.copy()
    _place_hands(context, editor, down, up, low, sat if hops else None)
    return editor.poses
