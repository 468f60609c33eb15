"""Who plays each agent: the body, its size, its clips and its manner, chosen so that neighbours differ."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..crowd.casting import Option, choose_characters, neighbours, pick_option
from ..crowd.state import STEP
from ..crowd.take import Take
from ..draws import draw
from ..shot.model import Character, Clip, Span
from .actors import Actor, Person, height_of
from .acts import Act
from .clips.repertoire import PLAYED_ROLES, Entry
from .creature import Loop
from .creature_acts import CreatureAct
from .gait import Manner

_TEMPOS = (0.97, 1.05)


@dataclass(frozen=True, eq=False)
class Player:
    """One way to play a character. The mannequin has one for each build."""

    actor: Actor
    heights: Span | None  # None: the actor's own
    acts: Mapping[Clip, Act] = field(default_factory=dict)  # what `play` may ask of a person
    creature_acts: Mapping[Clip, CreatureAct] = field(default_factory=dict)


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
    for agent, character in enumerate(take.characters or choose_characters(take.shot, take.positions[0])):
        near = [roles[other] for other in neighbours(take.positions[0], agent)]
        roles.append(_cast_one(take, agent, character, players, near, tallies))
    return roles


def _cast_one(
    take: Take,
    agent: int,
    character: Character,
    players: Mapping[Character, Sequence[Player]],
    near: list[Role],
    tallies: defaultdict[Hashable, Counter[Hashable]],
) -> Role:
    group, luck = take.shot.groups[take.groups[agent]], partial(luck_of, take, agent)

    def pick(purpose: str, weights: Mapping[Option, float], beside: list[Option]) -> Option:
        chances = [luck(f"{purpose} {number}") for number in range(len(weights))]
        return pick_option(weights, tallies[group.name, *weights], beside, chances)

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
