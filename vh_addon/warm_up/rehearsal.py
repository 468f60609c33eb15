"""Calls every kernel with each kind of argument that a shot can give it. A test keeps this complete.

Run it as a module to write signatures.json again.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..body.actors import mannequin
from ..body.cast import Player, cast
from ..body.keying import key_agent
from ..body.mannequin import BUILDS
from ..body.performance import pose_agent, without_absences
from ..crowd.looking import are_hidden
from ..crowd.take import Take
from ..export.trajectories import write_trajectories
from ..kernel import KERNELS
from ..pipeline import make_take
from ..progress import finish
from ..review.measuring import measure_agent
from ..review.report import make_report
from ..scratch import scratch_folder
from ..shot.model import MANNEQUIN, Group
from ..shot.notes import Lock, Member, Note
from ..shot.places import Surface
from ..shot.reader import read_shot
from ..takes.archive import Archive
from ..takes.retaking import Earlier
from ..takes.saving import take_bytes
from ..world.blockers import what_is_ahead
from ..world.probing import cast_probes
from ..world.scenery import Patch, Scenery
from ..world.soup import Soup, join
from . import signatures


def rehearse() -> None:
    shot, soup = read_shot(Path(__file__).with_suffix(".yaml")), _set()
    shot = replace(shot, groups=(*shot.groups, Group("painted", 2, Surface("patch", "Patch"))))
    take = finish(make_take(shot, soup, {}))
    with scratch_folder() as folder:
        finish(write_trajectories(take, folder / "trajectories.csv"))
    _route(take)
    _probe(take)
    _hide(take)
    _retake(take, soup)
    _pose(take)
    make_report(take, {})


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


def _probe(take: Take) -> None:
    world, radius = take.world, take.shot.groups[0].radius
    cast_probes(
        world.ground, world.owners, world.floors, world.walls, world.regions(radius), np.arange(1), 0.3, 2.0, 1.0
    )
    what_is_ahead(world, radius, np.zeros(3), np.ones(3))


def _hide(take: Take) -> None:
    poses, rays = np.zeros((1, 0, 8), np.float32), np.ones((1, 1, 3))
    are_hidden(take.world.ground, poses, np.zeros(0, np.int64), rays, rays)


def _retake(take: Take, soup: Soup) -> None:
    name, kept = take.shot.groups[0].name, Earlier(Archive("", take_bytes(take)))
    shot = replace(take.shot, seed=take.shot.seed + 1, lock=Lock((name,)), notes=(Note(Member(name, 0), delay=1),))
    finish(make_take(shot, soup, {}, earlier=kept))


def _pose(take: Take) -> None:
    roles = cast(without_absences(take), {MANNEQUIN: [Player(mannequin(next(iter(BUILDS))), None)]})
    for agent, role in enumerate(roles):
        if take.presence(agent).any():
            performance = pose_agent(take, agent, role)
            measure_agent(take, agent, role, performance)
            key_agent(take, agent, role, performance)


if __name__ == "__main__":
    rehearse()
    signatures.FILE.write_bytes(signatures.signatures_text(KERNELS).encode())
