"""The nodes of operations and conditions. Each names its entry by string, so one class serves the whole vocabulary."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...behaviour.library import presets
from ...behaviour.registry import entries
from ..utils.widgets import Layout
from . import edits, forms, sources
from .base import BehaviourNode, refit
from .fields import CALLS, CONDITION, OPERATION, titled
from .forms import Form
from .machine_nodes import inner_property
from .sockets import add_socket
from .value_rows import BUTTON, field_width, text_width
from .wiring import levels


class _Word(BehaviourNode):
    word: StringProperty(name="Word", description="Its name in the vocabulary", update=refit)

    @property
    def form(self) -> Form:
        return forms.word_form(self.kind, self.word)

    def add_own_sockets(self) -> None:
        add_socket(self.outputs, self.kind, "out", "Do" if self.kind == OPERATION else "Holds")

    def follow_form(self) -> None:
        # The value after an unknown word was kept under that word. Its plug-in may have arrived since.
        entry, lead = entries(self.kind).get(self.word), self.settings.get(self.word)
        if entry and entry.parameters and self.word not in entry.parameters and lead:
            lead.name = next(iter(entry.parameters))
        super().follow_form()
        for field in self.form.fields:
            if (value := self.settings.get(field.name)) and value.mode == "YAML" and not value.entries:
                value.write(value.read())
        self.outputs[0].description = self.form.help


class VH_ND_operation(_Word):
    """An action, a steering behaviour, or a combination of them"""

    bl_label = "Operation"
    kind, tint = OPERATION, (0.12, 0.25, 0.19)


class VH_ND_condition(_Word):
    """A condition, or a combination of them"""

    bl_label = "Condition"
    kind, tint = CONDITION, (0.26, 0.18, 0.29)


def _presets(_node: Any, _context: bpy.types.Context, _typed: str) -> list[tuple[str, str]]:
    return [(name, sources.help_of(path)[:60]) for name, path in presets().items()]


class VH_ND_behaviour(BehaviourNode):
    __doc__ = forms.BEHAVIOUR.help
    bl_label, bl_icon = forms.BEHAVIOUR.title, "NODETREE"
    kind, tint = "behaviour", (0.1, 0.25, 0.28)

    source: EnumProperty(
        name="Source",
        items=[
            ("TREE", "Tree", "A behaviour in this file", "NODETREE", 0),
            ("PRESET", "Preset", "A behaviour that comes with the add-on", "PRESET", 1),
            ("FILE", "File", "A behaviour file", "FILE", 2),
        ],
        options=set(),
        update=refit,
    )
    inner: inner_property("The behaviour to run")
    preset: StringProperty(name="Preset", search=_presets, update=refit)
    file: StringProperty(name="File", subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"}, update=refit)

    @property
    def path(self) -> Path | None:
        if self.source == "FILE" and self.file:
            return Path(bpy.path.abspath(self.file, library=self.id_data.library))
        return sources.preset_path(self.preset) if self.source == "PRESET" else None

    @property
    def form(self) -> Form:
        if self.source == "TREE" and self.inner:
            return forms.behaviour_form(self.inner.declarations(), self.inner.help)
        path = self.path
        declarations = sources.declarations(sources.header(path).get("parameters"))
        return forms.behaviour_form(declarations, sources.help_of(path))

    @property
    def source_name(self) -> str:
        if self.source == "TREE":
            return self.inner.name if self.inner else ""
        return self.preset if self.source == "PRESET" else self.file

    def add_own_sockets(self) -> None:
        add_socket(self.outputs, OPERATION, "out", "Do")

    def draw_label(self) -> str:
        return titled(Path(self.source_name).stem.lstrip(".")) or self.bl_label

    def draw_header_rows(self, layout: Layout) -> None:
        row = layout.row(align=True)
        row.prop(self, "source", text="", icon_only=True)
        row.prop(self, {"TREE": "inner", "PRESET": "preset", "FILE": "file"}[self.source], text="")
        row.operator("vh.enter_node", text="", icon="NODETREE").node = self.name

    def header_size(self) -> tuple[float, int]:
        return min(text_width(self.source_name), 200) + 5 * BUTTON, 1


def _declared(node: "VH_ND_parameter", context: bpy.types.Context, _typed: str) -> list[str]:
    trees = levels(edits.outermost_tree(context) or node.id_data)
    return [each.name for tree in trees for each in tree.parameters if each.type in (node.role, "any")]


def _role_changed(node: "VH_ND_parameter", context: bpy.types.Context) -> None:
    if node.outputs[0].role != node.role:
        with edits.quietly():
            node.outputs.clear()
            node.add_own_sockets()
    refit(node, context)


class VH_ND_parameter(BehaviourNode):
    bl_icon = "RNA"
    kind, tint, form = "parameter", (0.1, 0.1, 0.11), forms.PARAMETER

    role: EnumProperty(name="Type", items=[(role, role.title(), "") for role in CALLS], update=_role_changed)
    reference: StringProperty(name="Parameter", search=_declared, update=refit)
    spread: BoolProperty(
        name="As Several Parts",
        description="If the argument is a list, and the only part of a combination, each of its items is a part",
        update=edits.changed,
    )

    def add_own_sockets(self) -> None:
        add_socket(self.outputs, self.role, "out", "Do" if self.role == OPERATION else "Holds")

    def draw_header_rows(self, layout: Layout) -> None:
        layout.prop(self, "reference", text="", icon="RNA")

    def header_size(self) -> tuple[float, int]:
        return field_width(self.reference, 2), 1
