"""Each person's style of walking and age. Spawning draws their speed from these, and casting draws the same again."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw, draw_one, lerp_span
from ...shot.gaits import STYLES, USUAL
from ...shot.model import Character, Clip, Group, Shot
from .character_choice import choose_characters

_GOLDEN = (5**0.5 - 1) / 2
# Authored: years, and the share of a young adult's speed.
_YEARS = (2, 4, 7, 10, 15, 50, 60, 70, 80, 90, 100)
_SHARES = (0.55, 0.72, 0.85, 0.93, 1, 1, 0.95, 0.86, 0.73, 0.58, 0.45)
_STAND_FOR_AN_AGE = ("old", "child")


class DrawnGaits(NamedTuple):
    styles: list[str]  # each one of STYLES
    ages: Floats  # years; NaN where the group gives none
    clip: Clip | None  # that their gaits are fitted to; its capture is in `Humanoid.gait_captures`


def draw_gaits(group: Group, character: Character, seed: int, numbers: Ints) -> DrawnGaits:
    """Draw for these members of a group, by their numbers in it, as played by one character."""
    gait = group.gait or character.gait
    weights = dict(gait.styles if gait and gait.styles else ((USUAL, 1.0),))
    names, ends = list(weights), np.cumsum(list(weights.values()))
    # Steps of the golden ratio keep even a few people to the weights, and nobody depends on how many there are.
    spread = (draw_one(seed, group.seed_name, "gait style", 0) + _GOLDEN * np.asarray(numbers)) % 1
    styles = [names[index] for index in np.searchsorted(ends[:-1], spread * ends[-1], "right").tolist()]
    ages = lerp_span(group.age or (np.nan, np.nan), draw(seed, group.seed_name, "age", numbers))
    return DrawnGaits(styles, ages, gait.clip if gait else None)


def paces_differ(shot: Shot) -> bool:
    """Whether somebody's speed depends on which character plays them."""
    paced = (group for group in shot.groups if group.speed_follows_gait and not group.gait)
    return any(len({character.gait for character, _ in group.cast}) > 1 for group in paced)


def usual_speeds(shot: Shot, starts: Floats, leaders: Ints) -> Floats:
    """Draw everyone's speed in m/s. `starts` is (agents, 3) metres, and `leaders` the first of each one's party."""
    characters = choose_characters(shot, starts) if paces_differ(shot) else None
    speeds, first = np.empty(len(leaders)), 0
    for group in shot.groups:
        members, own = np.arange(group.count), speeds[first : first + group.count]
        parties = leaders[first : first + group.count] - first
        hurry = draw(shot.seed, group.seed_name, "speed", members)[parties]
        own[:] = lerp_span(group.speed, hurry)
        if group.speed_follows_gait:
            for character, _ in group.cast:
                played = members[[characters[first + n] == character for n in members]] if characters else members
                own[played] = _paces(draw_gaits(group, character, shot.seed, played), hurry[played])
            np.minimum.at(own, parties, own.copy())  # a party waits for its slowest
            own[:] = own[parties]
        first += group.count
    return speeds


def _paces(gaits: DrawnGaits, hurry: Floats) -> Floats:
    """An age takes the place of a style that stands for one, or it would count twice."""
    is_aged = ~np.isnan(gaits.ages)
    styles = [USUAL if aged and style in _STAND_FOR_AN_AGE else style for style, aged in zip(gaits.styles, is_aged)]
    slowest, fastest = np.array([STYLES[style].speed for style in styles]).reshape(-1, 2).T
    return (slowest + (fastest - slowest) * hurry) * np.where(is_aged, np.interp(gaits.ages, _YEARS, _SHARES), 1)
