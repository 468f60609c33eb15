"""Turns to speak, and the gestures, looks and mouths that go with them."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.watching import Watched
from vh_addon.animation import facial
from vh_addon.animation.attention import with_attentions, wordless_turns
from vh_addon.animation.skills.arm import depth_in
from vh_addon.character.mannequin.builds import BUILDS
from vh_addon.character.skeleton import CHEST, ELBOW, PELVIS, WRIST
from vh_addon.maths.rotations import inverse, rotate

RING = """
places:
  ring: {at: [0, 0, 0], radius: 1.2}
  a: {points: [[0, 0, 0]], facing: 0}
  b: {points: [[1.3, 0, 0]], facing: 180}
  far: {at: [10, 10, 0]}
"""


def raised(shot, agent):
    places = shot.bones(agent)[1]
    return (places[:, WRIST, 2] - places[:, PELVIS, 2, None]).max(axis=1) > 0.08


@pytest.fixture(scope="module")
def trio():
    return Watched(
        RING
        + "groups: [{name: all, count: 3, party: 3, spawn: ring, idles: none, do: {together: [huddle, {talk: 70}]}}]",
        70,
    )


def test_those_who_are_told_to_talk_take_turns(trio):
    speaking = np.array([trio.speaking(agent) for agent in range(3)])
    assert (speaking.sum(axis=0) == 1).mean() > 0.8 and speaking.mean(axis=1).min() > 0.1
    lengths = [end - start for agent in range(3) for start, end in wordless_turns(trio.take, agent)[:-1]]
    assert len(lengths) > 8 and 2 < np.median(lengths) < 7 and max(lengths) > 2 * min(lengths)


def test_the_speaker_gestures_and_the_listeners_watch(trio):
    for agent in range(3):
        speaks = trio.speaking(agent)
        lately = np.convolve(speaks, np.ones(31), "same") > 0
        assert raised(trio, agent)[speaks].mean() > 0.4 and not raised(trio, agent)[~lately].any()
        others = [other for other in range(3) if other != agent]
        assert all(trio.looks_at(other, agent)[speaks].mean() > 0.5 for other in others)
        assert all(0.1 < trio.looks_at(agent, other)[speaks].mean() < 0.7 for other in others)


def test_a_mouth_moves_in_its_own_turns_only(trio):
    shapes = facial.mouth(facial.babble(wordless_turns(trio.take, 0), 0.3), trio.times)
    opening, speaks = sum(shapes.values()), trio.speaking(0)
    assert opening[speaks].std() > 0.2 and not opening[np.convolve(speaks, np.ones(5), "same") == 0].any()


@pytest.mark.parametrize("build", BUILDS)
def test_one_alone_just_talks_with_hands_clear_of_the_body_and_never_the_same(build):
    groups = "groups: [{name: one, count: 1, spawn: a, idles: none, do: {talk: 30}}]"  # a pocket is inside the skin
    shot = Watched(RING + groups, 30, build=build, seed=len(build))
    (turns, places), scale = shot.bones(0), shot.roles[0].style.scale
    assert shot.speaking(0)[:-1].all() and raised(shot, 0).mean() > 0.5
    points = np.concatenate([places[:, WRIST], (places[:, WRIST] + places[:, ELBOW]) / 2], axis=1)
    points = rotate(inverse(turns[:, CHEST, None]), points - places[:, CHEST, None]) / scale
    assert depth_in(shot.rig.girth, points + shot.rig.body.joints[CHEST])[raised(shot, 0)].max() < 0
    assert min(np.abs(points[lag:] - points[:-lag]).mean() for lag in range(40, 400, 2)) > 0.015


@pytest.mark.parametrize(("facing", "chat"), [(180, True), (0, False)])
def test_companions_chat_face_to_face_and_never_with_a_back(facing, chat):
    places = "places: {marks: {points: [[0, 0, 0], [1.1, 0, 0]], facing: 0}}\n"
    shot = Watched(places + "groups: [{name: two, count: 2, party: 2, spawn: marks}]", 20)
    take = replace(shot.take, attentions={}, headings=np.zeros_like(shot.take.headings))
    take.headings[:, take.positions[0, :, 0].argmax()] = np.radians(facing)
    assert any(wordless_turns(with_attentions(take, [0, 1]), agent) for agent in range(2)) == chat


def test_a_line_has_the_floor():
    one = "{name: one, count: 1, spawn: a, idles: none, do: [{stand: 3}, {say: 'Now listen, for I have news of him.'}]}"
    shot = Watched(RING + f"groups: [{one}, {{name: two, count: 1, spawn: b, do: {{talk: 12}}}}]", 12)
    (line,) = shot.take.utterances[0]
    during = (line.start + 0.3 < shot.times) & (shot.times < line.end)
    assert shot.speaking(0)[during].all() and not shot.speaking(1)[during].any() and raised(shot, 0)[during].any()
    assert shot.speaking(1)[:50].all() and shot.speaking(1)[-40:-1].all() and not wordless_turns(shot.take, 0)


@pytest.mark.parametrize(
    ("group", "chats"),
    [("party: 2", True), ("party: 2, goal: far", True), ("", False), ("party: 2, attention: 0", False)],
)
def test_companions_chat_unbidden_and_strangers_do_not(group, chats):
    shot = Watched(RING + f"groups: [{{name: two, count: 2, spawn: ring, {group}}}]", 30)
    assert [shot.speaking(agent).any() for agent in range(2)] == [chats, chats]
    assert (shot.speaking(0) & shot.speaking(1)).mean() < 0.08


def test_two_who_meet_chat():
    shot = Watched(
        RING + "groups: [{name: one, count: 1, spawn: a, do: {meet: two}}, {name: two, count: 1, spawn: far}]", 35
    )
    assert not shot.speaking(0)[:100].any() and shot.speaking(0).any() and shot.speaking(1).any()
