"""Source characters and props in the scene stop rendering while a crowd stands in for them."""

import bpy

from ..shot.model import Shot

_HIDDEN = "vh_hidden"  # on a crowd's collection: the objects that its bake hid


def scene_props(scene: bpy.types.Scene, shot: Shot) -> set[bpy.types.Object]:
    props = [prop for character in shot.characters for prop in character.props if prop.file in (None, shot.scene)]
    return _with_children(scene, {prop.object for prop in props})


def _with_children(scene: bpy.types.Scene, names: set[str | None]) -> set[bpy.types.Object]:
    wanted = {name.casefold() for name in names if name}
    named = [obj for obj in scene.objects if obj.name.casefold() in wanted]
    return {member for obj in named for member in (obj, *obj.children_recursive)}


def hide_sources(scene: bpy.types.Scene, shot: Shot, crowd: bpy.types.Collection) -> None:
    """Call before the crowd joins the scene."""
    present = [character for character in shot.characters if character.file in (None, shot.scene)]
    names = {character.armature for character in present}
    if any(character.file and not character.armature for character in present):
        names |= {obj.name for obj in scene.objects if obj.type == "ARMATURE"}
    sources = _with_children(scene, names) | scene_props(scene, shot)
    sources |= {obj for obj in scene.objects if obj.find_armature() in sources}
    hidden = [obj for obj in sources if obj.type != "ARMATURE" and obj.is_editable and not obj.hide_render]
    if hidden:
        crowd[_HIDDEN] = {str(number): obj for number, obj in enumerate(hidden)}
        set_sources_hidden([crowd], True)


def set_sources_hidden(crowds: list[bpy.types.Collection], hidden: bool) -> None:
    for crowd in crowds:
        for obj in crowd.get(_HIDDEN, {}).values():
            if obj is not None:
                obj.hide_render = hidden
