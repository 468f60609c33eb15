"""A station's concourse: a hall with ticket windows, two stairs to a gallery, and a keyed hero in a red coat."""

import random
from pathlib import Path

import bpy

from vh_addon.base.progress import finish
from vh_addon.blender.bake.baking import bake_take
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.utils.units import set_timing
from vh_addon.character.mannequin import PARTS
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.soup import flat_ground

from .lighting import add_camera_and_light
from .plaza import IRON, PAVING, STONE, TRIM, WALL, WOOD
from .shapes import Model, material

HALF_WIDTH, FRONT, BACK, GALLERY_Y, GALLERY_Z = 26, -14, 17, 9, 3.4
RISERS, TREAD, STAIRS = 20, 0.3, ((-19, -14), (14, 19))
BRICK, BOARD, AMBER = "B98A6E", "22262B", "F2B441"
_HERO = """
version: 1
frames: [1, 360]
seed: 3
pre_roll: 2
places: {door: {at: [7, -13, 0], radius: 0}, board: {at: [-1, -1, 0], radius: 0}}
groups: [{name: Hero, count: 1, spawn: door, speed: 1.25, do: [{go_to: board}, look_around]}]
notes: [{agent: Hero, hero: true}]
"""


def build_concourse() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    _hero(scene)
    scene.collection.children.link(bpy.data.collections.new("Set"))
    _hall()
    _gallery()
    _furniture()
    add_camera_and_light(scene, (9, -27, 11), (-1, 2, 0.5), sun=(42, 30), lens=27)
    scene.frame_set(1)


def _hero(scene: bpy.types.Scene) -> None:
    """Keyed by a bake of its own, and then an ordinary rig of the scene."""
    shot = read_shot(Path("hero.yaml"), _HERO)
    set_timing(scene, (1, 300), 24)
    finish(bake_take(scene, finish(make_take(shot, flat_ground(shot.places), {})), {}))
    clear_bake(scene)
    (body,) = (obj for obj in scene.objects if obj.type == "MESH")
    body.parent.name, body.name = "Hero", "Hero body"
    body.material_slots[PARTS.index("top")].material = material("D6262B")
    for block in (*bpy.data.objects, *bpy.data.collections, *bpy.data.materials, *bpy.data.meshes, *bpy.data.armatures):
        for key in [key for key in block.keys() if key.startswith("vh_")]:  # noqa: SIM118
            del block[key]


def _hall() -> None:
    dice, hall = random.Random(8), Model("Hall")
    for x in range(-HALF_WIDTH, HALF_WIDTH, 2):
        for y in range(FRONT - 4, BACK, 2):
            hall.add(dice.choice(PAVING), [(x, y, 0), (x + 2, y, 0), (x + 2, y + 2, 0), (x, y + 2, 0)])
    hall.box(BRICK, (-HALF_WIDTH, HALF_WIDTH), (BACK, BACK + 0.3), (0, 12))
    for side in (-1, 1):
        hall.box(BRICK, (side * HALF_WIDTH - 0.15, side * HALF_WIDTH + 0.15), (FRONT - 4, BACK), (0, 12))
    for x in range(-21, 22, 7):
        hall.prism(
            "C9DDEB", [(x - 2, 7), (x + 2, 7), (x + 2, 10), (x + 1, 11), (x - 1, 11), (x - 2, 10)], (BACK - 0.05, BACK)
        )
    hall.box(WOOD, (-11, 11), (GALLERY_Y + 0.4, GALLERY_Y + 3), (0, GALLERY_Z - 0.3))
    for x in (-9, -5, -1, 3, 7):
        hall.box("9FC4D6", (x - 0.8, x + 0.8), (GALLERY_Y + 0.36, GALLERY_Y + 0.4), (1.1, 2.2))
        hall.box(TRIM, (x - 1, x + 1), (GALLERY_Y + 0.15, GALLERY_Y + 0.4), (1, 1.06))
    hall.place()


def _gallery() -> None:
    model, edge = Model("Gallery"), (GALLERY_Y, GALLERY_Y + 0.08)
    model.box(STONE, (-HALF_WIDTH, HALF_WIDTH), (GALLERY_Y, BACK), (GALLERY_Z - 0.3, GALLERY_Z))
    foot = GALLERY_Y - TREAD * (RISERS - 1)
    for left, right in STAIRS:
        for step in range(1, RISERS):
            front, top = foot + TREAD * (step - 1), GALLERY_Z * step / RISERS
            model.box(WALL, (left, right), (front, front + TREAD), (0, top - 0.04))
            model.box(STONE, (left, right), (front, front + TREAD), (top - 0.04, top))
        outline = ((foot, 0), (GALLERY_Y, 0), (GALLERY_Y, GALLERY_Z + 1), (foot, 1.1))
        for x in (left - 0.15, right):
            model.loft(TRIM, [[(side, y, z) for y, z in outline] for side in (x, x + 0.15)])
    for left, right in ((-HALF_WIDTH, STAIRS[0][0]), (STAIRS[0][1], STAIRS[1][0]), (STAIRS[1][1], HALF_WIDTH)):
        model.box(WOOD, (left, right), edge, (GALLERY_Z + 0.95, GALLERY_Z + 1.02))
        for post in range(2 * left, 2 * right):
            model.box(IRON, (post / 2, post / 2 + 0.04), edge, (GALLERY_Z, GALLERY_Z + 0.95))
    model.place()


def _furniture() -> None:
    dice, board, pillar = random.Random(9), Model("Departures"), Model("Pillar")
    board.box(BOARD, (-7, 7), (BACK - 0.5, BACK - 0.1), (6.2, 9.2))
    for row in range(6):
        for left in (-6.6, -2, 2.6):
            board.box(
                AMBER,
                (left, left + dice.uniform(2, 4)),
                (BACK - 0.52, BACK - 0.5),
                (6.5 + 0.42 * row, 6.7 + 0.42 * row),
            )
    board.place()
    pillar.lathe(TRIM, [(0.6, 0), (0.42, 0.3), (0.38, 3.1)], 12)
    pillar.place(*((x, GALLERY_Y + 0.7, 0, 0) for x in (-23, 23)))
    clock = Model("Clock")
    clock.lathe(IRON, [(0.7, 0), (0.55, 0.6), (0.12, 0.9), (0.1, 3.4)], 12)
    clock.blob("F4EFE2", (0, 0, 3.8), 0.55, 3)
    clock.place((-9, -6, 0, 0))
