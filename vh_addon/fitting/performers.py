"""Who made each capture, with no labels."""

from collections.abc import Sequence

import numpy as np

from ..animation.clips.retarget import Capture
from ..base.arrays import Ints
from ..character.skeleton import ANKLE, ELBOW, HIP, KNEE, SHOULDER

_SAME = 0.003  # of a bone's length


def performers_of(captures: Sequence[Capture]) -> Ints:
    """Number the captures' performers. Each has a skeleton of their own, so the limbs' lengths tell them apart."""
    tops, ends = np.array([HIP, KNEE, SHOULDER]), np.array([KNEE, ANKLE, ELBOW])
    joints = np.array([capture.performer.joints for capture in captures])
    lengths = np.log(np.linalg.norm(joints[:, tops] - joints[:, ends], axis=-1).mean(axis=-1))
    first = (np.abs(lengths[:, None] - lengths).max(axis=-1) < _SAME).argmax(axis=1)
    return np.unique(first, return_inverse=True)[1]
