"""The poses of one body, of which those that look alike are kept once."""

import numpy as np

from ..animation.cast.assets import CharacterAsset, Humanoid, height_of
from ..animation.layers.creature_layer import bearing_bones
from ..base.arrays import Flags, Floats, Ints
from ..character.rig import Bones, Channels, drive
from ..character.skeleton import BALL, HEAD, JOINTS, PELVIS, TRUNK, WRIST, Poses, joint_positions, to_local, to_world
from ..maths.rotations import IDENTITY, compose, inverse, nlerp, rotate

_ALIKE = 0.012  # of the height: the root of the sum of the squares of how far the marks of two poses are apart
_POINTERS = {HEAD: 0.15, **dict.fromkeys((*WRIST, *BALL), 0.04)}  # of the height; these joints' turns move no other
_EXTRA = 0.02  # likewise, for fingers, tails and hair


class PoseLibrary:
    """A creature's pose is its bones' channels. A person's has each joint's turn from its parent, and the pelvis."""

    def __init__(self, actor: CharacterAsset) -> None:
        self.actor, self.count = actor, 0
        self._parts: list[Channels] = []

    def add(self, poses: Channels) -> Ints:
        self._parts.append(poses)
        self.count += len(poses.rotations)
        return np.arange(self.count - len(poses.rotations), self.count)

    def __getitem__(self, numbers: Ints) -> Channels:
        if len(self._parts) > 1:
            self._parts = [Channels(*map(np.concatenate, zip(*self._parts)))]
        return rows_of(self._parts[0], numbers)

    def channels(self, numbers: Ints) -> Channels:
        """What poses the actor's own bones."""
        poses = self[numbers]
        if not isinstance(self.actor, Humanoid):
            return poses
        pelvis, turns = as_poses(poses)
        channels = drive(self.actor.rig, Poses(pelvis, turns[:, : len(JOINTS)]))
        channels.rotations[:, self.actor.extras] = turns[:, len(JOINTS) :]
        return channels

    def bearing(self) -> tuple[Flags, Flags]:
        """Which turns, and which moves, hold the body up."""
        if not isinstance(self.actor, Humanoid):
            return bearing_bones(self.actor.bones), bearing_bones(self.actor.bones)
        joints = np.arange(len(JOINTS) + len(self.actor.extras))
        return (joints == PELVIS) | ((joints >= TRUNK) & (joints < len(JOINTS))), np.ones(1, bool)

    def marks(self, poses: Channels) -> Floats:
        """A row for each pose, in heights: where some points of the body are."""
        height = height_of(self.actor)
        if isinstance(self.actor, Humanoid):
            pelvis, turns = as_poses(poses)
            pointers = [rotate(turns[:, [joint]], size * height * np.eye(3)[1:]) for joint, size in _POINTERS.items()]
            pointers += [rotate(turns[:, len(JOINTS) :], _EXTRA * height * axis) for axis in np.eye(3)[1:]]
            points = [joint_positions(self.actor.rig.body.joints, Poses(pelvis, turns[:, : len(JOINTS)])), *pointers]
        else:
            points = _tails(self.actor.bones, poses)
        return (np.concatenate(points, axis=1).reshape(len(poses.rotations), -1) / height).astype(np.float32)

    def thin(self, poses: Channels, uses: Ints, most: int) -> tuple[Ints, Ints]:
        """Those to keep, and which of the kept stands for each. The worst served comes next, and the common sooner."""
        marks, weights = self.marks(poses), np.sqrt(uses)
        marks -= marks.mean(axis=0)
        squares, gaps = np.einsum("ij,ij->i", marks, marks), np.full(len(marks), np.inf, np.float32)
        kept, nearest, chosen = list[int](), np.zeros(len(marks), np.int32), int(uses.argmax())
        while len(kept) < most and gaps[chosen] > _ALIKE**2:
            own = squares + squares[chosen] - 2 * np.einsum("ij,j->i", marks, marks[chosen])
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


def blend(one: Channels, other: Channels, shares: Floats, move_shares: Floats | None = None) -> Channels:
    """The shares are (poses, 1), or have one for each turn and each move."""
    moved = (shares if move_shares is None else move_shares)[..., None]
    return Channels(
        nlerp(one.rotations, other.rotations, shares),
        one.translations + moved * (other.translations - one.translations),
    )


def _tails(bones: Bones, poses: Channels) -> list[Floats]:
    """(poses, 1, 3) for each bone."""
    heads, changes, tails = list[Floats](), list[Floats](), list[Floats]()
    for bone, (parent, rest) in enumerate(zip(bones.parents.tolist(), bones.rotations)):
        head, change, start = (heads[parent], changes[parent], bones.heads[parent]) if parent >= 0 else (0, IDENTITY, 0)
        heads.append(head + rotate(change, bones.heads[bone] - start + rotate(rest, poses.translations[:, bone])))
        turn = compose(change, rest, poses.rotations[:, bone])
        changes.append(compose(turn, inverse(rest)))
        tails.append((heads[-1] + rotate(turn, np.array([0, bones.lengths[bone], 0])))[:, None])
    return tails
