"""The kinds of file that a crowd is exported to. This imports nothing heavy, so a wrong name is refused at once."""

from pathlib import Path

from ..base.errors import InputError

FORMATS = {
    ".glb": "glTF, in one file",
    ".gltf": "glTF, with a .bin beside it",
    ".fbx": "FBX",
    ".usdc": "USD",
    ".usda": "USD, as text",
    ".abc": "Alembic",
    ".bvh": "BVH, a file for each agent",
    ".x3d": "H-Anim X3D",
}


def format_of(output: Path) -> str:
    """Return the output's suffix in lower case, which must be one of `FORMATS`."""
    if (suffix := output.suffix.lower()) not in FORMATS:
        raise InputError(f"{output}: cannot export this kind of file. End its name with one of {', '.join(FORMATS)}.")
    return suffix
