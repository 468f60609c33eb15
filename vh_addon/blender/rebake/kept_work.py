"""The animator's work that has no place in the new bake stays in the file, and a notice names it."""

from collections.abc import Iterable, Sequence

import bpy

from ...base.names import without_number
from ...base.plurals import first_few
from ..stored.action_marks import UNJUDGED, baked_action, holds_baked, is_edited
from ..stored.copies import duplicate, is_renamed
from ..utils.animated import action_holders
from ..utils.armatures import build_pose
from ..utils.journal import Journal, disown

# By the type of what is kept, and then by what `tell` is given.
_NOTICES = {
    "ACTION": "The keys that you edited no longer play, as that motion has changed or gone. They stay in the file as "
    "the actions {}: pick one in the Action Editor, or make the agent a hero before you change the shot.",
    "MESH": "Meshes that you edited have been replaced, as the body has changed. They stay in the file as {}: pick one "
    "in the Data tab.",
    "MATERIAL": "Materials that you chose or edited have no slot in the new bake. They stay in the file as {}.",
    "ARMATURE": "Bones that you edited have been replaced or removed. They stay in the file as the armatures {}.",
    "NODETREE": "Your changes to the nodes that play instances do not fit the new bake. They stay in the file as the "
    "node groups {}: copy them over, or put them in a modifier of your own.",
    "TEXT": "Some of your changes to the subtitles no longer fit what is said. They stay in the file as the text {}.",
    "COLLECTION": "What you had worked on has gone from the crowd, as it was removed, changed or made an instance. It "
    "stays in the file, in no scene, as the collections {}: link one from the Outliner's Blender File view.",
    "LOST": "Your poses, constraints or settings on {} have no place in the new body or its motion. Put them on again "
    "from the rig that was kept.",
    "BONES": "These rigs have another body, which lacks a bone that you used or turns it another way: {}. Check each, "
    "and attach or key it anew.",
    "UNJUDGED": "Release 0.1.0 did not note its keys, so not every edit in them can be found. Those that no longer "
    "play stay in the file, as actions whose names end in 'old'. The collection {}, which is in no scene, holds them: "
    "delete it, and they go too.",
    "UNSURE": "An earlier release made this bake, and it could not be made again to look for your edits. It stays in "
    "the file, in no scene, as the collection {}: delete that if you edited nothing.",
}


class KeptWork:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._seen: set[bpy.types.ID] = set()
        self._kept: list[tuple[bpy.types.ID, str]] = []  # each with the name that it is to have
        self._spare: list[bpy.types.ID] = []
        self._renamed: list[bpy.types.Action] = []
        self._unjudged: list[tuple[bpy.types.Action, str]] = []
        self._told: dict[str, list[str]] = {kind: [] for kind in _NOTICES}

    def tell(self, kind: str, subject: str) -> None:
        self._told[kind].append(subject)

    def _is_new(self, block: bpy.types.ID) -> bool:
        is_new = block.is_editable and block not in self._seen
        self._seen.add(block)
        return bool(is_new)

    def action(self, action: bpy.types.Action | None) -> None:
        """Keep a baked action that is to stop playing, if it was edited or renamed."""
        if action and self._is_new(action):
            if is_renamed(action):
                self._journal.set(action, use_fake_user=True)
                self._renamed.append(action)
                self._kept += [(action, action.name)] * is_edited(action)
            elif is_edited(action):
                self._keep(action)
            elif UNJUDGED in action:
                self._unjudged.append((self._copy(action), f"{without_number(action.name)[:50]} old"))

    def actions_on(self, obj: bpy.types.Object) -> None:
        """Keep the actions of an object that is about to go. Blender would drop the animator's own on saving."""
        for owner in (obj, getattr(obj.data, "shape_keys", None)):
            self.action(baked_action(owner))
            for player in action_holders(owner):
                if player.action and player.action.is_editable and not holds_baked(player):
                    self._journal.set(player.action, use_fake_user=True)

    def data(self, block: bpy.types.ID) -> None:
        """Keep a copy of a mesh, an armature, a material, a node tree or a text."""
        if self._is_new(block):
            self._keep(block)

    def if_unused(self, block: bpy.types.ID | None) -> None:
        """Keep a mesh, an armature or a material, unless others go on using it."""
        if block and not block.use_fake_user and self._is_new(block):
            self._journal.set(block, use_fake_user=True)
            self._spare.append(block)

    def _copy(self, block: bpy.types.ID) -> bpy.types.ID:
        """What is kept is a copy, as the block itself may have other users."""
        copy = block.copy()
        self._journal.on_failure(bpy.data.batch_remove, [copy])
        disown(copy)
        return copy

    def _keep(self, block: bpy.types.ID) -> None:
        copy = self._copy(block)
        copy.use_fake_user = True
        stem, dot, ending = without_number(block.name).partition(".srt")
        self._kept.append((copy, f"{stem[:50]} edited{dot}{ending}"))

    def objects(self, objects: Sequence[bpy.types.Object]) -> None:
        """Keep copies, as a collection that is named after the first."""
        name = f"{objects[0].name[:50]} edited"
        self._kept.append((self._collection(name, objects, "edited"), name))

    def unjudged(self, name: str, objects: Iterable[bpy.types.Object]) -> None:
        """Keep copies of objects that may or may not have been worked on, in one collection named after `name`."""
        self.tell("UNSURE", f"'{self._collection(f'{name[:50]} kept', objects, 'kept').name}'")

    def _collection(self, name: str, members: Iterable[bpy.types.Object], ending: str) -> bpy.types.Collection:
        objects, collection = dict.fromkeys(members), bpy.data.collections.new(name)
        self._journal.on_failure(bpy.data.collections.remove, collection)
        collection.use_fake_user = True
        for obj in objects:
            build_pose(obj)
        for original, copy in duplicate(objects, self._journal).items():
            disown(copy)
            if original in objects:
                copy.name = f"{original.name[:50]} {ending}"
                collection.objects.link(copy)
                if copy.parent and original.parent not in objects:
                    copy.parent = None
        return collection

    def finish(self) -> list[str]:
        """Name what was kept, and return the notices. Call once the last bake has been removed."""
        for action in self._renamed:
            if action.users == 1:
                disown(action)
        for block in self._spare:
            block.use_fake_user = block.users == 1
            if block.use_fake_user:
                self._kept.append((block, block.name if is_renamed(block) else f"{block.name[:50]} edited"))
                disown(block)
        for block, name in self._kept:
            if block.name != name:
                block.name = name
            self.tell(block.id_type, f"'{block.name}'")
        if self._unjudged:
            holder = bpy.data.collections.new("Old keys")
            holder.use_fake_user, holder["actions"] = True, [action for action, _ in self._unjudged]
            for action, name in self._unjudged:
                action.name, action.use_fake_user = name, False
            self.tell("UNJUDGED", f"'{holder.name}'")
        return [_NOTICES[kind].format(first_few(sorted(found))) for kind, found in self._told.items() if found]
