"""Reading a text file as any editor may have saved it."""

from pathlib import Path

from .errors import InputError

# The last has a printable letter for every byte, so that a comment in some other code page does not spoil a file.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1256"]


def decode(content: bytes) -> str:
    """Return the text of a file's bytes, which may be UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from charset_normalizer import from_bytes  # late, as enabling the add-on reads no text

    # With no sample to judge, it takes the first encoding that fits, and cannot refuse or misread an unusual text.
    return str(from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best())


def read_text(path: Path, most_bytes: int, remedy: str) -> str:
    """Read a user's text file, with plain line ends. One that is too large is refused unread, with `remedy`."""
    try:
        with path.open("rb") as file:
            is_large = path.stat().st_size > most_bytes
            content = b"" if is_large else file.read(most_bytes + 1)  # a pipe does not know its size
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{path}: cannot read this file ({reason}). Check the path.") from error
    if is_large or len(content) > most_bytes:
        raise InputError(f"{path}: the file is past the limit of {most_bytes / 1e6:g} MB. {remedy}")
    return decode(content).replace("\r\n", "\n").replace("\r", "\n")
