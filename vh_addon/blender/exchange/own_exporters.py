"""FBX and Alembic, which Blender's own exporters write."""

import errno
import io
import mmap
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr
from importlib import import_module
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Flags, Floats
from ...base.progress import Progress, Steps
from ...formats.scene_data import Material, SampledScene
from ...maths.matrices import split
from ..files.hanim_objects import ObjectBuilder, pose_channels, transform_channels
from ..files.importing import block_ids, blocks_besides, reason_of
from ..stored.actions import ChannelValues, key_paths
from ..utils.animated import curves_of
from ..utils.evaluation import frame_kept, go_to, has_keyed_visibility, shown, switched, working_in
from ..utils.units import metres_per_unit, set_timing
from .choosing import Choice, last_skinning

_GONE = 1e-6  # the scale of what is absent; at 0, its rotation would be lost
_FAR, _FLAT = 500.0, 0.01  # metres
_ALEMBIC_OBJECT_BYTES = 500  # on each frame, for a matrix and bounds
_FILE_NAMES = (b"FileName", b"Filename")
_FILE_PROPERTIES = (b"Path", b"Original|ApplicationNativeFile")
_FILE_HOLDERS = (b"", b"FBXHeaderExtension", b"SceneInfo", b"Objects", b"Texture", b"Video", b"Properties70")
_STRING_HEAD = 4  # bytes before each of FBX's strings


def write_fbx(sampled: SampledScene, path: Path, materials: Mapping[Material, bpy.types.Material]) -> Steps[None]:
    """Write plain copies from a scene of their own, so the file has one take, is in metres, and hides the absent."""
    # Skins are bound on the frame before the first, where everything has its size.
    frames = range(sampled.frames[0] - 1, sampled.frames[-1] + 1)
    names = {figure.name for figure in sampled.figures} | {rigid.part.name for rigid in sampled.rigid_meshes}
    names |= {part.name for figure in sampled.figures for part in figure.parts}
    with _names_lent(names), _new_data_removed():
        scene = bpy.data.scenes.new("Export workshop")
        set_timing(scene, (sampled.frames[0], sampled.frames[-1]), sampled.fps)
        builder = ObjectBuilder(scene, materials.get)
        for done, figure in enumerate(sampled.figures, 1):
            rig, skinned = builder.add_figure(figure)
            posing = _led_in(pose_channels(figure.skeleton, figure.poses))
            key_paths(rig, _travel(figure.transforms, figure.shown) | posing, frames)
            for obj, part in zip(skinned, figure.parts):
                if keys := obj.data.shape_keys:
                    paths = [(block.path_from_id("value"), 0) for block in keys.key_blocks[1:]]
                    key_paths(keys, _led_in(dict(zip(paths, part.shape_weights.T))), frames)
            yield Progress("Copying for FBX", done / len(sampled.figures))
        for part, places in sampled.rigid_meshes:
            key_paths(builder.add_part(part), _travel(places, part.shown), frames)
        yield Progress("Writing FBX", 0)
        with working_in(scene), _fbx_without_folders():
            scene.frame_set(frames[0])
            _run(
                bpy.ops.export_scene.fbx, path, apply_scale_options="FBX_SCALE_ALL", add_leaf_bones=False,
                bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=1e-5,
                use_custom_props=True, use_mesh_modifiers=False, path_mode="COPY", embed_textures=True,
            )  # fmt: skip
    yield Progress("Writing FBX", 1)


def _led_in(channels: ChannelValues) -> ChannelValues:
    return {key: np.append(values[0], values) for key, values in channels.items()}


def _travel(places: Floats, shown: Flags) -> ChannelValues:
    # FBX binds in 32-bit world matrices, so one who is far away is bound at the origin. It drops a curve that is flat.
    bound, spots = places[:1].copy(), places[:, :3, 3]
    bound[0, :3, 3] *= (np.abs(spots[0]) < _FAR) | (np.ptp(spots, axis=0) < _FLAT)
    parts = split(np.concatenate([bound, np.broadcast_to(places, (len(shown), 4, 4))]))
    return transform_channels(parts._replace(scales=parts.scales * np.where(np.append(True, shown), 1, _GONE)[:, None]))


def write_alembic(choice: Choice, path: Path) -> Steps[None]:
    scene = bpy.context.scene
    yield Progress("Writing Alembic", 0)
    _check_room(choice, path)
    with frame_kept(scene), _new_data_removed(), ExitStack() as undo:
        collection = bpy.data.collections.new("Export")
        for obj in choice.objects:
            collection.objects.link(obj)
        _shrink_the_absent(choice, range(scene.frame_start, scene.frame_end + 1), undo)
        _run(
            bpy.ops.wm.alembic_export, path, collection=collection.name, start=scene.frame_start, end=scene.frame_end,
            global_scale=metres_per_unit(scene), face_sets=True, orcos=False, use_instancing=False,
            init_scene_frame_range=False,
        )  # fmt: skip
    _blank_source(path)
    yield Progress("Writing Alembic", 1)


def _shrink_the_absent(choice: Choice, frames: range, undo: ExitStack) -> None:
    """Blender writes no sample of a hidden mesh, so all its later ones would play too early."""
    presence = _presence(choice, frames)
    for head, meshes in (*choice.rigs.items(), *((obj, [obj]) for obj in choice.rigid)):
        there = presence[meshes[0]]
        as_one = all(np.array_equal(presence[obj], there) for obj in meshes)
        if there.all() or not as_one or not all(obj.is_editable for obj in (head, *meshes)):
            continue
        for obj in meshes:
            for path in ("hide_render", "hide_viewport"):
                undo.enter_context(switched(list(curves_of(obj, path)), "mute", True))
                undo.enter_context(switched([obj], path, False))
        size = bpy.data.objects.new("Presence", None)
        key_paths(size, {("scale", axis): np.where(there, 1, _GONE) for axis in range(3)}, frames)
        shrinking = head.constraints.new("COPY_SCALE")
        undo.callback(head.constraints.remove, shrinking)
        shrinking.target, shrinking.use_offset = size, True


def _presence(choice: Choice, frames: range) -> dict[bpy.types.Object, Flags]:
    """Find when each object shows by playing the scene, as its curves may be drivers or in shifted strips."""
    found = {obj: np.ones(len(frames), bool) for obj in (*choice.skins, *choice.rigid)}
    if blinking := list(filter(has_keyed_visibility, found)):
        modifiers = [each for obj in choice.skins for each in last_skinning(obj)]
        with shown(choice.objects), switched(modifiers, "show_viewport", False):
            for number, frame in enumerate(frames):
                graph = go_to(bpy.context.scene, frame)
                for obj in blinking:
                    found[obj][number] = not obj.evaluated_get(graph).hide_render
    return found


def _check_room(choice: Choice, path: Path) -> None:
    """Blender crashes if the disk fills while it writes Alembic, and that would take the open scene with it."""
    scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    frames, skins = scene.frame_end - scene.frame_start + 1, set(choice.skins)
    needed = _ALEMBIC_OBJECT_BYTES * (frames + 10) * len(choice.objects)
    for obj in choice.objects:
        if obj.type == "MESH":
            mesh = obj.evaluated_get(graph).data
            samples = frames if obj in skins or obj.is_deform_modified(scene, "RENDER") else 1
            normals = 0 if mesh.normals_domain == "POINT" else len(mesh.loops)
            needed += 12 * (len(mesh.vertices) + normals) * samples + 24 * len(mesh.loops)  # faces and UVs, once
    if needed > (free := shutil.disk_usage(path.parent).free):
        raise OSError(errno.ENOSPC, f"this needs up to {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB is free")


def _run(exporter: Any, path: Path, **settings: Any) -> None:
    try:
        with redirect_stderr(io.StringIO()):  # the exporters print tracebacks of their own
            status = exporter(filepath=str(path), **settings)
    except RuntimeError as error:
        raise OSError(f"cannot write {path.name} ({reason_of(error)})") from error
    if status != {"FINISHED"} or not path.is_file():
        raise OSError(f"cannot write {path.name}")


@contextmanager
def _new_data_removed() -> Iterator[None]:
    known = block_ids()
    try:
        yield
    finally:
        bpy.data.batch_remove(blocks_besides(known))


@contextmanager
def _names_lent(names: set[str]) -> Iterator[None]:
    """Rename these objects for a while, so that copies can have their names."""
    with ExitStack() as undo:
        for obj in [obj for obj in bpy.data.objects if obj.name in names and not obj.library]:
            undo.callback(setattr, obj, "name", obj.name)
            obj.name = f"Lent {obj.session_uid}"
        yield


@contextmanager
def _fbx_without_folders() -> Iterator[None]:
    """Keep this machine's folders out of the file. With no setting for it, the elements are changed as they go out."""
    encoder: Any = import_module("io_scene_fbx.encode_bin")
    write = encoder.write

    def scrubbed(path: str, root: Any, *others: Any) -> None:
        _drop_folders(root)
        write(path, root, *others)

    encoder.write = scrubbed
    try:
        yield
    finally:
        encoder.write = write


def _drop_folders(element: Any) -> None:
    if element.id in _FILE_NAMES or (element.id == b"P" and element.props[0][_STRING_HEAD:] in _FILE_PROPERTIES):
        if chr(element.props_type[-1]) == "S":
            element.props_type.pop()
            element.add_string_unicode(PureWindowsPath(element.props.pop()[_STRING_HEAD:].decode()).name)
    elif element.id in _FILE_HOLDERS:
        for child in element.elems:
            _drop_folders(child)


def _blank_source(alembic: Path) -> None:
    """Keep the open file's folder out of the description. Spaces replace it, as all that follows is found by offset."""
    if not bpy.data.filepath:
        return
    source = os.fsencode(bpy.data.filepath)
    with alembic.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        if (start := content.rfind(source)) >= 0:
            content[start : start + len(source)] = os.fsencode(Path(bpy.data.filepath).name).ljust(len(source))
