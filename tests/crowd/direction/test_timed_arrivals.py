"""`arrive_on`: people keep their frame at a natural pace, and say what they can keep when they cannot."""

import re

import numpy as np
import pytest

from tests.support.cameras import FPS, directed, frames_of
from tests.support.plays import shot_of
from tests.support.sets import floor, stairs, wall
from vh_addon.base.errors import InputError
from vh_addon.review.report import make_report

_ENDS = "places: {a: {at: [-6, 0, 0], radius: 0}, b: {at: [6, 0, 0], radius: 1}}\n"
_ROUTE = (
    "places: {a: {grid: [3, 3], at: [-7, 0, 0]}, p: {path: [[-9, 0, 0], [-2, 0, 0], [1, 2, 0], [1, 6, 0]], width: 4}}\n"
)


def alone(frame, last, more=""):
    return directed(
        f"{_ENDS}{more}groups: [{{name: g, count: 1, spawn: a, speed: 1.3, goal: b, arrive_on: {frame}}}]", last
    )


def entries(points, centre, radius):
    """The first frame on which each is in a disc."""
    inside = np.linalg.norm(points[..., :2] - centre, axis=2) <= radius
    assert inside.any(axis=0).all()
    return inside.argmax(axis=0) + 1


def speeds(points):
    return np.linalg.norm(np.diff(points[..., :2], axis=0), axis=2) * FPS


@pytest.mark.parametrize("seed", range(20))
def test_a_random_feasible_shot_is_on_time(seed):
    dice = np.random.default_rng(seed)
    count, frame = int(dice.integers(1, 6)), int(dice.integers(140, 260))
    start, end, reach = (-6, dice.uniform(-3, 3)), (dice.uniform(4, 6), dice.uniform(-3, 3)), dice.uniform(0.5, 3)
    radius = 0.6 * count
    take = directed(
        f"""
        places:
          a: {{at: [{start[0]}, {start[1]}, 0], radius: 2}}
          b: {{at: [{end[0]}, {end[1]}, 0], radius: {radius}}}
          c: {{at: [0, -7, 0], radius: 2}}
          d: {{at: [0, 7, 0], radius: 2}}
        groups:
        - {{name: timed, count: {count}, spawn: a, goal: b, arrive_on: {frame}}}
        - {{name: crossing, count: 5, spawn: c, goal: d}}
        """,
        frame + 4,
        floor(-9, -9, 9, 9),
        wall((-2, -reach), (-2, reach)),
        seed=seed,
    )
    points = np.array([take.at(each).position[:count] for each in range(frame - 8, frame + 5)])
    assert np.abs(entries(points, end, radius) + frame - 9 - frame).max() <= 2
    assert not take.incidents


def test_one_with_time_to_spare_waits_and_then_walks_at_its_own_pace():
    points = frames_of(alone(400, 402))[0]
    pace = speeds(points)[:, 0]
    assert abs(entries(points, (6, 0), 1)[0] - 400) <= 2
    assert pace[:140].max() == 0 and pace[210:380].min() > 1.05 and pace.max() < 1.4


def test_stairs_are_allowed_for():
    text = "places: {a: {at: [-4, 0, 0], radius: 0}, b: {at: [4.4, 0, 2.04], radius: 0.8}}\n"
    take = directed(
        text + "groups: [{name: g, count: 1, spawn: a, speed: 1.3, goal: b, arrive_on: 300}]", 303, stairs()
    )
    points = frames_of(take)[0]
    assert abs(entries(points, (4.4, 0), 0.8)[0] - 300) <= 2
    assert speeds(points)[(points[1:, :, 2] > 0.4) & (points[1:, :, 2] < 1.7)].max() < 0.9


def test_a_range_spreads_a_group():
    text = "places: {a: {at: [-6, 0, 0], radius: 3}, b: {at: [4, 0, 0], radius: 2}}\n"
    take = directed(text + "groups: [{name: g, count: 14, spawn: a, goal: b, arrive_on: [150, 300]}]", 303)
    frames = entries(frames_of(take)[0], (4, 0), 2)
    assert 148 <= frames.min() < 190 and 260 < frames.max() <= 302 and not take.incidents


def test_the_earliest_frame_that_is_reported_can_be_kept():
    (problem,) = make_report(alone(30, 60), {})["problems"]
    earliest = int(re.search(r"can arrive on frame (\d+) at the earliest", problem["message"])[1])
    assert (problem["kind"], problem["frame"]) == ("late", 30)
    take = alone(earliest, earliest + 5)
    assert abs(entries(frames_of(take)[0], (6, 0), 1)[0] - earliest) <= 2 and not take.incidents
    assert [each.kind for each in alone(earliest - 6, earliest + 5).incidents] == ["late"]
    assert not alone(30, 60, "pre_roll: 4\n").incidents


def test_one_who_starts_in_the_goal_is_early():
    (incident,) = directed(f"{_ENDS}groups: [{{name: g, count: 1, spawn: b, goal: b, arrive_on: 40}}]", 48).incidents
    assert incident.kind == "early" and "is there on frame 2 already" in incident.detail


@pytest.mark.parametrize(("count", "do"), [(3, "follow_path: p"), (9, "formation: p, columns: 3")])
def test_the_end_of_a_path_is_reached_on_time(count, do):
    take = directed(f"{_ROUTE}groups: [{{name: g, count: {count}, spawn: a, do: {{{do}, arrive_on: 200}}}}]", 204)
    front = np.sort(frames_of(take)[0][:, :, 1], axis=1)[:, -2]
    assert abs(np.argmax(front > 5.55) + 1 - 200) <= 2 and not take.incidents


def test_a_script_says_by_frame():
    shot = shot_of(f"{_ENDS}groups: [{{name: Ann, count: 1, spawn: a}}]\nscript: Ann walks to b by frame 90.")
    assert dict(shot.calls_of("go_to")[0].arguments)["arrive_on"] == (90, 90)


def test_a_frame_needs_somewhere_to_arrive():
    with pytest.raises(InputError, match="`arrive_on` times the walk to a `goal` or an `exit`"):
        shot_of(f"{_ENDS}groups: [{{name: g, count: 1, spawn: a, arrive_on: 40}}]")
