"""Joint angles as turns, and turns held within their limits. `shot/joints.py` says what the angles mean."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..shot.joints import Limit
from .curves import blur, cover
from .rotations import Z, about, compose, continuous, inverse, mix, unit
from .skeleton import HEAD, JOINTS, KNEE

_BRAKING = 0.15  # seconds


def _signs(joint: int) -> Floats:
    """From bend, side and twist to turns about X, Y and Z."""
    if joint <= HEAD:
        return np.ones(3)
    side = 1 if JOINTS[joint].startswith("l_") else -1
    return np.array([1.0 if joint in KNEE else -1.0, -side, side])


def turn_of(joint: int, degrees: Floats) -> Floats:
    """(…, 3) angles as the joint's turn from its parent."""
    x, y, twist = np.moveaxis(np.radians(degrees) * _signs(joint), -1, 0)
    half = np.hypot(x, y) / 2
    scale = np.sinc(half / np.pi) / 2
    return compose(np.stack([np.cos(half), x * scale, y * scale, 0 * half], axis=-1), about(Z, twist))


def angles_of(joint: int, turns: Floats) -> Floats:
    turns = turns * np.where(turns[..., :1] < 0, -1, 1)
    twist = 2 * np.arctan2(turns[..., 3], turns[..., 0])
    w, x, y, _ = np.moveaxis(compose(turns, about(Z, -twist)), -1, 0)
    scale = 2 / np.sinc(np.arctan2(np.hypot(x, y), w) / np.pi)
    return np.degrees(np.stack([x * scale, y * scale, twist], axis=-1)) * _signs(joint)


def _clamped(joint: int, turns: Floats, limit: Limit) -> Floats:
    middle = turn_of(joint, np.array([*limit.axis, 0.0]))
    angles = angles_of(joint, compose(inverse(middle), turns))
    held = np.clip(angles, *np.transpose([limit.bend, limit.side, limit.twist]))
    if limit.cone is not None:
        held[:, :2] *= np.minimum(limit.cone / (np.hypot(*held[:, :2].T) + 1e-9), 1)[:, None]
    return compose(middle, turn_of(joint, held))


def within_limits(local: Floats, limits: Mapping[str, Limit], fps: float) -> Floats:
    """(frames, joints, 4) turns from each joint's parent, clamped."""
    local = local.copy()
    for name, limit in limits.items():
        joint = JOINTS.index(name)
        held = _clamped(joint, local[:, joint], limit)
        if (stopped := np.abs((held * local[:, joint]).sum(axis=1)) < 1 - 1e-9).any():
            # A joint slows down before its stop, and passes smoothly from one end of its range to the other.
            eased = unit(blur(continuous(held), _BRAKING * fps))
            held = _clamped(joint, mix(held, eased, cover(stopped.astype(float), _BRAKING * fps)), limit)
        local[:, joint] = held
    return local
