"""The geometry that sets are judged by: plumb lines, loose pieces, and signs of the wrong unit."""

from itertools import pairwise

import numpy as np
import pytest

from tests.support.sets import block, floor, load_obj, quad, soup_of, spot
from vh_addon.world.classify.loose_parts import find_pieces
from vh_addon.world.geometry.set_warnings import set_warnings
from vh_addon.world.geometry.vertical_rays import crossings


@pytest.mark.parametrize("seed", range(5))
def test_plumb_lines_meet_what_solving_each_pair_finds(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-5, 5, (40, 1, 3)) + random.normal(0, 1, (40, 3, 3)) * random.uniform(0.1, 4, (40, 1, 1))
    points, expected = random.uniform(-6, 6, (200, 2)), []
    for triangle in corners:
        shares = np.linalg.solve([*triangle[:, :2].T, np.ones(3)], [*points.T, np.ones(len(points))]).T
        expected += [(point, shares[point] @ triangle[:, 2]) for point in np.flatnonzero((shares >= 0).all(axis=1))]
    assert expected and np.allclose(sorted(zip(*crossings(corners, points)[:2])), sorted(expected))


@pytest.mark.parametrize("seed", range(5))
def test_pieces_are_found_however_their_faces_are_split_and_shuffled(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 40, 12)
    strips = [floor(x, 2 * row, x + 1, 2 * row + 1) for row, length in enumerate(lengths) for x in range(length)]
    corners = random.permutation(np.concatenate(strips))
    mesh = corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)
    pieces, (first, second) = find_pieces([mesh, mesh])
    assert pieces.mesh.tolist() == [0] * 12 + [1] * 12 and (second == first + 12).all()
    own = lengths[(corners[:, :, 1].min(axis=1) / 2).astype(int)]
    assert pieces.area[first] == pytest.approx(own) and pieces.rim[first] == pytest.approx(2 * own + 2)


def hills(side, cell, height, skirt=0):
    ticks = np.arange(-side / 2, side / 2 + cell / 2, cell)

    def at(x, y):
        return x, y, height * (2 + np.sin(x / side * 9) + np.cos(y / side * 7))

    steps = list(pairwise(ticks))
    faces = [quad(at(a, c), at(b, c), at(b, d), at(a, d)) for a, b in steps for c, d in steps]
    faces += [
        quad((a, ticks[0], -skirt), (b, ticks[0], -skirt), at(b, ticks[0]), at(a, ticks[0])) for a, b in steps if skirt
    ]
    return np.concatenate(faces), at


OPEN_SETS = {
    "kerb": [block(-10, -10, 10, 10, 0, -0.2), block(2, -10, 10, 10, 0.15)],
    "slab": [block(-10, -10, 10, 10, 0, -0.1)],
    "steps": [floor(), *(block(0.3 * n, -1.5, 3, 1.5, 0.17 * (n + 1), 0.17 * n) for n in range(4))],
}


@pytest.mark.parametrize(("scale", "unit"), [(100, "cm"), (1000, "mm")])
@pytest.mark.parametrize("name", OPEN_SETS)
def test_a_set_with_no_walls_in_the_wrong_unit(name, scale, unit):
    assert not set_warnings(soup_of(*OPEN_SETS[name]), 1, [])
    (doubt,) = set_warnings(soup_of(*(part * scale for part in OPEN_SETS[name])), 1, [])
    assert f"`scene_unit: {unit}`" in doubt


def test_bare_hills_in_centimetres_are_told_by_their_places():
    land, at = hills(40, 1, 1)
    places = [spot(*at(-8, 3)), spot(*at(9, -5))]
    assert not set_warnings(soup_of(land), 1, places)
    assert ["`scene_unit: cm`" in doubt for doubt in set_warnings(soup_of(100 * land), 1, places)] == [True]


def test_large_sets_in_metres_raise_no_alarm():
    land, at = hills(2000, 50, 15, skirt=20)
    town = [block(90 * n, 0, 90 * n + 60, 80, 20 + 5 * n) for n in range(6)]
    for parts in (
        [land],
        [floor(-5e3, -5e3, 5e3, 5e3)],
        [block(-1e3, -1e3, 1e3, 1e3, 0, -2)],
        [block(-1e3, -1e3, 1e3, 1e3, 0, -20), *town],
    ):
        for places in ([spot(-8, 3), spot(9, -5)], [spot(*at(-8, 3)), spot(*at(9, -5))]):
            assert not set_warnings(soup_of(*parts), 1, places)


@pytest.mark.parametrize("level", ["nav_test", "dungeon", "undulating"])
def test_real_levels_raise_no_alarm_even_enlarged(level, data):
    corners = load_obj(data / "scenes" / f"{level}.obj")
    assert not any(set_warnings(soup_of(scale * corners), 1, []) for scale in (1, 3))
