"""Names for the kinds of array that stages pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def for_kernel(values: Floats) -> Floats:
    """Return float64 values, in order and writable: numba compiles a kernel again for every other kind of array."""
    values = np.ascontiguousarray(values, np.float64)
    return values if values.flags.writeable else values.copy()


def read_only(array: NDArray[Any], kind: type) -> NDArray[Any]:
    """Return one type for a kernel, whether the take is in memory or on disk, without copying it."""
    view: NDArray[Any] = np.ascontiguousarray(array, kind).view()
    view.flags.writeable = False
    return view


def rows_of(agents: Ints) -> Ints | slice:
    """Return an index for these sorted agents: a slice, which is many times faster, if they are consecutive."""
    return slice(agents[0], agents[-1] + 1) if len(agents) > 1 and agents[-1] - agents[0] == len(agents) - 1 else agents
