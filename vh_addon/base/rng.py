"""Random numbers that are a hash of the seed, the group, the purpose and the agent, so no draw depends on another."""

import hashlib
from functools import lru_cache

import numpy as np

from .arrays import Floats, Ints

# Made once, and as arrays: most draws are for a few agents, where converting a scalar costs as much as using it.
_GOLDEN, _LAST_SHIFT = np.array(0x9E3779B97F4A7C15, np.uint64), np.array(31, np.uint64)
_ROUNDS = [
    (np.array(shift, np.uint64), np.array(factor, np.uint64))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
]


def draw(seed: int, group: str, purpose: str, numbers: Ints) -> Floats:
    """Draw one number in [0, 1) for each of `numbers`, usually the agents' numbers within their group."""
    return _fraction(_split_mix(_hashed((seed, group, purpose)), numbers))


def draw_one(seed: int, group: str, purpose: str, number: int) -> float:
    """Draw one number in [0, 1) as `draw` does, many times as fast for a single one."""
    bits = (_hashed((seed, group, purpose)).item() + number * _GOLDEN.item()) % 2**64
    for shift, factor in _ROUNDS:
        bits = (bits ^ (bits >> shift.item())) * factor.item() % 2**64
    return float((bits ^ (bits >> _LAST_SHIFT.item())) >> 11) * 2.0**-53


def keys_of(seed: int, group: str, numbers: Ints) -> Ints:
    """Return a uint64 key for each of these numbers of agents within a group, for `draw_keyed`."""
    return _split_mix(_hashed((seed, group)), numbers)


def draw_keyed(keys: Ints, purpose: str, counts: Ints) -> Floats:
    """Draw the `counts`th number in [0, 1) of each agent's series for this purpose. They may be of many groups."""
    return _fraction(_split_mix(keys ^ _hashed(purpose), counts))


@lru_cache(maxsize=4096)
def _hashed(what: object) -> Ints:
    return np.frombuffer(hashlib.blake2b(repr(what).encode(), digest_size=8).digest(), "<u8")


def _split_mix(key: Ints, numbers: Ints) -> Ints:
    """The SplitMix64 sequence, entered at each number."""
    bits = key + np.asarray(numbers).astype(np.uint64) * _GOLDEN
    for shift, factor in _ROUNDS:
        bits = (bits ^ (bits >> shift)) * factor
    return bits ^ (bits >> _LAST_SHIFT)


def _fraction(bits: Ints) -> Floats:
    return (bits >> np.uint64(11)) * 2.0**-53


def lerp_span(span: tuple[float, float], weights: Floats) -> Floats:
    """Interpolate across a span, by weights from 0 to 1."""
    return span[0] + (span[1] - span[0]) * weights
