"""Ways of stepping and standing, as tables that blend with each other in phase.

A foot's phase runs from 0 at landing, through 1 at lift-off, to 2 at the next landing. The trunk's runs from 0 when
the left foot lands, through 1 when the right does, to 2. Tables have SAMPLES rows from 0 to 2.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, SHOULDER
from ...maths.filters import sample, sample_between, smooth
from ...maths.rotations import compose, inverse

SAMPLES = 65
PHASES = np.linspace(0, 2, SAMPLES)
_LOWER_ON_HILLS = 0.6
_FREE_SWING = 0.2  # half of the radians that an upper arm swings through

# Columns of a foot's table. Angles are in radians, from the footprint; lengths in metres.
PITCH, TOE_PITCH, PROGRESS, LIFT, ASIDE, YAW, ROLL, KNEE_YAW = range(8)
FOOT_COLUMNS = 8
# Columns of the timing, for each foot: seconds since the other foot landed; the fraction of the cycle spent on the
# ground; the fraction of a step after landing when the body passes over it; and the footprint's x, y and yaw then.
SECONDS, DUTY, LEAD, FOOTPRINT_X, FOOTPRINT_Y, FOOTPRINT_YAW = range(6)


@dataclass(frozen=True, eq=False)
class Cycle:
    """Two steps at one speed, as tables by phase."""

    speed: float
    timing: Floats  # (2, 6)
    feet: Floats  # (SAMPLES, 2, FOOT_COLUMNS)
    pelvis: Floats  # (SAMPLES, 3): offset from the neutral pose
    trunk: Floats  # (SAMPLES, TRUNK and any extra bones, 4)
    authored: float = 0.0  # 1 for a clip at its own speed, and less the further it is stretched


@dataclass(frozen=True, eq=False)
class IdleCycle:
    """A loop of standing, with the feet still."""

    HASH_TAG = "Stance"
    seconds: float
    footprints: Floats  # (2, 3): x, y and yaw
    pelvis: Floats  # (samples, 3)
    trunk: Floats  # (samples, TRUNK, 4)


@dataclass(frozen=True, eq=False)
class TurningCycle:
    """A cycle that was recorded on a bend."""

    HASH_TAG = "Curve"
    turning: float  # rad/s, to the left
    cycle: Cycle


class Gaits:
    """Cycles in order of speed, and the stance to which they come to rest."""

    def __init__(
        self, cycles: list[Cycle], stance: IdleCycle, curves: tuple[TurningCycle, ...] = (), plain: Self | None = None
    ) -> None:
        """`plain` holds the model's gaits, if these are made with clips."""
        self.stance, self.curves, self.plain, self._cycles = stance, curves, plain, cycles
        self.stands_modelled = plain is None or stance is plain.stance
        self.modelled = np.array([plain is None or cycle in plain._cycles for cycle in cycles], float)
        self.speeds = np.array([cycle.speed for cycle in cycles])
        self.timing = np.array([cycle.timing for cycle in cycles])
        self.timing[0, :, FOOTPRINT_X:] = stance.footprints
        self.authored = np.array([cycle.authored for cycle in cycles])
        self.feet = np.array([cycle.feet for cycle in cycles])
        self.pelvis = np.array([cycle.pelvis for cycle in cycles])
        self.trunk = np.array([cycle.trunk for cycle in cycles])
        self.runs = (self.timing[..., DUTY].mean(axis=1) < 0.5).astype(float)
        # Arms that a clip holds still may be holding something.
        swings = np.ptp(compose(inverse(self.trunk[:, :, CHEST, None]), self.trunk[:, :, SHOULDER])[..., 1], axis=1)
        self.free_arms = np.maximum(self.modelled, np.minimum(swings.min(axis=1) / _FREE_SWING, 1))

    def blend_at(self, speeds: Floats) -> Floats:
        """The fractional number of the cycle for each speed."""
        return np.interp(speeds, self.speeds, np.arange(len(self.speeds)))


def _look_up(tables: Floats, blend: Floats, phase: Floats) -> Floats:
    """Sample (cycles, SAMPLES, …) tables between cycles and between phases."""
    return sample_between(tables, blend, phase % 2 * (SAMPLES - 1) / 2)


class Blend:
    """Which cycles play at each moment. On steep ground, a clip's legs give way to the plain ones."""

    def __init__(self, gaits: Gaits, speeds: Floats, steepness: Floats, smoothing: float) -> None:
        self._gaits, self._steepness = gaits, steepness
        self.cycles = smooth(gaits.blend_at(speeds), smoothing)
        self._plain = smooth(gaits.plain.blend_at(speeds), smoothing) if gaits.plain else self.cycles

    def authored(self) -> Floats:
        """1 where a clip plays just as it was made, so that any sharpness in it is meant."""
        return sample(self._gaits.authored, self.cycles) * (1 - self._steepness)

    def trunk(self, phase: Floats) -> Floats:
        return _look_up(self._gaits.trunk, self.cycles, phase)

    def pelvis(self, phase: Floats) -> Floats:
        return self._on_terrain(lambda gaits: gaits.pelvis, phase)

    def foot(self, side: int, phase: Floats) -> Floats:
        curves = self._on_terrain(lambda gaits: gaits.feet[:, :, side], phase)
        if self._steepness.any():  # a heel that kicked up on a hill would pass under the hip, and whip the knee
            curves[:, LIFT] *= 1 - _LOWER_ON_HILLS * self._steepness * sample(self._gaits.runs, self.cycles)
        return curves

    def _on_terrain(self, tables: Callable[[Gaits], Floats], phase: Floats) -> Floats:
        level = _look_up(tables(self._gaits), self.cycles, phase)
        if self._gaits.plain is None or not self._steepness.any():
            return level
        return level + self._steepness[:, None] * (_look_up(tables(self._gaits.plain), self._plain, phase) - level)
