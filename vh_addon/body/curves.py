"""Easing, smoothing and sampling along the first axis of arrays."""

import math

import numpy as np

from ..arrays import Floats


def ease(share: Floats) -> Floats:
    """From 0 to 1 with no speed at either end, and flat beyond them."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def _windows(values: Floats, half: int) -> Floats:
    held = values[np.clip(np.arange(-half, len(values) + half), 0, len(values) - 1)]
    return np.lib.stride_tricks.sliding_window_view(held, 2 * half + 1, axis=0)


def blur(values: Floats, half: float) -> Floats:
    """A bell-shaped average over `half` samples each way."""
    reach = math.ceil(half)
    weights = 1 + np.cos(np.pi * np.arange(-reach, reach + 1) / (half + 1))
    return _windows(values, reach) @ (weights / weights.sum())


def cover(values: Floats, half: float) -> Floats:
    """A smooth curve that is nowhere below the values."""
    return blur(_windows(values, math.ceil(half)).max(axis=-1), half)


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
