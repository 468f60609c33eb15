"""A body that is down rests on its own skin. Falls and borrowed clips are laid out for a human's thickness."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.skeleton import HEAD, HIP, PELVIS, SHOULDER, TRUNK, Poses, joint_positions
from ...character.skin_extremes import SkinExtremes, ground_heights
from ...maths.filters import running_max, smoothstep
from ...maths.rotations import compose, from_axes_angles, nlerp, normalise, rotate
from ...shot.model import Clip
from ..context import PoseContext
from ..limbs import UP
from ..locomotion.arm_clearance import clear_arms
from .clip_timing import lay_out, share_of
from .seated_layer import in_posture

_GIVE = 0.015  # of the height, as hair and clothes flatten
_MOST_PROPPED = 0.8  # radians
_EASE = 0.15  # seconds each way


class GroundClips(NamedTuple):
    """Each frame's weight of the clips that leave the feet. A character's own were made for its skin."""

    borrowed: Floats
    borrowed_lying: Floats  # those of them that start or end down, and are no tumble
    left_lying: Floats  # any that end lying, which are held until the body gets up


def ground_clips(context: PoseContext, stirs: Floats) -> GroundClips:
    """Return when the agent plays clips that leave the feet. `stirs` is from `standing_times`."""
    clips = context.casting.variant.in_place_clips
    low = {play.clip for play in context.plays if clips[play.clip].down.any()}
    if not low:
        return GroundClips(*np.zeros((3, len(context.times))))
    layers, whole = lay_out(context.plays, clips, context.times, stirs)

    def weight_of(some: set[Clip]) -> Floats:
        return whole * share_of(layers, len(whole), lambda play: play.clip in some)

    borrowed = {clip for clip in low if clip.file}
    lying = {clip for clip in borrowed if clips[clip].down[[0, -1]].max() > 0.5}
    return GroundClips(*map(weight_of, (borrowed, lying, {clip for clip in low if clips[clip].ends_lying})))


def rest_on_skin(context: PoseContext, poses: Poses, clips: GroundClips) -> Poses:
    """Return the poses with a thick trunk on the ground, and a great head too."""
    if context.asset.extremes is None:
        return poses
    falls = in_posture([each for each in context.gestures if each.skill == "fall"], context.times)
    low, lying = np.maximum(falls, clips.borrowed), np.maximum(falls, clips.borrowed_lying)
    if not low.any():
        return poses
    body, extremes = context.body, context.asset.extremes.scaled(context.casting.style.scale)
    head, give, half = extremes.bulk_joints == HEAD, _GIVE * body.height, _EASE * context.fps

    def bulk(poses: Poses) -> tuple[Floats, Floats]:
        points, gaps = _placed(context, poses, extremes.bulk_joints, extremes.bulk)
        return points, np.maximum(-gaps - give, 0)

    depths = bulk(poses)[1]
    if not (low[:, None] * depths).any() and not body.stubbiness:
        return poses
    joints = joint_positions(body.joints, poses)
    trunk = normalise(joints[:, HEAD] - joints[:, HIP].mean(axis=1))
    level = lying * smoothstep((0.9 - abs(trunk[:, 2])) / 0.4)  # upright or upside down, no way round is up
    poses = _raised(poses, running_max(low * depths[:, ~head].max(axis=1, initial=0), half))
    poses = _raised(poses, running_max(-level * _held_aloft(context, extremes, poses), half))
    points, depths = bulk(poses)
    poses = _propped(context, poses, points[:, head], depths[:, head], level)
    poses = _raised(poses, running_max(low * bulk(poses)[1].max(axis=1, initial=0), half))
    # A clip that is down may lay the arms overhead, where lifting them forwards would dig them in.
    hanging = np.maximum(falls, lying * (1 - running_max(smoothstep((0.6 - trunk[:, 2]) / 0.3), half)))
    rotations, shoulders = poses.rotations.copy(), joint_positions(body.joints, poses)[:, SHOULDER]
    clear_arms(context.ground, body, extremes, shoulders, rotations[:, :TRUNK], np.full(len(low), np.inf), context.fps)
    return Poses(poses.pelvis, nlerp(poses.rotations, rotations, hanging[:, None]))


def _placed(context: PoseContext, poses: Poses, carriers: Ints, offsets: Floats) -> tuple[Floats, Floats]:
    """The (frames, n, 3) points that lie at `offsets` from these joints, and each one's height above the ground."""
    joints, reach = joint_positions(context.body.joints, poses)[:, carriers], context.body.height
    points = joints + rotate(poses.rotations[:, carriers], offsets)
    # The ground is looked for from the joint downwards, so that a table above is not taken for it.
    below = np.concatenate([points[..., :2], joints[..., 2:] - reach], axis=-1)
    return points, points[..., 2] - ground_heights(context.ground, below, reach)


def _raised(poses: Poses, rise: Floats) -> Poses:
    return Poses(poses.pelvis + np.outer(rise, UP), poses.rotations)


def _held_aloft(context: PoseContext, extremes: SkinExtremes, poses: Poses) -> Floats:
    """How much further the trunk and the feet are from the ground than the head is, so that a bounce is kept."""
    body, head = context.body, extremes.bulk_joints == HEAD
    gaps = _placed(context, poses, extremes.bulk_joints, extremes.bulk)[1]
    feet = _placed(context, poses, body.tread_joints, body.treads - body.joints[body.tread_joints])[1]
    others = np.hstack([gaps[:, ~head], feet]).min(axis=1, initial=body.height)
    return np.maximum(others - gaps[:, head].min(axis=1, initial=body.height).clip(0), 0)


def _propped(context: PoseContext, poses: Poses, head: Floats, depths: Floats, level: Floats) -> Poses:
    """A `level` trunk is tipped up about the hips, until the points of its `head` have risen by their `depths`."""
    joints = joint_positions(context.body.joints, poses)
    hips = joints[:, HIP].mean(axis=1)
    onward = normalise((joints[:, HEAD] - hips) * (1, 1, 0))
    levers = np.einsum("fni,fi->fn", head - hips[:, None], onward).clip(0.1 * context.body.height)
    needed = np.minimum((depths / levers).max(axis=1, initial=0), _MOST_PROPPED)
    tip = from_axes_angles(np.cross(onward, UP), level * running_max(needed, _EASE * context.fps))
    rotations = poses.rotations.copy()
    rotations[:, :TRUNK] = compose(tip[:, None], rotations[:, :TRUNK])
    return Poses(hips + rotate(tip, joints[:, PELVIS] - hips), rotations)
