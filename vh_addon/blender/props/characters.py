"""The settings of characters and casts, stored under `scene.vh`.

What is in the scene is held by pointer, so it can be renamed. What is in another file is held by name.
"""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...base.names import fold
from ...shot.model import MANNEQUIN, Character, Clip, Prop
from ..nodes.edits import is_quiet
from .gaits import VH_PG_gait
from .property_types import (
    described,
    file_path,
    number,
    scene_object,
    script_block,
    suggested,
    suggestions,
    switch,
    unbaked,
)
from .settings import with_settings

_SPINE = {"humanoid_root": "Pelvis", "vl5": "Waist", "vt10": "Ribs", "vt4": "Chest", "vc4": "Neck", "skullbase": "Head"}
_ARM = {"sternoclavicular": "Collar", "shoulder": "Upper Arm", "elbow": "Forearm", "radiocarpal": "Hand"}
_LEG = {"hip": "Thigh", "knee": "Shin", "talocrural": "Foot", "metatarsophalangeal": "Toes"}
# The H-Anim joints, each with the part that it turns. The skeleton's own list would import numba.
BODY_PARTS = {"Trunk": _SPINE} | {
    f"{side} {limb}": {f"{side[0].lower()}_{joint}": word for joint, word in joints.items()}
    for limb, joints in (("Arm", _ARM), ("Leg", _LEG))
    for side in ("Left", "Right")
}
JOINT_NAMES = tuple(joint for joints in BODY_PARTS.values() for joint in joints)
NEEDED_PARTS = ("Pelvis", "Upper Arm", "Forearm", "Thigh", "Shin", "Foot")

SOURCES = [
    ("SCENE", "Armature", "An armature in this scene, with the meshes that it moves", "ARMATURE_DATA", 0),
    ("FILE", "File", "A rigged character in a .blend, glTF, VRM or FBX file", "FILE", 1),
    ("MANNEQUIN", "Mannequin", "The built-in figure, to give it clips or props", "USER", 2),
]


def in_plain_words(text: str) -> str:
    """Return a message with each quoted joint named as the panel labels it."""
    for part, words in BODY_PARTS.items():
        for joint, word in words.items():
            text = text.replace(f"'{joint}'", word if part == "Trunk" else f"{part.split()[0]} {word}")
    return text


def _owner(entry: bpy.types.PropertyGroup) -> "VH_PG_character":
    return entry.id_data.path_resolve(entry.path_from_id().rpartition(".")[0])


def _object(name: str, description: str, kinds: tuple[str, ...], **others: Any) -> Any:
    return scene_object(name, description, lambda obj: obj.type in kinds, **others)


def _set_number() -> Any:
    return IntProperty(default=1, min=1, **described("Set", "Entries with the same number are alternatives"))


def _bone_names(entry: bpy.types.PropertyGroup) -> list[str]:
    character = _owner(entry)
    if character.source == "SCENE" and character.armature and character.armature.type == "ARMATURE":
        return character.armature.data.bones.keys()
    return character.found_bones.splitlines()


@with_settings(Clip)
class VH_PG_clip(bpy.types.PropertyGroup):
    role: suggested(
        "Role", "What it is played for: idle, walk, run or any name", lambda _: ["idle", "walk", "run"], default="walk"
    )
    file: file_path("A BVH, AMC, FBX, glTF or .blend file, for any humanoid. Without one, the character's own action")
    action: unbaked(bpy.types.Action, "Action", "An action in this file")
    action_name: suggested(
        "Action",
        "The action's name in its file. It can be left out where the clip's file has only one",
        lambda clip: [] if clip.file else _owner(clip).found_actions.splitlines(),
    )


class VH_PG_motion(bpy.types.PropertyGroup):
    file: file_path("A folder of motion capture, or one file of it: BVH, AMC, FBX or glTF")


def _shown_bone(self: "VH_PG_joint") -> str:
    return self.correction or self.found


def _correct_bone(self: "VH_PG_joint", name: str) -> None:
    self.correction = name


class VH_PG_joint(bpy.types.PropertyGroup):
    use: switch("Use", "Give this joint a bone", default=True)
    bone: suggested(
        "Bone", "Choose a bone to correct it; clear it to go back", _bone_names, get=_shown_bone, set=_correct_bone
    )
    correction: StringProperty(name="Corrected Bone", options={"HIDDEN"})
    found: StringProperty(name="Found Bone", options={"HIDDEN"})


class VH_PG_mesh_choice(bpy.types.PropertyGroup):
    set: _set_number()
    object: _object("Mesh", "One of the character's meshes. Empty stands for showing none of the set", ("MESH",))
    object_name: StringProperty(**described("Mesh", "A mesh object in the character's file. Empty stands for none"))


class VH_PG_material_choice(bpy.types.PropertyGroup):
    set: _set_number()
    material: unbaked(bpy.types.Material, "Material", "The first of a set is swapped for any of the set")
    material_name: StringProperty(**described("Material", "A material in the character's file"))


@with_settings(Prop, bone=suggestions(lambda prop: [*JOINT_NAMES, *_bone_names(prop)]))
class VH_PG_prop(bpy.types.PropertyGroup):
    file: file_path("The file that holds the prop. Without one, the character's own file or this scene")
    object: _object("Object", "What is carried. Its origin sits on the joint", ("MESH", "EMPTY"))
    object_name: StringProperty(**described("Object", "Its name in the file. Empty: all that the prop's file holds"))


def _rig_changed(self: "VH_PG_character", _context: bpy.types.Context) -> None:
    if is_quiet():
        return
    self.found_bones = self.found_actions = self.doubts = ""
    for joint in self.joints:
        joint.found = ""


@with_settings(Character)
class VH_PG_character(bpy.types.PropertyGroup):
    name: StringProperty(default="Character", **described("Name", "What casts call this character"))
    key: IntProperty(name="Key", description="What casts hold, so that it can be renamed", options={"HIDDEN"})
    source: EnumProperty(items=SOURCES, **described("Source", "Where the character is", update=_rig_changed))
    armature: _object("Armature", "The character's armature", ("ARMATURE",), update=_rig_changed)
    file: file_path("A .blend, glTF, VRM or FBX file", update=_rig_changed)
    armature_name: StringProperty(**described("Armature", "Empty: the one with the most skin", update=_rig_changed))
    auto_clips: switch("Find by Name", "Also play its own actions whose names say idle, walk or run")
    clips: CollectionProperty(type=VH_PG_clip, name="Clips")
    motion: CollectionProperty(type=VH_PG_motion, name="Motion Library")
    gait: PointerProperty(type=VH_PG_gait, name="Gait")
    joints: CollectionProperty(type=VH_PG_joint, name="Joints")
    meshes: CollectionProperty(type=VH_PG_mesh_choice, name="Mesh Variants")
    materials: CollectionProperty(type=VH_PG_material_choice, name="Material Variants")
    props: CollectionProperty(type=VH_PG_prop, name="Props")
    limits: script_block("A text that says in YAML how far joints turn, as `elbow: {bend: [0, 100]}`", "Joint Limits")
    # What Find Bones last found, one a line, since a panel must not open files as it draws.
    doubts: StringProperty(name="Doubts", options={"HIDDEN"})
    found_bones: StringProperty(name="Found Bones", options={"HIDDEN"})
    found_actions: StringProperty(name="Found Actions", options={"HIDDEN"})


def character_named(scene: bpy.types.Scene, name: str) -> VH_PG_character | None:
    """Find a character by name, whatever its capitals."""
    return next((character for character in scene.vh.characters if fold(character.name) == fold(name)), None)


def is_in_scene(character: VH_PG_character, entry: bpy.types.PropertyGroup) -> bool:
    """Whether a clip, variant or prop is given by its pointer rather than by its name."""
    return character.source != "FILE" and not getattr(entry, "file", "").strip()


def choice_sets(choices: bpy.types.bpy_prop_collection) -> dict[int, list[int]]:
    """Return the indices in a character's mesh or material choices of each set's entries, by the set's number."""
    sets: dict[int, list[int]] = {}
    for index, choice in enumerate(choices):
        sets.setdefault(choice.set, []).append(index)
    return sets


def _character_name(self: Any) -> str:
    return self.chosen.name if self.chosen else MANNEQUIN.name


def _choose_character(self: Any, name: str) -> None:
    if character := character_named(self.id_data, name):
        self.key = character.key
    elif fold(name) in ("", MANNEQUIN.name):
        self.key = 0


def _castable(self: Any) -> list[str]:
    return [*self.id_data.vh.characters.keys(), MANNEQUIN.name]


class CastChoice:
    key: IntProperty(name="Key", description="The character's key, or 0 for the mannequin", options={"HIDDEN"})
    character: suggested(
        "Character", "Who plays them", _castable, get=_character_name, set=_choose_character, search_options=set()
    )

    @property
    def chosen(self: Any) -> VH_PG_character | None:
        """The character's settings. None stands for the mannequin."""
        return next((character for character in self.id_data.vh.characters if character.key == self.key), None)


class VH_PG_cast_member(CastChoice, bpy.types.PropertyGroup):
    weight: number("weight", 1, "Weight", "Its share of the group, against the rest of the cast", soft_max=10)
