"""Small sets made of triangles, and shots on them."""

import math
from itertools import pairwise

import numpy as np

from vh_addon.base.progress import finish
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Disc
from vh_addon.simulation.loop import simulate
from vh_addon.world.cache import WorldCache
from vh_addon.world.geometry.soup import join


def quad(*corners):
    return np.array(corners, float)[[[0, 1, 2], [0, 2, 3]]]


def floor(left=-15, near=-15, right=15, far=15, z=0):
    return quad((left, near, z), (right, near, z), (right, far, z), (left, far, z))


def wall(*points, bottom=0, top=3):
    """Without thickness, through the (x, y) points."""
    return np.concatenate([quad((*a, bottom), (*b, bottom), (*b, top), (*a, top)) for a, b in pairwise(points)])


def block(left, near, right, far, top, bottom=0):
    rim = [(left, near), (right, near), (right, far), (left, far), (left, near)]
    lids = [floor(left, near, right, far, z) for z in (bottom, top)]
    return np.concatenate([wall(*rim, bottom=bottom, top=top), *lids])


def pillar(x, y, radius):
    return wall(*[(x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn in np.linspace(0, math.tau, 25)])


def stairs(count=12, rise=0.17, run=0.28, width=3, landing=6):
    """Up along +x from x = 0."""
    treads = [block(n * run, -width / 2, (n + 1) * run, width / 2, (n + 1) * rise) for n in range(count)]
    return np.concatenate([*treads, block(count * run, -width / 2, count * run + landing, width / 2, count * rise)])


def turned(points, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points, float) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def spot(x, y, z=0, radius=0):
    return Disc(f"spot {x:g} {y:g} {z:g}", (x, y, z), radius)


def walker(start, end, speed=1.3, **more):
    return Group(f"from {start}", 1, spot(*start), spot(*end), (speed, speed), **more)


def soup_of(*parts):
    return join((f"part {number}", part) for number, part in enumerate(parts))


def take_of(parts, groups, seconds, threads=None, fps=24, **more):
    shot = Shot(tuple(groups), frames=(1, 1 + round(seconds * fps)), fps=fps, **more)
    return finish(WorldCache().run(soup_of(*parts), shot, lambda world: simulate(shot, world, threads)))


def paths(take):
    """(frames, agents, 3)"""
    return np.array([take.at(frame).position for frame in take.shot.frame_range])


def closest_pair(take):
    """The least distance between two people on one level, at any time."""
    closest = math.inf
    for positions in take.positions[:: 1 + len(take.groups) // 100]:
        gaps = positions[:, None] - positions[None]
        apart = np.hypot(gaps[..., 0], gaps[..., 1]) + 1e3 * (np.eye(len(gaps)) + (np.abs(gaps[..., 2]) > 1))
        closest = min(closest, apart.min())
    return closest


def load_obj(path):
    """The triangles of a plain OBJ, turned to Z up as Blender's importer does."""
    points, triangles = [], []
    for words in map(str.split, path.read_text().splitlines()):
        if words[:1] == ["v"]:
            points.append((float(words[1]), -float(words[3]), float(words[2])))
        elif words[:1] == ["f"]:
            face = [int(word.split("/")[0]) - 1 for word in words[1:]]
            triangles += [(face[0], *pair) for pair in pairwise(face[1:])]
    return np.array(points)[triangles]


def write_obj(path, *parts):
    """As Blender's importer expects it, with Y up."""
    points = np.concatenate(parts).reshape(-1, 3).tolist()
    faces = [f"f {first} {first + 1} {first + 2}" for first in range(1, len(points), 3)]
    path.write_text("\n".join([*(f"v {x} {z} {-y}" for x, y, z in points), *faces, ""]))
    return path


def crossings(walked, *parts):
    """How many moves in (frames, agents, 3) paths pass through a triangle, a metre above the floor."""
    starts, moves = (walked[:-1] + np.array([0, 0, 1])).reshape(-1, 3), np.diff(walked, axis=0).reshape(-1, 3)
    count = 0
    for a, b, c in np.concatenate(parts):
        normal = np.cross(b - a, c - a)
        before, after = (starts - a) @ normal, (starts + moves - a) @ normal
        through = before * after < 0
        hits = starts[through] + moves[through] * (before[through] / (before - after)[through])[:, None]
        within = [np.cross(end - start, hits - start) @ normal >= 0 for start, end in pairwise((a, b, c, a))]
        count += np.count_nonzero(np.all(within, axis=0))
    return count
