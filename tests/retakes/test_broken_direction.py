"""Locks and notes override the simulation, and so its direction. The report says when they break it."""

import numpy as np
import pytest

from tests.support.cameras import camera, directed, unmet

VIEW = camera((0, -6, 1.6), (0, 3, 1))
SHOT = """
places:
  west: {at: [-7, 0, 0], radius: 1.5}
  east: {at: [7, 0, 0], radius: 1.5}
  spot: {at: [0, 3, 0], radius: 0}
  start: {at: [-5, 7, 0], radius: 0}
  post: {at: [-5, 9, 0], radius: 0}
  mark: {at: [0, 7, 0], radius: 1}
  lane: {path: [[-5, 9, 0], [0, 9, 0]]}
  room: {box: [[-2, -2, -1], [2, 2, 1]]}
groups:
  - {name: star, count: 1, spawn: spot}
  - {name: flow, count: 4, spawn: west, start: 0.5, rate: 4, goal: east}
  - {name: page, count: 1, spawn: start, goal: mark, arrive_on: 150}
  - {name: guard, count: 1, spawn: post, do: {follow_path: lane, arrive_on: 160}}
"""


def take_of(more="", base=None, text=SHOT):
    return directed(text + more, 220, view=VIEW, base=base)


@pytest.fixture(scope="module")
def approved():
    take = take_of()
    assert not unmet(take)
    return take


@pytest.mark.parametrize("lock", ["lock: all", "lock: flow", "retake: page"])
def test_the_locked_who_cross_a_line_that_is_now_kept_clear(approved, lock):
    problems = unmet(take_of(f"direction: {{keep_clear: star}}\n{lock}", approved))
    assert sorted(each["agent"] for each in problems) == [1, 2, 3, 4]
    for problem in problems:
        assert "'star'" in problem["message"] and "retake it" in problem["message"]
        assert abs(approved.at(problem["frame"]).position[problem["agent"], 0]) == pytest.approx(0.47, abs=0.1)


def test_the_locked_who_crowd_a_place(approved):
    (problem,) = unmet(take_of("direction: {density: {room: 0.1}}\nlock: all", approved))
    inside = [(np.abs(approved.at(problem["frame"] + off).position[1:5, :2]).max(axis=1) < 2).sum() for off in (-2, 2)]
    assert inside[0] == 1 and inside[1] > 1 and "held to is 0.25" in problem["message"]


def test_one_who_is_moved_into_the_picture():
    unseen = "direction: {out_of_view: true}\n"
    assert not unmet(take_of(unseen))
    (problem,) = unmet(take := take_of(f"{unseen}notes: [{{agent: flow 1, move: [6, 0]}}]"))
    assert problem["agent"] == 2 and "appears in view" in problem["message"] and "note" in problem["message"]
    assert abs(problem["frame"] - (take.presence(2).argmax() + 1)) <= 1


@pytest.mark.parametrize(
    ("note", "kind", "words"),
    [
        ("page, delay: 30", "late", "there on frame 18"),
        ("page, delay: -20", "early", "there on frame 13"),
        ("guard, delay: 30", "late", "due at 'lane' on frame 160"),
        ("page, move: [0, -2]", "unmet", "does not get there"),
    ],
)
def test_one_whom_a_note_keeps_from_its_time(note, kind, words):
    (problem,) = unmet(take_of(f"notes: [{{agent: {note}}}]"))
    assert problem["kind"] == kind and words in problem["message"]


@pytest.mark.parametrize("note", ["page, remove: true", "page, move: [0, 0.05]", "flow 0, delay: 30"])
def test_a_note_that_breaks_nothing_is_no_problem(note):
    assert not unmet(take_of(f"notes: [{{agent: {note}}}]"))


def test_a_locked_group_cannot_keep_a_new_time(approved):
    sooner = SHOT.replace("arrive_on: 150", "arrive_on: 120")
    (problem,) = unmet(take_of("lock: all", approved, sooner))
    assert problem["kind"] == "stale" and "'page'" in problem["message"] and "`arrive_on`" in problem["message"]
    assert not unmet(take_of("retake: page", approved, sooner))


def test_a_time_before_the_shot_is_named_as_such():
    (problem,) = unmet(take_of(text=SHOT.replace("arrive_on: 150", "arrive_on: 0")))
    assert "the shot starts on frame 1." in problem["message"]
