"""Grass and other thin scatter is walked through, and what only resembles it is not."""

import bpy
import numpy as np
import pytest

from tests.support.blender.dressing import (
    add_instance,
    add_plane,
    add_shape,
    crossed_cards,
    cut_out,
    flower,
    leaf,
    moved,
    panel,
    rod,
    row,
    scatter_by_nodes,
    scatter_by_particles,
    simulate,
    strewn,
    triangles_by_name,
    tuft,
    unlinked,
    wearing,
    wheat,
)
from tests.support.blender.staging import add_box, add_faces, key, read
from tests.support.little_rig import add_object
from vh_addon.base.errors import InputError
from vh_addon.blender.scene.materials import solids
from vh_addon.shot.things import Thing

pytestmark = pytest.mark.usefixtures("scene")


def lawn_of(shape, density=30, at=(0, 0, 0), size=(3, 8), **options):
    return scatter_by_nodes(add_plane("Patch", size, at), unlinked(add_shape("Thing", shape)), density, **options)


def narrow_floor():
    """So that there is no way round a patch."""
    bpy.data.objects["Floor"].scale = 0.4, 4 / 15, 1


def assert_walk_straight(paths, report, height=0.0):
    assert report["arrived"] == 3 and not report["problems"]
    assert np.abs(paths[..., 1]).max() < 1.5 and np.abs(paths[..., 2] - height).max() < 0.005


def test_a_meadow_is_walked_through_and_named(tmp_path, capsys):
    narrow_floor()
    lawn_of(tuft(), 60)
    paths, report, said = simulate(tmp_path, capsys)
    assert_walk_straight(paths, report)
    assert "thin plants of 'Patch'" in said and "`fixed: true`" in said


@pytest.mark.parametrize("kind", ["obj", "glb"])
def test_one_merged_mesh_of_ground_and_grass(kind, tmp_path, capsys):
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    ground = [np.array([(-6, -4, 0), (6, -4, 0), (6, 4, 0), (-6, 4, 0)])]
    add_shape("Scan", ground + strewn(tuft(0.7, 0.02), 15) + strewn(flower(), 3, seed=1))
    assert_walk_straight(*simulate(tmp_path, capsys, f"set.{kind}")[:2])


def spike(radius, height):
    foot = rod(radius, height, 3)[0]
    return [foot, *(np.array([foot[n - 1], foot[n], (0, 0, height)]) for n in range(3))]


def arching(height=0.7):
    """A blade of several faces, whose tip droops."""
    turns = np.linspace(0, 2, 6)
    spine = np.column_stack([0 * turns, 0.3 * (1 - np.cos(turns)), height * np.sin(turns)])
    sides = np.outer(np.linspace(0.01, 0.002, 6), (1, 0, 0))
    left, right = spine - sides, spine + sides
    return [np.array([left[n], right[n], right[n + 1], left[n + 1]]) for n in range(5)]


PLANTS = {
    "arching blades": (arching(), 40, {}),
    "doubled blades": (tuft() + [face[::-1] for face in tuft()], 10, {}),
    "solid blades": (spike(0.02, 0.5), 40, {"tilt": 0.2}),
    "low-poly blades": (spike(0.06, 0.5), 17, {}),
    "stubby low-poly blades": (spike(0.06, 0.3), 30, {"tilt": 0.3}),
    "tall low-poly blades": (spike(0.05, 0.95), 15, {"vary": 0}),
    "low-poly clumps": ([f for n in range(3) for f in moved(spike(0.05, 0.4), turn=2 * n, tilt=0.3)], 1, {}),
    "tall stalks": (rod(0.005, 1.4), 30, {"tilt": 0.1}),
    "poppies": (rod(0.005, 0.5) + moved(rod(0.05, 0.05, 8), (0, 0, 0.5)), 10, {"tilt": 0.1}),
    "grass": (tuft(), 20, {}),
    "lone tufts": (tuft(), 0.5, {}),
    "short grass": (tuft(0.12), 20, {}),
    "broad blades": (tuft(0.9, 0.08, 4), 10, {}),
    "reeds": (tuft(2, 0.02, 4), 10, {}),
    "square-tipped blades": (panel(0.012, 0.5), 100, {"tilt": 0.3}),
    "flowers": (flower(), 20, {"tilt": 0.1}),
    "few flowers": (flower(), 2, {"vary": 0}),
    "wheat": (wheat(), 30, {"vary": 0}),
    "thin wheat": (wheat(), 6, {"tilt": 0.1}),
    "plain cards": (crossed_cards(), 8, {}),
    "fallen leaves": (leaf(), 30, {"height": 0.05, "tilt": 0.5}),
    "flat leaves": (leaf(), 30, {"height": 0.02}),
}


@pytest.mark.parametrize("name", PLANTS)
def test_plants_leave_only_the_floor(name):
    before = read().digest
    shape, density, options = PLANTS[name]
    add_shape("Merged", strewn(shape, density, **options))
    lawn_of(shape, density, at=(6, 0, 0))
    soup = read()
    assert triangles_by_name(soup) == {"Floor": 2} and soup.digest == before


@pytest.mark.parametrize(
    ("shape", "density"), [(crossed_cards(), 0.5), (crossed_cards(), 10), (crossed_cards(1.1), 2), (panel(1.5, 0.5), 4)]
)
def test_alpha_cards(shape, density):
    wearing(add_shape("Merged", strewn(shape, density)), cut_out())
    assert triangles_by_name(read()) == {"Floor": 2}


def by_particles():
    scatter_by_particles(bpy.data.objects["Floor"], unlinked(add_shape("Thing", tuft())), 2000)


def by_collections():
    kit = add_shape("Thing", tuft())
    for number in range(30):
        add_instance("Clump", kit, at=(0.3 * (number % 5), 0.4 * (number // 5), 0))


def by_objects():
    mesh = unlinked(add_shape("Thing", flower())).data
    for at in np.random.default_rng(0).uniform(0, (2, 2, 0), (60, 3)):
        add_object("Copy", mesh).location = at


def as_hair():
    settings = bpy.data.objects["Floor"].modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.hair_length = "HAIR", 0.5


@pytest.mark.parametrize(
    "sow", [by_particles, by_collections, by_objects, as_hair, lambda: lawn_of(tuft(), realise=True)]
)
def test_however_it_is_scattered(sow):
    sow()
    assert triangles_by_name(read()) == {"Floor": 2}


def chair():
    legs = [face for x in (-0.2, 0.2) for y in (-0.2, 0.2) for face in moved(rod(0.005, 0.45), (x, y, 0))]
    return legs + moved(rod(0.32, 0.03), (0, 0, 0.45))


def pen(bar, spacing):
    return [
        face for n in range(4) for face in moved(moved(row(bar, spacing, 3), (1.5, 0, 0)), turn=n * np.pi / 2 + 0.3)
    ]


def ring(bar, radius=2.5, count=130):
    return [face for n in range(count) for face in moved(moved(bar, (radius, 0, 0)), turn=2 * np.pi * n / count)]


def rows(bar, count, gap=0.15, spacing=0.12):
    return [face for n in range(count) for face in moved(row(bar, spacing, 4), (gap * n, 0, 0))]


BARRIERS = {
    "three rows of bars": rows(rod(0.011, 2.2), 3),
    "two rows of thin bars": rows(rod(0.004, 1.1), 2, 0.3),
    "rows of flat bars": rows(panel(0.04, 1.8), 3),
    "rows of bars with finials": rows(rod(0.01, 1.8) + moved(spike(0.03, 0.12), (0, 0, 1.8)), 3),
    "a grid of bars": rows(rod(0.01, 1.2), 12, 0.2, 0.2),
    "a band of uneven bars": strewn(rod(0.01, 2), 50, (0.4, 6)),
    "rows of stakes": rows(spike(0.03, 1.6), 3),
    "a row of spikes": row(spike(0.06, 0.6), 0.15),
    "traffic cones": strewn(spike(0.17, 0.7), 4),
    "bars": row(rod(0.008, 1.1, 6), 0.12),
    "bars round a pen": pen(rod(0.006, 1.1), 0.11),
    "bars in a ring": ring(rod(0.008, 1.1)),
    "flat pickets": row(panel(0.06, 1), 0.12),
    "stakes": row(rod(0.01, 1), 0.45),
    "palisade": row(spike(0.03, 1.2), 0.1),
    "bollards": strewn(rod(0.06, 0.9, 8), 2),
    "posts": strewn(rod(0.02, 1.2, 6), 5),
    "trunks": strewn(rod(0.05, 4, 6), 3),
    "rocks": strewn(rod(0.3, 0.5, 5), 2, tilt=0.5),
    "panels": row(panel(0.9, 1.2), 1),
    "chairs": strewn(chair(), 1.5, vary=0),
    "bricks": [face for n in range(8) for face in moved(row(rod(0.07, 0.06), 0.11, 3), (0, 0, 0.065 * n))],
}


@pytest.mark.parametrize("in_grass", [False, True])
@pytest.mark.parametrize("name", BARRIERS)
def test_what_is_built_stays_whole(name, in_grass):
    add_shape("Merged", BARRIERS[name])
    if in_grass:
        lawn_of(tuft(0.3), 10, size=(6, 9))
    assert triangles_by_name(read()) == {"Floor": 2, "Merged": sum(len(face) - 2 for face in BARRIERS[name])}


def test_a_fence_of_cut_out_panels_stays():
    wearing(add_shape("Merged", pen(panel(0.7, 0.75), 0.75)), cut_out())
    assert triangles_by_name(read())["Merged"] >= 2 * 12  # but for the panels that cross at the corners


def test_a_row_of_tall_crossed_cards_is_a_hedge():
    wearing(add_shape("Merged", row(crossed_cards(1.2), 0.4)), cut_out())
    assert triangles_by_name(read())["Merged"] == 21 * 4


def test_a_tiled_floor_stays():
    lawn_of(tuft(), 10)
    tile = [np.array([(0, 0, 0), (0.19, 0, 0), (0.19, 0.19, 0), (0, 0.19, 0)])]
    add_shape("Mosaic", [face for x in range(12) for y in range(12) for face in moved(tile, (x / 5, y / 5, 0.05))])
    assert triangles_by_name(read())["Mosaic"] == 288


@pytest.mark.parametrize("barrier", ["hedge", "bars"])
def test_people_go_round_a_barrier_in_a_meadow(barrier, tmp_path, capsys):
    narrow_floor()
    shape = row(rod(0.008, 1.1), 0.12, 5) if barrier == "bars" else strewn(leaf(), 900, (0.6, 5), height=0.9, tilt=3)
    add_shape("Merged", shape + strewn(tuft(), 15, seed=1))
    paths, report, _ = simulate(tmp_path, capsys)
    assert report["arrived"] == 3 and np.abs(paths[np.abs(paths[..., 0]) < 0.2, 1]).min() > 2.5


def test_a_lawn_that_is_only_its_blades_is_still_ground(tmp_path, capsys):
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    lawn = lawn_of(tuft(), 10, (0, 0, 1), (12, 6))
    assert_walk_straight(*simulate(tmp_path, capsys, spawn=(-4, 0, 1, 1), goal=(4, 0, 1, 1))[:2], height=1)
    lawn = bpy.data.objects["Patch"]
    assert lawn.modifiers[0].show_viewport


@pytest.mark.parametrize("unit", [1, 0.01])
def test_grass_on_a_hill_in_any_unit(scene, unit):
    x, y = np.meshgrid(np.arange(-4, 4.1, 0.5), np.arange(-4, 4.1, 0.5))
    faces = [(n, n + 1, n + 18, n + 17) for n in range(16 * 17) if n % 17 < 16]
    hill = add_faces("Hill", np.column_stack([x.flat, y.flat, (2 + np.sin(x / 2) + 0.3 * y).flat]).tolist(), faces)
    scatter_by_nodes(hill, unlinked(add_shape("Thing", tuft() + flower())), 10, keep=True)
    hill.scale = scene.objects["Floor"].scale = (1 / unit,) * 3
    scene.unit_settings.scale_length = unit
    assert triangles_by_name(read()) == {"Floor": 2, "Hill": 512}


def test_a_hedge_of_instanced_leaves_stays():
    leaves = unlinked(add_shape("Thing", strewn(leaf(), 150, (0.2, 0.2), tilt=3, height=0.1)))
    scatter_by_nodes(add_box("Thicket", (0.6, 4, 1)), leaves, 30)
    soup = read()
    assert (soup.corners[..., 2].min(axis=1) > 0.4).sum() > 0.5 * 30 * (2 * 2.4 + 9.2) * 12


def test_heavy_grass_does_not_count_against_the_limit(monkeypatch):
    monkeypatch.setattr(solids, "MOST_TRIANGLES", 1000)
    lawn_of(tuft())
    assert triangles_by_name(read()) == {"Floor": 2}
    with pytest.raises(InputError, match=r"'Patch' takes the set past .* `leave_out`"):
        read(things=(Thing("patch", "Patch", fixed=True),))


def test_a_few_pieces_stand_for_a_vast_field():
    lawn_of(strewn(flower(), 40, (2, 2)), 1, size=(28, 28))
    assert triangles_by_name(read()) == {"Floor": 2}


def test_a_name_tips_the_balance_but_does_not_decide():
    add_shape("Low hedge", strewn(tuft(0.6), 30, (0.5, 2)))
    add_box("Grass", (2, 2, 0.8), (5, 0, 0))
    add_shape("Tulip", moved(flower(), (-5, 0, 0)))
    assert set(triangles_by_name(read())) == {"Floor", "Low hedge", "Grass"}


def test_a_label_on_plants_holds_for_the_floor_under_them(tmp_path, capsys):
    narrow_floor()
    lawn_of(flower(), size=(2, 4))
    paths, report, _ = simulate(tmp_path, capsys, ground={"bed": {"object": "Patch", "cost": "never"}})
    assert report["arrived"] == 3 and np.abs(paths[np.abs(paths[..., 0]) < 0.8, 1]).min() > 1.9


def test_wheat_in_the_wind_is_no_moving_obstacle():
    field = add_shape("Field", [np.array([(-2, -5, 0), (2, -5, 0), (2, 5, 0), (-2, 5, 0)]), *strewn(wheat(), 8)])
    field.shape_key_add()
    gust = field.shape_key_add()
    for point in gust.data:
        point.co.z *= 0.5
    key(gust, "value", {1: 0, 20: 1})
    soup = read()
    assert not soup.scenery.tracks and triangles_by_name(soup) == {"Floor": 2, "Field": 2}


def test_falling_leaves_are_no_obstacle():
    settings = scatter_by_particles(
        add_plane("Boughs", (4, 4), (0, 0, 5)), unlinked(add_shape("Thing", leaf())), 300, "EMITTER"
    )
    settings.frame_start, settings.frame_end = -20, 40
    soup = read()
    assert not soup.scenery.tracks and set(triangles_by_name(soup)) == {"Floor", "Boughs"}
