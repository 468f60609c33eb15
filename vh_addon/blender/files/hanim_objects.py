"""Making Blender's objects and actions from plain figures and parts."""

from collections.abc import Callable
from functools import cache

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ...character.rig import Bones
from ...formats.scene_data import Geometry, Material, Skeleton, SkinnedFigure, SkinPart
from ...maths.matrices import Transforms, join, local_parts, split
from ...maths.rotations import from_matrices
from ..stored.actions import ChannelValues
from ..utils.armatures import fill_armature
from ..utils.shape_keys import add_shapes


def bones_of(skeleton: Skeleton) -> Bones:
    """Return a skeleton's bones at rest, in the figure's space."""
    rest = skeleton.rest
    return Bones(skeleton.names, skeleton.parents, rest[:, :3, 3], from_matrices(rest[:, :3, :3]), skeleton.lengths)


class ObjectBuilder:
    def __init__(self, scene: bpy.types.Scene, material: Callable[[Material], bpy.types.Material | None]) -> None:
        self._scene, self._material, self._armature = scene, material, cache(_new_armature)
        self._meshes: dict[tuple[Geometry, tuple[Material, ...]], bpy.types.Mesh] = {}

    def add_figure(self, figure: SkinnedFigure) -> tuple[bpy.types.Object, list[bpy.types.Object]]:
        """Add a figure to the scene, and return its armature, at rest where the first frame has it, and its meshes."""
        rig = self._object(figure.name, self._armature(figure.skeleton))
        rig.matrix_basis = Matrix(figure.transforms[0].tolist())
        for key, value in figure.labels.items():
            rig[key] = value
        meshes = [self.add_part(part, figure.skeleton.names) for part in figure.parts]
        for obj in meshes:
            obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig
        return rig, meshes

    def add_part(self, part: SkinPart, bones: tuple[str, ...] = ()) -> bpy.types.Object:
        """Add a part to the scene as a mesh object, and return it. `bones` names its weights' vertex groups."""
        geometry, key = part.geometry, (part.geometry, part.materials)
        if key in self._meshes:
            # FBX binds a skeleton to a mesh, not to its object, so no two figures can share one.
            return self._object(part.name, self._meshes[key].copy() if geometry.weights else self._meshes[key])
        obj = self._object(part.name, _new_mesh(part.name, geometry))
        for material in part.materials:
            obj.data.materials.append(self._material(material))
        if geometry.weights:
            groups = {bone: obj.vertex_groups.new(name=bones[bone]) for bone in np.unique(geometry.weights.bones)}
            points, ranks = np.nonzero(geometry.weights.amounts)
            owners, amounts = (each[points, ranks].tolist() for each in geometry.weights)
            for point, bone, weight in zip(points.tolist(), owners, amounts):
                groups[bone].add([point], weight, "ADD")
        if geometry.shapes:
            add_shapes(obj, geometry.shapes)
        else:
            self._meshes[key] = obj.data
        return obj

    def _object(self, name: str, data: bpy.types.ID) -> bpy.types.Object:
        obj = bpy.data.objects.new(name, data)
        obj.rotation_mode = "QUATERNION"
        self._scene.collection.objects.link(obj)
        return obj


def _new_armature(skeleton: Skeleton) -> bpy.types.Armature:
    armature = bpy.data.armatures.new("Skeleton")
    fill_armature(armature, bones_of(skeleton))
    return armature


def _new_mesh(name: str, geometry: Geometry) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(geometry.points))
    mesh.vertices.foreach_set("co", geometry.points.astype(np.float32).ravel())
    mesh.loops.add(len(geometry.corners))
    mesh.loops.foreach_set("vertex_index", geometry.corners.astype(np.int32))
    mesh.polygons.add(len(geometry.sizes))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(geometry.sizes) - geometry.sizes).astype(np.int32))
    mesh.polygons.foreach_set("material_index", geometry.slots.astype(np.int32))
    if geometry.uvs is not None:
        mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", geometry.uvs.astype(np.float32).ravel())
    mesh.update(calc_edges=True)
    mesh.validate()
    mesh.shade_smooth()
    if geometry.normals is not None and len(mesh.loops) == len(geometry.normals):
        mesh.normals_split_custom_set(geometry.normals.tolist())
    elif geometry.crease < np.pi:
        mesh.set_sharp_from_angle(angle=max(geometry.crease, 0))
    return mesh


def transform_channels(parts: Transforms, prefix: str = "") -> ChannelValues:
    """Return (frames,) channels from (frames, 3) locations and scales and (frames, 4) rotations, under `prefix`."""
    paths = (prefix + name for name in ("location", "rotation_quaternion", "scale"))
    return {(path, axis): column for path, values in zip(paths, parts) for axis, column in enumerate(values.T)}


def pose_channels(skeleton: Skeleton, poses: Floats) -> ChannelValues:
    """Return each pose bone's (frames,) channels, relative to rest, from (frames, bones, 4, 4) figure-space poses."""
    rest = join(*local_parts(skeleton.rest[None], skeleton.parents))
    basis = split(np.linalg.inv(rest) @ join(*local_parts(poses, skeleton.parents)))
    channels: ChannelValues = {}
    for bone, name in enumerate(skeleton.names):
        prefix = f'pose.bones["{bpy.utils.escape_identifier(name)}"].'
        channels |= transform_channels(Transforms(*(each[:, bone] for each in basis)), prefix)
    return channels
