import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.support.sets import floor, paths, pillar, spot, take_of, walker
from vh_addon.crowd.agent_arrays import SWERVING, TURNING
from vh_addon.shot.clock import STEP
from vh_addon.shot.model import FloorLimits, Group
from vh_addon.shot.places import Box

SET = [floor(), pillar(0, 0, 1)]
EAST = Group("east", 12, spot(-6, 0, 0, 4), spot(6, 0, 0, 3))
WEST = Group("west", 12, spot(6, 0, 0, 4), spot(-6, 0, 0, 3))


@pytest.mark.parametrize("fps", [12, 24, 30, 60])
def test_the_frame_rate_does_not_change_the_paths(fps):
    finest = paths(take_of(SET, [EAST, WEST], 8, fps=120))
    assert paths(take_of(SET, [EAST, WEST], 8, fps=fps)) == pytest.approx(finest[:: 120 // fps], abs=1e-6)


def test_a_longer_shot_starts_the_same():
    assert np.array_equal(paths(take_of(SET, [EAST, WEST], 4)), paths(take_of(SET, [EAST, WEST], 8))[:97])


def test_the_thread_count_does_not_change_the_paths():
    west, east = Box("west", (-45, -45, 0), (0, 45, 1)), Box("east", (0, -45, 0), (45, 45, 1))
    groups = [Group("out", 4100, west, east), Group("idle", 4000, east)]  # enough to share out every pass
    run = partial(take_of, [floor(-45, -45, 45, 45)], groups, 1, floors=FloorLimits(cell=0.25))
    alone = run(threads=1)
    helpers = set()
    threading.setprofile(lambda *_: helpers.add(threading.get_ident()))  # called in new threads only
    try:
        shared = run(threads=3)
    finally:
        threading.setprofile(None)
    assert helpers
    assert np.array_equal(alone.positions, shared.positions) and np.array_equal(alone.headings, shared.headings)
    assert np.median(np.linalg.norm(alone.positions[-1] - alone.positions[0], axis=1)[:4100]) > 1


def test_adding_people_leaves_the_others_where_they_were():
    def spawns(*groups, seed=0):
        return take_of(SET, groups, 0, seed=seed).at(1).position

    before = spawns(EAST, WEST)
    assert np.array_equal(np.delete(spawns(replace(EAST, count=13), WEST), 12, axis=0), before)
    assert np.array_equal(spawns(Group("new", 3, spot(0, 10, 0, 2)), EAST, WEST)[3:], before)
    assert np.linalg.norm(spawns(EAST, WEST, seed=1) - before, axis=1).mean() > 1


@pytest.mark.parametrize("speed", [0.5, 1.3, 3.5])
def test_a_walker_keeps_to_its_speed_and_stops_on_its_mark(speed):
    take = take_of([floor()], [walker((-6.03, 1.27), (6, 1), speed)], 30)
    speeds = [take.at(frame).speed[0] for frame in take.shot.frame_range]
    assert max(speeds) == pytest.approx(speed, rel=0.02) and speeds[0] == speeds[-1] == 0
    assert take.at(1).position[0] == pytest.approx((-6.03, 1.27, 0), abs=1e-4)
    assert paths(take)[-1, 0] == pytest.approx((6, 1, 0), abs=0.1)


def test_bodies_keep_to_their_limits_in_a_counter_flow():
    take = take_of([floor()], [EAST, WEST], 20)
    velocities = np.diff(take.positions[..., :2].astype(float), axis=0) / STEP
    assert np.linalg.norm(velocities, axis=2).max() <= 1.5 * 1.15
    assert np.percentile(np.linalg.norm(np.diff(velocities, axis=0), axis=2), 99.5) / STEP <= SWERVING + 0.01
    assert np.abs(np.diff(take.headings, axis=0)).max() / STEP <= TURNING + 1e-3
    assert len(take.arrived) == 24
