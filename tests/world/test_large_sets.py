"""Neither a set's size, nor what lies far off, nor how much of it is read changes anybody."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import block, crossings, floor, paths, pillar, soup_of, spot, take_of, turned, walker, wall
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.crowd.navigation.set_bounds import ground_under
from vh_addon.pipeline.stages import check_floors, make_take
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.retakes.retaking import EarlierTakes
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import GroundLabel
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.simulation.loop import simulate
from vh_addon.world.cache import WorldCache
from vh_addon.world.geometry import grid
from vh_addon.world.geometry.soup import flat_ground

FENCE = wall((0.3, -3), (1, 0), (0, 70))
YARD = [FENCE, pillar(-3, -2, 0.7), turned(block(2, -6, 4, -4, 1), 20)]
CROWDS = [Group("a", 12, spot(-7, 2, 0, 2), spot(7, 2, 0, 2)), Group("b", 2, spot(7, -3, 0, 2), spot(-7, -3, 0, 2))]
FAR_BANK = [walker((-10, 0), (10, 0), speed=4)]


@pytest.fixture(scope="module")
def plain():
    return take_of([floor(-20, -20, 20, 75), *YARD], CROWDS, 12)


@pytest.mark.parametrize(
    "parts",
    [
        [floor(-20, -20, 20, 75), block(-61, 0, -60, 1, 1)],
        [floor(-20, -20, 20, 75), block(0, -501, 1, -500, 31, bottom=30), block(9, 9, 10, 10, -8, bottom=-9)],
        [floor(-20, -20, 20, 75), block(0, 60, 1, 61, 1)],
        [floor(-47.3, -31, 33, 80)],
        [floor(-9000, -9000, 9000, 9000)],
    ],
    ids=["a cube beside the floor", "cubes above and below", "a cube against the fence", "more floor", "a vast floor"],
)
def test_what_is_far_away_changes_no_bit_of_any_path(plain, parts):
    other = take_of([*parts, *YARD], CROWDS, 12)
    assert np.array_equal(other.world.origin, plain.world.origin)
    assert np.array_equal(other.positions, plain.positions) and np.array_equal(other.headings, plain.headings)


def river(half, bridge):
    """Banks, a bridge, and last a ford."""
    banks = floor(-half, -half, -2, half), floor(2, -half, half, half)
    return soup_of(*banks, floor(-2, bridge - 3, 2, bridge + 3), floor(-2, -2, 2, 2))


def test_a_far_bridge_is_taken_rather_than_a_dear_ford():
    shot = Shot(tuple(FAR_BANK), frames=(1, 80), fps=1, ground=(GroundLabel("ford", cost=1000),))
    take = finish(make_take(shot, replace(river(200, 131), labels=np.repeat([-1, -1, -1, 0], 2)), {}))
    walked = paths(take)[:, 0]
    assert len(take.arrived) == 1 and not take.world.scenery.warnings
    assert np.hypot(*np.diff(walked[:, :2], axis=0).T).sum() == pytest.approx(261, abs=5)


@pytest.mark.parametrize("count", [1, 5], ids=["searched", "by a field"])
def test_the_nearer_end_of_a_long_wall_is_found_on_a_vast_plane(count):
    fence = wall((0, -130), (0, 110))
    take = take_of([floor(-5000, -5000, 5000, 5000), fence], [Group("a", count, spot(-9, 0, 0, 2), spot(9, 0))], 6)
    assert (paths(take)[-1, :, 1] - paths(take)[0, :, 1]).min() > 4
    assert len(take.world.floors.heights) < 5e6


def test_a_narrow_gap_stays_open_when_the_places_are_far_apart():
    fences = [wall((0.1, side * 0.255), (0.1, side * 200)) for side in (-1, 1)]
    far = [Group(f"far {x}", 1, spot(x, x)) for x in (-125, 125)]
    take = take_of([floor(-200, -200, 200, 200), *fences], [walker((-3, 0), (3, 0)), *far], 8)
    assert take.world.floors.cell == 0.1 and len(take.arrived) == 1 and not crossings(paths(take), *fences)


def test_past_the_limit_coarser_cells_and_a_cut_floor_are_told_of(monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 400_000)
    shot, vast = Shot(tuple(FAR_BANK)), floor(-5000, -5000, 5000, 5000)
    (warning,) = finish(check_floors(shot, soup_of(vast)))
    assert "Its cells are 0.2 m" in warning and "'part 0'" in warning
    with pytest.raises(InputError, match=r"(?s)no route.*The floor is read only for x -50 to 50"):
        finish(check_floors(shot, soup_of(vast, wall((0, -4000), (0, 4000)))))


def test_a_walled_in_goal_is_refused_without_reading_the_whole_plane():
    worlds, shot = WorldCache(), Shot(tuple(FAR_BANK))
    soup = soup_of(floor(-5000, -5000, 5000, 5000), wall((8, -2), (12, -2), (12, 2), (8, 2), (8, -2)))
    with pytest.raises(InputError, match="no route"):
        finish(make_take(shot, soup, {}, worlds=worlds))
    assert len(finish(worlds.of(soup, shot)).floors.heights) < 1e6


def on_flat_ground(tmp_path, text, seconds, **more):
    head = f"version: 1\nfps: 2\nframes: [1, {2 * seconds}]\nplaces: {{a: {{points: [[0, 0, 0]], facing: 0}}}}\n"
    shot = read_shot(tmp_path / "shot.yaml", head + text)
    return finish(make_take(shot, flat_ground(shot.places), {}, **more))


BOB = "groups: [{name: Bob, count: 1, spawn: a}]\nscript: Bob walks 40 metres. He waves."
CAR = "objects: {car: {size: [2, 1, 1], keys: {1: [30, 30, 0], 20: [90, 70, 0]}}}\n"


def test_flat_ground_has_no_edge(tmp_path):
    take = on_flat_ground(tmp_path, BOB, 45)
    assert paths(take)[-1, 0, 0] > 35
    assert [gesture.skill for gesture in take.gestures[0]] == ["walk", "wave"] and not take.incidents
    assert ground_under(take).corners[..., 0].max() >= paths(take)[-1, 0, 0] + 5


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("groups: [{name: b, count: 1, spawn: a, speed: 5, do: {run: 150}}]", 119),
        (CAR + "groups: [{name: b, count: 1, spawn: a, speed: 5, do: {seek: car}}]", 110),
        (CAR + "groups: [{name: b, count: 1, spawn: a, speed: 4, do: {flee: car, within: 500, sensed: false}}]", 100),
    ],
    ids=["running", "following", "fleeing"],
)
def test_nobody_meets_an_edge_of_flat_ground(tmp_path, text, least):
    take = on_flat_ground(tmp_path, text, 32)
    walked, shown = paths(take)[:, 0, :2], ground_under(take).corners[..., :2]
    assert math.hypot(*walked[-1]) > least and not take.incidents
    assert (shown.min(axis=(0, 1)) < walked).all() and (walked < shown.max(axis=(0, 1))).all()


def test_wanderers_on_flat_ground_walk_as_on_a_wide_floor(tmp_path):
    take = on_flat_ground(tmp_path, "groups: [{name: b, count: 1, spawn: a, speed: 3, do: wander}]", 20)
    on_floor = finish(make_take(take.shot, soup_of(floor(-80, -80, 80, 80)), {}))
    assert np.abs(take.positions).max() > 20 and np.array_equal(take.positions, on_floor.positions)


def test_a_kept_take_has_floor_under_it_and_keeps_its_origin(tmp_path):
    shot = on_flat_ground(tmp_path, BOB, 1).shot
    shot, soup, corner = replace(shot, frames=(1, 80)), flat_ground(shot.places), np.array([-31.9863, -31.9827, 0])
    old = finish(WorldCache().run(soup, shot, lambda world: simulate(shot, world), origin=corner))
    again = finish(make_take(shot, soup, {}, earlier=EarlierTakes(Archive("", take_bytes(old)))))
    assert np.array_equal(again.world.origin, corner) and np.array_equal(again.positions, old.positions)
    assert again.world.covers(again.positions[:, 0], 5)
