"""Naming what a format of plain skins leaves out, or makes inexact."""

from collections.abc import Callable
from functools import cache

import bpy

from ...base.plurals import first_few
from ..utils.attachments import hair_systems
from ..utils.references import drivers_of
from ..utils.temp_scene import SIMULATIONS
from .choosing import Choice, last_skinning
from .surfaces import MOST_WEIGHTS

# These give the same skin whether it is bent before or after.
_HARMLESS = ("TRIANGULATE", "MASK", "EDGE_SPLIT", "WEIGHTED_NORMAL", "NORMAL_EDIT", "PARTICLE_SYSTEM", "COLLISION")
_LEAST_FRACTION = 0.01


def omissions(choice: Choice) -> list[str]:
    """Return one notice for each kind, however many agents have it."""
    notices = []
    if hairy := [obj for obj in (*choice.skins, *choice.rigid) if obj.type == "CURVES" or hair_systems(obj)]:
        notices.append(f"The hair of {_names(hairy)} is left out. Export to Alembic, or convert it to a mesh.")
    is_bendy, is_crowded = cache(_is_bendy), cache(_is_crowded)
    causes: dict[str, Callable[[bpy.types.Object], bool]] = {
        "modifiers that follow the pose": _is_bent_further,
        "Preserve Volume": lambda obj: any(each.use_deform_preserve_volume for each in last_skinning(obj)),
        "bendy bones": lambda obj: any(is_bendy(each.object.data) for each in last_skinning(obj)),
        f"over {MOST_WEIGHTS} bones on a point": lambda obj: any(
            is_crowded(obj.data, _bone_groups(obj, each.object)) for each in last_skinning(obj)
        ),
    }
    for cause, applies in causes.items():
        if found := list(filter(applies, choice.skins)):
            names = _names(found)
            notices.append(f"Plain weights stand for the {cause} of {names}. Export to Alembic for the exact shape.")
    return notices


def _names(objects: list[bpy.types.Object]) -> str:
    return first_few([f"'{obj.name}'" for obj in objects])


def _is_bent_further(obj: bpy.types.Object) -> bool:
    stack, skins = [each for each in obj.modifiers if each.show_render], last_skinning(obj)
    if not skins or any(curve.data_path.startswith("modifiers") for curve in drivers_of(obj)):
        return True
    is_simulated = any(each.type in SIMULATIONS and each.type not in _HARMLESS for each in stack)
    return is_simulated or any(each.type not in _HARMLESS for each in stack[stack.index(skins[0]) + 1 :])


def _is_bendy(armature: bpy.types.Armature) -> bool:
    return any(bone.use_deform and bone.bbone_segments > 1 for bone in armature.bones)


def _bone_groups(obj: bpy.types.Object, rig: bpy.types.Object) -> frozenset[int]:
    return frozenset(group.index for group in obj.vertex_groups if group.name in rig.data.bones)


def _is_crowded(mesh: bpy.types.Mesh, groups: frozenset[int]) -> bool:
    for vertex in mesh.vertices if len(groups) > MOST_WEIGHTS else ():
        if len(vertex.groups) > MOST_WEIGHTS:
            weights = sorted(each.weight for each in vertex.groups if each.group in groups)
            if sum(weights[:-MOST_WEIGHTS]) > _LEAST_FRACTION * sum(weights):
                return True
    return False
