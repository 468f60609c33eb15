"""Each person walks in a way of their own, which a style, an age, a build or a clip shapes."""

import importlib.util

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.life import RANGES
from tests.support.running import COURSES, course, land, run, slides_and_lows, soles
from tests.support.walkers import built, performed, poses_of, walk
from vh_addon.animation.cast.assets import borrow, mannequin
from vh_addon.animation.cast.walkers import build_of
from vh_addon.animation.clips.retarget import Capture
from vh_addon.animation.locomotion.gait import GaitStyle
from vh_addon.animation.model.gait_styles import STYLES
from vh_addon.animation.model.gait_vector import SIZE, mirrored
from vh_addon.animation.model.own_gait import fit_to_capture
from vh_addon.animation.model.parameters import FOLDER
from vh_addon.animation.model.personal_gait import MEAN_WALKER, Walker
from vh_addon.animation.model.trunk_angles import trunk_angles, trunk_rotations
from vh_addon.base.errors import InputError
from vh_addon.character.skeleton import (
    ANKLE,
    BALL,
    CHEST,
    ELBOW,
    HEAD,
    HIP,
    KNEE,
    SHOULDER,
    TRUNK,
    WRIST,
    joint_positions,
)
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.maths.rotations import rotate, to_matrices, yaw_of
from vh_addon.shot import gaits
from vh_addon.shot.model import Clip

BODY = built("average").rig.body
LIFE = {name: span for name, span in RANGES.items() if not name.startswith("standing")}
STREET = "places: {west: {at: [-10, 0, 0], radius: 5}, east: {at: [15, 0, 0], radius: 3}}\ngroups: [{name: all, %s}]"


def steady(poses, fps=24):
    """Joints from the pelvis's track, once up to speed."""
    return joint_positions(BODY.joints, poses)[2 * fps :] - poses.pelvis[2 * fps :, None] * (1, 1, 0)


def swings(joints):
    return np.ptp(joints[:, WRIST, 1] - joints[:, SHOULDER, 1], axis=0)


def landings(joints, side):
    """The frames on which a foot is furthest ahead."""
    ahead = -joints[:, ANKLE[side], 1]
    return 1 + np.flatnonzero((ahead[1:-1] > ahead[:-2]) & (ahead[1:-1] >= ahead[2:]) & (ahead[1:-1] > 0.1))


def test_a_street_of_default_people_differs_as_real_people_do(data):
    spec = importlib.util.spec_from_file_location("measure_life", data.parent / "tools" / "measure_life.py")
    spec.loader.exec_module(life := importlib.util.module_from_spec(spec))
    _, castings, performances = performed(STREET % "count: 24, spawn: west, goal: east", 10)
    order, people = [limb[side] for side in range(2) for limb in (HIP, KNEE, ANKLE, SHOULDER, ELBOW, WRIST)], []
    for casting, poses in zip(castings, map(poses_of, performances, castings)):
        joints = joint_positions(casting.variant.asset.rig.body.joints * casting.style.scale, poses)
        people.append(life.person_from(joints[:, order], to_matrices(poses.rotations[:, HEAD]), 20))
    figures = life.summarise(people)
    assert {name: figures[name] for name, (low, high) in LIFE.items() if not low <= figures[name] <= high} == {}


@pytest.mark.parametrize("speed", [1.3, 3.2])
def test_no_two_strides_are_the_same_and_a_person_stays_who_they_are(speed):
    one, again, other = (steady(walk(Walker(seed), speed, 14, 120), 120) for seed in (0.2, 0.2, 0.7))
    strides, clockwork = landings(one, 0), steady(walk(MEAN_WALKER, speed, 14, 120), 120)
    assert np.array_equal(one, again) and np.abs(swings(one) - swings(other)).max() > 0.03
    assert 0.005 < np.std(np.diff(strides)) / np.mean(np.diff(strides)) < 0.05
    hands = one[strides, WRIST[1]].std(axis=0).max(), clockwork[landings(clockwork, 0), WRIST[1]].std(axis=0).max()
    assert 3 * hands[1] < hands[0] < 0.06


def test_each_style_that_a_shot_can_name_shows():
    assert {*STYLES, gaits.USUAL} == set(gaits.STYLES)
    usual, *styled = (steady(walk(Walker(style=style), 1.0, 12, 60), 60) for style in ("", *STYLES))
    styled = dict(zip(STYLES, styled))

    def stoop(joints):
        return -joints[:, HEAD, 1].mean()

    def step_times(joints):
        left, right = landings(joints, 0), landings(joints, 1)
        return [
            np.median(own[1:-1] - other[np.searchsorted(other, own[1:-1]) - 1])
            for own, other in ((left, right), (right, left))
        ]

    assert stoop(styled["old"]) > stoop(usual) + 0.05 and sum(step_times(styled["old"])) < 0.9 * sum(step_times(usual))
    assert stoop(styled["tired"]) > stoop(usual) + 0.04 and swings(styled["tired"]).max() < 0.7 * swings(usual).min()
    assert min(swings(styled["brisk"]).min(), swings(styled["child"]).min()) > 1.15 * swings(usual).max()
    assert sum(step_times(styled["strolling"])) > 1.04 * sum(step_times(usual))
    assert max(step_times(styled["limping"])) > 1.25 * min(step_times(styled["limping"]))


def test_age_build_and_haste_shape_a_walk():
    young, middling, old = (steady(walk(Walker(age=age), 1.1)) for age in (30, 65, 85))
    assert swings(young).mean() > swings(middling).mean() > swings(old).mean()
    slim, heavy = (
        steady(walk(Walker(None, "", None, *build_of(built(name), name)), 1.1)) for name in ("slim", "heavy")
    )
    assert np.diff(slim[:, ANKLE, 0]).mean() - np.diff(heavy[:, ANKLE, 0]).mean() > 0.03
    assert swings(steady(walk(MEAN_WALKER, 1.8))).mean() > 1.15 * swings(young).mean()


def test_a_shots_style_age_and_mood_reach_the_pose():
    def head(keys):
        _, (casting,), (performance,) = performed(STREET % f"count: 1, spawn: west, goal: east, speed: 1, {keys}", 4)
        return joint_positions(BODY.joints * casting.style.scale, poses_of(performance, casting))[40:, HEAD, 2].mean()

    assert max(head("gait: old"), head("age: 88"), head("controllers: [{mood: -1}]") - 0.005) < head("age: 30") - 0.008


def test_the_weight_goes_over_before_the_first_step_and_the_body_leans_into_it():
    poses = walk(
        MEAN_WALKER,
        lambda times: (
            np.clip(1.5 * (times - 2), 0, 1.3) * (times < 6) + np.clip(1.3 - 1.5 * (times - 6), 0, 1.3) * (times >= 6)
        ),
        9,
        60,
    )
    joints = joint_positions(BODY.joints, poses)
    rise = joints[:, BALL, 2] - joints[0, BALL, 2]
    lifts = int((rise.max(axis=1) > 0.005).argmax())
    support = joints[0, ANKLE[1 - rise[lifts].argmax()], 0] - poses.pelvis[0, 0]
    assert 0.25 < (poses.pelvis[lifts, 0] - poses.pelvis[0, 0]) / support < 0.9
    lean = np.degrees(-rotate(poses.rotations[:, CHEST], np.array([0, 0, 1.0]))[:, 1])
    assert lean[120:170].mean() > lean[240:300].mean() + 2 > lean[370:410].mean() + 4


def test_the_head_leads_a_turn_and_the_chest_follows():
    poses = walk(MEAN_WALKER, 1.1, 6, turning=lambda times: 1.6 * ((times > 3) & (times < 4)))
    head, chest = (np.unwrap(yaw_of(poses.rotations[:, joint])) for joint in (HEAD, CHEST))
    assert np.degrees((head - chest)[66:84].mean()) > 6 and abs(head[-24:].mean() - chest[-24:].mean()) < 0.05


def test_people_who_share_a_clip_differ_but_less_than_strangers(data):
    path = data / "motions" / "walk_02_01.bvh"
    person = mannequin("average", (borrow(Clip("walk", path), read_bvh(path)),))
    walkers = [Walker(seed) for seed in np.random.default_rng(0).random(12)]
    shared, own = (
        np.std([swings(steady(walk(each, 1.2, person=who))) for each in walkers], axis=0) for who in (person, None)
    )
    assert (shared > 0.015).all() and (shared < 0.7 * own).all()


def capture_of(poses, fps):
    return Capture("take", fps, BODY, joint_positions(BODY.joints, poses)[:, HIP].mean(axis=1), poses.rotations)


@pytest.mark.parametrize(("walker", "speed"), [(Walker(0.31), 1.3), (Walker(0.5, "old"), 0.9), (Walker(0.9), 3.3)])
def test_a_gait_that_is_fitted_to_someone_moves_as_they_do(walker, speed):
    them = walk(walker, speed, 12, 60)
    fitted = fit_to_capture(capture_of(them, 60), "here")

    def summary(poses):
        joints = steady(poses, 60)[:, [HEAD, *WRIST, *ELBOW, *KNEE, *ANKLE]]
        return np.array([joints.mean(axis=0), joints.std(axis=0)])

    ours, mean = (
        np.abs(summary(walk(each, speed, 12, 60)) - summary(them)) for each in (Walker(fitted=fitted), MEAN_WALKER)
    )
    assert ours.max() < 0.025 and ours.mean() < 0.5 * mean.mean()


def test_no_gait_is_fitted_to_one_who_stands():
    with pytest.raises(InputError, match=r"here: 'take' holds no steady stride.*at least two steps"):
        fit_to_capture(capture_of(walk(Walker(0.3), 0, 3), 24), "here")


@settings(max_examples=25)
@given(
    st.floats(0, 0.999), st.sampled_from(["", *STYLES]), st.floats(0.3, 4.5), st.sampled_from(COURSES), st.booleans()
)
def test_anybodys_feet_hold(seed, style, speed, name, hilly):
    ground, manner = land(hilly), GaitStyle(walker=Walker(seed, style))
    slides, lows = slides_and_lows(
        ground, soles(run(built("average"), ground, course(ground, name, speed), manner, 24), 1), 24
    )
    assert slides.mean() <= 0.01 and np.percentile(slides, 99) <= 0.1 and lows.min() >= -0.02


@given(st.integers(0, 2**32))
def test_angles_and_mirrors_can_be_undone(seed):
    random = np.random.default_rng(seed)
    angles, stride = random.uniform(-2, 2, (3, TRUNK, 3)), random.normal(size=SIZE)
    assert trunk_angles(trunk_rotations(angles)) == pytest.approx(angles)
    assert np.array_equal(mirrored(mirrored(stride)), stride) and not np.allclose(mirrored(stride), stride)


def test_the_model_is_under_two_megabytes():
    assert 0 < sum(path.stat().st_size for path in FOLDER.iterdir()) < 2e6
