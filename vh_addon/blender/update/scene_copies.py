"""A Linked Copy of a scene shares its crowd and heroes, until one of the two is to change them."""

import bpy

from ..stored.copies import duplicate
from ..stored.heroes import own_heroes
from ..stored.ownership import BAKED_IN, CROWD, baked_crowds, claim, own_objects
from ..utils.attachments import ancestry
from ..utils.hierarchy import layers_in
from ..utils.journal import Journal, undoable, update_value
from ..utils.references import repoint

_LAYER_SETTINGS = ("exclude", "holdout", "indirect_only", "hide_viewport")


def make_own(scene: bpy.types.Scene) -> bool:
    """Separate a scene from its copies, before changing its agents, heroes or baked take. Return whether it shared."""
    with undoable() as journal:
        return separate_from_copies(scene, journal)


def separate_from_copies(scene: bpy.types.Scene, journal: Journal) -> bool:
    """Give duplicates to all but the scene that baked a crowd, which files may point at. Return whether any got one."""
    others = [each for each in bpy.data.scenes if each != scene and each.get(CROWD) == scene.get(CROWD)]
    held = _crowd_of(scene) if others else set()
    sharers = [each for each in others if each.is_editable and not held.isdisjoint(_crowd_of(each))]
    if sharers:
        first = min((scene, *sharers), key=lambda each: (each.name != each.get(BAKED_IN), len(each.name), each.name))
        for copy in sharers if first == scene else [scene]:
            _give_duplicates(copy, journal)
    return bool(sharers)


def _crowd_of(scene: bpy.types.Scene) -> set[bpy.types.ID]:
    return {*baked_crowds(scene), *own_objects(scene), *own_heroes(scene)}


def _give_duplicates(scene: bpy.types.Scene, journal: Journal) -> None:
    """Give it duplicates of its crowd, of what hangs from that, and of each collection that holds any of this."""
    crowds, own = baked_crowds(scene), [*own_objects(scene), *own_heroes(scene)]
    found = set(own)
    objects = [obj for obj in scene.objects if obj.is_editable and not found.isdisjoint(ancestry(obj))]
    states = [(layer, obj, obj.hide_get(view_layer=layer), obj.select_get(view_layer=layer))
              for layer in scene.view_layers for obj in set(objects).intersection(layer.objects)]  # fmt: skip
    settings = [(layer, each.collection, [getattr(each, name) for name in _LAYER_SETTINGS])
                for layer in scene.view_layers for each in layers_in(layer.layer_collection)]  # fmt: skip
    copies = duplicate(objects, journal)
    for collection in scene.collection.children_recursive:
        holds = not found.isdisjoint(collection.all_objects) or not copies.keys().isdisjoint(collection.all_objects)
        if collection.is_editable and (holds or set(crowds) & {collection, *collection.children_recursive}):
            copies[collection] = collection.copy()
    for crowd in map(copies.__getitem__, crowds):
        for key, text in crowd.items():
            if isinstance(text, bpy.types.Text):
                crowd[key] = copies[text] = text.copy()
                copies[text].use_fake_user = False
    for collection in [each for each in copies.values() if isinstance(each, bpy.types.Collection)]:
        for members in (collection.objects, collection.children):
            for member in [each for each in members if each in copies]:
                members.unlink(member)
                members.link(copies[member])
    for members in (scene.collection.objects, scene.collection.children):
        for member in [each for each in members if each in copies]:
            journal.unlink(members, member)
            journal.link(members, copies[member])
    repoint([scene], copies, journal)
    if scene.camera in copies:
        journal.set(scene, camera=copies[scene.camera])
    claim(scene, [copies[each] for each in (*crowds, *own)], journal)

    for layer in scene.view_layers:
        wanted = {copies.get(collection, collection): values for its, collection, values in settings if its == layer}
        for each in layers_in(layer.layer_collection):
            for name, value in zip(_LAYER_SETTINGS, wanted[each.collection]):
                update_value(each, name, value)
        layer.update()
    for layer, obj, is_hidden, is_selected in states:
        copies[obj].hide_set(is_hidden, view_layer=layer)
        copies[obj].select_set(is_selected, view_layer=layer)
