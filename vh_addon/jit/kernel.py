"""Decorators that compile a function with numba and cache it safely.

numba's own cache writes beside the source, misses edits to callees in other files, and records the package's name,
which differs between a pip install and an extension. So ours is a user folder named by a hash of name and sources.
"""

import atexit
import hashlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ..base.gc_pause import collection_paused
from ..base.scratch import scratch_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# These set a number's width in a kernel, which `float` does not. To a type checker the result is a plain float.
single, double = cast(Callable[[float], float], np.float32), cast(Callable[[float], float], np.float64)

KERNELS: list[Any] = []  # of the modules imported so far

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_ABANDONED_SECONDS = 600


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
def _read(source: Path) -> tuple[bytes, list[Path]]:
    """A module's hash, and the modules of this package that it imports."""
    text, imported = source.read_bytes(), []
    for dots, module, names in _RELATIVE_IMPORT.findall(text.decode()):
        target = source.parents[len(dots) - 1].joinpath(*module.split("."))
        if target.is_dir():
            imported += [target / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names))]
        else:
            imported.append(target.with_suffix(".py"))
    return hashlib.sha256(text).digest(), [path for path in imported if path.is_file()]


def _sources(module: Path) -> list[Path]:
    """The module and all that it imports. Constants are frozen into machine code, so one with no kernel counts too."""
    pending, found = [module], {Path(__file__), module}
    while pending:
        fresh = set(_read(pending.pop())[1]) - found
        found |= fresh
        pending += fresh
    return sorted(found)


@cache
def cache_root() -> Path:
    """Return the user's cache or, if that cannot be written, a temporary one."""
    try:
        _user_cache().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_user_cache()).close()  # else numba would quietly cache beside the source
    except OSError:
        atexit.register((until_exit := ExitStack()).close)
        return until_exit.enter_context(scratch_folder())
    return _user_cache()


@cache
def cache_folder(module: Path) -> Path:
    """Return the folder for a module's machine code, named by a hash of it and of all that it imports."""
    digest = hashlib.sha256(f"{__package__} {sys.version} {numba.__version__}".encode())
    for source in _sources(module):
        digest.update(_read(source)[0])
    folder = cache_root() / f"{module.stem}-{digest.hexdigest()[:16]}"
    folder.mkdir(exist_ok=True)
    return folder


class _KernelFiles:
    """Wraps numba's cache files, so that a full disk or a damaged file costs a compile, and never the run."""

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


def _compile(function: Function, **options: bool) -> Function:
    shared_setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(Path(function.__code__.co_filename)))
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    finally:
        numba.config.CACHE_DIR = shared_setting
    if options.get("cache"):
        store = compiled._cache
        store._cache_file = _KernelFiles(store._cache_file, Path(store.cache_path))
    # Left alone, numba compiles a callee again for each width of number and each constant that it is given.
    template = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: template(tuple(map(_widest, types)), keywords)
    compiled.compile = collection_paused()(compiled.compile)  # which saves a tenth of its time
    return compiled


def _widest(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    if isinstance(kind, numba.types.Integer):
        return numba.int64
    return numba.float64 if isinstance(kind, numba.types.Float) else kind


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and may make arrays."""
    KERNELS.append(_compile(function, cache=True))
    return KERNELS[-1]


def in_place(function: Function) -> Function:
    """Compile a kernel that only fills the arrays that it is given. With no references to count, that is faster."""
    KERNELS.append(_compile(function, cache=True, _nrt=False))
    return KERNELS[-1]


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It makes no arrays, and so skips reference counting."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """Compile an `inner` function so small and hot that it is copied into its callers."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def is_cached(module: ModuleType) -> bool:
    """Whether the user's cache holds machine code of today's sources for a module's kernels."""
    return any(cache_folder(Path(str(module.__file__))).rglob("*.nbc"))
