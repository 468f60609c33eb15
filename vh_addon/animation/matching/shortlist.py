"""The blocks of frames whose way is most like the path's, and the cheapest cuts into them."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inline, inner, single
from .tables import BLOCK, PROBE, SearchTables

WEIGHTS = (300.0, 200.0, 120.0)  # of a square metre's miss, at each of AHEAD
_YAW_WEIGHT = 9.0
SLOW = 24.0  # the weighted squares of a way too short to be scaled or steered
_BY_SCALING, _BY_STEERING = 0.72, 0.5  # the parts of a miss that warping makes up for nothing
BIAS_SECONDS = 0.8
_NEVER = np.float32(1e30)


@inner
def misfits(futures: Floats, wanted: Floats, out: Floats) -> None:
    """Fill `out` with what it would cost to warp each of (9, n) futures onto the `wanted` one."""
    for at in range(len(out)):
        out[at] = 0
    for part in range(2, 9, 3):
        yaws, yaw = futures[part], single(wanted[part])
        for at in range(len(out)):
            out[at] += single(_YAW_WEIGHT) * (yaw - yaws[at]) * (yaw - yaws[at])
    x0, y0, x1, y1, x2, y2 = futures[0], futures[1], futures[3], futures[4], futures[6], futures[7]
    w0, w1, w2 = single(WEIGHTS[0]), single(WEIGHTS[1]), single(WEIGHTS[2])
    a0, b0, a1, b1 = single(wanted[0]), single(wanted[1]), single(wanted[3]), single(wanted[4])
    a2, b2 = single(wanted[6]), single(wanted[7])
    whole = w0 * (a0 * a0 + b0 * b0) + w1 * (a1 * a1 + b1 * b1) + w2 * (a2 * a2 + b2 * b2)
    for at in range(len(out)):
        p0, q0, p1, q1, p2, q2 = x0[at], y0[at], x1[at], y1[at], x2[at], y2[at]
        own = w0 * (p0 * p0 + q0 * q0) + w1 * (p1 * p1 + q1 * q1) + w2 * (p2 * p2 + q2 * q2)
        along = w0 * (a0 * p0 + b0 * q0) + w1 * (a1 * p1 + b1 * q1) + w2 * (a2 * p2 + b2 * q2) - own
        across = w0 * (b0 * p0 - a0 * q0) + w1 * (b1 * p1 - a1 * q1) + w2 * (b2 * p2 - a2 * q2)
        saved = single(_BY_SCALING) * along * along + single(_BY_STEERING) * across * across
        out[at] += whole - own - along - along - saved / (own + single(SLOW))


@inline
def misfit(futures: Floats, frame: int, wanted: Floats) -> tuple[float, float, float, float]:
    """As `misfits` for one frame; then the scale, the angle and the weighted square of its way that suit best."""
    cost = own = along = across = 0.0
    for ahead in range(3):
        x, y, weight = futures[frame, 3 * ahead], futures[frame, 3 * ahead + 1], WEIGHTS[ahead]
        off_x, off_y = wanted[3 * ahead] - x, wanted[3 * ahead + 1] - y
        off_yaw = wanted[3 * ahead + 2] - futures[frame, 3 * ahead + 2]
        cost += weight * (off_x * off_x + off_y * off_y) + _YAW_WEIGHT * off_yaw * off_yaw
        own += weight * (x * x + y * y)
        along += weight * (off_x * x + off_y * y)
        across += weight * (off_y * x - off_x * y)
    whole = own + SLOW
    cost -= (_BY_SCALING * along * along + _BY_STEERING * across * across) / whole
    onward = max(whole + along, 0.3 * whole)
    return cost, math.sqrt(onward * onward + across * across) / whole, math.atan(across / onward), own


@inner
def rank(costs: Floats, count: int, best: Ints) -> int:
    """Fill `best` with the indices of the least of the first `count` costs, in order, and return how many there are."""
    filled = 0
    for index in range(count):
        if filled == len(best) and costs[index] >= costs[best[filled - 1]]:
            continue
        filled = min(filled + 1, len(best))
        at = filled - 1
        while at > 0 and costs[best[at - 1]] > costs[index]:
            best[at] = best[at - 1]
            at -= 1
        best[at] = index
    return filled


@inner
def shortlist(tables: SearchTables, wanted: Floats, biases: Floats, probed: Floats, costs: Floats, best: Ints) -> int:
    """Rank the blocks into `best`. `probed` and `costs` are scratch, for each probe and each block."""
    misfits(tables.probes, wanted, probed)
    closing = tables.probe_closing
    for block in range(len(costs)):
        least = _NEVER
        for probe in range(block * (BLOCK // PROBE), (block + 1) * (BLOCK // PROBE)):
            least = min(least, probed[probe] + closing[probe])
        costs[block] = least + BIAS_SECONDS * biases[block]
    return rank(costs, len(costs), best)


@inner
def cut_costs(tables: SearchTables, frame: int, block: int, out: Floats) -> None:
    """Fill `out` with how unlike a frame's pose is that of each frame of a block."""
    for lane in range(BLOCK):
        out[lane] = 0
    for feature in range(0, tables.features.shape[1], 4):
        own, others = tables.features[frame, feature:], tables.block_features[block, feature:]
        a, b, c, d = own[0], own[1], own[2], own[3]
        p, q, r, s = others[0], others[1], others[2], others[3]
        for lane in range(len(out)):
            e, f, g, h = p[lane] - a, q[lane] - b, r[lane] - c, s[lane] - d
            out[lane] += e * e + f * f + g * g + h * h
