"""Played clips over a humanoid's gait. One of the upper body has the legs too, but only while they stand."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, HIP, JOINTS, KNEE, PELVIS, SHOULDER, TRUNK, WAIST, Body, Poses, joint_positions
from ...character.skin_extremes import SkinExtremes, ground_heights
from ...maths.filters import running_max, sample, smooth, smoothstep
from ...maths.rotations import IDENTITY, Z, compose, from_axis_angle, inverse, nlerp, normalise, rotate, yaw_of
from ...shot.model import Clip
from ...take.records import TRAVELLING
from ...world.geometry.ground import Ground
from ..clips.in_place import InPlaceClip
from ..context import PoseContext
from ..limbs import FOOT_JOINTS, LEG_JOINTS, UP, knee_hinge, reach_leg
from ..locomotion.arm_clearance import clear_arms, steady_extras
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.legs import hip_positions
from .clip_on_path import unsmoothed, with_drift_spread
from .clip_timing import Layer, lay_out, stillness, with_legs
from .foot_lock import Aim, hold_feet, posed_sole
from .ground_poses import body_spheres, tilt_of, tilt_onto

_REACH = 0.5  # metres above and below the body's floor within which a foot's ground is looked for
_BARE_HAND = 0.17  # of the height
_LIVELY = 80.0  # m/s² at which what is carried may swing
_LEAST_RATE = 13  # frames a second; below this, whipping cannot be judged
_STRAIGHTEST = 0.992
_PROBES = 0.15 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 0)])


def layer_clips(context: PoseContext, gait: Poses, stirs: Floats, seated: Floats) -> Poses:
    """Return `gait` with played clips laid over it.

    `stirs` is from `standing_times`. `seated` is 1 where a skill sits or lays it down, and has its legs.
    """
    clips, scale = context.casting.variant.in_place_clips, context.casting.style.scale
    layers, weight = lay_out(context.plays, clips, context.times, stirs)
    if not weight.any():
        return gait
    ground, body, path, fps, extremes = context.ground, context.body, context.path, context.fps, context.asset.extremes
    whole, facing, count = with_legs(layers, len(path)), from_axis_angle(Z, path[:, YAW]), len(JOINTS)
    still = np.maximum(stillness(path[:, SPEED], fps), whole)
    pelvis, rotations, feet, down = _layered(layers, clips, gait, context.times)
    if seated.any():  # a clip that lies cannot lay it down as well
        upright = compose(inverse(rotations[:, :1]), rotations[:, :TRUNK])
        rotations[:, :TRUNK] = nlerp(rotations[:, :TRUNK], upright, (seated * running_max(down, fps))[:, None])
        still = still * (1 - seated)
    legs = weight * still

    # On the move, the trunk turns with the path, however the clip's hips were turned.
    squared = compose(from_axis_angle(Z, -yaw_of(rotations[:, PELVIS]))[:, None], rotations[:, :TRUNK])
    rotations[:, :TRUNK] = nlerp(squared, rotations[:, :TRUNK], still[:, None])
    rotations[:, :count] = compose(facing[:, None], rotations[:, :count])
    weights = np.repeat(weight[:, None], rotations.shape[1], axis=1)
    weights[:, PELVIS], weights[:, WAIST], weights[:, TRUNK:count] = legs, (legs + weight) / 2, legs[:, None]
    extremes = extremes.scaled(scale) if extremes else None
    if not legs.any():
        mixed = nlerp(gait.rotations, rotations, weights)
        return _with_props_clear(ground, body, extremes, Poses(gait.pelvis, mixed), weight, fps)

    level = path[:, :3] * (1, 1, 0)
    feet = level[:, None] + rotate(facing[:, None], feet * scale)
    spots = np.concatenate([feet[..., :2], np.repeat(path[:, None, 2:3], 2, axis=1)], axis=-1)
    floors = _ground_under(ground, spots[:, :, None] + _PROBES, path[:, 2])
    for side in range(2):
        joints, tilt = FOOT_JOINTS[side], _tilt(floors[:, side], fps)
        rotations[:, joints] = compose(tilt[:, None], rotations[:, joints])
    floor = smooth(floors[..., -1].mean(axis=1), 0.3 * fps)
    pelvis = level + rotate(facing, pelvis * scale) + np.outer(floor, UP)
    if down.any():
        pelvis, rotations[:, :count] = _laid_down(ground, body, Poses(pelvis, rotations[:, :count]), floor, down, fps)
    mixed = nlerp(gait.rotations, rotations, weights)
    if down.any():
        mixed = nlerp(mixed, _mixed_about_pelvis(gait.rotations, rotations, weights), still[:, None])
    blended = Poses(gait.pelvis + legs[:, None] * (pelvis - gait.pelvis), mixed)
    planted = _planted(ground, body, gait, blended, feet, path[:, 2], legs, still, whole * legs, down * legs, fps)
    return _with_props_clear(ground, body, extremes, planted, weight * (1 - running_max(down, fps)), fps)


def _laid_down(ground: Ground, body: Body, poses: Poses, floor: Floats, down: Floats, fps: float) -> Poses:
    """A body that the clip lays on a level `floor`, tipped and lifted to lie on the real ground."""
    centres, radii = body_spheres(body, poses)
    middle = centres.mean(axis=1) * (1, 1, 0) + np.outer(floor, UP)
    around = np.concatenate([centres, middle[:, None] + 2 * _PROBES], axis=1)
    heights = _ground_under(ground, around, floor, body.height / 2)
    tilt = nlerp(IDENTITY, tilt_of(around, heights, fps), down)
    level = (centres[..., 2] - radii).min(axis=1) - floor
    centres = middle[:, None] + rotate(tilt[:, None], centres - middle[:, None])
    real = (centres[..., 2] - radii - _ground_under(ground, centres, floor, body.height / 2)).min(axis=1)
    lift = smooth((level - real) * down, 0.12 * fps)
    pelvis = middle + rotate(tilt, poses.pelvis - middle) + np.outer(lift, UP)
    rotations = poses.rotations.copy()
    carried = [*range(TRUNK), *HIP, *KNEE]  # the feet have a tilt of their own
    rotations[:, carried] = compose(tilt[:, None], rotations[:, carried])
    return Poses(pelvis, rotations)


def _with_props_clear(
    ground: Ground, body: Body, extremes: SkinExtremes | None, poses: Poses, weight: Floats, fps: float
) -> Poses:
    """With what the hands carry kept out of the ground. Bare hands may touch it, as the clip says."""
    if not extremes or np.linalg.norm(extremes.hands, axis=-1).max() < _BARE_HAND * body.height or fps < _LEAST_RATE:
        return poses
    rotations, calm = poses.rotations.copy(), np.full(len(weight), _LIVELY)
    shoulders = joint_positions(body.joints, poses)[:, SHOULDER]
    clear_arms(ground, body, extremes, shoulders, rotations[:, :TRUNK], calm, fps)
    steady_extras(extremes, rotations[:, len(JOINTS) :], calm, fps)
    return Poses(poses.pelvis, nlerp(poses.rotations, rotations, running_max(weight, 0.2 * fps)[:, None]))


def _layered(
    layers: list[Layer], clips: Mapping[Clip, InPlaceClip], gait: Poses, times: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The clips' pelvis, rotations, feet and `down`, in the body's axes. Extra bones that they lack keep the gait's."""
    frames = len(gait.pelvis)
    pelvis, rotations, feet = np.zeros((frames, 3)), gait.rotations.copy(), np.zeros((frames, 2, 3))
    down = np.zeros(frames)
    for play, rows, progress, weights in layers:
        played = clips[play.clip]
        at, own = progress * (len(played.pelvis) - 1), gait.rotations[rows].copy()
        own[:, : played.rotations.shape[1]] = sample(played.rotations, at)
        points = np.concatenate([sample(played.pelvis, at)[:, None], sample(played.feet, at)], axis=1)
        if play.use == TRAVELLING and played.travel and len(at):
            shift, turn = unsmoothed(play, played.travel, played.seconds, times[rows], float(times[0]))
            twist = from_axis_angle(Z, turn)[:, None]
            points = rotate(twist, points) + np.column_stack([shift.real, shift.imag, 0 * turn])[:, None]
            own[:, : len(JOINTS)] = compose(twist, own[:, : len(JOINTS)])
        tumbles = played.down.any() or down[rows].any()
        rotations[rows] = (_mixed_about_pelvis if tumbles else nlerp)(rotations[rows], own, weights[:, None])
        pelvis[rows] += weights[:, None] * (points[:, 0] - pelvis[rows])
        feet[rows] += weights[:, None, None] * (points[:, 1:] - feet[rows])
        down[rows] += weights * (sample(played.down, at) - down[rows])
    return pelvis, rotations, feet, down


def _mixed_about_pelvis(one: Floats, other: Floats, weights: Floats) -> Floats:
    """Between lying and standing the whole body turns so far that each joint by itself might go another way round."""
    count, mixed = len(JOINTS), nlerp(one, other, weights)
    one, other = (compose(inverse(rotations[:, :1]), rotations[:, :count]) for rotations in (one, other))
    mixed[:, :count] = compose(mixed[:, :1], nlerp(one, other, weights[:, :count]))
    return mixed


def _ground_under(ground: Ground, points: Floats, floor: Floats, reach: float = _REACH) -> Floats:
    """Heights under (frames, …, 3) points, near the body's own floor on each frame."""
    dropped = points.copy()
    dropped[..., 2] = floor.reshape(-1, *(1,) * (points.ndim - 2))
    return ground_heights(ground, dropped, reach)


def _tilt(heights: Floats, fps: float) -> Floats:
    """The rotation that lays a foot on a slope, from the heights at `_PROBES`. A stair's edge is no slope."""
    ahead, behind = heights[:, [0, 2]] - heights[:, 4:], heights[:, 4:] - heights[:, [1, 3]]
    slopes = np.where(abs(ahead) < abs(behind), ahead, behind) * (ahead * behind > 0) / _PROBES[0, 0]
    return tilt_onto(slopes, 0.15 * fps)


def _planted(
    ground: Ground, body: Body, gait: Poses, blended: Poses, feet: Floats, floor: Floats, legs: Floats, still: Floats,
    whole: Floats, down: Floats, fps: float,
) -> Poses:  # fmt: skip
    """`feet` holds the clips' ankles, with the soles' heights as z. Feet that bear no weight are not held.

    `whole` is the weight of clips of the whole body, under which the gait may be doing anything.
    """
    pelvis, rotations = blended.pelvis.copy(), blended.rotations.copy()
    walked = joint_positions(body.joints, gait)

    def resting(ankle: Floats, sole: Floats) -> Floats:
        """The ankle's height when the sole touches the ground."""
        return np.asarray((_ground_under(ground, ankle[:, None] + sole, floor) - sole[..., 2]).max(axis=1))

    aims, grounds, lifts, ankles = [], [], [], walked[:, ANKLE].swapaxes(0, 1).copy()
    for side, ankle in enumerate(ankles):
        sole = posed_sole(body, side, gait.rotations)
        own = ankle - np.outer(rest := resting(ankle, sole), UP)
        grounds.append((1 - whole) * (rest + sole[..., 2].min(axis=1)) + whole * floor)
        lifts.append(own[:, 2])
        aim = own + legs[:, None] * (feet[:, side] - own)
        aims.append(Aim(aim[:, :2], yaw_of(rotations[:, ANKLE[side]]), posed_sole(body, side, rotations), aim[:, 2]))
    size = min(body.height / 1.75, 1.3)
    if whole.any():
        # Where the gait stands on one foot and the clip on the other, their mean would stand on neither.
        borne = (1 - legs) * np.minimum(*lifts) + legs * feet[..., 2].min(axis=1)
        afloat = (np.minimum(*(aim.height for aim in aims)) - borne) * (whole > 0)
        aims = [aim._replace(height=aim.height - afloat) for aim in aims]
        aims = [with_drift_spread(aim, whole, down, size, body.leg_length, fps) for aim in aims]
    holds = [aim._replace(height=aim.height + down) for aim in aims]
    hold = hold_feet(holds, legs, still, size, body.leg_length, fps)
    for side, (ankle, target) in enumerate(zip(ankles, aims)):
        twist, joints = from_axis_angle(Z, hold.twist[side]), FOOT_JOINTS[side]
        rotations[:, joints] = compose(twist[:, None], rotations[:, joints])
        ankle[:, :2] = target.ankle + hold.shift[side]
        sole = posed_sole(body, side, rotations)
        rest = resting(ankle, sole)
        clearing = _over_edges(rest + sole[..., 2].min(axis=1) - grounds[side], fps)
        ankle[:, 2] = rest + target.height + hold.lift[side] + clearing

    hips, lengths = hip_positions(body, pelvis, rotations[:, PELVIS]), body.joints[HIP, 2:] - body.joints[ANKLE, 2:]
    stretched = np.linalg.norm(walked[:, HIP] - walked[:, ANKLE], axis=2).T
    longest, away = np.maximum(_STRAIGHTEST * lengths, stretched * (1 - legs)), hips - ankles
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
