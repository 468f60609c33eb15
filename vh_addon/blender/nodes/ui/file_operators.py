"""The operators that make a whole behaviour, or write one out."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....base.errors import InputError, suggest
from ....base.files import check_outputs, replacing
from ....behaviour.library import VERSION, presets
from ...files.importing import open_files
from .. import edits, sources
from ..documents import as_file, files_used, tree_to_document
from .framing import view_all
from .operators import EditorOperator, in_editor, load_tree, starter_tree


def _show(context: bpy.types.Context, tree: bpy.types.NodeTree) -> None:
    tree.use_fake_user = True  # or it is lost on saving, until a group uses it
    if in_editor(context):
        context.space_data.path.start(tree)
        view_all(context)


class VH_OT_new_behaviour(EditorOperator):
    """Start a state machine"""

    bl_idname = "vh.new_behaviour"
    bl_label = "New Behaviour"

    name: StringProperty(name="Name", default="Behaviour", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        _show(context, starter_tree(self.name))


class VH_OT_load_behaviour_preset(EditorOperator):
    """Open a copy of a preset as nodes"""

    bl_idname = "vh.load_behaviour_preset"
    bl_label = "Load Preset"

    preset: StringProperty(name="Preset", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, _context: bpy.types.Context, given: Any) -> str:
        return sources.help_of(sources.preset_path(given.preset))

    def act(self, context: bpy.types.Context) -> None:
        if (path := sources.preset_path(self.preset)) is None:
            raise InputError(f"There is no preset named '{self.preset}'. {suggest(self.preset, presets())}")
        _show(context, load_tree(context, path))


class VH_OT_import_behaviour(EditorOperator, ImportHelper):
    """Open a behaviour file as nodes"""

    bl_idname = "vh.import_behaviour"
    bl_label = "Import Behaviour"

    filter_glob: StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def act(self, context: bpy.types.Context) -> None:
        _show(context, load_tree(context, Path(bpy.path.abspath(self.filepath))))


class VH_OT_export_behaviour(EditorOperator, ExportHelper):
    """Write the behaviour, with all its levels, to a YAML file"""

    bl_idname = "vh.export_behaviour"
    bl_label = "Export Behaviour"
    bl_options = {"REGISTER"}
    filename_ext = ".yaml"

    filter_glob: StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})
    tree: StringProperty(name="Tree", description="If empty, the editor's", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if tree := edits.outermost_tree(context):
            self.tree, self.filepath = tree.name, bpy.path.clean_name(tree.name).lower() + self.filename_ext
        return super().invoke(context, event)

    def act(self, context: bpy.types.Context) -> None:
        named = (tree for tree in edits.behaviour_trees() if tree.name == self.tree)
        tree = next(named, None) if self.tree else edits.outermost_tree(context)
        if tree is None:
            raise InputError("There is no behaviour to export. Open one in the Behaviour Editor")
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        text = as_file({"version": VERSION} | tree_to_document(tree, path.parent))
        check_outputs([path], [*files_used(tree), *open_files()])
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
        self.report({"INFO"}, f"Wrote {path.name}")
