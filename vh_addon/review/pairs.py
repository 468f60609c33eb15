"""Who is too near whom."""

import math

import numpy as np

from ..base.arrays import Floats, Ints
from ..jit.kernel import kernel
from ..take.model import Take
from .findings import last_step

_SAME_LEVEL = 1.0
_MOST_LOOKED_AT = 64  # in one square, so that a heap of people costs no more than a crowd


@kernel
def _nearest(position: Floats, kinds: Ints, reaches: Floats, side: float, others: Ints, fractions: Floats) -> None:
    """For each agent, the earlier one that is furthest within the reach for their kinds, and at what fraction of it.

    A kind of -1 is left out. With no `reaches`, only those of one kind pair, within half of `side`.
    """
    size = 64
    while size < 2 * len(kinds):
        size *= 2
    heads, chain = np.full(size, -1, np.int32), np.empty(len(kinds), np.int32)
    for agent in range(len(kinds)):
        others[agent], fractions[agent], kind = -1, 1.0, kinds[agent]
        if kind < 0:
            continue
        x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
        column, row = math.floor(x / side - 0.5), math.floor(y / side - 0.5)
        for square in range(4):
            other, looked = heads[column + square % 2 + (row + square // 2) * 1021 & size - 1], 0
            while other >= 0 and looked < _MOST_LOOKED_AT:
                reach = reaches[kind, kinds[other]] if len(reaches) else side / 2 * (kind == kinds[other])
                apart = math.sqrt((position[other, 0] - x) ** 2 + (position[other, 1] - y) ** 2)
                if apart < fractions[agent] * reach and abs(position[other, 2] - z) < _SAME_LEVEL:
                    others[agent], fractions[agent] = other, apart / reach
                other, looked = chain[other], looked + 1
        own = math.floor(x / side) + math.floor(y / side) * 1021 & size - 1
        chain[agent], heads[own] = heads[own], agent


def near_pairs(take: Take, kinds: Ints, reach: Floats | float, every: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Rows of (step, agent, earlier agent, fraction of the reach between them), on every so many steps.

    `reach` is a table by kind, or one distance for those of the same kind.
    """
    table, side = np.zeros((0, 0)) if isinstance(reach, float) else reach, 2 * float(np.max(reach)) + 1e-6
    others, fractions, kinds = np.empty(len(kinds), np.int64), np.empty(len(kinds)), kinds.astype(np.int32)
    found = []
    for step in range(0, last_step(take) + 1, every):
        position = np.ascontiguousarray(take.positions[step], np.float32)
        _nearest(position, np.where(take.present[step], kinds, np.int32(-1)), table, side, others, fractions)
        agents = np.flatnonzero(others >= 0)
        found.append((np.full(len(agents), step), agents, others[agents], fractions[agents]))
    steps, agents, others, fractions = map(np.concatenate, zip(*found))
    return steps, agents, others, fractions
