"""The operators that set up a shot."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ....base.errors import InputError, mishap
from ....base.names import unused_name
from ....base.plurals import counted
from ...modal_jobs import ModalJob
from ...props.groups import VH_PG_group
from ...props.kinds import stamp
from ...props.shot import active_group
from ...scene.place_objects import SHAPES, SOURCE_TYPES, add_place, add_place_from, is_place, scene_places, select_only
from ...shot.reading import refuse_newer
from ...stored.ownership import baked_crowds

_FIRST_WALK = 6.0  # metres between the places made for a first group


class ShotOperator(bpy.types.Operator):
    """Runs `act`, and reports the user's mistakes."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obstacle = cls.obstacle(context)
        if ModalJob.current and ModalJob.current.holds_data:
            obstacle = ModalJob.BUSY
        elif context.mode != "OBJECT":
            obstacle = "Switch to Object Mode"
        elif not context.scene.is_editable:
            obstacle = "This scene is linked from another file"
        if obstacle:
            cls.poll_message_set(obstacle)
        return not obstacle

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        """Why the operator cannot run now, if it cannot."""
        return ""

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            refuse_newer(context.scene)
            self.act(context)
        except InputError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except (OSError, MemoryError) as error:
            self.report({"ERROR"}, mishap(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class VH_OT_add_place(ShotOperator):
    """Add a place at the 3D cursor, for people to start in or walk to"""

    bl_idname = "vh.add_place"
    bl_label = "Add Place"

    shape: EnumProperty(name="Shape", items=SHAPES)
    name: StringProperty(name="Name", default="Place", options={"SKIP_SAVE"})
    from_active: BoolProperty(
        name="From Active Object",
        description="Take the shape of a path, marks or faces from the active curve or mesh",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def act(self, context: bpy.types.Context) -> None:
        scene, source = context.scene, context.view_layer.objects.active
        if not self.from_active:
            place = add_place(scene, self.name, self.shape)
        elif source and source.type in SOURCE_TYPES.get(self.shape, ()):
            place = add_place_from(scene, self.name, self.shape, source)
        else:
            raise InputError("The active object cannot give this shape. Select a mesh, or for a path a curve.")
        stamp(scene)
        select_only(place, context.view_layer)


def _places_of(group: VH_PG_group) -> list[bpy.types.Object]:
    shares = (*group.more_goals, *group.more_exits)
    return [group.spawn, group.goal, group.exit, *(share.place for share in shares)]


class VH_OT_remove_place(ShotOperator):
    """Delete the active place"""

    bl_idname = "vh.remove_place"
    bl_label = "Remove Place"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if is_place(context.view_layer.objects.active) else "Select a place"

    def act(self, context: bpy.types.Context) -> None:
        empty = context.view_layer.objects.active
        if users := [f"'{group.name}'" for group in context.scene.vh.groups if empty in _places_of(group)]:
            self.report({"WARNING"}, f"'{empty.name}' was in use. Choose another place for {', '.join(users)}")
        bpy.data.objects.remove(empty)


def add_group(scene: bpy.types.Scene, name: str) -> VH_PG_group:
    settings = scene.vh
    places = scene_places(scene) or [add_place(scene, "Start"), add_place(scene, "Goal", along_x=_FIRST_WALK)]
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

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if active_group(context.scene) else "Select a group"

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.vh
        settings.groups.remove(settings.active_group)
        settings.active_group = min(settings.active_group, len(settings.groups) - 1)


class VH_OT_clear(ShotOperator):
    """Remove the baked crowd. Places and groups stay"""

    bl_idname = "vh.clear"
    bl_label = "Clear Crowd"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if baked_crowds(context.scene) else "Nothing is baked"

    def act(self, context: bpy.types.Context) -> None:
        from ...bake.clearing import clear_bake  # it brings in numba

        notices: list[str] = []
        summary = f"Removed {counted(clear_bake(context.scene, notices.append), 'agent')}"
        self.report({"WARNING" if notices else "INFO"}, f"{summary}. {' '.join(notices)}" if notices else summary)


CLASSES = (
    VH_OT_add_place,
    VH_OT_remove_place,
    VH_OT_add_group,
    VH_OT_remove_group,
    VH_OT_clear,
)
