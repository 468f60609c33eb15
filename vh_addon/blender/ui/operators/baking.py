"""The operators that take long: Bake and Check. The stages are imported on first use, as they bring in numba."""

import bpy
from bpy.props import BoolProperty

from ....base.errors import InputError
from ....base.plurals import counted
from ....base.progress import Progress, Steps, finish
from ....pipeline.warm_up.compiling import kernels_compiled
from ...bake.set_watch import SET_CACHE
from ...modal_jobs import Message, ModalJob, is_mid_edit
from ...props.seed_names import fix_seed_names
from ...shot.needs import check_scene
from ...shot.reading import read_chosen_set, read_scene_shot
from ...stored.baked_agents import key_stamps
from ...stored.report import report_of_bake
from ...update.scene_copies import separate_from_copies
from ...utils.journal import undoable
from ...utils.operators import message_of
from ..agent_selection import agents_kept_selected
from .set_up import ShotOperator

_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}


class LongOperator(ShotOperator):
    """Runs `steps`: at once for a script, and else in slices, which Esc cancels."""

    needs = {ModalJob.BUSY: lambda _: not ModalJob.current}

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
        ModalJob.current = ModalJob(context, self._steps_once_compiled())
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        job = ModalJob.current
        if (event.type, event.value) == ("ESC", "PRESS") or not job:
            return self._end("CANCELLED", ("INFO", "Cancelled; nothing was changed"))
        if event.type != "TIMER":
            return {"RUNNING_MODAL" if job.holds_data and event.type not in _NAVIGATION else "PASS_THROUGH"}
        try:
            job.advance()
        except StopIteration as end:
            return self._end("FINISHED", end.value)
        except (InputError, OSError, MemoryError) as error:
            return self._end("CANCELLED", ("ERROR", message_of(error)))
        except BaseException:
            ModalJob.abandon()
            raise
        return {"RUNNING_MODAL" if job.holds_data else "PASS_THROUGH"}

    def cancel(self, _context: bpy.types.Context) -> None:
        ModalJob.abandon()

    def _end(self, status: str, message: Message) -> set[str]:
        ModalJob.abandon()
        self.report({message[0]}, message[1])
        return {status}


def check_steps() -> Steps[Message]:
    shot = read_scene_shot(bpy.context.scene)
    yield Progress("Reading the set", 0)
    soup = read_chosen_set(shot)

    from ....pipeline.stages import check_floors
    from ...characters.heights import with_statures
    from ...characters.libraries import index_libraries
    from ...characters.loader import check_characters

    yield from index_libraries(shot)
    yield Progress("Reading characters", 0)
    check_scene(shot, soup)
    told = check_characters(shot)
    told += yield from check_floors(with_statures(shot), soup)
    return ("WARNING", " ".join(told)) if told else ("INFO", "No mistakes found")


def bake_steps(everyone: bool = False) -> Steps[Message]:
    scene, seconds = bpy.context.scene, dict[str, float]()
    with agents_kept_selected(), undoable() as journal:
        separate_from_copies(scene, journal)
        shot = read_scene_shot(scene)
        yield Progress("Reading the set", 0)

        from ....pipeline.stages import make_take
        from ...bake.baking import bake_take
        from ...bake.scene_takes import old_names_explained, with_earlier
        from ...characters.libraries import index_libraries
        from ...stored.renamed_agents import follow_renames

        yield from index_libraries(shot)
        shot, earlier = with_earlier(scene, shot)
        follow_renames(scene, shot)
        before = key_stamps(scene)
        if everyone:
            SET_CACHE.forget()
        with SET_CACHE.baking(scene) as (watch, worlds), old_names_explained(earlier):
            shot, soup = watch.read(shot)
            take = yield from make_take(shot, soup, seconds, baking=True, earlier=earlier, worlds=worlds)
            notices = yield from bake_take(scene, take, seconds, everyone)
    fix_seed_names(scene)
    report = report_of_bake(take, seconds)
    after = key_stamps(scene) if before else before
    tally = f" ({len(after - before)} keyed again, {len(after & before)} kept)" if before else ""
    summary = f"Baked {counted(report['agents'], 'agent')}{tally}; {report['arrived']:,} arrived"
    if problems := report["problems"]:
        summary += f", with {counted(sum(report['counts'].values()), 'problem')}"
    told = [*take.world.scenery.warnings, *(problem["message"] for problem in problems[:1]), *notices]
    return ("WARNING", f"{summary}. {' '.join(told)}") if told else ("INFO", summary)


class VH_OT_check(LongOperator):
    """Look for mistakes in the shot, its characters, its spawns and its routes, without simulating"""

    bl_idname = "vh.check"
    bl_label = "Check Shot"

    def steps(self) -> Steps[Message]:
        return check_steps()


class VH_OT_bake(LongOperator):
    """Simulate the crowd and key it over the scene's frame range. Agents that have not changed are left alone"""

    bl_idname = "vh.bake"
    bl_label = "Bake Crowd"

    everyone: BoolProperty(
        name="Everyone", description="Key again those who have not changed, too", options={"SKIP_SAVE"}
    )

    def steps(self) -> Steps[Message]:
        return bake_steps(self.everyone)
