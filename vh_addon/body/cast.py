"""Who plays each agent: the body, its size, its clips and its manner, chosen so that neighbours differ."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from ..arrays import Ints
from ..crowd.state import STEP
from ..crowd.take import Take
from ..draws import draw
from ..shot.model import Character, Span
from .actors import Actor, Person, height_of
from .clips.repertoire import PLAYED_ROLES, Entry
from .creature import Loop
from .gait import Manner

Option = TypeVar("Option", bound=Hashable)

_NEIGHBOURS, _NEIGHBOURHOOD = 4, 3.0  # how many, and within how many metres on the first frame
_TEMPOS = (0.97, 1.05)
_TWIN_COST = 1.5  # how many agents' worth of error in the weights it is worth to part two twins


@dataclass(frozen=True, eq=False)
class Player:
    """One way to play a character. The mannequin has one for each build."""

    actor: Actor
    heights: Span | None  # None: the actor's own


@dataclass(frozen=True)
class Role:
    character: Character
    player: Player
    clips: tuple[Entry | Loop, ...]
    manner: Manner


def luck_of(take: Take, agent: int, purpose: str) -> float:
    group = take.shot.groups[take.groups[agent]]
    return float(draw(take.shot.seed, group.name, purpose, take.numbers[agent : agent + 1])[0])


def cast(take: Take, players: Mapping[Character, Sequence[Player]]) -> list[Role]:
    """One role for each agent. Each depends only on those before it, so adding an agent recasts nobody."""
    roles: list[Role] = []
    tallies: defaultdict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for agent in range(len(take.groups)):
        roles.append(_cast_one(take, agent, players, [roles[other] for other in _neighbours(take, agent)], tallies))
    return roles


def _cast_one(
    take: Take,
    agent: int,
    players: Mapping[Character, Sequence[Player]],
    near: list[Role],
    tallies: defaultdict[Hashable, Counter[Hashable]],
) -> Role:
    group, luck = take.shot.groups[take.groups[agent]], partial(luck_of, take, agent)

    def pick(purpose: str, weights: Mapping[Option, float], beside: list[Option]) -> Option:
        chances = [luck(f"{purpose} {number}") for number in range(len(weights))]
        return _pick(weights, tallies[group.name, *weights], beside, chances)

    character = pick("character", dict(group.cast), [other.character for other in near])
    player = pick("build", dict.fromkeys(players[character], 1.0), [other.player for other in near])
    twins, own_height = [other for other in near if other.player is player], height_of(player.actor)
    shortest, tallest = group.height or player.heights or (own_height, own_height)
    scale = (shortest + (tallest - shortest) * luck("height")) / own_height
    speed = float(np.hypot(*np.diff(take.positions[::10, agent, :2], axis=0).T).max()) / (10 * STEP)
    clips = []
    for role in PLAYED_ROLES:
        if options := _choices(player.actor, role, speed / scale**0.5):
            weights = {option: option.clip.weight for option in options}
            clips.append(pick(role, weights, [clip for twin in twins for clip in twin.clips]))

    # Those who still share a body and clips get the phases and tempos that are furthest apart.
    taken = [twin.manner.luck for twin in twins if twin.clips == tuple(clips)]
    phases = (luck("gait") + np.arange(8) / 8) % 1
    phase = float(max(phases, key=lambda own: min((abs((own - used + 0.5) % 1 - 0.5) for used in taken), default=0)))
    tempo = _TEMPOS[0] + (_TEMPOS[1] - _TEMPOS[0]) * (phase * 3 % 1)
    stoop = 0.0 if clips else 0.06 * luck("stoop") - 0.02
    return Role(character, player, tuple(clips), Manner(scale, tempo, stoop, phase))


def _choices(actor: Actor, role: str, speed: float) -> Sequence[Entry | Loop]:
    if isinstance(actor, Person):
        return actor.repertoire.choices(role, speed)
    return [loop for loop in actor.loops if loop.clip.role == role]


def _neighbours(take: Take, agent: int) -> Ints:
    apart = np.linalg.norm(take.positions[0, :agent] - take.positions[0, agent], axis=1)
    near = np.flatnonzero(apart < _NEIGHBOURHOOD)
    return near[np.argsort(apart[near], kind="stable")[:_NEIGHBOURS]]


def _pick(weights: Mapping[Option, float], tally: Counter[Hashable], beside: list[Option], luck: list[float]) -> Option:
    """The option that is most behind its share so far, unless the nearest neighbours have it."""
    due = (tally.total() + 1) / (sum(weights.values()) or 1)
    scores = {}
    for (option, weight), chance in zip(weights.items(), luck):
        twins = sum(0.6**rank for rank, other in enumerate(beside) if other == option)
        scores[option] = due * weight - tally[option] + chance - _TWIN_COST * twins if weight else -np.inf
    chosen = max(scores, key=scores.__getitem__)
    tally[chosen] += 1
    return chosen
