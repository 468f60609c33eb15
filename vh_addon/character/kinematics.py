"""Where a performance's keys put a character's bones, as Blender will play them. Results are (…, frames, …)."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..jit.kernel import kernel
from ..maths.rotation_kernels import product, put_rotation, put_vector, rotated, rotation_at, vector_at
from ..maths.rotations import X, Y, Z, compose, from_axis_angle
from .rig import Bones, Channels


class BonePoints(NamedTuple):
    """Points that bones carry."""

    rows: Ints  # of a `Chain`
    offsets: Floats  # (n, 3), in each bone's own axes


class Hinges(NamedTuple):
    """Turns of one bone from another."""

    rows: Ints  # (n, 2), of a `Chain`: the other, and the bone
    frames: Floats  # (n, 2, 4): the turns to apply after and before it


class PlayedBones(NamedTuple):
    path: Floats  # (frames, 3), of the armature's object
    points: Floats  # (pins, frames, 3)
    bends: Floats  # (hinges, 4, frames), with w above 0


@kernel
def _play(
    bones: Ints, parents: Ints, rests: Floats, offsets: Floats, keys: Channels, roots: Floats, scale: float,
    pins: BonePoints, hinges: Hinges, out: PlayedBones,
) -> None:  # fmt: skip
    turns, heads = np.empty((len(bones) + 1, 1, 4)), np.empty((len(bones) + 1, 1, 3))
    for frame in range(len(roots)):
        put_rotation(turns, 0, 0, rotation_at(roots, frame, 0))
        put_vector(heads, 0, 0, (0.0, 0.0, 0.0))
        for link in range(len(bones)):
            above, at = rotation_at(turns, parents[link], 0), vector_at(heads, parents[link], 0)
            rest = product(above, rotation_at(rests, link, 0))
            a, b = (
                rotated(above, vector_at(offsets, link, 0)),
                rotated(rest, vector_at(keys.translations, frame, bones[link])),
            )
            put_rotation(turns, link + 1, 0, product(rest, rotation_at(keys.rotations, frame, bones[link])))
            put_vector(heads, link + 1, 0, (at[0] + a[0] + b[0], at[1] + a[1] + b[1], at[2] + a[2] + b[2]))
        for pin in range(len(pins.rows)):
            row = pins.rows[pin]
            a = rotated(rotation_at(turns, row, 0), (pins.offsets[pin, 0], pins.offsets[pin, 1], pins.offsets[pin, 2]))
            for axis in range(3):
                out.points[pin, frame, axis] = out.path[frame, axis] + scale * (heads[row, 0, axis] + a[axis])
        for hinge in range(len(hinges.rows)):
            w, x, y, z = rotation_at(turns, hinges.rows[hinge, 0], 0)
            bend = product((w, -x, -y, -z), rotation_at(turns, hinges.rows[hinge, 1], 0))
            bend = product(rotation_at(hinges.frames, hinge, 0), product(bend, rotation_at(hinges.frames, hinge, 1)))
            for axis in range(4):
                out.bends[hinge, axis, frame] = bend[axis] if bend[0] > 0 else -bend[axis]


class Chain:
    """Some bones and all their ancestors. Row 0 is the armature's object."""

    def __init__(self, bones: Bones, wanted: list[int]) -> None:
        self._bones = np.array(sorted({above for bone in wanted for above in bones.lineage(bone)}), np.int64)
        self.rows = np.zeros(len(bones.names) + 1, np.int64)  # by bone; -1, which is no bone, gives the object
        self.rows[self._bones] = 1 + np.arange(len(self._bones))
        parents, (rests, offsets) = bones.parents[self._bones], (part[0, self._bones] for part in bones.seats)
        self._links = self._bones, self.rows[parents], rests.reshape(-1, 1, 4), offsets.reshape(-1, 1, 3)

    def play(
        self, path: Floats, eulers: Floats, scale: float, keys: Channels, pins: BonePoints, hinges: Hinges
    ) -> PlayedBones:
        eulers, frames = for_kernel(eulers), len(path)
        roots = compose(
            *(from_axis_angle(axis, eulers[:, axis]) for axis in (Z, Y, X) if axis == Z or eulers[:, axis].any())
        )
        out = PlayedBones(
            for_kernel(path), np.empty((len(pins.rows), frames, 3)), np.empty((len(hinges.rows), 4, frames))
        )
        keys = Channels(for_kernel(keys.rotations), for_kernel(keys.translations))
        _play(*self._links, keys, roots.reshape(-1, 1, 4), float(scale), pins, hinges, out)
        return out
