"""Round places that hold no floor, and so are taken to mean the nearest."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.places import Disc
from ..headroom import world_for
from ..model import World
from ..navmesh.nearest_floor import cells_near
from .areas import find_area

_UNNOTICED = 0.5  # metres beyond its rim; a place on a wall or a post means the floor beside it


def moved_places(shot: Shot, world: World) -> Iterator[str]:
    """Yield a warning for each round place that had to be moved to find floor."""
    users = {place: group for group in shot.groups if group.count and not group.replay for place in group.places}
    for place, group in users.items():
        if not isinstance(place, Disc):
            continue
        own, at = world_for(world, shot, group), np.array(place.at) - world.origin
        cell = cells_near(own.floors, own.walls, at[None], 0.0)
        if cell[0] >= 0 and own.fits(group.radius, cell)[0] and abs(own.floors.heights[cell[0]] - at[2]) < _UNNOTICED:
            continue
        with suppress(InputError):  # whatever uses the place says so
            area = find_area(own, place, group.radius)
            if (apart := math.dist(area.shape[:2], at[:2])) > place.radius + _UNNOTICED:
                x, y, z = np.append(area.shape[:2], area.height) + world.origin
                yield (
                    f"{place.origin}: place '{place.name}' holds no floor that group '{group.name}' fits on, so it is "
                    f"moved {apart:.1f} m, to ({x:z.1f}, {y:z.1f}, {z:z.1f}). Move it onto open floor, or enlarge it."
                )
