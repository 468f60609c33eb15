"""The trunk's pose as angles that can be added, averaged and fitted.

Each joint has three: about X, Y and Z, in radians while they are small (they are four times its modified Rodrigues
parameters). Those of the spine and the upper arms are in the body's axes, as a head stays level and an arm hangs
whatever the back does. Those of the collars, elbows and wrists are from their parents.
"""

import numpy as np

from ...base.arrays import Floats, Ints, for_kernel
from ...character.skeleton import COLLAR, ELBOW, PARENTS, TRUNK, WRIST
from ...jit.kernel import inner, kernel
from ...maths.rotation_kernels import Quaternion, normalised, product, put_rotation, rotation_at
from ...maths.rotations import IDENTITY, compose, inverse

_FROM_PARENT = np.isin(np.arange(TRUNK), [COLLAR, ELBOW, WRIST])
_ANCHORS = np.where(_FROM_PARENT, PARENTS[:TRUNK], -1)


def trunk_angles(rotations: Floats) -> Floats:
    """Return the (samples, TRUNK, 3) angles of a `Poses`' rotations, which are in the body's axes."""
    own = rotations[:, :TRUNK].copy()
    own[:, _FROM_PARENT] = compose(inverse(own[:, _ANCHORS[_FROM_PARENT]]), own[:, _FROM_PARENT])
    return np.asarray(4 * own[..., 1:] / (own[..., :1] + np.copysign(1, own[..., :1])))


def trunk_rotations(angles: Floats) -> Floats:
    """Undo `trunk_angles`."""
    return with_angles_added(np.tile(IDENTITY, (len(angles), TRUNK, 1)), angles)


def with_angles_added(rotations: Floats, angles: Floats) -> Floats:
    """Return (samples, TRUNK, 4) rotations in the body's axes, changed by (samples, TRUNK, 3) angles."""
    out = np.empty((len(angles), TRUNK, 4))
    _add(for_kernel(rotations), for_kernel(angles), _ANCHORS, out)
    return out


@inner
def _added(rotation: Quaternion, x: float, y: float, z: float) -> Quaternion:
    rotation = normalised(rotation)
    scale = 1 / (rotation[0] + (1 if rotation[0] >= 0 else -1))
    x, y, z = rotation[1] * scale + x / 4, rotation[2] * scale + y / 4, rotation[3] * scale + z / 4
    scale = 2 / (1 + x * x + y * y + z * z)
    return scale - 1, x * scale, y * scale, z * scale


@kernel
def _add(rotations: Floats, angles: Floats, anchors: Ints, out: Floats) -> None:
    for at in range(len(out)):
        for joint in range(len(anchors)):
            rotation, anchor = rotation_at(rotations, at, joint), anchors[joint]
            if anchor >= 0:
                w, x, y, z = rotation_at(rotations, at, anchor)
                rotation = product((w, -x, -y, -z), rotation)
            rotation = _added(rotation, angles[at, joint, 0], angles[at, joint, 1], angles[at, joint, 2])
            put_rotation(out, at, joint, product(rotation_at(out, at, anchor), rotation) if anchor >= 0 else rotation)
