"""When skills begin and end, what they keep, and how mistakes in them are reported."""

import numpy as np
import pytest

from tests.support.plays import Play
from tests.support.shots import vh
from tests.support.stories import HEADING, X, alone, moment, refusal, simulate, write

WAVE = "{wave: , cycle: 0.6}"
BOW = "skills: {bow: {0: {vl5: 0}, 1: {vl5: 40, r_elbow: [90, 0, 0]}, 2: {vl5: 0}}}"


@pytest.mark.parametrize(
    ("doing", "seconds"),
    [
        (WAVE, 2.25),
        (f"[{WAVE}, {WAVE}]", 4.5),
        (f"{{together: [{WAVE}, {{wave: left, cycle: 0.6}}, nod, {{talk: 1}}]}}", 2.25),
        (f"{{together: [{WAVE}, {{clap: 2, cycle: 0.4}}]}}", 3.5),
        ("{together: [{stand: 1}, {stand: 2}]}", 3),
        (f"{{together: [{{perform: bow}}, {WAVE}]}}", 4.25),
        ("{wave: , times: 0}", 0),
        ("{together: [{jump: , cycle: 1.3}, {stand: 1}]}", 2.85),
        ("{together: [{stand: 1}, {jump: , cycle: 1.3}]}", 2.3),
        ("[sit_down, stand_up]", 3.3),
    ],
)
def test_one_group_takes_turns_and_others_run_together(tmp_path, doing, seconds):
    assert moment(tmp_path, "{after: 99}", doing, more=BOW) == pytest.approx(seconds, abs=0.051)


@pytest.mark.parametrize(("do", "heading"), [("turn_left", 90), ("{turn_right: 270}", 90), ("{turn_right: 20}", -20)])
def test_turning_and_walking_on(tmp_path, do, heading):
    assert simulate(tmp_path, alone(f"[{{walk: 2}}, {do}, {{walk: 2}}]"))[0][-1, HEADING] == pytest.approx(
        heading, abs=3
    )


def test_one_who_is_down_gets_up_before_walking(tmp_path):
    xs = simulate(tmp_path, alone("[fall, {wait: 1}, {go_to: far}]"))[0][:, X]
    assert np.ptp(xs[:112]) == 0
    assert xs[-1] > 4


def test_a_jump_waits_for_a_walk_and_a_kick_interrupts_it(tmp_path):
    assert moment(tmp_path, "{after: 99}", "{together: [walk, jump, sit_down]}")
    assert moment(tmp_path, "{after: 99}", "{together: [walk, [wait: 1, kick]]}")


def test_a_seat_is_kept_until_its_sitter_is_up():
    play = Play(
        """
        places: {here: {at: [0, 0, 0], radius: 1}, seat: {points: [[3, 0, 0]], facing: 180}}
        groups: [{name: two, count: 2, spawn: here, do: [{sit_down: seat}, {wait: 2}, {go_to: here}]}]
        """,
        22,
    )
    first, second = sorted((gestures[1] for gestures in play.take.gestures.values()), key=lambda each: each.start)
    assert second.start > first.end + 1.3


@pytest.mark.parametrize(
    ("verdict", "do", "skills"),
    [
        ("clamp", "[wave, nod]", ["wave", "nod"]),
        ("veto", "[{wave: , until: {vetoed: joint limit}}, {wave: left}]", ["wave"]),
        ("stop", "{try: wave, else: {if: {failed: joint limit}, then: nod}}", ["nod"]),
        ("stop", "[{try: sit_down}, nod, {turn_head: left, angle: 170}, nod]", ["nod"]),
    ],
)
def test_a_skill_past_a_limit_can_be_refused(verdict, do, skills):
    play = Play(
        f"""
        characters: {{mannequin: {{joints: {{r_elbow: {{bend: [0, 60]}}, knee: {{bend: [0, 70]}}}}}}}}
        places: {{here: {{at: [0, 0, 0]}}}}
        groups: [{{name: one, count: 1, spawn: here, controllers: [{{joint_limits: {verdict}}}], do: {do}}}]
        """,
        5,
    )
    assert [gesture.skill for gesture in play.take.gestures[0] if gesture.skill != "halt"] == skills


def test_skills_come_from_a_versioned_file(tmp_path, capsys):
    shot, file = alone("{perform: bow}", more="skills: moves.yaml"), tmp_path / "moves.yaml"
    file.write_text(f"version: 1\n{BOW}")
    assert vh("check", write(tmp_path, shot)) == 0
    file.write_text(f"version: 2\n{BOW}")
    assert "moves.yaml:1: this release reads skills of version 1" in refusal(tmp_path, capsys, shot)


@pytest.mark.parametrize(
    ("do", "more", "message"),
    [
        ("{perform: bwo}", BOW, "no skill named 'bwo'"),
        ("wave", "skills: {bow: {1: {elbw: 9}}}", "Did you mean 'elbow'"),
        ("wave", "skills: {bow: {0: {elbow: 9}}}", "no pose after 0 s"),
        ("wave", "characters: {mannequin: {joints: {hip: {cone: 9, bend: [0, 9]}}}}", "either a `cone`"),
    ],
)
def test_mistakes(tmp_path, capsys, do, more, message):
    assert message in refusal(tmp_path, capsys, alone(do, more=more))
