"""Hands at ease in the neutral pose: in line with the forearms, palms to the thighs, and fingers a little curled."""

import math
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import Y, Z, compose, from_axis_angle, inverse, normalise, rotate, shortest_arc
from ..rig import Rig, Skin
from ..skeleton import ELBOW, SIDES, WRIST
from .tree import Tree, span

_DOWN = np.array([0.0, 0, -1])
_IN_LINE, _FACING_IN, _STRAIGHT = math.radians(12), math.radians(25), math.radians(25)  # near enough
_CURLS = np.radians([16.0, 26, 18])  # from the knuckle out


class HandBones:
    """One hand's bones, in the neutral pose. It changes the rig's own arrays."""

    def __init__(self, rig: Rig, tree: Tree, mapped: Ints, side: int) -> None:
        self.rig, self.tree, self.side = rig, tree, side
        self.forearm, self.bone = int(mapped[ELBOW[side]]), int(mapped[WRIST[side]])
        self.wrist = rig.body.joints[WRIST[side]]
        self.size = span(self.wrist - rig.body.joints[ELBOW[side]])
        self.bones = tree.below(self.bone) if self.bone >= 0 else tree.below(self.forearm)[1:]
        self.digits = self._digits(self.bone if self.bone >= 0 else self.forearm)

    def _digits(self, palm: int) -> list[list[int]]:
        """Chains of two or more bones, with any that carry several of them left out."""
        digits = []
        for bone in self.tree.children[palm]:
            chain = [bone]
            while len(children := self.tree.children[chain[-1]]) == 1:
                chain.append(children[0])
            if children:
                digits += self._digits(chain[-1])
            elif len(chain) > 1 and span(self.head(chain[-1]) - self.head(bone)) > 0.02 * self.size:
                digits.append(chain)
        return digits

    def head(self, bone: int) -> Floats:
        """Return a bone's head in the neutral pose, as (3,) from the wrist."""
        return np.asarray(self.rig.body.joints[self.rig.joints[bone]] + self.rig.offsets[bone] - self.wrist)

    def skin_of(self, bone: int) -> Floats:
        """Return a bone's skin in the neutral pose, as (n, 3) points from the wrist."""
        change = compose(self.rig.neutral_rotations[bone], inverse(self.rig.bones.rotations[bone]))
        return self.head(bone) + rotate(change, self.tree.own[bone] - self.rig.bones.heads[bone])

    def skin(self) -> Floats:
        """Return the hand's skin, as (n, 3) from the wrist, less any part that is too big to be only a hand."""
        parts = map(self.skin_of, self.bones)
        small = [part for part in parts if np.linalg.norm(part, axis=1).max(initial=0) < 1.3 * self.size]
        return np.concatenate([np.zeros((0, 3)), *small])

    def _rotate(self, bones: list[int], rotation: Floats, pivot: Floats) -> None:
        for bone in bones:
            lever = self.head(bone) - pivot
            self.rig.offsets[bone] += rotate(rotation, lever) - lever
            self.rig.neutral_rotations[bone] = compose(rotation, self.rig.neutral_rotations[bone])

    def thumb_and_fingers(self) -> tuple[list[int], list[list[int]]]:
        """Return the bones of any thumb, which stands out from the others and stops short, and of each finger."""
        if len(self.digits) < 2:
            return [], self.digits
        ends = np.array([self.head(digit[-1]) for digit in self.digits])
        thumb = int((ends @ normalise(ends.sum(axis=0)) / np.sqrt(np.linalg.norm(ends, axis=1))).argmin())
        fingers = self.digits[:thumb] + self.digits[thumb + 1 :]
        if normalise(ends[thumb]) @ normalise(ends.sum(axis=0) - ends[thumb]) > math.cos(math.radians(15)):
            return [], self.digits
        return self.digits[thumb], fingers

    def knuckles(self, fingers: list[list[int]]) -> Floats:
        return np.array([self.head(self.joints(finger)[0]) for finger in fingers])

    def joints(self, finger: list[int]) -> list[int]:
        """Return a finger's bones, without one of the palm, which starts near the wrist."""
        in_palm = span(self.head(finger[0])) < 0.36 * span(self.head(finger[-1])) and len(finger) > 2
        return finger[in_palm:]

    def align(self) -> None:
        _, fingers = self.thumb_and_fingers()
        points = self.knuckles(fingers) if len(fingers) > 2 else self.skin()
        if self.bone >= 0 and len(points) > 2:
            along = (points.min(axis=0) + points.max(axis=0)) / 2
            if span(along) > 0.1 * self.size and 0 < normalise(along) @ _DOWN < math.cos(_IN_LINE):
                self._rotate(self.bones, shortest_arc(along, _DOWN), np.zeros(3))

    def twist(self) -> float:
        """Return the radians about Z from a hand with its thumb's edge forward."""
        thumb, fingers = self.thumb_and_fingers()
        points = (self.knuckles(fingers) if len(fingers) > 2 else self.skin())[:, :2]
        edge = np.array([0.0, -1])
        if thumb:
            edge = self.head(thumb[-1])[:2] - self.knuckles(fingers)[:, :2].mean(axis=0)
        if len(points) > 2:
            spreads, axes = np.linalg.eigh(np.cov(points.T))
            if spreads[1] > 2.5 * spreads[0] and spreads[1] > (0.02 * self.size) ** 2:
                edge = axes[:, 1] * np.sign(axes[:, 1] @ edge)
                return math.atan2(edge[0], -edge[1])
        # A thumb alone is a rough guide, as it often stands out towards the palm.
        twist = math.atan2(edge[0], -edge[1])
        return twist if abs(twist) > math.radians(55) else 0.0

    def face_in(self) -> None:
        if abs(twist := self.twist()) > _FACING_IN:
            # The forearm shares the twist, so that neither the elbow nor the wrist is wrung.
            fraction = 0.5 if self.bone >= 0 else 1.0
            arm = np.flatnonzero(self.rig.joints == ELBOW[self.side]).tolist()
            forearm = [bone for bone in arm if bone not in self.bones]
            self._rotate(forearm, from_axis_angle(Z, -fraction * twist), np.zeros(3))
            self._rotate(self.bones, from_axis_angle(Z, -twist), np.zeros(3))

    def curl(self) -> None:
        thumb, fingers = self.thumb_and_fingers()
        for finger in map(self.joints, fingers if thumb or len(fingers) > 2 else []):
            steps = normalise(np.diff([self.head(bone) for bone in finger], axis=0))
            if len(steps) and np.abs(steps[:, 0]).max() < math.sin(_STRAIGHT) and steps[:, 2].max() < -0.7:
                for joint, curl in enumerate(_CURLS[: len(finger)]):
                    self._rotate(finger[joint:], from_axis_angle(Y, SIDES[self.side] * curl), self.head(finger[joint]))


def settle_hands(rig: Rig, mapped: Ints, skin: Skin) -> Rig:
    rig = replace(rig, neutral_rotations=rig.neutral_rotations.copy(), offsets=rig.offsets.copy())
    tree = Tree(rig.bones, skin)
    for side in range(2):
        hand = HandBones(rig, tree, mapped, side)
        hand.align()
        hand.face_in()
        hand.curl()
    return rig
