"""How much of each shape a face has on each frame, and where its lids are."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..maths.filters import smoothstep
from ..shot.clock import STEP
from ..speech.lines import SpokenLine
from ..speech.mouthing import REST, Visemes
from ..take.records import Expression, Utterance

BLINK = "blink"
_ONSET, _RELEASE = 0.25, 0.45  # seconds for an emotion to come and to go
_BLEND, _LEAD = 0.09, 0.02  # seconds over which mouth shapes run together, and by which they precede their sound
_BLINK_GAPS = (1.8, 5.5)  # seconds
_SYLLABLE, _BREATH, _VOWELS = (0.16, 0.32), 0.4, ("aa", "oh", "aa")  # seconds; and few shapes, as each is a key
_SHUT = 59.0  # degrees
# Degrees by which the lid drops, and by which its outer end does.
_LIDS = {
    "joy": (-2, 3),
    "sadness": (13, 15),
    "anger": (12, -20),
    "fear": (-16, 8),
    "surprise": (-20, 0),
    "disgust": (20, -7),
}


def emotions(expressions: Sequence[Expression], times: Floats) -> dict[str, Floats]:
    """Return each emotion's weight at `times`, in seconds into the shot. They cross-fade, so never sum above 1."""
    weights: dict[str, Floats] = {}
    for each, following in zip(expressions, [*expressions[1:], None]):
        rise = smoothstep((times - each.start) / _ONSET)
        for shown in weights.values():
            shown *= 1 - rise
        held = following is not None and following.start <= each.end
        fall = 1 if held else 1 - smoothstep((times - each.end) / _RELEASE)
        weights.setdefault(each.emotion, np.zeros(len(times)))[:] += each.amount * rise * fall
    weights.pop("neutral", None)
    return weights


def mouth(spoken: Sequence[tuple[Utterance, Visemes]], times: Floats) -> dict[str, Floats]:
    """Return each mouth shape's weight, 0 to 1, at `times`, in seconds into the shot."""
    weights: dict[str, Floats] = {}
    for utterance, (shapes, starts) in spoken:
        edges = np.clip(utterance.began + starts, utterance.start, utterance.end) - _LEAD
        for shape in sorted(set(shapes) - {REST}):
            # The time spent in this shape so far; its slope over a window is the shape's weight in that window.
            spent = np.append(0, np.cumsum(np.diff(edges) * (np.array(shapes[:-1]) == shape)))
            before, after = (np.interp(times + half, edges, spent) for half in (-_BLEND / 2, _BLEND / 2))
            weights[shape] = weights.get(shape, 0) + (after - before) / _BLEND
    if "pp" in weights:  # lips must meet, however briefly
        shut = np.minimum(2 * weights["pp"], 1)
        weights = {shape: weight * (1 - shut) for shape, weight in weights.items()} | {"pp": shut}
    return {shape: weight.round(3) for shape, weight in weights.items()}


def babble(turns: Sequence[tuple[float, float]], variation: float) -> list[tuple[Utterance, Visemes]]:
    """Return what `mouth` takes, for spans of seconds in which someone speaks with no line: syllables, and breaths."""
    spoken = []
    for start, end in turns:
        draws = np.random.default_rng([int(variation * 2**53), round(start / STEP) % 2**32])
        lengths, vowels, breaths = draws.random((int((end - start) / _SYLLABLE[0]) + 1, 3)).T
        parts = np.outer(_SYLLABLE[0] + np.ptp(_SYLLABLE) * lengths, (0.6, 0.4))
        parts[:, 1] += _BREATH * (breaths < 0.09)
        closures = np.where(breaths < 0.45, REST, "ih").tolist()
        shapes = [shape for vowel, then in zip(vowels, closures) for shape in (_VOWELS[int(3 * vowel)], then)]
        visemes = Visemes([*shapes, REST], np.append(0, parts.cumsum()))
        spoken.append((Utterance(SpokenLine(""), start, start, end), visemes))
    return spoken


def mix_with_speech(felt: dict[str, Floats], said: dict[str, Floats]) -> dict[str, Floats]:
    """Merge the weights from `emotions` and `mouth`. Speech weakens an emotion, or a mouth would open twice."""
    if not said:
        return felt
    talking = np.minimum(np.sum(list(said.values()), axis=0), 1)
    talking = np.convolve(np.pad(talking, 4, "edge"), np.ones(9) / 9, "valid")
    return {name: weight * (1 - 0.35 * talking) for name, weight in felt.items()} | said


def blinks(variation: float, frames: int, fps: float) -> Floats:
    """Return how shut the lids are, (frames,) from 0 to 1. They shut fast, meet on a frame, and open slowly."""
    count = int(frames / fps / _BLINK_GAPS[0]) + 2
    gaps = np.random.default_rng(int(variation * 2**53)).uniform(*_BLINK_GAPS, count)
    shut = np.round((gaps.cumsum() - variation * gaps[0]) * fps)
    moments = (shut[:, None] + np.array([-0.08, 0, 0.17]) * fps).ravel()
    return np.interp(np.arange(frames), moments, np.tile((0.0, 1, 0), count))


def lids(felt: dict[str, Floats], blink: Floats) -> Floats:
    """Return (frames, 2) radians by which a lid, and its outer end, drop for weights from `emotions` and `blinks`."""
    angles = sum((np.outer(weight, _LIDS[name]) for name, weight in felt.items()), np.zeros((len(blink), 2)))
    return np.radians(angles + blink[:, None] * ((_SHUT, 0) - angles))
