"""From a rig as it was read to one that the canonical skeleton can drive."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Ints
from ...maths.rotations import from_up_and_left, inverse
from ..neutral_pose import fit_rig
from ..rig import Bones, Placement, Rig, Skin
from ..skeleton import ANKLE, HIP, KNEE
from .assign import NotHumanoid, assign
from .facing import body_axes
from .hands import settle_hands
from .proxy_skin import stand_in_foot, stand_in_skin
from .tree import Tree


@dataclass(frozen=True, eq=False)
class Fitted:
    rig: Rig
    placement: Placement
    mapped: Ints  # joint → its bone, or -1
    warnings: tuple[str, ...]


def fit_character(
    bones: Bones, skin: Skin | None, corrections: Mapping[str, str], height: float | None, origin: str
) -> Fitted:
    """Map a rig and stand it in character space. `corrections` names bones by joint; `origin` starts any message."""
    if not bones.names:
        raise NotHumanoid(f"{origin}: the rig has no bones. Add a skeleton to it.")
    if skin is not None:
        skin = Skin(skin.points[skin.bones >= 0], skin.bones[skin.bones >= 0]) if (skin.bones >= 0).any() else None
    tree = Tree(bones, skin)
    mapped, warnings = assign(tree, corrections, origin)

    oriented = Placement(inverse(from_up_and_left(*body_axes(tree, mapped))), 1.0, np.zeros(3))
    upright = oriented.bones(bones)
    skin = Skin(oriented.points(skin.points), skin.bones) if skin else stand_in_skin(Tree(upright, None), mapped)
    skin = _with_soles(upright, mapped, skin, warnings)
    rig = settle_hands(fit_rig(upright, mapped, skin), mapped, skin)

    scale = 1.0 if height is None else height / rig.body.height
    floor = (upright.heads[mapped[ANKLE], 2] - rig.body.joints[ANKLE, 2]).min()
    centre = np.append(upright.heads[mapped[HIP], :2].mean(axis=0), floor)
    placement = Placement(oriented.rotation, scale, -scale * centre)
    body = replace(rig.body.scaled(scale), height=height or rig.body.height)
    rig = replace(rig, bones=placement.bones(bones), body=body, offsets=rig.offsets * scale)
    return Fitted(rig, placement, mapped, tuple(warnings))


def _with_soles(bones: Bones, mapped: Ints, skin: Skin, warnings: list[str]) -> Skin:
    """Gives soles to legs whose skin stops short of the ankle, as on a ghost or under a long robe."""
    tree = Tree(bones, skin)
    for side, word in enumerate(("left", "right")):
        knee, ankle = (int(mapped[joint[side]]) for joint in (KNEE, ANKLE))
        beyond = (tree.skin_below(knee) - bones.heads[ankle]) @ (bones.heads[ankle] - bones.heads[knee])
        if tree.weight[ankle] + (beyond > 0).sum() < 4:
            warnings.append(f"No skin was found on the {word} foot, so its sole is a guess.")
            for points, bone in stand_in_foot(tree, mapped, side):
                skin = Skin(np.vstack([skin.points, points]), np.append(skin.bones, np.full(len(points), bone)))
    return skin
