"""What a material's nodes make of a surface, as the camera sees it."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import bpy
import numpy as np

from ....base.arrays import Floats
from ...utils.animated import all_curves

_NOTHING = 0.01  # a fraction of the light
_SHEER = 0.25  # what is nowhere this clear is a glowing pane
_HAZE = 0.6  # the densest that a patchy card of mist gets
_BRIGHT = 1.0  # emission that outshines the lit surface under it
_LIGHT, _FAINT_LIGHT = 0.5, 0.2  # the densest that a lit surface is taken for its glow: a bright one, and any
_GLOSSY = 0.2  # roughness
_CLOUDY = ("TEX_NOISE", "TEX_VORONOI", "TEX_GRADIENT", "TEX_WHITE_NOISE", "TEX_GABOR")
_WATER = (1.32, 1.35)  # indices of refraction. Ice is 1.31, but a round 1.3 is meant as water
_VOLUMES = ("PRINCIPLED_VOLUME", "VOLUME_ABSORPTION", "VOLUME_SCATTER", "VOLUME_COEFFICIENTS")

Groups = tuple[bpy.types.Node, ...]  # the group nodes that lead to a tree, outermost first
Fractions = dict[str, float]  # the most of the light that each kind of shader gets anywhere


class ShaderTraits(NamedTuple):
    is_volume: bool = False  # it has no surface
    is_invisible: bool = False
    is_haze: bool = False  # a light shaft, a flame or a card of mist
    only_glows: bool = False
    is_clear: bool = False  # one sees through some of it
    is_cut: bool = False  # a texture says where
    is_water: bool = False
    opacity: float = 1.0  # where it is densest. Glass counts as opaque
    is_wispy: bool = False  # noise or a soft picture fades it
    glows: bool = False
    refracts: bool = False
    is_glossy: bool = False
    is_bumpy: bool = False
    is_blue: bool = False


class _Value(NamedTuple):
    low: float = 0.0
    high: float = 1.0
    image: bpy.types.Image | None = None
    is_textured: bool = False
    is_cloudy: bool = False


def traits_of(material: bpy.types.Material | None, engine: str) -> ShaderTraits:
    tree = material.node_tree if material and getattr(material, "use_nodes", True) else None
    targets = ("CYCLES", "EEVEE") if engine == "CYCLES" else ("EEVEE", "CYCLES")
    output = next(filter(None, map(tree.get_output_node, targets)), None) if tree else None
    if output is None:
        return ShaderTraits(is_blue=bool(material and _is_blue(np.array(material.diffuse_color[:3]))))
    nodes = _Nodes()
    fractions = defaultdict(float, nodes.fractions(output.inputs["Surface"], ()))
    found = {kind for kind, fraction in fractions.items() if fraction > _NOTHING}
    if found <= {"clear", "volume"}:
        has_volume = "volume" in found or nodes.source(output.inputs["Volume"], ())[0].is_output
        return ShaderTraits(is_volume=has_volume, is_invisible=bool(found), is_clear=bool(found))
    is_cut = "clear" in found and any(mask.is_textured for mask in nodes.masks)
    images = [mask.image for mask in nodes.masks if mask.image]
    is_soft = "clear" in found and all(map(_is_soft, images))
    is_light = found - {"volume"} == {"clear", "glow"} and fractions["clear"] >= _SHEER and is_soft
    is_mist = is_cut and found <= {"clear", "glow", "matt"} and fractions["glow"] + fractions["matt"] <= _HAZE
    return ShaderTraits(
        is_haze=is_light or is_mist,
        only_glows=found == {"glow"},
        is_clear=fractions["clear"] + fractions["glass"] + fractions["water"] >= 0.1,
        is_cut=is_cut,
        is_water=fractions["water"] >= 0.3,
        opacity=min(1, max(1 - fractions["clear"], *(fractions[kind] for kind in found - {"clear", "volume"}))),
        is_wispy=is_cut and is_soft and bool(images or any(mask.is_cloudy for mask in nodes.masks)),
        glows="glow" in found,
        refracts=fractions["glass"] + fractions["water"] >= 0.3,
        is_glossy=any(roughness.high <= _GLOSSY for roughness in nodes.roughnesses),
        is_bumpy=nodes.is_bumpy or output.inputs["Displacement"].is_linked,
        is_blue=bool(nodes.colours) and _is_blue(np.mean(nodes.colours, axis=0)),
    )


def _is_blue(colour: Floats) -> bool:
    """Whether it is blue or teal."""
    red, green, blue = colour.tolist()
    return bool(blue > 1.3 * red + 0.01 and green >= 0.9 * red and blue >= 0.6 * green)


def _is_soft(image: bpy.types.Image) -> bool:
    """Whether it fades away, as smoke does. One that cuts out an unlit fence is opaque wherever it shows."""
    if not (len(image.pixels) and image.channels == 4):
        return False
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    alpha = pixels[3::4]
    return bool((alpha > 0.95).sum() < 0.3 * (alpha > 0.02).sum())


class _Nodes:
    def __init__(self) -> None:
        self.masks: list[_Value] = []  # all that mix something with transparency
        self.colours: list[Floats] = []  # of the surfaces, where no picture gives them
        self.roughnesses: list[_Value] = []
        self.is_bumpy = False
        self._feeds = cache(_feeds)
        self._fractions: dict[tuple[bpy.types.NodeSocket, Groups], Fractions] = {}
        self._values: dict[tuple[bpy.types.NodeSocket, Groups], _Value] = {}

    def source(self, socket: bpy.types.NodeSocket, groups: Groups) -> tuple[bpy.types.NodeSocket, Groups]:
        """Find the output that feeds an input, past reroutes, muted nodes and groups; or the input where links end."""
        while feed := self._feeds(socket.id_data).get(socket):
            node, through = feed.node, None
            if node.mute or node.type == "REROUTE":
                passed = [link.from_socket for link in node.internal_links if link.to_socket == feed]
                through = node.inputs[0] if node.type == "REROUTE" else next(iter(passed), None)
            elif node.type == "GROUP_INPUT" and groups:
                through, groups = _twin(feed, groups[-1].inputs), groups[:-1]
            elif inner := getattr(node, "node_tree", None):
                ends = [each for each in inner.nodes if each.type == "GROUP_OUTPUT" and each.is_active_output]
                through, groups = _twin(feed, ends[0].inputs) if ends else None, (*groups, node)
            else:
                return feed, groups
            if through is None:
                break
            socket = through
        return socket, groups

    def fractions(self, socket: bpy.types.NodeSocket, groups: Groups) -> Fractions:
        key = self.source(socket, groups)
        if key not in self._fractions:
            self._fractions[key] = {}  # in case the links go round in a circle
            if key[0].is_output:
                self._fractions[key] = self._shade(key[0].node, key[1])
        return self._fractions[key]

    def _shade(self, node: bpy.types.Node, groups: Groups) -> Fractions:
        if node.type == "ADD_SHADER":
            return self.fractions(node.inputs[0], groups) | self.fractions(node.inputs[1], groups)
        if node.type == "MIX_SHADER":
            first, second = (self.fractions(socket, groups) for socket in node.inputs[1:])
            return self._mix(self.value(node.inputs[0], groups), first, second)
        self._note_surface(node, groups)
        if node.type == "BSDF_PRINCIPLED":
            names = "Emission Strength", "Emission Color", "Transmission Weight", "Alpha", "Base Color"
            strength, colour, transmission, alpha, base = (self.value(node.inputs[name], groups) for name in names)
            glow = strength.high * colour.high
            body = self._mix(transmission, {"glow" if glow > _NOTHING else "matt": 1}, self._glass(node, groups))
            # A lit window, a screen or a frosted panel is a surface, though it glows.
            is_dense = base.high > _NOTHING and alpha.low > (_LIGHT if glow >= _BRIGHT else _FAINT_LIGHT) + 1e-4
            is_lit = glow > _NOTHING and (is_dense or alpha.low >= 1)
            return self._mix(alpha, {"clear": 1}, body | {"matt": 1} if is_lit else body)
        if node.type in ("BSDF_GLASS", "BSDF_REFRACTION"):
            return self._glass(node, groups)
        if node.type == "BSDF_TRANSPARENT":
            return {"clear": 1}
        if node.type in _VOLUMES:
            return {"volume": 1}
        if node.type in ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC"):
            return {"gloss": 1}
        is_shader = any(socket.type == "SHADER" for socket in node.outputs)
        return {"matt" if is_shader and node.type not in ("EMISSION", "BACKGROUND") else "glow": 1}

    def _note_surface(self, node: bpy.types.Node, groups: Groups) -> None:
        if node.type == "BSDF_TRANSPARENT" or not node.type.startswith("BSDF_"):
            return
        if colour := node.inputs.get("Base Color") or node.inputs.get("Color"):
            self.colours += self._colours(colour, groups)
        if node.type != "BSDF_DIFFUSE" and (roughness := node.inputs.get("Roughness")):
            self.roughnesses.append(self.value(roughness, groups))
        if normal := node.inputs.get("Normal"):
            self.is_bumpy |= self.source(normal, groups)[0].is_output

    def _colours(self, socket: bpy.types.NodeSocket, groups: Groups, depth: int = 3) -> list[Floats]:
        socket, groups = self.source(socket, groups)
        node = socket.node
        if not socket.is_output or node.type == "RGB":
            return [np.array(socket.default_value[:3])] if socket.type == "RGBA" else []
        if node.type == "VALTORGB":
            return [np.array(element.color[:3]) for element in node.color_ramp.elements]
        mixed = [each for each in node.inputs if each.enabled and each.type == "RGBA"] if depth else []
        return [colour for each in mixed for colour in self._colours(each, groups, depth - 1)]

    def _glass(self, node: bpy.types.Node, groups: Groups) -> Fractions:
        low, high, *_ = self.value(node.inputs["IOR"], groups)
        return {"water" if low == high and (_WATER[0] <= low <= _WATER[1] or abs(low - 1.3) < 1e-4) else "glass": 1}

    def _mix(self, factor: _Value, first: Fractions, second: Fractions) -> Fractions:
        low, high = np.clip(factor[:2], 0, 1).tolist()
        if low < high and ("clear" in first) != ("clear" in second):
            self.masks.append(factor)
        pairs = {kind: (first.get(kind, 0), second.get(kind, 0)) for kind in first | second}
        most = {kind: max((1 - at) * one + at * other for at in (low, high)) for kind, (one, other) in pairs.items()}
        return {kind: fraction for kind, fraction in most.items() if fraction}

    def value(self, socket: bpy.types.NodeSocket, groups: Groups) -> _Value:
        """Return the range of a number, or of a colour's brightness."""
        key = self.source(socket, groups)
        if key not in self._values:
            self._values[key] = _Value()
            self._values[key] = self._work_out(*key)
        return self._values[key]

    def _work_out(self, socket: bpy.types.NodeSocket, groups: Groups) -> _Value:
        node = socket.node
        if not socket.is_output or node.type in ("VALUE", "RGB"):
            paths = {curve.data_path for curve in all_curves(socket.id_data)}
            if not hasattr(socket, "default_value") or (paths and socket.path_from_id("default_value") in paths):
                return _Value()
            number = float(np.atleast_1d(socket.default_value)[:3].max())
            return _Value(number, number)
        if node.type == "LIGHT_PATH":
            number = float(socket.name == "Is Camera Ray")
            return _Value(number, number)
        if node.type.startswith("TEX_") or node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
            return _Value(image=getattr(node, "image", None), is_textured=True, is_cloudy=node.type in _CLOUDY)
        given = [self.value(each, groups) for each in node.inputs if each.enabled]
        low, high = _range(node, given)
        image = next((each.image for each in given if each.image), None)
        return _Value(low, high, image, any(each.is_textured for each in given), any(each.is_cloudy for each in given))


def _feeds(tree: bpy.types.NodeTree) -> dict[bpy.types.NodeSocket, bpy.types.NodeSocket]:
    return {link.to_socket: link.from_socket for link in tree.links if link.is_valid and not link.is_muted}


def _range(node: bpy.types.Node, given: list[_Value]) -> tuple[float, float]:
    ends: list[float] = [0, 1]
    if node.type == "MATH" and node.operation == "MULTIPLY":
        ends = [one * other for one in given[0][:2] for other in given[1][:2]]
    elif node.type == "MATH" and node.operation == "SUBTRACT":
        ends = [given[0].low - given[1].high, given[0].high - given[1].low]
    elif node.type == "VALTORGB" and not node.outputs["Alpha"].is_linked:
        ends = [max(element.color[:3]) for element in node.color_ramp.elements]
    elif node.type == "MAP_RANGE" and node.clamp:
        ends = [*given[3][:2], *given[4][:2]]
    return min(ends), max(ends)


def _twin(socket: bpy.types.NodeSocket, others: bpy.types.NodeInputs) -> bpy.types.NodeSocket | None:
    return next((other for other in others if other.identifier == socket.identifier), None)
