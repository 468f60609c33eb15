"""Virtual Humans: behavioural animation for Blender.

The public surface is `register`, `unregister`, `vocabulary`, the `vh` command and the `bpy.ops.vh.*` operators.
Every other submodule is private and may change in any release.
"""

__version__ = "0.1.0"
__all__ = ["register", "unregister"]


def register() -> None:
    """Add the operators, the sidebar panel and the `vh` command to Blender."""
    from .blender import addon

    addon.register()


def unregister() -> None:
    """Remove all that `register` added."""
    from .blender import addon

    addon.unregister()
