"""Skills, laid over the gait. Importing a module here registers its poses."""

from .layering import lay_over

__all__ = ["lay_over"]
