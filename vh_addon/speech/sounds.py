"""Mono sound as an array: reading, writing, and changing its length."""

import wave
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats
from .wav import FLOAT, read_layout

HOP = 0.01  # seconds between measures of a sound
_SILENCE = 0.03  # of the loudest moment


class Sound(NamedTuple):
    samples: Floats  # -1 to 1
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def read_sound(path: Path) -> Sound:
    """Read a WAV file with its channels mixed, as Blender places only mono sound in a scene."""
    coding, channels, rate, width, offset, frames = read_layout(path)
    raw = np.fromfile(path, np.uint8, frames * channels * width, offset=offset).reshape(-1, width)
    if coding == FLOAT:
        samples = np.nan_to_num(raw.view(f"<f{width}")).clip(-1, 1)
    else:
        samples = (raw - 128.0) / 128 if width == 1 else np.ascontiguousarray(raw[:, -2:]).view("<i2") / 32768
    return Sound(samples.reshape(frames, channels).mean(axis=1), rate)


def write_sound(sound: Sound, path: Path) -> None:
    """Write a 16-bit mono WAV file."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, sound.rate, 0, "NONE", ""))
        file.writeframes((sound.samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def windows(sound: Sound) -> Floats:
    """(hops, samples): a tapered piece round each hop."""
    half = round(1.25 * HOP * sound.rate)
    centres = (np.arange(0, max(sound.seconds, HOP), HOP) * sound.rate).astype(int)
    return np.pad(sound.samples, half)[centres[:, None] + np.arange(2 * half)] * np.hanning(2 * half)


def audible(sound: Sound) -> Flags:
    """Return whether each hop is heard."""
    loudness = windows(sound).std(axis=1)
    return loudness > _SILENCE * loudness.max()


def trimmed(sound: Sound) -> Sound:
    """Cut off the silence at its end."""
    hops = np.flatnonzero(audible(sound)).max(initial=0) + 3
    return Sound(sound.samples[: round(hops * HOP * sound.rate)], sound.rate)


def excerpt(sound: Sound, start: float, end: float) -> Sound:
    """Return the part of a sound between two times in seconds, with short fades, so that it does not click."""
    samples = sound.samples[round(start * sound.rate) : round(end * sound.rate)]
    from_ends = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    return Sound(samples * np.minimum(from_ends / (0.005 * sound.rate), 1), sound.rate)


def stretched(sound: Sound, seconds: float) -> Sound:
    """Change a sound's length, not its pitch: pieces are laid over each other where they match best (WSOLA)."""
    count, half, leeway = round(seconds * sound.rate), round(0.015 * sound.rate), round(0.007 * sound.rate)
    source = np.pad(sound.samples, (half + leeway, 4 * half + 2 * leeway))
    out, taper, taken = np.zeros(count + 3 * half), np.hanning(2 * half + 1)[:-1], leeway - half
    for place in range(0, count + half, half):
        due = min(round(place * len(sound.samples) / count), len(sound.samples))
        sequel = source[taken + half : taken + 3 * half]
        taken = due + int(np.correlate(source[due : due + 2 * (half + leeway)], sequel).argmax())
        out[place : place + 2 * half] += taper * source[taken : taken + 2 * half]
    return Sound(out[half : half + count], sound.rate)
