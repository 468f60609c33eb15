"""What makes a large crowd fast must not change what it does."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import floor, pillar, spot, take_of
from tests.support.shots import read_rows
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.crowd.avoidance import orca
from vh_addon.crowd.navigation import goals
from vh_addon.formats.trajectories import COLUMNS, write_trajectories
from vh_addon.jit.workers import Workers
from vh_addon.shot.model import Group
from vh_addon.take import mapped_arrays

SET = [floor(), pillar(0, 3, 1)]
STANDING = Group("standing", 120, spot(0, 0, 0, 7))
PASSING = Group("passing", 4, spot(-12, 0, 0, 2), spot(12, 0, 0, 2), start=1, rate=2)


@pytest.fixture(scope="module")
def take():
    return take_of(SET, [STANDING, PASSING], 16)


def test_sleeping_changes_nothing(take, monkeypatch):
    avoid, sleepers = orca.Avoidance.avoid, []

    def counting(self, *arguments):
        avoid(self, *arguments)
        sleepers.append(np.count_nonzero(self._work.found[:, orca._COUNT] == orca._ASLEEP))

    def waking(self, *arguments):
        self._work.resting[:] = False
        counting(self, *arguments)

    monkeypatch.setattr(orca.Avoidance, "avoid", waking)
    assert np.array_equal(take_of(SET, [STANDING, PASSING], 16).positions, take.positions) and not any(sleepers)
    monkeypatch.setattr(orca.Avoidance, "avoid", counting)
    take_of(SET, [STANDING, PASSING], 1)
    assert max(sleepers) == STANDING.count
    assert np.ptp(take.positions[:, : STANDING.count], axis=0).max() > 0.1, "some woke to make way"


def test_a_take_on_disk_is_the_same_and_leaves_no_file(take, monkeypatch, tmp_path):
    monkeypatch.setattr(mapped_arrays, "MOST_IN_MEMORY", 1000)
    monkeypatch.setattr(mapped_arrays, "cache_root", lambda: tmp_path)
    streamed = take_of(SET, [STANDING, PASSING], 16)
    assert len(mapped_arrays._MAPS) == 4 and not list(tmp_path.iterdir())
    for name in ("positions", "headings", "states", "present"):
        assert np.array_equal(getattr(streamed, name), getattr(take, name))


def test_a_take_that_the_disk_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(mapped_arrays, "MOST_IN_MEMORY", 1000)
    usage = shutil.disk_usage(".")._replace(free=2000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=r"GB of disk.*VH_CACHE_DIR"):
        take_of(SET, [STANDING], 1)


def test_trajectories_are_written_as_python_would_write_them(take, tmp_path):
    groups = (replace(STANDING, name='a, "b"\nç'), PASSING)
    take = replace(take, shot=replace(take.shot, groups=groups, frames=(1, 60)))
    finish(write_trajectories(take, tmp_path / "ours.csv"))
    with (tmp_path / "plain.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for frame in take.shot.frame_range:
            now, states = take.at(frame), take.state_names(frame)
            numbers = np.column_stack([now.position.round(4), now.heading.round(2), now.speed.astype(float).round(3)])
            for agent in np.flatnonzero(now.present):
                name = groups[take.groups[agent]].name
                writer.writerow([agent, frame, *(numbers[agent] + 0.0).tolist(), name, states[agent], 1])
    assert (tmp_path / "ours.csv").read_bytes() == (tmp_path / "plain.csv").read_bytes()
    assert {row["group"] for row in read_rows(tmp_path / "ours.csv")} == {group.name for group in groups}


def test_everyone_finds_a_spot_in_a_goal_too_large_to_compare_whole(monkeypatch):
    monkeypatch.setattr(goals, "_MOST_COMPARED", 20)
    take = take_of([floor()], [Group("all", 80, spot(-8, 0, 0, 5), spot(7, 0, 0, 6))], 35)
    end = take.at(take.shot.frame_range[-1])
    assert len(take.arrived) == 80 and end.speed.max() < 0.1
    assert np.hypot(*(end.position[:, :2] - (7, 0)).T).max() < 6.3


def test_a_fault_in_another_thread_is_raised():
    def work(first, _last):
        if first:
            raise ZeroDivisionError

    with Workers(2) as workers, pytest.raises(ZeroDivisionError):
        workers.split(work, 2, least=1)
