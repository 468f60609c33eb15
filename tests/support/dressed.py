"""A person of boxes, things to dress it in, and comparing a baked agent with its source in the same pose."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from tests.support.bakes import agents, bake
from tests.support.little_rig import add_object

BONES = {  # head, tail, parent, half width
    "hips": ((0, 0, 0.95), (0, 0, 1.1), None, 0.13),
    "spine": ((0, 0, 1.1), (0, 0, 1.48), "hips", 0.12),
    "neck": ((0, 0, 1.48), (0, 0, 1.56), "spine", 0.04),
    "head": ((0, 0, 1.56), (0, 0, 1.78), "neck", 0.09),
}
for _s, _x in (("L", 1), ("R", -1)):
    BONES |= {
        f"arm.{_s}": ((0.18 * _x, 0, 1.44), (0.46 * _x, 0.01, 1.44), "spine", 0.04),
        f"forearm.{_s}": ((0.46 * _x, 0.01, 1.44), (0.72 * _x, 0, 1.44), f"arm.{_s}", 0.035),
        f"hand.{_s}": ((0.72 * _x, 0, 1.44), (0.88 * _x, 0, 1.44), f"forearm.{_s}", 0.03),
        f"thigh.{_s}": ((0.1 * _x, 0, 0.92), (0.1 * _x, -0.01, 0.5), "hips", 0.065),
        f"shin.{_s}": ((0.1 * _x, -0.01, 0.5), (0.1 * _x, 0, 0.08), f"thigh.{_s}", 0.045),
        f"foot.{_s}": ((0.1 * _x, 0, 0.08), (0.1 * _x, -0.18, 0.02), f"shin.{_s}", 0.04),
    }
LEGS = [name for name in BONES if name.startswith(("thigh", "shin"))]
_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def _box(bone, grown):
    head, tail, _, width = BONES[bone]
    pad = np.where(np.arange(3) == np.abs(np.subtract(tail, head)).argmax(), -0.01, width) + grown
    low, high = np.minimum(head, tail) - pad, np.maximum(head, tail) + pad
    low[2] = max(low[2], -grown)
    return [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]


def boxes(name, bones, grown=0.0, skinned=False):
    """A box round each bone, as a child of the rig."""
    rig = bpy.data.objects["Rig"]
    obj = add_object(name, bpy.data.meshes.new(name), rig)
    faces = [[8 * n + corner for corner in side] for n in range(len(bones)) for side in _SIDES]
    obj.data.from_pydata([point for bone in bones for point in _box(bone, grown)], [], faces)
    if skinned:
        for n, bone in enumerate(bones):
            obj.vertex_groups.new(name=bone).add(range(8 * n, 8 * n + 8), 1, "REPLACE")
        obj.modifiers.new("Armature", "ARMATURE").object = rig
    return obj


def add_bones(rig, bones, deform=False):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (head, tail, parent, *_) in bones.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, bone.use_deform = head, tail, rig.data.edit_bones.get(parent or ""), deform
    bpy.ops.object.mode_set(mode="OBJECT")


def person():
    """In a new file: `Rig`, and its skinned `Body`, whose crown alone lies inside the UV square."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    add_bones(rig, BONES, deform=True)
    body = boxes("Body", list(BONES), skinned=True)
    uv, crown = body.data.uv_layers.new(name="UVMap"), max(body.data.polygons, key=lambda face: face.center.z)
    for loop in body.data.loops:
        point = body.data.vertices[loop.vertex_index].co
        uv.data[loop.index].uv = point.xy * 5 + Vector((0.5, 0.5)) if loop.index in crown.loop_indices else (2, 2)
    return rig, body


def on_bone(obj, bone):
    """Where it is."""
    rig = bpy.data.objects["Rig"]
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", bone
    own = rig.data.bones[bone]
    obj.matrix_parent_inverse = (own.matrix_local @ Matrix.Translation((0, own.length, 0))).inverted()
    return obj


def node_modifier(obj, kind):
    """Of one node, which is returned."""
    tree = bpy.data.node_groups.new(kind, "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    first, node, last = map(tree.nodes.new, ("NodeGroupInput", kind, "NodeGroupOutput"))
    tree.links.new(first.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], last.inputs[0])
    obj.modifiers.new(kind, "NODES").node_group = tree
    return node


def curves(name, surface=None):
    """Strands on the crown, which follow the surface if there is one."""
    hair = add_object(name, bpy.data.hair_curves.new(name), surface)
    roots = np.random.default_rng(1).uniform(-0.08, 0.08, (30, 2))
    hair.data.add_curves([3] * len(roots))
    points = [(x * (1 + k), y * (1 + k), 1.77 + 0.1 * k) for x, y in roots for k in range(3)]
    hair.data.attributes["position"].data.foreach_set("vector", np.ravel(points))
    hair.data.materials.append(bpy.data.materials.new("Blond"))
    if surface:
        where = hair.data.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE")
        where.data.foreach_set("vector", (0.5 + 5 * roots).ravel())
        hair.data.surface, hair.data.surface_uv_map, surface.add_rest_position_attribute = surface, "UVMap", True
        node_modifier(hair, "GeometryNodeDeformCurvesOnSurface")
    return hair


def bind(obj, kind, target):
    modifier = obj.modifiers.new(kind, kind)
    setattr(modifier, "target" if kind == "SURFACE_DEFORM" else "object", target)
    if kind == "MESH_DEFORM":
        modifier.precision = 4
    with bpy.context.temp_override(object=obj):
        (bpy.ops.object.surfacedeform_bind if kind == "SURFACE_DEFORM" else bpy.ops.object.meshdeform_bind)(
            modifier=kind
        )
    bpy.context.view_layer.update()
    assert modifier.is_bound


def shape_key(obj, name, vertex=0):
    """It moves one vertex by 0.1."""
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name=name, from_mix=False)
    key.data[vertex].co.y -= 0.1
    key.value = 0
    return key


def drive(owner, path, expression, **variables):
    """Each variable is its type, and the settings of each of its targets, which are on the rig unless they say."""
    driver = owner.driver_add(path).driver
    driver.expression = expression
    for name, (kind, *targets) in variables.items():
        variable = driver.variables.new()
        variable.name, variable.type = name, kind
        for target, settings in zip(variable.targets, targets):
            for setting, value in ({"id_type": "OBJECT", "id": bpy.data.objects.get("Rig")} | settings).items():
                if getattr(target, setting) != value:
                    setattr(target, setting, value)
    return driver


def write_shot(folder, character="file: person.blend", group="", top=""):
    """Saves the open file as person.blend."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "person.blend"), copy=True)
    shot = folder / "shot.yaml"
    shot.write_text(
        f"version: 1\nframes: [1, 20]\n{top}\ncharacters:\n  person: {{{character}}}\n"
        "places:\n  start: {at: [4, 3, 0], radius: 1}\n  end: {at: [12, 5, 0], radius: 1}\n"
        f"groups:\n  - {{name: people, count: 2, character: person, spawn: start, {group or 'goal: end'}}}\n"
    )
    return shot


def geometry(obj):
    """Its vertices, the points of its curves and those of its particle hair, in the world."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local = [each.vector for each in evaluated.data.attributes["position"].data]
    points = [evaluated.matrix_world @ each for each in local]
    for system in evaluated.particle_systems:
        strands = range(len(system.particles) + len(system.child_particles))
        points += [system.co_hair(evaluated, particle_no=strand, step=step) for strand in strands for step in (0, 2, 4)]
    return np.array(points)


def shown_parts(agent):
    return {obj.name.removeprefix(f"{agent.name} "): obj for obj in agent.children_recursive if not obj.hide_render}


def _poses():
    """Of each agent: every bone's turn and move from rest, its joints in the world, and its parts' geometry."""
    bpy.context.scene.frame_set(17)
    for agent in agents():
        bones = agent.pose.bones
        pose = {bone.name: (bone.rotation_quaternion.normalized(), bone.location / bone.bone.length) for bone in bones}
        joints = {bone.name: np.array(agent.matrix_world @ bone.head) for bone in bones}
        yield pose, joints, {name: geometry(obj) for name, obj in shown_parts(agent).items()}


def gaps_from_source(source, workers=None):
    """By part: how far the open bake's agents are from the source file in their poses, on a person of 1.8 m.

    `workers` names the bones by which to pose those that follow constraints.
    """
    gaps = {}
    for pose, joints, parts in list(_poses()):
        bpy.ops.wm.open_mainfile(filepath=str(source))
        rig = bpy.data.objects["Rig"]
        for name, (turn, move) in pose.items():
            bone = rig.pose.bones[(workers or {}).get(name, name)]
            bone.matrix_basis = Matrix.LocRotScale(move * bone.bone.length, turn, bone.scale)
        bpy.context.view_layer.update()
        own = np.array([(*(rig.matrix_world @ rig.pose.bones[name].head), 1) for name in joints])
        baked = np.array(list(joints.values()))
        fit = np.linalg.lstsq(own, baked, rcond=None)[0]
        assert np.ptp(np.linalg.svd(fit[:3], compute_uv=False)) < 1e-2 * np.linalg.norm(fit[:3])
        metre = np.linalg.norm(joints["shin.L"] - joints["foot.L"]) / 0.42
        for name, points in parts.items():
            expected = geometry(bpy.data.objects[name]) @ fit[:3] + fit[3]
            assert expected.shape == points.shape, name
            gaps[name] = max(gaps.get(name, 0), np.linalg.norm(points - expected, axis=1).max() / metre)
    return gaps


def baked_gaps(folder, workers=None, **shot):
    bake(write_shot(folder, **shot))
    return gaps_from_source(folder / "person.blend", workers)
