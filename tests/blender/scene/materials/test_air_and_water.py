"""Fog, light and water are neither floor nor wall; glass is a wall that hides nothing; and what users leave out."""

import bpy
import numpy as np
import pytest

from tests.blender.viewport.test_preview import take
from tests.support.blender.dressing import (
    add_instance,
    add_plane,
    add_river,
    fog,
    material,
    node,
    picture,
    principled,
    scatter_by_nodes,
    simulate,
    triangles_by_name,
    unlinked,
    water,
    wearing,
)
from tests.support.blender.staging import add_box, key, read, tracks_of
from tests.support.little_rig import add_object
from tests.support.shots import read_paths, read_rows, vh
from vh_addon.base.progress import finish
from vh_addon.blender.scene.materials.name_hints import says_water
from vh_addon.blender.ui.operators.baking import bake_steps
from vh_addon.shot.things import Thing

pytestmark = pytest.mark.usefixtures("scene")


def solids(**more):
    return set(triangles_by_name(read(**more)))


def test_people_walk_on_the_ground_in_a_mist(tmp_path, capsys):
    wearing(add_box("Fog", (32, 32, 1.3), (0, 0, -0.5)), fog())
    paths, report, said = simulate(tmp_path, capsys)
    assert report["arrived"] == 3 and not paths[..., 2].any() and not report["problems"] and "Fog" not in said


def in_a_group(tree):
    """Its factor, which is given from outside, chooses transparency."""
    group = bpy.data.node_groups.new("Veil", "ShaderNodeTree")
    group.interface.new_socket("Amount", socket_type="NodeSocketFloat")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    amount = group.nodes.new("NodeGroupInput").outputs[0]
    mix = node(group, "MixShader", amount, node(group, "BsdfDiffuse"), node(group, "BsdfTransparent"))
    group.links.new(mix, group.nodes.new("NodeGroupOutput").inputs[0])
    outer, reroute = tree.nodes.new("ShaderNodeGroup"), tree.nodes.new("NodeReroute")
    outer.node_tree = group
    outer.inputs[0].default_value = 1
    tree.links.new(outer.outputs[0], reroute.inputs[0])
    return reroute.outputs[0]


def two_outputs(active):
    made = principled()
    second = made.node_tree.nodes.new("ShaderNodeOutputMaterial")
    made.node_tree.links.new(node(made.node_tree, "VolumeScatter"), second.inputs["Volume"])
    [each for each in made.node_tree.nodes if each.type == "OUTPUT_MATERIAL"][active].is_active_output = True
    return made


def veiled(factor, kind="Emission"):
    return material(
        "Look", lambda tree: node(tree, "MixShader", factor(tree), node(tree, "BsdfTransparent"), node(tree, kind))
    )


def thin_noise(tree):
    product = node(tree, "Math", node(tree, "TexNoise"), 0.3)
    product.node.operation = "MULTIPLY"
    return product


def fading_in():
    made = principled(Alpha=0)
    key(made.node_tree.nodes["Principled BSDF"].inputs["Alpha"], "default_value", {1: 0, 9: 1})
    return made


AIRS = {
    "volume": fog,
    "transparent round a volume": lambda: material("Look", in_a_group, lambda tree: node(tree, "VolumeScatter")),
    "transparent in a group": lambda: material("Look", in_a_group),
    "active output": lambda: two_outputs(1),
    "alpha 0": lambda: principled(Alpha=0),
    "light shaft": lambda: veiled(lambda tree: node(tree, "TexGradient")),
    "smoke card": lambda: veiled(lambda tree: picture(tree, [0, 0.2, 0.5, 0.7])),
    "mist card": lambda: veiled(thin_noise, "BsdfDiffuse"),
}
WALLS = {
    "none": (lambda: None, False),
    "idle output": (lambda: two_outputs(0), False),
    "screen": (lambda: material("Look", lambda tree: node(tree, "Emission")), False),
    "unlit, as glTF is imported": (lambda: veiled(lambda tree: node(tree, "LightPath")), False),
    "unlit netting": (lambda: veiled(lambda tree: picture(tree, [0, 1])), True),
    "glass": (lambda: principled(Transmission_Weight=1), True),
    "tinted": (lambda: material("Look", lambda t: node(t, "BsdfGlass"), lambda t: node(t, "VolumeAbsorption")), True),
    "thin glass": (lambda: veiled(lambda tree: node(tree, "Fresnel"), "BsdfAnisotropic"), True),
    "alpha glass": (lambda: principled(Alpha=0.1), True),
    "glowing pane": (lambda: principled(Alpha=0.85, Emission_Strength=2), True),
    "named glass": (lambda: principled("Glass", Alpha=0), True),
    "fading in": (fading_in, True),
}


@pytest.mark.parametrize("name", AIRS)
def test_air_is_no_part_of_the_set_whether_it_moves_or_not(name):
    before, look = read().digest, AIRS[name]()
    wearing(add_box("Still"), look)
    key(wearing(add_box("Drifting"), look), "location", {1: (0, 0, 0), 40: (5, 0, 0)})
    soup = read()
    assert soup.digest == before and not soup.scenery.tracks
    assert any("'Still'" in warning for warning in soup.scenery.warnings) == (
        "volume" not in name and "out" not in name
    )
    assert solids(things=(Thing("still", "Still", fixed=True),)) == {"Floor", "Still"}


@pytest.mark.parametrize("name", WALLS)
def test_glass_and_the_like_are_walls(name):
    wearing(add_box("Thing"), WALLS[name][0]())
    soup = read()
    assert triangles_by_name(soup) == {"Floor": 2, "Thing": 12} and not soup.scenery.warnings
    assert (soup.scenery.see_through is not None) == WALLS[name][1]


def test_each_face_has_the_material_that_its_slot_really_holds():
    lamp = wearing(add_box("Lamp"), principled(), fog())
    for face in lamp.data.polygons[:4]:
        face.material_index = 1
    twin = add_object("Twin", lamp.data)
    twin.material_slots[0].link, twin.material_slots[0].material = "OBJECT", fog()
    assert triangles_by_name(read()) == {"Floor": 2, "Lamp": 4}


def test_domains_skies_cutters_and_lights():
    add_box("Smoke", (5, 5, 5)).modifiers.new("Fluid", "FLUID").fluid_type = "DOMAIN"
    add_object("Cloud", bpy.data.volumes.new("Cloud"))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=200)
    wearing(bpy.context.object, glow := material("Look", lambda tree: node(tree, "Emission")))
    wearing(add_box("Soft box"), glow).visible_camera = False
    add_box("Fourth wall").visible_camera = False
    cutter = add_box("Opening", (1, 1, 2.2), (8, 0, 0))
    add_box("Wall", (0.2, 4, 3), (8, 0, 0)).modifiers.new("Door", "BOOLEAN").object = cutter
    cutter.display_type = "WIRE"
    assert solids() == {"Floor", "Fourth wall", "Wall"}
    assert ["'Opening', taken for a Boolean cutter" in each for each in read().scenery.warnings] == [True]


def test_a_headlamps_beam_does_not_lengthen_the_car():
    car = add_instance("Car", add_box("Body", (4, 2, 1.5)), wearing(add_box("Beam", (9, 2, 1), (6, 0, 0)), fog()))
    wearing(add_box("Exhaust", (3, 3, 3), (-4, 0, 0), car), fog())
    key(car, "location", {1: (0, 0, 0), 40: (9, 0, 0)})
    assert tracks_of(read())["Car"].sizes[0] == pytest.approx((4, 2, 1.5), abs=0.01)


def test_an_unseen_floor_is_kept_where_there_is_no_other():
    wearing(bpy.data.objects["Floor"], principled(Alpha=0))
    add_box("Crate")
    assert solids() == {"Floor", "Crate"} and not read().scenery.warnings


def assert_take_the_bridge(paths, report):
    assert report["arrived"] == 3 and not report["problems"]
    assert paths[np.abs(paths[..., 0]) < 1.4, 1].min() > 2 and paths[..., 2].min() > -0.01


@pytest.mark.parametrize(
    ("scene_file", "name", "look", "depth"),
    [
        ("set.blend", "Plane", water, 2),
        ("set.blend", "Plane", lambda: material("Look", lambda tree: node(tree, "BsdfGlass", IOR=1.333)), 0),
        ("set.obj", "SM_RiverWater_01", lambda: None, 0.3),
        ("set.glb", "Plane", lambda: principled("Wasser.001"), 0.34),
        ("set.fbx", "Canal", principled, 0.3),
    ],
)
def test_people_take_the_bridge(scene_file, name, look, depth, tmp_path, capsys):
    add_river(depth)
    wearing(add_plane(name, (13, 10), (0, 0, -0.15)), look())
    paths, report, said = simulate(tmp_path, capsys, scene_file)
    assert_take_the_bridge(paths, report)
    assert f"People keep out of '{name}', taken for water" in said


def test_nobody_is_spawned_in_water_or_under_it(tmp_path, capsys):
    add_river(0.3)
    wearing(add_box("Cube", (3, 10, 0.2), (0, 0, -0.3)), water())
    paths, *_ = simulate(tmp_path, capsys, spawn=(-2, -2, 0, 2.5), count=12, frames=[1, 2])
    assert paths[..., 0].max() < -1.5 and not paths[..., 2].any()


def test_a_flood_changes_the_set_so_that_takes_turn_stale():
    dry, flood = read().digest, wearing(add_plane("Plane", (4, 4), (0, 0, 0.5)), water())
    first = read().digest
    flood.location.x = 2
    assert len({dry, first, read().digest}) == 3


def test_a_tunnel_under_a_river_is_dry(tmp_path, capsys):
    add_box("Bed", (3, 30, 0.2), (0, 0, 3))
    wearing(add_plane("Plane", (3, 30), (0, 0, 4)), water())
    assert simulate(tmp_path, capsys)[1]["arrived"] == 3


def test_an_ocean_is_no_floor_and_no_obstacle():
    ocean = add_plane("Plane", (2, 2)).modifiers.new("Waves", "OCEAN")
    ocean.viewport_resolution, ocean.spatial_size = 3, 8
    key(ocean, "time", {1: 1, 40: 3})
    soup = read()
    assert set(soup.names) == {"Floor"} and [each.name for each in soup.waters] == ["Plane"] and not soup.scenery.tracks


@pytest.mark.parametrize(("name", "size"), [("Plane", (3, 5)), ("Wet film", (30, 30))])
def test_a_puddle_is_walked_through(name, size, tmp_path, capsys):
    wearing(add_plane(name, size, (0, 0, 0.03)), water())
    paths, report, said = simulate(tmp_path, capsys)
    assert report["arrived"] == 3 and np.abs(paths[..., 1]).max() < 1.5 and not paths[..., 2].any() and name not in said


@pytest.mark.parametrize(
    ("name", "look"),
    [
        ("Water tower", principled),
        ("Waterfront", lambda: principled("waterfront")),
        ("Walkway", lambda: principled("Glass", Transmission_Weight=1, IOR=1.33)),
        ("Plane", lambda: principled(Transmission_Weight=1, IOR=1.31)),
        ("Lake", lambda: water("Ice")),
        ("River", lambda: principled("Gravel")),
        ("Plane", lambda: principled("Sea green")),
    ],
)
def test_what_only_resembles_water_is_floor(name, look):
    wearing(add_plane(name, (4, 4), (0, 0, 3)), look())
    assert solids() == {"Floor", name}


def test_names_of_water():
    wet = (
        "water Water.003 WATER_plane waterSurface seawater harbour_water Água Duck-Pond OceanMesh 水 Вода MI_Water_Blue"
    )
    dry = (
        "breakwater watertower Water_Tank riverbed RiverBank Bridge_over_water Path_Lake seat Seaside Pool frozen_lake"
    )
    assert all(map(says_water, wet.split())) and not any(map(says_water, dry.split()))


@pytest.mark.parametrize("cost", [1, "never"])
def test_a_label_on_the_water_wins(cost, tmp_path, capsys):
    add_river()
    wearing(add_plane("Plane", (13, 10), (0, 0, -0.2)), water())
    paths, report, said = simulate(tmp_path, capsys, ground={"river": {"material": "Look", "cost": cost}})
    assert report["arrived"] == 3 and "taken for water" not in said
    assert paths[..., 2].min() == pytest.approx(-0.2 if cost == 1 else 0, abs=0.01)


def test_a_ford_may_be_a_place(tmp_path, capsys):
    add_river()
    wearing(add_plane("Plane", (13, 10), (0, 0, -0.2)), water())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    (tmp_path / "shot.yaml").write_text(
        "{version: 1, scene: set.blend, frames: [1, 120], fps: 10, ground: {ford: {place: ford, cost: 1.2}},"
        " places: {a: {at: [-4, -1, 0]}, b: {at: [4, -1, 0]}, ford: {box: [[-2, -4, -1], [2, -2, 1]]}},"
        " groups: [{name: people, count: 2, spawn: a, goal: b}]}"
    )
    assert vh("simulate", tmp_path / "shot.yaml", "--trajectories", tmp_path / "paths.csv") == 0
    paths = read_paths(tmp_path / "paths.csv")
    crossing = paths[np.abs(paths[..., 0]) < 1.2]
    assert paths[-1, :, 0].min() > 2.9 and crossing[:, 1].max() < -2 and crossing[:, 2] == pytest.approx(-0.2, abs=0.01)


def test_add_crowd_finds_dry_land_under_a_mist():
    bpy.data.objects["Floor"].location.z = -1
    wearing(add_plane("Plane", (30, 30), (0, 0, -0.3)), water())
    add_box("Island", (12, 8, 1), (8, 0, -1))
    wearing(add_box("Fog", (40, 40, 1)), fog())
    bpy.context.scene.frame_end = 5
    assert bpy.ops.vh.add_crowd(count=1) == {"FINISHED"}
    assert all(
        bpy.data.objects[name].location.z == 0 and bpy.data.objects[name].location.x > 2 for name in ("Start", "Goal")
    )
    assert "People keep out of 'Plane'" in finish(bake_steps())[1]


@pytest.mark.parametrize("is_glass", [False, True])
def test_nobody_appears_behind_a_window(is_glass, tmp_path, capsys):
    wearing(add_box("Front", (12, 0.1, 4), (0, -3, 0)), principled(Transmission_Weight=is_glass))
    camera = bpy.context.scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.rotation_euler = (0, -14, 1.6), (np.pi / 2, 0, 0)
    keys = {"direction": {"out_of_view": True}, "group": {"start": 1}, "frames": [1, 30]}
    simulate(tmp_path, capsys, spawn=(0, 0, 0, 1), **keys)
    assert bool(read_rows(tmp_path / "paths.csv")) != is_glass


def test_objects_and_collections_are_left_out_with_all_that_they_hold(scene):
    add_box("Flag", parent=add_box("Pole"))
    outer, inner = bpy.data.collections.new("Dressing"), bpy.data.collections.new("Inner")
    scene.collection.children.link(outer)
    outer.children.link(inner)
    inner.objects.link(unlinked(bird := add_box("Bird")))
    key(bird, "location", {1: (0, 0, 0), 40: (5, 0, 0)})
    add_instance("Stall", add_box("Table"), add_box("Cloth"))
    scatter_by_nodes(add_plane("Patch", (3, 3)), unlinked(add_box("Rock")), 1)
    assert len(read().scenery.tracks) == 1
    soup = read(leave_out=("pole", "Dressing", "Cloth", "Rock"))
    assert triangles_by_name(soup) == {"Floor": 2, "Stall": 12} and not soup.scenery.tracks
    assert not any(obj.hide_render for obj in scene.objects)


def test_what_is_left_out_can_still_be_a_target():
    key(add_box("Balloon"), "location", {1: (0, 0, 0), 40: (5, 0, 0)})
    (track,) = read(leave_out=("Balloon",), things=(Thing("balloon", "Balloon"),)).scenery.tracks
    assert not track.solid and track.centres[-1, 0] == pytest.approx(5)


def test_leaving_out_a_part_of_an_obj(tmp_path, capsys):
    add_box("Curtain", (0.1, 30, 3))
    assert "Did you mean 'Curtain'?" in simulate(tmp_path, capsys, "set.obj", leave_out="Curtains")[2]
    assert simulate(tmp_path, capsys, "set.obj", leave_out="Curtain")[1]["arrived"] == 3


def test_a_rigged_character_that_stands_still_is_walked_round(tmp_path, capsys):
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    add_box("Guard", (0.5, 3, 1.8)).modifiers.new("Skin", "ARMATURE").object = rig
    paths, report, _ = simulate(tmp_path, capsys)
    assert report["arrived"] == 3 and np.abs(paths[np.abs(paths[..., 0]) < 0.25, 1]).min() > 1.6


def test_a_vast_floor_that_moves_stays_in_the_set_and_is_recorded():
    key(bpy.data.objects["Floor"], "location", {1: (0, 0, 1), 25: (0, 0, 3)})
    soup = read()
    (drift,) = soup.scenery.drifts
    assert (
        drift.name == "Floor" and not drift.corners[..., 2].any() and drift.matrices[[0, -1], 2, 3].tolist() == [1, 3]
    )
    assert (soup.corners[..., 2] == 1).all() and not soup.scenery.tracks


def test_so_is_a_platform_that_a_shape_key_lifts():
    platform = add_box("Platform", (3, 3, 0.2), (8, 8, 0))
    platform.shape_key_add()
    for point in (lift := platform.shape_key_add()).data:
        point.co.z += 2
    key(lift, "value", {1: 0, 25: 1})
    (drift,) = read().scenery.drifts
    assert drift.matrices[[0, -1], 2, 3] == pytest.approx([0, 2], abs=1e-4)


def test_the_preview_follows_a_change_of_material(scene):
    look = principled()
    wearing(add_box("Cube", at=(0, 9, 0)), look)
    scene.frame_end = 5
    bpy.ops.vh.add_group()
    bpy.ops.vh.preview()
    solid = take().world.digest
    look.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0
    assert take().world.digest == read(leave_out=("Cube",)).digest != solid
