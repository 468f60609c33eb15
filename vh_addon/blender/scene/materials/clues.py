"""What a surface's names and its look say together: that it is mist, or that it may be water, mist or grass."""

from functools import lru_cache
from typing import NamedTuple

from . import name_hints as hints
from .shaders import ShaderTraits

_THIN, _SHEER = 0.51, 0.36  # opacities
_AGAINST, _GLASS = 2.0, 1.5  # points off for the name of something else, and for a material that water may borrow


class Clue(NamedTuple):
    wet: float  # points for being water
    names_water: bool
    is_opaque: bool
    is_sheer: bool  # evenly, as both mist and cheap glass are
    is_faint: bool  # and dull too, as glass is not
    is_wispy: bool
    is_cut: bool
    is_grass: bool


def is_mist(name: str, material: str, look: ShaderTraits) -> bool:
    """Or light. The less sure a name is, the thinner it must look."""
    if hints.says_glass(name) or hints.says_glass(material):
        return False
    own, other = hints.mist_hint(name), hints.mist_hint(material)
    if not own and hints.says_built(name):  # a partition in the colour 'Mist', or one that glows
        return other == 2 and look.is_haze
    if look.is_haze:
        return bool(own or other) or not hints.says_built(material)
    if max(own, other) == 2:
        return look.is_clear
    is_thin = look.opacity <= _THIN or look.is_wispy or look.glows
    return bool(own or other) and look.is_clear and is_thin and not hints.says_built(material)


@lru_cache(4096)
def clue_of(name: str, material: str, look: ShaderTraits, is_whole: bool) -> Clue | None:
    """`is_whole` if the object has no other material, so that its name is that of this surface."""
    names = (name, material) if is_whole else (material,)
    is_built = any(hints.says_built(each) or hints.says_glass(each) for each in names)
    may_be_air = look.is_clear and not (is_built or look.refracts)
    is_sheer, is_cut = may_be_air and look.opacity <= _SHEER, may_be_air and look.is_cut
    wet = _wetness(name, material, look, is_whole)
    if wet <= 0 and not (is_sheer or is_cut):
        return None
    return Clue(
        wet=wet,
        names_water=any(hints.water_hint(each) >= 2 for each in names),
        is_opaque=not look.is_clear,
        is_sheer=is_sheer,
        is_faint=is_sheer and look.opacity <= _SHEER / 2 and not look.is_glossy,
        is_wispy=is_cut and look.is_wispy,
        is_cut=is_cut,
        is_grass=is_cut and any(hints.plant_hint(each) > 0 for each in names),
    )


def _wetness(name: str, material: str, look: ShaderTraits, is_whole: bool) -> float:
    if hints.says_frozen(name) or hints.says_frozen(material) or (is_whole and hints.says_glass(name)):
        return 0
    own, other = hints.water_hint(name), hints.water_hint(material)
    is_tinted = look.is_clear and not look.is_cut and (look.is_blue or look.is_glossy or look.opacity > _SHEER)
    points = (
        2 if look.refracts else is_tinted + look.is_glossy * (1 if look.is_bumpy or look.is_blue or is_tinted else 0.5)
    )
    points += look.is_blue
    # A pool's name is no clue to which of its materials is the water.
    points += max(own if is_whole or look.is_clear else 0, other)
    if not own and is_whole and (hints.says_dry(name) or hints.says_built(name)):
        points -= _AGAINST
    if not other and (hints.says_dry(material) or hints.says_built(material)):
        return 0
    return points - _GLASS * hints.says_glass(material)
