"""Random numbers for kernels, keyed as those of `base/rng.py` are."""

import numpy as np

from ...base.arrays import Floats
from ...jit.kernel import inline, inner

_GOLDEN, _ONE, _OTHER = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
ALWAYS = -1  # in place of a tick, for what is so of a person throughout


@inner
def chance(key: int, tick: int, purpose: int) -> float:
    """Return a number in [0, 1) for an agent's key, a tick, and a purpose from 0 to 63."""
    bits = np.uint64(key) + np.uint64(64 * (tick + 2) + purpose) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _ONE
    bits = (bits ^ (bits >> np.uint64(27))) * _OTHER
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def between(least: float, most: float, key: int, tick: int, purpose: int) -> float:
    """Return a number in a span, drawn as `chance` draws."""
    return least + (most - least) * chance(key, tick, purpose)


@inline
def quantile(quantiles: Floats, fraction: float) -> float:
    """Return the value so far, from 0 to below 1, through evenly spaced quantiles."""
    at = fraction * (len(quantiles) - 1)
    return float(quantiles[int(at)] + (at - int(at)) * (quantiles[int(at) + 1] - quantiles[int(at)]))
