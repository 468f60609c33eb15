"""Exporting a baked crowd, from a file or from the open scene."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import bpy

from ...base.errors import InputError
from ...base.progress import Steps
from ...formats.bvh_writer import write_bvh
from ...formats.gltf import write_gltf
from ...formats.kinds import format_of
from ...formats.publishing import publishing
from ...formats.x3d import write_x3d
from ..files.importing import open_blend, open_files
from ..shot.reading import refuse_newer_crowd
from .choosing import Choice, choose
from .joint_names import joint_names
from .omissions import omissions
from .own_exporters import write_alembic, write_fbx
from .sampling import sample_choice
from .surfaces import SurfaceReader

_USD = (".usdc", ".usda")


class ExportResult(NamedTuple):
    files: list[Path]
    notices: list[str]  # for the user, of what the format could not hold


def export_file(
    blend: Path, output: Path, *, agents: Collection[int] = (), with_set: bool = True
) -> Steps[ExportResult]:
    """Open `blend`, in place of the open file, and export it in the format that `output` ends in.

    `agents` are ids; with none, everyone is exported.
    """
    format_of(output)
    open_blend(blend)
    return (yield from export_scene(output, agents=agents, with_set=with_set))


def export_scene(output: Path, *, agents: Collection[int] = (), with_set: bool = True) -> Steps[ExportResult]:
    """Export the open scene, unchanged, in the format that `output` ends in. `agents` are ids; none means everyone."""
    kind, done = format_of(output), ExportResult([], [])
    refuse_newer_crowd(bpy.context.scene)
    choice = choose(agents, with_set, agents_only=kind == ".bvh")
    if choice.instancers and kind not in _USD:
        raise InputError(
            f"{output}: '{choice.instancers[0].name}' is a crowd of instances, which has no skeletons for a {kind} "
            "file. Export to .usdc, or bake with `output: {mode: actions}`, or name the rigged agents to export."
        )
    with publishing(output, _inputs(), done.files) as path:
        if kind == ".abc":
            yield from write_alembic(choice, path)
        else:
            yield from _write_sampled(choice, path, len(set(agents)) == 1, done.notices)
    return done._replace(notices=list(dict.fromkeys(done.notices)))


def _write_sampled(choice: Choice, path: Path, alone: bool, notices: list[str]) -> Steps[None]:
    kind = format_of(path)
    reader = SurfaceReader(notices, None if kind in (".bvh", ".fbx") else path.parent.parent)
    notices += omissions(choice) if kind != ".bvh" else []
    sampled = yield from sample_choice(choice, reader, notices)
    if not (sampled.figures or sampled.instancers):
        raise InputError(
            f"{choice.label}: nobody to export shows on frames {sampled.frames[0]} to {sampled.frames[-1]}. "
            "Check the scene's frame range, and that the crowd renders."
        )
    if kind == ".bvh":
        yield from write_bvh(sampled, path, alone)
    elif kind == ".x3d":
        yield from write_x3d(sampled, path, joint_names(sampled.figures))
    elif kind == ".fbx":
        yield from write_fbx(sampled, path, reader.materials)
    elif kind in _USD:
        bpy.utils.expose_bundled_modules()
        try:
            from ...formats.usd import write_usd
        except ImportError as error:
            raise InputError(
                f"{path.name}: this build of Blender has no USD module ({error}). Use one from blender.org."
            ) from error
        yield from write_usd(sampled, path)
    else:
        yield from write_gltf(sampled, path)


def _inputs() -> list[Path]:
    """Return the open file, and all that it names: libraries, pictures, caches, and its characters and their clips."""
    characters = bpy.context.scene.vh.characters if hasattr(bpy.context.scene, "vh") else ()
    named = [bpy.path.abspath(each.file) for one in characters for each in (one, one.gait, *one.clips, *one.props)]
    paths = [*open_files(), *(Path(name) for name in set(named) if name)]
    return paths + [path.with_suffix(".bin") for path in paths if path.suffix.lower() == ".gltf"]
