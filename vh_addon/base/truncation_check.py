"""Whether a file that Blender wrote has its end. Blender reports success when the disk fills on the last writes."""

import errno
import struct
from pathlib import Path
from typing import BinaryIO

SEEK_TABLE_END = struct.Struct("<IB4s")  # frames, flags, and a mark


def check_whole(file: Path, suffix: str) -> None:
    """Raise OSError if a file lacks its end. `suffix` says what it holds: a compressed .blend, a .png or an .mp4."""
    with file.open("rb") as opened:
        try:
            is_whole = _CHECKS[suffix](opened, file.stat().st_size)
        except struct.error:
            is_whole = False
    if not is_whole:
        raise OSError(errno.EIO, "Blender could not write all of it")


def _last(file: BinaryIO, size: int, count: int) -> bytes:
    file.seek(max(size - count, 0))
    return file.read()


def _is_whole_blend(file: BinaryIO, size: int) -> bool:
    """It ends in a Zstandard seek table, which has the size of each frame before it."""
    frames, _, mark = SEEK_TABLE_END.unpack(_last(file, size, SEEK_TABLE_END.size))
    if mark != b"\xb1\xea\x92\x8f":
        return False
    table = _last(file, size, 8 + 8 * frames + SEEK_TABLE_END.size)
    return len(table) + sum(stored for stored, _ in struct.iter_unpack("<II", table[8 : -SEEK_TABLE_END.size])) == size


def _is_whole_picture(file: BinaryIO, size: int) -> bool:
    return _last(file, size, 8) == b"IEND\xaeB`\x82"


def _is_whole_movie(file: BinaryIO, size: int) -> bool:
    """Boxes fill it, and one of them is its index."""
    end, kinds = 0, set()
    while end < size:
        file.seek(end)
        length, kind = struct.unpack(">I4s", file.read(8))
        if length == 1:
            (length,) = struct.unpack(">Q", file.read(8))
        if length < 8:
            return False
        end += length
        kinds.add(kind)
    return end == size and b"moov" in kinds


_CHECKS = {".blend": _is_whole_blend, ".png": _is_whole_picture, ".mp4": _is_whole_movie}
