"""Which character plays each agent. The simulation needs it to time clips, and the pose pass to dress them."""

import numpy as np

from ...base.arrays import Floats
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
