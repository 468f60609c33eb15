"""Reading a text file as any editor may have saved it."""

import codecs
from pathlib import Path

from .errors import InputError


def read_text(path: Path, most_bytes: int, remedy: str) -> str:
    """With plain line ends. `remedy` is for a file that is too large, which is refused unread."""
    try:
        with path.open("rb") as file:
            is_large = path.stat().st_size > most_bytes
            content = b"" if is_large else file.read(most_bytes + 1)  # a pipe does not know its size
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{path}: cannot read this file ({reason}). Check the path.") from error
    if is_large or len(content) > most_bytes:
        raise InputError(f"{path}: the file is past the limit of {most_bytes / 1e6:g} MB. {remedy}")
    try:
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
