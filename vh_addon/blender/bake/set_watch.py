"""Reading the set again only when it may have changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import bpy

from ...base.hashing import content_hash, exact_hash
from ...shot.model import Shot
from ...shot.needs import played_roles
from ...shot.places import Box, Disc
from ...world.geometry.soup import Soup
from ..scene.place_objects import is_place
from ..shot.needs import check_scene, with_clips_timed
from ..shot.reading import read_chosen_set
from ..stored.ownership import is_baked
from ..utils.evaluation import TRANSFORM_CHANNELS
from ..utils.units import metres_per_unit

if TYPE_CHECKING:
    from ...world.cache import WorldCache

_SET_DATA = (bpy.types.Collection, bpy.types.Action, bpy.types.Material, bpy.types.ShaderNodeTree)


class SetWatch:
    """The set as it was last read, and whether the scene has changed since."""

    def __init__(self) -> None:
        self.touched = False  # since the last reading
        self._last: tuple[Shot, Soup] | None = None
        self._key, self._is_reading = b"", False

    def on_update(self, graph: bpy.types.Depsgraph) -> None:
        """Look for edits of the set. Call after each update of the scene."""
        if not self._is_reading and not self.touched:
            self.touched = any(self._matters(update.id.original) for update in graph.updates)

    def _matters(self, block: bpy.types.ID) -> bool:
        shot = self._last[0] if self._last else None
        if is_baked(block):
            return False
        if shot and any(block.name.casefold() == owner.casefold() for owner, _, _ in shot.watched):
            return True
        if isinstance(block, bpy.types.Object):
            is_target = shot is not None and any(thing.object == block.name for thing in shot.things)
            return is_target or not (block.type == "EMPTY" and is_place(block))
        return isinstance(block, _SET_DATA)

    def is_stale(self, shot: Shot) -> bool:
        """Whether the scene or the shot has changed in a way that the last reading depends on."""
        if self.touched or self._key != _key(shot):
            return True
        last = self._last  # a label's place matters to the reading only where there is water
        return bool(last and last[1].waters and content_hash(last[0].ground) != content_hash(shot.ground))

    def read(self, shot: Shot) -> tuple[Shot, Soup]:
        """Return the shot with clip lengths and statures, and the open scene's set, read again only if need be."""
        if self._last is None or self.is_stale(shot):
            self._last, self._is_reading, self.touched, self._key = None, True, False, _key(shot)
            try:
                with _moves_and_selection_kept(bpy.context.scene, bpy.context.view_layer):
                    self._last = with_clips_timed(shot), read_chosen_set(shot)
            finally:
                bpy.context.view_layer.update()  # or what the reading touched would count as an edit
                self._is_reading = False
        timed, soup = self._last
        check_scene(shot, soup)
        return replace(shot, clip_seconds=timed.clip_seconds, statures=timed.statures), soup

    def must_read(self, shot: Shot) -> bool:
        """Whether `read` will have to read the set."""
        return self._last is None or self.is_stale(shot)


def _key(shot: Shot) -> bytes:
    """Hash all that reading depends on, besides the scene's objects."""
    scene = bpy.context.scene
    markers = [(marker.name, marker.frame, marker.camera and marker.camera.name) for marker in scene.timeline_markers]
    chosen = [block and block.name for block in (scene.vh.set_collection, scene.camera, bpy.context.view_layer)]
    shaped = [place for place in (*shot.places, *shot.noted_places) if not isinstance(place, Disc | Box)]
    labels = [replace(label, places=()) for label in shot.ground]
    cast = shot.characters, list(played_roles(shot).values())
    bodies = shot.fixed_headroom, [bool(group.height) for group in shot.groups]
    asked = shot.things, shot.loose_objects, shot.watched, shot.floors, shot.frame_range, shot.frame_rate, shot.pre_roll
    chosen += shot.set_collection, shot.leave_out
    render = scene.render
    picture = render.resolution_x, render.resolution_y, render.pixel_aspect_x, render.pixel_aspect_y
    stamps = [file.stat().st_mtime_ns for file in shot.files if file != shot.scene and file.is_file()]
    unit = metres_per_unit(scene)
    return exact_hash(picture, stamps, shot.heroes, markers, chosen, unit, shaped, labels, cast, bodies, asked)


@contextmanager
def _moves_and_selection_kept(scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> Iterator[None]:
    """Reading changes the frame, which would snap back an object that has been moved and is about to be keyed. It also
    hides the baked crowd for a moment, which would let go of the agent that is being debugged."""
    selected = list(layer.objects.selected)
    animated = [obj for obj in scene.objects if obj.animation_data and not is_baked(obj)]
    owners = [*animated, *(bone for obj in animated if obj.pose for bone in obj.pose.bones)]
    before = [(owner, name, tuple(getattr(owner, name))) for owner in owners for name in TRANSFORM_CHANNELS]
    try:
        yield
    finally:
        for owner, name, value in before:
            if tuple(getattr(owner, name)) != value:
                setattr(owner, name, value)
        layer.update()
        for obj in selected:
            obj.select_set(True, view_layer=layer)


class SetCache:
    """The last bake's set and world, so that a retake does not play the scene again. It holds no Blender data."""

    def __init__(self) -> None:
        self._kept: tuple[int, SetWatch, WorldCache] | None = None

    def forget(self) -> None:
        """Make the next bake read the set."""
        self._kept = None

    def on_update(self, scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
        """Look for edits of the set. Call after each update of a scene."""
        if self._kept and self._kept[0] == scene.session_uid:
            self._kept[1].on_update(graph)

    @contextmanager
    def baking(self, scene: bpy.types.Scene) -> Iterator[tuple[SetWatch, "WorldCache"]]:
        """Lend the caches to a bake, whose own changes are no edit of the set. If it fails, they are dropped."""
        from ...world.cache import WorldCache

        bpy.context.view_layer.update()
        if not (kept := self._kept) or kept[0] != scene.session_uid:
            kept = scene.session_uid, SetWatch(), WorldCache()
        self.forget()
        yield kept[1:]
        bpy.context.view_layer.update()
        self._kept = kept


SET_CACHE = SetCache()
