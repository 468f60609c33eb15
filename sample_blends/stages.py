"""The sets of the acting demos: a front garden with a door that opens, and a museum of two storeys."""

import math
import random

import bpy
from mathutils import Vector

from .lighting import add_camera_and_light
from .plaza import BLOSSOM, IRON, LEAVES, PAVING, STONE, TRIM, WALL, WOOD, lamp, tree, window
from .shapes import Model

FRONT, DOORWAY, DOOR_HEIGHT = 3.0, (2.0, 3.0), 2.1
GALLERY_Y, GALLERY_Z, RISERS, TREAD = 2.0, 2.72, 16, 0.3
BRASS = "E0B04F"


def build_garden(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    dice, ground = random.Random(6), Model("Garden")
    ground.box("8BB160", (-16, 14), (-12, 12), (-0.2, 0))
    for slab in range(14):
        x, y = -7.5 + 0.75 * slab, -1.5 + 3.7 * (slab / 13) ** 1.4
        ground.add(
            dice.choice(PAVING), [(x + u, y + v, 0.004) for u, v in ((0, -0.5), (0.7, -0.5), (0.7, 0.5), (0, 0.5))]
        )
    for post in range(22):
        ground.box(TRIM, (-10 + 0.4 * post, -9.88 + 0.4 * post), (3.2, 3.24), (0, 0.9))
    ground.box(TRIM, (-10, -1.2), (3.24, 3.28), (0.6, 0.7))
    ground.place()
    _cottage()
    tree("Cherry tree", BLOSSOM, dice).place((-8, 6, 0, 0))
    tree("Tree", LEAVES, dice).place((8.5, 1, 0, 0))
    add_camera_and_light(scene, (0.2, -8.5, 2.6), (-0.8, 2, 1.1), sun=(50, 35), lens=30)


def _cottage() -> None:
    model, (left, right), paint = Model("Cottage"), DOORWAY, "F0DDB8"
    for x, z in (((-1.2, left), (0, 2.9)), ((right, 6.2), (0, 2.9)), (DOORWAY, (DOOR_HEIGHT, 2.9))):
        model.box(paint, x, (FRONT, FRONT + 0.12), z)
    side = (FRONT + 0.12, 7.88)  # faces that overlap in one plane render black
    for x, y in (((-1.2, -1.08), side), ((6.08, 6.2), side), ((-1.2, 6.2), (7.88, 8))):
        model.box(paint, x, y, (0, 2.9))
    model.loft("B5604A", [[(x, y, z) for y, z in ((2.6, 2.9), (8.4, 2.9), (5.5, 4.9))] for x in (-1.6, 6.6)])
    model.add(WOOD, [(-1.1, FRONT, 0.004), (6.1, FRONT, 0.004), (6.1, 7.9, 0.004), (-1.1, 7.9, 0.004)])
    model.place()
    panes = Model("Windows")
    for x in ((-0.4, 1), (4, 5.4)):
        window(panes, x, (0.95, 2.1))
    panes.place((0, FRONT, 0, 0))
    leaf, knob = Model("Door"), Model("Knob")
    leaf.box("3F7F7A", (0, right - left), (-0.025, 0.025), (0.01, DOOR_HEIGHT))
    knob.blob(BRASS, (0, 0, 0), 0.032)
    (door,) = leaf.place((left, FRONT + 0.06, 0, 0))
    knob.place((0.88, -0.075, 1, 0))[0].parent = door


def build_museum(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    dice, hall = random.Random(7), Model("Hall")
    for x in range(-10, 10):
        for y in range(-8, 7):
            hall.add(dice.choice(PAVING), [(x, y, 0), (x + 1, y, 0), (x + 1, y + 1, 0), (x, y + 1, 0)])
    hall.box("9DB2CC", (-10.2, 10.2), (7, 7.2), (0, 7))
    hall.box("8FA6C2", (-10.2, -10), (-8, 7), (0, 7))
    hall.box(STONE, (-10, 10), (GALLERY_Y, 7), (GALLERY_Z - 0.25, GALLERY_Z))
    for step in range(1, RISERS):
        front = GALLERY_Y - TREAD * (RISERS - step)
        hall.box(WALL, (6.5, 9.5), (front, front + TREAD), (0, GALLERY_Z * step / RISERS - 0.04))
        hall.box(
            STONE, (6.5, 9.5), (front, front + TREAD), (GALLERY_Z * step / RISERS - 0.04, GALLERY_Z * step / RISERS)
        )
    hall.box(WOOD, (-10, 6.5), (GALLERY_Y, GALLERY_Y + 0.1), (GALLERY_Z + 0.95, GALLERY_Z + 1.02))
    for post in range(34):
        hall.box(
            IRON,
            (-10 + post / 2, -9.96 + post / 2),
            (GALLERY_Y + 0.03, GALLERY_Y + 0.07),
            (GALLERY_Z, GALLERY_Z + 0.95),
        )
    for x in (-6, 0, 6):
        hall.lathe(TRIM, [(0.3, 0), (0.22, 0.2), (0.2, 2.3), (0.3, GALLERY_Z - 0.25)], 12, (x, GALLERY_Y + 0.4))
    hall.place()
    lamp().place((-9.3, -5, 0, 0))
    _exhibits()
    add_camera_and_light(scene, (3, -17, 7.5), (0.3, 0, 1.9), sun=(50, 35))


def _exhibits() -> None:
    globe, obelisk, painting = Model("Globe"), Model("Obelisk"), Model("Painting")
    globe.lathe(WOOD, [(0.5, 0), (0.12, 0.15), (0.08, 0.9), (0.3, 1)], 12)
    globe.blob("4F8FB8", (0, 0, 1.55), 0.6, 3)
    for land in range(7):
        turn, rise = land * 2.4, math.sin(land * 1.7) * 0.7
        at = Vector((math.cos(turn) * math.cos(rise), math.sin(turn) * math.cos(rise), math.sin(rise))) * 0.34
        globe.blob(LEAVES[land % 3], at + Vector((0, 0, 1.55)), 0.3)
    globe.place((-5, 0.3, 0, 0))
    obelisk.lathe(STONE, [(0.7, 0), (0.7, 0.5)], 4)
    obelisk.lathe("C28C72", [(0.42, 0.5), (0.27, 2.5), (0.01, 2.9)], 4)
    obelisk.place((2, 0.3, 0, 45))
    painting.box(BRASS, (-1.5, 1.5), (-0.08, 0), (0, 1.7))
    for band, colour in enumerate(("3F5F86", "55728A", "E8A98C", "F0CF8E")):
        painting.box(colour, (-1.38, 1.38), (-0.09, 0), (0.12 + 0.365 * band, 0.485 + 0.365 * band))
    painting.prism(TRIM, [(-0.5, 0.55), (0.1, 0.55), (0.1, 1.4)], (-0.1, 0))
    painting.place((0, 7, GALLERY_Z + 1, 0))
