"""Where people look, measured on their posed eyes and heads."""

import numpy as np
import pytest

from tests.support.sets import floor, wall
from tests.support.watching import Watched, spread
from vh_addon.character.joint_limits import angles_of
from vh_addon.character.skeleton import ANKLE, HEAD, JOINTS, NECK, WRIST, to_local
from vh_addon.take.attention import EVENT, PASSER, WAY

ROW_OF = (
    "places: {row: {points: [[0, -2.5, 0], [0, -1.5, 0], [0, 1.5, 0], [0, 2.5, 0]], facing: 0}, spot: {at: [3, 0, 0]}}"
)


def watching(doing, *parts, more="", watchers="", places=ROW_OF, top=""):
    groups = (
        f"{{name: row, count: 4, spawn: row, {watchers}}}, {{name: one, count: 1, spawn: spot, do: {doing}, {more}}}"
    )
    return Watched(f"{top}\n{places}\ngroups: [{groups}]", 8, *parts)


def kinds(shot, agent):
    return set(shot.take.attentions[agent].table["look"].tolist())


def walkers(seconds, more="", fps=20):
    starts = [[-40, 6 * lane - 27, 0] for lane in range(10)]
    groups = f"groups: [{{name: lone, count: 10, spawn: line, do: {{walk: 400}}, {more}}}]"
    return Watched(
        f"places: {{line: {{points: {starts}, facing: 0}}}}\n{groups}", seconds, floor(-45, -35, 45, 35), fps=fps
    )


@pytest.mark.parametrize("seconds", [6, 40])
def test_one_who_walks_alone_glances_about_as_much_as_real_people(seconds):
    shot = walkers(seconds)
    assert 13 < np.median([spread(shot.yaw(agent)[20:]) for agent in range(10)]) < 28


def test_attention_turns_it_down_and_off():
    shots = [walkers(12, f"attention: {amount}") for amount in (0, 0.3, 1, 2)]
    off, low, usual, high = (np.mean([spread(shot.yaw(agent)[30:]) for agent in range(10)]) for shot in shots)
    assert all(kinds(shots[0], agent) == {WAY} for agent in range(10))
    assert off + 2 < low < usual - 3 < high - 6


def test_looks_follow_the_clock_and_not_the_frame_rate():
    slow, fast = walkers(6, fps=12), walkers(6, fps=60)
    assert max(np.abs(slow.yaw(agent) - fast.yaw(agent)[::5]).max() for agent in range(4)) < 1.5


@pytest.mark.parametrize("doing", ["fall", "{shout: 2}", "{wave: , times: 6}"])
def test_an_event_turns_eyes_first_and_then_heads_each_in_its_own_time(doing):
    shot = watching(f"[{{stand: 3}}, {doing}]", watchers="idles: none")  # one who reads a phone does not look up
    seen = [agent for agent in range(4) if EVENT in kinds(shot, agent)]
    onsets = [np.argmax(shot.looks_at(agent, 4)[60:]) for agent in seen]
    assert len(seen) >= 3 and len(set(onsets)) > 1 and min(onsets) > 0
    for agent, onset in zip(seen, onsets):
        assert shot.looks_at(agent, 4)[60 + onset :][:20].all()
        assert (shot.yaw(agent) / shot.bearing(agent, 4))[60 + onset :][:25].max() > 0.6


@pytest.mark.parametrize(
    "hidden",
    [
        {"parts": (floor(), wall((1.5, -15), (1.5, 15)))},
        {"parts": (floor(right=2), floor(left=2.2, z=3)), "places": ROW_OF.replace("[3, 0, 0]", "[8, 0, 3]")},
        {"parts": (), "more": "show: false"},
    ],
)
def test_nobody_looks_through_a_wall_at_another_storey_or_at_one_who_does_not_render(hidden):
    options = {name: value for name, value in hidden.items() if name != "parts"}
    shot = watching("[{stand: 1}, {shout: 2}, fall]", *hidden["parts"], **options)
    assert not any(EVENT in kinds(shot, agent) for agent in range(4))


def test_people_watch_a_car_go_by():
    car = "objects: {car: {size: [4, 2, 1.5], keys: {0: [6, -14, 0], 160: [6, 14, 0]}}}"
    shot = watching("stand", top=car)
    assert sum(EVENT in kinds(shot, agent) for agent in range(4)) >= 2


def test_those_who_pass_look_at_each_other_from_a_few_metres_and_then_away():
    lanes = [7 * lane - 28 for lane in range(8)]
    ends = {"w": ([[-7, y, 0] for y in lanes], 0), "e": ([[7, y + 1, 0] for y in lanes], 180)}
    places = {name: {"points": points, "facing": facing} for name, (points, facing) in ends.items()}
    groups = ", ".join(f"{{name: from {end}, count: 8, spawn: {end}, do: {{walk: 40}}}}" for end in ends)
    shot, looked = Watched(f"places: {places}\ngroups: [{groups}]", 8, floor(-15, -35, 15, 35)), 0
    for agent in (agent for agent in range(16) if PASSER in kinds(shot, agent)):
        apart = [np.linalg.norm(shot.take.path(each)[0] - shot.take.path(agent)[0], axis=1) for each in range(16)]
        other = np.argsort(np.min(apart, axis=1))[1]
        looked += shot.looks_at(agent, other)[(apart[other] > 1.5) & (apart[other] < 5)].sum() >= 4
        assert abs(shot.yaw(agent)[apart[other].argmin() + 6]) < 35
    assert 5 <= looked < 16


@pytest.mark.parametrize(("doing", "drift"), [("stand", 0.025), ("start_seated", 0.008)])
def test_shoulders_share_a_wide_look_and_leave_feet_and_hands_where_they_are(doing, drift):
    behind, options = ROW_OF.replace("[3, 0, 0]", "[-1, 5, 0]"), f"do: {doing}, idles: none, attention:"
    shot, still = (watching("[{stand: 1}, fall]", places=behind, watchers=f"{options} {n}") for n in (1, 0))
    for agent in range(4):
        assert shot.yaw(agent).max() > 65 and 8 < (shot.chest(agent) - still.chest(agent)).max() < 35
        moved = np.linalg.norm(shot.bones(agent)[1] - still.bones(agent)[1], axis=2)
        assert moved[:, ANKLE].max() < 1e-5 and moved[:, WRIST].max() < drift


def test_those_who_wave_side_by_side_look_where_they_wave():
    shot = watching("stand", watchers="do: {wave: , times: 30}")
    assert max(np.abs(shot.yaw(agent)[20:]).max() for agent in range(4)) < 25


def test_one_shakes_ones_head_while_watching():
    shot = watching("[{stand: 1}, fall]", watchers="do: [{stand: 3}, {shake_head: 2}]")
    off = (shot.yaw(0) - shot.yaw(0)[58])[60:85]
    assert shot.yaw(0)[58] > 20 and off.min() < -10 and off.max() > 10


def test_a_characters_joint_limits_hold():
    limits = "characters: {mannequin: {joints: {vc4: {twist: [-10, 10]}, skullbase: {twist: [-8, 8]}}}}"
    local = to_local(watching("fall", top=limits).bones(0)[0][:, : len(JOINTS)])
    assert [np.abs(angles_of(joint, local[:, joint])[:, 2]).max().round() for joint in (NECK, HEAD)] == [10, 8]


def test_a_skill_that_has_the_head_keeps_it():
    far = ROW_OF.replace("spot:", "sign: {at: [12, 0, 0]}, spot:")
    shot = watching("[{stand: 2}, fall]", places=far, watchers="do: {look_at: sign, seconds: 8}")
    assert max(np.ptp(shot.gaze(agent)[30:]) for agent in range(4)) < 3


def test_an_alarm_makes_people_look_from_side_to_side():
    calm = "{do: {wait: 20}, transitions: {to: alert, when: {event: bell}, interrupt: true}}"
    states = f"{{calm: {calm}, alert: {{do: {{wait: 9}}}}}}"
    shot = watching("[{stand: 3}, {send: bell}]", watchers=f"idles: none, behaviour: {{states: {states}}}")
    assert np.median([np.ptp(shot.yaw(agent)[62:115]) for agent in range(4)]) > 45


def test_those_who_come_and_go_after_a_pre_roll_turn_their_heads_smoothly():
    places = "pre_roll: 4\nplaces: {west: {at: [-5, 0, 0], radius: 2}, east: {at: [5, 0, 0], radius: 2}}"
    groups = "{name: out, count: 8, party: 2, rate: 1, spawn: west, exit: east}"
    groups += ", {name: back, count: 4, rate: 0.5, spawn: east, exit: west}"
    shot = Watched(f"{places}\ngroups: [{groups}]", 8, fps=60)
    yaws = [shot.yaw(agent)[there] for agent in range(12) if (there := shot.take.presence(agent)).sum() > 60]
    assert len(yaws) > 8 and max(map(np.ptp, yaws)) > 30
    assert max(np.abs(np.diff(each, 2)).max() for each in yaws) < 1.5
