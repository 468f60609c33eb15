"""Joint angles as rotations, and rotations held within limits. `shot/joints.py` says what the angles mean."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..jit.kernel import in_place
from ..maths.filters import running_max, smooth
from ..maths.rotation_kernels import product
from ..maths.rotations import Z, compose, continuous, from_axis_angle, inverse, nlerp, normalise
from ..shot.joints import Limit
from .skeleton import HEAD, JOINTS, KNEE

_BRAKING = 0.15  # seconds


def _signs(joint: int) -> Floats:
    """From bend, side and twist to angles about X, Y and Z."""
    if joint <= HEAD:
        return np.ones(3)
    side = 1 if JOINTS[joint].startswith("l_") else -1
    return np.array([1.0 if joint in KNEE else -1.0, -side, side])


def rotation_of(joint: int, degrees: Floats) -> Floats:
    """Return the joint's (…, 4) quaternions from its parent, for (…, 3) degrees of bend, side and twist."""
    x, y, twist = np.moveaxis(np.radians(degrees) * _signs(joint), -1, 0)
    half = np.hypot(x, y) / 2
    scale = np.sinc(half / np.pi) / 2
    return compose(np.stack([np.cos(half), x * scale, y * scale, 0 * half], axis=-1), from_axis_angle(Z, twist))


@in_place
def _swing_and_twist(rotations: Floats, out: Floats) -> None:
    for row in range(len(out)):
        w, x, y, z = rotations[row, 0], rotations[row, 1], rotations[row, 2], rotations[row, 3]
        sign = -1.0 if w < 0 else 1.0
        w, x, y, z = sign * w, sign * x, sign * y, sign * z
        half = math.atan2(z, w)
        w, x, y, _ = product((w, x, y, z), (math.cos(half), 0.0, 0.0, -math.sin(half)))
        swing = math.atan2(math.hypot(x, y), w)
        scale = 2 * swing / math.sin(swing) if swing else 2.0
        out[row, 0], out[row, 1], out[row, 2] = x * scale, y * scale, 2 * half


def angles_of(joint: int, rotations: Floats) -> Floats:
    """Return (…, 3) degrees of bend, side and twist, for the joint's (…, 4) quaternions from its parent."""
    radians = np.empty((*rotations.shape[:-1], 3))
    _swing_and_twist(for_kernel(rotations).reshape(-1, 4), radians.reshape(-1, 3))
    return np.degrees(radians) * _signs(joint)


def clamped(joint: int, rotations: Floats, limit: Limit) -> Floats:
    """Return the joint's (n, 4) quaternions from its parent, held within a limit."""
    middle = rotation_of(joint, np.array([*limit.axis, 0.0]))
    angles = angles_of(joint, compose(inverse(middle), rotations))
    held = np.clip(angles, *np.transpose([limit.bend, limit.side, limit.twist]))
    if limit.cone is not None:
        held[:, :2] *= np.minimum(limit.cone / (np.hypot(*held[:, :2].T) + 1e-9), 1)[:, None]
    return compose(middle, rotation_of(joint, held))


class Ranges:
    """The limits of several joints, to measure all at once."""

    def __init__(self, joints: Sequence[int], limits: Mapping[str, Limit]) -> None:
        own = [limits[JOINTS[joint]] for joint in joints]
        middles = [rotation_of(joint, np.array([*limit.axis, 0.0])) for joint, limit in zip(joints, own)]
        self.middles = np.reshape(middles, (-1, 4))
        self._signs = np.reshape([_signs(joint) for joint in joints], (-1, 1, 3))
        self._ends = np.reshape([(limit.bend, limit.side, limit.twist) for limit in own], (-1, 1, 3, 2))
        self._cones = np.reshape([np.inf if limit.cone is None else limit.cone for limit in own], (-1, 1))

    def excess(self, rotations: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Return the (rows, frames) degrees by which (rows, frames, 4) quaternions from `middles` pass the limits."""
        angles, ends = angles_of(HEAD, rotations) * self._signs[rows], self._ends[rows]
        past = np.maximum(ends[..., 0] - angles, angles - ends[..., 1])
        wide = np.hypot(angles[..., 0], angles[..., 1]) - self._cones[rows]
        return np.maximum(np.maximum(past[..., 0], past[..., 1]), np.maximum(past[..., 2], wide))


def within_limits(local: Floats, limits: Mapping[str, Limit], fps: float) -> Floats:
    """Return (frames, joints, 4) quaternions from each joint's parent, eased to a stop at their limits."""
    local = local.copy()
    for name, limit in limits.items():
        joint = JOINTS.index(name)
        held = clamped(joint, local[:, joint], limit)
        if (stopped := np.abs((held * local[:, joint]).sum(axis=1)) < 1 - 1e-9).any():
            # A joint slows down before its stop, and passes smoothly from one end of its range to the other.
            eased = normalise(smooth(continuous(held), _BRAKING * fps))
            held = clamped(joint, nlerp(held, eased, running_max(stopped.astype(float), _BRAKING * fps)), limit)
        local[:, joint] = held
    return local
