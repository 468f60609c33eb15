"""How one person performs a skill: lasting habits, what differs this time, and what differs from beat to beat."""

from functools import cache

import numpy as np

from ...base.arrays import Floats
from ...base.rng import draw_keyed
from ...maths.filters import sample, smooth, smoothstep
from ...take.handedness import is_left_handed
from ..model.parameters import parameters
from .context import SkillContext

_THIS_TIME = 0.2  # of a span, the share that one person's performances cover
_OLD = 78  # years, of one who is only said to be old
_FINER = 12  # samples of a smoothed curve for each of the fitted one's


def fitted(name: str) -> Floats:
    return parameters("skills")[name]


@cache
def _finer(name: str) -> Floats:
    table = fitted(name)
    return smooth(sample(table, np.arange(-2.0 * _FINER, (len(table) + 1) * _FINER + 1) / _FINER), 1.5 * _FINER)


def fitted_curve(name: str, fractions: Floats) -> Floats:
    """Sample a fitted curve at fractions of its length. It has no corners, and is level a little beyond 0 and 1."""
    rows: Floats = fractions * (len(fitted(name)) - 1.0) + 2.0
    return sample(_finer(name), rows * float(_FINER))


class Manner:
    def __init__(self, context: SkillContext, skill: str = "") -> None:
        self._context, self._skill = context, skill or context.gesture.skill

    def share(self, habit: str) -> float:
        """From 0 to 1: the person's own, and a little different each time."""
        purpose = f"{self._skill} {habit}"
        return (1 - _THIS_TIME) * self._context.personal(purpose) + _THIS_TIME * self._context.this_time(purpose)

    def between(self, habit: str, low: float, high: float) -> float:
        return float(low + (high - low) * self.share(habit))

    def signed(self, habit: str) -> float:
        return self.between(habit, -1, 1)

    def within(self, name: str) -> Floats:
        """Draw each number of a fitted span."""
        low, high = fitted(name).reshape(2, -1)
        return low + (high - low) * [self.share(f"{name} {column}") for column in range(len(low))]

    @property
    def favoured(self) -> int:
        """The side that leads: 0 for the left."""
        return int(not is_left_handed(self._context.personal))

    @property
    def frailty(self) -> float:
        """From 0 up to the age of 60, to 1 at 85."""
        if not self._context.stay:
            return 0
        walker = self._context.stay.casting.style.walker
        return float(np.interp(walker.age or _OLD * (walker.style == "old"), (60, 85), (0, 1)))

    def wander(self, what: str, at: Floats) -> Floats:
        """Smooth noise from -1 to 1, with a new value for each whole `at`. Instances have none, to share beats."""
        if not self._context.fps:
            return np.zeros(len(at))
        key, knots = np.array([self._context.this_time("wander") * 2**53], np.uint64), np.floor(at)
        before, after = draw_keyed(key, what, knots + np.array([[0], [1]]))
        return np.asarray(2 * (before + (after - before) * smoothstep(at - knots)) - 1)

    def beats(self, late: float = 0) -> Floats:
        """The context's rounds, each a little early or late. They begin and end on time."""
        rounds, times = self._context.rounds(late), self._context.gesture.numbers["times"]
        inside = smoothstep(rounds / 1.5) * smoothstep((times - rounds) / 1.5)
        return rounds + 2.5 * fitted("unevenness")[0] * inside * self.wander("tempo", rounds / 2)

    def sizes(self, beats: Floats) -> Floats:
        """About 1: each beat's own size, on a slower swell."""
        return 1 + fitted("unevenness")[1] * (self.wander("size", beats) + 1.4 * self.wander("swell", beats / 7))
