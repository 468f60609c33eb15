"""How long a line lasts. That comes from its text or its recording alone, and voices are fitted to it."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from .wav import read_layout

PAUSE = 0.35  # seconds after each sentence
_SYLLABLE, _LETTER, _COMMA, _ONSET = 0.09, 0.04, 0.2, 0.15  # seconds
_END = re.compile(r"(?<=[.!?…])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.)\s+(?![a-z])|(?<=[。！？])(?=.)")


class SpokenLine(NamedTuple):
    text: str
    voice: str | None = None
    file: str | None = None  # a recording of it


class Sentence(NamedTuple):
    text: str
    start: float  # seconds into the line
    seconds: float


def speaking_time(text: str) -> float:
    plain = unicodedata.normalize("NFKD", text.casefold())
    syllables = sum(max(len(re.findall("[aeiouy]+", word)), 1) for word in re.findall("[a-z]+", plain))
    syllables -= len(re.findall(r"[aeiouy][b-df-hj-km-np-tv-xz]+e\b", plain))
    letters = len(re.findall("[a-z]", plain))
    for sign in re.findall(r"[^\W_a-z]|[%&$€£+=@]", plain):
        # A digit, symbol or ideograph is a word; a letter of another alphabet is just a letter.
        is_word = not sign.isalpha() or ord(sign) >= 0x3040
        syllables, letters = syllables + 2 * is_word, letters + (5 if sign.isdigit() else 2)
    return _ONSET + _SYLLABLE * syllables + _LETTER * letters + _COMMA * len(re.findall(r"[,;:—–]\s", plain))


def sentences(line: SpokenLine) -> list[Sentence]:
    """Split a line into timed sentences. A recording is taken whole."""
    if line.file:
        layout = read_layout(Path(line.file))
        return [Sentence(line.text, 0.0, layout.frames / layout.rate)]
    texts: list[str] = []
    for piece in _END.split(line.text):
        if texts and not (re.search(r"\w", piece) and re.search(r"\w", texts[-1])):
            texts[-1] += f" {piece}"  # dots alone are no sentence
        else:
            texts.append(piece)
    found, start = [], 0.0
    for text in texts:
        found.append(Sentence(text, start, speaking_time(text)))
        start += found[-1].seconds + PAUSE
    return found


def line_seconds(line: SpokenLine) -> float:
    """Return the seconds that a line lasts, with the pause after it."""
    return sum(sentence.seconds + PAUSE for sentence in sentences(line))
