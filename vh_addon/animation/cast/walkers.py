"""What shapes each agent's gait."""

import math
from functools import lru_cache
from itertools import repeat

import numpy as np

from ...base.arrays import Ints
from ...base.rng import draw, draw_one
from ...character.mannequin.builds import BY_NAME
from ...character.skeleton import WAIST
from ...crowd.spawn.gaits import draw_gaits
from ...shot.model import Character
from ...take.model import Take
from ..model.own_gait import fit_to_capture
from ..model.personal_gait import Walker
from .assets import CharacterAsset, Humanoid

_USUAL_WAIST, _HEAVY_WAIST = 0.074, 0.1  # its radius, as a part of the height


def walkers_of(take: Take, agents: Ints, character: Character, asset: CharacterAsset, build: str) -> list[Walker]:
    """Return who walks for each of some agents of one group and seed. No other agent has a say in it."""
    group, seed, numbers = take.shot.groups[take.groups[agents[0]]], take.seed_of(agents[0]), take.numbers[agents]
    styles, ages, clip = draw_gaits(group, character, seed, numbers)
    fitted = fit_to_capture(asset.gait_captures[clip], clip.origin) if clip and isinstance(asset, Humanoid) else None
    seeds, shape = draw(seed, group.seed_name, "walker", numbers).tolist(), build_of(asset, build)
    years = [None if math.isnan(age) else age for age in ages.tolist()]
    places = zip(repeat(draw_one(seed, group.seed_name, "walkers", 0)), numbers.tolist())
    return [Walker(own, style, age, *shape, fitted, at) for own, style, age, at in zip(seeds, styles, years, places)]


@lru_cache(maxsize=256)
def build_of(asset: CharacterAsset, build: str) -> tuple[float, float]:
    """Return a Walker's `bulk` and `feminine`. Any skin shows the first; only a mannequin's `build` says the second."""
    if not isinstance(asset, Humanoid):
        return 0.0, 0.0
    body, girth = asset.rig.body, asset.rig.girth
    waist = np.mean([girth.radius(body.joints[WAIST, 2] + 0.03 * body.height, side * np.pi / 2) for side in range(4)])
    bulk = np.clip((waist / body.height - _USUAL_WAIST) / (_HEAVY_WAIST - _USUAL_WAIST), -0.4, 1)
    return round(float(bulk), 2), BY_NAME[build].feminine - 0.5 if build in BY_NAME else 0.0
