"""Removing a scene's baked crowd. What the user added, reused or worked on stays in the file. Import this late."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...base.progress import finish
from ...pipeline.stages import origin_of
from ...retakes.files.archive import Archive
from ...retakes.retaking import EarlierTakes
from ...shot.model import Shot
from ...shotfile.readers.shot import read_shot
from ...world.cache import WorldCache
from ..rebake.bake_collections import BakeCollections, release_bake
from ..rebake.handover import RemovedAgents, with_libraries
from ..rebake.kept_work import KeptWork
from ..rebake.mesh_edits import MeshEdits
from ..rebake.old_bakes import sign_old_bake
from ..rebake.part_marks import is_unsigned, part_of
from ..rebake.subtitle_edits import keep_subtitle_edits
from ..shot.reading import read_scene_shot
from ..stored.copies import disown_copies
from ..stored.heroes import own_heroes
from ..stored.ownership import BAKED_IN, CROWD, INSTANCES, LIBRARY, NewBlocks, remove_baked
from ..stored.takes import baked_take
from ..update.scene_copies import separate_from_copies
from ..utils.journal import Journal, undoable
from .baking import remake
from .set_watch import SetWatch


def clear_bake(scene: bpy.types.Scene, tell: Callable[[str], object] = lambda _: None) -> int:
    """Remove the bake, and return how many agents went. `tell` gets a notice of each kind of work that stays."""
    with undoable() as journal:
        separate_from_copies(scene, journal)
        disown_copies(scene, journal)
        previous, kept = BakeCollections(scene), KeptWork(journal)
        families = _families(previous)
        if any(is_unsigned(obj) for family in families for obj in family):
            with suppress(InputError), bpy.context.temp_override(scene=scene):
                _sign(scene, previous, journal)
        removed, unjudged = RemovedAgents(MeshEdits(NewBlocks(), journal, kept), kept), []
        for family in families:
            if any(map(is_unsigned, family)):
                unjudged += [obj for obj in family if LIBRARY not in obj]
            else:
                removed.keep_work_of(family)
        if unjudged:
            kept.unjudged(previous.collection.name if previous.collection else "Crowd", unjudged)
        leaving = release_bake(previous, (), journal, clearing=True)
        judged = {obj for family in families for obj in family}
        for obj in (block for block in leaving if isinstance(block, bpy.types.Object) and block not in judged):
            kept.actions_on(obj)
        keep_subtitle_edits(previous.collection, None, kept)
    agents = sum(block.get(INSTANCES, "vh_agent" in block) for block in leaving)
    remove_baked(scene, leaving)
    for key in () if own_heroes(scene) else (CROWD, BAKED_IN):
        scene.pop(key, None)
    for notice in kept.finish():
        tell(notice)
    return agents


def _families(previous: BakeCollections) -> list[list[bpy.types.Object]]:
    """Return each agent's objects, and each other object. A crowd with no agent, instance or thing was never baked."""
    if not (previous.agents or any(INSTANCES in obj or "vh_thing" in obj or part_of(obj) for obj in previous.others)):
        return []
    return [*(baked.objects for baked in previous.agents.values()), *([obj] for obj in with_libraries(previous.others))]


def _sign(scene: bpy.types.Scene, previous: BakeCollections, journal: Journal) -> None:
    """Sign a bake of the first release, as a new bake would."""
    if not (archive := baked_take(scene)):
        return
    has_groups = hasattr(scene, "vh") and scene.vh.groups
    shot, soup = SetWatch().read(read_scene_shot(scene) if has_groups else _written_shot(archive))
    world = finish(WorldCache().of(soup, shot, origin_of(EarlierTakes(last=archive))))
    finish(sign_old_bake(shot, world, previous, partial(remake, scene), journal, leaving=True))


def _written_shot(archive: Archive) -> Shot:
    """Read the shot of a bake from a shot file, or of groups that are gone, as if it lay beside the open file."""
    path = Path(bpy.data.filepath or "untitled.blend")
    with archive.reading():
        written, (first, last) = archive.header["shot"], archive.header["frames"]
        shot = read_shot(path, str(written["text"]), tuple(map(str, written["line_names"])))
        return replace(shot, frames=(int(first), int(last)), fps=float(archive.header["fps"]))
