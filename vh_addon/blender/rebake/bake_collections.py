"""A new bake moves into the collections of the last, which scenes, view layers and other files may point at."""

from collections.abc import Collection

import bpy

from ...shot.model import Shot
from ..stored.baked_agents import agents_among, baked_agents
from ..stored.ownership import baked_crowds, is_baked, own_objects
from ..stored.source_visibility import set_sources_hidden
from ..utils.evaluation import TRANSFORM_CHANNELS
from ..utils.journal import Journal


class BakeCollections:
    """Where the last bake's objects are, noted before the new one is swapped in."""

    def __init__(self, scene: bpy.types.Scene, shot: Shot | None = None) -> None:
        self.scene = scene
        self.agents = baked_agents(scene, shot)
        crowds = baked_crowds(scene)
        self.collection = next(iter(crowds), None)
        inside = {obj for crowd in crowds for obj in crowd.objects}
        own = own_objects(scene)
        of_agents = {obj for baked in agents_among(own).values() for obj in baked.objects}
        self.others = [obj for obj in own if obj not in of_agents]  # things and instances
        self.moved_out = {obj for baked in self.agents.values() for obj in baked.objects}.union(self.others) - inside
        self._own = set(own).intersection(self.collection.objects) if self.collection else set()

    def take_in(self, crowd: bpy.types.Collection, journal: Journal) -> None:
        """Move the new crowd into the last one's collection. A rig that was moved out takes its new meshes along."""
        for obj in [obj for obj in crowd.objects if obj in self.moved_out or obj.parent in self.moved_out]:
            for other in () if obj in self.moved_out else obj.parent.users_collection:
                if other not in obj.users_collection:
                    journal.link(other.objects, obj)
            crowd.objects.unlink(obj)
        if lasting := self.collection:
            for obj in crowd.objects:
                if obj not in self._own:
                    journal.link(lasting.objects, obj)
            journal.take_marks(lasting, crowd)

    def let_go(self, crowd: bpy.types.Collection) -> list[bpy.types.ID]:
        """Unlink the last bake's objects that `crowd` lacks, and return what to remove. Call last: order is lost."""
        if not (lasting := self.collection):
            return []
        for obj in self._own.difference(crowd.objects):
            lasting.objects.unlink(obj)
        return [crowd]


def release_bake(
    previous: BakeCollections, kept: Collection[bpy.types.Object], journal: Journal, clearing: bool = False
) -> list[bpy.types.ID]:
    """Free the user's objects from the last bake, and return its blocks to remove: all its objects but `kept`.

    Its collections are among them too, but for the one that the next bake fills, which goes only if `clearing`.
    """
    scene = previous.scene
    crowds, own = baked_crowds(scene), set(own_objects(scene))
    journal.on_failure(set_sources_hidden, crowds, True)
    set_sources_hidden(crowds, False)
    going = [crowd for crowd in crowds if clearing or crowd != previous.collection]
    for crowd in going:
        for obj in crowd.objects:
            if obj not in own and obj not in kept and len(obj.users_collection) == 1:
                journal.link(scene.collection.objects, obj)
        for child in crowd.children:
            if not is_baked(child) and child.name not in scene.collection.children:
                journal.link(scene.collection.children, child)
    objects = {obj for each in (previous.moved_out, *(crowd.objects for crowd in crowds)) for obj in each}
    objects = {obj for obj in objects if obj in own and obj not in kept}
    for obj in scene.objects:
        if obj.parent in objects and obj not in objects:
            journal.remember(obj, "parent", "parent_type", "parent_bone", "matrix_parent_inverse", *TRANSFORM_CHANNELS)
            obj.parent, obj.matrix_world = None, obj.matrix_world.copy()
    return [*objects, *going]
