"""What an object adds to the look of its mesh and materials: its colour, its custom properties, what rays see it."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from ..utils.references import blocks_of
from .ownership import Made

LOOK = "vh_look"  # on a part that was given one, so that the next bake can tell whether its source has changed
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
        """All the parts of instances are one object to a renderer."""
        return [path for path, _ in self.settings if path.startswith(_SURFACES)]


def look_of(obj: bpy.types.Object) -> Appearance:
    """A shader looks for a property on the object and then on its data, so both come to be the object's."""
    settings = [(path, _value(attrgetter(path)(obj))) for path in _usual()]
    properties = {
        key: _value(value)
        for block in filter(None, (obj.original.data, obj))
        for key, value in block.items()
        if _is_numeric(value) and not key.startswith("vh_") and key not in block.bl_rna.properties
    }
    return Appearance(
        tuple(each for each in settings if each[1] != _usual()[each[0]]), tuple(sorted(properties.items()))
    )


def give_look(obj: bpy.types.Object, look: Appearance) -> None:
    for path, value in look.settings:
        owner, _, name = path.rpartition(".")
        setattr(getattr(obj, owner) if owner else obj, name, value)
    for key, value in look.properties:
        obj[key] = value
    if any(look):
        obj[LOOK] = repr(tuple(look))


def with_look(material: bpy.types.Material | None, look: Appearance, made: Made) -> bpy.types.Material | None:
    """For an instance, which has no object of its own: a copy that holds the values which it would read from one."""
    if not (material and material.node_tree and _reads(material.node_tree, look)):
        return material
    copy = made.add(material.copy(), material.name)
    trees = [copy.node_tree]
    for tree in trees:
        for socket, value in list(_readings(tree, look)):
            constant = tree.nodes.new("ShaderNodeRGB" if isinstance(value, tuple) else "ShaderNodeValue")
            constant.location, constant.outputs[0].default_value = socket.node.location, value
            for target in [link.to_socket for link in socket.links]:
                tree.links.new(constant.outputs[0], target)
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree and _reads(node.node_tree, look):
                node.node_tree = made.add(node.node_tree.copy(), node.node_tree.name)
                trees.append(node.node_tree)
    return copy


def _reads(tree: bpy.types.NodeTree, look: Appearance) -> bool:
    return any(any(_readings(each, look)) for each in blocks_of(tree))


def _readings(tree: bpy.types.NodeTree, look: Appearance) -> Iterator[tuple[bpy.types.NodeSocket, Any]]:
    settings = dict(look.settings)
    known = settings | dict(look.properties)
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
    """By path, on a new object."""
    obj = bpy.data.objects.new("Usual", mesh := bpy.data.meshes.new("Usual"))
    paths = [name for name in _editable(obj) if name.startswith(_SETTINGS)]
    paths += [
        f"{owner}.{name}" for owner in _RENDERERS if hasattr(obj, owner) for name in _editable(getattr(obj, owner))
    ]
    usual = {path: _value(attrgetter(path)(obj)) for path in paths}
    bpy.data.objects.remove(obj)
    bpy.data.meshes.remove(mesh)
    return usual


def _editable(struct: Any) -> list[str]:
    settings = [each for each in struct.bl_rna.properties if each.type not in ("POINTER", "COLLECTION")]
    return [each.identifier for each in settings if not each.is_readonly]


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float) or hasattr(value, "typecode")


def _value(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else tuple(value)
