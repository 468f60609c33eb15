"""The files of one kernel's cache. Whatever is wrong with them costs a compile, and never the run."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

_ABANDONED_SECONDS = 600


class KernelFiles:
    """Wraps numba's own, which stops at a full disk or a damaged file."""

    def __init__(self, files: Any, folder: Path) -> None:
        self._files, self._folder = files, folder
        self.flush = files.flush

    def load(self, key: Any) -> Any:
        """numba numbers its files, so two runs at once can give two signatures one file. Hence the key inside it."""
        with suppress(Exception):  # a damaged pickle can raise anything
            stored_key, code = self._files.load(key)
            if stored_key == key:
                return code
        return None

    def save(self, key: Any, code: Any) -> None:
        with suppress(OSError):
            try:
                self._files.save(key, (key, code))
            except OSError:
                raise
            except Exception:  # the index is damaged
                self._files.flush()
                self._files.save(key, (key, code))
            for unfinished in self._folder.glob("*.nb[ci].tmp.*"):
                if time.time() - unfinished.stat().st_mtime > _ABANDONED_SECONDS:
                    unfinished.unlink()
