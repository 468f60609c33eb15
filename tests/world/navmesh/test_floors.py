import math

import numpy as np
import pytest

from tests.support.sets import block, crossings, floor, paths, quad, spot, stairs, take_of, walker, wall
from vh_addon.base.errors import InputError
from vh_addon.shot.model import FloorLimits, Group
from vh_addon.shot.places import Box

LANE = floor(-6, -2, 6, 2)


def walk(parts, end, **limits):
    """The path from the lane's west end, or None if the goal is refused as out of reach."""
    floors = FloorLimits(**limits)
    try:
        take = take_of(parts, [walker((-4, 0, 0), end)], 14, floors=floors, fixed_headroom="headroom" in limits)
    except InputError as error:
        assert "cannot reach its goal" in str(error)
        return None
    walked = paths(take)[:, 0]
    assert walked[-1] == pytest.approx(end, abs=0.15)
    return walked


def spawned(parts, place, count=30):
    return take_of(parts, [Group("people", count, place)], 0).at(1).position


@pytest.mark.parametrize(
    ("clear", "limits", "passes"), [(2, {}, True), (1.8, {}, False), (1.8, {"headroom": 1.7}, True)]
)
def test_head_room(clear, limits, passes):
    beam = block(0, -2, 0.5, 2, 3, bottom=clear)
    assert (walk([LANE, beam], (4, 0, 0), **limits) is not None) == passes


@pytest.mark.parametrize(
    ("rise", "limits", "passes"), [(0.33, {}, True), (0.4, {}, False), (0.4, {"step": 0.45}, True)]
)
def test_step_limit(rise, limits, passes):
    assert (walk([LANE, block(0, -2, 6, 2, rise)], (4, 0, rise), **limits) is not None) == passes


@pytest.mark.parametrize(("slope", "limits", "passes"), [(43, {}, True), (50, {}, False), (25, {"slope": 20}, False)])
def test_slope_limit(slope, limits, passes):
    top = 2 * math.tan(math.radians(slope))
    ramp = quad((0, -2, 0), (2, -2, top), (2, 2, top), (0, 2, 0))
    assert (walk([floor(-6, -2, 0, 2), ramp, floor(2, -2, 6, 2, top)], (4, 0, top), **limits) is not None) == passes


@pytest.mark.parametrize(("width", "passes"), [(0.55, True), (0.4, False)])
def test_a_gap_must_fit_the_body(width, passes):
    sides = [wall((0, side * width / 2), (0, side * 2)) for side in (-1, 1)]
    assert (walk([LANE, *sides], (4, 0, 0)) is not None) == passes


def test_cracks_between_boards_are_floor_but_a_chasm_is_not():
    assert walk([floor(x, -2, x + 0.28, 2) for x in np.arange(-6, 6, 0.3)], (4, 0, 0)) is not None
    assert walk([floor(-6, -2, 0, 2), floor(0.6, -2, 6, 2)], (4, 0, 0)) is None


def test_the_height_is_that_of_the_real_tread():
    walked = walk([LANE, stairs()], (5, 0, 2.04))
    assert walked[:, 2] == pytest.approx(0.17 * np.clip(walked[:, 0] // 0.28 + 1, 0, 12), abs=1e-4)


@pytest.mark.parametrize("z", [0, 3, 6])
def test_a_place_is_on_its_own_storey(z):
    storeys = [floor(-5, -5, 5, 5, level) for level in (0, 3, 6)]
    for place in (spot(0, 0, z + 0.4, 4), Box("room", (-4, -4, z), (4, 4, z + 2))):
        assert spawned(storeys, place)[:, 2] == pytest.approx(z)


@pytest.mark.parametrize("height", [0.15, 0.8, 2.5], ids=["pallet", "crate", "kiosk"])
def test_nobody_starts_in_or_on_a_prop(height):
    for place in (spot(0, 0, 0, 4), Box("yard", (-4, -4, 0), (4, 4, 4))):
        points = spawned([floor(), block(-1.2, -1.2, 1.2, 1.2, height)], place, 40)
        assert points[:, 2] == pytest.approx(0)
        assert np.abs(points[:, :2]).max(axis=1).min() >= 1.2


def test_a_spawn_is_spread_over_the_floor_that_leads_to_the_goal():
    group = Group("people", 12, spot(-1, 0, 0, 6), spot(10, 0, 0, 3))
    points = take_of([floor(), wall((0, -15), (0, 15))], [group], 0).at(1).position
    assert points[:, 0].min() > 0.2 and np.hypot(points[:, 0] + 1, points[:, 1]).max() <= 6
    assert np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].min() > 1.2


def test_a_huge_ground_plane_is_read_only_near_the_places():
    fence = wall((0, -3), (0, 3))
    take = take_of([floor(-20_000, -20_000, 20_000, 20_000), fence], [walker((-4, 0), (4, 0))], 12)
    assert len(take.world.floors.heights) < 250**2 / 0.1**2
    assert paths(take)[-1, 0] == pytest.approx((4, 0, 0), abs=0.15)
    assert crossings(paths(take), fence) == 0


def test_cost_follows_the_walkable_area():
    take = take_of([LANE, floor(1000, 1000, 1012, 1004)], [walker((-4, 0), (4, 0))], 0)
    assert len(take.world.floors.heights) == pytest.approx(2 * 48 / 0.1**2, rel=0.05)


def test_broken_triangles_are_harmless():
    broken = np.array([np.zeros((3, 3)), np.full((3, 3), np.nan), [(0, 0, 0), (1, 0, 0), (np.inf, 1, 0)]])
    assert walk([LANE, LANE, broken], (4, 0, 0)) == pytest.approx(walk([LANE], (4, 0, 0)))


def test_a_set_without_floor_and_a_place_off_the_set_are_explained():
    with pytest.raises(InputError, match=r"the set has no floor.*upright"):
        spawned([wall((0, 0), (5, 0))], spot(0, 0))
    with pytest.raises(InputError, match=r"holds no floor.*Move it onto the set"):
        spawned([LANE], spot(50, 0, 0, 2))


@pytest.mark.parametrize("start", [5.6, 5.65, 5.7, 5.75, 5.8, 5.9])
def test_a_goal_that_barely_overlaps_the_floor_is_reached_or_refused(start):
    try:
        take = take_of([LANE], [Group("people", 1, spot(0, 0), Box("rim", (start, -1, 0), (9, 1, 1)))], 12)
    except InputError as error:
        assert start > 5.6 and "place 'rim' holds no floor" in str(error)
    else:
        assert len(take.arrived) == 1
