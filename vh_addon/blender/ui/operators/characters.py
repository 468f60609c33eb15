"""The operators that set up characters and casts."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....base.errors import InputError
from ....base.names import unused_name
from ....shot.limits import CHARACTER_SUFFIXES
from ....shot.model import MANNEQUIN
from ...props.characters import JOINT_NAMES, SOURCES, VH_PG_character, choice_sets, in_plain_words
from ...props.shot import active_character, active_group
from ...shot.characters import CharacterReader
from ...shot.reading import scene_origin
from ...stored.ownership import is_baked
from ...utils.blend_paths import blend_path
from ...utils.operators import Needs
from .set_up import ShotOperator, add_group

_LISTS = [
    ("CAST", "Cast", "A character in the active group's cast"),
    ("CLIPS", "Clips", "A clip of the active character"),
    ("MESHES", "Meshes", "A choice of mesh for the active character"),
    ("MATERIALS", "Materials", "A choice of material for the active character"),
    ("PROPS", "Props", "A prop that the active character carries"),
    ("MOTION", "Motion", "A folder or file of the active character's motion library"),
]
_ACTIVE_CHARACTER: Needs = {"Select a character": lambda context: active_character(context.scene)}


def _active(scene: bpy.types.Scene) -> VH_PG_character:
    return scene.vh.characters[scene.vh.active_character]


def _selected_armature(layer: bpy.types.ViewLayer) -> bpy.types.Object:
    """An importer may leave active the armature, one of its meshes, or an empty above them."""
    for obj in filter(None, (layer.objects.active, *layer.objects.selected)):
        for near in (obj, obj.find_armature(), obj.parent, *obj.children_recursive):
            if near and near.type == "ARMATURE" and not is_baked(near):
                return near
    raise InputError("No rigged character is selected. Select its armature or one of its meshes.")


class VH_OT_add_character(ShotOperator):
    """Add a character, and put it in the active group's cast"""

    bl_idname = "vh.add_character"
    bl_label = "Add Character"

    source: EnumProperty(
        name="Source",
        items=[("SCENE", "Selected Armature", *SOURCES[0][2:]), ("FILE", "File…", *SOURCES[1][2:]), SOURCES[2]],
        options={"HIDDEN", "SKIP_SAVE"},
    )
    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    relative_path: BoolProperty(name="Relative Path", description="Store it relative to the .blend", default=True)
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in CHARACTER_SUFFIXES), options={"HIDDEN"})
    name: StringProperty(name="Name", description="Empty: the armature's or the file's", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self.source == "FILE" and not self.filepath:
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return self.execute(context)

    def act(self, context: bpy.types.Context) -> None:
        scene, characters = context.scene, context.scene.vh.characters
        source = "FILE" if self.filepath else self.source
        armature = _selected_armature(context.view_layer) if source == "SCENE" else None
        name = self.name or (armature.name if armature else Path(self.filepath).stem or MANNEQUIN.name)
        name, key = unused_name(name, characters), 1 + max((other.key for other in characters), default=0)
        character = characters.add()
        character.name, character.key, character.source = name, key, source
        character.armature, character.auto_clips = armature, source != "MANNEQUIN"
        relative = self.relative_path if self.properties.is_property_set("relative_path") else None
        character.file = blend_path(self.filepath, relative)
        for joint in JOINT_NAMES:
            character.joints.add().name = joint
        mistakes: list[str] = []
        CharacterReader(character, scene_origin(scene), mistakes).read_body()
        if mistakes:
            character.file = ""  # so that Blender does not go on tracking it
            characters.remove(len(characters) - 1)
            raise InputError(*mistakes)
        scene.vh.active_character = len(characters) - 1
        (active_group(scene) or add_group(scene, "Group")).cast.add().key = key


class VH_OT_remove_character(ShotOperator):
    """Remove the active character from the list and from every cast. Its armature and meshes stay"""

    bl_idname = "vh.remove_character"
    bl_label = "Remove Character"
    needs = _ACTIVE_CHARACTER

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.vh
        key = _active(context.scene).key
        for group in settings.groups:
            for index in reversed(range(len(group.cast))):
                if group.cast[index].key == key:
                    group.cast.remove(index)
        for note in settings.notes:
            note.asks -= {"CHARACTER"} if note.key == key else set()
        settings.characters.remove(settings.active_character)
        settings.active_character = min(settings.active_character, len(settings.characters) - 1)


class VH_OT_find_bones(ShotOperator):
    """Show which bone a bake would use for each joint, and what is in doubt"""

    bl_idname = "vh.find_bones"
    bl_label = "Find Bones"
    needs = _ACTIVE_CHARACTER | {
        "The mannequin needs no mapping": lambda context: _active(context.scene).source != "MANNEQUIN"
    }

    def act(self, context: bpy.types.Context) -> None:
        from ....character.mapping import NotHumanoid, fit_character
        from ...characters.models import open_model

        settings = _active(context.scene)
        mistakes: list[str] = []
        character = CharacterReader(settings, scene_origin(context.scene), mistakes).read_body()
        if mistakes:
            raise InputError(*mistakes)
        with open_model(character) as model:
            bones, skin, actions = model.bones, model.skin, list(model.clip_names)
        settings.found_bones, settings.found_actions = "\n".join(bones.names), "\n".join(actions)
        height = sum(character.height) / 2 if character.height else None
        origin = f"character '{character.name}'"
        try:
            fit = fit_character(bones, skin, dict(character.bones), height, origin)
        except NotHumanoid as error:
            _store_mapping(settings, {}, [mistake.removeprefix(f"{origin}: ") for mistake in error.mistakes])
            self.report({"WARNING"}, f"'{character.name}' is not a humanoid, so it can only play its own clips")
            return
        found = {joint: bones.names[bone] for joint, bone in zip(JOINT_NAMES, fit.mapped) if bone >= 0}
        _store_mapping(settings, found, list(fit.warnings))
        self.report({"INFO"}, f"{len(found)} of {len(JOINT_NAMES)} joints have a bone")


def _store_mapping(settings: VH_PG_character, found: dict[str, str], warnings: list[str]) -> None:
    settings.doubts = in_plain_words("\n".join(warning[:1].upper() + warning[1:] for warning in warnings))
    for joint in settings.joints:
        # A corrected joint keeps what was found before, which is what clearing the correction brings back.
        if joint.use and not joint.correction:
            joint.found = found.get(joint.name, "")


def _entries(scene: bpy.types.Scene, kind: str) -> Any:
    owner, word = (active_group(scene), "group") if kind == "CAST" else (active_character(scene), "character")
    if owner is None:
        raise InputError(f"There is no active {word}. Add or select one.")
    return getattr(owner, kind.lower())


class VH_OT_add_entry(ShotOperator):
    """Add an entry to this list"""

    bl_idname = "vh.add_entry"
    bl_label = "Add Entry"

    kind: EnumProperty(name="List", items=_LISTS, options={"HIDDEN"})
    set: IntProperty(
        name="Set", description="The set of meshes or materials; 0 starts one", min=0, options={"HIDDEN", "SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        entries = _entries(context.scene, self.kind)
        if self.kind == "CAST":
            cast = {member.key for member in entries}
            entries.add().key = next((one.key for one in context.scene.vh.characters if one.key not in cast), 0)
        elif self.kind in ("MESHES", "MATERIALS"):
            sets = choice_sets(entries)
            number = self.set or 1 + max(sets, default=0)
            for _ in range(1 if number in sets else 2):
                entries.add().set = number
        else:
            entries.add()


class VH_OT_remove_entry(ShotOperator):
    """Remove this entry"""

    bl_idname = "vh.remove_entry"
    bl_label = "Remove Entry"

    kind: EnumProperty(name="List", items=_LISTS, options={"HIDDEN"})
    index: IntProperty(name="Index", min=0, options={"HIDDEN", "SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        entries = _entries(context.scene, self.kind)
        if self.index >= len(entries):
            raise InputError(f"There is no entry {self.index} in a list of {len(entries)}. Count from 0.")
        entries.remove(self.index)
