"""What one agent must keep out of, besides people: walls, objects where they are on each step, and forbidden ground."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.avoidance import moving_obstacles
from ...crowd.avoidance.contact_table import PASS, PUSHES, make_table
from ...crowd.avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, KNEE, THERE, YAW, MovingObstacles, Z
from ...crowd.perception.objects import poses_of
from ...shot.clock import STEP
from ...take.model import Take
from ...world.headroom import world_for
from ...world.navmesh.nearest_floor import cells_near
from ...world.navmesh.regions import Regions
from .noted_path import NotedPath

_SQUEEZE = 0.8  # of its radius; a simulated path may pass this near to a wall
_HEAD = 1.8
_BRISK = 0.6  # m/s
_BERTH, _GRAZE = 0.15, -0.03  # metres to keep from what is brisk, and from the rest, as the simulation does at least
_STILL = 0.02  # metres or radians


def tracks_on_steps(take: Take, steps: int) -> Floats:
    """Return the objects as they finally move, from the start of the pre-roll, in the form of `poses_of`."""
    tracks = [take.moved.get(number, mover.track) for number, mover in enumerate(take.world.movers)]
    return poses_of(tracks, (np.arange(steps) - take.shot.pre_roll_steps) * STEP, take.world.origin)


class Hazards:
    def __init__(self, take: Take, agent: int, movers: Flags | None = None, lowest: float = KNEE) -> None:
        """`movers` are those to heed, if not all that are solid to the agent. It steps over what is under `lowest`."""
        shot, number, self._early = take.shot, int(take.groups[agent]), take.shot.pre_roll_steps
        group = shot.groups[number]
        self.world, self.radius = world_for(take.world, shot, group, int(take.numbers[agent])), float(group.radius)
        self._costs, self._lowest = shot.costs_for(group), lowest
        self._forbidden = np.isinf([*self._costs, 1.0])
        if movers is None:
            movers = ~np.isin(make_table(shot, self.world.movers).responses[number, len(shot.groups) :], (PASS, PUSHES))
        self._poses = poses = tracks_on_steps(take, self._early + len(take.positions))
        self._round = np.array([mover.track.round for mover in self.world.movers], np.bool_)
        self._there = (poses[..., THERE] > 0) & movers
        speeds = np.hypot(*np.moveaxis(np.gradient(poses[..., :2], axis=0), 2, 0)) / STEP
        self._rooms = self.radius + np.where(speeds > _BRISK, _BERTH, _GRAZE)
        self._reaches = np.hypot(poses[..., HALF_LENGTH], poses[..., HALF_WIDTH]) + self.radius + 1

    def depths(self, step: int, points: Floats) -> tuple[Floats, Ints]:
        """How far a body at each point would be within the room that an object needs, and which that is."""
        step = min(max(step, 0), len(self._poses) - 1)
        poses, reaches = self._poses[step], self._reaches[step, :, None]
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        around = (poses[:, :2] + reaches > low) & (poses[:, :2] - reaches < high)
        near = np.flatnonzero(self._there[step] & around.all(axis=1))
        if not len(near):
            return np.full(len(points), -np.inf), np.full(len(points), -1)
        obstacles = MovingObstacles(self._poses[step : step + 1], self._round, self._round, self._round)
        tried = np.ascontiguousarray(np.tile(points[:, :3], (len(near), 1)), np.float64)
        apart = moving_obstacles.distances_out(obstacles, near.repeat(len(points)), tried)[:, 0].reshape(len(near), -1)
        bottoms, heights = poses[near, Z, None] - points[:, 2], poses[near, HEIGHT, None]
        is_level = (bottoms + heights > self._lowest) & (bottoms < _HEAD)
        depths = np.where(is_level, self._rooms[step, near, None] - apart, -np.inf)
        return depths.max(axis=0), near[depths.argmax(axis=0)]

    def met(self, path: NotedPath, margin: float = 0.0) -> Ints:
        """On each of the take's steps, the object that the path comes too near to, or -1."""
        steps, met = min(len(path.present), len(self._poses)), np.full(len(self._poses), -1)
        off = np.abs(self._poses[:steps, :, :2] - path.poses[:steps, None, :2]).max(axis=2)
        near = (self._there[:steps] & (off < self._reaches[:steps])).any(axis=1) & path.present[:steps]
        for step in np.flatnonzero(near).tolist():
            (depth,), (mover,) = self.depths(step, path.poses[step, None])
            met[step] = mover if depth > -margin else -1
        return met

    def stays(self, mover: int, step: int) -> float:
        """Seconds for which it stands where it is then."""
        poses = self._poses[step:, mover]
        gone = (np.abs(poses[:, : YAW + 1] - poses[0, : YAW + 1]).max(axis=1) > _STILL) | (poses[:, THERE] == 0)
        return float(gone.argmax() * STEP if gone.any() else np.inf)

    def ways(self, step: int) -> Regions:
        """Return the regions, closed wherever it may not go on that step."""
        time, shut = (step - self._early) * STEP, set[int]()
        for number, rest in enumerate(self.world.rests):
            off = np.abs(self._poses[step, rest.mover, :2] + self.world.origin[:2] - rest.shape[:2]).max()
            if self._there[step, rest.mover] and rest.start <= time < rest.end and off < 10 * _STILL:
                shut.add(number)
        return self.world.passable(self.radius, self._costs, frozenset(shut))

    def trespasses(self, path: NotedPath) -> Flags:
        """On each step, whether it is on forbidden ground."""
        if not self._forbidden.any():
            return np.zeros(len(path.present), np.bool_)
        cells = cells_near(self.world.floors, self.world.walls, np.ascontiguousarray(path.poses[:, :3]), 0.0)
        return np.asarray(path.present & (cells >= 0) & self._forbidden[self.world.labels[cells]])

    def on_floor(self, points: Floats) -> Floats:
        """Set points down on the floor, with NaN where there is no room to stand, or it is forbidden."""
        world = self.world
        cells = cells_near(world.floors, world.walls, points, 0.0)
        fits = (cells >= 0) & world.fits(_SQUEEZE * self.radius, cells) & ~self._forbidden[world.labels[cells]]
        return np.where(fits[:, None], np.column_stack([points[:, :2], world.floors.heights[cells]]), np.nan)
