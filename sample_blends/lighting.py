"""The camera and daylight that all the demos' sets have."""

import math

import bpy
from mathutils import Euler, Vector

from vh_addon.blender.render.rendering import add_sky, add_sun

from .shapes import Point, Span


def add_camera_and_light(scene: bpy.types.Scene, eye: Point, subject: Point, sun: Span, lens: float = 35) -> None:
    """`sun` is its tilt from straight down, and its turn, in degrees."""
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.lens, camera.location = lens, eye
    camera.rotation_euler = (Vector(subject) - camera.location).to_track_quat("-Z", "Y").to_euler()
    add_sun(scene, "Sun", 3.0, (1, 0.88, 0.72), Euler((math.radians(sun[0]), 0, math.radians(sun[1]))))
    add_sky(scene, 0.75)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.cycles.samples = "CYCLES", 64
