import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import floor, soup_of, spot, take_of, wall
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.crowd.navigation.goals import make_goal
from vh_addon.crowd.spawn.parties import parties
from vh_addon.crowd.spawn.spawning import find_starts, spawn
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Box, GroundLabel, Line, Marks, Surface
from vh_addon.shot.things import Key, Thing
from vh_addon.world.build import build_world
from vh_addon.world.geometry.scenery import Patch, Scenery

MARKS = Marks("marks", ((1.03, 2, 0), (-4, 0.51, 0), (6, -3, 0)), facing=90)
FILE = Line("file", ((-5, 0, 0), (5, 0, 0)), width=0.5)
STRIP = Line("strip", ((0, -8, 0), (0, 8, 0)), width=3)
LAWN = Surface("lawn", "Lawn", "density")
_FACES = np.concatenate([floor(-14, -14, -4, 14), floor(-4, -14, 4, 14), floor(4, -14, 14, 14)])
SCENERY = Scenery(patches={"lawn": Patch(_FACES, np.repeat([1, 0, 0.25], 6).reshape(6, 3))})
ROAD = GroundLabel("road", places=(Box("road", (-2, -16, 0), (2, 16, 1)),), cost=math.inf)


def staged(*groups, parts=(), **more):
    shot = Shot(groups, **more)
    return shot, finish(build_world(replace(soup_of(floor(), *parts), scenery=SCENERY), shot))


def starts(*groups, **more):
    shot, world = staged(*groups, **more)
    return (spawn(shot, world)[0] + world.origin)[:, :2]


def apart(points, others=None):
    if others is None:
        return apart(points, points) + np.diag(np.full(len(points), math.inf))
    return np.linalg.norm(points[:, None] - others, axis=2)


def test_marks_are_taken_in_order_by_one_person_each():
    assert starts(Group("a", 2, MARKS), Group("b", 1, MARKS)) == pytest.approx(np.array(MARKS.points)[:, :2])
    with pytest.raises(InputError, match=r"room for 3 of the 4 .* Add marks"):
        starts(Group("a", 4, MARKS))


def test_a_narrow_line_is_filled_evenly_and_a_wide_one_all_over():
    assert starts(Group("a", 6, FILE)) == pytest.approx(np.array([(x, 0) for x in range(-5, 6, 2)]), abs=0.02)
    ring = Line("ring", ((0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)), width=0, loop=True)
    assert apart(starts(Group("a", 4, ring))).min(axis=1) == pytest.approx(4, abs=0.2)
    assert 1.2 < np.abs(starts(Group("a", 40, STRIP))[:, 0]).max() < 1.55
    with pytest.raises(InputError, match="too small"):
        starts(Group("a", 30, FILE))


def test_density_follows_the_weights():
    x = starts(Group("a", 150, LAWN))[:, 0]
    assert np.abs(x).min() > 3.9
    assert np.mean(x < 0) == pytest.approx(0.8, abs=0.1)


def test_marks_and_lines_give_headings():
    groups = Group("a", 1, MARKS), Group("b", 2, FILE), Group("c", 2, STRIP), Group("d", 1, spot(9, 9))
    headings = np.degrees(find_starts(*staged(*groups)).facings)
    assert headings == pytest.approx([90, 0, 0, 90, 90, math.nan], nan_ok=True)


def test_nobody_starts_inside_a_solid_object():
    car = Thing("car", size=(4, 2, 1.5), keys=(Key(1, (0, 0, 0)), Key(50, (9, 0, 0))))
    points = starts(Group("a", 60, spot(0, 0, radius=4)), things=(car,))
    assert np.hypot(*np.maximum(np.abs(points) - [2, 1], 0).T).min() >= 0.22
    with pytest.raises(InputError, match="taken up by 'car'"):
        starts(Group("a", 1, spot(0, 0)), things=(car,))
    assert len(starts(Group("a", 1, spot(0, 0)), things=(replace(car, active=False),)))


def test_nobody_starts_on_forbidden_ground_unless_there_is_no_other():
    assert np.abs(starts(Group("a", 40, spot(0, 0, radius=5)), ground=(ROAD,))[:, 0]).min() > 1.9
    assert len(starts(Group("a", 3, spot(0, 0, radius=1.5), spot(9, 0)), ground=(ROAD,))) == 3


def test_forbidden_ground_cuts_off_a_goal_but_a_shut_door_does_not():
    group = Group("a", 1, spot(-9, 0), spot(9, 0))
    with pytest.raises(InputError, match=r"forbidden to it \('road'\)"):
        starts(group, ground=(ROAD,))
    assert len(starts(replace(group, costs=(("road", 5),)), ground=(ROAD,)))
    door = Thing("door", size=(0.1, 2, 2), keys=(Key(1, (0, 0, 0)),))
    assert len(starts(group, parts=[wall((0, -15), (0, -1)), wall((0, 1), (0, 15))], things=(door,)))


@pytest.mark.parametrize("more", [{"active": False}, {"rate": 1.0}])
def test_ghosts_and_emitters_take_no_room(more):
    group = Group("a", 8, spot(0, 0, radius=1))
    assert (starts(replace(group, name="b", **more), group)[8:] == starts(group)).all()


@pytest.mark.parametrize("party", [(1, 1), (2, 2)])
@pytest.mark.parametrize("place", [spot(0, 0, radius=1.5), MARKS, FILE, spot(0, 0)])
def test_an_emitter_cycles_through_the_spots_that_its_place_holds(place, party):
    points = starts(Group("a", 200, place, rate=2.0, party=party))
    distinct = np.unique(points, axis=0)
    assert len(points) == 200
    assert (points[len(distinct) :] == points[: -len(distinct)]).all()
    assert len(distinct) >= (1 if place == spot(0, 0) else 3)
    assert apart(distinct).min() >= 0.44


def test_parties_are_consecutive_and_of_every_allowed_size():
    group = Group("a", 100, FILE, party=(2, 4))
    leaders = parties(group, 3)
    firsts, sizes = np.unique(leaders, return_counts=True)
    assert (leaders == np.repeat(firsts, sizes)).all()
    assert (leaders[firsts] == firsts).all()
    assert set(sizes[:-1]) == {2, 3, 4}
    assert (parties(replace(group, count=50), 3) == leaders[:50]).all()


@pytest.mark.parametrize(("place", "count"), [(spot(0, 0, radius=7), 40), (STRIP, 12), (FILE, 8), (LAWN, 60)])
def test_a_party_starts_side_by_side_and_apart_from_others(place, count):
    group = Group("a", count, place, spot(14, 0), party=(2, 4))
    points, leaders = starts(group), parties(group, 0)
    assert np.hypot(*np.diff(points, axis=0).T)[np.diff(leaders) == 0] == pytest.approx(0.6, abs=0.03)
    assert apart(points)[leaders != leaders[:, None]].min() > 0.9


def test_parties_still_fit_in_a_crowded_place():
    assert apart(starts(Group("a", 36, spot(0, 0, radius=2), party=(3, 5)))).min() >= 0.44


def goal_spots(place, count):
    _, world = staged()
    goal = make_goal(world, place, [0.22], count, 0, lambda cells: cells < 0)
    points = (goal.spots + world.origin)[:, :2]
    return points[goal.inside], points[~goal.inside]


def test_a_goal_of_marks_has_those_spots_and_overflows_round_them():
    inside, outside = goal_spots(MARKS, 7)
    assert inside == pytest.approx(np.array(MARKS.points)[:, :2])
    assert len(outside) >= 4
    assert apart(outside, inside).min(axis=1).max() < 1.8


def test_a_line_or_a_surface_has_its_spots_on_it():
    assert goal_spots(FILE, 8)[0][:, 1] == pytest.approx(0)
    assert np.abs(goal_spots(STRIP, 20)[0][:, 0]).max() < 1.55
    assert np.abs(goal_spots(LAWN, 50)[0][:, 0]).min() > 3.9


def test_people_walk_from_a_line_to_marks():
    take = take_of([floor()], [Group("a", 3, replace(FILE, points=((-5, -9, 0), (5, -9, 0))), MARKS)], 25)
    ends = take.at(take.shot.frame_range[-1]).position[:, :2]
    assert apart(ends, np.array(MARKS.points)[:, :2]).min(axis=0).max() < 0.15
