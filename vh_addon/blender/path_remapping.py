from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .tracked_paths import track_all


@contextmanager
def remapping() -> Iterator[None]:
    if bpy.data.filepath:
        track_all()
    yield
