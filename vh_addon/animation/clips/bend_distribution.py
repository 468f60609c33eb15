"""The same pose, with its bends shared among the joints as the canonical skeleton shares them.

Skeletons differ in where they put a turn. One bends its whole back at a single joint. Another bends its elbows about a
slanting axis, of which a straight arm at rest shows nothing. The pelvis, chest, head, hands and feet keep their turns.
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


def excess(turns: Floats, joint: int) -> Floats:
    """The degrees by which a joint of (samples, JOINTS, 4) turns is past its usual limits."""
    return _RANGES.excess(compose(inverse(_RANGES.middles[joint]), _local(turns, joint))[None], np.array([joint]))[0]


def _local(turns: Floats, joint: int) -> Floats:
    return compose(inverse(turns[:, PARENTS[joint]]), turns[:, joint])


def with_true_hinges(turns: Floats, hinges: Sequence[int]) -> Floats:
    """Each upper arm or thigh is rolled until its elbow or knee bends straight ahead. No joint moves."""
    for joint in hinges:
        if excess(turns, joint).max() > _SLIGHT:
            steadily = _rolled(_rolled(turns, joint, steady=True), joint, steady=False)
            options = turns, steadily, _rolled(turns, joint, steady=False)
            turns = min(options, key=partial(_strain, joints=(joint, PARENTS[joint])))
    return turns


def _strain(turns: Floats, joints: Sequence[int]) -> float:
    return sum(float(np.square(np.maximum(excess(turns, joint), 0)).sum()) for joint in joints)


def _rolled(turns: Floats, joint: int, steady: bool) -> Floats:
    bend, side, _ = (angles_of(HEAD, _local(turns, joint)) * (1 if joint in KNEE else -1)).T
    swings, turns = bend + 1j * side, turns.copy()
    # A joint that is nearly straight shows no axis, and one that bends backwards is at fault.
    clear = smoothstep((abs(swings) - _STRAIGHT) / 25) * smoothstep((160 - abs(np.angle(swings, deg=True))) / 40)
    roll = np.angle((clear * swings).sum()) if steady else clear * np.angle(swings)
    turns[:, PARENTS[joint]] = compose(turns[:, PARENTS[joint]], from_axis_angle(Z, roll))
    return turns


def with_shared_bends(turns: Floats) -> Floats:
    """What one joint of the back, the neck or a collar bone cannot bend goes to its neighbours."""
    turns = turns.copy()
    onwards, backwards = (WAIST, RIBS, NECK, *COLLAR), (HEAD, CHEST, RIBS)
    for joint, is_onwards in (*((each, True) for each in onwards), *((each, False) for each in backwards)):
        if excess(turns, joint).max() > _SLIGHT:
            held = clamped(joint, _local(turns, joint), USUAL_LIMITS[JOINTS[joint]])
            if is_onwards:
                turns[:, joint] = compose(turns[:, PARENTS[joint]], held)
            else:
                turns[:, PARENTS[joint]] = compose(turns[:, joint], inverse(held))
    return turns
