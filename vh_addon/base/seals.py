"""The seal on a baked file that holds nobody's work, and so can be made again. Any save in Blender drops it.

A compressed .blend is a run of Zstandard frames, and then a table of their sizes. The seal is one more frame, of the
kind that readers skip. It travels with the file, so it holds on any machine and under any name.
"""

import os
import struct
from pathlib import Path
from typing import BinaryIO

from .truncation_check import SEEK_TABLE_END

_PAIR = struct.Struct("<II")  # a skipped frame's mark and size; or a frame's size as stored, and unpacked
_WORDS = b"As Virtual Humans baked it"
_SEAL = _PAIR.pack(0x184D2A50, len(_WORDS)) + _WORDS


def seal(blend: Path) -> None:
    """Add the seal to a compressed .blend."""
    with blend.open("r+b") as file:
        start = _seek_table(file)
        table = file.read()
        kind, size = _PAIR.unpack_from(table)
        frames, flags, mark = SEEK_TABLE_END.unpack(table[-SEEK_TABLE_END.size :])
        sizes = table[_PAIR.size : -SEEK_TABLE_END.size] + _PAIR.pack(len(_SEAL), 0)
        file.seek(start)
        file.write(_SEAL + _PAIR.pack(kind, size + _PAIR.size) + sizes + SEEK_TABLE_END.pack(frames + 1, flags, mark))


def is_sealed(blend: Path) -> bool:
    """Whether a file ends in the seal."""
    try:
        with blend.open("rb") as file:
            file.seek(_seek_table(file) - len(_SEAL))
            return file.read(len(_SEAL)) == _SEAL
    except OSError:  # also from seeking to before its start
        return False


def _seek_table(file: BinaryIO) -> int:
    file.seek(-SEEK_TABLE_END.size, os.SEEK_END)
    frames, _, _ = SEEK_TABLE_END.unpack(file.read())
    return file.seek(-SEEK_TABLE_END.size - _PAIR.size * (frames + 1), os.SEEK_END)
