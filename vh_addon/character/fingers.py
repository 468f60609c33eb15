"""A rig's hands as chains of joints that carry sensor spheres.

All is in the neutral pose, from the wrist: fingers point down -Z, the thumb's edge is at -Y, and palms face inwards.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..maths.forward_kinematics import local_to_model
from ..maths.rotations import compose, inverse, normalise, rotate
from .mapping.hands import HandBones
from .mapping.tree import Tree
from .rig import Rig, Skin, neutral_channels
from .skeleton import SIDES

_ALONG = np.array([0.55, 1.0])  # where on each link its two large sensors sit
_SMALL = 0.002  # metres: the radius of those under the skin of a tip, which is seldom as round as one sphere
_CORNERS = normalise(np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0)


@dataclass(frozen=True, eq=False)
class Digit:
    bones: Ints  # from the knuckle out
    points: Floats  # (bones + 1, 3): the joints, and then the tip's middle
    spots: Floats  # (sensors, 3), link by link
    radii: Floats
    links: Ints  # sensor → its link

    @property
    def tip(self) -> slice:
        """The last link's sensors, less the one at its middle."""
        return slice(2 * len(self.bones) - 1, None)

    def sensors(self, rotations: Floats) -> Floats:
        """Return (…, sensors, 3) positions, in metres from the wrist, for (…, links, 4) local quaternions."""
        links, offsets = len(self.bones), np.diff(self.points[:-1], axis=0, prepend=0)
        totals, joints = local_to_model(np.arange(links) - 1, rotations.reshape(-1, links, 4), offsets)
        found = joints[:, self.links] + rotate(totals[:, self.links], self.spots - self.points[self.links])
        return found.reshape(*rotations.shape[:-2], *self.spots.shape)


@dataclass(frozen=True, eq=False)
class Hand:
    side: int
    bone: int  # the hand's, or the forearm's on a rig with no wrist
    fingers: tuple[Digit, ...]
    thumb: Digit | None
    palm: Floats  # on the skin, under the knuckles
    length: float  # to the fingertips
    neutral: Floats  # bone → its rotation in the neutral pose
    at_ease: Floats  # bone → its channel in the neutral pose

    @property
    def digits(self) -> tuple[Digit, ...]:
        return (*self.fingers, self.thumb) if self.thumb else self.fingers

    @property
    def bones(self) -> Ints:
        return np.array([bone for digit in self.digits for bone in digit.bones], int)

    @property
    def normal(self) -> Floats:
        """Out of the palm."""
        return np.array([-SIDES[self.side], 0, 0])

    def channels(self, rotations: Floats) -> Floats:
        """Return the quaternions that Blender keys, for (…, bones, 4) local ones in the neutral pose's axes."""
        neutral = self.neutral[self.bones]
        return compose(self.at_ease[self.bones], inverse(neutral), rotations, neutral)


def find_hands(rig: Rig, mapped: Ints, skin: Skin) -> tuple[Hand, Hand]:
    """Find the left and right hands by shape, with `skin` in character space. One with no fingers still has a palm."""
    tree = Tree(rig.bones, skin)
    at_ease = neutral_channels(rig)
    left, right = (_hand(HandBones(rig, tree, mapped, side), at_ease) for side in range(2))
    return left, right


def _hand(bones: HandBones, at_ease: Floats) -> Hand:
    chain, chains = bones.thumb_and_fingers()
    fingers = tuple(digit for each in chains if (digit := _digit(bones, bones.joints(each))))
    fingers = tuple(digit for digit in fingers if normalise(digit.points[-1] - digit.points[0])[2] < -0.3)
    skin, inwards = bones.skin(), -SIDES[bones.side]
    length = max(float(-skin[:, 2].min(initial=0)), 0.3 * bones.size)
    if fingers:
        palm = np.mean([digit.points[0] for digit in fingers], axis=0)
        palm[0] += inwards * 1.5 * np.mean([digit.radii[0] for digit in fingers])
    else:
        middle = skin[np.abs(skin[:, 2] + 0.55 * length) < 0.3 * length]
        palm = np.array([0, 0, -0.55 * length])
        if len(middle):
            palm[:2] = inwards * np.percentile(inwards * middle[:, 0], 85), np.median(middle[:, 1])
    bone = bones.bone if bones.bone >= 0 else bones.forearm
    return Hand(bones.side, bone, fingers, _digit(bones, chain), palm, length, bones.rig.neutral_rotations, at_ease)


def _digit(bones: HandBones, chain: list[int]) -> Digit | None:
    while chain and not len(bones.skin_of(chain[-1])):  # a bone that only marks the tip
        chain = chain[:-1]
    if len(chain := chain[-3:]) < 2:
        return None
    heads, tip = np.array([bones.head(bone) for bone in chain]), bones.skin_of(chain[-1])
    depths = (tip - heads[-1]) @ normalise(tip.mean(axis=0) - heads[-1])
    end = tip[depths >= 0.6 * depths.max()]
    along = normalise((end.min(axis=0) + end.max(axis=0)) / 2 - heads[-1])
    points = np.vstack([heads, heads[-1] + along * ((tip - heads[-1]) @ along).max()])
    radii = []
    for bone, start, way in zip(chain, points, normalise(np.diff(points, axis=0))):
        offs = (own if len(own := bones.skin_of(bone)) else tip) - start
        radii.append(0.85 * np.median(np.linalg.norm(offs - np.outer(offs @ way, way), axis=1)))
    points[-1] -= along * min(0.75 * radii[-1], 0.6 * np.linalg.norm(points[-1] - points[-2]))
    large = points[:-1, None] + np.diff(points, axis=0)[:, None] * _ALONG[:, None]
    outermost = tip[np.unique((tip @ _CORNERS[_CORNERS @ along > 0.2].T).argmax(axis=0))]
    small = outermost - _SMALL * normalise(outermost - points[-1])
    sizes = np.append(np.repeat(np.minimum(radii, 1.5 * radii[-1]), 2), np.full(len(small), _SMALL))
    links = np.minimum(np.arange(len(sizes)) // 2, len(chain) - 1)
    return Digit(np.array(chain), points, np.vstack([*large, small]), sizes, links)
