"""Jumping, kicking and falling. The feet stay where the gait put them, unless they are in the air."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.stances import FALL, FALLING, JUMP, KICK
from ...character.skeleton import ANKLE, CHEST, ELBOW, HEAD, HIP, NECK, PELVIS, SHOULDER, SIDES, WAIST, WRIST, Poses
from ...maths.filters import monotone_curve, smoothstep
from ...maths.rotations import IDENTITY, X, Y, compose, from_axis_angle, inverse, nlerp, rotate
from ...world.geometry.ground import drop_to_surface
from ..layers.foot_lock import posed_sole
from ..limbs import UP
from .context import LayerOrder, SkillContext, pose_of
from .manner import Manner
from .pose_editor import PoseEditor, vectors

_GRAVITY = 9.81
_TAKE_OFF, _LANDING = 0.4, 0.72  # fractions of a jump
_SOFT = 0.18  # of the leg: the rise over which the feet gather the speed of the hips
_BACK = 0.068  # of the height: from the spine to the back


def about_body_axis(context: SkillContext, axis: int, radians: Floats) -> Floats:
    return compose(context.facing, from_axis_angle(axis, radians), inverse(context.facing))


def _lean(context: SkillContext, editor: PoseEditor, degrees: Floats, curl: Floats | float = 0) -> None:
    """Tip the pelvis, and curl the spine on top of that. The head stays more level."""
    editor.tip(about_body_axis(context, X, np.radians(degrees)))
    editor.curve_spine(curl)
    for joint in (NECK, HEAD):
        editor.add(joint, -0.28 * (np.maximum(degrees, -15) + curl))


def toes_down(context: SkillContext, lift: Floats, most: Floats | float) -> Floats:
    """The rotation by as much of `most` radians as a lifted foot has room for."""
    return about_body_axis(context, X, most * smoothstep(lift / context.body.foot_length))


@pose_of(JUMP, order=LayerOrder.LEGS)
def jump(context: SkillContext) -> Poses:
    editor, leg, phase, weight = PoseEditor(context), context.body.leg_length, context.rounds() % 1, context.ending
    flight = (_LANDING - _TAKE_OFF) * context.gesture.numbers["cycle"]
    manner = Manner(context)
    deep = manner.between("crouch", 0.7, 1.1) * (1 + 0.08 * manner.wander("crouch", context.rounds()))
    top = min(_GRAVITY * flight**2 / 8 + 0.08 * leg, 0.6 * leg) / leg
    rise = monotone_curve({0: 0, 0.25: -0.2, _TAKE_OFF: 0, 0.56: top, _LANDING: 0, 0.86: -0.17, 1: 0}, phase)
    crouch: Floats = weight * monotone_curve({0: 0, 0.25: 0.2, 0.52: 0, 0.62: 0, 0.86: 0.15, 1: 0}, phase)
    # The feet leave gently and the knees stay soft, or they would snap straight.
    rise = rise * (1 + (deep - 1) * smoothstep((-rise - 0.04) / 0.25))
    early = np.maximum(rise + 0.13, 0) * ((phase > 0.25) & (phase < 0.86))
    lift = weight * leg * np.where(early < _SOFT, early**2 / (2 * _SOFT), early - _SOFT / 2)
    rise = weight * rise
    editor.pelvis += rotate(context.facing, leg * vectors(-0.5 * crouch, 0, rise))
    _lean(context, editor, manner.between("lean", 70, 140) * crouch, manner.between("curl", 20, 65) * crouch)
    for side in range(2):
        high = manner.between("arms", 20, 85) * (1 if side == manner.favoured else manner.between("uneven", 0.65, 1))
        swing: Floats = weight * monotone_curve({0: 0, 0.2: -0.4 * high, 0.58: high, 1: 0}, phase)
        flung = weight * monotone_curve({0: 0, 0.55: 1, 1: 0}, phase)
        editor.add(SHOULDER[side], swing, manner.between("wide", 3, 24) * flung)
        editor.add(ELBOW[side], manner.between("elbows", 15, 60) * flung)
    editor.plant([np.outer(lift, UP)] * 2, [toes_down(context, lift, 0.5)] * 2)
    return editor.poses


@pose_of(KICK, order=LayerOrder.LEGS)
def kick(context: SkillContext) -> Poses:
    editor, leg, phase, weight = PoseEditor(context), context.body.leg_length, context.rounds() % 1, context.ending
    side = int(context.gesture.numbers["leg"])
    over = weight * monotone_curve({0: 0, 0.2: 1, 0.8: 1, 1: 0}, phase)
    swing = monotone_curve({0: 0, 0.17: 0, 0.35: -0.3, 0.54: 0.8, 0.58: 0.8, 0.82: 0, 1: 0}, phase)
    manner = Manner(context)
    size = manner.between("size", 0.6, 1) * (1 + 0.06 * manner.wander("size", context.rounds()))
    ahead: Floats = weight * weight * size * swing
    lift = weight * monotone_curve({0: 0, 0.1: 0, 0.33: 0.27, 0.43: 0.2, 0.56: 0.52, 0.76: 0.16, 0.92: 0, 1: 0}, phase)
    lift = lift * size**1.4
    support = (context.joints[:, ANKLE[1 - side]] - editor.pelvis) * (1, 1, 0)
    editor.pelvis += over[:, None] * (0.7 * support - 0.025 * leg * UP)
    _lean(context, editor, -manner.between("lean", 8, 22) * ahead, manner.between("curl", 2, 18) * ahead)
    editor.curve_spine(twist=manner.between("twist", 8, 24) * SIDES[side] * ahead)
    for arm in range(2):
        editor.add(SHOULDER[arm], (-35 if arm == side else 50) * ahead, manner.between(f"wide {arm}", 8, 38) * over)
        editor.add(ELBOW[arm], manner.between(f"elbow {arm}", 10, 50) * over)
    translations, tips = [np.zeros(3)] * 2, [IDENTITY] * 2
    translations[side] = rotate(context.facing, leg * vectors(ahead, 0, lift))
    tips[side] = toes_down(context, leg * lift, 0.4 - 1.3 * ahead)
    editor.plant(translations, tips)
    return editor.poses


def progress(context: SkillContext, seconds: tuple[float, float]) -> Floats:
    """From 0 to 1 while going down, and back while getting up."""
    down = np.minimum(np.minimum(context.since, context.lasts) / seconds[0], 1)
    return down * np.clip(1 - (context.since - context.lasts) / seconds[1], 0, 1)


def between_feet(context: SkillContext) -> Floats:
    ankles = context.joints[:, ANKLE] - np.outer(context.body.joints[ANKLE, 2], UP)
    return np.asarray(ankles.mean(axis=1))


def _floor(context: SkillContext, points: Floats) -> Floats:
    """The height of the ground under (frames, 3) points, or that of the feet where there is none."""
    feet = between_feet(context)
    dropped = np.column_stack([points[:, :2], feet[:, 2]])
    drop_to_surface(context.ground, context.body.height * 0.7, dropped)
    return dropped[:, 2]


@pose_of(FALL, order=LayerOrder.STANCE)
def fall(context: SkillContext) -> Poses:
    editor, body, done = PoseEditor(context), context.body, progress(context, FALLING)
    leg, thick, rising = body.leg_length, _BACK * body.height, smoothstep((context.since - context.lasts) / 0.4)
    # One frame's ground serves for all, as the idle sway would make a stair's edge flicker.
    key = min(int(FALLING[0] * context.fps), len(done) - 1)
    feet = between_feet(context)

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
    # A stoop or a sway back of one's own would put the head in the air, or in the ground.
    editor.local[:, PELVIS] = nlerp(editor.local[:, PELVIS], context.facing, flat)
    editor.local[:, WAIST : HEAD + 1] = nlerp(editor.local[:, WAIST : HEAD + 1], IDENTITY, flat[:, None])
    _lean(context, editor, tip, (28 + 16 * rising) * hunch)
    editor.tip(about_body_axis(context, Y, -roll * flat))
    editor.add(NECK, 22 * hunch * flat - 4 * flat)
    turned = 25 if context.this_time("fall") < 0.5 else -25
    editor.add(HEAD, -4 * flat, 0, turned * smoothstep((done - 0.75) / 0.25))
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
