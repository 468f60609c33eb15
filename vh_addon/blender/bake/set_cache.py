"""The set and its world as the last bake read them, so that a retake does not play the whole scene again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import bpy

from .set_watch import SetWatch

if TYPE_CHECKING:
    from ...world.cache import WorldCache


class SetCache:
    """It holds no Blender data."""

    def __init__(self) -> None:
        self._kept: tuple[int, SetWatch, WorldCache] | None = None

    def forget(self) -> None:
        self._kept = None

    def note(self, scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
        """Call after each update of a scene."""
        if self._kept and self._kept[0] == scene.session_uid:
            self._kept[1].note(graph)

    @contextmanager
    def baking(self, scene: bpy.types.Scene) -> Iterator[tuple[SetWatch, "WorldCache"]]:
        """What the bake itself changes is no edit of the set. After one that fails, nothing is trusted."""
        from ...world.cache import WorldCache

        bpy.context.view_layer.update()
        is_known = self._kept and self._kept[0] == scene.session_uid
        kept, self._kept = (
            self._kept if self._kept and is_known else (scene.session_uid, SetWatch(), WorldCache()),
            None,
        )
        yield kept[1:]
        bpy.context.view_layer.update()
        self._kept = kept


MEMORY = SetCache()
