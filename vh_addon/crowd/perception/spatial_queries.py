"""Kernels that find the nearest bodies, and the nearest that can be seen.

Candidates come sorted by x. Each search spreads both ways from its observer until no nearer one can remain.
"""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inner, kernel
from ...world.geometry.ground import TILE, Ground, tile_of
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE, YAW, MovingObstacles, X, Y, Z

EYES, CHEST = 1.6, 1.3
_STOREY = 2.0
_STEEPEST = 0.7  # rise over run; a body further above or below than this is on another storey


@inner
def _next(xs: Floats, x: float, left: int, right: int, reach: float) -> tuple[int, int, int]:
    """The untried candidate nearest in x, or -1 if none is within `reach`, and the new ends of the tried range."""
    behind, ahead = (x - xs[left] if left >= 0 else math.inf), (xs[right] - x if right < len(xs) else math.inf)
    if min(behind, ahead) >= reach:
        return -1, left, right
    return (left, left - 1, right) if behind < ahead else (right, left, right + 1)


@kernel
def nearest_bodies(position: Floats, agents: Ints, candidates: Ints, ranges: Floats, most: int) -> Ints:
    """Find the (agents, most) nearest `candidates`, given sorted by x, within `ranges` metres, in order; then -1."""
    found, apart = np.full((len(agents), most), -1, np.int64), np.empty(most)
    xs = position[candidates, 0]
    for row in range(len(agents)):
        x, y, z = position[agents[row], 0], position[agents[row], 1], position[agents[row], 2]
        apart[:] = ranges[row]
        right = np.searchsorted(xs, x)
        index, left, right = _next(xs, x, right - 1, right, ranges[row])
        while index >= 0:
            other = candidates[index]
            level, rise = math.hypot(xs[index] - x, position[other, 1] - y), abs(position[other, 2] - z)
            distance = level if rise < _STOREY + _STEEPEST * level else level + 10 * rise
            if other != agents[row] and distance < apart[-1]:
                slot = most - 1
                while slot and apart[slot - 1] > distance:
                    apart[slot], found[row, slot], slot = apart[slot - 1], found[row, slot - 1], slot - 1
                apart[slot], found[row, slot] = distance, other
            index, left, right = _next(xs, x, left, right, apart[-1])
    return found


@kernel
def count_within(position: Floats, agents: Ints, candidates: Ints, ranges: Floats) -> Ints:
    """Count the other candidates on each agent's level, within its range in metres."""
    counts, xs = np.zeros(len(agents), np.int64), position[candidates, 0]
    for row in range(len(agents)):
        x, y, z = position[agents[row], 0], position[agents[row], 1], position[agents[row], 2]
        for index in range(np.searchsorted(xs, x - ranges[row]), np.searchsorted(xs, x + ranges[row])):
            other = candidates[index]
            near = (xs[index] - x) ** 2 + (position[other, 1] - y) ** 2 < ranges[row] ** 2
            counts[row] += near and other != agents[row] and abs(position[other, 2] - z) < _STOREY
    return counts


@inner
def _pierces(corners: Floats, n: int, x: float, y: float, z: float, dx: float, dy: float, dz: float) -> bool:
    """Whether a segment passes through a triangle (Möller and Trumbore)."""
    ux = corners[n, 1, 0] - corners[n, 0, 0]
    uy = corners[n, 1, 1] - corners[n, 0, 1]
    uz = corners[n, 1, 2] - corners[n, 0, 2]
    vx = corners[n, 2, 0] - corners[n, 0, 0]
    vy = corners[n, 2, 1] - corners[n, 0, 1]
    vz = corners[n, 2, 2] - corners[n, 0, 2]
    px, py, pz = dy * vz - dz * vy, dz * vx - dx * vz, dx * vy - dy * vx
    volume = ux * px + uy * py + uz * pz
    if abs(volume) < 1e-12:
        return False
    x, y, z = x - corners[n, 0, 0], y - corners[n, 0, 1], z - corners[n, 0, 2]
    qx, qy, qz = y * uz - z * uy, z * ux - x * uz, x * uy - y * ux
    u, v = (x * px + y * py + z * pz) / volume, (dx * qx + dy * qy + dz * qz) / volume
    return u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9 and 0 < (vx * qx + vy * qy + vz * qz) / volume < 1


@inner
def set_hides(ground: Ground, x: float, y: float, z: float, dx: float, dy: float, dz: float) -> bool:
    """Whether a triangle cuts the segment from a point, from the world's origin, to so far from it."""
    side = ground.cell * TILE
    column, row = math.floor(x / side), math.floor(y / side)
    to_column, to_row = math.floor((x + dx) / side), math.floor((y + dy) / side)
    while True:
        tile = tile_of(ground.tiles, column * TILE, row * TILE)
        for member in range(ground.starts[tile], ground.starts[tile + 1] if tile >= 0 else 0):
            if _pierces(ground.corners, ground.members[member], x, y, z, dx, dy, dz):
                return True
        if column == to_column and row == to_row:
            return False
        next_x, next_y = ((column + (dx > 0)) * side - x) / dx, ((row + (dy > 0)) * side - y) / dy
        if row == to_row or (column != to_column and next_x < next_y):
            column += 1 if to_column > column else -1
        else:
            row += 1 if to_row > row else -1


@inner
def object_hides(poses: Floats, mover: int, x: float, y: float, z: float, dx: float, dy: float, dz: float) -> bool:
    """Whether a mover, at `poses[0]`, cuts such a segment."""
    cos, sin = math.cos(poses[0, mover, YAW]), math.sin(poses[0, mover, YAW])
    x, y, half = x - poses[0, mover, X], y - poses[0, mover, Y], poses[0, mover, HEIGHT] / 2
    enters, leaves = 0.0, 1.0
    for start, move, extent in (
        (x * cos + y * sin, dx * cos + dy * sin + 1e-12, poses[0, mover, HALF_LENGTH] * 1.0),
        (y * cos - x * sin, dy * cos - dx * sin + 1e-12, poses[0, mover, HALF_WIDTH] * 1.0),
        (z - poses[0, mover, Z] - half, dz + 1e-12, half),
    ):
        one, other = (-extent - start) / move, (extent - start) / move
        enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
    return enters < leaves and poses[0, mover, THERE] > 0


@kernel
def nearest_seen(
    first: int, last: int, ground: Ground, obstacles: MovingObstacles, screens: Ints, position: Floats, looks: Floats,
    agents: Ints, eyes: Floats, candidates: Ints, out: Ints,
) -> None:  # fmt: skip
    """Write to `out` the nearest candidate in each one's frustum that the set and the movers `screens` leave in sight.

    `eyes` holds rows of (heading, range, half the view across, and up), in radians and metres. `looks` holds, for each
    body, the height that is looked at, and the depth of its own surface. `candidates` are sorted by x; -1 is none seen.
    """
    xs, people = position[candidates, 0], len(position) - len(obstacles.round)
    for row in range(first, last):
        x, y, z = position[agents[row], 0], position[agents[row], 1], position[agents[row], 2] + EYES
        best, out[row] = eyes[row, 1], -1
        right = np.searchsorted(xs, x)
        index, left, right = _next(xs, x, right - 1, right, best)
        while index >= 0:
            other = candidates[index]
            dx, dy, dz = xs[index] - x, position[other, 1] - y, position[other, 2] + looks[other, 0] - z
            level = math.hypot(dx, dy) + 1e-9
            distance = math.hypot(level, dz)
            if other != agents[row] and distance < best:
                across = math.acos(min(max((dx * math.cos(eyes[row, 0]) + dy * math.sin(eyes[row, 0])) / level, -1), 1))
                seen = across <= eyes[row, 2] and math.atan2(abs(dz), level) <= eyes[row, 3]
                fraction = max(1 - looks[other, 1] / distance, 0)
                for mover in screens:
                    seen = seen and (
                        mover == other - people or not object_hides(obstacles.poses, mover, x, y, z, dx, dy, dz)
                    )
                if seen and not set_hides(ground, x, y, z, fraction * dx, fraction * dy, fraction * dz):
                    best, out[row] = distance, other
            index, left, right = _next(xs, x, left, right, best)


@kernel
def are_hidden(ground: Ground, poses: Floats, screens: Ints, points: Floats, rays: Floats) -> Flags:
    """Whether the set or one of the movers `screens`, at `poses[0]`, cuts all of each body's rays.

    Rays run from `points`, from the world's origin, to `points + rays`. Both are (bodies, rays, 3) metres.
    """
    hidden = np.ones(len(points), np.bool_)
    for body in range(len(points)):
        for ray in range(points.shape[1]):
            x, y, z = points[body, ray, 0], points[body, ray, 1], points[body, ray, 2]
            dx, dy, dz = rays[body, ray, 0], rays[body, ray, 1], rays[body, ray, 2]
            cut = set_hides(ground, x, y, z, dx, dy, dz)
            for mover in screens:
                cut = cut or object_hides(poses, mover, x, y, z, dx, dy, dz)
            if not cut:
                hidden[body] = False
                break
    return hidden
