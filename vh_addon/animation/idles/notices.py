"""Idles that a shot asks for and a character cannot do."""

from collections.abc import Iterator, Mapping, Sequence

from ...shot.idles import LEGWORK, idle_weights
from ...shot.model import Character, Shot
from ..cast.assets import Humanoid
from ..cast.casting import CharacterVariant
from .arm_plan import ArmPlan
from .props import hindrances
from .repertoire import ARMS, FIDGETS, ON_A_SEAT, ON_FEET, Idle, Support
from .temperament import temperament


def idle_warnings(shot: Shot, variants: Mapping[Character, Sequence[CharacterVariant]]) -> Iterator[str]:
    """Yield a warning for each character that can do none of some idle that its group names."""
    for group in (each for each in shot.groups if each.count and each.idles):
        names = [name for name in idle_weights(group.idles or "") if name not in (*LEGWORK, "hanging")]
        for character, _ in group.cast:
            assets = [each.asset for each in variants[character] if isinstance(each.asset, Humanoid)]
            if left_out := [name for name in names if not any(_can(each, character, name) for each in assets)]:
                cause = "its arms do not reach, or what it carries is in the way" if assets else "it is no humanoid"
                yield (
                    f"{group.origin}: '{character.name}' cannot do {', '.join(left_out)}, as {cause}. "
                    f"Choose other `idles` for '{group.name}'."
                )


def _can(asset: Humanoid, character: Character, name: str) -> bool:
    hindered = set(hindrances(asset, (prop for prop in character.props if prop.chance >= 1)))

    def can(idle: Idle, side: int, support: Support) -> bool:
        arms = [arm for arm, spot in zip((ARMS[side], ARMS[1 - side]), idle.forms[0]) if spot]
        plan = ArmPlan(asset.rig, character.joints, temperament(lambda _: 0.5, None), support)
        return hindered.isdisjoint((*arms, *idle.needs)) and plan.can(idle, side)

    idles = [(idle, support) for support in (ON_FEET, ON_A_SEAT) for idle in (*support.postures, *FIDGETS)]
    return any(can(idle, side, support) for idle, support in idles if idle.name == name for side in range(2))
