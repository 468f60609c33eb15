"""A new bake moves into the collections of the last, which scenes, view layers and other files may point at."""

from collections.abc import Mapping

import bpy

from ...shot.notes import Member
from ..stored.baked_agents import BakedAgent, agents_among
from ..stored.ownership import baked_crowds, own_objects, take_marks
from ..utils.journal import Journal


class BakeCollections:
    """Where the last bake's objects are, noted before the new one is swapped in."""

    def __init__(self, scene: bpy.types.Scene, earlier: Mapping[Member, BakedAgent]) -> None:
        self.agents, crowds = earlier, baked_crowds(scene)
        self.collection = next(iter(crowds), None)
        inside = {obj for crowd in crowds for obj in crowd.objects}
        own = own_objects(scene)
        worn = {obj for baked in agents_among(own).values() for obj in baked.objects}
        self.others = [obj for obj in own if obj not in worn]  # things and instances
        self.moved_out = {obj for baked in earlier.values() for obj in baked.objects}.union(self.others) - inside
        self._own = set(own).intersection(self.collection.objects) if self.collection else set()

    def take_in(self, crowd: bpy.types.Collection, journal: Journal) -> None:
        """A rig that was moved out takes its new meshes with it."""
        for obj in [obj for obj in crowd.objects if obj in self.moved_out or obj.parent in self.moved_out]:
            for other in () if obj in self.moved_out else obj.parent.users_collection:
                if other not in obj.users_collection:
                    journal.link(other.objects, obj)
            crowd.objects.unlink(obj)
        if home := self.collection:
            for obj in crowd.objects:
                if obj not in self._own:
                    journal.link(home.objects, obj)
            journal.remember_marks(home)
            take_marks(home, crowd)

    def let_go(self, crowd: bpy.types.Collection) -> list[bpy.types.ID]:
        """Of those who are not in `crowd`. It is final, as their order is lost. Returns what is then to be removed."""
        if not (home := self.collection):
            return []
        for obj in self._own.difference(crowd.objects):
            home.objects.unlink(obj)
        return [crowd]
