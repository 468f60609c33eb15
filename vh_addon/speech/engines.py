"""The speech engines. Text reaches them on standard input alone, so it is never a command or an option."""

import base64
import ctypes.util
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..base.scratch import scratch_folder
from .lines import Sentence
from .mouthing import Visemes, from_phonemes
from .sounds import Sound, read_sound, trimmed

_TIMEOUT = 300  # seconds for one line
_ESPEAK_PLACES = (
    "/opt/homebrew/lib/libespeak-ng.dylib",
    "/usr/local/lib/libespeak-ng.dylib",
    os.path.expandvars(r"%ProgramFiles%\eSpeak NG\libespeak-ng.dll"),
)


class EngineError(Exception):
    """Says why an engine did not speak."""


def _run(command: list[str], text: str) -> bytes:
    environment = os.environ | {"PYTHONUTF8": "1"}
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=_TIMEOUT, env=environment)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise EngineError(str(error)) from error
    if done.returncode:
        raise EngineError((done.stderr.decode(errors="replace").strip() or "it stopped").splitlines()[-1][:200])
    return done.stdout


def find_espeak() -> str | None:
    if (chosen := os.environ.get("VH_ESPEAK")) is not None:
        return chosen if Path(chosen).is_file() else None
    return ctypes.util.find_library("espeak-ng") or next(filter(os.path.isfile, _ESPEAK_PLACES), None)


def espeak(library: str, voice: str, sentences: Sequence[Sentence]) -> list[tuple[Sound, Visemes]]:
    """Speak each sentence, at about the pace that its time asks for."""
    asked = {"library": library, "voice": voice, "sentences": [(each.text, each.seconds) for each in sentences]}
    child = Path(__file__).with_name("espeak_child.py")
    answer, said = json.loads(_run([sys.executable, "-I", "-S", str(child)], json.dumps(asked))), []
    for samples, phonemes in answer["sentences"]:
        sound = trimmed(Sound(np.frombuffer(base64.b64decode(samples), np.int16) / 32768, answer["rate"]))
        said.append((sound, from_phonemes(phonemes, sound.seconds)))
    return said


def piper_models() -> dict[str, Path]:
    folder = os.environ.get("VH_VOICES")
    return {path.stem.casefold(): path.resolve() for path in sorted(Path(folder).rglob("*.onnx"))} if folder else {}


def piper(model: Path, sentences: Sequence[Sentence]) -> list[Sound]:
    program = shutil.which("piper") or shutil.which("piper", path=str(Path(sys.executable).parent))
    if not program:
        raise EngineError("the `piper` command was not found")
    # Piper reads [[this]] as phonemes, and skips a line that has nothing to say.
    texts = [each.text.replace("[", "(").replace("]", ")") for each in sentences]
    with scratch_folder() as folder:
        _run([program, "--model", str(model), "--output_dir", str(folder)], "\n".join(texts) + "\n")
        files = sorted(folder.glob("*.wav"), key=lambda path: (len(path.name), path.name))  # named by the clock
        if len(files) != len(texts) or any(path.stat().st_size <= 44 for path in files):
            raise EngineError("it left a sentence out")
        return [trimmed(read_sound(path)) for path in files]
