"""Places on the body where a hand can rest. They are authored, in measures that any body has.

Directions are (outwards, forwards, up), so that both hands read alike.
"""

from dataclasses import dataclass, replace

from ...character.skeleton import HEAD, PELVIS, RIBS, WAIST

Way = tuple[float, float, float]

THIGH, LAP = -1, -2  # a sitter's own thigh, and midway between both


@dataclass(frozen=True, eq=False)
class Spot:
    """One hand's place."""

    anchor: int  # the joint that carries it, or THIGH or LAP
    level: float  # -1 at the knees, 0 the hips, 1 the shoulders, 2 the chin and 3 the crown
    bearing: float  # degrees from the front, round the hand's own side
    gap: float  # from the skin, in radii of the forearm
    fingers: Way
    palm: Way
    elbow: Way
    along: float = 0  # the part of the hand that is there: 0 is the wrist, and 1 the fingertips
    ahead: float = 0  # further forwards, in lengths of the arm
    collar: tuple[float, float] = (0, 0)  # degrees by which the shoulder goes forwards, and up
    via: "Spot | None" = None  # the only way in and out


_BACK: Way = (0.35, -1, 0)
_OUT: Way = (0.65, -1, 0)

ON_THIGH = Spot(PELVIS, -0.12, 54, 1.1, (-0.15, 0.1, -1), (-0.65, -0.75, 0), _BACK, collar=(3, 0))
BY_THIGH = Spot(PELVIS, -0.14, 112, 1.3, (0, 0, -1), (-0.9, 0.4, 0), _BACK, collar=(-3, 0))
AT_HEM = Spot(PELVIS, 0, 62, 1.4, (-0.1, 0.3, -1), (-0.9, -0.4, 0), _BACK)

AT_POCKET = Spot(PELVIS, 0.11, 70, 0.8, (-0.15, 0.2, -1), (-0.85, -0.5, 0), _OUT, collar=(0, 2))
IN_POCKET = Spot(PELVIS, -0.06, 72, -0.6, (-0.5, -0.25, -1), (-0.85, -0.5, 0), _OUT, via=AT_POCKET)

ON_HIP = Spot(PELVIS, 0.18, 98, 1.3, (-0.15, 0.75, -0.55), (-0.9, -0.2, -0.4), (1, -0.55, 0), collar=(0, 4))
LOW_ON_HIP = Spot(PELVIS, 0.03, 78, 0.9, (-0.35, 0.5, -0.8), (-0.9, -0.35, 0), (1, -0.6, 0), collar=(0, 3))
BEHIND_HIP = Spot(PELVIS, 0.18, 122, 0.9, (-0.5, -0.2, -0.85), (-0.7, 0.7, 0), (1, -0.7, 0), collar=(-7, 3))


def _pair(under: Spot, gap: float = 1.0, level: float = 0.015) -> tuple[Spot, Spot]:
    """One hand laid over the other."""
    return replace(under, gap=under.gap + gap, level=under.level + level), under


_CLASP = Spot(PELVIS, -0.06, 0, 0.9, (-0.65, 0.1, -0.75), (0, -1, 0), (0.7, -0.7, 0), along=0.5, collar=(7, 0))
CLASPED_LOW = _pair(_CLASP)
CLASPED = _pair(replace(_CLASP, anchor=WAIST, level=0.12, gap=1.8, fingers=(-0.8, 0.35, -0.45), collar=(4, 0)))
CLASPED_HIGH = _pair(replace(CLASPED[1], level=0.27, gap=2.8, fingers=(-0.8, 0.6, -0.05), elbow=(0.5, -0.5, -0.7)))
CLASPED_ASIDE = replace(CLASPED_LOW[0], bearing=30, level=0.03), replace(_CLASP, bearing=-22, level=0.03)

_BEHIND = Spot(PELVIS, -0.11, 180, 0.8, (-0.65, -0.1, -0.75), (0, -1, 0), (1, -0.4, 0), along=0.5, collar=(-11, 0))
BEHIND_LOW = _pair(_BEHIND)
BEHIND_HIGH = _pair(replace(_BEHIND, level=0.1, gap=1.0, fingers=(-0.85, -0.05, -0.45)))
BEHIND_ASIDE = replace(BEHIND_LOW[0], bearing=150, level=-0.04), replace(_BEHIND, bearing=204, level=-0.04)

UNDER_FOLD = Spot(RIBS, 0.46, -20, 0.9, (-0.8, -0.55, 0.05), (0.4, -1, 0), (0.6, 0, -1), collar=(11, 1))
OVER_FOLD = Spot(RIBS, 0.59, -36, 1.5, (-0.85, -0.45, 0.1), (0.45, -0.9, 0), (0.6, 0.1, -1), collar=(13, 2))
UP_THE_ARM = replace(OVER_FOLD, level=0.76, bearing=-40, gap=1.2, fingers=(-0.8, -0.5, 0.3))
LOW_FOLD = replace(OVER_FOLD, level=0.42, bearing=-30, fingers=(-0.85, -0.5, 0)), replace(UNDER_FOLD, level=0.29)

AT_ELBOW = Spot(WAIST, 0.43, -36, 1.3, (-0.8, -0.55, 0), (0.5, -0.85, 0), (0.6, 0.2, -1), collar=(13, 0))
AT_FOREARM = replace(AT_ELBOW, level=0.23, bearing=-22, fingers=(-0.85, -0.3, -0.35))
ABOVE_ELBOW = replace(AT_ELBOW, anchor=RIBS, level=0.62, fingers=(-0.8, -0.55, 0.2))

AT_CHIN = Spot(HEAD, 2, 8, 0.5, (-0.3, -0.25, 1), (-0.45, -0.9, 0), (0.1, 0.5, -1), along=0.8, collar=(5, 0))
AT_JAW = replace(AT_CHIN, level=2.15, bearing=55, fingers=(0, -0.35, 1), palm=(-0.9, -0.4, 0), along=0.7)
AT_COLLAR = Spot(RIBS, 1, 0, 1.0, (-0.6, -0.3, 0.75), (0, -1, 0), (0.3, 0.3, -1), along=0.7, collar=(4, 0))

PHONE = Spot(RIBS, 0.55, 30, 1, (-0.55, 0.65, 0.5), (-0.65, -0.6, 0.45), (0.4, -0.3, -1), ahead=0.15)
PHONE_LOW = replace(PHONE, level=0.36, bearing=38, fingers=(-0.5, 0.8, 0.3), ahead=0.16)
PHONE_NEAR = replace(PHONE, level=0.74, bearing=25, fingers=(-0.5, 0.5, 0.7), ahead=0.15)
TYPING = replace(PHONE, bearing=34, fingers=(-0.45, 0.75, 0.45), palm=(-0.85, -0.35, 0.35))
TYPING_LOW = replace(TYPING, level=0.35, fingers=(-0.45, 0.85, 0.25))
TYPING_NEAR = replace(TYPING, level=0.72, fingers=(-0.45, 0.6, 0.65))
AT_EAR = Spot(HEAD, 2.38, 72, 0.9, (-0.1, -0.45, 0.9), (-1, 0, 0), (0.3, 0.7, -0.7), along=0.7, collar=(3, 3))

WATCH = Spot(RIBS, 0.68, 6, 1, (-0.9, 0.4, 0.05), (0, 0.4, -1), (1, 0.2, -0.7), ahead=0.16, collar=(4, 1))
AT_NOSE = Spot(HEAD, 2.36, 22, 0.5, (-0.3, -0.2, 1), (-0.45, -0.9, 0), (0.2, 0.5, -1), along=0.92, collar=(4, 1))
AT_CHEEK = replace(AT_NOSE, level=2.27, bearing=40)
AT_TEMPLE = Spot(HEAD, 2.72, 62, 0.6, (-0.2, -0.45, 0.85), (-1, -0.3, 0), (0.5, 0.8, -0.4), along=0.8, collar=(2, 7))
BEHIND_EAR = replace(AT_TEMPLE, level=2.62, bearing=108, fingers=(-0.25, -0.7, 0.65), palm=(-1, 0.2, 0))
AT_NAPE = Spot(HEAD, 2.35, 122, 0.7, (-0.45, -0.8, 0.35), (-0.85, 0.5, 0), (0.6, 0.9, -0.2), along=0.7, collar=(0, 9))
OVER_NAPE = replace(AT_NAPE, level=2.5, bearing=116)
BEHIND_HEAD = replace(AT_NAPE, level=2.5, bearing=150, fingers=(-0.8, -0.5, 0.3), elbow=(1, 0.4, 0), collar=(-4, 10))

# A sitter's. Their `level` is along the thighs.
SEATED = Spot(THIGH, -0.62, 0, 0.7, (-0.2, 1, -0.15), (-0.15, 0, -1), (0.55, -1, -0.2), along=0.5)
ON_KNEE = replace(SEATED, level=-0.87, gap=0.2, fingers=(-0.05, 1, -0.25), collar=(4, 0))
HIGH_ON_THIGH = replace(SEATED, level=-0.44, fingers=(-0.55, 0.8, -0.15), elbow=(0.8, -1, -0.2))
_LAP = Spot(LAP, -0.52, 0, 0.5, (-0.7, 0.7, -0.15), (-0.45, -0.45, -0.75), (0.8, -0.7, -0.3), along=0.5, collar=(4, 0))
IN_LAP = _pair(_LAP, level=0)
AT_BELLY = _pair(replace(_LAP, level=-0.38, gap=1.3, fingers=(-0.85, 0.45, -0.2), palm=(-0.2, -0.8, -0.5)), level=0)
OUT_ON_LAP = _pair(replace(_LAP, level=-0.75, fingers=(-0.55, 0.85, -0.15)), level=0)
_LEANING = replace(
    _LAP, level=-1.22, gap=1.0, fingers=(-0.5, 0.85, -0.1), palm=(-0.85, -0.5, 0), elbow=(0.45, -1, -0.5)
)
OVER_KNEES = _pair(_LEANING, gap=0.6, level=0)
ABOVE_KNEES = _pair(replace(_LEANING, level=-1.17, gap=4.2, fingers=(-0.5, 0.75, 0.4)), gap=0.6, level=0)
PAST_KNEE = replace(_LEANING, anchor=THIGH, level=-1.2, fingers=(-0.35, 0.8, -0.5), palm=(-0.5, -0.5, -0.7))

# With the knees drawn up, where forwards is up the thighs.
_DOWN: Way = (0.7, -0.8, -0.7)
KNEECAP = Spot(THIGH, -1, 0, -0.2, (-0.2, 0.55, -0.8), (0, -0.8, -0.55), _DOWN, along=0.35)
BESIDE_KNEE = replace(KNEECAP, level=-0.84, gap=0.1, fingers=(-0.3, 0.85, -0.4))
OFF_THE_KNEE = replace(KNEECAP, level=-1.11, gap=-0.9, fingers=(-0.35, 0.3, -0.9), along=0)
ROUND_KNEES = _pair(Spot(LAP, -1.24, 0, -2, (-0.75, 0.3, -0.6), (0, -0.8, -0.55), _DOWN, along=0.5), 0.7, 0)
