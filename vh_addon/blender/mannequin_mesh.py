"""The mannequin's figure as a skinned Blender mesh, and plain coloured materials."""

import bpy
import numpy as np

from ..body.mannequin import PARTS, Figure


def fill_mesh(mesh: bpy.types.Mesh, figure: Figure) -> None:
    mesh.from_pydata(figure.vertices.tolist(), [], figure.faces)
    for _ in PARTS:
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", figure.face_parts.astype(np.int32))
    mesh.shade_smooth()
    holder = bpy.data.objects.new("Weights", mesh)  # weights live on the mesh, but are written through an object
    for joint, weights in zip(figure.joints, figure.weights.T):
        group = holder.vertex_groups.new(name=joint)
        for vertex in np.flatnonzero(weights).tolist():
            group.add([vertex], weights[vertex], "REPLACE")
    bpy.data.objects.remove(holder)


def paint(material: bpy.types.Material, colour: tuple[float, float, float]) -> None:
    """The same matt colour in the viewport and in every renderer."""
    material.diffuse_color, material.roughness = (*colour, 1), 0.75
    if material.node_tree is None:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = material.roughness
