"""Breathing, and the drift of a trunk that is never quite still."""

import math
from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ..model.parameters import parameters
from .carriage import COLUMNS, SHRUG, SKULL, TORSO, Goal
from .cues import EARLIEST
from .temperament import Temperament

_BREATHS = (12, 18)  # a minute, at rest
_BREATH = np.zeros(COLUMNS)
_BREATH[[TORSO, SKULL, SHRUG]] = np.radians([-1.2, -0.3, 1.3])


def breaths(person: Temperament, until: float) -> Iterator[Goal]:
    """In, more slowly out, and a pause. Now and then one is a sigh."""
    dice = person.dice("breath")
    usual = 60 / dice.between(*_BREATHS) * (0.75 if person.years < 13 else 1)
    time = EARLIEST / 2 - dice.between(0, usual)
    while time < until:
        depth = 2.2 if dice.fraction() < 0.05 else dice.between(0.7, 1.2)
        seconds = usual * dice.between(0.85, 1.15) * depth**0.3
        yield time, 0.45 * seconds, depth * _BREATH
        yield time + 0.4 * seconds, 0.55 * seconds, 0 * _BREATH
        time += seconds


def drifts(person: Temperament, until: float, part: str, size: float, with_hips: bool) -> Iterator[Goal]:
    """Moves to random points in the space of the fitted `part`. The hips rest between theirs, so legs need few keys."""
    fitted, dice = parameters("idles"), person.dice(f"{part} {with_hips}")
    modes: Floats = np.zeros((len(fitted[part]), COLUMNS))
    modes[:, :SHRUG] = size * dice.between(0.75, 1.25) * math.sqrt(person.restlessness) * fitted[part]
    modes[:, SKULL + 2] = 0.6 * modes[:, TORSO + 2]
    modes[:, :TORSO] *= with_hips
    memory, time = float(fitted[f"{part}_seconds"].mean()) * person.slowness, EARLIEST + dice.between(0, 3)
    while time < until:
        seconds = memory * dice.between(1.1, 2.2)
        yield time, seconds, np.dot([dice.bell() for _ in modes], modes)
        time += seconds * (dice.between(1, 3.4) if with_hips else dice.between(0.6, 1.5))
