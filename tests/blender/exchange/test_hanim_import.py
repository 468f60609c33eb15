"""H-Anim humanoids, as characters."""

import gzip
import json

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support import bakes
from tests.support.exchange import hanim_files
from tests.support.exchange.hanim_files import FILES, HEIGHT, JOINTS, SWING
from tests.support.exchange.playback import MILLIMETRE, all_points, export, joint_gap, played, skin_gap
from tests.support.shots import vh, write_shot
from vh_addon.maths.matrices import Y_UP

Z_UP = Y_UP[:3, :3]  # for rows of points
SKIN = np.vstack([hanim_files.corners(name) for name in JOINTS]) @ Z_UP


@pytest.fixture
def imported():
    def bring_in(path, data=None, unit=1.0):
        if data:
            path.write_bytes(data)
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.unit_settings.scale_length = unit
        assert bpy.ops.vh.import_humanoid(filepath=str(path)) == {"FINISHED"}
        bpy.context.view_layer.update()
        return bpy.context.selected_objects

    vh_addon.register()
    yield bring_in
    vh_addon.unregister()


def play(rig, action):
    rig.animation_data.action = action
    rig.animation_data.action_slot = action.slots[0]


def assert_is_the_humanoid(rig, unit=1.0):
    assert {bone.name: bone.parent and bone.parent.name for bone in rig.pose.bones} == {
        name: parent for name, (parent, *_) in JOINTS.items()
    }
    heads = [rig.matrix_world @ rig.pose.bones[name].head * unit for name in JOINTS]
    assert np.allclose(heads, np.array([centre for _, centre, _ in JOINTS.values()]) @ Z_UP, atol=1e-5)
    assert len(points := all_points() * unit) == len(SKIN)
    assert skin_gap(points, SKIN) < 1e-5


@pytest.mark.parametrize("name", FILES)
def test_each_way_of_writing_gives_the_same_joints_skin_and_clip(imported, tmp_path, name):
    (rig,) = imported(tmp_path / name, FILES[name].encode())
    assert_is_the_humanoid(rig)
    assert np.allclose(rig.children[0].data.materials[0].diffuse_color, (0.0331, 0.1329, 1, 1), atol=1e-3)
    play(rig, bpy.data.actions["Walk"])
    bpy.context.scene.frame_set(6)  # a quarter of the way: the left leg is straight, and furthest forward
    hip, cosine, sine = np.array(JOINTS["l_hip"][1]), np.cos(SWING), np.sin(SWING)
    foot = (hanim_files.corners("l_ankle") - hip) @ [[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]] + hip
    assert skin_gap(all_points(), foot @ Z_UP) < 1e-4


@pytest.mark.long(but=1)
@pytest.mark.parametrize("name", ["1.1.wrl", "skin.x3d"])
def test_encodings_line_ends_letter_case_and_zipping_change_nothing(imported, tmp_path, name):
    text = FILES[name]
    for data in (("\n" + text).replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        assert_is_the_humanoid(*imported(tmp_path / f"é {name.upper()}", data))
    assert_is_the_humanoid(*imported(tmp_path / name, gzip.compress(text.encode()), unit=0.01), unit=0.01)


def test_an_inline_beside_the_file_is_taken_in(imported, tmp_path):
    (tmp_path / "Parts").mkdir()
    (tmp_path / "Parts" / "body.x3d").write_text(FILES["segments.x3d"])
    assert_is_the_humanoid(*imported(tmp_path / "a.wrl", rb"#VRML V2.0 utf8" b'\nInline { url "parts\\\\Body.x3d" }'))


@pytest.mark.parametrize(("level", "ankle", "wrist"), [(3, "ankle", "wrist"), (4, "talocrural", "radiocarpal")])
def test_the_fullest_skeletons_are_mapped_as_their_names_say(tmp_path, capsys, level, ankle, wrist):
    (tmp_path / "a.x3d").write_text(hanim_files.articulated(level))
    assert vh("inspect", tmp_path / "a.x3d") == 0
    mapped = dict(row for line in capsys.readouterr().out.splitlines() if len(row := line.split()) == 2)
    for joint in ("humanoid_root", "vl5", "vc4", "skullbase", "l_hip", "r_knee", "l_shoulder", "r_elbow"):
        assert mapped[joint] == joint
    assert (mapped["l_talocrural"], mapped["r_radiocarpal"]) == (f"l_{ankle}", f"r_{wrist}")


def test_our_own_export_comes_back_and_plays_as_the_bake_does(imported, baked, tmp_path):
    rigs = imported(export(baked, tmp_path / "crowd.x3d"))
    assert len(rigs) == 2
    for agent, rig in enumerate(sorted(rigs, key=lambda rig: rig.name)):
        rig["vh_agent"] = agent
        play(rig, next(action for action in bpy.data.actions if action.name.startswith(rig.name)))
    for agent, found in played(0).items():
        assert joint_gap(found, baked.agents[agent]) < MILLIMETRE


@pytest.mark.parametrize(
    ("name", "clips"),
    [
        ("1.1.wrl", None),
        ("skin.x3d", "auto"),
        *(pytest.param(name, "auto", marks=pytest.mark.long) for name in FILES if name != "skin.x3d"),
    ],
)
def test_a_humanoid_walks_in_a_bake(tmp_path, name, clips):
    (tmp_path / name).write_text(FILES[name])
    characters = {"ada": {"file": name} | ({"clips": clips} if clips else {})}
    shot = write_shot(
        tmp_path, (0, 0, 0, 0), (8, 0, 0, 1), 1, {"character": "ada"}, characters=characters, frames=[1, 60]
    )
    bakes.bake(shot, "--report", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["problems"] == []
    (rig,) = bakes.agents()
    left, right = bakes.joint_paths(rig, "l_ankle", "r_ankle")
    assert min(left[-1, 0], right[-1, 0]) > 1.5 and (left[:, 1] > right[:, 1]).all()
    assert np.count_nonzero(np.diff(left[10:, 0] > right[10:, 0])) >= 3  # the feet pass each other
    skins = np.array([all_points() for _ in bakes.each_frame()])
    slides = np.where(skins[1:, :, 2] < 0.01, np.linalg.norm(np.diff(skins, axis=0), axis=2), np.inf)
    assert (slides.min(axis=1) < MILLIMETRE).mean() > 0.9  # and a sole holds the ground
    assert skins[..., 2].min() > -0.01 and skins[..., 2].max() == pytest.approx(HEIGHT, abs=0.05)
