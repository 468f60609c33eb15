"""Shots of mannequins, posed with no Blender, to see where they look and when they gesture."""

from dataclasses import replace
from functools import cache

import numpy as np

from tests.support.retakes import take_of
from tests.support.sets import floor
from vh_addon.animation.attention import with_attentions
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.performance import pose_agent, without_absences
from vh_addon.character.skeleton import CHEST, HEAD, JOINTS
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import Z, compose, from_axis_angle, inverse, rotate
from vh_addon.take.attention import CHATS, SAYS, TALKS

person = cache(mannequin)


class Watched:
    def __init__(self, text, seconds, *parts, fps=20, build="average", seed=0, base=None):
        take = take_of(text, seconds, seed, base, parts or [floor()])
        take = replace(take, shot=replace(take.shot, fps=fps, frames=(0, round(seconds * fps))))
        self.take, self.rig = with_attentions(take, range(len(take.groups))), person(build).rig
        self.roles = cast(without_absences(take), {take.shot.characters[0]: [CharacterVariant(person(build), None)]})
        self.times = np.arange(len(take.shot.frame_range)) / fps
        self.bones = cache(self._bones)

    def _bones(self, agent):
        """Rotations from neutral, and places, in the shot's axes."""
        performance, (rests, offsets) = pose_agent(self.take, agent, self.roles[agent]), self.rig.bones.local_rest
        turns, shifts = performance.channels
        turns, heads = local_to_model(self.rig.bones.parents, compose(rests, turns), offsets + rotate(rests, shifts))
        facing = from_axis_angle(Z, performance.eulers[:, 2].astype(float))[:, None]
        places = rotate(facing, heads * self.roles[agent].style.scale) + performance.locations[:, None]
        return compose(facing, turns, inverse(self.rig.neutral_rotations)), places

    def yaw(self, agent, bone=HEAD):
        """Degrees to the left of its heading. The first bone after the joints is an eye."""
        x, y, _ = rotate(self.bones(agent)[0][:, bone], np.array([0.0, -1, 0])).T
        return (np.degrees(np.arctan2(y, x) - self.take.path(agent)[1]) + 180) % 360 - 180

    def gaze(self, agent):
        return self.yaw(agent, len(JOINTS))

    def chest(self, agent):
        return self.yaw(agent, CHEST)

    def bearing(self, agent, other):
        (own, heading), (theirs, _) = self.take.path(agent), self.take.path(other)
        return (np.degrees(np.arctan2(*(theirs - own)[:, 1::-1].T) - heading) + 180) % 360 - 180

    def looks_at(self, agent, other):
        return np.abs(self.gaze(agent) - self.bearing(agent, other)) < 7

    def speaking(self, agent):
        spans = self.take.attentions[agent].spans(CHATS, TALKS, SAYS)
        return np.any([np.zeros(len(self.times)), *((a <= self.times) & (self.times < b) for a, b in spans)], axis=0)


def spread(values):
    return np.subtract(*np.percentile(values, [95, 5]))
