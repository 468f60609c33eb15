"""Has the Web3D Consortium's `x3d` package check every node and field of a file, then plays its humanoids.

That package has no player, so the formulas here are those of the X3D standard. Prints JSON, with Z up.
"""

import json
import shlex
import sys
from xml.etree import ElementTree

import numpy as np
from x3d import x3d

scene, count = ElementTree.parse(sys.argv[1]).find("Scene"), int(sys.argv[2])
named = {node.get("DEF"): node for node in scene.iter() if node.get("DEF")}
assert len(named) == sum("DEF" in node.attrib for node in scene.iter())


def numbers(node, field, default=""):
    return np.array(node.get(field, default).split(), float)


def typed(text, kind):
    if kind.endswith(("String", "Bool")):
        return {"SFString": text, "MFString": kind == "MFString" and shlex.split(text), "SFBool": text == "true"}[kind]
    values = [(int if "Int" in kind else float)(word) for word in text.split()]
    width = {"Vec2f": 2, "Vec3f": 3, "Color": 3, "Rotation": 4}.get(kind[2:])
    values = list(zip(*[iter(values)] * width, strict=True)) if width else values
    (value,) = [values] if kind.startswith("MF") else values
    return value


def checked(node):
    kind = getattr(x3d, node.tag)
    kinds = {name: field_type() for name, _, field_type, *_ in kind.FIELD_DECLARATIONS()}
    fields = {name: typed(text, kinds[name]) for name, text in node.items() if name != "containerField"}
    for child in node:
        made = checked(child)
        holder = child.get("containerField") or made.CONTAINERFIELD_DEFAULT()
        fields[holder] = [*fields.get(holder, []), made] if kinds[holder] == "MFNode" else made
    assert "USE" not in fields or named[fields["USE"]].tag == node.tag
    return kind(**fields)


x3d.Scene(children=[checked(node) for node in scene])
clocked = {route.get("toNode") for route in scene.iter("ROUTE") if named[route.get("fromNode")].tag == "TimeSensor"}
drivers = {
    (named[route.get("toNode")], route.get("toField").removeprefix("set_")): named[route.get("fromNode")]
    for route in scene.iter("ROUTE")
    if route.get("fromNode") in clocked
}


def value(node, field, frame, default=""):
    """Every frame has a key, so nothing is interpolated."""
    if (driver := drivers.get((node, field))) is None:
        return numbers(node, field, default)
    keys = numbers(driver, "key")
    return numbers(driver, "keyValue").reshape(len(keys), -1)[np.searchsorted(keys, frame / (count - 1) + 1e-5) - 1]


def matrix(node, frame):
    *axis, angle = value(node, "rotation", frame)
    cross, centre, result = np.cross(np.eye(3), axis), numbers(node, "center", "0 0 0"), np.eye(4)
    result[:3, :3] = (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross) * value(
        node, "scale", frame
    )
    result[:3, 3] = value(node, "translation", frame) + centre - result[:3, :3] @ centre
    return result


def joints(parent, above, frame):
    for joint in parent.findall("HAnimJoint[@DEF]"):
        yield joint, (own := above @ matrix(joint, frame))
        yield from joints(joint, own, frame)


Z_UP, agents = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]), {}
for body in scene.iter("HAnimHumanoid"):
    info = dict(line.split("=", 1) for line in shlex.split(body.get("info")))
    switch = next((each for each in scene.iter("Switch") if body in list(each)), None)
    agent = agents[info["vh_agent"]] = {"group": info["vh_group"], "joints": {}}
    agent["shown"] = [switch is None or bool(value(switch, "whichChoice", frame)[0] == 0) for frame in range(count)]
    for frame in range(count):
        posed = list(joints(body, Z_UP @ matrix(body, frame), frame))
        for joint, own in posed:
            agent["joints"].setdefault(joint.get("name"), []).append(
                (own @ [*numbers(joint, "center"), 1])[:3].tolist()
            )
    rest = numbers(body.find("Coordinate"), "point").reshape(-1, 3)
    for shape in body.iter("HAnimDisplacer"):
        moves = numbers(shape, "displacements").reshape(-1, 3) * value(shape, "weight", count - 1)
        rest[numbers(shape, "coordIndex").astype(int)] += moves
    skin = np.zeros_like(rest)
    for joint, own in posed:
        moved = numbers(joint, "skinCoordIndex").astype(int)
        skin[moved] += (rest[moved] @ own[:3, :3].T + own[:3, 3]) * numbers(joint, "skinCoordWeight")[:, None]
    agent["skin"] = skin.tolist()
points = [point for agent in agents.values() for point in agent["skin"]]
for piece in scene.iter("Transform"):
    corners, own = piece.find(".//Coordinate"), Z_UP @ matrix(piece, count - 1)
    rest = numbers(named[corners.get("DEF") or corners.get("USE")], "point").reshape(-1, 3)
    points += (rest @ own[:3, :3].T + own[:3, 3]).tolist()
print(json.dumps({"agents": agents, "points": points}))
