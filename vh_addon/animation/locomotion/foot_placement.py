"""Setting a sole down on the real triangles: where near a spot it rests best, and at what tilt."""

import math

import numpy as np

from ...base.arrays import Floats
from ...jit.kernel import inner, kernel
from ...world.geometry.ground import Ground, surface_under

# Columns of a footprint.
X, Y, Z, YAW, RISE_X, RISE_Y = range(6)

Spot = tuple[float, float, float, float]  # x, y, yaw, and the height below which ground counts

_MARGIN = 0.008  # so that no toe ends up under the next step
_STEEPEST = 1.3
_DEEPEST_GAP = 0.12
_SUPPORT = (0.12, 0.4, 2.0, 0.1)  # the cost of a gap under the heel, arch, ball and tip
_SHIFT = 0.02
_AWKWARD = 1.5  # a cost above that of any tread
_BLOCK = 0.8  # metres above the highest footing in which obstacles are looked for
_FEET_APART = 0.14
_BETWEEN = 4  # further probes between two rows of the outline
_TOE_ROOM = 0.07  # in front of a riser, which the toes need to get clear of it


@inner
def _ground_under(ground: Ground, spot: Spot, rise_x: float, rise_y: float, across: float, along: float) -> float:
    """The height at which a tilted sole would have one of its points on the ground."""
    x, y, yaw, top = spot
    cos, sin, steepness = math.cos(yaw), math.sin(yaw), rise_x * rise_x + rise_y * rise_y
    at_x, at_y = across * cos - along * sin, across * sin + along * cos
    shortening = (at_x * rise_x + at_y * rise_y) * (1 - 1 / math.sqrt(1 + steepness)) / (steepness + 1e-12)
    at_x, at_y = at_x - shortening * rise_x, at_y - shortening * rise_y
    return surface_under(ground, x + at_x, y + at_y, top)[0] - rise_x * at_x - rise_y * at_y


@inner
def _probe(
    ground: Ground, outline: Floats, spot: Spot, rise_x: float, rise_y: float, points: Floats
) -> tuple[float, float]:
    """How badly a sole with this tilt rests at a spot, and its height. `points` gets the ground under its outline."""
    height = -math.inf
    for point in range(8):
        row, side = point // 2, point % 2
        along = outline[row, side, 1] + (_MARGIN if row == 0 else -_MARGIN if row == 3 else 0)
        points[point] = _ground_under(ground, spot, rise_x, rise_y, outline[row, side, 0], along)
        height = max(height, points[point])
    if height == -math.inf:
        return 1e3, height
    ahead = _ground_under(ground, spot, rise_x, rise_y, 0.0, outline[3, 0, 1] - _TOE_ROOM)
    cost = 0.5 if ahead > height + 0.06 else 0.0
    for point in range(8):
        cost += _SUPPORT[point // 2] * min(max(height - points[point] - 0.01, 0) / _DEEPEST_GAP, 1)
    return cost, height


@inner
def _rest(ground: Ground, outline: Floats, spot: Spot, points: Floats) -> tuple[float, float, float, float]:
    """How badly a sole rests at a spot, and the plane that it lies in: height, and rise along x and y."""
    x, y, yaw, top = spot
    cos, sin = math.cos(yaw), math.sin(yaw)
    _, rise_x, rise_y = surface_under(ground, x - outline[2, 0, 1] * sin, y + outline[2, 0, 1] * cos, top)
    if math.hypot(rise_x, rise_y) > _STEEPEST:
        rise_x = rise_y = 0.0
    cost, height = _probe(ground, outline, spot, rise_x, rise_y, points)
    if cost == 0:
        return cost, height, rise_x, rise_y
    # On rolling ground a plane through the whole sole beats the triangle under the ball; on rubble, a level one does.
    length, width = outline[0, 0, 1] - outline[3, 0, 1], outline[0, 1, 0] - outline[0, 0, 0]
    backward = (points[0] + points[1] - points[6] - points[7]) / (2 * length)
    leftward = (points[1] - points[0] + points[7] - points[6]) / (2 * width)
    other_x = other_y = 0.0
    if math.hypot(backward, leftward) < 0.3:
        other_x, other_y = rise_x + leftward * cos - backward * sin, rise_y + leftward * sin + backward * cos
    if other_x != rise_x or other_y != rise_y:
        other_cost, other_height = _probe(ground, outline, spot, other_x, other_y, points)
        if other_cost < cost:
            return other_cost, other_height, other_x, other_y
    return cost, height, rise_x, rise_y


@inner
def _poking(ground: Ground, outline: Floats, spot: Spot, height: float, rise_x: float, rise_y: float) -> float:
    """How far the ground comes up through a sole between its probes, as the edge of a tread in a ramp does."""
    deepest = 0.0
    for point in range(2 * 3 * _BETWEEN):
        side, row, fraction = point % 2, point // 2 // _BETWEEN, (point // 2 % _BETWEEN + 0.5) / _BETWEEN
        across = outline[row, side, 0] + fraction * (outline[row + 1, side, 0] - outline[row, side, 0])
        along = outline[row, side, 1] + fraction * (outline[row + 1, side, 1] - outline[row, side, 1])
        deepest = max(deepest, _ground_under(ground, spot, rise_x, rise_y, across, along) - height)
    return deepest


@inner
def _is_in_block(ground: Ground, outline: Floats, spot: Spot) -> bool:
    """Whether the toes or the heel are in something too high to step on, such as the side of a flight of stairs."""
    x, y, yaw, top = spot
    for point in range(4):
        across, along = outline[3 * (point // 2), point % 2, 0], outline[3 * (point // 2), point % 2, 1]
        if _ground_under(ground, (x, y, yaw, top + _BLOCK), 0.0, 0.0, across, along) > top:
            return True
    return False


@inner
def set_down(
    ground: Ground, outline: Floats, travel: tuple[float, float], play: float, step: float, other: Floats,
    points: Floats, out: Floats,
) -> float:  # fmt: skip
    """Move the footprint `out` along `travel` to where it rests well, and return by how much.

    It moves by up to `play`, or twice that from an awkward spot. `step` is the height of a comfortable step from the
    `other` foot. `points` is scratch for 8 numbers.
    """
    x, y, z, yaw = out[X], out[Y], out[Z], out[YAW]
    best, moved = math.inf, 0.0
    out[RISE_X] = out[RISE_Y] = 0
    for aside in (0.0, 0.05, -0.05, 0.1, -0.1, 0.16, -0.16):
        for attempt in range(2 * int(2 * play / _SHIFT) + 1):
            shift = (attempt + 1) // 2 * (_SHIFT if attempt % 2 else -_SHIFT)
            stretch = abs(shift) / play
            cost = 0.8 * stretch * min(stretch, 1) + 10 * abs(aside)
            if cost >= best or (best < _AWKWARD and (stretch > 1 or abs(aside) > 0.05)):
                break
            at_x, at_y = x + shift * travel[0] - aside * travel[1], y + shift * travel[1] + aside * travel[0]
            spot = (at_x, at_y, yaw, z + 0.5)
            badness, height, rise_x, rise_y = _rest(ground, outline, spot, points)
            if height < z - 0.7:
                continue
            cost += badness + 20 * max(abs(height - other[Z]) - step, 0) + 6 * max(abs(height - z) - 0.25, 0)
            if abs(aside) > 0.05:
                cost += 20 * max(_FEET_APART - math.hypot(at_x - other[X], at_y - other[Y]), 0)
            if cost < best:
                poking = max(_poking(ground, outline, spot, height, rise_x, rise_y) - 0.005, 0)
                cost, height = cost + 40 * poking + 4 * _is_in_block(ground, outline, spot), height + poking
            if cost < best:
                best, moved = cost, shift
                out[X], out[Y], out[Z], out[RISE_X], out[RISE_Y] = at_x, at_y, height, rise_x, rise_y
    return moved


@kernel
def lift_needed(ground: Ground, points: Floats, tops: Floats, margins: Floats, swings: Floats) -> Floats:
    """How far to raise a swinging foot so that its (samples, n, 3) points pass `margins` above the ground.

    `swings` is the fraction of its swing at each sample, and 0 on the ground. The result is an arch over each swing.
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
