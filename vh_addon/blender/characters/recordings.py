"""Playing actions on a source rig, and recording where its bones go."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Floats
from ...base.compression import kind_of, unpacked
from ...base.errors import InputError, suggest
from ...base.names import without_number
from ...base.plurals import first_few
from ...character.rig import Recording
from ...formats.captures.indexing import TEXT_READERS, FileAction
from ...maths.rotations import continuous
from ...shot.limits import CAPTURE_SUFFIXES
from ..utils.attachments import ancestry
from ..utils.rotation_flips import find_flips, remove_flips
from ..utils.temp_scene import open_temp_scene
from .action_rigs import armature_for_action, named_slot, rig_slot, slot_curves
from .bone_scale import AT_REST
from .rig_reader import SourceRig, choose_armature, plain_rotations
from .sources import Source, find_name, open_source
from .unpacking import plain_copy

SLOWEST_RATE, FASTEST_RATE = 30, 120
LONGEST_SECONDS = 600
_UNSEEN_SCALE = 0.15
_MODES = {"rotation_quaternion": "QUATERNION", "rotation_euler": "XYZ", "rotation_axis_angle": "AXIS_ANGLE"}


def read_clip_file(path: Path, action: str | None, origin: str) -> Recording:
    """Record a file's action, or its only one. A BVH file keeps its own units; the others are in metres."""
    if unpacked(path) != path and kind_of(path) not in CAPTURE_SUFFIXES:
        raise InputError(f"{origin}: {path.name} cannot be read while it is compressed. Unpack it.")
    if reader := TEXT_READERS.get(kind_of(path)):
        try:
            return reader(path)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from error
    with _open_clips(path, origin) as (recorder, names, _):
        if action is None and len(names) > 1:
            raise InputError(f"{origin}: {path.name} holds several actions. Name one of them: {', '.join(names)}.")
        return recorder.record(action or names[0])


def read_actions(path: Path) -> Iterator[FileAction]:
    """Record each of a file's actions. One that cannot be recorded does not stop the others."""
    with _open_clips(path, str(path)) as (recorder, names, rigs):
        for name in names:
            try:
                motion: Recording | InputError = recorder.record(name)
            except InputError as error:
                motion = error
            yield FileAction(name, _as_authored(name, rigs), motion)


@contextmanager
def _open_clips(path: Path, origin: str) -> Iterator[tuple["Recorder", list[str], list[str]]]:
    """Yield a recorder for a file's actions, their names, and those of its armatures."""
    with plain_copy(path) as plain, open_source(plain, origin) as source:
        skinned = choose_armature(source, None, origin)
        rigs = [skinned, *source.armatures]
        rig = next((rig for rig in rigs if any(rig_slot(a, rig, source.name(rig)) for a in source.actions)), skinned)
        with open_temp_scene(source.units(rig)[0]) as temp:
            recorder = Recorder(SourceRig(source, temp, rig, origin))
            names = sorted(_actions_for(source, source.armatures))
            if not names:
                raise InputError(f"{origin}: {path.name} has no animation on its armature. Export it with its action.")
            yield recorder, names, list(map(source.name, source.armatures))


class Recorder:
    def __init__(self, source_rig: SourceRig) -> None:
        self._source_rig = source_rig
        self._actions = _actions_for(source_rig.source, [source_rig.rig])
        self.names = sorted(self._actions)
        self._modes = {bone.name: bone.rotation_mode for bone in source_rig.double.pose.bones}
        # In glTF, a joint that a clip leaves alone keeps the pose that the file gives it, not the skin's bind pose.
        for bone in () if source_rig.source.is_gltf else source_rig.double.pose.bones:
            for channel, value in AT_REST.items():
                setattr(bone, channel, value)

    def record(self, name: str) -> Recording:
        """Record an action in world axes and metres, on the bones of the file's armature that it was made for."""
        source_rig, source = self._source_rig, self._source_rig.source
        actions = self._actions
        if name not in actions:
            actions = _actions_for(source, source.armatures) | actions
            name = name if name in actions else self._find(name, sorted(actions))
        maker = armature_for_action(source, actions[name], source_rig.rig, source_rig.origin)
        if maker == source_rig.rig:
            return self._record(name, actions[name])
        with open_temp_scene(source.units(maker)[0]) as temp:
            return Recorder(SourceRig(source, temp, maker, source_rig.origin))._record(name, actions[name])

    def _record(self, name: str, action: bpy.types.Action) -> Recording:
        source_rig = self._source_rig
        slot = rig_slot(action, source_rig.rig, source_rig.source.name(source_rig.rig))
        keyed = [curve.range() for curve in self._play(action, slot)]
        first, last = min(span[0] for span in keyed), max(span[1] for span in keyed)
        fps = source_rig.source.units(source_rig.rig)[1]
        seconds = (last - first) / fps
        if seconds > LONGEST_SECONDS:
            raise InputError(
                f"{source_rig.origin}: action '{name}' lasts {seconds:,.0f} s, past the limit of {LONGEST_SECONDS} s. "
                "Trim it, or look for a stray key."
            )
        steps = _steps(seconds, fps)
        every = source_rig.double.pose.bones
        chosen = [every.find(bone) for bone in source_rig.bones.names]
        pose, matrices = np.empty((len(every), 4, 4), np.float32), np.empty((steps + 1, len(chosen), 4, 4))
        for sample, frame in enumerate(np.linspace(first, last, steps + 1)):
            posed = source_rig.double.evaluated_get(source_rig.temp.go_to(float(frame)))
            posed.pose.bones.foreach_get("matrix", pose.ravel())
            matrices[sample] = source_rig.temp.matrix(posed) @ pose[chosen].swapaxes(1, 2)
        rate = steps / seconds if seconds > 0 else SLOWEST_RATE
        self._note_scaling(name, np.linalg.norm(matrices[..., :3, :3], axis=-2))
        rotations, heads = continuous(plain_rotations(matrices)), matrices[..., :3, 3].copy()
        skin = source_rig.skin() if source_rig.parts else None
        return Recording(name, source_rig.bones, rate, rotations, heads, in_blender=True, skin=skin)

    def _note_scaling(self, action: str, sizes: Floats) -> None:
        """`sizes` is (samples, bones, axes). A bake keys no scale, and a rig's limbs stretch a little unseen."""
        bones = self._source_rig.bones
        at_rest = bones.lengths / [self._source_rig.double.data.bones[name].length for name in bones.names]
        changed = (np.ptp(sizes, axis=0) > _UNSEEN_SCALE * sizes.max(axis=0)).any(axis=1)
        changed |= (np.abs(sizes[..., 1] - at_rest) > _UNSEEN_SCALE * at_rest).any(axis=0)
        tops = changed & ~np.append(changed, False)[bones.parents]
        if names := [f"'{bones.names[bone]}'" for bone in np.flatnonzero(tops)]:
            self._source_rig.notices.append(
                f"Action '{action}' scales {first_few(names)}, which the bake keeps at one size. "
                "Move or turn the bones instead, or key the scale on the baked agents who need it."
            )

    def _find(self, wanted: str, every_name: list[str]) -> str:
        """Find the action that is meant, among the rig's own first."""
        source, origin = self._source_rig.source, self._source_rig.origin
        rig = source.name(self._source_rig.rig)
        for names in (self.names, every_name):
            matches = [name for name in names if name.casefold() == wanted.casefold()]
            matches = matches or [name for name in names if wanted.casefold() in _short_names(name, rig)]
            if len(matches) > 1:
                raise InputError(f"{origin}: '{wanted}' could be {' or '.join(matches)}. Give the whole name.")
            if found := matches[0] if matches else find_name(wanted, names):
                return found
        remedy = suggest(wanted, every_name) if every_name else "It has none; give the clip's file."
        raise InputError(f"{origin}: '{rig}' in {source.label} has no action '{wanted}'. {remedy}")

    def _play(self, action: bpy.types.Action, slot: bpy.types.ActionSlot) -> list[bpy.types.FCurve]:
        """Give each double its slot of the action, and return the curves that play."""
        source_rig, rig = self._source_rig, self._source_rig.rig
        curves = slot_curves(action, slot)
        paths = {curve.data_path for curve in curves}
        for bone in source_rig.double.pose.bones:
            _match_mode(bone, self._modes[bone.name], paths)
        _match_mode(source_rig.double, rig.rotation_mode, paths)
        played = action
        if flips := find_flips(curves):
            played = source_rig.temp.copy(action)
            remove_flips(slot_curves(played, played.slots[slot.identifier]), flips)
        is_current = rig.animation_data and rig.animation_data.action == action
        for obj, double in source_rig.temp.doubles.items():
            if obj.type == "ARMATURE":
                double.data.pose_position = "POSE"
            own = slot if obj == rig else named_slot(action, obj, source_rig.source.name(obj))
            animation = double.animation_data_create()
            animation.action = None
            if own and (own != slot or obj == rig):
                animation.action, animation.action_slot = played, played.slots[own.identifier]
                curves += slot_curves(action, own) if own != slot and double.type != "MESH" else []
            elif is_current and obj.animation_data and obj.animation_data.action and obj not in ancestry(rig):
                # An IK target, say, that was keyed along with the rig but in an action of its own.
                animation.action, animation.action_slot = obj.animation_data.action, obj.animation_data.action_slot
            double.update_tag()
        return curves


def _actions_for(source: Source, rigs: list[bpy.types.Object]) -> dict[str, bpy.types.Action]:
    """Return those that fit any of the rigs, by name. The first of two with one name has it."""
    fitting = [action for action in source.actions if any(rig_slot(action, rig, source.name(rig)) for rig in rigs)]
    return {source.name(action): action for action in reversed(fitting)}


def _steps(seconds: float, fps: float) -> int:
    """Count the gaps between samples, which fall on the source's frames where they can."""
    rate = fps * math.ceil(SLOWEST_RATE / fps) / math.ceil(fps / FASTEST_RATE)
    steps = min(round(seconds * rate), math.floor(seconds * FASTEST_RATE + 1e-3))
    return max(steps, math.ceil(seconds * SLOWEST_RATE - 1e-3), 1)


def _short_names(name: str, rig: str) -> set[str]:
    """The name without what importers add: "Armature|Walk|Layer0" and "Walk_Armature.001" are both "walk"."""
    name, rig = name.casefold(), rig.casefold()
    plain = without_number(name)
    pieces = {*name.split("|"), *plain.split("|")} - {rig}
    return pieces | {name.removesuffix(f"_{rig}"), plain.removesuffix(f"_{without_number(rig)}")}


def _as_authored(name: str, rigs: list[str]) -> str:
    """The name without what importers add, as in "Armature|Walk|Layer0" and "Walk_Armature"."""
    name = next((piece for piece in name.split("|") if piece and piece not in rigs), name)
    return next((name.removesuffix(f"_{rig}") for rig in rigs if name.endswith(f"_{rig}")), name) or name


def _match_mode(owner: Any, own_mode: str, paths: set[str]) -> None:
    """Blender ignores rotation keys of another kind than the owner's mode, though the action was made with them."""
    prefix = f"{owner.path_from_id()}." if isinstance(owner, bpy.types.PoseBone) else ""
    keyed = [mode for channel, mode in _MODES.items() if prefix + channel in paths]
    kind = own_mode if own_mode in _MODES.values() else "XYZ"
    mode = keyed[0] if keyed and kind not in keyed else own_mode
    if owner.rotation_mode != mode:
        owner.rotation_mode = mode
