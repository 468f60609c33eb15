"""The mesh and the materials of an object that is baked again: the new bake's, but for what the animator has done."""

from functools import cache
from typing import NamedTuple

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ..stored.copies import is_renamed
from ..stored.data_hashes import block_hash, mesh_hashes
from ..stored.data_settings import own_properties
from ..stored.ownership import CONTENT, SHARED, NewBlocks, is_baked
from ..utils.animated import all_curves
from ..utils.journal import Journal
from ..utils.mesh_arrays import column, points_of
from .kept_work import KeptWork
from .part_marks import PartMarks, material_mark


class MaterialSlot(NamedTuple):
    link: str
    material: bpy.types.Material | None
    is_edited: bool  # in place, rather than swapped


class MeshEdits:
    def __init__(self, made: NewBlocks, journal: Journal, kept: KeptWork) -> None:
        self._made, self._journal, self._kept = made, journal, kept
        self._mesh_hashes = cache(mesh_hashes)
        self._is_edited = cache(_is_edited)

    def own_slots(self, old: bpy.types.Object, was: PartMarks) -> dict[int, MaterialSlot]:
        """Return the slots that are not as baked, by index. Ask before any mesh changes, as agents share them."""
        found = {}
        for index, slot in enumerate(old.material_slots):
            if was.materials[index : index + 1] != [material_mark(slot.material)]:
                found[index] = MaterialSlot(slot.link, slot.material, False)
            elif slot.material and self._is_edited(slot.material):
                found[index] = MaterialSlot(slot.link, slot.material, True)
        return found

    def has_edited_mesh(self, old: bpy.types.Object, was: PartMarks) -> bool:
        if not was.mesh or old.type != "MESH":
            return False
        return self._mesh_hashes(old.data) != was.mesh or bool(own_properties(old.data))

    def mesh(
        self, old: bpy.types.Object, was: PartMarks, new: bpy.types.Object, now: PartMarks, alone: bool
    ) -> bpy.types.Mesh:
        """Return the mesh to use. With `alone`, its shape keys are to play another action, so it cannot be shared."""
        if was.mesh == now.mesh and not (alone and old.data.users > 1):
            return old.data
        if not self.has_edited_mesh(old, was):
            return new.data
        if was.mesh[0] == now.mesh[0]:
            return self._joined(old.data, new.data) if was.mesh != now.mesh else self._copy(old.data)
        self._kept.data(old.data)
        return self._joined(new.data, old.data) if old.data.vertices else new.data

    def _copy(self, mesh: bpy.types.Mesh) -> bpy.types.Mesh:
        return self._made.add(mesh.copy(), self._made.name_of(mesh))

    def _joined(self, mesh: bpy.types.Mesh, other: bpy.types.Mesh) -> bpy.types.Mesh:
        """Return a copy, with the vertex groups and shape keys that only the other has."""
        mesh, nearest = self._copy(mesh), _nearest(mesh, other)
        giver, taker = (bpy.data.objects.new("Weights", each) for each in (other, mesh))
        lacking = [group for group in giver.vertex_groups if group.name not in taker.vertex_groups]
        groups = {group.index: taker.vertex_groups.new(name=group.name) for group in lacking}
        for vertex, source in enumerate(nearest) if groups else ():
            for member in other.vertices[source].groups:
                if member.group in groups:
                    groups[member.group].add([vertex], member.weight, "REPLACE")
        played = {curve.data_path for curve in all_curves(other.shape_keys)} if other.shape_keys else set()
        for key in other.shape_keys.key_blocks[1:] if other.shape_keys else ():
            if not mesh.shape_keys:
                taker.shape_key_add(name="Basis", from_mix=False)
            if key.name not in mesh.shape_keys.key_blocks:
                offsets = column(key.data, "co", np.float32, 3) - points_of(other)
                added = taker.shape_key_add(name=key.name, from_mix=False)
                added.data.foreach_set("co", (points_of(mesh) + offsets[nearest]).ravel())
                added.value = 0 if key.path_from_id("value") in played else key.value
                added.vertex_group = key.vertex_group
        bpy.data.batch_remove([giver, taker])
        return mesh

    def set_materials(
        self, obj: bpy.types.Object, baked: list[MaterialSlot], own: dict[int, MaterialSlot], is_new: bool
    ) -> None:
        """Fill its slots from `own`, or else `baked`. With `is_new` it has another mesh, which others may use."""
        data = obj.data
        is_shared = is_new and data and (SHARED in data or getattr(data, "shape_keys", None) or not is_baked(data))
        if (lacking := max(own, default=-1) + 1 - len(obj.material_slots)) > 0 and hasattr(obj.data, "materials"):
            self._journal.set(obj, data=self._copy(obj.data))
            for _ in range(lacking):
                obj.data.materials.append(None)
            is_shared = False
        for index, slot in enumerate(obj.material_slots):
            if wanted := own.get(index) or next(iter(baked[index:]), None):
                link = "OBJECT" if is_shared and index in own and wanted.material != slot.material else wanted.link
                if slot.material != wanted.material:
                    self._journal.set(slot, link=link)
                    self._journal.set(slot, material=wanted.material)


def _is_edited(material: bpy.types.Material) -> bool:
    if not is_baked(material):
        return False
    return is_renamed(material) or not str(material.get(CONTENT)).startswith(block_hash(material))


def _nearest(mesh: bpy.types.Mesh, other: bpy.types.Mesh) -> list[int]:
    """Return, for each vertex, the other's that stands for it."""
    corners, others = (column(each.loops, "vertex_index") for each in (mesh, other))
    if len(mesh.vertices) == len(other.vertices) and np.array_equal(corners, others):
        return list(range(len(mesh.vertices)))
    tree = KDTree(len(other.vertices))
    for vertex in other.vertices:
        tree.insert(vertex.co, vertex.index)
    tree.balance()
    return [tree.find(vertex.co)[1] for vertex in mesh.vertices]
