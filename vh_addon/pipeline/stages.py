"""The stages that need no Blender, in order."""

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.progress import Progress, Steps, timed
from ..crowd.navigation.set_bounds import require_floor
from ..crowd.navigation.sites import check_places
from ..instances.costs import bake_mistakes, least_cost
from ..retakes.changes import input_hashes
from ..retakes.retaking import EarlierTakes, retake
from ..shot.model import Shot, size_mistakes
from ..take.model import Take
from ..world.cache import WorldCache
from ..world.geometry.set_warnings import with_warnings
from ..world.geometry.soup import Soup
from ..world.model import World


def make_take(
    shot: Shot,
    soup: Soup,
    seconds: dict[str, float],
    threads: int | None = None,
    baking: bool = False,
    earlier: EarlierTakes | None = None,
    worlds: WorldCache | None = None,
) -> Steps[Take]:
    """Simulate the shot on a set, as far as earlier takes leave that to do, and add each stage's time to `seconds`."""
    if mistakes := size_mistakes(shot) or (bake_mistakes(shot, least_cost(shot)) if baking else []):
        raise InputError(*mistakes)
    earlier = earlier or EarlierTakes()

    def simulate(world: World) -> Steps[Take]:
        steps = retake(shot, world, input_hashes(shot, soup), earlier, threads)
        return require_floor((yield from timed(steps, seconds, "simulate")))

    with with_warnings(soup, shot):
        return (yield from (worlds or WorldCache()).run(soup, shot, simulate, seconds, origin_of(earlier)))


def origin_of(earlier: EarlierTakes) -> Floats | None:
    """Return the (3,) point that the earlier take's positions are from, in metres in Blender's axes, or None."""
    if not (archive := earlier.named or earlier.last):
        return None
    with archive.reading():
        return np.array(archive.header["origin"], np.float64).reshape(3)


def check_floors(shot: Shot, soup: Soup) -> Steps[tuple[str, ...]]:
    """Raise what simulating would of the shot's places, and return the warnings about them and the set."""

    def check(world: World) -> Steps[tuple[str, ...]]:
        yield Progress("Checking places", 0)
        check_places(shot, world)
        return world.scenery.warnings

    with with_warnings(soup, shot):
        return (yield from WorldCache().run(soup, shot, check))
