"""Faces in a bake. Only one that speaks or shows emotion gets a mesh of its own; the rest share theirs."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import bpy
import numpy as np

from ...animation import facial
from ...animation.attention import wordless_turns
from ...animation.cast.casting import variation_of
from ...base.arrays import Floats
from ...character.face.key_names import facial_keys, recipes
from ...character.mannequin.skeleton import FACE_JOINTS
from ...maths.rotations import normalise
from ...take.model import Take
from ..characters.mannequin_mesh import MannequinMeshes
from ..stored.actions import add_bone_rotations, key_shapes
from ..stored.ownership import NewBlocks
from ..utils.shape_keys import Shapes, add_shapes
from .speech import Spoken

_LIDS = FACE_JOINTS[2:]
_BLINK_RHYTHMS = 5  # a shape key belongs to its mesh, so a silent crowd of one character shares this many


class FaceBaker:
    def __init__(
        self, take: Take, mannequins: MannequinMeshes, shapes: Mapping[bpy.types.Mesh, Shapes], made: NewBlocks
    ) -> None:
        self._take, self._mannequins, self._shapes, self._made = take, mannequins, shapes, made
        self._frames, self._fps = take.shot.frame_range, take.shot.frame_rate
        self._blinking: dict[tuple[bpy.types.Mesh, int], bpy.types.Mesh] = {}
        self._hinges = cache(_lid_hinges)
        self.notices: list[str] = []

    def bake(self, agent: int, armature: bpy.types.Object, parts: Sequence[bpy.types.Object], spoken: Spoken) -> None:
        times, variation = np.arange(len(self._frames)) / self._fps, variation_of(self._take, agent, "blink")
        felt = facial.emotions(self._take.expressions.get(agent, ()), times)
        babbled = facial.babble(wordless_turns(self._take, agent), variation)
        weights = facial.mix_with_speech(felt, facial.mouth([*spoken, *babbled], times))
        weights = {name: values for name, values in weights.items() if values.any()}
        name = f"{self._made.name_of(armature)} face"
        if self._mannequins.build_of(armature):
            self._key_lids(armature, facial.lids(felt, facial.blinks(variation, len(times), self._fps)))
            if weights:
                self._animate(parts[0], name, *self._mannequins.face(armature, weights), weights)
            return
        faces = [obj for obj in parts if self._key_names(obj)]
        self._note_lacks(agent, weights, faces)
        for obj in faces:
            if weights:
                self._drive(obj, name, weights | {facial.BLINK: facial.blinks(variation, len(times), self._fps)})
            elif (shared := (obj.data, int(variation * _BLINK_RHYTHMS))) in self._blinking:
                obj.data = self._blinking[shared]
            else:
                blinks = facial.blinks((shared[1] + 0.5) / _BLINK_RHYTHMS, len(times), self._fps)
                self._drive(obj, name, {facial.BLINK: blinks})
                self._blinking[shared] = obj.data

    def _key_names(self, obj: bpy.types.Object) -> Collection[str]:
        """Return its facial keys' names. A frozen mesh has no keys until it needs them; any other kept its own."""
        if obj.type == "MESH" and obj.data.shape_keys:
            return sorted(facial_keys(obj.data.shape_keys.key_blocks.keys()[1:]))
        return self._shapes.get(obj.data, {})

    def _note_lacks(self, agent: int, weights: Mapping[str, Floats], faces: Sequence[bpy.types.Object]) -> None:
        known = {shape for obj in faces for shape in recipes(self._key_names(obj))} if weights else set()
        lacking = {each.emotion for each in self._take.expressions.get(agent, ())} & weights.keys() - known
        lacking |= {"speech"} if agent in self._take.utterances and weights and "aa" not in known else set()
        group = self._take.shot.groups[self._take.groups[agent]].name
        notice = (
            f"A character in '{group}' has no shape keys for {', '.join(sorted(lacking))}, so its face does not show "
            "that. Give it keys with ARKit or VRM names."
        )
        if lacking and notice not in self.notices:
            self.notices.append(notice)

    def _drive(self, obj: bpy.types.Object, title: str, weights: Mapping[str, Floats]) -> None:
        """Animate the shapes through the character's own keys."""
        values: dict[str, Floats] = {}
        for shape, recipe in recipes(self._key_names(obj)).items():
            for name, amount in recipe.items() if shape in weights else ():
                values[name] = np.minimum(values.get(name, 0) + amount * weights[shape], 1)
        if values:
            lacking = {} if obj.data.shape_keys else {name: self._shapes[obj.data][name] for name in values}
            self._animate(obj, title, obj.data, lacking, values)

    def _animate(
        self, obj: bpy.types.Object, name: str, mesh: bpy.types.Mesh, shapes: Shapes, values: Mapping[str, Floats]
    ) -> None:
        """Key the values on a mesh of the object's own. `shapes` are those that the mesh lacks."""
        if shapes or mesh.users > 1:
            obj.data = self._made.add(mesh.copy(), name)
        if shapes:
            add_shapes(obj, shapes)
        self._made.add(key_shapes(obj.data.shape_keys, values, self._frames), name)

    def _key_lids(self, armature: bpy.types.Object, angles: Floats) -> None:
        if armature.animation_data:
            rotations = np.ones((len(angles), len(_LIDS), 4))
            rotations[..., 1:] = (np.tan(angles / 2) @ self._hinges(armature.data)).reshape(-1, len(_LIDS), 3)
            add_bone_rotations(armature, _LIDS, normalise(rotations), self._frames)


def _lid_hinges(armature: bpy.types.Armature) -> Floats:
    """Return the axes of a lid's two angles, in each lid's own space: (2, 6)."""
    axes = np.array([armature.bones[name].matrix_local for name in _LIDS])[:, :2, :3].round(4)
    return (axes * np.array([(1, 1), (1, -1)])[..., None]).swapaxes(0, 1).reshape(2, 6)
