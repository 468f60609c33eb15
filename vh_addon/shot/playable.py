"""What the simulation knows of the clips that `play` may ask for, once they have been read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats
from .limits import Span

if TYPE_CHECKING:
    from .model import Character, Clip


@dataclass(frozen=True, eq=False)
class RootMotion:
    """The travel of a clip, on samples that span it evenly. A body faces -Y, with its left at +X."""

    way: Floats  # (samples, 3): x, y and radians of turn, from where and how it starts
    outline: Floats  # (samples, 8, 3): x, y and radius of the discs that reach furthest from the root, in its axes
    steady: Flags  # where it carries itself as at its end, and so can be broken off

    @property
    def places(self) -> Floats:
        """The way's x and y, as complex numbers."""
        return self.way[:, 0] + 1j * self.way[:, 1]

    def scaled(self, scale: float) -> RootMotion:
        return RootMotion(self.way * (scale, scale, 1), self.outline * scale, self.steady)

    def after(self, rounds: Floats) -> tuple[Floats, Floats]:
        """Return the complex places, and the turns, after so many rounds. Each starts where the last one ended."""
        whole, turn = np.floor(rounds).astype(int), self.way[-1, 2]
        starts = np.append(0, np.cumsum(self.places[-1] * np.exp(1j * turn * np.arange(whole.max(initial=0)))))
        at, samples = (rounds - whole) * (len(self.way) - 1), np.arange(len(self.way))
        places = starts[whole] + np.exp(1j * turn * whole) * np.interp(at, samples, self.places)
        return places, turn * whole + np.interp(at, samples, self.way[:, 2])


class BuildTravel(NamedTuple):
    """How one build of a character travels in a clip."""

    heights: Span  # of those who have this build, unless their group says otherwise
    root: RootMotion  # of a body 1 m tall


class PlayableClip(NamedTuple):
    character: Character
    clip: Clip
    seconds: float
    ends_down: bool  # lying or sitting
    whole_body: bool = False
    travel: tuple[BuildTravel, ...] = ()  # for each build; empty if it stays in place
