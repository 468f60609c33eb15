"""People differ in hand, size and timing, and what the shot says stays exact."""

from itertools import pairwise

import numpy as np
import pytest

from tests.animation.skills.test_skills import MOST_JOLT, MOST_SPIN
from tests.support.performers import Performers, row_of
from tests.support.plays import Play
from vh_addon import vocabulary
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.skills.manner import fitted
from vh_addon.base.progress import Progress, finish
from vh_addon.behaviour.skill_specs import skill_specs
from vh_addon.character.mannequin.builds import BUILDS
from vh_addon.character.skeleton import ANKLE, CHEST, ELBOW, HEAD, HIP, KNEE, SHOULDER, WRIST
from vh_addon.instances.instance_animation import make_instance_animation
from vh_addon.maths.mesh_distance import MeshDistance
from vh_addon.maths.rotations import rotate

UP = np.array([0.0, 0, 1])
FOLDED, BEHIND = ((38, -4, -68), (112, 0, 0)), ((-38, 12, -88), (68, 0, 0))


def performed(do, count=90):
    gestures = row_of(do, count, 7).gestures
    return [[each for each in gestures[agent] if each.skill != "halt"] for agent in range(count)]


def peaks(values, where=True):
    return 1 + np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]) & where)


def depths(people, agent, every=6):
    """The metres by which a hand's skin is inside the head, trunk or legs, on some frames."""
    skins, triangles, joints = people.skin(agent, np.arange(0, len(people.times), every))
    body = triangles[np.isin(joints[triangles], [*range(HEAD + 1), 6, 10, *HIP, *KNEE]).all(axis=1)]
    found = []
    for skin in skins:
        points = skin[np.isin(joints, WRIST)][::16]
        apart = MeshDistance(skin[body]).distances(points)
        points, apart = points[apart < 0.1], apart[apart < 0.1]
        # From inside, the skin fills the whole view.
        a, b, c = np.moveaxis(skin[body] - points[:, None, None], 2, 0)
        a, b, c = (each / np.linalg.norm(each, axis=2, keepdims=True) for each in (a, b, c))
        angles = np.arctan2((a * np.cross(b, c)).sum(axis=2), 1 + (a * b + b * c + c * a).sum(axis=2))
        found.append(apart[np.abs(angles.sum(axis=1)) > 1.2 * np.pi].max(initial=0))
    return np.array(found)


def test_about_one_in_nine_is_left_handed_in_every_skill():
    people = performed("[wave, kick, {point: row, seconds: 0.5}]")
    left = [[wave.parts == ("left_arm",), kick.numbers["leg"] == 0] for wave, kick, *_ in people]
    assert 4 <= np.sum(left, axis=0)[0] <= 18 and all(hand == leg for hand, leg in left)
    assert all(point.parts == wave.parts for wave, _, point in (each for each in people if len(each) == 3))


def test_what_the_shot_names_is_exact():
    for wave, kick in performed("[{wave: right, times: 2, cycle: 0.5}, {kick: right, cycle: 1.2}]"):
        assert (wave.parts, wave.numbers, kick.numbers["leg"]) == (("right_arm",), {"times": 2, "cycle": 0.5}, 1)
        assert (wave.end - wave.start, kick.end - kick.start) == pytest.approx((1.45, 1.2))


def test_a_skill_beside_one_of_the_left_hand_takes_the_right():
    assert all(one.start == other.start for one, other in performed("{together: [wave, {wave: left}]}"))


@pytest.mark.parametrize("skill", ["wave", "clap", "cheer", "nod", "jump"])
def test_a_tempo_is_the_persons_own_and_a_little_different_each_time(skill):
    people = performed(f"[{skill}, {skill}]", 30)
    first, second = np.array([[each.numbers["cycle"] for each in own] for own in people]).T
    low, high = skill_specs()[skill].tempo
    assert low <= first.min() < first.max() <= high and np.ptp(first) > 0.6 * (high - low)
    assert np.corrcoef(first, second)[0, 1] > 0.8 and (first != second).all()


@pytest.mark.parametrize("skill", ["wave", "clap"])
def test_tempos_overlap_those_of_the_recordings(skill):
    (low, high), (quick, slow) = skill_specs()[skill].tempo, fitted(f"{skill}_seconds")
    assert min(high, slow) - max(low, quick) > 0.4 * (slow - quick)


def test_waves_run_from_small_to_high_and_each_has_its_three():
    people = Performers("{wave: right, times: 3}", 16, 3)
    heights = people.hands()[:, 60, 1, 2] - 0.065  # from the shoulder
    assert heights.min() < 0.03 and heights.max() > 0.36 and heights.std() > 0.1
    for inwards, _, up in people.hands(0.16)[:, :, 1].swapaxes(1, 2):
        raised = up > up.max() - 0.2
        waves = peaks(inwards, (raised & (inwards > inwards[raised].max() - 0.08))[1:-1])
        assert len(waves) == 3 and all(np.ptp(inwards[one:other]) > 0.1 for one, other in pairwise(waves))


@pytest.mark.long(but=1)
@pytest.mark.parametrize("build", ["slim_feminine", "heavy"])
def test_palms_meet_once_in_each_clap(build):
    people = Performers("{clap: 6}", 6, 4, build)
    for agent, palms in enumerate(people.hands(0.07)):
        gaps = np.linalg.norm(palms[:, 0] - palms[:, 1], axis=1)
        shut = np.flatnonzero(np.diff((gaps < 0.04).astype(int)) > 0) + 2
        assert len(shut) == 6 and gaps[shut[0] : shut[-1]].max() > 0.09 and gaps.min() > 0.02
        (skin,), triangles, joints = people.skin(agent, shut[[2]])
        left = skin[triangles[(joints[triangles] == WRIST[0]).all(axis=1)]]
        assert MeshDistance(left).distances(skin[joints == WRIST[1]]).min() < 0.004


def test_a_crowd_claps_out_of_phase_unless_it_is_given_a_cycle():
    def togetherness(do):
        gaps = np.linalg.norm(np.diff(Performers(do, 10, 5, fps=30).hands(0.07), axis=2)[:, 60:, 0], axis=2)
        return np.corrcoef(gaps)[np.triu_indices(10, 1)].mean()

    assert togetherness("{clap: 99}") < 0.15 and togetherness("{clap: 99, cycle: 0.5}") > 0.6


def test_no_two_beats_are_alike():
    palms = Performers("{clap: 30, cycle: 0.4}", 1, 12).hands(0.07)[0, 60:]
    gaps = np.linalg.norm(palms[:, 0] - palms[:, 1], axis=1)
    widest = peaks(gaps, gaps[1:-1] > 0.06)
    assert 0.05 < gaps[widest].std() / gaps[widest].mean() < 0.25
    assert 0.025 < np.diff(widest).std() / np.diff(widest).mean() < 0.1


def test_a_crowd_cheers_in_several_ways():
    people = Performers("{cheer: 9}", 30, 3, fps=24)
    hands, hips = people.hands()[:, 24:], people.joints[:, 24:, HIP[0], 2]
    tops, strokes = hands[..., 2].max(axis=1), np.ptp(hands[..., 2], axis=1)
    claps = np.linalg.norm(np.diff(hands, axis=2), axis=3).min(axis=(1, 2)) < 0.12
    high = tops.min(axis=1) > 0.3
    ways = {
        "both arms": high & (strokes.min(axis=1) > 0.15),
        "a fist": np.ptp(tops, axis=1) > 0.4,
        "held up": high & ~claps & (strokes.max(axis=1) < 0.12),
        "clapping": high & claps,
        "a bounce": np.ptp(hips, axis=1) > 0.04,
    }
    assert [name for name, who in ways.items() if not 1 <= who.sum() <= 15] == []
    assert np.ptp(people.joints[:, :, ANKLE], axis=1).max() < 0.002


def test_people_sit_and_rise_in_their_own_time_leaning_as_recorded_ones_do():
    people = Performers("[{sit_down: , height: 0.45}, wait: 1.6, stand_up]", 12, 6, fps=30)
    hips, began = people.joints[:, :, HIP, 2].mean(axis=2), people.take.gestures[0][-1].start
    assert hips[:, 100] - 0.096 * people.sizes == pytest.approx(0.45, abs=0.005)
    down = (hips < hips[:, [100]] + 0.02).argmax(axis=1) / 30 - began
    assert 0.8 < down.min() < down.max() < 1.9 and np.ptp(down) > 0.4
    leans = np.degrees(np.arccos(rotate(people.rotations[:, :, CHEST], UP)[..., 2]))
    for most in (leans[:, :100].max(axis=1), leans[:, 100:].max(axis=1)):
        assert 35 < most.mean() < 55 and most.std() > 4
    assert np.ptp(people.joints[:, :, ANKLE], axis=1).max() < 0.002


def test_the_old_sit_down_more_slowly():
    young, old = (Performers("sit_down", 6, 2, fps=20, more=f"age: {age}").joints[:, :, HIP[0], 2] for age in (30, 85))
    assert (old[:, 0] - old[:, 30]).mean() < (young[:, 0] - young[:, 30]).mean() - 0.05


def test_those_who_start_seated_are_not_seen_to_settle():
    people = Performers("start_seated", 6, 2, fps=20)
    assert np.linalg.norm(people.joints[:, 0, HIP] - people.joints[:, 10, HIP], axis=2).max() < 0.003
    assert np.linalg.norm(people.joints[:, 0, HEAD] - people.joints[:, 10, HEAD], axis=1).max() < 0.03


@pytest.mark.parametrize(("do", "joint"), [("jump", WRIST[1]), ("{kick: right}", ANKLE[1])])
def test_jumps_and_kicks_differ_in_size(do, joint):
    people = Performers(do, 8, 3, fps=30)
    assert np.ptp(np.ptp(people.joints[:, :, joint, 2], axis=1) / people.sizes) > 0.1


@pytest.mark.long(but=2)
@pytest.mark.parametrize("arms", [FOLDED, BEHIND])
@pytest.mark.parametrize("do", ["{wave: both, times: 1}", "{clap: 1}", "{cheer: 1}"])
def test_hands_go_round_the_body_from_other_postures(do, arms):
    people = Performers(do, 2, 1, arms=arms)
    assert people.jolt() < MOST_JOLT and people.spin() < MOST_SPIN
    assert all((each := depths(people, agent, 4)).max() < each[0] + 0.015 for agent in range(2))


def test_a_hand_stays_on_the_lap_while_the_other_waves():
    waving, still = (Performers(f"[start_seated, {do}]", 6, 1, fps=20).joints for do in ("{wave: right}", "wait"))
    apart = np.linalg.norm(waving - still, axis=3).max(axis=(0, 1))
    assert apart[WRIST[0]] < 0.005 and apart[SHOULDER[0]] > 0.03


@pytest.mark.long
@pytest.mark.parametrize("build", BUILDS)
def test_nobody_pops_or_puts_a_hand_through_the_body(build):
    do = "[wait: 0.3, {wave: , times: 1}, {clap: 2}, {cheer: 2}, sit_down, {clap: 1}, stand_up]"
    people = Performers(do, 6, 9, build)
    assert people.jolt() < MOST_JOLT and people.spin() < MOST_SPIN
    assert max(depths(people, agent, 17).max() for agent in range(6)) < 0.02


@pytest.mark.long
def test_nobody_pops_in_sitting_on_the_ground():
    people = Performers("[{sit_down: , height: 0}, wait: 0.5, stand_up]", 10, 5, "heavy")
    assert people.jolt() < 0.75 * MOST_JOLT and people.spin() < MOST_SPIN


def test_instances_cheer_in_several_manners():
    people = Performers("{cheer: 9, cycle: 0.6}", 30, 2, fps=24)
    castings = cast(people.take, {people.take.shot.characters[0]: [CharacterVariant(people.asset, None)]})
    made = finish(make_instance_animation(people.take, np.arange(30), castings, Progress("", 0)))
    arms = made.channels.rotations[:, np.isin(people.asset.rig.joints, [*SHOULDER, *ELBOW])]
    rows, changes = np.divmod(made.poses.entries[:, 2], 2)  # as the third block begins
    shown = arms[made.poses.rows[rows, 0]].reshape(-1, 16)
    assert changes.all()
    assert len(np.unique(shown.round(1), axis=0)) >= 4 and len(arms) <= people.take.shot.output.poses


def test_a_plug_ins_skill_with_no_pose_is_reported():
    @vocabulary.action()
    def salute(crowd, agents, memo):
        """Salute."""
        crowd.gestures.perform(agents, "salute", ("right_arm",), memo)
        return np.full(len(agents), vocabulary.RUNNING)

    try:
        text = "places: {a: {at: [0, 0, 0], radius: 3}}\ngroups: [{name: b, count: 2, spawn: a, do: [jump, salute]}]"
        (problem,) = Play(text, 3).report["problems"]
    finally:
        vocabulary.unregister(salute)
    assert problem["kind"] == "unposed" and "'salute', which has no pose" in problem["message"]
