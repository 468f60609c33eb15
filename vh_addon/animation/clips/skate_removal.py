"""Moving the whole body so that feet which skate or float in a clip stay put, with the legs posed as they were."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats

_SMOOTH = 0.03  # of the cycle, for each radian of a sway; any quicker one would be a lurch, and is left to the legs
_SHIFT_COST = 0.15  # how much a shift of the body shows, beside an equal change in a leg
_HOLD = (0.3, 0.05, 0.02)  # how firmly the clip's own path holds the body along each axis; a planted foot holds by 1


class BodyShifts(NamedTuple):
    speed: float
    shifts: Floats  # (samples, 3), as a closed loop
    misfit: float  # how far the feet still stray while they are down, RMS, with a part of the shifts


class SkateSolver:
    """Least squares over a loop: the shift of the body that brings each foot nearest to one spot while it is down."""

    def __init__(self, bases: list[Floats], lands: Floats, duties: Floats, seconds: float) -> None:
        count = len(bases[0]) - 1
        since = (np.arange(count) / count - lands[:, None]) % 1
        self._bases, self._since = np.array(bases)[:, :-1], since * seconds
        self._down = (since <= duties[:, None]).astype(float)
        self._own_spots = np.broadcast_to(np.eye(2)[:, None], (2, count, 2))
        same = np.eye(count)
        bending = np.roll(same, 1, axis=0) - 2 * same + np.roll(same, -1, axis=0)
        self._stiffness = bending @ bending * (_SMOOTH * count) ** 4

    def speed(self) -> float:
        """The speed at which a clip that stays in place skates least."""
        terms = np.dstack([self._own_spots, self._since])
        return float(self._solve_axis(1, self._bases[..., 1], self._down, terms)[1][2])

    def solve(self, speed: float, most: float) -> BodyShifts:
        """`most` limits the range of the shifts along each axis."""
        places = self._bases - np.multiply.outer(self._since, (0, speed, 0))
        shifts, spots = np.empty(places.shape[1:]), np.empty((2, 3))
        for axis in range(2):
            shifts[:, axis], spots[:, axis] = self._solve_axis(axis, places[..., axis], self._down, self._own_spots)
        heights, bearing = places[..., 2], self._down
        for _ in range(4):  # a swinging foot that would pass under the floor holds the body up too
            shifts[:, 2], spots[:, 2] = self._solve_axis(2, heights, bearing, np.ones((*heights.shape, 1)))
            bearing = np.maximum(self._down, heights + shifts[:, 2] < spots[:, 2:])
        shifts *= np.minimum(most / (np.ptp(shifts, axis=0) + 1e-9), 1)
        strays = (places + shifts - spots[:, None]) ** 2 * np.dstack([self._down, self._down, bearing])
        misfit = math.sqrt(strays.sum() / self._down.sum() + _SHIFT_COST**2 * shifts.var(axis=0).sum())
        return BodyShifts(speed, np.concatenate([shifts, shifts[:1]]), misfit)

    def _solve_axis(self, axis: int, places: Floats, weights: Floats, terms: Floats) -> tuple[Floats, Floats]:
        """The shifts and factors for which (2, samples) places + shifts best match (2, samples, n) terms @ factors."""
        weighted, count = terms * weights[..., None], places.shape[1]
        coupling = -weighted.sum(axis=0)
        own = np.diag(weights.sum(axis=0) + _HOLD[axis]) + self._stiffness
        matrix = np.block([[own, coupling], [coupling.T, np.einsum("fsi,fsj->ij", weighted, terms)]])
        pulls = np.append(-(weights * places).sum(axis=0), np.einsum("fsi,fs->i", weighted, places))
        answer = np.linalg.solve(matrix, pulls)
        return answer[:count], answer[count:]
