"""Where a performance's keys put a character's bones, as Blender will play them. Results are (…, frames, …)."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..jit.kernel import kernel
from ..maths.forward_kinematics import frame_to_model
from ..maths.rotation_kernels import product, put_rotation, put_vector, rotation_at, transformed, vector_at
from ..maths.rotations import X, Y, Z, compose, from_axis_angle
from .rig import Bones, Channels


class BonePoints(NamedTuple):
    """Points that bones carry."""

    rows: Ints  # of a `Chain`
    offsets: Floats  # (n, 3), in each bone's own axes


class Hinges(NamedTuple):
    """Rotations of one bone from another."""

    rows: Ints  # (n, 2), of a `Chain`: the other, and the bone
    frames: Floats  # (n, 2, 4): the rotations to apply after and before it


class PlayedBones(NamedTuple):
    path: Floats  # (frames, 3), of the armature's object
    points: Floats  # (pins, frames, 3)
    bends: Floats  # (hinges, 4, frames), with w above 0


@kernel
def _play(
    bones: Ints, parents: Ints, rests: Floats, offsets: Floats, keys: Channels, roots: Floats, scale: float,
    pins: BonePoints, hinges: Hinges, out: PlayedBones,
) -> None:  # fmt: skip
    rotations, heads = np.empty((1, len(parents), 4)), np.zeros((1, len(parents), 3))
    for frame in range(len(roots)):
        put_rotation(rotations, 0, 0, rotation_at(roots, frame, 0))
        for link in range(len(bones)):
            put_rotation(rotations, 0, link + 1, rotation_at(keys.rotations, frame, bones[link]))
            put_vector(heads, 0, link + 1, vector_at(keys.translations, frame, bones[link]))
        frame_to_model(parents, (rests, offsets), rotations, heads, 0)
        for pin in range(len(pins.rows)):
            row, offset = pins.rows[pin], (pins.offsets[pin, 0], pins.offsets[pin, 1], pins.offsets[pin, 2])
            point = transformed(rotation_at(rotations, 0, row), vector_at(heads, 0, row), offset)
            for axis in range(3):
                out.points[pin, frame, axis] = out.path[frame, axis] + scale * point[axis]
        for hinge in range(len(hinges.rows)):
            w, x, y, z = rotation_at(rotations, 0, hinges.rows[hinge, 0])
            bend = product((w, -x, -y, -z), rotation_at(rotations, 0, hinges.rows[hinge, 1]))
            bend = product(rotation_at(hinges.frames, hinge, 0), product(bend, rotation_at(hinges.frames, hinge, 1)))
            for axis in range(4):
                out.bends[hinge, axis, frame] = bend[axis] if bend[0] > 0 else -bend[axis]


class Chain:
    """Some bones and all their ancestors. Row 0 is the armature's object."""

    def __init__(self, bones: Bones, wanted: list[int]) -> None:
        self._bones = np.array(sorted({above for bone in wanted for above in bones.lineage(bone)}), np.int64)
        self.rows = np.zeros(len(bones.names) + 1, np.int64)  # by bone; -1, which is no bone, gives the object
        self.rows[self._bones] = 1 + np.arange(len(self._bones))
        linked = np.append(0, self._bones)  # the object's rest is not read
        rests, offsets = (part.take(linked, axis=1) for part in bones.local_rest)
        self._links = self._bones, np.append(-1, self.rows[bones.parents[self._bones]]), rests, offsets

    def play(
        self, path: Floats, eulers: Floats, scale: float, keys: Channels, pins: BonePoints, hinges: Hinges
    ) -> PlayedBones:
        """Play `keys`, and return the pins' positions, in the space of `path`, and the hinges' quaternions.

        The armature's object has `path` in metres and XYZ `eulers` in radians, both (frames, 3), and `scale`.
        """
        eulers, frames = for_kernel(eulers), len(path)
        axes = [axis for axis in (Z, Y, X) if axis == Z or eulers[:, axis].any()]
        roots = compose(*(from_axis_angle(axis, eulers[:, axis]) for axis in axes))
        points, bends = np.empty((len(pins.rows), frames, 3)), np.empty((len(hinges.rows), 4, frames))
        out = PlayedBones(for_kernel(path), points, bends)
        keys = Channels(for_kernel(keys.rotations), for_kernel(keys.translations))
        _play(*self._links, keys, roots.reshape(-1, 1, 4), float(scale), pins, hinges, out)
        return out
