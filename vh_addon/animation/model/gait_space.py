"""The space of walks, and that of runs: a mean stride, what speed does to it, and the ways in which people differ."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Self

import numpy as np

from ...base.arrays import Floats
from .gait_vector import IMPORTANCE, SIZE, parts_of
from .parameters import parameters

KINDS = ("walk", "run")
_DOUBT = 0.01  # radians of a recorded stride that are noise, for each number fitted to it


@dataclass(frozen=True, eq=False)
class GaitSpace:
    """Strides are `gait_vector`s, and speeds are those of its body, in m/s."""

    speeds: Floats  # the slowest that was recorded, the usual, and the fastest
    mean: Floats  # (SIZE,), at the usual speed
    by_speed: Floats  # (SIZE,): the change for each factor of e
    components: Floats  # (numbers, SIZE): a person's numbers weigh these
    spread: Floats  # (numbers, numbers): from a standard normal draw to a likely person's numbers
    # (ways, WAVES, TRUNK + 1, 3): how a trunk differs from stride to stride. The walk's serves both, as runs are brief.
    drift: Floats

    @classmethod
    def of(cls, arrays: Mapping[str, Floats], kind: str) -> Self:
        return cls(*(arrays[f"{kind}_{each.name}"] for each in fields(cls)))

    def at(self, speed: float) -> Floats:
        """Return the mean stride at a speed, or at the nearest that was recorded."""
        slowest, usual, fastest = self.speeds.tolist()
        return self.mean + self.by_speed * math.log(min(max(speed, slowest), fastest) / usual)

    def numbers_of(self, differences: Floats) -> Floats:
        """Return the person's numbers that come nearest to a (SIZE,) difference from the mean stride."""
        weighed = self.components * IMPORTANCE
        normal = weighed @ weighed.T + _DOUBT**2 * np.eye(len(weighed))
        return np.linalg.solve(normal, weighed @ (differences * IMPORTANCE))


def vigour(speeds: Floats, usual: float) -> Floats:
    """Return how much of a walker's own swing shows at these m/s: 1 at the `usual` speed, and none at rest."""
    return np.asarray(np.minimum(speeds / usual, 1.25) ** 0.8)


def at_usual_vigour(differences: Floats, speed: float, usual: float) -> Floats:
    """Return a walk's (SIZE,) difference from the mean at its own speed, as it would be at the `usual` one."""
    scales, own = np.ones(SIZE), float(vigour(np.array(speed), usual))
    trunk, feet, _ = parts_of(scales)
    trunk[1:], feet[:] = own, min(own, 1)
    return differences / scales


@cache
def gait_spaces() -> tuple[GaitSpace, GaitSpace]:
    """Return the built-in spaces of walks and of runs."""
    return GaitSpace.of(parameters("gait"), KINDS[0]), GaitSpace.of(parameters("gait"), KINDS[1])
