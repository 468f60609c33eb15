"""The finished take against the scene as it is, whatever made the paths."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ..animation.cast.casting import AgentCasting
from ..base.arrays import Floats
from ..take.model import Take
from .body_sizes import are_judged
from .collisions import in_objects, in_the_set, walled_in
from .creatures import long_bodies
from .findings import Findings
from .moving_floors import on_moving_floors
from .non_upright import acting
from .postures import lying, sitting
from .scene_faults import findings_of
from .solids import Colliders


def against_the_scene(take: Take, heights: Floats, roles: Sequence[AgentCasting]) -> Iterator[Findings]:
    solids = Colliders(take)
    bodies = take, solids, are_judged(take), heights
    upright = (check(*bodies) for check in (in_the_set, walled_in, in_objects, on_moving_floors))
    posed = (check(*bodies, roles) for check in (lying, sitting, acting, long_bodies))
    return findings_of(take, chain(*upright, *posed), solids.names, solids.first_moving)
