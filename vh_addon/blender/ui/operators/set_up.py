"""The operators that set up a shot."""

from collections.abc import Iterable

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ....base.errors import InputError
from ....base.names import unused_name
from ....base.plurals import counted
from ...modal_jobs import ModalJob
from ...props.groups import VH_PG_group
from ...props.property_types import stamp_version
from ...props.shot import active_group
from ...scene import place_objects
from ...shot.reading import refuse_newer
from ...stored.ownership import baked_crowds
from ...utils.operators import Needs, ReportingOperator

_FIRST_WALK = 6.0  # metres between the places made for a first group
ACTIVE_GROUP: Needs = {"Select a group": lambda context: active_group(context.scene)}


class ShotOperator(ReportingOperator):
    """An operator that works on the scene's shot, in Object Mode and between long jobs."""

    needs = {
        ModalJob.BUSY: lambda _: not (ModalJob.current and ModalJob.current.holds_data),
        "Switch to Object Mode": lambda context: context.mode == "OBJECT",
        "This scene is linked from another file": lambda context: context.scene.is_editable,
    }

    def run(self, context: bpy.types.Context) -> None:
        refuse_newer(context.scene)
        self.act(context)

    def tell(self, done: str, warnings: Iterable[str]) -> None:
        """Report what was done, and then each warning."""
        self.report({"INFO"}, done)
        for warning in warnings:
            self.report({"WARNING"}, warning)


class VH_OT_add_place(ShotOperator):
    """Add a place at the 3D cursor, for people to start in or walk to"""

    bl_idname = "vh.add_place"
    bl_label = "Add Place"

    shape: EnumProperty(name="Shape", items=place_objects.PLACE_SHAPES)
    name: StringProperty(name="Name", default="Place", options={"SKIP_SAVE"})
    from_active: BoolProperty(
        name="From Active Object",
        description="Take the shape of a path, marks or faces from the active curve or mesh",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def act(self, context: bpy.types.Context) -> None:
        scene, source = context.scene, context.view_layer.objects.active
        if not self.from_active:
            place = place_objects.add_place(scene, self.name, self.shape)
        elif source and source.type in place_objects.SOURCE_TYPES.get(self.shape, ()):
            place = place_objects.add_place_from(scene, self.name, self.shape, source)
        else:
            raise InputError("The active object cannot give this shape. Select a mesh, or for a path a curve.")
        stamp_version(scene)
        place_objects.select_only(place, context.view_layer)


def _places_of(group: VH_PG_group) -> list[bpy.types.Object]:
    shares = (*group.more_goals, *group.more_exits)
    return [group.spawn, group.goal, group.exit, *(share.place for share in shares)]


class VH_OT_remove_place(ShotOperator):
    """Delete the active place"""

    bl_idname = "vh.remove_place"
    bl_label = "Remove Place"
    needs = {"Select a place": lambda context: place_objects.is_place(context.view_layer.objects.active)}

    def act(self, context: bpy.types.Context) -> None:
        empty = context.view_layer.objects.active
        if users := [f"'{group.name}'" for group in context.scene.vh.groups if empty in _places_of(group)]:
            self.report({"WARNING"}, f"'{empty.name}' was in use. Choose another place for {', '.join(users)}")
        bpy.data.objects.remove(empty)


def add_group(scene: bpy.types.Scene, name: str) -> VH_PG_group:
    settings = scene.vh
    if not (places := place_objects.scene_places(scene)):
        places = [place_objects.add_place(scene, "Start"), place_objects.add_place(scene, "Goal", along_x=_FIRST_WALK)]
    name, spawns = unused_name(name, settings.groups), [group.spawn for group in settings.groups]
    group = settings.groups.add()
    group.name = name
    group.spawn = min(places, key=spawns.count)  # where there is most likely to be room
    group.goal = next((place for place in places if place != group.spawn), None)
    settings.active_group = len(settings.groups) - 1
    return group


class VH_OT_add_group(ShotOperator):
    """Add a group of people, and two places for them if the scene has none"""

    bl_idname = "vh.add_group"
    bl_label = "Add Group"

    name: StringProperty(name="Name", default="Group", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        add_group(context.scene, self.name)


class VH_OT_remove_group(ShotOperator):
    """Remove the active group"""

    bl_idname = "vh.remove_group"
    bl_label = "Remove Group"
    needs = ACTIVE_GROUP

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.vh
        settings.groups.remove(settings.active_group)
        settings.active_group = min(settings.active_group, len(settings.groups) - 1)


class VH_OT_clear(ShotOperator):
    """Remove the baked crowd. Places and groups stay"""

    bl_idname = "vh.clear"
    bl_label = "Clear Crowd"
    needs = {"Nothing is baked": lambda context: baked_crowds(context.scene)}

    def act(self, context: bpy.types.Context) -> None:
        from ...bake.clearing import clear_bake  # it brings in numba

        notices: list[str] = []
        summary = f"Removed {counted(clear_bake(context.scene, notices.append), 'agent')}"
        self.report({"WARNING" if notices else "INFO"}, f"{summary}. {' '.join(notices)}" if notices else summary)
