import numpy as np
import pytest

from tests.support.plays import Play
from tests.support.sets import floor


def entering(order, turn, seed, count=120):
    """A crowd 40 m wide walks 25 m to a box as wide. Returns how far along it each starts, enters and ends."""
    along, ahead = np.exp(1j * np.radians(turn)) * np.array([1j, 1])

    def box(middle):
        x, y = (middle * ahead).real, (middle * ahead).imag
        return f"{{box: [[{x - 2}, {y - 20}, 0], [{x + 2}, {y + 20}, 1]], turn: {turn}}}"

    places = f"places: {{near: {box(-13)}, far: {box(13)}}}"
    group = f"groups: [{{name: all, count: {count}, spawn: near, {order}}}]"
    play = Play(f"{places}\n{group}", 32, floor(-28, -28, 28, 28), seed=seed)
    points = play.xy @ [1, 1j]
    near_it = (points / ahead).real > 10.5
    assert near_it.any(axis=0).all()
    return (np.array([points[0], points[near_it.argmax(axis=0), np.arange(count)], points[-1]]) / along).real


@pytest.mark.parametrize(("order", "turn", "seed"), [("goal: far", 0, 0), ("exit: far", 90, 2)])
def test_a_crowd_enters_a_wide_box_along_its_whole_side(order, turn, seed):
    starts, entries, _ = entering(order, turn, seed)
    assert np.abs(entries - starts).mean() < 1.5 and np.abs(entries - starts).max() < 5
    assert np.histogram(entries, 10, (-20, 20))[0].min() >= 4


def test_no_stretch_of_a_slanting_box_is_left_unused():
    """Regions lie along the axes, so this is coarser."""
    _, entries, _ = entering("exit: far", 30, 1)
    assert np.histogram(entries, 5, (-20, 20))[0].min() >= 16 and np.diff(np.sort(entries)).max() < 5


def test_a_few_walk_straight_to_a_wide_box_too():
    starts, entries, _ = entering("exit: far", 0, 3, count=4)
    assert np.abs(entries - starts).max() < 4


def test_people_stand_near_where_they_entered_a_wide_box():
    _, entries, ends = entering("goal: far", 0, 4)
    assert np.abs(ends - entries).mean() < 2.5
