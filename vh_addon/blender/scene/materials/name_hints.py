"""What the name of an object or a material says that it is."""

import re
import unicodedata
from functools import lru_cache, partial
from itertools import takewhile


def _words(text: str) -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFKD", text).split())


_WATER = _words("water waters wasser eau eaux agua aguas acqua woda voda вода vatten vand vann vesi mizu 水 水面 물")
_BODIES = _words(
    "river lake pond sea ocean canal stream creek brook lagoon moat fluss teich meer ozean riviere fleuve lac etang "
    "mer rio lago mar oceano fiume mare река озеро море 海 川 河 湖 池"
)
_BASINS = _words(  # which may mean the water, or what holds it
    "pool pools swimming fountain harbour harbor basin reservoir bay channel marina swamp marsh flood waterway liquid "
    "aqua wave surf rapids tide rivers lakes ponds piscine piscina fontaine fuente fontana brunnen kanal bach hafen"
)
_PUDDLES = _words("puddle puddles wet wetness spill pfutze flaque charco poca pozzanghera лужа")
# What exporters and modellers add to a name.
_FILLERS = _words(
    "plane surface surf mesh geo geometry grp obj object node mat material mtl shader sg sm m mi t lod inst instance "
    "body level low high poly main big small large deep shallow calm still flat new final copy base default cube "
    "animated realistic stylized stylised procedural cartoon toon basic simple texture tex ripples waves top volume "
    "grid circle the a b c of de del la le flache oberflache"
)
_COLOURS = _words("blue green dark light clear murky dirty")
_QUALITIES = _words("north south east west left right upper lower flow flowing running foam caustics muddy tropical")
_FROZEN = _words("ice icy frozen eis glace hielo gelo ghiaccio rink snow")
_GLASS = _words("glass glas window windows pane glazing verre vitre vidrio vidro vetro perspex acrylic стекло")
_DRY = _words(
    "bridge floor ground terrain land island bed bottom bank shore side front edge walk walkway path road street deck "
    "pier dock quay jetty pavement stairs steps roof wall tower pipe pump mill wheel sand mud dirt soil rock rocks "
    "stone gravel pebbles grass concrete asphalt tile tiles wood brick metal paint carpet boat over by near no "
    "beach plage playa avenue avenida rue calle via strasse promenade plaza square hotel house building piazza terrace "
    "patio drive lane boulevard sidewalk boardwalk platform stage court rug carpets table cover tarp marble fabric"
)
_SITES = _words(  # which tell where a water is, or what it is like, as often as they name dry land
    "plaza square piazza hotel house building beach island dock pier shore side ground terrain street court patio "
    "terrace mill tile tiles mud"
)
_NEAR = _words("over by near no above under beside across at without")
_FOG = _words(
    "fog foggy mist misty haze smog atmosphere atmos atmo atmospheric volumetric volumetrics vapour vapor godray "
    "godrays lightshaft sunbeam sunbeams nebel dunst brouillard brume niebla neblina bruma nebbia туман 霧 雾"
)
_FUMES = _words("smoke steam cloud clouds flame flames fire dust rauch fumee humo fumo")
_RAYS = _words("ray rays shaft shafts beam beams glow flare spotlight sunlight laser hologram")
_BUILT = _words(
    "wall walls panel panels pane door doors gate partition divider screen barrier fence railing balustrade roof "
    "ceiling floor stairs bridge platform stage walkway catwalk grate grating grille net netting table counter desk "
    "shelf cabinet case booth kiosk shelter tent greenhouse room sign column pillar girder lift elevator machine "
    "engine steel iron metal wood wooden timber concrete brick plastic frosted wand mur pared muro"
)
_SKY = _words("sky skydome skybox skysphere hdri himmel ciel cielo")
_SKY_SHAPES = _words("dome box sphere hemisphere night day backdrop background")
_PLANTS = _words(
    "grass grasses gras herbe hierba erba tuft tufts wheat barley oats rye crop crops flower flowers wildflowers weed "
    "weeds clover fern ferns reed reeds daisy daisies poppy poppies tulip tulips lavender"
)
_BARRIERS = _words(
    "hedge hedges hedgerow bush bushes shrub shrubs fence fences railing railings bars bollard bollards cage grille "
    "gate palisade rebar spikes stakes"
)
_GLUABLE = _WATER | _BODIES | _FILLERS | _QUALITIES | _words("fog mist haze ground bank layer card swimming pool")
_GLUED = re.compile("|".join(sorted((word for word in _GLUABLE if len(word) > 2), key=lambda word: -len(word))))


@lru_cache(4096)
def _parts(name: str) -> tuple[str, ...]:
    """Its words without case, accents, numbers and fillers: 'SM_RiverWater.001' and 'riverwater' are alike."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    found = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain).casefold())
    split = [glued if "".join(glued := _GLUED.findall(word)) == word else [word] for word in found]
    return tuple(word for words in split for word in words if word not in _FILLERS)


def _has_any(words: frozenset[str], name: str) -> bool:
    return not words.isdisjoint(_parts(name))


says_puddle = partial(_has_any, _PUDDLES)
says_frozen = partial(_has_any, _FROZEN)
says_glass = partial(_has_any, _GLASS)
says_built = partial(_has_any, _BUILT)


def says_water(name: str, is_material: bool = False) -> bool:
    """'Harbour water' and 'Duck pond' do; 'Water tower', 'Bridge over water' and the paint 'Sea green' do not."""
    words = [word for word in _parts(name) if word not in _QUALITIES]
    if not words or says_dry(name) or says_glass(name):
        return False
    if not _WATER.isdisjoint(words):
        return words[-1] in _WATER or set(words) <= _WATER | _BODIES | _COLOURS | {"pool"}
    return set(words) <= _BODIES if is_material else words[-1] in _BODIES


def water_hint(name: str) -> int:
    """How strongly it speaks of water: 3 for 'Hotel pool water', 2 for 'Pool', 1 for 'Sea green', 0 for 'Pool deck'."""
    words = _parts(name)
    wet = [number for number, word in enumerate(words) if word in _WATER or word in _BODIES or word in _BASINS]
    if not wet or not _NEAR.isdisjoint(words[: wet[0]]):
        return 0
    after = tuple(takewhile(lambda word: word not in _NEAR, words[wet[-1] + 1 :]))
    if dry := [word for word in after if word in _DRY or word in _BUILT or word in _GLASS]:
        return int(words[wet[-1]] not in _BASINS and _SITES.issuperset(dry)) * (2 if words[wet[-1]] in _WATER else 1)
    if says_water(name) or not _WATER.isdisjoint(words):
        return 3
    return 1 if says_dry(name) or not _COLOURS.isdisjoint(after) else 2


def may_be_a_colour(material: str) -> bool:
    """'Ocean' and 'Lagoon' are paints too, as 'Water' is not."""
    return _WATER.isdisjoint(_parts(material))


def says_anything(name: str) -> bool:
    """'Plane.001' does not."""
    return bool(_parts(name))


def says_open_water(name: str) -> bool:
    """Which is no puddle, however thinly it is modelled."""
    return _has_any(_BODIES, name) and not says_puddle(name)


def is_puddle(name: str) -> bool:
    """'Rain puddle' is; 'Wet street' only says that any water on it is thin."""
    return any(word in _PUDDLES and word != "wet" for word in _parts(name)[-1:])


def says_dry(name: str) -> bool:
    return says_frozen(name) or _has_any(_DRY, name)


def mist_hint(name: str) -> int:
    """2 for 'Mist_Ground' and 'Chimney smoke'; 1 for 'Beam' and 'Fog wall', which may be solid; 0 for 'Steel beam'."""
    words = [word for word in _parts(name) if word not in ("card", "cards", "sheet", "layer", "cone")]
    if words and (words[-1] in _FOG or words[-1] in _FUMES):
        return 2
    if not _FOG.isdisjoint(words):
        return 1 if says_built(name) else 2
    return int(not says_built(name) and any(word in _FUMES or word in _RAYS for word in words))


def says_sky(name: str) -> bool:
    return not _SKY.isdisjoint(words := _parts(name)) and set(words) <= _SKY | _SKY_SHAPES


def plant_hint(name: str) -> int:
    """1 for a soft plant, -1 for a barrier, and 0 if it names neither, both, or more than one thing."""
    words = _parts(name)
    if not words or not {"and", "with"}.isdisjoint(words):
        return 0
    return (not _PLANTS.isdisjoint(words) and words[-1] not in _DRY - _PLANTS) - (words[-1] in _BARRIERS)
