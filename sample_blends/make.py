"""Makes the demos' sets, and the sample that has the plaza's shot set up in the sidebar.

Run `python -m sample_blends.make` in the repository's root, with bpy 4.5 so that every supported Blender opens them.
"""

import math
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

import vh_addon
from vh_addon.shot.model import Shot
from vh_addon.shot.places import Box, Disc, Place
from vh_addon.shot.reader import read_shot

from .hills import build_hills
from .plaza import build_plaza
from .stages import build_garden, build_museum
from .street import build_street

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "presets" / "demos" / "plaza.yaml"


def set_up(scene: bpy.types.Scene, shot: Shot) -> None:
    """Do in the sidebar what the shot file says."""
    scene.frame_start, scene.frame_end = shot.frame_range[0], shot.frame_range[-1]
    scene.vh.seed, scene.vh.set_collection = shot.seed, bpy.data.collections["Set"]
    empties = {place: _add_place(place) for place in shot.places}
    for group in shot.groups:
        bpy.ops.vh.add_group(name=group.name)
        added = scene.vh.groups[-1]
        added.count, added.radius = group.count, group.radius
        added.spawn, added.goal = empties[group.spawn], empties[group.goal] if group.goal else None
        added.speed_min, added.speed_max = group.speed
        if group.height:
            added.use_height, (added.height_min, added.height_max) = True, group.height
    scene.vh.active_group = 0


def _add_place(place: Place) -> bpy.types.Object:
    bpy.ops.vh.add_place(name=place.name, shape="ROUND" if isinstance(place, Disc) else "BOX")
    empty = bpy.context.object
    if isinstance(place, Disc):
        empty.location, empty.scale = place.at, (place.radius,) * 3
    elif isinstance(place, Box):
        empty.location, empty.scale = np.add(place.high, place.low) / 2, np.subtract(place.high, place.low) / 2
        empty.rotation_euler.z = math.radians(place.turn)
    return empty


def _tidy_screens() -> None:
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces.active.region_3d.view_perspective = "CAMERA"
            elif area.type == "FILE_BROWSER":
                area.spaces.active.params.directory = b"//"  # it starts as the maker's home folder


def _save(path: Path) -> None:
    """A .blend records where it was saved, so that is a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/{path.name}", compress=True, copy=True, relative_remap=False)
        shutil.copyfile(f"{folder}/{path.name}", path)


def make_hills() -> None:
    for name, traffic in (("hills", False), ("hills-traffic", True)):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build_hills(bpy.context.scene, traffic)
        bpy.context.scene.frame_set(1)
        _tidy_screens()
        _save(DEMO.with_name(f"{name}.blend"))


def make_stages() -> None:
    for name, build in (("street", build_street), ("garden", build_garden), ("museum", build_museum)):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build(bpy.context.scene)
        bpy.context.scene.frame_set(1)
        _tidy_screens()
        _save(DEMO.with_name(f"{name}.blend"))


def main() -> None:
    if bpy.app.version[:2] != (4, 5):
        sys.exit("Blender 4.5 cannot open files from later versions. Run this with Python 3.11 and bpy 4.5.")
    make_hills()
    make_stages()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build_plaza(bpy.context.scene)
    _tidy_screens()
    _save(DEMO.with_suffix(".blend"))
    vh_addon.register()
    set_up(bpy.context.scene, read_shot(DEMO))
    _save(ROOT / "sample_blends" / "plaza.blend")
    vh_addon.unregister()


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module can hang or crash while Python shuts down
