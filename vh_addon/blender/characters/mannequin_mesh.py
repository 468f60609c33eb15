"""The mannequin's figure as a skinned Blender mesh, and plain coloured materials."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

import bpy
import numpy as np

from ...animation.cast.assets import mannequin_rig
from ...base.arrays import Floats
from ...character.face.muscles import warp_of
from ...character.face.tissue import STILL
from ...character.mannequin import BUILDS, PALETTES, PARTS, Mannequin, make_mannequin
from ..stored.ownership import NewBlocks
from ..utils.armatures import fill_armature
from ..utils.materials import paint
from .shared_meshes import SharedMesh, Variation

TINT = "vh_colour_"  # and then a part of the mannequin


class MannequinMeshes:
    """Makes each mannequin's objects. Armatures, meshes and materials are shared."""

    def __init__(self, made: NewBlocks) -> None:
        self._made = made
        self._body, self._material = cache(self._make_body), cache(self._make_material)
        self._figures: dict[bpy.types.Armature, tuple[str, Mannequin]] = {}
        self._faces: dict[bpy.types.Armature, tuple[bpy.types.Mesh, Floats, dict[str, Floats]]] = {}
        self._tinted: dict[str, tuple[bpy.types.Armature, SharedMesh]] = {}

    def add_agent(
        self, build: str, name: str, crowd: bpy.types.Collection, variation: Variation, fingers: bool
    ) -> bpy.types.Object:
        bones, mesh = self._body(build, fingers)
        armature = self._made.add(bpy.data.objects.new(name, bones), name)
        body = self._made.add(bpy.data.objects.new(f"{name} body", mesh), f"{name} body")
        body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
        for slot, part in zip(body.material_slots, PARTS):
            slot.link = "OBJECT"
            slot.material = self._material(part, int(variation(_purpose(part)) * len(PALETTES[part])))
        crowd.objects.link(armature)
        crowd.objects.link(body)
        return armature

    def for_instances(self, build: str) -> tuple[bpy.types.Armature, SharedMesh]:
        """Return a body whose materials take each instance's `tints`. Solid shading shows one set for each build."""
        if build not in self._tinted:
            armature, mesh = self._body(build, False)
            materials = tuple(self._tinted_material(build, part) for part in PARTS)
            self._tinted[build] = armature, SharedMesh("body", mesh, False, materials)
        return self._tinted[build]

    def _tinted_material(self, build: str, part: str) -> bpy.types.Material:
        name, palette = f"Instances {build} {part}", PALETTES[part]
        material = self._made.add(bpy.data.materials.new(name), name)
        shader = paint(material, palette[[*BUILDS].index(build) * max(len(palette) // len(BUILDS), 1) % len(palette)])
        if len(palette) > 1:
            tree = material.node_tree
            tint = tree.nodes.new("ShaderNodeAttribute")
            tint.attribute_type, tint.attribute_name, tint.location = "INSTANCER", TINT + part, (-250, 250)
            tree.links.new(tint.outputs["Color"], shader.inputs["Base Color"])
        return material

    def _make_body(self, build: str, fingers: bool) -> tuple[bpy.types.Armature, bpy.types.Mesh]:
        name = f"Mannequin {build}{' with fingers' * fingers}"
        figure, rig = mannequin_rig(build, fingers)
        armature = self._made.add(bpy.data.armatures.new(name), name)
        mesh = self._made.add(bpy.data.meshes.new(name), name)
        self._figures[armature] = build, figure
        fill_armature(armature, rig.bones)
        _fill_mesh(mesh, figure)
        self._made.mark_shared((armature, mesh), name)
        return armature, mesh

    def _make_material(self, part: str, shade: int) -> bpy.types.Material:
        name = f"Mannequin {part} {shade + 1}"
        material = self._made.add(bpy.data.materials.new(name), name)
        paint(material, PALETTES[part][shade])
        self._made.mark_shared([material], name)
        return material

    def build_of(self, armature: bpy.types.Object) -> str | None:
        """Return the name of a mannequin's build, or None for any other armature."""
        return self._figures[armature.data][0] if armature.data in self._figures else None

    def face(self, armature: bpy.types.Object, shapes: Collection[str]) -> tuple[bpy.types.Mesh, dict[str, Floats]]:
        """Return a mannequin's mesh with the finer face, and each shape's (vertices, 3) offsets in the mesh's space."""
        build, body = self._figures[armature.data]
        if armature.data not in self._faces:
            figure, mesh = make_mannequin(build, STILL), self._made.add(bpy.data.meshes.new("Face"), "Face")
            _fill_mesh(mesh, _skinned_as(figure, body))
            self._faces[armature.data] = mesh, figure.vertices, {}
        mesh, rest, offsets = self._faces[armature.data]
        for shape in set(shapes) - set(offsets):
            offsets[shape] = make_mannequin(build, warp_of(shape)).vertices - rest
        return mesh, {shape: offsets[shape] for shape in shapes}


def _purpose(part: str) -> str:
    return "skin" if part == "lips" else part


def tints(variations: Callable[[str], Floats]) -> dict[str, Floats]:
    """Return, by attribute, the (agents, 4) RGBA colours that agents would have as rigs.

    `variations` gives (agents,) numbers from 0 to below 1 for a purpose.
    """
    return {
        TINT + part: np.insert(palette, 3, 1, axis=1)[(variations(_purpose(part)) * len(palette)).astype(int)]
        for part, palette in PALETTES.items()
        if len(palette) > 1
    }


def _skinned_as(figure: Mannequin, body: Mannequin) -> Mannequin:
    """Give `figure` the weights of `body`, which may have further joints. Their vertices agree up to the face's."""
    same = int((figure.vertices[: len(body.vertices)] != body.vertices).any(axis=1).argmax())
    weights = np.pad(figure.weights, ((0, 0), (0, len(body.joints) - len(figure.joints))))
    weights[:same] = body.weights[:same]
    return replace(figure, joints=body.joints, weights=weights)


def _fill_mesh(mesh: bpy.types.Mesh, figure: Mannequin) -> None:
    mesh.from_pydata(figure.vertices.tolist(), [], figure.faces)
    for _ in PARTS:
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", figure.face_parts.astype(np.int32))
    mesh.shade_smooth()
    holder = bpy.data.objects.new("Weights", mesh)  # weights live on the mesh, but are written through an object
    for joint, weights in zip(figure.joints, figure.weights.T):
        group = holder.vertex_groups.new(name=joint)
        for vertex in np.flatnonzero(weights).tolist():
            group.add([vertex], weights[vertex], "REPLACE")
    bpy.data.objects.remove(holder)
