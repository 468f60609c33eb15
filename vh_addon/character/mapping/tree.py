"""What a skeleton's heads, hierarchy and skin say of it. Names only settle what these leave open; rolls are unread."""

import re

import numpy as np

from ...base.arrays import Floats
from ...maths.rotations import rotate
from ..rig import Bones, Skin

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EXTRAS = {"skirt", "dress", "coat", "cape", "cloak", "sleeve", "hair", "tail", "wing", "ik", "pole", "twist", "roll"}


def span(vector: Floats) -> float:
    return float(np.sqrt(vector @ vector))


def across(vectors: Floats, axis: Floats) -> Floats:
    """The part of each vector that is square to a unit axis."""
    return vectors - (vectors @ axis)[..., None] * axis


class Tree:
    def __init__(self, bones: Bones, skin: Skin | None) -> None:
        count = len(bones.names)
        self.bones, self.skin, self.heads = bones, skin, bones.heads
        self.size = span(np.ptp(bones.heads, axis=0))
        self.own = [skin.points[skin.bones == bone] if skin else np.zeros((0, 3)) for bone in range(count)]
        self.weight = np.array([len(points) if skin else 1 for points in self.own])  # of a bone and all below it
        self.children: dict[int, list[int]] = {bone: [] for bone in range(-1, count)}  # -1 holds the roots
        for bone in reversed(range(count)):
            parent = int(bones.parents[bone])
            self.children[parent].insert(0, bone)
            if parent >= 0:
                self.weight[parent] += self.weight[bone]
        self.tips = np.array([self._tip(bone) for bone in range(count)])
        self.reach = np.zeros(count)  # the longest way from a bone's head to a tip below it
        for bone in reversed(range(count)):
            ways = [self.way(bone, child) for child in self.live_children(bone)]
            self.reach[bone] = max(ways, default=span(self.tips[bone] - self.heads[bone]))

    def _tip(self, bone: int) -> Floats:
        """The far end of a bone's skin or, with no skin at all, a leaf's tail."""
        head, points = self.heads[bone], self.own[bone]
        if len(points):
            away = np.linalg.norm(points - head, axis=1)
            return np.asarray(points[away >= 0.88 * away.max()].mean(axis=0))
        if self.skin or self.children[bone]:
            return np.asarray(head)
        return np.asarray(head + rotate(self.bones.rotations[bone], np.array([0, self.bones.lengths[bone], 0])))

    def way(self, bone: int, child: int) -> float:
        return span(self.heads[child] - self.heads[bone]) + float(self.reach[child])

    def live_children(self, bone: int) -> list[int]:
        """Leaves out controls and markers, which move no skin."""
        return [child for child in self.children[bone] if self.weight[child]]

    def below(self, bone: int) -> list[int]:
        """The bone and all that it carries."""
        found = [bone]
        for each in found:
            found.extend(self.children[each])
        return found

    def skin_below(self, bone: int) -> Floats:
        return np.concatenate([self.own[each] for each in self.below(bone)])

    def fork(self, *bones: int) -> int:
        """The nearest bone that carries all of these, or -1."""
        first, *others = (self.bones.lineage(bone) for bone in bones)
        return next((bone for bone in first if all(bone in other for other in others)), -1)

    def together(self, one: int, other: int) -> bool:
        return span(self.heads[one] - self.heads[other]) < 2e-3 * self.size

    def _words(self, bone: int) -> set[str]:
        return {word.lower() for word in _WORDS.findall(self.bones.names[bone])}

    def side_of(self, bone: int) -> int:
        """Return 1 if its name says left, -1 if it says right, or 0."""
        words = self._words(bone)
        return bool(words & {"l", "left"}) - bool(words & {"r", "right"})

    def sounds_extra(self, bone: int) -> bool:
        """Whether it is named like clothing, hair or a helper."""
        return bool(self._words(bone) & _EXTRAS)
