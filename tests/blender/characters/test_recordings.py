import bpy
import numpy as np
import pytest

from tests.support.little_rig import add_action, add_object, little_rig
from vh_addon.base.errors import InputError
from vh_addon.blender.characters.models import open_model
from vh_addon.blender.characters.recordings import read_clip_file
from vh_addon.blender.files.importing import all_blocks
from vh_addon.maths.rotations import X, compose, from_axis_angle, inverse
from vh_addon.shot.model import Character

IN_SCENE = Character("little", armature="Rig", origin="shot.yaml:4")
WALK = {(None, "location"): {1: (0, 0, 0), 31: (0, -1.5, 0)}, ("head", "location"): {1: (0, 0, 0), 31: (0, 0.1, 0)}}
KICK = {("leg", "rotation_quaternion"): {1: from_axis_angle(X, 0.5), 13: from_axis_angle(X, 1)}}


def record(*actions):
    with open_model(IN_SCENE) as model:
        return [model.record(action) for action in actions]


def angles(motion, bone):
    """From rest, in radians."""
    index = motion.bones.names.index(bone)
    change = compose(motion.rotations[:, index], inverse(motion.bones.rotations[index]))
    return 2 * np.arctan2(np.linalg.norm(change[:, 1:], axis=1), np.abs(change[:, 0]))


def export(path):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, 31
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    elif path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(path), add_leaf_bones=False)
    else:
        bpy.ops.export_scene.gltf(filepath=str(path))
    return path


def test_what_a_clip_does_not_key_is_at_rest_whatever_played_before():
    rig = little_rig()
    add_action(rig, "Walk", WALK)
    kick = add_action(rig, "Kick", KICK)
    rig.animation_data.nla_tracks.new().strips.new("Kick", 1, kick)
    rig.pose.bones["hips"].location.x = 1
    first, kicked, again, kicked_again = record("Walk", "Kick", "Walk", "Kick")
    assert np.array_equal(first.heads, again.heads) and np.array_equal(first.rotations, again.rotations)
    assert np.array_equal(kicked.heads, kicked_again.heads)
    assert angles(first, "leg").max() < 1e-5
    assert kicked.heads[-1, :2] == pytest.approx(kicked.bones.heads[:2], abs=1e-6)


def test_a_switch_that_one_clip_keys_does_not_reach_the_next():
    rig = little_rig()
    reach = rig.pose.bones["leg"].constraints.new("IK")
    reach.target, reach.subtarget, reach.chain_count = rig, "handle", 1
    add_action(rig, "Reach", {("handle", "location"): {1: (0, 0, 0), 9: (0, 0.9, 0)}})
    add_action(rig, "Limp", KICK)
    reach.influence = 0
    reach.keyframe_insert("influence", frame=1)
    rig.animation_data.action, reach.influence = None, 1
    limp, reached = record("Limp", "Reach")
    assert angles(limp, "leg")[-1] == pytest.approx(1, abs=1e-4)
    assert angles(reached, "leg")[-1] == pytest.approx(np.pi / 4, abs=0.05)


def test_mixed_rotation_modes_and_changes_of_sign_give_no_spins():
    rig = little_rig()
    rig.pose.bones["head"].rotation_mode, rig.pose.bones["leg_end"].rotation_mode = "ZXY", "AXIS_ANGLE"
    keys = {
        ("head", "rotation_euler"): {1: (0, 0, 0), 2: (0.05 - 2 * np.pi, 0, 0), 13: (0.6 - 2 * np.pi, 0, 0)},
        ("leg_end", "rotation_axis_angle"): {1: (0, 1, 0, 0), 13: (0.3, 1, 0, 0)},
        ("leg", "rotation_quaternion"): {
            frame: from_axis_angle(X, (frame - 1) / 12) * (-1) ** frame for frame in (1, 4, 7, 13)
        },
    }
    add_action(rig, "Bend", keys)
    bpy.data.actions["Bend"].copy().name = "Other"
    (motion,) = record("Bend")
    assert [angles(motion, bone)[-1] for bone in ("head", "leg")] == pytest.approx([0.6, 1], abs=1e-4)
    assert np.einsum("sbi,sbi->sb", motion.rotations[1:], motion.rotations[:-1]).min() > np.cos(0.1)
    rig.pose.bones["head"].rotation_mode = "QUATERNION"
    assert angles(record("Other")[0], "head")[-1] == pytest.approx(0.6, abs=1e-4)


@pytest.mark.parametrize(("fps", "base"), [(24, 1.001), (60, 1)])
@pytest.mark.parametrize("suffix", [".blend", ".fbx", ".glb"])
def test_a_30_fps_clip_keeps_its_speed_in_any_scene(tmp_path, suffix, fps, base):
    add_action(little_rig(), "Walk", WALK)
    bpy.context.scene.render.fps = 30
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
    path = export(tmp_path / f"walk{suffix}")
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_end, scene.frame_start = fps, base, 1100, 1001
    scene.frame_set(1001)
    motion = read_clip_file(path, None, "shot.yaml:5")
    assert (len(motion.heads) - 1) / motion.rate == pytest.approx(1) and 30 <= round(motion.rate) <= 120
    hips = motion.heads[:, motion.bones.names.index("hips")]
    assert hips[[0, -1]] == pytest.approx(np.array([[0, 0, 1], [0, -1.5, 1]]), abs=1e-4)
    assert (scene.render.fps, scene.frame_start, scene.frame_end, scene.frame_current) == (fps, 1001, 1100, 1001)
    assert scene.render.fps_base == pytest.approx(base)


def test_the_first_and_last_samples_are_on_keys_between_frames():
    add_action(little_rig(), "Walk", {("hips", "location"): {0.8: (0, 0, 0), 14.7: (0, 1, 0)}})
    (motion,) = record("Walk")
    assert (len(motion.heads) - 1) / motion.rate == pytest.approx(13.9 / 24)
    assert motion.heads[[0, -1], 0, 2] == pytest.approx([1, 2])


def test_the_rigs_own_slot_is_picked_from_several():
    rig = little_rig()
    other = add_object("Other", rig.data)
    bpy.context.view_layer.update()
    action = add_action(other, "Duet", KICK | {("head", "location"): {1: (0, 0, 0), 99: (1, 0, 0)}})
    for obj in (rig, rig.parent):
        obj.animation_data_create().action = action
        obj.animation_data.action_slot = action.slots.new("OBJECT", obj.name)
    for frame in (1, 25):
        rig.parent.location.x = rig.pose.bones["hips"].location.y = frame // 25
        rig.parent.keyframe_insert("location", frame=frame)
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
    rig.animation_data.action = rig.parent.animation_data.action = None
    (motion,) = record("Duet")
    assert (len(motion.heads) - 1) / motion.rate == pytest.approx(1)
    assert motion.heads[-1, 0] - motion.heads[0, 0] == pytest.approx([1, 0, 1])
    assert angles(motion, "leg").max() < 1e-5


def test_a_character_and_its_clips_survive_fbx(tmp_path):
    rig = little_rig()
    add_action(rig, "Kick", KICK)
    add_action(rig, "Nod", {("head", "rotation_quaternion"): {1: from_axis_angle(X, 0), 13: from_axis_angle(X, 1)}})
    path = export(tmp_path / "little.fbx")
    with open_model(IN_SCENE) as original, open_model(Character("little", path)) as model:
        assert np.sort(model.skin.points, axis=0) == pytest.approx(np.sort(original.skin.points, axis=0), abs=1e-4)
        assert angles(model.record("kick"), "leg") == pytest.approx(angles(original.record("Kick"), "leg"), abs=0.01)
    with pytest.raises(InputError, match=r"^here: little.fbx holds several actions.*Kick.*Nod"):
        read_clip_file(path, None, "here")


def test_names_forgive_case_and_what_importers_add():
    rig = little_rig()
    for name in ("run_Rig.001", "run_fast_Rig.001", "Armature|Walk", "Jump", "Jump.001"):
        add_action(rig, name, KICK)
    add_action(add_object("Door"), "Swing", {(None, "location"): {1: (0, 0, 0)}})
    names = [motion.name for motion in record("RUN", "walk", "jump")]
    assert names == ["run_Rig.001", "Armature|Walk", "Jump"]
    with pytest.raises(InputError, match=r"^shot.yaml:4: .* no action 'Jumps'. Did you mean 'Jump'"):
        record("Jumps")
    with open_model(IN_SCENE) as model:
        assert "Swing" not in model.clip_names


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("suffix", [".blend", ".fbx", ".glb"])
def test_an_empty_or_cut_off_file_is_named_and_leaves_nothing(tmp_path, suffix, share):
    add_action(little_rig(), "Kick", KICK)
    path = export(tmp_path / f"kick{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    before = all_blocks()
    with pytest.raises(InputError, match=f"^here: .*kick{suffix}.*{'cut off' if share else 'is empty'}"):
        read_clip_file(path, None, "here")
    assert all_blocks() == before
