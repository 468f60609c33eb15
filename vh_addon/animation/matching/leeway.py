"""How far a body may stray from its simulated path, and where the captures cannot serve at all."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...behaviour.skill_specs import skill_specs
from ...character.skin_extremes import ground_heights
from ...jit.kernel import in_place
from ...maths.filters import running_max
from ...take.holds import HAND_SKILLS
from ...take.records import LEGS, POSTURE
from ...world.geometry.ground import tile_of
from ...world.navmesh.walls import Walls
from ..context import PoseContext
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from .neighbours import SAME_LEVEL, hem_in, leeway_at, measure_leeway

# In radii of the agent, at rest and for each m/s more. People keep further from those ahead than from those beside.
_ASIDE, _ALONG = (0.5, 0.15), (0.55, 0.7)
_LEAST = 0.25
_FASTEST = 2.5  # m/s
_STEEPEST = 0.33  # a gradient
_BUMP = 0.03  # metres by which the ground round the feet may leave a plane
_NEAR, _FAR = 0.13, 0.3  # metres round the feet: both cannot be a whole number of treads
_WAYS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_AROUND = np.vstack([_NEAR * _WAYS, _FAR * _WAYS, np.zeros(3)])
_YIELDING = 0.35  # seconds before and after
_SETTLING = 0.4  # seconds


@in_place
def _keep_off_walls(walls: Walls, tiles: Ints, cell: float, radius: float, path: Floats, leeway: Floats) -> None:
    for row in range(len(path)):
        x, y = path[row, 0], path[row, 1]
        tile = tile_of(tiles, math.floor(x / cell), math.floor(y / cell))
        for member in range(walls.starts[tile], walls.starts[tile + 1] if tile >= 0 else 0):
            wall = walls.ends[walls.members[member]]
            run_x, run_y = wall[3] - wall[0], wall[4] - wall[1]
            along = ((x - wall[0]) * run_x + (y - wall[1]) * run_y) / (run_x * run_x + run_y * run_y + 1e-12)
            along = min(max(along, 0.0), 1.0)
            if abs(wall[2] + along * (wall[5] - wall[2]) - path[row, 2]) > SAME_LEVEL:
                continue
            to_x, to_y = wall[0] + along * run_x - x, wall[1] + along * run_y - y
            gap = max(math.sqrt(to_x * to_x + to_y * to_y) - radius, 0.0)
            hem_in(leeway, row, to_x, to_y, path[row, YAW], gap + _LEAST * radius)


def leeway_along(context: PoseContext, path: Floats, times: Floats) -> Floats:
    """Return the (rows, 4) metres that the agent may stray to the left, right, back and front of a root trajectory.

    Its rows are at these evenly spaced seconds into the shot.
    """
    take, agent = context.take, context.agent
    radius, speeds = take.shot.groups[take.groups[agent]].radius, np.minimum(path[:, SPEED], _FASTEST)
    leeway = radius * np.column_stack([rest + more * speeds for rest, more in (_ASIDE, _ASIDE, _ALONG, _ALONG)])
    _keep_off_walls(take.world.walls, context.ground.tiles, context.ground.cell, float(radius), path, leeway)
    stored = take.squeezes[agent].leeway if agent in take.squeezes else None
    leeway = np.minimum(leeway, leeway_at(measure_leeway(take, agent) if stored is None else stored, times))
    return -running_max(-leeway, _YIELDING / (times[1] - times[0]))


def too_rough(context: PoseContext, path: Floats) -> Flags:
    """Return whether each row of a root trajectory is on stairs, a kerb, rubble or a steep slope."""
    heights = ground_heights(context.ground, path[:, None, :3] + _AROUND, 0.35)
    ends = heights[:, :-1].reshape(-1, 4, 2)
    slopes = np.linalg.norm(ends[:, 2:, 0] - ends[:, 2:, 1], axis=1) / (2 * _FAR)
    bumps = np.abs(ends.mean(axis=2) - heights[:, -1:]).max(axis=1)
    return (slopes > _STEEPEST) | (bumps > _BUMP)


def spoken_for(context: PoseContext, times: Floats) -> Flags:
    """Return whether, at these seconds into the shot, a skill or a clip needs the body to stand just on its path."""
    spans = [(play.start - _SETTLING, play.end + _SETTLING) for play in context.plays]
    for gesture in context.gestures:
        if gesture.skill in HAND_SKILLS or LEGS in gesture.parts or POSTURE in gesture.parts:
            spec = skill_specs().get(gesture.skill)
            spans.append((gesture.start, gesture.end + (spec.hand_over if spec else 0) + _SETTLING))
    taken = np.zeros(len(times), np.bool_)
    for start, end in spans:
        taken[slice(*np.searchsorted(times, (start - 0.15, end)))] = True
    return taken
