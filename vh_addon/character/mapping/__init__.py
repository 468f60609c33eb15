"""Finds the canonical skeleton in any humanoid rig, from its shape and hierarchy."""

from .assign import NotHumanoid
from .fit import Fitted, fit_character

__all__ = ["Fitted", "NotHumanoid", "fit_character"]
