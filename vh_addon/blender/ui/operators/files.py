"""Importing and exporting shot files, and the entries in Blender's own menus."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...shot_files.shot_export import export_shot
from .exchange import VH_OT_export_crowd, VH_OT_import_humanoid
from .set_up import ShotOperator

_MENU_TEXT = "Crowd Shot (.yaml)"


class _ShotFileOperator(ShotOperator):
    filename_ext = ".yaml"
    filter_glob: StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def tell(self, done: str, warnings: list[str]) -> None:
        self.report({"INFO"}, done)
        for warning in warnings:
            self.report({"WARNING"}, warning)


class VH_OT_import_shot(_ShotFileOperator, ImportHelper):
    """Set up a new scene from a shot file, with its set, places, objects, groups and behaviours"""

    bl_idname = "vh.import_shot"
    bl_label = "Import Shot"
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        from ...shot_files.shot_import import import_shot  # brings in numba

        path, window = Path(bpy.path.abspath(self.filepath)), context.window or context.window_manager.windows[0]
        warnings = import_shot(path, window)
        self.tell(f"Imported {path.name} into the scene '{window.scene.name}'", warnings)


class VH_OT_export_shot(_ShotFileOperator, ExportHelper):
    """Write this scene's crowd as a shot file, whose set is this .blend"""

    bl_idname = "vh.export_shot"
    bl_label = "Export Shot"
    bl_options = set[str]()

    def act(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        self.tell(f"Exported {path.name}", export_shot(context.scene, path))


def _import_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator("vh.import_shot", text=_MENU_TEXT)
    menu.layout.operator("vh.import_humanoid", text="H-Anim Humanoid (.x3d, .x3dv, .wrl)")


def _export_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator("vh.export_shot", text=_MENU_TEXT)
    menu.layout.operator("vh.export_crowd", text="Baked Crowd (.glb, .fbx, .usdc, .abc, .bvh, .x3d)")


def _add_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.menu("VH_MT_add", icon="COMMUNITY")


CLASSES = (VH_OT_import_shot, VH_OT_export_shot, VH_OT_export_crowd, VH_OT_import_humanoid)
MENU_ENTRIES = {
    "TOPBAR_MT_file_import": _import_entry,
    "TOPBAR_MT_file_export": _export_entry,
    "VIEW3D_MT_add": _add_entry,
}
