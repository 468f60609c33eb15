import bpy
import numpy as np
import pytest

from tests.support.blender.staging import add_box, add_faces, add_object, add_strip, key, new_scene, read
from vh_addon.base.errors import InputError
from vh_addon.shot.places import GroundLabel, Line, Marks, Surface
from vh_addon.shot.things import Thing


@pytest.fixture(autouse=True)
def scene():
    return new_scene()


def labels_of(soup, name):
    return soup.labels[np.array(soup.names)[soup.owners] == name].tolist()


def shapes(*places):
    return read(ground=(GroundLabel("places", places=places),))


def test_later_labels_win_and_broken_triangles_keep_them_in_step():
    strip = add_strip("Street")
    for name in ("Grass", "Road"):
        strip.data.materials.append(bpy.data.materials.new(name))
    strip.data.polygons.foreach_set("material_index", [0, 1, 1, 0])
    strip.data.attributes.new("zebra", "BOOLEAN", "FACE").data[2].value = True
    strip.data.vertices[0].co.x = strip.data.vertices[1].co.x = np.nan
    add_box("Kerb", parent=add_object("Pavement"))
    ground = (
        GroundLabel("road", ("road",)),
        GroundLabel("crossing", attributes=("Zebra",)),
        GroundLabel("path", objects=("pavement",)),
    )
    soup = read(ground=ground)
    assert len(soup.labels) == len(soup.corners)
    assert labels_of(soup, "Street") == [0, 0, 1, 1, -1, -1]
    assert labels_of(soup, "Kerb") == [2] * 12 and labels_of(soup, "Floor") == [-1, -1]


@pytest.mark.parametrize("domain", ["POINT", "EDGE", "FACE", "CORNER", "group", "colour"])
def test_anything_painted_labels_whole_faces(domain):
    strip = add_strip("Strip")
    mesh = strip.data
    if domain == "group":
        strip.vertex_groups.new(name="mud").add([0, 1, 2, 3], 1, "REPLACE")
    elif domain == "colour":
        for n, item in enumerate(mesh.attributes.new("mud", "BYTE_COLOR", "CORNER").data):
            item.color = (n < 4, 0, 0, 1)
    else:
        chosen = {"FACE": [0], "EDGE": [loop.edge_index for loop in mesh.loops[:4]]}.get(domain, range(4))
        values = mesh.attributes.new("mud", "FLOAT", domain).data
        for index in chosen:
            values[index].value = 1
    assert labels_of(read(ground=(GroundLabel("mud", attributes=("mud",)),)), "Strip") == [0, 0] + [-1] * 6


def test_instances_carry_their_labels():
    tile, tiles = add_strip("Tile", 1), bpy.data.collections.new("Tiles")
    tile.data.materials.append(bpy.data.materials.new("Slate"))
    tile.users_collection[0].objects.unlink(tile)
    tiles.objects.link(tile)
    for name in ("A", "B"):
        holder = add_object(name)
        holder.instance_type, holder.instance_collection = "COLLECTION", tiles
    soup = read(ground=(GroundLabel("slate", ("Slate",)), GroundLabel("b", objects=("B",))))
    assert (labels_of(soup, "A"), labels_of(soup, "B")) == ([0, 0], [1, 1])


@pytest.mark.parametrize("add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"])
def test_a_bevelled_curve_gives_its_centre_line_in_metres(scene, add):
    getattr(bpy.ops.curve, add)(radius=300, location=(100, 0, 0))
    ring, scene.unit_settings.scale_length = bpy.context.object, 0.01
    ring.data.bevel_depth = 50
    soup = shapes(Line("ring", object=ring.name.upper()))
    points, loop = soup.scenery.curves["ring"]
    radii = np.linalg.norm(points - (1, 0, 0), axis=1)
    assert loop and np.ptp(radii) < 0.1 and 2.4 < radii.mean() < 3.01
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() < 0.5
    assert soup.names == ("Floor",) and ring.data.bevel_depth == 50 and len(bpy.data.curves) == 1


def test_guides_are_read_wherever_they_are_hidden(scene):
    chain = add_faces("Chain", [(0, 0, 0), (2, 0, 0), (1, 1, 0)], edges=[(2, 1), (0, 2)])
    chain.hide_viewport, chain.parent = True, add_object("Holder")
    chain.parent.location.z = 1
    lawn, aside = add_strip("Lawn", 1), bpy.data.collections.new("Guides")
    lawn.vertex_groups.new(name="Dense").add([2, 3], 0.5, "REPLACE")
    scene.collection.children.link(aside)
    scene.collection.objects.unlink(lawn)
    aside.objects.link(lawn)
    bpy.context.view_layer.layer_collection.children["Guides"].exclude = True
    places = Line("a", object="Chain"), Marks("b", object="Chain"), Surface("c", "Lawn", "dense"), Surface("d", "Lawn")
    soup = shapes(*places)
    assert soup.scenery.curves["a"].points.tolist() == [[0, 0, 1], [1, 1, 1], [2, 0, 1]]
    assert not soup.scenery.curves["a"].loop and len(soup.scenery.vertices["b"]) == 3
    corners, weights = soup.scenery.patches["c"]
    assert weights == pytest.approx(corners[..., 0] / 2) and (soup.scenery.patches["d"].weights == 1).all()
    assert "Lawn" not in soup.names and chain.hide_viewport and lawn.users_collection == (aside,)


def test_every_mistake_is_in_one_error_and_the_scene_is_as_found(scene):
    add_box("Gate"), add_box("GATE").hide_set(True), add_object("Lamp")
    bpy.data.materials.new("Grass")
    scene.frame_set(17)
    places = Line("a", object="Gate", origin="s:3"), Marks("b", object="Lamp", origin="s:4")
    with pytest.raises(InputError) as caught:
        read(
            ground=(GroundLabel("x", ("Gras",), ("mud",), ("Flor",), places, origin="s:1"),),
            things=(Thing("t", "gate", origin="s:2"), Thing("u", "GATE")),
            watched=[("Lamp", "locaton", "s:5"), ("Lamp", "location", "s:6"), ("Lump", "hide_render", "s:7")],
        )
    assert len(caught.value.mistakes) == 9
    for part in ("s:1: the scene has no material 'Gras'. Did you mean 'Grass'?", "'Floor'?", "'GATE' or 'Gate'"):
        assert part in str(caught.value)
    assert scene.frame_current == 17 and bpy.data.objects["GATE"].hide_get()


def test_watched_properties_markers_and_the_camera(scene):
    signal = add_object("Signal", bpy.data.lights.new("Bulb", "POINT"))
    key(signal, '["green"]', {1: 0.0, 25: 1.0})
    key(signal.data, "energy", {1: 0, 25: 10})
    key(signal, "hide_render", {1: False, 25: True})
    signal.driver_add("location", 2).driver.expression = "(frame - 1) / 12"
    key(paint := bpy.data.materials.new("Paint"), "roughness", {1: 0, 25: 0.5})
    bpy.data.objects["Floor"].data.materials.append(paint)
    key(scene, '["alarm"]', {1: 0.0, 25: 3.0})
    scene.timeline_markers.new("Go", frame=30)
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler.x = 1.2
    ends = {"green": 1, '["green"]': 1, "data.energy": 10, "hide_render": 1, "location.z": 2, "location[2]": 2}
    ends = {("signal", path): end for path, end in ends.items()}
    ends |= {("Paint", "roughness"): 0.5, ("Bulb", "energy"): 10, ("scene", "alarm"): 3}
    scenery = read([(*pair, "s:1") for pair in ends]).scenery
    for pair, end in ends.items():
        assert np.interp([0, 1], *scenery.properties[pair]) == pytest.approx([0, end]), pair
    assert scenery.markers == {"Go": 30} and not scenery.tracks
    assert not scenery.camera.solid and scenery.camera.yaws == pytest.approx(np.pi / 2)
