"""The stages that need no Blender, in order."""

from .crowd.simulation import simulate
from .crowd.take import Take
from .errors import InputError
from .progress import Steps, timed
from .shot.model import Shot, size_mistakes
from .world.build import build_world
from .world.soup import Soup


def make_take(
    shot: Shot, soup: Soup, seconds: dict[str, float], threads: int | None = None, baking: bool = False
) -> Steps[Take]:
    """Simulate the shot on a set, and add each stage's time to `seconds`."""
    if mistakes := size_mistakes(shot, baking):
        raise InputError(*mistakes)
    world = yield from timed(build_world(soup, shot), seconds, "world")
    return (yield from timed(simulate(shot, world, threads), seconds, "simulate"))
