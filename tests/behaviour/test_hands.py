"""Picking up, doors and meetings, as the simulation decides them."""

import numpy as np
import pytest

from tests.support.plays import Play, first
from tests.support.sets import block, floor, wall
from tests.support.stories import alone, refusal

WALLS = floor(-5, -5, 5, 5), wall((-5, 0), (-0.5, 0)), wall((0.5, 0), (5, 0))


def shot(objects, *people):
    """Each person is (x, y, do), and is named p0, p1 and so on."""
    places = "".join(f"at{n}: {{points: [[{x}, {y}, 0]]}}, " for n, (x, y, _) in enumerate(people))
    groups = [f"{{name: p{n}, count: 1, spawn: at{n}, do: {do}}}" for n, (*_, do) in enumerate(people)]
    return (
        f"places: {{{places} north: {{at: [1, 3, 0], radius: 0.8}}, south: {{at: [1, -3, 0], radius: 0.8}}}}\n"
        f"objects: {{{objects}}}\ngroups: [{', '.join(groups)}]"
    )


def ball(x, y, z, name="ball"):
    return f"{name}: {{size: [0.08, 0.08, 0.08], ball: true, at: [{x}, {y}, {z}], kind: balls}}"


def reasons(play):
    return [incident.detail for incident in play.take.incidents]


def spans(play, agent):
    return [(each.skill, each.start, each.end) for each in play.take.gestures.get(agent, ())]


@pytest.mark.parametrize(
    ("at", "parts"),
    [
        ((2, 0, 2.6), []),
        ((3, 0, 0.75), [block(1.5, -1.5, 4.5, 1.5, 0.75)]),
        ((2, 0, 1), [wall((1.8, -0.2), (2.2, -0.2), (2.2, 0.2), (1.8, 0.2), (1.8, -0.2))]),
    ],
    ids=["too high", "in the middle of a wide table", "in a glass case"],
)
def test_out_of_reach_is_reported(at, parts):
    play = Play(shot(ball(*at), (0, 0, "{pick_up: ball}")), 2, floor(-5, -5, 5, 5), *parts)
    assert "out of reach" in play.report["problems"][0]["message"]


def test_one_walks_round_a_table_and_holds_until_putting_down():
    do = "[pick_up: ball, {if: {holding: balls}, then: put_down}, {if: {not: holding}, then: leave}]"
    play = Play(shot(ball(3.3, 0, 0.75), (0, 0, do)), 12, floor(-5, -5, 5, 5), block(1.5, -1, 3.5, 1, 0.75))
    assert [skill for skill, *_ in spans(play, 0)] == ["pick_up", "put_down"]
    assert play.xy[round(20 * spans(play, 0)[0][1]), 0, 0] > 3.5
    assert not play.present[-1, 0]
    assert play.take.moved[0].centres[-1] == pytest.approx((3.3, 0, 0.75), abs=1e-3)


def test_rivals_take_one_each_and_set_them_down_apart():
    objects = f"{ball(2, 0, 0, 'one')}, {ball(2, 2, 0, 'two')}"
    do = "[pick_up: balls, put_down: south]"
    play = Play(shot(objects, (0, 0, do), (0, 0.7, do), (0, -3, do)), 18)
    assert reasons(play) == ["nothing to pick up"]
    one, two = (track.centres[-1] for track in play.take.moved.values())
    assert 0.1 < np.linalg.norm(one - two) < 0.4
    assert np.linalg.norm(one - (1, -3, 0)) < 0.3


@pytest.mark.parametrize(
    ("do", "reason"),
    [("put_down", "empty-handed"), ("[{pick_up: ball, hand: left}, {reach: north, hand: left}]", "hands full")],
)
def test_hands_that_cannot(do, reason):
    assert reasons(Play(shot(ball(1, 0, 1), (0, 0, do)), 6)) == [reason]


def test_a_grasp_that_is_cut_short_takes_nothing():
    play = Play(shot(ball(0.45, 0, 0), (0, 0, "[{pick_up: ball, for: 1.5}, put_down]")), 4)
    assert [skill for skill, *_ in spans(play, 0)] == ["pick_up"]
    assert reasons(play) == ["empty-handed"]
    assert not play.take.moved


@pytest.mark.long(but=1)
@pytest.mark.parametrize("opening", ["swing: 90", "swing: -100", "slide: [0.9, 0, 0], knob: [-0.4, 0, 1]"])
def test_a_door_is_opened_passed_and_shut_while_another_waits(opening):
    door = f"door: {{size: [0.96, 0.04, 2], at: [0, 0, 0], door: {{{opening}}}}}"
    opener = "[wait: 2, open: door, go_to: north, wait: 4, close: door]"
    play = Play(shot(door, (-1, -2, opener), (3, -4, "{go_to: north}")), 28, *WALLS)
    assert reasons(play) == []
    track = play.take.moved[0]
    opened = np.abs(track.yaws) + np.abs(track.centres[:, 0])
    assert first(opened > 0.6) < first(play.xy[:, 1, 1] > 0) < 20
    assert opened[-1] < 1e-4 < 0.89 < opened.max()
    assert (play.xy[-1, :, 1] > 0).all()


@pytest.mark.parametrize(
    "other", ["wait", "{shake_hands: p0}", "[wait: 1, shake_hands: p0]", "{go_to: south}", "sit_down"]
)
def test_a_handshake_whether_one_or_both_are_told(other):
    play = Play(shot("", (-2, 0, "[shake_hands: p1, leave]"), (1, 3, other)), 13)
    shakes = [[span for span in spans(play, agent) if span[0] == "handshake"] for agent in range(2)]
    assert len(shakes[0]) == 1
    assert shakes[0] == shakes[1]
    step = round(20 * shakes[0][0][2])
    assert play.apart(0, 1)[step] == pytest.approx(0.8, abs=0.08)
    assert np.cos(np.diff(play.headings[step])) < -0.98
    assert not play.present[-1, 0]


def test_what_follows_a_meeting_is_paired():
    one, other = "[{meet: p1, mutual: true}, wave]", "[wait: 3, {meet: p0, mutual: true}, clap]"
    play = Play(shot("", (-2, 0, one), (1, 1, other)), 9)
    assert 3 < spans(play, 0)[0][1] == spans(play, 1)[0][1]


@pytest.mark.parametrize(
    ("do", "words"),
    [("open: ball", "not a door"), ("pick_up: one", "picked up"), ("shake_hands: ball", "not a person")],
)
def test_wrong_targets_are_refused(tmp_path, capsys, do, words):
    assert words in refusal(tmp_path, capsys, alone(f"[{do}]", more=f"objects: {{{ball(1, 0, 1)}}}"))
