"""The set of the steering demos: a rolling meadow with a trail through a copse, and traffic that may cross it."""

import itertools
import math
import random

import bpy
import numpy as np
from mathutils import Euler, Vector

from vh_addon.base.arrays import Floats
from vh_addon.blender.stored.actions import key_channels

from .lighting import add_camera_and_light
from .shapes import Model, material

HALF_WIDTH, HALF_DEPTH, BASE = 22, 16, -2.4
FRAMES, FPS = range(1, 481), 24
TRAIL_WIDTH, BANDS = 2.2, 14  # rows of faces on each side of the trail
CART_LANES, BOULDER_LANE = (-6.0, 6.0), 0.0
WHEEL, WHEELBASE, GAUGE, BOULDER = 0.45, 1.5, 1.5, 0.95

GRASS = ("86AD5C", "8BB160", "90B564", "96B968", "9CBD6D", "A3C172")
TRAIL, EARTH, BARK, WOOD, IRON = "CDAE80", "8A6A4D", "7A5A44", "A9714B", "3B4A4F"
LEAVES, AUTUMN, NEEDLES = ("6B9852", "5E8C4B", "7FA65A"), ("E0A64A", "D68F3E", "E8BA5E"), ("3F7050", "4A7D57", "568A5E")
ROCK = ("A5A39B", "94948F", "B3B0A6")


def height(x: float, y: float) -> float:
    return (
        0.6 * math.sin(0.2 * x + 0.5) * math.cos(0.21 * y - 0.4)
        + 0.33 * math.sin(0.17 * x - 0.25 * y + 2.2)
        + 0.09 * math.sin(0.43 * x + 0.3 * y)
    )


def trail_y(x: float) -> float:
    return 3.2 * math.sin(0.24 * x) * math.cos(0.055 * x)


def build_hills(scene: bpy.types.Scene, traffic: bool = False) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    scene.frame_start, scene.frame_end, scene.render.fps = FRAMES[0], FRAMES[-1], FPS
    _terrain(random.Random(2))
    _trail_path(scene)
    _copse(random.Random(5), traffic)
    if traffic:
        _cart("Red cart", "B9544A", CART_LANES[0], speed=2.4, middle=190)
        _cart("Blue cart", "3F5F86", CART_LANES[1], speed=-2.6, middle=300)
        _boulder(speed=-3.2, middle=245)
    add_camera_and_light(scene, (3, -37, 25), (0, -2.5, 0), sun=(52, 72))


def _terrain(dice: random.Random) -> None:
    """Rows of faces follow the trail, so that it has clean edges."""
    model, points, rows = Model("Terrain"), [], 2 * BANDS + 3
    for column in range(-HALF_WIDTH, HALF_WIDTH + 1):
        middle, half = trail_y(column), TRAIL_WIDTH / 2 + dice.uniform(-0.1, 0.1)
        south, north = (
            np.linspace(-HALF_DEPTH, middle - half, BANDS + 1),
            np.linspace(middle + half, HALF_DEPTH, BANDS + 1),
        )
        for row, y in enumerate([*south, middle, *north]):
            is_free = abs(column) < HALF_WIDTH and 1 < abs(row - BANDS - 1) <= BANDS
            x, y = column + is_free * dice.uniform(-0.25, 0.25), y + is_free * dice.uniform(-0.2, 0.2)
            points.append((round(x, 2), round(y, 2), round(height(x, y), 3)))
    for column, row in itertools.product(range(2 * HALF_WIDTH), range(rows - 1)):
        a, b, c, d = (points[column * rows + row + step] for step in (0, rows, rows + 1, 1))
        for corners in ((a, b, c), (a, c, d)) if dice.random() < 0.5 else ((a, b, d), (b, c, d)):
            shade = round(2.5 + 2.4 * corners[0][2] + dice.uniform(-0.7, 0.7))
            model.add(TRAIL if row in (BANDS, BANDS + 1) else GRASS[min(max(shade, 0), len(GRASS) - 1)], corners)
    rim = [*points[::rows], *points[1 - rows :], *points[-1 - rows :: -rows], *points[rows - 2 :: -1]]
    for first, second in itertools.pairwise(rim):
        model.add(EARTH, [second, first, (*first[:2], BASE), (*second[:2], BASE)])
    model.weld()
    model.place()
    material(TRAIL).name = "Trail"


def _trail_path(scene: bpy.types.Scene) -> None:
    curve = bpy.data.curves.new("Trail Path", "CURVE")
    curve.dimensions, stops = "3D", range(-20, 21, 2)
    points = curve.splines.new("BEZIER").bezier_points
    points.add(len(stops) - 1)
    for point, x in zip(points, stops):
        point.co = x, trail_y(x), height(x, trail_y(x))
        point.handle_left_type = point.handle_right_type = "AUTO"
    scene.collection.objects.link(bpy.data.objects.new("Trail Path", curve))


def _copse(dice: random.Random, traffic: bool) -> None:
    kinds = [_pine(), _tree("Oak", LEAVES, dice), _rock("Rock", 0.8, dice), _tree("Maple", AUTUMN, dice)]
    kinds.append(_rock("Stone", 0.55, dice))
    spots: list[tuple[float, float]] = []
    for attempt in range(600):
        x, y = dice.uniform(-1, 1) * (7.5 if attempt < 500 else 12), dice.uniform(-14.5, 14.5)
        if abs(y - trail_y(x)) > 2.5 and all(math.dist((x, y), spot) > (3.3 if abs(x) < 7.5 else 6) for spot in spots):
            spots.append((x, y))
    if traffic:
        spots = [
            (-10.5, 11),
            (10.5, 8),
            (-3, 6),
            (3, 12.5),
            (-3, -8),
            (-11, -9),
            (3, -5),
            (10, -11),
            (-3, 13),
            (11, 13),
        ]
    for number, kind in enumerate(kinds):
        kind.place(*((x, y, height(x, y), dice.uniform(0, 360)) for x, y in spots[number :: len(kinds)]))


def _pine() -> Model:
    model = Model("Pine")
    model.lathe(BARK, [(0.24, -0.3), (0.15, 2.4)], 6)
    for tier, colour in enumerate(NEEDLES):
        model.lathe(colour, [(1.15 - 0.27 * tier, 2.25 + 0.75 * tier), (0.02, 3.7 + 0.6 * tier)], 7)
    return model


def _tree(name: str, leaves: tuple[str, ...], dice: random.Random) -> Model:
    model = Model(name)
    model.lathe(BARK, [(0.34, -0.3), (0.2, 0.5), (0.14, 3)], 6)
    model.blob(leaves[0], (0, 0, 3.5), 1.0)
    for clump in range(5):
        at = 0.7 * math.cos(clump * 2.4), 0.7 * math.sin(clump * 2.4), 3 + 0.2 * clump
        model.blob(leaves[clump % 3], at, dice.uniform(0.55, 0.75), 1)
    return model


def _rock(name: str, radius: float, dice: random.Random) -> Model:
    """Steep and peaked, so that nobody walks up it."""
    model, reaches = Model(name), [radius * dice.uniform(0.8, 1.15) for _ in range(7)]
    rings = [
        [
            (r * share * math.cos(math.tau * n / 7), r * share * math.sin(math.tau * n / 7), z + dice.uniform(0, 0.12))
            for n, r in enumerate(reaches)
        ]
        for share, z in ((0.9, -0.35), (1, 0.3), (0.75, 0.45 + 0.5 * radius), (0.3, 0.5 + 0.8 * radius))
    ]
    model.loft(ROCK[0], rings)
    return model


def _journey(speed: float, middle: int) -> Floats:
    """The y on each frame of something that waits at one edge, crosses, and stops at the other."""
    reach, easing = HALF_DEPTH - 2, FPS // 2
    frames = np.arange(FRAMES.start - easing, FRAMES.stop + easing)
    steady = np.clip((frames - middle) * speed / FPS, -reach, reach)
    return np.convolve(steady, np.full(2 * easing + 1, 1 / (2 * easing + 1)), "valid")


def _cart(name: str, colour: str, x: float, speed: float, middle: int) -> None:
    """It runs along its own X."""
    model = Model(name)
    model.box(WOOD, (-1.25, 1.25), (-0.62, 0.62), (0.5, 0.62))
    for side in (-1, 1):
        model.box(colour, (-1.25, 1.25), (0.6 * side - 0.04, 0.6 * side + 0.04), (0.62, 1.1))
        model.box(colour, (1.22 * side - 0.04, 1.22 * side + 0.04), (-0.56, 0.56), (0.62, 1.1))
    for bale in (-0.72, 0, 0.72):
        model.box("E3C566", (bale - 0.33, bale + 0.33), (-0.5, 0.5), (0.62, 1.35 if bale else 1.6))
    (cart,) = model.place()
    ys, way = _journey(speed, middle), math.copysign(1, speed)
    corners = list(itertools.product((WHEELBASE / 2, -WHEELBASE / 2), (GAUGE / 2, -GAUGE / 2)))
    under = np.array([[height(x - way * left, y + way * ahead) for ahead, left in corners] for y in ys])
    roll = np.arctan(under @ (1, -1, 1, -1) / (2 * GAUGE))
    pitch = np.arctan(under @ (-1, -1, 1, 1) / (2 * WHEELBASE))
    _key(cart, location=(x, ys, under.mean(axis=1)), rotation_euler=(roll, pitch, way * math.pi / 2))
    for wheel in _wheel(f"{name} wheel").place(*((ahead, left, WHEEL, 0) for ahead, left in corners)):
        wheel.parent = cart
        _key(wheel, rotation_euler=(0, np.abs(ys - ys[0]) / WHEEL, 0))


def _wheel(name: str) -> Model:
    model = Model(name)
    rim = [(WHEEL * math.cos(math.tau * n / 12), WHEEL * math.sin(math.tau * n / 12)) for n in range(12)]
    model.prism(IRON, rim, (-0.05, 0.05))
    model.prism(BARK, [(0.85 * x, 0.85 * z) for x, z in rim], (-0.06, 0.06))
    model.box("D9B98A", (-0.37, 0.37), (-0.07, 0.07), (-0.04, 0.04))
    model.box("D9B98A", (-0.04, 0.04), (-0.075, 0.075), (-0.37, 0.37))
    return model


def _boulder(speed: float, middle: int) -> None:
    model = Model("Boulder")
    model.blob(ROCK[1], (0, 0, 0), BOULDER)
    for lump in range(7):
        at = Vector((0.52, 0, 0))
        at.rotate(Euler((0, lump * 0.9, lump * 2.4)))
        model.blob(ROCK[lump % 2 * 2], at, 0.5, 1)
    (boulder,) = model.place()
    ys = _journey(speed, middle)
    heights = np.array([height(BOULDER_LANE, y) for y in ys]) + 0.96 * BOULDER
    _key(boulder, location=(BOULDER_LANE, ys, heights), rotation_euler=(-ys / BOULDER, 0, 0))


def _key(obj: bpy.types.Object, **properties: tuple[Floats | float, ...]) -> None:
    channels = {
        (path, axis): np.broadcast_to(values, len(FRAMES)).round(4)
        for path, axes in properties.items()
        for axis, values in enumerate(axes)
    }
    key_channels(obj, channels, None, FRAMES).name = obj.name
