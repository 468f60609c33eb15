"""Long work that a modal operator drives in slices, with its progress in the status bar and the sidebar.

Blender allows no background threads, so the operator drives the same small steps as the command does.
"""

import time
from typing import ClassVar

import bpy

from ..base.progress import Progress, Steps
from .stored.ownership import is_baked

Message = tuple[str, str]  # a report's level and text

_SLICE_SECONDS = 0.25  # Blender redraws between slices, which can itself be slow
_BUSY_TICK, _WAITING_TICK = 0.01, 0.2


class ModalJob:
    """The steps of the one long operator that is running, and the timer that drives them."""

    BUSY = "Virtual Humans is at work. Wait, or press Esc"
    current: ClassVar["ModalJob | None"] = None

    def __init__(self, context: bpy.types.Context, steps: Steps[Message]) -> None:
        self.steps, self.progress = steps, Progress("", 0)
        self._manager, self._next_look = context.window_manager, 0.0
        self._timer = self._manager.event_timer_add(_BUSY_TICK, window=context.window)

    @classmethod
    def abandon(cls) -> None:
        """Stop the current job, if there is one."""
        job, cls.current = cls.current, None
        if job:
            job.close()

    @property
    def holds_data(self) -> bool:
        """Whether an edit or an undo now could free data that the work uses."""
        return not self.progress.waiting

    def advance(self) -> None:
        """Run the job's steps for one slice of time, and show its progress. Raises StopIteration when they are done.

        A new stage ends the slice early, as its first step may be long and should be named.
        """
        start, before = time.perf_counter(), self.progress
        if self.progress.waiting and start < self._next_look:
            return
        self._next_look, self.progress = start + _WAITING_TICK, next(self.steps)
        while self.holds_data and self.progress.stage == before.stage and time.perf_counter() < start + _SLICE_SECONDS:
            self.progress = next(self.steps)
        _make_safe_to_draw()
        if self.progress != before:
            self._show(f"{self.progress.stage}: {self.progress.done:.0%}. Esc cancels")

    def close(self) -> None:
        self.steps.close()
        self._manager.event_timer_remove(self._timer)
        self._show(None)

    def _show(self, status: str | None) -> None:
        # The user may change workspace while the work waits, and each has its own status.
        for workspace in bpy.data.workspaces if status is None else [each.workspace for each in self._manager.windows]:
            workspace.status_text_set(status)
        redraw("UI")


def redraw(*kinds: str) -> None:
    """Redraw the 3D Views' regions of these types, such as "UI"."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type in kinds:
                    region.tag_redraw()


def is_mid_edit() -> bool:
    """Whether reading the set now would disturb the user, as it changes the frame."""
    tools = [tool.bl_idname for window in bpy.context.window_manager.windows for tool in window.modal_operators]
    is_dragging = any(name.startswith(("TRANSFORM_", "GIZMOGROUP_")) for name in tools)
    return is_dragging or bpy.context.mode != "OBJECT" or bpy.app.is_job_running("RENDER")


def _make_safe_to_draw() -> None:
    """An armature object that is in no scene yet has no pose, and Blender crashes on it as it draws a timeline."""
    for obj in bpy.data.objects:
        if obj.type == "ARMATURE" and obj.pose is None and is_baked(obj):
            obj.data = obj.data  # builds the pose
