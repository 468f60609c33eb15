"""Playing actions on a puppet and writing down where its bones go."""

import math
import re
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..body.bvh import read_bvh
from ..body.rig import Recording
from ..body.rotations import continuous
from ..errors import InputError, suggest
from .copies import without_number
from .puppets import Puppet, ancestry, choose_armature, plain_turns
from .sources import find_name, open_source
from .spins import find_spins, remove_spins
from .stages import open_stage

SLOWEST_RATE, FASTEST_RATE = 30, 120
LONGEST_SECONDS = 600
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_MODES = {"rotation_quaternion": "QUATERNION", "rotation_euler": "XYZ", "rotation_axis_angle": "AXIS_ANGLE"}


def read_clip_file(path: Path, action: str | None, origin: str) -> Recording:
    """A BVH file keeps its own units; the others are in metres."""
    if path.suffix.lower() == ".bvh":
        try:
            return read_bvh(path)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from error
    with open_source(path, origin) as source:
        skinned = choose_armature(source, None, origin)
        rigs = [skinned, *(obj for obj in source.objects if obj.type == "ARMATURE" and obj != skinned)]
        rig = next((rig for rig in rigs if any(_rig_slot(a, rig, source.name(rig)) for a in source.actions)), skinned)
        with open_stage(source.units(rig)[0]) as stage:
            recorder = Recorder(Puppet(source, stage, rig, origin))
            if not recorder.names:
                raise InputError(f"{origin}: {path.name} has no animation on its armature. Export it with its action.")
            if action is None and len(recorder.names) > 1:
                listed = ", ".join(recorder.names)
                raise InputError(f"{origin}: {path.name} holds several actions. Name one of them: {listed}.")
            return recorder.record(action or recorder.names[0])


class Recorder:
    def __init__(self, puppet: Puppet) -> None:
        self._puppet = puppet
        source, rig = puppet.source, puppet.rig
        self._actions: dict[str, tuple[bpy.types.Action, bpy.types.ActionSlot]] = {}
        for action in source.actions:
            if slot := _rig_slot(action, rig, source.name(rig)):
                self._actions.setdefault(source.name(action), (action, slot))
        self.names = sorted(self._actions)
        self._modes = {bone.name: bone.rotation_mode for bone in puppet.double.pose.bones}
        # In glTF, a joint that a clip leaves alone keeps the pose that the file gives it, not the skin's bind pose.
        for bone in () if source.is_gltf else puppet.double.pose.bones:
            for channel, value in _AT_REST.items():
                setattr(bone, channel, value)

    def record(self, name: str) -> Recording:
        puppet, name = self._puppet, self._find(name)
        keyed = [curve.range() for curve in self._play(*self._actions[name])]
        first, last = min(span[0] for span in keyed), max(span[1] for span in keyed)
        fps = puppet.source.units(puppet.rig)[1]
        seconds = (last - first) / fps
        if seconds > LONGEST_SECONDS:
            raise InputError(
                f"{puppet.origin}: action '{name}' lasts {seconds:,.0f} s, past the limit of {LONGEST_SECONDS} s. "
                "Trim it, or look for a stray key."
            )
        steps = _steps(seconds, fps)
        every = puppet.double.pose.bones
        chosen = [every.find(bone) for bone in puppet.bones.names]
        pose, matrices = np.empty((len(every), 4, 4), np.float32), np.empty((steps + 1, len(chosen), 4, 4))
        for sample, frame in enumerate(np.linspace(first, last, steps + 1)):
            posed = puppet.double.evaluated_get(puppet.stage.go_to(float(frame)))
            posed.pose.bones.foreach_get("matrix", pose.ravel())
            matrices[sample] = puppet.stage.matrix(posed) @ pose[chosen].swapaxes(1, 2)
        rate = steps / seconds if seconds > 0 else SLOWEST_RATE
        return Recording(name, puppet.bones, rate, continuous(plain_turns(matrices)), matrices[..., :3, 3].copy())

    def _find(self, wanted: str) -> str:
        puppet = self._puppet
        rig = puppet.source.name(puppet.rig)
        matches = [name for name in self.names if name.casefold() == wanted.casefold()]
        matches = matches or [name for name in self.names if wanted.casefold() in _short_names(name, rig)]
        if wanted in matches or len(matches) == 1:
            return wanted if wanted in matches else matches[0]
        if matches:
            raise InputError(f"{puppet.origin}: '{wanted}' could be {' or '.join(matches)}. Give the whole name.")
        if found := find_name(wanted, self.names):
            return found
        remedy = suggest(wanted, self.names) if self.names else "It has none; give the clip's file."
        raise InputError(f"{puppet.origin}: '{rig}' in {puppet.source.label} has no action '{wanted}'. {remedy}")

    def _play(self, action: bpy.types.Action, slot: bpy.types.ActionSlot) -> list[bpy.types.FCurve]:
        """Give each double its share of the action, and return the curves that play."""
        puppet, curves = self._puppet, _curves(action, slot)
        paths = {curve.data_path for curve in curves}
        for bone in puppet.double.pose.bones:
            _match_mode(bone, self._modes[bone.name], paths)
        _match_mode(puppet.double, puppet.rig.rotation_mode, paths)
        played = action
        if spins := find_spins(curves):
            played = puppet.stage.copy(action)
            remove_spins(_curves(played, played.slots[slot.identifier]), spins)
        is_current = puppet.rig.animation_data and puppet.rig.animation_data.action == action
        for obj, double in puppet.stage.doubles.items():
            if obj.type == "ARMATURE":
                double.data.pose_position = "POSE"
            own = slot if obj == puppet.rig else _named_slot(action, obj, puppet.source.name(obj))
            animation = double.animation_data_create()
            animation.action = None
            if own and (own != slot or obj == puppet.rig):
                animation.action, animation.action_slot = played, played.slots[own.identifier]
                curves += _curves(action, own) if own != slot and double.type != "MESH" else []
            elif is_current and obj.animation_data and obj.animation_data.action and obj not in ancestry(puppet.rig):
                # An IK target, say, that was keyed along with the rig but in an action of its own.
                animation.action, animation.action_slot = obj.animation_data.action, obj.animation_data.action_slot
            double.update_tag()
        return curves


def _steps(seconds: float, fps: float) -> int:
    """Samples fall on the source's frames where they can."""
    rate = fps * math.ceil(SLOWEST_RATE / fps) / math.ceil(fps / FASTEST_RATE)
    steps = min(round(seconds * rate), math.floor(seconds * FASTEST_RATE + 1e-3))
    return max(steps, math.ceil(seconds * SLOWEST_RATE - 1e-3), 1)


def _short_names(name: str, rig: str) -> set[str]:
    """The name without what importers add: "Armature|Walk|Layer0" and "Walk_Armature.001" are both "walk"."""
    name, rig = name.casefold(), rig.casefold()
    plain = without_number(name)
    pieces = {*name.split("|"), *plain.split("|")} - {rig}
    return pieces | {name.removesuffix(f"_{rig}"), plain.removesuffix(f"_{without_number(rig)}")}


def _curves(action: bpy.types.Action | None, slot: bpy.types.ActionSlot | None) -> list[bpy.types.FCurve]:
    if action is None or slot is None:
        return []
    bags = [strip.channelbag(slot) for layer in action.layers for strip in layer.strips]
    return [curve for bag in bags if bag for curve in bag.fcurves if curve.keyframe_points or curve.sampled_points]


def _named_slot(action: bpy.types.Action, obj: bpy.types.Object, name: str) -> bpy.types.ActionSlot | None:
    """The slot that the object plays, or that was made for it."""
    playing = obj.animation_data
    if playing and playing.action == action and playing.action_slot:
        return playing.action_slot
    slots = {slot.name_display: slot for slot in action.slots if slot.target_id_type == "OBJECT"}
    return slots.get(obj.name) or slots.get(name)


def _rig_slot(action: bpy.types.Action, rig: bpy.types.Object, name: str) -> bpy.types.ActionSlot | None:
    """The slot that fits the rig best, if any does."""
    named, bones = _named_slot(action, rig, name), set(rig.data.bones.keys())
    scores = {}
    for slot in action.slots:
        paths = {curve.data_path for curve in _curves(action, slot)}
        keyed = {bpy.utils.unescape_identifier(match[1]) for match in map(_BONE_PATH.match, paths) if match}
        shared = len(keyed & bones)
        if (shared and 2 * shared >= len(keyed)) or (slot == named and paths and (shared or not keyed)):
            scores[slot] = (shared > 0, slot == named, shared)
    return max(scores, key=scores.__getitem__, default=None)


def _match_mode(owner: Any, own_mode: str, paths: set[str]) -> None:
    """Blender ignores rotation keys of another kind than the owner's mode, though the action was made with them."""
    prefix = f"{owner.path_from_id()}." if isinstance(owner, bpy.types.PoseBone) else ""
    keyed = [mode for channel, mode in _MODES.items() if prefix + channel in paths]
    kind = own_mode if own_mode in _MODES.values() else "XYZ"
    mode = keyed[0] if keyed and kind not in keyed else own_mode
    if owner.rotation_mode != mode:
        owner.rotation_mode = mode
