"""Castings that outlast a bake: those kept in a take, and those that a note changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...retakes.splicing import without_notes
from ...shot.limits import Span
from ...shot.model import Character, Clip
from ...take.model import CastingRecord, Take
from ..clips.blend_space import GaitClip
from ..locomotion.creature import CreatureCycle
from ..locomotion.gait import GaitStyle
from ..model.personal_gait import Walker
from ..performance import without_absences
from .assets import CharacterAsset, Humanoid
from .casting import AgentCasting, CharacterVariant, cast, variation_of
from .walkers import walkers_of

Variants = Mapping[Character, Sequence[CharacterVariant]]


def cast_take(take: Take, variants: Variants) -> tuple[Take, list[AgentCasting]]:
    """Return the take with its castings recorded, and each agent's casting. Notes on one agent recast no other."""
    kept = {agent: own for agent, each in take.castings.items() if (own := _restored(take, agent, each, variants))}
    count = len(take.groups)
    fresh = cast(without_absences(without_notes(take)), variants) if len(kept) < count else []
    castings = [kept.get(agent) or fresh[agent] for agent in range(count)]
    records = {agent: _record(take, agent, casting, variants) for agent, casting in enumerate(castings)}
    swaps: dict[int, Character] = {}
    for note in take.shot.notes:
        if (agent := take.shot.id_of(note.agent)) is not None and (note.character or note.clips):
            swaps[agent] = note.recast(swaps.get(agent, castings[agent].character))
    for agent, character in swaps.items():
        castings[agent] = _swapped(take, agent, castings[agent], character, variants)
    return replace(take, castings=records), castings


def with_own_clips(take: Take, castings: Sequence[AgentCasting]) -> Take:
    """Return the take with each agent playing its own character's clips, where a note or a lock left another's."""

    def own(agent: int, clip: Clip) -> Clip | None:
        variant = castings[agent].variant
        options = [each for each in (*variant.in_place_clips, *variant.creature_clips) if each.role == clip.role]
        return next(iter([each for each in options if each.key == clip.key] or options), None)

    plays = {
        agent: [play._replace(clip=clip) for play in each if (clip := own(agent, play.clip))]
        for agent, each in take.plays.items()
    }
    gestures = dict(take.gestures)
    for agent, each in take.gestures.items():
        if any(isinstance(gesture.detail, Clip) for gesture in each):
            details = [own(agent, one.detail) if isinstance(one.detail, Clip) else one.detail for one in each]
            pairs = zip(each, details)
            gestures[agent] = [one._replace(detail=detail) for one, detail in pairs if detail or not one.detail]
    return replace(take, plays=plays, gestures=gestures)


def _heights(take: Take, agent: int, variant: CharacterVariant) -> Span:
    return variant.heights_in(take.shot.groups[take.groups[agent]])


def _scale(take: Take, agent: int, variant: CharacterVariant) -> float:
    return float(variant.scales_in(take.shot.groups[take.groups[agent]], np.array(variation_of(take, agent, "height"))))


def _walker(take: Take, agent: int, character: Character, variant: CharacterVariant) -> Walker:
    return walkers_of(take, np.array([agent]), character, variant.asset, variant.build)[0]


def loops_of(asset: CharacterAsset) -> Sequence[GaitClip | CreatureCycle]:
    """Return the clips that a humanoid or a creature stands, walks and runs with."""
    return asset.blend_space.entries if isinstance(asset, Humanoid) else asset.loops


def _record(take: Take, agent: int, casting: AgentCasting, variants: Variants) -> CastingRecord:
    style, build = casting.style, variants[casting.character].index(casting.variant)
    clips, heights = tuple(each.clip.key for each in casting.clips), _heights(take, agent, casting.variant)
    return CastingRecord(
        casting.character.name, build, clips, heights, style.scale, style.tempo, style.stoop, style.variation
    )


def _restored(take: Take, agent: int, record: CastingRecord, variants: Variants) -> AgentCasting | None:
    """The recorded casting, or None if the group is no longer played by that character."""
    named = [each for each, _ in take.shot.groups[take.groups[agent]].cast if each.name == record.character]
    if not named or record.build >= len(variants[named[0]]):
        return None
    variant = variants[named[0]][record.build]
    known = {each.clip.key: each for each in loops_of(variant.asset)}
    if not known.keys() >= set(record.clips) or (known and not record.clips):
        return None
    scale = record.scale if _heights(take, agent, variant) == record.heights else _scale(take, agent, variant)
    style = GaitStyle(scale, record.tempo, record.stoop, record.variation, _walker(take, agent, named[0], variant))
    return AgentCasting(named[0], variant, tuple(known[key] for key in record.clips), style)


def _swapped(take: Take, agent: int, casting: AgentCasting, character: Character, variants: Variants) -> AgentCasting:
    """Recast as another character, keeping its style and, if only clips differ, its build and size."""
    builds, is_same = variants[character], character.name == casting.character.name
    drawn = int(variation_of(take, agent, "build") * len(builds))
    variant = builds[variants[casting.character].index(casting.variant) if is_same else drawn]
    had = {each.clip.key for each in casting.clips}
    loops = sorted(loops_of(variant.asset), key=lambda each: (each.clip.key in had, each.clip.weight))
    clips = tuple({each.clip.role: each for each in loops}.values())
    scale = casting.style.scale if is_same else _scale(take, agent, variant)
    stoop = 0.0 if clips else casting.style.stoop
    style = replace(casting.style, scale=scale, stoop=stoop, walker=_walker(take, agent, character, variant))
    return AgentCasting(character, variant, clips, style)
