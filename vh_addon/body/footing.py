"""Setting a sole down on the real triangles: where near a spot it rests best, and at what tilt."""

import math

import numpy as np

from ..arrays import Floats
from ..kernel import inner, kernel
from ..world.ground import Ground, surface_under

# Columns of a footprint.
X, Y, Z, YAW, RISE_X, RISE_Y = range(6)

_MARGIN = 0.008  # so that no toe ends up under the next step
_STEEPEST = 1.3
_DEEPEST_GAP = 0.12
_SUPPORT = (0.12, 0.4, 2.0, 0.1)  # the cost of a gap under the heel, arch, ball and tip
_SHIFT = 0.02
_TOE_ROOM = 0.07  # in front of a riser, which the toes need to get clear of it


@inner
def _rest(
    ground: Ground, outline: Floats, x: float, y: float, yaw: float, top: float, points: Floats
) -> tuple[float, float, float, float]:
    """How badly a sole rests at a spot, and the plane that it lies in: height, and rise along x and y."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    for point in range(8):
        row, side = point // 2, point % 2
        across = outline[row, side, 0]
        along = outline[row, side, 1] + (_MARGIN if row == 0 else -_MARGIN if row == 3 else 0)
        points[point, 0], points[point, 1] = across * cos - along * sin, across * sin + along * cos
        points[point, 2] = surface_under(ground, x + points[point, 0], y + points[point, 1], top)[0]
    _, rise_x, rise_y = surface_under(
        ground, x + (points[4, 0] + points[5, 0]) / 2, y + (points[4, 1] + points[5, 1]) / 2, top
    )
    if math.hypot(rise_x, rise_y) > _STEEPEST:
        rise_x = rise_y = 0.0
    # On rolling ground, a plane through the whole sole is better than that of the triangle under the ball.
    length, width = outline[0, 0, 1] - outline[3, 0, 1] + 2 * _MARGIN, outline[0, 1, 0] - outline[0, 0, 0]
    backward = (points[0, 2] + points[1, 2] - points[6, 2] - points[7, 2]) / (2 * length)
    leftward = (points[1, 2] - points[0, 2] + points[7, 2] - points[6, 2]) / (2 * width)
    fit_x, fit_y = leftward * cos - backward * sin, leftward * sin + backward * cos
    if math.hypot(fit_x - rise_x, fit_y - rise_y) < 0.25:
        rise_x, rise_y = fit_x, fit_y
    height = -math.inf
    for point in range(8):
        points[point, 2] -= rise_x * points[point, 0] + rise_y * points[point, 1]
        height = max(height, points[point, 2])
    if height == -math.inf:
        return 1e3, height, 0.0, 0.0
    cost = 0.0
    for point in range(8):
        cost += _SUPPORT[point // 2] * min(max(height - points[point, 2] - 0.01, 0) / _DEEPEST_GAP, 1)
    beyond_x, beyond_y = (
        (points[6, 0] + points[7, 0]) / 2 + _TOE_ROOM * sin,
        (points[6, 1] + points[7, 1]) / 2 - _TOE_ROOM * cos,
    )
    if (
        surface_under(ground, x + beyond_x, y + beyond_y, top)[0] - rise_x * beyond_x - rise_y * beyond_y
        > height + 0.06
    ):
        cost += 0.5
    return cost, height, rise_x, rise_y


@inner
def set_down(
    ground: Ground, outline: Floats, travel: tuple[float, float], play: float, step: float, other_z: float,
    points: Floats, out: Floats,
) -> float:  # fmt: skip
    """Move the footprint `out` by up to `play` along `travel` to where it rests well, and return by how much.

    `step` is the height of a comfortable step from the other foot. `points` is (8, 3) scratch.
    """
    x, y, z, yaw = out[X], out[Y], out[Z], out[YAW]
    best, moved = math.inf, 0.0
    out[RISE_X] = out[RISE_Y] = 0
    for aside in (0.0, 0.05, -0.05):
        for attempt in range(2 * int(play / _SHIFT) + 1):
            shift = (attempt + 1) // 2 * (_SHIFT if attempt % 2 else -_SHIFT)
            cost = 0.8 * (shift / play) ** 2 + 10 * abs(aside)
            if cost >= best:
                break
            at_x, at_y = x + shift * travel[0] - aside * travel[1], y + shift * travel[1] + aside * travel[0]
            badness, height, rise_x, rise_y = _rest(ground, outline, at_x, at_y, yaw, z + 0.5, points)
            if height < z - 0.7:
                continue
            cost += badness + 8 * max(abs(height - other_z) - step, 0) + 6 * max(abs(height - z) - 0.25, 0)
            if cost < best:
                best, moved = cost, shift
                out[X], out[Y], out[Z], out[RISE_X], out[RISE_Y] = at_x, at_y, height, rise_x, rise_y
    return moved


@kernel
def lift_needed(ground: Ground, points: Floats, tops: Floats, margins: Floats, swings: Floats) -> Floats:
    """How far to raise a swinging foot so that its (samples, n, 3) points pass `margins` above the ground.

    `swings` is the share of its swing at each sample, and 0 on the ground. The result is an arch over each swing.
    """
    lifts = np.zeros(len(points))
    for sample in range(len(points)):
        for point in range(points.shape[1] if swings[sample] > 0 else 0):
            height = surface_under(ground, points[sample, point, 0], points[sample, point, 1], tops[sample])[0]
            lifts[sample] = max(lifts[sample], height + margins[sample] - points[sample, point, 2])
    start = 0
    while start < len(points) - 1:
        steepest, corner = -math.inf, start + 1
        for later in range(start + 1, len(points)):
            slope = (lifts[later] - lifts[start]) / (later - start)
            if slope >= steepest:
                steepest, corner = slope, later
            if swings[later] == 0:
                break
        for between in range(start + 1, corner):
            lifts[between] = lifts[start] + steepest * (between - start)
        start = corner
    return lifts
