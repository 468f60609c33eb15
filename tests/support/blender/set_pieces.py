"""One of each kind of thing that a set can hold. Each function adds its own under `name`, and returns how to change it,
which must work after the file has been opened again."""

import bpy
import numpy as np

from tests.support.blender.staging import add_box, add_object, add_strip, key

PIECES = {}


def piece(make):
    PIECES[make.__name__] = make
    return make


def named(name):
    return bpy.data.objects[name]


def setting(name, path, value):
    def change():
        owner, _, last = path.rpartition(".")
        setattr(named(name).path_resolve(owner) if owner else named(name), last, value)

    return change


def operated(name, operator, **options):
    operator(**options)
    bpy.context.object.name = name
    return bpy.context.object


def new_tree(name, kind):
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, node, last = map(tree.nodes.new, ("NodeGroupInput", kind, "NodeGroupOutput"))
    return tree, first, node, last


def moving_tree(name, inner=None):
    tree, first, node, last = new_tree(name, "GeometryNodeGroup" if inner else "GeometryNodeTransform")
    node.name = "Move"
    if inner:
        node.node_tree = inner
    tree.links.new(first.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], last.inputs[0])
    return tree


@piece
def nested_nodes(name):
    add_box(name).modifiers.new("Nodes", "NODES").node_group = moving_tree(name, moving_tree("Inner"))
    return lambda: setattr(
        bpy.data.node_groups["Inner"].nodes["Move"].inputs["Translation"], "default_value", (0, 0, 1)
    )


@piece
def shape_key(name):
    box = add_box(name)
    box.shape_key_add()
    box.shape_key_add(name="Shut").data[0].co.z = 3
    return setting(name, 'data.shape_keys.key_blocks["Shut"].value', 0.5)


@piece
def keyed_shape_key(name):
    shape_key(name)
    return lambda: key(named(name).data.shape_keys.key_blocks["Shut"], "value", {1: 0.7, 9: 0.2})


@piece
def pose(name):
    rig, leaf = operated(name, bpy.ops.object.armature_add), add_box("Leaf")
    leaf.parent, leaf.parent_type, leaf.parent_bone = rig, "BONE", "Bone"
    return setting(name, "pose.bones[0].location", (1, 0, 0))


@piece
def bone_constraint(name):
    operated(name, bpy.ops.object.armature_add)
    return lambda: named(name).pose.bones[0].constraints.new("LIMIT_LOCATION")


@piece
def particles(name):
    settings = add_strip(name).modifiers.new("Scatter", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 3, "OBJECT", add_box("Rock")
    return setting(name, "particle_systems[0].settings.count", 5)


@piece
def texture(name):
    add_box(name).modifiers.new("Bumps", "DISPLACE").texture = bpy.data.textures.new(name, "BLEND")
    return setting(name, "modifiers[0].texture.intensity", 2)


@piece
def swinging_door(name):
    key(add_box(name), "rotation_euler", {1: (0, 0, 0), 20: (0, 0, 1)})
    return setting(name, "delta_location", (1, 0, 0))


@piece
def swinging_door_s_size(name):
    swinging_door(name)
    return setting(name, "scale", (2, 1, 1))


@piece
def driver(name):
    bpy.context.scene["height"] = 2.0
    curve = add_box(name).driver_add("scale", 2)
    target = curve.driver.variables.new().targets[0]
    target.id_type = "SCENE"
    target.id, target.data_path, curve.driver.expression = bpy.context.scene, '["height"]', "var"
    return lambda: setattr(named(name).animation_data.drivers[0].driver, "expression", "var * 2")


@piece
def sculpt(name):
    """No setting of the mesh shows it."""
    add_box(name).modifiers.new("Levels", "MULTIRES")

    def subdivide(mode):
        with bpy.context.temp_override(object=named(name)):
            named(name).modifiers[0].levels = named(name).modifiers[0].sculpt_levels = 0
            bpy.ops.object.multires_higher_levels_delete(modifier="Levels")
            bpy.ops.object.multires_subdivide(modifier="Levels", mode=mode)

    subdivide("CATMULL_CLARK")
    return lambda: subdivide("LINEAR")


@piece
def text(name):
    operated(name, bpy.ops.object.text_add)
    return setting(name, "data.body", "Way out")


@piece
def curve(name):
    operated(name, bpy.ops.curve.primitive_bezier_curve_add).data.bevel_depth = 0.1
    return setting(name, "data.splines[0].bezier_points[0].radius", 3)


@piece
def surface(name):
    operated(name, bpy.ops.surface.primitive_nurbs_surface_surface_add)
    return setting(name, "data.splines[0].points[5].co", (0, 0, 3, 1))


@piece
def metaball(name):
    operated(name, bpy.ops.object.metaball_add)
    return setting(name, "data.elements[0].radius", 1)


@piece
def lattice(name):
    add_box("Bent").modifiers.new("Bend", "LATTICE").object = add_object(name, bpy.data.lattices.new(name))
    return setting(name, "data.points[0].co_deform", (-1, -1, -1))


@piece
def hair(name):
    add_object(name, bpy.data.hair_curves.new(name)).data.add_curves([6, 6])
    return setting(name, "data.points[3].position", (0, 0, 1))


@piece
def volume(name):
    add_object(name, bpy.data.volumes.new(name))
    return setting(name, "data.render.step_size", 0.5)


@piece
def grease_pencil(name):
    operated(name, bpy.ops.object.grease_pencil_add, type="STROKE")
    return setting(name, 'data.layers["Lines"].frames[0].drawing.attributes["position"].data[2].vector', (0, 0, 2))


@piece
def light(name):
    add_object(name, bpy.data.lights.new(name, "SPOT")).data.use_nodes = True
    return setting(name, "data.energy", 7)


@piece
def camera(name):
    key(add_object(name, bpy.data.cameras.new(name)).data, "lens", {1: 20, 30: 80})
    return setting(name, "data.dof.aperture_fstop", 8)


@piece
def force_field(name):
    operated(name, bpy.ops.object.effector_add, type="WIND")
    return setting(name, "field.strength", 4)


@piece
def instance(name):
    kit, empty = bpy.data.collections.new("Kit"), add_object(name, None)
    kit.objects.link(part := add_box("Part"))
    bpy.context.scene.collection.objects.unlink(part)
    empty.instance_type, empty.instance_collection = "COLLECTION", kit
    return setting("Part", "location", (0, 0, 2))


@piece
def rigid_body(name):
    operated(name, bpy.ops.mesh.primitive_cube_add)
    bpy.ops.rigidbody.object_add()
    return setting(name, "rigid_body.linear_damping", 0.9)


def add_pieces():
    """Side by side, out of the crowd's way. Returns how to change each."""
    changes = {}
    for number, (name, make) in enumerate(PIECES.items()):
        before = set(bpy.data.objects)
        changes[name] = make(name)
        for obj in set(bpy.data.objects) - before:
            obj.delta_location = (0, 0, 0) if obj.parent else (number - 12, 12, 0)
    return changes


def what_shows():
    """By object, on the tenth frame: its kind, where each of its meshes is, and some other settings."""
    for frame in range(1, 11):
        bpy.context.scene.frame_set(frame)
    found = {obj.name: [obj.type] for obj in bpy.context.scene.objects if "vh_bake" not in obj}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        name, obj = (each.parent or each.object).name, each.object
        if name in found and obj.type == "MESH" and obj.data.vertices:
            points = np.array([each.matrix_world @ vertex.co for vertex in obj.data.vertices])
            found[name].append((len(points), *np.round([*points.mean(axis=0), *points.std(axis=0)], 3).tolist()))
    for name, path in _SHAPELESS.items():
        if name in found:
            found[name].append(repr(named(name).path_resolve(path)))
    if "bone_constraint" in found:
        found["bone_constraint"] += named("bone_constraint").pose.bones[0].constraints.keys()
    return found


_SHAPELESS = {
    "hair": "data.points[3].position",
    "volume": "data.render.step_size",
    "grease_pencil": 'data.layers["Lines"].frames[0].drawing.attributes["position"].data[2].vector',
    "light": "data.energy",
    "camera": "data.dof.aperture_fstop",
    "force_field": "field.strength",
}
