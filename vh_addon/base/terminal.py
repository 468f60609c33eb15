"""Progress bars on standard error, and keeping Blender's chatter off standard output."""

import ctypes
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from .progress import Progress

_WIDTH = 24


def say(*lines: str) -> None:
    """Print lines on standard error, at once."""
    for line in lines:
        print(line, file=sys.stderr, flush=True)


class ProgressBars:
    """One bar for each stage. In a log, where a line cannot be redrawn, each is printed at every quarter."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown: tuple[str, int] | None = None

    def __call__(self, progress: Progress) -> None:
        grain = 1 if self._live else 25
        percent = int(progress.done * 100) // grain * grain
        if (progress.stage, percent) == self._shown:
            return
        if self._shown and progress.stage != self._shown[0]:
            self.close()
        self._shown = progress.stage, percent
        line = f"{progress.stage:<22}[{'#' * (percent * _WIDTH // 100):<{_WIDTH}}] {percent:3}%"
        print(f"\r{line}" if self._live else line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        """End the line of the bar that is showing."""
        if self._live and self._shown:
            print(file=sys.stderr)
        self._shown = None


def _flush_output() -> None:
    sys.stdout.flush()
    if sys.platform != "win32":
        ctypes.CDLL(None).fflush(None)


@contextmanager
def muted_output() -> Iterator[None]:
    """Discard standard output. Blender prints from C too, so the file descriptor is redirected as well."""
    _flush_output()
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        _flush_output()
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)
