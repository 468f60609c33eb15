"""Which of a character's own shape keys make each of our shapes: VRM's whole ones, or else ARKit's parts."""

import re
from collections.abc import Iterable

_WHOLE = {
    "joy": "joy happy fun smile",
    "sadness": "sorrow sad sadness",
    "anger": "angry anger",
    "fear": "fear afraid scared",
    "surprise": "surprised surprise",
    "disgust": "disgust disgusted",
    "aa": "aa a",
    "ee": "ee e",
    "ih": "ih i",
    "oh": "oh o",
    "ou": "ou u",
    "pp": "pp",
    "ff": "ff",
    "blink": "blink fcleyeclose",
}
_PREFIX = re.compile(r"^(.*fclall|.*fclmth(?=[aeiou]$)|.*(?=fcleye)|(vrc)?viseme|vrcv?)")
# As in models that were converted to VRM from MikuMikuDance.
_JAPANESE = {"あ": "a", "い": "i", "う": "u", "え": "e", "お": "o", "まばたき": "blink"}
_SIDE = re.compile(r"(left|right)$|(?<=[a-z]{5})[lr]$")
# Both sides of each, where it has two.
_ARKIT = {
    "joy": {"mouthSmile": 0.9, "cheekSquint": 0.6, "eyeSquint": 0.3, "jawOpen": 0.1},
    "sadness": {"browInnerUp": 0.9, "browDown": 0.2, "mouthFrown": 0.9, "mouthShrugLower": 0.5, "eyeBlink": 0.2},
    "anger": {"browDown": 1, "eyeSquint": 0.5, "noseSneer": 0.4, "mouthFrown": 0.5, "mouthPress": 0.5},
    "fear": {"browInnerUp": 1, "eyeWide": 0.9, "mouthStretch": 0.7, "mouthFrown": 0.3, "jawOpen": 0.25},
    "surprise": {"browInnerUp": 0.8, "browOuterUp": 0.9, "eyeWide": 0.8, "jawOpen": 0.5, "mouthFunnel": 0.2},
    "disgust": {"noseSneer": 0.9, "mouthUpperUp": 0.7, "browDown": 0.6, "eyeSquint": 0.6, "mouthFrown": 0.5},
    "aa": {"jawOpen": 0.55, "mouthLowerDown": 0.2},
    "ee": {"jawOpen": 0.25, "mouthStretch": 0.3, "mouthSmile": 0.15},
    "ih": {"jawOpen": 0.1, "mouthStretch": 0.2, "mouthLowerDown": 0.25, "mouthUpperUp": 0.15},
    "oh": {"jawOpen": 0.4, "mouthFunnel": 0.55},
    "ou": {"jawOpen": 0.12, "mouthPucker": 0.8, "mouthFunnel": 0.25},
    "pp": {"mouthPress": 0.5, "mouthRollLower": 0.2, "mouthRollUpper": 0.2},
    "ff": {"mouthRollLower": 0.6, "mouthUpperUp": 0.3},
    "blink": {"eyeBlink": 1.0},
}
# VRM has no fear or disgust.
_MIXED = {"fear": {"surprise": 0.6, "sadness": 0.6}, "disgust": {"anger": 0.6, "sadness": 0.4}}


def _plain(name: str) -> str:
    """`blendShape1.eyeBlink_L` is `eyeblinkl`, and `Face.M_00_Fcl_MTH_A` is `a`."""
    name = re.sub(r"^blendshape\d*\.", "", name.casefold())
    name = _JAPANESE.get(name, name)
    return _PREFIX.sub("", re.sub("[^a-z0-9]", "", name))


def key_name(shape: str) -> str:
    """Return the name that `recipes` takes for this shape before any other."""
    return _WHOLE[shape].split()[0]


def facial_keys(names: Iterable[str]) -> set[str]:
    """Return those of the shape keys that any of our shapes uses."""
    return {name for recipe in recipes(names).values() for name in recipe}


def recipes(names: Iterable[str]) -> dict[str, dict[str, float]]:
    """Return the weight of each shape key, by name, in each of our shapes that keys of these `names` can make."""
    keys = {_plain(name): name for name in names}
    found: dict[str, dict[str, float]] = {}
    for shape, words in _WHOLE.items():
        whole = next((keys[word] for word in words.split() if word in keys), None)
        parts: dict[str, float] = {}
        for part, amount in _ARKIT[shape].items():
            sides = [name for key, name in keys.items() if key != part.lower() == _SIDE.sub("", key)]
            parts |= {name: amount for name in sides or [keys.get(part.lower(), "")] if name}
        if whole or parts:
            found[shape] = {whole: 1.0} if whole else parts
    for shape, mix in _MIXED.items():
        if shape not in found and mix.keys() <= found.keys():
            found[shape] = {name: weight * each for other, weight in mix.items() for name, each in found[other].items()}
    return found
