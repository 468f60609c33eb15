"""Fitting the spaces of walks and runs: strides aligned by phase, with speed regressed out, then principal components.

Every stride counts with its mirror image, so the mean is symmetrical and a person may favour either side.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import mannequin_rig
from ..animation.clips.retarget import Capture
from ..animation.locomotion.cycles import PHASES, PROGRESS
from ..animation.model.gait_examples import GaitExample, examples_in
from ..animation.model.gait_space import KINDS, GaitSpace, at_usual_vigour
from ..animation.model.gait_vector import (
    IMPORTANCE,
    LEAD,
    LOG_SECONDS,
    OFFSET,
    SIZE,
    TOE_OUT,
    WIDTH,
    mirrored,
    parts_of,
)
from ..base.arrays import Flags, Floats, Ints
from ..character.skeleton import ELBOW, HEAD, SHOULDER
from ..maths.rotations import X, Y
from .performers import performers_of

NUMBERS, _DRIFTS = (40, 72), 6  # of a walk, and of a run, which was recorded less and varies more
_FEWEST = 4  # takes of a kind
_ODD = 1.9  # times the median distance from the median stride: a skip, a limp, or arms that carry a box
_UNEVEN_LEGS = 0.3  # the part that is real of what a recording's two legs differ by; the rest is in finding contacts
_OF_THE_PERSON = 0.6  # likewise of the lean and the timing, which a skeleton's build sways too
_IN_A_STREET = 0.4  # of how far out the arms go, which a suit of markers and an empty studio add to
_AT_EASE = 0.6  # of runs, many of which are acted dashes
_WIDTHS = 1.05  # shoes cannot go as near as markers, so the narrowest steps are lost in playing
_SWINGS = 1.15  # the widest were left out as odd
_FREE_ARMS = 0.8  # of how elbows and the two arms differ; pockets and phones give the rest
_LARGER = 0.3
_SLOWEST = 0.55  # m/s; any slower is a start or a stop
_LAME = 0.25  # the log of one step's time over the other's
_STIFF = 0.04  # radians of swing


class Sample(NamedTuple):
    example: GaitExample
    take: int
    performer: int


def samples_in(captures: Sequence[Capture]) -> list[Sample]:
    """Return the steady strides of all captures that travel."""
    body, performers = mannequin_rig("average")[1].body, performers_of(captures).tolist()
    return [
        Sample(example, take, performers[take])
        for take, capture in enumerate(captures)
        if np.ptp(capture.hips[:, :2], axis=0).max() > capture.performer.leg_length
        for example in examples_in(capture, body)
        if example.speed > _SLOWEST
    ]


def fit_gait(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Return both spaces' arrays, or None without several takes each of walking and of running."""
    return gait_arrays(samples_in(captures))


def gait_arrays(samples: Sequence[Sample]) -> dict[str, Floats] | None:
    """Do as `fit_gait` does, from the strides."""
    arrays = dict[str, Floats]()
    for runs, kind in enumerate(KINDS):
        if (space := fit_space([sample for sample in samples if sample.example.runs == runs])) is None:
            return None
        arrays |= {f"{kind}_{name}": values for name, values in asdict(space).items()}
    return arrays


def ordinary(samples: Sequence[Sample]) -> list[Sample]:
    """Return those of some walks, or of some runs, that might be anybody's in a street."""
    strides = np.array([sample.example.motion for sample in samples])
    speeds = np.log([sample.example.speed for sample in samples])
    design = np.column_stack([np.ones(len(speeds)), speeds])
    kept = _is_even(strides)
    for _ in range(3):
        trend = np.linalg.lstsq(design[kept], (strides + mirrored(strides))[kept] / 2, rcond=None)[0]
        distances = np.linalg.norm((strides - design @ trend) * IMPORTANCE, axis=1)
        kept = _is_even(strides) & (distances < _ODD * np.median(distances[kept]))
    return [sample for sample, keep in zip(samples, kept) if keep]


def _is_even(strides: Floats) -> Flags:
    trunk, _, timing = parts_of(strides)
    swings = np.hypot(*trunk[:, 1:3, SHOULDER, 0].swapaxes(0, 1)).max(axis=1)
    return np.asarray((np.ptp(timing[..., LOG_SECONDS], axis=1) < _LAME) & (swings > _STIFF))


def fit_space(samples: Sequence[Sample]) -> GaitSpace | None:
    """Fit one space to walks alone or runs alone, if there are enough."""
    if len({sample.take for sample in samples}) < _FEWEST or not _is_even(_strides(samples)).any():
        return None
    samples, runs = ordinary(samples), samples[0].example.runs
    strides, speeds = _strides(samples), np.array([sample.example.speed for sample in samples])
    takes, performers = (np.unique(ids, return_inverse=True)[1] for ids in np.transpose([s[1:] for s in samples]))
    # One who was recorded often counts for more, but not in proportion.
    weights = 1 / (np.bincount(takes)[takes] * np.sqrt(_takes_by(performers, takes))[performers])
    weights /= weights.sum()
    logs = np.log(speeds) - weights @ np.log(speeds)
    usual, symmetrical = float(np.exp(weights @ np.log(speeds))), (strides + mirrored(strides)) / 2

    # Speed's effect is found within each performer, or else those who happen to be quick would pass for it.
    own = logs - _means(logs, performers, weights)[performers]
    own = own if weights @ own**2 > 0.1 * (weights @ logs**2) else logs
    by_speed = (weights * own) @ (symmetrical - weights @ symmetrical) / max(weights @ own**2, 1e-3)
    mean = weights @ symmetrical
    differences = strides - mean - np.outer(logs, by_speed)
    if not runs:
        differences = np.array([at_usual_vigour(each, speed, usual) for each, speed in zip(differences, speeds)])

    people = _means(differences, takes, weights)
    people, shares = np.concatenate([people, mirrored(people)]), np.tile(np.bincount(takes, weights), 2) / 2
    others = _exaggerations(mean)
    components = _components(np.vstack([people, others]), np.append(shares, np.ones(len(others))), NUMBERS[runs])
    limits = np.array([np.percentile(speeds, 2), usual, np.percentile(speeds, 98)])
    space = GaitSpace(limits, mean, by_speed, components, np.eye(len(components)), _drift(differences, takes))
    numbers = np.array([space.numbers_of(person) for person in _personal(people, runs)])
    variances, axes = np.linalg.eigh((numbers.T * shares) @ numbers)
    return GaitSpace(limits, mean, by_speed, components, axes * np.sqrt(variances.clip(0)) @ axes.T, space.drift)


def _strides(samples: Sequence[Sample]) -> Floats:
    return np.array([sample.example.motion for sample in samples])


def _exaggerations(mean: Floats) -> Floats:
    """Ways to differ that a dozen people may not show: the mean with one part larger or sooner, on one side or both."""
    trunk, feet, timing = parts_of(mean)
    sooner, rows = np.zeros(trunk.shape), []
    sooner[1::2], sooner[2::2] = trunk[2::2], -trunk[1::2]
    changes = [(0, (slice(1, None), *at), source) for at in np.ndindex(trunk.shape[1:]) for source in (trunk, sooner)]
    changes += [(0, (0, joint, X), trunk) for joint in (*SHOULDER, *ELBOW)]
    by_phase = np.gradient(feet, PHASES, axis=0) * np.abs(np.sin(np.pi * PHASES))[:, None, None] / np.pi
    changes += [(1, (slice(None), *at), by_phase) for at in np.ndindex(feet.shape[1:])]
    changes += [(1, (slice(None), *at), feet) for at in np.ndindex(feet.shape[1:]) if at[1] != PROGRESS]
    changes += [(2, at, np.full(timing.shape, 0.2)) for at in np.ndindex(2, TOE_OUT)]
    for part, at, source in changes:
        rows.append(np.zeros(SIZE))
        parts_of(rows[-1])[part][at] = _LARGER * source[at]
    return np.vstack([np.array(rows) + mirrored(np.array(rows)), np.array(rows) / 2]) / 2


def _takes_by(performers: Ints, takes: Ints) -> Ints:
    return np.bincount(performers[np.unique(takes, return_index=True)[1]])


def _means(values: Floats, groups: Ints, weights: Floats) -> Floats:
    members = (groups == np.arange(groups.max() + 1)[:, None]) * weights
    return np.asarray(members / members.sum(axis=1, keepdims=True) @ values)


def _components(rows: Floats, shares: Floats, count: int) -> Floats:
    """(count, SIZE) principal components, each a standard deviation long, with signs that repeat from run to run."""
    _, sizes, axes = np.linalg.svd(np.sqrt(shares)[:, None] * rows * IMPORTANCE, full_matrices=False)
    axes = axes[:count] * sizes[:count, None]
    return np.asarray(axes * np.sign(axes @ np.sin(np.arange(SIZE)))[:, None] / IMPORTANCE)


def _personal(people: Floats, runs: bool) -> Floats:
    """The part of their differences that is the people's, and not their skeletons' or their errands'."""
    uneven, whole = np.full(SIZE, _UNEVEN_LEGS), np.full(SIZE, _AT_EASE if runs else 1.0)
    parts_of(uneven).trunk[:, 1:OFFSET] = 1
    parts_of(uneven).trunk[1:, SHOULDER, X] = _FREE_ARMS
    trunk, _, timing = parts_of(whole)
    trunk[0, : HEAD + 1] *= _OF_THE_PERSON
    trunk[:, SHOULDER, Y] *= _IN_A_STREET
    trunk[1:, SHOULDER, X] *= _SWINGS
    trunk[0, ELBOW, X] *= _FREE_ARMS
    timing[:, :WIDTH] *= _OF_THE_PERSON
    timing[:, LEAD] *= _OF_THE_PERSON  # twice: it is also where the contact was found
    timing[:, WIDTH] *= _WIDTHS
    return whole * (people - (1 - uneven) * (people - mirrored(people)) / 2)


def _drift(differences: Floats, takes: Ints) -> Floats:
    counts, ones = np.bincount(takes)[takes], np.ones(len(takes))
    own = (differences - _means(differences, takes, ones)[takes]) * np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
    trunks = np.zeros(own.shape)
    parts_of(trunks).trunk[:, :OFFSET] = parts_of(own).trunk[:, :OFFSET]
    shares = np.tile(counts > 1, 2) / max(2 * np.count_nonzero(counts > 1), 1)
    return parts_of(_components(np.concatenate([trunks, mirrored(trunks)]), shares, _DRIFTS)).trunk
