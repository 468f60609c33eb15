"""What a surface's names and its shader say together: that it is mist, or that it may be water, mist or grass."""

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


def is_mist(name: str, material: str, traits: ShaderTraits) -> bool:
    """Whether it is mist or light. The less sure a name is, the thinner it must look."""
    if hints.says_glass(name) or hints.says_glass(material):
        return False
    own, other = hints.mist_hint(name), hints.mist_hint(material)
    if not own and hints.says_built(name):  # a partition in the colour 'Mist', or one that glows
        return other == 2 and traits.is_haze
    if traits.is_haze:
        return bool(own or other) or not hints.says_built(material)
    if max(own, other) == 2:
        return traits.is_clear
    is_thin = traits.opacity <= _THIN or traits.is_wispy or traits.glows
    return bool(own or other) and traits.is_clear and is_thin and not hints.says_built(material)


@lru_cache(4096)
def clue_of(name: str, material: str, traits: ShaderTraits, is_whole: bool) -> Clue | None:
    """Weigh what a surface may be. `is_whole` if the object has no other material, and so has this one's name."""
    names = (name, material) if is_whole else (material,)
    is_built = any(hints.says_built(each) or hints.says_glass(each) for each in names)
    may_be_air = traits.is_clear and not (is_built or traits.refracts)
    is_sheer, is_cut = may_be_air and traits.opacity <= _SHEER, may_be_air and traits.is_cut
    wet = _wetness(name, material, traits, is_whole)
    if wet <= 0 and not (is_sheer or is_cut):
        return None
    return Clue(
        wet=wet,
        names_water=any(hints.water_hint(each) >= 2 for each in names),
        is_opaque=not traits.is_clear,
        is_sheer=is_sheer,
        is_faint=is_sheer and traits.opacity <= _SHEER / 2 and not traits.is_glossy,
        is_wispy=is_cut and traits.is_wispy,
        is_cut=is_cut,
        is_grass=is_cut and any(hints.plant_hint(each) > 0 for each in names),
    )


def _wetness(name: str, material: str, traits: ShaderTraits, is_whole: bool) -> float:
    if hints.says_frozen(name) or hints.says_frozen(material) or (is_whole and hints.says_glass(name)):
        return 0
    own, other = hints.water_hint(name), hints.water_hint(material)
    has_body = traits.is_blue or traits.is_glossy or traits.opacity > _SHEER
    is_tinted = traits.is_clear and not traits.is_cut and has_body
    gloss = traits.is_glossy * (1 if traits.is_bumpy or traits.is_blue or is_tinted else 0.5)
    points = (2 if traits.refracts else is_tinted + gloss) + traits.is_blue
    # A pool's name is no clue to which of its materials is the water.
    points += max(own if is_whole or traits.is_clear else 0, other)
    if not own and is_whole and (hints.says_dry(name) or hints.says_built(name)):
        points -= _AGAINST
    if not other and (hints.says_dry(material) or hints.says_built(material)):
        return 0
    return points - _GLASS * hints.says_glass(material)
