"""Where the lines from the camera to the heroes run, now and soon, and how far bodies are from them.

Points on the floor are complex numbers. A line is an upright fan, from the eye to its hero's upper half.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.direction import MOST_HEROES, Sightline
from ...shot.model import Shot
from ...world.model import World
from ..agent_state import AgentState
from ..avoidance.contact_table import colliders_named
from ..avoidance.moving_obstacles import HEIGHT, THERE

_USUAL_HEIGHT = 1.9
_CUT = 3.0  # metres that the eye jumps between two moments


def to_complex(points: Floats) -> Floats:
    """Return the x and y of (…, 2 or 3) points as (…) complex numbers."""
    return points[..., 0] + 1j * points[..., 1]


def to_xy(points: Floats) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def body_heights(shot: Shot) -> Floats:
    """The tallest that each group's agents may be cast."""

    def tallest(span: tuple[float, float] | None) -> float:
        return span[1] if span else _USUAL_HEIGHT

    return np.array([max(tallest(group.height or each.height) for each, _ in group.cast) for group in shot.groups])


class LineSamples(NamedTuple):
    """One sightline, with a row for each of some moments."""

    eye: Floats
    hero: Floats
    heights: Floats  # (moments, 3): of the eye, and of the hero's middle and top
    holds: Flags
    half_width: float

    def ends(self, floors: Floats, heights: Floats) -> tuple[Floats, Floats, Flags]:
        """The stretch that bodies on these floors would block, and whether there is one. Moments are the last axis."""
        eye, middle, top = self.heights.T
        first, last = np.zeros(1), np.ones(1)
        for rise, room in ((middle - eye, floors + heights - eye), (eye - top, eye - floors)):  # rise × fraction ≤ room
            fraction = room / np.where(rise == 0, 1e-9, rise)
            first = np.maximum(first, np.where(rise < 0, fraction, 0))
            last = np.minimum(last, np.where(rise < 0, 1, fraction))
        along = self.hero - self.eye
        return self.eye + along * first.clip(0, 1), self.eye + along * last.clip(0, 1), (first <= last) & self.holds

    def gaps(self, points: Floats, floors: Floats, heights: Floats, swept: bool = False) -> tuple[Floats, Floats]:
        """Return the (…, moments) metres from the line's edge to each point, negative within, and the unit way out.

        Points and ways are complex, x + iy. Points and `floors` are from the world's origin; `heights` are the bodies'.

        If `swept`, the points are a path, which is within wherever it changes sides between two moments.
        """
        start, end, blocks = self.ends(floors, heights)
        ahead = np.exp(1j * np.angle(self.hero - self.eye))
        local = (points - start) / ahead
        out = local - local.real.clip(0, np.abs(end - start))
        apart = np.abs(out)
        if swept:
            sides = np.sign(out.imag) * (out.real == 0)
            apart[..., 1:] *= (sides[..., 1:] * sides[..., :-1] >= 0) | (np.abs(np.diff(self.eye)) > _CUT)
        return np.where(blocks, apart - self.half_width, np.inf), ahead * (out + 1e-9j) / (apart + 1e-9)


class Sightlines:
    def __init__(self, shot: Shot, world: World, groups: Ints) -> None:
        """`groups` holds each agent's. A hero's body is an agent, or the number of agents plus a mover."""
        self._shot, self._world, self._groups = shot, world, groups
        self.heights, self.radii = body_heights(shot)[groups], np.array([each.radius for each in shot.groups])[groups]
        self.heroes = [(line, body) for line in shot.direction.keep_clear for body in self._bodies(line)]
        # Nobody is asked to keep out of the way of its own line, nor of its fellows'.
        shown = np.array([group.show for group in shot.groups])[groups]
        self.heeding = [shown & ~colliders_named(shot, world.movers, line.hero)[groups] for line, _ in self.heroes]

    def _bodies(self, line: Sightline) -> Ints:
        named = colliders_named(self._shot, self._world.movers, line.hero)
        bodies = np.flatnonzero(np.append(named[self._groups], named[len(self._shot.groups) :]))
        if len(bodies) > MOST_HEROES:
            raise InputError(
                f"{line.origin}: '{line.hero}' is {len(bodies):,} bodies, past the limit of {MOST_HEROES} that can be "
                "kept in sight. Put the heroes in a group of their own."
            )
        return bodies

    def ahead(self, state: AgentState, steps: Ints) -> list[LineSamples]:
        """Each hero's line, so many steps from now. One who is simulated is taken to keep going as it is."""
        times, lines = state.time + steps * STEP, []
        for line, body in self.heroes:
            if body < state.count:
                feet = state.position[body] + np.outer(steps * STEP, (*state.velocity[body], 0))
                lines.append(self.to(line, times, feet, self.heights[body], state.present[body] or state.step == 0))
            else:
                poses = state.object_poses[np.minimum(state.step + steps, len(state.object_poses) - 1)]
                lines.append(self.to_object(line, times, poses[:, body - state.count]))
        return lines

    def to_object(self, line: Sightline, times: Floats, poses: Floats) -> LineSamples:
        """Sample the line at seconds from the first frame, to an object with (moments, 8) poses as from `poses_of`."""
        poses = poses.astype(np.float64)
        return self.to(line, times, poses[:, :3], poses[:, HEIGHT], poses[:, THERE] > 0)

    def to(
        self, line: Sightline, times: Floats, feet: Floats, height: Floats | float, there: Flags | bool
    ) -> LineSamples:
        """Sample the line at seconds from the first frame, to a hero with (moments, 3) feet from the world's origin."""
        shot, view, origin = self._shot, self._world.scenery.view, self._world.origin
        assert view
        frames = shot.frame_range.start + times * shot.frame_rate
        eyes = view.eyes_for(view.rows(times), feet + np.multiply.outer(height, (0, 0, 0.5)) + origin) - origin
        first, last = line.frames or (-np.inf, np.inf)
        first = first if first > shot.frame_range.start else -np.inf  # through the pre-roll too
        spare = 1 + STEP * shot.frame_rate  # frames lie between steps
        holds = there & (frames > first - spare) & (frames < min(last, shot.frame_range[-1]) + spare)
        heights = np.column_stack([eyes[:, 2], feet[:, 2] + height / 2, feet[:, 2] + height])
        return LineSamples(to_complex(eyes), to_complex(feet), heights, holds, line.width / 2)

    def gaps(
        self, lines: list[LineSamples], agents: Ints, paths: Floats, floors: Floats, swept: bool = False
    ) -> Floats:
        """From each body to the nearest line that it heeds. Agents are the first axis, and moments the last."""
        column = agents.reshape(-1, *[1] * (paths.ndim - 1))
        least = np.full(1, np.inf)
        for line, heeding in zip(lines, self.heeding):
            gaps = line.gaps(paths, floors, self.heights[column], swept)[0]
            least = np.minimum(least, np.where(heeding[column], gaps, np.inf))
        return least - self.radii[column]
