"""Calls every kernel with each kind of argument that a shot can give it. A test keeps this complete.

A new kernel needs a call here. Then run this as a module, to write signatures.json again.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...animation.cast.assets import mannequin
from ...animation.cast.casting import CharacterVariant, cast
from ...animation.keys.keying import key_agent
from ...animation.performance import pose_agent, without_absences
from ...base.progress import finish
from ...base.scratch import scratch_folder
from ...character.mannequin import BUILDS
from ...character.skeleton import JOINTS, to_world
from ...crowd.perception.spatial_queries import are_hidden
from ...formats.trajectories import write_trajectories
from ...jit.kernel import KERNELS
from ...retakes.files.archive import Archive
from ...retakes.files.saving import take_bytes
from ...retakes.retaking import EarlierTakes
from ...review.measuring import measure_agent
from ...review.report import make_report
from ...shot.model import MANNEQUIN, Group
from ...shot.notes import Lock, Member, Note
from ...shot.places import Surface
from ...shotfile.readers.shot import read_shot
from ...take.model import Take
from ...world.diagnosis.blockers import what_is_ahead
from ...world.diagnosis.probing import cast_probes
from ...world.geometry.scenery import Patch, Scenery
from ...world.geometry.soup import Soup, join
from ...world.model import World
from ..stages import make_take
from . import signatures


def rehearse() -> None:
    shot, soup = read_shot(Path(__file__).with_suffix(".yaml")), _set()
    shot = replace(shot, groups=(*shot.groups, Group("painted", 2, Surface("patch", "Patch"))))
    take = finish(make_take(shot, soup, {}))
    with scratch_folder() as folder:
        finish(write_trajectories(take, folder / "trajectories.csv"))
    _query(take.world, shot.groups[0].radius)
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


def _query(world: World, radius: float) -> None:
    regions = world.regions(radius)
    end = 0, regions.bounds[0].reshape(2, 2).mean(axis=0)
    world.route(radius, end, end, 0)
    cast_probes(world.ground, world.owners, world.floors, world.walls, regions, np.arange(1), 0.3, 2.0, 1.0)
    what_is_ahead(world, radius, np.zeros(3), np.ones(3))
    rays = np.ones((1, 1, 3))
    are_hidden(world.ground, np.zeros((1, 0, 8), np.float32), np.zeros(0, np.int64), rays, rays)


def _retake(take: Take, soup: Soup) -> None:
    name, kept = take.shot.groups[0].name, EarlierTakes(Archive("", take_bytes(take)))
    shot = replace(take.shot, seed=take.shot.seed + 1, lock=Lock((name,)), notes=(Note(Member(name, 0), delay=1),))
    finish(make_take(shot, soup, {}, earlier=kept))


def _pose(take: Take) -> None:
    to_world(np.zeros((1, len(JOINTS), 4)))
    castings = cast(without_absences(take), {MANNEQUIN: [CharacterVariant(mannequin(next(iter(BUILDS))), None)]})
    for agent, casting in enumerate(castings):
        if take.presence(agent).any():
            performance = pose_agent(take, agent, casting)
            measure_agent(take, agent, casting, performance)
            key_agent(take, agent, casting, performance)


if __name__ == "__main__":
    rehearse()
    signatures.FILE.write_bytes(signatures.signatures_text(KERNELS).encode())
