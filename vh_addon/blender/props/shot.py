"""The shot's settings, stored in the .blend as `scene.vh`.

Lengths are metres whatever the scene's units, so they carry no Blender unit, which would rescale them on screen.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...shot.model import FloorLimits
from ...shot.notes import Member
from ...shot.output import DETAILS, TOLERANCES, Output
from ..scene.place_objects import is_place, select_only, typed
from ..stored.ownership import is_baked
from . import arguments, direction, set_items
from . import characters as character_properties
from . import groups as group_properties
from . import notes as note_properties
from .arguments import VH_PG_body
from .characters import VH_PG_character
from .direction import VH_PG_density, VH_PG_sightline
from .groups import VH_PG_group
from .kinds import active_item, described, number, ranged, row_number, script_block, switch, whole
from .notes import VH_PG_lock, VH_PG_note
from .output_modes import MODE_ITEMS
from .places import VH_PG_place
from .set_items import VH_PG_contact, VH_PG_label, VH_PG_left_out, VH_PG_thing

note_chosen: list[Callable[[bpy.types.Context, Member], None]] = []  # told whose note has become the active one


def active_group(scene: bpy.types.Scene) -> VH_PG_group | None:
    return active_item(scene.vh, "groups")


def _active_place(self: bpy.types.PropertyGroup) -> int:
    active = bpy.context.view_layer.objects.active
    return self.id_data.objects.find(active.name) if is_place(active) else -1


def _activate_place(self: bpy.types.PropertyGroup, index: int) -> None:
    objects = self.id_data.objects
    if bpy.context.mode == "OBJECT" and 0 <= index < len(objects) and is_place(objects[index]):
        select_only(objects[index], bpy.context.view_layer)


def _may_be_set(_self: bpy.types.PropertyGroup, collection: bpy.types.Collection) -> bool:
    return not is_baked(collection)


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
    return self.keeps_headroom or typed(self.headroom) != FloorLimits.headroom


def _use_headroom(self: bpy.types.PropertyGroup, use: bool) -> None:
    self.keeps_headroom = use
    if not use:
        self.headroom = FloorLimits.headroom


class VH_PG_shot(bpy.types.PropertyGroup):
    version: IntProperty(name="Format Version", description="0 until something is set up", options={"HIDDEN"})
    set_collection: PointerProperty(
        type=bpy.types.Collection,
        poll=_may_be_set,
        **described("Set", "The floors and obstacles. Without a collection, all that renders"),
    )
    left_out: CollectionProperty(type=VH_PG_left_out, name="Left Out")
    seed: whole("seed", 0, "Seed", "Another number gives another crowd")
    pre_roll: number("pre_roll", 0, "Pre-roll", "Seconds simulated before the first frame, so that it is already busy")
    out_of_view: switch("Come and Go Out of View", "People appear and vanish only where the camera does not see them")
    sightlines: CollectionProperty(type=VH_PG_sightline, name="Lines to Keep Clear")
    densities: CollectionProperty(type=VH_PG_density, name="Densities")
    characters: CollectionProperty(type=VH_PG_character, name="Characters")
    active_character: IntProperty(name="Active Character", min=0, options=set())
    groups: CollectionProperty(type=VH_PG_group, name="Groups")
    active_group: IntProperty(name="Active Group", min=0, options=set())
    active_place: IntProperty(name="Active Place", get=_active_place, set=_activate_place, options=set())
    step: number("step", FloorLimits.step, "Step", "The highest step that people take, in metres")
    slope: number("slope", FloorLimits.slope, "Slope", "The steepest floor, in degrees")
    headroom: number("headroom", FloorLimits.headroom, "Head Room", "The lowest ceiling to walk under, in metres")
    keeps_headroom: BoolProperty(description="Head Room counts though it has its default", options={"HIDDEN"})
    use_headroom: switch(
        "Set Head Room", "One for everyone, in place of each person's own height", get=_has_headroom, set=_use_headroom
    )
    use_cell: switch("Set Cell Size", "Choose the floor grid's cell size, which otherwise follows the set's area")
    cell: number("cell", 0.1, "Cell Size", "The side of a cell of the floor grid, in metres")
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
    output_mode: EnumProperty(items=MODE_ITEMS, **described("Output", "What a bake makes"))
    output_rigs: whole("count", Output.rigs, "Rigs", "The most rigs that Automatic gives")
    output_promote: StringProperty(**described("Promote", "The ids of people who get a rig in any mode, as in 3, 17"))
    output_poses: whole("poses", Output.poses, "Poses", "The most posed meshes that instances have of each body")
    tolerance: ranged(
        TOLERANCES,
        Output.tolerance,
        "Tolerance",
        "How far leaving out keys may move the skin, in metres. Feet stay planted. 0 keys every frame",
        precision=3,
        step=0.1,
    )
    detail: ranged(
        DETAILS,
        Output.detail,
        "Detail From",
        "Fingers and faces move only on agents that at some time fill this share of the picture's height. 0: on all",
        step=1,
    )


_CLASSES = (
    VH_PG_place,
    *character_properties.CLASSES,
    *arguments.CLASSES,
    *set_items.CLASSES,
    *group_properties.CLASSES,
    *direction.CLASSES,
    *note_properties.CLASSES,
    VH_PG_shot,
)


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
    """Makes `scene.vh` exist for a while, where the add-on is not enabled."""
    was_registered = VH_PG_shot.is_registered
    register()
    try:
        yield
    finally:
        if not was_registered:
            unregister()
