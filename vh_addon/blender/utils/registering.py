"""Finding what to register with Blender, and remembering how to take it away again."""

from contextlib import ExitStack
from types import ModuleType
from typing import Any

import bpy


def classes_in(*modules: ModuleType) -> list[Any]:
    """Return the `VH_` classes that the modules define, in the order of their definitions."""
    named = ((module, kind) for module in modules for name, kind in vars(module).items() if name.startswith("VH_"))
    return [kind for module, kind in named if kind.__module__ == module.__name__]


class Additions(ExitStack):
    """What has been added to Blender's menus, handlers and key maps. `close` removes it all."""

    def append(self, holder: Any, item: Any) -> None:
        """Add an item to a menu or a list."""
        holder.append(item)
        self.callback(holder.remove, item)

    def add_shortcut(self, keymap: str, space_type: str, operator: str, *event: str, **modifiers: bool) -> None:
        """Bind a key's type and value to an operator, if Blender has key maps for add-ons."""
        if configuration := bpy.context.window_manager.keyconfigs.addon:
            items = configuration.keymaps.new(name=keymap, space_type=space_type).keymap_items
            self.callback(items.remove, items.new(operator, *event, **modifiers))
