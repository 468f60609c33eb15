"""What a probe has met: how much trouble it would be to change, and words for it that end in the remedy."""

import math
import re
from functools import cache

import numpy as np

from ...base.arrays import Flags, Floats
from ..geometry.soup import LEAVE_OUT
from ..model import World
from ..navmesh.face_values import sort_faces
from ..navmesh.walls import SIDEWAYS
from .probing import GAP, GRADE, JUMP, LENGTH, ROOM, SOLIDS, YAW, X, Z, solids_along

# The trouble of changing each, so that a door's leaf is named rather than the wall beside it.
_NAMED_LEAF, _LEAF, _CEILING, _NARROW, _RISE, _THING, WALL = 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 7.0
_DOOR = re.compile(r"(?<![a-z])(door|gate|hatch|shutter|tür|porte|porta|puerta)|(?-i:Door|Gate)", re.IGNORECASE)
_ROUND_A_DOOR = re.compile(r"wall|frame|jamb|lintel|post|case|casing|trim|way", re.IGNORECASE)
_UPRIGHT = 85.0  # degrees
_CRACK = 0.2  # metres; anything narrower was never meant as a way


def or_leave_out(name: str | None) -> str:
    """Return the end of a remedy, as any object may be one that was never meant to be solid."""
    return f". To take '{name}' out of the set, {LEAVE_OUT}." if name else "."


class BlockerCauses:
    """For bodies of one radius."""

    def __init__(self, world: World, radius: float) -> None:
        self._world, self._radius, self._limits = world, radius, world.limits
        self._trouble_of = cache(self._weigh)

    def troubles(self, probes: Floats, before: Floats | None) -> Floats:
        """To leave a hollow object that the probe `before` has entered is hardly more trouble."""
        owners, heights = probes[:, SOLIDS::2].astype(int), probes[:, SOLIDS + 1 :: 2]
        each, numbers = np.unique(owners, return_inverse=True)
        solids = np.array([self._trouble_of(owner) for owner in each.tolist()])[numbers.reshape(owners.shape)]
        solids = np.where((owners >= 0) & self._is_ceiling(heights), _CEILING, solids)
        solids = (solids * np.where(np.isin(owners, [] if before is None else before[SOLIDS::2]), 1e-4, 1)).sum(axis=1)
        jumps, bare = np.abs(probes[:, JUMP]), owners[:, 0] < 0
        rises = np.where(probes[:, GRADE] > 0, _RISE, (jumps > self._limits.step) * (_RISE + jumps))
        gaps = bare * (probes[:, GAP] > 0) * (_RISE + 1)
        narrow = np.where(2 * probes[:, ROOM] + self._world.floors.cell > _CRACK, _NARROW - probes[:, ROOM], WALL - 1)
        total = solids + rises + gaps
        return np.asarray(np.where(total > 0, total, narrow) + 0.02 * probes[:, LENGTH])

    def _is_ceiling(self, heights: Floats) -> Flags:
        return np.asarray(heights > max(0.45 * self._limits.headroom, self._limits.step + 0.05))

    def _weigh(self, owner: int) -> float:
        if owner < 0:
            return 0.0
        world = self._world
        first, last = np.searchsorted(world.owners, (owner, owner + 1))
        points = world.ground.corners[first : last : (last - first) // 5000 + 1].reshape(-1, 3)
        plan, name = points[:, :2] - points[:, :2].mean(axis=0), world.names[owner]
        yaws = np.linspace(0, math.pi, 90, endpoint=False)
        widths = np.ptp(plan @ [np.cos(yaws), np.sin(yaws)], axis=0)
        thickness, length, height = widths.min(), widths.max(), np.ptp(points[:, 2])
        if not _ROUND_A_DOOR.search(name):
            if _DOOR.search(name) and length < 8:
                return _NAMED_LEAF
            if thickness < 0.3 and 0.5 < length < 2.1 and 1.7 < height < 2.45:
                return _LEAF
        is_wall = "wall" in name.casefold() or (height > 2 and length > 2)
        return (WALL if is_wall else _THING) + math.log1p(length) / 4

    def words(self, probe: Floats) -> list[str]:
        point, yaw, limits = probe[X : Z + 1], float(probe[YAW]), self._limits
        at, ahead = self.place(point), np.array([math.cos(yaw), math.sin(yaw), 0])
        if solids := self.solid_words(probe[SOLIDS:], point):
            return solids
        if water := self._water_on(point, yaw, probe[LENGTH] / 2):
            return [
                f"The water '{water}' at {at} lies across the way. Add a bridge or a ford, or move a place"
                + or_leave_out(water)
            ]
        cell = self._world.floors.cell
        if (probe[GRADE] or probe[GAP]) and (slope := self._slope_near(point + ahead * cell)):
            return [
                f"The slope of '{slope[0]}' at {at} is {slope[1]:.0f}°, and people climb at most {limits.slope:g}°. "
                f"Make it gentler, or raise `floors.slope`{or_leave_out(slope[0])}"
            ]
        if probe[GAP]:
            name = self.floor_name(point - ahead * cell)
            return [
                f"The floor{of_object(name)} ends at {at}, with a gap or a drop "
                f"{probe[GAP] + cell:.1f} m across. Bridge it, or move a place{or_leave_out(name)}"
            ]
        if abs(jump := probe[JUMP]) > limits.step or probe[GRADE]:
            name = self.floor_name(point + (ahead * cell + (0, 0, jump) if jump > 0 else -ahead * cell))
            return [
                f"The {'step' if jump > 0 else 'drop'}{of_object(name)} at {at} is {abs(jump):.2f} m high, and "
                f"people take at most {limits.step:g} m. Add stairs or a ramp, or raise `floors.step`"
                + or_leave_out(name)
            ]
        return [self.narrow_words(point)]

    def solids_towards(self, point: Floats, yaw: float, length: float) -> Floats:
        """What a body would run into, as `solids_along` gives it."""
        world, body = self._world, (float(self._limits.step), float(self._limits.headroom))
        return solids_along(world.ground, world.owners, np.array(point, np.float64), yaw, length, *body)

    def solid_words(self, pairs: Floats, point: Floats) -> list[str]:
        met = [(int(owner), height) for owner, height in pairs.reshape(-1, 2).tolist() if owner >= 0]
        return [self._solid(*each, self.place(point)) for each in sorted(met, key=lambda one: self._trouble_of(one[0]))]

    def _solid(self, owner: int, height: float, at: str) -> str:
        name, trouble = self._world.names[owner], self._trouble_of(owner)
        if self._is_ceiling(np.array(height)):
            return (
                f"'{name}' at {at} leaves {height:.2f} m of head room, and they need {self._limits.headroom:g} m. "
                f"Raise it, or lower their `height` or `floors.headroom`; or {LEAVE_OUT}."
            )
        if trouble <= _LEAF:
            return (
                f"'{name}' at {at} blocks the way. If it is a door, list it under `objects` with the `door` key, such "
                f"as `door: {{swing: 90}}`, and have it opened; or {LEAVE_OUT}."
            )
        if trouble < WALL:
            return f"'{name}' at {at} blocks the way. Move it; or {LEAVE_OUT}."
        return f"The wall '{name}' at {at} blocks the way. Make an opening in it, or move a place; or {LEAVE_OUT}."

    def narrow_words(self, point: Floats) -> str:
        """Of a passage that is too narrow at this point."""
        world = self._world
        starts, ends = np.split(world.walls.ends.astype(np.float64) - np.tile(point, 2), 2, axis=1)
        along = (ends - starts)[:, :2]
        fractions = (-(starts[:, :2] * along).sum(axis=1) / ((along**2).sum(axis=1) + 1e-12)).clip(0, 1)
        nearest = starts + fractions[:, None] * (ends - starts)
        nearest = nearest[np.abs(nearest[:, 2]) < 1, :2]
        one = nearest[np.hypot(*nearest.T).argmin()]
        opposite = nearest[nearest @ one < 0]
        sides = [one, opposite[np.hypot(*opposite.T).argmin()] if len(opposite) else -one]
        met = [self.solids_towards(point, math.atan2(y, x), math.hypot(x, y) + 0.2)[1] for x, y in sides]
        owners = [int(owner) for owner in dict.fromkeys(met) if owner >= 0]
        names = [f"'{world.names[owner]}'" for owner in owners]
        slightest = world.names[min(owners, key=self._trouble_of)] if owners else None
        gap = f"The gap {'between' if len(names) > 1 else 'at'} {' and '.join(names)}"
        what = gap if names else f"The way{of_object(self.floor_name(point))}"
        needed = 2 * SIDEWAYS * self._radius + world.floors.cell
        return (
            f"{what} at {self.place(point)} is {math.dist(*sides):.2f} m wide, "
            f"and a body of radius {self._radius:g} m is only sure to pass {needed:.2f} m. Widen it, or lower `radius` "
            f"or `floors.cell`{or_leave_out(slightest)}"
        )

    def place(self, point: Floats) -> str:
        x, y, z = point + self._world.origin
        return f"({x:z.1f}, {y:z.1f}, {z:z.1f})"

    def floor_name(self, point: Floats) -> str | None:
        """Of the object that makes the floor at a point."""
        world, start = self._world, np.array(point, np.float64)
        for bottom in (-0.03, -0.2):
            owner = solids_along(world.ground, world.owners, start, 0.0, 0.01, bottom, 0.1)[1]
            if owner >= 0:
                return world.names[int(owner)]
        return None

    def _slope_near(self, point: Floats) -> tuple[str, float] | None:
        """The object and the degrees of a face there that is too steep to climb, though no wall."""
        corners = self._world.ground.corners
        near = np.arange(len(corners))
        for axis, reach in enumerate((0.0, 0.0, 1.0)):
            along = corners[near, :, axis] - point[axis]
            near = near[(along.min(axis=1) <= reach) & (along.max(axis=1) >= -reach)]
        x, y, z = np.cross(corners[near, 1] - corners[near, 0], corners[near, 2] - corners[near, 0]).T
        degrees = np.degrees(np.arctan2(np.hypot(x, y), np.abs(z)))
        steep = np.flatnonzero((degrees > self._limits.slope) & (degrees < _UPRIGHT))
        return (self._world.names[self._world.owners[near[steep[0]]]], float(degrees[steep[0]])) if len(steep) else None

    def _water_on(self, point: Floats, yaw: float, length: float) -> str | None:
        for water in self._world.waters:
            surface = sort_faces(self._world.floors, water.corners - self._world.origin)
            if solids_along(surface, np.zeros(len(water.corners), np.int32), point, yaw, length, -3.0, 3.0)[1] >= 0:
                return water.name
        return None


def of_object(name: str | None) -> str:
    return f" of '{name}'" if name else ""
