"""How a mood shows in the way that one stands and walks."""

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import rotation_of
from ...character.skeleton import CHEST, COLLAR, ELBOW, HEAD, NECK, RIBS, SHOULDER, WAIST, to_local, to_world
from ...maths.filters import smooth
from ...maths.rotations import compose, continuous, nlerp, normalise

# Bend, side and twist at a mood of -1, and of 1.
_CARRIAGE = {
    (WAIST,): ((3, 0, 0), (-1, 0, 0)),
    (RIBS, CHEST): ((7, 0, 0), (-3, 0, 0)),
    (NECK, HEAD): ((9, 0, 0), (-1.5, 0, 0)),
    tuple(COLLAR): ((0, -6, -11), (0, 2, 5)),
    tuple(SHOULDER): ((14, 5, 0), (-5, 1, 0)),
    tuple(ELBOW): ((-5, 0, 0), (9, 0, 0)),
}
_SWING = 0.6  # the fraction of the arms' swing that is lost or gained


def with_mood(rotations: Floats, moods: Floats, fps: float) -> Floats:
    """Return a `Poses`' (frames, joints, 4) rotations with the carriage and the arms' swing changed by a mood.

    `moods` is (frames,), from -1, slumped with still arms, to 1, tall with a wide swing.
    """
    local, moods = to_local(rotations), smooth(moods, 0.6 * fps)
    arms = [*SHOULDER, *ELBOW]
    usual = normalise(smooth(continuous(local[:, arms]), 1.1 * fps))
    local[:, arms] = nlerp(usual, local[:, arms], 1.0 + _SWING * moods[:, None])
    for joints, (low, high) in _CARRIAGE.items():
        degrees = np.abs(moods[:, None]) * np.where(moods[:, None] < 0, low, high)
        for joint in joints:
            local[:, joint] = compose(rotation_of(joint, degrees), local[:, joint])
    return to_world(local)
