"""What age, build and a named style do to a person's gait.

The recordings have no children or old people, so these follow published gait studies and the eye. Each holds at a
given speed: what a style does to the speed is the simulation's.
"""

from dataclasses import astuple, dataclass

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, COLLAR, ELBOW, HEAD, NECK, PELVIS, RIBS, SHOULDER, SIDES, WAIST
from ...maths.filters import smoothstep
from ...maths.rotations import X, Y, Z
from ..locomotion import cycles
from ..locomotion.cycles import PHASES
from .gait_vector import DUTY, LEAD, LOG_SECONDS, OFFSET, TOE_OUT, WIDTH, parts_of

_STOOP = np.array([-0.15, 0.25, 0.7, 1, 1.35, 0.3])  # each joint of the spine's part


@dataclass(frozen=True)
class Adjustment:
    """Changes that add up. Angles are in degrees, lengths in metres, and the rest are parts gained or lost."""

    cadence: float = 0
    stance: float = 0  # of the cycle, on the ground
    width: float = 0  # between the feet
    toe_out: float = 0
    foot_roll: float = 0
    clearance: float = 0
    crouch: float = 0
    bob: float = 0
    sway: float = 0  # of the hips, to each side
    waddle: float = 0  # of the trunk, over the foot that bears it
    hip_drop: float = 0
    twist: float = 0
    lean: float = 0
    stoop: float = 0
    head_down: float = 0
    slump: float = 0  # of the collars, forward and down
    arm_swing: float = 0
    arms_out: float = 0
    elbows: float = 0
    unevenness: float = 0  # from stride to stride
    limp: float = 0  # 1 for a sore leg


STYLES = {
    "old": Adjustment(
        cadence=0.15, stance=0.025, width=0.025, toe_out=3, foot_roll=-0.4, clearance=-0.2, crouch=0.016, bob=-0.4,
        waddle=0.8, hip_drop=-0.4, twist=-0.5, lean=3, stoop=13, slump=6, arm_swing=-0.45, arms_out=1, elbows=13,
        unevenness=0.4,
    ),
    "child": Adjustment(
        cadence=0.05, stance=-0.015, width=0.015, foot_roll=-0.1, clearance=0.45, bob=0.35, waddle=1, twist=0.35,
        stoop=-3, arm_swing=0.45, arms_out=4, elbows=4, unevenness=1.3,
    ),
    "tired": Adjustment(
        cadence=-0.02, stance=0.02, width=0.02, toe_out=2, foot_roll=-0.3, clearance=-0.3, crouch=0.01, sway=0.008,
        waddle=2, twist=-0.2, lean=2, stoop=8, head_down=13, slump=10, arm_swing=-0.45, elbows=-7, unevenness=0.6,
    ),
    "brisk": Adjustment(cadence=0.05, twist=0.2, lean=2, stoop=-2, arm_swing=0.3, elbows=17, unevenness=-0.3),
    "strolling": Adjustment(
        cadence=-0.07, stance=0.01, toe_out=2, sway=0.006, waddle=0.8, lean=-2, head_down=-2, arm_swing=-0.1,
        elbows=-4, unevenness=0.5,
    ),
    "limping": Adjustment(
        cadence=0.04, width=0.03, stoop=4, head_down=4, arm_swing=-0.25, arms_out=2, elbows=8, limp=1,
    ),
}  # fmt: skip
_HEAVY = Adjustment(
    cadence=0.02, stance=0.012, width=0.028, toe_out=2.5, foot_roll=-0.1, bob=-0.15, sway=0.006, waddle=1.2, lean=-1.5
)
_FEMININE = Adjustment(cadence=0.025, width=-0.014, toe_out=-2, hip_drop=0.3, waddle=-0.3, arms_out=-1.5, elbows=-2)
_ROWS = {name: np.array(astuple(each)) for name, each in {**STYLES, "heavy": _HEAVY, "feminine": _FEMININE}.items()}


def adjustment_for(style: str, age: float | None, bulk: float, feminine: float) -> Adjustment:
    """Add up what shapes a gait. `bulk` is 1 for a heavy build, and `feminine` is from -0.5 to 0.5."""
    weights = {"heavy": bulk, "feminine": feminine}
    if age is not None:
        weights |= {"old": 1.2 * float(smoothstep(np.array((age - 50) / 42))), "child": min(max(15 - age, 0) / 8, 1.3)}
    if style in STYLES:
        weights.setdefault(style, 1)  # an age says how old, or how young
    return Adjustment(*sum((weight * _ROWS[name] for name, weight in weights.items()), 0 * _ROWS["old"]).tolist())


def adjust(strides: Floats, by: Adjustment, sore_side: int) -> None:
    """Change (…, SIZE) whole strides in place."""
    trunk, feet, timing = parts_of(strides)
    mean, swings, degree = trunk[..., 0, :, :], trunk[..., 1:, :, :], np.pi / 180
    timing += np.array([-by.cadence, by.stance, 0, by.width / 2, degree * by.toe_out])
    feet[..., : cycles.TOE_PITCH + 1] *= 1 + by.foot_roll
    feet[..., cycles.LIFT] *= 1 + by.clearance
    swings[..., OFFSET, Z] *= 1 + by.bob
    swings[..., PELVIS, Y] *= 1 + by.hip_drop
    swings[..., :NECK, Z] *= 1 + by.twist
    swings[..., COLLAR[0] : OFFSET, :] *= 1 + by.arm_swing
    swings[..., 1, OFFSET, X] += by.sway  # that wave is at its height while the left foot bears the weight
    swings[..., 1, WAIST : HEAD + 1, Y] += degree * by.waddle
    mean[..., OFFSET, 1:] += (0.003 * by.stoop, -by.crouch)  # the hips go back to balance a stoop
    mean[..., : HEAD + 1, X] += degree * (by.lean + by.stoop * _STOOP + by.head_down * np.array([0, 0, 0, 0, 0.6, 1]))
    mean[..., COLLAR, 1:] += degree * by.slump * np.outer(SIDES, (0.5, -1))
    mean[..., SHOULDER, Y] -= degree * by.arms_out * SIDES
    mean[..., SHOULDER, X] += degree * 0.35 * by.elbows  # so that the hands stay by the hips
    mean[..., ELBOW, X] -= degree * by.elbows
    if by.limp:
        _limp(strides, by.limp, sore_side)


def _limp(strides: Floats, amount: float, side: int) -> None:
    """The weight is hurried off the sore leg, which hardly pushes; the trunk lurches over it, and dips."""
    (trunk, feet, timing), sign, swing = parts_of(strides), SIDES[side], np.clip(PHASES - 1, 0, 1)
    timing[..., LOG_SECONDS] += amount * sign * SIDES * 0.2
    timing[..., DUTY] -= amount * sign * SIDES * 0.035
    timing[..., side, [LEAD, WIDTH, TOE_OUT]] += amount * np.array([-0.05, 0.01, 0.12])
    feet[..., side, : cycles.TOE_PITCH + 1] *= 1 - 0.55 * amount
    feet[..., side, cycles.LIFT] *= 1 - 0.3 * amount
    feet[..., side, cycles.ASIDE] += amount * sign * 0.03 * np.sin(np.pi * swing) ** 2
    over_it = amount * np.array([1, 0.25 * sign, sign])  # a mean, a cosine and a sine: 2 on that foot, and 0 off it
    trunk[..., :3, RIBS : HEAD + 1, Y] += sign * np.outer(over_it, np.radians([2.5, 3.5, 3, 2]))
    trunk[..., :3, WAIST : CHEST + 2, X] += over_it[:, None] * np.radians(2.5)
    trunk[..., :3, OFFSET, Z] -= 0.011 * over_it
