"""The shot's characters, loaded: each as players for the pose pass, and as costumes for the bake."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ...animation.cast.assets import (
    BorrowedClip,
    CharacterAsset,
    Humanoid,
    borrow,
    height_of,
    make_humanoid,
    mannequin,
    with_jointed_hands,
)
from ...animation.cast.body_radius import oversized
from ...animation.cast.casting import CharacterVariant
from ...animation.cast.recasting import cast_take
from ...animation.clips.blend_space import MOVING_ROLES
from ...animation.clips.in_place import InPlaceClip, make_in_place_clip
from ...animation.clips.retarget import retarget
from ...animation.clips.role_names import clips_by_name
from ...animation.layers.creature_layer import make_creature_clip
from ...animation.locomotion.creature import Creature, make_creature
from ...animation.locomotion.shoulders import with_squeezes
from ...base.arrays import Floats, Ints
from ...base.errors import InputError, suggest
from ...character.mannequin import BUILDS
from ...character.mapping import Fitted, NotHumanoid, fit_character
from ...character.rig import Bones, Recording
from ...character.skeleton import JOINTS
from ...instances.choosing import who_gets_a_rig
from ...instances.costs import bake_mistakes, least_cost
from ...maths.rotations import compose, inverse, to_matrices
from ...shot.model import LIMITS, Character, Clip, Shot
from ...shot.needs import played_roles
from ...take.model import Take
from ..stored.appearance import Appearance, with_look
from ..stored.ownership import Made, baked_crowds
from ..stored.source_visibility import sources_shown
from ..utils.shape_keys import Shapes
from .character_hash import character_hash
from .losses import character_losses, instance_losses, look_losses
from .mannequin_mesh import MannequinMeshes
from .models import Model, open_model
from .recordings import read_clip_file
from .shared_meshes import Props, SharedBody, SharedMesh

Variation = Callable[[str], float]
Dresser = Callable[[str, bpy.types.Collection, Variation, float], bpy.types.Object]

_MANNEQUIN_HEIGHTS = {False: (1.68, 1.88), True: (1.58, 1.77)}  # by whether the build is feminine


class LoadedCharacters:
    def __init__(self, shot: Shot, made: Made) -> None:
        """Raises one error for all characters that cannot be used."""
        self.variants: dict[Character, list[CharacterVariant]] = {}
        self.hashes: dict[Character, str] = {}  # each changes with the character's model, clips and props
        self.shapes: dict[bpy.types.Mesh, Shapes] = {}  # the facial shape keys of users' meshes
        self._made, self.wardrobe = made, MannequinMeshes(made)
        self._costumes: dict[CharacterVariant, tuple[Dresser, Props]] = {}
        self._outfits: dict[CharacterVariant, SharedBody] = {}
        self._handy: dict[CharacterVariant, CharacterVariant] = {}
        self._borrowed: dict[Clip, BorrowedClip] = {}
        self._lent: dict[Character, tuple[BorrowedClip, ...]] = {}  # actions of other armatures in its own file
        self.notices: list[str] = []  # of what the bake cannot keep
        self._lost_on_instances: dict[CharacterVariant, list[str]] = {}
        self._instanced: dict[SharedMesh, SharedMesh] = {}
        mistakes: list[str] = []
        # A character is what renders of it, so the last bake's hiding is lifted while it is read.
        with sources_shown(baked_crowds(bpy.context.scene)):
            for character in shot.characters:
                try:
                    earlier = made.count
                    self.variants[character] = self._players(character, shot)
                    blocks, player = made.since(earlier), self.variants[character][0]
                    for each in self.variants[character]:
                        lost = [loss for looks in self._looks(each) for loss in look_losses(looks)]
                        self._lost_on_instances.setdefault(each, []).extend(_about(character, lost))
                    self.hashes[character] = character_hash(character, player, blocks, self.shapes, self._looks(player))
                    made.mark_shared(blocks, self.hashes[character])
                except InputError as error:
                    mistakes += error.mistakes
        if mistakes:
            raise InputError(*dict.fromkeys(mistakes))
        self.notices += oversized(shot, self.variants)

    def _players(self, character: Character, shot: Shot) -> list[CharacterVariant]:
        roles = played_roles(shot).get(character, set())
        heights = [
            group.height for group in shot.groups if character in (*dict(group.cast), *shot.note_characters(group))
        ]
        if character.height is None and all(heights):  # its size as modelled then does not matter
            character = replace(character, height=heights[0])
        return self._mannequins(character, roles) if character.is_mannequin else [self._load(character, roles)]

    def _looks(self, player: CharacterVariant) -> list[dict[str, Appearance]]:
        return [{} if player.build else self._outfits[player].looks, self._costumes[player][1].looks]

    def with_fingers(self, player: CharacterVariant) -> CharacterVariant:
        """For an agent that uses its hands. A mannequin has finger bones only then."""
        if player.build and player not in self._handy and isinstance(player.asset, Humanoid):
            handy = self._handy[player] = replace(player, asset=with_jointed_hands(player.asset, player.build))
            dresser = partial(self._dress_mannequin, player.build, True)
            self._costumes[handy] = dresser, self._costumes[player][1]
        return self._handy.get(player, player)

    def dress(
        self, player: CharacterVariant, name: str, crowd: bpy.types.Collection, luck: Variation, scale: float = 1
    ) -> bpy.types.Object:
        """Make one agent's objects, and return its armature, which is then to be given this scale."""
        dresser, props = self._costumes[player]
        armature = dresser(name, crowd, luck, scale)
        props.add(armature, name, crowd, luck)
        return armature

    def _dress_mannequin(
        self, build: str, fingers: bool, name: str, crowd: bpy.types.Collection, luck: Variation, _scale: float
    ) -> bpy.types.Object:
        return self.wardrobe.dress(build, name, crowd, luck, fingers=fingers)

    def note_instances(self, player: CharacterVariant) -> None:
        """Some who play it are instances."""
        self.notices += [each for each in self._lost_on_instances.pop(player, ()) if each not in self.notices]

    def armature(self, player: CharacterVariant) -> bpy.types.Armature:
        """For instances to be posed on."""
        self.note_instances(player)
        return self.wardrobe.for_instances(player.build)[0] if player.build else self._outfits[player].armature

    def garments(self, player: CharacterVariant, luck: Variation) -> list[SharedMesh]:
        """What one agent wears and carries as an instance."""
        build = player.build
        worn = [self.wardrobe.for_instances(build)[1]] if build else self._outfits[player].garments(luck)
        worn += self._costumes[player][1].garments(luck)
        return [self._as_instance(garment) for garment in worn if garment.look.is_seen]

    def _as_instance(self, garment: SharedMesh) -> SharedMesh:
        if garment not in self._instanced:
            materials = tuple(with_look(material, garment.look, self._made) for material in garment.materials)
            self._instanced[garment] = garment._replace(materials=materials)
        return self._instanced[garment]

    def _borrow(self, character: Character) -> tuple[BorrowedClip, ...]:
        clips = [clip for clip in character.clips if clip.file]
        for clip in clips:
            if clip.file and clip not in self._borrowed:
                self._borrowed[clip] = borrow(clip, read_clip_file(clip.file, clip.action, clip.origin))
        return (*(self._borrowed[clip] for clip in clips), *self._lent.get(character, ()))

    def _borrowed_acts(self, character: Character, person: Humanoid, roles: set[str]) -> dict[Clip, InPlaceClip]:
        body, loans = person.rig.body, [loan for loan in self._borrow(character) if loan.clip.role in roles]
        return {loan.clip: make_in_place_clip(body, retarget(loan.recording, loan.source, body)) for loan in loans}

    def _mannequins(self, character: Character, roles: set[str]) -> list[CharacterVariant]:
        for clip in character.clips:
            if not clip.file:
                raise InputError(f"{clip.origin}: the mannequin has no action '{clip.action}'. Give a clip's file.")
        players = []
        for build in BUILDS:
            person = mannequin(build, self._borrow(character))
            heights = character.height or _MANNEQUIN_HEIGHTS["feminine" in build]
            players.append(
                CharacterVariant(person, heights, self._borrowed_acts(character, person, roles), build=build)
            )
            seat = partial(_seat, character, person.bones, np.arange(len(JOINTS)), person.rig.neutral_rotations)
            props = Props(character, person.bones, seat, self._made)
            self._costumes[players[-1]] = partial(self._dress_mannequin, build, False), props
        self.notices += _about(character, props.notices)
        return players

    def _load(self, character: Character, roles: set[str]) -> CharacterVariant:
        with open_model(character) as model:
            recorded = _own_clips(character, model)
            own = [(clip, each) for clip, each in recorded if each.bones is model.bones]
            self._lent[character] = tuple(
                borrow(clip, each) for clip, each in recorded if each.bones is not model.bones
            )
            actor, fitted = self._rehearse(character, model, own)
            played = [(clip, recording) for clip, recording in own if clip.role in roles]
            low, high = LIMITS["height"]
            if not character.height and not low <= height_of(actor) <= high:
                raise InputError(
                    f"{character.origin}: character '{character.name}' is {height_of(actor):.3g} m tall as modelled, "
                    f"outside {low:g} to {high:g} m. Give it a height."
                )
            if isinstance(actor, Creature):
                placement, mapped, upright = actor.placement, np.empty(0, int), actor.bones.rotations
                _refuse_loans(character, roles, self._lent[character])
                player = CharacterVariant(
                    actor, character.height, {}, {clip: make_creature_clip(actor, each) for clip, each in played}
                )
            else:
                assert fitted
                placement, mapped, upright = fitted.placement, fitted.mapped, fitted.rig.neutral_rotations
                body = actor.rig.body
                acts = {
                    clip: make_in_place_clip(body, retarget(each, fitted, body, actor.extras)) for clip, each in played
                }
                player = CharacterVariant(actor, character.height, acts | self._borrowed_acts(character, actor, roles))
            seat = partial(_seat, character, actor.bones, mapped, upright)
            outfit = self._outfits[player] = SharedBody(model, placement, self._made)
            self.shapes |= outfit.shapes
            props = Props(character, actor.bones, seat, self._made)
            self._costumes[player] = outfit.dress, props
            losses = character_losses(model.puppet, mapped if fitted else None)
            self.notices += _about(character, [*losses, *props.notices])
            self._lost_on_instances[player] = _about(character, instance_losses(model.puppet))
        return player

    def _rehearse(
        self, character: Character, model: Model, own: list[tuple[Clip, Recording]]
    ) -> tuple[CharacterAsset, Fitted | None]:
        height = sum(character.height) / 2 if character.height else None
        try:
            fitted = fit_character(model.bones, model.skin, dict(character.bones), height, character.origin)
        except NotHumanoid as error:
            if not any(clip.role in MOVING_ROLES for clip, _ in own):
                choice = f"one of {', '.join(model.clip_names[:12])}" if model.clip_names else "but it has none yet"
                raise InputError(
                    f"{character.origin}: character '{character.name}' is not humanoid, so it needs a walk or run clip "
                    f"of its own. Name its action under `clips`, as in `walk: Walk` ({choice})."
                ) from error
            return make_creature(
                model.bones, model.skin, [pair for pair in own if pair[0].role in ("idle", *MOVING_ROLES)], height
            ), None
        return make_humanoid(fitted, model.skin, own, self._borrow(character)), fitted


def _own_clips(character: Character, model: Model) -> list[tuple[Clip, Recording]]:
    clips = [clip for clip in character.clips if not clip.file]
    if character.auto_clips:
        given = {clip.role for clip in character.clips}
        clips += [clip for clip in clips_by_name(model.clip_names, character.origin) if clip.role not in given]
    return [(clip, model.record(clip.action or "")) for clip in clips]


def _refuse_loans(character: Character, roles: set[str], lent: Iterable[BorrowedClip]) -> None:
    for clip in (*(each for each in character.clips if each.file), *(loan.clip for loan in lent)):
        if clip.role in roles:
            raise InputError(
                f"{clip.origin}: character '{character.name}' is not humanoid, so it cannot play a clip that was "
                f"made for another skeleton. Name one of its own actions for '{clip.role}'."
            )


def _about(character: Character, notices: Iterable[str]) -> list[str]:
    return [f"Character '{character.name}': {notice}" for notice in dict.fromkeys(notices)]


def _seat(character: Character, bones: Bones, mapped: Ints, neutral_turns: Floats, name: str) -> tuple[int, Floats]:
    """The bone that a prop names, and where on it the prop rests so as to be upright in the neutral pose."""
    known = {joint: int(bone) for joint, bone in zip(JOINTS, mapped) if bone >= 0}
    known |= {bone: number for number, bone in enumerate(bones.names)}
    bone = {key.casefold(): number for key, number in known.items()}.get(name.casefold())
    if bone is None:
        raise InputError(
            f"{character.origin}: '{character.name}' has no bone '{name}' for a prop. {suggest(name, known)}"
        )
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        to_matrices(compose(bones.rotations[bone], inverse(neutral_turns[bone]))),
        bones.heads[bone],
    )
    return bone, matrix


def time_clips(shot: Shot) -> Shot:
    """The shot, with the length of each clip that it plays, as a bake will play it."""
    made, roles = Made(), played_roles(shot)
    groups = tuple(group for group in shot.groups if not roles.keys().isdisjoint(dict(group.cast)))
    try:
        players = LoadedCharacters(replace(shot, groups=groups), made).variants
    finally:
        made.discard()
    lengths = [
        (character, clip, act.seconds, act.ends_down)
        for character, (first, *_) in players.items()
        for acts in (first.in_place_clips, first.creature_clips)
        for clip, act in acts.items()
    ]
    return replace(shot, clip_seconds=tuple(lengths))


def with_casting(take: Take) -> Take:
    """As a bake would cast it. A take that is saved must say who plays whom, for later takes to keep."""
    if not bake_mistakes(take.shot, least_cost(take.shot)):  # or else it has more rigs than can ever be posed
        take = with_squeezes(take, who_gets_a_rig(take).nonzero()[0].tolist())
    made = Made()
    try:
        return cast_take(take, LoadedCharacters(take.shot, made).variants)[0]
    finally:
        made.discard()


def check_characters(shot: Shot) -> list[str]:
    """Load every character and clip as a bake would, and keep nothing. Returns notices of what a bake would lose."""
    made = Made()
    try:
        troupe = LoadedCharacters(shot, made)
    finally:
        made.discard()
    for group in shot.groups:
        for character in dict(group.cast) if (group.output or shot.output.mode) != "actions" else ():
            troupe.note_instances(troupe.variants[character][0])
    return troupe.notices
