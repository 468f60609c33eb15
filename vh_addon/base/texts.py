"""Reading a text file as any editor may have saved it."""

from pathlib import Path

from .compression import read_bytes

# The last has a printable letter for every byte, so that a comment in some other code page does not spoil a file.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1256"]


def decode(content: bytes) -> str:
    """Return the text of a file's bytes, which may be UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from charset_normalizer import from_bytes  # late, as enabling the add-on reads no text

    # With no sample to judge, it takes the first encoding that fits, and cannot refuse or misread an unusual text.
    return str(from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best())


def read_text(path: Path, most_bytes: int, remedy: str) -> str:
    """Read a user's text file, with plain line ends. One that is too large is refused unread, with `remedy`."""
    return decode(read_bytes(path, most_bytes, remedy)).replace("\r\n", "\n").replace("\r", "\n")
