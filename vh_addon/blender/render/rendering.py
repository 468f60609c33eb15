"""A quick picture or movie of a baked file. Settings are changed only in memory; the file is never saved."""

import ctypes
import math
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
from mathutils import Euler, Vector

from ...base.errors import InputError
from ...base.files import check_outputs, replacing
from ...base.progress import Progress
from ...base.scratch import scratch_folder
from ...base.terminal import say
from ...base.truncation_check import check_whole
from ..bake.speech import baked_subtitles
from ..files.importing import open_blend, open_files
from ..stored.ownership import INSTANCES
from ..utils.units import metres_per_unit
from .framing import add_camera
from .subtitling import mix_sound, subtitled_scene

_STAGE = "Rendering"
_SAMPLES = 6
_UNSET_COLOUR = (0.8, 0.8, 0.8)
_SKY = (0.62, 0.75, 0.95)

_Show = Callable[[Progress], None]


def render_file(
    blend: Path, output: Path, frame: int | None, width: int, engine: str, threads: int | None, show: _Show
) -> None:
    """Open a .blend and render one frame as a PNG, or all as an MP4, with subtitles. `width` is in pixels.

    With no `frame`, a PNG shows the middle one. `engine` is "cycles" or "workbench".
    """
    open_blend(blend)
    check_outputs([output], open_files())
    scene, suffix = bpy.context.scene, output.suffix.lower()
    movie = suffix == ".mp4"
    frames = _frames(scene, blend, frame, movie)
    if engine == "workbench" and not _has_opengl():
        say("Workbench needs libEGL, which is missing, so this uses Cycles, which is slower. Install libegl1.")
        engine = "cycles"
    show(Progress(_STAGE, 0))
    _set_view(scene, blend, frames, width, movie)
    scene.frame_set(frames[0])
    if not _is_lit(scene):
        _add_daylight(scene)
        scene.view_settings.view_transform = "Standard"
    (_use_cycles if engine == "cycles" else _use_workbench)(scene)
    _set_output(scene, movie, threads)
    # Blender reads `#` and braces in a path as patterns, so it is given a plain one.
    with scratch_folder() as folder, replacing(output) as scratch:
        scene.render.filepath = str(folder / f"render{suffix}")
        sound, cues = mix_sound(scene, folder / "voices.wav") if movie else None, baked_subtitles(scene)
        if movie and (sound or cues):
            scene.render.ffmpeg.constant_rate_factor = "PERC_LOSSLESS"  # it is encoded again
        _render(scene, blend, frames, movie, show)
        if sound or cues:
            source, scene = scene, subtitled_scene(scene, Path(scene.render.filepath), sound, cues, frames)
            source.frame_current = 1  # another scene is rendered on the open one's frame
            _set_output(scene, movie, threads)
            scene.render.use_sequencer, scene.render.filepath = True, str(folder / f"titled{suffix}")
            if sound:
                scene.render.ffmpeg.audio_codec = "AAC"
            _render(scene, blend, frames, movie, lambda _: None)
        shutil.copyfile(scene.render.filepath, scratch)
    show(Progress(_STAGE, 1))


def _frames(scene: bpy.types.Scene, blend: Path, frame: int | None, movie: bool) -> Sequence[int]:
    first, last = scene.frame_start, scene.frame_end
    if frame is None:
        return range(first, last + 1) if movie else [(first + last) // 2]
    if movie:
        raise InputError("--frame chooses one picture, but a movie holds every frame. Leave it out, or write a .png.")
    if not first <= frame <= last:
        raise InputError(f"{blend}: there is no frame {frame}. Choose one from {first} to {last}.")
    return [frame]


def _has_opengl() -> bool:
    """Whether the library loads, without which Blender aborts the whole process."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libEGL.so.1")
        except OSError:
            return False
    return True


def _set_view(scene: bpy.types.Scene, blend: Path, frames: Sequence[int], width: int, movie: bool) -> None:
    render = scene.render
    cameras = (obj for obj in scene.objects if obj.type == "CAMERA" and not obj.hide_render)
    scene.camera = scene.camera or next(cameras, None)
    aspect = render.resolution_x / render.resolution_y
    if not scene.camera:
        agents = [obj for obj in scene.objects if "vh_agent" in obj]
        if not agents and not any(INSTANCES in obj for obj in scene.objects):
            raise InputError(f"{blend}: this holds no baked crowd and no camera. Run `vh bake` first, or add a camera.")
        aspect, render.pixel_aspect_x, render.pixel_aspect_y = 16 / 9, 1, 1
        add_camera(scene, agents, frames, aspect)
    grain = 2 if movie else 1  # H.264 needs even sides
    render.resolution_x, render.resolution_y = width // grain * grain, round(width / aspect / grain) * grain
    render.resolution_percentage, render.use_border = 100, False


def _use_workbench(scene: bpy.types.Scene) -> None:
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.view_settings.view_transform, scene.view_settings.look = "Standard", "None"
    scene.view_settings.exposure = 1.0  # the studio light is dim
    display, shading = scene.display, scene.display.shading
    display.render_aa = "FXAA"
    shading.light, shading.color_type, shading.show_specular_highlight = "STUDIO", "TEXTURE", False
    shading.show_shadows, shading.shadow_intensity = True, 0.35
    shading.show_cavity, shading.cavity_type, shading.cavity_ridge_factor = True, "WORLD", 0.3
    display.matcap_ssao_distance = 0.2 / metres_per_unit(scene)
    suns = (obj for obj in scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render)
    if sun := next(suns, None):
        bpy.context.view_layer.update()
        x, y, z = sun.matrix_world.to_quaternion() @ Vector((0, 0, 1))
        display.light_direction = x, z, -y  # this one setting has Y up
    for material in bpy.data.materials:
        _show_base_colour(material)


def _show_base_colour(material: bpy.types.Material) -> None:
    """Copy the base colour to the viewport colour, which Workbench draws and most people leave grey."""
    if material.node_tree and (Vector(material.diffuse_color[:3]) - Vector(_UNSET_COLOUR)).length < 1e-4:
        for node in material.node_tree.nodes:
            if node.type == "BSDF_PRINCIPLED" and not node.inputs["Base Color"].is_linked:
                material.diffuse_color = node.inputs["Base Color"].default_value


def _use_cycles(scene: bpy.types.Scene) -> None:
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    cycles = scene.cycles
    cycles.device, cycles.samples, cycles.time_limit, cycles.use_adaptive_sampling = "CPU", _SAMPLES, 0, False
    cycles.max_bounces, cycles.diffuse_bounces = 4, 2
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.use_denoising, cycles.denoiser = True, "OPENIMAGEDENOISE"
    cycles.denoising_prefilter, cycles.denoising_quality = "FAST", "BALANCED"


def _set_output(scene: bpy.types.Scene, movie: bool, threads: int | None) -> None:
    render, image = scene.render, scene.render.image_settings
    render.threads_mode, render.threads = "FIXED" if threads else "AUTO", threads or 1
    # A compositor can write files of its own, and a sequencer would replace the picture.
    render.use_compositing = render.use_sequencer = render.use_multiview = render.use_file_extension = False
    render.use_stamp_filename = False
    scene.frame_step = 1
    if hasattr(image, "media_type"):  # Blender 5
        image.media_type = "VIDEO" if movie else "IMAGE"
    image.file_format = "FFMPEG" if movie else "PNG"
    if movie:
        render.ffmpeg.format, render.ffmpeg.codec, render.ffmpeg.audio_codec = "MPEG4", "H264", "NONE"
        render.ffmpeg.constant_rate_factor, render.ffmpeg.use_autosplit = "HIGH", False
    image.color_mode, image.color_depth = "RGB", "8"
    render.film_transparent = False


def _render(scene: bpy.types.Scene, blend: Path, frames: Sequence[int], movie: bool, show: _Show) -> None:
    def count(*_: object) -> None:
        show(Progress(_STAGE, (scene.frame_current - frames[0] + 1) / len(frames)))

    bpy.app.handlers.render_post.append(count)
    try:
        bpy.ops.render.render(animation=movie, write_still=not movie, scene=scene.name)
    except RuntimeError as error:
        raise OSError(f"cannot render {blend} ({str(error).strip()})") from error
    finally:
        bpy.app.handlers.render_post.remove(count)
    check_whole(Path(scene.render.filepath), ".mp4" if movie else ".png")


def _is_lit(scene: bpy.types.Scene) -> bool:
    nodes = scene.world.node_tree.nodes if scene.world and scene.world.node_tree else []
    has_sky = any(node.type in ("TEX_ENVIRONMENT", "TEX_SKY") for node in nodes)
    return has_sky or any(obj.type == "LIGHT" and not obj.hide_render for obj in scene.objects)


def _add_daylight(scene: bpy.types.Scene) -> None:
    """Add a sun over the camera's shoulder, a sky, and a fill that casts no shadow and so reaches indoors."""
    back = scene.camera.matrix_world.to_3x3() @ Vector((0, 0, 1))
    yaw = math.atan2(back.x, -back.y)
    add_sun(scene, "Sun", 1.9, (1, 0.92, 0.8), Euler((math.radians(48), 0, yaw - math.radians(55))))
    add_sun(scene, "Fill", 1.3, (1, 1, 1), Euler((math.radians(55), 0, yaw + math.radians(15)))).use_shadow = False
    add_sky(scene, 0.5)


def add_sun(
    scene: bpy.types.Scene, name: str, strength: float, colour: tuple[float, float, float], euler: Euler
) -> bpy.types.Light:
    """Add a sun with soft shadows to the scene, and return its light."""
    light = bpy.data.lights.new(name, "SUN")
    light.energy, light.color, light.angle = strength, colour, math.radians(4)
    holder = bpy.data.objects.new(name, light)
    holder.rotation_euler = euler
    scene.collection.objects.link(holder)
    return light


def add_sky(scene: bpy.types.Scene, strength: float) -> None:
    """Give the scene a new world of plain blue."""
    scene.world = world = bpy.data.worlds.new("Sky")
    world.color = _SKY
    if world.node_tree is None:
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*_SKY, 1)
    background.inputs["Strength"].default_value = strength
