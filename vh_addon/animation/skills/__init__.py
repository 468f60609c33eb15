"""The poses of skills, laid over the gait. Importing a module here registers its poses.

Each function poses a gesture at full strength, and `layering` mixes it in. Instances call the same functions on rows
that are no sequence, so each must work row by row when the context's `fps` is 0.
"""

from . import arms, cheering, clapping, custom, gaze, sitting, stances, talking
from .fingers import shape_fingers
from .layering import lay_over

__all__ = [
    "arms",
    "cheering",
    "clapping",
    "custom",
    "gaze",
    "lay_over",
    "shape_fingers",
    "sitting",
    "stances",
    "talking",
]
