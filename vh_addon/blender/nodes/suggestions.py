"""The names that the scene and its trees offer, for the pickers and the checker."""

from collections.abc import Iterator

import bpy

from ...base.names import fold
from ...behaviour.registry import entries
from ...shot.needs import BUILT_IN_ROLES
from ..scene.names import body_names, group_names, label_names, object_names
from ..scene.place_objects import scene_places
from ..stored.ownership import is_baked
from . import edits
from .wiring import levels, nodes_of, own_nodes

_TYPES_FOR = {"places": ("place", "places"), "target": ("place", "target"), "body": ("target",)}


def object_named(scene: bpy.types.Scene, name: str) -> bpy.types.Object | None:
    """Find an object or a place. As in a shot file, case does not count, and a group or a kind wins over an object."""
    if fold(name) in map(fold, body_names(scene)):
        return None
    places = (place for place in scene_places(scene) if fold(place.name) == fold(name))
    return scene.objects.get(name) or next(places, None)


def given_by_scene(scene: bpy.types.Scene, sort: str) -> Iterator[str]:
    """Yield the names that the set-up panels give, of the sort "variable" or "event"."""
    if sort == "event":
        yield from (contact.event for contact in scene.vh.contacts if contact.event)
        triggers = (thing for thing in scene.vh.things if thing.trigger and thing.object)
        yield from (thing.event or thing.object.name for thing in triggers)
    for group in scene.vh.groups:
        yield from (variable.name for variable in group.variables if sort == "variable")
        for role, calls in (("controller", group.controllers), ("strategy", group.strategies)):
            for call in calls:
                entry = entries(role).get(call.name)
                for key, kind in entry.parameters.items() if entry else ():
                    if getattr(kind, "gives", False) and getattr(kind, "sort", "") == sort:
                        yield getattr(call.arguments.get(key), "word", "") or str(kind.default)


def _shared(sort: str, scene: bpy.types.Scene) -> list[str]:
    trees = edits.behaviour_trees()
    values = (value for tree in trees for node in own_nodes(tree) for value in node.settings)
    used = (value.text for value in values if value.kind == sort and value.mode == "TEXT")
    declared = (variable.name for tree in trees for variable in tree.variables if sort == "variable")
    return sorted(filter(None, {*used, *declared, *given_by_scene(scene, sort)}))


def _parameters(kind: str, tree: bpy.types.NodeTree, context: bpy.types.Context) -> list[str]:
    around = [level for level in levels(edits.outermost_tree(context) or tree) if tree in levels(level)]
    types = (*_TYPES_FOR.get(kind, (kind, "text" if kind not in ("number", "switch", "place") else kind)), "any")
    return [each.name for level in around for each in level.parameters if each.type in types or kind == "any"]


def references(kind: str, tree: bpy.types.NodeTree, context: bpy.types.Context) -> list[tuple[str, str]]:
    """Return what may follow a `$`, each with a word for what it is."""
    variables = _shared("variable", context.scene) if kind in ("number", "any") else []
    return [(name, "Parameter") for name in _parameters(kind, tree, context)] + [(v, "Variable") for v in variables]


def names(kind: str, tree: bpy.types.NodeTree, context: bpy.types.Context) -> list[tuple[str, str]]:
    """Return the names to offer for a kind of value, each with a word for what it is."""
    scene, found = context.scene, dict[str, list[str]]()
    if kind in ("target", "body", "any"):
        groups = group_names(scene)
        found = {"Group": groups, "Kind": [name for name in body_names(scene) if name not in groups]}
    if kind in ("place", "places", "target", "any"):
        found["Place"] = [place.name for place in scene_places(scene)]
    if kind in ("target", "body", "owner"):
        found["Object"] = object_names(scene, places=False)
    match kind:
        case "owner":
            found |= {"Scene": ["scene"], "Material": [each.name for each in bpy.data.materials if not is_baked(each)]}
        case "label":
            found["Label"] = label_names(scene)
        case "marker":
            found["Marker"] = [marker.name for marker in scene.timeline_markers]
        case "clip":
            roles = {clip.role for character in scene.vh.characters for clip in character.clips}
            found["Clip"] = sorted(filter(None, {*roles, *BUILT_IN_ROLES}))
        case "variable" | "event":
            found[kind.title()] = _shared(kind, scene)
        case "state" | "situations":
            found[""] = [node.title for node in nodes_of(tree, kind.removesuffix("s"))]
    if kind not in ("note", "state", "situations"):
        found["Parameter"] = [f"${name}" for name in _parameters(kind, tree, context)]
    return [(name, sort) for sort, listed in found.items() for name in listed]
