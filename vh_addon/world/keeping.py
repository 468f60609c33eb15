"""Keeping the last World for as long as it would come out the same."""

from ..fingerprints import fingerprint
from ..progress import Steps
from ..shot.model import Shot
from .build import FINE_CELL, World, build_world
from .soup import Soup


class Worlds:
    def __init__(self) -> None:
        self._soup: Soup | None = None
        self._soup_print = self._key = b""
        self._world: World | None = None

    def of(self, soup: Soup, shot: Shot) -> Steps[World]:
        if soup is not self._soup:
            self._soup, self._soup_print = soup, fingerprint(soup)
        if self._world is None or self._key != self._key_of(self._world, shot):
            self._world = None  # a large one should not be held beside its successor
            self._world = yield from build_world(soup, shot)
            self._key = self._key_of(self._world, shot)
        return self._world

    def _key_of(self, world: World, shot: Shot) -> bytes:
        """The places matter only where the set is too large for the finest grid to cover it."""
        is_whole = not world.cropped and world.floors.cell == (shot.floors.cell or FINE_CELL)
        timing, places = (shot.frame_range, shot.frame_rate, shot.pre_roll), () if is_whole else shot.places
        return fingerprint(
            self._soup_print, shot.floors, shot.ground, shot.things, bool(shot.camera_calls), timing, places
        )
