"""Playing the scene frame by frame, and recording what it shows. So NLA layers and constraints count."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Flags
from ...base.errors import InputError
from ...base.progress import Progress, Steps
from ...formats.scene_data import Geometry, RigidMesh, SampledScene, Skeleton, SkinnedFigure, SkinPart
from ...maths.matrices import join, split, varies
from ..utils.animated import find_animated, may_deform
from ..utils.evaluation import frame_kept, go_to, has_keyed_visibility, matrix_of, mesh_instances, shown, switched
from ..utils.mesh_arrays import column
from ..utils.references import dependencies_of
from ..utils.units import frame_rate, metres_per_unit
from .choosing import Choice, last_skinning
from .instancers import InstancerSampler
from .rest_meshes import is_modified, resting_surface
from .surfaces import SurfaceReader, live_keys, moved, read_shape_keys, read_surface, read_weights

MOST_BONE_FRAMES = 50_000_000  # 64 bytes each
MOST_INSTANCE_FRAMES = 30_000_000  # about 300 bytes each, with USD's copy


def sample_choice(choice: Choice, reader: SurfaceReader, notices: list[str]) -> Steps[SampledScene]:
    scene = bpy.context.scene
    frames, unit = range(scene.frame_start, scene.frame_end + 1), metres_per_unit(scene)
    _refuse_too_much(choice, len(frames))
    animated = find_animated(set())
    notices += [
        f"'{obj.name}' may change its shape, but is exported as it is on frame {frames[0]}. Alembic holds such changes."
        for obj in choice.rigid
        if obj.type != "CURVES" and may_deform(obj, animated)
    ]
    modified: dict[bpy.types.Object, Geometry] = {}
    for done, (rig, skinned) in enumerate(choice.rigs.items(), 1):
        if own := {obj: resting_surface(obj, rig, skinned) for obj in skinned if is_modified(obj)}:
            modified |= own
            yield Progress("Reading skins", done / len(choice.rigs))
    bearing = _bearing(choice.rigid)
    skins = [each for obj in choice.skins if obj not in bearing for each in last_skinning(obj)]
    # Without their skinning, meshes play much faster.
    with frame_kept(scene), shown(choice.objects), switched(skins, "show_viewport", False):
        sampler = _Sampler(choice, len(frames), unit, animated, reader, modified)
        others = [InstancerSampler(obj, unit, choice.agents, reader) for obj in choice.instancers]
        for number, frame in enumerate(frames):
            graph = go_to(scene, frame)
            sampler.sample(graph, number)
            for other in others:
                other.sample(graph)
            yield Progress("Playing the scene", (number + 1) / len(frames))
        figures, rigid_meshes = list(sampler.figures()), list(sampler.rigid_meshes(go_to(scene, frames[0])))
    instancers = [each.instancer for each in others if each.instancer.models]
    return SampledScene(frames, frame_rate(scene), figures, rigid_meshes, instancers)


def _bearing(rigid: list[bpy.types.Object]) -> set[bpy.types.Object]:
    """Find all whose shape may place one of these, as a coat does a button on its vertices."""
    found = [obj for obj in rigid if obj.constraints or obj.parent_type.startswith("VERTEX")]
    seen = set(found)
    for obj in found:
        found += (more := [each for each in dependencies_of(obj, ()) if each not in seen])
        seen.update(more)
    return seen


def _refuse_too_much(choice: Choice, frames: int) -> None:
    bones = sum(len(rig.data.bones) for rig in choice.rigs)
    instances = min(sum(len(obj.data.vertices) for obj in choice.instancers), len(choice.agents) or np.inf)
    for what, count, most in (("bones", bones, MOST_BONE_FRAMES), ("instances", instances, MOST_INSTANCE_FRAMES)):
        if count * frames > most:
            raise InputError(
                f"{choice.label}: its {what} times its frames come to {count * frames:,}, past the limit of {most:,} "
                "for one export. Export some of the agents at a time, or shorten the scene's frame range."
            )


class _Sampler:
    def __init__(
        self, choice: Choice, count: int, unit: float, animated: set[bpy.types.ID], reader: SurfaceReader,
        modified: dict[bpy.types.Object, Geometry],
    ) -> None:  # fmt: skip
        self._choice, self._count, self._unit, self._reader, self._modified = choice, count, unit, reader, modified
        movers = [*choice.rigs, *animated.intersection(choice.rigid)]
        self._places = {obj: np.empty((count, 4, 4)) for obj in movers}
        self._poses = {rig: np.empty((count, len(rig.data.bones), 4, 4), np.float32) for rig in choice.rigs}
        self._shown = {obj: np.empty(count, bool) for obj in choice.skins + choice.rigid if has_keyed_visibility(obj)}
        keys = {obj.data.shape_keys for obj in choice.skins} - {None}
        self._blends = {each: np.empty((count, len(each.key_blocks))) for each in keys}
        self._skeleton = cache(_read_skeleton)
        self._surfaces: dict[Any, Geometry] = {}

    def sample(self, graph: bpy.types.Depsgraph, frame: int) -> None:
        for obj, places in self._places.items():
            places[frame] = matrix_of(obj.evaluated_get(graph), self._unit)
        for rig, poses in self._poses.items():
            rig.evaluated_get(graph).pose.bones.foreach_get("matrix", poses[frame].ravel())
        for obj, flags in self._shown.items():
            flags[frame] = not obj.evaluated_get(graph).hide_render
        for keys, values in self._blends.items():
            values[frame] = column(keys.evaluated_get(graph).key_blocks, "value", np.float32)

    def figures(self) -> Iterator[SkinnedFigure]:
        """Yield the skinned figures, less those that never show."""
        graph = bpy.context.evaluated_depsgraph_get()
        for rig, skinned in self._choice.rigs.items():
            parts = [self._skin_part(obj, rig, graph) for obj in skinned if self._flags(obj).any()]
            if parts := [part for part in parts if len(part.geometry.sizes)]:
                skeleton = self._skeleton(rig.data)
                order = [rig.pose.bones.find(name) for name in skeleton.names]
                poses, places = self._poses.pop(rig)[:, order].swapaxes(2, 3), self._places[rig]
                _refuse_nonsense(rig, poses, places)
                agent, group = rig.get("vh_agent"), rig.get("vh_group", "")
                yield SkinnedFigure(rig.name, skeleton, parts, places, poses, agent, group)

    def rigid_meshes(self, graph: bpy.types.Depsgraph) -> Iterator[RigidMesh]:
        """Yield the rigid meshes. `graph` is on the first frame."""
        sources = {obj for obj in self._choice.rigid if self._flags(obj).any()}
        for source, instance in mesh_instances(graph, sources) if sources else ():
            mesh, places = instance.object.data, matrix_of(instance, self._unit)[None]
            if not mesh.polygons:
                continue
            if source in self._places and varies(path := self._places[source]):
                places = path @ np.linalg.pinv(path[0]) @ places if instance.is_instance else path
            _refuse_nonsense(source, places)
            materials = self._reader.read_materials(slot.material for slot in instance.object.material_slots)
            if (key := (mesh.as_pointer(), len(materials))) not in self._surfaces:
                self._surfaces[key] = read_surface(mesh, len(materials))
            surface, plain = self._surfaces[key], join(*split(places))
            if not np.allclose(plain[0], places[0], atol=1e-5 * self._unit):  # sheared, which only its points can be
                shear = np.linalg.inv(plain[0]) @ places[0]
                surface, places = moved(surface, shear), places @ np.linalg.pinv(shear)
            yield RigidMesh(SkinPart(source.name, surface, materials, self._flags(source)), places)

    def _flags(self, obj: bpy.types.Object) -> Flags:
        return self._shown.get(obj, np.ones(self._count, bool))

    def _skin_part(self, obj: bpy.types.Object, rig: bpy.types.Object, graph: bpy.types.Depsgraph) -> SkinPart:
        keys, materials = obj.data.shape_keys, self._reader.read_materials(slot.material for slot in obj.material_slots)
        surface = self._modified.get(obj) or self._plain(obj, rig, graph, len(materials))
        blends = self._blends[keys][:, live_keys(obj.data)] if keys else np.zeros((self._count, 0))
        return SkinPart(obj.name, surface, materials, self._flags(obj), blends)

    def _plain(self, obj: bpy.types.Object, rig: bpy.types.Object, graph: bpy.types.Depsgraph, slots: int) -> Geometry:
        mesh = obj.data
        if (key := (mesh.as_pointer(), rig.data)) not in self._surfaces:
            weights, shapes = read_weights(obj, mesh, rig.data), read_shape_keys(mesh)
            self._surfaces[key] = replace(read_surface(mesh, slots), weights=weights, shapes=shapes)
        own, rigs = (matrix_of(each.evaluated_get(graph), 1) for each in (obj, rig))
        is_in_place = np.allclose(own, rigs, rtol=0, atol=1e-6)
        return self._surfaces[key] if is_in_place else moved(self._surfaces[key], np.linalg.pinv(rigs) @ own)


def _read_skeleton(armature: bpy.types.Armature) -> Skeleton:
    bones = armature.bones
    parents = np.array([bones.find(bone.parent.name) if bone.parent else -1 for bone in bones])
    rest = np.array([bone.matrix_local for bone in bones], np.float64)
    return Skeleton(tuple(bones.keys()), parents, rest, np.array([bone.length for bone in bones]))


def _refuse_nonsense(obj: bpy.types.Object, *arrays: Any) -> None:
    if not all(np.isfinite(each).all() for each in arrays):
        raise InputError(f"Object '{obj.name}' has a transform that is not a number. Mend its keys or drivers.")
