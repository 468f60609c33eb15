"""Sightlines, coming and going out of view, and densities, each checked on the frames by plain geometry."""

import numpy as np
import pytest

from tests.support.cameras import FPS, camera, directed, frames_of, unmet
from tests.support.plays import shot_of
from tests.support.sets import floor, wall
from vh_addon.base.errors import InputError

_PLACES = """
places:
  west: {at: [-6, 0, 0], radius: 2}
  east: {at: [6, 0, 0], radius: 2}
  middle: {at: [0, 0, 0], radius: 3}
  stage: {at: [-3, 3, 0], radius: 0}
  wings: {at: [4, 4, 0], radius: 0.3}
  room: {box: [[-2, -2, -1], [2, 2, 1]]}
"""
_EXTRAS = """
- {name: crossing, count: 6, spawn: west, goal: east}
- {name: coming, count: 4, spawn: middle, goal: west, rate: 2}
- {name: standing, count: 10, spawn: middle}
"""
_POST = "size: [0.5, 0.5, 1.8], round: true"
_HEROES = {
    "still": (f"objects: {{hero: {{{_POST}, at: [0, 3, 0]}}}}\ngroups:{_EXTRAS}", (0, -4, 1.6)),
    "tracked": (
        f"objects: {{hero: {{{_POST}, keys: {{1: [-3, 3, 0], 241: [4, 3, 0]}}}}}}\ngroups:{_EXTRAS}",
        lambda time: (0.6 * time - 2, -4, 1.6),
    ),
    "simulated": (f"groups:{_EXTRAS}- {{name: hero, count: 1, spawn: stage, goal: wings, speed: 0.9}}", (0, -4, 1.6)),
}
_CLEAR, _UNSEEN = "direction: {keep_clear: hero}\n", "direction: {out_of_view: true}\n"


def nearest_to_the_line(take, view):
    """Of any extra's middle, seen from above, on any frame."""
    points, present = frames_of(take)
    times = np.arange(len(points)) / FPS
    if take.world.movers:
        track = take.world.movers[0].track
        hero = np.interp(times, track.times, track.centres[:, :2] @ (1, 1j))
    else:
        hero = points[:, -1, :2] @ (1, 1j)
    eye, extras = view.eyes[view.rows(times), :2] @ (1, 1j), points[:, :20, :2] @ (1, 1j)
    local = (extras - eye[:, None]) / (hero - eye)[:, None]
    return (np.abs(local - local.real.clip(0, 1)) * np.abs(hero - eye)[:, None])[present[:, :20]].min()


@pytest.mark.parametrize("case", _HEROES)
def test_nobody_enters_the_line_to_the_hero(case):
    text, view = _PLACES + _HEROES[case][0], camera(_HEROES[case][1], (0, 3, 1))
    assert nearest_to_the_line(directed(text, 120, view=view), view) < 0.2
    take = directed(_CLEAR + text, 420 if case == "still" else 300, view=view)
    assert nearest_to_the_line(take, view) >= 0.25 + 0.22 and not take.incidents
    assert not unmet(take)
    assert take.present[-1].all()
    if case == "still":
        assert (take.at(420).position[:6, 0] > 1).all()  # they went round


def test_people_pass_under_a_high_camera_s_line():
    view = camera((0, -8, 8), (0, 3, 1))
    points = frames_of(directed(_CLEAR + _PLACES + _HEROES["still"][0], 200, view=view))[0][:, :6]
    assert np.abs(points[..., 1][np.abs(points[..., 0]) < 0.2]).max() < 2.5


def test_one_who_cannot_get_out_of_the_line_is_reported():
    text = f"""
    objects: {{hero: {{{_POST}, keys: {{60: [-3, 3, 0], 120: [3, 3, 0]}}}}}}
    places: {{spot: {{at: [0, 0, 0], radius: 0}}}}
    groups: [{{name: penned, count: 1, spawn: spot}}]
    direction: {{keep_clear: hero}}
    """
    (problem,) = unmet(directed(text, 130, floor(-0.4, -0.4, 0.4, 0.4), view=camera((0, -4, 1.6), (0, 3, 1))))
    assert problem["kind"] == "unmet" and "cannot keep out of the line from the camera to 'hero'" in problem["message"]
    assert 71 < problem["frame"] < 96


def comings_and_goings(take):
    """The frame and the point at which each is first or last shown."""
    points, present = frames_of(take)
    frames, agents = np.nonzero(present[1:] != present[:-1])
    frames += present[frames + 1, agents]
    return frames, points[frames, agents]


def test_nobody_appears_or_vanishes_in_the_picture():
    view = camera((0, -4, 1.6), lambda time: (np.sin(time / 2), 3, 1))
    text = _PLACES + "groups: [{name: g, count: 10, spawn: middle, rate: 4, party: [1, 2], exit: room}]"
    for direction, is_seen in (("", True), (_UNSEEN, False)):
        take = directed(direction + text, 300, view=view)
        frames, points = comings_and_goings(take)
        assert len(frames) >= 18 and not take.present[-1].any() and not take.incidents
        assert not unmet(take)
        assert view.sizes(frames / FPS, points).any() == is_seen


def test_behind_a_wall_is_out_of_view():
    text = _PLACES + "groups: [{name: g, count: 4, spawn: middle, start: 0.5, rate: 2, exit: stage}]\n" + _UNSEEN
    view, ground = camera((0, -14, 1.6), (0, 0, 1)), floor(-5, -4, 5, 5)
    take = directed(text, 300, ground, wall((0, 1), (3, 1)), view=view)
    _, points = comings_and_goings(take)
    assert len(points) == 8 and not take.incidents
    assert not unmet(take)
    assert (
        (points[:, 1] > 1).all()
        and (points[:, 0] > 0.3).all()
        and (points[:, 0] * 15 / (points[:, 1] + 14) < 2.7).all()
    )

    low = directed(text, 100, ground, wall((0, 1), (3, 1), top=1.2), view=view)
    assert not low.present[:80].any() and "4 of the 4 in 'g' cannot appear" in low.incidents[0].detail


def test_one_with_nowhere_to_hide_stays_and_is_reported():
    text = _PLACES + "groups: [{name: g, count: 1, spawn: middle, do: [wait: 1, leave]}]\n" + _UNSEEN
    take = directed(text, 60, floor(-4, -4, 4, 4), view=camera((0, -14, 1.6), (0, 0, 1)))
    assert take.presence(0).all() and "cannot leave from frame 25" in take.incidents[0].detail


def densities(figures, group, last):
    take = directed(f"{_PLACES}direction: {{density: {{room: {figures}}}}}\ngroups: [{{name: g, {group}}}]", last)
    inside = (np.abs(take.positions + take.world.origin)[..., :2].max(axis=2) <= 2) & take.present
    return inside.sum(axis=1) / 16, take


def test_a_place_never_holds_more_than_its_most_and_everyone_gets_a_turn():
    found, take = densities(0.25, "count: 14, spawn: west, do: [go_to: room, wait: 1], exit: east", 800)
    assert found.max() == 0.25 and not take.present[-1].any() and not take.incidents
    assert not unmet(take)


@pytest.mark.long
def test_a_target_is_fed_as_people_leave():
    group = "count: 100, spawn: west, rate: 6, do: [go_to: room, wait: [2, 5]], exit: east"
    found, take = densities("{target: 0.5, most: 0.8}", group, 1000)
    assert found[400:].mean() == pytest.approx(0.5, abs=0.07) and found[400:].min() >= 0.5 / 2 and not take.incidents
    assert not unmet(take)


@pytest.mark.parametrize(
    ("figures", "group", "words"),
    [("{target: 1}", "count: 4, spawn: room", "it holds 0.25"), (0.25, "count: 8, spawn: room", "held to is 0.5")],
)
def test_a_density_that_cannot_be_held_is_reported_with_one_that_can(figures, group, words):
    (problem,) = unmet(densities(figures, group, 24)[1])
    assert problem["kind"] == "unmet" and words in problem["message"]


@pytest.mark.parametrize(
    ("direction", "words"),
    [
        ("{out_of_view: true}", "needs the scene's camera"),
        ("{keep_clear: heor}", "heor"),
        ("{density: {room: {most: 1, target: 2}}}", "above its most"),
        ("{density: {room: {}}}", "has no figure"),
    ],
)
def test_mistakes_are_named(direction, words):
    with pytest.raises(InputError, match=words):
        shot_of(f"{_PLACES}direction: {direction}\ngroups: [{{name: hero, count: 1, spawn: west}}]")
