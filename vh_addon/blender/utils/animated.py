"""Telling, without playing the scene, what in it may change over time."""

from collections.abc import Iterator

import bpy

_CLOCKED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
}
_CLOCKED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_STEADY_MODIFIERS = {"BEVEL", "DECIMATE", "EDGE_SPLIT", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL"}
_SHAPELESS = (bpy.types.Scene, bpy.types.Material, bpy.types.World)


def all_curves(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    """Its drivers, and the curves of its action and NLA strips."""
    if animation := block.animation_data:
        yield from animation.drivers
        for player in (animation, *(strip for track in animation.nla_tracks for strip in track.strips)):
            if player.action and player.action_slot:
                for strip in (strip for layer in player.action.layers for strip in layer.strips):
                    if bag := strip.channelbag(player.action_slot):
                        yield from bag.fcurves


def actions_of(block: bpy.types.ID) -> list[bpy.types.Action]:
    animation = block.animation_data
    players = (animation, *(strip for track in animation.nla_tracks for strip in track.strips)) if animation else ()
    return [player.action for player in players if player.action]


def curves_of(block: bpy.types.ID, path: str) -> list[bpy.types.FCurve]:
    return [curve for curve in all_curves(block) if curve.data_path == path]


def find_restless(left_out: set[bpy.types.Object]) -> set[bpy.types.ID]:
    """All data that is animated or simulated, and all whose place or shape depends on such data."""
    data = bpy.data
    kinds = (data.objects, data.meshes, data.curves, data.shape_keys, data.armatures, data.lattices, data.metaballs)
    others = (data.node_groups, data.textures, data.cameras, data.lights, data.materials, data.worlds, data.scenes)
    waiting = [block for kind in (*kinds, *others) for block in kind if block not in left_out and _is_clocked(block)]
    restless, users = set(waiting), data.user_map() if waiting else {}
    while waiting:
        block = waiting.pop()
        if not isinstance(block, _SHAPELESS):
            found = {user for user in users.get(block, ()) if not isinstance(user, _SHAPELESS)} - restless - left_out
            restless |= found
            waiting += found
    return restless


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


def may_deform(obj: bpy.types.Object, restless: set[bpy.types.ID]) -> bool:
    """Whether its meshes may change in its own space."""
    return obj in restless and (
        obj.data in restless
        or obj.instance_collection in restless
        or obj.instance_type in ("VERTS", "FACES")
        or any(modifier.type not in _STEADY_MODIFIERS for modifier in obj.modifiers)
        or any(curve.data_path.startswith("modifiers") for curve in all_curves(obj))
    )
