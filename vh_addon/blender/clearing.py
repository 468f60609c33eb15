"""Removing a scene's baked crowd. What the user added or reused stays."""

import bpy

from .copies import disown_copies
from .homes import Home
from .journal import undoable
from .ownership import CROWD, INSTANCES, release_bake, remove_baked
from .rebaking import baked_agents, spare_own_actions


def clear_bake(scene: bpy.types.Scene) -> int:
    """Returns how many agents went."""
    disown_copies(scene)
    home = Home(scene, baked_agents(scene))
    with undoable() as journal:
        spare_own_actions((baked.armature for baked in home.agents.values()), journal)
        leaving = release_bake(scene, (), journal, moved_out=home.moved_out)
    agents = sum(block.get(INSTANCES, "vh_agent" in block) for block in leaving)
    remove_baked(leaving)
    scene.pop(CROWD, None)
    return agents
