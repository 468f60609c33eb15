"""Changes to what was in the scene already, made so that a failure can take them back."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector


class Journal(ExitStack):
    def on_failure(self, step: Callable[..., object], *arguments: Any) -> None:
        """Have a failure call `step`. The last to be given runs first."""
        self.callback(step, *arguments)

    def remember(self, owner: Any, *names: str) -> None:
        """Have a failure put these attributes back, in this order."""
        for name in reversed(names):
            value = getattr(owner, name)
            is_view = isinstance(value, Euler | Matrix | Quaternion | Vector)
            self.on_failure(update_value, owner, name, value.copy() if is_view else value)

    def set(self, owner: Any, **values: Any) -> None:
        """Set the owner's attributes, in this order. A failure puts them back."""
        self.remember(owner, *values)
        for name, value in values.items():
            setattr(owner, name, value)

    def remember_marks(self, block: bpy.types.ID) -> None:
        """Have a failure put back our custom properties, and drop any that are new."""
        marks = {key: _copied(value) for key, value in block.items() if key.startswith("vh_")}
        self.on_failure(_set_marks, block, marks)

    def set_mark(self, block: bpy.types.ID, key: str, value: Any) -> None:
        """Set one custom property of a block. A failure puts it back as it was."""
        self.on_failure(*((block.__setitem__, key, _copied(block[key])) if key in block else (block.pop, key, None)))
        block[key] = value

    def drop_marks(self, block: bpy.types.ID, *keys: str) -> None:
        """Remove those of these custom properties of ours that it has."""
        self.remember_marks(block)
        for key in keys:
            block.pop(key, None)

    def take_marks(self, old: bpy.types.ID, new: bpy.types.ID) -> None:
        """Give `old` the custom properties of `new` in place of ours. It keeps the user's."""
        self.remember_marks(old)
        _set_marks(old, new)

    def unlink(self, members: Any, member: bpy.types.ID) -> None:
        """Unlink from a collection's objects or children. A failure puts it back in its old place."""
        self.on_failure(_reorder, members, list(members))
        members.unlink(member)

    def link(self, members: Any, member: bpy.types.ID) -> None:
        """Link a member to a collection's `objects` or `children`. A failure unlinks it."""
        members.link(member)
        self.on_failure(members.unlink, member)


@contextmanager
def undoable() -> Iterator[Journal]:
    """Open a journal, whose changes are taken back if the block raises an exception."""
    with Journal() as journal:
        yield journal
        journal.pop_all()


def _reorder(members: Any, order: list[bpy.types.ID]) -> None:
    now = list(members)
    first = next((index for index, pair in enumerate(zip(now, order)) if pair[0] != pair[1]), len(now))
    for member in now[first:]:
        members.unlink(member)
    for member in order[first:]:
        members.link(member)


def update_value(owner: Any, name: str, value: Any) -> None:
    """Set an attribute only if it differs, as Blender refuses some writes even of the same value."""
    if getattr(owner, name) != value:
        setattr(owner, name, value)


def _copied(mark: Any) -> Any:
    """Copy a group or an array, which is a view that is gone with its property."""
    return mark.to_dict() if hasattr(mark, "to_dict") else mark.to_list() if hasattr(mark, "to_list") else mark


def _set_marks(block: bpy.types.ID, marks: Mapping[str, Any]) -> None:
    disown(block)
    for key, value in marks.items():
        block[key] = value


def disown(block: bpy.types.ID) -> None:
    """Remove all our custom properties, which makes it the user's."""
    for key in [key for key in block.keys() if key.startswith("vh_")]:  # noqa: SIM118
        del block[key]
