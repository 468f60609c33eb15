"""Bringing the changes in a set's file into a baked file, beside those that the user has made there."""

from typing import Any

import bpy

from ...base.plurals import first_few
from ..stored.ownership import SET_NAME
from ..utils.hierarchy import is_open, layers_in
from ..utils.journal import disown, update_value
from ..utils.references import reachable, uses_map
from .set_hashes import PLACEMENT, ByKey
from .set_records import SHAPE, Aspects

_ASIDE = "Set edited"
_PLACED = ("OBJECT", "COLLECTION")
_LOOKS = ("MATERIAL", "WORLD", "LIGHT")
_NO_SHAPE = ("SCENE", "MATERIAL")
_SURROUNDINGS = ("OBJECT", "COLLECTION", "NODETREE", "TEXTURE", "IMAGE")


class SetMerger:
    """Three versions of each block meet: as it was, the user's, and the file's. Where both changed it, the file's wins,
    so that the crowd walks the set that the shot names. Not so with materials, which change no path."""

    def __init__(self, scene: bpy.types.Scene, mine: ByKey, theirs: ByKey) -> None:
        self._scene, self._mine, self._theirs = scene, mine, theirs
        self.blocks: ByKey = {}  # by key, as merged
        self._instead: dict[bpy.types.ID, bpy.types.ID | None] = {}  # by each block that goes
        self.aside: list[bpy.types.ID] = []
        self.dropped: list[bpy.types.ID] = []  # edited materials and the like, which the set no longer uses
        self._overruled: list[str] = []

    def merge(self, base: dict[str, Aspects], mine: dict[str, Aspects], theirs: dict[str, Aspects]) -> None:
        changes = {}
        mine, theirs = _with_unseen(self._mine, base, mine, theirs), _with_unseen(self._theirs, base, theirs, mine)
        for key in sorted(base.keys() | theirs.keys()):
            changes[key] = self._merge_block(key, base.get(key), mine.get(key), theirs.get(key))
        going = set(self._instead)
        users = bpy.data.user_map(subset=list(going)) if going else {}
        incoming = set(self._theirs.values())
        for block, successor in self._instead.items():
            # Remapping searches the whole file, and most of the file's objects are only in its collections.
            holders = ("COLLECTION", "SCENE") if block in incoming else ()
            needs = [each for each in users[block] if each not in going and each.id_type not in holders]
            if successor and (needs or block.override_library):
                block.user_remap(successor)
            for child in needs if not successor else ():
                if getattr(child, "parent", None) == block:
                    child.parent, child.matrix_world = None, child.matrix_world.copy()
        for key, block in self.blocks.items():
            if block == self._theirs.get(key) and block.id_type == "COLLECTION" and is_open(block):
                for members in (block.objects, block.children):
                    for member in list(members):
                        members.unlink(member)
        for key, block in self.blocks.items():
            if "homes" in changes[key]:
                self._rehouse(block, mine.get(key, {}).get("homes", ()), theirs[key]["homes"])
        self._scene.view_layers[0].update()
        keys = {block: key for key, block in self.blocks.items()}
        for layer in layers_in(self._scene.view_layers[0].layer_collection):
            key = keys.get(layer.collection, "")
            if "exclude" in changes.get(key, ()):
                layer.exclude = theirs[key]["exclude"]
        for collection in [each for each in going - incoming if each.id_type == "COLLECTION"]:
            if set(collection.objects).union(collection.children) - going:  # it holds something of the user's
                going.remove(collection)
                disown(collection)
        bpy.data.batch_remove(going)

    def _merge_block(self, key: str, was: Aspects | None, mine: Aspects | None, theirs: Aspects | None) -> set[str]:
        """Choose one block's version, and return the aspects that it takes from the file."""
        old, new = self._mine.get(key), self._theirs.get(key)
        if not (old and mine):
            if not (new and theirs):
                return set()
            if was and not _edits(was, theirs) and theirs["homes"] == was["homes"]:  # the user deleted it
                if new.id_type in _PLACED:  # other data goes by itself, unless something new uses it
                    self._instead[new] = None
                return set()
            self.blocks[key] = new
            return set(theirs)
        if not (new and theirs):
            if old.id_type not in _PLACED or old.library:  # it goes by itself, unless still in use
                self._rehouse(old, mine["homes"], [])
                self.dropped += [old] * bool(_edits(was, mine))
                return set()
            if _edits(was, mine) and old.id_type != "COLLECTION":
                self._set_aside(old)
            self._instead[old] = None
            return set()
        taken = {name for name in theirs if theirs[name] not in (mine.get(name), (was or {}).get(name, ...))}
        if taken & _edits(was, mine) and _is_look(old):
            self._overruled.append(f"'{old.name}'")
            taken = set()
        elif taken & _edits(was, mine) and old.id_type != "COLLECTION":
            self._set_aside(old)
        lasting, other = (new, old) if "rest" in taken else (old, new)
        for name in set(theirs) - taken if lasting == new else taken:
            _copy_aspect(name, other, lasting)
        if lasting.id_type == "OBJECT" and lasting.is_editable and lasting != other:
            _keep_slots(new if "slots" in taken else old, lasting, old.data if "data" not in taken else new.data)
        self.blocks[key] = lasting
        if other != lasting:
            self._instead[other] = lasting
        return taken

    def _set_aside(self, block: bpy.types.ID) -> None:
        copy = block.copy()
        if copy.override_library:  # Blender would clear it away, as it is in no hierarchy
            copy = copy.make_local(clear_liboverride=True)
        if getattr(copy, "data", None):
            copy.data = copy.data.copy()
        disown(copy)
        copy[SET_NAME] = block.get(SET_NAME, block.name)
        self.aside.append(copy)

    def _rehouse(self, block: bpy.types.ID, had: list[str], homes: list[str]) -> None:
        def members(key: str) -> Any:
            collection = self.blocks.get(key) or self._mine.get(key) or self._scene.collection
            return collection.objects if block.id_type == "OBJECT" else collection.children

        for held in (members(key) for key in had if key not in homes):
            if is_open(held.id_data) and held.get(block.name) == block:
                held.unlink(block)
        for held in map(members, homes):
            if is_open(held.id_data) and held.get(block.name) != block:
                held.link(block)

    def finish(self, source: str) -> list[str]:
        """Name what was set aside, and return notices. `source` names the file."""
        notices = []
        self.aside += [block for block in self.dropped if not block.users]
        if self.aside:
            names = first_few([f"'{block[SET_NAME]}'" for block in self.aside])
            for block in self.aside:
                block.name = f"{block.pop(SET_NAME)[:50]} edited"
                block.use_fake_user = block.id_type != "OBJECT"
            where = f"under names such as '{self.aside[0].name}': see"
            if objects := [block for block in self.aside if block.id_type == "OBJECT"]:
                collection = bpy.data.collections.new(_ASIDE)
                collection.use_fake_user = True
                for obj in objects:
                    collection.objects.link(obj)
                where = f"in no scene, in the collection '{collection.name}': link it from"
            notices.append(
                f"{source} and the baked file differ in {names}, and you had changed that here. The crowd now walks "
                f"the set of {source}. Yours stay in the file, {where} the Outliner's Blender File view."
            )
        if self._overruled:
            notices.append(
                f"{source} has changed {first_few(self._overruled)}, which you had edited in the baked file. Yours "
                f"stay in use: append from {source} to have the others."
            )
        return notices


def _with_unseen(
    blocks: ByKey, base: dict[str, Aspects], side: dict[str, Aspects], other: dict[str, Aspects]
) -> dict[str, Aspects]:
    """Return one side's aspects, where a change that shows only in a shape counts as one of data and settings."""
    found = {key: {name: value for name, value in each.items() if name != SHAPE} for key, each in side.items()}
    for key in _reshaped_unseen(blocks, base, side):
        if side[key][SHAPE] != other.get(key, {}).get(SHAPE):
            found[key] |= dict.fromkeys(("data", "rest"), side[key][SHAPE])
    return found


def _is_look(block: bpy.types.ID) -> bool:
    """Whether it is a material, a world or a light, or a picture or a node group that only such use."""
    if block.id_type in ("IMAGE", "NODETREE"):
        return all(map(_is_look, bpy.data.user_map(subset=[block])[block] - {block}))
    return block.id_type in _LOOKS


def _edits(was: Aspects | None, mine: Aspects) -> set[str]:
    """Return the aspects that the user changed, but for its collections: all, if it is not known how it was."""
    return {name for name in mine if name != "homes" and (was is None or was.get(name) != mine[name])}


def _copy_aspect(name: str, source: bpy.types.ID, target: bpy.types.ID) -> None:
    if name == "placement":
        for each in PLACEMENT:
            setattr(target, each, getattr(source, each))
    elif source.id_type == "COLLECTION" and name in source.bl_rna.properties and target.is_editable:
        setattr(target, name, getattr(source, name))


def _keep_slots(source: bpy.types.Object, target: bpy.types.Object, data: bpy.types.ID | None) -> None:
    """Give the target this data, with the source's materials."""
    slots = [(slot.link, slot.material) for slot in source.material_slots]
    if target.data != data and getattr(target.data, "id_type", None) == getattr(data, "id_type", None):
        target.data = data
    if hasattr(target.data, "materials") and target.data.is_editable:
        for _ in slots[len(target.material_slots) :]:
            target.data.materials.append(None)
        for _ in target.data.materials[len(slots) :]:
            target.data.materials.pop()
        if target.material_slots and not slots:  # popping the last one leaves its slot
            target.data.materials.clear()
    for slot, (link, material) in zip(target.material_slots, slots):
        if (slot.link, slot.material) != (link, material):
            slot.link = link
            update_value(slot, "material", material)


def _reshaped_unseen(blocks: ByKey, was: dict[str, Aspects], now: dict[str, Aspects]) -> set[str]:
    """Return the keys of objects that come out otherwise than they did, though nothing that they use has changed."""

    def differs(key: str, *names: str) -> bool:
        return any(was.get(key, {}).get(name) != now[key].get(name) for name in names)

    def is_reshaped(key: str) -> bool:
        before, after = was.get(key, {}).get(SHAPE), now[key].get(SHAPE)
        return isinstance(before, list) and isinstance(after, list) and before[0] == after[0] and before != after

    def may_explain(key: str | None) -> bool:
        """Nothing is known of what the user has added, or of what a collection held."""
        return key is None or key.startswith("COLLECTION") or differs(key, "placement", "data", "rest")

    suspects = [key for key in now if is_reshaped(key) and not differs(key, "data", "rest")]
    if not suspects:
        return set()
    uses = uses_map()
    keys, found = {block: key for key, block in blocks.items()}, set()
    for key in suspects:
        used = reachable([blocks[key]], lambda block: (each for each in uses[block] if each.id_type not in _NO_SHAPE))
        others = [keys.get(block) for block in used if block.id_type in _SURROUNDINGS]
        is_alone = len(others) == 1  # then it does not matter where it is
        if is_alone or not any(map(may_explain, others)):
            found.add(key)
    return found
