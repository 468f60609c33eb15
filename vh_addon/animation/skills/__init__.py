"""Skills, laid over the gait. Importing a module here registers its poses."""

from . import arms, custom, gaze, stances
from .layering import lay_over

__all__ = ["arms", "custom", "gaze", "lay_over", "stances"]
