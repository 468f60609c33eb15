"""Which of a character's parts a frozen, skinned mesh cannot stand in for."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ..utils.attachments import active_constraints, ancestry, hair_systems, holding_bone, skinning
from ..utils.evaluation import matrix_of, transform
from ..utils.mesh_arrays import points_of
from ..utils.references import blocks_of, drivers_of, links_in, needs_of
from ..utils.temp_scene import SIMULATIONS, TempScene, open_temp_scene
from .bone_roles import BoneRoles
from .drivers import Driving
from .rig_reader import SourceMesh, SourceRig

_UNSEEN = 3e-4  # of the character's size: half a millimetre on a person
_TRIAL_TURN, _TRIAL_FRAMES = 1.2, 7  # radians, as in a deep bend


def live_parts(puppet: SourceRig) -> list[bpy.types.Object]:
    """In the order of `puppet.worn`, and then its hair."""
    rig = puppet.rig
    is_driven = _driven(puppet)
    live = {obj for obj in puppet.worn if obj in is_driven or _renders_otherwise(obj)}
    doubtful = {obj: part for obj, part in zip(puppet.worn, puppet.parts) if obj not in live and _may_differ(obj, rig)}
    if doubtful:
        with open_temp_scene(1.0) as stage:
            live.update(_differing(stage, puppet, doubtful))
    return [obj for obj in puppet.worn if obj in live] + puppet.hair


def shader_nodes(obj: bpy.types.Object) -> list[bpy.types.Node]:
    """Those of its materials that are in use."""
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


def _driven(puppet: SourceRig) -> set[bpy.types.Object]:
    """Those with a driver that follows the pose, or that depend on an object with one."""
    rig = puppet.rig
    others = [obj for obj in puppet.stage.doubles if obj != rig]
    curves = {obj: [curve for block in blocks_of(obj) for curve in drivers_of(block)] for obj in others}
    if not any(curves.values()):
        return set()
    driving = Driving(rig, BoneRoles(rig, puppet.bones.names))
    found = {obj for obj in others if any(driving.moves(curve, faces=False) for curve in curves[obj])}
    needs = {obj: set(needs_of(obj, others)) - {obj.parent} for obj in others}
    while more := {obj for obj in others if obj not in found and needs[obj] & found}:
        found |= more
    return found


def _may_differ(obj: bpy.types.Object, rig: bpy.types.Object) -> bool:
    for link in ancestry(obj):
        if link == rig:
            break
        if active_constraints(link) or link.parent_type not in ("OBJECT", "BONE") or (link != obj and link.pose):
            return True
    stack = [each for each in obj.modifiers if each.show_render and each.type not in SIMULATIONS]
    skins = [each for each in skinning(obj, rig) if each.show_render]
    after = stack[stack.index(skins[0]) + 1 :] if skins else []
    if any(each.type == "MIRROR" for each in after):  # posed, one side would ape the other, which nobody means
        return False
    if after or (skins and skins[0].vertex_group):
        return True
    return any(each.type in ("NODES", "WAVE") or links_in(each) for each in stack if each not in skins)


def _differing(
    stage: TempScene, puppet: SourceRig, parts: dict[bpy.types.Object, SourceMesh]
) -> Iterator[bpy.types.Object]:
    """Bends every bone, and compares each object with what its frozen mesh would do."""
    stage.add([puppet.rig, *parts])
    rig, graph = stage.doubles[puppet.rig], stage.go_to(puppet.frame)
    rests, skins = {}, {}
    for obj, part in parts.items():
        mesh, matrix = stage.freeze(obj, graph)
        rests[obj] = transform(matrix, points_of(mesh))
        if part.bone is None and not part.is_bound:
            skin = skins[obj] = bpy.data.objects.new("Skin", mesh)
            stage.scrap.append(skin)
            stage.scene.collection.objects.link(skin)
            skin.matrix_world = Matrix(matrix.tolist())
            modifier = skin.modifiers.new("Armature", "ARMATURE")
            modifier.object, modifier.use_deform_preserve_volume = rig, part.keeps_volume
    for curve in drivers_of(rig):
        curve.mute = True
    for bone, axis in zip(rig.pose.bones, np.random.default_rng(0).normal(size=(len(rig.pose.bones), 3))):
        bone.matrix_basis = Matrix.Rotation(_TRIAL_TURN, 4, axis.tolist())
        for constraint in bone.constraints:
            constraint.enabled = False
    for obj, double in stage.doubles.items():
        if obj.type == "ARMATURE":
            double.data.pose_position = "POSE" if double == rig else obj.data.pose_position
    graph = stage.go_to(puppet.frame + _TRIAL_FRAMES)
    posed = rig.evaluated_get(graph)
    place = matrix_of(posed, 1)
    size = np.ptp(np.concatenate([part.points for part in puppet.parts]), axis=0).max() / puppet.stage.to_metres[0, 0]
    for obj, expected in rests.items():
        if obj in skins:
            expected = _surface(skins[obj].evaluated_get(graph))
        elif held := holding_bone(obj, puppet.rig):
            bone = posed.pose.bones[held]
            turn = np.array(bone.matrix @ bone.bone.matrix_local.inverted())
            expected = transform(place @ turn @ np.linalg.inv(place), expected)
        evaluated = stage.doubles[obj].evaluated_get(graph)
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
