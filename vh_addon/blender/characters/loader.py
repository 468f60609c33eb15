"""The shot's characters, loaded: each as variants for the pose pass, and as shared meshes for the bake."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ...animation.attention import with_attentions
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
from ...animation.cast.body_radius import radius_warnings
from ...animation.cast.casting import CharacterVariant
from ...animation.cast.playable import playable_clips
from ...animation.cast.recasting import cast_take
from ...animation.clips.blend_space import MOVING_ROLES
from ...animation.clips.in_place import InPlaceClip, make_in_place_clip
from ...animation.clips.retarget import for_body, retarget
from ...animation.clips.role_names import clips_by_name
from ...animation.idles.notices import idle_warnings
from ...animation.keys.motion_signature import clip_signature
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
from ...shot.limits import LIMITS
from ...shot.model import Character, Clip, Shot
from ...shot.needs import played_roles
from ...take.model import Take
from ..stored.appearance import Appearance, with_appearance
from ..stored.ownership import NewBlocks, baked_crowds
from ..stored.source_visibility import sources_shown
from ..utils.shape_keys import Shapes
from .captures import CharacterCaptures
from .character_hash import character_hash
from .losses import appearance_losses, character_losses, instance_losses
from .mannequin_mesh import MannequinMeshes
from .models import Model, open_model
from .recordings import read_clip_file
from .shared_meshes import Props, SharedBody, SharedMesh, Variation

_MANNEQUIN_HEIGHTS = {False: (1.68, 1.88), True: (1.58, 1.77)}  # by whether the build is feminine


class LoadedCharacters:
    """The shot's characters, with the Blender data that their agents share, all of which is added to `made`."""

    def __init__(self, shot: Shot, made: NewBlocks, posing: bool = True) -> None:
        """Raises one error for all characters that cannot be used. Only `posing` reads whole libraries."""
        self.variants: dict[Character, list[CharacterVariant]] = {}
        self.hashes: dict[Character, str] = {}  # each changes with the character's model, clips and props
        self.shapes: dict[bpy.types.Mesh, Shapes] = {}  # the facial shape keys of users' meshes
        self.clip_signatures: dict[tuple[Character, Clip], list[float]] = {}  # the same in every release
        self._signatures: dict[Clip, list[float]] = {}  # of clips in files
        self._made, self.mannequins = made, MannequinMeshes(made)
        self._props: dict[CharacterVariant, Props] = {}
        self._bodies: dict[CharacterVariant, SharedBody] = {}  # of all but the mannequins
        self._fingered: dict[CharacterVariant, CharacterVariant] = {}
        self._borrowed: dict[Clip, BorrowedClip] = {}
        self._lent: dict[Character, list[BorrowedClip]] = {}  # actions of other armatures in its own file
        self.notices: list[str] = []  # of what the bake cannot keep
        self._captures = CharacterCaptures(shot, posing, self.notices)
        self._lost_on_instances: dict[CharacterVariant, list[str]] = {}
        self._instanced: dict[SharedMesh, SharedMesh] = {}
        mistakes: list[str] = []
        # A character is what renders of it, so the last bake's hiding is lifted while it is read.
        with sources_shown(baked_crowds(bpy.context.scene)):
            for character in shot.characters:
                try:
                    self._add(character, shot)
                except InputError as error:
                    mistakes += error.mistakes
        if mistakes:
            raise InputError(*dict.fromkeys(mistakes))
        self.notices += radius_warnings(shot, self.variants)
        self.notices += idle_warnings(shot, self.variants)

    def _add(self, character: Character, shot: Shot) -> None:
        roles = played_roles(shot).get(character, set())
        groups = [group for group in shot.groups if character in (*dict(group.cast), *shot.note_characters(group))]
        # If all its groups give a height, its size as modelled does not matter.
        is_sized = character.height is None and all(group.height for group in groups)
        sized = replace(character, height=groups[0].height) if is_sized else character
        earlier = self._made.count
        variants = self._load_mannequins(sized, roles) if character.is_mannequin else [self._load(sized, roles)]
        self.variants[character] = variants
        self._captures.note_unused(character)
        for variant in variants:
            lost = [loss for appearances in self._appearances(variant) for loss in appearance_losses(appearances)]
            self._lost_on_instances.setdefault(variant, []).extend(_about(character, lost))
        blocks = self._made.since(earlier)
        first = variants[0]
        self.hashes[character] = character_hash(character, first, blocks, self.shapes, self._appearances(first))
        self._made.mark_shared(blocks, self.hashes[character])

    def _appearances(self, variant: CharacterVariant) -> list[dict[str, Appearance]]:
        return [{} if variant.build else self._bodies[variant].appearances, self._props[variant].appearances]

    def with_fingers(self, variant: CharacterVariant) -> CharacterVariant:
        """Return the variant for an agent that uses its hands. A mannequin has finger bones only then."""
        if variant.build and variant not in self._fingered and isinstance(variant.asset, Humanoid):
            self._fingered[variant] = replace(variant, asset=with_jointed_hands(variant.asset, variant.build))
            self._props[self._fingered[variant]] = self._props[variant]
        return self._fingered.get(variant, variant)

    def add_agent(
        self, variant: CharacterVariant, name: str, crowd: bpy.types.Collection, variation: Variation, scale: float = 1
    ) -> bpy.types.Object:
        """Make one agent's objects in `crowd`, and return its armature, which the caller is then to give `scale`.

        The armature's own space is in metres, so `scale` includes the change to scene units.
        """
        if variant.build:
            has_fingers = variant in self._fingered.values()
            armature = self.mannequins.add_agent(variant.build, name, crowd, variation, has_fingers)
        else:
            armature = self._bodies[variant].add_agent(name, crowd, variation, scale)
        self._props[variant].add(armature, name, crowd, variation)
        return armature

    def record_instances(self, variant: CharacterVariant) -> None:
        """Add the notices of what this variant loses on instances."""
        self.notices += [each for each in self._lost_on_instances.pop(variant, ()) if each not in self.notices]

    def instance_armature(self, variant: CharacterVariant) -> bpy.types.Armature:
        """Return the armature that the variant's instances are posed on, and note what those lose."""
        self.record_instances(variant)
        return self.mannequins.for_instances(variant.build)[0] if variant.build else self._bodies[variant].armature

    def instance_meshes(self, variant: CharacterVariant, variation: Variation) -> list[SharedMesh]:
        """Return the meshes that one agent wears and carries as an instance."""
        build = variant.build
        worn = [self.mannequins.for_instances(build)[1]] if build else self._bodies[variant].meshes(variation)
        worn += self._props[variant].meshes(variation)
        return [self._as_instance(shared) for shared in worn if shared.appearance.is_seen]

    def _as_instance(self, shared: SharedMesh) -> SharedMesh:
        if shared not in self._instanced:
            materials = tuple(with_appearance(material, shared.appearance, self._made) for material in shared.materials)
            self._instanced[shared] = shared._replace(materials=materials)
        return self._instanced[shared]

    def _borrow(self, character: Character) -> tuple[BorrowedClip, ...]:
        clips = [clip for clip in character.clips if clip.file]
        for clip in clips:
            if clip.file and clip not in self._borrowed:
                recording = read_clip_file(clip.file, clip.action, clip.origin)
                self._borrowed[clip], self._signatures[clip] = borrow(clip, recording), clip_signature(recording)
            self.clip_signatures[character, clip] = self._signatures[clip]
        return (*(self._borrowed[clip] for clip in clips), *self._lent.get(character, ()))

    def _borrowed_clips(self, character: Character, humanoid: Humanoid, roles: set[str]) -> dict[Clip, InPlaceClip]:
        body, loans = humanoid.rig.body, [loan for loan in self._borrow(character) if loan.clip.role in roles]
        motions = {loan.clip: retarget(loan.recording, loan.source, body) for loan in loans}
        motions |= {clip: for_body(take, body) for clip, take in self._captures.played(character, roles).items()}
        return {clip: make_in_place_clip(body, motion) for clip, motion in motions.items()}

    def _load_mannequins(self, character: Character, roles: set[str]) -> list[CharacterVariant]:
        for clip in character.clips:
            if not clip.file:
                raise InputError(f"{clip.origin}: the mannequin has no action '{clip.action}'. Give a clip's file.")
        variants = []
        for build in BUILDS:
            humanoid = self._captures.give(character, mannequin(build, self._borrow(character)))
            heights = character.height or _MANNEQUIN_HEIGHTS["feminine" in build]
            variant = CharacterVariant(humanoid, heights, self._borrowed_clips(character, humanoid, roles), build=build)
            seat = partial(_seat, character, humanoid.bones, np.arange(len(JOINTS)), humanoid.rig.neutral_rotations)
            props = self._props[variant] = Props(character, humanoid.bones, seat, self._made)
            variants.append(variant)
        self.notices += _about(character, props.notices)
        return variants

    def _load(self, character: Character, roles: set[str]) -> CharacterVariant:
        with open_model(character) as model:
            recorded = _own_clips(character, model)
            self.clip_signatures |= {(character, clip): clip_signature(each) for clip, each in recorded}
            own = [(clip, each) for clip, each in recorded if each.bones is model.bones]
            self._lent[character] = [borrow(clip, each) for clip, each in recorded if each.bones is not model.bones]
            asset, fitted = self._make_asset(character, model, own)
            played = [(clip, recording) for clip, recording in own if clip.role in roles]
            low, high = LIMITS["height"]
            if not character.height and not low <= height_of(asset) <= high:
                raise InputError(
                    f"{character.origin}: character '{character.name}' is {height_of(asset):.3g} m tall as modelled, "
                    f"outside {low:g} to {high:g} m. Give it a height."
                )
            if isinstance(asset, Creature):
                placement, mapped, upright = asset.placement, np.empty(0, int), asset.bones.rotations
                _refuse_loans(character, roles, self._lent[character])
                creature_clips = {clip: make_creature_clip(asset, each) for clip, each in played}
                variant = CharacterVariant(asset, character.height, {}, creature_clips)
            else:
                assert fitted
                placement, mapped, upright = fitted.placement, fitted.mapped, fitted.rig.neutral_rotations
                body = asset.rig.body
                retargeted = ((clip, retarget(each, fitted, body, asset.extras)) for clip, each in played)
                clips = {clip: make_in_place_clip(body, each) for clip, each in retargeted}
                clips |= self._borrowed_clips(character, asset, roles)
                variant = CharacterVariant(asset, character.height, clips)
            seat = partial(_seat, character, asset.bones, mapped, upright)
            self._bodies[variant] = SharedBody(model, placement, self._made)
            self.shapes |= self._bodies[variant].shapes
            props = self._props[variant] = Props(character, asset.bones, seat, self._made)
            losses = character_losses(model.source_rig, mapped if fitted else None)
            self.notices += _about(character, [*losses, *props.notices])
            self._lost_on_instances[variant] = _about(character, instance_losses(model.source_rig))
        return variant

    def _make_asset(
        self, character: Character, model: Model, own: list[tuple[Clip, Recording]]
    ) -> tuple[CharacterAsset, Fitted | None]:
        height = sum(character.height) / 2 if character.height else None
        try:
            fitted = fit_character(model.bones, model.skin, dict(character.bones), height, character.origin)
        except NotHumanoid as error:
            self._captures.check_creature(character)
            if not any(clip.role in MOVING_ROLES for clip, _ in own):
                choice = f"one of {', '.join(model.clip_names[:12])}" if model.clip_names else "but it has none yet"
                raise InputError(
                    f"{character.origin}: character '{character.name}' is not humanoid, so it needs a walk or run clip "
                    f"of its own. Name its action under `clips`, as in `walk: Walk` ({choice})."
                ) from error
            cycles = [(clip, recording) for clip, recording in own if clip.role in ("idle", *MOVING_ROLES)]
            return make_creature(model.bones, model.skin, cycles, height), None
        humanoid = make_humanoid(fitted, model.skin, own, self._borrow(character))
        return self._captures.give(character, humanoid, model.record), fitted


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


def _seat(character: Character, bones: Bones, mapped: Ints, upright: Floats, name: str) -> tuple[int, Floats]:
    """Find the bone that a prop names, and where on it the prop rests so as to be upright in the neutral pose."""
    known = {joint: int(bone) for joint, bone in zip(JOINTS, mapped) if bone >= 0}
    known |= {bone: number for number, bone in enumerate(bones.names)}
    bone = {key.casefold(): number for key, number in known.items()}.get(name.casefold())
    if bone is None:
        remedy = suggest(name, known)
        raise InputError(f"{character.origin}: '{character.name}' has no bone '{name}' for a prop. {remedy}")
    matrix = np.eye(4)
    matrix[:3, :3] = to_matrices(compose(bones.rotations[bone], inverse(upright[bone])))
    matrix[:3, 3] = bones.heads[bone]
    return bone, matrix


def load_and_discard(shot: Shot, posing: bool = False) -> LoadedCharacters:
    """Load the characters as a bake would, but keep no Blender data: only the variants and notices can be used."""
    made = NewBlocks()
    try:
        return LoadedCharacters(shot, made, posing)
    finally:
        made.discard()


def time_clips(shot: Shot) -> Shot:
    """Return the shot with the length and the travel of each clip that it plays, as a bake will play it."""
    roles = played_roles(shot)
    groups = tuple(group for group in shot.groups if not roles.keys().isdisjoint(dict(group.cast)))
    return replace(shot, clip_seconds=tuple(playable_clips(load_and_discard(replace(shot, groups=groups)).variants)))


def with_casting(take: Take) -> Take:
    """Return the take, cast as a bake would cast it. A saved take must say who plays whom, for later ones to keep."""
    if not bake_mistakes(take.shot, least_cost(take.shot)):  # or else it has more rigs than can ever be posed
        rigged = who_gets_a_rig(take).nonzero()[0].tolist()
        take = with_attentions(with_squeezes(take, rigged), rigged)
    return cast_take(take, load_and_discard(take.shot, posing=True).variants)[0]


def check_characters(shot: Shot) -> list[str]:
    """Load every character and clip as a bake would, and keep nothing. Returns notices of what a bake would lose."""
    characters = load_and_discard(shot, posing=True)
    for group in shot.groups:
        for character in dict(group.cast) if (group.output or shot.output.mode) != "actions" else ():
            characters.record_instances(characters.variants[character][0])
    return characters.notices
