"""Which objects belong to an armature's character, and what holds each to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from .evaluation import transform
from .mesh_arrays import points_of
from .references import blocks_of, reachable, references_in

# By a modifier that bends one object along with another: its setting for that other.
_DEFORMERS = {
    **dict.fromkeys(("ARMATURE", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM"), "object"),
    **dict.fromkeys(("SHRINKWRAP", "SURFACE_DEFORM"), "target"),
    "WARP": "object_to",
}
_CARRYING = ("ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS")
_READERS = {"OBJECT_INFO": ("Geometry", bpy.types.Object), "COLLECTION_INFO": ("Instances", bpy.types.Collection)}
_NEAR = 0.25  # of a body's size: how far from it what it wears may reach

Hold = tuple[bpy.types.Object, str]  # an object, and one of its bones or ""


def ancestry(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    """Yield the object, its parent, and so on up."""
    while obj:
        yield obj
        obj = obj.parent


def active_constraints(owner: bpy.types.Object | bpy.types.PoseBone) -> list[bpy.types.Constraint]:
    """Return its constraints that are enabled and have some influence."""
    return [each for each in owner.constraints if each.enabled and each.influence]


def targets_of(constraint: bpy.types.Constraint) -> list[Hold]:
    """Return the (object, bone or "") pairs that a constraint targets."""
    aims = [each for each in getattr(constraint, "targets", [constraint]) if getattr(each, "target", None)]
    return [(each.target, getattr(each, "subtarget", "")) for each in aims]


def deformers_of(obj: bpy.types.Object) -> list[Hold]:
    """Return the (object, bone or "") pairs that bend an object: by modifiers, as its hair's surface, or as parent."""
    modifiers = [each for each in obj.modifiers if each.type in _DEFORMERS]
    bones = (getattr(each, "subtarget", getattr(each, "bone_to", "")) for each in modifiers)
    found = [(getattr(each, _DEFORMERS[each.type]), bone) for each, bone in zip(modifiers, bones)]
    if obj.type == "CURVES":
        found.append((obj.data.surface, ""))
    if obj.parent_type in ("LATTICE", "ARMATURE"):
        found.append((obj.parent, ""))
    return [hold for hold in found if hold[0]]


class GeometryInput(NamedTuple):
    source: Any  # an object or a collection
    is_output: bool  # as a suit is made of a body; grass that parts round one only measures it
    is_relative: bool  # it arrives where it is in the world, wherever the reader is


def geometry_reads(obj: bpy.types.Object) -> Iterator[GeometryInput]:
    """Yield each object or collection whose geometry its Geometry Nodes read."""
    for modifier in obj.modifiers:
        if modifier.type != "NODES" or not (modifier.node_group and modifier.show_render):
            continue
        trees = blocks_of(modifier.node_group)
        for node in (node for tree in trees for node in tree.nodes if node.type in _READERS and not node.mute):
            name, kind = _READERS[node.type]
            if not node.outputs[name].is_linked:
                continue
            sources = [node.inputs[0].default_value]
            if node.inputs[0].is_linked:  # it may be any that the modifier or a group in it is given
                groups = [each for tree in trees for each in tree.nodes if each.type == "GROUP"]
                sources = [getattr(socket, "default_value", None) for each in groups for socket in each.inputs]
                sources += [link.target for link in references_in(modifier)]
            for source in (each for each in sources if isinstance(each, kind)):
                yield GeometryInput(source, _is_output(node, trees), node.transform_space == "RELATIVE")


def _is_output(reader: bpy.types.Node, trees: list[bpy.types.NodeTree]) -> bool:
    """Whether what it reads reaches the result, other than as copies that are scattered about."""
    nodes = [reader]
    for node in nodes:
        if node.type == "GROUP_OUTPUT" and node.id_data == trees[0]:
            return True
        if node.type == "GROUP_OUTPUT":
            onward = [each for tree in trees for each in tree.nodes if getattr(each, "node_tree", None) == node.id_data]
        else:
            links = [link for socket in node.outputs if socket.type == "GEOMETRY" for link in socket.links]
            onward = [link.to_node for link in links if link.to_socket.name not in ("Instance", "Mesh 2")]
        nodes += [each for each in onward if each not in nodes]
    return False


def models_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Find the meshes that its Geometry Nodes make it from, or fit it to. A set that only reacts to one is larger."""
    found = []
    for source, is_output, is_relative in geometry_reads(obj) if obj.type in ("MESH", "CURVE", "CURVES") else ():
        for model in getattr(source, "all_objects", [source]):
            if model != obj and model.type == "MESH" and model.data.vertices:
                own = _extent(obj) if obj.type == "MESH" and obj.data.vertices else None
                if is_output and (is_relative or _stand_together(obj, model)):
                    fits = own is None or np.ptp(own, axis=0).max() < 3 * max(_size(model), 1)
                else:
                    fits = not is_output and own is not None and _is_round(own, model)
                found += [model] if fits else []
    return found


def bone_leaders(rig: bpy.types.Object) -> list[Hold]:
    """Find what most of a second armature's bones copy, as a coat's copy the body's. One hand held is not enough."""
    holds, led = [], set()
    for bone in rig.pose.bones if rig.pose else ():
        for each in active_constraints(bone):
            is_carried = each.type in _CARRYING and each.target_space == "WORLD"
            for aim in targets_of(each) if each.type in (*_CARRYING, "COPY_ROTATION") else ():
                if aim[0] != rig and (is_carried or (aim[0].pose and _stand_together(rig, aim[0]))):
                    holds.append(aim)
                    led.add(bone.name)
    bones = ([bone for bone in rig.data.bones if bone.use_deform] or rig.data.bones) if led else ()
    moved = [bone for bone in bones if not led.isdisjoint(each.name for each in (bone, *bone.parent_recursive))]
    return holds if 2 * len(moved) > len(bones) else []


def _place(obj: bpy.types.Object) -> Matrix:
    """Return its world matrix, roughly. An object that has just been read from a file has none yet."""
    return _place(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def _extent(obj: bpy.types.Object) -> Floats:
    """Return the lowest and highest corners of a mesh or an armature at rest, in the world: (2, 3)."""
    ends = [end for bone in obj.data.bones for end in (bone.head_local, bone.tail_local)] if obj.pose else []
    points = transform(np.array(_place(obj)), np.array(ends or [(0, 0, 0)]) if obj.pose else points_of(obj.data))
    return np.array([points.min(axis=0), points.max(axis=0)])


def _size(obj: bpy.types.Object) -> float:
    return float(np.ptp(_extent(obj), axis=0).max())


def _stand_together(obj: bpy.types.Object, other: bpy.types.Object) -> bool:
    return bool((_place(obj).translation - _place(other).translation).length < _NEAR * _size(other))


def _is_round(extent: Floats, model: bpy.types.Object) -> bool:
    (low, high), spare = _extent(model), _NEAR * _size(model)
    return bool((extent[0] > low - spare).all() and (extent[1] < high + spare).all())


def armature_modifiers(obj: bpy.types.Object, rig: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Return its Armature modifiers that use this rig."""
    return [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object == rig]


def holding_bone(obj: bpy.types.Object, rig: bpy.types.Object) -> str | None:
    """Return the rig's bone that it or an ancestor hangs from, as a child or by a Child Of constraint."""
    for ancestor in ancestry(obj):
        bones = [c.subtarget for c in active_constraints(ancestor) if c.type == "CHILD_OF" and c.target == rig]
        if ancestor.parent == rig and ancestor.parent_type == "BONE":
            bones.append(ancestor.parent_bone)
        if bone := next((bone for bone in bones if bone in rig.data.bones), None):
            return bone
    return None


def followers(heads: Iterable[bpy.types.Object], objects: Iterable[bpy.types.Object]) -> set[bpy.types.Object]:
    """Find the heads, and all objects that hang from them, or that they carry, bend or shape, at any remove."""
    led = defaultdict(list)
    for obj in objects:
        carriers = [aim for each in active_constraints(obj) if each.type in _CARRYING for aim in targets_of(each)]
        holds = (*carriers, *deformers_of(obj), *bone_leaders(obj))
        for leader in (obj.parent, *(holder for holder, _ in holds), *models_of(obj)):
            led[leader].append(obj)
    return set(reachable(heads, led.__getitem__))


def hair_systems(obj: bpy.types.Object) -> list[bpy.types.ParticleSystem]:
    """Return its particle systems of hair that render."""
    systems = [each.particle_system for each in obj.modifiers if each.type == "PARTICLE_SYSTEM" and each.show_render]
    return [system for system in systems if system.settings.type == "HAIR"]


def rendered_objects(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    """Yield the objects of a collection and those within it, but not of collections that do not render."""
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from rendered_objects(child)
