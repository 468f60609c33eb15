"""The places where an object names other data, and copying objects so that the copies name each other."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import bpy

Twins = dict[bpy.types.ID, bpy.types.ID]  # by original

_DEPTH = 3  # as from a modifier to its properties, their inputs, and one input
_NOT_SETTINGS = {"rna_type", "particle_system", "point_cache", "bakes", "node_warnings", "panels"}
# Setting the first resets the others.
_RESET_BY = {
    "parent": ("parent_type", "parent_bone", "matrix_parent_inverse"),
    **dict.fromkeys(("object", "subtarget"), ("matrix_inverse",)),  # of a hook
}


class Reference(NamedTuple):
    owner: Any
    name: str
    is_custom: bool = False  # as the inputs of a node modifier are before Blender 5.2

    @property
    def target(self) -> Any:
        return self.owner[self.name] if self.is_custom else getattr(self.owner, self.name)

    def point_at(self, target: bpy.types.ID | str) -> None:
        if self.is_custom:
            self.owner[self.name] = target
            return
        kept = {name: getattr(self.owner, name) for name in _RESET_BY.get(self.name, ()) if hasattr(self.owner, name)}
        kept = {name: value if isinstance(value, str) else value.copy() for name, value in kept.items()}
        setattr(self.owner, self.name, target)
        for name, value in kept.items():
            setattr(self.owner, name, value)


def drivers_of(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


def custom_inputs(modifier: bpy.types.Modifier) -> dict[str, Any]:
    return dict(modifier.items()) if modifier.type == "NODES" and not hasattr(modifier, "properties") else {}


def settings_within(struct: Any, depth: int = _DEPTH) -> Iterator[Any]:
    """A modifier or a constraint, and the structures that hold more of its settings."""
    yield struct
    for each in struct.bl_rna.properties if depth else ():
        if each.type in ("POINTER", "COLLECTION") and each.identifier not in _NOT_SETTINGS:
            value = getattr(struct, each.identifier)
            for inner in value if each.type == "COLLECTION" else [value]:
                if inner is not None and not isinstance(inner, bpy.types.ID):
                    yield from settings_within(inner, depth - 1)


def links_in(struct: Any) -> list[Reference]:
    """Those of a modifier or a constraint."""
    links = [
        Reference(owner, each.identifier)
        for owner in settings_within(struct)
        for each in owner.bl_rna.properties
        if each.type == "POINTER" and not each.is_readonly
    ]
    if isinstance(struct, bpy.types.Modifier):
        links += [Reference(struct, name, True) for name in custom_inputs(struct)]
    return _made(links)


def driver_links(curve: bpy.types.FCurve) -> list[Reference]:
    return _made(Reference(target, "id") for variable in curve.driver.variables for target in variable.targets)


def _made(links: Iterable[Reference]) -> list[Reference]:
    return [link for link in links if isinstance(link.target, bpy.types.ID)]


def _block_links(block: bpy.types.ID) -> list[Reference]:
    links = [link for curve in drivers_of(block) for link in driver_links(curve)]
    if isinstance(block, bpy.types.Object):
        posed = [each for bone in (block.pose.bones if block.pose else ()) for each in bone.constraints]
        links += [link for each in (*block.modifiers, *block.constraints, *posed) for link in links_in(each)]
        links += [Reference(system, "reactor_target_object") for system in block.particle_systems]
        return _made([*links, Reference(block, "parent")])
    if isinstance(block, bpy.types.Camera):
        return links + _made([Reference(block.dof, "focus_object")])
    if isinstance(block, bpy.types.NodeTree):
        sockets = [socket for node in block.nodes for socket in node.inputs if socket.type == "OBJECT"]
        held = [
            Reference(node, name) for node in block.nodes for name in ("node_tree", "object") if hasattr(node, name)
        ]
        return links + _made([*held, *(Reference(socket, "default_value") for socket in sockets)])
    return links + _made(
        Reference(block, name) for name in ("surface", "bevel_object", "taper_object") if hasattr(block, name)
    )


def _inner_blocks(block: bpy.types.ID) -> list[bpy.types.ID]:
    if isinstance(block, bpy.types.Object):
        inner = [block.data, *(each.node_group for each in block.modifiers if each.type == "NODES")]
    elif isinstance(block, bpy.types.NodeTree):
        inner = [node.node_tree for node in block.nodes if node.type == "GROUP"]
    else:
        inner = [getattr(block, name, None) for name in ("shape_keys", "node_tree")]
    return list(dict.fromkeys(filter(None, inner)))


def blocks_of(block: bpy.types.ID) -> list[bpy.types.ID]:
    """An object, its data, its shape keys and its modifiers' node trees."""
    found = [block]
    for each in found:
        found += [inner for inner in _inner_blocks(each) if inner not in found]
    return found


def links_of(block: bpy.types.ID) -> list[Reference]:
    return [link for each in blocks_of(block) for link in _block_links(each)]


def holder_of(block: bpy.types.ID, among: Iterable[bpy.types.Object]) -> bpy.types.Object | None:
    """The object that this is, or whose data or shape keys it is."""
    if isinstance(block, bpy.types.Object):
        return block
    data = block.user if isinstance(block, bpy.types.Key) else block
    is_data = isinstance(data, bpy.types.Mesh | bpy.types.Armature | bpy.types.Lattice | bpy.types.Curve)
    return next((obj for obj in among if obj.data == data), None) if is_data else None


def needs_of(obj: bpy.types.Object, among: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The other objects that its place or its shape depend on. `among` are those whose data it may name."""
    holders = (holder_of(link.target, [obj]) or holder_of(link.target, among) for link in links_of(obj))
    return list(dict.fromkeys(holder for holder in holders if holder and holder != obj))


def tied_blocks(obj: bpy.types.Object) -> list[bpy.types.ID]:
    """Its data and node trees that name an object or another's data, and so cannot serve two copies of it."""

    def is_tied(block: bpy.types.ID) -> bool:
        own = blocks_of(block)
        return any(link.target not in own and link.target.id_type != "SCENE" for link in links_of(block))

    return [block for block in blocks_of(obj)[1:] if not isinstance(block, bpy.types.Key) and is_tied(block)]


def copy_object(
    obj: bpy.types.Object, apart: Collection[bpy.types.ID], copy: Callable[[Any], Any], twins: Twins
) -> bpy.types.Object:
    """With copies of its blocks that are `apart`. Once all are in `twins`, `redirect` each new object."""
    twin = twins[obj] = copy(obj)
    for block in apart:
        if block == obj.data or block not in twins:
            twins[block] = copy(block)
            if keys := getattr(block, "shape_keys", None):
                twins[keys] = twins[block].shape_keys
    if obj.data in apart:
        twin.data = twins[obj.data]
    return twin


def redirect(obj: bpy.types.Object, twins: Mapping[bpy.types.ID, bpy.types.ID]) -> None:
    """Wherever the object, its data or its node trees name one of these, they come to name its twin."""
    blocks = [obj]
    for block in blocks:
        for link in _block_links(block):
            if twin := twins.get(link.target):
                link.point_at(twin)
        blocks += [inner for inner in _inner_blocks(block) if inner not in blocks]
