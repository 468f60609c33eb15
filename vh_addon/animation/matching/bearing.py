"""The built-in model with a stylised library's bearing, so that a zombie is still one on the stairs."""

from functools import lru_cache

from ...base.arrays import Floats
from ...character.skeleton import TRUNK, WAIST, Poses, to_local, to_world
from ...maths.filters import smooth
from ...maths.rotations import compose, continuous, inverse, nlerp, normalise
from .database import Database
from .ordinary import WALKING

_UPPER = slice(WAIST, TRUNK)
_LIVELINESS = 0.5  # of the model's own swing


@lru_cache(maxsize=8)
def _bearing(database: Database) -> Floats:
    """The mean rotation of each joint of the upper body, from its parent's."""
    walks = database.gaits == WALKING
    rotations = database.rotations[walks] if walks.any() else database.rotations
    return normalise(continuous(to_local(rotations[:: 1 + len(rotations) // 2000].astype(float))).mean(axis=0))[_UPPER]


def in_style(database: Database, poses: Poses, weights: Floats, rate: float) -> Poses:
    """Return poses, `rate` a second, whose upper body moves about the library's mean pose and not its own."""
    local = continuous(to_local(poses.rotations))
    own, bearing = local[:, _UPPER], _bearing(database)
    swung = compose(bearing, inverse(normalise(smooth(own, rate))), own)
    local[:, _UPPER] = nlerp(own, nlerp(bearing, swung, _LIVELINESS), weights[:, None])
    return Poses(poses.pelvis, to_world(local))
