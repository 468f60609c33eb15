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
HERO = "vh_hero"  # on a hero's armature, and on the heroes' collection
CONTENT = "vh_content"  # on a material, a text, or data other than a mesh: what it was baked as
MEMBER_MARKS = ("vh_agent", "vh_group", "vh_number")
INSTANCES = "vh_instances"  # on an object that plays instances: how many agents
SUBTITLES = "vh_subtitles"  # on a crowd's collection: its text
LIBRARY = "vh_library"  # on the objects that only its nodes use
_VERSION = 1
SHARED = "vh_shared"  # on data that agents share: two blocks with the same value are alike
_PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "scale")

Block = TypeVar("Block", bound=bpy.types.ID)


class Made:
    """The data of a bake under way. It gets its real names once the last bake has given them up."""

    def __init__(self) -> None:
        self._names: dict[bpy.types.ID, str] = {}
        self._chosen: dict[bpy.types.ID, str] = {}
        self._shared: dict[str, bpy.types.ID] = {}

    def add(self, block: Block, name: str) -> Block:
        block[MARK] = _VERSION
        block.pop(SHARED, None)  # a copy is made to be changed
        self._names[block] = name
        return block

    def __contains__(self, block: bpy.types.ID) -> bool:
        return block in self._names

    def name_of(self, block: bpy.types.ID) -> str:
        return self._names.get(block, block.name)

    def rename(self, block: bpy.types.ID, name: str) -> None:
        """To a name that the animator chose."""
        self._chosen[block] = name

    @property
    def count(self) -> int:
        return len(self._names)

    def since(self, count: int) -> list[bpy.types.ID]:
        """What was added after there were that many."""
        return list(islice(reversed(self._names), self.count - count))[::-1]

    def mark_shared(self, blocks: Iterable[bpy.types.ID], content: str) -> None:
        """Any bake would make the same blocks, in this order, for the same `content`."""
        for number, block in enumerate(filter(_exists, blocks)):
            block[SHARED] = key = f"{content} {number} {__version__}"
            self._shared[key] = block

    def share_with_earlier(self) -> None:
        """New agents wear what those from earlier bakes do, so that retakes do not pile up copies."""
        earlier = [block for kind in _kinds() for block in kind if block.get(SHARED) in self._shared]
        earlier = [block for block in earlier if is_baked(block) and _is_local(block) and block not in self._names]
        # A copy that the animator has made has the same marks, but another name.
        for block in sorted(earlier, key=lambda block: block.name != self._names[self._shared[block[SHARED]]]):
            is_original = block.get(GIVEN_NAME, block.name) == block.name or block.users > 1
            if is_original and (twin := self._shared.pop(block[SHARED], None)) and twin.users:
                twin.user_remap(block)

    def take_names(self) -> None:
        for block, name in self._names.items():
            if _exists(block):
                if block.name != name:
                    block.name = name
                block[GIVEN_NAME] = block.name
                if block in self._chosen:
                    block.name = self._chosen[block]

    def discard(self) -> None:
        bpy.data.batch_remove([block for block in self._names if _exists(block)])


def shared_content(block: bpy.types.ID) -> str:
    """What shared data was made from, whichever release made it. Empty for other data."""
    return str(block.get(SHARED, "")).rpartition(" ")[0]


def _exists(block: bpy.types.ID) -> bool:
    """A variant that nobody wears is cleared away with the last bake."""
    try:
        return bool(block.name)
    except ReferenceError:
        return False


def _is_local(block: bpy.types.ID) -> bool:
    return not (block.library or block.override_library)


def is_baked(block: bpy.types.ID) -> bool:
    return MARK in block


def disown(block: bpy.types.ID) -> None:
    for key in [key for key in block.keys() if key.startswith("vh_")]:  # noqa: SIM118
        del block[key]


def take_marks(old: bpy.types.ID, new: bpy.types.ID) -> None:
    """`old` gets the custom properties of `new` in place of ours, and keeps the user's."""
    disown(old)
    for key, value in new.items():
        old[key] = value


def baked_crowds(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """Its own, and not those that were linked or appended from other shots."""
    own = scene.get(CROWD)
    found = [crowd for crowd in all_crowds(scene) if crowd.get(CROWD, own) == own]
    return [crowd for crowd in found if crowd.library == scene.library and not crowd.override_library]


def all_crowds(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [collection for collection in scene.collection.children_recursive if is_baked(collection)]


def without_guests(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Guests are other shots' agents and heroes, whose groups may have the names of ours, and the user's duplicates."""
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
    """An earlier release did not mark whose a rig is, but Blender remembers which actions it has appended."""
    actions = [action for action in actions_of(rig) if GIVEN_NAME in action]
    return bool(rig.library and not is_inside) or any(action.library_weak_reference for action in actions)


def own_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The baked objects in its own crowds, and then those that were moved out of them."""
    crowds = baked_crowds(scene)
    found = dict.fromkeys(obj for crowd in crowds for obj in crowd.objects)
    if crowds or CROWD in scene:
        found |= dict.fromkeys(scene.objects)
    return without_guests(scene, (obj for obj in found if is_baked(obj) and _is_local(obj)))


def claim(scene: bpy.types.Scene, blocks: Iterable[bpy.types.ID], journal: Journal) -> None:
    """The text is new each time, as a file that was saved under another name has the old one."""
    text = uuid4().hex
    for block in (scene, *blocks):
        journal.set_mark(block, CROWD, text)
    journal.set_mark(scene, BAKED_IN, scene.name)


def refuse_newer_bake(scene: bpy.types.Scene, origin: str) -> None:
    for crowd in baked_crowds(scene):
        if isinstance(crowd[MARK], int) and crowd[MARK] > _VERSION:
            raise InputError(
                f"{origin}: '{crowd.name}' was baked in format {crowd[MARK]}, and this release reads up to {_VERSION}. "
                "Upgrade Virtual Humans. It plays and renders as it is."
            )


def release_bake(
    scene: bpy.types.Scene,
    kept: Collection[bpy.types.Object],
    journal: Journal,
    lasting: bpy.types.Collection | None = None,
    moved_out: Collection[bpy.types.Object] = (),
) -> list[bpy.types.ID]:
    """Free all that is the user's from the scene's bake, and return the rest, for `remove_baked`.

    The collection `lasting` stays. `moved_out` are of the bake, though in none of its collections.
    """
    crowds, own = baked_crowds(scene), set(own_objects(scene))
    journal.on_failure(set_sources_hidden, crowds, True)
    set_sources_hidden(crowds, False)
    going = [crowd for crowd in crowds if crowd != lasting]
    for crowd in going:
        for obj in crowd.objects:
            if obj not in own and obj not in kept and len(obj.users_collection) == 1:
                journal.link(scene.collection.objects, obj)
        for child in crowd.children:
            if not is_baked(child) and child.name not in scene.collection.children:
                journal.link(scene.collection.children, child)
    objects = {obj for each in (moved_out, *(crowd.objects for crowd in crowds)) for obj in each}
    objects = {obj for obj in objects if obj in own and obj not in kept}
    for obj in scene.objects:
        if obj.parent in objects and obj not in objects:
            journal.remember(obj, "parent", "parent_type", "parent_bone", "matrix_parent_inverse", *_PLACEMENT)
            obj.parent, obj.matrix_world = None, obj.matrix_world.copy()
    return [*objects, *going]


def hide_for_other_scenes(scene: bpy.types.Scene) -> None:
    """Scenes may share the objects that their crowds stand in for."""
    set_sources_hidden(
        [crowd for other in bpy.data.scenes if other != scene and other.is_editable for crowd in baked_crowds(other)],
        True,
    )


def remove_baked(blocks: Collection[bpy.types.ID]) -> None:
    """With all baked data that only they used. Each round frees more: meshes, then materials, then images."""
    bpy.data.batch_remove(blocks)
    while unused := [
        *(block for kind in _kinds() for block in kind if block.users == 0 and is_baked(block)),
        *(obj for obj in bpy.data.objects if obj.users == 0 and LIBRARY in obj),
    ]:
        bpy.data.batch_remove(unused)


def _kinds() -> tuple[bpy.types.bpy_prop_collection, ...]:
    data = bpy.data
    seen = (data.actions, data.armatures, data.meshes, data.materials, data.node_groups, data.images, data.texts)
    worn = (data.hair_curves, data.curves, data.lattices, data.pointclouds, data.particles, data.textures)
    return (*seen, *worn, data.metaballs, data.volumes, data.fonts, data.collections, data.speakers, data.sounds)
