"""The base of the operators of the sidebar and of the node editor."""

from collections.abc import Callable
from typing import ClassVar

import bpy

from ...base.errors import InputError, system_error_message

Needs = dict[str, Callable[[bpy.types.Context], object]]  # what to say, unless a test holds


def message_of(error: InputError | OSError | MemoryError) -> str:
    """Return what the user is told of a mistake or a mishap."""
    return str(error) if isinstance(error, InputError) else system_error_message(error)


class ReportingOperator(bpy.types.Operator):
    """Runs `act` if its `needs` are met, and reports the user's mistakes."""

    bl_options = {"REGISTER", "UNDO"}
    needs: ClassVar[Needs] = {}  # tested after those of its bases

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        for base in reversed(cls.__mro__):
            for message, is_met in vars(base).get("needs", {}).items():
                if not is_met(context):
                    cls.poll_message_set(message)
                    return False
        return True

    def act(self, context: bpy.types.Context) -> None:
        """Do the operator's work, or raise InputError."""
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        """Call `act`, with whatever a family of operators does before and after."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        """Call `run`, and return {"FINISHED"}, or report a mistake or a mishap and return {"CANCELLED"}."""
        try:
            self.run(context)
        except (InputError, OSError, MemoryError) as error:
            self.report({"ERROR"}, message_of(error))
            return {"CANCELLED"}
        return {"FINISHED"}
