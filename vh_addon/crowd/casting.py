"""Which character plays each agent. The simulation needs it to time clips, and the pose pass to dress them."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..draws import draw
from ..shot.model import Character, Shot

Option = TypeVar("Option", bound=Hashable)

_NEIGHBOURS, _NEIGHBOURHOOD = 4, 3.0  # how many, and within how many metres on the first frame
_TWIN_COST = 1.5  # how many agents' worth of error in the weights it is worth to part two twins


def choose_characters(shot: Shot, starts: Floats) -> list[Character]:
    """Each depends only on those before it, so adding an agent recasts nobody."""
    chosen: list[Character] = []
    for group in shot.groups:
        weights, tally, numbers = dict(group.cast), Counter[Hashable](), np.arange(group.count)
        if len(weights) == 1:
            chosen += [*weights] * group.count
            continue
        lucks = [draw(shot.seed, group.name, f"character {option}", numbers) for option in range(len(weights))]
        for luck in np.transpose(lucks).tolist():
            beside = [chosen[other] for other in neighbours(starts, len(chosen))]
            chosen.append(pick_option(weights, tally, beside, luck))
    return chosen


def neighbours(starts: Floats, agent: int) -> Ints:
    """The nearest of those before it."""
    apart = np.linalg.norm(starts[:agent] - starts[agent], axis=1)
    near = np.flatnonzero(apart < _NEIGHBOURHOOD)
    return near[np.argsort(apart[near], kind="stable")[:_NEIGHBOURS]]


def pick_option(
    weights: Mapping[Option, float], tally: Counter[Hashable], beside: list[Option], luck: list[float]
) -> Option:
    """The option that is most behind its share so far, unless the nearest neighbours have it."""
    due = (tally.total() + 1) / (sum(weights.values()) or 1)
    scores = {}
    for (option, weight), chance in zip(weights.items(), luck):
        twins = sum(0.6**rank for rank, other in enumerate(beside) if other == option)
        scores[option] = due * weight - tally[option] + chance - _TWIN_COST * twins if weight else -np.inf
    chosen = max(scores, key=scores.__getitem__)
    tally[chosen] += 1
    return chosen
