"""What the debugger shows in the editor. Nothing here is stored in the file."""

from typing import Any

import bpy


def show_explanation(tree: bpy.types.NodeTree, explanation: Any) -> None:
    """`explanation` is a `review.explanation.Explanation`, or its `dataclasses.asdict`."""


def clear_explanation() -> None:
    pass
