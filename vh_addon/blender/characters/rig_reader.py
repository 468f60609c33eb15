"""An armature and its meshes, doubled in a temp scene and read at rest: world axes, metres."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError, suggest
from ...character.rig import Bones, Skin
from ...maths.rotations import from_matrices, normalise, rotate
from ...shot.model import Character
from ..stored.appearance import Appearance, appearance_of
from ..utils.attachments import (
    ancestry,
    armature_modifiers,
    bone_leaders,
    deformers_of,
    followers,
    holding_bone,
    models_of,
    rendered_objects,
)
from ..utils.evaluation import transform
from ..utils.mesh_arrays import points_of
from ..utils.shape_keys import Shapes, read_shapes
from ..utils.temp_scene import TempScene, temporary
from .bone_scale import at_its_size
from .deformers import Deformers
from .sources import Source, find_name

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
_NOT_FREEZABLE = ("CURVES", "POINTCLOUD", "EMPTY")  # worn, but with nothing to make a mesh of


@dataclass(eq=False)
class SourceMesh:
    name: str
    mesh: bpy.types.Mesh  # lasts as long as the temp scene
    matrix: Floats  # from the mesh to the world
    bone: str | None  # the one that carries all of it; None where its vertex groups decide
    appearance: Appearance
    keeps_volume: bool = False
    shapes: Shapes = field(default_factory=dict)  # those of a face
    is_bound: bool = False  # it has no weights of its own, but bends with something that has

    @property
    def points(self) -> Floats:
        return transform(self.matrix, points_of(self.mesh))


def choose_armature(source: Source, name: str | None, origin: str) -> bpy.types.Object:
    """Find the armature that is named, or else the one with the most skin."""
    if not (rigs := source.armatures):
        raise InputError(f"{origin}: {source.label} has no armature. Rig the mesh, or export it with its skeleton.")
    if name is None:
        # One that only poses another, as controls or a capture do, is not the character's own.
        posers = {leader for rig in rigs for leader, _ in bone_leaders(rig)}
        posers -= {rig for rig in posers if any(armature_modifiers(obj, rig) for obj in shapes(source))}
        return max(rigs, key=lambda rig: (0 if rig in posers else _vertex_count(source, rig), len(rig.data.bones)))
    names = [source.name(rig) for rig in rigs]
    if found := find_name(name, names):
        return rigs[names.index(found)]
    if any(source.name(obj) == name for obj in source.objects):
        raise InputError(f"{origin}: '{name}' in {source.label} is not an armature. {suggest(name, names)}")
    raise InputError(f"{origin}: {source.label} has no armature '{name}'. {suggest(name, names)}")


class SourceRig:
    def __init__(
        self, source: Source, temp: TempScene, rig: bpy.types.Object, origin: str, character: Character | None = None
    ) -> None:
        """The `character`'s choices of mesh are taken though they do not render, and its props left though they do."""
        self.source, self.temp, self.rig, self.origin = source, temp, rig, origin
        if not rig.data.bones:
            raise InputError(f"{origin}: armature '{source.name(rig)}' has no bones. Choose a finished rig.")
        self.notices: list[str] = []  # of what a bake cannot keep
        self.frame = source.scene_of(rig).frame_current
        self.worn, self.extras = _worn(source, rig, character)  # with a surface, and all else that renders
        self.hair = [obj for obj in self.extras if obj.type in _NOT_FREEZABLE]
        self.part_names = {obj: source.name(obj) for obj in (*self.worn, *self.hair)}
        temp.add([rig, *self.worn])
        self.double = temp.doubles[rig]
        with at_its_size(temp, rig, self.frame) as is_sized:
            graph = temp.go_to(self.frame)
            self._deformers = Deformers(self.double)
            self.parts = [self._part(obj, graph) for obj in self.worn]
            matrix, posed = temp.matrix(self.double.evaluated_get(graph)), self.double.evaluated_get(graph).pose.bones
            rests = {bone.name: np.array(bone.matrix if is_sized else bone.bone.matrix_local, float) for bone in posed}
            for part, obj in zip(self.parts, self.worn):
                part.shapes = read_shapes(temp, obj)
        for bone in () if is_sized or source.is_gltf else self.double.pose.bones:
            bone.scale = (1, 1, 1)
        if not abs(np.linalg.det(matrix)) > 1e-30:
            raise InputError(f"{origin}: armature '{source.name(rig)}' is scaled to nothing. Give it a size.")
        for double in temp.doubles.values():
            if double.type in _SURFACES:  # clips play much faster without them
                temp.scene.collection.objects.unlink(double)
        self._weights = {part: self._read_weights(part.mesh) for part in self.parts if part.bone is None}
        bending = {part: self._bending_bones(obj, {obj}) for part, obj in zip(self.parts, self.worn)}
        skinned = {part.bone for part in self.parts if part.bone}.union(*bending.values())
        skinned.update(name for names, _ in self._weights.values() for name in names)
        skinned.update(self._deformers.carrier(bone) for obj in self.hair if (bone := holding_bone(obj, rig)))
        self.has_skin = bool(skinned)
        every = self.double.data.bones
        skinned = skinned or {bone.name for bone in every if bone.use_deform} or set(every.keys())
        self.bones = self._read_bones(self._deformers.tree(skinned), matrix, rests)
        for part, (names, _) in self._weights.items():
            if not names and bending[part]:
                self._lend_weights(part, sorted(bending[part]))
            elif not names:
                part.bone = self.bones.names[0]

    def skin(self) -> Skin:
        points, bones = [], []
        for part in self.parts:
            points.append(part.points)
            names, strongest = ([part.bone], np.zeros(len(points[-1]), int)) if part.bone else self._weights[part]
            # A vertex with no weight, marked -1, counts as the root's.
            bones.append(np.array([*map(self.bones.names.index, names), 0])[strongest])
        return Skin(np.concatenate(points), np.concatenate(bones))

    def _part(self, obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> SourceMesh:
        mesh, matrix = self.temp.freeze(obj, graph)
        modifiers = armature_modifiers(obj, self.rig)
        held = holding_bone(obj, self.rig)
        bone = self._deformers.carrier(held) if held and not (modifiers and obj.vertex_groups) else None
        appearance = appearance_of(self.temp.doubles[obj].evaluated_get(graph))
        keeps_volume = any(each.use_deform_preserve_volume for each in modifiers)
        return SourceMesh(self.source.name(obj), mesh, matrix, bone, appearance, keeps_volume)

    def _bending_bones(self, obj: bpy.types.Object, seen: set[bpy.types.Object]) -> set[str]:
        """Find the bones that reach it through cages, lattices, hooks, other armatures and other meshes."""
        rig, found = self.rig, set[str]()
        for holder, bone in (*deformers_of(obj), *bone_leaders(obj), *((model, "") for model in models_of(obj))):
            if holder == rig:
                found |= {self._deformers.carrier(bone)} if bone in rig.data.bones else set()
            elif holder not in seen:
                seen.add(holder)
                found |= self._bending_bones(holder, seen)
                if armature_modifiers(holder, rig):
                    groups = holder.vertex_groups.keys()
                    frozen = self.parts[self.worn.index(holder)].mesh if holder in self.worn else None
                    names = self._read_weights(frozen)[0] if frozen else groups
                    found |= {name for name in names if name in rig.data.bones and rig.data.bones[name].use_deform}
                elif held := holding_bone(holder, rig):
                    found.add(self._deformers.carrier(held))
        return found

    def _lend_weights(self, part: SourceMesh, names: list[str]) -> None:
        """Give each vertex to the nearest of these bones: enough to tell a shoe from a sleeve."""
        nearest = nearest_bones(self.bones, names, part.points)
        with temporary(bpy.data.objects.new("Weights", part.mesh)) as holder:
            for place, name in enumerate(names):
                group = holder.vertex_groups.get(name) or holder.vertex_groups.new(name=name)
                group.add(np.flatnonzero(nearest == place).tolist(), 1, "REPLACE")
        self._weights[part], part.is_bound = (names, nearest), True

    def _read_weights(self, mesh: bpy.types.Mesh) -> tuple[list[str], Ints]:
        """Return the bones that move the mesh, and which of them moves each vertex the most."""
        bones = self.double.data.bones
        with temporary(bpy.data.objects.new("Weights", mesh)) as holder:  # only an object can list a mesh's groups
            groups = {g.index: g.name for g in holder.vertex_groups if g.name in bones and bones[g.name].use_deform}
        used: dict[int, int] = {}
        strongest = np.full(len(mesh.vertices), -1)
        for index, vertex in enumerate(mesh.vertices if groups else ()):
            most = 0.0
            for member in vertex.groups:
                group, weight = member.group, member.weight
                if weight > 0 and group in groups:
                    place = used.setdefault(group, len(used))
                    if weight > most:
                        most, strongest[index] = weight, place
        return [groups[group] for group in used], strongest

    def _read_bones(self, tree: dict[str, str | None], matrix: Floats, rests: dict[str, Floats]) -> Bones:
        names, bones = tuple(tree), [self.double.data.bones[name] for name in tree]
        matrices = matrix @ np.array([rests[name] for name in names])
        lengths = np.linalg.norm(matrices[:, :3, 1], axis=1) * [bone.length for bone in bones]
        parents = np.array([names.index(parent) if parent else -1 for parent in tree.values()])
        return Bones(names, parents, matrices[:, :3, 3], plain_rotations(matrices), lengths)


def nearest_bones(bones: Bones, names: Sequence[str], points: Floats) -> Ints:
    """Return, for each of (n, 3) points, the index in `names` of the bone that passes closest to it."""
    least, nearest = np.full(len(points), np.inf), np.zeros(len(points), int)
    for place, bone in enumerate(map(bones.names.index, names)):
        along, offsets = rotate(bones.rotations[bone], np.array([0.0, 1, 0])), points - bones.heads[bone]
        gaps = np.linalg.norm(offsets - (offsets @ along).clip(0, bones.lengths[bone])[:, None] * along, axis=1)
        nearest[gaps < least], least = place, np.minimum(gaps, least)
    return nearest


def plain_rotations(matrices: Floats) -> Floats:
    """Return the quaternions of bones' matrices that may be sheared or mirrored. Each bone keeps its direction."""
    along = normalise(matrices[..., :3, 1])
    across = normalise(np.cross(matrices[..., :3, 0], along))
    return from_matrices(np.stack([np.cross(along, across), along, across], axis=-1))


def rendering(objects: list[bpy.types.Object], scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return those that render. A character is often hidden as a whole, which is no reason to leave it bare."""
    in_scene = set(scene.objects)
    objects = [obj for obj in objects if obj in in_scene] or objects
    shown = set(rendered_objects(scene.collection))
    objects = [obj for obj in objects if obj in shown] or objects
    return [obj for obj in objects if not obj.hide_render] or objects


def shapes(source: Source) -> list[bpy.types.Object]:
    """Return the objects that have a surface, less the widgets of bones."""
    widgets = {bone.custom_shape for obj in source.objects if obj.pose for bone in obj.pose.bones}
    return [obj for obj in source.objects if obj.type in _SURFACES and obj not in widgets and _has_surface(obj)]


def control_rig_meshes(source: Source, rig: bpy.types.Object) -> list[bpy.types.Object]:
    """Find the meshes that follow the control rig that leads this armature, and not the armature itself."""
    leaders = {leader for leader, _ in bone_leaders(rig) if leader.pose}
    found = followers(leaders, source.objects) - followers([rig], source.objects) if leaders else ()
    return [obj for obj in found if obj.type == "MESH" and obj.data.polygons and not obj.hide_render]


def is_extra(obj: bpy.types.Object) -> bool:
    """Whether it shows in a render without having a surface."""
    is_instancer = obj.type == "EMPTY" and obj.instance_type == "COLLECTION" and obj.instance_collection
    return bool(is_instancer) or obj.type in ("CURVES", "POINTCLOUD", "LIGHT", "GREASEPENCIL", "META", "VOLUME")


def _has_surface(obj: bpy.types.Object) -> bool:
    if obj.type == "CURVE":
        return bool(obj.data.bevel_depth or obj.data.bevel_object or obj.data.extrude or obj.data.dimensions == "2D")
    return obj.type != "MESH" or bool(obj.data.polygons or obj.modifiers)


def _vertex_count(source: Source, rig: bpy.types.Object) -> int:
    attached = followers([rig], source.objects).intersection(shapes(source))
    return sum(len(obj.data.vertices) for obj in attached if obj.type == "MESH")


def _worn(
    source: Source, rig: bpy.types.Object, character: Character | None
) -> tuple[list[bpy.types.Object], list[bpy.types.Object]]:
    """Return those with a surface, and the others that show in a render."""
    family = followers([rig], source.objects)
    surfaces = [obj for obj in shapes(source) if obj in family]
    attached = surfaces + [obj for obj in source.objects if obj in family and is_extra(obj)]
    names = [source.name(obj) for obj in attached]
    wanted = {find_name(name, names) for choices in character.meshes for name in choices if name} if character else ()
    props = [prop.object for prop in character.props if prop.file in (None, character.file)] if character else []
    unwanted = {find_name(name, map(source.name, source.objects)) for name in props if name}
    visible = rendering(attached, source.scene_of(rig))
    if not set(surfaces).intersection(visible):  # its meshes were hidden, but its hair or its lamp forgotten
        visible += rendering(surfaces, source.scene_of(rig))
    worn = [
        obj
        for obj, name in zip(attached, names)
        if name in wanted or (obj in visible and unwanted.isdisjoint(map(source.name, ancestry(obj))))
    ]
    return [obj for obj in worn if obj in surfaces], [obj for obj in worn if obj not in surfaces]
