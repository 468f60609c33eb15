"""Takes inside a .blend. Each is a text block that holds a take file, as texts are never evaluated or rendered."""

from pathlib import Path

import bpy

from ...retakes.files.archive import Archive
from ...retakes.files.store import TakeStore
from .ownership import NewBlocks, baked_crowds

_TAKE = "vh_take"  # on a text: the file's bytes; on a crowd's collection: the text of its bake's take
_SCENE = "vh_scene"  # on a kept take
_CAPTION = "Virtual Humans keeps a take here. Deleting this text deletes the take.\n"


def _new_text(name: str, content: bytes) -> bpy.types.Text:
    text = bpy.data.texts.new(name)
    text.from_string(_CAPTION)
    text[_TAKE] = content
    return text


def keep_with_bake(content: bytes, crowd: bpy.types.Collection, made: NewBlocks) -> None:
    """Keep a take file's bytes with the crowd that is baked from it."""
    crowd[_TAKE] = made.add(_new_text("Baked take", content), "Baked take")
    crowd[_TAKE].use_fake_user = False


def baked_take(scene: bpy.types.Scene) -> Archive | None:
    """Return the take that the scene's crowd was baked from."""
    texts = [crowd.get(_TAKE) for crowd in baked_crowds(scene)]
    return next((Archive("The baked take", text[_TAKE]) for text in texts if text and _TAKE in text), None)


def replace_baked_take(scene: bpy.types.Scene, content: bytes) -> None:
    """Put another take file's bytes in place of `baked_take`."""
    for crowd in baked_crowds(scene):
        if not (text := crowd.get(_TAKE)):
            continue
        if text.users > 1:  # a full copy of a scene shares texts with the original
            text = crowd[_TAKE] = text.copy()
            text.use_fake_user = False
        text.pop(_TAKE, None)  # Blender garbles bytes that are written over others
        text[_TAKE] = content


def take_in(text: bpy.types.Text) -> Archive:
    """Return the take that a text holds."""
    return Archive(f"take '{text.name}'", text.get(_TAKE, b""))


def kept_takes(scene: bpy.types.Scene) -> list[bpy.types.Text]:
    """Return the texts that hold the scene's kept takes."""
    return [text for text in bpy.data.texts if is_kept_take(text, scene)]


def is_kept_take(text: bpy.types.Text, scene: bpy.types.Scene) -> bool:
    """Whether it is a take of this scene, of a scene that is gone, or one that this copy of a scene is using."""
    if _TAKE not in text or _SCENE not in text:
        return False
    return text[_SCENE] in (scene, None) or (hasattr(scene, "vh") and scene.vh.take == text)


def keep_take(scene: bpy.types.Scene, name: str, content: bytes) -> bpy.types.Text:
    """Keep a take file's bytes as a new text, whose name is the take's, and return that."""
    text = _new_text(name, content)
    text[_SCENE], text.use_fake_user = scene, True
    return text


def scene_take_store(scene: bpy.types.Scene) -> TakeStore:
    """Return a store of the scene's kept takes."""
    path = Path(bpy.data.filepath or "untitled.blend")
    return TakeStore(path, {text.name: text[_TAKE] for text in kept_takes(scene)})
