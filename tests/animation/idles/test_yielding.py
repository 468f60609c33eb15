"""Idles beside all else that moves a body, and what a shot can ask of them."""

import numpy as np
import pytest

from tests.support.bakes import agents, bake, joint_paths
from tests.support.made_clips import motion, write_bvh
from tests.support.plays import shot_of
from tests.support.sets import block, floor
from tests.support.shots import write_shot
from tests.support.waiting import FPS, waiters
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant
from vh_addon.animation.idles.notices import idle_warnings
from vh_addon.animation.idles.shared import posture_changes
from vh_addon.base.errors import InputError
from vh_addon.character.skeleton import (
    ANKLE,
    HEAD,
    HIP,
    JOINTS,
    KNEE,
    PELVIS,
    SHOULDER,
    WRIST,
    Poses,
    joint_positions,
    to_local,
)
from vh_addon.maths.rotations import IDENTITY
from vh_addon.shot.model import MANNEQUIN

STILL = "idles: none"


def gaps(keys, idles="", joints=slice(None), **more):
    """(agents, frames): how far each is from what it does with no idles."""
    ours, plain = (waiters(", ".join(filter(None, (keys, each))), **more)[1] for each in (idles, STILL))
    return np.array([np.linalg.norm(a.joints - b.joints, axis=2)[:, joints].max(axis=1) for a, b in zip(ours, plain)])


def test_none_leaves_only_breath():
    for each in waiters(STILL, seconds=20)[1]:
        moves = np.ptp(each.joints, axis=0).max(axis=1)
        assert moves[[PELVIS, *ANKLE]].max() < 1e-6 and 0.002 < moves[HEAD] < 0.03 and moves.max() < 0.03


def test_one_named_posture_is_held_by_all_from_the_first_frame():
    for each in waiters("idles: behind", seconds=40)[1]:
        assert each.wrists[..., 1].min() > 0.08 and np.ptp(each.wrists, axis=0).max() < 0.01


def test_weights_share_out_the_postures():
    people = waiters("idles: {folded: 3, behind: 1}", count=24, seconds=1, radius=12)[1]
    assert 16 <= sum(each.are_folded[0] for each in people) <= 20


@pytest.mark.parametrize("written", ["{Folded: 2, pockets: 1}", "[folded: 2, pockets]", "'folded 2, pockets'"])
def test_each_way_of_writing_idles_means_the_same(written):
    text = f"places: {{a: {{at: [0, 0, 0]}}}}\ngroups: [{{name: g, count: 1, spawn: a, idles: {written}}}]"
    assert shot_of(text).groups[0].idles == "folded 2, pockets"


@pytest.mark.parametrize(
    ("written", "message"),
    [("foldd", "Did you mean 'folded'"), ("[none, folded]", "Keep one or the others"), ("{folded: -1}", "weight")],
)
def test_wrong_idles_are_refused(written, message):
    with pytest.raises(InputError, match=message):
        shot_of(f"places: {{a: {{at: [0, 0, 0]}}}}\ngroups: [{{name: g, count: 1, spawn: a, idles: {written}}}]")


def test_a_posture_that_a_character_cannot_hold_is_warned_of():
    stiff = "characters: {stiff: {joints: {elbow: {bend: [0, 60]}}}}\nplaces: {a: {at: [0, 0, 0]}}"
    shot = shot_of(stiff + "\ngroups: [{name: g, count: 1, spawn: a, character: stiff, idles: [folded, weight]}]")
    (warning,) = idle_warnings(shot, {shot.characters[0]: [CharacterVariant(mannequin("average"), None)]})
    assert "cannot do folded, as" in warning


def test_hands_and_feet_are_back_as_one_sets_off_and_are_taken_up_on_arrival():
    script = "do: [wait: 12, go_to: there], speed: 1.4"
    more = {"count": 4, "seconds": 32, "radius": 2}
    people = waiters(f"{script}, idles: {{folded: 1, feet: 5}}", **more)[1]
    assert all(each.are_folded[[0, 11 * FPS, -1]].all() for each in people)
    assert gaps(script, "idles: {folded: 1, feet: 5}", **more)[:, 14 * FPS : 18 * FPS].max() < 0.003
    assert gaps(script, "idles: {feet: 5}", ANKLE, **more)[:, 12 * FPS : 18 * FPS].max() < 0.001


def test_a_brief_halt_gets_no_posture():
    script = "do: [go_to: there, wait: 0.8, go_to: here]"
    assert gaps(script, "idles: folded", count=1, seconds=16, radius=0).max() < 0.01


def test_a_wave_starts_from_folded_arms_without_a_pop():
    script = "do: [wait: 3, wave, wait: 9]"
    for each, plain in zip(waiters(f"{script}, idles: folded", seconds=14)[1], waiters(f"{script}, {STILL}")[1]):
        assert each.are_folded[[0, 2 * FPS, -1]].all() and not each.are_folded[4 * FPS]
        assert each.jolt() < 1.3 * plain.jolt()


def test_few_walk_with_a_hand_in_a_pocket_or_on_a_phone_and_nobody_runs_so():
    more = {"count": 40, "seconds": 4}
    keep = gaps("do: [walk: {metres: 9}]", joints=WRIST, **more)[:, 2 * FPS :].min(axis=1) > 0.02
    assert 2 <= keep.sum() <= 5
    assert gaps("do: [run: {metres: 20}]", joints=WRIST, **more)[:, 3 * FPS :].max() < 0.001


def test_a_hand_with_a_prop_is_left_alone():
    top = "characters: {guard: {props: [{bone: r_radiocarpal, object: Spear}]}}"
    people = waiters("character: guard", count=12, seconds=30, top=top)[1]
    reaches = np.array([np.linalg.norm(each.joints[:, WRIST] - each.joints[:, SHOULDER], axis=2) for each in people])
    left, right = np.ptp(reaches, axis=1).max(axis=0)
    assert left > 0.1 and right < 0.001


def test_the_old_clasp_their_hands_and_the_young_use_phones():
    def shares(age):
        people = waiters(f"age: {age}", count=48, seconds=1, radius=14)[1]
        bows = [to_local(each.rotations)[0, HEAD, 1] for each in people]
        return sum(each.wrists[0, :, 1].min() > 0.08 for each in people), (bows > np.median(bows) + 0.07).sum()

    (young_behind, young_phones), (old_behind, old_phones) = shares(25), shares(82)
    assert old_behind > 2 * young_behind and young_phones > old_phones


@pytest.fixture(scope="module")
def sitters():
    return waiters("do: [start_seated: {height: 0.45}, wait: 50, stand_up]", count=12, seconds=55, radius=12)[1]


def test_sitters_live_with_their_hips_on_the_seat(sitters):
    seated = slice(0, 49 * FPS)
    firsts = np.array([each.wrists[0].ravel() for each in sitters])
    assert np.median(np.linalg.norm(firsts[:, None] - firsts, axis=2)) > 0.1
    for each in sitters:
        assert np.ptp(each.joints[seated, HIP].mean(axis=1), axis=0).max() < 0.003
        assert np.ptp(each.wrists[seated], axis=0).max() > 0.08 and each.jolt() < 25
        assert each.soles[..., 2].min() > -0.005
    assert sum(np.ptp(each.joints[seated, ANKLE], axis=0).max() > 0.05 for each in sitters) > 6


def test_those_on_the_floor_keep_their_hands_at_their_knees():
    script = "do: [start_seated: {height: 0}, wait: 30], idles: [hanging, clasped, lean, folded]"
    for each in waiters(script, seconds=25)[1]:
        assert np.linalg.norm(each.joints[:, WRIST] - each.joints[:, KNEE], axis=2).max() < 0.22


def test_nobody_leans_on_their_knees_through_a_table():
    def furthest(*table):
        script = "do: [face: there, sit_down: {height: 0.45}, wait: 9], idles: lean"
        people = [waiters(script, 1, 9, seed, [floor(), *table], radius=0)[1][0] for seed in range(3)]
        return max(each.joints[-1, HEAD, 0] - each.joints[-1, PELVIS, 0] for each in people)

    assert furthest() > 0.25 > 0.18 > furthest(block(0.35, -1, 1, 1, 0.75, 0.7))


def test_instances_get_postures_that_start_from_the_stance_on_its_feet():
    asset = mannequin("heavy")
    body = asset.rig.body
    stance = Poses(body.joints[:1], np.tile(IDENTITY, (1, len(JOINTS), 1)))
    changes = posture_changes(asset, stance, 6, MANNEQUIN, None)
    assert {"folded", "pockets", "phone"} <= {each.name for each in changes}
    assert sum(each.weight for each in changes) == pytest.approx(1)
    for each in changes:
        joints = joint_positions(body.joints, each.poses)
        assert np.allclose(joints[0], body.joints, atol=1e-6) and np.allclose(
            joints[:, ANKLE], body.joints[ANKLE], atol=5e-4
        )
    assert posture_changes(asset, stance, 6, MANNEQUIN, "none") == []


def test_a_prop_that_is_a_phone_is_used_in_the_hand_that_has_it():
    top = "characters: {caller: {props: [{bone: l_radiocarpal, object: Phone.001}]}}"
    heights = np.array([each.wrists[0, :, 2] for each in waiters("character: caller", 12, 1, top=top)[1]])
    assert (heights[:, 0] > 0.1).sum() >= 7 and (heights[:, 1] < heights[:, 0] + 0.12).all()


@pytest.mark.parametrize("fps", [12, 60])
def test_those_who_come_and_go_or_began_in_a_pre_roll_are_at_ease_when_first_seen(fps):
    take, people = waiters("idles: folded, rate: 1, do: [wait: 6, leave]", 5, 6, top="pre_roll: 2", fps=fps)
    for agent, each in enumerate(people):
        assert each.are_folded[take.presence(agent)].all()


def test_an_idle_clip_keeps_its_pose_but_those_who_share_it_differ(tmp_path):
    write_bvh(tmp_path / "idle.bvh", motion(np.tile((0, 0, 0.95), (60, 1)), forearm_l=-80))
    cast = {"characters": {"own": {"clips": {"idle": "idle.bvh"}}}, "frames": [1, 100], "fps": 10}
    bake(write_shot(tmp_path, (0, 0, 0, 6), None, 4, {"character": "own", "attention": 0}, **cast))
    rises = np.array([np.subtract(*joint_paths(each, "l_radiocarpal", "l_elbow"))[:, 2] for each in agents()])
    assert np.abs(rises + 0.04).max() < 0.03
    sways = [np.subtract(*joint_paths(each, "skullbase", "humanoid_root"))[:, :2] for each in agents()]
    assert all(0.004 < np.ptp(each, axis=0).max() < 0.08 for each in sways)
