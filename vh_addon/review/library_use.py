"""How much of each character's motion its library supplies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..animation.cast.casting import AgentCasting
from .measuring import Measures

_TOO_LITTLE = 0.6


def library_shares(castings: Sequence[AgentCasting], measured: Mapping[int, Measures]) -> dict[str, float]:
    """Return the mean share of its rigs' locomotion that comes from captures, for each character with a library."""
    found = defaultdict(list)
    for agent, own in measured.items() if castings else ():
        if "from_library" in own:
            found[castings[agent].character.name].append(own["from_library"])
    return {name: round(float(np.mean(shares)), 3) for name, shares in found.items()}


def library_notices(shares: Mapping[str, float]) -> list[str]:
    """Name the characters whose libraries supply little."""
    return [
        f"Only {share:.0%} of the motion of '{name}' comes from its library. The built-in model supplies the rest, and "
        "always takes stairs and steep slopes. `vh inspect FOLDER` says what the library lacks."
        for name, share in shares.items()
        if share < _TOO_LITTLE
    ]
