"""Where the mannequin's skin is in a pose, worked out without Blender."""

import numpy as np

from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.animation.cast.casting import AgentCasting
from vh_addon.animation.performance import Performance
from vh_addon.base.arrays import Floats, Ints
from vh_addon.character.rig import Channels, channels_for_poses
from vh_addon.character.skeleton import Poses
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import Z, compose, from_axis_angle, inverse, rotate, to_matrices


def _skinned(build: str, channels: Channels) -> Floats:
    figure, rig = mannequin_rig(build)
    bones, count = rig.bones, len(rig.bones.names)
    rests, offsets = bones.local_rest
    local = compose(rests, channels.rotations[:, :count]), offsets + rotate(rests, channels.translations[:, :count])
    rotations, heads = local_to_model(bones.parents, *local)
    turns = compose(rotations, inverse(bones.rotations))
    matrices = np.concatenate([to_matrices(turns), (heads - rotate(turns, bones.heads))[..., None]], axis=-1)
    mixed = (figure.weights @ matrices.reshape(-1, count, 12)).reshape(len(heads), -1, 3, 4)
    return np.asarray(np.einsum("fvij,vj->fvi", mixed[..., :3], figure.vertices) + mixed[..., 3])


def skin_of_poses(poses: Poses, frames: Ints, build: str = "average") -> Floats:
    """Return the (frames, points, 3) skin of a mannequin of its own size, in some of these poses."""
    chosen = Poses(poses.pelvis[frames], poses.rotations[frames])
    return _skinned(build, channels_for_poses(mannequin_rig(build)[1], chosen))


def skin_of_performance(
    performance: Performance, casting: AgentCasting, frames: Ints, build: str = "average"
) -> Floats:
    """Return the (frames, points, 3) skin of a mannequin on some frames of what is baked. It must have no fingers."""
    skin = casting.style.scale * _skinned(build, Channels(*(part[frames] for part in performance.channels)))
    facing = from_axis_angle(Z, performance.eulers[frames, 2].astype(float))
    return np.asarray(rotate(facing[:, None], skin) + performance.locations[frames, None])
