"""A swinging foot goes round what it cannot rise over in time, such as the open side of a flight of stairs."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.filters import running_max, smoothstep
from ...world.geometry.ground import Ground, drop_to_surface

_GRAZE = 0.02  # metres of rise that a foot may lack
_REACH = 0.45  # metres above a sole from which the ground is looked for
_ASIDE = np.exp(2j * np.pi * np.arange(8) / 8) * np.array([0.04, 0.08, 0.13])[:, None]
_WAYS = np.array([(way.real, way.imag, 0) for way in (0, *_ASIDE.ravel())])
_EFFORT = 0.15  # what a metre aside costs, in metres of depth


def skirt(ground: Ground, soles: Floats, lacking: Floats, steps: Ints, swing: Floats, rate: float) -> Floats:
    """(samples, 3) moves for a foot whose (samples, n, 3) points are `lacking` too low. `steps` numbers the swings."""
    moves, blocked = np.zeros((len(soles), 3)), (lacking > _GRAZE) & (swing > 0)
    for step in np.unique(steps[blocked]).tolist():
        rows = np.flatnonzero((steps == step) & (swing > 0))
        free = smoothstep(np.minimum(swing[rows], 1 - swing[rows]) / 0.2)
        tried = _WAYS[:, None] * (running_max(blocked[rows].astype(float), 0.08 * rate) * free)[:, None]
        points = soles[rows] + tried[:, :, None]
        under = points.reshape(-1, 3).copy()
        drop_to_surface(ground, _REACH, under)
        depths = np.maximum(under[:, 2].reshape(points.shape[:-1]) - points[..., 2] - _GRAZE / 2, 0).max(axis=2)
        costs = depths.sum(axis=1) * 24 / rate + _EFFORT * np.linalg.norm(_WAYS, axis=1)
        moves[rows] = tried[costs.argmin()]
    return moves
