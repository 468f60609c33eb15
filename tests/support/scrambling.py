"""A glTF character with every bone renamed and rolled at random, whose skin rests and moves just as before."""

import base64
import json
import struct

import numpy as np

from vh_addon.maths.rotations import IDENTITY, Y, compose, from_axis_angle, inverse, rotate, to_matrices

WIDTHS = {"VEC3": 3, "VEC4": 4, "MAT4": 16}
FLOAT = 5126


class Gltf:
    def __init__(self, path):
        raw = path.read_bytes()
        if raw[:4] == b"glTF":
            (size,) = struct.unpack("<I", raw[12:16])
            self.tree, self.bytes = json.loads(raw[20 : 20 + size]), bytearray(raw[28 + size :])
        else:
            self.tree = json.loads(raw)
            self.bytes = bytearray((path.parent / self.tree["buffers"][0]["uri"]).read_bytes())

    def read(self, number):
        accessor = self.tree["accessors"][number]
        view, width = self.tree["bufferViews"][accessor["bufferView"]], WIDTHS[accessor["type"]]
        assert accessor["componentType"] == FLOAT and view["buffer"] == 0
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride") or 4 * width, 4)
        return np.ndarray((accessor["count"], width), "<f4", self.bytes, start, strides).astype(float)

    def add(self, rows):
        """Returns the number of the new accessor. The old ones may be shared, so none is changed."""
        views, accessors = self.tree["bufferViews"], self.tree["accessors"]
        self.bytes += bytes(-len(self.bytes) % 4)
        views.append({"buffer": 0, "byteOffset": len(self.bytes), "byteLength": 4 * rows.size})
        self.bytes += rows.astype("<f4").tobytes()
        kind = next(kind for kind, width in WIDTHS.items() if width == rows.shape[1])
        accessors.append({"bufferView": len(views) - 1, "componentType": FLOAT, "count": len(rows), "type": kind})
        return len(accessors) - 1

    def save(self, path):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.bytes).decode()
        self.tree["buffers"] = [{"byteLength": len(self.bytes), "uri": uri}]
        path.write_text(json.dumps(self.tree))
        return path


def transposed(turn):
    """As glTF stores a matrix."""
    matrix = np.eye(4)
    matrix[:3, :3] = to_matrices(turn).T
    return matrix


def scramble(source, path, seed=0):
    """Write the .gltf `path`, and return it."""
    gltf, random = Gltf(source), np.random.default_rng(seed)
    nodes, skins = gltf.tree["nodes"], gltf.tree["skins"]
    parents = {child: number for number, node in enumerate(nodes) for child in node.get("children", ())}
    rolls = {}
    for joint in sorted({joint for skin in skins for joint in skin["joints"]}):
        rolls[joint] = from_axis_angle(Y, random.uniform(-np.pi, np.pi))
        nodes[joint]["name"] = "".join(random.choice(list("bcdfghjkmnpqstvwxz"), 10))

    def rolled(node, channel, values):
        undo, own = inverse(rolls.get(parents.get(node), IDENTITY)), rolls.get(node, IDENTITY)
        if channel == "matrix":
            return (transposed(own) @ values.reshape(4, 4) @ transposed(undo)).ravel()
        if channel == "translation":
            return rotate(undo, values)
        return np.roll(compose(undo, np.roll(values, 1, axis=-1), own), -1, axis=-1)

    for number, node in enumerate(nodes):
        rest = {"matrix": None} if "matrix" in node else {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1)}
        for channel, default in rest.items():
            node[channel] = rolled(number, channel, np.array(node.get(channel, default), float)).tolist()
    for skin in skins:
        binds = gltf.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        binds = binds @ np.array([transposed(inverse(rolls[joint])) for joint in skin["joints"]])
        skin["inverseBindMatrices"] = gltf.add(binds.reshape(-1, 16))
    for animation in gltf.tree.get("animations", ()):
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            if target["path"] in ("translation", "rotation"):
                output = gltf.add(rolled(target["node"], target["path"], gltf.read(sampler["output"])))
                channel["sampler"] = len(animation["samplers"])
                animation["samplers"].append(sampler | {"output": output})
    return gltf.save(path)
