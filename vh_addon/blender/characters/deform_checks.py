"""Which of a character's parts a frozen, skinned mesh cannot replace."""

from collections.abc import Iterator
from itertools import takewhile

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ..utils.attachments import active_constraints, ancestry, armature_modifiers, hair_systems, holding_bone
from ..utils.evaluation import matrix_of, transform
from ..utils.mesh_arrays import points_of
from ..utils.references import blocks_of, dependencies_of, drivers_of, references_in
from ..utils.temp_scene import SIMULATIONS, TempScene, open_temp_scene
from .rig_reader import SourceMesh, SourceRig
from .rig_relations import RigRelations, all_drivers

_UNSEEN = 3e-4  # of the character's size: half a millimetre on a person
_TRIAL_ANGLE = 1.2  # radians, as in a deep bend
_TRIAL_FRAMES = 7


def find_live_parts(source_rig: SourceRig) -> list[bpy.types.Object]:
    """Find the parts that must keep their modifiers and drivers, in the order of `worn`, and then the hair."""
    live = _driven(source_rig).union(filter(_renders_otherwise, source_rig.worn))
    others = {obj: part for obj, part in zip(source_rig.worn, source_rig.parts) if obj not in live}
    if unsure := {obj: part for obj, part in others.items() if _may_differ(obj, source_rig.rig)}:
        with open_temp_scene(1.0) as temp:
            live.update(_differing(temp, source_rig, unsure))
    return [obj for obj in source_rig.worn if obj in live] + source_rig.hair


def shader_nodes(obj: bpy.types.Object) -> list[bpy.types.Node]:
    """Return the nodes of its materials that are in use."""
    trees = [slot.material.node_tree for slot in obj.material_slots if slot.material and slot.material.node_tree]
    nodes = [node for tree in trees for each in blocks_of(tree) for node in each.nodes]
    return [node for node in nodes if any(socket.is_linked for socket in node.outputs)]


def is_textured_in_space(obj: bpy.types.Object) -> bool:
    """Whether a material lays a pattern by generated or object coordinates, which only the object's own space has."""
    for node in shader_nodes(obj):
        if node.type == "TEX_COORD" and (node.outputs["Generated"].is_linked or node.outputs["Object"].is_linked):
            return True
        is_pattern = node.type.startswith("TEX_") and node.type not in ("TEX_IMAGE", "TEX_WHITE_NOISE")
        if is_pattern and any(socket.name == "Vector" and not socket.is_linked for socket in node.inputs):
            return True
    return False


def _renders_otherwise(obj: bpy.types.Object) -> bool:
    smoothing = [each for each in obj.modifiers if each.type in ("SUBSURF", "MULTIRES") and each.show_render]
    is_finer = any(each.levels != each.render_levels for each in smoothing)
    return is_finer or bool(hair_systems(obj)) or is_textured_in_space(obj)


def _driven(source_rig: SourceRig) -> set[bpy.types.Object]:
    """Find the objects with a driver that follows the pose, or that depend on an object with one."""
    others = [obj for obj in source_rig.temp.doubles if obj != source_rig.rig]
    if not any(map(all_drivers, others)):
        return set()
    relations = RigRelations(source_rig.rig, source_rig.bones.names)
    found = {obj for obj in others if any(relations.driver_varies(curve, faces=False) for curve in all_drivers(obj))}
    needs = {obj: set(dependencies_of(obj, others)) - {obj.parent} for obj in others}
    while more := {obj for obj in others if obj not in found and needs[obj] & found}:
        found |= more
    return found


def _may_differ(obj: bpy.types.Object, rig: bpy.types.Object) -> bool:
    for link in takewhile(lambda each: each != rig, ancestry(obj)):
        if active_constraints(link) or link.parent_type not in ("OBJECT", "BONE") or (link != obj and link.pose):
            return True
    stack = [each for each in obj.modifiers if each.show_render and each.type not in SIMULATIONS]
    skins = [each for each in armature_modifiers(obj, rig) if each.show_render]
    after = stack[stack.index(skins[0]) + 1 :] if skins else []
    if any(each.type == "MIRROR" for each in after):  # posed, one side would ape the other, which nobody means
        return False
    if after or (skins and skins[0].vertex_group):
        return True
    return any(each.type in ("NODES", "WAVE") or references_in(each) for each in stack if each not in skins)


def _differing(
    temp: TempScene, source_rig: SourceRig, parts: dict[bpy.types.Object, SourceMesh]
) -> Iterator[bpy.types.Object]:
    """Bend every bone, and compare each object with what its frozen mesh would do."""
    temp.add([source_rig.rig, *parts])
    rig, graph = temp.doubles[source_rig.rig], temp.go_to(source_rig.frame)
    rests, skins = {}, {}
    for obj, part in parts.items():
        mesh, matrix = temp.freeze(obj, graph)
        rests[obj] = transform(matrix, points_of(mesh))
        if part.bone is None and not part.is_bound:
            skin = skins[obj] = bpy.data.objects.new("Skin", mesh)
            temp.to_remove.append(skin)
            temp.scene.collection.objects.link(skin)
            skin.matrix_world = Matrix(matrix.tolist())
            modifier = skin.modifiers.new("Armature", "ARMATURE")
            modifier.object, modifier.use_deform_preserve_volume = rig, part.keeps_volume
    for curve in drivers_of(rig):
        curve.mute = True
    for bone, axis in zip(rig.pose.bones, np.random.default_rng(0).normal(size=(len(rig.pose.bones), 3))):
        bone.matrix_basis = Matrix.Rotation(_TRIAL_ANGLE, 4, axis.tolist())
        for constraint in bone.constraints:
            constraint.enabled = False
    for obj, double in temp.doubles.items():
        if obj.type == "ARMATURE":
            double.data.pose_position = "POSE" if double == rig else obj.data.pose_position
    graph = temp.go_to(source_rig.frame + _TRIAL_FRAMES)
    posed = rig.evaluated_get(graph)
    place = matrix_of(posed, 1)
    points = np.concatenate([part.points for part in source_rig.parts])
    size = np.ptp(points, axis=0).max() / source_rig.temp.to_metres[0, 0]
    for obj, expected in rests.items():
        if obj in skins:
            expected = _surface(skins[obj].evaluated_get(graph))
        elif held := holding_bone(obj, source_rig.rig):
            bone = posed.pose.bones[held]
            pose = np.array(bone.matrix @ bone.bone.matrix_local.inverted())
            expected = transform(place @ pose @ np.linalg.inv(place), expected)
        evaluated = temp.doubles[obj].evaluated_get(graph)
        found = _surface(evaluated)
        if _holds_more(evaluated) or found.shape != expected.shape or (abs(found - expected) > _UNSEEN * size).any():
            yield obj


def _surface(evaluated: bpy.types.Object) -> Floats:
    mesh = evaluated.to_mesh()
    points = transform(matrix_of(evaluated, 1), points_of(mesh)) if mesh else np.empty((0, 3))
    evaluated.to_mesh_clear()
    return points


def _holds_more(evaluated: bpy.types.Object) -> bool:
    """Whether its nodes put out instances, curves or points."""
    geometry = evaluated.evaluated_geometry()
    return evaluated.type == "MESH" and bool(geometry.instance_references() or geometry.curves or geometry.pointcloud)
