"""A row of people who perform, posed by the skills alone over a body that stands still."""

from dataclasses import replace

import numpy as np

from benchmarks.skins import skin_of_poses
from tests.support.plays import Play
from vh_addon.animation.cast.assets import mannequin, mannequin_rig
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.context import PoseContext
from vh_addon.animation.locomotion.gait import LEAD_IN, root_trajectory
from vh_addon.animation.skills import lay_over
from vh_addon.animation.sources import locomote
from vh_addon.character.joint_limits import rotation_of
from vh_addon.character.skeleton import CHEST, ELBOW, SHOULDER, WRIST, Poses, joint_positions, to_local, to_world
from vh_addon.maths.filters import sample
from vh_addon.maths.rotations import inverse, rotate
from vh_addon.shot.clock import STEP


def row_of(do, count, seconds, more=""):
    places = f"places: {{row: {{grid: [{min(count, 10)}, {-(-count // 10)}], at: [0, 0, 0], spacing: 2, facing: 0}}}}"
    return Play(f"{places}\ngroups: [{{name: all, count: {count}, spawn: row, do: {do}, {more}}}]", seconds).take


class Performers:
    """Arrays are (agents, frames, …). `arms` holds the degrees of both shoulders and elbows, under the skills."""

    def __init__(self, do, count=8, seconds=4, build="average", fps=60, arms=None, more=""):
        take, self.asset, self.build, self.fps = row_of(do, count, seconds, more), mannequin(build), build, fps
        self.take = take = replace(take, shot=replace(take.shot, fps=fps, frames=(0, seconds * fps)))
        self.castings = cast(take, {take.shot.characters[0]: [CharacterVariant(self.asset, None)]})
        self.times, self.poses, self.stood, self.bodies = np.arange(seconds * fps + 1) / fps, [], [], []
        for agent, casting in enumerate(self.castings):
            track = root_trajectory(take.positions[:, agent], take.headings[:, agent])
            path = sample(track, (LEAD_IN + self.times) / STEP)
            stay = PoseContext(take, agent, casting, self.asset, track, path, self.times)
            gait = locomote(stay).poses
            local = to_local(gait.rotations)
            for joints, degrees in zip((SHOULDER, ELBOW), arms or ()):
                local[:, joints] = [rotation_of(joint, np.array(degrees, float)) for joint in joints]
            self.stood.append(Poses(gait.pelvis, to_world(local)))
            self.poses.append(lay_over(stay, self.stood[-1], None))
            self.bodies.append(stay.body)
        self.rotations = np.array([each.rotations for each in self.poses])
        self.joints = np.array([joint_positions(body.joints, each) for body, each in zip(self.bodies, self.poses)])
        self.sizes = np.array([body.height / self.asset.rig.body.height for body in self.bodies])

    def hands(self, along=0.0):
        """(agents, frames, 2, 3): points so many metres along the hands, in the chest's axes, at one size."""
        wrists = (self.joints[:, :, WRIST] - self.joints[:, :, [CHEST]]) / self.sizes[:, None, None, None]
        points = wrists + rotate(self.rotations[:, :, WRIST], np.array([0, 0, -along]))
        return rotate(inverse(self.rotations[:, :, [CHEST]]), points)

    def jolt(self):
        return np.linalg.norm(np.diff(self.joints, 2, axis=1), axis=-1).max() * self.fps**2

    def spin(self):
        """The most degrees by which a joint turns in a frame."""
        local = np.array([to_local(each) for each in self.rotations])
        return np.degrees(2 * np.arccos(np.abs((local[:, 1:] * local[:, :-1]).sum(axis=-1)).min().clip(0, 1)))

    def skin(self, agent, frames):
        """The mannequin's points at its own size, its triangles, and the joint that carries each point."""
        figure, rig = mannequin_rig(self.build)
        triangles = np.array([(face[0], *face[n : n + 2]) for face in figure.faces for n in range(1, len(face) - 1)])
        return skin_of_poses(self.poses[agent], frames, self.build), triangles, rig.joints[figure.weights.argmax(1)]
