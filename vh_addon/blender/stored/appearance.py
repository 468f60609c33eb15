"""What an object adds to the look of its mesh and materials: its colour, its custom properties, what rays see it."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from ..utils.references import blocks_of
from ..utils.temp_scene import temporary
from .data_settings import own_properties
from .ownership import NewBlocks

APPEARANCE = "vh_look"  # on a part that was given one, so that the next bake can tell whether its source has changed
_SETTINGS = (
    *("visible_", "hide_probe_", "is_holdout", "is_shadow_catcher", "pass_index", "color", "lightgroup"),
    *("shadow_terminator_", "display_type"),
)
_RENDERERS = ("cycles", "lineart")
_SURFACES = ("visible_", "is_holdout", "is_shadow_catcher", "pass_index", "lightgroup")


class Appearance(NamedTuple):
    settings: tuple[tuple[str, Any], ...] = ()  # by path, those that are not as on a new object
    properties: tuple[tuple[str, Any], ...] = ()  # those that a shader can read

    @property
    def is_seen(self) -> bool:
        return bool(dict(self.settings).get("visible_camera", True))

    @property
    def lost_on_instances(self) -> list[str]:
        """List the settings that instances cannot have, as all their parts are one object to a renderer."""
        return [path for path, _ in self.settings if path.startswith(_SURFACES)]


def appearance_of(obj: bpy.types.Object) -> Appearance:
    """Return an object's appearance. Its data's properties count as its own, as a shader seeks them there too."""
    settings = [(path, value) for path, usual in _usual().items() if (value := _value(attrgetter(path)(obj))) != usual]
    properties = {
        key: _value(value)
        for block in filter(None, (obj.original.data, obj))
        for key, value in own_properties(block).items()
        if isinstance(value, int | float) or hasattr(value, "typecode")  # a number, or an array of them
    }
    return Appearance(tuple(settings), tuple(sorted(properties.items())))


def give_appearance(obj: bpy.types.Object, appearance: Appearance) -> None:
    """Give a new object an appearance, and note it."""
    for path, value in appearance.settings:
        owner, _, name = path.rpartition(".")
        setattr(getattr(obj, owner) if owner else obj, name, value)
    for key, value in appearance.properties:
        obj[key] = value
    if any(appearance):
        obj[APPEARANCE] = repr(tuple(appearance))


def with_appearance(
    material: bpy.types.Material | None, appearance: Appearance, made: NewBlocks
) -> bpy.types.Material | None:
    """Return the material for an instance, which has no object: a copy that holds any values it would read from one."""
    if not (material and material.node_tree and _reads(material.node_tree, appearance)):
        return material
    copy = made.add(material.copy(), material.name)
    trees = [copy.node_tree]
    for tree in trees:
        for socket, value in list(_readings(tree, appearance)):
            constant = tree.nodes.new("ShaderNodeRGB" if isinstance(value, tuple) else "ShaderNodeValue")
            constant.location, constant.outputs[0].default_value = socket.node.location, value
            for target in [link.to_socket for link in socket.links]:
                tree.links.new(constant.outputs[0], target)
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree and _reads(node.node_tree, appearance):
                node.node_tree = made.add(node.node_tree.copy(), node.node_tree.name)
                trees.append(node.node_tree)
    return copy


def _reads(tree: bpy.types.NodeTree, appearance: Appearance) -> bool:
    return any(any(_readings(each, appearance)) for each in blocks_of(tree))


def _readings(tree: bpy.types.NodeTree, appearance: Appearance) -> Iterator[tuple[bpy.types.NodeSocket, Any]]:
    settings = dict(appearance.settings)
    known = settings | dict(appearance.properties)
    for node in tree.nodes:
        values = {}
        if node.type == "OBJECT_INFO":
            color = settings.get("color")
            values = {"Color": color, "Alpha": color and color[3], "Object Index": settings.get("pass_index")}
        elif node.type == "ATTRIBUTE" and node.attribute_type in ("OBJECT", "INSTANCER"):
            value = known.get(node.attribute_name.removeprefix('["').removesuffix('"]'))
            if value is not None:
                given = value[:4] if isinstance(value, tuple) else (value,) * 3
                color = (*given, *(0, 0, 0, 1)[len(given) :])
                values = {"Color": color, "Vector": color, "Fac": sum(color[:3]) / 3, "Alpha": color[3]}
        for socket in node.outputs:
            if socket.is_linked and values.get(socket.identifier) is not None:
                yield socket, values[socket.identifier]


@cache
def _usual() -> dict[str, Any]:
    """Return a new object's settings, by path."""
    with temporary(bpy.data.meshes.new("Usual")) as mesh, temporary(bpy.data.objects.new("Usual", mesh)) as obj:
        paths = [name for name in _editable(obj) if name.startswith(_SETTINGS)]
        for owner in (owner for owner in _RENDERERS if hasattr(obj, owner)):
            paths += [f"{owner}.{name}" for name in _editable(getattr(obj, owner))]
        return {path: _value(attrgetter(path)(obj)) for path in paths}


def _editable(struct: Any) -> list[str]:
    settings = [each for each in struct.bl_rna.properties if each.type not in ("POINTER", "COLLECTION")]
    return [each.identifier for each in settings if not each.is_readonly]


def _value(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else tuple(value)
