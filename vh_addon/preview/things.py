"""The boxes, posts and doors that the shot makes, and the scene's objects that the simulation moves."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..take.model import Take
from .meshes import DrawnMesh, copies, lines, placed, shading

_POST_SIDES = 16
_GROWTH = (0.04, 0.04, 0.02)  # or it would flicker against the object that stands for it in the scene
_UNSEEN = (0.85, 0.85, 0.85, 0.7)
_DISPLAY_GAMMA = 2.2


def things(take: Take, frame: float) -> list[DrawnMesh]:
    """Return their meshes on a frame. Those that will not render, such as triggers, are outlines."""
    frames, meshes = take.shot.frame_range, []
    time = (min(max(frame, frames[0]), frames[-1]) - frames[0]) / take.shot.frame_rate
    for number, mover in enumerate(take.world.movers):
        thing, track = mover.thing, take.moved.get(number, mover.track)
        is_there = track.present[max(int(np.searchsorted(track.times, time + 1e-6)) - 1, 0)]
        if not is_there or (thing.object and number not in take.moved):
            continue
        columns = np.column_stack([track.centres - take.world.origin, track.yaws, track.sizes]).T
        pose = np.array([np.interp(time, track.times, column) for column in columns])
        rings = placed(_rings(track.round) * (pose[4:] + _GROWTH), pose[None, :3], pose[3:4])
        if thing.show:
            meshes.append(_solid(rings, np.array([*np.power(thing.colour, 1 / _DISPLAY_GAMMA), 1])))
        else:
            sides = np.stack([rings, np.roll(rings, 1, axis=1)], axis=2).reshape(-1, 2, 3)
            meshes.append(lines(np.concatenate([sides, rings.swapaxes(0, 1)]), np.array(_UNSEEN)))
    return meshes


def _rings(is_round: bool) -> Floats:
    """(2, sides, 3): the bottom and the top of a shape of size 1."""
    sides, radius = (_POST_SIDES, 0.5) if is_round else (4, 0.5**0.5)
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.array([np.column_stack([radius * np.cos(angles), radius * np.sin(angles), [z] * sides]) for z in (0, 1)])


def _solid(rings: Floats, colour: Floats) -> DrawnMesh:
    """Each triangle has points of its own, so that faces are flat."""
    bottom, top = rings
    following: Ints = np.roll(np.arange(len(top)), -1)
    faces = [(bottom, bottom[following], top[following]), (bottom, top[following], top)]
    faces.append((np.broadcast_to(top.mean(axis=0), top.shape), top, top[following]))
    corners = np.concatenate([np.stack(face, axis=1) for face in faces])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) + np.array([0, 0, 1e-12])
    return copies(corners, (colour * shading(normals))[:, None], np.array([(0, 1, 2)]))
