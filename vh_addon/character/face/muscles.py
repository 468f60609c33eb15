"""The muscles of the face, and how much of each makes an emotion (after Ekman and Friesen) or a mouth shape."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from .tissue import MOUTH_Z, Warp, settle, tissue

_STRENGTH = 0.02
_JAW_DROP = 0.02  # metres, wide open


class _Muscle(NamedTuple):
    insertion: tuple[float, float]  # x and z, in the skin
    origin: tuple[float, float]  # what it pulls towards: bone or, for a ring, its middle
    reach: float
    lip: int = 0  # 1 if it stops at the mouth from above, -1 from below


_MUSCLES = {
    "frontalis inner": _Muscle((0.014, 1.652), (0.014, 1.72), 0.016),
    "frontalis outer": _Muscle((0.048, 1.652), (0.052, 1.72), 0.02),
    "corrugator": _Muscle((0.02, 1.651), (0.004, 1.61), 0.015),
    "depressor supercilii": _Muscle((0.055, 1.648), (0.055, 1.6), 0.015),
    "orbicularis oculi": _Muscle((0.042, 1.598), (0.035, 1.622), 0.016),
    "levator nasi": _Muscle((0.01, 1.59), (0.006, 1.63), 0.014),
    "levator labii": _Muscle((0.011, MOUTH_Z + 0.002), (0.016, 1.61), 0.012, 1),
    "zygomaticus": _Muscle((0.027, MOUTH_Z), (0.062, 1.608), 0.013),
    "risorius": _Muscle((0.027, MOUTH_Z), (0.08, MOUTH_Z - 0.004), 0.014),
    "depressor anguli": _Muscle((0.027, MOUTH_Z), (0.032, 1.51), 0.012),
    "depressor labii": _Muscle((0.011, MOUTH_Z - 0.002), (0.016, 1.51), 0.013, -1),
    "mentalis": _Muscle((0, MOUTH_Z - 0.008), (0, 1.6), 0.014),
    "orbicularis oris": _Muscle((0.027, MOUTH_Z), (0, MOUTH_Z), 0.016),
}

SHAPES: dict[str, dict[str, float]] = {
    "joy": {"zygomaticus": 1.3, "orbicularis oculi": 0.4, "frontalis outer": 0.25, "depressor labii": 0.3, "jaw": 0.3},
    "sadness": {"frontalis inner": 0.8, "depressor supercilii": 0.5, "depressor anguli": 1.6, "mentalis": 0.5},
    "anger": {
        "corrugator": 1.3,
        "frontalis outer": 0.25,
        "levator labii": 0.15,
        "depressor labii": 0.3,
        "depressor anguli": 0.9,
        "orbicularis oris": 0.1,
    },
    "fear": {
        "frontalis inner": 1.1,
        "depressor supercilii": 0.15,
        "risorius": 0.5,
        "depressor anguli": 1.3,
        "depressor labii": 0.2,
        "jaw": 0.5,
    },
    "surprise": {
        "frontalis inner": 0.65,
        "frontalis outer": 0.8,
        "orbicularis oris": 0.45,
        "levator labii": 0.25,
        "jaw": 1.0,
    },
    "disgust": {
        "corrugator": 0.7,
        "depressor supercilii": 0.4,
        "levator nasi": 0.6,
        "levator labii": 0.65,
        "orbicularis oculi": 0.4,
        "depressor anguli": 1.0,
        "mentalis": 0.3,
    },
    "aa": {"jaw": 0.85, "levator labii": 0.08},
    "ee": {"jaw": 0.42, "risorius": 0.4, "levator labii": 0.1},
    "ih": {"jaw": 0.2, "risorius": 0.25, "levator labii": 0.1, "depressor labii": 0.1},
    "oh": {"jaw": 0.7, "orbicularis oris": 0.5, "levator labii": 0.2},
    "ou": {"jaw": 0.3, "orbicularis oris": 0.8, "levator labii": 0.2},
    "pp": {"orbicularis oris": 0.2, "mentalis": 0.15},
    "ff": {"levator labii": 0.35, "mentalis": 0.1, "risorius": 0.1},
}


def _pull(muscle: _Muscle) -> Floats:
    skin = tissue()
    falloff = np.exp(-(((skin.points - muscle.insertion) / muscle.reach) ** 2).sum(axis=1))
    falloff *= {0: 1, 1: 1 - skin.jaw, -1: skin.jaw}[muscle.lip]
    towards = muscle.origin - skin.points
    return _STRENGTH * falloff[:, None] * towards / np.linalg.norm(np.subtract(muscle.origin, muscle.insertion))


@cache
def warp_of(shape: str, integrator: str = "runge-kutta") -> Warp:
    """Return where the skin settles for one of SHAPES."""
    pulls = np.sum([SHAPES[shape].get(name, 0) * _pull(muscle) for name, muscle in _MUSCLES.items()], axis=0)
    return settle(pulls, _JAW_DROP * SHAPES[shape].get("jaw", 0), integrator)
