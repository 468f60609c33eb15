"""Instances differ in how they walk and stand, within their poses."""

from functools import cache

import numpy as np

from tests.support.plays import Play
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.base.progress import Progress, finish
from vh_addon.instances.block_table import BLOCK
from vh_addon.instances.instance_animation import make_instance_animation
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import compose, rotate
from vh_addon.shot.model import MANNEQUIN

PLACES = "places: {a: {at: [-8, 0, 0], radius: 4}, b: {at: [12, 0, 0], radius: 3}}\n"
BODY = mannequin("average")


@cache
def played(groups, seconds, poses=400):
    """Each agent's pose on each frame, and each pose's joints by name."""
    take = Play(f"{PLACES}output: {{mode: instances, poses: {poses}}}\ngroups: [{groups}]", seconds).take
    castings = cast(take, {MANNEQUIN: [CharacterVariant(BODY, (1.75, 1.75), build="average")]})
    made = finish(make_instance_animation(take, np.arange(len(castings)), castings, Progress("", 0)))
    frames, (rests, offsets) = np.arange(len(take.shot.frame_range)), BODY.bones.local_rest
    entries = made.poses.entries[:, frames // BLOCK]
    local = compose(rests, made.channels.rotations), offsets + rotate(rests, made.channels.translations)
    joints = local_to_model(BODY.bones.parents, *local)[1]
    assert len(joints) <= poses
    chosen = made.poses.rows[entries // 2 + entries % 2 * (frames % BLOCK), 0]
    return chosen, dict(zip(BODY.bones.names, joints.swapaxes(0, 1)))


def test_walkers_have_several_gaits_and_each_keeps_to_one():
    poses, joints = played("{name: g, count: 24, spawn: a, goal: b}", 7)
    walking = poses[:, poses.shape[1] // 3 :]
    assert np.ptp(np.ptp(joints["l_radiocarpal"][walking, 1], axis=1)) > 0.1
    shares = np.array([[np.isin(one, other).mean() for other in walking] for one in walking])
    assert len({tuple(row > 0) for row in shares}) >= 4 and (shares > 0).mean() < 0.3


def test_a_style_has_gaits_of_its_own():
    poses, joints = played(
        ", ".join(f"{{name: {n}, count: 8, spawn: a, goal: b, gait: {n}}}" for n in ("old", "brisk")), 5
    )
    late = poses[:, poses.shape[1] // 2 :]
    ahead = (joints["humanoid_root"] - joints["skullbase"])[late, 1].mean(axis=1)
    assert ahead[:8].mean() > ahead[8:].mean() + 0.02 and not np.isin(late[:8], late[8:]).any()


def test_those_who_stand_change_posture_smoothly_and_glance_about_on_planted_feet():
    poses, joints = played("{name: g, count: 12, spawn: a}", 40)
    wrists = np.stack([joints[f"{side}_radiocarpal"][poses] for side in "lr"])
    assert wrists[..., 2].std(axis=1).mean() > 0.04 and np.ptp(wrists, axis=2).max(axis=(0, 2)).min() > 0.05
    assert np.linalg.norm(np.diff(wrists, axis=2), axis=3).max() < 0.15
    assert np.ptp(joints["l_talocrural"][poses], axis=1).max() < 0.02
    eyes = (joints["l_eyeball_joint"] - joints["r_eyeball_joint"])[poses]
    assert np.ptp(np.arctan2(eyes[..., 1], eyes[..., 0]), axis=1).min() > 0.4


def test_a_longer_shot_has_the_same_postures_at_the_same_times():
    (short, few), (long, many) = (played("{name: g, count: 12, spawn: a}", seconds) for seconds in (20, 40))
    np.testing.assert_allclose(few["l_radiocarpal"][short], many["l_radiocarpal"][long[:, : short.shape[1]]], atol=0.03)


def test_a_group_can_be_told_to_keep_still_and_few_poses_are_enough():
    assert not np.ptp(played("{name: g, count: 9, spawn: a, idles: none, attention: 0}", 20)[0], axis=1).any()
    assert len(np.unique(played("{name: g, count: 4, spawn: a}, {name: h, count: 4, spawn: a, goal: b}", 6, 8)[0])) == 8


def test_those_who_look_around_keep_their_postures():
    poses, joints = played("{name: g, count: 12, spawn: a, do: {repeat: look_around}}", 15)
    wrists = np.stack([joints[f"{side}_radiocarpal"][poses] for side in "lr"])
    assert wrists[..., 2].std(axis=1).mean() > 0.04 and np.linalg.norm(np.diff(wrists, axis=2), axis=3).max() < 0.2
