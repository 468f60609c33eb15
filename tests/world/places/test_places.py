import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import block, floor, quad, soup_of
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.shot.model import Shot
from vh_addon.shot.places import GroundLabel, Line, Marks, Surface
from vh_addon.world.build import build_world
from vh_addon.world.geometry.scenery import Curve, Patch, Scenery
from vh_addon.world.geometry.soup import bounds_of
from vh_addon.world.navmesh.floors import centres
from vh_addon.world.navmesh.nearest_floor import cells_near
from vh_addon.world.places.areas import find_area
from vh_addon.world.places.projection import line_of, marks_of

BRIDGE = [floor(), floor(-8, -1, 8, 1, 3)]
SCENERY = Scenery(
    curves={"ring": Curve(np.array([(3.0, 3, 0), (7, 3, 0), (7, 6, 0)]), True)},
    vertices={"seats": np.array([(-20.0, 2, 0)])},
    patches={"lawn": Patch(floor(-2, -4, 2, 4), np.array([[1.0, 1, 1], [0, 0, 0]]))},
)


def world_of(*parts, ground=()):
    return finish(build_world(replace(soup_of(*parts), scenery=SCENERY), Shot((), ground=ground)))


def held(world, place):
    return centres(world.floors, find_area(world, place, 0.22).cells) + world.origin


def test_the_nearest_cell_is_on_the_nearest_level_and_within_reach():
    world = world_of(*BRIDGE)
    points = np.array([(0, 0, 0.4), (0, 0, 9), (0, 1.15, 3), (16, 0, 0), (18, 0, 0), (-900, 0, 0)], float)
    cells = cells_near(world.floors, world.walls, points - world.origin, 2.0)
    found = centres(world.floors, cells[:4]) + world.origin
    assert found == pytest.approx(np.array([(0, 0, 0), (0, 0, 3), (0, 1, 3), (15, 0, 0)]), abs=0.2)
    assert cells[4:].tolist() == [-1, -1]


def test_a_line_holds_a_strip_on_its_own_level():
    world = world_of(*BRIDGE)
    over = held(world, Line("over", ((-5, 0, 3), (5, 0, 3)), width=4))
    assert (over[:, 2] == 3).all()
    under = held(world, Line("under", ((0, -5, 0), (0, 5, 0)), width=2))
    assert (under[:, 2] == 0).all()
    assert len(under) * 0.01 == pytest.approx(20 + math.pi, rel=0.05)


@pytest.mark.parametrize("z", [0, 12])
def test_a_line_at_any_height_finds_uneven_floor(z):
    world = world_of(quad((-10, -5, 2), (10, -5, 8), (10, 5, 8), (-10, 5, 2)))
    course = line_of(world, Line("up", ((-9, 0, z), (9, 0, z))))
    x, _, heights = (course.points + world.origin).T
    assert heights == pytest.approx(5 + 0.3 * x, abs=0.05)
    assert np.diff(course.lengths) == pytest.approx(0.25, abs=0.01)


def test_a_cyclic_curve_ends_where_it_starts():
    course = line_of(world_of(floor()), Line("ring", object="Ring"))
    assert course.loop
    assert course.points[-1] == pytest.approx(course.points[0])
    assert course.lengths[-1] == pytest.approx(12, abs=0.3)


def test_a_mark_moves_only_if_nobody_fits_on_it():
    world = world_of(floor(), block(-2, -0.15, 2, 0.15, 0.45))
    spots = marks_of(world, Marks("marks", ((5.03, 1.01, 0), (0, 0.05, 0.45)), facing=(5.03, 9, 0)), 0.22)
    assert spots.points[0] + world.origin == pytest.approx((5.03, 1.01, 0))
    assert spots.points[1] + world.origin == pytest.approx((0, 0.45, 0), abs=0.11)
    assert spots.facings[0] == pytest.approx(math.pi / 2)


def test_a_surface_holds_the_floor_at_its_weighted_faces():
    x, y, z = held(world_of(*BRIDGE), Surface("lawn", "Lawn")).T
    assert (z == 0).all()
    assert (y <= 2 * x + 1e-6).all()
    assert len(x) == pytest.approx(1600, rel=0.03)


def test_any_place_can_carry_a_label():
    places = Line("ring", object="Ring"), Marks("mark", ((-9, -9, 0),)), Surface("lawn", "Lawn")
    world = world_of(floor(), ground=tuple(GroundLabel(place.name, places=(place,)) for place in places))
    assert np.bincount(world.labels + 1)[1:] * 0.01 == pytest.approx([11.3, 0.28, 16], rel=0.15)


def test_bounds_take_in_every_kind_of_place():
    places = Line("ring", object="Ring", width=2), Marks("seats", object="Seats"), Surface("lawn", "Lawn")
    assert bounds_of(places, 1, SCENERY).tolist() == [[-21, -5], [9, 8]]


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (Marks("far", ((0, 0, 0), (17, 0, 0)), origin="shot:4"), "shot:4: mark 2 of place 'far'"),
        (Line("far", ((40, 0, 0), (50, 0, 0))), "does not pass over any floor"),
        (Line("dot", ((0, 0, 0), (0, 0, 2))), "0 m long"),
        (Surface("gone", "Gone"), "no usable points"),
    ],
)
def test_a_place_with_no_floor_is_refused(place, message):
    with pytest.raises(InputError, match=message):
        held(world_of(floor()), place)
