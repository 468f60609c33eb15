"""What a bake notes on each armature's data: which joint each bone is, and how it was made."""

import json
from typing import NamedTuple

import bpy
import numpy as np

from ...animation.cast.assets import CharacterAsset, Humanoid, height_of
from ...character.skeleton import JOINTS
from ...maths.rotations import to_matrices
from .data_settings import own_properties
from .ownership import shared_content

SKELETON = "vh_skeleton"
_MOVED = 2e-3  # Edit Mode alone changes a roll a little


class BakedBone(NamedTuple):
    joint: str  # the same in every humanoid; empty for a bone that only this body has
    neutral: list[list[float]]  # its axes in the pose that all bodies share
    rest: list[float]
    parent: str


class ArmatureMarks(NamedTuple):
    body: str  # what it was made from
    height: float
    bones: dict[str, BakedBone]


def mark_skeleton(armature: bpy.types.Armature, asset: CharacterAsset) -> None:
    """Note on a new armature the joint and the rest of each bone, and the body that it was made from."""
    rotations = asset.rig.neutral_rotations if isinstance(asset, Humanoid) else asset.bones.rotations
    joints = _joints(asset) if isinstance(asset, Humanoid) else {}
    bones = {}
    for number, (name, axes) in enumerate(zip(asset.bones.names, to_matrices(rotations).round(6).tolist())):
        bones[name] = _as_it_is(armature.bones[name])._replace(joint=joints.get(number, ""), neutral=axes)
    armature[SKELETON] = json.dumps(ArmatureMarks(shared_content(armature), float(height_of(asset)), bones))


def borrowed_mark(old: bpy.types.Armature, new: bpy.types.Armature, is_same_body: bool) -> str | None:
    """Return a skeleton mark for `old`, made from that of `new`, if it is the same body or has all its bones alike."""
    skeleton = skeleton_of(new)
    bones = skeleton.bones.items()
    alike = (name in old.bones and _rests_alike(_as_it_is(old.bones[name]), bone) for name, bone in bones)
    return json.dumps(skeleton._replace(body=shared_content(old))) if is_same_body or all(alike) else None


def was_baked_with(armature: bpy.types.Armature, asset: CharacterAsset) -> bool:
    """Whether every bone that the armature was baked with rests alike in the asset, so that its keys suit both."""
    numbers = {name: number for number, name in enumerate(asset.bones.names)}
    axes = to_matrices(asset.bones.rotations)
    return all(
        name in numbers
        and np.allclose(bone.rest[:3], asset.bones.heads[numbers[name]], 0, _MOVED)
        and np.allclose(bone.rest[6:], axes[numbers[name], :, 0], 0, 5 * _MOVED)
        for name, bone in skeleton_of(armature).bones.items()
    )


def are_baked_alike(one: bpy.types.Armature, other: bpy.types.Armature) -> bool:
    """Whether two armatures were baked with the same bones."""
    mine, theirs = skeleton_of(one).bones, skeleton_of(other).bones
    return mine.keys() == theirs.keys() and all(_rests_alike(bone, theirs[name]) for name, bone in mine.items())


def _joints(humanoid: Humanoid) -> dict[int, str]:
    """Return joints by bone. Of the bones that a joint carries, its own is the one that most hangs from."""
    below = np.bincount([each for bone in range(len(humanoid.bones.names)) for each in humanoid.bones.lineage(bone)])
    carried = (np.flatnonzero(humanoid.rig.joints == joint) for joint in range(len(JOINTS)))
    found = {int(own[below[own].argmax()]): name for name, own in zip(JOINTS, carried) if len(own)}
    for hand in humanoid.hands:
        fingers = sorted(hand.fingers, key=lambda finger: finger.points[0, 1])
        for place, digit in enumerate((hand.thumb, *fingers)):
            for link, bone in enumerate(digit.bones.tolist() if digit else ()):
                found.setdefault(bone, f"digit {hand.side} {place} {link}")
    return found


def _as_it_is(bone: bpy.types.Bone) -> BakedBone:
    axes = np.array(bone.matrix_local)[:3, :3].round(6)
    rest = np.round([*bone.head_local, *bone.tail_local, *axes[:, 0]], 6).tolist()
    return BakedBone(bone.name * (bone.name in JOINTS), axes.tolist(), rest, bone.parent.name if bone.parent else "")


def skeleton_of(armature: bpy.types.Armature) -> ArmatureMarks:
    """Return an armature's marks, in its own space. One that no bake has marked counts as baked just as it is."""
    try:
        body, height, bones = json.loads(armature[SKELETON])
        return ArmatureMarks(body, height, {name: BakedBone(*each) for name, each in bones.items()})
    except (KeyError, ValueError, TypeError):
        height = max((max(bone.head_local.z, bone.tail_local.z) for bone in armature.bones), default=0)
        return ArmatureMarks(shared_content(armature), height, {bone.name: _as_it_is(bone) for bone in armature.bones})


class BoneEdits:
    """What the animator has done to an armature's data."""

    def __init__(self, armature: bpy.types.Armature) -> None:
        self.skeleton = skeleton = skeleton_of(armature)
        now = {bone.name: _as_it_is(bone) for bone in armature.bones}
        self.baked = {name: name for name in now if name in skeleton.bones}  # what each was baked as
        self.renamed: dict[str, str] = {}  # by the name that it was baked with
        for was in (name for name in skeleton.bones if name not in now):
            alike = (name for name in now if name not in self.baked and _rests_alike(now[name], skeleton.bones[was]))
            if name := next(alike, None):
                self.baked[name], self.renamed[was] = was, name
        self.added = [name for name in now if name not in self.baked]
        self.is_reshaped = len(self.baked) < len(skeleton.bones) or any(
            not _rests_alike(now[name], skeleton.bones[was])
            or self.baked.get(now[name].parent, now[name].parent) != skeleton.bones[was].parent
            or own_properties(armature.bones[name])
            for name, was in self.baked.items()
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.renamed or self.is_reshaped)


def _rests_alike(one: BakedBone, other: BakedBone) -> bool:
    return bool(np.abs(np.subtract(one.rest, other.rest)).max() < _MOVED)
