"""Each kind of fault is planted in a clean take or in its keys, and must be found at its agent and frame."""

import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from tests.support.plays import Play, at
from tests.support.sets import floor, spot, stairs, take_of, walker, wall
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.performance import pose_agent
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.skeleton import HEAD, JOINTS
from vh_addon.maths.rotations import X, compose, from_axis_angle
from vh_addon.review.library_use import library_notices
from vh_addon.review.measuring import measure_agent
from vh_addon.review.pairs import near_pairs
from vh_addon.review.report import MOST_OF_A_KIND, make_report
from vh_addon.shot.model import MANNEQUIN, Character, Group
from vh_addon.take.model import Incident
from vh_addon.take.records import WALKING
from vh_addon.world.geometry.camera_view import View

CLIMBER, NEAR, FAR, STANDER = range(4)


class Shown:
    """A take at 20 frames a second from frame 1, so that a step is a frame less 1, with everyone posed."""

    def __init__(self, take):
        self.take, self.variant = take, CharacterVariant(mannequin(next(iter(BUILDS))), None)
        self.roles = cast(take, {MANNEQUIN: [self.variant]})
        self.keys = [pose_agent(take, agent, role) for agent, role in enumerate(self.roles)]

    def problems(self, spoilt=None, take=None):
        take, keys = take or self.take, dict(enumerate(self.keys)) | (spoilt or {})
        measured = {agent: measure_agent(take, agent, self.roles[agent], own) for agent, own in keys.items()}
        return make_report(take, {}, json.loads(json.dumps(measured), object_hook=by_agent), self.roles)["problems"]

    def moved(self, agent, frames, shifts):
        """The whole body is moved by each of `shifts` on those frames, and stays moved after them."""
        keys = deepcopy(self.keys[agent])
        for axis, column in enumerate(np.transpose(shifts)):
            keys.locations[:, axis] += np.interp(self.take.shot.frame_range, frames, column)
        return {agent: keys}

    def bent(self, agent, joint, frames, degrees):
        keys, bone = deepcopy(self.keys[agent]), self.variant.asset.bones.names.index(JOINTS[joint])
        turn = from_axis_angle(X, np.radians(np.interp(self.take.shot.frame_range, frames, degrees)))
        keys.channels.rotations[:, bone] = compose(keys.channels.rotations[:, bone], turn)
        return {agent: keys}


def by_agent(entries):
    return {int(key) if key.isdigit() else key: value for key, value in entries.items()}


def found(problems):
    return [(problem["kind"], problem["agent"], problem["frame"]) for problem in problems]


@pytest.fixture(scope="module")
def clean():
    walkers = [walker((-3, 0, 0), (6, 0, 2.04)), walker((-8, -6), (9, -6)), walker((-8, 9), (9, 9), speed=3)]
    return Shown(take_of([floor(), stairs()], [*walkers, Group("still", 1, spot(-5, 4))], 8, fps=20))


@pytest.fixture(scope="module")
def crowd():
    return take_of([floor(-30, -30, 30, 30)], [Group("many", 500, spot(0, 0, radius=28))], 1, fps=20)


def test_walking_running_climbing_and_standing_are_clean(clean):
    assert clean.problems() == []


@pytest.mark.parametrize("agent", [NEAR, STANDER])
def test_a_slide_is_one_problem_at_its_fastest_frame(clean, agent):
    spoilt = clean.moved(agent, [58, 62, 63, 68], [(0, 0, 0), (0, 0.06, 0), (0, 0.1, 0), (0, 0.16, 0)])
    (problem,) = clean.problems(spoilt)
    assert found([problem]) == [("slide", agent, 63)] and problem["frames"] == [59, 68]
    assert (16 if agent == STANDER else 8) - 0.5 < problem["size"] < 16.5 and problem["unit"] == "cm"


def test_one_foot_that_drags_is_not_hidden_by_the_other(clean):
    (problem,) = clean.problems(dragged(clean))
    assert found([problem])[0][:2] == ("slide", STANDER) and "right foot" in problem["message"]


def dragged(clean):
    keys, bones = deepcopy(clean.keys[STANDER]), clean.variant.asset.bones
    keys.channels.translations[:, bones.names.index("r_hip"), 0] = np.interp(
        clean.take.shot.frame_range, [40, 50], [0, 0.1]
    )
    return {STANDER: keys}


@pytest.mark.parametrize("depth", [0.08, 0.6])
def test_sunken_feet(clean, depth):
    (problem,) = clean.problems(clean.moved(STANDER, [60, 90, 120], [(0, 0, 0), (0, 0, -depth), (0, 0, 0)]))
    assert found([problem]) == [("sink", STANDER, 90)] and problem["size"] == pytest.approx(100 * depth, abs=0.5)


@pytest.mark.parametrize("agent", [CLIMBER, NEAR, FAR])
def test_a_pop_of_the_whole_body(clean, agent):
    problems = clean.problems(clean.moved(agent, [29, 30], [(0, 0, 0), (0, 0.25, 0)]))
    assert found(problems) == [("pop", agent, 30)] and problems[0]["size"] == pytest.approx(25, abs=3)


def test_a_joint_that_flicks_for_one_frame_pops(clean):
    problems = clean.problems(clean.bent(NEAR, JOINTS.index("l_elbow"), [49, 50, 51], [0, 50, 0]))
    assert [entry for entry in found(problems) if entry[0] == "pop"] in ([("pop", NEAR, 50)], [("pop", NEAR, 51)])


def test_a_broken_limit_is_named_with_how_far(clean):
    (problem,) = clean.problems(clean.bent(STANDER, HEAD, [20, 50, 80], [0, 80, 0]))
    assert found([problem]) == [("limit", STANDER, 50)] and "`skullbase`" in problem["message"]
    assert 35 < problem["size"] < 50


def test_two_episodes_are_two_problems_and_the_larger_comes_first(clean):
    dips = [(0, 0, z) for z in (0, -0.05, 0, 0, -0.12, 0)]
    problems = clean.problems(clean.moved(STANDER, [10, 25, 40, 80, 95, 110], dips))
    assert found(problems) == [("sink", STANDER, 95), ("sink", STANDER, 25)]
    assert [problem["on_camera"] for problem in problems] == [None, None]


def test_what_happens_while_an_agent_is_absent_is_no_problem(clean):
    present = clean.take.present.copy()
    present[50:100, NEAR] = False
    spoilt = clean.moved(NEAR, [60, 61, 80, 81], [(0, 0, 0), (1, 0, -0.1), (2, 0, -0.1), (0, 0, 0)])
    assert clean.problems(spoilt, replace(clean.take, present=present)) == []


def test_measures_hold_nothing_of_the_agents_number_or_of_others(clean):
    take = clean.take
    swapped = replace(take, positions=take.positions[:, ::-1], present=take.present[:, ::-1], groups=take.groups[::-1])
    role, keys = clean.roles[NEAR], clean.moved(NEAR, [29, 30], [(0, 0, 0), (0, 0.25, 0)])[NEAR]
    assert measure_agent(take, NEAR, role, keys) == measure_agent(swapped, 3 - NEAR, role, keys)


def filmed(take, eye):
    """With a camera that looks along +Y, 60 degrees wide."""
    lens = np.array([[1.73, 0, 0, 0], [0, 0, 1.73, 0], [0, 1.002, 0, -0.2], [0, 1, 0, 0]])
    shift = np.eye(4)
    shift[:3, 3] = np.negative(eye)
    scenery = replace(take.world.scenery, view=View(np.zeros(1), np.array([eye]), (lens @ shift)[None]))
    return replace(take, world=replace(take.world, scenery=scenery))


def test_problems_are_ranked_by_their_size_on_camera(clean):
    spoilt = {}
    for agent, metres in ((NEAR, 0.2), (STANDER, 0.4), (CLIMBER, 0.3)):
        spoilt |= clean.moved(agent, [9, 10], [(0, 0, 0), (0, metres, 0)])

    def order(take):
        return [problem["agent"] for problem in clean.problems(spoilt, take)]

    assert order(clean.take) == [STANDER, CLIMBER, NEAR]
    assert order(filmed(clean.take, (-7, -10, 1))) == [NEAR, CLIMBER, STANDER]
    assert order(filmed(clean.take, (-5, 1, 1))) == [STANDER, CLIMBER, NEAR]
    assert order(filmed(clean.take, (-2, -3, 1)))[0] == CLIMBER
    shares = [problem["on_camera"] for problem in clean.problems(spoilt, filmed(clean.take, (-5, 1, 1)))]
    assert shares == [pytest.approx(0.5, abs=0.05), 0, 0]


def brought_together(take, one, other, step, lift=0):
    """`other` passes through `one`, and is 5 cm from it on that step."""
    positions = take.positions.copy()
    along = np.outer(np.arange(len(positions)) - step, (0.05, 0, 0))
    positions[:, other] = positions[step, one] + along + (0, 0.05, lift)
    return replace(take, positions=positions)


def test_an_overlap_is_one_problem_for_the_pair(clean):
    (problem,) = make_report(brought_together(clean.take, STANDER, NEAR, 40), {})["problems"]
    assert found([problem]) == [("overlap", NEAR, 41)] and problem["other"] == STANDER
    assert problem["size"] == pytest.approx(39, abs=1) and problem["frames"] == [36, 46]
    assert problem["at"] == pytest.approx([-5, 4.05, 0], abs=0.06)
    assert make_report(brought_together(clean.take, STANDER, NEAR, 40, lift=3), {})["counts"] == {"air": 1}


@pytest.mark.parametrize(
    ("rule", "group", "overlaps"),
    [
        ("{response: pass}", "", 0),
        (None, "active: false,", 0),
        (None, "show: false,", 0),
        (None, "", 1),
    ],
)
def test_those_who_are_meant_to_pass_through_each_other_do_not_overlap(rule, group, overlaps):
    text = f"""
        places: {{a: {at(0, 0)}, b: {at(3, 3)}}}
        groups: [{{name: one, count: 1, spawn: a}}, {{name: two, {group} count: 1, spawn: b}}]
        {"contacts: [{between: [one, two], " + rule[1:] + "]" if rule else ""}
    """
    assert len(make_report(brought_together(Play(text, 1).take, 0, 1, 10), {})["problems"]) == overlaps


@hypothesis_settings(max_examples=15)
@given(seed=st.integers(0, 1000), side=st.floats(4, 3000))
def test_the_near_pairs_are_those_that_brute_force_finds(crowd, seed, side):
    random = np.random.default_rng(seed)
    points = random.uniform(0, (side, 20, 2), (500, 3)).astype(np.float32)
    take = replace(crowd, positions=np.broadcast_to(points, crowd.positions.shape).copy())
    _, agents, others, _ = near_pairs(take, np.zeros(500, int), 0.3, 1000)
    gaps = points[:, None] - points
    apart = np.where(np.tri(500, k=-1, dtype=bool) & (np.abs(gaps[..., 2]) < 1), np.hypot(*gaps[..., :2].T).T, np.inf)
    assert agents.tolist() == np.flatnonzero(apart.min(axis=1) < 0.3).tolist()
    assert others.tolist() == apart.argmin(axis=1)[agents].tolist()


def test_the_list_is_capped_and_the_counts_are_not(crowd):
    positions = crowd.positions.copy()
    positions[:, 1::2] = positions[:, ::2] + np.outer(np.linspace(0.01, 0.25, 250), (1, 0, 0))
    report = make_report(replace(crowd, positions=positions), {})
    assert report["counts"]["overlap"] >= 250 and len(report["problems"]) == MOST_OF_A_KIND
    assert report["problems"][0]["agent"] == 0


def test_a_jump_in_a_path_is_found_without_poses_and_once_with_them(clean):
    positions = clean.take.positions.copy()
    positions[70:, NEAR, 1] += 0.8
    take = replace(clean.take, positions=positions)
    assert found(make_report(take, {})["problems"]) == [("pop", NEAR, 71)]
    assert found(clean.problems(clean.moved(NEAR, [70, 71], [(0, 0, 0), (0, 0.8, 0)]), take)) == [("pop", NEAR, 71)]


def test_each_jam_is_a_problem_from_where_it_starts():
    take = take_of([floor(-20, -2, 20, 2)], [walker((-19, 0), (19, 0))], 40, fps=20)
    steps = np.arange(len(take.positions))
    walked = steps - np.clip(steps - 60, 0, 240) - np.clip(steps - 400, 0, 300)
    take = replace(take, positions=take.positions[walked], states=np.full_like(take.states, WALKING))
    problems = make_report(take, {})["problems"]
    assert found(problems) == [("stuck", 0, 401), ("stuck", 0, 61)]
    assert [problem["size"] for problem in problems] == [15, 12]


def test_incidents_of_other_kinds_are_passed_on_in_their_own_words(clean):
    noted = (Incident("late", NEAR, 40, "It is {late}."), Incident("stale", -1, 9999, "The set has changed."))
    report = make_report(filmed(replace(clean.take, incidents=noted), (-7, -10, 1)), {})
    assert found(report["problems"]) == [("stale", -1, 161), ("late", NEAR, 41)]
    assert [problem["message"] for problem in report["problems"]] == ["The set has changed.", "It is {late}."]
    assert report["counts"] == {"late": 1, "stale": 1} and report["problems"][0]["at"] is None


@pytest.mark.parametrize(
    ("does", "gap", "problems"),
    [
        ("[{wait: 1}, {seek: b}]", 0, [("unreachable", 0, 20)]),
        ("[{wait: 1}, {seek: b}]", 3, []),
        ("{priority: [{seek: b}, wander]}", 0, []),
    ],
)
def test_steering_for_a_target_with_no_way_to_it(does, gap, problems):
    text = f"places: {{a: {at(-4, 0)}, b: {at(4, 0)}}}\ngroups: [{{name: one, count: 1, spawn: a, do: {does}}}]"
    assert found(Play(text, 5, floor(), wall((0, -15), (0, 15 - gap))).report["problems"]) == problems


@pytest.fixture(scope="module")
def abreast():
    pair = [walker((-8, y), (9, y)) for y in (0, 1.2)]
    return Shown(take_of([floor()], [*pair, walker((-8, 8), (9, 8))], 8, fps=20))


@pytest.mark.parametrize(("phase", "materials", "twins"), [(0, 1, 1), (0.3, 1, 0), (0, 999, 0)])
def test_twins_look_alike_and_walk_side_by_side_in_step(abreast, phase, materials, twins):
    character = Character("clone", armature="Rig", materials=(tuple(map(str, range(materials))),))
    take, role = abreast.take, replace(abreast.roles[0], character=character)
    roles = [
        role,
        replace(
            role,
            style=replace(role.style, variation=(role.style.variation + phase) % 1, tempo=role.style.tempo + phase),
        ),
        role,
    ]
    measured = {agent: measure_agent(take, agent, own, pose_agent(take, agent, own)) for agent, own in enumerate(roles)}
    for known in (measured, {}):
        problems = make_report(take, {}, known, roles)["problems"]
        assert [(each["kind"], each["agent"], each["other"]) for each in problems] == [("twins", 0, 1)] * twins
        assert all(each["size"] > 5 and each["frames"][0] <= each["frame"] <= each["frames"][1] for each in problems)


def test_people_who_stand_side_by_side_are_no_twins_as_each_has_postures_of_its_own():
    shown = Shown(
        Play("places: {a: {grid: [2, 1], at: [0, 0, 0], spacing: 1}}\ngroups: [{name: g, count: 2, spawn: a}]", 5).take
    )
    role = replace(shown.roles[0], character=Character("clone", armature="Rig"))
    assert not make_report(shown.take, {}, {}, [role, role])["problems"]


def test_a_library_that_supplies_little_is_named(abreast):
    take, roles = abreast.take, abreast.roles
    performance = pose_agent(take, 0, roles[0])
    for share, told in ((0.35, 1), (0.9, 0)):
        measures = measure_agent(take, 0, roles[0], performance._replace(from_library=share))
        report = make_report(take, {}, {0: measures}, roles)
        assert report["from_library"] == {"mannequin": share} and not report["problems"]
        assert len(library_notices(report["from_library"])) == told
