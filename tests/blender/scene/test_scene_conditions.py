"""Markers, keyed properties and the camera, from a .blend to what people do."""

import math

import bpy
import pytest

from tests.support.stories import alone, moment, refusal


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """The camera stands at (8, 0), and pans from +Y to the origin over frames 0 to 100."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=70)
    bpy.ops.object.empty_add(location=(0, 5, 0))
    light = bpy.context.object
    light.name = "Signal"
    bpy.ops.object.camera_add(location=(8, 0, 1.6))
    scene.camera = bpy.context.object
    for frame, green, yaw in ((0, False, 0), (100, True, math.pi / 2)):
        light["green"], scene.camera.rotation_euler = green, (math.pi / 2, 0, yaw)
        light.keyframe_insert('["green"]', frame=frame)
        scene.camera.keyframe_insert("rotation_euler", frame=frame)
    scene.timeline_markers.new("Alarm", frame=60)
    path = tmp_path_factory.mktemp("set") / "set.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return f"scene: {path}"


@pytest.mark.parametrize(
    ("condition", "second"),
    [
        ("{marker: alarm}", 3),
        ("{property: green, of: Signal}", 5),
        ("looked_at", 3.5),
        ("{sees: user}", 0),
        ("[{near: user, within: 9}, {near: objects, within: 9}]", None),
    ],
)
def test_when_it_holds(scene, tmp_path, condition, second):
    assert moment(tmp_path, condition, more=scene) == (None if second is None else pytest.approx(second, abs=0.06))


@pytest.mark.parametrize(("user", "seconds"), [("", 5.5), ("user: Signal", 3.5)])
def test_seeking_the_user(scene, tmp_path, user, seconds):
    found = moment(tmp_path, "{near: user, within: 2}", "{seek: user}", more=f"{scene}\n{user}")
    assert found == pytest.approx(seconds, abs=0.8)


@pytest.mark.parametrize(
    ("condition", "meant"), [("{marker: Alarn}", "Alarm"), ("{property: gren, of: Signal}", "green")]
)
def test_unknown_names(scene, tmp_path, capsys, condition, meant):
    said = refusal(tmp_path, capsys, alone(f"{{wait: 9, until: {condition}}}", more=scene))
    assert "shot.yaml:7:" in said
    assert f"Did you mean '{meant}'?" in said
