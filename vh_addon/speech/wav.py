"""The layout of a WAV file. Python's own reader refuses float and extensible files, which editors often write."""

import struct
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError

WHOLE, FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {WHOLE: (1, 2, 3, 4), FLOAT: (4, 8)}


class Layout(NamedTuple):
    coding: int
    channels: int
    rate: int
    width: int  # bytes in a sample
    offset: int
    frames: int


def read_layout(path: Path) -> Layout:
    """Read a WAV file's header, and refuse a file with no uncompressed sound."""
    try:
        with path.open("rb") as file:
            head, form = file.read(12), b""
            while head[:4] + head[8:] == b"RIFFWAVE" and len(chunk := file.read(8)) == 8:
                size, offset = int.from_bytes(chunk[4:], "little"), file.tell()
                if chunk[:4] == b"fmt ":
                    form = file.read(min(size, 26))
                elif chunk[:4] == b"data" and len(form) >= 16:
                    coding, channels, rate, _, _, bits = struct.unpack("<HHIIHH", form[:16])
                    coding = int.from_bytes(form[24:], "little") if coding == _EXTENSIBLE else coding
                    size, width = min(size, path.stat().st_size - offset), bits // 8
                    if width in _WIDTHS.get(coding, ()) and 4000 <= rate <= 384_000 and 0 < channels * width <= size:
                        return Layout(coding, channels, rate, width, offset, size // (channels * width))
                file.seek(offset + size + size % 2)
    except OSError as error:
        raise InputError(f"'{path.name}' cannot be read ({error.strerror}). Check the file.") from error
    raise InputError(f"'{path.name}' holds no uncompressed sound. Export it as a 16-bit WAV.")
