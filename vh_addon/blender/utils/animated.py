"""Finding actions and curves, and telling without playing the scene what in it may change over time."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import bpy
import numpy as np

from ...base.arrays import Floats
from .mesh_arrays import column
from .references import reachable

_CLOCKED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
}
_CLOCKED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_STEADY_MODIFIERS = {"BEVEL", "DECIMATE", "EDGE_SPLIT", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL"}
_SHAPELESS = (bpy.types.Scene, bpy.types.Material, bpy.types.World)

ActionHolder: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip


def action_holders(block: bpy.types.ID | None) -> list[ActionHolder]:
    """Return a block's animation data, if any, and then all its NLA strips, with those inside meta strips."""
    animation = getattr(block, "animation_data", None)
    outer = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)] if animation else []
    return reachable(outer, lambda holder: getattr(holder, "strips", ()))


def bags_of(holder: ActionHolder) -> list[bpy.types.ActionChannelbag]:
    """Return the channel bags of the action slot that animation data or an NLA strip plays."""
    layers = holder.action.layers if holder.action and holder.action_slot else ()
    return [bag for layer in layers for strip in layer.strips if (bag := strip.channelbag(holder.action_slot))]


def played_curves(holders: Iterable[ActionHolder]) -> list[bpy.types.FCurve]:
    """Return the curves of the action slots that the holders play."""
    return [curve for holder in holders for bag in bags_of(holder) for curve in bag.fcurves]


def all_curves(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    """Yield a block's drivers, and the curves of its action and NLA strips."""
    if holders := action_holders(block):
        yield from (*holders[0].drivers, *played_curves(holders))


def curves_in(action: bpy.types.Action) -> Iterator[bpy.types.FCurve]:
    """Yield the curves of all an action's slots."""
    for strip in (strip for layer in action.layers for strip in layer.strips):
        for bag in strip.channelbags:
            yield from bag.fcurves


def keys_in(curve: bpy.types.FCurve, point: str = "co") -> Floats:
    """Return a curve's keys, or the handle that `point` names, as a (keys, 2) float32 copy of frames and values."""
    return column(curve.keyframe_points, point, np.float32, 2)


def actions_of(block: bpy.types.ID) -> list[bpy.types.Action]:
    """Return the actions that a block plays, directly or in NLA strips."""
    return [holder.action for holder in action_holders(block) if holder.action]


def curves_of(block: bpy.types.ID, path: str) -> list[bpy.types.FCurve]:
    """Return those of `all_curves` that have this data path."""
    return [curve for curve in all_curves(block) if curve.data_path == path]


def find_animated(left_out: set[bpy.types.Object]) -> set[bpy.types.ID]:
    """Find all data that is animated or simulated, and all whose place or shape depends on such data."""
    data = bpy.data
    kinds = (data.objects, data.meshes, data.curves, data.shape_keys, data.armatures, data.lattices, data.metaballs)
    others = (data.node_groups, data.textures, data.cameras, data.lights, data.materials, data.worlds, data.scenes)
    clocked = [block for kind in (*kinds, *others) for block in kind if block not in left_out and _is_clocked(block)]
    users = data.user_map() if clocked else {}

    def dependants(block: bpy.types.ID) -> set[bpy.types.ID]:
        found = () if isinstance(block, _SHAPELESS) else users.get(block, ())
        return {user for user in found if not isinstance(user, _SHAPELESS)} - left_out

    return set(reachable(clocked, dependants))


def _is_clocked(block: bpy.types.ID) -> bool:
    for owner in (block, getattr(block, "node_tree", None)):
        animation = getattr(owner, "animation_data", None)
        if animation and (animation.action or animation.drivers or animation.nla_tracks):
            return True
    if isinstance(block, bpy.types.Object):
        return (
            bool(block.rigid_body and block.rigid_body.type == "ACTIVE")
            or any(modifier.type in _CLOCKED_MODIFIERS for modifier in block.modifiers)
            or any(system.settings.type != "HAIR" for system in block.particle_systems)
            or any(constraint.type == "TRANSFORM_CACHE" for constraint in block.constraints)
        )
    return isinstance(block, bpy.types.NodeTree) and any(node.bl_idname in _CLOCKED_NODES for node in block.nodes)


def may_deform(obj: bpy.types.Object, animated: set[bpy.types.ID]) -> bool:
    """Whether an object's meshes may change in its own space. `animated` is from `find_animated`."""
    return obj in animated and (
        obj.data in animated
        or obj.instance_collection in animated
        or obj.instance_type in ("VERTS", "FACES")
        or any(modifier.type not in _STEADY_MODIFIERS for modifier in obj.modifiers)
        or any(curve.data_path.startswith("modifiers") for curve in all_curves(obj))
    )
