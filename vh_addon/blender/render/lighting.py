"""Daylight for a file that has no light of its own."""

import math

import bpy
from mathutils import Euler, Vector

SKY = (0.62, 0.75, 0.95)


def is_lit(scene: bpy.types.Scene) -> bool:
    nodes = scene.world.node_tree.nodes if scene.world and scene.world.node_tree else []
    has_sky = any(node.type in ("TEX_ENVIRONMENT", "TEX_SKY") for node in nodes)
    return has_sky or any(obj.type == "LIGHT" and not obj.hide_render for obj in scene.objects)


def add_daylight(scene: bpy.types.Scene) -> None:
    """Add a sun over the camera's shoulder, a sky, and a fill that casts no shadow and so reaches indoors."""
    back = scene.camera.matrix_world.to_3x3() @ Vector((0, 0, 1))
    yaw = math.atan2(back.x, -back.y)
    add_sun(scene, "Sun", 1.9, (1, 0.92, 0.8), Euler((math.radians(48), 0, yaw - math.radians(55))))
    add_sun(scene, "Fill", 1.3, (1, 1, 1), Euler((math.radians(55), 0, yaw + math.radians(15)))).use_shadow = False
    add_sky(scene, 0.5)


def add_sun(
    scene: bpy.types.Scene, name: str, strength: float, colour: tuple[float, float, float], euler: Euler
) -> bpy.types.Light:
    light = bpy.data.lights.new(name, "SUN")
    light.energy, light.color, light.angle = strength, colour, math.radians(4)
    holder = bpy.data.objects.new(name, light)
    holder.rotation_euler = euler
    scene.collection.objects.link(holder)
    return light


def add_sky(scene: bpy.types.Scene, strength: float) -> None:
    scene.world = world = bpy.data.worlds.new("Sky")
    world.color = SKY
    if world.node_tree is None:
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*SKY, 1)
    background.inputs["Strength"].default_value = strength
