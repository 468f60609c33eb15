"""The two experiments of Baiget and others, judged from the trajectories that their demos give."""

import bpy
import numpy as np
import pytest

from tests.support.shots import read_paths, read_rows, vh
from vh_addon.base.files import presets_folder

DEMOS = presets_folder() / "demos"
KERB, ZEBRA = 3.5, 3.0  # half the road's width, and half the crosswalk's


def test_the_spiral_turns_right_and_widens_evenly(tmp_path):
    assert vh("simulate", DEMOS / "spiral.yaml", "--trajectories", tmp_path / "t.csv") == 0
    path = read_paths(tmp_path / "t.csv")[48:, 1, :2] @ (1, 1j)
    turned = np.unwrap(np.angle(np.diff(path)))
    assert (np.diff(turned) < 0).all() and turned[0] - turned[-1] > 3 * 2 * np.pi
    laps = np.abs(np.diff(path[np.searchsorted(-turned, -turned[0] + np.pi * np.arange(7))]))
    assert np.diff(laps).min() > 0.8 and np.ptp(np.diff(laps)) < 0.3


@pytest.fixture(scope="module", params=[10, pytest.param(11, marks=pytest.mark.long)])
def street(request, tmp_path_factory):
    """(frames, agents, 3) with NaN while absent, each agent's kind, and by frame the signal and the cars' middles."""
    csv = tmp_path_factory.mktemp("crossing") / "t.csv"
    assert vh("simulate", DEMOS / "crossing.yaml", "--trajectories", csv, "--seed", request.param, "--strict") == 0
    rows = read_rows(csv)
    paths, kinds = np.full((960, 128, 3), np.nan), np.empty(128, object)
    for row in rows:
        paths[int(row["frame"]) - 1, int(row["id"])] = [row[axis] for axis in "xyz"]
        kinds[int(row["id"])] = row["group"].split()[0]
    bpy.ops.wm.open_mainfile(filepath=str(DEMOS / "street.blend"))
    scene, walk, cars = bpy.context.scene, [], []
    fleet = [obj for obj in scene.objects if obj.name.startswith("Car ")]
    for frame in range(1, 961):
        scene.frame_set(frame)
        walk.append(bool(scene.objects["Signal"]["walk"]))
        cars.append([(np.nan, np.nan) if car.hide_render else car.location[:2] for car in fleet])
    return paths, kinds, np.array(walk), np.array(cars)


def test_at_least_120_people_of_three_kinds_step_down_the_kerb_and_cross(street):
    paths, kinds, _, _ = street
    crossed = (np.nanmax(paths[..., 1], axis=0) > KERB) & (np.nanmin(paths[..., 1], axis=0) < -KERB)
    assert crossed.sum() >= 120 and set(kinds[crossed]) == {"waiters", "hasty", "jaywalkers"}
    assert np.nanmin(paths[:, crossed, 2], axis=0) == pytest.approx(0, abs=0.01)
    assert np.nanmax(paths[..., 2], axis=0) == pytest.approx(0.14, abs=0.01)


def test_waiters_stop_at_the_line_until_it_is_safe_and_the_hasty_do_not(street):
    paths, kinds, walk, cars = street
    on_road = np.abs(paths[..., 1]) < KERB
    steps_off, speeds = on_road.argmax(axis=0), np.linalg.norm(np.diff(paths[..., :2], axis=0), axis=2) * 24
    by_the_line = (np.abs(paths[..., :2]) < (5.5, 7.5)).all(axis=2) & ~on_road
    at_line = (by_the_line[1:] & (speeds < 0.17)).sum(axis=0)
    waiters = (kinds == "waiters") & on_road.any(axis=0)
    assert waiters.sum() >= 68 and at_line[waiters].min() >= 20 and walk[steps_off[waiters]].all()
    assert not (np.abs(cars[on_road[:, waiters].any(axis=1), :, 0]) < ZEBRA + 2.1).any()
    assert (~walk[steps_off[kinds == "hasty"]]).sum() >= 16


def test_only_jaywalkers_touch_the_road_outside_the_crosswalk(street):
    paths, kinds, _, _ = street
    # Labels are kept on cells of 0.1 m.
    strays = ((np.abs(paths[..., 1]) < KERB - 0.1) & (np.abs(paths[..., 0]) > ZEBRA + 0.1)).any(axis=0)
    assert set(kinds[strays]) == {"jaywalkers"} and strays.sum() >= 20


def test_no_car_hits_anyone(street):
    paths, _, _, cars = street
    beyond = np.maximum(np.abs(paths[:, :, None, :2] - cars[:, None]) - (2.12, 0.88), 0)
    assert 0.22 < np.nanmin(np.linalg.norm(beyond, axis=3)) < 1.5
