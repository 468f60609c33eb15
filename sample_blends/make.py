"""Makes the demos' sets, and the samples, each of which is a demo that is set up in the sidebar.

Run `python -m sample_blends.make` in the repository's root, with bpy 4.5 so that every supported Blender opens them.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy

import vh_addon
from vh_addon.blender.shot_files.shot_import import import_shot
from vh_addon.shotfile.readers.shot import read_shot

from .battlefield import build_battlefield
from .concourse import build_concourse
from .hills import build_hills
from .plaza import build_plaza
from .stadium import build_stadium
from .stages import build_garden, build_museum
from .street import build_street

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "presets" / "demos" / "plaza.yaml"
SAMPLES = {"plaza": "plaza", "kiosk": "queue", "door": "ghost", "crossing": "crossing"}  # each with its demo
STAGES = {
    "street": build_street,
    "garden": build_garden,
    "museum": build_museum,
    "stadium": build_stadium,
    "battlefield": build_battlefield,
}


def _tidy_screens() -> None:
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                view = area.spaces.active.region_3d
                view.view_perspective, view.view_distance = "CAMERA" if bpy.context.scene.camera else "PERSP", 28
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
    for name, build in STAGES.items():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build(bpy.context.scene)
        bpy.context.scene.frame_set(1)
        _tidy_screens()
        _save(DEMO.with_name(f"{name}.blend"))


def make_concourse() -> None:
    build_concourse()
    _tidy_screens()
    _save(DEMO.with_name("concourse.blend"))


def make_samples() -> None:
    vh_addon.register()
    for name, demo in SAMPLES.items():
        path = DEMO.with_stem(demo)
        # An appended set would record the path that it came from.
        if scene_file := read_shot(path).scene:
            bpy.ops.wm.open_mainfile(filepath=str(scene_file))
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if warnings := import_shot(path, bpy.context.window_manager.windows[0]):
            sys.exit("\n".join(warnings))
        bpy.data.batch_remove([scene for scene in bpy.data.scenes if scene != bpy.context.scene])
        _presets_to_nodes(bpy.context.scene)
        _tidy_screens()
        _save(ROOT / "sample_blends" / f"{name}.blend")
    vh_addon.unregister()


def _presets_to_nodes(scene: bpy.types.Scene) -> None:
    """So that the sample has a state machine to look into. Groups with one preset share a tree."""
    trees: dict[str, bpy.types.NodeTree] = {}
    for number, group in enumerate(scene.vh.groups):
        if group.behaviour == "PRESET":
            if group.preset not in trees:
                scene.vh.active_group = number
                bpy.ops.vh.new_group_behaviour()
            group.tree = trees.setdefault(group.preset, group.tree)
    scene.vh.active_group = 0


def main() -> None:
    if bpy.app.version[:2] != (4, 5):
        sys.exit("Blender 4.5 cannot open files from later versions. Run this with Python 3.11 and bpy 4.5.")
    make_hills()
    make_stages()
    make_concourse()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build_plaza(bpy.context.scene)
    _tidy_screens()
    _save(DEMO.with_suffix(".blend"))
    make_samples()


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module can hang or crash while Python shuts down
