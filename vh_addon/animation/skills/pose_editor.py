"""A skill context's poses, open to change joint by joint. Children follow their parents."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import rotation_of
from ...character.skeleton import (
    ANKLE,
    CHEST,
    HIP,
    JOINTS,
    PARENTS,
    PELVIS,
    TRUNK,
    WAIST,
    Poses,
    joint_positions,
    to_local,
    to_world,
)
from ...maths.rotations import X, compose, from_axis_angle, from_up_and_left, inverse, nlerp
from ...maths.two_bone_ik import bone_angles
from ...take.records import LEFT_ARM, RIGHT_ARM
from ..limbs import ARM_JOINTS, FOOT_JOINTS, LEG_JOINTS, knee_hinge, reach_leg
from ..locomotion.legs import hip_positions
from .context import SkillContext

Amount = Floats | float


def vectors(forward: Amount = 0, left: Amount = 0, up: Amount = 0) -> Floats:
    """Stack amounts into (…, 3) vectors in the body's axes."""
    return np.stack(np.broadcast_arrays(left, np.negative(forward), up), axis=-1).astype(float)


def arms_of(context: SkillContext) -> list[int]:
    return [side for side, part in enumerate((LEFT_ARM, RIGHT_ARM)) if part in context.gesture.parts]


class PoseEditor:
    def __init__(self, context: SkillContext) -> None:
        self.context = context
        self.before = to_local(context.poses.rotations)
        self.pelvis, self.local = context.poses.pelvis.copy(), self.before.copy()

    @property
    def poses(self) -> Poses:
        return Poses(self.pelvis, to_world(self.local))

    @property
    def joints(self) -> Floats:
        return joint_positions(self.context.body.joints, self.poses)

    def rotation(self, joint: int) -> Floats:
        """(frames, 4), in the world's axes."""
        own = self.local[:, joint]
        return own.copy() if joint == PELVIS else compose(self.rotation(PARENTS[joint]), own)

    def set(self, joint: int, bend: Amount = 0, side: Amount = 0, twist: Amount = 0, weight: Amount = 1) -> None:
        rotation = rotation_of(joint, np.stack(np.broadcast_arrays(bend, side, twist), axis=-1))
        self.local[:, joint] = nlerp(self.local[:, joint], rotation, weight)

    def add(self, joint: int, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        rotation = rotation_of(joint, np.stack(np.broadcast_arrays(bend, side, twist), axis=-1))
        self.local[:, joint] = compose(self.local[:, joint], rotation)

    def tip(self, rotation: Floats) -> None:
        """Rotate the whole body about its pelvis, in the world's axes."""
        self.local[:, PELVIS] = compose(rotation, self.local[:, PELVIS])

    def curve_spine(self, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        third = rotation_of(WAIST, np.stack(np.broadcast_arrays(bend, side, twist), axis=-1) / 3)
        self.local[:, WAIST : CHEST + 1] = compose(self.local[:, WAIST : CHEST + 1], third[..., None, :])

    def aim(self, joint: int, rotation: Floats, weight: Amount = 1) -> None:
        """Give a joint a rotation in the world's axes."""
        local = compose(inverse(self.rotation(PARENTS[joint])), rotation)
        self.local[:, joint] = nlerp(self.local[:, joint], local, weight)

    def reach(self, side: int, wrist: Floats, elbow_way: Floats, weight: Amount = 1) -> None:
        """Put the wrist at a point, or as near as it goes, with the elbow sticking out one way."""
        arm = ARM_JOINTS[side].tolist()
        upper, lower = np.linalg.norm(np.diff(self.context.body.joints[arm], axis=0), axis=1)
        back = self.joints[:, arm[0]] - wrist
        far = np.clip(np.linalg.norm(back, axis=1), abs(upper - lower) + 0.3 * lower, 0.99 * (upper + lower))
        at_shoulder = bone_angles(upper, lower, far)[0]
        at_elbow = np.arccos(np.clip((far**2 - upper**2 - lower**2) / (2 * upper * lower), -1, 1))
        straight = from_up_and_left(back, np.cross(elbow_way, back))
        self.aim(arm[0], compose(straight, from_axis_angle(X, at_shoulder)), weight)
        self.set(arm[1], np.degrees(at_elbow), weight=weight)

    def overstretch(self) -> Floats:
        """How far the hips must sink for both feet to stay down."""
        context, ankles = self.context, self.context.joints[:, ANKLE]
        away = hip_positions(context.body, self.pelvis, self.local[:, PELVIS]).swapaxes(0, 1) - ankles
        longest = np.linalg.norm(context.joints[:, HIP] - ankles, axis=-1)
        upright = np.sqrt(np.maximum(longest**2 - away[..., 0] ** 2 - away[..., 1] ** 2, 0.1 * longest**2))
        return np.asarray(np.maximum(away[..., 2] - upright, 0).max(axis=1))

    def plant(self, translations: Sequence[Floats] = (), tips: Sequence[Floats] = ()) -> None:
        """Bend the legs to keep the feet as the context has them, but for a translation and a rotation of each."""
        context, hips = self.context, self.joints[:, HIP]
        before, rotations = context.poses.rotations, to_world(self.local)
        for side, (leg, foot) in enumerate(zip(LEG_JOINTS, FOOT_JOINTS)):
            hip, ankle = context.joints[:, HIP[side]], context.joints[:, ANKLE[side]]
            lines = ankle - hip, ankle + (translations[side] if translations else 0) - hips[:, side]
            hinge = knee_hinge(before, side)
            was, now = (reach_leg(context.body, side, line, hinge) for line in lines)
            # As a change from the same solution for the old pose, so that no move means no change.
            rotations[:, leg] = compose(now, inverse(was), before[:, leg])
            rotations[:, foot] = compose(tips[side][..., None, :], before[:, foot]) if tips else before[:, foot]
        self.local[:, TRUNK : len(JOINTS)] = to_local(rotations)[:, TRUNK : len(JOINTS)]
