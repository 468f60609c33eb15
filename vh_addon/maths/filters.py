"""Easing, smoothing and sampling along the first axis of arrays."""

import math

import numpy as np

from ..base.arrays import Floats, for_kernel
from ..jit.kernel import kernel


def clamp(values: Floats, least: Floats | float, most: Floats | float) -> Floats:
    """Clip values as `np.clip` does, which takes several times as long to start."""
    return np.minimum(np.maximum(values, least), most)


def derivative(values: Floats, seconds: float) -> Floats:
    """Return the change per second along the first axis, as `np.gradient` does, of samples `seconds` apart."""
    rates = np.empty(values.shape)
    rates[1:-1], rates[0], rates[-1] = (values[2:] - values[:-2]) / 2, values[1] - values[0], values[-1] - values[-2]
    return rates / seconds


def smoothstep(fraction: Floats) -> Floats:
    """Ease from 0 to 1, with no speed at either end, and flat beyond them."""
    fraction = clamp(fraction, 0, 1)
    return fraction * fraction * (3 - 2 * fraction)


@kernel
def _slide(series: Floats, half: float, highest: bool) -> Floats:
    """Along each row, held at its ends: the bell-shaped mean over `half` samples each way, or else the highest."""
    reach, count = math.ceil(half), series.shape[1]
    out, held = np.empty_like(series), np.empty(count + 2 * reach)
    for row in range(len(series)):
        for index in range(len(held)):
            held[index] = series[row, min(max(index - reach, 0), count - 1)]
        result, total = out[row], 0.0
        for index in range(count):
            result[index] = -math.inf if highest else 0.0
        for offset in range(2 * reach + 1):
            shifted, weight = held[offset:], 1 + math.cos(math.pi * (offset - reach) / (half + 1))
            total += weight
            for index in range(count):
                so_far = result[index]
                result[index] = max(so_far, shifted[index]) if highest else so_far + weight * shifted[index]
        for index in range(0 if highest else count):
            result[index] /= total
    return out


def _along_time(values: Floats, half: float, highest: bool) -> Floats:
    if values.ndim == 1:
        return _slide(for_kernel(values)[None], float(half), highest)[0]
    return _slide(for_kernel(values.reshape(len(values), -1).T), float(half), highest).T.reshape(values.shape)


def smooth(values: Floats, half: float) -> Floats:
    """Return a bell-shaped average along the first axis, over `half` samples each way."""
    return _along_time(values, half, highest=False)


def running_max(values: Floats, half: float) -> Floats:
    """Return a smooth curve along the first axis, nowhere below the values, looking `half` samples each way."""
    if not np.count_nonzero(values):
        return np.zeros(values.shape)
    return smooth(_along_time(values, half, highest=True), half)


@kernel
def _look_up(tables: Floats, which: Floats, rows: Floats, out: Floats) -> None:
    for index in range(len(out)):
        at = min(max(rows[index], 0.0), tables.shape[1] - 1.0)
        table, row = int(which[index]), int(at) if at > 0 else 0
        after, other = min(row + 1, tables.shape[1] - 1), min(table + 1, len(tables) - 1)
        later, further = at - row, which[index] - table
        a, b, c, d = tables[table, row], tables[table, after], tables[other, row], tables[other, after]
        result = out[index]
        for column in range(len(result)):
            near = a[column] * (1 - later) + b[column] * later
            result[column] = near + further * (c[column] * (1 - later) + d[column] * later - near)


def sample_between(tables: Floats, which: Floats, at: Floats) -> Floats:
    """Interpolate as `sample` does, and between (tables, rows, …) tables: `which` has an index in range per `at`."""
    columns = math.prod(tables.shape[2:])
    out = np.empty((at.size, columns))
    _look_up(for_kernel(tables).reshape(*tables.shape[:2], columns), which, for_kernel(at).ravel(), out)
    return out.reshape(at.shape + tables.shape[2:])


def sample(table: Floats, at: Floats) -> Floats:
    """Interpolate a (rows, …) table linearly at fractional indices, held at the ends, as (*at.shape, …)."""
    at = np.asarray(at)
    return sample_between(table[None], np.zeros(at.size), at)


def monotone_curve(keys: dict[float, float], at: Floats) -> Floats:
    """Sample, at the times `at`, a smooth curve through {time: value} keys, with no overshoot and level ends."""
    times, values = np.array(list(keys.items())).T
    widths = np.diff(times)
    slopes = np.diff(values) / widths
    product = slopes[:-1] * slopes[1:]
    tangents = np.pad(2 * np.maximum(product, 0) / np.where(product > 0, slopes[:-1] + slopes[1:], 1), 1)
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(widths) - 1)
    fraction = (at - times[key]) / widths[key]
    bend = fraction * (1 - fraction) * widths[key] * (tangents[key] * (1 - fraction) - tangents[key + 1] * fraction)
    return values[key] + (values[key + 1] - values[key]) * smoothstep(fraction) + bend


@kernel
def _excess(points: Floats, allowed: Floats, apart: int, rate: float, out: Floats) -> bool:
    """By what fraction of `allowed` the worst point's acceleration passes it, and whether it ever does."""
    found = False
    for at in range(apart, len(points) - apart):
        worst = 0.0
        for point in range(points.shape[1]):
            square = 0.0
            for axis in range(points.shape[2]):
                change = points[at + apart, point, axis] - 2 * points[at, point, axis] + points[at - apart, point, axis]
                square += change * change
            worst = max(worst, square)
        out[at] = math.sqrt(worst) * (rate / apart) * (rate / apart) / allowed[at] - 1
        found |= out[at] > 0
    return found


def overacceleration_weight(points: Floats, allowed: Floats, rate: float) -> Floats:
    """Return a smooth (samples,) weight that reaches 1 where (samples, …, 3) points accelerate 60% too fast.

    `allowed` is (samples,), in the points' units per second squared, and `rate` is in samples a second.
    """
    points, excess = for_kernel(points).reshape(len(points), -1, points.shape[-1]), np.zeros(len(points))
    if _excess(points, for_kernel(allowed), round(rate / 24), float(rate), excess):
        return running_max(smoothstep(excess / 0.6), 0.06 * rate)
    return np.zeros(len(points))
