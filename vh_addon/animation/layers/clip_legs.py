"""The legs under played clips: feet that keep their places on the real ground, and knees bent to reach them."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, BALL, HIP, PELVIS, Body, Poses, joint_positions
from ...character.skin_extremes import ground_heights
from ...maths.filters import derivative, running_max, smooth, smoothstep
from ...maths.rotations import Z, compose, from_axes_angles, from_axis_angle, nlerp, normalise, rotate, yaw_of
from ...world.geometry.ground import Ground
from ..limbs import BACK, FOOT_JOINTS, LEG_JOINTS, UP, knee_hinge, reach_leg
from ..locomotion.legs import hip_positions
from .clip_on_path import with_drift_spread
from .foot_lock import Aim, hold_feet, posed_sole

_REACH = 0.5  # metres above and below the body's floor within which a foot's ground is looked for
_STRAIGHTEST, _STRIDING = 0.992, 0.008  # of its length, and less in a stride, as a straight knee snaps
_SWINGING, _CLEAR = 0.25, 0.1  # m/s, and metres
_HEEL_RISE = 0.7  # radians


class LegWeights(NamedTuple):
    """Each is from 0 to 1, on every frame."""

    legs: Floats  # the clips' weight on the hips
    feet: Floats  # (frames, 2): and on each foot
    still: Floats  # whether the feet may take steps of their own
    whole: Floats  # the weight of clips of the whole body, under which the gait may be doing anything
    walks: Floats  # 0 at a run, when both feet may be up
    pivots: Floats  # 1 where a foot that is down may turn as the clip has it, as it must in one that travels
    down: Floats  # how far the body is off its feet, which are then not held


def ground_under(ground: Ground, points: Floats, floor: Floats, reach: float = _REACH) -> Floats:
    """Heights under (frames, …, 3) points, near the body's own floor on each frame."""
    dropped = points.copy()
    dropped[..., 2] = floor.reshape(-1, *(1,) * (points.ndim - 2))
    return ground_heights(ground, dropped, reach)


def with_feet_planted(
    ground: Ground,
    body: Body,
    gait: Poses,
    blended: Poses,
    feet: Floats,
    floor: Floats,
    weights: LegWeights,
    fps: float,
) -> Poses:
    """Return `blended` on feet that do not skate. `feet` holds the clips' ankles, with the soles' heights as z."""
    pelvis, rotations, legs = blended.pelvis.copy(), blended.rotations.copy(), weights.legs
    walked, whole = joint_positions(body.joints, gait), weights.whole
    size, hips = min(body.height / 1.75, 1.3), hip_positions(body, pelvis, rotations[:, PELVIS])

    def resting(ankle: Floats, sole: Floats) -> Floats:
        """The ankle's height when the sole touches the ground."""
        return np.asarray((ground_under(ground, ankle[:, None] + sole, floor) - sole[..., 2]).max(axis=1))

    aims, grounds, heights, swings, ankles = [], [], [], [], walked[:, ANKLE].swapaxes(0, 1).copy()
    for side, (ankle, share) in enumerate(zip(ankles, weights.feet.T)):
        sole = posed_sole(body, side, gait.rotations)
        own = ankle - np.outer(rest := resting(ankle, sole), UP)
        grounds.append((1 - whole) * (rest + sole[..., 2].min(axis=1)) + whole * floor)
        heights.append(own[:, 2])
        swings.append((1 - share) * _swinging(ankle, sole, fps))  # a walker's foot may pass just over the ground
        aim = own + share[:, None] * (feet[:, side] - own)
        aims.append(Aim(aim[:, :2], yaw_of(rotations[:, ANKLE[side]]), posed_sole(body, side, rotations), aim[:, 2]))
    if whole.any():
        borne = (1 - legs) * np.minimum(*heights) + legs * feet[..., 2].min(axis=1)
        aims, swings = _with_one_foot_down(aims, swings, borne, weights, fps)
        for side, (aim, hip) in enumerate(zip(aims, hips)):
            loose = _CLEAR * swings[side] + weights.down * _swinging(aim.ankle, aim.sole, fps)
            aim = with_drift_spread(aim, hip, loose, whole, size, body.leg_length, fps)
            ankle = np.column_stack([aim.ankle, resting(np.insert(aim.ankle, 2, 0, axis=1), aim.sole) + aim.height])
            aims[side] = _with_heel_raised(
                body, side, aim, hip - ankle, rotations, (whole > 0) * (1 - weights.down), fps
            )
    holds = []
    for aim, swing, share in zip(aims, swings, weights.feet.T):
        turns = np.diff(np.unwrap(aim.yaw), prepend=aim.yaw[0]) * (share * weights.pivots < 0.999)
        holds.append(aim._replace(yaw=np.cumsum(turns), height=aim.height + weights.down + _CLEAR * swing))
    hold = hold_feet(holds, legs, weights.still, size, body.leg_length, fps)
    for side, (ankle, target) in enumerate(zip(ankles, aims)):
        twist, joints = from_axis_angle(Z, hold.twist[side]), FOOT_JOINTS[side]
        rotations[:, joints] = compose(twist[:, None], rotations[:, joints])
        ankle[:, :2] = target.ankle + hold.shift[side]
        sole = posed_sole(body, side, rotations)
        rest = resting(ankle, sole)
        clearing = _over_edges(rest + sole[..., 2].min(axis=1) - grounds[side], fps)
        ankle[:, 2] = rest + target.height + hold.lift[side] + clearing

    lengths = body.joints[HIP, 2:] - body.joints[ANKLE, 2:]
    stretched = np.linalg.norm(walked[:, HIP] - walked[:, ANKLE], axis=2).T
    longest, away = (
        np.maximum((_STRAIGHTEST - _STRIDING * weights.pivots) * lengths, stretched * (1 - legs)),
        hips - ankles,
    )
    upright = np.sqrt(np.maximum(longest**2 - away[..., 0] ** 2 - away[..., 1] ** 2, 0.2 * lengths**2))
    changed = np.abs(ankles - walked[:, ANKLE].swapaxes(0, 1)).max(axis=(0, 2)) + legs > 1e-5
    dip = running_max(np.maximum(away[..., 2] - upright, 0).max(axis=0) * changed, 0.1 * fps)
    pelvis[:, 2] -= dip
    solved = running_max((changed | (dip > 0)).astype(float), 0.1 * fps)
    for side, hip in enumerate(hips - np.outer(dip, UP)):
        joints = LEG_JOINTS[side]
        hinge = compose(from_axis_angle(Z, 0.6 * hold.twist[side]), _knee_axis(rotations, side))
        leg = reach_leg(body, side, ankles[side] - hip, normalise(hinge))
        rotations[:, joints] = nlerp(rotations[:, joints], leg, solved[:, None])
    return Poses(pelvis, rotations)


def _with_one_foot_down(
    aims: list[Aim], swings: list[Floats], borne: Floats, weights: LegWeights, fps: float
) -> tuple[list[Aim], list[Floats]]:
    """Where the gait stands on one foot and the clip on the other, their mix would stand on neither.

    `borne` is the height that the lower foot should have. A foot that is let go meanwhile is truly lifted.
    """
    shares = weights.feet * (weights.whole > 0)[:, None]
    mixes = running_max(1.0 * ((shares.max(axis=1) > 0) & (shares.min(axis=1) < 1)), 0.08 * fps)
    heights = np.array([aim.height for aim in aims])
    felt = heights + _CLEAR * np.array(swings)
    felt -= mixes * np.maximum(felt.min(axis=0) - borne, 0) * weights.walks
    heights = np.minimum(heights, felt)
    heights += smooth((mixes * np.maximum(np.minimum(felt, _CLEAR / 2) - heights, 0)).T, 0.05 * fps).T
    return [aim._replace(height=own) for aim, own in zip(aims, heights)], list((felt - heights).clip(0) / _CLEAR)


def _swinging(ankle: Floats, sole: Floats, fps: float) -> Floats:
    """0 while some of a sole keeps its place, and 1 where all of it moves."""
    speeds = np.linalg.norm(derivative(ankle[:, None, :2] + sole[..., :2], 1 / fps), axis=2).min(axis=1)
    return smoothstep(speeds / _SWINGING - 1)


def _with_heel_raised(
    body: Body, side: int, aim: Aim, to_hip: Floats, rotations: Floats, weight: Floats, fps: float
) -> Aim:
    """A foot that is left behind rolls onto its toes, or the hips would have to sink. It changes `rotations`."""
    sole, ankle = body.soles[side], ANKLE[side]
    ahead = rotate(from_axis_angle(Z, aim.yaw), -BACK)
    trails = smoothstep(np.einsum("fi,fi->f", to_hip, ahead) / (0.3 * body.leg_length))
    lacking = np.linalg.norm(to_hip, axis=1) - _STRAIGHTEST * body.leg_length
    pitch = running_max(np.clip(lacking * trails * weight / (0.6 * sole.length), 0, _HEEL_RISE), 0.1 * fps)
    tip = from_axes_angles(np.cross(UP, ahead), pitch)
    rotations[:, ankle] = compose(tip, rotations[:, ankle])
    if not sole.bends:
        rotations[:, BALL[side]] = compose(tip, rotations[:, BALL[side]])
    raised, toe = posed_sole(body, side, rotations), sole.outline.reshape(8, 2)[:, 1].argmin()
    return aim._replace(ankle=aim.ankle + (aim.sole - raised)[:, toe, :2], sole=raised)


def _knee_axis(rotations: Floats, side: int) -> Floats:
    """The hinge of a thigh and a shin. A rig may twist those anywhere, so a knee that is well bent shows its own."""
    (thigh, shin), left = rotate(rotations[:, LEG_JOINTS[side]], UP).swapaxes(0, 1), knee_hinge(rotations, side)
    shown = normalise(np.cross(thigh, shin))
    bent = smoothstep((0.9 - np.einsum("fi,fi->f", thigh, shin)) / 0.3)
    trust = bent * smoothstep(1 + 2 * np.einsum("fi,fi->f", shown, left))
    return np.asarray(left + trust[:, None] * (shown - left))


def _over_edges(rise: Floats, fps: float) -> Floats:
    """The lift that clears, in good time, each jump in the ground's height over that under the gait's foot."""
    jumps = np.abs(np.diff(rise, 2, prepend=rise[0], append=rise[-1])) * fps**2 > 40
    return running_max(jumps.astype(float), 0.12 * fps) * (running_max(rise, 0.12 * fps) - rise)
