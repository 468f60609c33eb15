"""Source characters, props and things in the scene stop rendering while a bake stands in for them."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ...shot.model import Shot
from ..utils.animated import curves_of
from ..utils.attachments import ancestry, followers, rendered_objects
from ..utils.evaluation import has_keyed_visibility
from ..utils.hierarchy import is_open

BOX_MARK = "vh_box"  # on an object that stands for one of the shot's boxes (0), posts (1) or balls (2)
_HIDDEN = "vh_hidden"  # on a crowd's collection: the objects and collections that its bake hid
_MUTED = "vh_muted"  # likewise, those whose keys would have shown them again
_LINKED = "vh_linked_sources"  # on a collection that was made to hide linked objects


def _with_children(scene: bpy.types.Scene, names: set[str | None]) -> set[bpy.types.Object]:
    exact = {name for name in names if name and name in scene.objects}
    loose = {name.casefold() for name in names - exact if name}
    named = [obj for obj in scene.objects if obj.name in exact or obj.name.casefold() in loose]
    return {member for obj in named for member in (obj, *obj.children_recursive)}


def cast_sources(scene: bpy.types.Scene, shot: Shot) -> set[bpy.types.Object]:
    """Find the scene's objects that the shot's characters, props and boxes are copied from."""
    present = [character for character in shot.characters if character.file in (None, shot.scene)]
    names = {character.armature for character in present}
    if any(character.file and not character.armature for character in present):
        heroes = {thing.object.casefold() for thing in shot.things if thing.object}
        rigs = (obj for obj in scene.objects if obj.type == "ARMATURE")
        rigs = (obj for obj in rigs if not any("vh_group" in each for each in ancestry(obj)))  # not our agents'
        names |= {obj.name for obj in rigs if obj.name.casefold() not in heroes}
    props = [prop for character in shot.characters for prop in character.props if prop.file in (None, shot.scene)]
    sources = _with_children(scene, names | {prop.object for prop in props})
    sources |= _instancers(scene, names) if present else set()
    named = [scene.objects.get(thing.name) for thing in shot.things if not thing.object]
    boxes = {obj for obj in named if obj and BOX_MARK in obj}
    return (followers(sources, scene.objects) if sources else sources) | boxes


def _instancers(scene: bpy.types.Scene, names: set[str | None]) -> set[bpy.types.Object]:
    """Find the instances of these rigs' collections, which is how File > Link brings a character in."""
    rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.name in names] if any(names) else []
    holders = {each for rig in rigs if rig.name not in scene.objects for each in rig.users_collection}
    holders |= {each for each in bpy.data.collections if holders and not holders.isdisjoint(each.children_recursive)}
    return {obj for obj in scene.objects if obj.instance_collection in holders} if holders else set()


def hide_sources(sources: set[bpy.types.Object], crowd: bpy.types.Collection) -> None:
    """Stop the sources rendering, and note on the crowd's collection what was changed."""
    drawn = [obj for obj in sources if obj.type != "ARMATURE"]
    editable = [obj for obj in drawn if obj.is_editable]
    muted = [obj for obj in editable if has_keyed_visibility(obj)]
    hidden = [obj for obj in editable if not obj.hide_render or obj in muted]
    hidden += _wrap_linked({obj for obj in drawn if not (obj.is_editable or obj.hide_render)})
    for key, objects in ((_HIDDEN, hidden), (_MUTED, muted)):
        if objects:
            crowd[key] = {str(number): obj for number, obj in enumerate(objects)}
    set_sources_hidden([crowd], True)


def _wrap_linked(linked: set[bpy.types.Object]) -> list[bpy.types.Collection]:
    """Move linked data, which cannot be told not to render, into collections that can. Return those."""
    scene, wrappers = bpy.context.scene.collection, []
    for holder in (scene, *scene.children_recursive) if linked else ():
        if not is_open(holder):
            continue
        objects = [obj for obj in holder.objects if obj in linked]
        children = [each for each in holder.children if each.library and not linked.isdisjoint(each.all_objects)]
        if not (objects or children):
            continue
        if _LINKED not in holder:
            wrapper = bpy.data.collections.new("Linked sources")
            wrapper[_LINKED] = True
            holder.children.link(wrapper)
            for obj in objects:
                wrapper.objects.link(obj)
                holder.objects.unlink(obj)
            for child in children:
                for obj in set(rendered_objects(child)) - linked - set(holder.objects):  # these must go on rendering
                    holder.objects.link(obj)
                wrapper.children.link(child)
                holder.children.unlink(child)
            holder = wrapper
        wrappers.append(holder)
    return wrappers


def set_sources_hidden(crowds: list[bpy.types.Collection], hidden: bool) -> None:
    """Hide or show the sources that these bakes stand in for."""
    for crowd in crowds:
        for obj in filter(None, crowd.get(_MUTED, {}).values()):
            for curve in curves_of(obj, "hide_render"):
                curve.mute = hidden
        for obj in filter(None, crowd.get(_HIDDEN, {}).values()):
            obj.hide_render = hidden
            if BOX_MARK in obj:  # it would hide the baked door as that opens
                obj.display_type = "WIRE" if hidden else "TEXTURED"


@contextmanager
def sources_shown(crowds: list[bpy.types.Collection]) -> Iterator[None]:
    """Put the scene for a while as it was before these bakes."""
    set_sources_hidden(crowds, False)
    try:
        yield
    finally:
        set_sources_hidden(crowds, True)
