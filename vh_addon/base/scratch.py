"""Scratch files and folders, which go when the work ends or, if it is killed, when the next work starts there.

Each belongs to a claim: a file that its process keeps locked. The system frees a lock however a process ends.
"""

import os
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

_CLAIM = re.compile(r"(\.vh-([0-9a-f]{8})-[0-9a-f]{12})\.lock")
_FOREIGN_SECONDS = 7 * 24 * 3600  # a network drive may hide another machine's locks, so its files go by their age


class Claim:
    """Names for scratch files in one folder."""

    def __init__(self, folder: Path) -> None:
        _sweep(folder)
        self._folder, self._numbers = folder, count()
        while True:
            self._stem = f".vh-{_host()}-{os.urandom(6).hex()}"
            path = folder / f"{self._stem}.lock"
            self._lock = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
            if _take(self._lock) is not False and path.exists():
                return
            os.close(self._lock)  # another run swept it before it was locked

    def new_path(self, suffix: str = ".part") -> Path:
        return self._folder / f"{self._stem}-{next(self._numbers)}{suffix}"

    def close(self) -> None:
        os.close(self._lock)
        with suppress(OSError):
            _remove(self._folder, self._stem)


def _host() -> str:
    import socket  # late, as it is slow to import, and checking a shot writes nothing

    return f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"


def _take(descriptor: int) -> bool | None:
    """Lock a file. None where there are no locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def _sweep(folder: Path) -> None:
    with suppress(OSError):
        for claim in filter(None, [_CLAIM.fullmatch(path.name) for path in folder.glob(".vh-*.lock")]):
            with suppress(OSError):
                _remove_if_abandoned(folder / claim[0], claim[1], is_local=claim[2] == _host())


def _remove_if_abandoned(lock: Path, stem: str, is_local: bool) -> None:
    is_old = time.time() - lock.stat().st_mtime > _FOREIGN_SECONDS
    if not lock.is_file() or not (is_local or is_old):
        return
    if sys.platform == "win32":
        lock.unlink()  # fails while its owner has it open
        _remove(lock.parent, stem)
        return
    with lock.open("r+b") as file:
        if (taken := _take(file.fileno())) or (taken is None and is_old):
            _remove(lock.parent, stem)


def _remove(folder: Path, stem: str) -> None:
    """Remove a claim's files, with what other programs put beside them, such as Blender's `NAME@`."""
    for path in list(folder.glob(f"{stem}-*")):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    (folder / f"{stem}.lock").unlink(missing_ok=True)


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[Path]:
    """Yield a private folder, by default in the system's temporary one, and remove it afterwards."""
    with closing(Claim(inside or Path(tempfile.gettempdir()))) as claim:
        (folder := claim.new_path("")).mkdir(0o700)
        yield folder
