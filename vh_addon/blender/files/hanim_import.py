"""Adding an X3D or VRML file's H-Anim humanoids to the scene: an armature each, with its meshes and actions."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import bpy
from mathutils import Matrix

from ...formats.hanim.humanoids import read_humanoids
from ...formats.scene_data import Material, Texture
from ..stored.actions import key_paths
from ..utils.materials import paint
from ..utils.units import frame_rate, metres_per_unit
from .hanim_objects import ObjectBuilder, pose_channels


def import_humanoids(path: Path) -> list[bpy.types.Object]:
    """Add the file's humanoids to the open scene, and return their armatures. A mistake in it adds nothing."""
    scene = bpy.context.scene
    humanoids = read_humanoids(path, frame_rate(scene))
    builder = ObjectBuilder(scene, cache(partial(_new_material, image_of=cache(_new_image))))
    rigs = [builder.add_figure(each.figure)[0] for each in humanoids]
    bpy.context.view_layer.update()  # Blender crashes if an action is taken off an armature that has no pose yet
    for rig, (figure, clips) in zip(rigs, humanoids):
        rig.matrix_basis = Matrix.Scale(1 / metres_per_unit(scene), 4) @ rig.matrix_basis
        for name, poses in clips.items():
            action = key_paths(rig, pose_channels(figure.skeleton, poses), range(len(poses)))
            action.name = name if len(humanoids) == 1 else f"{rig.name}|{name}"
            action.use_fake_user, rig.animation_data.action = True, None
            action.slots[0].name_display = rig.name
    return rigs


def _new_image(texture: Texture) -> bpy.types.Image | None:
    image = bpy.data.images.new(texture.name, 1, 1)
    if texture.data:
        image.pack(data=texture.data, data_len=len(texture.data))
    image.source = "FILE"
    return image if all(image.size) else None


def _new_material(source: Material, image_of: Callable[[Texture], bpy.types.Image | None]) -> bpy.types.Material:
    material, (red, green, blue) = bpy.data.materials.new(source.name), source.colour
    shader = paint(material, (red, green, blue))
    tree = material.node_tree
    shader.inputs["Alpha"].default_value = material.diffuse_color[3] = source.alpha
    if image := source.texture and image_of(source.texture):
        picture = tree.nodes.new("ShaderNodeTexImage")
        picture.image, picture.location = image, (-300, 300)
        tree.links.new(picture.outputs["Color"], shader.inputs["Base Color"])
    return material
