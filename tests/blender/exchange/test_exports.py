"""Each export, read back by a program that we did not write."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support import bakes
from tests.support.exchange import readers
from tests.support.exchange.playback import (
    FIRST,
    FRAMES,
    GROUP,
    MILLIMETRE,
    assert_as_baked,
    export,
    joint_gap,
    played,
    points,
    skin_gap,
)
from tests.support.shots import vh


def assert_floor_is_in_place():
    corners = points(bpy.data.objects["Floor"])
    assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [[2995, -1005, 2], [3005, -995, 2]], 0, MILLIMETRE)


@pytest.mark.parametrize("name", ["crowd.glb", "a crowd é.GLTF"])
def test_the_khronos_validator_finds_nothing_wrong(baked, tmp_path, name):
    report = readers.khronos_report(export(baked, tmp_path / name))
    assert [issue for issue in report["issues"]["messages"] if issue["severity"] < 2] == []
    assert (report["info"]["animationCount"], report["info"]["hasTextures"]) == (1, True)


def test_gltf_plays_as_the_bake_does(baked, tmp_path):
    bpy.ops.import_scene.gltf(filepath=str(export(baked, tmp_path / "crowd.glb")))
    assert_as_baked(played(0), baked)
    assert_floor_is_in_place()


def test_fbx_plays_as_the_bake_does_in_one_take(baked, tmp_path):
    bpy.ops.import_scene.fbx(filepath=str(export(baked, tmp_path / "crowd.fbx")), anim_offset=0)
    assert_as_baked(played(FIRST), baked)
    assert_floor_is_in_place()
    assert sum(any(slot.target_id_type == "OBJECT" for slot in each.slots) for each in bpy.data.actions) <= 3


@pytest.mark.parametrize("name", ["crowd.usdc", pytest.param("crowd.usda", marks=pytest.mark.long)])
def test_usd_plays_as_the_bake_does(baked, tmp_path, name):
    found = readers.read_usd(export(baked, tmp_path / name))
    assert (found["mistakes"], found["units"]) == ([], [1, "Z", 24])
    assert {"Floor", f"{GROUP} 000"} <= set(found["names"])
    assert_as_baked(found["agents"], baked)


def test_x3d_plays_as_the_bake_does(baked, tmp_path):
    assert_as_baked(readers.read_x3d(export(baked, tmp_path / "crowd.x3d"), FRAMES)["agents"], baked)


def test_alembic_holds_the_skins(baked, tmp_path):
    bpy.ops.wm.alembic_import(filepath=str(export(baked, tmp_path / "crowd.abc")), as_background_job=False)
    bpy.context.scene.frame_set(FIRST + FRAMES - 1)
    bodies = [points(obj) for obj in bpy.data.objects if obj.type == "MESH" and obj.name != "Floor"]
    assert len(bodies) == 2
    for agent in baked.agents.values():
        assert min(skin_gap(body, agent["skin"]) for body in bodies) < MILLIMETRE
    assert_floor_is_in_place()


def test_alembic_keeps_time_for_one_who_comes_late(baked, tmp_path):
    def skins(frames):
        found, body = [], next(obj for obj in bpy.data.objects if obj.name.replace("_", " ").endswith("001 body"))
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            found.append(points(body))
        return found

    frames = FIRST + np.flatnonzero(baked.agents[1]["shown"])[:2]
    bpy.ops.wm.open_mainfile(filepath=str(baked.blend))
    wanted = skins(frames)
    bpy.ops.wm.alembic_import(filepath=str(export(baked, tmp_path / "crowd.abc")), as_background_job=False)
    assert frames[0] > FIRST
    for got, skin in zip(skins(frames), wanted):
        assert skin_gap(got, 0.01 * skin) < MILLIMETRE
    assert np.ptp(skins([FIRST])[0], axis=0).max() < MILLIMETRE


def test_alembic_follows_a_driver_that_hides_an_object(baked, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(baked.blend))
    bpy.data.objects["Floor"].driver_add("hide_render").driver.expression = f"frame < {FIRST + 2}"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "driven.blend"))
    path = export(baked._replace(blend=tmp_path / "driven.blend"), tmp_path / "crowd.abc")
    bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    for frame, width in ((FIRST + 1, 0), (FIRST + 2, 10)):
        bpy.context.scene.frame_set(frame)
        assert np.ptp(points(bpy.data.objects["Floor"]), axis=0).max() == pytest.approx(width, abs=MILLIMETRE)


def test_each_agent_has_a_bvh_file_and_a_list_says_when_it_is_present(baked, tmp_path):
    export(baked, tmp_path / "crowd.bvh")
    listed = json.loads((tmp_path / "crowd.bvh.json").read_text())["agents"]
    assert [(each["file"], each["group"]) for each in listed] == [("crowd_0000.bvh", GROUP), ("crowd_0001.bvh", GROUP)]
    for each in listed:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_anim.bvh(filepath=str(tmp_path / each["file"]))
        wanted = baked.agents[each["id"]]
        print(f"joints {(gap := joint_gap(played(1)[None], wanted)) * 1000:.3f} mm")
        assert gap < MILLIMETRE
        assert each["present"] == [[FIRST + wanted["shown"].index(True), FIRST + FRAMES - 1]]
    alone = export(baked, tmp_path / "one" / "late.bvh", "--agent", 1)
    assert list(alone.parent.iterdir()) == [alone]
    assert alone.read_bytes() == (tmp_path / "crowd_0001.bvh").read_bytes()


def test_a_duplicated_rig_gets_a_bvh_file_of_its_own(baked, tmp_path):
    plain = export(baked, tmp_path / "plain.bvh", "--agent", 0)
    bpy.ops.wm.open_mainfile(filepath=str(baked.blend))
    rig = next(obj for obj in bpy.data.objects if obj.get("vh_agent") == 0)
    for obj in bpy.context.view_layer.objects:
        obj.select_set(rig in (obj, obj.parent))
    bpy.ops.object.duplicate()
    next(obj for obj in bpy.context.selected_objects if obj.type == "ARMATURE").delta_location.y = 6
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "twice.blend"))
    assert vh("export", tmp_path / "twice.blend", "-o", tmp_path / "crowd.bvh") == 0
    listed = json.loads((tmp_path / "crowd.bvh.json").read_text())["agents"]
    assert [each["file"] for each in listed] == ["crowd_0000.bvh", "crowd_0000-2.bvh", "crowd_0001.bvh"]
    own, copy = ((tmp_path / each["file"]).read_bytes() for each in listed[:2])
    assert own == plain.read_bytes() != copy


def test_the_set_and_other_agents_can_be_left_out(baked, tmp_path):
    nodes = json.loads(export(baked, tmp_path / "one.gltf", "--no-set", "--agent", 1).read_text())["nodes"]
    assert [node["name"] for node in nodes if "mesh" in node] == [f"{GROUP} 001 body"]


def test_mistakes_are_named_and_nothing_is_written(baked, tmp_path, capsys):
    (tmp_path / "link.glb").symlink_to(baked.blend)
    for blend, name, more, message in [
        (baked.blend, "crowd.obj", (), "End its name with one of .glb"),
        (baked.blend, "crowd.glb", ("--agent", 2), "no agent 2. Give an id from 0 to 1"),
        (baked.blend, "link.glb", (), "is an input"),
        (baked.blend.with_name("set.blend"), "crowd.glb", (), "Bake it first"),
        (tmp_path / "none.blend", "crowd.glb", (), "no such file"),
    ]:
        assert vh("export", blend, "-o", tmp_path / name, *more) == 2
        assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["link.glb"]


def test_a_second_file_never_overwrites_an_input(baked, tmp_path, capsys):
    blend = Path(shutil.copy(baked.blend, tmp_path / "crowd.bin"))
    assert vh("export", blend, "-o", tmp_path / "crowd.gltf") == 2
    assert "is an input" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [blend]
    assert blend.read_bytes() == baked.blend.read_bytes()


def test_a_failure_among_several_files_leaves_all_as_they_were(baked, tmp_path, monkeypatch):
    before = {"crowd_0000.bvh": "old", "crowd.bvh.json": "old list"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    replace = Path.replace

    def failing_at_the_last(source, target):
        if target.name == "crowd.bvh.json":
            raise OSError("No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing_at_the_last)
    assert vh("export", baked.blend, "-o", tmp_path / "crowd.bvh") == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def state():
    scene, data = bpy.context.scene, bpy.data
    kinds = (data.objects, data.meshes, data.armatures, data.actions, data.scenes, data.collections, data.images)
    flags = [
        (obj.hide_viewport, obj.hide_render, obj.select_get(), [each.show_viewport for each in obj.modifiers])
        for obj in scene.objects
    ]
    names = [{block.session_uid: block.name for block in kind} for kind in kinds]
    return names, flags, scene.frame_current, bpy.context.object, [each.hide_viewport for each in data.collections]


@pytest.mark.long
def test_the_operator_exports_a_crowd_hidden_from_the_viewport_and_changes_nothing(baked, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(baked.blend))
    vh_addon.register()
    try:
        bakes.agents()[1].select_set(True)
        assert bpy.ops.vh.export_crowd(filepath=str(tmp_path / "one"), format="BVH", only_selected=True) == {"FINISHED"}
        bpy.data.collections["Crowd"].hide_viewport = True
        bpy.context.scene.frame_set(FIRST + 1)
        before = state()
        for name in ("crowd.fbx", "crowd.abc", "crowd.glb"):
            assert bpy.ops.vh.export_crowd(filepath=str(tmp_path / name)) == {"FINISHED"}
            assert state() == before
    finally:
        vh_addon.unregister()
    assert (tmp_path / "one.bvh").is_file()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "crowd.glb"))
    assert_as_baked(played(0), baked)
