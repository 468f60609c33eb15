"""Cameras for shots that are run without Blender, and plain geometry to check their direction by."""

from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import numpy as np

from tests.support.sets import floor, soup_of
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import make_take
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.retakes.retaking import EarlierTakes
from vh_addon.review.report import make_report
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.camera_view import View
from vh_addon.world.geometry.scenery import Scenery

FPS, ZOOM, ASPECT = 24, 2.0, 16 / 9


def camera(eye, subject, seconds=40):
    """Each is a point, or a function of the time."""
    times = np.arange(-10 * FPS, seconds * FPS) / FPS
    eyes, subjects = (np.array([each(t) if callable(each) else each for t in times], float) for each in (eye, subject))
    back = (eyes - subjects) / np.linalg.norm(eyes - subjects, axis=1, keepdims=True)
    right = np.cross((0, 0, 1), back)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    axes = np.stack([right, np.cross(back, right), back], axis=1)
    inwards = np.tile(np.eye(4), (len(times), 1, 1))
    inwards[:, :3, :3], inwards[:, :3, 3] = axes, -np.einsum("nij,nj->ni", axes, eyes)
    lens = np.array([[ZOOM, 0, 0, 0], [0, ZOOM * ASPECT, 0, 0], [0, 0, -1.0002, -0.2], [0, 0, -1, 0]])
    return View(times, eyes, lens @ inwards)


def directed(text, last, *parts, view=None, seed=0, base=None):
    """The take of frames 1 to `last`, which may build on the take `base`."""
    text = f"{dedent(text)}\nversion: 1\nseed: {seed}\nfps: {FPS}\nframes: [1, {last}]\n"
    shot = read_shot(Path("shot.yaml"), text, ["shot"] * (text.count("\n") + 1))
    soup = replace(soup_of(*parts or [floor()]), scenery=Scenery(view=view))
    return finish(make_take(shot, soup, {}, 1, earlier=base and EarlierTakes(Archive("base", take_bytes(base)))))


def unmet(take):
    """The report's problems, but for those that measure paths."""
    return [each for each in make_report(take, {})["problems"] if each["kind"] not in ("overlap", "stuck", "pop")]


def frames_of(take):
    """Positions and presence, as (frames, agents, …)."""
    moments = [take.at(frame) for frame in take.shot.frame_range]
    return np.array([each.position for each in moments]), np.array([each.present for each in moments])
