"""Which of an armature's bones a light copy needs, and how they hang together."""

import bpy
import numpy as np

from ...base.arrays import Floats

Tree = dict[str, str | None]  # bone → parent, with parents first


def is_control_rig(rig: bpy.types.Object) -> bool:
    """Whether the deforming bones follow a mechanism, so that their own parents say little about the body."""
    roots = [bone for bone in rig.data.bones if bone.use_deform and not (bone.parent and bone.parent.use_deform)]
    return sum(_is_driven(rig.pose.bones[root.name]) for root in roots) > 2


def _is_driven(bone: bpy.types.PoseBone) -> bool:
    kinds = [constraint.type for above in (bone, *bone.parent_recursive) for constraint in above.constraints]
    return any(kind != "IK" and not kind.startswith("LIMIT") for kind in kinds)


class Deformers:
    def __init__(self, rig: bpy.types.Object) -> None:
        self._bones = {bone.name: bone for bone in rig.data.bones}
        self._controlled = is_control_rig(rig)
        self._deforming = [bone for bone in self._bones.values() if bone.use_deform]
        constraints = [constraint for bone in rig.pose.bones for constraint in bone.constraints]
        self._targets = {getattr(each, name, "") for each in constraints for name in ("subtarget", "pole_subtarget")}
        self._parents: Tree = {name: bone.parent and bone.parent.name for name, bone in self._bones.items()}
        if self._controlled:
            self._heads = np.array([bone.head_local for bone in self._deforming])
            self._tails = np.array([bone.tail_local for bone in self._deforming])
            self._parents = self._anatomy()

    def carrier(self, name: str) -> str:
        """Return the bone of the copy that carries what is parented to this one."""
        if name in self._parents:
            return name
        bone = self._bones[name]
        twins = (self._twin(above) for above in (bone, *bone.parent_recursive))
        return next(filter(None, twins), self._deforming[self._gaps(bone.tail_local).argmin()]).name

    def tree(self, skinned: set[str]) -> Tree:
        """Return the skinned bones, their ancestors, and the bare ends of their chains."""
        needed = {above for name in skinned for above in _lineage(self._parents, name)}
        children: dict[str | None, list[str]] = {}
        for name, parent in self._parents.items():
            children.setdefault(parent, []).append(name)
        tree: Tree = {}
        waiting = children.get(None, [])[::-1]
        while waiting:
            name = waiting.pop()
            parent = self._parents[name]
            continues = parent is not None and (parent in skinned or parent not in needed)
            bone = self._bones[name]
            if self._controlled:
                is_end = bone.use_connect  # not the dozens of a face that nothing is skinned to
            else:
                is_end = bone.use_deform or not (name in children or name in self._targets)
            if name in needed or (continues and is_end):
                tree[name] = parent
                waiting += children.get(name, [])[::-1]
        return tree

    def _twin(self, bone: bpy.types.Bone) -> bpy.types.Bone | None:
        """Find the deforming bone that lies along this one, as DEF-spine does along ORG-spine."""
        if bone.use_deform:
            return bone
        along, reach = np.array(bone.tail_local - bone.head_local), self._tails - self._heads
        aligned = reach @ along > 0.98 * np.linalg.norm(reach, axis=1) * bone.length
        near = np.linalg.norm(self._heads - np.array(bone.head_local), axis=1) < 0.02 * bone.length
        return next((self._deforming[index] for index in np.flatnonzero(aligned & near)), None)

    def _gaps(self, point: Floats) -> Floats:
        return np.linalg.norm(self._tails - np.array(point), axis=1)

    def _anatomy(self) -> Tree:
        """Each deforming bone hangs from the twin of its nearest ancestor or, failing that, from the nearest tail."""
        parents: Tree = {
            bone.name: bone.parent.name if bone.parent and bone.parent.use_deform else None for bone in self._deforming
        }
        for bone in self._deforming:
            if parents[bone.name] is None:
                twins = filter(None, map(self._twin, bone.parent_recursive))
                twin = next((twin for twin in twins if bone.name not in _lineage(parents, twin.name)), None)
                parents[bone.name] = twin and self._nearest_segment(twin, bone, parents).name
        roots = [bone for bone in self._deforming if parents[bone.name] is None]
        tops = [_lineage(parents, name)[-1] for name in parents]
        joins = [
            (gap, root.name, other.name)
            for root in roots
            if tops.count(root.name) <= len(tops) / 2  # the one that holds most of the body stays the root
            for gap, other in zip(self._gaps(root.head_local), self._deforming)
        ]
        for _, name, other in sorted(joins):
            if parents[name] is None and name not in _lineage(parents, other):
                parents[name] = other
        return parents

    @staticmethod
    def _nearest_segment(twin: bpy.types.Bone, bone: bpy.types.Bone, parents: Tree) -> bpy.types.Bone:
        """A limb's bone is often split into several that deform; what follows the limb hangs from the last."""
        for segment in twin.children_recursive:
            touches = (segment.tail_local - bone.head_local).length < 0.01 * segment.length
            if segment.use_deform and touches and bone.name not in _lineage(parents, segment.name):
                return segment
        return twin


def _lineage(parents: Tree, name: str) -> list[str]:
    line = [name]
    while (parent := parents[line[-1]]) is not None:
        line.append(parent)
    return line
