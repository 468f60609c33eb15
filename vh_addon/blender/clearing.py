"""Removing a scene's baked crowd. What the user added or reused stays, as do edited keys and subtitles."""

from collections.abc import Callable

import bpy

from .copies import disown_copies
from .heroes import own_heroes
from .homes import Home
from .journal import undoable
from .kept_work import KeptWork
from .ownership import BAKED_IN, CROWD, INSTANCES, hide_for_other_scenes, release_bake, remove_baked
from .rebaking import baked_agents
from .scene_copies import part_from_copies
from .subtitle_edits import keep_subtitle_edits


def clear_bake(scene: bpy.types.Scene, tell: Callable[[str], object] = lambda _: None) -> int:
    """Returns how many agents went. `tell` gets a notice of each kind of work that stays."""
    with undoable() as journal:
        part_from_copies(scene, journal)
        disown_copies(scene, journal)
        home, kept = Home(scene, baked_agents(scene)), KeptWork(journal)
        leaving = release_bake(scene, (), journal, moved_out=home.moved_out)
        for obj in (block for block in leaving if isinstance(block, bpy.types.Object)):
            kept.actions_on(obj)
        keep_subtitle_edits(home.collection, None, kept)
    agents = sum(block.get(INSTANCES, "vh_agent" in block) for block in leaving)
    remove_baked(leaving)
    hide_for_other_scenes(scene)
    for key in () if own_heroes(scene) else (CROWD, BAKED_IN):
        scene.pop(key, None)
    for notice in kept.finish():
        tell(notice)
    return agents
