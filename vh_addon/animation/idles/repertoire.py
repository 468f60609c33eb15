"""The weighted groups of postures and fidgets that waiting people draw from. Weights and angles are authored."""

from dataclasses import dataclass
from enum import IntEnum, auto

from . import spots as at
from .spots import Spot

Hands = tuple[Spot | None, Spot | None]  # the leading hand's and the other's; None is at rest


class Need(IntEnum):
    """What an idle must have to itself, or must be so."""

    LEFT_ARM = auto()
    RIGHT_ARM = auto()
    HEAD = auto()
    SILENCE = auto()  # not talking
    SOLITUDE = auto()  # nor listening
    ROOM = auto()  # for elbows
    STANDSTILL = auto()
    LEISURE = auto()  # it has stood for long enough to expect a wait
    EASY_PACE = auto()  # at most a walk, and no stairs
    BARE_BACK = auto()
    BARE_HEAD = auto()
    NO_TABLE = auto()


ARMS = (Need.LEFT_ARM, Need.RIGHT_ARM)


@dataclass(frozen=True, eq=False)
class Idle:
    """A posture, in which the hands now and then go from one form to another; or a fidget, which runs through them."""

    name: str  # as a group's `idles` has it
    weight: float
    forms: tuple[Hands, ...]  # the first is the usual one
    needs: tuple[Need, ...] = ()
    joined: bool = False  # the hands touch each other or the other arm, so neither stays without the other
    walks: bool = False
    off_hand: bool = False  # the hand that leads is not the one that the person writes with
    tilt: float = 0  # degrees forwards, of a sitter's pelvis
    stoop: float = 0  # of the chest
    bow: float = 0  # of the head
    cock: float = 0  # degrees by which the head leans to the leading hand
    stay: float = 0  # seconds on each form, for a fidget
    brief: bool = False  # it tires the arm, so it is held for less time, and nobody is found in it at first
    cheer: float = 0  # the log of how much likelier it is in a mood of 1
    age: float = 0  # and at 80 than at 30


_HEAD, _ROOM, _ALONE = Need.HEAD, Need.ROOM, Need.SOLITUDE
_FOLDS = ((at.OVER_FOLD, at.UNDER_FOLD), at.LOW_FOLD, (at.UP_THE_ARM, at.UNDER_FOLD))
_CHINS = tuple((spot, at.UNDER_FOLD) for spot in (at.AT_CHIN, at.AT_COLLAR, at.AT_JAW))
_PHONES = tuple((spot, None) for spot in (at.PHONE, at.PHONE_LOW, at.PHONE_NEAR))
_TYPING = ((at.TYPING,) * 2, (at.TYPING_LOW,) * 2, (at.TYPING_NEAR,) * 2)
_SMALL = (None, at.ON_THIGH, at.AT_HEM, at.BY_THIGH)  # what a hanging hand does

HANGING = Idle("hanging", 26, (*((spot, None) for spot in _SMALL), (None, at.ON_THIGH), (None, at.AT_HEM)))
POCKET = Idle("pockets", 11, tuple((spot, at.IN_POCKET) for spot in _SMALL), walks=True, cheer=-0.5)
PHONE = Idle("phone", 3.5, _PHONES, (_HEAD, _ALONE), walks=True, stoop=3, bow=27, age=-2)
_FOLDED = Idle("folded", 9.5, _FOLDS, joined=True, stoop=-1.5, cheer=-0.6)
_CHIN = Idle("chin", 1.3, _CHINS, (_HEAD,), joined=True, stoop=2, bow=6, cock=4, brief=True)
_TWO_THUMBS = Idle("phone", 3, _TYPING, (_HEAD, _ALONE), joined=True, stoop=4, bow=30, age=-2.5)
_POCKETS = ((at.IN_POCKET,) * 2, (at.AT_POCKET, at.IN_POCKET), (at.IN_POCKET, at.AT_POCKET), (at.AT_POCKET,) * 2)
_HIPS = ((at.ON_HIP,) * 2, (at.BEHIND_HIP,) * 2, (at.LOW_ON_HIP, at.ON_HIP), (at.ON_HIP, at.LOW_ON_HIP))
_HIP = ((None, at.ON_HIP), (at.ON_THIGH, at.ON_HIP), (None, at.BEHIND_HIP), (None, at.LOW_ON_HIP))
_CLASPS = at.CLASPED_LOW, at.CLASPED, at.CLASPED_HIGH, at.CLASPED_ASIDE
_ELBOWS = tuple((spot, at.ON_THIGH) for spot in (at.AT_ELBOW, at.AT_FOREARM, at.ABOVE_ELBOW))

# From low hands to high ones, so that first postures, which are dealt out evenly, are evenly spread in height too.
STANDING = (
    HANGING,
    POCKET,
    Idle("pockets", 10, _POCKETS, stoop=1, cheer=-0.7),
    Idle("behind", 8, (at.BEHIND_LOW, at.BEHIND_HIGH, at.BEHIND_ASIDE), (Need.BARE_BACK,), joined=True, age=1.8),
    Idle("clasped", 13, _CLASPS, joined=True, stoop=1, age=0.7),
    Idle("hips", 4, _HIP, (_ROOM,), cheer=0.6),
    Idle("hips", 3, _HIPS, (_ROOM,), stoop=-2, cheer=0.9),
    Idle("elbow", 2.5, _ELBOWS, joined=True, stoop=2, cheer=-0.7),
    PHONE,
    _TWO_THUMBS,
    _FOLDED,
    _CHIN,
    Idle("phone", 0.4, ((at.AT_EAR, None), (at.AT_EAR, at.AT_HEM)), (_HEAD, _ALONE), bow=5, cock=7, brief=True),
)

_THIGHS = (None, None), (at.ON_KNEE, None), (None, at.HIGH_ON_THIGH), (at.HIGH_ON_THIGH, None), (at.ON_KNEE,) * 2
_KNEES = at.OVER_KNEES, at.ABOVE_KNEES, (at.PAST_KNEE,) * 2
RESTING = Idle("hanging", 24, _THIGHS)
SITTING = (
    RESTING,
    Idle("clasped", 24, (at.IN_LAP, at.OUT_ON_LAP, at.AT_BELLY), joined=True, age=0.8),
    Idle("lean", 13, _KNEES, (Need.NO_TABLE,), joined=True, tilt=19, stoop=38, bow=10, cheer=-0.6, age=-0.7),
    Idle("lean", 7, (at.AT_BELLY, at.IN_LAP, (at.HIGH_ON_THIGH,) * 2), joined=True, tilt=-5, stoop=-9, cheer=0.5),
    Idle("phone", 6, _PHONES, (_HEAD, _ALONE), stoop=5, bow=27, age=-2),
    _TWO_THUMBS,
    Idle("folded", 15, _FOLDS, joined=True, tilt=-2, stoop=-5, cheer=-0.4),
    _CHIN,
)


def _one_handed(*places: Spot) -> tuple[Hands, ...]:
    return tuple((spot, None) for spot in places)


_RUB = (at.AT_NAPE, at.OVER_NAPE, at.AT_NAPE)
FIDGETS = (
    Idle("watch", 3, _one_handed(at.WATCH), (_HEAD, _ALONE), off_hand=True, stoop=3, bow=26, stay=1.2),
    Idle("face", 4, _one_handed(at.AT_NOSE, at.AT_CHEEK, at.AT_NOSE), (_HEAD,), stoop=1, bow=7, stay=0.1),
    Idle("hair", 2, _one_handed(at.AT_TEMPLE, at.BEHIND_EAR), (_HEAD, _ROOM, Need.BARE_HEAD), bow=7, cock=7, stay=0.15),
    Idle("neck", 2, _one_handed(*_RUB), (_HEAD, _ROOM), stoop=2, bow=13, cock=4, stay=0.15, cheer=-0.5),
    Idle("stretch", 0.6, ((at.BEHIND_HIP,) * 2,), (_HEAD, _ROOM, _ALONE), stoop=-11, bow=-13, stay=1.5, age=0.8),
    Idle("stretch", 0.3, ((at.BEHIND_HEAD,) * 2,), (_HEAD, _ROOM, _ALONE), stoop=-8, bow=-8, stay=1.6),
)

_CAPS = (None, None), (at.OFF_THE_KNEE, None), (None, at.BESIDE_KNEE), (at.OFF_THE_KNEE,) * 2
_LOW = (Idle("hanging", 1, _CAPS), Idle("clasped", 1, (at.ROUND_KNEES, (at.OFF_THE_KNEE,) * 2), joined=True, stoop=5))


@dataclass(frozen=True, eq=False)
class Support:
    """What a body is on, and what it can do there."""

    postures: tuple[Idle, ...]
    rest: Spot | None = None  # of a sitter's idle hand
    thighs: float = 0  # degrees forwards, from an upright trunk


ON_FEET, ON_A_SEAT = Support(STANDING), Support(SITTING, at.SEATED, 80)
ON_THE_FLOOR = Support(_LOW, at.KNEECAP, 125)
