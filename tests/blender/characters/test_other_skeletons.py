"""An action counts from the rest pose of the armature that it was made for, wherever it is picked."""

import bpy
import numpy as np
import pytest

from tests.support import made_clips
from tests.support.bakes import agents, bake, joint_paths
from tests.support.made_clips import add_armature, key_clip, write_bvh
from tests.support.shots import vh
from tests.support.stories import alone, write
from vh_addon.base.errors import InputError
from vh_addon.blender.characters.models import open_model
from vh_addon.shot.model import Character

HERO = Character("hero", armature="Hero", origin="here")


def two_rigs(rolls=1.3):
    """The hero, and a donor with the same bones but other axes, who plays `Sit`."""
    hero, donor = add_armature("Hero"), add_armature("Donor", rolls)
    return hero, donor, key_clip(donor, "Sit", made_clips.sit_on_the_floor())


def save(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "both.blend"), copy=True)


def sits(rig):
    """Whether its legs are out in front of it, to within 3 cm of where the clip has them."""
    hips, knee, ankle = joint_paths(rig, "pelvis", "shin_l", "foot_l")[:, -1]
    reaches = [np.linalg.norm((point - hips)[:2]) for point in (knee, ankle)]
    return reaches == pytest.approx([0.42, 0.82], abs=0.03) and hips[2] < 0.2 and knee[2] > hips[2]


def is_borrowed(name):
    with open_model(HERO) as model:
        return model.record(name).bones is not model.bones


def test_picked_in_the_sidebar(scene):
    hero, *_ = two_rigs()
    scene.frame_end = 36
    bpy.ops.vh.add_group()
    character, group = scene.vh.characters.add(), scene.vh.groups[0]
    character.name, character.source, character.armature = "mannequin", "SCENE", hero
    clip = character.clips.add()
    clip.role, clip.action = "walk", key_clip(bpy.data.objects["Donor"], "Walk", made_clips.walk())
    group.count = 1
    assert bpy.ops.vh.bake() == {"FINISHED"}
    scene.frame_start = 18  # once the clip has taken over from standing
    shoulders, elbows = joint_paths(agents()[0], "arm_l", "arm_r", "forearm_l", "forearm_r").reshape(2, 2, -1, 3)
    widths = [np.linalg.norm(np.subtract(*pair), axis=1) for pair in (shoulders, elbows)]
    across = np.abs(np.einsum("fi,fi->f", np.subtract(*elbows), np.subtract(*shoulders))) / widths[0]
    assert across == pytest.approx(0.42, abs=0.04)  # its arms swing ahead and back, and not out and across


@pytest.mark.parametrize("clip", ["Sit", "'both.blend#Sit'"])
def test_named_in_a_file_with_two_rigs(scene, tmp_path, clip):
    hero, *_ = two_rigs()
    key_clip(hero, "Lie", made_clips.lie())
    save(tmp_path)
    man = f"characters: {{mannequin: {{file: both.blend, armature: Hero, clips: {{sit: {clip}}}}}}}"
    bake(write(tmp_path, alone("{play: sit}", 1, man)))
    assert sits(agents()[0])


def test_its_maker_is_found_when_nobody_plays_it_or_both_do(scene):
    hero, donor, action = two_rigs()
    hero.animation_data_create().action = action
    hero.animation_data.action_slot = action.slots[0]
    assert is_borrowed("Sit")
    hero.animation_data.action = donor.animation_data.action = None
    assert is_borrowed("Sit")


def test_with_other_names_for_its_bones(scene):
    _, donor, _ = two_rigs()
    for bone in donor.data.bones:
        bone.name = f"x_{bone.name}"
    assert is_borrowed("Sit")


def test_a_numbered_name_is_not_taken_for_the_rigs_own(scene):
    hero, _, action = two_rigs()
    action.name = "Sit.001"
    key_clip(hero, "Sit", made_clips.lie())
    assert is_borrowed("Sit.001") and not is_borrowed("Sit")


def test_that_of_a_copy_of_the_rig_is_its_own(scene):
    two_rigs(rolls=0)
    assert not is_borrowed("Sit")


def test_one_that_either_rig_could_have_made_is_refused(scene):
    _, donor, action = two_rigs()
    donor.animation_data.action, action.slots[0].name_display = None, "Legacy Slot"
    with pytest.raises(InputError, match=r"^here: action 'Sit' may have been made for 'Hero' or for 'Donor'.*NLA"):
        is_borrowed("Sit")


def test_one_whose_maker_is_gone_is_refused_until_the_rig_claims_it(scene):
    hero, donor, action = two_rigs()
    donor.data.bones["toes_l"].name = "ball_l"
    bpy.data.objects.remove(donor)
    with pytest.raises(InputError, match=r"^here: action 'Sit' was made for a skeleton that is not in .*'ball_l'"):
        is_borrowed("Sit")
    hero.animation_data_create().nla_tracks.new().strips.new("Sit", 1, action)
    assert not is_borrowed("Sit")


@pytest.mark.parametrize(("sizes", "named"), [((1, 1.8), True), ((0, 0), True), ((1, 1.05), False)])
def test_a_clip_that_scales_a_bone_is_named(scene, tmp_path, capsys, sizes, named):
    hero = add_armature("Hero")
    key_clip(hero, "Lie", made_clips.lie())
    for frame, size in zip((1, 20), sizes):
        hero.pose.bones["neck"].scale = (size,) * 3
        hero.pose.bones["neck"].keyframe_insert("scale", frame=frame)
    hero.animation_data.action, hero.pose.bones["neck"].scale = None, (1, 1, 1)
    save(tmp_path)
    bake(write(tmp_path, alone("{play: lie}", 1, "characters: {mannequin: {file: both.blend, clips: {lie: Lie}}}")))
    assert ("'Lie' scales 'neck', which the bake keeps at one size" in capsys.readouterr().err) == named


def test_a_walk_with_its_bones_along_x_bakes_as_its_upright_twin(tmp_path, capsys):
    paths = []
    for axes in (made_clips.IDENTITY, made_clips.axes_along((1, 0, 0))):
        write_bvh(tmp_path / "walk.bvh", made_clips.walk(), axes, channels=6)
        bake(
            write(tmp_path, alone("{go_to: far}", 3, "characters: {mannequin: {clips: {walk: walk.bvh}}}")), "--strict"
        )
        paths.append(joint_paths(agents()[0], "skullbase", "l_radiocarpal", "r_knee", "l_talocrural"))
    assert np.linalg.norm(np.subtract(*paths), axis=2).max() < 0.03
    assert vh("inspect", tmp_path / "walk.bvh") == 0
    assert "speed 1.2" in capsys.readouterr().out


def test_a_clip_whose_rest_pose_lies_along_x_in_another_format(scene, tmp_path):
    path = write_bvh(tmp_path / "sit.bvh", made_clips.sit_on_the_floor(), made_clips.axes_along((1, 0, 0)))
    bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01)
    save(tmp_path)
    bake(write(tmp_path, alone("{play: sit}", 1, "characters: {mannequin: {clips: {sit: both.blend}}}")))
    hips, ankle, head = joint_paths(agents()[0], "humanoid_root", "l_talocrural", "skullbase")[:, -1]
    assert hips[2] < 0.22 and ankle[0] - hips[0] > 0.7 and head[2] > 0.6


@pytest.mark.long(but=1)
@pytest.mark.parametrize("name", ["walk_02_01", "walk_slow_07_04", "walk_brisk_07_12"])
def test_a_captured_walk_passes_strict(data, tmp_path, name):
    clips = f"characters: {{mannequin: {{clips: {{walk: {data / 'motions' / name}.bvh}}}}}}"
    assert vh("bake", write(tmp_path, alone("{go_to: far}", 3, clips)), "-o", tmp_path / "out.blend", "--strict") == 0
