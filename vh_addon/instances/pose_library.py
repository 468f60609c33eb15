"""The poses of one body, of which those that look alike are kept once."""

import numpy as np

from ..animation.cast.assets import CharacterAsset, Humanoid, height_of
from ..animation.layers.creature_layer import bearing_bones
from ..base.arrays import Flags, Floats, Ints
from ..character.rig import Bones, Channels, channels_for_poses
from ..character.skeleton import BALL, HEAD, JOINTS, PELVIS, TRUNK, WRIST, Poses, joint_positions, to_local, to_world
from ..maths.forward_kinematics import local_to_model
from ..maths.rotations import compose, nlerp, rotate

_ALIKE = 0.012  # of the height: the root of the sum of the squares of how far two poses' landmarks are apart
_POINTERS = {HEAD: 0.15, **dict.fromkeys((*WRIST, *BALL), 0.04)}  # of the height; these joints' rotations move no other
_EXTRA = 0.02  # likewise, for fingers, tails and hair


class PoseLibrary:
    """A creature's pose is its bones' channels. A humanoid's has its joints' local rotations, and the pelvis."""

    def __init__(self, asset: CharacterAsset) -> None:
        self.asset, self.count = asset, 0
        self._parts: list[Channels] = []

    def add(self, poses: Channels) -> Ints:
        self._parts.append(poses)
        self.count += len(poses.rotations)
        return np.arange(self.count - len(poses.rotations), self.count)

    def add_thinned(self, poses: Channels, shown: Ints, most: int) -> Ints:
        """Add at most so many of the poses, for these uses of their rows. Return the number that stands for each."""
        uses = np.bincount(shown, minlength=len(poses.rotations))
        kept, nearest = self.thin(poses, uses, most)
        return self.add(rows_of(poses, kept))[nearest]

    def __getitem__(self, numbers: Ints) -> Channels:
        if len(self._parts) > 1:
            self._parts = [Channels(*map(np.concatenate, zip(*self._parts)))]
        return rows_of(self._parts[0], numbers)

    def channels(self, numbers: Ints) -> Channels:
        """Return these poses as channels of the asset's own bones."""
        poses = self[numbers]
        if not isinstance(self.asset, Humanoid):
            return poses
        pelvis, rotations = as_poses(poses)
        channels = channels_for_poses(self.asset.rig, Poses(pelvis, rotations[:, : len(JOINTS)]))
        channels.rotations[:, self.asset.extras] = rotations[:, len(JOINTS) :]
        return channels

    def bearing(self) -> tuple[Flags, Flags]:
        """Flag the rotations, and the translations, that hold the body up."""
        if not isinstance(self.asset, Humanoid):
            return bearing_bones(self.asset.bones), bearing_bones(self.asset.bones)
        joints = np.arange(len(JOINTS) + len(self.asset.extras))
        return (joints == PELVIS) | ((joints >= TRUNK) & (joints < len(JOINTS))), np.ones(1, bool)

    def landmarks(self, poses: Channels) -> Floats:
        """Return a row for each pose, in heights: where some points of the body are."""
        height = height_of(self.asset)
        if isinstance(self.asset, Humanoid):
            pelvis, rotations = as_poses(poses)
            axes = np.eye(3)[1:]
            pointers = [rotate(rotations[:, [joint]], size * height * axes) for joint, size in _POINTERS.items()]
            pointers += [rotate(rotations[:, len(JOINTS) :], _EXTRA * height * axis) for axis in axes]
            points = [joint_positions(self.asset.rig.body.joints, Poses(pelvis, rotations)), *pointers]
        else:
            points = [_tails(self.asset.bones, poses)]
        return (np.concatenate(points, axis=1).reshape(len(poses.rotations), -1) / height).astype(np.float32)

    def thin(self, poses: Channels, uses: Ints, most: int) -> tuple[Ints, Ints]:
        """Choose those to keep, and which stands for each. The worst served comes next, and the common sooner."""
        landmarks, weights = self.landmarks(poses), np.sqrt(uses)
        landmarks -= landmarks.mean(axis=0)
        squares, gaps = np.einsum("ij,ij->i", landmarks, landmarks), np.full(len(landmarks), np.inf, np.float32)
        kept, nearest, chosen = list[int](), np.zeros(len(landmarks), np.int32), int(uses.argmax())
        while len(kept) < most and gaps[chosen] > _ALIKE**2:
            own = squares + squares[chosen] - 2 * np.einsum("ij,j->i", landmarks, landmarks[chosen])
            nearest[own < gaps], gaps = len(kept), np.minimum(own, gaps)
            kept.append(chosen)
            chosen = int((weights * (gaps - _ALIKE**2)).argmax())
        return np.array(kept), nearest


def rows_of(poses: Channels, rows: Ints) -> Channels:
    return Channels(poses.rotations[rows], poses.translations[rows])


def from_poses(poses: Poses) -> Channels:
    return Channels(to_local(poses.rotations), poses.pelvis[:, None])


def as_poses(poses: Channels) -> Poses:
    return Poses(poses.translations[:, 0], to_world(poses.rotations))


def blend(one: Channels, other: Channels, weights: Floats, translation_weights: Floats | None = None) -> Channels:
    """Mix poses by weights that are (poses, 1), or have one for each rotation and each translation."""
    weight = (weights if translation_weights is None else translation_weights)[..., None]
    translations = one.translations + weight * (other.translations - one.translations)
    return Channels(nlerp(one.rotations, other.rotations, weights), translations)


def _tails(bones: Bones, poses: Channels) -> Floats:
    """Return the (poses, bones, 3) ends of the bones."""
    rest, offsets = bones.local_rest
    local = compose(rest, poses.rotations), offsets + rotate(rest, poses.translations)
    rotations, heads = local_to_model(bones.parents, *local)
    return heads + rotate(rotations, np.outer(bones.lengths, (0, 1, 0)))
