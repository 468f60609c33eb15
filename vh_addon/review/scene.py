"""The finished take against the scene as it is, whatever made the paths."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ..animation.cast.cast import Role
from ..base.arrays import Floats
from ..take.take import Take
from .acts import acting
from .collisions import in_objects, in_the_set, walled_in
from .creatures import long_bodies
from .findings import Findings
from .moving_floors import on_moving_floors
from .postures import lying, sitting
from .solids import Solids
from .spells import findings_of
from .statures import are_judged


def against_the_scene(take: Take, heights: Floats, roles: Sequence[Role]) -> Iterator[Findings]:
    solids = Solids(take)
    bodies = take, solids, are_judged(take), heights
    upright = (check(*bodies) for check in (in_the_set, walled_in, in_objects, on_moving_floors))
    posed = (check(*bodies, roles) for check in (lying, sitting, acting, long_bodies))
    return findings_of(take, chain(*upright, *posed), solids.names, solids.first_moving)
