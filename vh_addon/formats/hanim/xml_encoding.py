"""X3D's XML encoding (.x3d). No DTD is read, and no entity is expanded."""

from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from ...base.errors import InputError
from .geometry import GEOMETRY
from .nodes import Budget, Is, Proto, ProtoScope, Use, Value, X3dNode, check_depth, new_node

_HOLDERS = {
    **dict.fromkeys(GEOMETRY, "geometry"),
    **dict.fromkeys(("Material", "PhysicalMaterial", "UnlitMaterial", "TwoSidedMaterial"), "material"),
    **dict.fromkeys(("Coordinate", "CoordinateDouble"), "coord"),
    **dict.fromkeys(("Color", "ColorRGBA"), "color"),
    "Appearance": "appearance",
    "ImageTexture": "texture",
    "TextureTransform": "textureTransform",
    "TextureCoordinate": "texCoord",
    "Normal": "normal",
    "Displacer": "displacers",
    "Motion": "motions",
}


class _Element(NamedTuple):
    tag: str
    given: dict[str, str]
    where: str
    children: list["_Element"]

    def get(self, name: str) -> str:
        return self.given.get(name, "")

    def below(self, *tags: str) -> list["_Element"]:
        found = [self]
        for tag in tags:
            found = [child for element in found for child in element.children if child.tag == tag]
        return found


def read_markup(data: bytes, path: Path, budget: Budget) -> ProtoScope:
    top = _parse(data, path, budget)
    if not (scenes := top.below("X3D", "Scene")):
        raise InputError(f"{path}: this XML has no <Scene> inside <X3D>. Export it as X3D.")
    units = {unit.get("category"): unit.get("conversionFactor") for unit in top.below("X3D", "head", "unit")}
    scope = ProtoScope(units=units)
    scope.roots = _nodes(scenes[0], scope)
    return scope


def _parse(data: bytes, path: Path, budget: Budget) -> _Element:
    parser, opened = expat.ParserCreate(), [_Element("", {}, "", [])]

    def start(tag: str, given: dict[str, str]) -> None:
        element = _Element(tag.rpartition(":")[2], given, f"{path}:{parser.CurrentLineNumber}", [])
        budget.spend("nodes")
        check_depth(len(opened) // 2, element.where)  # a PROTO's instance takes two elements for each level
        opened[-1].children.append(element)
        opened.append(element)

    def entity(name: str, is_parameter: bool, *_: object) -> None:
        if not is_parameter:  # early X3D files have those, which only a DTD would use
            raise InputError(
                f"{path}:{parser.CurrentLineNumber}: this declares the entity '{name[:40]}', and entities are not "
                "expanded. Write its text where it is used."
            )

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _tag: opened.pop()
    parser.EntityDeclHandler = entity
    parser.specified_attributes = True
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: this is not sound XML ({error}). Correct it, or export the file again.") from error
    return opened[0]


def _nodes(parent: _Element, scope: ProtoScope) -> list[X3dNode | Use]:
    return [node for element in parent.children if (node := _statement(element, scope))]


def _statement(element: _Element, scope: ProtoScope) -> X3dNode | Use | None:
    if element.tag == "ROUTE":
        start, end = (scope.use(element.get(name), element.where) for name in ("fromNode", "toNode"))
        scope.routes.append((start, element.get("fromField"), end, element.get("toField")))
    elif element.tag in ("ProtoDeclare", "ExternProtoDeclare"):
        proto = Proto({}, ProtoScope(outer=scope))
        for field in element.below("ProtoInterface", "field"):
            proto.interface[field.get("name")] = _value(field, proto.body)
        for body in element.below("ProtoBody"):
            proto.body.roots += _nodes(body, proto.body)
        scope.protos[element.get("name")] = proto
    elif element.get("USE"):
        return scope.use(element.get("USE"), element.where)
    elif element.tag not in ("IS", "IMPORT", "EXPORT", "field", "fieldValue"):
        return _node(element, scope)
    return None


def _value(element: _Element, scope: ProtoScope) -> Value:
    return _nodes(element, scope) or element.get("value")


def _node(element: _Element, scope: ProtoScope) -> X3dNode:
    node = new_node(_kind(element), element.where, element.get("DEF"), scope)
    if element.tag != "ProtoInstance":
        node.fields |= element.given
    for child in element.children:
        if child.tag in ("field", "fieldValue"):
            node.fields[child.get("name")] = _value(child, scope)
        elif made := _statement(child, scope):
            holder = child.get("containerField") or _HOLDERS.get(_kind(child).removeprefix("HAnim"), "children")
            if not isinstance(held := node.fields.get(holder), list):
                held = node.fields[holder] = []
            held.append(made)
    for link in element.below("IS", "connect"):
        node.fields[link.get("nodeField")] = Is(link.get("protoField"))
    return node


def _kind(element: _Element) -> str:
    return element.get("name") if element.tag == "ProtoInstance" else element.tag
