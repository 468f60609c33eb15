"""Finished takes against their scenes: bodies in things, on air and on no seat, and none of that where all is well."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plays import Play, at
from tests.support.real_scenes import JOURNEYS
from tests.support.retakes import take_of
from tests.support.sets import block, floor, load_obj, quad, stairs, turned, wall
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.character.mannequin import BUILDS
from vh_addon.review.report import make_report
from vh_addon.shot.model import MANNEQUIN

KINDS = "wall", "hit", "air", "seat", "adrift"
# A frame is a step. The walker passes x = 0 near frame 83.
WALK = f"""
places: {{west: {at(-5, 0)}, east: {at(5, 0)}}}
groups: [{{name: walker, count: 1, spawn: west, goal: east, speed: 1.3, height: 1.8}}]
"""


def found(take, posed=False):
    roles = cast(take, {MANNEQUIN: [CharacterVariant(mannequin(next(iter(BUILDS))), None)]}) if posed else ()
    return [problem for problem in make_report(take, {}, None, roles)["problems"] if problem["kind"] in KINDS]


def x_on(take, frame):
    return take.at(frame).position[0, 0]


@pytest.fixture(scope="module")
def walk():
    return take_of(WALK, 10, parts=[floor()])


def locked(walk, *parts, more=""):
    return take_of(f"{WALK}lock: all\n{more}", 10, base=walk, parts=parts)


@pytest.mark.parametrize(
    ("added", "words"),
    [
        (wall((0, -3), (0, 3)), "is inside 'part 1'"),
        (block(-0.2, -1, 0.2, 1, 0.45), "is inside 'part 1'"),
        (block(-0.02, -1, 0.02, 1, 1.02, bottom=1), "is inside 'part 1'"),
        (block(-0.3, 0.05, 0.3, 1, 3), "is inside 'part 1'"),
        (block(-0.06, -1, 0.06, 1, 3, bottom=1.7), "1.80 m tall, has its head in 'part 1'"),
    ],
    ids=["thin wall", "bench", "rail", "half in a wall", "lintel"],
)
def test_a_locked_walker_meets_what_was_added_to_the_set(walk, added, words):
    take = locked(walk, floor(), added)
    (problem,) = found(take)
    assert problem["kind"] == "wall" and words in problem["message"]
    assert abs(x_on(take, problem["frame"])) < 0.12 and f"frame {problem['frame']}" in problem["message"]


@pytest.mark.parametrize(
    "added",
    [block(-2, 0.15, 2, 1, 3), block(-0.06, -1, 0.06, 1, 3, bottom=1.82), block(-1, -1, 1, 1, 0.15), floor(z=-3)],
    ids=["brushed wall", "high lintel", "kerb", "cellar"],
)
def test_what_a_locked_walker_only_just_clears_is_no_problem(walk, added):
    assert found(locked(walk, floor(), added)) == []


@pytest.mark.parametrize("below", [[], [floor(z=-1)]], ids=["removed", "lowered"])
def test_a_floor_that_is_gone_leaves_a_locked_walker_on_air(walk, below):
    take = locked(walk, floor(right=-1), floor(left=1), *below)
    (problem,) = found(take)
    assert problem["kind"] == "air" and "simulate it again" in problem["message"]
    assert [x_on(take, frame) for frame in problem["frames"]] == pytest.approx([-0.8, 0.8], abs=0.08)


def test_cracks_between_boards_are_no_air():
    boards = [floor(left, -2, left + 0.22, 2) for left in np.arange(-7, 7, 0.3)]
    assert found(take_of(WALK, 10, parts=boards)) == []


def test_one_who_is_locked_deep_inside_a_new_pillar_is_found_but_not_one_in_a_closed_room():
    text = f"places: {{a: {at(0, 0)}}}\ngroups: [{{name: a, count: 1, spawn: a}}]\n"
    base, pillar = take_of(text, 2, parts=[floor()]), block(-0.5, -0.5, 0.5, 0.5, 3)
    pillar[8:10] = pillar[8:10, ::-1]  # so that its underside looks down
    (problem,) = found(take_of(f"{text}lock: all", 2, base=base, parts=[floor(), pillar]))
    assert (problem["kind"], problem["frames"]) == ("wall", [0, 40]) and "'part 1'" in problem["message"]
    assert found(take_of(text, 2, parts=[pillar * (2, 9, 1)])) == []
    assert found(take_of(text, 2, parts=[floor(), pillar * (6, 6, 1)])) == []


VAN = "van: {size: [2, 5, 2.2], keys: {0: [0, -15, 0, 0], 166: [0, 15, 0, 0]}"


@pytest.mark.parametrize(
    "thing",
    [
        VAN + "}",
        "van: {size: [0.05, 1, 2], at: [0, 0, 0], door: {swing: 90}}",
        "van: {size: [0.3, 9, 0.3], keys: {0: [-1, 0, 1.7, 0], 166: [1, 0, 1.7, 0]}}",
    ],
    ids=["retimed van", "shut door", "beam"],
)
def test_a_locked_walker_is_hit_by_an_object_that_has_changed(walk, thing):
    take = locked(walk, floor(), more=f"objects: {{{thing}}}")
    (problem,) = found(take)
    assert problem["kind"] == "hit" and "'van'" in problem["message"] and abs(x_on(take, problem["frame"])) < 0.3


@pytest.mark.parametrize(
    "more",
    [
        f"objects: {{{VAN}, active: false}}}}",
        f"objects: {{{VAN}, trigger: true}}}}",
        f"objects: {{{VAN}}}}}\ncontacts: [{{between: [walker, van], response: pass}}]",
        "objects: {beam: {size: [0.3, 9, 0.3], keys: {0: [-1, 0, 1.85, 0], 166: [1, 0, 1.85, 0]}}}",
    ],
    ids=["inactive", "trigger", "pass", "overhead"],
)
def test_objects_that_may_be_passed_are_no_problem(walk, more):
    assert found(locked(walk, floor(), more=more)) == []


def test_a_door_that_swings_into_someone_who_cannot_give_way_hits_them(tmp_path):
    door = """
objects:
  door: {size: [1, 0.05, 2], at: [0.5, 0, 0], door: {swing: SWING, opens_for: mat}}
  mat: {size: [4, 4, 2], at: [0, 0, 0], trigger: true}"""
    text = replay(tmp_path, [(0.5, 0.6)] * 41) + door
    (problem,) = found(Play(text.replace("SWING", "90"), 2).take)
    assert problem["kind"] == "hit" and "'door'" in problem["message"] and 6 <= problem["frame"] <= 12
    assert found(Play(text.replace("SWING", "-90"), 2).take) == []


def test_carrying_and_pushing_things_is_no_problem():
    text = f"""
    places: {{a: {at(-3, 0)}, b: {at(3, 0)}, c: {at(-3, 5)}, d: {at(3, 5)}}}
    objects:
      box: {{size: [0.3, 0.3, 0.3], at: [-2, 0, 0]}}
      crate: {{size: [0.8, 2, 1], at: [-2, 5, 0]}}
    contacts: [{{between: [pusher, crate], response: push}}]
    groups:
      - {{name: porter, count: 1, spawn: a, do: [{{pick_up: box}}, {{go_to: b}}, put_down]}}
      - {{name: pusher, count: 1, spawn: c, do: {{seek: d}}}}
    """
    take = Play(text, 16).take
    assert [track.centres[-1, 0] > 1 for track in take.moved.values()] == [True, True] and found(take) == []


def replay(folder, points, more=""):
    """One person at (x, y) on each frame."""
    rows = (f"0,{frame},{x},{y}" for frame, (x, y) in enumerate(points))
    (folder / "t.csv").write_text("\n".join(["id,frame,x,y", *rows, ""]))
    return f"groups: [{{name: tracked, replay: {{file: '{folder / 't.csv'}', fps: 20}}{more}}}]"


@pytest.mark.parametrize(("more", "count"), [("", 1), (", active: false", 0), (", show: false", 0)])
def test_a_replay_through_a_wall_counts_unless_it_is_a_ghost_or_hidden(tmp_path, more, count):
    text = replay(tmp_path, [(x, 0) for x in np.linspace(-3, 3, 61)], more)
    problems = found(Play(text, 3, floor(), wall((0, -3), (0, 3))).take)
    assert len(problems) == count
    assert all(abs(each["frame"] - 30) <= 1 and "Correct its track" in each["message"] for each in problems)


@settings(max_examples=25)
@given(st.floats(0, 360), st.floats(0.05, 0.45), st.floats(-2, 2), st.floats(0.02, 0.5))
def test_a_replay_is_in_a_wall_just_when_its_line_comes_within_its_trunk(tmp_path_factory, turn, pace, aside, length):
    along = np.arange(-10, 11) * pace + 0.4 * pace
    line = turned(np.column_stack([along, np.full(21, aside / 3), 0 * along]), turn)
    text = replay(tmp_path_factory.mktemp("line"), line[:, :2].tolist())
    take = Play(text, 1, floor(-6, -6, 6, 6), turned(wall((0, -length), (0, length)), turn)).take
    if abs((gap := abs(aside / 3) - length) - 0.1) > 0.005:
        assert [problem["kind"] for problem in found(take)] == ["wall"] * (gap < 0.1)


def test_a_crowd_on_stairs_a_ramp_and_through_a_door_has_no_problem():
    ramp = quad((6, 1.5, 2.04), (9, 1.5, 2.04), (9, 4.5, 0), (6, 4.5, 0))
    door = wall((-3, -15), (-3, -0.45)), wall((-3, 0.45), (-3, 15)), block(-3.1, -0.45, -2.9, 0.45, 3, bottom=1.95)
    text = f"""
    places: {{west: {at(-6, 0, 2)}, top: {{at: [5, 0, 2.04], radius: 1.2}}, north: {at(8, 8, 2)}}}
    groups:
      - {{name: a, count: 12, spawn: west, height: 1.9, do: [{{go_to: top}}, {{go_to: north}}]}}
      - {{name: b, count: 6, spawn: north, speed: 3, do: [{{go_to: top}}, {{go_to: west}}]}}
    """
    play = Play(text, 25, floor(), stairs(), ramp, *door)
    assert (play.xyz[..., 2].max(axis=0) > 2).sum() >= 12 and found(play.take) == []


@pytest.mark.long(but=1)
@pytest.mark.parametrize("scene", JOURNEYS)
def test_crowds_on_real_levels_have_no_problem(data, scene):
    start, end, seconds, _ = JOURNEYS[scene]
    text = f"""
    places: {{a: {{at: {list(start)}, radius: 4}}, b: {{at: {list(end)}, radius: 4}}}}
    groups: [{{name: out, count: 25, spawn: a, goal: b}}, {{name: back, count: 15, spawn: b, goal: a, speed: 2.5}}]
    """
    play = Play(text, seconds, load_obj(data / "scenes" / f"{scene}.obj"))
    assert play.report["arrived"] >= 35 and found(play.take) == []


def acting(do, *parts, more="", count=1, posed=False):
    """People at x = 0 who face +X."""
    points = [[0, 2 * number, 0] for number in range(count)]
    text = f"""
    places: {{marks: {{points: {points}, facing: 0}}}}
    groups: [{{name: a, count: {count}, spawn: marks, height: 1.8, do: {do}}}]
    {more}"""
    return found(Play(text, 4, floor(), *parts).take, posed)


def bench(top):
    return block(-0.7, -1, -0.24, 1, top)


@pytest.mark.parametrize("posed", [False, True])
@pytest.mark.parametrize(
    ("do", "parts", "words"),
    [
        ("sit_down", [], "sits on nothing"),
        ("start_seated", [turned(bench(0.45), 180)], "sits on nothing"),
        ("{sit_down: , height: 0.6}", [bench(0.4)], "in the air above 'part 1' on frame 60. That seat is 0.40 m high"),
        ("{sit_down: , height: 0.4}", [bench(0.6)], "inside 'part 1' on frame 60. That seat is 0.60 m high"),
    ],
)
def test_a_seat_that_is_missing_or_of_another_height_is_found(do, parts, words, posed):
    (problem,) = acting(do, *parts, posed=posed)
    assert problem["kind"] == "seat" and words.replace("60.", f"{problem['frame']}.", 1) in problem["message"]


@pytest.mark.parametrize("posed", [False, True])
@pytest.mark.parametrize(
    ("do", "parts", "more"),
    [
        ("sit_down", [bench(0.45)], ""),
        ("{start_seated: , height: 0.7}", [bench(0.7), wall((-0.5, -1), (-0.5, 1))], ""),
        ("{sit_down: , height: 0}", [], ""),
        (
            "{sit_down: , height: 0.45}",
            [],
            "objects: {stool: {size: [0.4, 0.4, 0.45], at: [-0.55, 0, 0], round: true}}",
        ),
    ],
    ids=["bench", "back rest", "floor", "stool"],
)
def test_a_real_seat_is_no_problem(do, parts, more, posed):
    assert acting(do, *parts, more=more, posed=posed) == []


def test_a_seat_that_is_pulled_away_is_missed_from_then_on():
    stool = "objects: {stool: {size: [0.4, 0.4, 0.45], keys: {50: [-0.55, 0, 0, 0], 54: [-2, 0, 0, 0]}}}"
    (problem,) = acting("{start_seated: , height: 0.45}", more=stool)
    assert problem["kind"] == "seat" and problem["frames"] == [52, 80]


@pytest.mark.parametrize(
    ("parts", "more", "kind", "name"),
    [
        ([block(-0.6, -5, -0.4, 5, 3)], "", "wall", "part 1"),
        ([wall((-1.5, -5), (-1.5, 5), top=1)], "", "wall", "part 1"),
        ([block(-2, -1, -0.5, 1, 0.75, bottom=0.7)], "", "wall", "part 1"),
        ([], "objects: {cart: {size: [1, 1, 1], keys: {40: [-1.2, -5, 0], 80: [-1.2, 5, 0]}}}", "hit", "cart"),
    ],
    ids=["wall", "fence at the head", "table top", "run over"],
)
def test_one_who_falls_or_lies_through_something_is_found(parts, more, kind, name):
    (problem,) = acting("fall", *parts, more=more)
    assert problem["kind"] == kind and f"lies through '{name}'" in problem["message"]


def test_a_fall_with_room_up_a_stair_or_onto_a_bed_is_no_problem():
    assert acting("fall", wall((-1.9, -5), (-1.9, 5)), wall((0.3, -5), (0.3, 5))) == []
    assert acting("fall", turned(stairs(), 180) - (0.3, 0, 0)) == []
    assert acting("fall", block(-2.5, -1, -0.5, 1, 0.5)) == []


BOW = (
    "skills: {bow: {0: {humanoid_root: 0}, 0.8: {humanoid_root: 60}, 1.5: {humanoid_root: 60}, 2: {humanoid_root: 0}}}"
)
PERCH = "skills: {perch: {0: {hips: [0, 0, 0]}, 0.6: {hips: [-0.38, 0, -0.39]}, 3: {hips: [-0.38, 0, -0.39]}}}"


def test_of_those_who_bow_only_the_one_at_a_wall_has_its_head_in_it():
    (problem,) = acting("{perform: bow}", wall((0.4, 3.5), (0.4, 4.5)), more=BOW, count=3, posed=True)
    assert (problem["kind"], problem["at"][1]) == ("wall", 4) and "trunk or head in 'part 1'" in problem["message"]
    assert acting("{perform: bow}", wall((0.9, -1), (0.9, 5)), more=BOW, count=3, posed=True) == []


def test_a_jump_puts_a_head_through_a_low_ceiling():
    (problem,) = acting("{jump: , cycle: 2}", floor(z=2), posed=True)
    assert problem["kind"] == "wall" and "'part 1'" in problem["message"]
    assert acting("{jump: , cycle: 2}", floor(z=2.5), posed=True) == []


def test_key_poses_that_sit_need_a_seat_too():
    (problem,) = acting("{perform: perch}", more=PERCH, posed=True)
    assert problem["kind"] == "seat" and "sits on nothing" in problem["message"]
    assert acting("{perform: perch}", bench(0.45), more=PERCH, posed=True) == []


def on_a_stage(do, behind, height=1.8, posed=False, drop=5):
    """One person at x = 0 who faces +X, on a stage that ends so far behind."""
    text = f"""
    places: {{mark: {{points: [[0, 0, 0]], facing: 0}}}}
    groups: [{{name: a, count: 1, spawn: mark, height: {height}, do: {do}}}]
    """
    return found(Play(text, 4, block(-behind, -4, 6, 4, 0, bottom=-drop), floor(z=-drop)).take, posed)


@pytest.mark.parametrize("height", [1.1, 1.8, 4])
@pytest.mark.parametrize(("room", "kinds"), [(0.3, ["air"]), (0.58, ["air"]), (0.82, [])])
def test_one_who_falls_back_over_an_edge_lies_on_air_unless_only_the_head_hangs_over(height, room, kinds):
    problems = on_a_stage("fall", room * height, height)
    assert [problem["kind"] for problem in problems] == kinds
    assert all("lies on air" in problem["message"] for problem in problems)


@pytest.mark.parametrize(("drop", "kinds"), [(1, ["air"]), (0.2, [])])
def test_a_fall_off_a_low_stage_is_found_but_not_one_off_a_kerb(drop, kinds):
    assert [problem["kind"] for problem in on_a_stage("fall", 0.9, drop=drop)] == kinds


def test_a_fall_down_a_stair_is_no_problem():
    text = "places: {a: {points: [[3.9, 0, 2.04]], facing: 0}}\ngroups: [{name: a, count: 1, spawn: a, do: fall}]"
    assert found(Play(text, 3, floor(), stairs()).take) == []


def test_a_fall_on_boards_with_cracks_is_no_problem():
    text = "places: {a: {points: [[0.1, 0, 0]], facing: 0}}\ngroups: [{name: a, count: 1, spawn: a, do: fall}]"
    assert found(Play(text, 3, *(floor(left, -2, left + 0.22, 2) for left in np.arange(-3, 3, 0.3))).take) == []


@pytest.mark.parametrize("posed", [False, True])
def test_one_who_sits_astride_a_back_rest_is_found(posed):
    (problem,) = acting("{start_seated: , height: 0.45}", bench(0.45), block(-0.28, -1, -0.24, 1, 0.8), posed=posed)
    assert problem["kind"] == "wall" and "thighs or waist through 'part 2'" in problem["message"]


@pytest.mark.parametrize("skill", ["kick", "{kick: left}"])
def test_only_the_kick_that_reaches_a_wall_is_found(skill):
    near, far = wall((0.5, 1.5), (0.5, 2.5)), wall((0.95, 3.5), (0.95, 4.5))
    (problem,) = acting(skill, near, far, count=3, posed=True)
    assert (problem["kind"], problem["at"][1]) == ("wall", 2) and "a leg in 'part 1'" in problem["message"]


def test_a_kick_at_a_ball_or_over_an_edge_is_no_problem():
    ball = "objects: {ball: {size: [0.22, 0.22, 0.22], at: [0.45, 0, 0], round: true}}"
    assert acting("kick", more=ball, posed=True) == []
    assert on_a_stage("kick", 0.3, posed=True) == []


@pytest.mark.parametrize(("do", "x"), [("fall", -1.2), ("{start_seated: , height: 0}", -0.3)])
def test_a_gate_that_shuts_on_one_who_is_down_is_a_hit(do, x):
    gate = f"objects: {{gate: {{size: [0.05, 1, 2], keys: {{50: [{x}, 2, 0, 0], 60: [{x}, 0, 0, 0]}}}}}}"
    (problem,) = acting(do, more=gate)
    assert problem["kind"] == "hit" and "'gate'" in problem["message"] and 56 <= problem["frames"][0] <= 60


@pytest.mark.parametrize("shift", [0, 0.02, 0.04, 0.06])
def test_a_slatted_bench_is_a_seat_wherever_its_gaps_fall(shift):
    across = [block(x, -1, x + 0.06, 1, 0.45, bottom=0.42) for x in np.arange(-0.7, -0.3, 0.09) + shift]
    along = [block(-0.6, y, -0.25, y + 0.06, 0.45, bottom=0.42) for y in np.arange(-0.9, 0.9, 0.09) + shift]
    assert [acting("{start_seated: , height: 0.45}", *slats) for slats in (across, along)] == [[], []]
