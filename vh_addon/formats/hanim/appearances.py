"""A Shape's appearance, as a material."""

from functools import cache

import numpy as np

from ...base.arrays import Floats
from ..scene_data import Material
from .loading import SceneGraph
from .nodes import X3dNode


class Appearances:
    def __init__(self, graph: SceneGraph) -> None:
        self._texture, self._material = cache(graph.texture), cache(self._new_material)

    def material(self, look: X3dNode | None, geometry: X3dNode, has_uvs: bool) -> Material:
        material = look and look.node("material")
        picture = look and (look.node("texture") or (material and material.node("baseTexture", "diffuseTexture")))
        return self._material(material, picture if has_uvs else None, geometry.node("color"))

    def _new_material(self, material: X3dNode | None, picture: X3dNode | None, painted: X3dNode | None) -> Material:
        """Colours that are painted on points or faces become their mean."""
        material = material or X3dNode("Material", "")
        field = {"PhysicalMaterial": "baseColor", "UnlitMaterial": "emissiveColor"}.get(material.kind, "diffuseColor")
        colour = material.vector(field, 0.8, 0.8, 0.8)
        if painted and len(colours := painted.rows("color", 4 if painted.kind == "ColorRGBA" else 3)):
            colour = colours[:, :3].mean(axis=0)
        colour = colour.clip(0, 1)
        linear = np.where(colour < 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4)
        alpha = 1 - min(max(material.number("transparency", 0), 0), 1)
        texture = self._texture(picture) if picture else None
        return Material(material.name or "Material", tuple(linear.tolist()), alpha, roughness=0.7, texture=texture)


def mapped(uvs: Floats, look: X3dNode | None) -> Floats:
    if not (look and (change := look.node("textureTransform"))):
        return uvs
    centre, angle = change.vector("center", 0, 0), change.number("rotation", 0)
    matrix = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return (uvs + change.vector("translation", 0, 0) + centre) @ matrix * change.vector("scale", 1, 1) - centre
