"""Where each group's people stand when they first appear."""

import hashlib
import math
from functools import partial

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...base.rng import draw
from ...shot.model import Group, Shot
from ...shot.places import Box, Disc, Line, Marks, Surface
from ...world.geometry.ground import TILE
from ...world.headroom import world_for
from ...world.model import World
from ...world.navmesh.floors import centres
from ...world.places.areas import Area, depths, find_area, on_low_prop
from ...world.places.point_sampling import clear_of, pick_apart, scatter
from ...world.places.projection import FloorMarks, headings_near, line_of, marks_of, spots_along, surface_of
from ..navigation.goals import goal_area
from .parties import parties, party_spacing, place_rows, winding_order
from .replaying import first_spots
from .spawn_floor import clear_of_objects, on_allowed_ground, on_main_floor, reaches_goal

_SPACINGS = (2.4, 1.7, 1.25, 0.95, 0.75, 0.6)
_WIDEST_WEIGHTED = 0.75  # wider spacing would even out a painted density
_ELBOW_ROOM = 0.02
_STATION = 0.02  # metres between the spots tried along a line
_MOST_CHOICES = 2_000_000  # cells of a place, beyond which a quarter of them is choice enough
_NOBODY = np.empty((0, 4))


def spawn(shot: Shot, world: World) -> tuple[Floats, Ints]:
    """Return everyone's starting position, (agents, 3) metres from the world's origin, and cell."""
    return find_starts(shot, world)[:2]


def find_starts(shot: Shot, world: World) -> FloorMarks:
    """Find everyone's start from the world's origin, facing NaN if no way is given. One error names all who fail."""
    try:
        return _place_groups(shot, world, in_turn=False)
    except InputError:
        if len({group.start for group in shot.groups if group.count}) == 1:
            raise
    return _place_groups(shot, world, in_turn=True)


def _place_groups(shot: Shot, world: World, in_turn: bool) -> FloorMarks:
    """Spots of one's own are never waited for. But `in_turn`, groups that start at different times share theirs."""
    placed: dict[int, FloorMarks] = {}
    taken: dict[float, Floats] = {}
    mistakes: list[str] = []
    # Those with the least choice go first.
    for number, group in sorted(enumerate(shot.groups), key=lambda pair: _freedom(pair[1], world)):
        if not group.count:
            continue
        takes_room = group.active and not group.rate and not group.replay
        start = group.start if in_turn else 0
        others = taken.get(start, _NOBODY) if takes_room else _NOBODY
        try:
            placed[number] = _spawn_group(shot, world_for(world, shot, group), group, others)
        except InputError as error:
            mistakes += error.mistakes
            continue
        if takes_room:
            taken[start] = np.concatenate([others, np.insert(placed[number].points, 3, group.radius, axis=1)])
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
    return FloorMarks(*map(np.concatenate, zip(*(placed[number] for number in sorted(placed)))))


def _is_exact(group: Group, world: World) -> bool:
    return isinstance(group.spawn, Disc) and group.spawn.radius < world.floors.cell


def _is_single_file(group: Group) -> bool:
    return isinstance(group.spawn, Line) and group.spawn.width < 4 * group.radius


def _freedom(group: Group, world: World) -> int:
    return 0 if _is_exact(group, world) or isinstance(group.spawn, Marks) else 1 if _is_single_file(group) else 2


def _spawn_group(shot: Shot, world: World, group: Group, taken: Floats) -> FloorMarks:
    if group.replay:
        return first_spots(world, group)
    if isinstance(group.spawn, Marks):
        spots = _on_marks(shot, world, group, group.spawn, taken)
    elif isinstance(group.spawn, Line) and _is_single_file(group):
        spots = _in_single_file(shot, world, group, group.spawn, taken)
    else:
        points, cells = _over_area(shot, world, group, taken)
        spots = FloorMarks(points, cells, _headings_at(world, group, points))
    room = len(spots.cells)
    if room < (1 if group.rate else group.count):
        remedy = "Add marks" if isinstance(group.spawn, Marks) else "Enlarge the place"
        raise InputError(
            f"{group.origin}: spawn place '{group.spawn.name}' is too small: it has room for {room} of the "
            f"{group.count} in group '{group.name}'. {remedy}, or lower the count."
        )
    return spots.at(np.arange(group.count) % room)


def _usable_cells(shot: Shot, world: World, group: Group, area: Area) -> Ints:
    cells = area.cells[world.fits(group.radius, area.cells)]
    if len(cells) > _MOST_CHOICES and group.party[1] == 1 and not isinstance(group.spawn, Line):
        cells = cells[world.floors.stacks[cells] & (TILE + 1) == 0]  # every other row and column
    if not _is_exact(group, world):
        allowed = on_allowed_ground(shot, world, group, cells)
        if not allowed.all() and (depths(area.shape, centres(world.floors, cells[allowed])) >= 0).any():
            cells = cells[allowed]
    cells = cells[reaches_goal(shot, world, group, cells)]
    cells = cells[on_main_floor(world, group, area, cells)]
    if _is_exact(group, world):
        cells = cells[[np.linalg.norm(centres(world.floors, cells)[:, :2] - area.shape[:2], axis=1).argmin()]]
    return np.asarray(cells[clear_of_objects(world, group, cells)])


def _on_marks(shot: Shot, world: World, group: Group, place: Marks, taken: Floats) -> FloorMarks:
    """The first marks that are free."""
    spots = marks_of(world, place, group.radius)
    allowed = on_allowed_ground(shot, world, group, spots.cells)
    spots = spots.at(allowed) if allowed.any() else spots
    spots = spots.at(clear_of_objects(world, group, spots.cells) & clear_of(spots.points, group.radius, taken))
    reaches_goal(shot, world, group, spots.cells[: group.count], every=True)
    return spots


def _in_single_file(shot: Shot, world: World, group: Group, place: Line, taken: Floats) -> FloorMarks:
    """Evenly over the parts of the line that are free."""
    course, closest = line_of(world, place), np.array([2 * group.radius + _ELBOW_ROOM])
    usable = _usable_cells(shot, world, group, find_area(world, place, group.radius))
    spots = spots_along(world, course, _STATION)
    spots = spots.at(np.isin(spots.cells, usable) & clear_of(spots.points, group.radius, taken))
    packed = pick_apart(spots.points, closest, len(spots.cells), _NOBODY, group.radius)
    count = min(group.count, len(packed))
    if not count:
        return spots
    # The gap before each person, and one more that closes a loop. Parties share what their members leave over.
    joins = np.append(parties(group, shot.seed)[:count] != np.arange(count), False)[1 : count + course.loop]
    length, close = len(spots.cells) - 1, party_spacing(group) / _STATION
    gaps = np.where(joins, close, (length - close * joins.sum()) / max(np.count_nonzero(~joins), 1))
    picked = np.round(np.append(0, np.cumsum(gaps))[:count]).astype(int).clip(0, length)
    if len(pick_apart(spots.points[picked], closest, count, _NOBODY, group.radius)) < count:
        picked = packed[np.round(np.linspace(0, len(packed) - 1, count)).astype(int)]
    if group.rate and not joins.any():  # else they would appear as a wave along the line
        picked = picked[np.argsort(draw(shot.seed, group.seed_name, "order", np.arange(count)))]
    return spots.at(picked)


def _over_area(shot: Shot, world: World, group: Group, taken: Floats) -> tuple[Floats, Ints]:
    area = find_area(world, group.spawn, group.radius)
    usable = _usable_cells(shot, world, group, area)
    spread = partial(_spread, shot, world, group, area, usable, taken)
    if group.party[1] > 1:  # parties face their goal; others start alike wherever it is moved
        return spread()
    room = hashlib.sha256(usable.tobytes()).digest(), hashlib.sha256(taken.tobytes()).digest()
    who = shot.seed, group.seed_name, group.count, group.radius, group.rate
    return world.remembered(("starts", group.spawn, who, room), spread)


def _spread(shot: Shot, world: World, group: Group, area: Area, usable: Ints, taken: Floats) -> tuple[Floats, Ints]:
    weights = None
    if _is_exact(group, world):
        cells, points = usable, np.array([[*area.shape[:2], world.floors.heights[usable[0]]]])
    else:
        if isinstance(group.spawn, Disc | Box):
            raised = on_low_prop(world, area, usable)
            usable = usable if raised.all() else usable[~raised]
        elif isinstance(group.spawn, Surface):
            weights = surface_of(world, group.spawn)[1][np.searchsorted(area.cells, usable)]
        cells, points = scatter(world, usable, group.radius, group.count, shot.seed, group.seed_name, weights)
        inside = depths(area.shape, points) >= 0
        cells, points = cells[inside], points[inside]
    if group.party[1] > 1 and len(cells):
        headings = _party_headings(shot, world, group, points)
        if rows := place_rows(world, area, usable, points, headings, group, shot.seed, taken):
            return rows
    closest = 2 * group.radius + _ELBOW_ROOM
    widest = _WIDEST_WEIGHTED if weights is not None and np.ptp(weights) > 1e-3 else math.inf
    spacings = np.array([*(spacing for spacing in _SPACINGS if closest < spacing <= widest), closest])
    picked = pick_apart(points, spacings, group.count, taken, group.radius)
    if len(picked) < group.count and not group.rate:  # rows hold more than a random scatter does
        order = np.lexsort(centres(world.floors, cells).T)
        packed = order[pick_apart(points[order], spacings[-1:], group.count, taken, group.radius)]
        picked = max(picked, packed, key=len)
    if group.party[1] > 1:
        picked = picked[winding_order(points[picked])]
    return points[picked], cells[picked]


def _headings_at(world: World, group: Group, points: Floats) -> Floats:
    if isinstance(group.spawn, Line):
        return headings_near(line_of(world, group.spawn), np.ascontiguousarray(points))
    return np.full(len(points), math.nan)


def _party_headings(shot: Shot, world: World, group: Group, points: Floats) -> Floats:
    """About the way that a party at each point would set off."""
    if isinstance(group.spawn, Line):
        return _headings_at(world, group, points)
    if group.goal:
        x, y = (goal_area(world, group.goal, group.radius).shape[:2] - points[:, :2]).T
        return np.asarray(np.arctan2(y, x))
    return math.tau * draw(shot.seed, group.seed_name, "party heading", np.arange(len(points)))
