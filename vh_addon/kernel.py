"""Decorators that compile a function with numba and cache it safely.

numba's own cache writes beside the source, misses edits to callees in other files, and records the package's name,
which differs between a pip install and an extension. So ours is a user folder named by a hash of name and sources.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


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


@cache
def _cache_folder(stage: str) -> Path:
    """Kernels call only into their own stage and the world, so an edit elsewhere keeps their machine code."""
    digest = hashlib.sha256(f"{__package__} {sys.version} {numba.__version__}".encode())
    for source in sorted({Path(__file__), *(_PACKAGE / "world").glob("*.py"), *(_PACKAGE / stage).glob("*.py")}):
        text = source.read_bytes()
        if b"kernel import" in text or b"numba" in text or source.name == "state.py":
            digest.update(text)
    folder = _user_cache() / f"{stage}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return Path(tempfile.mkdtemp(prefix="virtual-humans-"))
    return folder


def _compile(function: Function, **options: bool) -> Function:
    shared_setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(Path(function.__code__.co_filename).parent.name))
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
    return _compile(function, cache=True)


def inner(function: Function) -> Function:
    """A compiled function that only kernels call. It makes no arrays, and so skips reference counting."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """An `inner` function so small and hot that it is copied into its callers."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def is_first_run() -> bool:
    """Whether kernels have yet to be compiled, which is slow enough to tell the user."""
    return not any(_cache_folder("crowd").rglob("*.nbc"))
