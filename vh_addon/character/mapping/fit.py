"""From a rig as it was read to one that the canonical skeleton can drive."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import from_up_and_left, inverse, normalise
from ..neutral_pose import fit_rig
from ..rig import Bones, Placement, Rig, Skin
from ..skeleton import ANKLE, BALL, HEAD, HIP, KNEE, SHOULDER
from .assign import NotHumanoid, assign
from .facing import body_axes
from .hands import settle_hands
from .tree import Tree, across, span

_LEFT, _UP = np.array([1.0, 0, 0]), np.array([0.0, 0, 1])


@dataclass(frozen=True, eq=False)
class Fitted:
    rig: Rig
    placement: Placement
    mapped: Ints  # joint → its bone, or -1
    warnings: tuple[str, ...]


def fit_character(
    bones: Bones, skin: Skin | None, corrections: Mapping[str, str], height: float | None, origin: str
) -> Fitted:
    """Map a rig and stand it in character space, `height` metres tall, or else at the size that it was read in.

    `bones` and `skin` share any one space. `corrections` names bones by joint, and `origin` starts any message.
    """
    if not bones.names:
        raise NotHumanoid(f"{origin}: the rig has no bones. Add a skeleton to it.")
    if skin is not None:
        skin = Skin(skin.points[skin.bones >= 0], skin.bones[skin.bones >= 0]) if (skin.bones >= 0).any() else None
    tree = Tree(bones, skin)
    mapped, warnings = assign(tree, corrections, origin)

    oriented = Placement(inverse(from_up_and_left(*body_axes(tree, mapped))), 1.0, np.zeros(3))
    upright = oriented.bones(bones)
    skin = Skin(oriented.points(skin.points), skin.bones) if skin else _stand_in_skin(Tree(upright, None), mapped)
    skin = _with_soles(upright, mapped, skin, warnings)
    rig = settle_hands(fit_rig(upright, mapped, skin), mapped, skin)

    scale = 1.0 if height is None else height / rig.body.height
    floor = (upright.heads[mapped[ANKLE], 2] - rig.body.joints[ANKLE, 2]).min()
    centre = np.append(upright.heads[mapped[HIP], :2].mean(axis=0), floor)
    placement = Placement(oriented.rotation, scale, -scale * centre)
    body = replace(rig.body.scaled(scale), height=height or rig.body.height)
    rig = replace(rig, body=body, offsets=rig.offsets * scale, girth=rig.girth.scaled(scale))
    rig = replace(rig, bones=placement.bones(bones))
    return Fitted(rig, placement, mapped, tuple(warnings))


def _with_soles(bones: Bones, mapped: Ints, skin: Skin, warnings: list[str]) -> Skin:
    """Give soles to legs whose skin stops short of the ankle, as on a ghost or under a long robe."""
    tree = Tree(bones, skin)
    for side, word in enumerate(("left", "right")):
        knee, ankle = (int(mapped[joint[side]]) for joint in (KNEE, ANKLE))
        beyond = (tree.skin_below(knee) - bones.heads[ankle]) @ (bones.heads[ankle] - bones.heads[knee])
        if tree.weight[ankle] + (beyond > 0).sum() < 4:
            warnings.append(f"No skin was found on the {word} foot, so its sole is a guess.")
            for points, bone in _stand_in_foot(tree, mapped, side):
                skin = Skin(np.vstack([skin.points, points]), np.append(skin.bones, np.full(len(points), bone)))
    return skin


def _stand_in_skin(tree: Tree, mapped: Ints) -> Skin:
    """Make two feet and a crown for a skeleton that has no skin, and that already faces -Y with Z up."""
    parts = [part for side in range(2) for part in _stand_in_foot(tree, mapped, side)]
    hips, shoulders = (tree.heads[mapped[joint]].mean(axis=0) for joint in (HIP, SHOULDER))
    head = int(next(bone for bone in mapped[HEAD::-1] if bone >= 0))
    trunk = shoulders - hips
    crown = tree.heads[head] + 0.42 * trunk if mapped[HEAD] >= 0 else shoulders + 0.72 * trunk
    parts.append((crown[None], head))
    owners = np.concatenate([np.full(len(points), bone) for points, bone in parts])
    return Skin(np.concatenate([points for points, _ in parts]), owners)


def _stand_in_foot(tree: Tree, mapped: Ints, side: int) -> list[tuple[Floats, int]]:
    hip, knee, ankle = (tree.heads[mapped[joint[side]]] for joint in (HIP, KNEE, ANKLE))
    foot, toes = int(mapped[ANKLE[side]]), int(mapped[BALL[side]])
    leg, shin = span(knee - hip) + span(ankle - knee), normalise(knee - ankle)
    # Legs that were swung apart took their feet with them; a standing shin's lean says nothing of the foot.
    splayed = abs(shin[0]) > 0.2
    up = shin if abs(shin[1]) > 0.4 else normalise(shin * [1, 0, 1]) if splayed else _UP
    ahead = normalise(np.cross(_LEFT, up))
    to_ball = tree.heads[toes] - ankle if toes >= 0 else 0.16 * leg * ahead - 0.065 * leg * up
    if to_ball @ ahead > 0.05 * leg:
        ahead = normalise(across(to_ball, up))
    ball, drop = max(float(to_ball @ ahead), 0.1 * leg), max(0.025 * leg - float(to_ball @ up), 0.07 * leg)

    def rim(*stations: float) -> Floats:
        edges = [ankle - drop * up + sign * 0.05 * leg * np.cross(up, ahead) for sign in (1, -1)]
        return np.array([edge + station * ahead for station in stations for edge in edges])

    return [(rim(-0.07 * leg, ball), foot), (rim(ball, ball + 0.075 * leg), toes if toes >= 0 else foot)]
