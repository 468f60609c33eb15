"""The chosen agent's explanation on every frame, from one more simulation, and its highlights in the editor."""

import time
from typing import TYPE_CHECKING

import bpy

from ...base.progress import Progress, Steps
from ..nodes import highlights
from ..nodes.edits import TREE_TYPE
from . import transitions
from .session import SLICE_SECONDS

if TYPE_CHECKING:
    from ...review.explanation import Explanation
    from ...take.model import Take


class Debugger:
    def __init__(self) -> None:
        self.take: Take | None = None
        self.agent: int | None = None
        self.progress: Progress | None = None
        self._explanations: dict[int, Explanation] = {}
        self._work: Steps[dict[int, Explanation]] | None = None
        self._lit: Explanation | None = None

    def explanation_on(self, frame: int) -> "Explanation | None":
        """Return the chosen agent's explanation on a frame, once it is known. Outside the shot, the nearest holds."""
        if not self.take:
            return None
        frames = self.take.shot.frame_range
        return self._explanations.get(min(max(frame, frames[0]), frames[-1]))

    def follow(self, take: "Take | None", agent: int | None) -> None:
        if take is None or agent is None:
            take = agent = None
        if take is self.take and agent == self.agent:
            return
        if self._work:
            self._work.close()
        is_another = agent != self.agent
        self.take, self.agent, self._explanations, self._work, self.progress = take, agent, {}, None, None
        if take is None or agent is None:
            transitions.fill(())
            return

        from ...review.explanation import explain_frames, transitions_of

        frames = take.shot.frame_range
        transitions.fill([way for way in transitions_of(take.shot, take.trace, agent) if way.frame in frames])
        self._work, self.progress = explain_frames(take.shot, take.world, agent, frames), Progress("Explaining", 0)
        if is_another and (tree := self._tree()):
            _open_in_editors(tree)

    def advance(self) -> None:
        until = time.perf_counter() + SLICE_SECONDS
        try:
            while self._work and time.perf_counter() < until:
                self.progress = Progress("Explaining", next(self._work).done)
        except StopIteration as end:
            self._explanations, self._work, self.progress = end.value, None, None

    def light_up(self, frame: int) -> None:
        if (explanation := self.explanation_on(frame)) is not self._lit:
            self._lit, tree = explanation, self._tree()
            if explanation and tree:
                highlights.show_explanation(tree, explanation)
            else:
                highlights.clear_explanation()

    def close(self) -> None:
        self.follow(None, None)
        self.light_up(0)

    def _tree(self) -> bpy.types.NodeTree | None:
        if self.take is None or self.agent is None:
            return None
        groups, number = bpy.context.scene.vh.groups, int(self.take.groups[self.agent])
        is_nodes = number < len(groups) and groups[number].behaviour == "NODES"
        return groups[number].tree if is_nodes else None


def _open_in_editors(tree: bpy.types.NodeTree) -> None:
    for window in bpy.context.window_manager.windows:
        for space in (area.spaces.active for area in window.screen.areas if area.ui_type == TREE_TYPE):
            if not space.pin and space.node_tree != tree:
                space.node_tree = tree
