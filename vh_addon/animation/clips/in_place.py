"""A clip that is played as it is, such as a wave or a roll: less its travel, on the floor, and facing forwards."""

from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.skeleton import ANKLE, BALL, CHEST, HIP, JOINTS, PELVIS, Body, Poses, joint_positions
from ...maths.filters import smooth, smoothstep
from ...maths.rotations import X, Z, compose, continuous, from_axis_angle, inverse, normalise, rotate
from ...shot.playable import RootMotion
from ..layers.clip_timing import is_closed
from ..layers.foot_lock import posed_sole
from ..layers.ground_poses import clearance, grounded, how_far_down, levelled, lowest_finger, with_legs_clear
from ..limbs import UP
from .footwork import floor_under, lifted, swings, takes_whole_body, with_less_roll
from .loops import closed
from .retarget import AnimationClip
from .strides import headings
from .travel import FALLING, ROAMING, from_root, humanoid_motion, humanoid_root

_AS_MADE = 0.2  # of a leg's length: a character's own clip that is this near the floor was made for it
_CROUCHING = 0.7  # of a leg's length, from the ankles up to the hips
_SEATED = 0.7  # of the hips' standing height
_UPRIGHT = 0.8  # the cosine of a chest's tilt
_FEWEST_STANDING = 3  # samples
_TOUCHING, _CLEAR = 0.02, 0.08  # of a leg's length: a sole that is lower than the first is on the ground
_KEYED, _CAPTURED = 0.035, 0.06  # seconds of smoothing each way; a densely sampled capture trembles
_CAPTURE_RATE = 90  # samples a second


@dataclass(frozen=True, eq=False)
class InPlaceClip:
    HASH_TAG = "Act"
    seconds: float
    loops: bool
    pelvis: Floats  # (samples, 3)
    rotations: Floats  # (samples, joints and then extra bones, 4)
    feet: Floats  # (samples, 2, 3): each ankle's x and y, and its sole's height
    # These follow from the rest, so they are no part of a character's hash.
    down: Floats = field(compare=False)  # (samples,): how far it is off its feet, from 0 to 1
    ends_down: bool = field(compare=False)  # lying or sitting, so that it stays so afterwards
    whole_body: bool = field(compare=False)  # or else it can be played over walking legs
    travel: RootMotion | None = field(compare=False)  # what was taken out, for the simulation to put back

    @property
    def ends_lying(self) -> bool:
        """On the ground, with its chest not upright."""
        return bool(self.down[-1] > 0.5 and rotate(self.rotations[-1, CHEST], UP)[2] < _UPRIGHT)


def make_in_place_clip(body: Body, motion: AnimationClip) -> InPlaceClip:
    """Stand a motion on the spot and on the floor, in the body's axes, and smooth it."""
    pelvis, rotations = motion.poses.pelvis.copy(), motion.poses.rotations.copy()
    count, leg = len(pelvis), body.leg_length
    joints = joint_positions(body.joints, motion.poses)
    heights, down = joints[..., 2], how_far_down(joints, leg)
    if motion.is_stocky:
        rotations = levelled(body, motion.poses, down).rotations
    stands = down == 0
    ever_stands = stands.sum() >= min(_FEWEST_STANDING, count)
    telling = stands if ever_stands else np.ones(count, bool)  # the samples that show its place and its floor

    falls = abs(down[-1] - down[0]) > 0.5  # or gets up: either takes the hips away from the feet
    if (root := humanoid_root(body, motion.poses, down, motion.rate, motion.own)) is None:
        furthest = (FALLING if falls else ROAMING) * leg
        pelvis, rotations = _on_the_spot(motion, Poses(pelvis, rotations), stands, ever_stands, furthest)
    else:
        pelvis, rotations = from_root(root, pelvis[:, None], rotations)
        pelvis = pelvis[:, 0]
    joints = joint_positions(body.joints, Poses(pelvis, rotations))
    tall = heights[:, HIP].mean(axis=1) - heights[:, ANKLE].min(axis=1) > _CROUCHING * leg
    flat_footed = stands & (tall | stands.all())  # the heels are up on the way to the ground
    for side in () if motion.own else range(2):
        flat = _flat_foot(body, side, joints[:, ANKLE[side], 2], rotations[:, ANKLE[side]], flat_footed)
        rotations[:, ANKLE[side]], rotations[:, BALL[side]] = flat
    # Steps show on the feet that made them: a cartoon's long ones would dig in at each, and seem to hover between.
    walker = body if root is None else motion.body
    feet = _feet_of(walker, Poses(pelvis, rotations))
    swinging = np.zeros((count, 2)) if root is None else swings(walker, root, rotations, feet, motion.rate)
    if root is not None and not motion.own:
        rotations = with_less_roll(rotations, motion.body.foot_length / body.foot_length, down)
    if root is not None and not motion.own and stands.all():
        rise = np.outer(floor_under(body, feet, swinging, motion.rate), UP)
        pelvis, feet, joints = pelvis - rise, feet - rise[:, None], joints - rise[:, None]
    middle = np.median(feet[telling, :, :2].mean(axis=1), axis=0)
    # So that its clips still join up.
    keeps_place = motion.own and np.hypot(*middle) < (FALLING if falls or not ever_stands else ROAMING) * leg
    bottoms = feet[stands, :, 2].min(axis=1) if ever_stands else clearance(body, Poses(pelvis, rotations))
    floor = np.percentile(bottoms, 20)
    as_made = motion.own and (stands.all() or abs(floor) < _AS_MADE * leg)
    if as_made and not stands.all():
        floor = 0.0  # its skin was laid on the ground by eye, which is better than any guess
    elif motion.own and not ever_stands:  # a swim, say: it is raised as a whole, so its stroke stays as it was made
        posed, as_made = Poses(pelvis, rotations), True
        floor = min(clearance(body, posed).min(), lowest_finger(body, posed))
    shift = np.append(middle * (root is None and not keeps_place), floor)
    pelvis, feet = pelvis - shift + (body.soles[0].ankle - walker.soles[0].ankle) * UP, feet - shift
    if down.any() and not as_made:
        level = pelvis[:, 2:]
        pelvis, rotations = grounded(body, Poses(pelvis, rotations), down, motion.rate, rolls=root is not None)
        feet[..., 2] += down[:, None] * (pelvis[:, 2:] - level)
        if motion.is_stocky:
            sunk = Poses(pelvis, rotations)
            rotations = with_legs_clear(body, sunk, down, motion.rate)
            feet += _feet_of(body, Poses(pelvis, rotations)) - _feet_of(body, sunk)
    if not motion.own:  # its soles are a guess, so one that hovers is taken to bear the weight
        lowest = feet[..., 2].min(axis=1, keepdims=True)
        feet[..., 2] -= lowest * smoothstep((2 * _CLEAR - lowest / leg) / _CLEAR) * (1 - down[:, None])
    feet[..., 2] *= smoothstep((feet[..., 2] / leg - _TOUCHING) / (_CLEAR - _TOUCHING))
    if root is not None:
        feet[..., 2] = lifted(body, feet[..., 2], swinging * (1 - down[:, None]))

    loops = is_closed(joints - joints[:, :1] * (1, 1, 0), motion.rate)
    parts = [pelvis, continuous(np.concatenate([rotations, motion.extras], axis=1)), feet]
    pelvis, rotations, feet = (_smoothed(part, motion.rate, loops) for part in parts)
    feet[..., 2] = np.maximum(feet[..., 2], 0)
    hips = joints[:, HIP, 2].mean(axis=1) - floor
    sits = not loops and hips[-1] < _SEATED * min(body.hip_height, hips[0])
    ends_down = bool(down[-1] > 0.5 or sits)
    rotations = normalise(rotations)
    poses = Poses(pelvis, rotations[:, : len(JOINTS)])
    travel = None if root is None else humanoid_motion(body, root, poses, down)
    whole_body = root is not None or takes_whole_body(body, poses, feet, down, motion.rate)
    return InPlaceClip((count - 1) / motion.rate, loops, pelvis, rotations, feet, down, ends_down, whole_body, travel)


def _on_the_spot(motion: AnimationClip, poses: Poses, stands: Flags, ever_stands: bool, furthest: float) -> Poses:
    """A motion that does not travel, turned to face forwards, and kept from wandering past `furthest` metres."""
    pelvis, rotations = poses
    # A character's own clip may stand side-on by design; a captured one just faces wherever it was filmed.
    facing = (_facing(motion.poses, stands, ever_stands) + np.pi) % (2 * np.pi) - np.pi
    if not (motion.own and (abs(facing) < 1.1 or not ever_stands)):
        pelvis, rotations = rotate(from_axis_angle(Z, -facing), pelvis), compose(from_axis_angle(Z, -facing), rotations)
    if np.ptp(pelvis[:, :2], axis=0).max() > furthest:
        spare = round(motion.rate)
        onward = np.pad(pelvis[:, :2], ((spare, spare), (0, 0)), "reflect", reflect_type="odd")
        pelvis[:, :2] -= smooth(onward, 0.5 * motion.rate)[spare : spare + len(pelvis)]
    return Poses(pelvis, rotations)


def _feet_of(body: Body, poses: Poses) -> Floats:
    """The feet, as an InPlaceClip holds them."""
    feet = joint_positions(body.joints, poses)[:, ANKLE]
    for side in range(2):
        feet[:, side, 2] += posed_sole(body, side, poses.rotations)[..., 2].min(axis=1)
    return feet


def _facing(poses: Poses, stands: Flags, ever_stands: bool) -> float:
    """The way that it faces while on its feet. One that never is faces square to its hips, or to where its head is."""
    if ever_stands:
        return float(np.median(headings(Poses(poses.pelvis[stands], poses.rotations[stands]))))
    left, up = (rotate(poses.rotations[:, PELVIS], axis).mean(axis=0) for axis in np.eye(3)[[0, 2]])
    return float(np.arctan2(left[1], left[0]) if np.hypot(*left[:2]) > 0.5 else np.arctan2(up[0], -up[1]))


def _smoothed(values: Floats, rate: float, loops: bool) -> Floats:
    count, half = len(values), rate * (_CAPTURED if rate >= _CAPTURE_RATE else _KEYED)
    if not loops:
        return smooth(values, half)
    # A rotation that ends with the other sign has gone right round, which is closed already.
    if values.shape[-1] == 4 and ((values[0] * values[-1]).sum(axis=-1) < 0).any():
        return values
    ring = closed(values, 0, count - 1, count)[:-1]
    return smooth(np.concatenate([ring] * 3), half)[count - 1 : 2 * count - 1]


def _flat_foot(body: Body, side: int, heights: Floats, rotations: Floats, stands: Flags) -> tuple[Floats, Floats]:
    """The foot's and the toes' rotations. Another skeleton has no sole, so its foot counts as flat while lowest."""
    if stands.any():
        low = stands & (heights <= np.percentile(heights[stands], 40))
        up = normalise(np.median(rotate(inverse(rotations[low]), np.array([0.0, 0, 1])), axis=0))
        rotations = compose(rotations, normalise(np.array([1 + up[2], -up[1], up[0], 0])))
    ahead = rotate(rotations, np.array([0.0, -1, 0]))
    bend = np.clip(np.arcsin(np.clip(-ahead[:, 2], -1, 1)), 0, 0.5) * body.soles[side].bends
    return rotations, compose(rotations, from_axis_angle(X, -bend))
