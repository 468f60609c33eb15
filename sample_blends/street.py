"""The crossing demo's set: a street with kerbs, a crosswalk, a keyed signal, and cars that stop for it."""

import math
import random

import bpy
import numpy as np

from vh_addon.base.arrays import Floats
from vh_addon.blender.stored.actions import key_channels

from .lighting import add_camera_and_light
from .plaza import BLOSSOM, GLASS, IRON, LEAVES, PAVING, STONE, TRIM, house, lamp, tree
from .shapes import Model, material

FRAMES, FPS = range(1, 961), 24
WALK = (15.0, 31.0)  # seconds between which the signal says walk
HALF_LENGTH, HALF_ROAD, PAVEMENT, KERB, HALF_ZEBRA = 30, 3.5, 8.5, 0.14, 3
LANE, STOP_LINE, CRUISE, BRAKING, SPEEDING_UP, HEADWAY = 1.75, 6.8, 8.0, 2.5, 2.0, 6.2
ASPHALT, PAINTS = "6A6C70", ("B9544A", "3F5F86", "E8C35A", "F2EFE8", "3F7F7A", "3B3F45")


def build_street(scene: bpy.types.Scene) -> None:
    scene.collection.children.link(bpy.data.collections.new("Set"))
    scene.frame_start, scene.frame_end, scene.render.fps = FRAMES[0], FRAMES[-1], FPS
    dice = random.Random(3)
    _road()
    _pavements(dice)
    for number in range(12):
        house(number).place((5 * number - 27.5, PAVEMENT, KERB, 0))
    tree("Tree", LEAVES, dice).place((-14, -10.5, KERB, 0), (19, -10.5, KERB, 90))
    tree("Cherry tree", BLOSSOM, dice).place((-22, -10.5, KERB, 0))
    lamp().place(*((x, y, KERB, 0) for x in (-16, 16) for y in (-4, 4)))
    _signal()
    for way, starts in ((1, (-22, -48, -74, -112, -135, -160)), (-1, (-10, -40, -68, -115, -142, -170))):
        for number, xs in enumerate(_traffic(starts)):
            _car(f"Car {'east' if way > 0 else 'west'} {number + 1}", PAINTS[(number * way + way) % 6], way, xs)
    add_camera_and_light(scene, (7, -21, 11), (-0.5, 1, 0.5), sun=(48, 62))


def _road() -> None:
    road, lines, zebra = Model("Road"), Model("Road markings"), Model("Crosswalk")

    def patch(model: Model, colour: str, x: tuple[float, float], y: tuple[float, float], z: float = 0) -> None:
        model.add(colour, [(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)])

    for side in (-1, 1):
        near, far = sorted((side * HALF_ZEBRA, side * HALF_LENGTH))
        patch(road, ASPHALT, (near, far), (-HALF_ROAD, HALF_ROAD))
        patch(lines, "E9E6DC", (side * 4.2 - 0.15, side * 4.2 + 0.15), (min(side * 3.4, 0), max(side * 3.4, 0)), 0.002)
        for dash in range(6, HALF_LENGTH - 1, 4):
            patch(lines, "E9E6DC", (side * dash - 1, side * dash + 1), (-0.06, 0.06), 0.002)
    for stripe in range(14):
        y = stripe * 0.5 - HALF_ROAD
        patch(zebra, TRIM if stripe % 2 else "6A6C71", (-HALF_ZEBRA, HALF_ZEBRA), (y, y + 0.5))
    for model in (road, lines, zebra):
        model.place()
    material(ASPHALT).name = "Asphalt"


def _pavements(dice: random.Random) -> None:
    model, along = Model("Pavements"), (-HALF_LENGTH, HALF_LENGTH)
    for side in (-1, 1):
        near, far = sorted((side * HALF_ROAD, side * (HALF_ROAD + 0.3)))
        model.box(STONE, along, (near, far), (0, KERB))
        edges = side * np.linspace(HALF_ROAD + 0.3, PAVEMENT, 6)
        for x in range(*along):
            for row in range(5):
                near, far = sorted(edges[row : row + 2].round(2).tolist())
                colour = "E3C566" if row == 0 and -HALF_ZEBRA <= x < HALF_ZEBRA else dice.choice(PAVING)
                model.add(colour, [(x, near, KERB), (x + 1, near, KERB), (x + 1, far, KERB), (x, far, KERB)])
    model.box("8BB160", along, (-22, -PAVEMENT), (0, KERB))
    model.box(LEAVES[1], along, (-PAVEMENT - 0.6, -PAVEMENT), (KERB, 0.75))
    model.place()


def _signal() -> None:
    post = Model("Signal")
    post.lathe(IRON, [(0.06, 0), (0.05, 2.4)], 8)
    post.box(IRON, (-0.2, 0.2), (-0.14, 0.14), (2.4, 3.25))
    spots = (3.3, -3.75, KERB, 0), (-3.3, 3.75, KERB, 0)
    signal = post.place(*spots)[0]
    seconds = (np.array(FRAMES) - FRAMES.start) / FPS
    walk = (seconds >= WALK[0]) & (seconds < WALK[1])
    for frame in (0, *np.flatnonzero(np.diff(walk)) + 1):
        signal["walk"] = bool(walk[frame])
        signal.keyframe_insert('["walk"]', frame=FRAMES[frame])
    for name, colour, height, lit in (("Stop light", "F0392B", 3.03, ~walk), ("Walk light", "35E06B", 2.62, walk)):
        light = Model(name)
        light.blob(colour, (0, 0, height), 0.185)
        for obj in light.place(*spots):
            key_channels(obj, {}, lit, FRAMES).name = obj.name


def _traffic(starts: tuple[int, ...]) -> list[Floats]:
    """How far each car of one lane has come, on each frame. Each stops for the one in front, and for the signal."""
    journeys: list[Floats] = []
    for start in starts:
        x, speed, xs = float(start), CRUISE, np.empty(len(FRAMES))
        for frame in range(len(FRAMES)):
            limit = journeys[-1][frame] - HEADWAY if journeys else math.inf
            if WALK[0] - 4 < frame / FPS < WALK[1] + 5 and x < -STOP_LINE + 0.1:
                limit = min(limit, -STOP_LINE)
            speed = min(speed + SPEEDING_UP / FPS, CRUISE, math.sqrt(2 * BRAKING * max(limit - x, 0)))
            xs[frame] = x = x + speed / FPS
        journeys.append(xs)
    return journeys


def _car(name: str, paint: str, way: int, xs: Floats) -> None:
    model = Model(name)
    model.prism(paint, [(-2.1, 0.28), (2.1, 0.28), (2.1, 0.72), (1.1, 0.88), (-2.1, 0.9)], (-0.85, 0.85))
    model.prism(GLASS, [(-1.8, 0.88), (1.05, 0.88), (0.4, 1.38), (-1.4, 1.38)], (-0.76, 0.76))
    model.box(paint, (-1.45, 0.45), (-0.78, 0.78), (1.38, 1.44))
    for x in (-1.3, 1.3):
        tyre = [(x + 0.34 * math.cos(math.tau * n / 14), 0.34 + 0.34 * math.sin(math.tau * n / 14)) for n in range(14)]
        model.prism("26282B", tyre, (-0.88, 0.88))
    for side in (-0.6, 0.6):
        model.box("FFF0C4", (2.08, 2.12), (side - 0.17, side + 0.17), (0.52, 0.66))
    (car,) = model.place((0, -way * LANE, 0, 90 - 90 * way))
    on_the_street = np.abs(xs) < HALF_LENGTH - 2.2
    key_channels(car, {("location", 0): (way * xs).round(2)}, on_the_street, FRAMES).name = name
