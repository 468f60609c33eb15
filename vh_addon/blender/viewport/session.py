"""Keeps a picture of the scene's shot up to date, in slices. It holds no Blender data, so undo cannot harm it."""

import time
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

import bpy

from ...base.errors import InputError
from ...base.hashing import exact_hash
from ...base.progress import Progress, Steps
from ...shot.limits import MOST_PREVIEWED_AGENT_SECONDS
from ...shot.model import Shot, size_mistakes
from ..bake.set_watch import SetWatch
from ..modal_jobs import is_mid_edit
from ..nodes import edits
from ..shot.reading import read_scene_shot
from ..stored.ownership import baked_crowds

if TYPE_CHECKING:
    from ...preview.picture import Picture
    from ...world.cache import WorldCache
    from ...world.model import World

SLICE_SECONDS = 0.04
# Blender does not announce edits to a behaviour's file. So the shot is also read now and then.
_LOOKING_FRACTION = 0.02  # of the time
_LEAST_PAUSE = 0.3  # seconds


class Session:
    def __init__(self, scene: bpy.types.Scene) -> None:
        self.scene_id: int = scene.session_uid
        self.picture: Picture | None = None
        self.progress: Progress | None = None
        self.mistakes: tuple[str, ...] = ()
        self.problems: list[str] = []  # of the report
        self.set = SetWatch()
        self._worlds: WorldCache | None = None
        self._work: Steps[None] | None = None
        self._asked = self._shown = b""
        self._chosen: Shot | None = None  # what the set is read for: a take that is baked as it is has its own shot
        self._next_look, self._node_edits = 0.0, edits.count

    def on_update(self, graph: bpy.types.Depsgraph) -> None:
        self._next_look = 0.0
        self.set.on_update(graph)

    def suspect_all(self) -> None:
        self._next_look, self.set.touched = 0.0, True

    def advance(self) -> None:
        """Look for changes, and work for one slice."""
        try:
            if self._should_look():
                self._look()
            until = time.perf_counter() + SLICE_SECONDS
            while self._work and time.perf_counter() < until:
                self.progress = next(self._work, None)
                if self.progress is None:
                    self._work = None
                elif self.progress.waiting:
                    break
        except InputError as error:
            self._fail(error.mistakes)
        except Exception as error:  # a plug-in's fault must not end the timer, which nothing would start again
            fault = (f"A fault stopped the preview ({type(error).__name__}: {error}). The console has the details.",)
            if fault != self.mistakes:
                traceback.print_exc()
            self._fail(fault)

    def refresh(self) -> Steps[None]:
        """Read the shot and the set again, and simulate. Mistakes are raised."""
        self.stop()
        self.suspect_all()
        shot = read_scene_shot(bpy.context.scene)
        yield from self._simulate(shot)
        self._asked = _hash_of(shot)

    def stop(self) -> None:
        """Drop the work under way. The next look starts it again."""
        if self._work:
            self._work.close()
            self._asked, self._next_look = b"", 0.0
        self._work = self.progress = None

    def _fail(self, mistakes: tuple[str, ...]) -> None:
        self.picture = self.progress = self._work = None
        self.mistakes, self.problems = mistakes, []

    def _should_look(self) -> bool:
        if not self._next_look or self._node_edits != edits.count:
            return True
        is_playing = any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)
        return time.perf_counter() >= self._next_look and not is_playing

    def _look(self) -> None:
        start, self._node_edits = time.perf_counter(), edits.count
        try:
            asked, self._asked = self._asked, b""  # if it cannot be read, its mending counts as a change
            shot = read_scene_shot(bpy.context.scene)
            now, is_stale = _hash_of(shot), self.set.is_stale(self._chosen or shot)
        finally:
            self._next_look = start + max(_LEAST_PAUSE, (time.perf_counter() - start) / _LOOKING_FRACTION)
        if now != asked or is_stale:
            self._work = self._simulate(shot)  # the last is closed as it is dropped
        self._asked = now

    def _simulate(self, shot: Shot) -> Steps[None]:
        from ...crowd.navigation.set_bounds import require_floor
        from ...pipeline.stages import origin_of
        from ...preview.picture import Picture
        from ...retakes.changes import input_hashes
        from ...retakes.retaking import retake
        from ...review.report import make_report
        from ...world.cache import WorldCache
        from ...world.geometry.set_warnings import with_warnings
        from ..bake.scene_takes import with_earlier

        yield from _edit_ended(lambda: bool(shot.heroes))  # their rigs are played
        asked, (shot, earlier) = _hash_of(shot), with_earlier(bpy.context.scene, shot)
        self._chosen = shot
        yield from _edit_ended(lambda: self.set.must_read(shot))
        shot, soup = self.set.read(shot)
        if mistakes := size_mistakes(shot):
            raise InputError(*mistakes)
        if (size := shot.agent_count * shot.seconds) > MOST_PREVIEWED_AGENT_SECONDS:
            raise InputError(
                f"{shot.origin}: {size:,.0f} agent-seconds is past the preview's limit of "
                f"{MOST_PREVIEWED_AGENT_SECONDS:,}. Preview fewer agents or frames."
            )
        self._worlds = self._worlds or WorldCache()
        shown = asked + exact_hash(shot, list(earlier.heroes.values()))

        def show(world: "World") -> Steps[None]:
            if not (self.picture and self.picture.take.world is world and shown == self._shown):
                take = require_floor((yield from retake(shot, world, input_hashes(shot, soup), earlier, None)))
                self.picture, self._shown = Picture(take), shown
                self.problems = [problem["message"] for problem in make_report(take, {})["problems"]]

        with with_warnings(soup, shot):
            yield from self._worlds.run(soup, shot, show, origin=origin_of(earlier))
        self.mistakes = ()


def _edit_ended(matters: Callable[[], bool]) -> Steps[None]:
    while matters() and is_mid_edit():
        yield Progress("Waiting for the edit to end", 0, waiting=True)


def _hash_of(shot: Shot) -> bytes:
    """Hash the shot with the takes that it builds on. Each bake has a new collection."""
    scene = bpy.context.scene
    bases = [scene.vh.take, *(baked_crowds(scene) if shot.lock or shot.heroes else ())]
    return exact_hash(shot, [base.session_uid for base in bases if base])
