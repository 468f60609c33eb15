"""The record of a simulation: who was where, when."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..shot.model import Shot
from ..world.build import World
from ..world.ground import drop_to_surface
from .state import ARRIVING, STEP


class Moment(NamedTuple):
    position: Floats  # (agents, 3), in Blender's axes, on the real floor
    heading: Floats  # degrees anticlockwise from +X, -180 to 180
    speed: Floats
    state: Ints


@dataclass(frozen=True)
class Take:
    """Arrays are (steps, agents), a STEP apart. They run a little past the last frame, so poses can look ahead."""

    shot: Shot
    world: World
    groups: Ints  # agent → index into `shot.groups`
    numbers: Ints  # agent → its number within the group
    positions: Floats  # (steps, agents, 3), from the world's origin; z is the cell's height
    headings: Floats
    states: Ints

    def at(self, frame: int) -> Moment:
        steps = (frame - self.shot.frame_range.start) / self.shot.frame_rate / STEP + 1e-9
        step, share = int(steps), steps % 1
        here, move = self.positions[step].astype(np.float64), self.positions[step + 1] - self.positions[step]
        position = here + share * move
        reach = self.world.limits.step + 2 * self.world.floors.cell
        drop_to_surface(0, len(position), self.world.ground, reach, position)
        heading = self.headings[step] + share * (self.headings[step + 1] - self.headings[step])
        speed = np.hypot(move[:, 0], move[:, 1]) / STEP
        return Moment(position + self.world.origin, (np.degrees(heading) + 180) % 360 - 180, speed, self.states[step])

    @property
    def arrived(self) -> Ints:
        """The agents that have entered their goal by the last frame."""
        return np.flatnonzero(self.at(self.shot.frame_range[-1]).state >= ARRIVING)
