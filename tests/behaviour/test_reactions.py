"""Turning, accelerating, carrying on and going to locations."""

import numpy as np
import pytest

from tests.support.stories import HEADING, SPEED, X, Y, alone, simulate

STREET = {
    "places": "a: {box: [[3, -9, 0], [4, 9, 1]]}, b: {box: [[9, -9, 0], [10, 9, 1]]}",
    "more": "ground: {line: {place: [a, b]}}",
}


def turned(path):
    return np.degrees(np.unwrap(np.radians(path[:, HEADING])))


@pytest.mark.parametrize(("by", "degrees"), [("left", 90), ("right", -90), ("200", 200), ("-20", -20)])
def test_one_turn_on_the_spot(tmp_path, by, degrees):
    path = simulate(tmp_path, alone(f"{{turn: {by}}}", 6))[0]
    assert turned(path)[-1] == pytest.approx(degrees, abs=4)
    assert np.abs(path[:, [X, Y]]).max() < 0.02


@pytest.mark.parametrize(
    ("do", "rate"),
    [
        ("{repeat: [{turn: right, rate: 40}, {accelerate: small}]}", -40),
        ("{repeat: [{turn: right}, {accelerate: 0.1}]}", -60),
        ("{repeat: {together: [{turn: left}, {accelerate: 0.1}]}}", 60),
        ("[{turn: left, rate: 40}, {accelerate: small}, go_on_performing]", 40),
    ],
)
def test_a_smooth_spiral(tmp_path, do, rate):
    path = simulate(tmp_path, alone(do, 20))[0][160:]
    assert np.diff(turned(path)) * 20 == pytest.approx(rate, abs=3)
    assert np.diff(path[::20, SPEED]) == pytest.approx(0.1, abs=0.025)


def test_accelerating_to_a_speed_and_braking(tmp_path):
    do = "[{accelerate: high, to: 2}, {go_on_performing: 2}, {turn: left}, {accelerate: brake, to: 0}]"
    path = simulate(tmp_path, alone(do))[0]
    assert path[90:105, SPEED] == pytest.approx(2, abs=0.03)
    assert (path[-1, SPEED], turned(path)[-1]) == (0, pytest.approx(90, abs=5))


def test_going_on_keeps_the_route(tmp_path):
    path = simulate(tmp_path, alone("[{go_to: side, for: 1}, go_on_performing]", places="side: {at: [0, 6, 0]}"))[0]
    assert np.hypot(path[-1, X], path[-1, Y] - 6) < 1


def test_the_nearest_location_and_then_the_next(tmp_path):
    do = "[{go_to_location: line}, {wait: 3}, {go_to_next_location: line}]"
    path = simulate(tmp_path, alone(do, 15, **STREET))[0]
    assert 3 <= path[110, X] <= 4
    assert 9 <= path[-1, X] <= 10
    assert np.abs(path[:, Y]).max() < 1


def test_a_crowd_waits_for_a_gap_and_crosses(tmp_path):
    paths = simulate(
        tmp_path,
        """
        fps: 20
        frames: [0, 500]
        places:
          home: {box: [[-3, -4, 0], [1, 4, 1]]}
          near: {box: [[2, -5, 0], [3, 5, 1]]}
          road: {box: [[4.5, -5, 0], [8.5, 5, 1]]}
          over: {box: [[10, -5, 0], [11, 5, 1]]}
        ground: {line: {place: [near, over]}}
        objects: {car: {size: [4, 2, 1.5], keys: {0: [6.5, -60, 0], 300: [6.5, 60, 0]}}}
        groups:
          - name: waiters
            count: 8
            spawn: home
            do: [go_to_location: line, {wait: 60, until: {clear: road, seconds: 8}}, go_to_next_location: line]
        """,
    )
    across = np.array([path[:, X] for path in paths.values()])
    assert across[:, :165].max() < 4.2
    assert across[:, -1].min() > 9.8


def test_running_straight_on(tmp_path):
    path = simulate(tmp_path, alone("{play: run, seconds: 5}"))[0]
    assert (path[90, SPEED], path[-1, SPEED]) == (pytest.approx(3.2, abs=0.05), 0)


@pytest.mark.parametrize("turn", ["{turn: right, rate: 60}", "{turn: right}"])
def test_a_situation_s_spiral(tmp_path, turn):
    graph = f"{{situations: {{looping: {{when: {{not: {{speed: very_high}}}}, do: [{turn}, {{accelerate: small}}]}}}}}}"
    path = simulate(tmp_path, alone(graph, 20).replace("do: {situations", "behaviour: {situations"))[0][160:]
    assert np.diff(turned(path)) * 20 == pytest.approx(-60, abs=3)
    assert np.diff(path[::20, SPEED]) == pytest.approx(0.1, abs=0.025)
