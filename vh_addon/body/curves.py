"""Easing, smoothing and sampling along the first axis of arrays."""

import math

import numpy as np

from ..arrays import Floats
from ..kernel import kernel


def ease(share: Floats) -> Floats:
    """From 0 to 1 with no speed at either end, and flat beyond them."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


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
                result[index] = (
                    max(result[index], shifted[index]) if highest else result[index] + weight * shifted[index]
                )
        for index in range(0 if highest else count):
            result[index] /= total
    return out


def _along_time(values: Floats, half: float, highest: bool) -> Floats:
    series = np.array(values.reshape(len(values), -1).T, np.float64, order="C")
    return _slide(series, float(half), highest).T.reshape(values.shape)


def blur(values: Floats, half: float) -> Floats:
    """A bell-shaped average over `half` samples each way."""
    return _along_time(values, half, highest=False)


def cover(values: Floats, half: float) -> Floats:
    """A smooth curve that is nowhere below the values."""
    return blur(_along_time(values, half, highest=True), half)


def sample(table: Floats, at: Floats) -> Floats:
    """Rows at fractional indices, held at the ends."""
    at = np.clip(at, 0, len(table) - 1)
    below = np.minimum(at.astype(int), len(table) - 2)
    share = (at - below).reshape(at.shape + (1,) * (table.ndim - 1))
    return table[below] * (1 - share) + table[below + 1] * share


def through(keys: dict[float, float], at: Floats) -> Floats:
    """A smooth curve through the keys that never overshoots them, level at both ends."""
    times, values = np.array(list(keys.items())).T
    widths = np.diff(times)
    slopes = np.diff(values) / widths
    product = slopes[:-1] * slopes[1:]
    tangents = np.pad(2 * np.maximum(product, 0) / np.where(product > 0, slopes[:-1] + slopes[1:], 1), 1)
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(widths) - 1)
    share = (at - times[key]) / widths[key]
    bend = share * (1 - share) * widths[key] * (tangents[key] * (1 - share) - tangents[key + 1] * share)
    return values[key] + (values[key + 1] - values[key]) * ease(share) + bend


def whipping(points: Floats, allowed: Floats, rate: float) -> Floats:
    """A smooth weight that reaches 1 wherever (samples, …, 3) points accelerate 60% faster than allowed."""
    apart = round(rate / 24)
    change = np.linalg.norm(points[2 * apart :] - 2 * points[apart:-apart] + points[: -2 * apart], axis=-1)
    worst = np.pad(change.reshape(len(change), -1).max(axis=1), apart) * (rate / apart) ** 2
    return cover(ease((worst / allowed - 1) / 0.6), 0.06 * rate)
