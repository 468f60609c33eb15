"""The sidebar's Characters section."""

from typing import Any

import bpy

from ...props.characters import (
    BODY_PARTS,
    NEEDED_PARTS,
    SOURCES,
    VH_PG_character,
    VH_PG_joint,
    choice_sets,
    is_in_scene,
)
from ...props.shot import active_character
from ...utils.widgets import Layout, field, paragraph
from ..layout import Collapsed, Section, add_button, gait_rows, remove_button, rows

_ICONS = {source: icon for source, _, _, icon, _ in SOURCES}


class VH_UL_characters(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        whole = {"SCENE": item.armature, "FILE": item.file}.get(item.source, True)
        row.prop(item, "name", text="", emboss=False, icon=_ICONS[item.source] if whole else "ERROR")


class VH_PT_characters(Section):
    bl_label = "Characters"

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = context.scene.vh, self.layout.row()
        row.template_list("VH_UL_characters", "", settings, "characters", settings, "active_character", rows=2)
        buttons = row.column(align=True)
        buttons.menu("VH_MT_add_character", text="", icon="ADD")
        buttons.operator("vh.remove_character", text="", icon="REMOVE")
        if not (character := active_character(context.scene)):
            return
        layout = self.layout.column()
        field(layout, "Source").prop(character, "source", text="")
        if character.source == "SCENE":
            field(layout, "Armature").prop(character, "armature", text="")
        elif character.source == "FILE":
            layout.prop(character, "file", text="", placeholder="File")
            field(layout, "Armature").prop(character, "armature_name", text="", placeholder="Automatic")
        rows(layout, character, "height")
        gait_rows(layout, character.gait)


class VH_MT_add_character(bpy.types.Menu):
    bl_label = "Add Character"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"  # a menu would otherwise skip the file browser
        self.layout.operator_enum("vh.add_character", "source")


class _Part(Collapsed, Section):
    """A sub-panel about the active character."""

    bl_parent_id = "VH_PT_characters"
    suits_mannequin = True

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        character = active_character(context.scene)
        return character is not None and (cls.suits_mannequin or character.source != "MANNEQUIN")

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_character(context, active_character(context.scene))

    def draw_character(self, context: bpy.types.Context, character: Any) -> None:
        raise NotImplementedError


def _reference(layout: Layout, character: VH_PG_character, entry: Any, pointer: str, placeholder: str) -> None:
    name = pointer if is_in_scene(character, entry) else f"{pointer}_name"
    layout.prop(entry, name, text="", placeholder=placeholder)


class VH_PT_clips(_Part):
    bl_label = "Clips"

    def draw_character(self, _context: bpy.types.Context, character: VH_PG_character) -> None:
        rigged = character.source != "MANNEQUIN"
        if rigged:
            self.layout.prop(character, "auto_clips")
        for index, clip in enumerate(character.clips):
            box = self.layout.box().column()
            row = field(box, "Role")
            row.prop(clip, "role", text="")
            remove_button(row, "CLIPS", index)
            box.prop(clip, "file", text="", placeholder="File (optional)" if rigged else "File")
            if rigged or clip.file:
                _reference(box, character, clip, "action", "Action (optional)" if clip.file else "Action")
            rows(box, clip, "weight")
        add_button(self.layout, "CLIPS", "Add Clip")


class VH_PT_motion(_Part):
    bl_label = "Motion Library"

    def draw_character(self, _context: bpy.types.Context, character: VH_PG_character) -> None:
        for index, entry in enumerate(character.motion):
            row = self.layout.row(align=True)
            row.prop(entry, "file", text="", placeholder="Folder or file")
            remove_button(row, "MOTION", index)
        add_button(self.layout, "MOTION", "Add Captures")


class VH_PT_bone_mapping(_Part):
    bl_label = "Bone Mapping"
    suits_mannequin = False

    def draw_character(self, context: bpy.types.Context, character: VH_PG_character) -> None:
        self.layout.operator("vh.find_bones", icon="VIEWZOOM")
        for warning in character.doubts.splitlines():
            paragraph(self.layout, context, warning, "ERROR")
        unfound = "None" if character.found_bones else "Automatic"
        for part, words in BODY_PARTS.items():
            column = self.layout.column(align=True)
            column.label(text=part)
            for name, word in words.items():
                if joint := character.joints.get(name):
                    _draw_joint(column, joint, word, unfound)


def _draw_joint(layout: Layout, joint: VH_PG_joint, word: str, unfound: str) -> None:
    split = layout.split(factor=0.4, align=True)
    label, bone = split.row(align=True), split.row(align=True)
    label.label(text=word)
    if word not in NEEDED_PARTS or not joint.use:
        label.prop(joint, "use", text="")
    bone.active = joint.use
    bone.prop(joint, "bone", text="", icon="PINNED" if joint.correction else "NONE", placeholder=unfound)


class VH_PT_variants(_Part):
    bl_label = "Variants"
    suits_mannequin = False

    def draw_character(self, _context: bpy.types.Context, character: VH_PG_character) -> None:
        self._draw_sets(character, "MESHES", "object", "Show one of", "None")
        add_button(self.layout, "MESHES", "Add Mesh Set")
        self._draw_sets(character, "MATERIALS", "material", "Swap the first for any", "Material")
        add_button(self.layout, "MATERIALS", "Add Material Set")

    def _draw_sets(self, character: VH_PG_character, kind: str, pointer: str, title: str, placeholder: str) -> None:
        choices = getattr(character, kind.lower())
        for number, indices in choice_sets(choices).items():
            box = self.layout.box().column()
            header = box.row(align=True)
            header.label(text=title)
            add_button(header, kind, set_number=number)
            for index in indices:
                row = box.row(align=True)
                _reference(row, character, choices[index], pointer, placeholder)
                remove_button(row, kind, index)


class VH_PT_props(_Part):
    bl_label = "Props"

    def draw_character(self, _context: bpy.types.Context, character: VH_PG_character) -> None:
        for index, prop in enumerate(character.props):
            box = self.layout.box().column()
            row = box.row(align=True)
            row.prop(prop, "bone", text="", icon="BONE_DATA", placeholder="Bone")
            remove_button(row, "PROPS", index)
            box.prop(prop, "file", text="", placeholder="File (optional)")
            _reference(box, character, prop, "object", "Object (optional)" if prop.file else "Object")
            rows(box, prop, "chance")
        add_button(self.layout, "PROPS", "Add Prop")


class VH_PT_joint_limits(_Part):
    bl_label = "Joint Limits"

    def draw_character(self, _context: bpy.types.Context, character: VH_PG_character) -> None:
        field(self.layout.column(), "Text").prop(character, "limits", text="")
