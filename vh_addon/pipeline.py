"""The stages that need no Blender, in order."""

from .crowd.sites import check_places
from .crowd.take import Take
from .errors import InputError
from .instances.costs import bake_mistakes, least_cost
from .progress import Steps, timed
from .shot.model import Shot, size_mistakes
from .takes.changes import prints_of
from .takes.retaking import Earlier, retake
from .world.build import build_world
from .world.doubts import with_doubts
from .world.keeping import Worlds
from .world.soup import Soup


def make_take(
    shot: Shot,
    soup: Soup,
    seconds: dict[str, float],
    threads: int | None = None,
    baking: bool = False,
    earlier: Earlier | None = None,
    worlds: Worlds | None = None,
) -> Steps[Take]:
    """Simulate the shot on a set, as far as earlier takes leave that to do, and add each stage's time to `seconds`."""
    if mistakes := size_mistakes(shot) or (bake_mistakes(shot, least_cost(shot)) if baking else []):
        raise InputError(*mistakes)
    with with_doubts(soup, shot):
        world = yield from timed(worlds.of(soup, shot) if worlds else build_world(soup, shot), seconds, "world")
        steps = retake(shot, world, prints_of(shot, soup), earlier or Earlier(), threads)
        return (yield from timed(steps, seconds, "simulate"))


def check_floors(shot: Shot, soup: Soup) -> Steps[None]:
    """Raises what simulating would, of the shot's places."""
    with with_doubts(soup, shot):
        check_places(shot, (yield from build_world(soup, shot)))
