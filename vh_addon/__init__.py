"""Virtual Humans: behavioural animation for Blender.

The public surface is `__all__` (see docs/api.md), `vocabulary`, the `vh` command and the `bpy.ops.vh.*` operators.
Every other submodule is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .base.gc_pause import collection_paused
from .base.version import __version__ as __version__

if TYPE_CHECKING:
    from .api import Exported, InputError, Report, Result, Shot, bake, export, load, simulate
else:

    def __getattr__(name):
        """Late, so that importing the package and enabling the add-on stay quick."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Exported", "InputError", "Report", "Result", "Shot",
    "bake", "export", "load", "register", "simulate", "unregister",
]  # fmt: skip


def _command(arguments: list[str]) -> int:
    from . import cli  # late, as it would double the time that enabling takes

    return cli.main(arguments)


@collection_paused()  # which saves a sixth of its time
def register() -> None:
    """Add the operators, the sidebar panel and the `vh` command to Blender."""
    from .blender import addon

    addon.register(_command)


def unregister() -> None:
    """Remove all that `register` added."""
    from .blender import addon

    addon.unregister()
