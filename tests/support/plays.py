"""Shots written as YAML text, run on sets made of triangles."""

import tempfile
from pathlib import Path
from textwrap import dedent

import numpy as np

from tests.support.sets import floor, soup_of
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import make_take
from vh_addon.review.report import make_report
from vh_addon.shot.clock import STEP
from vh_addon.shotfile.readers.shot import read_shot


def shot_of(text, seconds=10, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shot.yaml"
        path.write_text(f"{dedent(text)}\nversion: 1\nseed: {seed}\nfps: 20\nframes: [0, {round(seconds * 20)}]\n")
        return read_shot(path)


class Play:
    """A frame is a step. Arrays are (frames, agents, …), in the shot's axes."""

    def __init__(self, text, seconds, *parts, seed=0, threads=None):
        self.take = take = finish(make_take(shot_of(text, seconds, seed), soup_of(*parts or [floor()]), {}, threads))
        frames = len(take.shot.frame_range)
        self.xyz = take.positions[:frames] + take.world.origin
        self.xy, self.headings, self.present = self.xyz[..., :2], take.headings[:frames], take.present[:frames]
        self.velocities = np.diff(take.positions[: frames + 1, :, :2].astype(float), axis=0) / STEP
        self.speeds = np.linalg.norm(self.velocities, axis=2)
        self.report = make_report(take, {})

    def of(self, name):
        return np.flatnonzero(self.take.groups == [group.name for group in self.take.shot.groups].index(name))

    def apart(self, one, other):
        return np.linalg.norm(self.xy[:, one] - self.xy[:, other], axis=-1)

    def to(self, agent, point):
        return np.linalg.norm(self.xy[:, agent] - point, axis=-1)

    def gaps(self, frame, agents=slice(None)):
        """Each present agent's distance to its nearest neighbour."""
        points = self.xy[frame, agents][self.present[frame, agents]]
        return (
            (np.linalg.norm(points[:, None] - points, axis=2) + 1e3 * np.eye(len(points))).min(axis=1)
            if len(points)
            else np.full(1, 1e3)
        )


def first(flags):
    """The time at which it first holds, or infinity."""
    return np.argmax(flags) * STEP if np.any(flags) else np.inf


def at(x, y, radius=0):
    return f"{{at: [{x}, {y}, 0], radius: {radius}}}"
