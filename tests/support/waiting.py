"""Mannequins who wait, as their keys play them."""

from dataclasses import replace
from functools import cache

import numpy as np

from tests.support.plays import shot_of
from tests.support.sets import floor, soup_of
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.performance import pose_agent
from vh_addon.base.progress import finish
from vh_addon.character.mannequin.builds import BUILDS
from vh_addon.character.skeleton import ANKLE, BALL, CHEST, HIP, JOINTS, PELVIS, WRIST
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import Z, compose, from_axis_angle, inverse, rotate
from vh_addon.pipeline.stages import make_take

FPS = 20
_build = cache(mannequin)


class Waiter:
    """Joints and rotations are (frames, JOINTS, …), in the scene's axes."""

    def __init__(self, take, agent, casting):
        self.performance = performance = pose_agent(take, agent, casting)
        self.casting, self.rig, self.scale = casting, casting.variant.asset.rig, casting.style.scale
        (rests, offsets), keys, count = self.rig.bones.local_rest, performance.channels, len(JOINTS)
        local = compose(rests, keys.rotations), offsets + rotate(rests, keys.translations)
        rotations, heads = local_to_model(self.rig.bones.parents, *local)
        facing = from_axis_angle(Z, performance.eulers[:, 2].astype(float))[:, None]
        self.joints = performance.locations[:, None] + self.scale * rotate(facing, heads[:, :count])
        self.rotations = compose(facing, rotations[:, :count], inverse(self.rig.neutral_rotations[:count]))

    def seen_from(self, joint, points):
        """(frames, n, 3) points as they would lie on the neutral body, if that joint carried them."""
        local = rotate(inverse(self.rotations[:, [joint]]), points - self.joints[:, [joint]])
        return self.rig.body.joints[joint] + local / self.scale

    @property
    def wrists(self):
        """Left, back and up from the hips."""
        return self.seen_from(PELVIS, self.joints[:, WRIST]) - self.rig.body.joints[HIP].mean(axis=0)

    @property
    def are_folded(self):
        wrists = self.seen_from(CHEST, self.joints[:, WRIST])
        return (wrists[:, 0, 0] < wrists[:, 1, 0]) & (wrists[..., 1] < -0.07).all(axis=1)

    @property
    def soles(self):
        """(frames, 2, points, 3)."""
        body = self.rig.body
        offsets = self.scale * (body.treads - body.joints[body.tread_joints])
        points = self.joints[:, body.tread_joints] + rotate(self.rotations[:, body.tread_joints], offsets)
        return np.stack([points[:, np.isin(body.tread_joints, pair)] for pair in zip(ANKLE, BALL)], axis=1)

    def jolt(self, fps=FPS):
        return np.linalg.norm(np.diff(self.joints, 2, axis=0), axis=2).max() * fps**2


def waiters(keys="", count=6, seconds=12, seed=0, parts=(), top="", radius=8, fps=FPS):
    """A group with these further keys, round the origin. They do not look about, so all that moves is their idles."""
    places = f"places: {{here: {{at: [0, 0, 0], radius: {radius}}}, there: {{at: [13, 0, 0], radius: 1.5}}}}"
    group = f"{{name: g, count: {count}, spawn: here, attention: 0, {keys}}}"
    shot = shot_of(f"{top}\n{places}\ngroups: [{group}]", seconds, seed)
    shot = replace(shot, fps=fps, frames=(0, round(seconds * fps)))
    take = finish(make_take(shot, soup_of(*parts or [floor(-20, -20, 40, 20)]), {}, 1))
    variants = [CharacterVariant(_build(build), (1.6, 1.9), build=build) for build in BUILDS]
    castings = cast(take, {character: variants for character, _ in shot.groups[0].cast})
    return take, [Waiter(take, agent, casting) for agent, casting in enumerate(castings)]
