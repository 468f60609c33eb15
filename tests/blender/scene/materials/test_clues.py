"""Water, mist and shells of grass that are known only by their names, their looks and where they lie, together."""

import bpy
import numpy as np
import pytest

from tests.blender.scene.materials.test_air_and_water import assert_take_the_bridge
from tests.support.blender.dressing import (
    add_plane,
    add_river,
    add_shape,
    cut_out,
    material,
    moved,
    node,
    picture,
    principled,
    rod,
    simulate,
    triangles_by_name,
    wearing,
)
from tests.support.blender.staging import add_box, add_faces, read
from vh_addon.shot.things import Thing

pytestmark = pytest.mark.usefixtures("scene")

BLUE, TEAL = (0.1, 0.3, 0.8, 1), (0.02, 0.3, 0.25, 1)
CLEAR, GLOSS = {"Transmission_Weight": 1, "Roughness": 0}, {"Roughness": 0.05}


def verdict(name, **more):
    """What it was taken for. A solid that a warning names is doubtful."""
    soup = read(**more)
    is_named = any(f"'{name}'" in warning for warning in soup.scenery.warnings)
    if name in triangles_by_name(soup):
        return "doubtful" if is_named else "solid"
    return "water" if name in [each.name for each in soup.waters] else "air"


def rippled():
    def surface(tree):
        bump = node(tree, "Bump", Height=node(tree, "TexNoise"))
        return node(tree, "BsdfPrincipled", Base_Color=(0.05, 0.04, 0.02, 1), Normal=bump, **GLOSS)

    return material("Look", surface)


def noisy(kind="TexNoise", name="Look"):
    return material(name, lambda tree: node(tree, "BsdfPrincipled", Alpha=node(tree, kind)))


def glowing(alpha, strength, name="Look"):
    return principled(name, Alpha=alpha, Emission_Color=(1, 1, 1, 1), Emission_Strength=strength)


def add_terrain(name, height):
    x, y = np.meshgrid(np.arange(-10, 10.1), np.arange(-10, 10.1))
    faces = [(n, n + 1, n + 22, n + 21) for n in range(20 * 21) if n % 21 < 20]
    return add_faces(name, np.column_stack([x.flat, y.flat, height(x, y).flat]).tolist(), faces)


IN_A_CHANNEL = [
    ("Water_North", lambda: principled(**CLEAR), "water"),
    ("Plaza_Fountain_Water", lambda: principled("M_Plaza_Water", **CLEAR), "water"),
    ("Hotel pool water", principled, "water"),
    ("Pool", lambda: principled("Pool", **CLEAR), "water"),
    ("Swimming Pool", lambda: principled("Glass", **CLEAR), "water"),
    ("RiverFlow", lambda: None, "water"),
    ("River Thames", principled, "water"),
    ("Thames", lambda: principled("River"), "water"),
    ("Water_Plaza", principled, "water"),
    ("WaterTile", principled, "water"),
    ("Water under the bridge", principled, "water"),
    ("Harbour", principled, "water"),
    ("Ground", lambda: principled("Water"), "water"),
    ("Plane", lambda: principled("Water_Caustics", **CLEAR), "water"),
    ("Plane", lambda: principled("Water Muddy"), "water"),
    ("Plane", lambda: principled("Ocean Foam"), "water"),
    ("Plane", lambda: principled("T_Water_Albedo_4K"), "water"),
    ("Plane", lambda: principled(Base_Color=BLUE, **CLEAR), "water"),
    ("Plane", lambda: principled(**CLEAR), "water"),
    ("Plane", lambda: principled(Base_Color=BLUE), "water"),
    ("Plane", lambda: principled(Base_Color=TEAL, Alpha=0.3), "water"),
    ("Plane", lambda: material("Look", lambda tree: node(tree, "BsdfGlass")), "water"),
    ("Plane", rippled, "water"),
    ("Plane", lambda: principled(**GLOSS), "doubtful"),
    ("Plane", lambda: principled("Glass", **CLEAR), "doubtful"),
    ("Plane", principled, "solid"),
    ("Glass floor", lambda: principled(Base_Color=BLUE, **CLEAR), "solid"),
    ("Ocean Drive", principled, "solid"),
    ("Pool cover", lambda: principled(Base_Color=BLUE), "solid"),
    ("Plane", lambda: principled("Pool tiles", Base_Color=BLUE, **GLOSS), "solid"),
    ("Pond", lambda: principled("Ice", Base_Color=BLUE, **CLEAR), "solid"),
    ("Bridge over water", principled, "solid"),
    ("Grating", cut_out, "solid"),
]


@pytest.mark.parametrize(("name", "look", "expected"), IN_A_CHANNEL)
def test_a_sheet_between_banks(name, look, expected):
    add_river(1)
    wearing(add_plane(name, (3, 10), (0, 0, -0.1)), look())
    assert verdict(name) == expected
    assert verdict(name, things=(Thing("it", name, fixed=True),)) == "solid"


@pytest.mark.parametrize("scene_file", ["set.blend", "set.glb", "set.obj"])
def test_people_take_the_bridge_over_unnamed_water(scene_file, tmp_path, capsys):
    add_river(1)
    wearing(add_plane("Plane", (13, 10), (0, 0, -0.1)), principled(Base_Color=BLUE, **CLEAR))
    paths, report, said = simulate(tmp_path, capsys, scene_file)
    assert_take_the_bridge(paths, report)
    assert "People keep out of 'Plane'" in said


def test_water_as_tiles_as_a_block_and_with_no_bed():
    add_river(0)
    look = principled(Base_Color=BLUE, **GLOSS)
    tiles = [wearing(add_plane("Plane", (1, 1), (x, y, -0.2)), look) for x in (-1, 0, 1) for y in range(-4, 0)]
    wearing(add_box("Cube", (3, 2, 1), (0, 1, -1.3)), principled(**CLEAR))
    assert {each.name for each in read().waters} == {"Cube", *(tile.name for tile in tiles)}


def test_a_vast_sheet_that_shows_in_a_valley():
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    add_terrain("Land", lambda x, y: np.minimum(0.15 * np.abs(x - np.sin(y / 3)) - 0.6, 0))
    wearing(add_plane("Plane", (2000, 2000), (0, 0, -0.2)), principled(Base_Color=BLUE, **GLOSS))
    assert verdict("Plane") == "water"


def test_water_that_is_one_material_of_a_merged_set():
    add_river(1)
    faces = [np.array([(-1.5, -5, z), (1.5, -5, z), (1.5, 5, z), (-1.5, 5, z)]) for z in (-0.9, -0.1)]
    merged = wearing(add_shape("Level", faces), principled(), principled(Base_Color=BLUE, **CLEAR))
    merged.data.polygons[1].material_index = 1
    soup = read()
    assert triangles_by_name(soup)["Level"] == 2 and soup.waters[0].corners[..., 2] == pytest.approx(-0.1)


def test_a_glass_floor_that_is_flush_stays():
    add_river(2)
    wearing(add_box("Cube", (3, 3, 0.05), (0, -3, -0.05)), principled(Base_Color=BLUE, **CLEAR))
    wearing(add_plane("Plane", (3, 3), (0, 0.2, 0)), principled(**CLEAR))
    wearing(add_plane("Span", (3.4, 3), (0, 7, 0)), principled(Alpha=0.15))
    assert [verdict(name) for name in ("Cube", "Plane", "Span")] == ["solid", "doubtful", "solid"]


def test_a_blue_polished_floor_that_people_start_on_stays():
    wearing(add_plane("Plane", (14, 14), (0, 0, 0.5)), principled(Base_Color=BLUE, **GLOSS))
    add_shape("Parapet", [face for n in range(4) for face in moved(moved(rod(10, 1), (14, 0, 0)), turn=n * np.pi / 2)])
    assert verdict("Plane") == "solid"


@pytest.mark.parametrize(
    ("name", "size", "look", "expected"),
    [
        ("Rug", (4, 30, 0), lambda: principled("Ocean"), "solid"),
        ("Carpet", (4, 30, 0), lambda: principled("Lagoon", Base_Color=BLUE), "solid"),
        ("Runner", (4, 30, 0), lambda: principled("Ocean", Base_Color=BLUE), "doubtful"),
        ("Plane", (4, 30, 0), lambda: principled(Base_Color=BLUE, **GLOSS), "solid"),
        ("Plane", (4, 30, 0), lambda: principled("Ocean blue", Base_Color=BLUE), "solid"),
        ("Plane", (4, 30, 0), lambda: principled("River"), "water"),
        ("River_South", (4, 30, 0), principled, "water"),
        ("Sofa", (1, 3, 0.4), lambda: principled("Ocean", Base_Color=BLUE), "solid"),
        ("Stage", (4, 4, 0.3), lambda: principled("Sea", Base_Color=BLUE, **GLOSS), "solid"),
        ("Pool table", (1.5, 2.8, 0.8), lambda: principled(Base_Color=TEAL), "solid"),
        ("Water tower", (4, 4, 9), lambda: principled(Base_Color=BLUE, **GLOSS), "solid"),
        ("Water tank", (2, 2, 2), lambda: principled(Base_Color=BLUE, **GLOSS), "solid"),
        ("Water cooler", (1.5, 1.5, 2), lambda: principled(Base_Color=BLUE, **CLEAR), "solid"),
        ("Fountain", (3, 3, 0.6), lambda: principled(**GLOSS), "solid"),
        ("Cube", (3, 3, 2), lambda: principled(Base_Color=BLUE, **CLEAR), "solid"),
        ("Atmosphere", (40, 40, 9), lambda: principled(Alpha=0.1), "air"),
        ("Cube", (40, 40, 9), lambda: principled(Alpha=0.3), "air"),
        ("Cube", (4, 12, 1), lambda: principled(Alpha=0.1), "air"),
        ("Cube", (6, 6, 1), noisy, "air"),
        ("groundfog", (2, 2, 1), lambda: principled(Alpha=0.5), "air"),
        ("Smoke_Plume", (1, 1, 3), lambda: principled(Alpha=0.3), "air"),
        ("Fog wall", (0.1, 9, 3), lambda: principled(Alpha=0.2), "air"),
        ("Cube", (0.1, 9, 3), lambda: principled("Haze_Far", Alpha=0.3), "air"),
        ("Light beam", (1, 1, 3), lambda: principled(Alpha=0.2), "air"),
        ("Sun shaft", (1, 1, 3), lambda: glowing(0.7, 3), "air"),
        ("Cone", (1, 1, 3), lambda: glowing(0.4, 3), "air"),
        ("Wall", (0.2, 9, 2.5), lambda: glowing(0.6, 0.3, "Frosted panel"), "solid"),
        ("Cube", (0.2, 9, 2.5), lambda: glowing(0.6, 0.3), "solid"),
        ("Cube", (0.2, 9, 2.5), lambda: glowing(0.4, 0.1), "solid"),
        ("Cube", (0.2, 9, 2.5), lambda: glowing(0.7, 5), "solid"),
        ("LED screen", (0.2, 9, 2.5), lambda: glowing(0.3, 5), "solid"),
        ("Steel beam", (0.2, 9, 2.5), lambda: principled(Alpha=0.85), "solid"),
        ("Beam", (0.2, 9, 2.5), lambda: principled(Alpha=0.85), "solid"),
        ("Lift shaft", (2, 2, 9), lambda: principled(Alpha=0.2), "solid"),
        ("Shaft", (2, 2, 9), lambda: principled(**CLEAR), "solid"),
        ("Partition", (0.1, 4, 2), lambda: principled("Smoke", Alpha=0.4), "solid"),
        ("Steam room door", (0.1, 1, 2), lambda: principled(Alpha=0.3), "solid"),
        ("Fog machine", (1, 1, 1), principled, "solid"),
        ("Greenhouse", (4, 8, 2), lambda: principled(Alpha=0.1), "solid"),
        ("Cube", (4, 4, 3), lambda: principled(Alpha=0.1), "solid"),
        ("Cube", (4, 4, 0.3), lambda: principled(Alpha=0.15, **GLOSS), "solid"),
    ],
)
def test_what_is_put_on_the_floor(name, size, look, expected):
    wearing(add_box(name, size) if size[2] else add_plane(name, size[:2], (0, 0, 0.01)), look())
    assert verdict(name) == expected


def soft_picture():
    return material("Look", lambda tree: node(tree, "BsdfPrincipled", Alpha=picture(tree, [0, 0.2, 0.5, 0.9])))


@pytest.mark.parametrize(
    ("name", "look", "heights", "expected"),
    [
        ("Mist_Ground_0", lambda: principled(Alpha=0.15), (0.1, 0.2, 0.3), "air"),
        ("Fog_Bank_0", lambda: principled(Alpha=0.6), (0.3,), "air"),
        ("FogPlane_Ground", noisy, (0.3,), "air"),
        ("Plane", lambda: principled(Alpha=0.15), (0.1, 0.2, 0.3), "air"),
        ("Plane", lambda: principled(Alpha=0.2, Base_Color=(0.5, 0.6, 0.8, 1)), (0.1, 0.3), "air"),
        ("Plane", lambda: principled(Alpha=0.3), (1.2,), "air"),
        ("Plane", noisy, (0.3,), "air"),
        ("Plane", soft_picture, (0.2, 0.7), "air"),
        ("Grass shell", lambda: noisy("TexVoronoi", "Grass"), np.linspace(0.03, 0.3, 10), "air"),
        ("Plane", cut_out, np.linspace(0.01, 0.2, 16), "air"),
        ("Lawn", cut_out, (0.05, 0.1, 0.15), "air"),
        ("Clover", cut_out, (0.15,), "air"),
        ("Plane", cut_out, (0.3,), "solid"),
        ("Plane", lambda: noisy("TexChecker"), (0.3,), "solid"),
        ("Catwalk", noisy, (0.3,), "solid"),
        ("Plane", lambda: principled("Glass", Alpha=0.15), (0.3,), "solid"),
        ("Stage", lambda: principled(Alpha=0.15), (0.3,), "solid"),
        ("Plane", lambda: principled(Alpha=0.15), (3,), "solid"),
        ("Grass", principled, (0.3,), "solid"),
    ],
)
@pytest.mark.parametrize("is_merged", [False, True])
def test_sheets_over_the_floor(name, look, heights, expected, is_merged):
    shared = look()
    faces = [np.array([(-3, -20, z), (3, -20, z), (3, 20, z), (-3, 20, z)]) for z in heights]
    for shape in [faces] if is_merged else [[face] for face in faces]:
        wearing(add_shape(name, shape), shared)
    assert verdict(name) == expected
    assert expected != "air" or triangles_by_name(read()) == {"Floor": 2}


def test_people_walk_on_the_ground_under_sheets_of_mist(tmp_path, capsys):
    look = principled(Alpha=0.15)
    for height in (0.1, 0.2, 0.3):
        wearing(add_plane("Plane", (100, 100), (0, 0, height)), look)
    paths, report, said = simulate(tmp_path, capsys)
    assert report["arrived"] == 3 and not paths[..., 2].any() and "pass through 'Plane'" in said


def test_the_lowest_shell_is_the_ground_where_there_is_no_other():
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    hill = wearing(add_terrain("Hill", lambda x, y: np.sin(x / 3)), noisy("TexVoronoi"))
    shells = hill.modifiers.new("Shells", "ARRAY")
    shells.count, shells.use_relative_offset, shells.use_constant_offset = 8, False, True
    shells.constant_offset_displace = 0, 0, 0.03
    corners = read().corners
    assert len(corners) == 800 and corners[..., 2] == pytest.approx(np.sin(corners[..., 0] / 3), abs=1e-4)


def test_a_label_on_shells_holds_for_the_floor_under_them(tmp_path, capsys):
    look = noisy("TexVoronoi", "Grass")
    for name, size, x in (("Bed", (2, 4), -1.5), ("Lawn", (2, 26), 1.5)):
        for height in (0.1, 0.2, 0.3):
            wearing(add_plane(name, size, (x, 0, height)), look)
    ground = {"grass": {"material": "Grass", "cost": 1.1}, "bed": {"object": "Bed", "cost": "never"}}
    paths, report, _ = simulate(tmp_path, capsys, spawn=(-5, 0, 0, 1), ground=ground)
    assert report["arrived"] == 3 and not paths[..., 2].any()
    assert np.abs(paths[np.abs(paths[..., 0] + 1.5) < 0.8, 1]).min() > 1.9


def test_a_winding_river_in_a_wide_valley():
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    add_terrain("Land", lambda x, y: np.minimum(0.4 * np.abs(x - 3 * np.sin(y / 3)) - 0.7, 0)).scale = 5, 5, 1
    points = [(5 * (3 * np.sin(y / 3) + side), 5 * y, -0.25) for y in range(-10, 11) for side in (-1.5, 1.5)]
    faces = [(n, n + 1, n + 3, n + 2) for n in range(0, 40, 2)]
    wearing(add_faces("Curve", points, faces), principled(Alpha=0.3, **GLOSS))
    assert verdict("Curve") == "water"


def test_a_sheer_room_round_the_people_keeps_its_walls():
    walls = rod(12, 3, 8)
    wearing(add_shape("Cylinder", walls[1:-1]), principled(Alpha=0.15))
    assert verdict("Cylinder") == "solid"


@pytest.mark.parametrize(
    "block",
    [
        lambda: add_box("Thing", (3, 30, 0.6)),
        lambda: [add_box("Thing", (1, 15, 1), (0, side * 7.65, 0)) for side in (-1, 1)],
        lambda: wearing(add_plane("Thing", (3, 30), (0, 0, 0.5)), principled("Water")),
        lambda: add_faces(
            "Thing", [(x, y, 2 * (not x)) for x in (-1, 0, 1) for y in (-15, 15)], [(0, 2, 3, 1), (2, 4, 5, 3)]
        ),
    ],
    ids=["step", "gap", "water", "slope"],
)
def test_no_route_offers_to_leave_out_what_it_names(block, tmp_path, capsys):
    block()
    said = simulate(tmp_path, capsys)[2]
    assert "no route" in said and "'Thing" in said and "`leave_out`" in said
