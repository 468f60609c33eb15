"""A stage's poses, open to change joint by joint. Children follow their parents."""

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import turn_of
from ...character.skeleton import (
    ANKLE,
    BALL,
    CHEST,
    ELBOW,
    HIP,
    JOINTS,
    KNEE,
    PARENTS,
    RIBS,
    SHOULDER,
    WAIST,
    WRIST,
    Poses,
    joint_positions,
    to_local,
    to_world,
)
from ...maths.rotations import X, compose, from_axis_angle, from_up_and_left, inverse, nlerp, normalise, rotate
from ...take.records import LEFT_ARM, RIGHT_ARM
from ..layers.clip_layer import reach_leg
from .context import SkillContext

Amount = Floats | float

LEFT, FORWARD, UP = np.array([1.0, 0, 0]), np.array([0.0, -1, 0]), np.array([0.0, 0, 1])


def vectors(forward: Amount = 0, left: Amount = 0, up: Amount = 0) -> Floats:
    """In the body's axes."""
    return np.stack(np.broadcast_arrays(left, np.negative(forward), up), axis=-1).astype(float)


def arms_of(stage: SkillContext) -> list[int]:
    return [side for side, part in enumerate((LEFT_ARM, RIGHT_ARM)) if part in stage.gesture.parts]


class PoseEditor:
    def __init__(self, stage: SkillContext) -> None:
        self._stage, self.pelvis, self.local = stage, stage.poses.pelvis.copy(), to_local(stage.poses.rotations)

    @property
    def poses(self) -> Poses:
        return Poses(self.pelvis, to_world(self.local))

    @property
    def joints(self) -> Floats:
        return joint_positions(self._stage.body.joints, Poses(self.pelvis, to_world(self.local)[:, : len(JOINTS)]))

    def rotate(self, joint: int) -> Floats:
        """In the world's axes."""
        return compose(self.rotate(PARENTS[joint]), self.local[:, joint]) if joint else self.local[:, 0].copy()

    def set(self, joint: int, bend: Amount = 0, side: Amount = 0, twist: Amount = 0, share: Amount = 1) -> None:
        turn = turn_of(joint, np.stack(np.broadcast_arrays(bend, side, twist), axis=-1))
        self.local[:, joint] = nlerp(self.local[:, joint], turn, share)

    def add(self, joint: int, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        turn = turn_of(joint, np.stack(np.broadcast_arrays(bend, side, twist), axis=-1))
        self.local[:, joint] = compose(self.local[:, joint], turn)

    def curve_spine(self, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        for joint in (WAIST, RIBS, CHEST):
            self.add(joint, bend / 3, side / 3, twist / 3)

    def aim(self, joint: int, turn: Floats, share: Amount = 1) -> None:
        """Give it a turn in the world's axes."""
        self.local[:, joint] = nlerp(self.local[:, joint], compose(inverse(self.rotate(PARENTS[joint])), turn), share)

    def reach(self, side: int, wrist: Floats, elbow_way: Floats, share: Amount = 1) -> None:
        """Put the wrist at a point, or as near as it goes, with the elbow sticking out one way."""
        arm = [SHOULDER[side], ELBOW[side], WRIST[side]]
        upper, lower = np.linalg.norm(np.diff(self._stage.body.joints[arm], axis=0), axis=1)
        back = self.joints[:, arm[0]] - wrist
        far = np.clip(np.linalg.norm(back, axis=1), abs(upper - lower) + 0.3 * lower, 0.99 * (upper + lower))
        at_shoulder = np.arccos(np.clip((upper**2 + far**2 - lower**2) / (2 * upper * far), -1, 1))
        at_elbow = np.arccos(np.clip((far**2 - upper**2 - lower**2) / (2 * upper * lower), -1, 1))
        self.aim(
            arm[0], compose(from_up_and_left(back, np.cross(elbow_way, back)), from_axis_angle(X, at_shoulder)), share
        )
        self.set(arm[1], np.degrees(at_elbow), share=share)

    def plant(self, moves: Floats | None = None, tips: Floats | None = None) -> None:
        """Bend the legs to keep the feet as the stage has them, but for (frames, 2, …) moves and turns."""
        stage, hips = self._stage, self.joints[:, HIP]
        before = stage.poses.rotations
        for side in range(2):
            ankle = stage.joints[:, ANKLE[side]] + (0 if moves is None else moves[:, side])
            hinge = normalise(rotate(before[:, [HIP[side], KNEE[side]]], LEFT).sum(axis=1))
            thigh, shin = reach_leg(stage.body, side, hips[:, side], ankle, hinge).swapaxes(0, 1)
            old = reach_leg(stage.body, side, stage.joints[:, HIP[side]], stage.joints[:, ANKLE[side]], hinge)
            # As a change from the same solution for the old pose, so that no move means no change.
            for joint, new, was in zip((HIP[side], KNEE[side]), (thigh, shin), old.swapaxes(0, 1)):
                self.aim(joint, compose(new, inverse(was), before[:, joint]))
            for joint in (ANKLE[side], BALL[side]):
                self.aim(joint, before[:, joint] if tips is None else compose(tips[:, side], before[:, joint]))
