"""Arrays with a row for each step. A long one is a nameless file, which the system deletes when the array is gone."""

import math
import mmap
import os
import shutil
import tempfile
import time
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..base.errors import InputError
from ..jit.kernel import cache_root
from ..shot.model import Shot

MOST_IN_MEMORY = 32_000_000  # bytes, of each array
_BYTES_PER_AGENT_STEP = 20
_RELEASING = 0.2  # seconds between releases, which take longer the larger the file
_MAPS = weakref.WeakKeyDictionary[mmap.mmap, float]()  # and when each is next due


def check_room(shot: Shot, steps: int, agents: int) -> None:
    """Refuse a take that would not fit on the cache's disk."""
    needed = steps * agents * _BYTES_PER_AGENT_STEP
    if needed > MOST_IN_MEMORY and needed > (free := shutil.disk_usage(cache_root()).free):
        raise InputError(
            f"{shot.origin}: this take needs {needed / 1e9:,.1f} GB of disk while it is in use, and {cache_root()} has "
            f"{free / 1e9:,.1f} GB free. Free some, set VH_CACHE_DIR to another disk, or use fewer agents or frames."
        )


def new_mapped_array(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros as `np.zeros` does, in a file mapped into memory if there are many."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= MOST_IN_MEMORY:
        return np.zeros(shape, dtype)
    with tempfile.TemporaryFile(dir=cache_root()) as file:  # the usual temporary folder may itself be in memory
        if hasattr(os, "posix_fallocate"):  # else a disk that fills meanwhile would crash the program
            os.posix_fallocate(file.fileno(), 0, size)
        else:
            file.truncate(size)
        pages = mmap.mmap(file.fileno(), size)
    _MAPS[pages] = 0.0
    return np.frombuffer(pages, dtype).reshape(shape)


def release_mapped_pages() -> None:
    """Give back the memory of the rows used so far, as Windows does by itself. Call it in each loop over all steps."""
    for pages, due in list(_MAPS.items()) if hasattr(mmap, "MADV_DONTNEED") else ():
        if time.monotonic() >= due:
            pages.madvise(mmap.MADV_DONTNEED)
            _MAPS[pages] = time.monotonic() + _RELEASING
