"""Sorting agents by where they are, so that each part of a behaviour is called once for all who are at it."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Ints

_FEW = 5


def rows_by_value(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each value that occurs, which must not be negative, and its rows in order."""
    counts = np.bincount(values)
    found = counts.nonzero()[0].tolist()
    if len(found) == 1:
        yield found[0], np.arange(len(values))
        return
    if len(found) <= _FEW:
        yield from [(value, (values == value).nonzero()[0]) for value in found]
        return
    # A stable sort of small integers is a radix sort, which costs the same however many values there are.
    order, first = values.astype(np.min_scalar_type(len(counts))).argsort(kind="stable"), 0
    for value in found:
        yield value, order[first : (first := first + counts[value])]
