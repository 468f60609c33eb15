"""How an operation went for each agent, on one step."""

import numpy as np

from ..base.arrays import Flags, Ints

RUNNING, DONE, FAILED = range(3)


def every(agents: Ints, status: int) -> Ints:
    return np.full(len(agents), status, np.int8)


def done_where(flags: Flags) -> Ints:
    return flags.astype(np.int8)
