"""A recording on any mapped skeleton becomes motion of the canonical skeleton, in another body's proportions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.mapping import Fitted
from ...character.rig import Recording, to_channels
from ...character.skeleton import ELBOW, HIP, JOINTS, PARENTS, PELVIS, SHOULDER, Body, Poses
from ...maths.rotations import compose, continuous, inverse, rotate, shortest_arc
from .bend_distribution import with_shared_bends, with_true_hinges
from .loops import without_lead_in
from .root_motion import ground_contacts, root_track
from .up_axis import AXES, canonical_points, up_axis

_STOCKY = 1.5  # times the trunk that the target has, for legs of one length


@dataclass(frozen=True, eq=False)
class Capture:
    """Recorded motion on the canonical skeleton, upright and with all its travel, for any body to play."""

    name: str
    rate: float  # samples a second
    performer: Body
    hips: Floats  # (samples, 3): midway between the hip joints, in the performer's units
    rotations: Floats  # (samples, JOINTS, 4)


@dataclass(frozen=True, eq=False)
class AnimationClip:
    """Every frame of a recorded motion, in one body's proportions."""

    name: str
    rate: float
    body: Body  # the target, but with feet like those that the motion was made with
    poses: Poses
    extras: Floats  # (samples, bones, 4): the keyed rotations of fingers, tails and such, in a character's own clips
    own: bool  # whether it was made for this very body, so that its feet can be trusted to lie flat
    is_stocky: bool = False  # whether it was made for a cartoon's build, whose head props it up when it lies

    @cached_property
    def root(self) -> Floats:
        """(samples, 3): the x, y and yaw of its travel."""
        return root_track(self.poses, self.rate)

    @property
    def contacts(self) -> Flags:
        """(samples, 2): whether the left foot is down, and the right."""
        return self._footing[0]

    @property
    def floor(self) -> Floats:
        """The height of what it stands on, at each sample."""
        return self._footing[1]

    @cached_property
    def _footing(self) -> tuple[Flags, Floats]:
        return ground_contacts(self.body, self.poses, self.root, self.rate, self.own)


def joint_rotations(motion: Recording, source: Fitted) -> Floats:
    """Return (samples, JOINTS, 4) rotations from neutral, for a motion in the source's character space."""
    changes = compose(motion.rotations, inverse(source.rig.neutral_rotations))
    rotations = np.empty((len(changes), len(JOINTS), 4))
    for joint, bone in enumerate(source.mapped):
        rotations[:, joint] = changes[:, bone] if bone >= 0 else rotations[:, PARENTS[joint]]
    return rotations


def capture_of(recording: Recording, source: Fitted, as_made: bool = False) -> Capture:
    """Return a recording on the canonical skeleton. Unless it is to play `as_made`, its bends become a person's."""
    moving = without_lead_in(recording)
    motion = source.placement.recording(moving)
    rotations, hips = joint_rotations(motion, source), motion.heads[:, source.mapped[HIP]].mean(axis=1)
    if not as_made:
        rotations = with_shared_bends(with_true_hinges(rotations, ELBOW.tolist()))

    # The rest pose may lean or lie down, but up is along one of the file's own axes.
    rest, moved = (canonical_points(heads, source.mapped) for heads in (recording.bones.heads[None], moving.heads))
    up = rotate(source.placement.rotation, AXES)[up_axis(moved, rest[0], recording.in_blender)]
    upright = shortest_arc(up, np.array([0.0, 0, 1]))
    rotations, hips = continuous(compose(upright, rotations)), rotate(upright, hips)
    return Capture(recording.name, recording.rate, source.rig.body, hips, rotations)


def for_body(capture: Capture, body: Body) -> AnimationClip:
    """Return a capture as `body` plays it, scaled by the length of the legs."""
    scale, rotations = body.leg_length / capture.performer.leg_length, capture.rotations
    pelvis = capture.hips * scale + rotate(rotations[:, PELVIS], body.joints[PELVIS] - body.joints[HIP].mean(axis=0))
    target = replace(body, soles=capture.performer.scaled(scale).soles)
    is_stocky = _trunk(capture.performer) > _STOCKY * _trunk(body)
    poses = Poses(pelvis, rotations)
    return AnimationClip(capture.name, capture.rate, target, poses, rotations[:, :0], False, is_stocky)


def retarget(recording: Recording, source: Fitted, body: Body, extras: Ints | None = None) -> AnimationClip:
    """Return a recording as `body` plays it. `extras` lists further bones to keep, if it is the character's own."""
    clip = for_body(capture_of(recording, source, as_made=extras is not None), body)
    if extras is None:
        return clip
    motion = source.placement.recording(without_lead_in(recording))
    kept = to_channels(motion.bones, motion.rotations, motion.heads).rotations[:, extras]
    return replace(clip, extras=kept, own=True)


def _trunk(body: Body) -> float:
    return float((body.joints[SHOULDER, 2].mean() - body.hip_height) / body.leg_length)
