"""Plain coloured materials."""

import bpy


def paint(material: bpy.types.Material, colour: tuple[float, float, float]) -> bpy.types.Node:
    """Give a material one matt linear RGB colour in the viewport and every renderer, and return its shader node."""
    material.diffuse_color, material.roughness = (*colour, 1), 0.75
    if material.node_tree is None:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = material.roughness
    return shader
