"""Keeping takes, choosing among them, and moving them in and out of the .blend."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....base.errors import InputError, suggest
from ....base.progress import Steps
from ...modal_jobs import Message
from ...props.property_types import stamp_version
from ...stored.lookup import matches
from ...stored.ownership import baked_crowds
from ..agent_selection import agents_kept_selected
from .baking import LongOperator, bake_steps
from .set_up import ShotOperator


@contextmanager
def undone_on_failure(settings: Any) -> Iterator[None]:
    """Restore the take, seed and locks if the block fails, so that a cancelled bake changes nothing."""
    lock = settings.lock
    before = settings.take, settings.shown_take, settings.seed, lock.others, lock.use_before
    listed = [(entry.group, entry.number) for entry in lock.entries]
    try:
        yield
    except BaseException:
        settings.take, settings.shown_take, settings.seed, lock.others, lock.use_before = before
        lock.relist(listed)
        raise


class _OnOneTake:
    take: StringProperty(name="Take", description="Empty: the one chosen in the list", options={"HIDDEN", "SKIP_SAVE"})

    def text(self, scene: bpy.types.Scene) -> bpy.types.Text:
        from ...stored.takes import kept_takes

        kept, shown = {text.name: text for text in kept_takes(scene)}, scene.vh.shown_take
        if found := matches(self.take or (shown.name if shown else ""), kept):
            return kept[found[0]]
        if self.take and kept:
            raise InputError(f"There is no take named '{self.take}'. {suggest(self.take, kept)}")
        if self.take:
            raise InputError(f"This scene has no kept take. Press Keep Take after a bake, or import '{self.take}'.")
        raise InputError("No take is chosen. Click one in the list, or press Keep Take after a bake.")


def _check_takes(scene: bpy.types.Scene) -> None:
    from ...shot.take_library import record_changes

    with agents_kept_selected():
        record_changes(scene)


class VH_OT_keep_take(ShotOperator):
    """Keep the baked take in this file under a name, to come back to or to build on"""

    bl_idname = "vh.keep_take"
    bl_label = "Keep Take"
    bl_options = {"UNDO"}
    bl_property = "name"
    needs = {"Bake first": lambda context: baked_crowds(context.scene)}

    name: StringProperty(name="Name", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ...shot.take_library import next_name

        self.name = self.name or next_name(context.scene)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Keep")

    def act(self, context: bpy.types.Context) -> None:
        from ...shot.take_library import checked_name, keep_archive, next_name
        from ...stored.takes import baked_take

        scene = context.scene
        if not (archive := baked_take(scene)):
            raise InputError("The bake's take has been deleted. Bake again.")
        text = keep_archive(scene, checked_name(self.name or next_name(scene)), archive)
        with suppress(InputError):  # a mistake in today's shot is no reason to lose yesterday's take
            _check_takes(scene)
        self.report({"INFO"}, f"Kept '{text.name}'")


class VH_OT_refresh_takes(ShotOperator):
    """Find what has changed in the shot and the set since each take was made"""

    bl_idname = "vh.refresh_takes"
    bl_label = "Refresh Takes"
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        _check_takes(context.scene)


class VH_OT_rename_take(_OnOneTake, ShotOperator):
    """Give this take another name"""

    bl_idname = "vh.rename_take"
    bl_label = "Rename Take"
    bl_options = {"UNDO"}
    bl_property = "name"

    name: StringProperty(name="Name", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.name = self.name or getattr(context.scene.vh.shown_take, "name", "")
        return context.window_manager.invoke_props_dialog(self, confirm_text="Rename")

    def act(self, context: bpy.types.Context) -> None:
        from ...shot.take_library import checked_name

        text = self.text(context.scene)
        text.name = checked_name(self.name, text)


class VH_OT_delete_take(_OnOneTake, ShotOperator):
    """Delete this take from the file. The baked crowd stays"""

    bl_idname = "vh.delete_take"
    bl_label = "Delete Take"
    bl_options = {"UNDO"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        name = self.take or getattr(context.scene.vh.shown_take, "name", "")
        question = f"Delete the take '{name}'?"
        return context.window_manager.invoke_confirm(self, event, title=question, confirm_text="Delete", icon="WARNING")

    def act(self, context: bpy.types.Context) -> None:
        from ...stored.takes import kept_takes

        scene = context.scene
        bpy.data.texts.remove(self.text(scene))
        scene.vh.shown_take = scene.vh.shown_take or next(reversed(kept_takes(scene)), None)


class VH_OT_use_take(_OnOneTake, LongOperator):
    """Bake this take as it was, with today's notes, and without simulating. Locks are cleared"""

    bl_idname = "vh.use_take"
    bl_label = "Use Take"
    bl_options = {"UNDO"}

    def steps(self) -> Steps[Message]:
        scene = bpy.context.scene
        with undone_on_failure(scene.vh):
            scene.vh.take = scene.vh.shown_take = self.text(scene)
            scene.vh.lock.release()
            return (yield from bake_steps())


class VH_OT_leave_take(ShotOperator):
    """Stop using the take: the next bake simulates the shot as it is now, round whoever is locked"""

    bl_idname = "vh.leave_take"
    bl_label = "Back to Simulating"

    def act(self, context: bpy.types.Context) -> None:
        context.scene.vh.take = None


class _TakeFile(ShotOperator):
    filename_ext = ".vhtake"
    filter_glob: StringProperty(default="*.vhtake", options={"HIDDEN"})


class VH_OT_export_take(_OnOneTake, _TakeFile, ExportHelper):
    """Write this take to a file, for another .blend or the command line"""

    bl_idname = "vh.export_take"
    bl_label = "Export Take"
    bl_options = set[str]()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        name = self.take or getattr(context.scene.vh.shown_take, "name", "Take")
        self.filepath = str(Path(bpy.data.filepath).parent / f"{name}{self.filename_ext}")
        return ExportHelper.invoke(self, context, event)

    def act(self, context: bpy.types.Context) -> None:
        from ...shot.take_library import write_take
        from ...stored.takes import take_in

        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.filename_ext))
        notices = write_take(take_in(self.text(context.scene)), path)
        self.report({"WARNING" if notices else "INFO"}, ". ".join([f"Exported {path.name}", *notices]))


class VH_OT_import_take(_TakeFile, ImportHelper):
    """Add a take from a file to those that this scene keeps"""

    bl_idname = "vh.import_take"
    bl_label = "Import Take"
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        from ....retakes.files.archive import Archive
        from ...shot.take_library import kept_copy

        path = Path(bpy.path.abspath(self.filepath))
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Choose a {self.filename_ext} file.")
        text = kept_copy(context.scene, path.stem, Archive(str(path), path))
        stamp_version(context.scene)
        with suppress(InputError):
            _check_takes(context.scene)
        self.report({"INFO"}, f"Imported '{text.name}'")
