"""Figures of the laboratory experiments in docs/realism.md, held without their recordings."""

import numpy as np
import pytest

from tests.support.experiments import EXPERIMENTS, lane_order, shuffled
from tests.support.plays import Play, at
from tests.support.sets import floor, wall
from vh_addon.animation.locomotion.shoulders import shoulder_yaws
from vh_addon.base.progress import finish
from vh_addon.formats.trajectories import write_trajectories
from vh_addon.shot.clock import STEP


@pytest.fixture(scope="module")
def bottleneck():
    return EXPERIMENTS["bottleneck"].play(seconds=50)


def within(play, name, since):
    """(frames, agents): who is in the experiment's area."""
    area = np.reshape(EXPERIMENTS[name].area, (2, 2))
    late = np.arange(len(play.xy))[:, None] * STEP >= since
    return ((play.xy > area[0]) & (play.xy < area[1])).all(axis=2) & play.present & late


def test_half_a_metre_lets_through_as_many_as_measured_and_nobody_overlaps(bottleneck):
    through = (bottleneck.xy[..., 1] < 0).sum(axis=1)
    assert (through[-1] - through[round(10 / STEP)]) / 40 == pytest.approx(1.16, rel=0.15)
    assert min(bottleneck.gaps(frame).min() for frame in range(0, len(through), 5)) > 0.3


def test_a_full_corridor_is_as_slow_as_measured():
    play = EXPERIMENTS["full corridor"].play(seconds=35)
    assert play.speeds[within(play, "full corridor", 18)].mean() == pytest.approx(0.98, rel=0.15)


def test_lanes_form_in_counter_flow():
    play = EXPERIMENTS["counter-flow"].play(seconds=40)
    frames, agents = np.nonzero(within(play, "counter-flow", 15)[::10])
    points, ways = play.xy[::10][frames, agents], np.where(play.take.groups[agents], 1, -1)
    assert lane_order(frames, points, ways) > 0.4 and abs(lane_order(frames, points, shuffled(frames, ways))) < 0.15


@pytest.mark.parametrize(("width", "least", "most"), [(0.5, 30, 50), (0.9, 0, 0)])
def test_shoulders_turn_in_a_narrow_gap_and_nowhere_else(width, least, most):
    sides = [
        wall((-0.4, 5 * side), (-0.4, side * width / 2), (0.4, side * width / 2), (0.4, 5 * side)) for side in (-1, 1)
    ]
    shot = f"places: {{a: {at(-4, 0)}, b: {at(4, 0)}}}\ngroups: [{{name: one, count: 1, spawn: a, goal: b}}]"
    play = Play(shot, 9, floor(-5, -5, 5, 5), *sides)
    degrees = np.degrees(np.abs(shoulder_yaws(play.take, 0, 0.2, np.arange(len(play.xy)) * STEP)))
    assert len(play.take.arrived) == 1 and least <= degrees[play.to(0, (0, 0)).argmin()] <= most
    assert degrees[play.to(0, (0, 0)) > 2.5].max() < 1


def test_trajectories_load_in_pedpy(bottleneck, tmp_path):
    pedpy, pandas = pytest.importorskip("pedpy"), pytest.importorskip("pandas")
    finish(write_trajectories(bottleneck.take, tmp_path / "paths.csv"))
    rows = pandas.read_csv(tmp_path / "paths.csv", usecols=["id", "frame", "x", "y"])
    paths = pedpy.TrajectoryData(data=rows, frame_rate=20)
    _, crossings = pedpy.compute_n_t(traj_data=paths, measurement_line=pedpy.MeasurementLine([(-1, -0.5), (1, -0.5)]))
    assert len(crossings) == pytest.approx((bottleneck.xy[-1, :, 1] < -0.5).sum(), abs=1) and len(crossings) > 40
