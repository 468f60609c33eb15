"""Passing groups' new names on to their baked agents, their heroes and the bake's take, which always agree."""

from collections.abc import Mapping
from contextlib import suppress

import bpy

from ...base.errors import InputError
from ...retakes.group_matching import new_names, renamed_take, without_clashes
from ...shot.model import Shot
from ...shot.notes import Member
from ..utils.animated import actions_of
from .ownership import GIVEN_NAME, refuse_newer_bake, without_other_shots
from .takes import baked_take, replace_baked_take


def follow_renames(scene: bpy.types.Scene, shot: Shot) -> None:
    """Rename agents after groups renamed outside the sidebar. Call before the set is read, as heroes are not in it."""
    with suppress(InputError):  # the bake says that the take is damaged, if it needs it
        if (archive := baked_take(scene)) and (names := new_names(archive, shot)):
            _rename(scene, names)


def rename_agents(scene: bpy.types.Scene, old: str, new: str) -> None:
    """Give a group's baked agents and heroes its new name, unless the bake is in a later format."""
    with suppress(InputError):
        refuse_newer_bake(scene, scene.name)
        _rename(scene, {old: new})


def _rename(scene: bpy.types.Scene, names: Mapping[str, str]) -> None:
    with suppress(InputError):
        if archive := baked_take(scene):
            if not (names := without_clashes(archive, names)):
                return
            replace_baked_take(scene, renamed_take(archive, names))
    own = without_other_shots(scene, scene.objects)
    rigs = {obj for obj in own if obj.get("vh_group") in names and obj.is_editable}
    wanted: dict[bpy.types.ID, str] = {}
    for obj in scene.objects:
        if (rig := obj if obj in rigs else obj.parent) in rigs:
            old = rig["vh_group"]
            was, now = (Member(name, rig.get("vh_number", 0)).rig_name for name in (old, names[old]))
            for block in (obj, *actions_of(obj)):
                if block.is_editable and block.name.startswith(was):
                    wanted[block] = now + block.name.removeprefix(was)
                if block.is_editable and str(block.get(GIVEN_NAME)).startswith(was):
                    block[GIVEN_NAME] = now + block[GIVEN_NAME].removeprefix(was)
    for _ in range(2):  # one may want the name that another has yet to give up
        for block, name in wanted.items():
            block.name = name
    for rig in rigs:
        rig["vh_group"] = names[rig["vh_group"]]
