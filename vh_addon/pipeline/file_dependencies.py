"""The files that sets and characters name in turn: buffers, pictures, materials, skeletons and libraries."""

import io
import json
import re
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ..base.compression import COMPRESSIONS, kind_of, read_bytes, unpacked
from ..base.errors import InputError
from ..base.files import is_blend
from ..shot.limits import HANIM_SUFFIXES, MOST_UNPACKED_BYTES

_MATERIALS = re.compile(rb"\s*mtllib\s+(.+)")


def with_dependencies(files: Iterable[Path], read_blend: Callable[[Path], list[Path]] = lambda _: []) -> list[Path]:
    """List files and those that they name, missing ones too. `read_blend` lists those that a .blend names."""
    found = dict.fromkeys(files)
    for file in list(found):
        # A file that is damaged is the bake's to report.
        with suppress(InputError, OSError, ValueError, LookupError, TypeError, AttributeError, struct.error):
            found |= dict.fromkeys(read_blend(file) if is_blend(file) else _named_in(file))
    return list(found)


def _named_in(file: Path) -> list[Path]:
    suffix = kind_of(file)
    if suffix == ".amc":
        from ..formats.asf_reader import find_asf

        return [find_asf(file)]
    if suffix in HANIM_SUFFIXES:
        from ..formats.hanim.loading import SceneGraph

        return SceneGraph(file).files()
    if suffix == ".obj":
        return [file.with_suffix(".mtl"), *(file.parent / name for name in _material_libraries(file))]
    if suffix in (".gltf", ".glb", ".vrm"):
        return [gltf_file(file, uri) for uri in _gltf_uris(file) if not uri.startswith("data:")]
    return []


def gltf_file(gltf: Path, uri: str) -> Path:
    """Return the file that a glTF file names, which may have been compressed along with it."""
    named = gltf.parent / unquote(uri)
    packed = (named.with_name(named.name + suffix) for suffix in COMPRESSIONS if unpacked(gltf) != gltf)
    return next((path for path in (named, *packed) if path.is_file()), named)


def _material_libraries(file: Path) -> list[str]:
    with file.open("rb") as lines:
        names = [found[1] for line in lines if b"mtllib" in line and (found := _MATERIALS.match(line))]
    return [name.decode(errors="surrogateescape").strip().strip('"').replace("\\", "/") for name in names]


def _gltf_uris(file: Path) -> list[str]:
    with file.open("rb") if unpacked(file) == file else io.BytesIO(read_bytes(file, MOST_UNPACKED_BYTES, "")) as stream:
        head = stream.read(20)
        text = stream.read(struct.unpack_from("<I", head, 12)[0]) if head[:4] == b"glTF" else head + stream.read()
    document = json.loads(text)
    return [each["uri"] for kind in ("buffers", "images") for each in document.get(kind, ()) if "uri" in each]
