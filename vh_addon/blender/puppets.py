"""An armature and its meshes, doubled on a stage and read at rest: world axes, metres."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..arrays import Floats, Ints
from ..body.rig import Bones, Skin
from ..body.rotations import from_matrices, unit
from ..errors import InputError, suggest
from .deformers import Deformers
from .shape_keys import Shapes, read_shapes
from .sources import Source, find_name
from .stages import Stage

SHAPES = ("MESH", "CURVE", "SURFACE", "FONT")


@dataclass(eq=False)
class Part:
    name: str
    mesh: bpy.types.Mesh  # lasts as long as the stage
    matrix: Floats  # from the mesh to the world
    bone: str | None  # the one that carries all of it; None where its vertex groups decide
    keeps_volume: bool = False
    shapes: Shapes = field(default_factory=dict)  # those of a face


def choose_armature(source: Source, name: str | None, origin: str) -> bpy.types.Object:
    """The one that is named, or else the one with the most skin."""
    rigs = [obj for obj in source.objects if obj.type == "ARMATURE"]
    if not rigs:
        raise InputError(f"{origin}: {source.label} has no armature. Rig the mesh, or export it with its skeleton.")
    if name is None:
        return max(rigs, key=lambda rig: (_vertex_count(source, rig), len(rig.data.bones)))
    names = [source.name(rig) for rig in rigs]
    if found := find_name(name, names):
        return rigs[names.index(found)]
    if any(source.name(obj) == name for obj in source.objects):
        raise InputError(f"{origin}: '{name}' in {source.label} is not an armature. {suggest(name, names)}")
    raise InputError(f"{origin}: {source.label} has no armature '{name}'. {suggest(name, names)}")


class Puppet:
    def __init__(
        self,
        source: Source,
        stage: Stage,
        rig: bpy.types.Object,
        origin: str,
        shown: Collection[str] = (),
        left_out: Collection[str] = (),
    ) -> None:
        """`shown` names meshes to take though they do not render, and `left_out` objects to leave though they do."""
        self.source, self.stage, self.rig, self.origin = source, stage, rig, origin
        if not rig.data.bones:
            raise InputError(f"{origin}: armature '{source.name(rig)}' has no bones. Choose a finished rig.")
        worn = _worn(source, rig, shown, left_out)
        stage.add([rig, *worn])
        self.double = stage.doubles[rig]
        graph = stage.go_to(source.scene_of(rig).frame_current)
        self._deformers = Deformers(self.double)
        self.parts = [self._part(obj, graph) for obj in worn]
        matrix = stage.matrix(self.double.evaluated_get(graph))
        for part, obj in zip(self.parts, worn):
            part.shapes = read_shapes(stage, obj)
        if not abs(np.linalg.det(matrix)) > 1e-30:
            raise InputError(f"{origin}: armature '{source.name(rig)}' is scaled to nothing. Give it a size.")
        for double in stage.doubles.values():
            if double.type in SHAPES:  # clips play much faster without them
                stage.scene.collection.objects.unlink(double)
        self._weights = {part: self._read_weights(part) for part in self.parts if part.bone is None}
        skinned = {part.bone for part in self.parts if part.bone}
        skinned.update(name for names, _ in self._weights.values() for name in names)
        self.has_skin = bool(skinned)
        every = self.double.data.bones
        skinned = skinned or {bone.name for bone in every if bone.use_deform} or set(every.keys())
        self.bones = self._read_bones(self._deformers.tree(skinned), matrix)
        for part, (names, _) in self._weights.items():
            if not names:
                part.bone = self.bones.names[0]

    def skin(self) -> Skin:
        points, bones = [], []
        for part in self.parts:
            local = np.empty((len(part.mesh.vertices), 3), np.float32)
            part.mesh.vertices.foreach_get("co", local.ravel())
            points.append(local @ part.matrix[:3, :3].T + part.matrix[:3, 3])
            names, strongest = ([part.bone], np.zeros(len(local), int)) if part.bone else self._weights[part]
            # A vertex with no weight, marked -1, counts as the root's.
            bones.append(np.array([*map(self.bones.names.index, names), 0])[strongest])
        return Skin(np.concatenate(points), np.concatenate(bones))

    def _part(self, obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> Part:
        mesh, matrix = self.stage.freeze(obj, graph)
        modifiers = _skinning(obj, self.rig)
        bone = _holding_bone(obj, self.rig)
        part = Part(self.source.name(obj), mesh, matrix, None, any(m.use_deform_preserve_volume for m in modifiers))
        if bone and not (modifiers and obj.vertex_groups):
            part.bone = self._deformers.carrier(bone)
        return part

    def _read_weights(self, part: Part) -> tuple[list[str], Ints]:
        """The bones that move the part, and which of them moves each vertex the most."""
        holder = bpy.data.objects.new("Weights", part.mesh)  # only an object can list a mesh's groups
        bones = self.double.data.bones
        groups = {g.index: g.name for g in holder.vertex_groups if g.name in bones and bones[g.name].use_deform}
        bpy.data.objects.remove(holder)
        used: dict[int, int] = {}
        strongest = np.full(len(part.mesh.vertices), -1)
        for index, vertex in enumerate(part.mesh.vertices if groups else ()):
            most = 0.0
            for member in vertex.groups:
                group, weight = member.group, member.weight
                if weight > 0 and group in groups:
                    place = used.setdefault(group, len(used))
                    if weight > most:
                        most, strongest[index] = weight, place
        return [groups[group] for group in used], strongest

    def _read_bones(self, tree: dict[str, str | None], matrix: Floats) -> Bones:
        names, bones = tuple(tree), [self.double.data.bones[name] for name in tree]
        matrices = matrix @ np.array([bone.matrix_local for bone in bones], np.float64)
        lengths = np.linalg.norm(matrices[:, :3, 1], axis=1) * [bone.length for bone in bones]
        parents = np.array([names.index(parent) if parent else -1 for parent in tree.values()])
        return Bones(names, parents, matrices[:, :3, 3], plain_turns(matrices), lengths)


def plain_turns(matrices: Floats) -> Floats:
    """The turns of bones' matrices that may be sheared or mirrored. Each bone keeps its direction."""
    along = unit(matrices[..., :3, 1])
    across = unit(np.cross(matrices[..., :3, 0], along))
    return from_matrices(np.stack([np.cross(along, across), along, across], axis=-1))


def ancestry(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def rendering(objects: list[bpy.types.Object], scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those that render. A character is often hidden as a whole, and that is no reason to leave it bare."""
    in_scene = set(scene.objects)
    objects = [obj for obj in objects if obj in in_scene] or objects
    shown = set(_rendered_objects(scene.collection))
    objects = [obj for obj in objects if obj in shown] or objects
    return [obj for obj in objects if not obj.hide_render] or objects


def shapes(source: Source) -> list[bpy.types.Object]:
    """The objects that have a surface, less the widgets of bones."""
    widgets = {bone.custom_shape for obj in source.objects if obj.pose for bone in obj.pose.bones}
    return [obj for obj in source.objects if obj.type in SHAPES and obj not in widgets and _has_surface(obj)]


def _has_surface(obj: bpy.types.Object) -> bool:
    if obj.type == "CURVE":
        return bool(obj.data.bevel_depth or obj.data.bevel_object or obj.data.extrude or obj.data.dimensions == "2D")
    return obj.type != "MESH" or bool(obj.data.polygons or obj.modifiers)


def _rendered_objects(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from _rendered_objects(child)


def _skinning(obj: bpy.types.Object, rig: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object == rig]


def _holding_bone(obj: bpy.types.Object, rig: bpy.types.Object) -> str | None:
    for link in ancestry(obj):
        bones = [c.subtarget for c in link.constraints if c.type == "CHILD_OF" and c.target == rig and c.influence]
        if link.parent == rig and link.parent_type == "BONE":
            bones.append(link.parent_bone)
        if bone := next((bone for bone in bones if bone in rig.data.bones), None):
            return bone
    return None


def _attached(source: Source, rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for obj in shapes(source) if _skinning(obj, rig) or rig in ancestry(obj) or _holding_bone(obj, rig)]


def _vertex_count(source: Source, rig: bpy.types.Object) -> int:
    return sum(len(obj.data.vertices) for obj in _attached(source, rig) if obj.type == "MESH")


def _worn(
    source: Source, rig: bpy.types.Object, shown: Collection[str], left_out: Collection[str]
) -> list[bpy.types.Object]:
    attached = _attached(source, rig)
    names = [source.name(obj) for obj in attached]
    wanted = {find_name(name, names) for name in shown}
    unwanted = {find_name(name, map(source.name, source.objects)) for name in left_out}
    visible = rendering(attached, source.scene_of(rig))
    return [
        obj
        for obj, name in zip(attached, names)
        if name in wanted or (obj in visible and unwanted.isdisjoint(map(source.name, ancestry(obj))))
    ]
