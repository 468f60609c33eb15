"""Source characters, props and things in the scene stop rendering while a bake stands in for them."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..shot.model import Shot
from .animation import curves_of
from .attachments import ancestry, followers
from .evaluation import blinks

BOX_MARK = "vh_box"  # on an object that stands for one of the shot's boxes (0), posts (1) or balls (2)
_HIDDEN = "vh_hidden"  # on a crowd's collection: the objects that its bake hid
_MUTED = "vh_muted"  # likewise, those whose keys would have shown them again


def scene_props(scene: bpy.types.Scene, shot: Shot) -> set[bpy.types.Object]:
    props = [prop for character in shot.characters for prop in character.props if prop.file in (None, shot.scene)]
    return _with_children(scene, {prop.object for prop in props})


def _with_children(scene: bpy.types.Scene, names: set[str | None]) -> set[bpy.types.Object]:
    exact = {name for name in names if name and name in scene.objects}
    loose = {name.casefold() for name in names - exact if name}
    named = [obj for obj in scene.objects if obj.name in exact or obj.name.casefold() in loose]
    return {member for obj in named for member in (obj, *obj.children_recursive)}


def _stand_ins(scene: bpy.types.Scene, shot: Shot) -> set[bpy.types.Object]:
    made = [scene.objects.get(thing.name) for thing in shot.things if not thing.object]
    return {obj for obj in made if obj and BOX_MARK in obj}


def cast_sources(scene: bpy.types.Scene, shot: Shot) -> set[bpy.types.Object]:
    """The scene's objects that the shot's characters, props and boxes are copied from."""
    present = [character for character in shot.characters if character.file in (None, shot.scene)]
    names = {character.armature for character in present}
    if any(character.file and not character.armature for character in present):
        heroes = {thing.object.casefold() for thing in shot.things if thing.object}
        rigs = (obj for obj in scene.objects if obj.type == "ARMATURE")
        rigs = (obj for obj in rigs if not any("vh_group" in each for each in ancestry(obj)))  # not our agents'
        names |= {obj.name for obj in rigs if obj.name.casefold() not in heroes}
    sources = _with_children(scene, names) | scene_props(scene, shot)
    return (followers(sources, scene.objects) if sources else sources) | _stand_ins(scene, shot)


def hide_sources(sources: set[bpy.types.Object], crowd: bpy.types.Collection) -> None:
    editable = [obj for obj in sources if obj.type != "ARMATURE" and obj.is_editable]
    muted = [obj for obj in editable if blinks(obj)]
    hidden = [obj for obj in editable if not obj.hide_render or obj in muted]
    for key, objects in ((_HIDDEN, hidden), (_MUTED, muted)):
        if objects:
            crowd[key] = {str(number): obj for number, obj in enumerate(objects)}
    set_sources_hidden([crowd], True)


def set_sources_hidden(crowds: list[bpy.types.Collection], hidden: bool) -> None:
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
    """The scene as it was before these bakes."""
    set_sources_hidden(crowds, False)
    try:
        yield
    finally:
        set_sources_hidden(crowds, True)
