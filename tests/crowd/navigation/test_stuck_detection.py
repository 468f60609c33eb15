"""Orders that can never finish are in the report, and honest waiting is not. A frame is a step of 0.05 s."""

import pytest

from tests.support.plays import Play, at
from tests.support.sets import floor, wall

SPLIT = floor(-8, -6, 8, 6), wall((0, -6), (0, 6))
DOORWAY = floor(-8, -6, 8, 6), wall((0, -6), (0, -0.6)), wall((0, 0.6), (0, 6))
PLACES = (
    f"places: {{a: {{points: [[-3, 0, 0], [-3, 1, 0], [-3, -1, 0]], facing: 0}}, b: {at(-3, 4)}, c: {at(-6, -4, 1)},"
    f" far: {at(4, 0, 1)}, seat: {{points: [[-5, 0, 0]], facing: 0}}, beyond: {{points: [[3, 0, 0]]}},"
    " trail: {path: [[-3, 0, 0], [5, 0, 0]]}, over: {path: [[3, 0, 0], [6, 0, 0]]},"
    " line: {path: [[-7, 2, 0], [-2, 2, 0]]},"
    " ring: {path: [[-6, 2, 0], [-2, 2, 0], [-2, 5, 0], [-6, 5, 0]], loop: true}}\n"
)


def play(do, other="wait", *, count=1, parts=SPLIT, seconds=7, more="", spawn="b"):
    groups = f"{{name: Ann, count: {count}, spawn: a, do: {do}}}, {{name: Bob, count: 1, spawn: {spawn}, do: {other}}}"
    return Play(f"{PLACES}{more}\ngroups: [{groups}]", seconds, *parts)


def kinds(played):
    return sorted((problem["kind"], problem["agent"]) for problem in played.report["problems"])


def words(played):
    return " ".join(problem["message"] for problem in played.report["problems"])


def test_followers_who_cannot_reach_their_leader():
    played = play("{follow: Bob}", count=3, spawn="far")
    assert kinds(played) == [("unreachable", agent) for agent in range(3)]
    assert "'part 1' at (" in words(played)


@pytest.mark.parametrize(
    "do",
    [
        "{offset_pursuit: Bob}",
        "{follow_path: trail}",
        "{follow_path: over}",
        "{formation: over}",
        "{follow_flow: far}",
        "{arrive: Bob}",
        "{wander: far}",
    ],
)
def test_any_steering_with_no_way(do):
    assert kinds(play(do, spawn="far", seconds=9)) == [("unreachable", 0)]


@pytest.mark.parametrize("script", ["Ann walks 40 metres.", "Ann runs 30 steps.", "Ann strolls 20 steps."])
def test_walking_into_a_wall_fails_and_the_others_go_on(script):
    played = play("{wait: 0}", "{wait: 0}", more=f"script: {script} Bob waves.", seconds=8)
    assert kinds(played) == [("failed", 0)]
    assert "blocked. The wall 'part 1' at (" in words(played)
    assert played.xy[-1, 0, 0] > -0.4
    assert [each.skill for each in played.take.gestures[1]] == ["wave"]


@pytest.mark.parametrize(("going", "metres"), [("walks", 9), ("strolls", 4), ("sprints", 24), ("walks", 1)])
def test_so_many_metres_are_that_many(going, metres):
    played = Play(
        "places: {a: {points: [[-13, 0, 0]], facing: 0}}\ngroups: [{name: Bob, count: 1, spawn: a}]\n"
        f"script: Bob {going} {metres} metres. He waves.",
        13,
    )
    assert played.xy[-1, 0, 0] + 13 == pytest.approx(metres, abs=0.3)
    assert played.take.gestures[0][-1].skill == "wave"
    assert not played.report["problems"]


@pytest.mark.parametrize("do", ["{play: walk, loop: true}", "[{accelerate: , to: 1}, go_on_performing]"])
def test_pressing_on_against_a_wall(do):
    assert kinds(play(do, seconds=16)) == [("stalled", 0)]


UNTIL_GO = "[{wait: , until: {event: go}}, nod]"
SKIPS_GO = "{if: {chance: 0}, then: {send: go}}"


@pytest.mark.parametrize(
    ("do", "other", "said"),
    [
        (UNTIL_GO, SKIPS_GO, "event 'go'"),
        (UNTIL_GO, "[wait, {send: go}]", "event 'go'"),
        (UNTIL_GO, "[{send: go, within: 1}, wander]", "event 'go'"),
        (UNTIL_GO, "[{repeat: wave}, {send: go}]", "event 'go'"),
        ("{states: {idle: {do: wait, transitions: {to: off, when: {event: go}}}, off: }}", SKIPS_GO, "event 'go'"),
        ("[{wait: , until: {cued: ready, by: Bob}}, nod]", "[{follow_path: ring}, {cue: ready}]", "cue from 'bob'"),
        ("[{wait: , until: {near: Bob}}, nod]", "leave", "near 'bob'"),
        ("[{wait: , until: {for_all: Bob, when: {inside: c}}}, nod]", "nod", "enter 'c'"),
        ("[{wait: , until: {variable: keen}}, {set: keen}]", "wait", "variable 'keen'"),
        ("[{wait: 1}, {wait: , until: {frame: 0, last: 5}}]", "wait", "frames"),
        ("{meet: Bob, mutual: true}", "leave", "to meet it"),
        ("{meet: Bob, mutual: true}", "wander", "to meet it"),
        ("{pair_off: Bob}", "wait", "partner"),
        ("[{follow: Bob, until: {near: c}}, nod]", "leave", "near 'c'"),
        ("[{flee: Bob, until: {inside: far}}, nod]", "leave", "enter 'far'"),
        ("[{wait: , until: {steps: 3}}, nod]", "wait", "nothing makes it walk"),
        ("{repeat: {try: {go_to: far}}}", "wait", "each time: no route. The wall 'part 1'"),
        ("{repeat: {try: {go_to: far}, else: {wait: 2}}}", "wait", "each time: no route"),
        ("{arrive: Bob}", "leave", "nobody is there"),
        ("{follow: nobody}", "wait", "nobody is there"),
        ("[{wait: 1}, {occupy: seat}]", "{occupy: seat}", "free spot of 'seat'"),
        ("[{wait: 1}, {sit_down: seat}]", "[{sit_down: seat, height: 0}, {repeat: nod}]", "free spot of 'seat'"),
    ],
)
def test_waiting_for_what_will_never_come(do, other, said):
    played = play(do, other, seconds=9)
    assert kinds(played) == [("stalled", 0)]
    assert said in words(played)


def test_two_who_wait_for_each_other():
    played = play("[{wait: , until: {event: go}}, {send: ready}]", "[{wait: , until: {event: ready}}, {send: go}]")
    assert kinds(played) == [("stalled", 0), ("stalled", 1)]


def test_two_who_follow_each_other():
    played = play("{follow: Bob, until: {inside: far}}", "{follow: Ann, until: {inside: far}}", seconds=35)
    assert kinds(played) == [("stalled", 0), ("stalled", 1)]


def test_a_follower_whose_leader_stops_short():
    assert kinds(play("{follow: Bob, until: {near: c, within: 0.5}}", seconds=15)) == [("stalled", 0)]


@pytest.mark.parametrize(
    ("do", "stalled"),
    [
        ("[{pair_off: Ann}, {go_to: c}]", 1),
        ("{repeat: [{pair_off: Ann}, nod]}", 1),
        ("{pair_off: Ann}", 0),
        ("[{pair_off: Ann, for: 100}, {go_to: c}]", 0),
        ("{repeat: [{pair_off: Ann}, {wait: 100}, fall]}", 0),
    ],
)
def test_an_odd_one_out_is_a_problem_if_it_misses_something(do, stalled):
    assert [kind for kind, _ in kinds(play(do, count=3, seconds=12))] == ["stalled"] * stalled


def test_arriving_short_ends_the_order_whatever_its_until():
    played = play("[{arrive: c, within: 3, until: {near: c, within: 0.5}}, wave]")
    assert [each.skill for each in played.take.gestures[0]] == ["wave"]
    assert kinds(played) == []


def test_no_route_names_what_is_in_the_way():
    assert "no route. The wall 'part 1' at (" in words(play("{go_to: far}", seconds=1))


def test_a_sender_who_failed():
    assert kinds(play(UNTIL_GO, "[{go_to: far}, {send: go}]")) == [("failed", 1), ("stalled", 0)]


def test_a_script_step_that_waits_on_one_that_failed():
    played = play("{wait: 0}", "{wait: 0}", more="script: Bob walks to the far. Ann waves when Bob is in the far.")
    assert kinds(played) == [("failed", 1), ("stalled", 0)]


def test_no_room_to_come_back():
    assert kinds(play("[leave, {appear: b}]", seconds=10)) == [("stalled", 0)]


@pytest.mark.parametrize(
    ("do", "other", "count"),
    [
        ("wait", "wait", 1),
        ("[wait, wave]", "huddle", 1),
        ("{follow: Bob}", "wait", 3),
        ("{seek: Bob}", "wait", 3),
        ("{follow: Bob, until: {near: c, within: 0.5}}", "[{wait: 100}, {go_to: c}]", 1),
        ("[{repeat: {try: {go_to: far}}, for: 2}, wait]", "wait", 1),
        ("{repeat: {try: {go_to: far}}, for: 100}", "wait", 1),
        ("{repeat: {try: {go_to: far}, else: [{go_to: c}, {go_to: seat}]}}", "wait", 1),
        ("{follow: Bob}", "[{wait: 2}, leave]", 1),
        ("{queue: line, serve: 12}", "{queue: line, serve: 12}", 3),
        (UNTIL_GO, "[{wait: 100}, {send: go}]", 1),
        (UNTIL_GO, "[{wait: , until: {frame: 9000}}, {send: go}]", 1),
        (UNTIL_GO, "{send: go, nearest: true}", 3),
        (f"{{repeat: {UNTIL_GO}}}", "{send: go}", 1),
        ("{wait: 100, until: {event: go}}", SKIPS_GO, 1),
        ("{race: [{wait: , until: {event: go}}, {wait: 100}]}", SKIPS_GO, 1),
        ("[{wait: , until: {near: Bob, within: 0.5}}, nod]", "{follow_path: ring}", 1),
        ("[{wait: 1}, {occupy: seat}]", "{occupy: seat, seconds: 100}", 1),
        ("[{wait: 1}, {occupy: seat}]", "{occupy: seat, for: 100}", 1),
        ("[{wait: 1}, {sit_down: seat}]", "[{sit_down: seat, height: 0}, {wait: 100}, stand_up]", 1),
        ("{meet: Bob, mutual: true}", "[{wait: 100}, {meet: Ann}]", 1),
        ("[{wait: 13}, {walk: 1}, {go_to: c}]", "wait", 1),
    ],
)
def test_honest_waiting_is_no_problem(do, other, count):
    assert kinds(play(do, other, count=count, seconds=14)) == []


def door(keys):
    return f"objects: {{gate: {{size: [1.2, 0.06, 2], turn: 90, {keys}}}}}"


SHUT, ON_CALL = "at: [0, 0, 0], door: {swing: 90}", "at: [0, 0, 0], door: {swing: 90, opens_on: go}"


@pytest.mark.parametrize(
    ("do", "keys", "other", "reported"),
    [
        ("{go_to: far}", SHUT, "wait", True),
        ("{go_to: far}", "at: [0, 0, 0]", "wait", True),
        ("{go_to: far}", ON_CALL, SKIPS_GO, True),
        ("{occupy: beyond}", SHUT, "wait", True),
        ("{follow_path: trail}", SHUT, "wait", True),
        ("{go_to: far}", SHUT, "[{wait: 100}, {open: gate}]", False),
        ("{seek: far}", ON_CALL, "[{wait: 100}, {send: go}]", False),
        ("{go_to: far}", "keys: {2000: [0, 0, 0], 2020: [0, 1.3, 0]}", "wait", False),
    ],
)
def test_a_shut_door_that_nothing_opens(do, keys, other, reported):
    assert kinds(play(do, other, parts=DOORWAY, seconds=14, more=door(keys))) == [("unreachable", 0)] * reported


def test_a_plain_goal_behind_a_shut_door():
    played = Play(f"{PLACES}{door(SHUT)}\ngroups: [{{name: g, count: 2, spawn: a, goal: far}}]", 15, *DOORWAY)
    assert kinds(played) == [("unreachable", 0), ("unreachable", 1)]
    assert "'gate'" in words(played)
