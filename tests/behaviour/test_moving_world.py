"""Doors, traffic, ground and contacts."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from tests.support.sets import floor, wall
from vh_addon import vocabulary

TWO_DOORS = [
    floor(-20, -15, 20, 15),
    wall((-6, 0.6), (-6, 5), (6, 5), (6, 0.6)),
    wall((-6, -0.6), (-6, -5), (6, -5), (6, -0.6)),
]


@pytest.mark.long
def test_people_wait_while_both_doors_are_shut_and_then_leave_by_the_one_that_opens():
    text = f"""
        places: {{room: {at(-2, 0, 3)}, out: {at(-14, 0, 3)}}}
        objects:
          near door: {{size: [0.06, 1.2, 2], at: [-6, 0, 0]}}
          far door: {{size: [0.06, 1.2, 2], turn: 0, keys: {{200: [6, 0, 0], 216: [6, 1.25, 0]}}}}
        groups: [{{name: all, count: 30, spawn: room, goal: out}}]
    """
    play = Play(text, 90, *TWO_DOORS)
    assert (np.abs(play.xy[:200]) < (5.4, 4.4)).all() and play.speeds[140:200].max() < 0.01
    assert play.gaps(199).min() > 0.55
    outside = (np.abs(play.xy) > (6, 5)).any(axis=2).argmax(axis=0)
    assert (play.xy[outside, range(30), 0] > 6).all()
    assert (play.report["arrived"], play.report["problems"]) == (30, [])


def test_people_plan_again_when_a_door_shuts():
    text = f"""
        places: {{room: {at(2, 0, 1.5)}, out: {at(-14, 0, 2)}}}
        objects: {{door: {{size: [0.06, 1.2, 2], turn: 0, keys: {{20: [-6, 1.25, 0], 36: [-6, 0, 0]}}}}}}
        groups: [{{name: all, count: 5, spawn: room, goal: out}}]
    """
    play = Play(text, 50, *TWO_DOORS)
    assert (play.velocities[30, :, 0] < -0.5).all() and play.xy[..., 0].max(axis=0).min() > 6
    assert play.report["arrived"] == 5


def sensor_door(door, sensor="trigger: true"):
    text = f"""
        places: {{room: {at(0, 0, 1)}, out: {at(-12, 0, 2)}}}
        objects:
          door: {{size: [1.2, 0.06, 2], turn: 90, at: [-6, 0, 0], door: {{{door}}}}}
          bolted: {{size: [0.06, 1.2, 2], at: [6, 0, 0]}}
          sensor: {{size: [5, 3, 2], at: [-6, 0, 0], {sensor}}}
        groups: [{{name: all, count: 3, spawn: room, goal: out}}]
    """
    return Play(text, 25, *TWO_DOORS)


@pytest.mark.parametrize("door", ["slide: [0, 1.25, 0], opens_for: sensor", "swing: 90, opens_for: sensor"])
def test_an_unseen_trigger_opens_a_door_which_shuts_again(door):
    play = sensor_door(door)
    moves = np.linalg.norm(play.take.moved[0].centres - (-6, 0, 0), axis=1) > 0.01
    assert first(moves) == pytest.approx(first((play.xy[..., 0] < -3.25).any(axis=1)), abs=0.25)
    assert not moves[-1] and not play.take.shot.things[2].show
    assert (play.report["arrived"], play.report["problems"]) == (3, [])


def test_an_inactive_trigger_opens_nothing():
    play = sensor_door("slide: [0, 1.25, 0], opens_for: sensor", "trigger: true, active: false, show: true")
    assert play.report["arrived"] == 0 and play.xy[..., 0].min() > -5.7 and not play.take.moved


def depth_in(play, mover):
    """How far each body reaches into an object, on each frame."""
    track, times = play.take.world.movers[mover].track, np.arange(len(play.xy)) / 20
    x, y, turn = (np.interp(times, track.times, column)[:, None] for column in (*track.centres.T[:2], track.yaws))
    local = (play.xy[..., 0] - x + 1j * (play.xy[..., 1] - y)) * np.exp(-1j * turn)
    half = track.sizes[0] / 2
    if track.round:
        return 0.22 + half[0] - np.abs(local)
    beyond = np.abs([local.real, local.imag]) - half[:2, None, None]
    return 0.22 - np.hypot(*np.maximum(beyond, 0)) - np.minimum(beyond.max(axis=0), 0)


@pytest.mark.long(but=1)
@pytest.mark.parametrize(("seed", "speed"), [(0, 3), (1, 8), (2, 14)])
def test_two_hundred_cross_the_paths_of_a_car_and_a_hero_and_nobody_is_ever_inside_either(seed, speed):
    text = f"""
        places:
          south: {{box: [[-10, -16, 0], [10, -5, 1]]}}
          north: {{box: [[-10, 7, 0], [10, 18, 1]]}}
        objects:
          car: {{size: [4.5, 1.8, 1.5], keys: {{0: [{-9 * speed}, 0, 0], 360: [{9 * speed}, 0, 0]}}}}
          hero: {{size: [0.7, 0.7, 1.8], round: true, keys: {{0: [12, 4, 0], 200: [0, 3, 0], 400: [-12, 5, 0]}}}}
        groups:
          - {{name: up, count: 100, spawn: south, goal: north}}
          - {{name: down, count: 100, spawn: north, goal: south}}
    """
    play = Play(text, 60, floor(-30, -25, 30, 25), seed=seed)
    for mover in range(2):
        assert -1.2 < depth_in(play, mover).max() < 0.005
    assert play.speeds.max() < 3.3  # so nobody was thrown clear
    assert play.report["arrived"] == 200 and play.report["problems"] == []
    assert min(play.gaps(frame).min() for frame in range(0, 1200, 4)) > 0.3


def test_people_who_stand_in_its_way_step_aside_for_a_car():
    text = """
        places: {road: {box: [[-4, -2, 0], [4, 2, 1]]}}
        objects: {car: {size: [4.5, 1.8, 1.5], keys: {0: [-40, 0, 0], 200: [40, 0, 0]}}}
        groups: [{name: all, count: 30, spawn: road}]
    """
    play = Play(text, 10)
    assert (np.abs(play.xy[0, :, 1]) < 1).sum() > 8 and depth_in(play, 0).max() < -0.05


def test_someone_with_no_way_out_is_reported():
    text = f"""
        places: {{a: {at(5, 0)}}}
        objects: {{train: {{size: [6, 2.2, 3], keys: {{0: [-20, 0, 0], 100: [20, 0, 0]}}}}}}
        groups: [{{name: one, count: 1, spawn: a}}]
    """
    problems = Play(text, 6, floor(-7, -1, 7, 1)).report["problems"]
    (problem,) = (each for each in problems if each["kind"] != "pop")  # the train throws it about too
    assert problem["kind"] == "hit" and "'train'" in problem["message"]


def test_routes_go_round_a_parked_lorry():
    text = f"""
        places: {{a: {at(0, -6)}, b: {at(0, 6)}}}
        objects: {{lorry: {{size: [12, 2.5, 3], at: [0, 0, 0]}}}}
        groups: [{{name: one, count: 1, spawn: a, goal: b}}]
    """
    play = Play(text, 20)
    assert play.report["arrived"] == 1 and abs(play.xy[80, 0, 0]) > 3


def test_each_group_weighs_the_ground_by_its_own_costs():
    text = f"""
        places:
          a: {at(-8, -7, 3)}
          b: {at(-8, 7, 3)}
          road: {{box: [[-15, -3, 0], [15, 3, 1]]}}
          zebra: {{box: [[2, -3, 0], [5, 3, 1]]}}
        ground: {{road: {{place: road, cost: never}}, crosswalk: {{place: zebra}}}}
        groups:
          - {{name: lawful, count: 25, spawn: a, goal: b}}
          - {{name: oncoming, count: 25, spawn: b, goal: a}}
          - {{name: jaywalkers, count: 5, spawn: a, goal: b, costs: {{road: 1.5}}}}
    """
    play = Play(text, 70)
    on_road = ((np.abs(play.xy[..., 1]) < 2.9) & (np.abs(play.xy[..., 0] - 3.5) > 1.6)).any(axis=0)
    assert on_road.tolist() == [False] * 50 + [True] * 5 and play.report["arrived"] == 55


def meeting(rule="", group="", seconds=10):
    """One walks straight at another, who stands."""
    text = f"""
        places: {{a: {at(-4, 0.1)}, b: {at(0, 0)}, c: {at(4, 0.1)}, off: {at(0, 8)}}}
        contacts: [{rule}]
        groups:
          - {{name: walker, kind: guards, count: 1, spawn: a, goal: c, {group}}}
          - {{name: stander, count: 1, spawn: b}}
    """
    return Play(text, seconds)


def test_by_default_people_go_round_each_other():
    assert meeting().apart(0, 1).min() > 0.42 and np.abs(meeting().xy[:, 0, 1]).max() > 0.25


@pytest.mark.parametrize("how", [{"rule": "{between: [guards, stander], response: pass}"}, {"group": "active: false"}])
def test_a_ghost_and_one_who_may_pass_go_straight_through(how):
    play = meeting(**how)
    assert play.apart(0, 1).min() < 0.11 and play.speeds[:, 1].max() == 0 and play.present.all()


def test_a_block_stops_dead_where_a_slide_gets_by():
    slid, blocked = (
        meeting(f"{{between: [walker, stander], response: {how}, avoid: no}}") for how in ("slide", "block")
    )
    assert slid.report["arrived"] == 1 and 0.35 < slid.apart(0, 1).min() < 0.44
    assert blocked.xy[-1, 0] == pytest.approx((-0.45, 0.1), abs=0.08) and blocked.speeds[:, 1].max() == 0


def test_one_who_pushes_keeps_its_line_and_the_other_gives_way():
    play = meeting("{between: [guards, people], response: push}")
    assert np.abs(play.xy[:, 0, 1] - 0.1).max() < 0.06 and play.xy[-1, 1, 1] < -0.25 and play.apart(0, 1).min() > 0.35


def test_a_crate_is_pushed_as_far_as_the_wall():
    text = f"""
        places: {{a: {at(-4, 0)}, end: {at(3.7, 0)}}}
        objects: {{crate: {{size: [1, 1.6, 1], at: [0, 0, 0]}}}}
        contacts: [{{between: [people, crate], response: push}}]
        groups: [{{name: one, count: 1, spawn: a, do: {{seek: end}}}}]
    """
    play = Play(text, 12, floor(-6, -1, 4, 1))
    assert play.take.moved[0].centres[:, 0].max() == pytest.approx(3.4, abs=0.2)


def test_a_contact_raises_its_event_and_calls_back_once_as_it_begins():
    calls = []

    @vocabulary.callback
    def note_it(crowd, agents, others):
        """Remember who met."""
        calls.append((crowd.time, agents.tolist(), others.tolist()))

    text = f"""
        places: {{a: {at(-4, 0)}, b: {at(0, 0)}, c: {at(4, 0)}, off: {at(0, 8)}}}
        contacts: [{{between: [walker, stander], response: event, event: boo, call: note_it}}]
        groups:
          - {{name: walker, count: 1, spawn: a, goal: c}}
          - {{name: stander, count: 1, spawn: b, do: [{{wait: , until: {{event: boo}}}}, {{go_to: off}}]}}
    """
    try:
        play = Play(text, 14)
    finally:
        vocabulary.unregister(note_it)
    touch = first(play.apart(0, 1) < 0.47)
    assert calls == [(pytest.approx(touch), [0], [1])]
    assert first(play.speeds[:, 1] > 0) == pytest.approx(touch, abs=0.06) and play.to(1, (0, 8))[-1] < 0.3


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_four_streams_of_250_cross_at_one_junction(seed):
    ends = {"west": (-24, 0), "east": (24, 0), "south": (0, -24), "north": (0, 24)}
    opposite = dict(zip(ends, ["east", "west", "north", "south"]))
    places = ", ".join(f"{name}: {at(x, y, 3.5)}" for name, (x, y) in ends.items())
    groups = ", ".join(f"{{name: {a} stream, count: 250, rate: 2, spawn: {a}, exit: {b}}}" for a, b in opposite.items())
    play = Play(
        f"places: {{{places}}}\ngroups: [{groups}]", 200, floor(-28, -4, 28, 4), floor(-4, -28, 4, 28), seed=seed
    )
    assert play.report["arrived"] >= 990
    assert np.mean(np.concatenate([play.gaps(frame) for frame in range(0, 4000, 20)]) < 0.3) <= 0.005
