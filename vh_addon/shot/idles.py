"""What a group's `idles` may ask of people who wait."""

from collections.abc import Mapping
from functools import cache

NO_IDLES = "none"
POSTURES = ("hanging", "folded", "clasped", "behind", "pockets", "hips", "chin", "elbow", "phone", "lean")
FIDGETS = ("watch", "face", "hair", "neck", "stretch")
LEGWORK = WEIGHT, FEET = "weight", "feet"
IDLES = (*POSTURES, *FIDGETS, *LEGWORK)


@cache
def idle_weights(idles: str) -> Mapping[str, float]:
    """Return the weights in a group's `idles`, which the reader has put in the form "folded 2, pockets", or "none"."""
    entries = (entry.split() for entry in idles.split(","))
    return {name: float(weight[0]) if weight else 1.0 for name, *weight in entries if name != NO_IDLES}
