"""What all nodes share: settings and sockets that follow a Form, and how they are drawn."""

import textwrap

import bpy
from bpy.props import BoolProperty, CollectionProperty

from ..utils.widgets import Layout
from . import checking, edits
from .fields import CALLS, Field, titled
from .forms import Form
from .sockets import PART, add_socket, keyed
from .value_rows import BUTTON, LETTER, draw_value, text_width, widget_width
from .values import VH_PG_value

_LEAST_WIDTH, _MARGINS = 130, 24
_HEADER, _ROW = 38, 22


def refit(node: "BehaviourNode", _context: bpy.types.Context) -> None:
    if not edits.is_quiet():
        node.follow_form()
        node.fit()
        edits.mark_edited(node.id_data)


class BehaviourNode(bpy.types.Node):
    kind: str
    tint: tuple[float, float, float]
    width: float
    bl_width_max = 1200

    settings: CollectionProperty(type=VH_PG_value)
    expanded: BoolProperty(
        name="All Options", description="Show the options that are not in use too", options=set(), update=refit
    )

    def __init_subclass__(cls) -> None:
        if isinstance(form := vars(cls).get("form"), Form):  # a fixed form gives Blender its label and tooltip
            cls.bl_label, cls.__doc__ = form.title, form.help

    @classmethod
    def poll(cls, tree: bpy.types.NodeTree) -> bool:
        return tree.bl_idname == edits.TREE_TYPE

    @property
    def form(self) -> Form:
        raise NotImplementedError

    def add_own_sockets(self) -> None:
        """Add the sockets that its Form does not list."""

    def init(self, _context: bpy.types.Context) -> None:
        with edits.quietly():
            self.use_custom_color, self.color = True, self.tint
            self.add_own_sockets()
            self.follow_form()
            self.fit()

    def follow_form(self) -> None:
        """Add what the Form has. What it no longer has is kept if it is in use."""
        form = self.form
        sockets = {field.name: field for field in form.fields if field.sort in CALLS}
        values = {field.name: field for field in form.fields if field.sort not in CALLS}
        with edits.quietly():
            for number, value in reversed(list(enumerate(self.settings))):
                if value.name not in values and value.mode == "UNSET":
                    self.settings.remove(number)
            for key, field in values.items():
                self.setting(key).adopt(field)
            for socket in list(self.inputs):
                wanted = sockets.get(socket.key)
                stale = wanted.sort != socket.role if wanted else socket.key != "from"
                if stale and not socket.is_linked and not (socket.key == PART and form.parts):
                    self.inputs.remove(socket)
            if form.parts and not keyed(self.inputs, PART):
                self.add_part()
            for key, field in sockets.items():
                found = keyed(self.inputs, key) or [add_socket(self.inputs, field.sort, key, titled(key), field.help)]
                found[0].hide = not (field.main or self.expanded or found[0].is_linked)

    def setting(self, key: str) -> VH_PG_value:
        if key not in self.settings:
            self.settings.add().name = key
        return self.settings[key]

    def add_part(self) -> None:
        count = len(keyed(self.inputs, PART))
        add_socket(self.inputs, self.form.parts, PART, f"{count + 1}")
        self.inputs.move(len(self.inputs) - 1, count)

    def socket_label(self, socket: bpy.types.NodeSocket) -> str:
        if socket.key != PART:
            return socket.name
        numbered = keyed(self.outputs if socket.is_output else self.inputs, PART)
        if socket == numbered[-1] and not socket.is_linked:
            return "Add Transition" if socket.is_output else "Add"
        return f"{numbered.index(socket) + 1}"

    @property
    def has_more(self) -> bool:
        return any(not field.main for field in self.form.fields)

    def shown(self, everything: bool = False) -> list[tuple[VH_PG_value, Field]]:
        known = {field.name: field for field in self.form.fields if field.sort not in CALLS}
        others = {value.name: Field(value.name, value.kind) for value in self.settings if value.name not in known}
        pairs = [(self.settings[key], field) for key, field in (known | others).items() if key in self.settings]
        return [
            (value, field)
            for value, field in pairs
            if everything or (field.sort != "note" and (self.expanded or field.main or value.mode != "UNSET"))
        ]

    def draw_label(self) -> str:
        return self.form.title

    def draw_header_rows(self, layout: Layout) -> None:
        """Draw the rows above its settings."""

    def header_size(self) -> tuple[float, int]:
        """Return the width that the rows above its settings need, and how many they are."""
        return 0, 0

    def draw_buttons(self, context: bpy.types.Context, layout: Layout) -> None:
        column = layout.column()
        column.enabled = not edits.is_newer(self.id_data)
        self.draw_settings(column, self.width)
        if lines := self.mistake_lines(checking.shown_mistakes(context).at(self)):
            box = column.box().column(align=True)
            box.alert, box.scale_y = True, 0.8
            for line in lines:
                box.label(text=line)

    def draw_settings(self, layout: Layout, width: float, everything: bool = False) -> None:
        layout.context_pointer_set("node", self)
        self.draw_header_rows(layout)
        shown = self.shown(everything)
        labels = max((text_width(field.label) for _, field in shown), default=0)
        for value, field in shown:
            draw_value(layout, value, field, min(labels / (width - _MARGINS), 0.6))

    def mistake_lines(self, mistakes: list[str]) -> list[str]:
        letters = max(int((self.width - _MARGINS - 16) / (LETTER - 0.8)), 10)
        return [line for mistake in mistakes for line in textwrap.wrap(mistake, letters)]

    def needed_width(self) -> float:
        shown = self.shown()
        labels = max((text_width(field.label) for _, field in shown), default=0)
        widgets = max((widget_width(*pair) + BUTTON for pair in shown), default=0)
        sockets = (text_width(socket.name) for socket in self.inputs)
        title = text_width(self.label or self.draw_label()) + 2 * BUTTON
        return max(_LEAST_WIDTH, _MARGINS + max(labels + widgets, self.header_size()[0], title, *sockets))

    def fit(self) -> None:
        self.width = max(self.needed_width(), self.width if self.expanded else 0)

    def needed_height(self, mistakes: list[str]) -> float:
        """Estimate its height, as Blender knows a node's size only once it has drawn it."""
        sockets = sum(not socket.hide for socket in (*self.inputs, *self.outputs))
        settings = sum(1 + len(value.entries) if value.mode == "LIST" else 1 for value, _ in self.shown())
        lines = len(self.mistake_lines(mistakes))
        return _HEADER + _ROW * (sockets + self.header_size()[1] + settings) + (16 * lines + 14 if lines else 0)
