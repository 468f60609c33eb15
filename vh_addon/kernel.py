"""Decorators that compile a function with numba and cache it safely.

numba's own cache writes beside the source, misses edits to callees in other files, and records the package's name,
which differs between a pip install and an extension. So ours is a user folder named by a hash of name and sources.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# These set a number's width in a kernel, which `float` does not. To a type checker the result is a plain float.
single, double = cast(Callable[[float], float], np.float32), cast(Callable[[float], float], np.float64)

KERNELS: list[Any] = []  # of the modules imported so far

_PACKAGE = Path(__file__).parent
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]+) import", re.MULTILINE)


def _user_cache() -> Path:
    if chosen := os.environ.get("VH_CACHE_DIR"):
        return Path(chosen)
    if sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home())
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "virtual-humans"


def _sources(stage: str) -> list[Path]:
    """The stage's modules that hold kernels, and all that they import from it, the world or the crowd.

    Constants are frozen into machine code, so a module counts even if it has no kernel of its own.
    """
    folders = {_PACKAGE / name for name in (stage, "world", "crowd")}
    pending = [source for source in (_PACKAGE / stage).glob("*.py") if b"kernel import" in source.read_bytes()]
    found = {Path(__file__), *pending}
    while pending:
        source = pending.pop()
        for dots, module in _RELATIVE_IMPORT.findall(source.read_text(encoding="utf-8")):
            imported = source.parents[len(dots) - 1] / f"{module.replace('.', '/')}.py"
            if imported.parent in folders and imported.is_file() and imported not in found:
                found.add(imported)
                pending.append(imported)
    return sorted(found)


@cache
def cache_root() -> Path:
    """The user's cache or, if that cannot be written, a temporary one."""
    try:
        _user_cache().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_user_cache()).close()  # else numba would quietly cache beside the source
    except OSError:
        return Path(tempfile.mkdtemp(prefix="virtual-humans-"))
    return _user_cache()


@cache
def cache_folder(stage: str) -> Path:
    digest = hashlib.sha256(f"{__package__} {sys.version} {numba.__version__}".encode())
    for source in _sources(stage):
        digest.update(source.read_bytes())
    folder = cache_root() / f"{stage}-{digest.hexdigest()[:16]}"
    folder.mkdir(exist_ok=True)
    return folder


def _compile(function: Function, **options: bool) -> Function:
    shared_setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(Path(function.__code__.co_filename).parent.name))
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    finally:
        numba.config.CACHE_DIR = shared_setting
    # Left alone, numba compiles a callee again for each width of number and each constant that it is given.
    template = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: template(tuple(map(_widest, types)), keywords)
    return compiled


def _widest(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    if isinstance(kind, numba.types.Integer):
        return numba.int64
    return numba.float64 if isinstance(kind, numba.types.Float) else kind


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It may make arrays."""
    KERNELS.append(_compile(function, cache=True))
    return KERNELS[-1]


def inner(function: Function) -> Function:
    """A compiled function that only kernels call. It makes no arrays, and so skips reference counting."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """An `inner` function so small and hot that it is copied into its callers."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def is_first_run() -> bool:
    """Whether kernels have yet to be compiled, which is slow enough to tell the user."""
    return not any(cache_folder("crowd").rglob("*.nbc"))
