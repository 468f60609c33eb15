"""Arrays of statuses, with one for each agent."""

import numpy as np

from ..base.arrays import Flags, Ints


def every(agents: Ints, status: int) -> Ints:
    """Return an (agents,) array of this status."""
    return np.full(len(agents), status, np.int8)


def done_where(flags: Flags) -> Ints:
    """Return DONE where the flags are set, and else RUNNING."""
    return flags.astype(np.int8)
