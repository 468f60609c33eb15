"""What walks or turns and then acts, acts only once the body has come round. A frame is a step of 0.05 s."""

import numpy as np
import pytest

from tests.support.plays import Play, at
from tests.support.sets import block, floor, turned
from tests.support.shots import read_rows, vh
from tests.support.stories import write

BENCH = "objects: {bench: {size: [1.9, 0.5, 0.42], at: [0, 3, 0], turn: 30}}"


def begins(play, agent, skill):
    (gesture,) = (each for each in play.take.gestures[agent] if each.skill == skill)
    return max(round(gesture.start * 20), 0), gesture


def askew(play, frame, agent, degrees):
    return abs((np.degrees(play.headings[frame, agent]) - degrees + 180) % 360 - 180)


def hips(play, frame, agent):
    heading = play.headings[frame, agent]
    return play.xy[frame, agent] - 0.34 * np.array([np.cos(heading), np.sin(heading)])


def lanes(do, facings, seconds=12):
    """One person for each facing, who comes to a mark of its own from the south."""
    places = [
        f"a{n}: {at(3 * n - 12, 0)}, m{n}: {{points: [[{3 * n - 12}, 3, 0]], facing: {facing}}}"
        for n, facing in enumerate(facings)
    ]
    groups = [f"{{name: g{n}, count: 1, spawn: a{n}, {do.replace('MARK', f'm{n}')}}}" for n in range(len(facings))]
    return Play(f"places: {{{', '.join(places)}}}\ngroups: [{', '.join(groups)}]", seconds)


FACINGS = range(-180, 180, 45)


def test_one_ends_on_the_mark_facing_its_way_and_then_sits():
    play = lanes("do: {sit_down: MARK, height: 0.45}", FACINGS)
    for agent, facing in enumerate(FACINGS):
        frame, _ = begins(play, agent, "sit_down")
        assert askew(play, frame, agent, facing) < 0.5
        assert play.to(agent, (3 * agent - 12, 3))[frame] < 0.04
        assert np.ptp(play.headings[frame:, agent]) == 0


@pytest.mark.parametrize(
    ("do", "skill"),
    [
        ("[{go_to: MARK}, sit_down]", "sit_down"),
        ("[{go_to: MARK}, kick]", "kick"),
        ("[{occupy: MARK, seconds: 0}, fall]", "fall"),
        ("[{occupy: MARK, seconds: 0}, wave]", "wave"),
        ("[{go_to: MARK}, start_seated]", "sit_down"),
    ],
)
def test_a_marks_facing_holds_for_whatever_comes_next(do, skill):
    play = lanes(f"do: {do}", FACINGS)
    assert max(askew(play, begins(play, n, skill)[0], n, facing) for n, facing in enumerate(FACINGS)) < 4


def test_a_plain_goal_on_a_mark_faces_its_way():
    play = lanes("goal: MARK", FACINGS, 9)
    assert max(askew(play, -1, n, facing) for n, facing in enumerate(FACINGS)) < 2


def test_a_row_of_people_from_all_sides():
    play = Play(
        "places: {all: {at: [0, 0, 0], radius: 5},"
        " row: {grid: [6, 2], at: [0, 0, 0], spacing: [0.7, 1.6], facing: 90}}\n"
        "groups: [{name: g, count: 12, spawn: all, do: {sit_down: row}}]",
        25,
    )
    marks = np.array([(0.7 * (x - 2.5), y) for x in range(6) for y in (-0.8, 0.8)])
    for agent in range(12):
        frame, _ = begins(play, agent, "sit_down")
        assert askew(play, frame, agent, 90) < 4
        assert np.linalg.norm(marks - play.xy[frame, agent], axis=1).min() < 0.08


@pytest.mark.parametrize(
    ("script", "skill", "degrees", "within"),
    [
        ("Bob faces the lamp and jumps.", "jump", 180, 3),
        ("Bob turns around and falls.", "fall", 180, 3),
        ("Bob waves at the lamp.", "wave", 180, 3),
        ("Bob points at the lamp.", "point", 180, 21),
        ("Bob runs 2 metres and points at the lamp.", "point", 180, 21),
        ("[{turn: left}, kick]", "kick", 90, 4),
    ],
)
def test_turning_and_then_acting(script, skill, degrees, within):
    play = Play(
        f"places: {{a: {{points: [[0, 0, 0]], facing: 0}}, lamp: {at(-5, 0)}}}\n"
        f"groups: [{{name: Bob, count: 1, spawn: a, script: {script}}}]",
        8,
    )
    assert askew(play, begins(play, 0, skill)[0], 0, degrees) < within


@pytest.mark.parametrize("meeting", ["meet", "pair_off"])
def test_two_who_meet_face_each_other_before_they_act(meeting):
    play = Play(
        "places: {a: {points: [[0, 0, 0]], facing: 180}, b: {points: [[1.3, 0.3, 0]], facing: 20}}\n"
        f"groups: [{{name: p, count: 1, spawn: a, do: [{{{meeting}: q}}, kick]}},"
        f" {{name: q, count: 1, spawn: b, do: [{{{meeting}: p}}, kick]}}]",
        10,
    )
    for agent in range(2):
        frame, _ = begins(play, agent, "kick")
        x, y = play.xy[frame, 1 - agent] - play.xy[frame, agent]
        assert askew(play, frame, agent, np.degrees(np.arctan2(y, x))) < 7


@pytest.mark.parametrize("start", [(0, 0), (0, 6), (5, 4)])
def test_a_script_seats_people_on_the_object(start):
    play = Play(
        f"{BENCH}\nplaces: {{a: {at(*start, 1)}}}\ngroups: [{{name: friends, count: 3, spawn: a}}]\n"
        "script: The friends sit on the bench.",
        16,
    )
    for agent in range(3):
        frame, gesture = begins(play, agent, "sit_down")
        along, across, _ = turned([*(hips(play, frame, agent) - (0, 3)), 0], -30)
        assert abs(along) < 0.75 and abs(across) < 0.2
        assert askew(play, frame, agent, 30 + 90 * np.sign(across)) < 4
        assert gesture.numbers["seat"] == 0.42
    assert not play.report["problems"]


def test_one_sits_away_from_the_backrest(tmp_path):
    """The set's bench has its back to those who come."""
    parts = {"Ground": [floor()], "Bench": [block(-0.9, 3, 0.9, 3.5, 0.44), block(-0.9, 3, 0.9, 3.05, 0.9, 0.6)]}
    lines = []
    for name, triangles in parts.items():
        lines.append(f"o {name}")
        for corners in np.concatenate(triangles):
            lines += [*(f"v {x} {z} {-y}" for x, y, z in corners), "f -3 -2 -1"]
    (tmp_path / "set.obj").write_text("\n".join(lines))
    shot = write(
        tmp_path,
        f"scene: set.obj\nframes: [1, 280]\nplaces: {{a: {at(0, 0)}}}\n"
        "groups: [{name: Bob, count: 1, spawn: a}]\nscript: Bob sits on the bench.",
    )
    assert vh("simulate", shot, "--strict", "--trajectories", tmp_path / "out.csv") == 0
    last = read_rows(tmp_path / "out.csv")[-1]
    assert (float(last["y"]), float(last["heading"])) == (pytest.approx(3.76, abs=0.05), pytest.approx(90, abs=3))


def test_with_no_height_one_sits_as_high_as_the_seat_is():
    play = Play(
        f"places: {{a: {at(0, 0, 1)}, seats: {{points: [[-1, 2.72, 0], [1, 2.72, 0]], facing: -90}}}}\n"
        "groups: [{name: g, count: 2, spawn: a, do: {sit_down: seats}}]",
        10,
        *(floor(), block(-1.5, 3, -0.5, 3.5, 0.36), block(0.5, 3, 1.5, 3.5, 0.6)),
    )
    seats = {round(play.xy[-1, n, 0]): begins(play, n, "sit_down")[1].numbers["seat"] for n in range(2)}
    assert seats == {-1: 0.36, 1: 0.6}
    assert play.xy[-1, :, 1] == pytest.approx([2.72, 2.72], abs=0.05)


def test_an_object_with_nowhere_to_sit():
    play = Play(
        f"objects: {{wardrobe: {{size: [1, 0.6, 2], at: [0, 3, 0]}}}}\nplaces: {{a: {at(0, 0)}}}\n"
        "groups: [{name: g, count: 1, spawn: a, do: {sit_down: wardrobe}}]",
        1,
    )
    assert [(each.kind, each.detail) for each in play.take.incidents] == [
        ("failed", "no seat. 'wardrobe' has no level part 0.15 to 0.85 m above the floor with room to sit on")
    ]


def test_those_who_start_seated_keep_their_seats():
    play = Play(
        f"places: {{a: {at(0, -2)}, seats: {{points: [[0, 0, 0], [3, 0, 0]], facing: -90}}}}\n"
        "groups: [{name: early, count: 1, spawn: seats, do: [start_seated, {sit_down: seats}, nod]},"
        " {name: late, count: 1, spawn: a, do: {sit_down: seats}}]",
        10,
    )
    assert play.xy[-1] == pytest.approx(np.array([(0, 0), (3, 0)]), abs=0.04)
    assert [each.skill for each in play.take.gestures[0]] == ["sit_down", "nod"]


def test_a_sitter_is_not_held_up_by_a_small_turn():
    play = Play(
        f"places: {{a: {{points: [[0, 0, 0]], facing: 0}}, lamp: {at(5, 1)}}}\n"
        "groups: [{name: g, count: 1, spawn: a, do: [start_seated, {face: lamp}, nod]}]",
        2,
    )
    assert begins(play, 0, "nod")[0] == 0
