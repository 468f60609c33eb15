"""Laying subtitles and voices over a render, in a scene of its own so that the user's sequencer plays no part."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import bpy

from ...speech.subtitles import Cue

_ROW, _MOST_AT_ONCE = 48, 3  # characters, and speakers


def mix_sound(scene: bpy.types.Scene, path: Path) -> Path | None:
    """Write what the camera hears, and return the path, if anything speaks."""
    if not any(obj.type == "SPEAKER" and obj.data.sound for obj in scene.objects):
        return None
    scene.render.ffmpeg.audio_channels, scene.render.ffmpeg.audio_mixrate = "STEREO", 48000
    bpy.ops.sound.bake_animation()
    bpy.ops.sound.mixdown(filepath=str(path), container="WAV", codec="PCM", format="S16", accuracy=256)
    return path


def subtitled_scene(
    source: bpy.types.Scene, picture: Path, sound: Path | None, cues: Sequence[Cue], frames: Sequence[int]
) -> bpy.types.Scene:
    """Make a scene that shows the picture or movie with its subtitles. Its frames count from 1."""
    scene = bpy.data.scenes.new("Subtitles")
    for name in ("resolution_x", "resolution_y", "resolution_percentage", "fps", "fps_base"):
        setattr(scene.render, name, getattr(source.render, name))
    scene.frame_start, scene.frame_end = 1, len(frames)
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    strips = scene.sequence_editor_create().strips
    (strips.new_image if picture.suffix == ".png" else strips.new_movie)("Picture", str(picture), 1, 1)
    if sound:
        strips.new_sound("Voices", str(sound), 2, 1)
    # Blender 5 asks for a length where 4.5 asks for an end.
    by_length = "length" in strips.bl_rna.functions["new_effect"].parameters
    for first, count, text in _screens(cues, frames):
        span = {"length": count} if by_length else {"frame_end": first + count}
        strip = strips.new_effect("Subtitle", "TEXT", 3, first, **span)
        strip.text, strip.font_size = text, min(scene.render.resolution_y / 22, scene.render.resolution_x / 39)
        strip.location, strip.anchor_y, strip.blend_type = (0.5, 0.05), "BOTTOM", "ALPHA_OVER"
        strip.use_box, strip.box_color = True, (0, 0, 0, 0.6)
    return scene


def _screens(cues: Sequence[Cue], frames: Sequence[int]) -> Iterator[tuple[int, int, str]]:
    """Yield the first frame, length and text of each stretch. People who speak at once are stacked."""
    shown: dict[int, list[str]] = {frame: [] for frame in frames}
    for start, end, text in cues:
        for frame in range(max(math.ceil(start - 0.05), frames[0]), min(math.ceil(end - 0.05), frames[-1] + 1)):
            shown[frame].append(text)
    first = 1
    for texts, run in groupby(list(dict.fromkeys(texts))[:_MOST_AT_ONCE] for texts in shown.values()):
        count, dash = len(list(run)), "– " * (len(texts) > 1)
        if texts:
            yield first, count, "\n".join(textwrap.fill(dash + text, _ROW) for text in texts)
        first += count
