"""An agent reacts to what it has perceived, and to nothing else."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from tests.support.sets import floor, wall

SCREEN = wall((3, -3), (3, 3))


def notices(sense, where, *parts, senses="", facing=0, other="wait", more="", seconds=3):
    """When a watcher at the origin, who leaves on noticing, does so."""
    text = f"""
        places: {{post: {{points: [[0, 0, 0]], facing: {facing}}}, there: {{at: {where}, radius: 0}}, off: {at(6, 12)}}}
        {more}
        groups:
          - name: watcher
            count: 1
            spawn: post
            senses: {{{senses}}}
            do: [{{wait: , until: {{{sense}: other}}}}, leave]
          - {{name: other, count: 1, spawn: there, do: {other}}}
    """
    return first(~Play(text, seconds, floor(), *parts).present[:, 0])


def test_sight_is_blocked_by_a_wall_but_not_by_a_low_one():
    assert notices("sees", [6, 0, 0]) == 0
    assert notices("sees", [6, 0, 0], SCREEN) == np.inf
    assert notices("sees", [6, 0, 0], wall((3, -3), (3, 3), top=1)) == 0


def test_sight_is_blocked_by_facing_away():
    assert notices("sees", [6, 0, 0], facing=180) == np.inf
    assert notices("sees", [6, 0, 0], facing=50, senses="view: 90") == np.inf
    assert notices("sees", [6, 0, 0], facing=40, senses="view: 90") == 0


def test_sight_has_a_range_and_an_upper_edge():
    assert notices("sees", [6, 0, 0], senses="sight: 5") == np.inf
    balcony = floor(3.7, -2, 8, 2, 5)
    assert notices("sees", [4, 0, 5], balcony) == 0
    assert notices("sees", [4, 0, 5], balcony, senses="vertical: 60") == np.inf


def test_an_object_hides_what_is_behind_it_until_it_moves_off():
    van = "objects: {van: {size: [4, 2, 2.5], keys: {20: [3, 0, 0], 40: [3, 4, 0]}}}"
    assert notices("sees", [6, 0, 0], more=van) == pytest.approx(1.6, abs=0.15)


def test_hearing_goes_through_walls_and_needs_a_sound():
    behind = [4, 0, 0], SCREEN
    assert notices("hears", *behind, senses="hearing: 5") == np.inf
    assert notices("hears", *behind, senses="hearing: 5", other="{go_to: off}") < 1.5
    assert notices("hears", *behind, senses="hearing: 2", other="{go_to: off}") == np.inf
    assert notices("hears", *behind, senses="hearing: 2", other="[{wait: 1}, shout]") == pytest.approx(1.15, abs=0.11)


def test_nobody_senses_a_ghost():
    assert notices("sees", [6, 0, 0], other="wait, active: false") == np.inf
    assert notices("sees", [6, 0, 0], other="wait, show: false") == 0


@pytest.mark.parametrize("memory", [1, 3])
def test_memory_outlasts_sight_by_its_span(memory):
    text = f"""
        places: {{post: {{points: [[0, 0, 0]], facing: 0}}, there: {at(5, 0)}}}
        groups:
          - {{name: watcher, count: 1, spawn: post, senses: {{memory: {memory}}},
              do: [{{wait: 1}}, {{wait: , while: {{remembers: other}}}}, leave]}}
          - {{name: other, count: 1, spawn: there, do: [{{wait: 0.5}}, leave]}}
    """
    assert first(~Play(text, 5).present[:, 0]) == pytest.approx(0.5 + memory, abs=0.21)


def test_an_evader_does_not_react_before_it_can_see():
    def run(evade):
        text = f"""
            places: {{post: {{points: [[0, 0, 0]], facing: 0}}, den: {at(6, 0)}}}
            groups:
              - {{name: deer, count: 1, spawn: post, senses: {{hearing: 0}}, do: {{evade: wolf, {evade}}}}}
              - {{name: wolf, count: 1, spawn: den, do: {{pursue: deer}}}}
        """
        return Play(text, 8, floor(), SCREEN)

    play = run("")
    x, y = play.xy[:, 1].T
    in_view = first((x < 3) | (np.abs(y) * 3 / x > 3))
    assert 2 < in_view <= first(play.speeds[:, 0] > 0) < in_view + 0.3
    assert first(run("sensed: false").speeds[:, 0] > 0) < 0.6


def test_a_hunter_goes_to_where_it_last_saw_its_quarry():
    text = f"""
        places: {{post: {{points: [[0, 0, 0]], facing: 0}}, a: {at(6, 0)}, b: {at(-10, 10, 0.3)}}}
        groups:
          - {{name: hunter, count: 1, spawn: post, senses: {{memory: 20, sight: 8}},
              do: {{arrive: hare, sensed: true}}}}
          - {{name: hare, count: 1, spawn: a, do: [{{wait: 1}}, leave, {{appear: b}}]}}
    """
    assert Play(text, 12).xy[-1, 0] == pytest.approx((5.45, 0), abs=0.2)
