"""Situations that crowd tools are known to get wrong."""

import math

import numpy as np
import pytest

from tests.support.sets import closest_pair, crossings, floor, paths, pillar, quad, spot, take_of, walker, wall
from vh_addon.review.report import make_report
from vh_addon.shot.model import Group
from vh_addon.shot.places import Box

SHOULDERS = 0.3  # any nearer, and two bodies are seen to overlap
U_WALL = wall((-1, 1), (1, 1), (1, -1), (-1, -1)) * (2, 3.5, 1)


def assert_all_arrive(take):
    report, bound = make_report(take, {}), sum(group.count for group in take.shot.groups if group.goal)
    assert (report["arrived"], report["problems"]) == (bound, [])


def out_of_the_u(parts, side=1):
    take = take_of(parts, [walker((0, 1), (side * 6, 0)), walker((0, -1), (side * 6, -2))], 20)
    assert_all_arrive(take)
    assert crossings(paths(take), *parts) == 0
    return paths(take)


def test_people_go_round_a_u_shaped_wall_without_thickness():
    walked = out_of_the_u([floor(), U_WALL])
    assert (walked[..., 0].min(axis=0) < -2.2).all() and (np.abs(walked[..., 1]).max(axis=0) > 3.7).all()
    assert crossings(np.linspace(walked[0], walked[-1], 50), U_WALL) == 2  # the straight way is indeed blocked


def test_flipped_normals_give_the_same_routes():
    assert out_of_the_u([floor()[:, ::-1], U_WALL[:, ::-1]]) == pytest.approx(out_of_the_u([floor(), U_WALL]), abs=1e-3)


def test_a_mirrored_set_gives_mirrored_routes():
    plain = out_of_the_u([floor(), U_WALL])
    mirrored = out_of_the_u([floor() * (-1, 1, 1), U_WALL * (-1, 1, 1)], side=-1) * (-1, 1, 1)
    # The grid is not mirrored, so routes agree to within a cell or two.
    assert np.linalg.norm(plain[:, None] - mirrored, axis=-1).min(axis=1).max() < 0.2


DECK = [floor(), floor(-5, -5, 5, 5, 3), quad((5, -1.5, 3), (13, -1.5, 0), (13, 1.5, 0), (5, 1.5, 3))]


def test_people_take_the_ramp_to_a_deck_straight_above():
    take = take_of(DECK, [Group("up", 10, spot(0, 0, 0, 2), spot(0, 0, 3, 2))], 40)
    assert_all_arrive(take)
    walked = paths(take)
    assert walked[0, :, 2] == pytest.approx(0, abs=1e-4) and walked[-1, :, 2] == pytest.approx(3, abs=1e-4)
    assert walked[..., 0].max(axis=0).min() > 12
    assert np.abs(np.diff(walked[..., 2], axis=0)).max() <= 0.37


def test_people_on_different_levels_ignore_each_other():
    below, above = walker((-4, 0, 0), (4, 0, 0)), walker((4, 0, 3), (-4, 0, 3))
    together = paths(take_of(DECK, [below, above], 9))
    assert np.linalg.norm(together[:, 0, :2] - together[:, 1, :2], axis=1).min() < 0.1
    for agent, group in enumerate((below, above)):
        assert together[:, agent] == pytest.approx(paths(take_of(DECK, [group], 9))[:, 0], abs=1e-4)


def test_two_people_exactly_head_on_pass():
    take = take_of([floor()], [walker((-5, 0), (5, 0)), walker((5, 0), (-5, 0))], 10)
    assert_all_arrive(take)
    assert closest_pair(take) > 0.42


@pytest.mark.parametrize("seed", range(3))
def test_twenty_swap_across_a_circle(seed):
    rim = [(6 * math.cos(turn), 6 * math.sin(turn)) for turn in np.arange(20) * math.tau / 20]
    take = take_of([floor()], [walker((x, y), (-x, -y)) for x, y in rim], 25, seed=seed)
    assert_all_arrive(take)
    assert closest_pair(take) > SHOULDERS


def test_two_who_push_each_other_to_and_fro_on_a_plank_are_reported():
    take = take_of([floor(-8, -0.3, 8, 0.3)], [walker((-4, 0), (4, 0)), walker((4, 0), (-4, 0))], 60, seed=1)
    assert sorted(problem["agent"] for problem in make_report(take, {})["problems"]) == [0, 1]


def test_one_aimed_at_a_pillars_centre_goes_round():
    take = take_of([floor(), pillar(0, 0, 0.6)], [walker((-5, 0), (5, 0))], 10)
    assert_all_arrive(take)
    assert np.linalg.norm(paths(take)[:, 0], axis=1).min() > 0.6 + 0.2


@pytest.mark.long(but=1)
@pytest.mark.parametrize("seed", range(3))
def test_a_hundred_pass_a_one_metre_door(seed):
    sides = [wall((0, side * 0.5), (0, side * 15)) for side in (-1, 1)]
    take = take_of([floor(), *sides], [Group("all", 100, spot(-7, 0, 0, 6), spot(9, 0, 0, 5))], 110, fps=10, seed=seed)
    assert_all_arrive(take)
    walked = paths(take)
    assert crossings(walked, *sides) == 0
    assert np.hypot(walked[..., 0], np.maximum(0.5 - np.abs(walked[..., 1]), 0)).min() > 0.18
    assert closest_pair(take) > SHOULDERS


@pytest.mark.parametrize("seed", range(3))
def test_two_crowds_pass_one_door_in_opposite_directions(seed):
    sides = [wall((0, side * 0.5), (0, side * 15)) for side in (-1, 1)]
    groups = [Group(f"{side}", 15, spot(-6 * side, 0, 0, 3), spot(8 * side, 0, 0, 3)) for side in (-1, 1)]
    assert len(take_of([floor(), *sides], groups, 90, seed=seed).arrived) == 30


@pytest.mark.long(but=4)
@pytest.mark.parametrize("radius", [0, 1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_thirty_share_a_goal_and_then_stand_still(radius, seed):
    take = take_of([floor()], [Group("all", 30, spot(-9, 0, 0, 3), spot(6, 0, 0, radius))], 60, seed=seed)
    assert_all_arrive(take)
    last = [take.at(frame) for frame in take.shot.frame_range[-49:]]
    assert max(np.linalg.norm(now.position - last[0].position, axis=1).max() for now in last) < 0.01
    assert max(np.abs((now.heading - last[0].heading + 180) % 360 - 180).max() for now in last) < 2
    assert closest_pair(take) > SHOULDERS


CORRIDOR, ROOM = floor(-15, -1, 15, 1), wall((4, 0.5), (4, 3), (10, 3), (10, -3), (4, -3), (4, -0.5))
EARLY = Group("early", 30, spot(0, 0, 0, 3), spot(6, 0, 0, 2))
IN_THE_WAY = {
    "latecomers": ([floor()], [EARLY, Group("late", 3, spot(-14, 0, 0, 1), EARLY.goal, (0.7, 0.7))]),
    "a goal within a goal": ([floor()], [EARLY, Group("late", 3, spot(-14, 0, 0, 1), spot(6, 0, 0, 0.5), (0.7, 0.7))]),
    "bystanders": (
        [floor()],
        [Group("idle", 30, spot(6, 0, 0, 2.2)), Group("late", 3, spot(-8, 0, 0, 1), spot(6, 0, 0, 1))],
    ),
    "a corridor": ([CORRIDOR], [Group("all", 30, spot(-9, 0, 0, 5), spot(10, 0, 0, 3))]),
    "a dead end": ([CORRIDOR], [Group("all", 30, spot(-9, 0, 0, 5), spot(14, 0, 0, 1.5))]),
    "a goal on the way": (
        [CORRIDOR],
        [
            Group("early", 12, spot(-3, 0, 0, 3), spot(3, 0, 0, 2)),
            Group("late", 3, spot(-14, 0, 0, 1), spot(13, 0, 0, 1), (0.9, 0.9)),
        ],
    ),
    "a room with one door": ([floor(), ROOM], [Group("all", 40, spot(-9, 0, 0, 4), Box("in", (4, -3, 0), (10, 3, 2)))]),
}


@pytest.mark.long(but=len(IN_THE_WAY))
@pytest.mark.parametrize("situation", IN_THE_WAY)
@pytest.mark.parametrize("seed", range(4))
def test_nobody_stays_stuck_behind_those_who_stand(situation, seed):
    assert_all_arrive(take_of(*IN_THE_WAY[situation], 70, seed=seed))
