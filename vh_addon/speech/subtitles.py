"""Subtitles, and their SubRip (.srt) form."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .lines import PAUSE, SpokenLine, sentences, speaking_time

_LONGEST = 84  # characters on screen at once: two rows
_TIME = r"(\d+):(\d\d):(\d\d)[,.](\d\d\d)"
_CUE = re.compile(rf"^{_TIME} *--> *{_TIME}.*\n((?:.+\n?)+)", re.MULTILINE)
# SubRip has no way to quote what players take for tags, styles, entities or times, so their full-width twins stand in.
_PLAIN, _WIDE = "<>{}\\&", "＜＞｛｝＼＆"
_MARKUP = re.compile(r"[<>{}\\]|&(?=#?\w+;)")


class Cue(NamedTuple):
    start: float  # seconds from the first frame
    end: float
    text: str


def cues_of(line: SpokenLine, began: float, start: float, end: float) -> Iterator[Cue]:
    """Yield the subtitles of a line that `began` then, and is heard from `start` to `end`, in seconds."""
    for sentence in sentences(line):
        count, time = math.ceil(len(sentence.text) / _LONGEST), began + sentence.start
        pieces = textwrap.wrap(sentence.text, min(len(sentence.text) // max(count, 1) + 10, _LONGEST))
        lengths = [speaking_time(piece) for piece in pieces]
        for number, (piece, length) in enumerate(zip(pieces, lengths), 1):
            until = time + sentence.seconds * length / sum(lengths) + PAUSE * (number == len(pieces))
            if max(time, start) < min(until, end):
                yield Cue(max(time, start), min(until, end), piece)
            time = until


def to_srt(cues: Iterable[Cue]) -> str:
    """Write cues as SubRip text, in order of time."""

    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"

    def inert(text: str) -> str:
        return _MARKUP.sub(lambda sign: _WIDE[_PLAIN.index(sign[0])], " ".join(text.split()))

    numbered = enumerate(sorted({cue._replace(text=inert(cue.text)) for cue in cues}), 1)
    return "".join(f"{number}\n{clock(cue.start)} --> {clock(cue.end)}\n{cue.text}\n\n" for number, cue in numbered)


def from_srt(text: str) -> list[Cue]:
    """Read the cues of SubRip text."""

    def seconds(clock: list[str]) -> float:
        return sum(int(part) * worth for part, worth in zip(clock, (3600, 60, 1, 0.001)))

    plain = str.maketrans(_WIDE, _PLAIN)
    return [
        Cue(seconds(found[:4]), seconds(found[4:8]), " ".join(found[8].translate(plain).split()))
        for found in _CUE.findall(text)
    ]
