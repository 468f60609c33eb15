"""One person's walk and run: a point in each of the model's spaces, and a drift about it."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import COLLAR, ELBOW, HEAD, NECK, SHOULDER, SIDES, WRIST
from ...maths.rotations import X, Y, Z
from ..locomotion.cycles import PHASES
from .gait_space import GaitSpace, gait_spaces
from .gait_styles import adjust, adjustment_for
from .gait_vector import OFFSET, SIZE, TOE_OUT, WIDTH, GaitParts, parts_of, waves_at

_STEPS = 127  # after which the drift comes round again, on the other foot
_MOST = 2.0  # standard deviations
_AMONG_COPIES = 0.3  # how much those who were fitted to one clip differ, beside strangers
_LEAST_SWING = 0.25  # of the mean person's
_CLEAR = np.radians([[6.0], [11.0]])  # how far out the upper arms stay as they pass the body, walking and running
_STRATA = np.sqrt([2, 3, 7, 11, 19])  # not the golden ratio, by which styles are drawn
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
    fitted: FittedGait | None = None  # in place of the style, age and build
    place: tuple[float, int] | None = None  # a number in [0, 1) for its group, and its own there: see `_spread_out`


MEAN_WALKER = Walker()


class GaitTraits(NamedTuple):
    """How a person differs from the mean. Arrays of `own` and `asked` have a row for the walk and for the run."""

    own: GaitParts  # by chance
    asked: GaitParts  # by style, age, build or example
    drift: Floats  # (steps, ways): weights of the walk's `drift`
    wander: Floats  # (steps, 2): of the log of each step's time, and of its metres to the left


def traits_of(walker: Walker, runs: bool = True) -> GaitTraits:
    """Return what sets a person's walk apart, and their run too if it `runs`."""
    spaces, (means, ways) = gait_spaces(), _ways_to_differ(gait_spaces())
    own, noise, side = np.zeros((2, SIZE)), np.zeros((_STEPS, len(spaces[0].drift) + 2)), 0
    if walker.seed is not None:
        random = np.random.default_rng(int(walker.seed * 2**53))
        draws = [_bounded(random.standard_normal(len(each))) for each in ways]
        if walker.place:
            draws[0][: len(_STRATA)] = _bounded(_spread_out(*walker.place))
        own = _drawn(draws, means, ways, runs)
        side, noise = int(random.integers(2)), _bounded(random.standard_normal(noise.shape))
    if fitted := walker.fitted:
        asked = fitted.postures + [numbers @ space.components for numbers, space in zip(fitted.numbers, spaces)]
        own *= _AMONG_COPIES
    else:
        years = None if walker.age is None else round(walker.age)
        gains, shifts, unevenness = _adjusted(walker.style, years, walker.bulk, walker.feminine, side)
        asked, own, noise = means * (gains - 1) + shifts, own * gains, noise * max(1 + unevenness, 0)
    if walker.seed is not None and not fitted:
        parts_of(own).trunk[:, 0, SHOULDER, Y] -= SIDES * _lacking_room(means + asked + own)
    noise[1:] = 0.85 * noise[1:] + 0.5 * noise[:-1]  # one step takes a little after the last
    return GaitTraits(parts_of(own), parts_of(asked), noise[:, 2:], noise[:, :2] * _WANDER)


@lru_cache(maxsize=1024)
def _adjusted(style: str, age: int | None, bulk: float, feminine: float, side: int) -> tuple[Floats, Floats, float]:
    """What each number of a stride is multiplied by, what is then added, and the change in unevenness."""
    by, strides = adjustment_for(style, age, bulk, feminine), np.outer((0.0, 1.0), np.ones(SIZE))
    adjust(strides, by, side)
    return strides[1] - strides[0], strides[0], by.unevenness


def _bounded(draws: Floats) -> Floats:
    """Still nearly standard normal, but with no freaks."""
    return _MOST * np.tanh(1.25 * draws / _MOST)


def _spread_out(group: float, number: int) -> Floats:
    """Normal draws for what shows most, by irrational steps, so that even a few people cover the range evenly."""
    shares = (1000 * group + number) * _STRATA % 1
    return np.array([NormalDist().inv_cdf(share) for share in shares.clip(1e-4, 1 - 1e-4).tolist()])


def _what_shows_first(ways: Floats, mean: Floats) -> Floats:
    """The same (ways, SIZE) spread, turned so that its first few rows hold all of each of these measures."""
    (trunk, _, timing), usual = parts_of(ways), parts_of(mean).trunk
    swings = (trunk[:, 1:3, SHOULDER, X] * usual[1:3, SHOULDER, X]).sum(axis=1)
    elbows, bob = trunk[:, 0, ELBOW, X].sum(axis=1), trunk[:, 3:5, OFFSET, Z] @ usual[3:5, OFFSET, Z]
    measures = np.column_stack([timing[..., WIDTH].sum(axis=1), swings @ SIDES, swings.sum(axis=1), elbows, bob])
    axes, sizes = np.linalg.qr(measures, "complete")
    axes[:, : len(_STRATA)] *= np.copysign(1, sizes.diagonal())
    return np.asarray(axes.T @ ways)


@lru_cache(maxsize=1)
def _ways_to_differ(spaces: tuple[GaitSpace, ...]) -> tuple[Floats, list[Floats]]:
    """The mean walk and run; and for each, and then for the posture of both, (ways, SIZE) standard deviations."""
    # Skeletons disagree too much on posture for it to be fitted. These degrees are from studies of standing.
    postures = np.zeros((8, SIZE))
    (back, head, tilt, level, forward, tuck, palms, _), timing = (
        parts_of(postures).trunk[:, 0],
        parts_of(postures).timing,
    )
    back[: HEAD + 1, X] = -1.6, -0.8, 0.6, 2, 2.4, 0
    head[NECK : HEAD + 1, X], tilt[NECK : HEAD + 1, Y] = (1.8, 3), (0.7, 1.2)
    level[COLLAR, Y], forward[COLLAR, Z], tuck[SHOULDER, Z], palms[WRIST, Z] = np.outer((2, 3, 5, 9), SIDES)
    timing[-1, :, TOE_OUT] = 3.5
    walks, runs = (space.spread @ space.components for space in spaces)
    ways = [_what_shows_first(walks, spaces[0].mean), runs, np.radians(postures)]
    return np.array([space.mean for space in spaces]), ways


def _drawn(draws: list[Floats], means: Floats, ways: list[Floats], runs: bool) -> Floats:
    own = np.tile(draws[2] @ ways[2], (2, 1))
    for kind in range(1 + runs):
        own[kind] += draws[kind] @ ways[kind]
    trunk, swing = parts_of(own).trunk, parts_of(means).trunk[:, 1:3, SHOULDER, X]
    # An arm may hang nearly still, but never swings with its own leg.
    lost = -(trunk[:, 1:3, SHOULDER, X] * swing).sum(axis=1) / np.square(swing).sum(axis=1)
    trunk[:, 1:3, SHOULDER, X] += swing * np.maximum(lost - 1 + _LEAST_SWING, 0)[:, None]
    return own


def _lacking_room(strides: Floats) -> Floats:
    """How much further out each arm must be carried. It may cross in front of the body or behind, but not the hip."""
    shoulders = parts_of(strides).trunk[:, :, SHOULDER]
    angles = (_WAVES @ shoulders.reshape(2, -1, 6)).reshape(2, -1, 2, 3)
    passing = SIDES * angles[..., Y] - 0.35 * np.maximum(np.abs(angles[..., X]) - 0.3, 0)
    return np.maximum(_CLEAR + np.maximum(passing.max(axis=1), 0.2 * _CLEAR + SIDES * shoulders[:, 0, :, Y]), 0)
