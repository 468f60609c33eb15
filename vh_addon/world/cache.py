"""Reading as much of a set as a shot turns out to need, and keeping that World while it would come out the same."""

import gc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.hashing import exact_hash
from ..base.progress import Steps, timed
from ..shot.model import Shot
from .build import build_world
from .geometry.grid import FINE_CELL, TooLarge, choose_origin, first_window, joined
from .geometry.soup import Soup
from .headroom import all_headrooms
from .model import Outgrown, World
from .places.areas import moved_places

Result = TypeVar("Result")


class WorldCache:
    def __init__(self) -> None:
        self._soup: Soup | None = None
        self._soup_hash = self._key = b""
        self._world: World | None = None
        self._wanted = np.zeros((2, 2))

    def of(self, soup: Soup, shot: Shot, origin: Floats | None = None) -> Steps[World]:
        """Return the World to start on: the last, if it still serves. `origin` is an earlier take's `World.origin`."""
        origin, first = choose_origin(soup, shot, origin), first_window(soup, shot)
        if soup is not self._soup:
            self._soup, self._soup_hash = soup, exact_hash(soup)
        timing = shot.frame_range, shot.frame_rate, shot.pre_roll
        asked = shot.floors, all_headrooms(shot), shot.ground, shot.things, bool(shot.camera_calls), timing, origin
        key = exact_hash(self._soup_hash, asked)
        if self._world is None or key != self._key or not self._still_serves(self._world, first):
            self._world = None  # a large one should not be held beside its successor
            self._key, self._wanted = key, first
            self._world = yield from build_world(soup, shot, first, origin, may_grow=True)
        return self._world

    def run(
        self,
        soup: Soup,
        shot: Shot,
        work: Callable[[World], Steps[Result]],
        seconds: dict[str, float] | None = None,
        origin: Floats | None = None,
    ) -> Steps[Result]:
        """Do the work on the shot's World, and again on a wider one whenever it outgrows that.

        The time spent on worlds is added to `seconds`.
        """
        seconds = {} if seconds is None else seconds
        world = yield from timed(self.of(soup, shot, origin), seconds, "world")
        while True:
            try:
                return (yield from work(_warned(world, *moved_places(shot, world))))
            except Outgrown as outgrown:
                more, origin = outgrown.bounds, world.origin
            except InputError as error:  # a limit that was met may be the cause
                mistakes = *error.mistakes, *world.scenery.warnings, *moved_places(shot, world)
                raise InputError(*dict.fromkeys(mistakes)) from error
            del world
            self._world = None
            gc.collect()  # the crowd that held it is full of cycles
            world = self._world = yield from timed(self._widen(soup, shot, more, origin), seconds, "world")

    def _still_serves(self, world: World, first: Floats) -> bool:
        """A world that met a limit depends on how the shot got there. Any other only has to be wide enough."""
        if world.floors.cell != (world.limits.cell or FINE_CELL):
            return world.may_grow and np.array_equal(first, self._wanted)
        return world.may_grow and world.covers(first - world.origin[:2], -1e-6)

    def _widen(self, soup: Soup, shot: Shot, more: Floats, origin: Floats) -> Steps[World]:
        wanted = joined(self._wanted, more)
        with suppress(TooLarge):
            world = yield from build_world(soup, shot, wanted, origin, may_grow=True)
            self._wanted = wanted
            return world
        (left, near), (right, far) = self._wanted
        warning = (
            f"The floor is read only for x {left:z,.0f} to {right:z,.0f} and y {near:z,.0f} to {far:z,.0f}, as more "
            "would be past the limit of its size. People stop at that edge, and take no route beyond it. Keep them "
            "nearer their places, or shorten the shot."
        )
        return _warned((yield from build_world(soup, shot, self._wanted, origin)), warning)


def _warned(world: World, *warnings: str) -> World:
    scenery = replace(world.scenery, warnings=(*world.scenery.warnings, *warnings))
    return replace(world, scenery=scenery) if warnings else world
