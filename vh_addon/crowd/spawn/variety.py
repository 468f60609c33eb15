"""Sharing things out so that neighbours differ. Each agent heeds only those before it, so adding one changes nobody."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import kernel

_NEIGHBOURS, _NEIGHBOURHOOD = 4, 3.0  # how many, and within how many metres on the first frame
_MOST_TRIED = 96  # in one square, latest first; more are there only if they appear one after another
_TWIN_COST = 1.5  # how many agents' worth of error in the weights it is worth to part two twins
_PHASES = 8


def neighbours(starts: Floats) -> Ints:
    """Find the (agents, 4) nearest of those before each, nearest first, then -1. `starts` is (agents, 3) metres."""
    x, y = np.floor(np.nan_to_num(starts[:, :2]) / _NEIGHBOURHOOD).astype(np.int64).T
    names, squares = np.unique((x << 32) + y, return_inverse=True)
    wanted = names[:, None] + [(across << 32) + along for across in (-1, 0, 1) for along in (-1, 0, 1)]
    around = np.searchsorted(names, wanted).clip(0, len(names) - 1)
    around[names[around] != wanted] = len(names)
    found, latest, before = np.full((len(x), _NEIGHBOURS), -1), np.full(len(names) + 1, -1), np.full(len(x), -1)
    gaps = np.full(found.shape, _NEIGHBOURHOOD**2)
    _find_nearest(np.array(starts, np.float64, order="C"), squares, around, latest, before, gaps, found)
    return found


@kernel
def _find_nearest(
    starts: Floats, squares: Ints, around: Ints, latest: Ints, before: Ints, gaps: Floats, found: Ints
) -> None:
    for agent in range(len(starts)):
        for side in range(around.shape[1]):
            other, tried = latest[around[squares[agent], side]], 0
            while other >= 0 and tried < _MOST_TRIED:
                gap, rank = 0.0, _NEIGHBOURS
                for axis in range(3):
                    gap += (starts[other, axis] - starts[agent, axis]) * (starts[other, axis] - starts[agent, axis])
                while rank > 0 and gap < gaps[agent, rank - 1]:
                    rank -= 1
                    if rank + 1 < _NEIGHBOURS:
                        gaps[agent, rank + 1], found[agent, rank + 1] = gaps[agent, rank], found[agent, rank]
                    gaps[agent, rank], found[agent, rank] = gap, other
                other, tried = before[other], tried + 1
        before[agent], latest[squares[agent]] = latest[squares[agent]], agent


@kernel
def distribute(agents: Ints, options: Ints, weights: Floats, variation: Floats, near: Ints, chosen: Ints) -> None:
    """Write to `chosen` for each the option that is most behind its share, unless its nearest neighbours have it.

    `options` and `weights` are alike for all; `variation` is (agents, options). `near` and `chosen` are for everyone.
    """
    tally, total = np.zeros(len(options)), 0.0
    for option in range(len(options)):
        total += weights[option]
    for row in range(len(agents)):
        best, most = 0, -np.inf
        for option in range(len(options)):
            score, cost = (row + 1) / total * weights[option] - tally[option] + variation[row, option], _TWIN_COST
            for rank in range(_NEIGHBOURS):
                other = near[agents[row], rank]
                if other >= 0 and chosen[other] == options[option]:
                    score -= cost
                cost *= 0.6
            if weights[option] > 0 and score > most:
                best, most = option, score
        tally[best] += 1
        chosen[agents[row]] = options[best]


@kernel
def spread_phases(kinds: Ints, near: Ints, phases: Floats) -> None:
    """Move each phase, 0 to 1, in place by the eighths that take it furthest from its `neighbours` of the same kind."""
    for agent in range(len(kinds)):
        first, most = phases[agent], -1.0
        for eighth in range(_PHASES):
            own, least = (first + eighth / _PHASES) % 1, 1.0
            for rank in range(_NEIGHBOURS):
                other = near[agent, rank]
                if other >= 0 and kinds[other] == kinds[agent]:
                    least = min(least, abs((own - phases[other] + 0.5) % 1 - 0.5))
            if least > most:
                phases[agent], most = own, least
