"""The timer and the handlers that drive the preview and the debugger of the active scene."""

import bpy

from ...base.progress import Progress, Steps
from ...pipeline.warm_up.compiling import kernels_compiled
from ..bake.set_watch import SET_CACHE
from ..modal_jobs import ModalJob, redraw
from .debugger import Debugger
from .session import Session
from .settings import chosen_agent

# Seconds between ticks.
_OFF, _WATCHING, _WORKING = 0.25, 0.03, 0.001


class Live:
    def __init__(self) -> None:
        self.debugger = Debugger()
        self.is_compiled = False
        self.session: Session | None = None
        self._compiler: Steps[None] | None = None
        self._compiling: Progress | None = None
        self._drawn: tuple[object, ...] = ()
        self._listed: tuple[object, ...] = ()

    @property
    def progress(self) -> Progress | None:
        return self._compiling or (self.session.progress if self.session else None)

    def session_of(self, scene: bpy.types.Scene) -> Session | None:
        """Return the session, if it is this scene's."""
        return self.session if self.session and self.session.scene_id == scene.session_uid else None

    def open(self, scene: bpy.types.Scene) -> Session:
        """Return the scene's session. A new one takes the place of any other scene's."""
        if not (session := self.session_of(scene)):
            self.close()
            session = self.session = Session(scene)
        return session

    def close(self) -> None:
        self._stop_work()
        self.debugger.close()
        self.session = None

    def tick(self) -> float:
        """Do a slice of work, and return the seconds until the next."""
        if ModalJob.current:  # it has its own compiler, and changes the scene
            self._stop_work()
            return _OFF
        scene = bpy.context.scene
        if scene.vh_preview.show or scene.vh_preview.debug:
            pause = self._work(self.open(scene))
        else:
            self.close()
            pause = _OFF
        self._redraw_changes()
        return pause

    def _work(self, session: Session) -> float:
        if not self.is_compiled:
            self._compiler = self._compiler or kernels_compiled()
            self._compiling = next(self._compiler, None)
            self.is_compiled = self._compiling is None
            return _OFF if self._compiling and self._compiling.waiting else _WATCHING
        session.advance()
        take = session.picture.take if session.picture else None
        self.debugger.follow(take, chosen_agent(bpy.context, len(take.groups)) if take else None)
        is_simulating = session.progress is not None and not session.progress.waiting
        if not is_simulating:
            self.debugger.advance()
        self.debugger.light_up(bpy.context.scene.frame_current)
        return _WORKING if is_simulating or self.debugger.progress else _WATCHING

    def _stop_work(self) -> None:
        if self._compiler:
            self._compiler.close()
        self._compiler = self._compiling = None
        if self.session:
            self.session.stop()

    def _redraw_changes(self) -> None:
        """The viewport can be slow to draw, so progress redraws the sidebar alone."""
        session, debugger = self.session, self.debugger
        drawn = (session.picture, session.mistakes, debugger.agent) if session else ()
        listed = drawn, self.progress, debugger.progress, id(debugger.explanation_on(bpy.context.scene.frame_current))
        redraw(*["WINDOW"] * (drawn != self._drawn), *["UI"] * (listed != self._listed))
        self._drawn, self._listed = drawn, listed


LIVE = Live()


def _tick() -> float:
    return LIVE.tick()


def _edited(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    SET_CACHE.on_update(scene, graph)
    if session := LIVE.session_of(scene):
        session.on_update(graph)


def _undone(*_: object) -> None:
    SET_CACHE.forget()
    if LIVE.session:
        LIVE.session.suspect_all()


def _loading(*_: object) -> None:
    SET_CACHE.forget()
    LIVE.close()


_HANDLERS = {"depsgraph_update_post": _edited, "undo_post": _undone, "redo_post": _undone, "load_pre": _loading}


def start() -> None:
    """Add the timer and the handlers."""
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))
    bpy.app.timers.register(_tick, first_interval=_OFF, persistent=True)


def stop() -> None:
    """Remove the timer and the handlers, and forget the session and the cached set."""
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    for name, handler in _HANDLERS.items():
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
    LIVE.close()
    SET_CACHE.forget()
    LIVE.is_compiled = False
