"""Which character plays each agent. The simulation needs it to time clips, and the pose pass to dress them."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw
from ...shot.model import Character, Shot
from .variety import distribute, neighbours


def choose_characters(shot: Shot, starts: Floats) -> list[Character]:
    """Choose each agent's character from (agents, 3) starts in metres. Adding an agent recasts none before it."""
    characters, near, chosen, first = shot.characters, neighbours(starts), np.full(len(starts), -1), 0
    for group in shot.groups:
        if group.count:
            cast, numbers = dict(group.cast), np.arange(group.count)
            options = np.array([characters.index(character) for character in cast])
            draws = [draw(shot.seed, group.seed_name, f"character {option}", numbers) for option in range(len(cast))]
            distribute(first + numbers, options, np.array([*cast.values()], float), np.stack(draws, 1), near, chosen)
            first += group.count
    return [characters[number] for number in chosen.tolist()]


def choose_builds(shot: Shot, starts: Floats, characters: Sequence[Character], counts: Sequence[int]) -> Ints:
    """Choose, as casting does, one of each agent's `counts` builds of its character; or -1, if it has none."""
    near, chosen, first = neighbours(starts), np.full(len(starts), -1), 0
    kinds, builds = np.array([id(character) for character in characters]), chosen.copy()
    offsets = dict.fromkeys(kinds.tolist(), 0)
    for number, kind in enumerate(offsets):
        offsets[kind] = number * max(counts)  # so that the builds of two characters are never taken for twins
    for group in shot.groups:
        for kind in dict.fromkeys(kinds[first : first + group.count].tolist()):
            numbers = np.flatnonzero(kinds[first : first + group.count] == kind)
            if count := counts[first + numbers[0]]:
                draws = np.stack([draw(shot.seed, group.seed_name, f"build {n}", numbers) for n in range(count)], 1)
                distribute(first + numbers, offsets[kind] + np.arange(count), np.ones(count), draws, near, chosen)
                builds[first + numbers] = chosen[first + numbers] - offsets[kind]
        first += group.count
    return builds
