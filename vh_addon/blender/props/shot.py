"""The shot's settings, stored in the .blend as `scene.vh`.

Lengths are metres whatever the scene's units, so they carry no Blender unit, which would rescale them on screen.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty

from ...shot.direction import Direction
from ...shot.model import FloorLimits, Shot
from ...shot.notes import Member
from ...shot.output import Output
from ..scene.place_objects import as_typed, is_place, select_only
from ..utils.registering import classes_in
from . import arguments, characters, gaits, groups, notes, places, set_items
from .arguments import VH_PG_body
from .characters import VH_PG_character
from .groups import VH_PG_group
from .notes import VH_PG_lock, VH_PG_note
from .places import VH_PG_place
from .property_types import active_item, described, row_number, script_block, switch, unbaked
from .set_items import VH_PG_contact, VH_PG_density, VH_PG_label, VH_PG_left_out, VH_PG_sightline, VH_PG_thing
from .settings import with_settings

note_chosen: list[Callable[[bpy.types.Context, Member], None]] = []  # told whose note has become the active one


def active_group(scene: bpy.types.Scene) -> VH_PG_group | None:
    """Return the group that is chosen in the list, if any."""
    return active_item(scene.vh, "groups")


def active_character(scene: bpy.types.Scene) -> VH_PG_character | None:
    """Return the character that is chosen in the list, if any."""
    return active_item(scene.vh, "characters")


def _active_place(self: bpy.types.PropertyGroup) -> int:
    active = bpy.context.view_layer.objects.active
    return self.id_data.objects.find(active.name) if is_place(active) else -1


def _activate_place(self: bpy.types.PropertyGroup, index: int) -> None:
    objects = self.id_data.objects
    if bpy.context.mode == "OBJECT" and 0 <= index < len(objects) and is_place(objects[index]):
        select_only(objects[index], bpy.context.view_layer)


def _is_kept(self: bpy.types.PropertyGroup, text: bpy.types.Text) -> bool:
    from ..stored.takes import is_kept_take

    return is_kept_take(text, self.id_data)


def _active_take(self: bpy.types.PropertyGroup) -> int:
    return bpy.data.texts.find(self.shown_take.name) if self.shown_take else -1


def _activate_take(self: bpy.types.PropertyGroup, index: int) -> None:
    if 0 <= index < len(bpy.data.texts) and _is_kept(self, bpy.data.texts[index]):
        self.shown_take = bpy.data.texts[index]


def _activate_note(self: bpy.types.PropertyGroup, index: int) -> None:
    self.note_row = index
    if bpy.context.mode == "OBJECT" and bpy.context.scene == self.id_data and index < len(self.notes):
        for handler in note_chosen:
            handler(bpy.context, self.notes[index].member)


def _has_headroom(self: bpy.types.PropertyGroup) -> bool:
    return self.keeps_headroom or as_typed(self.headroom) != FloorLimits.headroom


def _use_headroom(self: bpy.types.PropertyGroup, use: bool) -> None:
    self.keeps_headroom = use
    if not use:
        self.headroom = FloorLimits.headroom


@with_settings(Shot, FloorLimits, Direction, Output)
class VH_PG_shot(bpy.types.PropertyGroup):
    version: IntProperty(name="Format Version", description="0 until something is set up", options={"HIDDEN"})
    set_collection: unbaked(
        bpy.types.Collection, "Set", "The floors and obstacles. Without a collection, all that renders"
    )
    left_out: CollectionProperty(type=VH_PG_left_out, name="Left Out")
    sightlines: CollectionProperty(type=VH_PG_sightline, name="Lines to Keep Clear")
    densities: CollectionProperty(type=VH_PG_density, name="Densities")
    characters: CollectionProperty(type=VH_PG_character, name="Characters")
    active_character: row_number("Active Character")
    groups: CollectionProperty(type=VH_PG_group, name="Groups")
    active_group: row_number("Active Group")
    active_place: IntProperty(name="Active Place", get=_active_place, set=_activate_place, options=set())
    keeps_headroom: BoolProperty(description="Head Room counts though it has its default", options={"HIDDEN"})
    use_headroom: switch(
        "Set Head Room", "One for everyone, in place of each person's own height", get=_has_headroom, set=_use_headroom
    )
    labels: CollectionProperty(type=VH_PG_label, name="Ground Labels")
    active_label: row_number("Active Label")
    things: CollectionProperty(type=VH_PG_thing, name="Objects")
    active_thing: row_number("Active Object")
    contacts: CollectionProperty(type=VH_PG_contact, name="Contacts")
    active_contact: row_number("Active Contact")
    script: script_block("A text that says in English what happens, and may name any group")
    skills: script_block("A text that gives key poses by name in YAML, or files of them, for Perform", "Skills")
    user: PointerProperty(type=VH_PG_body, name="User")
    take: PointerProperty(
        type=bpy.types.Text, poll=_is_kept, **described("Take", "The kept take that a bake replays, or builds on")
    )
    shown_take: PointerProperty(type=bpy.types.Text, options={"HIDDEN"})
    active_take: IntProperty(name="Active Take", get=_active_take, set=_activate_take, options=set())
    lock: PointerProperty(type=VH_PG_lock, name="Lock")
    notes: CollectionProperty(type=VH_PG_note, name="Notes")
    note_row: IntProperty(min=0, options={"HIDDEN"})
    active_note: IntProperty(
        name="Active Note", min=0, get=lambda self: self.note_row, set=_activate_note, options=set()
    )
    output_promote: StringProperty(**described("Promote", "The ids of people who get a rig in any mode, as in 3, 17"))


_CLASSES = (*classes_in(places, gaits, characters, arguments, set_items, groups, notes), VH_PG_shot)


def register() -> None:
    if not VH_PG_shot.is_registered:
        for kind in _CLASSES:
            bpy.utils.register_class(kind)
        bpy.types.Scene.vh = PointerProperty(type=VH_PG_shot, name="Virtual Humans")
        bpy.types.Object.vh = PointerProperty(type=VH_PG_place, name="Place")


def unregister() -> None:
    if VH_PG_shot.is_registered:
        del bpy.types.Scene.vh, bpy.types.Object.vh
        for kind in reversed(_CLASSES):
            bpy.utils.unregister_class(kind)


@contextmanager
def readable() -> Iterator[None]:
    """Make `scene.vh` exist for a while, where the add-on is not enabled."""
    was_registered = VH_PG_shot.is_registered
    register()
    try:
        yield
    finally:
        if not was_registered:
            unregister()
