"""A program that speaks through eSpeak NG's library, which unlike its command tells when each phoneme starts.

It runs in a process of its own, as the library starts threads and keeps state. JSON comes in and goes out.
"""

import base64
import ctypes
import json
import sys
from typing import Any

_SYNCHRONOUS, _IPA_EVENTS_AND_NO_EXIT, _PHONEME, _RATE = 2, 0x8003, 7, 1
_PLAIN_UTF8 = 1  # with no flag for SSML or [[phonemes]], so that text stays text
_USUAL, _SLOWEST, _FASTEST = 170, 110, 320  # words a minute


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("type", "id", "position", "length", "milliseconds", "sample")),
        ("data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


def main() -> None:
    asked = json.load(sys.stdin)
    library, sound, phonemes = ctypes.CDLL(asked["library"]), bytearray(), []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_Event))  # type: ignore[untyped-decorator]
    def hear(samples: int | None, count: int, events: Any) -> int:
        sound.extend(ctypes.string_at(samples, 2 * count) if samples else b"")
        for event in events:
            if not event.type:
                break
            if event.type == _PHONEME:
                phonemes.append((event.name.decode(errors="ignore"), event.milliseconds / 1000))
        return 0

    def speak(text: str, pace: float) -> float:
        sound.clear()
        phonemes.clear()
        library.espeak_SetParameter(_RATE, round(min(max(pace, _SLOWEST), _FASTEST)), 0)
        data = text.encode()
        library.espeak_Synth(data, ctypes.c_size_t(len(data) + 1), 0, 1, 0, _PLAIN_UTF8, None, None)
        return float(len(sound) / 2 / rate)

    rate = library.espeak_Initialize(_SYNCHRONOUS, 0, None, _IPA_EVENTS_AND_NO_EXIT)
    if rate <= 0:
        sys.exit("its data was not found")
    library.espeak_SetSynthCallback(hear)
    name, _, variant = asked["voice"].partition("+")
    # A voice's name is not always its language's: en-gb is called en.
    if library.espeak_SetVoiceByName(f"{'en' if name.lower() == 'en-gb' else name}+{variant}".rstrip("+").encode()):
        sys.exit(f"it has no voice '{asked['voice']}'")
    said = []
    for text, seconds in asked["sentences"]:
        speak(text, _USUAL * speak(text, _USUAL) / seconds)
        said.append((base64.b64encode(sound).decode(), list(phonemes)))
    json.dump({"rate": rate, "sentences": said}, sys.stdout)


if __name__ == "__main__":
    main()
