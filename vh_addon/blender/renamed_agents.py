"""Passing a group's new name on to its baked agents, its heroes and the bake's take, so that locks still hold."""

import io
import json
import zipfile
from contextlib import suppress

import bpy

from ..errors import InputError
from ..shot.notes import Member
from ..takes.archive import HEADER, Archive
from .ownership import refuse_newer_bake, without_guests
from .stored_takes import baked_take, replace_baked_take


def rename_agents(scene: bpy.types.Scene, old: str, new: str) -> None:
    try:
        refuse_newer_bake(scene, scene.name)
    except InputError:
        return
    with suppress(InputError):  # the next bake says that the take is damaged
        if archive := baked_take(scene):
            with archive.reading():
                names = {group["name"] for group in archive.header["groups"]}
                if new in names:  # they are in a take that was made under this name
                    return
                if old in names:
                    replace_baked_take(scene, _renamed(archive, old, new))
    rigs = {obj for obj in without_guests(scene, scene.objects) if obj.get("vh_group") == old and obj.is_editable}
    for obj in list(scene.objects):
        if (rig := obj if obj in rigs else obj.parent) in rigs and obj.is_editable:
            was, now = (Member(name, rig.get("vh_number", 0)).rig_name for name in (old, new))
            if obj.name.startswith(was):
                obj.name = now + obj.name.removeprefix(was)
    for rig in rigs:
        rig["vh_group"] = new


def _renamed(archive: Archive, old: str, new: str) -> bytes:
    """It forgets its own shot, which has the old name, and so counts as changed."""
    groups = [group | {"name": new} if group["name"] == old else group for group in archive.header["groups"]]
    header, file = json.dumps(archive.header | {"groups": groups, "shot": None}), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive.content)) as source, zipfile.ZipFile(file, "w") as copy:
        for entry in source.infolist():
            copy.writestr(entry, header if entry.filename == HEADER else source.read(entry), compresslevel=1)
    return file.getvalue()
