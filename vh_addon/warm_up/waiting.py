"""Starting the child process that compiles the kernels, and following it without blocking."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

from ..progress import Progress, Steps

STAGES = ("world", "crowd", "body")  # the folders that hold kernels
_STAGE = "Compiling (first use only)"
_PACKAGE = Path(__file__).parents[1]


def kernels_compiled() -> Steps[None]:
    """Each step returns at once. Closing the steps ends the child, and what it has compiled is kept for the next."""
    yield Progress("Starting", 0)

    import subprocess

    from ..kernel import cache_root

    if all(mark.exists() for mark in marks()):
        return
    command = [sys.executable, "-P", str(Path(__file__).with_name("child.py")), __name__.rsplit(".", 2)[0]]
    paths = os.pathsep.join(path for path in sys.path if path)
    environment = os.environ | {"PYTHONPATH": paths, "VH_CACHE_DIR": str(cache_root())}
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with tempfile.TemporaryDirectory(prefix="virtual-humans-", ignore_cleanup_errors=True) as scratch:
        shares = Path(scratch) / "progress"  # a pipe cannot be polled on Windows
        try:
            with shares.open("wb") as output:
                child = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, env=environment, creationflags=no_console
                )
        except OSError as error:
            print(f"Virtual Humans could not start {sys.executable}: {error}", file=sys.stderr)
        else:
            try:
                while child.poll() is None:
                    yield Progress(_STAGE, _last_share(shares), waiting=True)
            finally:
                child.kill()
                child.wait()
    if not all(mark.exists() for mark in marks()):
        # Kernels still compile as they are called, so the work can go on.
        yield Progress("Compiling here; Blender will pause", 0)


def marks() -> list[Path]:
    """The files that say that a warm-up has ended. numba also keys its cache by where the sources are."""
    from ..kernel import cache_folder

    rehearsal = sorted(Path(__file__).parent.glob("rehearsal.*"))
    digest = hashlib.sha256(b"".join([os.fsencode(_PACKAGE), *(source.read_bytes() for source in rehearsal)]))
    folders = [cache_folder(stage) for stage in STAGES]
    digest.update(" ".join(folder.name for folder in folders).encode())
    return [folder / f"complete-{digest.hexdigest()[:16]}" for folder in folders]


def _last_share(shares: Path) -> float:
    percents = [line for line in shares.read_bytes().splitlines() if line.isdigit()]
    return max(map(int, percents), default=0) / 100
