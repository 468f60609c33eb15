"""The demo's set: a town square with a fountain, below a terrace that stairs and a ramp lead up to."""

import itertools
import math
import random

import bpy

from .lighting import add_camera_and_light
from .shapes import Model

RISE, TREAD, STEPS = 0.16, 0.32, 8
TERRACE_Y, TERRACE_Z = 7.0, RISE * STEPS
NORTH, WEST = 12.0, -13.0  # the house fronts
STAIRS_X, RAMP_X = (-6.5, -0.5), (3.0, 14.0)
FOUNTAIN = (-4.0, -1.5)

PAVING = ("D9C8B0", "D5C2A9", "DDCDB7", "D1BFA8")
BRICK = ("C99579", "C28C72", "CE9E83")
STONE, WALL, TRIM, IRON, WOOD, GLASS = "E6DCCB", "BFA98F", "F5EFE2", "3B4A4F", "A9714B", "55728A"
LEAVES, BLOSSOM = ("7FA65A", "6B9852", "98B864"), ("F0B3B8", "E89CA8", "F6CBC8")
FRONTS = ("E9B872", "D98570", "F0DDB8", "8FB8AE", "E8A98C", "9DB2CC", "F0CF8E")
ACCENTS = ("3F7F7A", "4F6F5A", "B9544A", "3F5F86")


def build_plaza(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    dice = random.Random(4)
    _paving(dice)
    _terrace()
    _fountain()
    for number in range(7):
        house(number).place((WEST - 2.5 + 5 * number, NORTH, TERRACE_Z, 0))
    for number, y in enumerate((4.5, -0.5, -5.5, -10.5)):
        house(number + 8).place((WEST, y, 0, 90))
    tree("Tree", LEAVES, dice).place((-10.3, 4.6, 0, 0), (6.2, 9.3, TERRACE_Z, 100), (-10.4, -6.5, 0, 200))
    tree("Cherry tree", BLOSSOM, dice).place((-9.5, 9.3, TERRACE_Z, 40), (9.5, 2.8, 0, 0))
    _bench().place((-10.6, -3.6, 0, 90), (-8.1, 6.3, 0, 0), (1.3, 6.3, 0, 0), (5.3, 4.4, 0, 0))
    lamp().place((-7.1, 3.9, 0, 0), (0.1, 3.9, 0, 0), (-10.4, -9, 0, 0))
    _table().place((-11, 1.2, 0, 0), (-11, -1.4, 0, 30))
    add_camera_and_light(scene, (6.5, -17.5, 6.4), (-1.9, 1.5, 0.45), sun=(52, 72))


def _paving(dice: random.Random) -> None:
    model = Model("Paving")
    for row, column in itertools.product(range(-26, 10), range(-14, 20)):
        x, y = column - row % 2 / 2, row * 0.75
        model.add(dice.choice(PAVING), [(x, y, 0), (x + 1, y, 0), (x + 1, y + 0.75, 0), (x, y + 0.75, 0)])
    model.place()
    model = Model("Brick circle")
    for ring, (inner, outer) in enumerate(itertools.pairwise((1.6, 2.3, 2.7, 3.1, 3.5, 3.7))):
        for stone in range(36):
            first, last = (math.tau * (stone + ring / 2 + end) / 36 for end in (0, 1))
            corners = (inner, first), (outer, first), (outer, last), (inner, last)
            points = [(r * math.cos(t), r * math.sin(t), ring * 0.0003) for r, t in corners]
            model.add(STONE if ring == 4 else dice.choice(BRICK), points)
    model.place((*FOUNTAIN, 0.002, 0))


def _terrace() -> None:
    model, (low, high), edge, top = Model("Terrace"), RAMP_X, TERRACE_Y, TERRACE_Z
    model.box(WALL, (-19, 20), (edge, 18), (0, top - 0.1))
    model.box(PAVING[2], (-19, 20), (edge, 18), (top - 0.1, top))
    foot = edge - TREAD * (STEPS - 1)
    for step in range(STEPS - 1):
        front, height = foot + TREAD * step, RISE * (step + 1)
        model.box(WALL, STAIRS_X, (front + 0.02, edge), (height - RISE, height - 0.05))
        model.box(STONE, STAIRS_X, (front, edge), (height - 0.05, height))
    for x in (STAIRS_X[0] - 0.4, STAIRS_X[1]):
        outline = (foot - 0.2, 0), (edge, 0), (edge, top + 0.55), (edge - 0.3, top + 0.55), (foot - 0.2, 0.6)
        model.loft(STONE, [[(side, y, z) for y, z in outline] for side in (x, x + 0.4)])
    landing = low + 2
    model.prism(PAVING[0], [(low, 0), (high, 0), (landing, top), (low, top)], (edge - 2, edge))
    parapet = [(low, 0), (high, 0), (high, 0.5), (landing, top + 0.5), (low, top + 0.5)]
    model.prism(WALL, parapet, (edge - 2.25, edge - 2))
    model.box(WALL, (low - 0.25, low), (edge - 2.25, edge), (0, top + 0.5))
    for left, right in ((WEST, STAIRS_X[0]), (STAIRS_X[1], low), (landing, 20)):
        model.box(STONE, (left, right), (edge - 0.04, edge + 0.24), (top + 0.7, top + 0.82))
        posts = round((right - left) / 0.4)
        for post in range(posts + 1):
            x = left + 0.07 + (right - left - 0.14) * post / posts
            model.box(STONE, (x - 0.06, x + 0.06), (edge + 0.04, edge + 0.16), (top, top + 0.7))
    model.place()


def _fountain() -> None:
    model = Model("Fountain")
    model.lathe(STONE, [(1.8, 0), (1.8, 0.42), (1.9, 0.45), (1.9, 0.56), (1.62, 0.56), (1.62, 0.3)], 24)
    model.lathe("62B8C4", [(1.63, 0.3), (1.63, 0.45)], 24)
    model.lathe(STONE, [(0.42, 0.4), (0.36, 0.65), (0.17, 0.8), (0.22, 1.15), (0.8, 1.38), (0.86, 1.5)], 16)
    model.lathe("7CCAD2", [(0.76, 1.49), (0.76, 1.51)], 16)
    model.lathe(STONE, [(0.15, 1.5), (0.09, 1.9), (0.38, 2.06), (0.4, 2.13), (0.07, 2.14), (0.05, 2.35)], 16)
    model.blob("E0B04F", (0, 0, 2.44), 0.13)
    arc = [(0.8 + 0.5 * t, 1.5 + 0.25 * t - 1.3 * t * t) for t in (0, 0.2, 0.4, 0.6, 0.8, 1)]
    for jet in range(10):
        cos, sin = math.cos(math.tau * jet / 10), math.sin(math.tau * jet / 10)
        section = (0.02, 0.02), (0, -0.02), (-0.02, 0.02)
        rings = [[((r + d) * cos - s * sin, (r + d) * sin + s * cos, z + d) for s, d in section] for r, z in arc]
        model.loft("D5F1F5", rings)
    model.place((*FOUNTAIN, 0, 0))


def house(number: int) -> Model:
    """Five metres wide, with its front on y = 0, facing -Y."""
    model, front, accent = Model(f"House {number + 1}"), FRONTS[number % 7], ACCENTS[number % 4]
    storeys = 3 if number % 3 == 1 else 2
    eaves = 0.6 + 2.6 * storeys
    model.prism(front, [(-2.5, 0), (2.5, 0), (2.5, eaves), (0, eaves + 1.9), (-2.5, eaves)], (0, 6))
    for side in (-2.5, 2.5):
        slab = [(side, eaves - 0.1), (side, eaves + 0.12), (0, eaves + 2.12), (0, eaves + 1.9)]
        model.prism("B5604A", slab if side > 0 else slab[::-1], (-0.3, 6.2))
    model.box(WALL, (-2.5, 2.5), (-0.04, 0), (0, 0.4))
    model.box(TRIM, (-2.5, 2.5), (-0.08, 0), (3.05, 3.17))
    model.box(TRIM, (-2.05, -0.85), (-0.06, 0), (0, 2.3))
    model.box(accent, (-1.93, -0.97), (-0.08, 0), (0, 2.18))
    window(model, (-0.2, 2), (0.75, 2.2))
    for storey, x in itertools.product(range(1, storeys), (-1.2, 1.2)):
        sill = 1.15 + 2.6 * storey
        window(model, (x - 0.4, x + 0.4), (sill, sill + 1.3))
        for shutter in (x - 0.86, x + 0.5):
            model.box(accent, (shutter, shutter + 0.36), (-0.06, 0), (sill, sill + 1.3))
        model.box(WOOD, (x - 0.48, x + 0.48), (-0.26, 0), (sill - 0.22, sill - 0.04))
        for plant in range(4):
            model.blob((LEAVES[1], "E2706F")[plant % 2], (x - 0.33 + 0.22 * plant, -0.16, sill + 0.02), 0.14, 1)
    for stripe in range(9 if number % 2 == 0 else 0):
        left, outline = stripe * 0.3 - 0.45, ((-1.1, 2.25), (0, 2.85), (0, 2.9), (-1.12, 2.45))
        model.loft(TRIM if stripe % 2 else accent, [[(x, y, z) for y, z in outline] for x in (left, left + 0.3)])
    return model


def window(model: Model, x: tuple[float, float], z: tuple[float, float]) -> None:
    model.box(TRIM, (x[0] - 0.08, x[1] + 0.08), (-0.05, 0), (z[0] - 0.08, z[1] + 0.08))
    middle = sum(x) / 2
    for left, right in ((x[0], middle - 0.03), (middle + 0.03, x[1])):
        model.add(GLASS, [(left, -0.06, z[0]), (right, -0.06, z[0]), (right, -0.06, z[1]), (left, -0.06, z[1])])


def tree(name: str, leaves: tuple[str, ...], dice: random.Random) -> Model:
    model = Model(name)
    model.lathe(STONE, [(0.7, 0), (0.75, 0.48), (0.62, 0.48), (0.62, 0.4)], 8)
    model.lathe(LEAVES[1], [(0.63, 0.4), (0.45, 0.56)], 8)
    model.lathe("7A5A44", [(0.16, 0.4), (0.11, 1.4), (0.1, 3)], 7)
    model.blob(leaves[0], (0, 0, 3.7), 1.15)
    for clump in range(8):
        turn, height = clump * 2.4, 3 + 0.17 * clump
        at = 0.9 * math.cos(turn), 0.9 * math.sin(turn), height
        model.blob(leaves[clump % 3], at, dice.uniform(0.55, 0.8))
    return model


def _bench() -> Model:
    model = Model("Bench")
    for slat in range(3):
        model.box(WOOD, (-0.9, 0.9), (0.15 * slat - 0.25, 0.15 * slat - 0.12), (0.42, 0.47))
        model.box(WOOD, (-0.9, 0.9), (0.2, 0.24), (0.53 + 0.13 * slat, 0.63 + 0.13 * slat))
    for x in (-0.78, 0.72):
        model.box(IRON, (x, x + 0.06), (-0.22, 0.24), (0, 0.42))
        model.box(IRON, (x, x + 0.06), (0.24, 0.29), (0, 0.88))
    return model


def lamp() -> Model:
    model = Model("Lamp")
    model.lathe(IRON, [(0.13, 0), (0.1, 0.6), (0.045, 0.75), (0.035, 2.9), (0.12, 3)], 8)
    model.lathe("FFF0C4", [(0.11, 3), (0.19, 3.36)], 6)
    model.lathe(IRON, [(0.25, 3.36), (0.02, 3.58)], 6)
    return model


def _table() -> Model:
    model = Model("Table")
    model.lathe(IRON, [(0.22, 0), (0.025, 0.06), (0.025, 2.3)], 8)
    model.lathe(TRIM, [(0.45, 0.7), (0.45, 0.74)], 16)
    for y in (-0.72, 0.72):
        model.lathe(WOOD, [(0.15, 0), (0.1, 0.4), (0.2, 0.42), (0.2, 0.47)], 8, (0, y))
    for gore in range(12):
        rim = [(1.15 * math.cos(math.tau * n / 12), 1.15 * math.sin(math.tau * n / 12), 2.1) for n in (gore, gore + 1)]
        model.add(TRIM if gore % 2 else "D9695A", [*rim, (0, 0, 2.55)])
    return model
