"""Who plays each agent: the body, its size, its clips and its style, chosen so that neighbours differ."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Generic, TypeVar

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw, draw_one
from ...character.mannequin.palettes import PALETTES
from ...crowd.spawn.character_choice import choose_characters
from ...crowd.spawn.variety import distribute, neighbours, spread_phases
from ...shot.clock import STEP
from ...shot.limits import Span
from ...shot.model import Character, Clip, Group
from ...take.model import Take
from ..clips.blend_space import PLAYED_ROLES, GaitClip
from ..clips.in_place import InPlaceClip
from ..layers.creature_layer import CreatureClip
from ..locomotion.creature import CreatureCycle
from ..locomotion.gait import GaitStyle
from .assets import CharacterAsset, Humanoid, height_of
from .lookalikes import dephase_lookalikes
from .walkers import walkers_of

_TEMPOS = (0.97, 1.05)

Option = TypeVar("Option", bound=Hashable)


@dataclass(frozen=True, eq=False)
class CharacterVariant:
    """One way to play a character. The mannequin has one for each build."""

    asset: CharacterAsset
    heights: Span | None  # None: the asset's own
    in_place_clips: Mapping[Clip, InPlaceClip] = field(default_factory=dict)  # what `play` may ask of a humanoid
    creature_clips: Mapping[Clip, CreatureClip] = field(default_factory=dict)
    build: str = ""

    def heights_in(self, group: Group) -> Span:
        return group.height or self.heights or (height_of(self.asset),) * 2

    def scales_in(self, group: Group, tallness: Floats) -> Floats:
        """`tallness` runs from 0 for the group's shortest to 1 for its tallest."""
        shortest, tallest = self.heights_in(group)
        return (shortest + (tallest - shortest) * tallness) / height_of(self.asset)


@dataclass(frozen=True)
class AgentCasting:
    """Who plays one agent, and how."""

    character: Character
    variant: CharacterVariant
    clips: tuple[GaitClip | CreatureCycle, ...]
    style: GaitStyle


def variation_of(take: Take, agent: int, purpose: str) -> float:
    """Return the agent's random number in [0, 1) for a purpose."""
    group = take.shot.groups[take.groups[agent]]
    return draw_one(take.seed_of(agent), group.seed_name, purpose, int(take.numbers[agent]))


def variations_of(take: Take, agents: Ints, purpose: str) -> Floats:
    """Return each of these agents' random number in [0, 1) for a purpose, as `variation_of` does."""
    variations, groups = np.empty(len(agents)), take.groups[agents]
    seeds = take.filled("seeds")[agents]
    for group, seed in product(np.unique(groups).tolist(), np.unique(seeds).tolist()):
        rows = (groups == group) & (seeds == seed)
        variations[rows] = draw(seed, take.shot.groups[group].seed_name, purpose, take.numbers[agents[rows]])
    return variations


def indices_by_key(keys: Iterable[Option]) -> dict[Option, Ints]:
    """Return the indices at which each key stands."""
    found = defaultdict(list)
    for row, key in enumerate(keys):
        found[key].append(row)
    return {key: np.array(rows) for key, rows in found.items()}


def cast(take: Take, variants: Mapping[Character, Sequence[CharacterVariant]]) -> list[AgentCasting]:
    """Cast every agent. Each depends only on those before it, so adding an agent recasts nobody."""
    characters = take.characters or choose_characters(take.shot, take.positions[0])
    everyone, near, groups = np.arange(len(characters)), neighbours(take.positions[0]), take.groups.tolist()
    builds = _Allocation[CharacterVariant](take, "build", near)
    for agents in indices_by_key(zip(groups, map(id, characters))).values():  # a character is slow to hash
        builds.draw(agents, dict.fromkeys(variants[characters[agents[0]]], 1.0))
    bodies = builds.drawn()
    for agent, build in enumerate(() if take.builds is None else take.builds.tolist()):
        if 0 <= build < len(own_builds := variants[characters[agent]]):
            bodies[agent] = own_builds[build]

    scales, tallness = np.empty(len(everyone)), variations_of(take, everyone, "height")
    clips = {role: _Allocation[GaitClip | CreatureCycle](take, role, near) for role in PLAYED_ROLES}
    for (group, variant), agents in indices_by_key(zip(groups, bodies)).items():
        assert variant
        scales[agents] = variant.scales_in(take.shot.groups[group], tallness[agents])
        if roles := [role for role in PLAYED_ROLES if _choices(variant.asset, role, 1)]:
            travel = np.diff(take.positions[::10, agents, :2], axis=0)
            speeds = np.hypot(travel[..., 0], travel[..., 1]).max(axis=0) / (10 * STEP) / np.sqrt(scales[agents])
            for role in roles:
                suited = indices_by_key(tuple(_choices(variant.asset, role, speed)) for speed in speeds.tolist())
                for options, rows in suited.items():
                    clips[role].draw(agents[rows], {option: option.clip.weight for option in options})
    played = [tuple(filter(None, own)) for own in zip(*(allocation.drawn() for allocation in clips.values()))]

    # Those who still share a body and clips get the phases and tempos that are furthest apart.
    kinds, phases = variant_numbers(bodies, played), variations_of(take, everyone, "gait")
    spread_phases(kinds, near, phases)
    dephase_lookalikes(take.positions[0], looks_of(take, characters, kinds), scales, phases)
    tempos = _TEMPOS[0] + (_TEMPOS[1] - _TEMPOS[0]) * (phases * 3 % 1)
    stoops = np.where([bool(own) for own in played], 0, 0.03 * variations_of(take, everyone, "stoop") - 0.01)
    walkers = np.empty(len(everyone), object)
    for (_, _, variant), agents in indices_by_key(zip(groups, take.filled("seeds").tolist(), bodies)).items():
        assert variant
        walkers[agents] = walkers_of(take, agents, characters[agents[0]], variant.asset, variant.build)
    styles = map(GaitStyle, *(column.tolist() for column in (scales, tempos, stoops, phases, walkers)))
    return list(map(AgentCasting, characters, filter(None, bodies), played, styles))


def variant_numbers(
    bodies: Sequence[CharacterVariant | None], clips: Sequence[tuple[GaitClip | CreatureCycle, ...]]
) -> Ints:
    """Return a number for each agent, shared by those with the same body and clips."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(kind, len(numbers)) for kind in zip(bodies, clips)], np.int64)


def looks_of(take: Take, characters: Sequence[Character], kinds: Ints) -> Ints:
    """Return a number for each agent, shared by those dressed alike whose `kinds`, from `variant_numbers`, match."""
    looks, count = np.empty(len(kinds), np.int64), 0
    for kind in np.unique(kinds).tolist():  # each has one variant, and so one character
        agents = np.flatnonzero(kinds == kind)
        own = np.zeros(len(agents), np.int64)
        for choice in _worn(take, characters[agents[0]], agents):
            own = np.unique(own * (choice.max() + 1) + choice, return_inverse=True)[1]
        looks[agents], count = count + own, count + int(own.max()) + 1
    return looks


def _worn(take: Take, character: Character, agents: Ints) -> list[Ints]:
    """The choices that dressing makes, from the same draws. Of a mannequin's, those that show from afar."""
    variations = partial(variations_of, take, agents)
    choices = [variations(part) * len(PALETTES[part]) for part in ("top", "trousers", "skin") if character.is_mannequin]
    for kind, sets in (("mesh", character.meshes), ("material", character.materials)):
        choices += [variations(f"{kind} {number}") * len(options) for number, options in enumerate(sets)]
    choices += [1.0 * (variations(f"prop {number}") < prop.chance) for number, prop in enumerate(character.props)]
    return [choice.astype(np.int64) for choice in choices]


class _Allocation(Generic[Option]):
    """One thing that is shared out among the crowd, a pool of agents at a time."""

    def __init__(self, take: Take, purpose: str, near: Ints) -> None:
        self._take, self._purpose, self._near = take, purpose, near
        self._numbers: dict[Option, int] = {}
        self._chosen = np.full(len(near), -1)

    def draw(self, agents: Ints, weights: Mapping[Option, float]) -> None:
        options = np.array([self._numbers.setdefault(option, len(self._numbers)) for option in weights])
        draws = [variations_of(self._take, agents, f"{self._purpose} {number}") for number in range(len(weights))]
        distribute(agents, options, np.array([*weights.values()], float), np.stack(draws, 1), self._near, self._chosen)

    def drawn(self) -> list[Option | None]:
        options = [*self._numbers, None]
        return [options[number] for number in self._chosen.tolist()]


def _choices(asset: CharacterAsset, role: str, speed: float) -> Sequence[GaitClip | CreatureCycle]:
    if isinstance(asset, Humanoid):
        return asset.blend_space.choices(role, speed)
    return [loop for loop in asset.loops if loop.clip.role == role]
