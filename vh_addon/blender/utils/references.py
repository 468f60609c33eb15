"""The places where an object names other data, pointing them elsewhere, and copies that name each other."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import bpy

from .journal import Journal

Twins = dict[bpy.types.ID, bpy.types.ID]  # by original

_DEPTH = 3  # as from a modifier to its properties, their inputs, and one input
_NOT_SETTINGS = {"rna_type", "particle_system", "point_cache", "bakes", "node_warnings", "panels"}
# Setting the first resets the others.
_RESET_BY = {
    "parent": ("parent_type", "parent_bone", "matrix_parent_inverse"),
    **dict.fromkeys(("object", "subtarget"), ("matrix_inverse",)),  # of a hook
}


class Reference(NamedTuple):
    """One setting that names other data."""

    owner: Any
    name: str
    is_custom: bool = False  # as the inputs of a node modifier are before Blender 5.2

    @property
    def target(self) -> Any:
        return self.owner[self.name] if self.is_custom else getattr(self.owner, self.name)

    def point_at(self, target: bpy.types.ID | str) -> None:
        """Make it name the target, and keep the settings that Blender would reset."""
        if self.is_custom:
            self.owner[self.name] = target
            return
        kept = {name: getattr(self.owner, name) for name in _RESET_BY.get(self.name, ()) if hasattr(self.owner, name)}
        kept = {name: value if isinstance(value, str) else value.copy() for name, value in kept.items()}
        setattr(self.owner, self.name, target)
        for name, value in kept.items():
            setattr(self.owner, name, value)


def drivers_of(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    """Return its drivers' curves. A block that cannot be animated has none."""
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


def custom_inputs(modifier: bpy.types.Modifier) -> dict[str, Any]:
    """Return the inputs of a Geometry Nodes modifier, if they are custom properties, as before Blender 5.2."""
    return dict(modifier.items()) if modifier.type == "NODES" and not hasattr(modifier, "properties") else {}


def settings_within(struct: Any, depth: int = _DEPTH) -> Iterator[Any]:
    """Yield a modifier or a constraint, and the structures that hold more of its settings."""
    yield struct
    for each in struct.bl_rna.properties if depth else ():
        if each.type in ("POINTER", "COLLECTION") and each.identifier not in _NOT_SETTINGS:
            value = getattr(struct, each.identifier)
            for inner in value if each.type == "COLLECTION" else [value]:
                if inner is not None and not isinstance(inner, bpy.types.ID):
                    yield from settings_within(inner, depth - 1)


def references_in(struct: Any) -> list[Reference]:
    """Return the references that a modifier or a constraint makes."""
    found = [
        Reference(owner, each.identifier)
        for owner in settings_within(struct)
        for each in owner.bl_rna.properties
        if each.type == "POINTER" and not each.is_readonly
    ]
    if isinstance(struct, bpy.types.Modifier):
        found += [Reference(struct, name, True) for name in custom_inputs(struct)]
    return _to_blocks(found)


def driver_references(curve: bpy.types.FCurve) -> list[Reference]:
    """Return the references that a driver's variables make."""
    return _to_blocks(Reference(target, "id") for variable in curve.driver.variables for target in variable.targets)


def _to_blocks(found: Iterable[Reference]) -> list[Reference]:
    return [reference for reference in found if isinstance(reference.target, bpy.types.ID)]


def _references_in(block: bpy.types.ID) -> list[Reference]:
    found = [reference for curve in drivers_of(block) for reference in driver_references(curve)]
    if isinstance(block, bpy.types.Object):
        posed = [each for bone in (block.pose.bones if block.pose else ()) for each in bone.constraints]
        for each in (*block.modifiers, *block.constraints, *posed):
            found += references_in(each)
        found += [Reference(system, "reactor_target_object") for system in block.particle_systems]
        return _to_blocks([*found, Reference(block, "parent")])
    if isinstance(block, bpy.types.Camera):
        return found + _to_blocks([Reference(block.dof, "focus_object")])
    if isinstance(block, bpy.types.NodeTree):
        sockets = [socket for node in block.nodes for socket in node.inputs if socket.type == "OBJECT"]
        held = [reference for node in block.nodes for reference in _named(node, "node_tree", "object")]
        return found + _to_blocks([*held, *(Reference(socket, "default_value") for socket in sockets)])
    return found + _to_blocks(_named(block, "surface", "bevel_object", "taper_object"))


def _named(owner: Any, *names: str) -> list[Reference]:
    return [Reference(owner, name) for name in names if hasattr(owner, name)]


def _inner_blocks(block: bpy.types.ID) -> list[bpy.types.ID]:
    if isinstance(block, bpy.types.Object):
        inner = [block.data, *(each.node_group for each in block.modifiers if each.type == "NODES")]
    elif isinstance(block, bpy.types.NodeTree):
        inner = [node.node_tree for node in block.nodes if node.type == "GROUP"]
    else:
        inner = [getattr(block, name, None) for name in ("shape_keys", "node_tree")]
    return list(dict.fromkeys(filter(None, inner)))


def reachable(starts: Iterable[Any], onward: Callable[[Any], Iterable[Any]]) -> list[Any]:
    """Return the starts, and then all that `onward` leads to from them at any remove, nearest first."""
    found = list(starts)
    seen = set(found)
    for each in found:
        more = [other for other in dict.fromkeys(onward(each)) if other not in seen]
        seen.update(more)
        found += more
    return found


def blocks_of(block: bpy.types.ID) -> list[bpy.types.ID]:
    """Return the block and those within it: an object's data, its shape keys and its modifiers' node trees."""
    return reachable([block], _inner_blocks)


def references_of(block: bpy.types.ID) -> list[Reference]:
    """Return the references that a block, and the others of its `blocks_of`, make."""
    return [reference for each in blocks_of(block) for reference in _references_in(each)]


def holder_of(block: bpy.types.ID, among: Iterable[bpy.types.Object]) -> bpy.types.Object | None:
    """Return the object that this is, or whose data or shape keys it is."""
    if isinstance(block, bpy.types.Object):
        return block
    data = block.user if isinstance(block, bpy.types.Key) else block
    is_data = isinstance(data, bpy.types.Mesh | bpy.types.Armature | bpy.types.Lattice | bpy.types.Curve)
    return next((obj for obj in among if obj.data == data), None) if is_data else None


def dependencies_of(obj: bpy.types.Object, among: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the other objects that its place or its shape depend on. `among` are those whose data it may name."""
    holders = (holder_of(each.target, [obj]) or holder_of(each.target, among) for each in references_of(obj))
    return list(dict.fromkeys(holder for holder in holders if holder and holder != obj))


def tied_blocks(obj: bpy.types.Object) -> list[bpy.types.ID]:
    """Return its data and node trees that name an object or another's data, and so cannot serve two copies of it."""

    def is_tied(block: bpy.types.ID) -> bool:
        own = blocks_of(block)
        return any(each.target not in own and each.target.id_type != "SCENE" for each in references_of(block))

    return [block for block in blocks_of(obj)[1:] if not isinstance(block, bpy.types.Key) and is_tied(block)]


def copy_object(
    obj: bpy.types.Object, apart: Collection[bpy.types.ID], copy: Callable[[Any], Any], twins: Twins
) -> bpy.types.Object:
    """Return an object's copy, noted in `twins` with those of its blocks `apart`. After the last, `redirect` each."""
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
    """Make the object, its data and its node trees name the twin, wherever they name an original."""
    blocks = [obj]
    for block in blocks:
        for reference in _references_in(block):
            if twin := twins.get(reference.target):
                reference.point_at(twin)
        blocks += [inner for inner in _inner_blocks(block) if inner not in blocks]


def repoint(blocks: Iterable[bpy.types.ID], successors: Mapping[bpy.types.ID, bpy.types.ID], journal: Journal) -> None:
    """Make the blocks name successors in place of old data. `user_remap` would search the whole file for each."""
    for block in blocks:
        has_shot = block.id_type == "SCENE" and hasattr(block, "vh")
        for reference in _setting_references(block.vh) if has_shot else references_of(block):
            if (successor := successors.get(reference.target)) and reference.owner.id_data.is_editable:
                journal.on_failure(reference.point_at, reference.target)
                reference.point_at(successor)


def _setting_references(settings: Any) -> Iterator[Reference]:
    for each in settings.bl_rna.properties:
        if each.is_runtime and each.type in ("POINTER", "COLLECTION") and settings.is_property_set(each.identifier):
            held = getattr(settings, each.identifier)
            if isinstance(held, bpy.types.ID):
                yield Reference(settings, each.identifier)
            for inner in held if each.type == "COLLECTION" else [held]:
                if isinstance(inner, bpy.types.PropertyGroup):
                    yield from _setting_references(inner)


def uses_map() -> defaultdict[bpy.types.ID, list[bpy.types.ID]]:
    """Return what each block of the file uses: `user_map` the other way round."""
    uses = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(block)
    return uses
