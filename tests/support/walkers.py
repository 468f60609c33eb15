"""People who walk on open ground, as they would be baked, without Blender."""

from functools import cache

import numpy as np

from tests.support.plays import Play
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from vh_addon.animation.performance import pose_agent
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.skeleton import JOINTS, Poses
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import Z, compose, from_axis_angle, inverse, rotate
from vh_addon.shot.clock import STEP

from .running import land

built = cache(mannequin)


def walk(walker, speed, seconds=8, fps=24, turning=0.0, person=None):
    """The Poses of one who sets off along -Y. `speed` and `turning` are numbers, or functions of the seconds."""
    person, times = person or built("average"), np.arange(0, seconds + 2, STEP)
    speeds, turns = (each(times) if callable(each) else np.full(len(times), each) for each in (speed, turning))
    headings = np.cumsum(turns) * STEP - np.pi / 2
    moves = (speeds * STEP)[:, None] * np.column_stack([np.cos(headings), np.sin(headings), 0 * times])
    trajectory = root_trajectory(np.cumsum(moves, axis=0) + np.array([50, 90, 0]), headings)
    gaits, style = person.blend_space.gaits(tuple(person.blend_space.entries)), GaitStyle(walker=walker)
    return pose_gait(land(False), person.rig.body, gaits, style, trajectory, round(seconds * fps), fps, person.extremes)


def performed(text, seconds, builds=BUILDS):
    """A shot's Take, and each agent's casting and Performance."""
    take = Play(text, seconds).take
    variants = [CharacterVariant(built(build), None, build=build) for build in builds]
    castings = cast(take, dict.fromkeys(take.shot.characters, variants))
    return take, castings, [pose_agent(take, agent, casting) for agent, casting in enumerate(castings)]


def poses_of(performance, casting):
    """The Poses, in the scene's axes, that a mannequin's keys give."""
    rig, (rotations, translations) = casting.variant.asset.rig, performance.channels
    rests, offsets = rig.bones.local_rest
    turns, heads = local_to_model(rig.bones.parents, compose(rests, rotations), offsets + rotate(rests, translations))
    bones = [rig.bones.names.index(joint) for joint in JOINTS]
    facing = from_axis_angle(Z, performance.eulers[:, 2].astype(float))
    pelvis = performance.locations + rotate(facing, casting.style.scale * heads[:, bones[0]])
    return Poses(pelvis, compose(facing[:, None], turns[:, bones], inverse(rig.neutral_rotations[bones])))
