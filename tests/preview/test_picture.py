from dataclasses import replace

import numpy as np
import pytest

from tests.support.plays import Play, at, shot_of
from tests.support.sets import floor, soup_of
from vh_addon.base.hashing import exact_hash
from vh_addon.base.progress import finish
from vh_addon.preview import people
from vh_addon.preview.figure import walker
from vh_addon.preview.floor import floor_tiles
from vh_addon.preview.picture import DisplayOptions, Picture
from vh_addon.simulation.loop import simulate
from vh_addon.world.cache import WorldCache

SHOT = f"""
places: {{west: {at(-6, 0, 2)}, east: {at(6, 0, 2)}, spot: {at(-6, 6)}, far: {at(8, 6)}, pond: {at(0, -6, 2)}}}
ground: {{water: {{place: pond, cost: never}}}}
objects:
  cart: {{size: [2, 1, 1], keys: {{0: [-4, -9, 0], 100: [4, -9, 0]}}}}
  mat: {{size: [1, 1, 1], at: [0, 9, 0], trigger: true}}
groups:
  - {{name: one, count: 1, spawn: spot, goal: far, speed: 1.3, height: 1.8, senses: {{sight: 7, view: 90}}}}
  - name: late
    count: 3
    spawn: west
    start: 2
    behaviour:
      states:
        go: {{do: {{go_to: east}}, transitions: {{to: rest, when: {{after: 2}}}}}}
        rest: {{do: wait}}
"""
POINTS = walker().poses.shape[2]


@pytest.fixture(scope="module")
def picture():
    return Picture(Play(SHOT, 6).take)


def figure(picture, frame):
    return picture.moving(frame, DisplayOptions()).solid[0].points[:POINTS] + picture.take.world.origin


def area(mesh):
    a, b, c = mesh.points[mesh.triangles].swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_a_figure_stands_where_its_agent_is_and_is_as_tall(picture):
    points = figure(picture, 0)
    assert points.mean(axis=0)[:2] == pytest.approx((-6, 6), abs=0.05)
    assert (points[:, 2].min(), points[:, 2].max()) == pytest.approx((0, 1.8), abs=0.02)


def test_a_foot_that_is_down_stays_put_while_the_body_walks_on(picture):
    path = np.array([figure(picture, frame) for frame in range(40, 100)])
    soles = path[:, path[..., 2].min(axis=0) < 0.001]
    down = (soles[1:, :, 2] < 0.001) & (soles[:-1, :, 2] < 0.001)
    body, feet = np.diff(path[..., 0].mean(axis=1)).mean(), np.diff(soles[..., 0], axis=0)[down]
    assert body == pytest.approx(1.3 / 20, rel=0.05) and 0.35 < down.mean() < 0.55
    assert abs(feet.mean()) < 0.1 * body


def test_the_absent_are_hidden_and_the_legend_counts_states_or_groups(picture):
    def legend(frame, **look):
        return [entry.text for entry in picture.moving(frame, DisplayOptions(**look)).legend]

    assert [len(picture.moving(frame, DisplayOptions()).solid[0].points) // POINTS for frame in (-50, 20, 60, 999)] == [
        1,
        1,
        4,
        4,
    ]
    assert legend(20) == ["walking  (1)"]
    assert legend(60) == ["go  (3)", "walking  (1)"]
    assert legend(110) == ["rest  (3)", "walking  (1)"]
    assert legend(60, by_state=False) == ["one  (1)", "late  (3)"]
    assert picture.moving(60, DisplayOptions(chosen=2)).tag[1] == "2: go"
    assert picture.moving(20, DisplayOptions(chosen=2)).tag is None


def test_boxes_move_and_triggers_are_outlines(picture):
    layers = picture.moving(50, DisplayOptions())
    cart = layers.solid[1].points + picture.take.world.origin
    assert [*cart.min(axis=0), *cart.max(axis=0)] == pytest.approx([-1.02, -9.52, 0, 1.02, -8.48, 1.02], abs=1e-3)
    assert [mesh.triangles for mesh in layers.transparent] == [None]


def test_the_chosen_agents_cone_has_its_range_and_angle(picture):
    cone = picture.moving(20, DisplayOptions(figures=False, cones=True, chosen=0)).transparent[0]
    assert area(cone) == pytest.approx(np.pi * 7**2 / 4, rel=0.01)


def test_floor_labels_and_routes(picture):
    labels = picture.still(DisplayOptions(labels=True))
    assert area(labels.transparent[0]) == pytest.approx(np.pi * 2**2, rel=0.03)
    assert [entry.text for entry in labels.legend] == ["water  (never)"]
    ends = picture.still(DisplayOptions(chosen=0)).transparent[0].points.reshape(-1, 2, 3)
    walked = np.linalg.norm(np.diff(picture.take.path(0)[0], axis=0), axis=1).sum()
    assert np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum() == pytest.approx(walked, rel=0.01)


def test_the_floor_overlay_lies_on_a_slope():
    shot, soup = shot_of(SHOT), soup_of(floor())
    soup.corners[..., 2] = 0.3 * soup.corners[..., 0]
    world = finish(WorldCache().of(soup, shot))
    corners = floor_tiles(world, shot).corners + world.origin
    above = corners[..., 2] - 0.3 * corners[..., 0]
    assert 0 < above.min() <= above.max() < 0.06  # its lift, and the rise over one cell
    covered = np.prod(np.ptp(corners[..., :2], axis=1), axis=1).sum()
    assert covered == pytest.approx(np.count_nonzero(world.regions(0.22).of_cell >= 0) * 0.01, rel=1e-3)


def test_picking_takes_the_first_figure_on_the_ray(picture):
    stances = picture.people.on(60)
    above = stances.positions[2] + (0, 0, 10)
    assert picture.people.pick(stances, above, np.array([0, 0, -1.0]))[0] == 2
    assert picture.people.pick(stances, above, np.array([0, 0, 1.0])) is None


def test_a_huge_crowd_is_drawn_as_pawns(picture, monkeypatch):
    monkeypatch.setattr(people, "MOST_WALKERS", 3)
    assert len(Picture(picture.take).moving(60, DisplayOptions()).solid[0].points) == 4 * 8


def test_a_frame_with_nobody_in_it_can_be_drawn():
    picture = Picture(Play(f"places: {{a: {at(0, 0)}}}\ngroups: [{{name: g, count: 1, spawn: a, start: 50}}]", 1).take)
    look = DisplayOptions(*[True] * 6, chosen=0)
    assert not len(picture.moving(3, look).solid[0].points) and not len(picture.still(look).transparent[-1].points)
    assert picture.people.pick(picture.people.on(3), np.zeros(3), np.array([1.0, 0, 0])) is None


def test_the_world_is_kept_until_the_set_or_its_rules_change():
    worlds, shot = WorldCache(), shot_of(SHOT)
    world = finish(worlds.of(soup_of(floor()), shot))
    moved = replace(shot.groups[0], goal=replace(shot.groups[0].goal, at=(1, 2, 0)))
    assert finish(worlds.of(soup_of(floor()), replace(shot, groups=(moved, shot.groups[1]), seed=3))) is world
    for change in ({"ground": ()}, {"things": ()}, {"floors": replace(shot.floors, step=0.2)}):
        world = finish(worlds.of(soup_of(floor()), shot))
        assert finish(worlds.of(soup_of(floor()), replace(shot, **change))) is not world


def test_a_world_that_is_used_again_gives_what_a_new_one_would():
    worlds, soup = WorldCache(), soup_of(floor())
    edits = [
        ("", ""),
        ("count: 3", "count: 5"),
        (at(6, 0, 2), at(5, 3, 1)),
        (at(-6, 0, 2), at(-6, 5, 2)),
        ("late", "l"),
    ]
    for edit in edits:
        shot = shot_of(SHOT.replace(*edit), 4)
        used, new = (finish(simulate(shot, finish(each.of(soup, shot)))) for each in (worlds, WorldCache()))
        assert np.array_equal(used.positions, new.positions)


def test_fingerprints_see_arrays_and_origins():
    shot = shot_of(SHOT)
    assert exact_hash(shot, np.arange(9999), {1, 2}) == exact_hash(replace(shot), np.arange(9999), {2, 1})
    assert exact_hash(shot) != exact_hash(replace(shot, origin="elsewhere"))
    assert exact_hash(np.arange(9999)) != exact_hash(np.arange(9999) * (np.arange(9999) != 5000))
