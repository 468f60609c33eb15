"""Changes to what was in the scene already, made so that a failure can take them back."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector


class Journal:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def on_failure(self, step: Callable[..., object], *arguments: Any) -> None:
        """The last to be given runs first."""
        self._undo.callback(step, *arguments)

    def remember(self, owner: Any, *names: str) -> None:
        """They are put back in this order."""
        for name in reversed(names):
            value = getattr(owner, name)
            is_view = isinstance(value, Euler | Matrix | Quaternion | Vector)
            self.on_failure(_put_back, owner, name, value.copy() if is_view else value)

    def set(self, owner: Any, **values: Any) -> None:
        self.remember(owner, *values)
        for name, value in values.items():
            setattr(owner, name, value)

    def remember_marks(self, block: bpy.types.ID) -> None:
        """Our custom properties."""
        self.on_failure(_set_marks, block, _marks(block))

    def set_mark(self, block: bpy.types.ID, key: str, value: Any) -> None:
        self.on_failure(*((block.__setitem__, key, _copied(block[key])) if key in block else (block.pop, key, None)))
        block[key] = value

    def unlink(self, members: Any, member: bpy.types.ID) -> None:
        """A failure puts it back in its old place."""
        self.on_failure(_reorder, members, list(members))
        members.unlink(member)

    def link(self, members: Any, member: bpy.types.ID) -> None:
        """To a collection's objects or children."""
        members.link(member)
        self.on_failure(members.unlink, member)


@contextmanager
def undoable() -> Iterator[Journal]:
    with ExitStack() as undo:
        yield Journal(undo)
        undo.pop_all()


def _reorder(members: Any, order: list[bpy.types.ID]) -> None:
    now = list(members)
    first = next((index for index, pair in enumerate(zip(now, order)) if pair[0] != pair[1]), len(now))
    for member in now[first:]:
        members.unlink(member)
    for member in order[first:]:
        members.link(member)


def _put_back(owner: Any, name: str, value: Any) -> None:
    if getattr(owner, name) != value:  # Blender refuses some writes, even of the same value
        setattr(owner, name, value)


def _marks(block: bpy.types.ID) -> dict[str, Any]:
    return {key: _copied(value) for key, value in block.items() if key.startswith("vh_")}


def _copied(mark: Any) -> Any:
    """A group or an array is a view, which is gone with its property."""
    return mark.to_dict() if hasattr(mark, "to_dict") else mark.to_list() if hasattr(mark, "to_list") else mark


def _set_marks(block: bpy.types.ID, marks: dict[str, Any]) -> None:
    for key in _marks(block):
        del block[key]
    for key, value in marks.items():
        block[key] = value
