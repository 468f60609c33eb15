"""Telling what a bake made from what the user made, and removing only the first."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import TypeVar
from uuid import uuid4

import bpy

from ...base.errors import InputError
from ...base.version import __version__
from ..utils.animated import actions_of
from ..utils.journal import Journal
from .source_visibility import set_sources_hidden

MARK = "vh_bake"  # a custom property on all that a bake makes; its value is the version of the bake's layout
CROWD = "vh_crowd"  # on a scene, its crowd, their objects and its heroes: the same random text, new with each bake
BAKED_IN = "vh_baked_in"  # on a scene: its name at its last bake, which its copies inherit
GIVEN_NAME = "vh_name"  # what the bake called it
SET_NAME = "vh_set_name"  # on what came from a shot's `scene`: its name there
HERO = "vh_hero"  # on a hero's armature, and on the heroes' collection
CONTENT = "vh_content"  # on a material, a text, or data other than a mesh: what it was baked as
MEMBER_MARKS = ("vh_agent", "vh_group", "vh_number")
INSTANCES = "vh_instances"  # on an object that plays instances: how many agents
SUBTITLES = "vh_subtitles"  # on a crowd's collection: its text
LIBRARY = "vh_library"  # on the objects that only its nodes use
_VERSION = 1
SHARED = "vh_shared"  # on data that agents share: two blocks with the same value are alike

Block = TypeVar("Block", bound=bpy.types.ID)


class NewBlocks:
    """The data of a bake under way. It gets its real names once the last bake has given them up."""

    def __init__(self) -> None:
        self._names: dict[bpy.types.ID, str] = {}
        self._chosen: dict[bpy.types.ID, str] = {}
        self._shared: dict[str, bpy.types.ID] = {}

    def add(self, block: Block, name: str) -> Block:
        """Mark a new block as baked, note the name that it is to have, and return it."""
        block[MARK] = _VERSION
        block.pop(SHARED, None)  # a copy is made to be changed
        self._names[block] = name
        return block

    def __contains__(self, block: bpy.types.ID) -> bool:
        return block in self._names

    def name_of(self, block: bpy.types.ID) -> str:
        """Return the name that a new block is to have, or any other block's own."""
        return self._names.get(block, block.name)

    def rename(self, block: bpy.types.ID, name: str) -> None:
        """Note a name that the animator chose for a new block, which `take_names` then gives it."""
        self._chosen[block] = name

    @property
    def count(self) -> int:
        return len(self._names)

    def since(self, count: int) -> list[bpy.types.ID]:
        """Return the blocks that were added after the first `count`, oldest first."""
        return list(islice(reversed(self._names), self.count - count))[::-1]

    def mark_shared(self, blocks: Iterable[bpy.types.ID], content: str) -> None:
        """Mark blocks that any bake would make alike, in this order, for the same `content`."""
        for number, block in enumerate(filter(_exists, blocks)):
            block[SHARED] = key = f"{content} {number} {__version__}"
            self._shared[key] = block

    def share_with_earlier(self) -> None:
        """Make new agents use the like data of earlier bakes, so that retakes do not pile up copies."""
        earlier = [block for kind in _kinds() for block in kind if block.get(SHARED) in self._shared]
        earlier = [block for block in earlier if is_baked(block) and _is_local(block) and block not in self._names]
        # A copy that the animator has made has the same marks, but another name.
        for block in sorted(earlier, key=lambda block: block.name != self._names[self._shared[block[SHARED]]]):
            is_original = block.get(GIVEN_NAME, block.name) == block.name or block.users > 1
            if is_original and (twin := self._shared.pop(block[SHARED], None)) and twin.users:
                twin.user_remap(block)

    def take_names(self) -> None:
        """Give each block its real name."""
        for block, name in self._names.items():
            if _exists(block):
                if block.name != name:
                    block.name = name
                block[GIVEN_NAME] = block.name
                if block in self._chosen:
                    block.name = self._chosen[block]

    def discard(self) -> None:
        """Remove all the new blocks from the file."""
        bpy.data.batch_remove([block for block in self._names if _exists(block)])


def shared_content(block: bpy.types.ID) -> str:
    """Return what shared data was made from, whichever release made it. It is empty for other data."""
    return str(block.get(SHARED, "")).rpartition(" ")[0]


def _exists(block: bpy.types.ID) -> bool:
    """Whether it is still in the file. A variant that nobody uses is cleared away with the last bake."""
    try:
        return bool(block.name)
    except ReferenceError:
        return False


def _is_local(block: bpy.types.ID) -> bool:
    return not (block.library or block.override_library)


def is_baked(block: bpy.types.ID) -> bool:
    """Whether a bake made the block, and so may remove it."""
    return MARK in block


def baked_crowds(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """Return the collections of the scene's own bake, and not those linked or appended from other shots."""
    own = scene.get(CROWD)
    found = [crowd for crowd in all_crowds(scene) if crowd.get(CROWD, own) == own]
    return [crowd for crowd in found if crowd.library == scene.library and not crowd.override_library]


def all_crowds(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """Return every baked collection in the scene, from whichever shot."""
    return [collection for collection in scene.collection.children_recursive if is_baked(collection)]


def without_other_shots(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the objects less the user's duplicates, and other shots' agents and heroes, whose names may be ours."""
    if BAKED_IN in scene:
        own = scene.get(CROWD)
        return [obj for obj in objects if obj.get(CROWD, None if is_baked(obj) or HERO in obj else own) == own]
    crowds = baked_crowds(scene)
    guests = {obj for crowd in all_crowds(scene) if crowd not in crowds for obj in crowd.all_objects}
    inside = {obj for crowd in crowds for obj in crowd.objects}
    was_appended = any(text.library_weak_reference for crowd in crowds if (text := crowd.get("vh_take")))
    for obj in scene.objects:
        if "vh_group" in obj and not was_appended and _came_from_elsewhere(obj, obj in inside):
            guests.update((obj, *obj.children_recursive))
    return [obj for obj in objects if obj not in guests and CROWD not in obj]


def _came_from_elsewhere(rig: bpy.types.Object, is_inside: bool) -> bool:
    """Whether it is a guest. An earlier release marked no owner, but Blender remembers the actions it appended."""
    actions = [action for action in actions_of(rig) if GIVEN_NAME in action]
    return bool(rig.library and not is_inside) or any(action.library_weak_reference for action in actions)


def own_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return the baked objects in the scene's own crowds, and then those that were moved out of them."""
    crowds = baked_crowds(scene)
    found = dict.fromkeys(obj for crowd in crowds for obj in crowd.objects)
    if crowds or CROWD in scene:
        found |= dict.fromkeys(scene.objects)
    return without_other_shots(scene, (obj for obj in found if is_baked(obj) and _is_local(obj)))


def claim(scene: bpy.types.Scene, blocks: Iterable[bpy.types.ID], journal: Journal) -> None:
    """Mark the scene, and the blocks as its own, with a random id: new each time, as a file's copy has the old one."""
    text = uuid4().hex
    for block in (scene, *blocks):
        journal.set_mark(block, CROWD, text)
    journal.set_mark(scene, BAKED_IN, scene.name)


def refuse_newer_bake(scene: bpy.types.Scene, origin: str) -> None:
    """Raise an InputError if the scene's bake is in a later format."""
    for crowd in baked_crowds(scene):
        if isinstance(crowd[MARK], int) and crowd[MARK] > _VERSION:
            raise InputError(
                f"{origin}: '{crowd.name}' was baked in format {crowd[MARK]}, and this release reads up to {_VERSION}. "
                "Upgrade Virtual Humans. It plays and renders as it is."
            )


def remove_baked(scene: bpy.types.Scene, blocks: Collection[bpy.types.ID]) -> None:
    """Remove the blocks, and baked data that only they used. Each round frees more: meshes, materials, images."""
    bpy.data.batch_remove(blocks)
    while unused := [
        *(block for kind in _kinds() for block in kind if block.users == 0 and is_baked(block)),
        *(obj for obj in bpy.data.objects if obj.users == 0 and LIBRARY in obj),
    ]:
        bpy.data.batch_remove(unused)
    # Scenes may share the objects that their crowds stand in for.
    for other in (each for each in bpy.data.scenes if each != scene and each.is_editable):
        set_sources_hidden(baked_crowds(other), True)


def _kinds() -> tuple[bpy.types.bpy_prop_collection, ...]:
    data = bpy.data
    seen = (data.actions, data.armatures, data.meshes, data.materials, data.node_groups, data.images, data.texts)
    of_parts = (data.hair_curves, data.curves, data.lattices, data.pointclouds, data.particles, data.textures)
    return (*seen, *of_parts, data.metaballs, data.volumes, data.fonts, data.collections, data.speakers, data.sounds)
