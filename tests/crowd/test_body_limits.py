"""How briskly a body speeds up, brakes and turns is its own."""

import numpy as np
import pytest

from tests.support.plays import Play, at
from vh_addon.crowd.agent_arrays import SPEEDING_UP, SWERVING, TURNING
from vh_addon.shot.clock import STEP


def walk(keys):
    """It turns about, walks off, and is told to stand."""
    places = f"places: {{mark: {{points: [[0, 0, 0]], facing: 180}}, far: {at(14, 0)}}}"
    do = "[{go_to: far, for: 6}, wait]"
    return Play(f"{places}\ngroups: [{{name: one, count: 1, spawn: mark, speed: 1.4, do: {do}, {keys}}}]", 8)


def shares(play):
    """Of a fit body's limits."""
    changes = np.diff(play.speeds[:, 0]) / STEP
    turning = abs(np.diff(play.headings[:, 0])).max() / STEP
    gaining = changes[(play.speeds[1:, 0] > 0.6) & (changes > 0.3)]  # once it has turned
    return np.array([np.median(gaining) / SPEEDING_UP, -changes.min() / SWERVING, turning / TURNING])


def test_a_fit_body_has_the_usual_limits_whatever_its_gait():
    usual = walk("")
    assert shares(usual) == pytest.approx(1, abs=0.06)
    assert all(np.array_equal(walk(keys).xy, usual.xy) for keys in ("gait: brisk", "age: 40"))


@pytest.mark.parametrize("keys", ["gait: old", "gait: tired", "gait: limping", "age: 85"])
def test_the_frail_are_slower_to_start_stop_and_turn(keys):
    assert 0.4 < shares(walk(keys)).min() <= shares(walk(keys)).max() < 0.9


@pytest.mark.long
def test_an_old_crowd_passes_through_a_young_one_without_overlap():
    places = f"places: {{west: {at(-7, 0, 3)}, east: {at(7, 0, 3)}}}"
    old = "{name: old, count: 25, spawn: west, goal: east, age: [85, 100]}"
    groups = f"[{old}, {{name: young, count: 25, spawn: east, goal: west}}]"
    report = Play(f"{places}\ngroups: {groups}", 40).report
    assert report["arrived"] == 50 and report["problems"] == []
