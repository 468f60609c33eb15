"""The lines that agents walk along."""

import numpy as np

from ..base.arrays import Ints
from ..take.model import Take
from .colours import Colouring
from .meshes import DrawnMesh, lines

_MOST_LINES = 150_000
_LEAST_STEPS = 5  # to a line
_LIFT = 0.05


def routes(take: Take, agents: Ints, colouring: Colouring, opacity: float) -> DrawnMesh:
    """Over the whole shot. Each stretch has the colour that its agent has there."""
    last = take.step_of(take.shot.frame_range[-1])
    steps = np.append(np.arange(0, last, max(_LEAST_STEPS, last * len(agents) // _MOST_LINES)), last)
    ends, keys = [np.empty((0, 2, 3), np.float32)], [agents[:0]]
    for start, end in zip(steps[:-1].tolist(), steps[1:].tolist()):
        there = agents[take.present[start : end + 1, agents].all(axis=0)]
        ends.append(np.stack([take.positions[start, there], take.positions[end, there]], axis=1))
        keys.append(colouring.keys(start, there))
    colours = colouring.palette * np.array([1, 1, 1, opacity])
    return lines(np.concatenate(ends) + np.array([0, 0, _LIFT]), colours[np.concatenate(keys)])
