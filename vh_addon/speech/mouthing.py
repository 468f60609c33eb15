"""Which shape the mouth has when: from phonemes, or else from spelling."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from .sounds import HOP, Sound, audible, windows

REST = ""
# IPA, and so plain spelling too. All other sounds are `ih`: the lips just apart.
_LETTERS = {"aa": "aɑɐæʌɒ", "ee": "eɛɜəɚɝ", "oh": "oɔøœ", "ou": "uʊwʉɯʍʏ", "pp": "pbmɱ", "ff": "fvʋ"}
_SHAPES = {letter: shape for shape, letters in _LETTERS.items() for letter in letters}
_CLOSING = 0.04  # seconds
_BANDS = np.geomspace(150, 4000, 17)  # Hz


class Visemes(NamedTuple):
    shapes: list[str]
    starts: Floats  # seconds; each lasts until the next, and the last is REST


def from_phonemes(phonemes: list[tuple[str, float]], seconds: float) -> Visemes:
    """Find the shapes for IPA phonemes with start times. A diphthong shares its time between its vowels."""
    shapes: list[str] = []
    starts: list[float] = []
    for (phoneme, start), end in zip(phonemes, [*(start for _, start in phonemes[1:]), seconds]):
        letters = [sign for sign in phoneme if unicodedata.category(sign) in ("Ll", "Lo") and "(" not in phoneme]
        parts = [_SHAPES.get(letter, "ih") for letter in letters] or [REST]
        if parts[0] == "pp" and starts:  # the lips meet before the sound that they release
            start = max(start - _CLOSING, (starts[-1] + start) / 2)
        shapes += parts
        starts += np.linspace(start, end, len(parts), endpoint=False).tolist()
    return Visemes([*shapes, REST], np.minimum(np.maximum.accumulate([*starts, seconds]), seconds))


def from_spelling(text: str, seconds: float) -> Visemes:
    plain = unicodedata.normalize("NFKD", text.casefold())
    for written, said in ((r"(?<=\w\w[^aeiou\W])e\b|(?<=[iu])gh", ""), ("oo", "u"), ("ph", "f"), ("ee|ea", "i")):
        plain = re.sub(written, said, plain)
    shapes: list[str] = []
    for sign in plain:
        if sign in ",;:.!?":
            shapes += [REST] * 2
        elif sign.isascii() and sign.isalpha():
            shapes.append(_SHAPES.get(sign, "ih"))
        elif sign.isalnum():  # digits and other alphabets: some syllable, always the same for one sign
            shapes += ["ih", ("aa", "ee", "oh")[ord(sign) % 3]]
    while shapes and shapes[-1] == REST:
        shapes.pop()
    ends = np.cumsum([0, *(1.0 if shape in ("ih", "pp", "ff") else 1.8 for shape in shapes)])
    return Visemes([*shapes, REST], ends * seconds / max(ends[-1], 1))


def over_speech(mouthing: Visemes, sound: Sound) -> Visemes:
    """Spread the shapes over the moments on which something is heard, and rest on the others."""
    heard = audible(sound)
    said = [(shape, span) for shape, span in zip(mouthing.shapes, np.diff(mouthing.starts)) if shape != REST]
    ends = np.cumsum([span for _, span in said or [("aa", 1.0)]])
    chosen = np.searchsorted(ends / ends[-1], heard.cumsum() / (heard.sum() + 1))
    shapes = [(said[n][0] if said else "aa") if loud else REST for n, loud in zip(chosen, heard)]
    return Visemes([*shapes, REST], HOP * np.arange(len(shapes) + 1))


def aligned(mouthing: Visemes, model: Sound, sound: Sound) -> Visemes:
    """Move the shapes from their times in `model` to those in another sound of the words, by time warping."""
    ours, theirs = _spectra(model), _spectra(sound)
    cost, steps = np.full(len(ours) + 3, np.inf), np.zeros((len(theirs), len(ours)), np.uint8)
    cost[3] = 0
    for hop, spectrum in enumerate(theirs):
        # The model may wait, keep pace, or skip; it waits for free only in silence.
        waiting = cost[3:] + 0.4 * (ours[:, -1] > 0)
        ways = np.stack([waiting, cost[2:-1], cost[1:-2] + 0.4, cost[:-3] + 1.2])
        steps[hop], cost[3:] = ways.argmin(axis=0), ways.min(axis=0) + np.linalg.norm(ours - spectrum, axis=1)
    if np.isinf(cost[-1]):  # far more words than were recorded
        return over_speech(mouthing, sound)
    path = [len(ours) - 1]
    for row in steps[:0:-1]:
        path.append(path[-1] - int(row[path[-1]]))
    chosen = np.searchsorted(mouthing.starts, HOP * np.array(path[::-1]), "right") - 1
    matched = [mouthing.shapes[n] for n in chosen]
    shapes = [shape or "aa" if loud or shape == "pp" else REST for shape, loud in zip(matched, audible(sound))]
    return Visemes([*shapes, REST], HOP * np.arange(len(shapes) + 1))


def _spectra(sound: Sound) -> Floats:
    """(hops, features): each spectrum's outline, less what is usual for the voice; and last, if it is heard."""
    pieces, heard = windows(sound), audible(sound)
    pitches = np.fft.rfftfreq(pieces.shape[1], 1 / sound.rate)
    bands = np.array([np.interp(pitches, _BANDS[n : n + 3], (0, 1, 0)) for n in range(len(_BANDS) - 2)])
    power = np.abs(np.fft.rfft(pieces)) ** 2 @ bands.T
    cosines = np.cos(np.outer(np.arange(15) + 0.5, np.arange(7)) * np.pi / 15)
    outline = np.log(power + 1e-5 * power.max() + 1e-12) @ cosines
    speech = outline[heard] if heard.any() else outline
    scores = (outline - speech.mean(axis=0)) / (speech.std(axis=0) + 1e-9)
    return np.column_stack([scores * heard[:, None], 3.0 * heard])
