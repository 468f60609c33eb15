"""Bodies that are much larger than the disc that the simulation keeps clear for them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...shot.limits import LIMITS
from ...shot.model import Character, Group, Shot, radius_for
from .assets import Humanoid, height_of
from .casting import CharacterVariant

_SLACK = 1.4  # times its radius, that a body may need


def radius_warnings(shot: Shot, variants: Mapping[Character, Sequence[CharacterVariant]]) -> Iterator[str]:
    """Yield a warning for each character far larger than its `radius`. A disc round a long body would pass no door."""
    for group in (each for each in shot.groups if each.count):
        for character, _ in group.cast:
            asset = variants[character][0].asset
            tallest = (group.height or character.height or (0, height_of(asset)))[1]
            wanted = radius_for(tallest)
            if group.radius not in (Group.radius, wanted):  # somebody has chosen it
                continue
            if not isinstance(asset, Humanoid):
                plan = np.maximum(np.ptp(asset.bones.heads[:, :2], axis=0), asset.size[:2])
                wanted = float(plan.mean()) / 2 * tallest / height_of(asset)
            if wanted > _SLACK * group.radius:
                better = min(wanted, LIMITS["radius"][1])
                yield (
                    f"{group.origin}: '{character.name}' is far larger than the `radius` of '{group.name}', so it may "
                    f"pass through walls and other people. Give the group `radius: {better:.1f}`."
                )
