"""Parties, formations, queues, seats, emitters and exits."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from tests.support.sets import crossings, floor, wall

GAP = [wall((0, side * 0.6), (0, side * 15)) for side in (-1, 1)]


@pytest.mark.parametrize("size", [2, 3, 4])
def test_parties_walk_side_by_side_through_a_door_and_stand_together(size):
    text = f"""
        places: {{a: {at(-14, 0, 4)}, b: {at(24, 0, 4)}}}
        groups: [{{name: all, count: {4 * size}, party: {size}, spawn: a, goal: b}}]
    """
    play = Play(text, 55, floor(-20, -15, 30, 15), *GAP)
    assert play.report["arrived"] == 4 * size
    for party in np.arange(4 * size).reshape(4, size):
        middle = play.xy[:, party].mean(axis=1)
        extent = np.linalg.norm(play.xy[:, party] - middle[:, None], axis=2).max(axis=1)
        assert extent.max() < 4 and extent[-1] < 1.5  # other parties may come between them in the door
        abreast = (np.ptp(np.sort(play.xy[:, party, 0])[:, -2:], axis=1) < 0.3) & (extent < 1)
        assert abreast[np.argmax(middle[:, 0] > -7)] and abreast[(middle[:, 0] > 3) & (middle[:, 0] < 19)].any()


def test_a_party_chooses_one_goal():
    text = f"""
        places: {{a: {at(0, 0, 5)}, west: {at(-11, 0, 3)}, east: {at(11, 0, 3)}}}
        groups: [{{name: all, count: 24, party: 2, spawn: a, goal: [west, east]}}]
    """
    sides = np.sign(Play(text, 25).xy[-1, :, 0])
    assert (sides[::2] == sides[1::2]).all() and len(set(sides)) == 2


def test_goals_are_chosen_by_weight():
    text = f"""
        places: {{a: {at(0, 0, 8)}, west: {at(-25, 0, 4)}, east: {at(25, 0, 4)}}}
        groups: [{{name: all, count: 200, spawn: a, exit: {{west: 1, east: 3}}}}]
    """
    play = Play(text, 50, floor(-30, -15, 30, 15))
    assert np.mean(play.xy[-1, :, 0] > 0) == pytest.approx(0.75, abs=0.08)
    assert play.report["arrived"] == 200 and not play.present[-1].any()


def disorder(points, columns, spacing=0.9, depth=1.2):
    """How far people who march along +x are from a perfect block."""
    rows = points[np.argsort(-points[:, 0])].reshape(-1, columns, 2)
    rows = np.take_along_axis(rows, np.argsort(rows[..., 1], axis=1)[..., None], axis=1)
    block = np.stack(np.meshgrid(-depth * np.arange(len(rows)), spacing * np.arange(columns), indexing="ij"), axis=-1)
    return np.linalg.norm(rows - rows.mean(axis=(0, 1)) - block + block.mean(axis=(0, 1)), axis=2).max()


@pytest.mark.long(but=1)
@pytest.mark.parametrize("seed", range(2))
def test_a_formation_follows_a_curve_and_forms_again_after_a_gap(seed):
    text = f"""
        places:
          a: {at(-16, -12, 3)}
          route: {{path: [[-16, -12, 0], [-16, -4, 0], [-15, -1, 0], [-12, 0, 0], [22, 0, 0]]}}
        groups: [{{name: all, count: 20, spawn: a, do: {{formation: route, columns: 4}}}}]
    """
    play = Play(text, 90, floor(-25, -22, 25, 15), *GAP, wall((0, -15), (0, -22)), seed=seed)
    middles = play.xy[..., 0].mean(axis=1)
    assert disorder(play.xy[np.argmax(middles > -7.5)], 4) < 0.4
    assert disorder(play.xy[np.argmax(middles > 0)], 4) > 0.8
    assert disorder(play.xy[np.argmax(middles > 14)], 4) < 0.2
    assert disorder(play.xy[-1], 4) < 0.2 and play.speeds[-1].max() == 0 and crossings(play.xyz, *GAP) == 0
    assert min(play.gaps(frame).min() for frame in range(0, 1800, 5)) > 0.3


QUEUE = f"""
    places: {{a: {at(-11, 4, 2.5)}, line: {{path: [[-4, 0, 0], [4, 0, 0]]}}, out: {at(6, -8, 1)}}}
    groups:
      - {{name: some, count: 7, spawn: a, do: {{queue: line, serve: 3}}, exit: out}}
      - {{name: others, count: 7, rate: 0.6, spawn: a, do: {{queue: line, serve: 3}}, exit: out}}
"""


def test_a_queue_stands_in_line_and_is_served_one_at_a_time_in_order():
    play = Play(QUEUE, 110)
    at_head = (np.linalg.norm(play.xy - (4, 0), axis=2) < 0.25) & play.present
    assert at_head.sum(axis=1).max() == 1 and at_head.sum(axis=0).min() >= 60
    assert not play.present[-1].any() and play.report["problems"] == []
    served = at_head.argmax(axis=0)
    waiting = np.flatnonzero(served > 500)
    assert len(waiting) >= 8 and np.abs(play.xy[500, waiting, 1]).max() < 0.3
    assert (np.argsort(-play.xy[500, waiting, 0]) == np.argsort(served[waiting])).all()
    assert np.median(np.diff(np.sort(play.xy[500, waiting, 0]))) == pytest.approx(0.8, abs=0.1)
    assert np.cos(play.headings[500, waiting]).min() > 0.9


def seats(more, count=9):
    return f"""
        places:
          a: {at(-8, 0, 3)}
          seats: {{grid: [2, 2], at: [2, 0, 0], spacing: 1.2, facing: 90}}
          out: {at(10, 0, 1)}
        groups: [{{name: all, count: {count}, spawn: a, do: {{occupy: seats, {more}}}, exit: out}}]
    """


def test_a_seat_is_held_by_one_at_a_time_and_then_passed_on():
    play = Play(seats("seconds: 4"), 70)
    marks = np.array([(x, y) for x in (1.4, 2.6) for y in (-0.6, 0.6)])
    seated = (np.linalg.norm(play.xy[:, :, None] - marks, axis=3) < 0.25) & (play.speeds < 0.01)[..., None]
    assert seated.sum(axis=1).max() == 1 and seated.any(axis=2).sum(axis=0).min() > 40
    assert np.median(np.sin(play.headings[seated.any(axis=2)])) > 0.99 and not play.present[-1].any()


def test_those_who_find_no_seat_can_fail_with_a_reason():
    problems = Play(seats("if_full: fail"), 2).report["problems"]
    assert len(problems) == 5 and all(each["kind"] == "failed" and ": full." in each["message"] for each in problems)


def test_an_emitter_keeps_its_rate_and_people_come_and_go_in_stride():
    text = f"""
        places: {{a: {at(-10, 0, 1.5)}, b: {at(10, 0, 1.5)}}}
        groups: [{{name: all, count: 40, rate: 2, start: 3, spawn: a, exit: b}}]
    """
    play = Play(text, 50)
    born = np.array([first(column) for column in play.present.T])
    assert born.min() == 3 and np.abs(np.sort(born) - 3 - np.arange(40) / 2).max() < 1
    last = len(play.present) - 1 - play.present[::-1].argmax(axis=0)
    assert np.median(play.speeds[(born * 20).round().astype(int), range(40)]) > 1
    assert play.speeds[last - 1, range(40)].min() > 0.8 and (play.xy[last, range(40), 0] > 8).all()
    assert min(play.gaps(frame).min() for frame in range(1000)) > 0.35


def test_an_emitter_waits_for_room():
    text = f"places: {{a: {at(0, 0)}}}\ngroups: [{{name: all, count: 3, rate: 5, spawn: a}}]"
    assert Play(text, 3).present[-1].tolist() == [True, False, False]


def test_one_can_leave_and_appear_elsewhere():
    text = f"""
        places: {{a: {at(-5, 0)}, b: {at(5, 5, 1)}}}
        groups: [{{name: one, count: 1, spawn: a, do: [{{wait: 1}}, leave, {{wait: 1}}, {{appear: b}}]}}]
    """
    play = Play(text, 3)
    assert play.present[:, 0].tolist() == [True] * 20 + [False] * 20 + [True] * 21 and play.to(0, (5, 5))[-1] <= 1
