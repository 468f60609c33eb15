"""The part of the set that hides what is behind it."""

import numpy as np

from .geometry.ground import Ground
from .model import World


def opaque_ground(world: World) -> Ground:
    ground, see_through = world.ground, world.scenery.see_through
    if see_through is None:
        return ground

    def find() -> Ground:
        kept = ~see_through[ground.members]
        before = np.append(0, kept.cumsum()).astype(ground.starts.dtype)
        return ground._replace(starts=before[ground.starts], members=ground.members[kept])

    return world.remembered("opaque ground", find)
