"""Light copies of a character and its props. Agents share the armature, meshes and materials."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ...base.errors import InputError, suggest
from ...character.rig import Bones, Placement
from ...maths.rotations import to_matrices
from ...shot.model import Character, Prop
from ..stored.appearance import Appearance, appearance_of, give_appearance
from ..stored.ownership import NewBlocks
from ..utils.armatures import copy_bending, fill_armature
from ..utils.attachments import ancestry, deformers_of
from ..utils.mesh_arrays import column
from ..utils.temp_scene import open_temp_scene, temporary
from .deform_checks import find_live_parts
from .live_parts import LiveParts
from .losses import prop_losses
from .models import Model
from .rig_reader import SourceMesh, rendering, shapes
from .sources import Source, find_name, open_source

Variation = Callable[[str], float]  # a purpose → one agent's random number for it, in [0, 1)
Seat = Callable[[str], tuple[int, Floats]]  # a prop's bone → its index, and a matrix from the prop to the character
Option = TypeVar("Option")


class SharedMesh(NamedTuple):
    """One part of a character or a prop, at rest in the space of the armature that it is skinned to."""

    name: str
    mesh: bpy.types.Mesh
    keeps_volume: bool
    materials: tuple[bpy.types.Material | None, ...]  # for each slot
    live_parts: LiveParts | None = None  # has the part itself, where the frozen mesh is only a likeness of it
    appearance: Appearance = Appearance()


class SharedBody:
    """A character's light armature and meshes. Make it while the model is open; it can dress agents afterwards."""

    def __init__(self, model: Model, placement: Placement, made: NewBlocks) -> None:
        character, source_rig = model.character, model.source_rig
        self._made = made
        source, origin = source_rig.source, source_rig.origin
        names = list(source_rig.part_names.values())
        self._options = [[name and _known(name, names, "mesh", origin) for name in each] for each in character.meshes]
        self._swaps = _material_swaps(model)
        self.armature = made.add(bpy.data.armatures.new(character.name), character.name)
        fill_armature(self.armature, placement.bones(model.bones))
        copy_bending(self.armature, source_rig.double.data)
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = to_matrices(placement.rotation) * placement.scale, placement.shift
        idle = {name for name in model.bones.names if not source_rig.double.data.bones[name].use_deform}
        self._pieces = [_piece(part, character.name, matrix, idle, source, made) for part in source_rig.parts]
        self.shapes = {
            piece.mesh: {name: offsets @ (matrix @ part.matrix)[:3, :3].T for name, offsets in part.shapes.items()}
            for piece, part in zip(self._pieces, source_rig.parts)
        }
        scalps = {obj: filter(None, (obj.parent, *dict(deformers_of(obj)))) for obj in source_rig.hair}
        self._scalps = {source.name(obj): set(map(source.name, own)) for obj, own in scalps.items()}
        self._live: LiveParts | None = None
        if live := find_live_parts(source_rig):
            self._live = LiveParts(source_rig, live, self.armature, matrix, character.name, made)
            self._pieces = [
                each._replace(live_parts=self._live) if each.name in self._live.parts else each for each in self._pieces
            ]
        source.keep([material for choices in self._swaps for material in choices], made)

    @property
    def appearances(self) -> dict[str, Appearance]:
        """By part, of those that have one."""
        return {piece.name: piece.appearance for piece in self._pieces if any(piece.appearance)}

    def add_agent(
        self, name: str, crowd: bpy.types.Collection, variation: Variation, scale: float = 1
    ) -> bpy.types.Object:
        """Make one agent's objects, and return its armature, which is then to be given this scale."""
        armature = self._made.add(bpy.data.objects.new(name, self.armature), name)
        crowd.objects.link(armature)
        for piece in self.meshes(variation):
            if not piece.live_parts:
                _wear(piece, armature, name, crowd, self._made)
        if self._live:
            dropped, swaps = self._choices(variation)
            worn = [part for part in self._live.parts if dropped.isdisjoint({part, *self._scalps.get(part, ())})]
            for obj in self._live.copy_onto(worn, armature, name, crowd, scale, self._made).values():
                _give_materials(obj, [swaps.get(slot.material, slot.material) for slot in obj.material_slots])
        return armature

    def _choices(self, variation: Variation) -> tuple[set[str], dict[bpy.types.Material, bpy.types.Material]]:
        """Return the parts that one agent does not wear, and the materials that it wears in place of others."""
        chosen = {_pick(choices, variation(f"mesh {n}")) for n, choices in enumerate(self._options)}
        dropped = {mesh for choices in self._options for mesh in choices} - chosen
        return dropped, {own[0]: _pick(own, variation(f"material {n}")) for n, own in enumerate(self._swaps)}

    def meshes(self, variation: Variation) -> list[SharedMesh]:
        dropped, swaps = self._choices(variation)
        return [
            piece._replace(materials=tuple(swaps.get(own, own) for own in piece.materials)) if swaps else piece
            for piece in self._pieces
            if piece.name not in dropped
        ]


class Props:
    """What a character's copies may carry, on any rig."""

    def __init__(self, character: Character, rig_bones: Bones, seat: Seat, made: NewBlocks) -> None:
        self._made = made
        self._props: list[tuple[float, list[SharedMesh]]] = []
        self.notices: list[str] = []
        for prop in character.props:
            bone, matrix = seat(prop.bone)
            pieces = _read_prop(prop, character, rig_bones.names[bone], matrix, made, self.notices)
            self._props.append((prop.chance, pieces))

    @property
    def appearances(self) -> dict[str, Appearance]:
        """By part, of those that have one."""
        return {piece.name: piece.appearance for _, pieces in self._props for piece in pieces if any(piece.appearance)}

    def add(self, armature: bpy.types.Object, name: str, crowd: bpy.types.Collection, variation: Variation) -> None:
        for piece in self.meshes(variation):
            _wear(piece, armature, name, crowd, self._made)

    def meshes(self, variation: Variation) -> list[SharedMesh]:
        return [each for n, (chance, own) in enumerate(self._props) if variation(f"prop {n}") < chance for each in own]


def _pick(choices: Sequence[Option], variation: float) -> Option:
    return choices[int(variation * len(choices))]


def _known(name: str, names: list[str], kind: str, origin: str) -> str:
    if found := find_name(name, names):
        return found
    raise InputError(f"{origin}: the character has no {kind} '{name}'. {suggest(name, names)}")


def _material_swaps(model: Model) -> list[list[bpy.types.Material]]:
    """Find each set of materials. Its first is one that the character wears; the others may be in the open file."""
    source, origin = model.source_rig.source, model.source_rig.origin
    worn = {source.name(m): m for part in model.source_rig.parts for m in part.mesh.materials if m}
    worn |= {source.name(m): m for obj in model.source_rig.hair for slot in obj.material_slots if (m := slot.material)}
    with open_source(None, origin) as scene:
        every = {source.name(material): material for material in (*scene.materials, *source.materials)} | worn
    return [
        [worn[_known(first, list(worn), "material", origin)]]
        + [every[_known(name, list(every), "material", origin)] for name in others]
        for first, *others in filter(None, model.character.materials)
    ]


def _read_prop(
    prop: Prop, character: Character, bone: str, matrix: Floats, made: NewBlocks, notices: list[str]
) -> list[SharedMesh]:
    origin = prop.origin or character.origin
    if prop.file is None and prop.object is None:
        raise InputError(f"{origin}: the prop on '{prop.bone}' has neither a file nor an object. Give it one.")
    known: list[str] = []
    for file in [prop.file] if prop.file else dict.fromkeys([character.file, None]):
        with open_source(file, origin) as source:
            names = [source.name(obj) for obj in source.objects]
            known += names
            found = find_name(prop.object, names) if prop.object else None
            if found or not prop.object:
                top = source.objects[names.index(found)] if found else None
                family = [obj for obj in source.objects if not obj.hide_render and (not top or top in ancestry(obj))]
                # A whole file's lamps only light its preview.
                notices += prop_losses(source, (obj for obj in family if top or obj.type != "LIGHT"))
                return _prop_pieces(source, top, bone, matrix, origin, made)
    raise InputError(f"{origin}: there is no object '{prop.object}' for this prop. {suggest(prop.object or '', known)}")


def _prop_pieces(
    source: Source, top: bpy.types.Object | None, bone: str, matrix: Floats, origin: str, made: NewBlocks
) -> list[SharedMesh]:
    """Read the object and all that hangs from it or, with no object, all that the source holds."""
    objects = [obj for obj in shapes(source) if top is None or top in ancestry(obj)]
    if not objects:
        what = f"'{source.name(top)}'" if top else source.label
        raise InputError(f"{origin}: the prop {what} has no mesh. Choose something that renders.")
    objects = rendering(objects, source.scene_of(objects[0]))
    with open_temp_scene(source.units(objects[0])[0]) as temp:
        temp.add(objects)
        graph = temp.go_to(source.scene_of(objects[0]).frame_current)
        centring = np.eye(4)
        if top:
            centring[:3, 3] = -temp.matrix(temp.doubles[top].evaluated_get(graph))[:3, 3]
        appearances = {obj: appearance_of(temp.doubles[obj].evaluated_get(graph)) for obj in objects}
        parts = [SourceMesh(source.name(obj), *temp.freeze(obj, graph), bone, appearances[obj]) for obj in objects]
        return [_piece(part, "Prop", matrix @ centring, set(), source, made) for part in parts]


def _piece(part: SourceMesh, owner: str, matrix: Floats, idle: set[str], source: Source, made: NewBlocks) -> SharedMesh:
    """Copy a part for the bake. `idle` names bones that do not deform in the source, though they have groups."""
    mesh = made.add(part.mesh.copy(), f"{owner} {part.name}")
    _transform(mesh, matrix @ part.matrix)
    for key in list(mesh.keys()):  # its Appearance has them; on a baked mesh they would pass for the animator's
        if not key.startswith("vh_"):
            del mesh[key]
    with temporary(bpy.data.objects.new("Weights", mesh)) as holder:  # only an object can edit a mesh's groups
        for group in list(holder.vertex_groups):
            if part.bone or group.name in idle:
                holder.vertex_groups.remove(group)
        if part.bone:
            holder.vertex_groups.new(name=part.bone).add(range(len(mesh.vertices)), 1, "REPLACE")
    source.keep(filter(None, mesh.materials), made)
    return SharedMesh(part.name, mesh, part.keeps_volume, tuple(mesh.materials), appearance=part.appearance)


def _transform(mesh: bpy.types.Mesh, matrix: Floats) -> None:
    """Custom normals are stored relative to the faces, which a mirror or an uneven scale upsets."""
    linear = matrix[:3, :3]
    stretches, mirrored = np.linalg.svd(linear, compute_uv=False), np.linalg.det(linear) < 0
    renew = mesh.has_custom_normals and (mirrored or np.ptp(stretches) > 1e-3 * stretches[0])
    if renew:
        normals = (column(mesh.corner_normals, "vector", np.float32, 3) @ np.linalg.pinv(linear)).astype(np.float32)
        # As an attribute, they follow their corners when the faces are flipped.
        mesh.attributes.new("vh_normal", "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", normals.ravel())
    mesh.transform(Matrix(matrix.tolist()))
    if mirrored:
        mesh.flip_normals()
    if renew:
        normals = column(mesh.attributes["vh_normal"].data, "vector", np.float32, 3)
        mesh.attributes.remove(mesh.attributes["vh_normal"])
        mesh.normals_split_custom_set((normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)).tolist())
    mesh.update()


def _wear(
    piece: SharedMesh, armature: bpy.types.Object, agent: str, crowd: bpy.types.Collection, made: NewBlocks
) -> None:
    name = f"{agent} {piece.name}"
    obj = made.add(bpy.data.objects.new(name, piece.mesh), name)
    modifier = obj.modifiers.new("Armature", "ARMATURE")
    obj.parent = modifier.object = armature
    modifier.use_deform_preserve_volume = piece.keeps_volume
    _give_materials(obj, piece.materials)
    give_appearance(obj, piece.appearance)
    crowd.objects.link(obj)


def _give_materials(obj: bpy.types.Object, materials: Sequence[bpy.types.Material | None]) -> None:
    for slot, material in zip(obj.material_slots, materials):
        if material != slot.material:
            slot.link = "OBJECT"
            slot.material = material
