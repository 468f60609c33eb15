"""How much of each character's motion its library supplies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..animation.cast.casting import AgentCasting
from ..take.model import Take
from .findings import Findings
from .measuring import Measures

_TOO_LITTLE = 0.6


def library_shares(castings: Sequence[AgentCasting], measured: Mapping[int, Measures]) -> dict[str, float]:
    """Return the mean share of its rigs' locomotion that comes from captures, for each character with a library."""
    found = defaultdict(list)
    for agent, own in measured.items() if castings else ():
        if "from_library" in own:
            found[castings[agent].character.name].append(own["from_library"])
    return {name: round(float(np.mean(shares)), 3) for name, shares in found.items()}


def little_used(take: Take, shares: Mapping[str, float]) -> Findings:
    names, frames = [name for name, share in shares.items() if share < _TOO_LITTLE], take.shot.frame_range

    def describe(row: int) -> str:
        return (
            f"Only {shares[names[row]]:.0%} of the motion of '{names[row]}' comes from its library, and the built-in "
            "model supplies the rest. `vh inspect FOLDER` says what the library lacks."
        )

    return Findings(
        "library", np.full(len(names), -1), np.tile((frames[0], frames[0], frames[-1]), (len(names), 1)), describe
    )
