"""The takes that the scene builds on, for the bake, the preview and the notes alike. Import this late."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy

from ...base.errors import InputError
from ...retakes.retaking import EarlierTakes, choose_take
from ...shot.model import Shot
from ..stored.takes import baked_take, scene_take_store
from .hero_paths import hero_rigs


def with_earlier(scene: bpy.types.Scene, shot: Shot) -> tuple[Shot, EarlierTakes]:
    """Return the shot to bake and the takes that it builds on. A lock waits while there is no take, as after Clear."""
    shot, earlier = choose_take(shot, scene_take_store(scene)) if shot.take else (shot, EarlierTakes())
    earlier = earlier._replace(last=baked_take(scene), heroes=hero_rigs(shot))
    return shot if earlier.named or earlier.last else replace(shot, lock=None), earlier


@contextmanager
def old_names_explained(earlier: EarlierTakes) -> Iterator[None]:
    """Add a remedy to the mistakes of a take that is baked as it was, as the sidebar does not show its shot."""
    try:
        yield
    except InputError as error:
        if not (earlier.named and earlier.outdated):
            raise
        remedy = (
            f"The settings are those of {earlier.named.label}, with the names that things had when it was kept. "
            "Give back any name that has changed since."
        )
        raise InputError(*error.mistakes, remedy) from None
