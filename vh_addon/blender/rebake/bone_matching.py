"""Which bone of a new body stands for each bone of the old one, and how their axes differ."""

from typing import NamedTuple

import bpy
from mathutils import Matrix, Quaternion

from ..stored.armature_marks import ArmatureMarks, BoneEdits, skeleton_of

_ROTATED, _RESIZED = 0.26, 1.3  # radians, and a ratio: the mannequin's builds differ by less


class BoneMatch(NamedTuple):
    name: str  # empty for the rig itself
    is_own: bool  # or else the new body lacks the bone, and this is what would carry it
    change: Matrix  # from the old bone's space to this one's, with both bodies in the neutral pose
    lengths: tuple[float, float]  # the old bone's, and this one's
    neutrals: tuple[Quaternion, Quaternion] = (Quaternion(), Quaternion())  # their rotations in the neutral pose

    @property
    def is_rotated(self) -> bool:
        return _angle(self.change.to_quaternion()) > _ROTATED

    @property
    def is_alike(self) -> bool:
        """Whether what suits the one suits the other as it is."""
        ratios = self.change.median_scale, self.lengths[1] / self.lengths[0]
        is_as_large = all(1 / _RESIZED < ratio < _RESIZED for ratio in ratios)
        return self.is_own and is_as_large and not self.is_rotated

    @property
    def poses_alike(self) -> bool:
        """Whether a whole pose of the one suits the other too, as they also rest alike."""
        return self.is_alike and _angle(self.neutrals[0].rotation_difference(self.neutrals[1])) < _ROTATED


BoneMatches = dict[str, BoneMatch]  # by the old bone


def _angle(rotation: Quaternion) -> float:
    return float(min(rotation.angle, (-rotation).angle))


def match_bones(old: bpy.types.Armature, edits: BoneEdits, new: bpy.types.Armature) -> BoneMatches:
    """Match each old bone with that of the same joint, or else name. Bones that the animator added have none yet."""
    was, now = edits.skeleton, skeleton_of(new)
    by_joint = {bone.joint: name for name, bone in now.bones.items() if bone.joint}
    joints = {name: was.bones[baked].joint for name, baked in edits.baked.items()}
    names = {name: by_joint[joint] for name, joint in joints.items() if joint in by_joint}
    free = now.bones.keys() - names.values()
    names |= {name: baked for name, baked in edits.baked.items() if name not in names and baked in free}
    sizing, found = Matrix.Scale(now.height / was.height if was.height > 0 else 1, 4), BoneMatches()
    unchanged = {name: name for name in now.bones}
    for bone in old.bones:  # parents come first
        if name := names.get(bone.name):
            baked = edits.baked[bone.name]
            rotation = _neutral(now, name).inverted() @ _neutral(was, baked)
            neutrals = _neutral_pose(bone, was, edits.baked), _neutral_pose(new.bones[name], now, unchanged)
            lengths = bone.length, new.bones[name].length
            found[bone.name] = BoneMatch(name, True, sizing @ rotation.to_matrix().to_4x4(), lengths, neutrals)
        elif bone.parent:
            above, local = found[bone.parent.name], bone.parent.matrix_local.inverted() @ bone.matrix_local
            found[bone.name] = BoneMatch(above.name, False, above.change @ local, (bone.length, above.lengths[1]))
        else:
            found[bone.name] = BoneMatch("", False, sizing @ bone.matrix_local, (bone.length, 0))
    return found


def _neutral(skeleton: ArmatureMarks, name: str) -> Quaternion:
    return Matrix(skeleton.bones[name].neutral).to_quaternion()


def _neutral_pose(bone: bpy.types.Bone, skeleton: ArmatureMarks, baked: dict[str, str]) -> Quaternion:
    rest, neutral = bone.matrix_local.to_quaternion(), _neutral(skeleton, baked[bone.name])
    if bone.parent and bone.parent.name in baked:
        rest = bone.parent.matrix_local.to_quaternion().inverted() @ rest
        neutral = _neutral(skeleton, baked[bone.parent.name]).inverted() @ neutral
    return rest.inverted() @ neutral
