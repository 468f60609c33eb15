"""One person's walk and run: a point in each of the model's spaces, and a drift about it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import COLLAR, HEAD, NECK, SHOULDER, SIDES, WRIST
from ...maths.rotations import X, Y, Z
from ..locomotion.cycles import PHASES
from .gait_space import gait_spaces
from .gait_styles import Adjustment, adjust, adjustment_for
from .gait_vector import SIZE, TOE_OUT, GaitParts, parts_of, waves_at

_STEPS = 127  # after which the drift comes round again, on the other foot
_MOST = 2.0  # standard deviations
_AMONG_COPIES = 0.3  # how much those who were fitted to one clip differ, beside strangers
_LEAST_SWING = 0.25  # of the mean person's
_CLEAR = np.radians([[5.0], [9.0]])  # how far out the upper arms stay as they pass the body, walking and running
_WAVES = waves_at(PHASES[:-1:4])
_WANDER = np.array([0.022, 0.011])  # sd from step to step: of the log of its time, and of its metres aside


@dataclass(frozen=True, eq=False)
class FittedGait:
    """A person's numbers, as they come nearest to a recording. Each array has a row for the walk and for the run."""

    numbers: tuple[Floats, ...]
    postures: Floats  # (2, SIZE)


@dataclass(frozen=True)
class Walker:
    """Who walks."""

    seed: float | None = None  # in [0, 1); with none, exactly the mean person, or the fitted one
    style: str = ""
    age: float | None = None
    bulk: float = 0.0  # 1 for a heavy build
    feminine: float = 0.0  # from -0.5 to 0.5
    fitted: FittedGait | None = None  # in place of all but the seed


MEAN_WALKER = Walker()


class GaitTraits(NamedTuple):
    """How a person differs from the mean. Arrays of `own` and `asked` have a row for the walk and for the run."""

    own: GaitParts  # by chance
    asked: GaitParts  # by style, age, build or example
    drift: Floats  # (steps, ways): weights of the walk's `drift`
    wander: Floats  # (steps, 2): of the log of each step's time, and of its metres to the left


def traits_of(walker: Walker) -> GaitTraits:
    """Return what sets a person's walk and run apart."""
    spaces, own, ways = gait_spaces(), np.zeros((2, SIZE)), len(gait_spaces()[0].drift)
    means, noise, side = np.array([space.mean for space in spaces]), np.zeros((_STEPS, ways + 2)), 0
    asked = means.copy()
    if fitted := walker.fitted:
        asked += fitted.postures + [numbers @ space.components for numbers, space in zip(fitted.numbers, spaces)]
    if walker.seed is not None:
        random = np.random.default_rng(int(walker.seed * 2**53))
        own = _drawn(random, means) * (_AMONG_COPIES if fitted else 1)
        side, noise = int(random.integers(2)), _bounded(random, *noise.shape)
    by = Adjustment() if fitted else adjustment_for(walker.style, walker.age, walker.bulk, walker.feminine)
    whole = asked + own
    both = np.array([asked, whole])
    adjust(both, by, side)
    if walker.seed is not None:
        _hold_arms_clear(both[1])
    # One step takes a little after the last.
    noise = (0.85 * noise + 0.5 * np.roll(noise, 1, axis=0)) * max(1 + by.unevenness, 0)
    return GaitTraits(parts_of(both[1] - both[0]), parts_of(both[0] - means), noise[:, 2:], noise[:, :2] * _WANDER)


def _bounded(random: np.random.Generator, *shape: int) -> Floats:
    """Nearly standard normal, but with no freaks."""
    return _MOST * np.tanh(1.25 * random.standard_normal(shape) / _MOST)


def _drawn(random: np.random.Generator, means: Floats) -> Floats:
    own = np.array([_bounded(random, len(space.spread)) @ space.spread @ space.components for space in gait_spaces()])
    (trunk, _, timing), swing = parts_of(own), parts_of(means).trunk[:, 1:3, SHOULDER, X]
    # An arm may hang nearly still, but never swings with its own leg.
    lost = -(trunk[:, 1:3, SHOULDER, X] * swing).sum(axis=1) / np.square(swing).sum(axis=1)
    trunk[:, 1:3, SHOULDER, X] += swing * np.maximum(lost - 1 + _LEAST_SWING, 0)[:, None]
    # Skeletons disagree too much on posture to be fitted. These spreads, in degrees, are from studies of standing.
    back, head, tilt, level, forward, tuck, palms, toes = np.radians(_bounded(random, 8) * (2, 3, 1.2, 2, 3, 5, 9, 3.5))
    trunk[:, 0, : HEAD + 1, X] += back * np.array([-0.8, -0.4, 0.3, 1, 1.2, 0])
    trunk[:, 0, NECK : HEAD + 1, :2] += np.outer((0.6, 1), (head, tilt))
    trunk[:, 0, COLLAR, 1:] += np.outer(SIDES, (level, forward))
    trunk[:, 0, SHOULDER, Z] += SIDES * tuck
    trunk[:, 0, WRIST, Z] += SIDES * palms
    timing[..., TOE_OUT] += toes
    return own


def _hold_arms_clear(strides: Floats) -> None:
    """An arm may cross in front of the body or behind it, but not through the hip."""
    shoulders = parts_of(strides).trunk[:, :, SHOULDER]
    angles = np.einsum("pw,kwsa->pksa", _WAVES, shoulders)
    needed = _CLEAR + SIDES * angles[..., Y] - 0.35 * np.maximum(np.abs(angles[..., X]) - 0.3, 0)
    at_rest = 1.2 * _CLEAR + SIDES * shoulders[:, 0, :, Y]
    shoulders[:, 0, :, Y] -= SIDES * np.maximum(np.maximum(needed.max(axis=0), at_rest), 0)
