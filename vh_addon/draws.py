"""Random numbers keyed by who asks and why, so that adding an agent does not reshuffle the others."""

import hashlib

import numpy as np

from .arrays import Floats, Ints


def draw(seed: int, group: str, purpose: str, numbers: Ints) -> Floats:
    """One number in [0, 1) for each of `numbers`, usually the agents' numbers within their group."""
    key = hashlib.blake2b(repr((seed, group, purpose)).encode(), digest_size=8).digest()
    # The SplitMix64 sequence, entered at each number.
    bits = np.frombuffer(key, "<u8") + np.asarray(numbers).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


def between(span: tuple[float, float], shares: Floats) -> Floats:
    return span[0] + (span[1] - span[0]) * shares
