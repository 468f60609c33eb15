"""The operators that take long: Bake and Check. The stages are imported on first use, as they bring in numba."""

import bpy

from ..errors import InputError
from ..progress import Progress, Steps, finish
from ..warm_up.waiting import kernels_compiled
from .operators import ShotOperator
from .runs import Message, Run, is_mid_edit
from .scene_shot import read_chosen_set, read_scene_shot
from .shot_needs import check_scene, with_clips_timed

_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}


class LongOperator(ShotOperator):
    """Runs `steps`: at once for a script, and else in slices, which Esc cancels."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return Run.BUSY if Run.current else ""

    def steps(self) -> Steps[Message]:
        raise NotImplementedError

    def _steps_once_compiled(self) -> Steps[Message]:
        read_scene_shot(bpy.context.scene)  # a mistake should not wait for the compiler
        yield from kernels_compiled()
        while is_mid_edit():
            yield Progress("Waiting for Object Mode", 0, waiting=True)
        return (yield from self.steps())

    def act(self, context: bpy.types.Context) -> None:
        level, text = finish(self.steps())
        self.report({level}, text)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        Run.current = Run(context, self._steps_once_compiled())
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        run = Run.current
        if (event.type, event.value) == ("ESC", "PRESS") or not run:
            return self._end("CANCELLED", ("INFO", "Cancelled; nothing was changed"))
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if run.holds_data and event.type not in _NAVIGATION else "PASS_THROUGH"}
        try:
            run.advance()
        except StopIteration as end:
            return self._end("FINISHED", end.value)
        except InputError as error:
            return self._end("CANCELLED", ("ERROR", str(error)))
        except BaseException:
            Run.abandon()
            raise
        return {"RUNNING_MODAL" if run.holds_data else "PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        Run.abandon()

    def _end(self, status: str, message: Message) -> set[str]:
        Run.abandon()
        self.report({message[0]}, message[1])
        return {status}


def check_steps() -> Steps[Message]:
    shot = read_scene_shot(bpy.context.scene)
    yield Progress("Reading the set", 0)
    soup = read_chosen_set(shot)

    from ..crowd.sites import check_places
    from ..world.build import build_world
    from .troupe import check_characters

    yield Progress("Reading characters", 0)
    check_scene(shot, soup)
    check_characters(shot)
    check_places(shot, (yield from build_world(soup, shot)))
    return "INFO", "No mistakes found"


def bake_steps() -> Steps[Message]:
    scene = bpy.context.scene
    shot = read_scene_shot(scene)
    yield Progress("Reading the set", 0)
    soup = read_chosen_set(shot)

    from ..pipeline import make_take
    from ..review.report import make_report
    from .baking import bake_take

    check_scene(shot, soup)
    seconds: dict[str, float] = {}
    take = yield from make_take(with_clips_timed(shot), soup, seconds, baking=True)
    notices = yield from bake_take(scene, take, seconds)
    report = make_report(take, seconds)
    summary = f"Baked {report['agents']} agents; {report['arrived']} arrived"
    if problems := report["problems"]:
        return "WARNING", f"{summary}, with {len(problems)} problems. {problems[0]['message']}"
    return ("WARNING", f"{summary}. {notices[0]}") if notices else ("INFO", summary)


class VH_OT_check(LongOperator):
    """Look for mistakes in the shot, its characters, its spawns and its routes, without simulating"""

    bl_idname = "vh.check"
    bl_label = "Check Shot"

    def steps(self) -> Steps[Message]:
        return check_steps()


class VH_OT_bake(LongOperator):
    """Simulate the crowd and key it over the scene's frame range, in place of the last bake"""

    bl_idname = "vh.bake"
    bl_label = "Bake Crowd"

    def steps(self) -> Steps[Message]:
        return bake_steps()


CLASSES = (VH_OT_check, VH_OT_bake)
