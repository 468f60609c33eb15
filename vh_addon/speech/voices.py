"""A line becomes sound and mouth shapes, with the best engine at hand, in the time that the simulation gave it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .engines import EngineError, espeak, find_espeak, piper, piper_models
from .lines import Sentence, SpokenLine, sentences
from .mouthing import Visemes, aligned, from_spelling, over_speech
from .sounds import Sound, read_sound, stretched

_ESPEAK_VOICES = {"female": "en-us+f3", "male": "en-us"}
_PIPER_SPEAKERS = {
    "female": ("ljspeech", "amy", "cori", "kristin", "lessac", "alba", "jenny_dioco", "hfc_female"),
    "male": ("john", "joe", "ryan", "alan", "bryce", "norman", "hfc_male"),
}
_LONGEST_ALIGNED = 120.0  # seconds; the work grows with the square
_NO_VOICE = (
    "No speech engine was found, so lines have subtitles and lip sync but no sound. For a voice, install eSpeak NG "
    "(`apt install espeak-ng`, `brew install espeak-ng`, or its Windows installer) and bake again."
)

_Said = list[tuple[Sound, Visemes]]


class VoicedLine(NamedTuple):
    sound: Sound | None
    mouthing: Visemes


class Voices:
    def __init__(self) -> None:
        self.notices: list[str] = []
        self._library, self._models = find_espeak(), piper_models()

    def deliver(self, line: SpokenLine, usual: str) -> VoicedLine:
        """Speak a line. `usual` is female or male, for one that names no voice, or a voice that this computer lacks."""
        parts, voice = sentences(line), line.voice or usual
        if line.file:
            sound = read_sound(Path(line.file))
            return VoicedLine(sound, self._follow([sound], parts, self._espeak(voice, usual, parts))[0][1])
        said = self._piper(voice, usual, parts) or self._espeak(voice, usual, parts)
        if said:
            return _fitted(said, parts)
        if not self._library:
            self._notice(_NO_VOICE)
        return VoicedLine(None, _joined([from_spelling(part.text, part.seconds) for part in parts], parts))

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def _espeak(self, voice: str, usual: str, parts: list[Sentence]) -> _Said:
        for name in dict.fromkeys([voice, usual]) if self._library else ():
            try:
                return espeak(self._library or "", _ESPEAK_VOICES.get(name.casefold(), name), parts)
            except EngineError as error:
                self._notice(f"eSpeak NG could not speak as '{name}': {error}. `espeak-ng --voices` lists its voices.")
        return []

    def _piper(self, voice: str, usual: str, parts: list[Sentence]) -> _Said:
        speakers = _PIPER_SPEAKERS.get(voice.casefold(), ())
        suited = (name for speaker in speakers for name in self._models if name[5:].startswith(f"-{speaker}-"))
        if (name := next(suited, voice.casefold())) not in self._models:
            return []
        try:
            sounds = piper(self._models[name], parts)
        except EngineError as error:
            self._notice(f"Piper could not speak as '{name}': {error}. `pip install piper-tts` installs it.")
            return []
        return self._follow(sounds, parts, self._espeak(name.split("_")[0], usual, parts))

    @staticmethod
    def _follow(sounds: list[Sound], parts: list[Sentence], models: _Said) -> _Said:
        """Mouth shapes for sounds that come without phonemes, from eSpeak's reading of the words if there is one."""
        if models and max(sound.seconds for sound in sounds) < _LONGEST_ALIGNED:
            return [(sound, aligned(mouthing, model, sound)) for sound, (model, mouthing) in zip(sounds, models)]
        return [(sound, over_speech(from_spelling(part.text, 1), sound)) for sound, part in zip(sounds, parts)]


def _fitted(said: _Said, parts: list[Sentence]) -> VoicedLine:
    rate, mouthings = said[0][0].rate, []
    samples = np.zeros(round((parts[-1].start + parts[-1].seconds) * rate) + 1)
    for (sound, mouthing), part in zip(said, parts):
        # A voice that is early may leave a longer pause, which sounds better than a drawl.
        seconds = min(part.seconds, 1.15 * sound.seconds)
        if seconds * rate >= 1:
            piece, first = stretched(sound, seconds).samples, round(part.start * rate)
            samples[first : first + len(piece)] = piece
        mouthings.append(mouthing._replace(starts=mouthing.starts * seconds / max(sound.seconds, 1e-9)))
    return VoicedLine(Sound(0.9 * samples / max(np.abs(samples).max(), 0.1), rate), _joined(mouthings, parts))


def _joined(mouthings: list[Visemes], parts: list[Sentence]) -> Visemes:
    starts = np.concatenate([mouthing.starts + part.start for mouthing, part in zip(mouthings, parts)])
    return Visemes([shape for mouthing in mouthings for shape in mouthing.shapes], starts)
