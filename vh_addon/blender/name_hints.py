"""What the name of an object or a material says that it is. OBJ and FBX files keep little else of a material."""

import re
import unicodedata
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFKD", text).split())


_WATER = _words("water waters wasser eau eaux agua aguas acqua woda voda вода vatten vand vann vesi mizu 水 水面 물")
_BODIES = _words(
    "river lake pond sea ocean canal stream creek brook lagoon moat fluss teich meer ozean riviere fleuve lac etang "
    "mer rio lago mar oceano fiume mare река озеро море 海 川 河 湖 池"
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
_FROZEN = _words("ice icy frozen eis glace hielo gelo ghiaccio rink snow")
_GLASS = _words("glass glas window windows pane glazing verre vitre vidrio vidro vetro perspex acrylic стекло")
_DRY = _words(
    "bridge floor ground terrain land island bed bottom bank shore side front edge walk walkway path road street deck "
    "pier dock quay jetty pavement stairs steps roof wall tower pipe pump mill wheel sand mud dirt soil rock rocks "
    "stone gravel pebbles grass concrete asphalt tile tiles wood brick metal paint carpet boat over by near no "
    "beach plage playa avenue avenida rue calle via strasse promenade plaza square hotel house building"
)
_MIST = _words(
    "fog mist haze smoke steam cloud clouds godray godrays ray rays lightshaft shaft shafts sunbeam beam beams "
    "flame flames glow flare dust nebel brouillard brume niebla nebbia"
)
_SKY = _words("sky skydome skybox skysphere hdri himmel ciel cielo")
_SKY_SHAPES = _words("dome box sphere hemisphere night day backdrop background")
_PLANTS = _words(
    "grass grasses gras herbe hierba erba tuft tufts wheat barley oats rye crop crops flower flowers wildflowers weed "
    "weeds clover fern ferns reed reeds daisy daisies poppy poppies tulip tulips lavender"
)
_BARRIERS = _words("hedge hedges hedgerow bush bushes shrub shrubs fence fences railing railings bars bollard bollards")
_GLUED = re.compile("|".join(sorted((w for w in _WATER | _BODIES | _FILLERS if len(w) > 2), key=len, reverse=True)))


@lru_cache(4096)
def _parts(name: str) -> tuple[str, ...]:
    """Its words without case, accents, numbers and fillers: 'SM_RiverWater.001' and 'riverwater' are alike."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    found = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain).casefold())
    split = [glued if "".join(glued := _GLUED.findall(word)) == word else [word] for word in found]
    return tuple(word for words in split for word in words if word not in _FILLERS)


def says_water(name: str, is_material: bool = False) -> bool:
    """'Harbour water' and 'Duck pond' do; 'Water tower', 'Bridge over water' and the paint 'Sea green' do not."""
    words = _parts(name)
    if not words or says_dry(name) or says_glass(name):
        return False
    if not _WATER.isdisjoint(words):
        return words[-1] in _WATER or set(words) <= _WATER | _BODIES | _COLOURS | {"pool"}
    return set(words) <= _BODIES if is_material else words[-1] in _BODIES


def says_open_water(name: str) -> bool:
    """Which is no puddle, however thinly it is modelled."""
    return not _BODIES.isdisjoint(_parts(name)) and not says_puddle(name)


def says_puddle(name: str) -> bool:
    return not _PUDDLES.isdisjoint(_parts(name))


def is_puddle(name: str) -> bool:
    """'Rain puddle' is; 'Wet street' only says that any water on it is thin."""
    return any(word in _PUDDLES and word != "wet" for word in _parts(name)[-1:])


def says_frozen(name: str) -> bool:
    return not _FROZEN.isdisjoint(_parts(name))


def says_dry(name: str) -> bool:
    return says_frozen(name) or not _DRY.isdisjoint(_parts(name))


def says_glass(name: str) -> bool:
    return not _GLASS.isdisjoint(_parts(name))


def says_mist(name: str) -> bool:
    words = [word for word in _parts(name) if word not in ("card", "cards", "sheet", "layer", "cone")]
    return bool(words) and words[-1] in _MIST


def says_sky(name: str) -> bool:
    return not _SKY.isdisjoint(words := _parts(name)) and set(words) <= _SKY | _SKY_SHAPES


def plant_hint(name: str) -> int:
    """1 for a soft plant, -1 for a barrier, and 0 if it names neither, both, or more than one thing."""
    words = _parts(name)
    if not words or not {"and", "with"}.isdisjoint(words):
        return 0
    return (not _PLANTS.isdisjoint(words) and words[-1] not in _DRY - _PLANTS) - (words[-1] in _BARRIERS)
