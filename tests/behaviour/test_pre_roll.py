"""A pre-roll is the same shot, started earlier. Frames keep their meaning."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from vh_addon.base.progress import finish
from vh_addon.review.explanation import explain

_STREAM = f"""
places: {{gate: {at(-10, 0, 1)}, side: {at(0, 5)}, end: {at(10, 0, 2)}}}
groups:
- {{name: stream, count: 8, rate: 2, spawn: gate, goal: end}}
- {{name: waver, count: 1, spawn: side, do: [wait: 1, wave: {{times: 6}}]}}
"""


def test_it_is_the_same_shot_cut_later():
    whole, cut = Play(_STREAM, 5), Play(f"pre_roll: 3\n{_STREAM}", 2)
    assert np.array_equal(cut.xy, whole.xy[60:])
    assert np.array_equal(cut.take.pre_roll.positions, whole.take.positions[:60])
    assert (cut.speeds[0] > 0.8).sum() >= 5
    (early,), (late,) = ([each for each in play.take.gestures[8] if each.skill == "wave"] for play in (cut, whole))
    assert (early.start, early.end) == pytest.approx((late.start - 3, late.end - 3))
    assert early.start < 0 < early.end


def test_frames_keys_and_starts_keep_their_meaning():
    play = Play(
        f"""
        pre_roll: 2
        places: {{a: {at(0, 0)}, b: {at(9, 0)}, c: {at(0, -5)}, d: {at(4, 6)}}}
        objects:
          cart: {{size: [1, 1, 1], keys: {{-40: [-8, 8, 0], 40: [8, 8, 0]}}}}
        groups:
        - name: cued
          count: 1
          spawn: a
          behaviour:
            states:
              early: {{transitions: [{{when: {{after: 1}}, to: ready}}]}}
              ready: {{transitions: [{{when: {{frame: {{first: 20}}}}, to: going}}]}}
              going: {{do: {{go_to: b}}}}
        - {{name: later, count: 1, start: 1.5, spawn: c}}
        - {{name: watcher, count: 1, spawn: d, do: [{{wait: , until: {{near: cart, within: 1.6}}}}, leave]}}
        """,
        3,
    )
    take = play.take
    assert [take.state_names(frame)[0] for frame in (0, 19, 21)] == ["ready", "ready", "going"]
    assert first(play.present[:, 1]) == pytest.approx(1.5)
    assert first(~play.present[:, 2]) == pytest.approx(0.8, abs=0.15)
    answer = finish(explain(take.shot, take.world, 0, 21))
    assert answer.state == "going"
    assert [way.frame for way in answer.transitions] == [-40, -20, 20]
