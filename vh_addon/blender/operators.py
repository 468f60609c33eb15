"""The `bpy.ops.vh.*` operators. The stages are imported on first use, as they bring in numba."""

import itertools
import time
from typing import ClassVar

import bpy
from bpy.props import EnumProperty, StringProperty

from ..errors import InputError
from ..progress import Progress, Steps, finish
from ..shot.fields import fold
from .ownership import baked_crowds, clear_bake, is_baked
from .places import add_place, is_place, scene_places, select_only
from .properties import VH_PG_group, active_group
from .property_kinds import stamp
from .scene_shot import read_chosen_set, read_scene_shot, refuse_newer

Message = tuple[str, str]  # a report's level and text

_SLICE_SECONDS = 0.25  # Blender redraws between slices, which can itself be slow
_FIRST_WALK = 6.0  # metres between the places made for a first group
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}


class ShotOperator(bpy.types.Operator):
    """Runs `act`, and reports the user's mistakes."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obstacle = cls.obstacle(context)
        if VH_OT_bake.running:
            obstacle = "A bake is running"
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
        return {"FINISHED"}


class VH_OT_add_place(ShotOperator):
    """Add a place at the 3D cursor, for people to start in or walk to"""

    bl_idname = "vh.add_place"
    bl_label = "Add Place"

    shape: EnumProperty(
        name="Shape",
        items=[
            ("ROUND", "Round", "The floor within a radius of its centre", "SPHERE", 0),
            ("BOX", "Box", "The floor inside a box", "CUBE", 1),
        ],
    )
    name: StringProperty(name="Name", default="Place", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        stamp(context.scene)
        select_only(add_place(context.scene, self.name, box=self.shape == "BOX"), context.view_layer)


class VH_OT_remove_place(ShotOperator):
    """Delete the active place"""

    bl_idname = "vh.remove_place"
    bl_label = "Remove Place"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if is_place(context.view_layer.objects.active) else "Select a place"

    def act(self, context: bpy.types.Context) -> None:
        empty = context.view_layer.objects.active
        if users := [f"'{group.name}'" for group in context.scene.vh.groups if empty in (group.spawn, group.goal)]:
            self.report({"WARNING"}, f"'{empty.name}' was in use. Choose another place for {', '.join(users)}")
        bpy.data.objects.remove(empty)


def unused_name(name: str, others: bpy.types.bpy_prop_collection) -> str:
    taken = {fold(other.name) for other in others}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(name for name in names if fold(name) not in taken)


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


class VH_OT_check(ShotOperator):
    """Look for mistakes in the shot, its characters, its spawns and its routes, without simulating"""

    bl_idname = "vh.check"
    bl_label = "Check Shot"

    def act(self, context: bpy.types.Context) -> None:
        shot = read_scene_shot(context.scene)
        soup = read_chosen_set(shot)

        from ..crowd.sites import check_places
        from ..world.build import build_world
        from .troupe import check_characters

        check_characters(shot)
        check_places(shot, finish(build_world(soup, shot)))
        self.report({"INFO"}, "No mistakes found")


def _bake(scene: bpy.types.Scene) -> Steps[Message]:
    shot = read_scene_shot(scene)
    yield Progress("Reading the set", 0)
    soup = read_chosen_set(shot)

    from ..kernel import is_first_run
    from ..pipeline import make_take
    from ..review.report import make_report
    from .baking import bake_take

    if is_first_run():
        yield Progress("Compiling (once)", 0)
    seconds: dict[str, float] = {}
    take = yield from make_take(shot, soup, seconds, baking=True)
    notices = yield from bake_take(scene, take, seconds)
    report = make_report(take, seconds)
    summary = f"Baked {report['agents']} agents; {report['arrived']} arrived"
    if problems := report["problems"]:
        return "WARNING", f"{summary}, with {len(problems)} problems. {problems[0]['message']}"
    return ("WARNING", f"{summary}. {notices[0]}") if notices else ("INFO", summary)


def _make_safe_to_draw() -> None:
    """An armature object that is in no scene yet has no pose, and Blender crashes on it as it draws a timeline."""
    for obj in bpy.data.objects:
        if obj.type == "ARMATURE" and obj.pose is None and is_baked(obj):
            obj.data = obj.data  # builds the pose


class _Run:
    """A bake that is driven by a timer."""

    def __init__(self, context: bpy.types.Context) -> None:
        self.steps, self.progress = _bake(context.scene), Progress("Starting", 0)
        self._manager, self._workspace = context.window_manager, context.workspace
        self._timer = self._manager.event_timer_add(0.01, window=context.window)

    def advance(self) -> None:
        """Work for one slice. A new stage ends it early, as its first step may be long and should be named."""
        stage, until = self.progress.stage, time.perf_counter() + _SLICE_SECONDS
        while self.progress.stage == stage and time.perf_counter() < until:
            self.progress = next(self.steps)
        _make_safe_to_draw()
        self._show(f"{self.progress.stage}: {self.progress.done:.0%}. Esc cancels")

    def close(self) -> None:
        self.steps.close()
        self._manager.event_timer_remove(self._timer)
        self._show(None)

    def _show(self, status: str | None) -> None:
        self._workspace.status_text_set(status)
        for window in self._manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if (area.type, region.type) == ("VIEW_3D", "UI"):
                        region.tag_redraw()


class VH_OT_bake(ShotOperator):
    """Simulate the crowd and key it over the scene's frame range, in place of the last bake"""

    bl_idname = "vh.bake"
    bl_label = "Bake Crowd"

    running: ClassVar[_Run | None] = None

    @classmethod
    def abandon(cls) -> None:
        run, cls.running = cls.running, None
        if run:
            run.close()

    def act(self, context: bpy.types.Context) -> None:
        level, text = finish(_bake(context.scene))
        self.report({level}, text)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        VH_OT_bake.running = _Run(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" or not self.running:
            return self._end("CANCELLED", ("INFO", "Bake cancelled; nothing was changed"))
        if event.type != "TIMER":
            # An edit or an undo now would free data that the bake holds.
            return {"PASS_THROUGH" if event.type in _NAVIGATION else "RUNNING_MODAL"}
        try:
            self.running.advance()
        except StopIteration as end:
            return self._end("FINISHED", end.value)
        except InputError as error:
            return self._end("CANCELLED", ("ERROR", str(error)))
        except BaseException:
            self.abandon()
            raise
        return {"RUNNING_MODAL"}

    def cancel(self, _context: bpy.types.Context) -> None:
        self.abandon()

    def _end(self, status: str, message: Message) -> set[str]:
        self.abandon()
        self.report({message[0]}, message[1])
        return {status}


class VH_OT_clear(ShotOperator):
    """Remove the baked crowd. Places and groups stay"""

    bl_idname = "vh.clear"
    bl_label = "Clear Crowd"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if baked_crowds(context.scene) else "Nothing is baked"

    def act(self, context: bpy.types.Context) -> None:
        self.report({"INFO"}, f"Removed {clear_bake(context.scene)} agents")


CLASSES = (
    VH_OT_add_place,
    VH_OT_remove_place,
    VH_OT_add_group,
    VH_OT_remove_group,
    VH_OT_check,
    VH_OT_bake,
    VH_OT_clear,
)
