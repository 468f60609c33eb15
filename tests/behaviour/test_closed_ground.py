"""Targets, paths and spots that lie on dear or forbidden ground, in objects at rest, or behind walls and doors."""

import numpy as np
import pytest

from tests.support.plays import Play, at
from tests.support.sets import floor, wall

PLACES = f"""
places:
  west: {at(-8, 0, 1.5)}
  east: {at(8, 0, 3)}
  middle: {{box: [[-2, -2, -1], [2, 2, 1]]}}
  lawn: {{box: [[7.5, -4, -1], [12, 4, 1]]}}
  line: {{path: [[-8, 0, 0], [8, 0, 0]]}}
  seats: {{points: [[6, 0, 0], [10, 3, 0], [10, -3, 0]]}}
"""
CAR = "objects: {car: {size: [4, 2, 1.5], at: [%s, 0, 0]}}"
LAWN = "ground: {grass: {place: lawn, cost: never}}"


def play(setting, does, seconds, *parts, count=1):
    group = f"groups: [{{name: all, count: {count}, spawn: west, speed: 1.5, {does}}}]"
    return Play(f"{PLACES}{setting}\n{group}", seconds, *parts)


def outside(xy, middle, half):
    return np.linalg.norm(np.maximum(np.abs(xy - middle) - half, 0), axis=-1)


@pytest.mark.parametrize("does", ["{seek: car}", "{pursue: car}", "{follow: car}", "{arrive: middle}"])
def test_a_target_in_an_object_at_rest_is_approached_as_far_as_its_side(does):
    run = play(CAR % 0, f"do: {does}", 12)
    assert 0.2 < outside(run.xy[-1, 0], (0, 0), (2, 1)) < (2 if "follow" in does else 1)
    assert run.speeds[-20:].max() < 0.1


@pytest.mark.parametrize(("setting", "target"), [(CAR % 8, "car"), (CAR % 8, "east"), (LAWN, "east")])
def test_arriving_at_closed_ground_ends(setting, target):
    run = play(setting, f"do: [{{arrive: {target}}}, leave]", 18)
    assert not run.present[-1, 0] and run.xy[run.present][-1, 0] > 5


def test_all_who_arrive_at_one_point_come_to_rest():
    run = play("", "do: {arrive: middle}", 20, count=10)
    assert run.speeds[-40:].max() < 0.05 and np.linalg.norm(run.xy[-1], axis=1).max() < 2


@pytest.mark.long(but=1)
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("setting", "parts"),
    [
        (CAR % 0, []),
        ("ground: {pond: {place: middle, cost: never}}", []),
        ("", [floor(), wall((0, -4), (0, 4))]),
        ("", [floor(right=-3), floor(left=3), floor(-3, 3, 3, 15)]),
    ],
)
def test_a_path_is_joined_again_beyond_what_blocks_it(setting, parts, reverse):
    does = "[{go_to: east}, {follow_path: line, reverse: true}, leave]" if reverse else "[{follow_path: line}, leave]"
    run = play(setting, f"do: {does}", 20 + 20 * reverse, *parts)
    assert not run.present[-1, 0]
    assert np.linalg.norm(run.xy[run.present][-1] - (-8 if reverse else 8, 0)) < 1


@pytest.mark.parametrize(("cost", "crosses"), [(20, False), (1.01, True)])
def test_steering_goes_round_dear_ground_if_that_is_cheaper(cost, crosses):
    run = play(f"ground: {{mud: {{place: middle, cost: {cost}}}}}", "do: {arrive: east}", 16)
    assert (np.abs(run.xy[:, 0]).max(axis=1) < 1.7).any() == crosses
    assert run.to(0, (8, 0))[-1] < 0.3


def test_wanderers_with_no_way_to_their_place_do_not_march_off_in_line():
    run = play("", "do: {wander: east}", 4, floor(), wall((0, -15), (0, 15)), count=6)
    assert np.cos(run.headings[-1]).mean() < 0.7


def test_nobody_stands_or_appears_on_forbidden_ground():
    for does in ("goal: east", "do: [leave, {appear: east}]"):
        run = play(LAWN, does, 20, count=8)
        assert (run.xy[-1, :, 0] > 4.9).all() and (run.xy[:, :, 0] < 7.6).all() and run.present[-1].all()


def test_spots_lie_round_an_object_that_rests_in_the_goal():
    run = play(CAR % 8, "goal: east", 25, count=8)
    assert outside(run.xy[-1], (8, 0), (2, 1)).min() > 0.3
    assert run.take.state_names(500) == ["arrived"] * 8


def test_a_seat_under_an_object_is_not_taken():
    run = play(CAR % 6, "do: {occupy: seats}", 18, count=2)
    assert np.abs(np.abs(run.xy[-1]) - (10, 3)).max() < 0.3 and not run.report["problems"]


@pytest.mark.parametrize("does", ["{occupy: seats}", "{queue: line, serve: 99}"])
def test_seats_and_queues_behind_a_shut_door_are_waited_for(does):
    door = "objects: {door: {size: [0.2, 2.4, 2], keys: {60: [0, 0, 0, 0], 70: [0, 3, 0, 0]}}}"
    run = play(door, f"do: {does}", 18, floor(), wall((0, -15), (0, -1)), wall((0, 1), (0, 15)))
    assert run.xy[-1, 0, 0] > 5.5 and not run.report["problems"]


def test_a_queue_leaves_room_for_broad_bodies():
    run = play("", "radius: 0.6, do: {queue: line, serve: 99}", 22, count=3)
    assert run.gaps(-1).min() > 1.2 and run.speeds[-20:].max() < 0.05


def test_a_walker_whom_a_controller_holds_is_told_so():
    run = play("", "goal: east, controllers: [{keep_out: middle}]", 16)
    assert "controller `keep_out`" in run.report["problems"][0]["message"]


def test_nobody_is_jostled_past_keep_out():
    run = play("", "goal: east, controllers: [{keep_out: middle}]", 20, count=18)
    assert np.abs(run.xy).max(axis=2).min() > 1.95
