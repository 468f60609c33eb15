"""Importing and exporting shot files, baked crowds and H-Anim humanoids, and the entries in Blender's own menus."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....base.errors import InputError
from ....base.progress import finish
from ....formats.kinds import FORMATS
from ....shot.limits import HANIM_SUFFIXES
from ...scene.place_objects import select_only
from ...shot_files.shot_export import export_shot
from ...stored.ownership import all_crowds
from ...utils.attachments import ancestry
from .set_up import ShotOperator

_MENU_TEXT = "Crowd Shot (.yaml)"


class _ShotFileOperator(ShotOperator):
    filename_ext = ".yaml"
    filter_glob: StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})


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


class VH_OT_export_crowd(ShotOperator, ExportHelper):
    """Write the baked crowd, as this scene plays it, for another program"""

    bl_idname = "vh.export_crowd"
    bl_label = "Export Crowd"
    bl_options = set[str]()
    needs = {"Nothing is baked": lambda context: all_crowds(context.scene)}

    filename_ext = ".glb"
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in FORMATS), options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="A script may leave this out, and end the file's name as it wishes",
        items=[(suffix[1:].upper(), f"{label} ({suffix})", "") for suffix, label in FORMATS.items()],
        options={"SKIP_SAVE"},
    )
    with_set: BoolProperty(name="Set", description="Also export all else that renders", default=True)
    only_selected: BoolProperty(name="Selected Only", description="Leave the other agents out")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.format = self.format  # from here on the menu decides the name's ending
        return ExportHelper.invoke(self, context, event)

    def check(self, _context: bpy.types.Context) -> bool:
        before: str = self.properties.filepath
        path, suffix = Path(before), f".{self.format.lower()}"
        if path.name and path.suffix.lower() != suffix and not before.endswith(("/", "\\")):
            self.filepath = (before.removesuffix(path.suffix) if path.suffix.lower() in FORMATS else before) + suffix
        return self.filepath != before

    def act(self, context: bpy.types.Context) -> None:
        from ...exchange.exporting import export_scene  # brings in numba

        if self.properties.is_property_set("format"):
            self.check(context)
        selected = context.selected_objects if self.only_selected else ()
        agents = {each["vh_agent"] for obj in selected for each in ancestry(obj) if "vh_agent" in each}
        if self.only_selected and not agents:
            raise InputError("No agent is selected. Select some, or turn off Selected Only.")
        manager, path = context.window_manager, Path(bpy.path.abspath(self.filepath))
        manager.progress_begin(0, 1)
        try:
            steps = export_scene(path, agents=agents, with_set=self.with_set)
            files, notices = finish(steps, lambda progress: manager.progress_update(progress.done))
        except OSError as error:
            raise InputError(f"{path}: the export failed ({error}). Check the folder and its free space.") from error
        finally:
            manager.progress_end()
        self.tell(f"Exported {files[0].name if len(files) == 1 else f'{len(files)} files'}", notices)


class VH_OT_import_humanoid(ShotOperator, ImportHelper):
    """Add the H-Anim humanoids of an X3D or VRML file, as armatures with their meshes and actions"""

    bl_idname = "vh.import_humanoid"
    bl_label = "Import Humanoid"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in HANIM_SUFFIXES), options={"HIDDEN"})

    def act(self, context: bpy.types.Context) -> None:
        from ...files.hanim_import import import_humanoids  # brings in numba

        rigs = import_humanoids(Path(bpy.path.abspath(self.filepath)))
        select_only(rigs[0], context.view_layer)
        for rig in rigs:
            rig.select_set(True)
        self.report({"INFO"}, f"Imported {rigs[0].name if len(rigs) == 1 else f'{len(rigs)} humanoids'}")


def _draw_import(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator("vh.import_shot", text=_MENU_TEXT)
    menu.layout.operator("vh.import_humanoid", text="H-Anim Humanoid (.x3d, .x3dv, .wrl)")


def _draw_export(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator("vh.export_shot", text=_MENU_TEXT)
    menu.layout.operator("vh.export_crowd", text="Baked Crowd (.glb, .fbx, .usdc, .abc, .bvh, .x3d)")


def _draw_add(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.menu("VH_MT_add", icon="COMMUNITY")


MENU_ITEMS = {"TOPBAR_MT_file_import": _draw_import, "TOPBAR_MT_file_export": _draw_export, "VIEW3D_MT_add": _draw_add}
