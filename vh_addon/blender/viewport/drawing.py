"""Drawing the picture in the 3D View, through the gpu module."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix

from ..utils.registering import Additions
from ..utils.units import metres_per_unit
from . import captions
from .live import LIVE
from .session import Session
from .settings import chosen_agent

if TYPE_CHECKING:
    from ...preview.meshes import DrawnMesh
    from ...preview.picture import DisplayOptions, DrawLists, Picture

_LINE_WIDTH = 1.5  # pixels
_Batch = tuple[Any, bool]  # a GPUBatch, and whether it is of lines


class _Uploaded(NamedTuple):
    key: object
    layers: "DrawLists"
    solid: list[_Batch]
    transparent: list[_Batch]


_uploads: "WeakKeyDictionary[Picture, dict[str, _Uploaded]]" = WeakKeyDictionary()


def _display_options(context: bpy.types.Context, picture: "Picture") -> "DisplayOptions":
    from ...preview.picture import DisplayOptions

    settings, chosen = context.scene.vh_preview, chosen_agent(context, len(picture.take.groups))
    overlays = {name: getattr(settings, name) for name in ("figures", "floor", "labels", "routes", "cones")}
    return DisplayOptions(by_state=settings.colour == "STATE", chosen=chosen, **overlays)


def shown_picture(context: bpy.types.Context) -> "Picture | None":
    """Return the picture that this 3D View shows, if any."""
    return session.picture if (session := _shown_session(context)) else None


def _shown_session(context: bpy.types.Context) -> Session | None:
    """It is hidden along with Blender's own overlays."""
    is_shown = context.scene.vh_preview.show and context.space_data.overlay.show_overlays
    return LIVE.session_of(context.scene) if is_shown else None


def _upload(mesh: "DrawnMesh") -> _Batch:
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="pos", comp_type="F32", len=3, fetch_mode="FLOAT")
    layout.attr_add(id="color", comp_type="F32", len=4, fetch_mode="FLOAT")
    points = gpu.types.GPUVertBuf(layout, len(mesh.points))
    points.attr_fill("pos", mesh.points)
    points.attr_fill("color", mesh.colours)
    if mesh.triangles is None:
        return gpu.types.GPUBatch(type="LINES", buf=points), True
    triangles = gpu.types.GPUIndexBuf(type="TRIS", seq=mesh.triangles)
    return gpu.types.GPUBatch(type="TRIS", buf=points, elem=triangles), False


def _uploaded(context: bpy.types.Context, picture: "Picture") -> list[_Uploaded]:
    """Return the still layers and the moving ones. Orbiting the view builds nothing."""
    options = _display_options(context, picture)
    frame = context.scene.frame_current
    kept = _uploads.setdefault(picture, {})

    def part(name: str, key: object, build: Callable[[], "DrawLists"]) -> _Uploaded:
        if name not in kept or kept[name].key != key:
            layers = build()
            solid = [_upload(mesh) for mesh in layers.solid if len(mesh.points)]
            transparent = [_upload(mesh) for mesh in layers.transparent if len(mesh.points)]
            kept[name] = _Uploaded(key, layers._replace(solid=[], transparent=[]), solid, transparent)
        return kept[name]

    return [
        part("still", options, lambda: picture.still(options)),
        part("moving", (options, frame), lambda: picture.moving(frame, options)),
    ]


def _draw_batches(batches: list[_Batch], context: bpy.types.Context) -> None:
    for batch, is_lines in batches:
        shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR" if is_lines else "SMOOTH_COLOR")
        shader.bind()
        if is_lines:
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", _LINE_WIDTH * context.preferences.system.ui_scale)
        batch.draw(shader)


def _draw_crowd() -> None:
    context = bpy.context
    if not (picture := shown_picture(context)):
        return
    parts = _uploaded(context, picture)
    to_scene = Matrix.Scale(1 / metres_per_unit(context.scene), 4) @ Matrix.Translation(picture.take.world.origin)
    try:
        with gpu.matrix.push_pop():
            gpu.matrix.multiply_matrix(to_scene)
            gpu.state.depth_test_set("LESS_EQUAL")
            gpu.state.depth_mask_set(True)
            _draw_batches([batch for part in parts for batch in part.solid], context)
            gpu.state.depth_mask_set(False)
            gpu.state.blend_set("ALPHA")
            _draw_batches([batch for part in parts for batch in part.transparent], context)
    finally:
        gpu.state.blend_set("NONE")
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")


def _draw_captions() -> None:
    context = bpy.context
    if not (picture := shown_picture(context)):
        if (session := _shown_session(context)) and session.mistakes:
            captions.draw_notice(context, "The crowd cannot be previewed. The Crowd tab says why.")
        return
    still, moving = (part.layers for part in _uploaded(context, picture))
    if context.scene.vh_preview.legend:
        captions.draw_legend(context, [moving.legend, still.legend])
    if moving.tag:
        point = (moving.tag[0] + picture.take.world.origin) / metres_per_unit(context.scene)
        if pixel := location_3d_to_region_2d(context.region, context.region_data, point):
            captions.draw_tag(context, moving.tag[1], *pixel)


def start(added: Additions) -> None:
    """Add the 3D View's draw handlers. Closing `added` removes them, and frees what was uploaded."""
    added.callback(_uploads.clear)
    if bpy.app.background:  # nothing is drawn, and the bpy module crashes at exit with a draw handler
        return
    space = bpy.types.SpaceView3D
    for draw, when in ((_draw_crowd, "POST_VIEW"), (_draw_captions, "POST_PIXEL")):
        added.callback(space.draw_handler_remove, space.draw_handler_add(draw, (), "WINDOW", when), "WINDOW")
