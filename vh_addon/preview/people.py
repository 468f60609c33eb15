"""Everyone on one frame, as figures in step with their travel; their view cones; and who is under the pointer."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.rng import draw, lerp_span
from ..shot.clock import STEP
from ..shot.limits import Span
from ..shot.model import Group
from ..take.model import Take
from .figure import LONGEST_STRIDE, PHASES, STRIDES, pawn, walker
from .meshes import DrawnMesh, copies, placed

MOST_WALKERS = 5000
_USUAL_HEIGHTS = (1.6, 1.85)
_STRIDE = 0.7  # in body heights, at 1 m/s; it grows with the root of the speed
_PICKED_WITHIN = 0.2  # body heights from a figure's axis
_CONE_SIDES, _CONE_HEIGHT, _CONE_HINT = 16, 0.06, 1.2


class Placements(NamedTuple):
    """Where those who are present on a frame are, and where in their stride."""

    step: int
    agents: Ints
    positions: Floats
    headings: Floats  # radians
    strides: Floats  # in body heights
    phases: Floats  # 0 to 1


class People:
    def __init__(self, take: Take) -> None:
        self.take, shot = take, take.shot
        draws = [draw(shot.seed, group.seed_name, "height", np.arange(group.count)) for group in shot.groups]
        self.heights = np.concatenate([lerp_span(_heights(group), each) for group, each in zip(shot.groups, draws)])
        self._figure = walker() if len(take.groups) <= MOST_WALKERS else pawn()
        self._views = np.radians([group.senses.view for group in shot.groups])
        self._sights = np.array([group.senses.sight for group in shot.groups])

        along_x, along_y = (np.diff(take.positions[..., axis], axis=0) for axis in range(2))
        travel = np.where(take.present[1:] & take.present[:-1], np.sqrt(along_x**2 + along_y**2), 0)
        self._strides = np.minimum(_STRIDE * np.sqrt(travel / STEP), LONGEST_STRIDE)
        cycles = travel / np.maximum(self._strides * self.heights.astype(np.float32), 1e-6)
        self._phases = np.vstack([np.concatenate(draws) * 97 % 1, cycles]).cumsum(axis=0)

    def on(self, frame: float) -> Placements:
        """Return those present on a scene frame, in metres from the world's origin. Out of range, the nearest holds."""
        take, frames = self.take, self.take.shot.frame_range
        frame = min(max(int(frame), frames[0]), frames[-1])
        moment, step = take.at(frame), take.step_of(frame)
        agents, weight = np.flatnonzero(moment.present), (frame - frames[0]) / take.shot.frame_rate / STEP - step
        before, after = self._phases[step : step + 2, agents]
        positions, headings = moment.position[agents] - take.world.origin, np.radians(moment.heading[agents])
        phases = (before + weight * (after - before)) % 1
        return Placements(step, agents, positions, headings, self._strides[step, agents], phases)

    def figures(self, placements: Placements, palette: Floats, keys: Ints) -> DrawnMesh:
        """`keys` holds, for each placement, a row of the (colours, 4) `palette`."""
        figure = self._figure
        stride = np.rint(placements.strides * ((STRIDES - 1) / LONGEST_STRIDE)).astype(int)
        poses = figure.poses[stride, np.rint(placements.phases * PHASES).astype(int) % PHASES]
        points = placed(poses, placements.positions, placements.headings, self.heights[placements.agents])
        return copies(points, (palette[:, None].astype(np.float32) * figure.shades)[keys], figure.triangles)

    def cones(self, placements: Placements, colours: Floats, chosen: int | None) -> DrawnMesh:
        """The chosen agent's is as long as its sight. The rest are short, or they would cover everything."""
        groups = self.take.groups[placements.agents]
        angles = self._views[:, None] * np.linspace(-0.5, 0.5, _CONE_SIDES + 1)
        fans = np.zeros((len(self._views), _CONE_SIDES + 2, 3))
        fans[:, 1:, 0], fans[:, 1:, 1] = np.cos(angles), np.sin(angles)
        reach = np.minimum(self._sights[groups], np.where(placements.agents == chosen, np.inf, _CONE_HINT))
        points = placed(fans[groups], placements.positions + np.array([0, 0, _CONE_HEIGHT]), placements.headings, reach)
        fading = np.array([(1, 1, 1, 0.55), *[(1, 1, 1, 0.16)] * (_CONE_SIDES + 1)], np.float32)
        triangles = np.array([(0, side + 1, side + 2) for side in range(_CONE_SIDES)])
        return copies(points, colours[:, None] * fading, triangles)

    def pick(self, placements: Placements, start: Floats, direction: Floats) -> tuple[int, float] | None:
        """Find the first agent on a unit ray, and its distance. `start` is in metres from the world's origin."""
        heights, feet = self.heights[placements.agents], placements.positions - start
        beads = feet[:, None] + (heights[:, None] * np.linspace(0.05, 0.92, 8))[..., None] * np.array([0, 0, 1])
        along = beads @ direction
        off = np.linalg.norm(beads - along[..., None] * direction, axis=2) / heights[:, None]
        # Of figures side by side, the one that is hit squarely wins over a nearer one that is only grazed.
        for within in (_PICKED_WITHIN / 2, _PICKED_WITHIN):
            distances = np.where((off < within) & (along > 0), along, np.inf).min(axis=1)
            if np.isfinite(distances).any():
                return int(placements.agents[distances.argmin()]), float(distances.min())
        return None


def _heights(group: Group) -> Span:
    """A guess where only a character's file could tell."""
    return group.height or (group.cast[0][0].height if group.cast else None) or _USUAL_HEIGHTS
