"""Calls every kernel with each kind of argument that a shot can give it. A test keeps this complete.

A new kernel needs a call here. Then run this as a module, to write signatures.json again.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...animation.cast.assets import Humanoid, mannequin
from ...animation.cast.casting import CharacterVariant, cast
from ...animation.clips.retarget import Capture
from ...animation.keys.key_records import store_keys
from ...animation.keys.keying import key_agent
from ...animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from ...animation.performance import pose_agent, without_absences
from ...base.progress import finish
from ...base.scratch import scratch_folder
from ...character.mannequin import BUILDS
from ...character.skeleton import HIP, JOINTS, joint_positions, to_world
from ...crowd.perception.spatial_queries import are_hidden
from ...formats.trajectories import write_trajectories
from ...instances.gaits import no_ground
from ...jit.kernel import KERNELS
from ...retakes.files.archive import Archive
from ...retakes.files.saving import take_bytes
from ...retakes.retaking import EarlierTakes
from ...review.measuring import measure_agent
from ...review.report import make_report
from ...shot.clock import STEP
from ...shot.model import MANNEQUIN, Character, Clip, Group, Shot
from ...shot.notes import Lock, Member, Note
from ...shot.places import Surface
from ...shot.playable import BuildTravel, PlayableClip, RootMotion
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
    _travel(shot, soup)
    _pose(take)
    keyframe = np.zeros(128, np.uint8)
    store_keys(np.array([keyframe.ctypes.data]), np.array([1]), np.zeros((1, 2), np.float32), 1)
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


def _travel(shot: Shot, soup: Soup) -> None:
    """Simulate the group that plays its idle, with one that goes a metre ahead."""
    player = Character("player", clips=(Clip("idle"),))
    group = replace(next(group for group in shot.groups if group.name == "players"), cast=((player, 1.0),))
    root = RootMotion(np.outer(np.linspace(0, 1, 9), (0, -1, 0)), np.full((9, 8, 3), 0.1), np.ones(9, bool))
    clip = PlayableClip(player, player.clips[0], 1.0, False, True, (BuildTravel((1.7, 1.8), root),))
    finish(make_take(replace(shot, groups=(group,), clip_seconds=(clip,)), soup, {}))


def _with_library(take: Take, person: Humanoid) -> Humanoid:
    """With a capture of its own walk."""
    way, body = np.outer(np.arange(160) * STEP, (1.3, 0, 0)), person.rig.body
    trajectory, ground = root_trajectory(way, np.zeros(len(way))), no_ground(take.world.ground)
    poses = pose_gait(ground, body, person.blend_space.gaits(), GaitStyle(), trajectory, 200, 30)
    hips = joint_positions(body.joints, poses)[:, HIP].mean(axis=1)
    return replace(person, captures=(Capture("walk", 30, body, hips, poses.rotations),))


def _pose(take: Take) -> None:
    to_world(np.zeros((1, len(JOINTS), 4)))
    person = mannequin(next(iter(BUILDS)))
    for asset in (person, _with_library(take, person)):
        castings = cast(without_absences(take), {MANNEQUIN: [CharacterVariant(asset, None)]})
        for agent, casting in enumerate(castings):
            if take.presence(agent).any():
                performance = pose_agent(take, agent, casting)
                measure_agent(take, agent, casting, performance)
                key_agent(take, agent, casting, performance)


if __name__ == "__main__":
    rehearse()
    signatures.FILE.write_bytes(signatures.signatures_text(KERNELS).encode())
