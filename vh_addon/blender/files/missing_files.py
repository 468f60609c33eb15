"""The linked libraries and textures that the open file needs and cannot find."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import bpy

from .importing import all_blocks

_MOST_NAMED = 3
_REMEDY = "Put it back, or use File > External Data > Find Missing Files."
_SHAPING = ("OBJECT", "COLLECTION", "MESH", "CURVE", "NODETREE")


def missing_libraries() -> list[str]:
    """Return a warning for each library that is missing, or lacks what is linked from it."""
    if not bpy.data.libraries:
        return []
    lost = defaultdict(list)
    for block in all_blocks():
        if block.is_missing and block.library:
            lost[block.library].append(block)
    return [_library_warning(library, blocks) for library, blocks in lost.items()]


def _library_warning(library: bpy.types.Library, blocks: list[bpy.types.ID]) -> str:
    shaping = [block for block in blocks if block.id_type in _SHAPING]
    effect = ", so people neither walk on that nor avoid it" if shaping else ""
    names = _listed(block.name for block in shaping or blocks)
    if _exists(library.filepath):
        return f"The library '{library.filepath}' no longer holds {names}{effect}. Link it again."
    return f"The library '{library.filepath}' is missing, with {names}{effect}. {_REMEDY}"


def missing_textures(images: Iterable[bpy.types.Image]) -> list[str]:
    """Return at most one warning for all the images whose files are missing, as a moved folder loses hundreds."""
    used = (image for image in images if image.source == "FILE" and image.users and not image.is_missing)
    external = (image for image in used if image.filepath and not image.packed_file)
    lost = [image for image in external if not _exists(image.filepath, image.library)]
    if not lost:
        return []
    users = bpy.data.user_map(subset=lost[:1])[lost[0]]
    of = f" of {_listed(user.name for user in users)}" if users else ""
    more = f", and {len(lost) - 1} more" if lost[1:] else ""
    return [f"The texture '{lost[0].filepath}'{of} is missing{more}. Only renders are affected. {_REMEDY}"]


def _exists(written: str, library: bpy.types.Library | None = None) -> bool:
    try:
        return Path(bpy.path.abspath(written, library=library).replace("\\", "/")).is_file()
    except (OSError, ValueError):
        return False


def _listed(names: Iterable[str]) -> str:
    names = sorted(names)
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"'{name}'" for name in names[:_MOST_NAMED]) + more
