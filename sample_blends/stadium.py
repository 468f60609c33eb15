"""A round stadium, whose terraces seat a little over 20,000."""

import math

import bpy

from .lighting import add_camera_and_light
from .shapes import Model, Point

INNER, ROWS, TREAD, RISE, FIRST_ROW = 42.0, 34, 0.9, 0.42, 1.2
BLOCKS, SIDES, AISLE, SEAT = 24, 144, 1.3, 0.55
FEET = 0.3  # metres in front of the step that one sits on
GRASS, LINE, TRACK, CONCRETE, BOARDS = ("5E9C48", "6BAA52"), "F2F2EC", "B5604A", "B9B5AC", ("2F5F9E", "E0B04F")


def build_stadium(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    _bowl()
    _pitch()
    _seats(scene)
    add_camera_and_light(scene, _at(-97, 45.5, 5.4), _at(-38, 58, 4.2), sun=(42, -115), lens=22)
    scene.camera.data.clip_end = 1000


def _at(degrees: float, radius: float, z: float) -> Point:
    turn = math.radians(degrees)
    return round(radius * math.cos(turn), 3), round(radius * math.sin(turn), 3), z


def _bowl() -> None:
    model, top, outer = Model("Terraces"), FIRST_ROW + ROWS * RISE, INNER + (ROWS + 1) * TREAD
    profile = [(INNER - 0.1, 0.0), (INNER - 0.1, FIRST_ROW + 0.5), (INNER, FIRST_ROW + 0.5)]
    profile += [(INNER + (row + end) * TREAD, FIRST_ROW + row * RISE) for row in range(ROWS + 1) for end in (0, 1)]
    profile += [(outer, top + 2.5), (outer + 0.1, top + 2.5), (outer + 0.1, 0)]
    for side in range(SIDES):
        ends = 360 * side / SIDES, 360 * (side + 1) / SIDES
        for band in range(len(profile) - 1):
            one, other = profile[band : band + 2]
            colour = CONCRETE if 1 < band < len(profile) - 4 else BOARDS[side * BLOCKS // SIDES % 2]
            model.add(colour, [_at(ends[1], *one), _at(ends[0], *one), _at(ends[0], *other), _at(ends[1], *other)])
    model.weld()
    model.place()


def _pitch() -> None:
    model = Model("Pitch")
    model.add(TRACK, [_at(360 * side / SIDES, INNER, 0) for side in range(SIDES)])
    for stripe in range(16):
        model.box(GRASS[stripe % 2], (4 * stripe - 32, 4 * stripe - 28), (-22, 22), (0, 0.01))
    lines = [((-30, 30), (y, y)) for y in (-20, 20)] + [((x, x), (-20, 20)) for x in (-30, 0, 30)]
    for end in (-1, 1):
        lines += [((21 * end, 21 * end), (-11, 11)), *(((21 * end, 30 * end), (y, y)) for y in (-11, 11))]
        for y, z in (((-3, -2.88), (0, 2.2)), ((2.88, 3), (0, 2.2)), ((-3, 3), (2.2, 2.32))):
            model.box(LINE, (30 * end - 0.06, 30 * end + 0.06), y, z)
    for x, y in lines:
        model.box(LINE, (min(x) - 0.08, max(x) + 0.08), (min(y) - 0.08, max(y) + 0.08), (0, 0.015))
    for turn in range(0, 360, 10):
        model.add(LINE, [_at(turn + more, r, 0.015) for more, r in ((0, 5.9), (0, 6.06), (10, 6.06), (10, 5.9))])
    model.place()


def _seats(scene: bpy.types.Scene) -> None:
    """A vertex for the feet of each spectator, from the front row up."""
    points = []
    for row in range(ROWS):
        radius = INNER + (row + 1) * TREAD - FEET
        count = int((math.tau * radius / BLOCKS - AISLE) / SEAT) + 1
        for block in range(BLOCKS):
            turns = (math.degrees((seat - (count - 1) / 2) * SEAT / radius) for seat in range(count))
            points += [_at(360 * block / BLOCKS + turn, radius, FIRST_ROW + row * RISE) for turn in turns]
    mesh = bpy.data.meshes.new("Seats")
    mesh.from_pydata([[round(128 * value) / 128 for value in point] for point in points], [], [])  # it compresses
    seats = bpy.data.objects.new("Seats", mesh)
    seats.hide_render = True
    scene.collection.objects.link(seats)
