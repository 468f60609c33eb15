"""Sorting agents by where they are, so that each part of a behaviour is called once for all who are at it."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Ints


def rows_by_value(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Each value that occurs, which must not be negative, and its rows in order."""
    if len(values) == 1:
        yield int(values[0]), np.zeros(1, np.int64)
        return
    for value in np.bincount(values).nonzero()[0].tolist():
        yield value, (values == value).nonzero()[0]
