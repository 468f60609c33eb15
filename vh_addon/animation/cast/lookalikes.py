"""Parting those who would pass for copies: side by side, dressed alike, of one height, and in step."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.spawn.variety import neighbours

BESIDE = 2.0  # metres
IN_STEP = 0.07  # of a stride, or of a stance's loop
SAME_HEIGHT = 0.04
_SHIFTS = np.arange(16) / 16
_ROUNDS = 4  # a new phase may suit those before, and not one who comes after


def dephase_lookalikes(starts: Floats, looks: Ints, scales: Floats, phases: Floats) -> None:
    """Change the phase of each who doubles an earlier agent, and of nobody else.

    In a packed crowd a look-alike is seldom among the few nearest, so each look is searched by itself.
    """
    starts = np.nan_to_num(starts.astype(np.float64))
    apart = np.ptp(starts[:, 0]) + 10 * BESIDE
    near = neighbours(starts + np.outer(looks * apart, (1, 0, 0)))
    agents = np.flatnonzero(near[:, 0] >= 0)
    near = near[agents]
    alike = (near >= 0) & (np.linalg.norm(starts[near, :2] - starts[agents, None, :2], axis=2) < BESIDE)
    alike &= np.abs(scales[agents, None] / scales[near] - 1) < SAME_HEIGHT

    def room(rows: Ints | slice, shifts: Floats) -> Floats:
        own = phases[agents[rows], None, None] + shifts[:, None]
        gaps = np.abs((own - phases[near[rows]][:, None] + 0.5) % 1 - 0.5)
        return np.asarray(np.where(alike[rows][:, None], gaps, 1).min(axis=2))

    for _ in range(_ROUNDS):
        if not len(rows := np.flatnonzero(room(slice(None), _SHIFTS[:1])[:, 0] <= IN_STEP)):
            break
        phases[agents[rows]] = (phases[agents[rows]] + _SHIFTS[room(rows, _SHIFTS).argmax(axis=1)]) % 1
