"""Which of a place's floor a group may start on."""

import math

import numpy as np

from ...base.arrays import Flags, Ints
from ...base.errors import InputError
from ...shot.model import Group, Shot
from ...shot.places import Box, Disc
from ...shot.things import TRIGGERS
from ...world.diagnosis.blockers import middle_cell, what_blocks
from ...world.geometry.movers import RestingObstacle
from ...world.model import World
from ...world.navmesh.closures import cells_under
from ...world.navmesh.floors import centres
from ...world.places.areas import Area, find_area
from ...world.routing.search import EVERYWHERE, search
from ..navigation.goals import goal_area
from ..navigation.set_bounds import check_routes

_MINOR_FLOOR = 0.25  # of the main floor's score; less is taken for the inside or top of a prop


def reaches_goal(shot: Shot, world: World, group: Group, cells: Ints, every: bool = False) -> Flags:
    """Which cells lead to the goal when all doors are open. It is an error if none does, or not `every` one."""
    if not group.goal:
        return np.ones(len(cells), np.bool_)
    regions, enough = world.regions(group.radius), np.all if every else np.any
    goal = goal_area(world, group.goal, group.radius).cells
    goal = goal[regions.of_cell[goal] >= 0]
    reaching = np.isin(regions.islands[regions.of_cell[cells]], regions.islands[regions.of_cell[goal]])
    costs, allowed = shot.costs_for(group), regions
    if math.inf in costs and enough(reaching):
        ends, firsts = np.unique(regions.of_cell[goal], return_index=True)
        allowed = world.passable(group.radius, costs, frozenset())
        field = search(allowed, world.floors.cell, ends, centres(world.floors, goal[firsts])[:, :2].copy(), EVERYWHERE)
        reaching = field.towards[regions.of_cell[cells]] >= 0
    if enough(reaching):
        return reaching
    cut_off = cells[~reaching]
    check_routes(world, allowed, None, regions.of_cell[cut_off], regions.of_cell[goal])
    cut_off = cut_off[on_main_floor(world, group, find_area(world, group.spawn, group.radius), cut_off)]
    start = middle_cell(world, cut_off)
    raise InputError(
        f"{group.origin}: group '{group.name}' cannot reach its goal: no route leads from '{group.spawn.name}' to "
        f"'{group.goal.name}'. {what_blocks(world, group.radius, start, goal, list(zip(shot.ground, costs)))}"
    )


def on_allowed_ground(shot: Shot, world: World, group: Group, cells: Ints) -> Flags:
    return np.asarray(np.isfinite([*shot.costs_for(group), 1.0])[world.labels[cells]])


def on_main_floor(world: World, group: Group, area: Area, cells: Ints) -> Flags:
    """Leaves out props' insides and tops. A disc or a box keeps one connected floor; other places may span several."""
    regions = world.regions(group.radius)
    islands = regions.islands[regions.of_cell[cells]]
    sizes = np.bincount(regions.islands, np.prod(regions.bounds[:, :2] - regions.bounds[:, 2:], axis=1))
    # Most of the place, but open ground outweighs the inside of a large prop.
    scores = np.bincount(islands, minlength=len(sizes)) * np.sqrt(sizes)
    if isinstance(area.place, Disc | Box):
        return np.asarray(islands == scores.argmax())
    return np.asarray(scores[islands] >= _MINOR_FLOOR * scores.max())


def clear_of_objects(world: World, group: Group, cells: Ints) -> Flags:
    """Which cells keep a body out of every solid object as it is at the start. It is an error if none does."""
    clear, names = np.ones(len(cells), np.bool_), []
    for number, mover in enumerate(world.movers):
        track, row = mover.track, max(int(np.searchsorted(mover.track.times, 0, "right")) - 1, 0)
        if not (track.solid and mover.thing.active and mover.thing.kind != TRIGGERS and track.present[row]):
            continue
        (x, y, z), size, yaw = track.centres[row], track.sizes[row], track.yaws[row]
        shape = np.array([x, y, *size[:2] / 2, math.cos(yaw), math.sin(yaw), track.round])
        pose, growth = RestingObstacle(number, shape, z, z + size[2], 0, 0), group.radius + 0.71 * world.floors.cell
        under = np.isin(cells, cells_under(world.floors, world.limits, world.origin, pose, growth))
        clear &= ~under
        names += [f"'{mover.thing.name}'"] if under.any() else []
    if not clear.any():
        raise InputError(
            f"{group.origin}: spawn place '{group.spawn.name}' is taken up by {', '.join(names)} on the first frame, "
            f"so group '{group.name}' has no room. Move or enlarge the place, or move the object."
        )
    return clear
