"""Which scene of a baked file is the shot's. The user may have added others, and saved with any of them active."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy

from ...base.files import is_blend
from ...shot.model import Shot
from ..stored.ownership import BAKED_IN, baked_crowds
from .set_records import read_record

_LEFT_IN = "vh_left_in"  # on the shot's scene, until it is saved: the names of the user's scene and view layer


def enter_shot_scene(shot: Shot) -> None:
    """Make the shot's scene the active one."""
    scenes = [scene for scene in bpy.data.scenes if scene.is_editable]
    if len(scenes) < 2:
        return
    scene_names, object_names = _names_in_set(shot)

    def claim(scene: bpy.types.Scene) -> tuple[int, ...]:
        """A copy inherits all marks, and the first release made none. Then names and contents have to tell."""
        record, has_crowd = read_record(scene), bool(baked_crowds(scene))
        marks = (bool(record and record.scene == scene.name), bool(record), has_crowd, BAKED_IN in scene)
        held = len(object_names.intersection(scene.objects.keys()))
        return (*marks, scene.name in scene_names, held, -len(scene.objects), -len(scene.name))

    if (own := max(scenes, key=claim)) != bpy.context.scene:
        own[_LEFT_IN] = {"scene": bpy.context.scene.name, "layer": bpy.context.view_layer.name}
        _show(own, own.view_layers[0])


def _names_in_set(shot: Shot) -> tuple[set[str], set[str]]:
    """Return the names of the set's scenes and objects."""
    if not (shot.scene and is_blend(shot.scene)):
        return {"Scene"}, {"Ground"}
    with suppress(OSError), bpy.data.temp_data() as data, data.libraries.load(str(shot.scene.resolve())) as (held, _):
        return set(held.scenes), set(held.objects)
    return set(), set()


@contextmanager
def as_the_user_left_it() -> Iterator[None]:
    """Make active, for a while, the scene that was before `enter_shot_scene`."""
    own, layer = bpy.context.scene, bpy.context.view_layer
    if _LEFT_IN not in own:
        yield
        return
    left = own.pop(_LEFT_IN)
    scene = bpy.data.scenes[left["scene"]]
    _show(scene, scene.view_layers[left["layer"]])
    try:
        yield
    finally:
        _show(own, layer)


def _show(scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> None:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window):
        window.scene = scene
    window.view_layer = layer
