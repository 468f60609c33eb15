"""Comparing users' names, and finding one that is free."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any


def fold(name: str) -> str:
    """Return the form in which names are compared."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def without_number(name: str) -> str:
    """Return a name without the suffix that Blender gives a copy, as in Gate.001."""
    return re.sub(r"\.\d{3,}$", "", name)


def unused_name(name: str, others: Iterable[Any]) -> str:
    """Return the name, with a number after it if one of `others` has that `name`."""
    taken = {fold(other.name) for other in others}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(name for name in names if fold(name) not in taken)
