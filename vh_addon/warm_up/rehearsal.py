"""Calls every kernel with each kind of argument that a shot can give it. A test keeps this complete."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..body.actors import mannequin
from ..body.cast import Player, cast
from ..body.mannequin import BUILDS
from ..body.performance import pose_agent, without_absences
from ..crowd.neighbours import sort_into_grid
from ..crowd.take import Take
from ..pipeline import make_take
from ..progress import finish
from ..shot.model import MANNEQUIN, Group
from ..shot.places import Surface
from ..shot.reader import read_shot
from ..world.scenery import Patch, Scenery
from ..world.soup import Soup, join


def rehearse() -> None:
    shot, soup = read_shot(Path(__file__).with_suffix(".yaml")), _set()
    shot = replace(shot, groups=(*shot.groups, Group("painted", 2, Surface("patch", "Patch"))))
    finish(make_take(replace(shot, ground=()), soup, {}))  # with no labels, their array is of another kind
    take = finish(make_take(shot, soup, {}))
    take.at(shot.frame_range.start)
    sort_into_grid(take.positions[0])
    _route(take)
    _pose(take)


def _set() -> Soup:
    """A floor, with a wall across most of it."""
    halves = [[0, 1, 2], [0, 2, 3]]
    floor = np.array([(-10, -10, 0), (10, -10, 0), (10, 10, 0), (-10, 10, 0)], float)[halves]
    wall = np.array([(0, -10, 0), (0, 8, 0), (0, 8, 3), (0, -10, 3)], float)[halves]
    patch = Patch(floor * 0.2 + (5, 5, 0), np.ones((2, 3)))
    labels = np.array([0, -1, -1, -1], np.int32)
    return replace(join([("Floor", floor), ("Wall", wall)]), labels=labels, scenery=Scenery(patches={"patch": patch}))


def _route(take: Take) -> None:
    radius = take.shot.groups[0].radius
    end = 0, take.world.regions(radius).bounds[0].reshape(2, 2).mean(axis=0)
    take.world.route(radius, end, end, 0)


def _pose(take: Take) -> None:
    roles = cast(without_absences(take), {MANNEQUIN: [Player(mannequin(next(iter(BUILDS))), None)]})
    for agent, role in enumerate(roles):
        if take.presence(agent).any():
            pose_agent(take, agent, role)
