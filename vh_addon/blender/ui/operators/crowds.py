"""The operators that add a whole crowd, objects, and behaviours."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty

from ....base.errors import InputError
from ....base.names import unused_name
from ....shot.limits import LIMITS
from ....shot.model import FloorLimits
from ....shot.things import Key, Thing
from ...nodes.documents import document_to_tree
from ...nodes.edits import TREE_TYPE
from ...nodes.ui.framing import view_all
from ...nodes.ui.operators import load_tree
from ...props.box_objects import add_box
from ...props.groups import behaviour_path
from ...props.set_items import VH_PG_thing
from ...props.shot import active_group
from ...scene.floor_finding import find_start_and_goal
from ...scene.place_objects import add_place, is_place, select_only
from ...scene.set_reader import read_set
from ...shot.document import left_out_names
from ...stored.ownership import is_baked
from ...utils.units import metres_per_unit
from .set_up import ACTIVE_GROUP, ShotOperator, add_group

_FIRST_COUNT = 20
_FIRST_BEHAVIOUR = {"states": {"Stroll": {"do": "wander"}}}
_ROOM_EACH = 1.1  # m²
_BOXES = {
    "BOX": Thing("Box"),
    "POST": Thing("Post", size=(0.5, 0.5, 1.2), round=True),
    "TRIGGER": Thing("Trigger", size=(4, 4, 2), show=False),
    "DOOR": Thing("Door", size=(1.2, 0.08, 2.1)),
}


class VH_OT_add_crowd(ShotOperator):
    """Add people who walk across the floor, with a place to start in and a place to walk to"""

    bl_idname = "vh.add_crowd"
    bl_label = "Add Crowd"

    count: IntProperty(
        name="Count",
        description="How many people. 0: as many as suit the floor",
        min=0,
        max=int(LIMITS["count"][1]),
        options={"SKIP_SAVE"},
    )

    def act(self, context: bpy.types.Context) -> None:
        scene, settings, unit = context.scene, context.scene.vh, metres_per_unit(context.scene)
        fixed = [thing.object for thing in settings.things if thing.object and thing.fixed]
        soup = read_set(scene, settings.set_collection, scene.frame_start, leave_out=left_out_names(scene), fixed=fixed)
        limits = FloorLimits(settings.step, settings.slope, settings.headroom)
        try:
            ends = find_start_and_goal(soup, np.array(scene.cursor.location) * unit, limits)
        except InputError as error:
            raise InputError(*error.mistakes, *soup.scenery.warnings) from error
        for warning in soup.scenery.warnings:
            self.report({"WARNING"}, warning)
        start, goal = add_place(scene, "Start"), add_place(scene, "Goal")
        for place, at in ((start, ends.start), (goal, ends.goal)):
            place.location, place.scale = at.round(2) / unit, (ends.radius,) * 3
        group = add_group(scene, "Crowd")
        group.spawn, group.goal = start, goal
        group.count = self.count or int(np.clip(np.pi * ends.radius**2 / _ROOM_EACH, 1, _FIRST_COUNT))
        select_only(goal, context.view_layer)


class VH_OT_add_object(ShotOperator):
    """Add an object for people to heed"""

    bl_idname = "vh.add_object"
    bl_label = "Add Object"

    kind: EnumProperty(
        name="Kind",
        items=[
            ("SELECTED", "Selected Objects", "To make them targets, doors or triggers", "RESTRICT_SELECT_OFF", 0),
            ("BOX", "Box", "A box at the 3D cursor", "MESH_CUBE", 1),
            ("POST", "Post", "A round post at the 3D cursor", "MESH_CYLINDER", 2),
            ("TRIGGER", "Trigger", "An unseen box that gives an event to whoever touches it", "LIGHTPROBE_VOLUME", 3),
            ("DOOR", "Door", "A door at the 3D cursor, and the trigger that opens it", "MOD_BUILD", 4),
            ("VEHICLES", "Replayed Vehicles", "A box for each id in a trajectory file", "AUTO", 5),
        ],
        options={"HIDDEN"},
    )

    def act(self, context: bpy.types.Context) -> None:
        scene, things = context.scene, context.scene.vh.things
        if self.kind == "SELECTED":
            chosen = [obj for obj in context.view_layer.objects.selected if not (is_place(obj) or is_baked(obj))]
            fresh = [obj for obj in chosen if all(thing.object != obj for thing in things)]
            if not fresh:
                raise InputError("No object that is not listed yet is selected. Select one that is not a place.")
            for obj in fresh:
                things.add().object = obj
        elif self.kind == "VEHICLES":
            name, vehicles = unused_name("Vehicles", things), things.add()
            vehicles.replays, vehicles.name = True, name
        else:
            opener = _add_box(scene, "TRIGGER").object if self.kind == "DOOR" else None
            thing = _add_box(scene, self.kind)
            thing.door, thing.opens_for = opener is not None, opener
            select_only(thing.object, context.view_layer)
        scene.vh.active_thing = len(things) - 1


def _add_box(scene: bpy.types.Scene, kind: str) -> VH_PG_thing:
    at = Key(0, tuple(scene.cursor.location * metres_per_unit(scene)))
    thing = scene.vh.things.add()
    thing.object = add_box(scene, replace(_BOXES[kind], keys=(at,)))
    thing.trigger = kind == "TRIGGER"
    return thing


class VH_OT_new_group_behaviour(ShotOperator):
    """Give the active group a new node tree. If it has a preset or a file, the tree starts as a copy of that"""

    bl_idname = "vh.new_group_behaviour"
    bl_label = "New Behaviour"
    needs = ACTIVE_GROUP

    def act(self, context: bpy.types.Context) -> None:
        group = context.scene.vh.groups[context.scene.vh.active_group]
        path = behaviour_path(group)
        group.tree = load_tree(context, path) if path else document_to_tree(_FIRST_BEHAVIOUR, group.name)
        _show_tree(context, group.tree)


class VH_OT_edit_group_behaviour(bpy.types.Operator):
    """Show the active group's node tree in the Behaviour Editor"""

    bl_idname = "vh.edit_group_behaviour"
    bl_label = "Edit Behaviour"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("The active group has no node tree")
        return bool((group := active_group(context.scene)) and group.tree)

    def execute(self, context: bpy.types.Context) -> set[str]:
        _show_tree(context, context.scene.vh.groups[context.scene.vh.active_group].tree)
        return {"FINISHED"}


class VH_OT_edit_script(ShotOperator):
    """Show this script in the Text Editor, and start one if there is none"""

    bl_idname = "vh.edit_script"
    bl_label = "Edit Script"

    of_group: BoolProperty(
        name="Of Group", description="The active group's script, and not the shot's", options={"HIDDEN", "SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        owner = active_group(context.scene) if self.of_group else context.scene.vh
        if owner is None:
            raise InputError("There is no active group. Add or select one.")
        owner.script = owner.script or bpy.data.texts.new(f"{owner.name} script" if self.of_group else "Script")
        if editor := _editor(context, "TEXT_EDITOR"):
            editor.spaces.active.text, editor.spaces.active.show_word_wrap = owner.script, True


def _show_tree(context: bpy.types.Context, tree: bpy.types.NodeTree) -> None:
    if editor := _editor(context, TREE_TYPE):
        editor.spaces.active.node_tree = tree
        view_all(context, editor)


def _editor(context: bpy.types.Context, kind: str) -> bpy.types.Area | None:
    """Return the open editor of this kind, or else a new one below this area."""
    if bpy.app.background or not context.area:
        return None
    areas = [area for window in context.window_manager.windows for area in window.screen.areas]
    editor = next((area for area in areas if area.ui_type == kind), None)
    if editor is None:
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.49)  # below a half, the new area is the lower
        editor = next((area for area in context.screen.areas if area not in areas), context.area)
        editor.ui_type = kind
    editor.tag_redraw()
    return editor
