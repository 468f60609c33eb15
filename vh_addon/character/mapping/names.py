"""What bones' names suggest. They only settle what the shape leaves open."""

import re

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EXTRAS = frozenset(
    {"skirt", "dress", "coat", "cape", "cloak", "sleeve", "hair", "tail", "wing", "ik", "pole", "twist", "roll"}
)


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


def side_of(name: str) -> int:
    """1 for left, -1 for right, or 0."""
    words = _words(name)
    return bool(words & {"l", "left"}) - bool(words & {"r", "right"})


def sounds_extra(name: str) -> bool:
    """Whether it is named like clothing, hair or a helper."""
    return bool(_words(name) & _EXTRAS)
