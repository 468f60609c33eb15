"""Roles that outlast a bake: those kept in a take, and those that a note changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...retakes.splicing import without_notes
from ...shot.model import Character, Clip, Span
from ...take.model import CastingRecord, Take
from ..clips.blend_space import GaitClip
from ..locomotion.creature import CreatureCycle
from ..locomotion.gait import GaitStyle
from ..performance import without_absences
from .assets import CharacterAsset, Humanoid
from .casting import AgentCasting, CharacterVariant, cast, variation_of

Variants = Mapping[Character, Sequence[CharacterVariant]]


def cast_take(take: Take, players: Variants) -> tuple[Take, list[AgentCasting]]:
    """The take, with its casting written in, and everyone's role. Notes on one agent recast no other."""
    kept = {agent: role for agent, each in take.castings.items() if (role := _restored(take, agent, each, players))}
    count = len(take.groups)
    fresh = cast(without_absences(without_notes(take)), players) if len(kept) < count else []
    roles = [kept.get(agent) or fresh[agent] for agent in range(count)]
    castings = {agent: _casting(take, agent, role, players) for agent, role in enumerate(roles)}
    swaps: dict[int, Character] = {}
    for note in take.shot.notes:
        if (agent := take.shot.id_of(note.agent)) is not None and (note.character or note.clips):
            swaps[agent] = note.recast(swaps.get(agent, roles[agent].character))
    for agent, character in swaps.items():
        roles[agent] = _swapped(take, agent, roles[agent], character, players)
    return replace(take, castings=castings), roles


def with_own_clips(take: Take, roles: Sequence[AgentCasting]) -> Take:
    """Each agent plays its own character's clips, where a note or a lock has left it with another's."""

    def own(agent: int, clip: Clip) -> Clip | None:
        player = roles[agent].variant
        options = [each for each in (*player.in_place_clips, *player.creature_clips) if each.role == clip.role]
        return next(iter([each for each in options if each.key == clip.key] or options), None)

    plays = {
        agent: [play._replace(clip=clip) for play in each if (clip := own(agent, play.clip))]
        for agent, each in take.plays.items()
    }
    gestures = dict(take.gestures)
    for agent, each in take.gestures.items():
        if any(isinstance(gesture.detail, Clip) for gesture in each):
            details = [own(agent, one.detail) if isinstance(one.detail, Clip) else one.detail for one in each]
            gestures[agent] = [
                one._replace(detail=detail) for one, detail in zip(each, details) if detail or not one.detail
            ]
    return replace(take, plays=plays, gestures=gestures)


def _heights(take: Take, agent: int, player: CharacterVariant) -> Span:
    return player.heights_in(take.shot.groups[take.groups[agent]])


def _scale(take: Take, agent: int, player: CharacterVariant) -> float:
    return float(player.scales_in(take.shot.groups[take.groups[agent]], np.array(variation_of(take, agent, "height"))))


def loops_of(actor: CharacterAsset) -> Sequence[GaitClip | CreatureCycle]:
    return actor.blend_space.entries if isinstance(actor, Humanoid) else actor.loops


def _casting(take: Take, agent: int, role: AgentCasting, players: Variants) -> CastingRecord:
    manner, build = role.style, players[role.character].index(role.variant)
    clips, heights = tuple(each.clip.key for each in role.clips), _heights(take, agent, role.variant)
    return CastingRecord(
        role.character.name, build, clips, heights, manner.scale, manner.tempo, manner.stoop, manner.variation
    )


def _restored(take: Take, agent: int, casting: CastingRecord, players: Variants) -> AgentCasting | None:
    """None if the group is no longer played by that character."""
    named = [each for each, _ in take.shot.groups[take.groups[agent]].cast if each.name == casting.character]
    if not named or casting.build >= len(players[named[0]]):
        return None
    player = players[named[0]][casting.build]
    known = {each.clip.key: each for each in loops_of(player.asset)}
    if not known.keys() >= set(casting.clips) or (known and not casting.clips):
        return None
    scale = casting.scale if _heights(take, agent, player) == casting.heights else _scale(take, agent, player)
    manner = GaitStyle(scale, casting.tempo, casting.stoop, casting.variation)
    return AgentCasting(named[0], player, tuple(known[key] for key in casting.clips), manner)


def _swapped(take: Take, agent: int, role: AgentCasting, character: Character, players: Variants) -> AgentCasting:
    """It keeps all that it can: its manner and, if only clips differ, its build and size."""
    builds, is_same = players[character], character.name == role.character.name
    build = (
        players[role.character].index(role.variant)
        if is_same
        else int(variation_of(take, agent, "build") * len(builds))
    )
    player, had = builds[build], {each.clip.key for each in role.clips}
    loops = sorted(loops_of(player.asset), key=lambda each: (each.clip.key in had, each.clip.weight))
    clips = tuple({each.clip.role: each for each in loops}.values())
    scale = role.style.scale if is_same else _scale(take, agent, player)
    return AgentCasting(
        character, player, clips, replace(role.style, scale=scale, stoop=0.0 if clips else role.style.stoop)
    )
