"""Parting a clip's travel, which the simulation is asked for, from what the body does meanwhile."""

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.skeleton import ANKLE, BALL, CHEST, ELBOW, HIP, PELVIS, WRIST, Body, Poses, joint_positions
from ...maths.filters import smooth
from ...maths.rotations import Z, from_axis_angle, rotate, yaw_of
from ...shot.playable import RootMotion
from ..layers.ground_poses import body_spheres
from ..limbs import LEFT, UP

# Lengths are fractions of `size_of` the body.
ROAMING, FALLING = 0.6, 2.0  # a clip that strays further travels; so does a fall or a rise that reaches further
_A_STEP, _STEPPING = 0.25, 0.1  # so does one whose feet end this far off, faster than so much a second
_DRIFT = 0.05  # a second; one who stands and talks for long wanders slower
_A_TURN, _TURN_DRIFT = np.radians([30, 10])  # or that turns so far, as fast
_STRAIGHT, _SQUARE = np.radians([12, 20])  # a lesser turn is none, and a course so near to an axis keeps to it
_WOBBLE = 0.04  # of its length, by which a way may leave its chord and still be straight
_SIDE_ON = 1.1  # radians that a stance may be turned by design
_WAY_SMOOTHING, _TURN_SMOOTHING = 0.2, 0.5  # seconds each way
_RESTING, _SEATED = 0.35, 0.7  # a speed, and a fraction of the hips' standing height
_STEADY = 0.15  # the hips' rise or fall from where they end
_LIMB, _HAND = 0.06, 0.08  # of the height: the room that a joint needs, and from the wrist to the fingers
_BEARINGS = np.exp(1j * np.arange(8) * np.pi / 4)


def size_of(body: Body) -> float:
    """Return the length of a body's legs or, for a cartoon's, about what a person's would be."""
    return max(body.leg_length, 0.42 * body.height)


def humanoid_root(body: Body, poses: Poses, down: Floats, rate: float, own: bool) -> Floats | None:
    """Return the root's (samples, 3) x, y and yaw in the poses' space, or None if the motion stays in place.

    `down` is from `how_far_down`. A character's `own` clip was made to face forwards.
    """
    joints, leg = joint_positions(body.joints, poses), size_of(body)
    if len(down) < 3:
        return None
    hips, feet = (as_complex(joints[:, pair].mean(axis=1)) for pair in (HIP, ANKLE))
    left = as_complex(rotate(poses.rotations[:, [PELVIS, CHEST]], LEFT).mean(axis=1))
    facing = facings(left, (abs(left) > 0.6) & ((down == 0) | (down > 0).all()))
    falls, seconds = abs(down[-1] - down[0]) > 0.5, (len(down) - 1) / rate
    strayed = np.ptp(poses.pelvis[:, :2], axis=0).max() / leg
    roams = strayed > (FALLING if falls else np.clip(_DRIFT * seconds, ROAMING, FALLING))
    stepped = min(abs(each[-1] - each[0]) for each in (hips, feet)) / leg > max(_A_STEP, _STEPPING * seconds)
    turned = all(turns(each, seconds) for each in (facing, *yaw_of(poses.rotations[:, ANKLE]).T))
    if not (roams or (not falls and down[-1] < 0.5 and (stepped or turned))):
        return None
    # A body that rests seated or lying is placed by its feet, as are the clips that it leads into.
    lows = joints[:, HIP, 2].mean(axis=1) - joints[:, ANKLE, 2].min(axis=1) < _SEATED * body.leg_length
    rests = abs(np.gradient(eased(hips, _WAY_SMOOTHING * rate))) * rate < _RESTING * leg
    first, last = ((feet - hips) * (lows & rests))[[0, -1]]
    covered = np.append(0, np.cumsum(abs(np.diff(hips)) + 1e-9))
    return root_through(hips + first + (last - first) * covered / covered[-1], facing, rate, own)


def as_complex(points: Floats) -> Floats:
    """Return the x and y of (…, 2 or 3) points as complex numbers."""
    return points[..., 0] + 1j * points[..., 1]


def facings(lefts: Floats, known: Flags) -> Floats:
    """Return unwrapped yaws from the complex directions of a body's left, carried over where those tell nothing."""
    rows = np.flatnonzero(known) if known.any() else np.arange(1)
    return np.interp(np.arange(len(lefts)), rows, np.unwrap(np.angle(lefts[rows])))


def turns(facing: Floats, seconds: float) -> bool:
    """Whether a clip is meant to leave the body facing another way. A whole spin does not."""
    return bool(abs(np.angle(np.exp(1j * (facing[-1] - facing[0])))) > max(_A_TURN, _TURN_DRIFT * seconds))


def eased(values: Floats, half: float) -> Floats:
    """Return real or complex values smoothed over `half` samples each way, with the ends and their speeds kept."""
    if np.iscomplexobj(values):
        return eased(values.real, half) + 1j * eased(values.imag, half)
    spare = int(half) + 1
    return smooth(np.pad(values, spare, "reflect", reflect_type="odd"), half)[spare:-spare]


def root_through(middle: Floats, facing: Floats, rate: float, own: bool) -> Floats:
    """Return the (samples, 3) x, y and yaw of a root under a body's complex `middle`, that turns as it is `facing`."""
    places, yaws = eased(middle, _WAY_SMOOTHING * rate), eased(facing, _TURN_SMOOTHING * rate)
    as_made = own and abs(yaws[0]) < _SIDE_ON
    chord = places[-1] - places[0]
    aside = abs(((places - places[0]) * chord.conj()).imag).max()
    goes_straight = abs(chord) > 0.8 * abs(np.diff(places)).sum()
    keeps_to_a_line = goes_straight and aside < _WOBBLE * abs(chord) ** 2
    # The hips swing with each stride, so a walk that keeps to a line may seem to have turned a little.
    if abs(yaws[-1] - yaws[0]) > _STRAIGHT * (1 + keeps_to_a_line) or np.ptp(yaws) > np.pi / 2:
        return np.column_stack([places.real, places.imag, yaws - yaws[0] * as_made])
    course, mean = np.angle(1j * chord), float(yaws.mean())
    askew = (course - mean + np.pi / 4) % (np.pi / 2) - np.pi / 4
    # No capture goes so exactly along its file's forward axis: this was keyed to, perhaps side-on.
    as_made |= goes_straight and abs(course) < 0.01 and abs(mean) < _SIDE_ON
    yaw = 0.0 if as_made else mean + askew * (goes_straight and abs(askew) < _SQUARE)
    return np.column_stack([places.real, places.imag, np.full(len(places), yaw)])


def from_root(root: Floats, points: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """Return (samples, n, 3) points and (samples, m, 4) rotations in the axes of a (samples, 3) root."""
    undo = from_axis_angle(Z, -root[:, 2])[:, None]
    return rotate(undo, points - (root * (1, 1, 0))[:, None]), rotate(undo, rotations)


def root_motion(root: Floats, centres: Floats, radii: Floats, steady: Flags) -> RootMotion:
    """Return the travel of a root, round which the body is (samples, n, 3) spheres in the root's own axes."""
    places = as_complex(root - root[0]) * np.exp(-1j * root[0, 2])
    reaches = (as_complex(centres)[:, None] * _BEARINGS.conj()[:, None]).real + radii
    outermost = reaches.argmax(axis=2)
    discs = np.dstack([np.take_along_axis(centres[..., :2], outermost[..., None], axis=1), radii[outermost]])
    return RootMotion(np.column_stack([places.real, places.imag, root[:, 2] - root[0, 2]]), discs, steady)


def humanoid_motion(body: Body, root: Floats, poses: Poses, down: Floats) -> RootMotion:
    """Return the travel of a root from `humanoid_root`, given the poses in its axes."""
    joints, (centres, radii) = joint_positions(body.joints, poses), body_spheres(body, poses)
    fingers = joints[:, WRIST] - _HAND * body.height * rotate(poses.rotations[:, WRIST], UP)
    toes = joints[:, BALL] + 0.3 * (joints[:, BALL] - joints[:, ANKLE])
    limbs = np.concatenate([joints[:, [*ELBOW, *ANKLE]], fingers, toes], axis=1)
    radii = np.append(radii, np.full(limbs.shape[1], _LIMB * body.height))
    hips = joints[:, HIP, 2].mean(axis=1)
    steady = (abs(hips - hips[-1]) < _STEADY * body.leg_length) & (abs(down - down[-1]) < 0.5)
    return root_motion(root, np.concatenate([centres, limbs], axis=1), radii, steady)
