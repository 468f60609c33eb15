"""The same pose, with its bends shared among the joints as the canonical skeleton shares them.

Skeletons differ in where they put a bend. One bends its whole back at a single joint. Another bends its elbows about a
slanting axis, of which a straight arm at rest shows nothing. Pelvis, chest, head, hands and feet keep their rotations.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import Ranges, angles_of, clamped
from ...character.skeleton import CHEST, COLLAR, HEAD, JOINTS, KNEE, NECK, PARENTS, RIBS, WAIST
from ...maths.filters import smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, inverse
from ...shot.joints import USUAL_LIMITS

_SLIGHT = 5.0  # degrees past a limit that are left as they are
_STRAIGHT = 15.0  # degrees of bend
_RANGES = Ranges(range(len(JOINTS)), {JOINTS[0]: USUAL_LIMITS[JOINTS[WAIST]], **USUAL_LIMITS})


def degrees_past_limits(rotations: Floats, joint: int) -> Floats:
    """Return the degrees by which a joint of (samples, JOINTS, 4) rotations is past its usual limits."""
    from_middle = compose(inverse(_RANGES.middles[joint]), local_rotation(rotations, joint))
    return _RANGES.excess(from_middle[None], np.array([joint]))[0]


def local_rotation(rotations: Floats, joint: int) -> Floats:
    return compose(inverse(rotations[:, PARENTS[joint]]), rotations[:, joint])


def with_true_hinges(rotations: Floats, hinges: Sequence[int]) -> Floats:
    """Return a `Poses`' rotations with limbs rolled so these elbows or knees bend straight ahead. No joint moves."""
    for joint in hinges:
        if degrees_past_limits(rotations, joint).max() > _SLIGHT:
            steadily = _rolled(_rolled(rotations, joint, steady=True), joint, steady=False)
            options = rotations, steadily, _rolled(rotations, joint, steady=False)
            rotations = min(options, key=partial(_strain, joints=(joint, PARENTS[joint])))
    return rotations


def _strain(rotations: Floats, joints: Sequence[int]) -> float:
    return sum(float(np.square(np.maximum(degrees_past_limits(rotations, joint), 0)).sum()) for joint in joints)


def _rolled(rotations: Floats, joint: int, steady: bool) -> Floats:
    bend, side, _ = (angles_of(HEAD, local_rotation(rotations, joint)) * (1 if joint in KNEE else -1)).T
    swings, rotations = bend + 1j * side, rotations.copy()
    # A joint that is nearly straight shows no axis, and one that bends backwards is at fault.
    clear = smoothstep((abs(swings) - _STRAIGHT) / 25) * smoothstep((160 - abs(np.angle(swings, deg=True))) / 40)
    roll = np.angle((clear * swings).sum()) if steady else clear * np.angle(swings)
    rotations[:, PARENTS[joint]] = compose(rotations[:, PARENTS[joint]], from_axis_angle(Z, roll))
    return rotations


def with_shared_bends(rotations: Floats) -> Floats:
    """Return a `Poses`' rotations with what a back, neck or collar joint cannot bend passed on to its neighbours."""
    rotations = rotations.copy()
    onwards, backwards = (WAIST, RIBS, NECK, *COLLAR), (HEAD, CHEST, RIBS)
    for joint, is_onwards in (*((each, True) for each in onwards), *((each, False) for each in backwards)):
        if degrees_past_limits(rotations, joint).max() > _SLIGHT:
            held = clamped(joint, local_rotation(rotations, joint), USUAL_LIMITS[JOINTS[joint]])
            if is_onwards:
                rotations[:, joint] = compose(rotations[:, PARENTS[joint]], held)
            else:
                rotations[:, PARENTS[joint]] = compose(rotations[:, joint], inverse(held))
    return rotations
