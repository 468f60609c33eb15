"""Draws default people beside recordings, all on one mannequin: python -m benchmarks.beside_recordings

Ours come from whole shots, as they would be baked, and are simply the first agents of seed 0.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.walkers import built, performed, poses_of
from vh_addon.animation.clips.retarget import for_body
from vh_addon.animation.clips.strides import headings
from vh_addon.base.arrays import Floats
from vh_addon.blender.characters.libraries import read_library
from vh_addon.character.skeleton import ANKLE, Poses, joint_positions
from vh_addon.maths.filters import derivative, sample, smooth
from vh_addon.maths.rotations import Z, compose, continuous, from_axis_angle, normalise, rotate

from .skins import skin_of_poses
from .strips import sheet, strip

_RATE = 20  # of the shots
_BODY = built("average").rig.body
_WALKERS = (
    "accad/Female1_B03_Walk1.bvh", "accad/Male1_B3_Walk.bvh", "cmu_bvh/07_06.bvh", "cmu_bvh/08_06.bvh",
    "cmu_bvh/35_01.bvh", "cmu_amc/16_15.amc", "rocketbox/f_walk_neutral_01.max.fbx", "rocketbox/m_walk_neutral.max.fbx",
)  # fmt: skip
_MARKS = """places:
  here: {points: [[0, 0, 0]], facing: -90}
  there: {points: [[0, -5, 0]], facing: -90}
  opposite: {points: [[0, -1.1, 0]], facing: 90}
"""


def _recorded(folder: Path, name: str) -> Poses:
    (capture,) = read_library([folder / f"{name}.xz"]).captures
    poses = for_body(capture, _BODY).poses
    return _at(poses, np.arange(0, len(poses.pelvis) - 1, capture.rate / _RATE))


def _ours(groups: str, seconds: float, places: str = _MARKS) -> list[Poses]:
    _, castings, performances = performed(f"{places}groups: [{groups}]", seconds, ["average"])
    return list(map(poses_of, performances, castings))


def _at(poses: Poses, frames: Floats) -> Poses:
    return Poses(sample(poses.pelvis, frames), normalise(sample(continuous(poses.rotations), frames)))


def _skin(poses: Poses, frames: Floats, yaw: float | None = None) -> Floats:
    """Turned by `yaw`, or to face -Y on the first of these frames, and stood on the floor."""
    turn = from_axis_angle(Z, -smooth(headings(poses), 0.5 * _RATE)[int(frames[0])] if yaw is None else yaw)
    pelvis, rotations = _at(poses, frames)
    skin = skin_of_poses(Poses(rotate(turn, pelvis), compose(turn, rotations)), np.arange(len(frames)))
    return np.asarray(skin - skin[..., 2].min(axis=1)[:, None, None] * (0, 0, 1))


def _speeds(poses: Poses) -> Floats:
    return np.hypot(*derivative(smooth(poses.pelvis, 0.4 * _RATE), 1 / _RATE)[:, :2].T)


def _in_stride(poses: Poses) -> Floats:
    """Its skin with the left foot furthest ahead, late in its walk."""
    foot = joint_positions(_BODY.joints, poses)[:, ANKLE[0]] - poses.pelvis
    ahead = -rotate(from_axis_angle(Z, -smooth(headings(poses), 0.5 * _RATE)), foot)[:, 1]
    first = max(int(0.6 * len(ahead)) - round(1.2 * _RATE), 0)
    return _skin(poses, first + ahead[first : first + round(1.3 * _RATE)].argmax(keepdims=True))


def _walkers(folder: Path) -> Iterator[Image.Image]:
    places = "places: {west: {at: [0, 0, 0], radius: 6}, east: {at: [18, 0, 0], radius: 1.5}}\n"
    ours = _ours("{name: all, count: 8, height: 1.75, spawn: west, goal: east}", 7, places)
    for label, people in (("Recorded", [_recorded(folder, name) for name in _WALKERS]), ("Ours", ours)):
        skins = np.concatenate([_in_stride(poses) for poses in people])
        yield strip(f"{label}: eight walkers", skins, yaw=65, size=(180, 280))


def _moments(folder: Path) -> Iterator[Image.Image]:
    one = "{name: one, count: 1, height: 1.75, speed: 1.15, spawn: here, do: [%s]}"
    (walker,) = _ours(one % "{wait: 2}, {go_to: there}", 11)
    places = _MARKS + "  corner: {path: [[0, 0, 0], [0, -5, 0], [7, -5, 0]]}\n"
    (turner,) = _ours(one % "{follow_path: corner}", 9, places)
    for what, name, ours in (
        ("a start", "Male1_B1_StandToWalk", walker), ("a stop", "Female1_B02_WalkToStand", walker),
        ("a turn", "Male1_B9_WalkToTurnLeft90", turner),
    ):  # fmt: skip
        for label, poses in (("Recorded", _recorded(folder, f"accad/{name}.bvh")), ("Ours", ours)):
            walking, turned = np.flatnonzero(_speeds(poses) > 0.4), headings(poses) - headings(poses)[0]
            middle = {"a start": walking[0], "a stop": walking[-1], "a turn": (turned > 0.8).argmax()}[what]
            frames = middle + _RATE * 0.2 * np.arange(-4, 6)
            yield strip(f"{label}: {what}, every 0.2 s", _skin(poses, frames), yaw=50, size=(144, 250))


def _waiting(folder: Path) -> Iterator[Image.Image]:
    places = "places: {square: {at: [0, 0, 0], radius: 6}}\n"
    ours = _ours("{name: all, count: 2, height: 1.75, spawn: square}", 60, places)
    recorded = [_recorded(folder, name) for name in ("reactidle/008_genuine.bvh", "accad/Female1_D2_Wait.bvh")]
    for label, people in (("Recorded", recorded), ("Ours", ours)):
        for poses in people:
            seconds = min((len(poses.pelvis) - 1) / _RATE, 60)
            skin = np.concatenate([_skin(poses, at[None]) for at in np.linspace(0, seconds * _RATE, 12)])
            yield strip(f"{label}: {seconds:.0f} s of waiting", skin, yaw=25, size=(120, 250))


def _talking(folder: Path) -> Iterator[Image.Image]:
    one = "{name: %s, count: 1, height: 1.75, spawn: %s, do: {talk: 30}}"
    ours = _ours(", ".join(one % (place, place) for place in ("here", "opposite")), 26)
    names = "accad/Female1_D3_ConversationGestures.bvh", "rocketbox/f_gestic_listen_accept_01.max.fbx"
    times, pair = _RATE * np.linspace(2, 23, 8), []
    for name, yaw, y in zip(names, (0, np.pi), (0, -1.1)):
        poses = _recorded(folder, name)
        skin = _skin(poses, np.fmod(times, len(poses.pelvis)), yaw - float(np.median(headings(poses))))
        pair.append(skin + np.array([0, y, 0]) - np.median(skin, axis=(0, 1)) * (1, 1, 0))
    yield strip("Recorded apart: a talker and a listener, every 3 s", *pair, yaw=62, size=(200, 250))
    yield strip("Ours: a conversation", *(_skin(poses, times, 0) for poses in ours), yaw=62, size=(200, 250))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data/capture"))
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/images"))
    options = parser.parse_args()
    for name, strips in {"walkers": _walkers, "moments": _moments, "waiting": _waiting, "talking": _talking}.items():
        sheet(list(strips(options.folder))).save(options.output / f"motion-{name}.jpg", quality=82)


if __name__ == "__main__":
    main()
    os._exit(0)
