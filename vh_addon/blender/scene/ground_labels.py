"""Which of the shot's kinds of ground each triangle is."""

from typing import NamedTuple

import bpy
import numpy as np

from ...base.arrays import Ints
from ...shot.places import GroundLabel
from ..stored.lookup import Lookup
from ..stored.ownership import is_baked
from ..utils.evaluation import SHAPES, mesh_instances
from ..utils.hierarchy import Hierarchy
from ..utils.mesh_arrays import column, face_values, painted_names


class _Rule(NamedTuple):
    materials: set[str | None]
    attributes: set[str | None]
    objects: set[bpy.types.Object]


class Labeller:
    """Finds the ground labels' materials, attributes and objects in the scene, and labels triangles by them."""

    def __init__(
        self, ground: tuple[GroundLabel, ...], members: set[bpy.types.Object], hierarchy: Hierarchy, lookup: Lookup
    ) -> None:
        materials = [material.name for material in bpy.data.materials if not is_baked(material)]
        has_attributes = any(label.attributes for label in ground)
        instances = mesh_instances(bpy.context.evaluated_depsgraph_get(), members) if has_attributes else ()
        painted = sorted({name for _, each in instances for name in painted_names(each.object)})
        self._rules: list[_Rule] = []
        for label in ground:
            worn = {lookup.name(name, materials, "material", label.origin) for name in label.materials}
            kind = "attribute or vertex group"
            attributes = {lookup.name(name, painted, kind, label.origin, "the set") for name in label.attributes}
            objects = {obj for name in label.objects for obj in _labelled(name, label, members, hierarchy, lookup)}
            self._rules.append(_Rule(worn, attributes, objects))

    def label(self, source: bpy.types.Object, evaluated: bpy.types.Object) -> Ints:
        """Return (triangles,) indices of the last label that fits, or -1, for a mesh that `source` puts in the set."""
        mesh = evaluated.data
        if not (self._rules and mesh.polygons):
            return np.full(len(mesh.loop_triangles), -1, np.int32)
        labels = np.full(len(mesh.polygons), -1, np.int32)
        worn = [slot.material.name if slot.material else "" for slot in evaluated.material_slots]
        for number, rule in enumerate(self._rules):
            if source in rule.objects or evaluated.original in rule.objects:
                labels[:] = number
            if not rule.materials.isdisjoint(worn):
                fits = np.array([name in rule.materials for name in worn])
                labels[fits.take(column(mesh.polygons, "material_index"), mode="clip")] = number
            for name in painted_names(evaluated) if rule.attributes else ():
                if name in rule.attributes:
                    labels[face_values(evaluated, name) > 0.5] = number
        return labels[column(mesh.loop_triangles, "polygon_index")]


def _labelled(
    name: str, label: GroundLabel, members: set[bpy.types.Object], hierarchy: Hierarchy, lookup: Lookup
) -> list[bpy.types.Object]:
    if (head := lookup.object(name, label.origin)) is None:
        return []
    family = hierarchy.of(head)
    shapes = [obj for obj in family if obj.type in SHAPES or obj.instance_collection]
    is_instanced = any(collection.users_dupli_group for collection in head.users_collection)
    if not shapes:
        lookup.add_mistake(label.origin, f"'{head.name}' has no faces to be the ground '{label.name}'. Name a mesh.")
    elif members.isdisjoint(shapes) and not is_instanced:
        lookup.add_mistake(
            label.origin,
            f"'{head.name}' is no part of the set, so it cannot be the ground '{label.name}'. "
            "Make it render and do not leave it out, or make a place of it and give the label that place.",
        )
    return family
