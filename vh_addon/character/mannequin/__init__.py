"""The built-in mannequin: a skinned, clothed figure made with numpy alone.

Metres, Z up, facing -Y, the figure's left at +X, soles at z = 0 and the crown at z = 1.75.
"""

from .builds import BUILDS
from .figure import Mannequin, make_mannequin
from .palettes import PALETTES, PARTS

__all__ = ["BUILDS", "PALETTES", "PARTS", "Mannequin", "make_mannequin"]
