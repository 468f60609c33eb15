"""Each bundled behaviour does what its help says."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from vh_addon.base.files import presets_folder

PLACES = f"""
    places:
      start: {at(0, 0, 4)}
      west: {at(-12, 0, 1.5)}
      east: {at(12, 0, 1.5)}
      kiosk: {at(0, 10, 2.5)}
      lane: {{path: [[-6, -8, 0], [6, -8, 0]]}}
      stalls: {{grid: [3, 2], at: [0, 9, 0], spacing: 3, facing: 90}}
"""


def run(name, arguments="", seconds=40, count=8, more="", others=""):
    group = f"{{name: all, count: {count}, spawn: start, behaviour: {name}, with: {{{arguments}}}, {more}}}"
    return Play(f"{PLACES}    groups: [{group}, {others}]", seconds)


def states(play):
    """(seconds, agents)"""
    return np.array([play.take.state_names(frame) for frame in range(0, len(play.xy), 20)])


@pytest.mark.parametrize("path", sorted((presets_folder() / "behaviours").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_preset_is_short_and_explains_its_parameters(path):
    text = path.read_text()
    assert len(text.splitlines()) <= 30 and text.count("help:") == text.count("{type:") + 1 > 1


def test_stroll_walks_and_pauses_within_its_area():
    play = run("stroll", "area: start", 60, 4)
    assert np.linalg.norm(play.xy, axis=2).max() < 4.4
    assert ((play.speeds == 0).mean(axis=0) > 0.03).all() and ((play.speeds > 0.5).mean(axis=0) > 0.4).all()
    assert np.linalg.norm(run("stroll").xy, axis=2).max() > 8


def test_commute_leaves_and_those_who_called_somewhere_hurry():
    play = run("commute", "to: [west, east], via: kiosk, share: 0.5", count=20)
    called = play.xy[..., 1].max(axis=0) > 7
    assert 4 < called.sum() < 16 and not play.present[-1].any()
    assert np.percentile(play.speeds[:, called], 90, axis=0).min() > 1.55
    assert not run("commute", "to: west", 20).present[-1].any()


@pytest.mark.long
def test_patrol_goes_there_and_back_chases_and_resumes():
    quiet = run("patrol", "route: lane", 50, 1)
    assert first(quiet.xy[:, 0, 0] > 5.3) < first(quiet.xy[:, 0, 0] < -5.3) < 50
    thief = "{name: thief, count: 1, spawn: west, start: 16, do: [{wait: 2}, leave]}"
    play = run("patrol", "route: lane, intruder: thief", 40, 1, others=thief)
    seen = list(dict.fromkeys(states(play)[:, 0]))
    assert seen == ["round/out", "round/back", "chase"] and states(play)[23, 0] == "round/back"
    assert play.speeds[:, 0].max() > 2.5


def test_queue_serves_the_patient_and_loses_the_rest():
    play = run("queue", "line: lane, serve: 4, patience: 30", 60, more="exit: west")
    served = (np.linalg.norm(play.xy - (6, -8), axis=2) < 0.25).sum(axis=0) >= 80
    assert 2 <= served.sum() <= 5 and not play.present[-1].any()


def test_browse_visits_as_many_displays_as_asked():
    play = run("browse", "displays: stalls, visits: 3, look: 2", 90, 3, more="exit: west")
    marks = np.array([(x, y) for x in (-3, 0, 3) for y in (7.5, 10.5)])
    at_one = (np.linalg.norm(play.xy[:, :, None] - marks, axis=3) < 0.25) & (play.speeds < 0.3)[..., None]
    assert at_one.any(axis=2).sum(axis=0) / 20 == pytest.approx([6] * 3, abs=1.3) and not play.present[-1].any()
    assert at_one.any(axis=0).sum(axis=1).min() >= 2


@pytest.mark.parametrize("size", [2, 3, 5])
def test_chat_stands_each_party_in_a_ring_facing_inwards(size):
    play = run("chat", "area: kiosk, talk: 30", 30, 2 * size, more=f"party: {size}")
    for party in np.arange(2 * size).reshape(2, size):
        inward = play.xy[-1, party].mean(axis=0) - play.xy[-1, party]
        assert np.ptp(np.linalg.norm(inward, axis=1)) < 0.4 and np.linalg.norm(inward, axis=1).max() < 1.1
        assert np.cos(np.arctan2(*inward.T[::-1]) - play.headings[-1, party]).min() > 0.95
    assert play.speeds[-1].max() < 0.05


def test_watch_keeps_facing_what_moves():
    actor = "{name: actor, count: 1, spawn: west, speed: 0.7, goal: east}"
    play = run("watch", "spectacle: actor, stand: kiosk", 35, others=actor)
    for frame in (400, 690):
        to_actor = play.xy[frame, 8] - play.xy[frame, :8]
        assert np.cos(np.arctan2(*to_actor.T[::-1]) - play.headings[frame, :8]).min() > 0.98


def test_evacuate_waits_for_the_alarm_and_uses_both_exits():
    play = run("evacuate", "exits: [west, east], alarm: {frame: 100}", 25, 30)
    assert play.speeds[:100].max() < 1.4 and np.median(play.speeds.max(axis=0)) > 1.7
    assert not play.present[-1].any() and 8 < (play.xy[-1, :, 0] > 0).sum() < 22
