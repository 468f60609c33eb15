"""What the things that a character carries mean for its idles."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

from ...base.names import fold, without_number
from ...character.skeleton import ELBOW, HEAD, JOINTS, NECK, PELVIS, TRUNK, WRIST
from ...shot.model import Prop
from ..cast.assets import Humanoid
from ..context import PoseContext
from .repertoire import ARMS, Need

_PHONE = re.compile(r"(?<![a-z])((smart|cell|mobile|i)?phone|mobile)")  # but no megaphone


def props_of(context: PoseContext) -> list[Prop]:
    """List those of its character's props that the agent has."""
    props = enumerate(context.casting.character.props)
    return [prop for number, prop in props if context.variation(f"prop {number}") < prop.chance]


def phone_hand(asset: Humanoid, props: Iterable[Prop]) -> int | None:
    """Return the side of the hand that has a prop which is named as a phone."""
    for prop in props:
        name = fold(prop.object or (prop.file.stem if prop.file else ""))
        if _PHONE.search(name) and (sides := _sides_with(_joint_of(asset, prop))):
            return sides[0]
    return None


def hindrances(asset: Humanoid, props: Iterable[Prop]) -> Iterator[Need]:
    """Yield what some props are in the way of, and anything long that is part of the character's hands."""
    if asset.extremes is not None:
        yield from compress(ARMS, asset.extremes.armed_hands(asset.rig.body))
    for prop in (each for each in props if phone_hand(asset, [each]) is None):
        if sides := _sides_with(joint := _joint_of(asset, prop)):
            yield ARMS[sides[0]]
        elif joint < TRUNK:
            yield Need.BARE_HEAD if joint in (NECK, HEAD) else Need.BARE_BACK


def _sides_with(joint: int) -> list[int]:
    return [side for side in range(2) if joint in (ELBOW[side], WRIST[side])]


def _joint_of(asset: Humanoid, prop: Prop) -> int:
    named = [*zip(asset.rig.bones.names, asset.rig.joints.tolist()), *zip(JOINTS, range(len(JOINTS)))]
    wanted = fold(without_number(prop.bone))
    alike = [(name != prop.bone, joint) for name, joint in named if fold(without_number(name)) == wanted]
    return int(min(alike, default=(True, PELVIS))[1])
