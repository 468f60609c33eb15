"""How a person's moves gather and lose speed."""

import numpy as np

from ...base.arrays import Floats
from ...jit.kernel import inline, kernel


@inline
def eased(done: float) -> float:
    """From 0 to 1, with neither speed nor acceleration at the ends. Slowing down takes longer than speeding up."""
    return done**3 * (20 + done * (-45 + done * (36 - 10 * done)))


@kernel
def sum_of_moves(timing: Floats, changes: Floats, times: Floats) -> Floats:
    """Return the (times, n) sum of (moves, n) eased changes, each with a start and seconds. `times` must rise."""
    out, ended = np.zeros((len(times), changes.shape[1])), np.zeros((len(times) + 1, changes.shape[1]))
    for move in range(len(timing)):
        start, seconds = timing[move, 0], timing[move, 1]
        frame, stop = 0, len(times)
        while frame < stop:
            middle = (frame + stop) // 2
            frame, stop = (middle + 1, stop) if times[middle] < start else (frame, middle)
        while frame < len(times) and times[frame] < start + seconds:
            way = eased((times[frame] - start) / seconds)
            for column in range(changes.shape[1]):
                out[frame, column] += way * changes[move, column]
            frame += 1
        for column in range(changes.shape[1]):
            ended[frame, column] += changes[move, column]
    for frame in range(len(times)):
        for column in range(changes.shape[1]):
            ended[frame + 1, column] += ended[frame, column]
            out[frame, column] += ended[frame, column]
    return out
