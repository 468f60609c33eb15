"""Jumping, kicking, sitting and falling. The feet stay where the gait put them, unless they are in the air."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.stances import FALL, FALLING, JUMP, KICK, SIT_DOWN, SITTING
from ...character.skeleton import ANKLE, CHEST, ELBOW, HEAD, HIP, KNEE, NECK, SHOULDER, SIDES, WRIST, Body, Poses
from ...maths.filters import monotone_curve, smoothstep
from ...maths.rotations import IDENTITY, X, Y, compose, from_axis_angle, inverse, nlerp, rotate
from ...world.geometry.ground import drop_to_surface
from ..layers.foot_lock import posed_sole
from ..limbs import UP
from .context import LayerOrder, SkillContext, pose_of
from .pose_editor import PoseEditor, vectors

_GRAVITY = 9.81
_TAKE_OFF, _LANDING = 0.4, 0.72  # fractions of a jump
_SOFT = 0.18  # of the leg: the rise over which the feet gather the speed of the hips
_SEAT, _BACK = 0.055, 0.068  # of the height: from the hip joints to what one sits on, and from the spine to the back
_EDGE, _ON_IT = 0.26, 0.04  # metres from the feet back to a seat's edge, and the least from there to the hip joints
_LOWEST_SEAT = 0.15  # metres


def _about_body_axis(context: SkillContext, axis: int, radians: Floats) -> Floats:
    return compose(context.facing, from_axis_angle(axis, radians), inverse(context.facing))


def _lean(context: SkillContext, editor: PoseEditor, degrees: Floats, curl: Floats | float = 0) -> None:
    """Tip the pelvis, and curl the spine on top of that. The head stays more level."""
    editor.tip(_about_body_axis(context, X, np.radians(degrees)))
    editor.curve_spine(curl)
    for joint in (NECK, HEAD):
        editor.add(joint, -0.28 * (np.maximum(degrees, -15) + curl))


def _toes_down(context: SkillContext, lift: Floats, most: Floats | float) -> Floats:
    """The rotation by as much of `most` radians as a lifted foot has room for."""
    return _about_body_axis(context, X, most * smoothstep(lift / context.body.foot_length))


@pose_of(JUMP, order=LayerOrder.LEGS)
def jump(context: SkillContext) -> Poses:
    editor, leg, phase, weight = PoseEditor(context), context.body.leg_length, context.rounds() % 1, context.ending
    flight = (_LANDING - _TAKE_OFF) * context.gesture.numbers["cycle"]
    top = min(_GRAVITY * flight**2 / 8 + 0.08 * leg, 0.6 * leg) / leg
    rise = monotone_curve({0: 0, 0.25: -0.2, _TAKE_OFF: 0, 0.56: top, _LANDING: 0, 0.86: -0.17, 1: 0}, phase)
    crouch: Floats = weight * monotone_curve({0: 0, 0.25: 0.2, 0.52: 0, 0.62: 0, 0.86: 0.15, 1: 0}, phase)
    # The feet leave gently and the knees stay soft, or they would snap straight.
    early = np.maximum(rise + 0.13, 0) * ((phase > 0.25) & (phase < 0.86))
    lift = weight * leg * np.where(early < _SOFT, early**2 / (2 * _SOFT), early - _SOFT / 2)
    rise = weight * rise
    editor.pelvis += rotate(context.facing, leg * vectors(-0.5 * crouch, 0, rise))
    _lean(context, editor, 120.0 * crouch, 45.0 * crouch)
    swing: Floats = weight * monotone_curve({0: 0, 0.2: -32, 0.58: 68, 1: 0}, phase)
    for side in range(2):
        editor.add(SHOULDER[side], swing, swing**2 / 500)
        editor.add(ELBOW[side], weight * monotone_curve({0: 0, 0.5: 35, 1: 0}, phase))
    editor.plant([np.outer(lift, UP)] * 2, [_toes_down(context, lift, 0.5)] * 2)
    return editor.poses


@pose_of(KICK, order=LayerOrder.LEGS)
def kick(context: SkillContext) -> Poses:
    editor, leg, phase, weight = PoseEditor(context), context.body.leg_length, context.rounds() % 1, context.ending
    side = int(context.gesture.numbers["leg"])
    over = weight * monotone_curve({0: 0, 0.2: 1, 0.8: 1, 1: 0}, phase)
    swing = monotone_curve({0: 0, 0.17: 0, 0.35: -0.3, 0.54: 0.8, 0.58: 0.8, 0.82: 0, 1: 0}, phase)
    ahead: Floats = weight * weight * swing
    lift = weight * monotone_curve({0: 0, 0.1: 0, 0.33: 0.27, 0.43: 0.2, 0.56: 0.52, 0.76: 0.16, 0.92: 0, 1: 0}, phase)
    support = (context.joints[:, ANKLE[1 - side]] - editor.pelvis) * (1, 1, 0)
    editor.pelvis += over[:, None] * (0.7 * support - 0.025 * leg * UP)
    _lean(context, editor, -16 * ahead, 8 * ahead)
    editor.curve_spine(twist=14 * SIDES[side] * ahead)
    for arm in range(2):
        editor.add(SHOULDER[arm], (-35 if arm == side else 50) * ahead, 20 * over)
        editor.add(ELBOW[arm], 25 * over)
    translations, tips = [np.zeros(3)] * 2, [IDENTITY] * 2
    translations[side] = rotate(context.facing, leg * vectors(ahead, 0, lift))
    tips[side] = _toes_down(context, leg * lift, 0.4 - 1.3 * ahead)
    editor.plant(translations, tips)
    return editor.poses


def _progress(context: SkillContext, seconds: tuple[float, float]) -> Floats:
    """From 0 to 1 while going down, and back while getting up."""
    down = np.minimum(np.minimum(context.since, context.lasts) / seconds[0], 1)
    return down * np.clip(1 - (context.since - context.lasts) / seconds[1], 0, 1)


def _between_feet(context: SkillContext) -> Floats:
    ankles = context.joints[:, ANKLE] - np.outer(context.body.joints[ANKLE, 2], UP)
    return np.asarray(ankles.mean(axis=1))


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
    editor.plant([translations] * 2, [_toes_down(context, lift, 0.25)] * 2)


@pose_of(SIT_DOWN, order=LayerOrder.STANCE)
def sit(context: SkillContext) -> Poses:
    editor, body, done = PoseEditor(context), context.body, _progress(context, SITTING)
    back, height, flesh = seated_hips(body, context.gesture.numbers["seat"])
    seated = _between_feet(context) + rotate(context.facing, vectors(-back, 0, height))
    lean = monotone_curve({0: 0, 0.55: 1, 1: 0}, done)
    _lean(context, editor, 27 * lean - 7 * smoothstep(done), 16 * lean + 11 * smoothstep(done))
    way = seated - editor.joints[:, HIP].mean(axis=1)
    if _must_hop(body, context.gesture.numbers["seat"]):
        _hop_onto_seat(context, editor, way, done, back, height)
    else:
        editor.pelvis += way * np.column_stack([*[smoothstep(done / 0.9) ** 1.15] * 2, smoothstep(done / 0.9)])
        editor.plant()
    joints = editor.joints
    for side, sign in enumerate(SIDES):
        lap = np.average(joints[:, [HIP[side], KNEE[side]]], axis=1, weights=(0.55, 0.45))
        lap += rotate(context.facing, vectors(0, 0.25 * sign * flesh, 1.15 * flesh))
        resting = smoothstep(done / 0.7)
        editor.reach(side, lap, rotate(context.facing, vectors(-1, 0.55 * sign, 0)), resting)
        editor.set(WRIST[side], 0, 22, -70, resting)
    return editor.poses


def _floor(context: SkillContext, points: Floats) -> Floats:
    """The height of the ground under (frames, 3) points, or that of the feet where there is none."""
    feet = _between_feet(context)
    dropped = np.column_stack([points[:, :2], feet[:, 2]])
    drop_to_surface(context.ground, context.body.height * 0.7, dropped)
    return dropped[:, 2]


@pose_of(FALL, order=LayerOrder.STANCE)
def fall(context: SkillContext) -> Poses:
    editor, body, done = PoseEditor(context), context.body, _progress(context, FALLING)
    leg, thick, rising = body.leg_length, _BACK * body.height, smoothstep((context.since - context.lasts) / 0.4)
    # One frame's ground serves for all, as the idle sway would make a stair's edge flicker.
    key = min(int(FALLING[0] * context.fps), len(done) - 1)
    feet = _between_feet(context)

    def ground(back: float, left: float = 0) -> float:
        return float(_floor(context, feet + rotate(context.facing, vectors(-back, left)))[key] - feet[key, 2])

    far = 0.9 * leg
    for _ in range(3):
        far = 0.95 * leg * far / np.hypot(far, ground(far))
    skull = (body.height - body.joints[HEAD, 2]) / 2
    lengths = body.joints[[CHEST, HEAD], 2] - body.hip_height + (0, skull)
    slope = 0.0
    for _ in range(3):
        rises = [ground(far + length * np.cos(slope)) - ground(far) for length in lengths]
        backs = np.add(rises, (0, skull - thick))
        slope = float(np.arcsin(np.clip(backs / lengths, -0.7, 0.9)).max())
    middle = far + lengths[0] / 2
    roll = np.clip(np.arctan2(ground(middle, 0.2) - ground(middle, -0.2), 0.4), -0.6, 0.6)

    back = monotone_curve({0: 0, 0.3: 0.27, 0.56: 0.66, 0.85: 0.97, 1: 1}, done)
    down = monotone_curve({0: 0, 0.3: 0.42, 0.6: 1, 1: 1}, done)
    flat = monotone_curve({0: 0, 0.42: 0, 0.62: 0.3, 0.9: 1, 1: 1}, done)
    hunch = monotone_curve({0: 0, 0.36: 1, 0.6: 0.8, 0.92: 0.05, 1: 0}, done)
    tip = (8 + 20 * rising) * hunch * (1 - flat) + (np.degrees(slope) - 90) * flat
    _lean(context, editor, tip, (28 + 16 * rising) * hunch)
    editor.tip(_about_body_axis(context, Y, -roll * flat))
    editor.add(NECK, 22 * hunch * flat - 4 * flat)
    editor.add(HEAD, -4 * flat, 0, 25 * smoothstep((done - 0.75) / 0.25) * (1 if context.variation < 0.5 else -1))
    under = np.interp(back, np.linspace(0, 1, 5), [ground(far * fraction) for fraction in np.linspace(0, 1, 5)])
    lying = feet + rotate(context.facing, vectors(-far * back, 0, under + thick / np.cos(slope)))
    editor.pelvis += down[:, None] * (lying - editor.joints[:, HIP].mean(axis=1))
    editor.pelvis += rotate(context.facing, vectors(-far * back * (1 - down)))
    _rest_on_heels(context, editor, flat)

    joints, arm = editor.joints, np.linalg.norm(body.joints[SHOULDER[0]] - body.joints[WRIST[0]])
    for side, sign in enumerate(SIDES):
        editor.add(SHOULDER[side], (50.0 + 45.0 * rising) * hunch, 22 * hunch)
        editor.add(ELBOW[side], 45 * hunch)
        flung = arm * vectors(0.76 - 0.08 * side, (0.58 + 0.06 * side) * sign)
        hand = joints[:, SHOULDER[side]] + rotate(context.facing, flung)
        hand[:, 2] = feet[:, 2] + (_floor(context, hand)[key] - feet[key, 2]) + 0.032 * body.height
        resting = smoothstep((done - 0.6) / 0.4)
        editor.reach(side, hand, rotate(editor.rotation(CHEST), vectors(-0.1, sign)), resting)
        editor.set(WRIST[side], 0, 12, 10, resting)
    return editor.poses


def _rest_on_heels(context: SkillContext, editor: PoseEditor, weight: Floats) -> None:
    """Roll each foot back on the point of its heel."""
    translations, tips = [], []
    for side in range(2):
        rotation = context.poses.rotations[:, ANKLE[side]]
        sole = posed_sole(context.body, side, context.poses.rotations)
        heel = sole[:, context.body.soles[side].outline.reshape(8, 2)[:, 1].argmax()]
        tips.append(compose(rotation, nlerp(IDENTITY, from_axis_angle(X, -0.8), weight), inverse(rotation)))
        translations.append(heel - rotate(tips[-1], heel))
    editor.plant(translations, tips)
