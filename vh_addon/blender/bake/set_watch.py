"""Reading the set again only when it may have changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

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
from ..utils.units import metres_per_unit

_TRANSFORMS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


class SetWatch:
    def __init__(self) -> None:
        self.touched = False  # since the last reading
        self._last: tuple[Shot, Soup] | None = None
        self._key, self._is_reading = b"", False

    def note(self, graph: bpy.types.Depsgraph) -> None:
        """Call after each update of the scene."""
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
        return isinstance(
            block, bpy.types.Collection | bpy.types.Action | bpy.types.Material | bpy.types.ShaderNodeTree
        )

    def is_stale(self, shot: Shot) -> bool:
        return self.touched or self._key != _key(shot) or self._has_moved_fords(shot)

    def _has_moved_fords(self, shot: Shot) -> bool:
        """A label's place matters to the reading only where there is water."""
        return bool(
            self._last and self._last[1].waters and content_hash(self._last[0].ground) != content_hash(shot.ground)
        )

    def read(self, shot: Shot) -> tuple[Shot, Soup]:
        """The set, and the shot with the lengths of its clips."""
        if self._last is None or self.is_stale(shot):
            self._last, self._is_reading, self.touched, self._key = None, True, False, _key(shot)
            try:
                with _selection_kept(bpy.context.view_layer), _unkeyed_moves_kept(bpy.context.scene):
                    self._last = with_clips_timed(shot), read_chosen_set(shot)
            finally:
                bpy.context.view_layer.update()  # or what the reading touched would count as an edit
                self._is_reading = False
        timed, soup = self._last
        check_scene(shot, soup)
        return replace(shot, clip_seconds=timed.clip_seconds, statures=timed.statures), soup

    def must_read(self, shot: Shot) -> bool:
        return self._last is None or self.is_stale(shot)


def _key(shot: Shot) -> bytes:
    """All that reading depends on, besides the scene's objects."""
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
    return exact_hash(
        picture, stamps, shot.heroes, markers, chosen, metres_per_unit(scene), shaped, labels, cast, bodies, asked
    )


@contextmanager
def _selection_kept(layer: bpy.types.ViewLayer) -> Iterator[None]:
    """Reading hides the baked crowd for a moment, which would let go of the agent that is being debugged."""
    selected = list(layer.objects.selected)
    try:
        yield
    finally:
        layer.update()
        for obj in selected:
            obj.select_set(True, view_layer=layer)


@contextmanager
def _unkeyed_moves_kept(scene: bpy.types.Scene) -> Iterator[None]:
    """Reading changes the frame, which would snap back an object that has been moved and is about to be keyed."""
    animated = [obj for obj in scene.objects if obj.animation_data and not is_baked(obj)]
    owners = [*animated, *(bone for obj in animated if obj.pose for bone in obj.pose.bones)]
    before = [(owner, name, tuple(getattr(owner, name))) for owner in owners for name in _TRANSFORMS]
    try:
        yield
    finally:
        for owner, name, value in before:
            if tuple(getattr(owner, name)) != value:
                setattr(owner, name, value)
