"""Which way is up, and which way a body faces."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import normalise
from ..skeleton import ANKLE, ELBOW, HIP, KNEE, SHOULDER
from .tree import Tree, across, span

_ON_AXIS = math.cos(math.radians(15))


def body_axes(tree: Tree, mapped: Ints) -> tuple[Floats, Floats]:
    """Up and left. A body that stands along an axis is taken to be upright as it is, however it stoops."""
    up = normalise(tree.heads[mapped[SHOULDER]].mean(axis=0) - tree.heads[mapped[ANKLE]].mean(axis=0))
    ends = tree.heads[mapped[np.array([HIP, KNEE, ANKLE, SHOULDER, ELBOW])]]
    left = normalise((ends[:, 0] - ends[:, 1]).sum(axis=0))
    axis = int(np.abs(up).argmax())
    up = np.eye(3)[axis] * np.sign(up[axis]) if abs(up[axis]) > _ON_AXIS else normalise(across(up, left))
    return up, normalise(across(left, up))


def leftness(tree: Tree, mapped: Ints) -> float:
    """Positive if the limbs mapped as left are the left ones. Beyond 1 or -1, there is little doubt."""
    up, left = body_axes(tree, mapped)
    evidence = 0.02 * float(np.cross(left, up) @ [0, -1, 0])
    for side, sign in enumerate((1, -1)):
        hip, knee, ankle = (tree.heads[mapped[joint[side]]] for joint in (HIP, KNEE, ANKLE))
        ahead, length = normalise(np.cross(left, hip - ankle)), span(hip - ankle)
        foot = int(mapped[ANKLE[side]])
        points = tree.skin_below(foot)
        if not len(points):
            points = np.vstack([tree.heads[tree.below(foot)], tree.tips[tree.below(foot)]])
        reach = (points - ankle) @ normalise(np.cross(left, knee - ankle))
        trust = 1 if mapped[KNEE[side]] in tree.bones.lineage(foot) else 0.4  # a loose foot may rest anywhere
        evidence += trust * float(np.clip((reach.max() + reach.min()) / length / 0.08, -1, 1))
        evidence += 0.8 * float(np.clip((knee - ankle) @ ahead / length / 0.07, -1, 1))
        evidence += 0.1 * sign * sum(tree.side_of(mapped[joint[side]]) for joint in (HIP, SHOULDER))
    return evidence
