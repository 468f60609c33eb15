"""Comparing users' names, and finding one that is free."""

import itertools
import unicodedata
from collections.abc import Iterable
from typing import Any


def fold(name: str) -> str:
    """The form in which names are compared."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def unused_name(name: str, others: Iterable[Any]) -> str:
    taken = {fold(other.name) for other in others}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(name for name in names if fold(name) not in taken)
