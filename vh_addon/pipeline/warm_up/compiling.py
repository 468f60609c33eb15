"""Starting the child processes that compile the kernels, and following them without blocking."""

import hashlib
import os
import re
import sys
import time
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from ...base.progress import Progress, Steps, finish
from ...base.scratch import scratch_folder
from ...jit.workers import cores

_MOST_CHILDREN = 6  # each needs half a gigabyte, and the slowest kernel is a tenth of the work
_PACKAGE = Path(__file__).parents[2]


def kernels_compiled(most: int | None = None) -> Steps[None]:
    """Compile every kernel in child processes, in steps that return at once. Closing them keeps what is compiled."""
    yield Progress("Starting", 0)
    if all(mark.exists() for mark in done_files()):
        return
    with scratch_folder() as claims:
        is_whole = yield from _run_children(claims, min(most or cores(), _MOST_CHILDREN))
    if not is_whole:  # kernels still compile as they are called, so the work can go on
        yield Progress("Compiling here; Blender will pause", 0)
        return
    with suppress(OSError):
        for mark in done_files():
            mark.touch()


def compile_kernels(most: int | None = None) -> None:
    finish(kernels_awaited(most))


def kernels_awaited(most: int | None = None) -> Steps[None]:
    """Compile as `kernels_compiled` does, for a caller that has nothing else to do: each step waits a moment."""
    with closing(kernels_compiled(most)) as steps:
        for progress in (each for each in steps if each.waiting):
            yield progress
            time.sleep(0.1)


def _run_children(claims: Path, count: int) -> Steps[bool]:
    import subprocess

    from ...jit.kernel import cache_root

    command = [sys.executable, "-P", str(Path(__file__).with_name("child.py")), __name__.rsplit(".", 3)[0], str(claims)]
    paths = os.pathsep.join(path for path in sys.path if path)
    environment = os.environ | {"PYTHONPATH": paths, "VH_CACHE_DIR": str(cache_root()), "OPENBLAS_NUM_THREADS": "1"}
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    start = partial(subprocess.Popen, stdin=subprocess.DEVNULL, env=environment, creationflags=no_console)
    children = []
    try:
        for number in range(count):
            children.append(start([*command, str(number / max(count - 1, 1))]))
        while any(child.poll() is None for child in children):
            yield Progress("Compiling (first use only)", _fraction_claimed(claims), waiting=True)
        return not any(child.returncode for child in children)
    except OSError as error:
        print(f"Virtual Humans could not start {sys.executable}: {error}", file=sys.stderr)
        return False
    finally:
        for child in children:
            child.kill()
            child.wait()


@cache
def kernel_modules() -> list[Path]:
    sources = sorted(_PACKAGE.rglob("*.py"))
    return [source for source in sources if re.search(rb"^@(kernel|in_place)\b", source.read_bytes(), re.MULTILINE)]


def done_files() -> list[Path]:
    """List the files that say that a warm-up has ended. numba also keys its cache by where the sources are."""
    from ...jit.kernel import cache_folder

    digest = hashlib.sha256(os.fsencode(_PACKAGE) + Path(__file__).with_name("signatures.json").read_bytes())
    folders = [cache_folder(source) for source in kernel_modules()]
    digest.update(" ".join(folder.name for folder in folders).encode())
    return [folder / f"complete-{digest.hexdigest()[:16]}" for folder in folders]


def _fraction_claimed(claims: Path) -> float:
    names = [claim.name for claim in claims.iterdir()]
    return (len(names) - 1) / int(names[0].split()[-1]) if names else 0
