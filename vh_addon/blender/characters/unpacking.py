"""A compressed FBX or glTF file, unpacked for a while, as Blender's importers read only plain ones."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base.compression import kind_of, read_bytes, unpacked
from ...base.errors import InputError
from ...base.scratch import scratch_folder
from ...pipeline.file_dependencies import gltf_file
from ...shot.limits import MOST_UNPACKED_BYTES


@contextmanager
def plain_copy(path: Path) -> Iterator[Path]:
    """Yield the path itself or, if the file is compressed, that of a copy. Errors name the user's file."""
    if unpacked(path) == path:
        yield path
        return
    with scratch_folder() as folder:
        copy, content = folder / unpacked(path).name, _read(path)
        copy.write_bytes(_with_buffers(path, content, folder) if kind_of(path) == ".gltf" else content)
        try:
            yield copy
        except InputError as error:
            raise InputError(*(mistake.replace(str(copy), str(path)) for mistake in error.mistakes)) from error


def _read(path: Path) -> bytes:
    return read_bytes(path, MOST_UNPACKED_BYTES, "Unpack it, or export fewer takes.")


def _with_buffers(path: Path, content: bytes, folder: Path) -> bytes:
    """Copy a .gltf's buffers into the folder, and return the text that names them there."""
    with suppress(ValueError, TypeError, AttributeError):  # the importer says what is wrong with it
        document = json.loads(content)
        for number, buffer in enumerate(document.get("buffers", ())):
            if not buffer.get("uri", "data:").startswith("data:"):
                (folder / f"{number}.bin").write_bytes(_read(gltf_file(path, buffer["uri"])))
                buffer["uri"] = f"{number}.bin"
        return json.dumps(document).encode()
    return content
