"""The velocity nearest to a wish that satisfies a set of half-planes: a linear program in two variables.

`planes` has three rows: each column says `normal_x * x + normal_y * y >= least`, with a normal of unit length.
"""

import math

from ..base.arrays import Floats
from ..jit.kernel import inline, inner

_PARALLEL = 1e-6
_SLACK = 1e-9


@inline
def solve(
    planes: Floats, count: int, top: float, wish_x: float, wish_y: float, furthest: bool
) -> tuple[float, float, int]:
    """Return the allowed velocity, at most `top` fast, nearest to the wish or, if `furthest`, furthest along it.

    Also returns how many planes were met: fewer than `count` if there is no such velocity.
    """
    length = math.sqrt(wish_x * wish_x + wish_y * wish_y)
    scale = top / length if furthest or length > top else 1.0
    x, y = wish_x * scale, wish_y * scale
    for plane in range(count):
        normal_x, normal_y, least = planes[0, plane], planes[1, plane], planes[2, plane]
        if normal_x * x + normal_y * y >= least:
            continue
        # The best now lies on this plane's edge, at `least * normal + along * (-normal_y, normal_x)`.
        if least > top:
            return x, y, plane
        high = math.sqrt(max(top * top - least * least, 0.0))
        low = -high
        for earlier in range(plane):
            rate = planes[1, earlier] * normal_x - planes[0, earlier] * normal_y
            lacking = planes[2, earlier] - least * (planes[0, earlier] * normal_x + planes[1, earlier] * normal_y)
            # A parallel edge allows all of this one or none. The slack is for twins, as from two walls at one corner.
            rate = rate if abs(rate) > _PARALLEL else 1e-30
            bound = (lacking - _SLACK) / rate
            low = max(low, bound if rate > 0 else -math.inf)
            high = min(high, bound if rate < 0 else math.inf)
        if low > high:
            return x, y, plane
        along = wish_y * normal_x - wish_x * normal_y
        along = (high if along > 0 else low) if furthest else min(max(along, low), high)
        x, y = least * normal_x - along * normal_y, least * normal_y + along * normal_x
    return x, y, count


@inner
def least_violation(
    planes: Floats, firm: int, met: int, count: int, top: float, x: float, y: float, spare: Floats
) -> tuple[float, float]:
    """Return the x and y that keep the first `firm` of `count` planes, and break the worst of the rest the least.

    It goes on from the `x`, `y` and `met` that `solve` returned. `spare`, shaped like `planes`, is overwritten.
    """
    for plane in range(firm):
        spare[0, plane], spare[1, plane], spare[2, plane] = planes[0, plane], planes[1, plane], planes[2, plane]
    harm = 0.0
    for plane in range(max(met, firm), count):
        normal_x, normal_y, least = planes[0, plane], planes[1, plane], planes[2, plane]
        if least - normal_x * x - normal_y * y <= harm:
            continue
        kept = firm
        for earlier in range(firm, plane):  # where that one is broken no more than this one
            gap_x, gap_y = planes[0, earlier] - normal_x, planes[1, earlier] - normal_y
            length = math.sqrt(gap_x * gap_x + gap_y * gap_y)
            if length > _PARALLEL:
                spare[0, kept], spare[1, kept] = gap_x / length, gap_y / length
                spare[2, kept] = (planes[2, earlier] - least) / length
                kept += 1
        better_x, better_y, solved = solve(spare, kept, top, normal_x, normal_y, True)
        if solved == kept:
            x, y = better_x, better_y
        harm = least - normal_x * x - normal_y * y
    return x, y
