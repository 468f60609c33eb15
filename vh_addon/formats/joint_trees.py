"""What motion capture's text formats share: a tree of joints with Y up, whose axes are all the file's at rest."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.compression import unpacked
from ..character.rig import Bones, Recording
from ..maths.rotations import X, compose, continuous, from_axis_angle, shortest_arc

MOST_BYTES = 100_000_000
MOST_JOINTS = 2000
MOST_JOINT_FRAMES = 5_000_000
LARGEST = 1e9
AGAIN = "Export or download the clip again."
_Z_UP = from_axis_angle(X, math.pi / 2)


@dataclass
class FileJoint:
    name: str
    parent: int
    offset: list[float]
    channels: list[int] = field(default_factory=list)  # 0 to 2 move it along x, y and z, and 3 to 5 turn it
    reaches: list[list[float]] = field(default_factory=list)  # the offsets of its children and ends


def is_number(word: str) -> bool:
    try:
        return abs(float(word)) < LARGEST
    except ValueError:
        return False


def recording_of(path: Path, joints: list[FileJoint], rate: float, rotations: Floats, heads: Floats) -> Recording:
    """Return, with Z up, joints' (frames, joints, 4) rotations from rest and their positions in the file's axes."""
    bones = _rest(joints)
    # The rotations start in the file's axes, while the bones at rest are already in Blender's.
    rotations = compose(_Z_UP, rotations, from_axis_angle(X, -math.pi / 2), bones.rotations)
    return Recording(unpacked(path).stem, bones, rate, continuous(rotations), _to_z_up(heads))


def _to_z_up(points: Floats) -> Floats:
    return points[..., [0, 2, 1]] * [1, -1, 1]


def _rest(joints: list[FileJoint]) -> Bones:
    heads, reaches = np.zeros((2, len(joints), 3))
    size = max(max(math.hypot(*reach) for joint in joints for reach in (joint.offset, *joint.reaches)), 1e-6)
    for n, joint in enumerate(joints):
        heads[n] = joint.offset + (heads[joint.parent] if joint.parent >= 0 else np.zeros(3))
        # Children often sit on their parent's head, and then give it no direction.
        stub = reaches[joint.parent] / np.linalg.norm(reaches[joint.parent]) if joint.parent >= 0 else np.eye(3)[1]
        reaches[n] = next((reach for reach in joint.reaches if math.hypot(*reach) > 1e-5 * size), stub * size / 20)
    rotations = compose(_Z_UP, shortest_arc(np.array([0.0, 1, 0]), reaches))
    names, parents = tuple(joint.name for joint in joints), np.array([joint.parent for joint in joints])
    return Bones(names, parents, _to_z_up(heads), rotations, np.linalg.norm(reaches, axis=1))
