"""A clip plays the same whatever its zero pose, its joints' axes, and the axis that is up in its file."""

import lzma

import numpy as np
import pytest

from tests.support import made_clips
from tests.support.made_clips import NAMES, Y_UP, axes_along, random_axes, write_bvh
from vh_addon.animation.cast.assets import borrow, mannequin, mannequin_rig
from vh_addon.animation.clips.bend_distribution import degrees_past_limits
from vh_addon.animation.clips.retarget import retarget
from vh_addon.base.errors import InputError
from vh_addon.character.skeleton import ELBOW, HEAD, HIP, PELVIS, SHOULDER, TRUNK, WRIST, joint_positions
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.maths.rotations import IDENTITY, X, Y, compose, from_axis_angle, normalise, rotate
from vh_addon.shot.model import Clip

WORLDS = {"y": Y_UP, "z": IDENTITY, "x": from_axis_angle(Y, np.pi / 2), "-y": from_axis_angle(X, np.pi / 2)}


def played(path):
    """On the mannequin."""
    loan = borrow(Clip("walk", path, origin="shot.yaml:4"), read_bvh(path))
    return retarget(loan.recording, loan.source, mannequin_rig("average")[1].body)


def shape(motion):
    """Joints from the hips, with the body turned to face the same way."""
    joints = joint_positions(motion.body.joints, motion.poses)
    left = (joints[:, HIP[0]] - joints[:, HIP[1]]).mean(axis=0)
    return rotate(
        from_axis_angle(2, -np.arctan2(left[1], left[0])), joints - joints[:, HIP].mean(axis=1, keepdims=True)
    )


def gap(folder, clip, **written):
    twin, other = (played(write_bvh(folder / name, clip, **keys)) for name, keys in (("a.bvh", {}), ("b.bvh", written)))
    return np.linalg.norm(shape(twin) - shape(other), axis=2).max()


@pytest.mark.parametrize("axis", [*np.eye(3).tolist(), *(-np.eye(3)).tolist()])
def test_bones_all_along_one_axis(tmp_path, axis):
    channels, ends = (6, True) if sum(axis) > 0 else (3, False)
    assert gap(tmp_path, made_clips.walk(), axes=axes_along(axis), channels=channels, ends=ends) < 0.03


@pytest.mark.parametrize("seed", range(12))
def test_a_walk_in_random_joint_axes(tmp_path, seed):
    random = np.random.default_rng(seed)
    world = list(WORLDS.values())[seed % 4]
    written = {"axes": random_axes(random), "world": world, "channels": random.choice([3, 6]), "ends": seed % 3 > 0}
    assert gap(tmp_path, made_clips.walk(), **written) < 0.03


def test_only_the_head_has_axes_of_its_own(tmp_path):
    axes = np.tile(from_axis_angle(X, np.pi / 2), (len(NAMES), 1))
    axes[NAMES.index("head")] = compose(from_axis_angle(Y, np.pi / 2), axes[0])
    turns = played(write_bvh(tmp_path / "walk.bvh", made_clips.walk(), axes)).poses.rotations
    assert rotate(turns[:, HEAD], np.array([0.0, 0, 1]))[:, 2].min() > 0.99


@pytest.mark.parametrize("name", ["fall", "get_up", "lie", "crawl", "swim", "sit_on_the_floor"])
@pytest.mark.parametrize("written", ["plainly", "with Z up", "along X"])
def test_a_body_that_is_down_is_not_stood_up(tmp_path, name, written):
    clip = getattr(made_clips, name)()
    keys = {"with Z up": {"world": IDENTITY}, "along X": {"axes": axes_along((1, 0, 0))}}.get(written, {})
    motion = played(write_bvh(tmp_path / "clip.bvh", clip, **keys))
    joints, up = joint_positions(motion.body.joints, motion.poses), np.array([0.0, 0, 1])
    trunk = normalise(joints[:, SHOULDER].mean(axis=1) - joints[:, HIP].mean(axis=1))
    assert trunk[:, 2] == pytest.approx(rotate(clip[1][:, 0], up)[:, 2], abs=0.12)
    ahead = np.array([0.0, -1, 0])
    assert rotate(motion.poses.rotations[:, PELVIS], ahead)[:, 2] == pytest.approx(
        rotate(clip[1][:, 0], ahead)[:, 2], abs=0.2
    )


def test_a_walk_that_its_root_turns_to_another_up_axis(tmp_path):
    """Its zero pose stands along Y, and its motion along Z."""
    axes = np.tile(from_axis_angle(X, np.pi / 2), (len(NAMES), 1))
    assert gap(tmp_path, made_clips.walk(), axes=axes, world=IDENTITY) < 1e-4


def test_a_skeleton_with_no_limbs_is_still_refused(tmp_path):
    joints = "".join(f"JOINT j{n} {{ OFFSET 9 0 0 CHANNELS 1 Zrotation " for n in range(5))
    text = f"HIERARCHY\nROOT r {{ OFFSET 0 0 0 CHANNELS 1 Xposition {joints}{'} ' * 6}\nMOTION\nFrames: 2\n"
    (tmp_path / "snake.bvh").write_text(text + "Frame Time: 0.1\n0 9 9 9 9 9\n1 5 5 5 5 5\n")
    with pytest.raises(InputError, match=r"^shot.yaml:4: snake: the rig is not a humanoid"):
        played(tmp_path / "snake.bvh")


@pytest.mark.parametrize("slant", [30, -45, 70])
def test_an_elbow_on_a_slanting_axis_bends_straight_and_leaves_the_hand_in_place(tmp_path, slant):
    clip = made_clips.walk(slant, elbows=80)
    path = write_bvh(tmp_path / "walk.bvh", clip, np.tile(from_axis_angle(X, np.pi / 2), (len(NAMES), 1)))
    motion = played(path)
    assert max(degrees_past_limits(motion.poses.rotations, joint).max() for joint in range(1, TRUNK)) < 0
    joints = joint_positions(motion.body.joints, motion.poses)
    forearms = rotate(clip[1][:, [NAMES.index("forearm_l"), NAMES.index("forearm_r")]], np.array([0.0, 0, -1]))
    assert normalise(joints[:, WRIST] - joints[:, ELBOW]) == pytest.approx(forearms, abs=0.06)


@pytest.mark.parametrize(("name", "speed"), [("Male1_B3_Walk", 1.2), ("Female1_B03_Walk1", 1.3)])
def test_captured_walks_keep_their_joints_in_range(data, tmp_path, name, speed):
    """The man's spine and arms lie along X at rest; the woman's collar bones rest shrugged."""
    path = tmp_path / "walk.bvh"
    path.write_bytes(lzma.decompress((data / "capture" / "accad" / f"{name}.bvh.xz").read_bytes()))
    turns = played(path).poses.rotations
    assert max(degrees_past_limits(turns, joint).max() for joint in range(1, TRUNK)) < 6
    person = mannequin("average", (borrow(Clip("walk", path), read_bvh(path)),))
    assert person.blend_space.entries[0].table.speed == pytest.approx(speed, rel=0.2)
