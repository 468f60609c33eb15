"""People who stand, as their keys play them."""

import numpy as np
import pytest

from tests.support.sets import block, floor, quad
from tests.support.waiting import FPS, waiters
from vh_addon.animation.keys.keying import key_agent
from vh_addon.character.joint_limits import Ranges
from vh_addon.character.skeleton import ANKLE, ELBOW, HEAD, HIP, JOINTS, KNEE, PELVIS, SHOULDER, WAIST, WRIST, to_local
from vh_addon.maths.rotations import compose, inverse, rotate
from vh_addon.shot.joints import limits_with


@pytest.fixture(scope="module")
def minute():
    return waiters(count=12, seconds=60)


def ranges(wrists):
    """As the field's figure has it: the mean over windows of 8 s, for the hand that moves more."""
    windows = [wrists[start : start + 8 * FPS] for start in range(0, len(wrists) - 8 * FPS + 1, 2 * FPS)]
    return np.mean(
        [np.linalg.norm(np.subtract(*np.percentile(each, [95, 5], axis=0)), axis=1).max() for each in windows]
    )


def excess(waiter, own=()):
    """The most degrees by which any joint passes its limits."""
    joints = list(range(1, len(JOINTS)))
    limits = Ranges(joints, limits_with(own))
    return limits.excess(
        compose(inverse(limits.middles)[:, None], to_local(waiter.rotations)[:, joints].swapaxes(0, 1))
    ).max()


def skids(waiter, ground=lambda points: 0):
    """The furthest that a point of a sole moves in a frame while it is on the ground, and the deepest that any goes."""
    soles = waiter.soles
    heights = soles[..., 2] - ground(soles)
    down = (heights[1:] < 0.003) & (heights[:-1] < 0.003)
    return np.linalg.norm(np.diff(soles[..., :2], axis=0), axis=-1)[down].max(), -heights.min()


@pytest.mark.parametrize("seconds", [10, 30, 60])
def test_hands_move_and_differ_as_much_as_real_ones(minute, seconds):
    wrists = [each.wrists[: seconds * FPS + 1] for each in minute[1]]
    assert 0.08 < np.median([ranges(each) for each in wrists]) < 0.22
    assert 0.04 < np.std([each[..., 2].max(axis=1).mean() for each in wrists]) < 0.14


def test_people_are_in_varied_postures_on_the_first_frame(minute):
    firsts = np.array([each.wrists[0].ravel() for each in minute[1]])
    apart = np.linalg.norm(firsts[:, None] - firsts, axis=2)[np.triu_indices(12, 1)]
    assert np.median(apart) > 0.2


def test_nobody_repeats_themselves_or_another(minute):
    hips = np.array([each.joints[:, PELVIS, :2] - each.joints[:, PELVIS, :2].mean(axis=0) for each in minute[1]])
    speeds = np.array([np.linalg.norm(np.diff(each.wrists, axis=0), axis=2).sum(axis=1) for each in minute[1]])
    assert np.corrcoef(speeds)[np.triu_indices(12, 1)].max() < 0.6
    assert np.abs(hips).max(axis=(1, 2)).min() > 0.025
    for each in minute[1]:
        moments = each.joints[:: FPS // 2, [PELVIS, HEAD, *WRIST]].reshape(121, -1)
        assert min(np.linalg.norm(moments[lag:] - moments[:-lag], axis=1).mean() for lag in range(6, 80)) > 0.03


def test_all_is_the_default():
    (_, (asked,)), (_, (usual,)) = (waiters(keys, count=1, seconds=4) for keys in ("idles: All", ""))
    assert np.array_equal(asked.joints, usual.joints)


def test_the_free_leg_has_the_dropped_hip_and_the_bent_knee():
    for each in waiters("idles: weight", seconds=40)[1]:
        tilt = each.joints[:, HIP[1], 2] - each.joints[:, HIP[0], 2]
        lengths = np.linalg.norm(each.joints[:, HIP] - each.joints[:, ANKLE], axis=2)
        hips = rotate(inverse(each.rotations[:1, PELVIS]), each.joints[:, HIP].mean(axis=1) - each.joints[0, PELVIS])
        assert np.corrcoef(-hips[:, 0], tilt)[0, 1] > 0.8
        assert np.corrcoef(tilt, lengths[:, 1] - lengths[:, 0])[0, 1] > 0.9 and np.ptp(tilt) > 0.006


def test_feet_step_but_never_slide_or_sink(minute):
    assert sum(np.ptp(each.joints[:, ANKLE, :2], axis=0).max() > 0.04 for each in minute[1]) >= 5
    for each in minute[1]:
        slide, sink = skids(each)
        assert slide < 0.001 and sink < 0.003
        assert each.soles[..., 2].min(axis=2).min(axis=1).max() < 0.003  # one is always down


def test_motion_is_gentle_and_within_the_joints_limits(minute):
    assert max(each.jolt() for each in minute[1]) < 16
    assert max(excess(each) for each in minute[1]) < 2


@pytest.mark.long
def test_forearms_and_hands_stay_out_of_the_body():
    everything = "idles: [hanging, folded, clasped, behind, hips, chin, elbow, phone, watch, face, hair, neck, stretch]"
    for each in waiters(everything, count=12, seconds=90, seed=1)[1]:
        girth, elbows, wrists = each.rig.girth, each.joints[::3, ELBOW], each.joints[::3, WRIST]
        palms = wrists + rotate(each.rotations[::3, WRIST], np.array([0, 0, -0.5 * girth.hand * each.scale]))
        each.joints, each.rotations = each.joints[::3], each.rotations[::3]
        points = each.seen_from(WAIST, np.concatenate([(elbows + wrists) / 2, wrists, palms], axis=1)).reshape(-1, 3)
        points = points[points[:, 2] < each.rig.body.joints[SHOULDER[0], 2]] - (0, girth.axis, 0)
        assert max(girth.radius(z, np.arctan2(x, -y)) - np.hypot(x, y) for x, y, z in points) < 0.015


def test_one_who_stands_needs_few_keys(minute):
    take, people = minute
    keys = [key_agent(take, agent, each.casting, each.performance) for agent, each in enumerate(people[:4])]
    assert np.mean([len(each.points) / len(each.ends) for each in keys]) < 0.2 * 60 * FPS


def test_a_longer_shot_begins_as_a_shorter_one_at_any_frame_rate():
    script = "do: [wait: 7, go_to: there]"
    long = waiters(script, seconds=12)[1]
    for seconds in (5.5, 6.5):
        for one, other in zip(waiters(script, seconds=seconds)[1], long):
            assert np.abs(one.joints - other.joints[: len(one.joints)]).max() < 1e-5
    for one, other in zip(waiters(script, seconds=6, fps=60)[1], long):
        assert np.abs(one.joints[::3] - other.joints[: 6 * FPS + 1]).max() < 0.003


def test_on_a_slope_a_foot_steps_along_it():
    slope = quad(*((x, y, 0.25 * x) for x, y in ((-9, -9), (15, -9), (15, 9), (-9, 9))))
    people = waiters("idles: {feet: 5, hanging: 1}", seconds=30, parts=[slope], radius=1.5, count=3)[1]
    assert any(np.ptp(each.joints[:, ANKLE, :2], axis=0).max() > 0.04 for each in people)
    for each in people:
        slide, sink = skids(each, lambda points: 0.25 * points[..., 0])
        assert slide < 0.002 and sink < 0.006


def test_no_foot_is_set_over_an_edge():
    plinth = block(-0.2, -0.2, 0.2, 0.2, 0)
    for seed in range(3):
        (one,) = waiters("idles: {feet: 5}", 1, 40, seed, [floor(z=-0.15), plinth], radius=0)[1]
        first, soles = one.soles[0], one.soles
        assert np.abs(soles[..., :2]).max() < max(np.abs(first[..., :2]).max(), 0.2) + 0.03


def test_elbows_stay_in_in_a_crush():
    def widest(radius):
        people = waiters("idles: hips", count=12, seconds=4, radius=radius)[1]
        return np.median([np.abs(each.seen_from(PELVIS, each.joints[:, ELBOW])[..., 0]).max() for each in people])

    assert widest(1.1) < 0.29 < 0.33 < widest(9)


def test_a_characters_own_limits_leave_postures_out():
    stiff = "characters: {stiff: {joints: {elbow: {bend: [0, 45]}, knee: {bend: [0, 20]}}}}"
    for each in waiters("character: stiff", seconds=30, top=stiff)[1]:
        assert excess(each, each.casting.character.joints) < 1
        assert np.ptp(each.joints[:, KNEE], axis=0).max() < 0.001
