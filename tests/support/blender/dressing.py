"""Materials, plants and the ways that artists scatter them, for sets built in the open file."""

import json

import bpy
import numpy as np
from mathutils import Matrix

from tests.support.blender.staging import add_box, add_faces
from tests.support.little_rig import add_object
from tests.support.shots import read_paths, read_rows, vh, write_shot

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2


def add_plane(name, size, at=(0, 0, 0)):
    return add_faces(name, (SQUARE * (*size, 1) + at).tolist(), [(0, 1, 2, 3)])


def node(tree, kind, *feeds, **values):
    """`feeds` go to its first inputs. Each, like each of `values`, is a socket or a value. Returns its first output."""
    made = tree.nodes.new(f"ShaderNode{kind}" if tree.type == "SHADER" else f"GeometryNode{kind}")
    for name, value in (*enumerate(feeds), *((name.replace("_", " "), value) for name, value in values.items())):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[name])
        else:
            made.inputs[name].default_value = value
    return made.outputs[0]


def material(name="Look", surface=None, volume=None):
    """Each of the two is a function from the tree to a socket."""
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    made.node_tree.nodes.clear()
    output = made.node_tree.nodes.new("ShaderNodeOutputMaterial")
    for socket, build in zip(output.inputs, (surface, volume)):
        if build:
            made.node_tree.links.new(build(made.node_tree), socket)
    return made


def principled(name="Look", **values):
    return material(name, lambda tree: node(tree, "BsdfPrincipled", **values))


def fog(name="Look"):
    return material(name, volume=lambda tree: node(tree, "VolumePrincipled"))


def water(name="Look"):
    return principled(name, Transmission_Weight=1, IOR=1.33)


def picture(tree, alphas):
    texture = node(tree, "TexImage").node
    texture.image = bpy.data.images.new("Picture", len(alphas), 1, alpha=True)
    texture.image.pixels = [part for alpha in alphas for part in (1, 1, 1, alpha)]
    return texture.outputs["Alpha"]


def cut_out():
    return material("Look", lambda tree: node(tree, "BsdfPrincipled", Alpha=picture(tree, [0, 1])))


def wearing(obj, *materials):
    for each in materials:
        obj.data.materials.append(each)
    return obj


# A shape is a list of faces, each an array of its corners.


def add_shape(name, shape):
    ends = np.cumsum([len(face) for face in shape])
    faces = [list(range(end - len(face), end)) for end, face in zip(ends, shape)]
    return add_faces(name, np.concatenate(shape).tolist(), faces)


def moved(shape, at=(0, 0, 0), turn=0.0, scale=1.0, tilt=0.0):
    (c, s), (a, b) = ((np.cos(angle), np.sin(angle)) for angle in (turn, tilt))
    matrix = np.array([(c, -s, 0), (s, c, 0), (0, 0, 1)]) @ [(1, 0, 0), (0, a, -b), (0, b, a)]
    return [face * scale @ matrix.T + at for face in shape]


def rod(radius, height, sides=4):
    turns = 2 * np.pi * (np.arange(sides) + 0.5) / sides
    low = np.column_stack([radius * np.cos(turns), radius * np.sin(turns), np.zeros(sides)])
    high = np.add(low, (0, 0, height))
    return [low[::-1], high, *(np.array([low[n - 1], low[n], high[n], high[n - 1]]) for n in range(sides))]


def panel(width, height):
    return [np.array([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 0, 1), (-0.5, 0, 1)]) * (width, 1, height)]


def tuft(height=0.45, width=0.008, blades=8):
    blade = [np.array([(-width / 2, 0, 0), (width / 2, 0, 0), (0, 0.4 * height, height)])]
    return [face for n in range(blades) for face in moved(blade, turn=2.4 * n, scale=1 - 0.05 * n)]


def flower(height=0.6):
    petal = [np.array([(0, 0.005, 0), (0.015, 0.03, 0.01), (0, 0.06, 0.01), (-0.015, 0.03, 0.01)])]
    return rod(0.003, height, 5) + [face for n in range(6) for face in moved(petal, (0, 0, height), n)]


def wheat():
    return rod(0.005, 0.9) + moved(rod(0.012, 0.1, 6), (0, 0, 0.9))


def crossed_cards(height=0.6):
    return panel(0.6, height) + moved(panel(0.6, height), turn=np.pi / 2)


def leaf(size=0.1):
    return [np.array([(0, -0.5, 0), (0.3, 0, 0), (0, 0.5, 0), (-0.3, 0, 0)]) * size]


def strewn(shape, density, size=(3, 8), seed=0, height=0.0, tilt=0.0, vary=0.2):
    random = np.random.default_rng(seed)
    spots = random.uniform((-0.5, -0.5, 0), (0.5, 0.5, 1), (round(density * size[0] * size[1]), 3)) * (*size, height)
    draws = random.uniform((0, 1 - vary, -tilt), (2 * np.pi, 1, tilt), (len(spots), 3))
    return [face for spot, draw in zip(spots, draws) for face in moved(shape, spot, *draw)]


def row(shape, spacing, length=8.0):
    """Along Y."""
    spots = np.arange(-length / 2, length / 2 + 1e-6, spacing)
    return [face for y in spots for face in moved(shape, (0, y, 0), np.pi / 2)]


def unlinked(obj):
    bpy.context.scene.collection.objects.unlink(obj)
    return obj


def scatter_by_nodes(lawn, plant, density, realise=False, keep=False):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    faces = tree.nodes.new("NodeGroupInput").outputs[0]
    shape = node(tree, "ObjectInfo", plant, True).node.outputs["Geometry"]
    plants = node(
        tree, "InstanceOnPoints", node(tree, "DistributePointsOnFaces", faces, Density=density), Instance=shape
    )
    plants = node(tree, "RealizeInstances", plants) if realise else plants
    if keep:
        plants = node(tree, "JoinGeometry", plants)
        tree.links.new(faces, plants.node.inputs[0])
    tree.links.new(plants, tree.nodes.new("NodeGroupOutput").inputs[0])
    lawn.modifiers.new("Scatter", "NODES").node_group = tree
    return lawn


def scatter_by_particles(lawn, plant, count, kind="HAIR"):
    settings = lawn.modifiers.new("Scatter", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = kind, count, "OBJECT", plant
    settings.particle_size, settings.hair_length = 1, 1
    plant.data.transform(Matrix.Rotation(-np.pi / 2, 4, "X"))  # hair grows along Y
    return settings


def add_instance(name, *objects, at=(0, 0, 0)):
    """Of a new collection, or of the one that the first object is in if that is in no scene."""
    if objects[0].name in bpy.context.scene.objects:
        collection = bpy.data.collections.new(f"{name} kit")
        for obj in objects:
            collection.objects.link(unlinked(obj))
    empty = add_object(name)
    empty.instance_type, empty.instance_collection, empty.location = "COLLECTION", objects[0].users_collection[0], at
    return empty


def add_river(depth=2.0):
    """Two banks, a bed, and a bridge from y = 2 to 4, in place of the floor. The water is still to come."""
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    for name, x in (("West", -4), ("East", 4)):
        add_box(name, (5, 10, 2.5), (x, 0, -2.5))
    if depth:
        add_box("Bed", (3, 10, 0.2), (0, 0, -depth - 0.2))
    add_box("Bridge", (4, 2, 0.15), (0, 3, -0.1))


def simulate(folder, capsys, scene="set.blend", spawn=(-4, 0, 0, 1), goal=(4, 0, 0, 1), count=3, **keys):
    """Runs the open scene with `vh`. Gives the paths and the report, if all are there throughout, and the messages."""
    save = {
        "blend": bpy.ops.wm.save_as_mainfile,
        "obj": bpy.ops.wm.obj_export,
        "glb": bpy.ops.export_scene.gltf,
        "fbx": bpy.ops.export_scene.fbx,
    }
    save[scene.rpartition(".")[2]](filepath=str(folder / scene))
    shot = write_shot(folder, spawn, goal, count, scene=scene, **{"frames": [1, 160], "fps": 10, **keys})
    capsys.readouterr()
    status = vh("simulate", shot, "--trajectories", folder / "paths.csv", "--report", folder / "report.json")
    said = capsys.readouterr().err
    if status or len(read_rows(folder / "paths.csv")) < count * keys.get("frames", [1, 160])[1]:
        return None, None, said
    return read_paths(folder / "paths.csv"), json.loads((folder / "report.json").read_text()), said


def triangles_by_name(soup):
    counts = {}
    for name, count in zip(soup.names, np.bincount(soup.owners, minlength=len(soup.names)).tolist()):
        counts[name] = counts.get(name, 0) + count
    return {name: count for name, count in counts.items() if count}
