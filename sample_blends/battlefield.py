"""The battle demo's set: a hillside, the two armies' lines of march, and the arms that they carry."""

import itertools
import math
import random

import bpy

from .lighting import add_camera_and_light
from .plaza import LEAVES, tree
from .shapes import Model

GRASS = ("8BA85A", "86A456", "90AB5E", "82A055")
ARMIES = {"Red": ("B3261E", -1), "Blue": ("1F4FA8", 1)}  # with the side that each comes from
STEEL, GRIP = "C9CED6", "4A3524"
_HALF_WIDTH, _HALF_DEPTH, _SQUARE = 78, 66, 6
_BEND, _MARCH = 140.0, 56.0  # metres: the radius of a line of march, and its length
_APART = 0.6  # from the middle of the field, where each ends
_PLANTER = 0.75  # the plaza's trees stand in one, which this buries


def height_at(x: float, y: float) -> float:
    return round(0.13 * y + 0.03 * x + 0.9 * math.sin(x / 17) * math.cos(y / 21), 3)


def build_battlefield(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    dice, ground = random.Random(8), Model("Hillside")
    for x, y in itertools.product(range(-_HALF_WIDTH, _HALF_WIDTH, _SQUARE), range(-_HALF_DEPTH, _HALF_DEPTH, _SQUARE)):
        corners = [(x + u * _SQUARE, y + v * _SQUARE) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        for half in (corners[:3], [corners[0], *corners[2:]]):
            ground.add(dice.choice(GRASS), [(u, v, height_at(u, v)) for u, v in half])
    ground.weld()
    ground.place()
    edge = [(x + dice.uniform(-2, 2), dice.uniform(56, 64)) for x in range(-72, 73, 6)]
    tree("Tree", LEAVES, dice).place(*((x, y, height_at(x, y) - _PLANTER, dice.uniform(0, 360)) for x, y in edge))
    for name, (colour, side) in ARMIES.items():
        _line_of_march(scene, f"{name} march", side)
        _armour(name, colour)
    _sword()
    add_camera_and_light(scene, (-13, -52, 3.5), (0, -22, height_at(0, -22)), sun=(50, 35), lens=30)


def _line_of_march(scene: bpy.types.Scene, name: str, side: int) -> None:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("POLY")
    spline.points.add(14)
    for number, point in enumerate(spline.points):
        angle = _MARCH * (1 - number / 14) / _BEND
        x, y = side * (_APART + _BEND * math.sin(angle)), side * _BEND * (1 - math.cos(angle))
        point.co = x, y, height_at(x, y), 1
    scene.collection.objects.link(bpy.data.objects.new(name, curve))


def _armour(army: str, colour: str) -> None:
    """Each piece has its origin at the joint that carries it, and lies out of sight under the hill."""
    helmet, coat, shield = (Model(f"{army} {piece}") for piece in ("helmet", "coat", "shield"))
    helmet.lathe(colour, [(0.125, 0.09), (0.12, 0.16), (0.075, 0.23), (0.005, 0.28)], 8, (0, -0.015))
    rings = ((0.19, 0.15, -0.2), (0.2, 0.155, 0.08), (0.2, 0.13, 0.24), (0.09, 0.08, 0.31))
    turns = [math.tau * (side + 0.5) / 8 for side in range(8)]
    coat.loft(colour, [[(1.2 * x * math.cos(t), 1.2 * y * math.sin(t), z) for t in turns] for x, y, z in rings])
    rim = [math.tau * side / 10 for side in range(10)]
    discs = ((0.05, 0.29), (0.07, 0.29), (0.11, 0.05))
    shield.loft(colour, [[(x, r * math.cos(t), 0.1 + r * math.sin(t)) for t in rim] for x, r in discs])
    for model in (helmet, coat, shield):
        model.place((0, 0, -20, 0))


def _sword() -> None:
    sword = Model("Sword")
    sword.box(GRIP, (-0.015, 0.015), (-0.07, 0.07), (-0.095, -0.065))
    sword.box(GRIP, (-0.012, 0.012), (-0.09, -0.07), (-0.16, 0))
    sword.box(STEEL, (-0.008, 0.008), (-0.75, -0.09), (-0.105, -0.055))
    sword.place((0, 0, -20, 0))
