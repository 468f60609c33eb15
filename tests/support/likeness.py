"""How closely a clip is followed: the limbs as played, on flat ground at the clip's own speed, against its loop."""

import numpy as np

from tests.support.sets import floor, take_of, walker
from vh_addon.animation.clips.loops import around
from vh_addon.animation.clips.strides import find_strides
from vh_addon.animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from vh_addon.character.skeleton import ELBOW, HIP, JOINTS, KNEE, SHOULDER, Poses, joint_positions
from vh_addon.maths.rotations import normalise

LIMBS = np.concatenate([HIP, KNEE, SHOULDER, ELBOW])
RATE = 48
MOST_DEGREES = 5


def joints_of(person, take, agent=0):
    body, gaits = person.rig.body, person.blend_space.gaits(tuple(person.blend_space.entries))
    track = root_trajectory(take.positions[:, agent], take.headings[:, agent])
    frames = round(take.shot.seconds * RATE)
    poses = pose_gait(take.world.ground, body, gaits, GaitStyle(), track, frames, RATE, person.extremes)
    return joint_positions(body.joints, Poses(poses.pelvis, poses.rotations[:, : len(JOINTS)]))


def directions(joints):
    return normalise(joints[:, LIMBS + 1] - joints[:, LIMBS])


def limb_errors(person, motion):
    """(samples, LIMBS) degrees over a stride, for a person whose one clip is this motion."""
    body, speed = person.rig.body, person.blend_space.entries[0].table.speed
    stride, far = find_strides(body, motion)[0], 10 + 11 * speed
    take = take_of([floor(-5, -far - 5, 5, 5)], [walker((0, 0), (0, -far), speed)], 10)
    count = int(stride.seconds * RATE)
    played = directions(joints_of(person, take)[7 * RATE :][:count])
    source, shares = directions(joint_positions(body.joints, stride.poses)), np.arange(count) / RATE / stride.seconds
    errors = [
        np.arccos(np.clip((normalise(around(source, start + shares)) * played).sum(-1), -1, 1))
        for start in np.arange(100) / 100
    ]
    return np.degrees(min(errors, key=lambda error: (error**2).mean()))


def limb_error(person, motion):
    return float(np.sqrt((limb_errors(person, motion) ** 2).mean()))
