"""Notes on agents among vans, doors and forbidden ground, and on what becomes of their paths and arrivals."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.retakes.notes.test_notes import assert_can_be_walked, path
from tests.support.retakes import story, take_of
from tests.support.sets import floor, wall
from vh_addon.review.report import make_report
from vh_addon.shot.clock import STEP

OPEN = (floor(-30, -30, 30, 30),)
WALKER = """
places:
  south: {at: [0, -6, 0], radius: 0}
  north: {at: [0, 6, 0], radius: 0}
  lawn: {box: [[2, -2, 0], [7, 2, 1]]}
groups: [{name: walker, count: 1, spawn: south, goal: north, speed: 1.3}]
"""
VAN = "van: {size: [5, 2, 2.2], keys: {208: [-15, 0, 0], 375: [15, 0, 0]}}"
DOORWAY = (*OPEN, wall((-30, 0), (-0.7, 0)), wall((0.7, 0), (30, 0)))


def noted(things, note, seconds=26, parts=OPEN, text=WALKER, **more):
    notes = f"notes: [{{agent: walker 0, {note}}}]" if note else ""
    return take_of(f"{text}objects: {{{things}}}\n{notes}", seconds, parts=parts, **more)


def gap(take, mover=0):
    """The least distance from the walker's middle to a box."""
    track, times = take.moved.get(mover, take.world.movers[mover].track), np.arange(len(take.present)) * STEP
    x, y, turn = (np.interp(times, track.times, each) for each in (*track.centres.T[:2], track.yaws))
    own = (path(take) @ (1, 1j) - x - 1j * y) * np.exp(-1j * turn)
    return np.hypot(*(np.abs([own.real, own.imag]) - track.sizes[0, :2, None] / 2).clip(0)).min()


def assert_is_fine(take):
    assert_can_be_walked(take, 0, walls=())
    assert gap(take) > 0.2 and len(take.arrived) == 1 and not make_report(take, {})["problems"]


def test_a_delayed_walker_waits_at_the_kerb_for_a_van():
    take = noted(VAN, "delay: 193")
    assert_is_fine(take)
    assert np.array_equal(path(take)[193:230], path(noted(VAN, ""))[:37]), "it sets off as the note says"
    assert np.abs(path(take)[:, 0]).max() < 0.2
    assert -2.3 < path(take)[295, 1] < -1.3 and np.ptp(path(take)[290:300], axis=0).max() < 0.1


@pytest.mark.parametrize(
    ("things", "note"),
    [
        (VAN.replace("208", "95").replace("375", "262"), "pace: 0.5"),
        (VAN.replace("208", "0").replace("375", "167"), "move: [-1, 3]"),
        ("van: {size: [5, 2, 2.2], at: [5, 0, 0]}", "move: [4, 0], path: [[4, 4, 0], [0, 6, 0]]"),
        ("van: {size: [5, 2, 2.2], at: [5, 0, 0]}", "path: [[0, -5, 0], [5, -3, 0], [5, 3, 0], [0, 5, 0]]"),
        ("van: {size: [8, 2, 2.2], keys: {150: [-20, 0, 0], 190: [0, 0, 0]}}", "delay: 150"),
        ("hero: {size: [0.6, 0.6, 1.8], keys: {200: [4, 7, 0], 220: [0, 4, 0], 400: [0, -9, 0]}}", "delay: 200"),
        (VAN.replace("0, 0]", "-6, 0]").replace("2, 2.2", "1.6, 2.2"), "delay: 320"),
    ],
    ids=["slower", "moved", "moved to a parked one", "redrawn", "it parks meanwhile", "head on", "where it stands"],
)
def test_a_noted_agent_keeps_clear_of_objects(things, note):
    take = noted(things, note, 30)
    if note == "move: [-1, 3]":
        assert gap(take) > 0.2 and not make_report(take, {})["problems"]
    else:
        assert_is_fine(take)


@settings(max_examples=10, derandomize=True, deadline=None, phases=[Phase.generate])
@given(delay=st.integers(120, 260), pace=st.sampled_from([0.7, 1, 1.4]), length=st.integers(2, 12))
def test_whenever_it_comes_to_two_lanes(delay, pace, length):
    car = f"car: {{size: [{length}, 2, 1.5], keys: {{230: [25, 2.4, 0], 390: [-25, 2.4, 0]}}}}"
    take = noted(f"{VAN}, {car}", f"delay: {delay}, pace: {pace}", 36)
    assert_is_fine(take)
    assert gap(take, 1) > 0.2


def door(*keys):
    """It slides to and fro between these frames, starting open."""
    places = [
        f"{frame + 15 * late}: [{1.5 * ((at + late + 1) % 2)}, 0, 0]"
        for at, frame in enumerate(keys)
        for late in (0, 1)
    ]
    return f"door: {{size: [1.4, 0.1, 2.2], keys: {{{', '.join(places)}}}}}"


def test_it_waits_for_a_door_that_is_shut_by_now():
    take = noted(door(150, 380), "delay: 150", parts=DOORWAY)
    assert_is_fine(take)
    assert -1.2 < path(take)[370, 1] < -0.3


def test_it_hurries_through_one_that_is_about_to_shut():
    assert_is_fine(noted(door(150), "delay: 58", parts=DOORWAY))


def test_it_takes_another_way_if_there_is_one():
    walls = wall((-30, 0), (-5, 0)), wall((-3.6, 0), (-0.7, 0)), DOORWAY[2]
    take = noted(door(150), "delay: 150", parts=(*OPEN, *walls))
    assert_is_fine(take)
    assert path(take)[:, 0].min() < -3.7


def test_with_none_it_stays_outside_and_the_report_says_so():
    take = noted(door(150), "delay: 150", parts=DOORWAY)
    (problem,) = make_report(take, {})["problems"]
    assert "walker 0 finds 'door' in its way" in problem["message"] and 220 < problem["frame"] < 250
    assert gap(take) > 0.2 and path(take)[-1, 1] < 0 and not len(take.arrived)


def test_an_automatic_door_opens_when_it_comes_and_no_longer_once_the_note_is_gone():
    things = (
        "door: {size: [1.4, 0.1, 2.2], at: [0, 0, 0], door: {slide: [1.5, 0, 0], opens_for: mat}}, "
        "mat: {size: [2, 3, 0.02], at: [0, 0, 0], trigger: true}"
    )
    plain = noted(things, "", parts=DOORWAY)
    take = noted(things, "delay: 250", parts=DOORWAY, over=plain)
    assert_is_fine(take)
    assert take.arrival_steps[0] - plain.arrival_steps[0] < 265 and take.moved[0].centres[[280, -1], 0].max() < 0.01
    undone = noted(things, "", parts=DOORWAY, over=take)
    assert np.array_equal(undone.moved[0].centres, plain.moved[0].centres)


@pytest.mark.parametrize("note", ["path: [[0, -5, 0], [4, -3, 0], [4, 3, 0], [0, 5, 0]]", "move: [3, 0]"])
def test_it_keeps_off_forbidden_ground(note):
    take = noted("", note, 16, text=WALKER + "ground: {grass: {place: lawn, cost: never}}\n")
    x, y = path(take).T
    assert y[-1] > 5.5 and x.max() > 2.2 and not ((x > 2.1) & (x < 6.9) & (np.abs(y) < 1.9)).any()


def test_a_line_that_ends_on_forbidden_ground_is_reported():
    take = noted("", "path: [[0, -5, 0], [5, 0, 0]]", 10, text=WALKER + "ground: {grass: {place: lawn, cost: never}}\n")
    assert ["forbidden" in each.detail for each in take.incidents] == [True]


DETOUR = "path: [[0, -4, 0], [-3, 0, 0], [0, 4, 0]]"


def placed(start, goal):
    return WALKER.replace("[0, -6, 0]", f"{[*start, 0]}").replace("[0, 6, 0]", f"{[*goal, 0]}")


@pytest.mark.parametrize(
    ("start", "goal", "apex"),
    [
        ((10, -6), (10, 6), (7, 0)),
        ((0, -3), (0, 9), (-3, 3)),
        ((-6, 0), (6, 0), (0, 3)),
        ((0, -6), (12, -6), (6, -3)),
        ((0, -6), (0, 10), (-3, 0)),
    ],
    ids=["aside", "along", "turned", "the goal alone", "it still fits"],
)
def test_a_drawn_line_follows_its_start_and_goal(start, goal, apex):
    take = noted("", DETOUR, 17)
    for seed in (0, 1):  # and goes on doing so
        take = noted("", DETOUR, 17, text=placed(start, goal), over=take, seed=seed)
        assert np.allclose(path(take)[[0, -1]], [start, goal], atol=0.3) and len(take.arrived) and not take.incidents
        assert np.linalg.norm(path(take) - apex, axis=1).min() < 0.6


def test_one_that_was_drawn_since_the_last_bake_does_too():
    take = noted("", DETOUR, 17, text=placed((10, -6), (10, 6)), over=noted("", "", 17))
    assert np.linalg.norm(path(take) - (7, 0), axis=1).min() < 0.6 and len(take.arrived)


def test_one_that_was_moved_with_them_stays_where_it_was_put():
    there = DETOUR.replace("[0,", "[10,").replace("-3", "7")
    take = noted("", there, 17, text=placed((10, -6), (10, 6)), over=noted("", DETOUR, 17))
    assert np.linalg.norm(path(take) - (7, 0), axis=1).min() < 0.6 and len(take.arrived)


def test_with_no_take_to_tell_where_it_belongs_the_walker_has_not_arrived_and_the_report_says_so():
    report = make_report(noted("", DETOUR, 17, text=placed((10, -6), (10, 6))), {})
    assert report["arrived"] == 0 and ["never reaches 'north'" in each["message"] for each in report["problems"]] == [
        True
    ]


@pytest.mark.parametrize("note", ["path: [[0, -3, 0], [-8, -3, 0]]", "move: [3, 0]", "delay: 200"])
def test_one_who_is_plainly_sent_elsewhere_has_not_arrived_and_is_no_problem(note):
    report = make_report(noted("", note, 12), {})
    assert report["arrived"] == 0 and not report["problems"]


def test_arrival_is_when_the_finished_path_enters_the_goal():
    take = noted("", "move: [0, 1]", 12, text=WALKER.replace("6, 0], radius: 0}\n  lawn", "6, 0], radius: 2}\n  lawn"))
    assert np.linalg.norm(path(take)[int(take.arrival_steps[0])] - (0, 6)) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("note", ["delay: -100", "pace: 1.8", "path: [[-18, -18, 0], [-13, -13, 0]]"])
def test_one_who_is_ahead_of_its_time_walks_on_to_the_last_frame(note):
    text = """
places: {a: {at: [-19, -18, 0], radius: 0}, b: {at: [-13, -19, 0], radius: 0}, c: {at: [-13, 25, 0], radius: 1}}
groups:
  - {name: walker, count: 1, spawn: a, speed: 1.3, do: [go_to: b, go_to: c]}
  - {name: other, count: 2, spawn: c, do: {repeat: wave}}
"""
    take, plain = (noted("", each, 12, text=text) for each in (note, ""))
    assert np.linalg.norm(np.diff(path(take)[200:265], axis=0), axis=1).min() / STEP > 1.2 and not take.incidents
    assert path(take)[240, 1] > path(plain)[240, 1] + 2
    assert [story(take, agent) for agent in (1, 2)] == [story(plain, agent) for agent in (1, 2)]


def test_one_who_was_to_come_after_the_shot_can_be_brought_forward():
    take = noted("", "delay: -200", 8, text=WALKER.replace("speed:", "start: 12, speed:"))
    assert take.present[:, 0].argmax() == pytest.approx(40, abs=1) and path(take)[160, 1] > 1
