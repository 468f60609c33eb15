import math

import bpy
import numpy as np
import pytest

from tests.support.blender.staging import add_box, add_object, key, new_scene, read, tracks_of
from tests.support.little_rig import little_rig
from tests.support.sets import spot
from vh_addon.shot.model import Character, Group
from vh_addon.shot.things import Door, Thing

ACROSS = {1: (0, 0, 0), 49: (8, 0, 0)}


@pytest.fixture(autouse=True)
def scene():
    return new_scene()


def test_a_still_scene_is_not_played():
    add_box("Crate")
    played = []
    bpy.app.handlers.frame_change_post.append(lambda scene: played.append(scene.frame_current))
    try:
        soup = read(things=(Thing("crate", "crate"),))
    finally:
        bpy.app.handlers.frame_change_post.pop()
    assert set(played) == {1} and "Crate" in soup.names and not tracks_of(soup)["crate"].solid


def test_a_car_and_its_wheels_are_one_turned_box(scene):
    scene.unit_settings.scale_length = 0.5
    car = add_object("Car", parent=add_object("Traffic"))
    add_box("Body", (8, 4, 2), (1, 0, 1), car)
    key(add_box("Wheel", (0.5, 0.5, 0.5), (0, 0, 1), car), "rotation_euler", {1: (0, 0, 0), 49: (0, 20, 0)})
    key(car, "location", ACROSS)
    key(car, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 8)})
    key(car, "hide_viewport", {1: False, 10: True})
    soup = read()
    (track,) = soup.scenery.tracks
    assert (track.name, soup.names, len(track.times), track.times[-1]) == ("Car", ("Floor",), 97, 4)
    assert track.yaws[[24, 48]] == pytest.approx([4, 8], abs=1e-4) and track.pivot == pytest.approx((-0.5, 0))
    assert np.allclose(track.sizes[:, :2], (4, 2), atol=1e-4) and track.solid and not track.round
    assert track.centres[48, :2] == pytest.approx((4 + math.cos(8) / 2, math.sin(8) / 2), abs=1e-4)


def by_constraint(box):
    box.constraints.new("COPY_LOCATION").target = leader = add_object("Leader")
    key(leader, "location", ACROSS)


def by_driver(box):
    box.driver_add("location", 0).driver.expression = "(frame - 1) / 6"


def by_strip(box):
    key(box, "location", ACROSS)
    box.animation_data.nla_tracks.new().strips.new("Drive", 1, box.animation_data.action)
    box.animation_data.action = None


def by_path(box):
    path = add_object("Path", bpy.data.curves.new("Path", "CURVE"))
    points = path.data.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co, path.data.use_path = (0, 0, 0, 1), (8, 0, 0, 1), True
    box.constraints.new("FOLLOW_PATH").target = path
    key(path.data, "eval_time", {1: 0, 49: 100})


def by_shape_key(box):
    box.shape_key_add()
    for point in (shape := box.shape_key_add()).data:
        point.co.x += 8
    key(shape, "value", {1: 0, 49: 1})


def inside_an_instance(box):
    holder = add_object("Holder")
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    box.users_collection[0].objects.unlink(box)
    holder.instance_collection.objects.link(box)
    key(box, "location", ACROSS)


@pytest.mark.parametrize("drive", [by_constraint, by_driver, by_strip, by_path, by_shape_key, inside_an_instance])
def test_whatever_drives_it(drive):
    drive(add_box("Box"))
    soup = read(fps=12)
    (track,) = soup.scenery.tracks
    assert track.times[1] == pytest.approx(1 / 24) and soup.names == ("Floor",)
    assert track.centres[49] == pytest.approx((24.5 / 6, 0, 0), abs=1e-3)


def test_text_that_falls_by_physics_and_a_mesh_that_grows_from_nothing(scene):
    bpy.ops.object.text_add()
    bpy.context.object.data.extrude, bpy.context.object.parent = 0.5, add_box("Crate", (0.2, 0.2, 0.2), (0, 0, 30))
    bpy.context.view_layer.objects.active = scene.objects["Crate"]
    bpy.ops.rigidbody.object_add()
    key(add_box("Sprout"), "scale", {1: (0, 0, 0), 25: (1, 1, 1)})
    soup = read()
    crate, sprout = tracks_of(soup)["Crate"], tracks_of(soup)["Sprout"]
    assert soup.names == ("Floor",) and crate.sizes[24, 0] > 1.5
    assert crate.centres[24, 2] == pytest.approx(29.5 - 4.9, abs=0.5)
    assert sprout.present[:2].tolist() == [False, True] and sprout.sizes[24] == pytest.approx(1)


def test_keys_that_move_nothing_make_no_track_but_vanishing_does():
    key(add_box("Idle"), "location", {1: (0, 0, 0), 49: (0, 0, 0)})
    key(add_box("Late"), "hide_render", {1: True, 25: False})
    soup = read()
    assert set(soup.names) == {"Floor", "Idle"} and list(tracks_of(soup)) == ["Late"]
    assert tracks_of(soup)["Late"].present.tolist() == [False] * 24 + [True] * 73


def test_keys_count_inside_a_meta_strip():
    key(late := add_box("Late"), "hide_render", {1: True, 25: False})
    animation, window = late.animation_data, bpy.context.window_manager.windows[0]
    animation.nla_tracks.new().strips.new("Appear", 1, animation.action).select = True
    animation.action, window.screen.areas[0].type = None, "NLA_EDITOR"
    with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
        bpy.ops.nla.meta_add()
    assert tracks_of(read())["Late"].present.tolist() == [False] * 24 + [True] * 73


def test_named_objects_are_loose_fixed_or_bodiless():
    add_box("Door"), key(add_box("Mill"), "location", ACROSS)
    pad, eye = add_object("Pad"), add_object("Eye", bpy.data.cameras.new("Eye"))
    pad.empty_display_type, pad.scale, eye.rotation_euler = "CUBE", (2, 1, 1), (1.5, 0, math.pi / 2)
    things = Thing("a", "Door", door=Door()), Thing("b", "Mill", fixed=True), Thing("c", "Pad"), Thing("d", "Eye")
    soup = read(things=things)
    tracks = tracks_of(soup)
    assert set(soup.names) == {"Floor", "Mill"} and [name for name in tracks if tracks[name].solid] == ["Door"]
    assert tracks["Pad"].sizes[0] == pytest.approx((4, 2, 2)) and tracks["Pad"].centres[0, 2] == -1
    assert np.cos(tracks["Eye"].yaws) == pytest.approx(-1)


def test_floors_and_skies_stay_in_the_set():
    ground = bpy.data.objects["Floor"]
    key(ground, "location", ACROSS)
    add_box("Tree", at=(3, 3, 0), parent=ground)
    key(add_box("Car", (4, 2, 3), parent=ground), "location", {1: (-5, -5, 0), 49: (5, 0, 0)})
    key(add_box("Vault", (90, 90, 50), (0, 0, -5)), "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)})
    key(add_box("Lift", (2, 2, 0.2)), "location", {1: (8, 8, 0), 49: (8, 8, 3)})
    key(add_box("Barge", (9, 4, 2)), "location", {1: (0, 20, 0), 49: (5, 20, 0)})
    soup = read(groups=(Group("crew", 1, spot(0, 20, 2), spot(-5, -5)),))
    assert set(soup.names) == {"Floor", "Tree", "Vault", "Lift", "Barge"} and list(tracks_of(soup)) == ["Car"]


@pytest.mark.parametrize("on_bones", [False, True])
def test_a_hero_is_a_smooth_post_that_holds_it(scene, on_bones):
    little_rig()
    rig, body = bpy.data.objects["Rig"], bpy.data.objects["Body"]
    hips, leg = rig.pose.bones["hips"], rig.pose.bones["leg"]
    travel = hips.bone.matrix_local.to_3x3().inverted() @ type(rig.location)((0, 6, 0))
    key(hips if on_bones else rig, "location", {1: (0, 0, 0), 97: travel if on_bones else (0, 6, 0)})
    leg.rotation_mode = "XYZ"
    key(leg, "rotation_euler", {1 + 12 * n: (0.5 * (-1) ** n, 0, 0) for n in range(9)})
    (track,) = read().scenery.tracks
    assert track.name == "Rig" and track.round and track.sizes[:, 0].max() < 1.6
    assert np.sin(track.yaws).min() > 0.95 and np.abs(np.diff(track.centres[:, 1], 2)).max() * 24**2 < 3
    for frame in range(1, 97, 5):
        bpy.context.scene.frame_set(frame)
        skin = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
        assert np.hypot(*(points - track.centres[frame - 1])[:, :2].T).max() <= track.sizes[frame - 1, 0] / 2 + 1e-4
    copies = Group("copies", 1, spot(0, 0), cast=((Character("own", armature="Rig"), 1),))
    assert not read(groups=(copies,)).scenery.tracks
